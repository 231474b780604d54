/* Launches that cannot be run thread by thread: vast ones, and ones whose sizes are known only at run time.
 */
#include <math.h>
#include "analyzer/polyhedral/relation.h"
#include "tests/analyzer/analyzed.h"

#define N_THREADS 0x1p30
#define N_WARPS 0x1p25

/* Each has 2^30 threads. The figures are totals over the launch, worked out by hand. */
static const struct vast {
    const char *name, *launch, *statement;
    double n_requests, n_sectors, n_sectors_ideal, n_executions;
} vast_launches[] = {
    {"contiguous", "1 << 22, 256", "a[x] = 0;", N_WARPS, 4 * N_WARPS, 4 * N_WARPS, N_THREADS},
    {"strided", "1 << 20, 1024", "a[3L * x] = 0;", N_WARPS, 12 * N_WARPS, 4 * N_WARPS, N_THREADS},
    {"rows of which every eighth is aligned", "1 << 22, 256", "a[257L * blockIdx.x + threadIdx.x] = 0;",
     N_WARPS, 4.875 * N_WARPS, 4 * N_WARPS, N_THREADS},
    {"transposed", "dim3(2048, 2048), dim3(16, 16)", "a[x * 32768 + y] = 0;", N_WARPS, 16 * N_WARPS,
     4 * N_WARPS, N_THREADS},
    {"a last warp of three lanes", "1 << 22, 256", "if (x < (1 << 30) - 61) a[8L * x] = 0;", N_WARPS - 1,
     N_THREADS - 61, 4 * (N_WARPS - 2) + 1, N_THREADS - 61},
    {"a thousand iterations", "1 << 22, 256", "for (int k = 0; k < 1000; k++) a[x + k] = 0;", 1000 * N_WARPS,
     4875 * N_WARPS, 4000 * N_WARPS, 1000 * N_THREADS},
};

static analyzed *analyze_statement(const char *launch, const char *statement)
{
    g_autofree char *source = g_strdup_printf("__global__ void k(float *a, int rows, int cols) {\n"
                                              "    int x = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                              "    int y = blockIdx.y * blockDim.y + threadIdx.y;\n"
                                              "    %s\n"
                                              "}\n"
                                              "void run(int rows, int cols) {\n"
                                              "    float *a;\n"
                                              "    cudaMalloc(&a, 1L << 36);\n"
                                              "    k<<<%s>>>(a, rows, cols);\n"
                                              "}\n",
                                              statement, launch);

    return analyze(source);
}

static void assert_total(double got, double wanted)
{
    if (fabs(got - wanted) > 0.01)
        fail_msg("%.2f, not %.2f", got, wanted);
}

static void check_vast_launch(void **state)
{
    const struct vast *row = *state;
    g_autoptr(analyzed) file = analyze_statement(row->launch, row->statement);
    const struct ccl_traffic *traffic = analyzed_access(file, "k");
    struct ccl_relation *relation = ccl_relation_new(traffic->instance, traffic->access);
    int64_t n_executions;

    assert_int_equal(traffic->certainty, CCL_CERTAINTY_EXACT);
    assert_total(traffic->n_requests, row->n_requests);
    assert_total(traffic->actual * traffic->n_requests, row->n_sectors);
    assert_total(traffic->ideal * traffic->n_requests, row->n_sectors_ideal);
    assert_total(traffic->n_lanes * traffic->n_requests, row->n_executions);
    assert_int_equal(ccl_relation_executions(relation, &n_executions), CCL_OK);
    assert_total((double)n_executions, row->n_executions);
    ccl_relation_free(relation);
}

static const struct sized {
    const char *name, *statement, *footprint;
    bool is_dense, is_within_extents;
} sized_launches[] = {
    {"a matrix by columns", "if (x < rows && y < cols) a[x * cols + y] = 0;",
     "[rows, cols] -> { a[r, c] : 0 <= r < rows and r < 64 and 0 <= c < cols and c < 16 }", true, true},
    {"one column", "if (x < rows && cols > 3) a[x * cols + 3] = 0;",
     "[rows, cols] -> { a[r, 3] : 0 <= r < rows and r < 64 and cols > 3 }", false, true},
    {"rows that may run over", "for (int k = 0; k <= cols; k++) a[x * cols + k] = 0;",
     "[cols] -> { a[r, c] : 0 <= r < 64 and 0 <= c <= cols }", true, false},
};

/* Compared for sizes that are far from overflowing. */
static bool is_equal_to(__isl_take isl_set *set, const char *text)
{
    isl_ctx *ctx = isl_set_get_ctx(set);
    isl_set *sizes = isl_set_read_from_str(ctx, "[rows, cols] -> { : 0 <= rows, cols < 2^30 }");
    isl_set *wanted = isl_set_intersect_params(isl_set_read_from_str(ctx, text), isl_set_copy(sizes));

    for (int i = 0; i < isl_set_dim(set, isl_dim_param); i++) /* so that parameters match by name alone */
        set = isl_set_set_dim_name(set, isl_dim_param, i, isl_set_get_dim_name(set, isl_dim_param, i));
    set = isl_set_intersect_params(set, sizes);
    isl_bool is_equal = isl_set_is_equal(set, wanted);

    isl_set_free(set);
    isl_set_free(wanted);
    return is_equal == isl_bool_true;
}

static void check_sized_launch(void **state)
{
    const struct sized *row = *state;
    g_autoptr(analyzed) file = analyze_statement("dim3(2, 2), dim3(32, 8)", row->statement);
    const struct ccl_traffic *traffic = analyzed_access(file, "k");
    struct ccl_relation *relation = ccl_relation_new(traffic->instance, traffic->access);
    bool is_dense, is_within;

    assert_true(is_equal_to(ccl_relation_footprint(relation), row->footprint));
    assert_int_equal(ccl_relation_is_dense(relation, &is_dense), CCL_OK);
    assert_int_equal(is_dense, row->is_dense);
    assert_int_equal(ccl_relation_is_within_extents(relation, &is_within), CCL_OK);
    assert_int_equal(is_within, row->is_within_extents);
    assert_int_equal(ccl_relation_executions(relation, &(int64_t){0}), CCL_UNKNOWN);
    ccl_relation_free(relation);
}

static void a_query_past_its_budget_is_unknown(void **state G_GNUC_UNUSED)
{
    g_autoptr(analyzed) file = analyze_statement("4, 64", "if (x % 3 == 0) a[x] = 0;");
    const struct ccl_traffic *traffic = analyzed_access(file, "k");
    struct ccl_relation *relation = ccl_relation_new(traffic->instance, traffic->access);
    unsigned long usual = relation->max_operations;
    int64_t count;

    relation->max_operations = 1;
    assert_int_equal(ccl_relation_active_lanes(relation, &(uint32_t){0}), CCL_UNKNOWN);
    assert_int_equal(ccl_relation_executions(relation, &count), CCL_UNKNOWN);
    relation->max_operations = usual;
    assert_int_equal(ccl_relation_executions(relation, &count), CCL_OK);
    assert_int_equal(count, 86);
    ccl_relation_free(relation);
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, vast_launches, check_vast_launch);
    add_table(tests, sized_launches, check_sized_launch);
    add_function(tests, a_query_past_its_budget_is_unknown);
    return run_in_scratch_folders(tests);
}
