/* A rough measure of the time that each step takes: its operations, with loops and calls written out.
 * It decides what is worth reporting, and never what is legal. */
#include "analyzer/lifetimes/present.h"
#include "analyzer/lifetimes/timeline.h"

/* A load that differs by thread waits for memory. A store does not, and a shared address is mostly cached. */
enum { GLOBAL_LOAD_WORK = 32, OTHER_GLOBAL_WORK = 4 };
enum { USUAL_ITERATIONS = 16, MAX_ITERATIONS = 1024, LIBRARY_CALL_WORK = 4 };

struct estimate {
    struct ccl_present present;
    GHashTable *global_places; /* place -> its work */
    GHashTable *by_function;   /* its work, as a double */
    double sum;
};

static double work_of(struct estimate *estimate, const struct ccl_stmt *stmt);

static double work_of_function(struct estimate *estimate, const struct ccl_function *function)
{
    double *work = g_hash_table_lookup(estimate->by_function, function);

    if (!work) {
        g_hash_table_insert(estimate->by_function, (gpointer)function, work = g_new0(double, 1));
        *work = work_of(estimate, function->body);
    }
    return *work;
}

static void add_operation(const struct ccl_expr *expr, void *data)
{
    struct estimate *estimate = data;

    if (expr->kind == CCL_EXPR_CALL || expr->kind == CCL_EXPR_CONSTRUCT)
        estimate->sum += work_of_function(estimate, expr->function);
    else if (expr->kind == CCL_EXPR_INTRINSIC)
        estimate->sum += LIBRARY_CALL_WORK;
    else if (g_hash_table_contains(estimate->global_places, expr))
        estimate->sum += GPOINTER_TO_UINT(g_hash_table_lookup(estimate->global_places, expr));
    else
        estimate->sum += expr->kind == CCL_EXPR_BINARY || (expr->kind == CCL_EXPR_ASSIGN && expr->op);
}

static double work_of_expr(const struct estimate *estimate, const struct ccl_expr *expr)
{
    struct estimate own = *estimate;

    own.sum = 0;
    ccl_expr_walk(expr, add_operation, &own);
    return own.sum;
}

/* A called function's loops are not solved by themselves, but "i < 8" tells enough. */
static double guess_iterations(const struct ccl_stmt *loop)
{
    const struct ccl_expr *test = loop->expr;
    const struct ccl_expr *bound =
        test && test->kind == CCL_EXPR_BINARY && test->op == CCL_OP_LT ? test->operands[1] : NULL;

    return bound && bound->kind == CCL_EXPR_INT ? (double)CLAMP(bound->integer, 1, USUAL_ITERATIONS)
                                                : USUAL_ITERATIONS;
}

/* For the block's first thread. */
static double count_iterations(struct estimate *estimate, const struct ccl_stmt *loop)
{
    struct ccl_present *present = &estimate->present;
    const struct ccl_iteration *iteration = g_hash_table_lookup(present->behaviour->iterations, loop);
    struct ccl_truth truth = {1, 0};
    int n = 0;

    if (!iteration)
        return guess_iterations(loop);
    ccl_present_learn_path(present, iteration->path);
    for (; truth.holds && n < MAX_ITERATIONS; n++) {
        ccl_valuation_bind_number(present->valuation, iteration->counter, n);
        for (const struct ccl_path *step = iteration->path; step && !step->counter; step = step->outer) {
            struct ccl_truth own = step->condition ? ccl_valuation_test(present->valuation, step->condition)
                                                   : (struct ccl_truth){0, 0};

            truth = (struct ccl_truth){truth.holds & own.holds, truth.fails | (own.fails & 1)};
        }
    }
    ccl_present_forget(present, iteration->counter);
    return truth.fails ? n - 1 : truth.holds ? n : USUAL_ITERATIONS;
}

static double work_of(struct estimate *estimate, const struct ccl_stmt *stmt)
{
    if (!stmt)
        return 0;
    double body = work_of(estimate, stmt->body), otherwise = work_of(estimate, stmt->otherwise);
    double work =
        work_of_expr(estimate, stmt->expr) + work_of_expr(estimate, stmt->step) + MAX(body, otherwise);

    for (unsigned i = 0; i < stmt->n_children; i++)
        work += work_of(estimate, stmt->children[i]);
    return stmt->kind == CCL_STMT_LOOP ? work * count_iterations(estimate, stmt) : work;
}

static void estimate_steps(struct estimate *estimate, struct ccl_timeline *timeline, unsigned first,
                           unsigned end, double n_runs)
{
    for (unsigned i = first; i < end; i = ccl_timeline_step(timeline, i)->last + 1) {
        struct ccl_step *step = ccl_timeline_step(timeline, i);
        const struct ccl_stmt *head =
            step->stmt->n_children ? step->stmt->children[step->stmt->n_children - 1] : step->stmt;

        if (step->kind == CCL_STEP_STATEMENT)
            step->work = n_runs * work_of(estimate, step->stmt);
        else
            estimate_steps(estimate, timeline, i + 1, step->last,
                           step->is_loop ? n_runs * count_iterations(estimate, head) : n_runs);
    }
}

void ccl_timeline_estimate_work(struct ccl_timeline *timeline)
{
    const GPtrArray *accesses = timeline->behaviour->accesses;
    g_autoptr(GHashTable) global_places = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_function = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct estimate estimate = {ccl_present_new(timeline->behaviour, timeline->block), global_places,
                                by_function, 0};

    for (unsigned i = accesses->len; i-- > 0;) { /* backwards, so that the load of an update counts */
        const struct ccl_access *access = accesses->pdata[i];
        bool waits = access->op == CCL_LOAD && access->address->flags & CCL_HAS_THREAD;

        if (access->space == CCL_SPACE_GLOBAL)
            g_hash_table_insert(global_places, (gpointer)access->place,
                                GUINT_TO_POINTER(waits ? GLOBAL_LOAD_WORK : OTHER_GLOBAL_WORK));
    }
    if (timeline->block)
        ccl_present_enter_warp(&estimate.present, 0);
    estimate_steps(&estimate, timeline, 0, timeline->steps->len, 1);
    ccl_present_clear(&estimate.present);
}
