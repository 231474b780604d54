/* How much of the gap between two lanes a thread's other accesses use. What they use, the cache serves. */
#include "analyzer/cost/traffic.h"

struct byte {
    ccl_value origin;
    int64_t offset, op;
};

static guint hash_byte(gconstpointer key)
{
    const struct byte *byte = key;

    return byte->origin->id * 131 + g_int64_hash(&byte->offset) * 3 + byte->op;
}

static gboolean equal_bytes(gconstpointer left, gconstpointer right)
{
    const struct byte *a = left, *b = right;

    return a->origin == b->origin && a->offset == b->offset && a->op == b->op;
}

static struct byte byte_at(const struct ccl_traffic *traffic, int64_t offset)
{
    return (struct byte){traffic->reach.origin, ccl_wrapping_mul_add(1, traffic->reach.first_bytes, offset),
                         traffic->access->op};
}

/* A byte just before the access counts like the one a stride later, which is the next lane's. */
static int count_used(GHashTable *used, const struct ccl_traffic *traffic)
{
    int stride_bytes = (int)ABS(traffic->stride.distance_bytes), n_used = 0;

    for (int offset = 0; offset < stride_bytes; offset++) {
        struct byte after = byte_at(traffic, offset), before = byte_at(traffic, offset - stride_bytes);

        n_used += g_hash_table_contains(used, &after) || g_hash_table_contains(used, &before);
    }
    return stride_bytes > traffic->access->n_bytes ? n_used : 0;
}

void ccl_neighbours_count(struct ccl_traffic *traffic, unsigned n_traffic)
{
    g_autoptr(GHashTable) used = g_hash_table_new_full(hash_byte, equal_bytes, g_free, NULL);

    for (const struct ccl_traffic *one = traffic; one < traffic + n_traffic; one++)
        for (uint64_t offsets = one->reach.offsets; offsets; offsets &= offsets - 1) {
            struct byte byte = byte_at(one, __builtin_ctzll(offsets));

            g_hash_table_add(used, g_memdup2(&byte, sizeof byte));
        }
    for (struct ccl_traffic *one = traffic; one < traffic + n_traffic; one++)
        if (one->reach.origin)
            one->n_used_bytes = count_used(used, one);
}
