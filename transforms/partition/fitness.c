/* Which kernels are for teams at all: those that could spill, and whose threads work alone. */
#include "transforms/loaders/roles.h"
#include "transforms/partition/writer.h"

/* The compiler needs registers beyond the live variables: for addresses, early loads and library functions.
 */
enum { UNSEEN_REGISTERS = 32 };

/* Add the functions that a statement leads to, each once. */
static void add_callees(const struct ccl_stmt *stmt, GPtrArray *functions)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(stmt);

    CCL_FOR_EACH (const struct ccl_expr, expr, exprs)
        if ((expr->kind == CCL_EXPR_CALL || expr->kind == CCL_EXPR_CONSTRUCT) &&
            !g_ptr_array_find(functions, expr->function, NULL)) {
            g_ptr_array_add(functions, (gpointer)expr->function);
            add_callees(expr->function->body, functions);
        }
}

static GPtrArray *with_callees(const struct ccl_function *kernel)
{
    GPtrArray *functions = g_ptr_array_new();

    g_ptr_array_add(functions, (gpointer)kernel);
    add_callees(kernel->body, functions);
    return functions;
}

/* As if all were live at once. */
static int declared_words(const struct ccl_function *kernel)
{
    g_autoptr(GPtrArray) functions = with_callees(kernel);
    int n_words = 0;

    CCL_FOR_EACH (const struct ccl_function, function, functions)
        n_words = MIN(n_words + ccl_stmt_declared_words(function->body), 1 << 24);
    return n_words;
}

/* A template stays one text, so its largest instantiation speaks for all. */
static int most_declared_words(const struct ccl_subject *subject)
{
    int n_words = 0;

    CCL_FOR_EACH (const struct ccl_behaviour, behaviour, subject->behaviours)
        n_words = MAX(n_words, declared_words(behaviour->kernel));
    return n_words;
}

static bool could_spill(struct ccl_plan *plan, int n_words)
{
    bool knows_limit;
    int n_registers = ccl_plan_register_limit(plan, &knows_limit);

    if (!knows_limit || plan->subject->permissions->tuning.n_partitions ||
        n_words + n_words / 4 + UNSEEN_REGISTERS > n_registers)
        return true;
    plan->is_needless = true;
    return ccl_plan_refuse(plan,
                           "it is too small to spill: its variables take at most %d of %d registers; "
                           "`--partitions N` splits it anyway",
                           n_words, n_registers);
}

bool ccl_work_is_large(struct ccl_work *work)
{
    return declared_words(work->plan->behaviour->kernel) < most_declared_words(work->plan->subject) ||
           could_spill(work->plan, ccl_work_peak_words(work));
}

static bool uses_shared_memory(const struct ccl_plan *plan)
{
    CCL_FOR_EACH (const struct ccl_access, access, plan->behaviour->accesses)
        if (access->space == CCL_SPACE_SHARED)
            return true;
    return false;
}

/* The names of the classes whose destructors do something. The model has no calls of them. */
static GHashTable *classes_with_destructors(const struct ccl_program *program)
{
    g_autoptr(GRegex) destructor =
        g_regex_new("~\\s*(\\w+)\\s*\\(\\s*(?:void\\s*)?\\)[\\w\\s]*\\{\\s*[^\\s}]", G_REGEX_RAW, 0, NULL);
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    CCL_FOR_EACH (const struct ccl_source, source, program->sources) {
        g_autoptr(GMatchInfo) match = NULL;

        for (g_regex_match(destructor, source->text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL))
            g_hash_table_add(names, g_match_info_fetch(match, 1));
    }
    return names;
}

static bool is_destroyed(const struct ccl_type *type, GHashTable *classes)
{
    g_auto(GStrv) words = type->kind == CCL_TYPE_RECORD ? g_strsplit_set(type->name, " :<>,", -1) : NULL;

    for (char **word = words; word && *word; word++)
        if (g_hash_table_contains(classes, *word))
            return true;
    for (unsigned i = 0; i < type->n_fields; i++)
        if (is_destroyed(type->fields[i].type, classes))
            return true;
    return type->kind == CCL_TYPE_ARRAY && is_destroyed(type->element, classes);
}

