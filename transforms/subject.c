#include "transforms/subject.h"
#include "analyzer/symbolic/substitute.h"

struct ccl_subject *ccl_subject_new(const struct ccl_analysis *analysis, const struct ccl_function *kernel,
                                    GPtrArray *findings, const struct ccl_permissions *permissions)
{
    struct ccl_subject *subject = g_new(struct ccl_subject, 1);
    GPtrArray *kernels = analysis->program->kernels;

    *subject = (struct ccl_subject){analysis,
                                    permissions,
                                    kernel->name,
                                    kernel->span,
                                    findings,
                                    ccl_pool_new_general(),
                                    g_ptr_array_new_with_free_func((GDestroyNotify)ccl_behaviour_free),
                                    NULL,
                                    NULL,
                                    0};
    for (unsigned i = 0; i < kernels->len; i++)
        if (ccl_kernel_is_at(kernels->pdata[i], kernel->name_span))
            g_ptr_array_add(subject->behaviours, ccl_behaviour_new(subject->pool, kernels->pdata[i]));
    subject->visible_launches = ccl_view_launches(subject);
    subject->launches =
        ccl_view_is_complete(subject, subject->visible_launches) ? subject->visible_launches : NULL;
    return subject;
}

void ccl_subject_free(struct ccl_subject *subject)
{
    g_ptr_array_unref(subject->visible_launches);
    g_ptr_array_unref(subject->behaviours);
    g_ptr_array_unref(subject->findings);
    ccl_pool_free(subject->pool);
    g_free(subject);
}

bool ccl_subject_wants(const struct ccl_subject *subject, const struct ccl_access *access, const char *rule)
{
    static const char *const about_cost[] = {"uncoalesced-access", "interleaved-access", "indirect-access",
                                             NULL};

    for (unsigned i = 0; i < subject->findings->len; i++) {
        const struct ccl_finding *finding = subject->findings->pdata[i];

        if (ccl_span_equal(finding->span, access->span) &&
            (rule ? g_str_equal(finding->rule->name, rule)
                  : g_strv_contains(about_cost, finding->rule->name)))
            return true;
    }
    return false;
}

const struct ccl_variable *ccl_subject_parameter(const struct ccl_behaviour *behaviour, ccl_value array)
{
    const struct ccl_function *kernel = behaviour->kernel;

    for (unsigned i = 0, leaf = 0; i < kernel->n_parameters; leaf += kernel->parameters[i++]->type->n_leaves)
        if (kernel->parameters[i]->type->kind == CCL_TYPE_POINTER &&
            behaviour->parameters->pdata[leaf] == array)
            return kernel->parameters[i];
    return NULL;
}

static bool count_array(ccl_value value, void *data)
{
    *(unsigned *)data += value->op == CCL_VALUE_SYMBOL;
    return true;
}

/* The array of an address that can lie in no other. */
static ccl_value sole_array(ccl_value address)
{
    ccl_value array = address ? ccl_value_array(address) : NULL;
    unsigned n_arrays = 0;

    if (!array || ccl_value_coefficient(address, array) != 1)
        return NULL;
    ccl_value_walk(address, CCL_HAS_ARRAY, count_array, &n_arrays);
    return n_arrays == 1 && !(address->flags & CCL_HAS_OPAQUE) ? array : NULL;
}

/* What a launch passes for an array, if that lies in an allocation that the launching function makes. */
static ccl_value allocated_argument(const struct ccl_launch *launch, const struct ccl_behaviour *behaviour,
                                    ccl_value array)
{
    unsigned leaf;
    bool is_passed = g_ptr_array_find(behaviour->parameters, array, &leaf) && leaf < launch->n_arguments;
    ccl_value allocation = is_passed && !launch->root->error ? sole_array(launch->arguments[leaf]) : NULL;

    return allocation && allocation->is_aligned && !allocation->owner ? launch->arguments[leaf] : NULL;
}

static bool are_allocated_apart(const struct ccl_subject *subject, const struct ccl_behaviour *behaviour,
                                ccl_value a, ccl_value b)
{
    for (unsigned i = 0; subject->launches && i < subject->launches->len; i++) {
        const struct ccl_launch *launch = subject->launches->pdata[i];
        ccl_value x = allocated_argument(launch, behaviour, a), y = allocated_argument(launch, behaviour, b);

        if (launch->kernel == behaviour->kernel && (!x || !y || ccl_value_array(x) == ccl_value_array(y)))
            return false;
    }
    return subject->launches;
}

static bool is_restricted(const struct ccl_subject *subject, const struct ccl_behaviour *behaviour,
                          ccl_value array)
{
    const struct ccl_variable *parameter = ccl_subject_parameter(behaviour, array);

    return parameter && (parameter->is_restrict || subject->permissions->assumes_no_alias);
}

bool ccl_subject_may_alias(const struct ccl_subject *subject, const struct ccl_behaviour *behaviour,
                           const struct ccl_access *a, const struct ccl_access *b)
{
    ccl_value x = sole_array(a->address), y = sole_array(b->address);

    if (!x || !y || x == y)
        return true;
    if (x->space != y->space)
        return x->space != CCL_SPACE_SHARED && y->space != CCL_SPACE_SHARED &&
               x->space != CCL_SPACE_CONSTANT && y->space != CCL_SPACE_CONSTANT;
    if (x->owner && y->owner) /* variables; but all dynamic shared arrays are one */
        return x->space == CCL_SPACE_SHARED;
    return !is_restricted(subject, behaviour, x) && !is_restricted(subject, behaviour, y) &&
           !are_allocated_apart(subject, behaviour, x, y);
}

bool ccl_subject_is_aligned(const struct ccl_subject *subject, const struct ccl_behaviour *behaviour,
                            ccl_value array, int n_bytes)
{
    for (unsigned i = 0; subject->launches && i < subject->launches->len; i++) {
        const struct ccl_launch *launch = subject->launches->pdata[i];
        ccl_value argument = allocated_argument(launch, behaviour, array);
        ccl_value offset =
            argument ? ccl_value_sub(subject->pool, argument, ccl_value_array(argument)) : NULL;

        if (launch->kernel == behaviour->kernel &&
            (!offset || !ccl_value_is(ccl_value_floor_mod(subject->pool, offset, n_bytes), 0)))
            return false;
    }
    return subject->launches;
}
