/* hoist-loads: which of a kernel's loops work ahead, and how far. */
#include "analyzer/loads/flight.h"
#include "analyzer/loads/loop_forms.h"
#include "transforms/hoist/ahead.h"
#include "transforms/transform.h"

/* What the analysis says of a loop, over all launches and instantiations. */
struct survey {
    bool has_loads, is_held, is_needless;
    int64_t n_trips;
};

static struct survey survey_loop(const struct ccl_plan *plan, const GArray *flights,
                                 const struct ccl_stmt *loop)
{
    struct survey survey = {0};

    for (unsigned i = 0; i < flights->len; i++) {
        const struct ccl_flight *flight = &g_array_index(flights, struct ccl_flight, i);

        if (!ccl_span_equal(flight->loop->span, loop->span))
            continue;
        survey.has_loads = g_hash_table_contains(plan->behaviour->iterations, loop);
        survey.is_held |= flight->n_in_flight < CCL_USUAL_UNROLLING ||
                          flight->holds[CCL_HELD_BY_STORE].load || flight->holds[CCL_HELD_BY_LOOP].load;
        survey.is_needless |= flight->needless.load != NULL;
        survey.n_trips = MAX(survey.n_trips, flight->n_trips ? flight->n_trips : G_MAXINT);
    }
    return survey;
}

static GArray *flights_of(const struct ccl_plan *plan)
{
    const GPtrArray *kernels = plan->subject->analysis->kernels;
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct ccl_flight));

    for (unsigned i = 0; i < kernels->len; i++) {
        const struct ccl_kernel_facts *facts = kernels->pdata[i];
        g_autoptr(GArray) own = ccl_kernel_is_at(facts->behaviour->kernel, plan->behaviour->kernel->name_span)
                                    ? ccl_flights_find(facts)
                                    : NULL;

        if (own)
            g_array_append_vals(all, own->data, own->len);
    }
    return all;
}

/* The fallbacks of other rewrites say so in a comment, as does a loop that the user wants left alone. */
static bool is_marked(struct ccl_plan *plan, const struct ccl_stmt *loop)
{
    struct ccl_span span = ccl_span_of_statement(loop->span);
    unsigned line = ccl_span_position(span).line;
    const char *above = ccl_plan_text(plan, ccl_source_line(span.source, MAX(line, 2) - 1));

    return strstr(ccl_plan_text(plan, span), "NOLINT") || strstr(above, "NOLINTNEXTLINE") ||
           strstr(above, "NOLINTBEGIN");
}

/* Where nvcc batches by itself, only a deeper batch is a change. */
static bool batch_loop(struct ccl_plan *plan, const struct ccl_stmt *loop, struct survey survey)
{
    int n_iterations = survey.is_held ? CCL_USUAL_UNROLLING : 2 * CCL_USUAL_UNROLLING;

    while (n_iterations > 2 && n_iterations > survey.n_trips)
        n_iterations /= 2;
    if (plan->subject->permissions->tuning.n_batched)
        n_iterations = plan->subject->permissions->tuning.n_batched;
    if (n_iterations > survey.n_trips)
        return ccl_plan_refuse(plan, "the loop on line %u runs fewer than %d times in each thread",
                               ccl_span_position(loop->span).line, n_iterations);
    return ccl_loop_batch(plan, loop, n_iterations);
}

struct pass {
    bool prefetches, takes_held;
    bool has_met_result; /* a loop that already works ahead */
};

static bool rewrite_loops(struct ccl_plan *plan, const GArray *flights, struct pass *pass)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);
    g_autoptr(GHashTable) batched = g_hash_table_new(NULL, NULL);
    bool is_changed = false;

    ccl_loops_find_batched(plan->body, batched);
    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *loop = stmts->pdata[i];

        if (loop->kind != CCL_STMT_LOOP || !loop->span.source)
            continue;
        struct survey survey = survey_loop(plan, flights, loop);

        if (g_hash_table_contains(batched, loop) || ccl_loop_prefetches(loop))
            pass->has_met_result = true;
        else if (survey.has_loads && survey.is_held == pass->takes_held && !ccl_loop_has_inner_loop(loop) &&
                 !is_marked(plan, loop) && (survey.is_needless || plan->subject->permissions->is_asked))
            is_changed |= pass->prefetches ? ccl_loop_prefetch(plan, loop) : batch_loop(plan, loop, survey);
    }
    return is_changed;
}

static void refuse_callees(struct ccl_plan *plan, const GArray *flights)
{
    for (unsigned i = 0; i < flights->len; i++) {
        const struct ccl_flight *flight = &g_array_index(flights, struct ccl_flight, i);

        if (flight->call && flight->needless.load)
            ccl_plan_refuse(plan, "the loop is in `%s`, which other code may call; move it into the kernel",
                            flight->call->function->name);
    }
}

/* Loops that nvcc batches by itself are taken only when asked for, in a kernel that has nothing better. */
static bool rewrite_kernel(struct ccl_plan *plan, bool prefetches)
{
    g_autoptr(GArray) flights = flights_of(plan);
    struct pass pass = {prefetches, .takes_held = true};
    bool is_asked = plan->subject->permissions->is_asked, is_changed = rewrite_loops(plan, flights, &pass);

    if (!prefetches && is_asked)
        is_changed |= ccl_plan_hoist_straight(plan);
    pass.takes_held = false;
    if (!is_changed && is_asked && !pass.has_met_result && !ccl_plan_has_early_loads(plan))
        is_changed = rewrite_loops(plan, flights, &pass);
    refuse_callees(plan, flights);
    return is_changed;
}

/* A kernel that checks for overlap is verified with all its pointers overlapping, so it has to check them all
 * and cannot rely on its launches for some. */
static bool plan_loads(struct ccl_plan *plan, bool prefetches)
{
    const struct ccl_subject *subject = plan->subject;
    struct ccl_subject unlaunched = *subject;
    bool is_changed = rewrite_kernel(plan, prefetches);

    plan->checks_overlap &= !subject->permissions->assumes_no_alias;
    if (!plan->checks_overlap || !subject->launches)
        return is_changed;
    unlaunched.launches = NULL;
    plan->subject = &unlaunched;
    plan->edits = ccl_edits_new(plan->arena);
    g_hash_table_remove_all(plan->names);
    is_changed = rewrite_kernel(plan, prefetches);
    plan->subject = subject;
    return is_changed;
}

bool ccl_plan_hoist_loads(struct ccl_plan *plan)
{
    const struct ccl_tuning *tuning = &plan->subject->permissions->tuning;

    return (!tuning->prefetches || tuning->n_batched) && plan_loads(plan, false);
}

/* A batch has more loads in flight, so this competes with it only where a GPU can time both. */
bool ccl_plan_prefetch_loads(struct ccl_plan *plan)
{
    const struct ccl_permissions *permissions = plan->subject->permissions;

    return (permissions->tuning.prefetches || (permissions->can_time && !permissions->tuning.n_batched)) &&
           plan_loads(plan, true);
}
