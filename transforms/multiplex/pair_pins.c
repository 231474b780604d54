/* Where a turn was shown to refill an array by counting, a static_assert pins the numbers that were used. */
#include "analyzer/lifetimes/present.h"
#include "transforms/multiplex/pair.h"
#include "transforms/steps/extents.h"

struct pins {
    const struct ccl_pair *pair;
    struct ccl_span place;
    GPtrArray *functions; /* the kernel, and those through which it touches shared memory */
    GPtrArray *claims;
};

static void add_claim(struct pins *pins, const char *text, int64_t number)
{
    const char *claim = ccl_plan_printf(pins->pair->plan, "%s == %" G_GINT64_FORMAT, text, number);

    if (!g_ptr_array_find_with_equal_func(pins->claims, claim, g_str_equal, NULL))
        g_ptr_array_add(pins->claims, (gpointer)claim);
}

static void find_functions(struct pins *pins)
{
    const struct ccl_timeline *timeline = pins->pair->turns.timeline;

    g_ptr_array_add(pins->functions, (gpointer)timeline->behaviour->kernel);
    for (unsigned i = 0; i < timeline->touches->len; i++)
        for (const struct ccl_call *call = g_array_index(timeline->touches, struct ccl_touch, i).access->call;
             call; call = call->caller)
            if (!g_ptr_array_find(pins->functions, call->function, NULL))
                g_ptr_array_add(pins->functions, (gpointer)call->function);
}

static bool fold(const struct ccl_expr *expr, int64_t *number)
{
    static const enum ccl_value_op operations[] = {[CCL_OP_MUL] = CCL_VALUE_MUL,
                                                   [CCL_OP_DIV] = CCL_VALUE_DIV,
                                                   [CCL_OP_MOD] = CCL_VALUE_MOD,
                                                   [CCL_OP_SHR] = CCL_VALUE_SHIFT_RIGHT};
    int64_t a, b;

    expr = ccl_expr_strip(expr);
    if (expr->kind == CCL_EXPR_INT)
        *number = expr->integer;
    if (expr->kind != CCL_EXPR_BINARY || expr->op > CCL_OP_SHR || !fold(expr->operands[0], &a) ||
        !fold(expr->operands[1], &b))
        return expr->kind == CCL_EXPR_INT;
    if (operations[expr->op])
        *number = ccl_operation_apply(operations[expr->op], a, b, 0);
    else if (expr->op == CCL_OP_SHL)
        *number = ccl_wrapping_mul_add(a, ccl_operation_apply(CCL_VALUE_POWER_OF_TWO, b, 0, 0), 0);
    else
        *number = ccl_wrapping_mul_add(b, expr->op == CCL_OP_ADD ? 1 : -1, a);
    return true;
}

/* Each literal in a macro is a constant of its own, under the macro's name; it is the whole that is pinned.
 */
static bool find_number(const struct pins *pins, const char *name, int64_t *number)
{
    for (unsigned f = 0; f < pins->functions->len; f++) {
        const struct ccl_stmt *body = ((const struct ccl_function *)pins->functions->pdata[f])->body;
        g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(body);

        for (unsigned i = 0; i < exprs->len; i++)
            if (ccl_span_is(((const struct ccl_expr *)exprs->pdata[i])->span, name))
                return ccl_expr_owns_text(body, exprs->pdata[i]) && fold(exprs->pdata[i], number);
    }
    return false;
}

static bool is_in_scope(const struct ccl_variable *variable, struct ccl_span place)
{
    return variable->span.source != place.source ||
           (variable->span.end <= place.begin && ccl_span_sees(place, variable->span.end));
}

static bool means_the_same(const struct pins *pins, const char *name)
{
    struct ccl_plan *plan = pins->pair->plan;
    struct ccl_source source = {.text = name, .n_bytes = strlen(name)};
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(plan->body);
    bool holds = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_") == source.n_bytes &&
                 !ccl_plan_undefines(plan, name) &&
                 ccl_plan_is_known_above(plan, ccl_span_of_source(&source), pins->place);

    for (unsigned i = 1; i < pins->functions->len; i++)
        holds &= !ccl_function_declares(pins->functions->pdata[i], name);
    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_variable *local = ((const struct ccl_stmt *)parts->pdata[i])->variable;

        holds &= !local || !g_str_equal(local->name, name) || is_in_scope(local, pins->place);
    }
    return holds;
}

