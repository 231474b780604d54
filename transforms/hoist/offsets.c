/* The pool takes the kernel's own constants for their values, so a distance that one sets looks fixed. */
#include "transforms/hoist/moves.h"

static void add_constants(const struct ccl_plan *plan, const struct ccl_expr *expr, GPtrArray *seen,
                          GPtrArray *constants)
{
    g_autoptr(GPtrArray) parts = ccl_expr_parts(expr);

    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_expr *part = parts->pdata[i];

        if (part->kind != CCL_EXPR_VARIABLE || g_ptr_array_find(seen, part->variable, NULL))
            continue;
        const struct ccl_stmt *declaration = ccl_fixed_declaration(plan->body, part->variable);
        ccl_value value = declaration ? ccl_plan_value(plan, declaration->expr) : NULL;

        g_ptr_array_add(seen, (gpointer)part->variable);
        if (value && ccl_value_is_number(value))
            g_ptr_array_add(constants, (gpointer)part->variable);
        else if (declaration)
            add_constants(plan, declaration->expr, seen, constants);
    }
}

static GPtrArray *constants_of(const struct ccl_plan *plan, const struct ccl_access *access)
{
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    GPtrArray *constants = g_ptr_array_new();

    add_constants(plan, access->place, seen, constants);
    return constants;
}

static const char *first_missing(const GPtrArray *constants, GPtrArray *others)
{
    for (unsigned i = 0; i < constants->len; i++)
        if (!g_ptr_array_find(others, constants->pdata[i], NULL))
            return ((const struct ccl_variable *)constants->pdata[i])->name;
    return NULL;
}

const char *ccl_plan_constant_between(const struct ccl_plan *plan, const struct ccl_access *a,
                                      const struct ccl_access *b)
{
    g_autoptr(GPtrArray) of_a = constants_of(plan, a);
    g_autoptr(GPtrArray) of_b = constants_of(plan, b);
    const char *name = first_missing(of_a, of_b);

    return a->call || b->call ? NULL : name ? name : first_missing(of_b, of_a);
}
