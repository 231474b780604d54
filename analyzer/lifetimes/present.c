#include "analyzer/lifetimes/present.h"

struct ccl_present ccl_present_new(const struct ccl_behaviour *behaviour, const int *block)
{
    struct ccl_present present = {behaviour, block, ccl_valuation_new(), g_ptr_array_new()};

    for (int axis = 0; block && axis < 3; axis++)
        ccl_valuation_bind_number(present.valuation, behaviour->builtins[CCL_BLOCK_DIM][axis], block[axis]);
    return present;
}

void ccl_present_clear(struct ccl_present *present)
{
    ccl_valuation_free(present->valuation);
    g_ptr_array_unref(present->constants);
}

int ccl_constant_name_length(ccl_value value)
{
    const char *sign = value->op == CCL_VALUE_SYMBOL && value->name ? strrchr(value->name, '=') : NULL;

    return sign ? (int)(sign - value->name) : 0;
}

/* The pool gives 0 as the number of every truth value, so that one says nothing. */
static bool learn_constant(ccl_value value, void *data)
{
    struct ccl_present *present = data;
    int length = ccl_constant_name_length(value);
    int64_t number = length ? g_ascii_strtoll(value->name + length + 1, NULL, 10) : 0;

    if (number && !g_ptr_array_find(present->constants, value, NULL)) {
        g_ptr_array_add(present->constants, (gpointer)value);
        ccl_valuation_bind_number(present->valuation, value, number);
    }
    return !ccl_value_is_uncomputable(value);
}

void ccl_present_learn(struct ccl_present *present, ccl_value value)
{
    ccl_value_walk(value, CCL_HAS_SYMBOL, learn_constant, present);
}

void ccl_present_learn_path(struct ccl_present *present, const struct ccl_path *path)
{
    for (; path; path = path->outer)
        if (path->condition)
            ccl_present_learn(present, path->condition);
}

uint32_t ccl_present_enter_warp(struct ccl_present *present, int warp)
{
    int n_below = 1;

    for (int axis = 0; axis < 3; n_below *= present->block[axis++]) {
        struct ccl_lanes index = {.known = CCL_ALL_LANES, .varies = true};

        for (int lane = 0; lane < CCL_WARP_SIZE; lane++)
            index.numbers[lane] = (warp * CCL_WARP_SIZE + lane) / n_below % present->block[axis];
        ccl_valuation_bind(present->valuation, present->behaviour->builtins[CCL_THREAD_INDEX][axis], &index);
    }
    return CCL_ALL_LANES >> MAX((warp + 1) * CCL_WARP_SIZE - n_below, 0);
}

void ccl_present_forget(struct ccl_present *present, ccl_value counter)
{
    ccl_valuation_bind(present->valuation, counter, &(struct ccl_lanes){.known = 0});
}
