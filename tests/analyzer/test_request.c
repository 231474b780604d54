/* The cost of one request, against figures worked out by hand from the hardware's rules. */
#include "analyzer/cost/request.h"
#include "tests/support/testing.h"

#define ALL UINT32_MAX

/* Lane t is at byte start + step * (t / repeat % cycle). */
struct spread {
    int64_t start, step;
    int repeat, cycle;
};

#define EVERY(step) {0, step, 1, 32}
#define GLOBAL CCL_SPACE_GLOBAL, CCL_LOAD
#define SHARED_LOAD CCL_SPACE_SHARED, CCL_LOAD
#define SHARED_STORE CCL_SPACE_SHARED, CCL_STORE
#define CONSTANT CCL_SPACE_CONSTANT, CCL_LOAD

static const struct cost_case {
    const char *name;
    enum ccl_space space;
    enum ccl_access_op op;
    int n_bytes;
    uint32_t lanes;
    struct spread spread;
    struct ccl_request_cost cost;
} costs[] = {
    {"contiguous bytes", GLOBAL, 1, ALL, EVERY(1), {1, 1, 1}},
    {"contiguous halves", GLOBAL, 2, ALL, EVERY(2), {2, 2, 2}},
    {"contiguous floats", GLOBAL, 4, ALL, EVERY(4), {4, 4, 4}},
    {"contiguous doubles", GLOBAL, 8, ALL, EVERY(8), {8, 8, 8}},
    {"contiguous float4s", GLOBAL, 16, ALL, EVERY(16), {16, 16, 16}},
    {"backwards", GLOBAL, 4, ALL, {124, -4, 1, 32}, {4, 4, 4}},
    {"one float late", GLOBAL, 4, ALL, {4, 4, 1, 32}, {5, 4, 4}},
    {"one float before the array", GLOBAL, 4, ALL, {-4, 4, 1, 32}, {5, 4, 4}},
    {"one float4 late", GLOBAL, 16, ALL, {16, 16, 1, 32}, {17, 16, 16}},
    {"every second float", GLOBAL, 4, ALL, EVERY(8), {8, 4, 8}},
    {"every third double", GLOBAL, 8, ALL, EVERY(24), {24, 8, 24}},
    {"4 GiB apart", GLOBAL, 4, ALL, EVERY(INT64_C(1) << 32), {32, 4, 32}},
    {"broadcast", GLOBAL, 16, ALL, EVERY(0), {1, 1, 1}},
    {"two distant scalars", GLOBAL, 4, ALL, {0, 4096, 16, 2}, {2, 2, 2}},
    {"eight lanes", GLOBAL, 4, 0xff, EVERY(4), {1, 1, 1}},
    {"even lanes", GLOBAL, 4, 0x55555555, EVERY(4), {4, 2, 4}},
    {"the last lane", GLOBAL, 4, 1U << 31, EVERY(128), {1, 1, 1}},
    {"no lane", GLOBAL, 4, 0, EVERY(4), {0, 0, 0}},

    {"a word per bank", SHARED_LOAD, 4, ALL, EVERY(4), {1, 1, 1}},
    {"every second word", SHARED_LOAD, 4, ALL, EVERY(8), {2, 1, 2}},
    {"every twelfth word", SHARED_STORE, 4, ALL, EVERY(48), {4, 1, 4}},
    {"one bank", SHARED_STORE, 4, ALL, EVERY(128), {32, 1, 32}},
    {"one bank, five lanes", SHARED_LOAD, 4, 0x1f, EVERY(128), {5, 1, 5}},
    {"padded rows", SHARED_LOAD, 4, ALL, EVERY(132), {1, 1, 1}},
    {"bytes that share words", SHARED_STORE, 1, ALL, EVERY(1), {1, 1, 1}},
    {"halves in one bank", SHARED_LOAD, 2, ALL, EVERY(128), {32, 1, 32}},
    {"shared doubles", SHARED_LOAD, 8, ALL, EVERY(8), {2, 2, 2}},
    {"the same doubles in each half", SHARED_LOAD, 8, ALL, {0, 8, 1, 16}, {2, 2, 2}},
    {"paired loads of doubles", SHARED_LOAD, 8, ALL, {0, 8, 2, 32}, {1, 1, 1}},
    {"paired stores of doubles", SHARED_STORE, 8, ALL, {0, 8, 2, 32}, {2, 2, 2}},
    {"every second double", SHARED_LOAD, 8, ALL, EVERY(16), {4, 2, 4}},
    {"shared float4s", SHARED_LOAD, 16, ALL, EVERY(16), {4, 4, 4}},
    {"one float4 loaded", SHARED_LOAD, 16, ALL, EVERY(0), {2, 2, 2}},
    {"one float4 stored", SHARED_STORE, 16, ALL, EVERY(0), {4, 4, 4}},
    {"float4s paired two lanes apart", SHARED_LOAD, 16, ALL, {0, 16, 1, 2}, {2, 2, 2}},
    {"four float4s, unpaired", SHARED_LOAD, 16, ALL, {0, 16, 1, 4}, {4, 4, 4}},
    {"every second float4", SHARED_STORE, 16, ALL, EVERY(32), {8, 4, 8}},

    {"one constant", CONSTANT, 4, ALL, EVERY(0), {1, 1, 1}},
    {"eight constants", CONSTANT, 4, ALL, {0, 4, 1, 8}, {8, 1, 8}},
    {"a constant per lane", CONSTANT, 4, ALL, EVERY(4), {32, 1, 32}},
};