static bool pin_constant(struct pins *pins, ccl_value constant)
{
    struct ccl_plan *plan = pins->pair->plan;
    const char *name = ccl_plan_printf(plan, "%.*s", ccl_constant_name_length(constant), constant->name);
    int64_t number;

    if (g_str_equal(name, "warpSize"))
        return true;
    if (!means_the_same(pins, name) || !find_number(pins, name, &number))
        return ccl_plan_refuse(
            plan,
            "whether each turn writes all that it reads depends on `%s`, which the kernel cannot assert",
            name);
    add_claim(pins, name, number);
    return true;
}

/* Whether a turn names the variable, or one that is initialized from it. */
static bool feeds_turn(const struct pins *pins, const struct ccl_variable *variable)
{
    const struct ccl_pair *pair = pins->pair;
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(pair->plan->body);

    for (unsigned i = pair->first_step; i <= pair->last_step; i++)
        if (ccl_turns_hold(&pair->turns, i) &&
            ccl_stmt_count_uses(ccl_timeline_step(pair->turns.timeline, i)->stmt, variable))
            return true;
    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_stmt *stmt = parts->pdata[i];

        if (stmt->variable && stmt->variable->span.end > variable->span.end &&
            stmt->variable->type->kind != CCL_TYPE_REAL && ccl_stmt_count_uses(stmt, variable) &&
            feeds_turn(pins, stmt->variable))
            return true;
    }
    return false;
}

/* The pool takes the kernel's own constants for their values, so they are not among its symbols. */
static void pin_locals(struct pins *pins)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(pins->pair->plan->body);
    int64_t number;

    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_stmt *stmt = parts->pdata[i];
        const struct ccl_variable *local = stmt->variable;

        if (local && stmt->expr && local->type->kind == CCL_TYPE_INT && is_in_scope(local, pins->place) &&
            (ccl_span_find(local->span, "const").source || ccl_span_find(local->span, "constexpr").source) &&
            fold(stmt->expr, &number) && feeds_turn(pins, local))
            add_claim(pins, local->name, number);
    }
}

static bool pin_all(struct pins *pins, ccl_array_set counted)
{
    const struct ccl_pair *pair = pins->pair;
    const struct ccl_timeline *timeline = pair->turns.timeline;

    for (unsigned axis = 0; axis < 2; axis++)
        if (pair->extents[axis] && !g_ascii_isdigit(*pair->extents[axis]))
            add_claim(pins, pair->extents[axis], pair->block[axis]);
    for (unsigned i = 0; i < timeline->constants->len; i++)
        if (!pin_constant(pins, timeline->constants->pdata[i]))
            return false;
    pin_locals(pins);
    for (; counted; counted &= counted - 1) {
        const struct ccl_variable *array = ccl_timeline_array(timeline, __builtin_ctzll(counted));

        if (!is_in_scope(array, pins->place))
            return ccl_plan_refuse(pair->plan,
                                   "declare `%s` at the top of the kernel, so that its size can be asserted",
                                   array->name);
        add_claim(pins, ccl_plan_printf(pair->plan, "sizeof(%s)", array->name), array->type->size_bytes);
    }
    return true;
}

bool ccl_pair_assert_counted(const struct ccl_pair *pair)
{
    const struct ccl_timeline *timeline = pair->turns.timeline;
    ccl_array_set counted = timeline->counted & pair->turns.shared;
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autoptr(GPtrArray) claims = g_ptr_array_new();
    unsigned last_turn = pair->last_step;

    while (last_turn > pair->first_step && ccl_turns_hold(&pair->turns, last_turn - 1))
        last_turn--;
    struct pins pins = {pair, ccl_timeline_step(timeline, last_turn)->stmt->span, functions, claims};
    struct ccl_code code = ccl_code_new(pair->plan, pins.place);

    /* One turn, taken once, relies on no refill. */
    if (!counted || (last_turn == pair->first_step &&
                     ccl_span_equal(ccl_plan_outermost(pair->plan, pins.place)->span, pins.place)))
        return true;
    find_functions(&pins);
    if (!pin_all(&pins, counted))
        return false;
    g_ptr_array_add(claims, NULL);
    g_autofree char *all = g_strjoinv(" && ", (char **)claims->pdata);

    ccl_code_line(&code, "static_assert(%s,", all);
    ccl_code_line(&code, "              \"each turn must write all that it reads\");");
    ccl_code_insert_above(&code, pins.place);
    return true;
}
