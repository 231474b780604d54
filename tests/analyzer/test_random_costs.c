/* The mean cost of random accesses equals that found by running every thread of the launch. */
#include <math.h>
#include "tests/analyzer/random_kernel.h"

enum { N_KERNELS = 600, SECTOR_BYTES = 32, WORD_BYTES = 4, N_BANKS = 32 };

/* A mean that the analyzer marks as sampled may be off by this share. */
#define SAMPLING_ERROR 0.2
#define ROUNDING_ERROR 1e-9

struct totals {
    const struct random_kernel *kernel;
    double n_requests, n_lanes, actual, ideal;
};

/* Add a value to a set; return whether it is new. */
static bool add_new(int64_t *set, int *n, int64_t value)
{
    for (int i = 0; i < *n; i++)
        if (set[i] == value)
            return false;
    set[(*n)++] = value;
    return true;
}

static int count_sectors(uint32_t lanes, const int *indices, int n_bytes)
{
    int64_t sectors[N_LANES];
    int n = 0;

    for (int lane = 0; lane < N_LANES; lane++)
        if (lanes >> lane & 1)
            add_new(sectors, &n, (int64_t)indices[lane] * n_bytes / SECTOR_BYTES);
    return n;
}

static bool are_paired(uint32_t lanes, const int *indices, int partner)
{
    for (int lane = 0; lane < N_LANES; lane++)
        if (lanes >> lane & 1 && lanes >> (lane ^ partner) & 1 && indices[lane] != indices[lane ^ partner])
            return false;
    return true;
}

static int count_passes(uint32_t lanes, const int *indices, int n_lanes, int n_bytes)
{
    int64_t words[4 * N_LANES];
    int n_words = 0, per_bank[N_BANKS] = {0}, most = 0;

    for (int lane = 0; lane < n_lanes; lane++)
        for (int byte = 0; lanes >> lane & 1 && byte < n_bytes; byte += WORD_BYTES) {
            int64_t word = ((int64_t)indices[lane] * n_bytes + byte) / WORD_BYTES;

            per_bank[word % N_BANKS] += add_new(words, &n_words, word);
            most = MAX(most, per_bank[word % N_BANKS]);
        }
    return most;
}

static int count_wavefronts(const struct random_kernel *kernel, uint32_t lanes, const int *indices)
{
    bool is_paired = !kernel->is_store && (are_paired(lanes, indices, 1) || are_paired(lanes, indices, 2));
    int group = MIN(N_LANES, (is_paired ? 2 : 1) * N_BANKS * WORD_BYTES / kernel->n_bytes), n = 0;

    for (int first = 0; first < N_LANES; first += group)
        n += count_passes(lanes >> first, indices + first, group, kernel->n_bytes);
    return n;
}

static void add_request(void *data, uint32_t lanes, const int indices[N_LANES])
{
    struct totals *totals = data;
    const struct random_kernel *kernel = totals->kernel;
    double n_lanes = __builtin_popcount(lanes), n_bytes = kernel->n_bytes;
    int actual = kernel->is_shared ? count_wavefronts(kernel, lanes, indices)
                                   : count_sectors(lanes, indices, kernel->n_bytes);

    totals->n_requests++;
    totals->n_lanes += n_lanes;
    totals->actual += actual;
    totals->ideal +=
        fmin(actual, ceil(kernel->is_shared ? n_bytes / WORD_BYTES : n_lanes * n_bytes / SECTOR_BYTES));
}

static bool is_close(double got, double wanted, double share)
{
    return fabs(got - wanted) <= share * wanted;
}

static char *compare(const struct ccl_traffic *traffic, struct totals totals)
{
    bool is_exact = traffic->certainty == CCL_CERTAINTY_EXACT;
    double error = is_exact ? ROUNDING_ERROR : SAMPLING_ERROR, n = totals.n_requests;

    if (is_close(traffic->actual, totals.actual / n, error) &&
        is_close(traffic->ideal, totals.ideal / n, error) &&
        (!is_exact ||
         (is_close(traffic->n_requests, n, error) && is_close(traffic->n_lanes, totals.n_lanes / n, error))))
        return NULL;
    return g_strdup_printf("%g/%g over %g requests of %g lanes, but %s %g/%g over %g of %g",
                           totals.actual / n, totals.ideal / n, n, totals.n_lanes / n,
                           ccl_certainty_name(traffic->certainty), traffic->actual, traffic->ideal,
                           traffic->n_requests, traffic->n_lanes);
}

static char *judge_cost(void *n_exact, const struct random_kernel *kernel, const struct ccl_traffic *traffic)
{
    struct totals totals = {.kernel = kernel};

    random_kernel_run(kernel, add_request, &totals);
    if (!traffic || traffic->pattern == CCL_PATTERN_NEVER)
        return totals.n_requests > 0 ? g_strdup("called dead, but it runs") : NULL;
    if (traffic->pattern == CCL_PATTERN_UNKNOWN)
        return NULL;
    if (totals.n_requests == 0)
        return g_strdup("given a cost, but it never runs");
    *(int *)n_exact += traffic->certainty == CCL_CERTAINTY_EXACT;
    return compare(traffic, totals);
}

static const struct memory {
    const char *name;
    struct kernel_family family;
} memories[] = {
    {"sectors", {.max_blocks = 12, .max_threads = 256}},
    {"wavefronts", {.max_blocks = 4, .max_threads = 256, .is_shared = true}},
};

/* The rest are mostly kernels with guards that no thread passes. */
static void check_memory(void **state)
{
    int n_exact = 0;

    judge_random_kernels(((const struct memory *)*state)->family, N_KERNELS, judge_cost, &n_exact);
    print_message("%d of %d means are exact\n", n_exact, N_KERNELS);
    assert_true(n_exact >= N_KERNELS * 3 / 4);
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, memories, check_memory);
    return run_in_scratch_folders(tests);
}
