/* The barriers that part the last use of an overlaid array from the first use of the next, on every path. */
#include "transforms/multiplex/multiplex.h"
#include "transforms/steps/spine.h"

struct search {
    const struct ccl_timeline *timeline;
    const struct ccl_overlay *overlay;
    bool *needs_barrier; /* before each step */
};

/* The arrays that may lie where one of these does. */
static ccl_array_set rivals_of(const struct ccl_overlay *overlay, ccl_array_set arrays)
{
    ccl_array_set rivals = 0;

    for (const struct ccl_union *layout = overlay->unions; layout < overlay->unions + overlay->n_unions;
         layout++)
        for (unsigned phase = 0; phase < layout->n_phases; phase++)
            rivals |= layout->phases[phase] & arrays ? layout->arrays & ~layout->phases[phase] : 0;
    return rivals;
}

/* Follow the steps with the arrays that some thread may still be using, and return those at the end. */
static ccl_array_set follow(const struct search *search, unsigned first, unsigned end, ccl_array_set in_use)
{
    for (unsigned i = first; i < end; i = ccl_timeline_step(search->timeline, i)->last + 1) {
        const struct ccl_step *step = ccl_timeline_step(search->timeline, i);
        ccl_array_set inside = 0;

        for (unsigned inner = i; inner <= step->last; inner++)
            inside |= ccl_timeline_step(search->timeline, inner)->touched;
        search->needs_barrier[i] |= (rivals_of(search->overlay, inside) & in_use) != 0;
        in_use = (search->needs_barrier[i] || step->is_barrier ? 0 : in_use) | step->touched;
        if (step->kind != CCL_STEP_OPEN)
            continue;
        ccl_array_set after = follow(search, i + 1, step->last, step->touched);

        in_use |= step->is_loop ? follow(search, i + 1, step->last, after | step->touched) : after;
    }
    return in_use;
}

/* Whether a name that the braces declare is also used before them. */
static bool hides_name(const struct ccl_plan *plan, const struct ccl_stmt *braces)
{
    struct ccl_span above =
        ccl_span_between(braces->span.source, plan->subject->span.begin, braces->span.begin);

    for (unsigned i = 0; i < braces->n_children; i++) {
        const struct ccl_stmt *stmt = braces->children[i];

        for (unsigned c = 0; c < stmt->n_children && !ccl_stmt_is_braces(stmt); c++)
            if (stmt->children[c]->variable && ccl_span_find(above, stmt->children[c]->variable->name).source)
                return true;
    }
    return false;
}

/* A barrier waits for no thread that has returned, but it must not stand under a condition that parts them.
 */
static void turn_into_exit(struct ccl_plan *plan, const struct ccl_stmt *guard)
{
    struct ccl_span braces = guard->body->span,
                    inside = ccl_span_between(braces.source, braces.begin + 1, braces.end - 1);
    struct ccl_code code = ccl_code_new(plan, guard->span);
    bool keeps_braces = hides_name(plan, guard->body);

    ccl_code_line(&code, "if (%s)", ccl_guard_negation(plan, guard, plan->edits));
    ccl_code_line(&code, "%sreturn;", ccl_code_unit(plan));
    ccl_code_line(&code, "%s", "");
    ccl_code_append(&code, g_strstrip((char *)ccl_edits_render(plan->edits, keeps_braces ? braces : inside)),
                    keeps_braces ? guard->span : guard->body->children[0]->span);
    ccl_edits_replace(plan->edits, guard->span, code.text);
}

void ccl_overlay_insert_barriers(struct ccl_plan *plan, const struct ccl_timeline *timeline,
                                 const struct ccl_overlay *overlay)
{
    const struct ccl_step *last = ccl_timeline_step(timeline, timeline->steps->len - 1);
    g_autofree bool *needs_barrier = g_new0(bool, timeline->steps->len);
    bool is_in_guard = false;

    follow(&(struct search){timeline, overlay, needs_barrier}, 0, timeline->steps->len, 0);
    for (unsigned i = 0; i < timeline->steps->len; i++) {
        struct ccl_span span = ccl_timeline_step(timeline, i)->stmt->span;
        struct ccl_code code = ccl_code_new(plan, span);

        if (!needs_barrier[i])
            continue;
        ccl_code_line(&code, "__syncthreads(); // the overlay changes hands");
        ccl_code_insert_above(&code, span);
        is_in_guard |= last->is_last_guard && i > last->first;
    }
    if (is_in_guard)
        turn_into_exit(plan, last->stmt);
}
