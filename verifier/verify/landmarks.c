#include "verifier/verify/landmarks.h"
#include <math.h>

/* Beyond these a constant stands for nothing or for infinity. */
#define MIN_LANDMARK 1e-12
#define MAX_LANDMARK 5e9

const struct ccl_expr *ccl_expr_bare(const struct ccl_expr *expr)
{
    while (expr->kind == CCL_EXPR_CAST || expr->kind == CCL_EXPR_LOAD)
        expr = expr->operands[0];
    return expr;
}

struct search {
    struct ccl_recipe *recipe;
    GHashTable *seen_functions;
};

/* 0 for anything else. */
static double constant_of(const struct ccl_expr *expr)
{
    expr = ccl_expr_bare(expr);
    if (expr->kind == CCL_EXPR_UNARY && expr->op == CCL_OP_NEGATE)
        return -constant_of(expr->operands[0]);
    if (expr->kind == CCL_EXPR_VARIABLE && expr->variable->fixed_value)
        return constant_of(expr->variable->fixed_value);
    return expr->kind == CCL_EXPR_INT ? (double)expr->integer : expr->kind == CCL_EXPR_REAL ? expr->real : 0;
}

/* The special values hold 0, 1 and 2 already. */
static void add_landmark(struct ccl_recipe *recipe, double number)
{
    bool is_new = fabs(number) >= MIN_LANDMARK && fabs(number) <= MAX_LANDMARK && fabs(number) != 1 &&
                  number != 2 && recipe->n_landmarks < CCL_SEED_MAX_LANDMARKS;

    for (unsigned i = 0; i < recipe->n_landmarks; i++)
        is_new &= recipe->landmarks[i] != number;
    if (is_new)
        recipe->landmarks[recipe->n_landmarks++] = number;
}

static void note_constants(const struct ccl_expr *expr, void *data)
{
    struct search *search = data;
    bool compares = expr->kind == CCL_EXPR_BINARY && expr->op >= CCL_OP_MIN && expr->op <= CCL_OP_NE;

    for (unsigned i = 0; (compares || expr->kind == CCL_EXPR_CALL) && i < expr->n_operands; i++)
        add_landmark(search->recipe, constant_of(expr->operands[i]));
    if (expr->kind == CCL_EXPR_CALL && expr->function &&
        g_hash_table_add(search->seen_functions, (gpointer)expr->function))
        ccl_stmt_walk(expr->function->body, note_constants, search);
}

/* A real may reach a comparison through a variable. */
static void note_reals(const struct ccl_expr *expr, void *recipe)
{
    if (expr->kind == CCL_EXPR_REAL && (fabs(expr->real) > 2 || fabs(expr->real) < 0.25))
        add_landmark(recipe, expr->real);
}

void ccl_recipe_find_landmarks(struct ccl_recipe *recipe, const struct ccl_pairing *pairing)
{
    g_autoptr(GHashTable) seen_functions = g_hash_table_new(NULL, NULL);
    struct search search = {recipe, seen_functions};

    for (unsigned i = 0; i <= pairing->new_sites->len; i++)
        ccl_stmt_walk(ccl_pairing_site(pairing, i)->kernel->function->body, note_constants, &search);
    for (unsigned i = 0; i <= pairing->new_sites->len; i++)
        ccl_stmt_walk(ccl_pairing_site(pairing, i)->kernel->function->body, note_reals, recipe);
}

struct fitting {
    const struct ccl_recipe *recipe;
    const struct ccl_site *site;
};

static bool is_adjustable(const struct ccl_unknown *unknown)
{
    return !unknown->is_pinned && (unknown->role == CCL_ROLE_SIZE || unknown->role == CCL_ROLE_PITCH ||
                                   unknown->role == CCL_ROLE_NUMBER);
}

/* The launches with special values keep their remainders, for kernels that deal those out. */
static void fit_quotient(const struct ccl_recipe *recipe, struct ccl_unknown *dividend,
                         struct ccl_unknown *divisor)
{
    if (!dividend || !divisor || dividend == divisor || divisor->number < 1 ||
        divisor->role == CCL_ROLE_COUNTER)
        return;
    bool is_long = divisor->role == CCL_ROLE_SIZE && divisor->rank + 1 == recipe->long_size;

    if (is_adjustable(divisor) && !is_long && dividend->number < 2 * divisor->number)
        divisor->number = CLAMP(dividend->number, 1, MIN(divisor->number, recipe->granule ? 2 : 3));
    if (is_adjustable(dividend) && (dividend->number < divisor->number || !recipe->has_special_values))
        dividend->number = MAX(dividend->number / divisor->number, 1) * divisor->number;
}

static struct ccl_unknown *argument_in(const struct ccl_site *site, const struct ccl_expr *expr)
{
    expr = ccl_expr_bare(expr);
    return expr->kind == CCL_EXPR_VARIABLE ? ccl_site_argument(site, expr->variable->name) : NULL;
}

static void fit_in_kernel(const struct ccl_expr *expr, void *data)
{
    const struct fitting *fitting = data;

    if (expr->kind == CCL_EXPR_BINARY && expr->op == CCL_OP_DIV && expr->type->kind == CCL_TYPE_INT)
        fit_quotient(fitting->recipe, argument_in(fitting->site, expr->operands[0]),
                     argument_in(fitting->site, expr->operands[1]));
}

static bool fit_on_host(ccl_value value, void *data)
{
    const struct fitting *fitting = data;

    if (value->op == CCL_VALUE_DIV)
        fit_quotient(fitting->recipe, ccl_site_unknown(fitting->site, value->operands[0]),
                     ccl_site_unknown(fitting->site, value->operands[1]));
    return !ccl_value_is_free(value);
}

void ccl_recipe_fit_quotients(const struct ccl_recipe *recipe, const struct ccl_pairing *pairing)
{
    const struct ccl_launch *launch = &pairing->old_site->launch;
    struct fitting fitting = {recipe, pairing->old_site};

    ccl_stmt_walk(pairing->old_site->kernel->function->body, fit_in_kernel, &fitting);
    for (unsigned i = 0; i < launch->n_arguments; i++)
        if (launch->arguments[i])
            ccl_value_walk(launch->arguments[i], CCL_HAS_UNKNOWN, fit_on_host, &fitting);
}
