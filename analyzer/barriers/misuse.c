/* The search for a witness: some value of the ragged sizes and some block for which a misuse shows,
 * whatever the assumed sizes are. */
#include <inttypes.h>
#include "analyzer/barriers/automaton.h"
#include "analyzer/barriers/sizes.h"

static const int64_t ragged_numbers[] = {1, 33, 100, 1000, 1024};
static const int64_t falling_numbers[] = {1024, 512, 256, 128, 64, 32, 16, 8, 4, 3, 2, 1};
static const int64_t spread_numbers[] = {1024, 64, 1};

enum { MAX_LOOPS = 256 };

enum outcome {
    NOT_RUN,   /* the host would not launch this, or no thread reaches a barrier */
    TOO_LONG,  /* nothing is wrong as far as the steps go */
    NOT_SHOWN, /* nothing is wrong, or we cannot tell */
    MISUSED,
};

struct search {
    const struct ccl_behaviour *behaviour;
    const int *block;
    struct ccl_valuation *valuation;
    struct ccl_block_steps *steps;
    struct ccl_sizes *sizes;
    bool is_last_block; /* else the first */
    struct ccl_misuse *misuse;
};

static int64_t block_index(const struct search *search, int axis)
{
    return search->is_last_block ? MAX(search->sizes->grid[axis] - 1, 0) : 0;
}

static void append_sizes(GString *text, const struct ccl_size_list *list)
{
    for (const struct ccl_size *size = list->at; size < list->at + list->n; size++) {
        g_string_append(text, text->len ? ", " : "with ");
        if (size->name)
            g_string_append_printf(text, "`%s` = %" PRId64, size->name, size->number);
        else
            g_string_append_printf(text, "a run-time size of %" PRId64, size->number);
    }
}

static void name_witness(const struct search *search)
{
    g_autoptr(GString) text = g_string_new("");
    int64_t x = block_index(search, 0), y = block_index(search, 1), z = block_index(search, 2);

    append_sizes(text, &search->sizes->ragged);
    append_sizes(text, &search->sizes->assumed);
    if (search->sizes->reads_block_index)
        g_string_append(text, text->len ? ", in block " : "in block ");
    if (search->sizes->reads_block_index && (y || z))
        g_string_append_printf(text, "(%" PRId64 ", %" PRId64 ", %" PRId64 ")", x, y, z);
    else if (search->sizes->reads_block_index)
        g_string_append_printf(text, "%" PRId64, x);
    g_strlcpy(search->misuse->witness, text->str, sizeof search->misuse->witness);
}

static enum outcome outcome_without_misuse(const struct ccl_block_steps *block)
{
    enum outcome outcome = NOT_RUN;

    for (const struct ccl_warp_steps *warp = block->warps; warp < block->warps + block->n_warps; warp++) {
        if (warp->end == CCL_WARP_GOES_ON)
            return TOO_LONG;
        if (warp->n_steps || warp->end == CCL_WARP_IS_LOST)
            outcome = NOT_SHOWN;
    }
    return outcome;
}

static enum outcome run_block(struct search *search)
{
    if (ccl_valuation_work(search->valuation) > CCL_MAX_BARRIER_WORK)
        return NOT_SHOWN;
    if (!ccl_sizes_bind(search->sizes, search->valuation) ||
        (search->is_last_block && !block_index(search, 0) && !block_index(search, 1) &&
         !block_index(search, 2)))
        return NOT_RUN;
    for (int axis = 0; axis < 3; axis++)
        ccl_valuation_bind_number(search->valuation, search->behaviour->builtins[CCL_BLOCK_INDEX][axis],
                                  block_index(search, axis));
    if (!ccl_barriers_unroll(search->behaviour, search->block, search->valuation, search->steps,
                             search->misuse) &&
        !ccl_automaton_finds_misuse(search->steps, search->misuse))
        return outcome_without_misuse(search->steps);
    name_witness(search);
    return MISUSED;
}

/* The misuse has to show in every combination that runs. The last, and smallest, is the witness. */
static bool fails_regardless(struct search *search)
{
    struct ccl_size_list *assumed = &search->sizes->assumed;
    unsigned n_combinations = 1, n_misused = 0;

    for (unsigned i = 0; i < assumed->n; i++)
        n_combinations *= G_N_ELEMENTS(spread_numbers);
    for (unsigned combination = 0; combination < n_combinations; combination++) {
        for (unsigned i = 0, rest = combination; i < assumed->n; i++, rest /= G_N_ELEMENTS(spread_numbers))
            assumed->at[i].number = spread_numbers[rest % G_N_ELEMENTS(spread_numbers)];
        enum outcome outcome = run_block(search);

        if (outcome == NOT_SHOWN)
            return false;
        n_misused += outcome == MISUSED;
    }
    return n_misused > 1 || n_misused == n_combinations;
}

/* A loop is meant to repeat, so a misuse that needs a few iterations counts if it shows for every larger
 * size too. One that spares a size between others may just be a size that is fixed out of view. */
