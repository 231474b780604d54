#include "rules/phrases.h"

const char *ccl_phrase_cost(struct ccl_arena *arena, const struct ccl_traffic *traffic)
{
    return ccl_arena_printf(arena, "%.3g %s per request where %.3g would do", traffic->actual,
                            traffic->access->space == CCL_SPACE_SHARED ? "wavefronts" : "sectors",
                            traffic->ideal);
}

const char *ccl_phrase_distance(struct ccl_arena *arena, const struct ccl_traffic *traffic)
{
    const struct ccl_cause *cause = &traffic->cause;

    if (!cause->step.n_pairs)
        return NULL;
    bool is_typical = 3 * cause->step.n_pairs >= 2 * (__builtin_popcount(traffic->example.lanes) - 1) &&
                      cause->step.to == cause->step.from + 1;
    const char *lanes = is_typical
                            ? "neighbouring lanes"
                            : ccl_arena_printf(arena, "lanes %d and %d", cause->step.from, cause->step.to);
    const char *others = is_typical || cause->step.n_pairs == 1
                             ? ""
                             : ccl_arena_printf(arena, ", like %d more pair%s in the warp",
                                                cause->step.n_pairs - 1, cause->step.n_pairs == 2 ? "" : "s");

    if (!cause->variable)
        return ccl_arena_printf(arena, "%s are %s bytes apart%s", lanes, cause->distance, others);
    return ccl_arena_printf(arena, "%s differ in `%s`, so they are %s bytes apart%s", lanes, cause->variable,
                            cause->distance, others);
}
