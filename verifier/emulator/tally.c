#include "verifier/emulator/tally.h"

#include "verifier/emulator/cost.h"
#include "verifier/emulator/timing/recorder.h"

enum { N_STRIDES = 4, N_SAMPLE_SLOTS = 256, SECTOR_BYTES = 32 };

/* Which bytes are used in a sample of sectors: those whose hash is at most "hash_limit". The limit halves
 * whenever the table fills, so its size is fixed and a sampled sector is seen every time that it is touched.
 */
struct footprint {
    uint64_t hash_limit;
    unsigned n_sectors;
    struct sampled_sector {
        uint64_t hash;
        uint32_t used; /* a bit for each byte; 0 in an empty slot */
    } slots[N_SAMPLE_SLOTS];
};

struct tally {
    struct ccl_emu_counter counter;
    const struct region *region;
    struct tally *eldest; /* of its statement; that one holds the footprint */
    struct footprint *footprint;
    struct stride {
        int64_t bytes;
        uint64_t n_requests, n_inherited;
    } strides[N_STRIDES];

    /* The latest request, relative to its first lane: most repeat it at another place, for the same cost. */
    uint32_t last_mask, known_alignments;
    uint64_t last_steps[N_LANES];
    struct ccl_emu_cost costs[SECTOR_BYTES]; /* by the first lane's offset in its sector */
};

void ccl_tally_free(void *tally)
{
    g_free(((struct tally *)tally)->footprint);
    g_free(tally);
}

static bool is_for(const struct tally *tally, const struct request *request, const struct region *region)
{
    return tally && tally->region == region && tally->counter.op == request->op &&
           tally->counter.width_bytes == request->n_bytes;
}

/* The copies of an access in an unrolled loop share a footprint, and unless told otherwise a tally too. */
static struct tally *find_tally(const struct request *request, const struct region *region)
{
    const struct machine *machine = request->warp->machine;
    uint32_t instruction = machine->options->counts_instructions ? request->site->pc : 0;
    struct tally *sibling = NULL;

    for (unsigned i = 0; i < machine->tallies->len; i++) {
        struct tally *tally = machine->tallies->pdata[i];
        if (!is_for(tally, request, region) ||
            memcmp(&tally->counter.chain, &request->site->chain, sizeof(struct ccl_emu_chain)) != 0)
            continue;
        if (tally->counter.instruction == instruction)
            return tally;
        sibling = tally;
    }
    struct tally *tally = g_new0(struct tally, 1);
    tally->counter = (struct ccl_emu_counter){.chain = request->site->chain,
                                              .space = region->space,
                                              .op = request->op,
                                              .width_bytes = request->n_bytes,
                                              .instruction = instruction};
    tally->region = region;
    tally->eldest = sibling ? sibling->eldest : tally;
    g_ptr_array_add(machine->tallies, tally);
    return tally;
}

static void mark_sector(struct footprint *footprint, struct sampled_sector sector)
{
    unsigned slot = (sector.hash >> 16) % N_SAMPLE_SLOTS;

    while (footprint->slots[slot].used && footprint->slots[slot].hash != sector.hash)
        slot = (slot + 1) % N_SAMPLE_SLOTS;
    footprint->n_sectors += !footprint->slots[slot].used;
    footprint->slots[slot] = (struct sampled_sector){sector.hash, footprint->slots[slot].used | sector.used};
}

static void thin_out(struct footprint *footprint)
{
    struct footprint old = *footprint;

    *footprint = (struct footprint){.hash_limit = old.hash_limit / 2};
    for (unsigned slot = 0; slot < N_SAMPLE_SLOTS; slot++)
        if (old.slots[slot].used && old.slots[slot].hash <= footprint->hash_limit)
            mark_sector(footprint, old.slots[slot]);
}

static void note_footprint(struct tally *tally, const struct request *request, uint32_t mask)
{
    if (!tally->footprint)
        tally->footprint = g_memdup2(&(struct footprint){.hash_limit = UINT64_MAX}, sizeof(struct footprint));
    FOR_EACH_LANE (lane, mask) {
        uint64_t offset = request->addresses[lane] - tally->region->origin;
        uint64_t hash = offset / SECTOR_BYTES * UINT64_C(0x9e3779b97f4a7c15);
        if (hash <= tally->footprint->hash_limit)
            mark_sector(tally->footprint,
                        (struct sampled_sector){hash, UINT32_MAX >> (SECTOR_BYTES - request->n_bytes)
                                                                        << offset % SECTOR_BYTES});
    }
    while (tally->footprint->n_sectors > N_SAMPLE_SLOTS / 2)
        thin_out(tally->footprint);
}

