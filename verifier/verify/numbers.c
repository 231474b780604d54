#include "verifier/verify/numbers.h"

struct computation {
    ccl_number_source *number_of;
    const void *data;
    GHashTable *results; /* value -> its number, so that shared parts are computed once */
};

bool ccl_value_is_free(ccl_value value)
{
    return value->op >= CCL_VALUE_INDEX && value->op <= CCL_VALUE_OPAQUE;
}

static bool add_if_free(ccl_value value, void *found)
{
    if (ccl_value_is_free(value) && !g_ptr_array_find(found, value, NULL))
        g_ptr_array_add(found, (gpointer)value);
    return !ccl_value_is_free(value);
}

void ccl_value_list_free(ccl_value value, GPtrArray *found)
{
    if (value)
        ccl_value_walk(value, CCL_HAS_INDEX | CCL_HAS_UNKNOWN, add_if_free, found);
}

static int64_t compute(const struct computation *computation, ccl_value value)
{
    if (ccl_value_is_free(value))
        return computation->number_of(value, computation->data);
    const int64_t *known = g_hash_table_lookup(computation->results, value);
    int64_t number = value->constant, operands[3] = {0};

    if (known)
        return *known;
    for (unsigned i = 0; value->op == CCL_VALUE_SUM && i < value->n_terms; i++)
        number = ccl_wrapping_mul_add(value->terms[i].coefficient,
                                      compute(computation, value->terms[i].factor), number);
    for (int i = 0; i < 3 && value->operands[i]; i++)
        operands[i] = compute(computation, value->operands[i]);
    if (value->op != CCL_VALUE_SUM)
        number = ccl_operation_apply(value->op, operands[0], operands[1], operands[2]);
    g_hash_table_insert(computation->results, (gpointer)value, g_memdup2(&number, sizeof number));
    return number;
}

int64_t ccl_value_compute(ccl_value value, ccl_number_source *number_of, const void *data)
{
    g_autoptr(GHashTable) results = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    return compute(&(struct computation){number_of, data, results}, value);
}
