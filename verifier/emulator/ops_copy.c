/* cp.async and bulk copies. */
#include "verifier/emulator/copies.h"
#include "verifier/emulator/forms.h"
#include "verifier/emulator/races.h"
#include "verifier/emulator/timing/recorder.h"

enum { BULK_UNIT_BYTES = 16 };
enum source_size { WHOLE_SOURCE, SOURCE_SIZE_GIVEN, SOURCE_MAY_BE_IGNORED };

void ccl_copy_land(struct machine *machine, const struct copy *copy, uint32_t time)
{
    struct page *page = page_at(machine->memory, copy->address);
    uint32_t offset = copy->address % PAGE_BYTES, end = MIN(offset + copy->n_bytes, PAGE_BYTES);

    for (; page && offset < end; offset += 1 << page->cell_bits) {
        struct cell *cell = &page->cells[offset >> page->cell_bits];
        if (cell->write & STAMP_IN_FLIGHT)
            cell->write = stamp_at(time) | ((uint32_t)cell->write & ~STAMP_IN_FLIGHT);
    }
}

void ccl_copies_abandon(struct machine *machine, GArray *copies)
{
    for (unsigned i = 0; copies && i < copies->len; i++)
        ccl_copy_land(machine, &g_array_index(copies, struct copy, i), machine->now);
    if (copies)
        g_array_set_size(copies, 0);
}

static void store_in_flight(struct request *store, uint32_t mask)
{
    store->flags = STAMP_IN_FLIGHT;
    store->warp->machine->has_copies = true;
    ccl_request_run(store, mask);
    FOR_EACH_LANE (lane, mask) {
        struct copy copy = {store->addresses[lane], store->n_bytes, store->warp->n_copy_groups[lane], 0};
        g_array_append_val(copies_of(store->warp, lane), copy);
    }
}

static uint32_t source_bytes(const struct warp *warp, const struct instruction *in, uint32_t lane,
                             uint32_t n_bytes)
{
    if (in->variant == SOURCE_SIZE_GIVEN)
        return MIN((uint32_t)lanes_of(warp, &in->operands[3])[lane], n_bytes);
    return in->variant == SOURCE_MAY_BE_IGNORED && predicate_of(warp, &in->operands[3]) >> lane & 1 ? 0
                                                                                                    : n_bytes;
}

/* Fill "store" with what the lanes copy: whole pieces as one request, and short ones byte by byte, then
 * zeros. */
static void fetch(struct request *store, const struct instruction *in, uint32_t mask)
{
    struct warp *warp = store->warp;
    struct request load;
    uint32_t whole = 0;

    ccl_request_begin(&load, warp, in, CCL_EMU_LOAD, store->n_bytes);
    ccl_request_aim(&load, &in->operands[1], SPACE_GLOBAL);
    FOR_EACH_LANE (lane, mask) {
        uint32_t n_read = source_bytes(warp, in, lane, load.n_bytes);
        whole |= (uint32_t)(n_read == load.n_bytes) << lane;
        for (uint32_t i = 0; n_read < load.n_bytes && i < load.n_bytes; i++)
            store->values[lane][i] =
                i < n_read ? ccl_request_peek(warp, in, lane, load.addresses[lane] + i, 1) : 0;
    }
    ccl_request_run(&load, whole);
    FOR_EACH_LANE (lane, whole)
        memcpy(store->values[lane], load.data[lane], load.n_bytes);
}

static void copy_async(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    uint64_t n_bytes = lanes_of(warp, &in->operands[2])[__builtin_ctz(mask)];
    struct request store;

    if (n_bytes != 4 && n_bytes != 8 && n_bytes != 16) {
        ccl_fault_at(CCL_EMU_MISALIGNED, warp, in, mask, "starts a copy that is not of 4, 8 or 16 bytes");
        return;
    }
    ccl_request_begin(&store, warp, in, CCL_EMU_STORE, n_bytes);
    ccl_request_aim(&store, in->operands, SPACE_SHARED);
    fetch(&store, in, mask);
    store_in_flight(&store, mask);
}

static void commit_group(struct warp *warp, const struct instruction *in G_GNUC_UNUSED, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask)
        warp->n_copy_groups[lane]++;
}

/* wait_all has no operand: it commits, and leaves no group pending. */
static void wait_for_groups(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask) {
        GArray *copies = copies_of(warp, lane);
        uint32_t n_left = in->n_operands ? lanes_of(warp, in->operands)[lane] : 0, n_landed = 0;
        warp->n_copy_groups[lane] += in->n_operands == 0;
        for (; n_landed < copies->len; n_landed++) {
            const struct copy *copy = &g_array_index(copies, struct copy, n_landed);
            if (warp->n_copy_groups[lane] - copy->group <= n_left)
                break;
            ccl_copy_land(warp->machine, copy, warp->machine->now);
        }
        g_array_remove_range(copies, 0, n_landed);
    }
}