static bool fails_from_some_size_on(struct search *search)
{
    unsigned n_misused = 0;
    bool was_spared = false;

    for (size_t i = 0; i < G_N_ELEMENTS(falling_numbers); i++) {
        search->sizes->assumed.at[0].number = falling_numbers[i];
        enum outcome outcome = run_block(search);

        if ((outcome == NOT_SHOWN && n_misused < 2) || (outcome == MISUSED && was_spared))
            return false;
        was_spared |= outcome == NOT_SHOWN;
        n_misused += outcome == MISUSED;
    }
    return n_misused > 1;
}

/* A loop that counts through ids or counts, as one over stages does, is not meant to go far. */
static bool counts_through_operands(const struct ccl_behaviour *behaviour)
{
    for (unsigned i = 0; i < behaviour->barriers->len; i++) {
        struct ccl_barrier_form form = ccl_barrier_form(behaviour->barriers->pdata[i]);

        if ((form.id && form.id->flags & CCL_HAS_COUNTER && form.id->range.high >= CCL_N_BARRIER_IDS) ||
            (form.count && form.count->flags & CCL_HAS_COUNTER))
            return true;
    }
    return false;
}

static bool fails_in_some_block(struct search *search)
{
    const struct ccl_sizes *sizes = search->sizes;
    bool has_one_bound =
        sizes->assumed.n == 1 && !sizes->ragged.n && !counts_through_operands(search->behaviour);

    for (int is_last = 0; is_last <= sizes->reads_block_index; is_last++) {
        search->is_last_block = is_last;
        if (has_one_bound ? fails_from_some_size_on(search) : fails_regardless(search))
            return true;
    }
    return false;
}

static bool fails_for_some_size(struct search *search)
{
    struct ccl_size_list *ragged = &search->sizes->ragged;

    for (size_t n = 0; n < (ragged->n ? G_N_ELEMENTS(ragged_numbers) : 1); n++) {
        for (unsigned i = 0; i < ragged->n; i++)
            ragged->at[i].number = ragged_numbers[n];
        if (fails_in_some_block(search))
            return true;
    }
    return false;
}

static bool search_launches(struct search *search, const struct ccl_kernel_facts *facts, bool may_choose)
{
    struct ccl_hints comment = ccl_hints_new();
    bool is_found = false;

    ccl_hints_read_kernel(&comment, facts->options, facts->behaviour->kernel, NULL);
    for (unsigned i = 0; !is_found && i < MAX(facts->launches->len, 1); i++) {
        const struct ccl_launch *launch = facts->launches->len ? facts->launches->pdata[i] : NULL;

        search->sizes = ccl_sizes_new(facts->behaviour, launch, facts->options, &comment, may_choose);
        is_found = fails_for_some_size(search);
        ccl_sizes_free(search->sizes);
    }
    ccl_hints_clear(&comment);
    return is_found;
}

static bool find_by_running(const struct ccl_kernel_facts *facts, struct ccl_misuse *out)
{
    struct ccl_survey survey = ccl_survey_kernel(facts->behaviour);

    if (survey.has_unseen_jumps || facts->behaviour->barrier_loops->len > MAX_LOOPS)
        return false;
    g_autofree struct ccl_block_steps *steps = g_new(struct ccl_block_steps, 1);
    struct search search = {facts->behaviour, facts->shapes.blocks[0], ccl_valuation_new(), steps,
                            .misuse = out};

    steps->is_partial = survey.has_unseen_waits;
    for (int axis = 0; axis < 3; axis++)
        ccl_valuation_bind_number(search.valuation, facts->behaviour->builtins[CCL_BLOCK_DIM][axis],
                                  search.block[axis]);
    bool is_found = search_launches(&search, facts, !survey.has_preconditions);

    ccl_valuation_free(search.valuation);
    return is_found;
}

/* Constants that no block could make right. */
static bool find_wrong_constant(const struct ccl_behaviour *behaviour, struct ccl_misuse *out)
{
    for (unsigned i = 0; i < behaviour->barriers->len; i++) {
        struct ccl_barrier_form form = ccl_barrier_form(behaviour->barriers->pdata[i]);
        int64_t id = form.id && ccl_value_is_number(form.id) ? form.id->constant : 0;
        int64_t count = form.count && ccl_value_is_number(form.count) ? form.count->constant : 0;

        if (ccl_operands_are_wrong(id, count, CCL_MAX_WARPS * CCL_WARP_SIZE, out)) {
            out->barrier = behaviour->barriers->pdata[i];
            return true;
        }
    }
    return false;
}

bool ccl_misuse_find(const struct ccl_kernel_facts *facts, struct ccl_misuse *out)
{
    enum ccl_block_source source = facts->shapes.source;
    bool has_block = source != CCL_BLOCK_BOUNDS && source != CCL_BLOCK_INFERRED;

    if (!facts->options || facts->behaviour->kernel->guess_group || ccl_barriers_are_plain(facts->behaviour))
        return false;
    return find_wrong_constant(facts->behaviour, out) || (has_block && find_by_running(facts, out));
}