static struct ccl_request request_of(uint32_t lanes, struct spread spread)
{
    struct ccl_request request = {.lanes = lanes};

    for (int lane = 0; lane < CCL_WARP_SIZE; lane++)
        request.addresses[lane] = spread.start + spread.step * (lane / spread.repeat % spread.cycle);
    return request;
}

/* The cost is also the same a few periods further on. */
static void check_cost(void **state)
{
    const struct cost_case *row = *state;
    struct spread spread = row->spread;

    for (int i = 0; i < 3; i++, spread.start += ccl_space_period_bytes(row->space)) {
        struct ccl_request request = request_of(row->lanes, spread);
        struct ccl_request_cost cost = ccl_request_measure(&request, row->space, row->op, row->n_bytes);

        assert_int_equal(cost.actual, row->cost.actual);
        assert_int_equal(cost.ideal, row->cost.ideal);
        assert_int_equal(cost.if_aligned, row->cost.if_aligned);
    }
}

static const struct step_case {
    const char *name;
    uint32_t lanes;
    struct spread spread;
    int64_t min_bytes;
    struct ccl_lane_step step;
} steps[] = {
    {"an even step", ALL, EVERY(12), 0, {12, 0, 1, 31}},
    {"a step backwards", ALL, EVERY(-64), 8, {-64, 0, 1, 31}},
    {"a step over idle lanes", 0xaaaaaaaa, EVERY(4), 0, {8, 1, 3, 15}},
    {"the commonest step", ALL, {0, 4, 1, 8}, 0, {4, 0, 1, 28}},
    {"the commonest long step", ALL, {0, 256, 8, 32}, 1, {256, 7, 8, 3}},
    {"no step for one lane", 4, EVERY(4), 0, {0, 0, 0, 0}},
};

static void check_step(void **state)
{
    const struct step_case *row = *state;
    struct ccl_request request = request_of(row->lanes, row->spread);
    struct ccl_lane_step step = ccl_request_step(&request, row->min_bytes);

    assert_int_equal(step.distance_bytes, row->step.distance_bytes);
    assert_int_equal(step.from, row->step.from);
    assert_int_equal(step.to, row->step.to);
    assert_int_equal(step.n_pairs, row->step.n_pairs);
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, costs, check_cost);
    add_table(tests, steps, check_step);
    return run_in_scratch_folders(tests);
}
