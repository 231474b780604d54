/* What isl says of random affine accesses equals what running every thread of the launch shows. */
#include <isl/point.h>
#include <isl/val.h>
#include "analyzer/polyhedral/relation.h"
#include "tests/analyzer/random_kernel.h"

enum { N_KERNELS = 200, SECTOR_BYTES = 32 };

/* What the threads did. */
struct record {
    const struct random_kernel *kernel;
    int64_t n_executions;
    uint32_t lanes, alignments;
    GHashTable *elements;
};

/* Of the points of an isl set, how many the record bears out. */
struct census {
    const struct record *record;
    const struct ccl_relation *relation;
    int64_t n_points, n_confirmed;
};

/* How many kernels got each answer, rather than "unknown". */
struct answers {
    int domains, lanes, alignments, executions, footprints;
};

static void add_request(void *data, uint32_t lanes, const int indices[N_LANES])
{
    struct record *record = data;

    record->n_executions += __builtin_popcount(lanes);
    record->lanes |= lanes;
    record->alignments |= (lanes & 1) << ((unsigned)indices[0] * record->kernel->n_bytes % SECTOR_BYTES);
    for (int lane = 0; lane < N_LANES; lane++)
        if (lanes >> lane & 1)
            g_hash_table_add(record->elements, GINT_TO_POINTER(indices[lane]));
}

static int coordinate(__isl_keep isl_point *point, int position)
{
    isl_val *value = isl_point_get_coordinate_val(point, isl_dim_set, position);
    long number = isl_val_get_num_si(value);

    isl_val_free(value);
    return (int)number;
}

static isl_stat confirm_iteration(__isl_take isl_point *point, void *data)
{
    struct census *census = data;
    int values[N_VARIABLES] = {0}, index;

    for (unsigned i = 0; i < census->relation->affine.indices->len; i++)
        values[i] = coordinate(point, (int)i);
    census->n_points++;
    census->n_confirmed += random_kernel_reaches(census->record->kernel, values, &index);
    isl_point_free(point);
    return isl_stat_ok;
}

static isl_stat confirm_element(__isl_take isl_point *point, void *data)
{
    struct census *census = data;
    int64_t byte = coordinate(point, 0) * census->relation->subscripts.unit_bytes;
    int n_bytes = census->record->kernel->n_bytes;

    census->n_points++;
    census->n_confirmed += byte % n_bytes == 0 &&
                           g_hash_table_contains(census->record->elements, GINT_TO_POINTER(byte / n_bytes));
    isl_point_free(point);
    return isl_stat_ok;
}

/* A set must hold all "n_wanted" points of the record; and nothing else, if the domain is exact. */
static bool is_set_right(struct census census, __isl_keep isl_set *set,
                         isl_stat (*confirm)(isl_point *, void *), int64_t n_wanted)
{
    isl_ctx_set_max_operations(census.relation->ctx, 0);
    return isl_set_foreach_point(set, confirm, &census) == isl_stat_ok && census.n_confirmed == n_wanted &&
           (!census.relation->is_domain_exact || census.n_points == n_wanted);
}

static bool are_bits_right(const struct ccl_relation *relation, uint32_t got, uint32_t wanted)
{
    return (relation->is_domain_exact ? got : got & wanted) == wanted;
}

static char *judge_queries(struct ccl_relation *relation, const struct record *record,
                           struct answers *answers)
{
    uint32_t lanes, offsets;
    int64_t count;
    bool has_lanes = ccl_relation_active_lanes(relation, &lanes) == CCL_OK;
    bool has_offsets = ccl_relation_alignments(relation, &offsets) == CCL_OK;
    bool has_count = ccl_relation_executions(relation, &count) == CCL_OK;

    answers->lanes += has_lanes;
    answers->alignments += has_offsets;
    answers->executions += has_count;
    if (has_lanes && !are_bits_right(relation, lanes, record->lanes))
        return g_strdup_printf("the active lanes are %08x, not %08x", record->lanes, lanes);
    if (has_offsets && !are_bits_right(relation, offsets, record->alignments))
        return g_strdup_printf("the alignments are %08x, not %08x", record->alignments, offsets);
    if (has_count && count != record->n_executions)
        return g_strdup_printf("it runs %d times, not %d", (int)record->n_executions, (int)count);
    return NULL;
}

static char *judge_sets(struct ccl_relation *relation, const struct record *record, struct answers *answers)
{
    struct census census = {.record = record, .relation = relation};
    isl_set *footprint = ccl_relation_footprint(relation);
    bool is_footprint_right =
        !footprint || is_set_right(census, footprint, confirm_element, g_hash_table_size(record->elements));

    answers->footprints += footprint && relation->is_domain_exact;
    answers->domains += relation->domain && relation->is_domain_exact;
    isl_set_free(footprint);
    if (relation->domain && !is_set_right(census, relation->domain, confirm_iteration, record->n_executions))
        return g_strdup("the domain is wrong");
    return is_footprint_right ? NULL : g_strdup("the footprint is wrong");
}

static char *judge_relation(void *answers, const struct random_kernel *kernel,
                            const struct ccl_traffic *traffic)
{
    g_autoptr(GHashTable) elements = g_hash_table_new(NULL, NULL);
    struct record record = {.kernel = kernel, .elements = elements};

    random_kernel_run(kernel, add_request, &record);
    if (!traffic)
        return record.n_executions ? g_strdup("called dead, but it runs") : NULL;
    struct ccl_relation *relation = ccl_relation_new(traffic->instance, traffic->access);
    char *fault = judge_queries(relation, &record, answers);

    fault = fault ? fault : judge_sets(relation, &record, answers);
    ccl_relation_free(relation);
    return fault;
}

static void isl_agrees_with_every_thread(void **state G_GNUC_UNUSED)
{
    struct kernel_family family = {.is_affine = true, .max_blocks = 3, .max_threads = 72};
    struct answers n = {0};

    judge_random_kernels(family, N_KERNELS, judge_relation, &n);
    print_message("of %d: %d domains, %d sets of lanes, %d of alignments, %d counts, %d footprints\n",
                  N_KERNELS, n.domains, n.lanes, n.alignments, n.executions, n.footprints);
    for (const int *count = (const int[]){n.domains, n.lanes, n.alignments, n.executions, n.footprints, -1};
         *count >= 0; count++)
        assert_true(*count >= N_KERNELS * 4 / 5);
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, isl_agrees_with_every_thread);
    return run_in_scratch_folders(tests);
}
