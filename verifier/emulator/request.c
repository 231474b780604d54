#include "verifier/emulator/request.h"

#include "verifier/emulator/races.h"
#include "verifier/emulator/tally.h"

#include <inttypes.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

void ccl_request_begin(struct request *request, struct warp *warp, const struct instruction *in,
                       enum ccl_emu_op op, uint32_t n_bytes)
{
    request->warp = warp;
    request->site = site_of(warp, in);
    request->op = op;
    request->n_bytes = n_bytes;
    request->flags = 0;
    request->is_counted = true;
}

VECTORIZED void ccl_request_aim(struct request *request, const struct operand *address, enum space space)
{
    const uint64_t *bases = lanes_of(request->warp, address);
    uint64_t window = space == SPACE_SHARED ? SHARED_WINDOW : space == SPACE_LOCAL ? LOCAL_WINDOW : 0;
    uint64_t kept = window ? UINT32_MAX : UINT64_MAX, offset = address->offset;

#pragma omp simd
    for (int lane = 0; lane < N_LANES; lane++)
        request->addresses[lane] = window | ((bases[lane] + offset) & kept);
}

static char *explain_stray(uint64_t address)
{
    return g_strdup(address < PAGE_BYTES ? "through a null pointer"
                    : ccl_emu_address_is_device_only(address)
                        ? "which is out of bounds: it has been freed, or was never allocated"
                    : address >> 32 == LOCAL_WINDOW >> 32 || address >> 32 == SHARED_WINDOW >> 32
                        ? "which is out of bounds"
                        : "which is out of bounds: it is in no memory that the device can reach, so it may "
                          "be a host pointer");
}

static char *explain_bounds(const struct request *request, const struct region *region, uint64_t address)
{
    if (!region)
        return explain_stray(address);
    if (region->space == CCL_EMU_CONSTANT && request->op != CCL_EMU_LOAD)
        return g_strdup("which is constant memory");
    if (!region->host)
        return g_strdup("which is out of bounds: the original does not touch it");
    return g_strdup_printf("which is out of bounds: its size is %" PRId64 " bytes", region->end);
}

static void reject(struct request *request, uint32_t lane)
{
    struct machine *machine = request->warp->machine;
    struct fault_place place = {request->warp, lane, request->site, NULL, request->addresses[lane]};
    bool is_misaligned = place.address % request->n_bytes != 0;
    enum ccl_emu_fault_kind kind = is_misaligned ? CCL_EMU_MISALIGNED : CCL_EMU_OUT_OF_BOUNDS;

    request->data[lane] = memset(request->values[lane], 0, MAX_ACCESS_BYTES);
    if (place.address - (SHARED_WINDOW + RESERVED_SHARED_ADDRESS) < SHARED_SLOT_BYTES)
        ccl_machine_stop(machine, CCL_EMU_UNSUPPORTED,
                         "the emulator does not support cooperative groups of several warps");
    if (machine->status == CCL_EMU_UNSUPPORTED || !ccl_fault_is_new(kind, &place))
        return;
    g_autofree char *what = ccl_describe_address(machine, place.address);
    g_autofree char *why =
        is_misaligned
            ? g_strdup("which is not aligned to that size")
            : explain_bounds(request, ccl_memory_region_near(machine->memory, place.address), place.address);
    ccl_fault_report(kind, &place, "%s %u bytes at %s, %s", request->op == CCL_EMU_LOAD ? "reads" : "writes",
                     request->n_bytes, what, why);
}

static ALWAYS_INLINE void deliver(struct request *request, uint32_t lane, uint8_t *data, enum ccl_emu_op op,
                                  uint32_t n_bytes)
{
    request->data[lane] = data;
    if (op == CCL_EMU_STORE && n_bytes <= 8)
        store_bytes(data, load_bytes(request->values[lane], n_bytes), n_bytes);
    else if (op == CCL_EMU_STORE)
        memcpy(data, request->values[lane], n_bytes);
}

/* Serve the lanes whose address is in their own local memory or the kernel's parameters; return the others.
 */