static bool check_effect(struct ccl_plan *plan, const struct ccl_expr *expr, GHashTable *classes)
{
    if (expr->kind == CCL_EXPR_LAUNCH ||
        (expr->kind == CCL_EXPR_INTRINSIC &&
         (expr->intrinsic == CCL_INTRINSIC_EXIT || g_str_equal(expr->name, "printf"))))
        return ccl_plan_refuse(plan,
                               "it prints, traps or launches, which has to happen in one thread's order");
    if (expr->kind == CCL_EXPR_INTRINSIC && g_str_has_prefix(expr->name, "surf") &&
        strstr(expr->name, "write"))
        return ccl_plan_refuse(plan, "it writes to a surface, and those accesses are not followed");
    if (expr->kind == CCL_EXPR_INTRINSIC && g_str_has_prefix(expr->name, "clock"))
        return ccl_plan_refuse(plan, "it reads the clock, which would time other work");
    /* A parameter, or an object in memory, is not this thread's to destroy. */
    return ccl_expr_is_place(expr) || expr->kind == CCL_EXPR_LOAD || !is_destroyed(expr->type, classes) ||
           ccl_plan_refuse(plan, "it makes a `%s`, whose destructor every warp might run", expr->type->name);
}

static bool check_function(struct ccl_plan *plan, const struct ccl_function *function, GHashTable *classes)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(function->body);
    g_autoptr(GPtrArray) callees = g_ptr_array_new();

    CCL_FOR_EACH (const struct ccl_expr, expr, exprs)
        if (!check_effect(plan, expr, classes))
            return false;
    add_callees(function->body, callees);
    return !g_ptr_array_find(callees, function, NULL) ||
           ccl_plan_refuse(plan, "`%s` calls itself, so its accesses cannot be listed", function->name);
}

static bool has_plain_effects(struct ccl_plan *plan)
{
    g_autoptr(GPtrArray) functions = with_callees(plan->behaviour->kernel);
    g_autoptr(GHashTable) classes = classes_with_destructors(plan->subject->analysis->program);

    CCL_FOR_EACH (const struct ccl_function, function, functions)
        if (!check_function(plan, function, classes) || !ccl_plan_forbid_variants(plan, function))
            return false;
    return true;
}

/* A default argument is written at the callee, where the kernel's names do not reach. */
static bool has_index_in_default_argument(const struct ccl_plan *plan)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);

    CCL_FOR_EACH (const struct ccl_expr, expr, exprs)
        if (expr->kind == CCL_EXPR_BUILTIN && expr->span.source &&
            !ccl_span_contains(plan->body->span, expr->span))
            return true;
    return false;
}

/* Threads are dealt to new blocks, so each has to work by itself, and to learn its indices from local names.
 */
static bool has_lone_threads(struct ccl_plan *plan)
{
    if (!ccl_plan_forbid(plan, plan->body,
                         CCL_USES_BARRIER | CCL_USES_WARP | CCL_USES_VOLATILE | CCL_USES_JUMP |
                             CCL_USES_INDEX_IN_CALLEE))
        return false;
    if (has_index_in_default_argument(plan))
        return ccl_plan_refuse(plan, "the kernel uses a thread or block index inside a called function");
    if (uses_shared_memory(plan))
        return ccl_plan_refuse(plan, "its threads share memory within their block, which would be split up");
    for (unsigned i = 0; i < 3 * CCL_N_BUILTINS; i++)
        if (ccl_stmt_reads_past_shadow(plan->body, i / 3, i % 3) || plan->behaviour->may_read_any_index)
            return ccl_plan_refuse(plan, "it reads its thread's indices other than as `threadIdx.x` and the "
                                         "like, and they would change");
    return true;
}

bool ccl_plan_suits_teams(struct ccl_plan *plan)
{
    return could_spill(plan, most_declared_words(plan->subject)) && has_plain_effects(plan) &&
           has_lone_threads(plan) && ccl_plan_forbid_empty_macros(plan);
}