/* The plain form adds an arrival before it makes one; .noinc, variant 1, only makes one. */
static void arrive_after_copies(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask)
        ccl_mbarrier_take_copies(warp, in, lane,
                                 lane_address(warp, in->operands, lane, in->modifiers[MOD_SPACE]), 0,
                                 in->variant, 0);
}

/* Bulk copies bypass the load and store units, so they are checked but not counted. Return the size. */
static uint32_t copy_in_bulk(struct warp *warp, const struct instruction *in, uint32_t lane,
                             bool is_to_shared)
{
    uint32_t n_bytes = lanes_of(warp, &in->operands[2])[lane];
    struct request load, store;

    ccl_request_begin(&load, warp, in, CCL_EMU_LOAD, BULK_UNIT_BYTES);
    ccl_request_begin(&store, warp, in, CCL_EMU_STORE, BULK_UNIT_BYTES);
    load.is_counted = store.is_counted = false;
    if (n_bytes % BULK_UNIT_BYTES != 0)
        ccl_fault_at(CCL_EMU_MISALIGNED, warp, in, 1u << lane,
                     "starts a bulk copy whose size is not a multiple of 16");
    for (uint32_t at = 0; at < MIN(n_bytes, SHARED_SLOT_BYTES / 2); at += BULK_UNIT_BYTES) {
        store.addresses[lane] =
            lane_address(warp, &in->operands[0], lane, is_to_shared ? SPACE_SHARED : SPACE_GLOBAL) + at;
        load.addresses[lane] =
            lane_address(warp, &in->operands[1], lane, is_to_shared ? SPACE_GLOBAL : SPACE_SHARED) + at;
        ccl_request_run(&load, 1u << lane);
        memcpy(store.values[lane], load.data[lane], BULK_UNIT_BYTES);
        (is_to_shared ? store_in_flight : ccl_request_run)(&store, 1u << lane);
    }
    if (is_to_shared && warp->machine->recording)
        ccl_recorder_add_range(warp->machine->recording,
                               lane_address(warp, &in->operands[1], lane, SPACE_GLOBAL),
                               MIN(n_bytes, SHARED_SLOT_BYTES));
    return n_bytes;
}

static void bulk_to_shared(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask) {
        unsigned first = copies_of(warp, lane)->len;
        uint32_t n_bytes = copy_in_bulk(warp, in, lane, true);
        ccl_mbarrier_take_copies(warp, in, lane, lane_address(warp, &in->operands[3], lane, SPACE_SHARED),
                                 first, 0, n_bytes);
    }
}

/* Completes at once, so a missing wait for its bulk group goes unnoticed. */
static void bulk_to_global(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask)
        copy_in_bulk(warp, in, lane, false);
}

#define COPYING (WITH(SPACE) | WITH(CACHE))

const struct form ccl_forms_copy[] = {
    {"cp.async.global.L2::cache_hint", UNTYPED, "aais", COPYING, copy_async, WHOLE_SOURCE, FLOW_NEXT},
    {"cp.async.global", UNTYPED, "aai", COPYING, copy_async, WHOLE_SOURCE, FLOW_NEXT},
    {"cp.async.global", UNTYPED, "aais aaiss", COPYING, copy_async, SOURCE_SIZE_GIVEN, FLOW_NEXT},
    {"cp.async.global", UNTYPED, "aaip aaips", COPYING, copy_async, SOURCE_MAY_BE_IGNORED, FLOW_NEXT},
    {"cp.async.commit_group", UNTYPED, "", 0, commit_group, 0, FLOW_NEXT},
    {"cp.async.wait_group", UNTYPED, "i", 0, wait_for_groups, 0, FLOW_NEXT},
    {"cp.async.wait_all", UNTYPED, "", 0, wait_for_groups, 0, FLOW_NEXT},
    {"cp.async.mbarrier.arrive", INT, "a", WITH(SPACE), arrive_after_copies, 0, FLOW_NEXT},
    {"cp.async.mbarrier.arrive.noinc", INT, "a", WITH(SPACE), arrive_after_copies, 1, FLOW_NEXT},
    {"cp.async.bulk.global.mbarrier::complete_tx::bytes", UNTYPED, "aasa aasas", COPYING, bulk_to_shared, 0,
     FLOW_NEXT},
    {"cp.async.bulk.global.bulk_group", UNTYPED, "aas aass", COPYING, bulk_to_global, 0, FLOW_NEXT},
    {"cp.async.bulk.commit_group", UNTYPED, "", 0, ccl_ignore, 0, FLOW_NEXT},
    {"cp.async.bulk.wait_group", UNTYPED, "i", 0, ccl_ignore, 0, FLOW_NEXT},
    {"cp.async.bulk.wait_group.read", UNTYPED, "i", 0, ccl_ignore, 0, FLOW_NEXT},
    {"cp.async.bulk.prefetch", UNTYPED, "as ass", COPYING, ccl_ignore, 0, FLOW_NEXT},
    {0},
};