static uint32_t serve_private(struct request *request, uint32_t mask)
{
    const struct warp *warp = request->warp;
    const struct ccl_emu_launch *launch = warp->machine->launch;
    uint64_t n_local_bytes = warp->context->first_local_byte + warp->context->function->frame_bytes;
    uint64_t n_parameter_bytes = request->op == CCL_EMU_LOAD ? launch->entry->parameter_bytes : 0;
    uint32_t n_bytes = request->n_bytes;

    FOR_EACH_LANE (lane, mask) {
        uint64_t local = request->addresses[lane] - LOCAL_WINDOW,
                 parameter = request->addresses[lane] - PARAMETER_WINDOW;
        if (local < n_local_bytes && local + n_bytes <= n_local_bytes && !(local & (n_bytes - 1)))
            deliver(request, lane, local_byte(warp, lane, local), request->op, n_bytes);
        else if (parameter < n_parameter_bytes && parameter + n_bytes <= n_parameter_bytes)
            request->data[lane] = (uint8_t *)launch->parameters + parameter;
        else
            continue;
        mask &= ~(1u << lane);
    }
    return mask;
}

static ALWAYS_INLINE bool may_access(const struct page *page, uint32_t offset, uint32_t n_bytes)
{
    return !(offset & (n_bytes - 1)) && offset >= page->begin && offset + n_bytes <= page->end &&
           !(page->allowed && memchr(page->allowed + offset, false, n_bytes));
}

/* Serve those lanes of "mask" that lie in "region", and return them. This is the emulator's innermost loop,
 * inlined so that it is compiled for each common operation and width. */
static ALWAYS_INLINE uint32_t serve_lanes(struct request *request, uint32_t mask, struct page *page,
                                          enum ccl_emu_op op, uint32_t n_bytes)
{
    struct machine *machine = request->warp->machine;
    const struct region *region = page->region;
    struct horizon horizon = horizon_of(&machine->block, region->space);
    uint64_t stamp = stamp_of(request);

    FOR_EACH_LANE (lane, mask) {
        uint64_t address = request->addresses[lane];
        uint32_t offset = address % PAGE_BYTES;
        struct page *next = address >> PAGE_BITS == page->number ? page : page_at(machine->memory, address);
        if (G_UNLIKELY(!next || next->region != region || !may_access(next, offset, n_bytes))) {
            mask &= ~(1u << lane);
            continue;
        }
        page = next;
        if (op != CCL_EMU_LOAD)
            page->is_written = true;
        if (n_bytes < 4 && n_bytes < 1u << page->cell_bits)
            ccl_page_refine(page, n_bytes);
        struct cell *cell = &page->cells[offset >> page->cell_bits],
                    *end = cell + (n_bytes >> page->cell_bits);
        do
            if (op == CCL_EMU_LOAD)
                record_read(request, &horizon, page, cell, stamp + lane);
            else
                record_write(request, &horizon, page, cell, stamp + lane);
        while (++cell < end);
        deliver(request, lane, page->data + offset, op, n_bytes);
    }
    return mask;
}

static uint32_t serve_region(struct request *request, uint32_t mask, struct page *page)
{
    if (request->op == CCL_EMU_LOAD && request->n_bytes == 4)
        return serve_lanes(request, mask, page, CCL_EMU_LOAD, 4);
    if (request->op == CCL_EMU_LOAD)
        return serve_lanes(request, mask, page, CCL_EMU_LOAD, request->n_bytes);
    if (request->op == CCL_EMU_STORE && request->n_bytes == 4)
        return serve_lanes(request, mask, page, CCL_EMU_STORE, 4);
    return serve_lanes(request, mask, page, request->op, request->n_bytes);
}

void ccl_request_run(struct request *request, uint32_t mask)
{
    while (mask) {
        uint32_t lane = __builtin_ctz(mask);
        uint64_t address = request->addresses[lane];
        bool is_private = address >= LOCAL_WINDOW && address < FUNCTION_WINDOW;
        struct page *page = is_private ? NULL : page_at(request->warp->machine->memory, address);
        uint32_t served = is_private ? mask & ~serve_private(request, mask) : 0;
        if (page && (page->region->space != CCL_EMU_CONSTANT || request->op == CCL_EMU_LOAD))
            served = serve_region(request, mask, page);
        if (page && served && request->is_counted)
            ccl_tally_count(request, served, page->region);
        if (!(served >> lane & 1))
            reject(request, lane);
        mask &= ~served & ~(1u << lane);
    }
}

uint64_t ccl_request_peek(struct warp *warp, const struct instruction *in, uint32_t lane, uint64_t address,
                          uint32_t n_bytes)
{
    struct request request;

    ccl_request_begin(&request, warp, in, CCL_EMU_LOAD, n_bytes);
    request.is_counted = false;
    request.addresses[lane] = address;
    ccl_request_run(&request, 1u << lane);
    return load_bytes(request.data[lane], n_bytes);
}