/* The "space-saving" count: a new stride takes over the rarest entry, so a common one always survives. */
static void note_stride(struct tally *tally, const uint64_t *addresses, uint32_t mask)
{
    struct stride *rarest = tally->strides;

    if (!(mask & mask >> 1))
        return;
    uint32_t lane = __builtin_ctz(mask & mask >> 1);
    int64_t bytes = (int64_t)(addresses[lane + 1] - addresses[lane]);
    for (struct stride *stride = tally->strides; stride < tally->strides + N_STRIDES; stride++) {
        if (stride->bytes == bytes) {
            stride->n_requests++;
            return;
        }
        rarest = stride->n_requests < rarest->n_requests ? stride : rarest;
    }
    *rarest = (struct stride){bytes, rarest->n_requests + 1, rarest->n_requests};
}

static void note_example(struct tally *tally, const uint64_t *addresses, uint32_t mask, uint32_t cost)
{
    tally->counter.example_cost = cost;
    tally->counter.example_mask = mask;
    for (int lane = 0; lane < N_LANES; lane++)
        tally->counter.example_offsets[lane] =
            mask >> lane & 1 ? (int64_t)(addresses[lane] - tally->region->origin) : 0;
}

VECTORIZED static bool repeats_last(struct tally *tally, const struct request *request, uint32_t mask)
{
    uint64_t base = request->addresses[__builtin_ctz(mask)], changes = mask ^ tally->last_mask;

#pragma omp simd reduction(| : changes)
    for (int lane = 0; lane < N_LANES; lane++) {
        uint64_t step = request->addresses[lane] - base;
        changes |= step ^ tally->last_steps[lane];
        tally->last_steps[lane] = step;
    }
    tally->last_mask = mask;
    return !changes;
}

static struct ccl_emu_cost measure(enum ccl_emu_space space, const struct request *request, uint32_t mask)
{
    if (space == CCL_EMU_GLOBAL)
        return ccl_emu_cost_sectors(request->addresses, mask, request->n_bytes);
    if (space == CCL_EMU_SHARED)
        return ccl_emu_cost_wavefronts(request->addresses, mask, request->n_bytes,
                                       request->op == CCL_EMU_LOAD);
    return (struct ccl_emu_cost){ccl_emu_cost_addresses(request->addresses, mask), 1};
}

/* Moving a whole request by a sector leaves its cost alone, in every space. */
static struct ccl_emu_cost recall_or_measure(struct tally *tally, const struct request *request,
                                             uint32_t mask)
{
    uint32_t alignment = request->addresses[__builtin_ctz(mask)] % SECTOR_BYTES;

    if (!repeats_last(tally, request, mask))
        tally->known_alignments = 0;
    if (!(tally->known_alignments >> alignment & 1))
        tally->costs[alignment] = measure(tally->counter.space, request, mask);
    tally->known_alignments |= 1u << alignment;
    return tally->costs[alignment];
}

static void add_cost(struct ccl_emu_counter *counter, struct ccl_emu_cost cost)
{
    counter->n_requests++;
    if (counter->space == CCL_EMU_GLOBAL) {
        counter->n_sectors += cost.actual;
        counter->n_sectors_ideal += cost.ideal;
    } else if (counter->space == CCL_EMU_SHARED) {
        counter->n_wavefronts += cost.actual;
        counter->n_wavefronts_ideal += cost.ideal;
    } else
        counter->n_addresses += cost.actual;
}

void ccl_tally_count(const struct request *request, uint32_t mask, const struct region *region)
{
    struct tally **cached = &request->site->tallies[request->op != CCL_EMU_LOAD];
    struct tally *tally = *cached = is_for(*cached, request, region) ? *cached : find_tally(request, region);

    struct ccl_emu_cost cost = recall_or_measure(tally, request, mask);
    add_cost(&tally->counter, cost);
    if (G_UNLIKELY(request->warp->machine->recording))
        ccl_recorder_add_request(request->warp->machine->recording, request, mask, region->space,
                                 cost.actual);
    tally->counter.n_lanes += mask == ALL_LANES ? N_LANES : __builtin_popcount(mask);
    note_stride(tally, request->addresses, mask);
    if (cost.actual > tally->counter.example_cost)
        note_example(tally, request->addresses, mask, cost.actual);
    if (region->space == CCL_EMU_GLOBAL && cost.actual > cost.ideal)
        note_footprint(tally->eldest, request, mask);
}

const struct ccl_emu_counter *ccl_tally_finish(const struct machine *machine, struct tally *tally)
{
    struct ccl_emu_counter *counter = &tally->counter;
    const struct footprint *footprint = tally->eldest->footprint;

    counter->buffer = ccl_describe_region(machine, tally->region);
    for (const struct stride *stride = tally->strides; stride < tally->strides + N_STRIDES; stride++)
        if (stride->n_requests - stride->n_inherited > counter->n_requests_at_stride) {
            counter->stride_bytes = stride->bytes;
            counter->n_requests_at_stride = stride->n_requests - stride->n_inherited;
        }
    for (unsigned slot = 0; footprint && slot < N_SAMPLE_SLOTS; slot++) {
        counter->footprint_bytes += footprint->slots[slot].used ? SECTOR_BYTES : 0;
        counter->footprint_bytes_used += __builtin_popcount(footprint->slots[slot].used);
    }
    return counter;
}
