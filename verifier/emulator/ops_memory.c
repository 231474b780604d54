/* Loads, stores, atomics and fences. */
#include "verifier/emulator/clocks.h"
#include "verifier/emulator/floats.h"
#include "verifier/emulator/forms.h"
#include "verifier/emulator/races.h"

/* Volatile global memory is how blocks pass flags. In shared memory, volatile mostly marks code that relies
 * on lanes running in lockstep, which is a race. */
static bool is_strong(const struct instruction *in, uint64_t address)
{
    return in->modifiers[MOD_ORDER] > ORDER_VOLATILE ||
           (in->modifiers[MOD_ORDER] && address >> 32 != SHARED_WINDOW >> 32);
}

static bool begin(struct request *request, struct warp *warp, const struct instruction *in, uint32_t mask,
                  enum ccl_emu_op op, const struct operand *address)
{
    ccl_request_begin(request, warp, in, op, in->n_elements * in->type.bits / 8);
    if (request->n_bytes > MAX_ACCESS_BYTES) {
        ccl_machine_stop(warp->machine, CCL_EMU_UNSUPPORTED, "an access is wider than 32 bytes");
        return false;
    }
    ccl_request_aim(request, address, in->modifiers[MOD_SPACE]);
    if (op == CCL_EMU_ATOMIC || is_strong(in, request->addresses[__builtin_ctz(mask)]))
        request->flags = STAMP_STRONG;
    return true;
}

static void synchronize(const struct request *request, const struct instruction *in, uint32_t mask)
{
    FOR_EACH_LANE (lane, request->flags & STAMP_STRONG ? mask : 0) {
        if (request->op != CCL_EMU_STORE)
            ccl_clocks_read_flag(request->warp, lane, request->addresses[lane]);
        if (request->op != CCL_EMU_LOAD)
            ccl_clocks_write_flag(request->warp, lane, request->addresses[lane],
                                  in->modifiers[MOD_ORDER] == ORDER_RELEASE);
    }
}

static void unload_element(const struct request *request, uint32_t mask, struct type type, unsigned at,
                           uint64_t *result)
{
    FOR_EACH_LANE (lane, mask)
        result[lane] = extended(load_bytes(request->data[lane] + at, type.bits / 8), type);
}

/* Every lane reads the same argument of the kernel. Return false if the load is anything else. */
static bool load_argument(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    const struct ccl_emu_launch *launch = warp->machine->launch;
    const struct operand *address = &in->operands[1];
    uint64_t at = lanes_of(warp, address)[0] + address->offset - PARAMETER_WINDOW,
             *result = lanes_of(warp, in->operands);

    if (in->n_elements > 1 || address->bank != BANK_CONSTANT || at > UINT32_MAX ||
        at + in->type.bits / 8 > launch->entry->parameter_bytes)
        return false;
    uint64_t value =
        extended(load_bytes((const uint8_t *)launch->parameters + at, in->type.bits / 8), in->type);
    FOR_EACH_LANE (lane, mask)
        result[lane] = value;
    return true;
}

static void load(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    struct request request;

    if (in->modifiers[MOD_SPACE] == SPACE_PARAMETER && load_argument(warp, in, mask))
        return;
    if (!begin(&request, warp, in, mask, CCL_EMU_LOAD, &in->operands[in->n_elements]))
        return;
    bool is_words =
        mask == ALL_LANES && request.n_bytes == 4 && in->n_elements == 1 && !in->modifiers[MOD_ORDER];
    if (is_words && !in->type.is_signed && ccl_request_load_words(&request, lanes_of(warp, in->operands)))
        return;
    ccl_request_run(&request, mask);
    for (unsigned i = 0; i < in->n_elements; i++)
        unload_element(&request, mask, in->type, i * in->type.bits / 8, lanes_of(warp, &in->operands[i]));
    if (in->modifiers[MOD_ORDER]) {
        synchronize(&request, in, mask);
        note_poll(warp, mask);
    }
}

static void store(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    unsigned element_bytes = in->type.bits / 8;
    struct request request;

    if (!begin(&request, warp, in, mask, CCL_EMU_STORE, in->operands))
        return;
    for (unsigned i = 0; i < in->n_elements; i++) {
        const uint64_t *values = lanes_of(warp, &in->operands[1 + i]);
        for (int lane = 0; lane < N_LANES; lane++)
            store_bytes(request.values[lane] + i * element_bytes, values[lane], element_bytes);
    }
    ccl_request_run(&request, mask);
    synchronize(&request, in, mask);
}

static uint64_t update_float(const struct instruction *in, uint64_t old, uint64_t operand, bool flush)
{
    enum float_format format = in->type.format;
    double a = ccl_float_decode(format, old, flush), b = ccl_float_decode(format, operand, flush);
    unsigned operation = in->modifiers[MOD_OPERATION];

    return ccl_float_encode(format,
                            operation == OP_MIN   ? ccl_float_min(a, b)
                            : operation == OP_MAX ? ccl_float_max(a, b)
                                                  : a + b,
                            flush);
}

uint64_t ccl_reduction_apply(enum operation operation, struct type type, uint64_t old, uint64_t operand)
{
    switch (operation) {
    case OP_AND:
        return old & operand;
    case OP_OR:
        return old | operand;
    case OP_XOR:
        return old ^ operand;
    case OP_ADD:
        return old + operand;
    case OP_MIN:
        return is_less(old, operand, type) ? old : operand;
    case OP_MAX:
        return is_less(old, operand, type) ? operand : old;
    case OP_INC:
        return is_less(old, operand, type) ? old + 1 : 0;
    case OP_DEC:
        return old == 0 || is_less(operand, old, type) ? operand : old - 1;
    default:
        return operand;
    }
}

/* Single-precision atomics flush subnormals in global memory, but not in shared. */
static uint64_t update(const struct instruction *in, uint64_t address, uint64_t old, uint64_t operand,
                       uint64_t replacement)
{
    bool flush = in->type.format == FORMAT_F32 && address >> 32 != SHARED_WINDOW >> 32;

    if (in->modifiers[MOD_OPERATION] == OP_CAS)
        return old == truncated(operand, in->type.bits) ? replacement : old;
    if (!in->type.format)
        return ccl_reduction_apply(in->modifiers[MOD_OPERATION], in->type, old, operand);
    return update_float(in, old, operand, flush) |
           (in->type.is_pair ? update_float(in, old >> 16, operand >> 16, flush) << 16 : 0);
}

/* The variant says whether the old values are returned: atom, not red. Lanes take turns in ascending order.
 */
static void atomic(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    const struct operand *address = &in->operands[in->variant ? in->n_elements : 0];
    unsigned element_bytes = in->type.bits / 8;
    struct request request;

    if (!begin(&request, warp, in, mask, CCL_EMU_ATOMIC, address))
        return;
    ccl_request_run(&request, mask);
    FOR_EACH_LANE (lane, mask)
        for (unsigned i = 0; i < in->n_elements; i++) {
            uint8_t *data = request.data[lane] + i * element_bytes;
            uint64_t old = load_bytes(data, element_bytes), operand = lanes_of(warp, address + 1 + i)[lane];
            store_bytes(data,
                        update(in, request.addresses[lane], old, operand, lanes_of(warp, address + 2)[lane]),
                        element_bytes);
            if (in->variant)
                lanes_of(warp, &in->operands[i])[lane] = old;
        }
    synchronize(&request, in, mask);
    if (in->variant)
        note_poll(warp, mask);
}

static void fence(struct warp *warp, const struct instruction *in G_GNUC_UNUSED, uint32_t mask)
{
    ccl_clocks_fence(warp, mask);
}

#define ORDERED (WITH(ORDER) | WITH(SCOPE))
#define ACCESSING (ORDERED | WITH(SPACE) | WITH(CACHE) | WITH(VECTOR))
#define UPDATING (ACCESSING | WITH(OPERATION) | WITH(NEAREST))

const struct form ccl_forms_memory[] = {
    {"ld", DATA, "Da Das", ACCESSING, load, 0, FLOW_NEXT},
    {"ldu", DATA, "Da", ACCESSING, load, 0, FLOW_NEXT},
    {"st", DATA, "aS aSs", ACCESSING, store, 0, FLOW_NEXT},
    {"atom", DATA, "DaS DaSs", UPDATING, atomic, true, FLOW_NEXT},
    {"red", DATA, "aS aSs", UPDATING, atomic, false, FLOW_NEXT},
    {"membar", UNTYPED, "", WITH(SCOPE), fence, 0, FLOW_NEXT},
    {"fence", UNTYPED, "", ORDERED, fence, 0, FLOW_NEXT},
    {"fence.proxy.async", UNTYPED, "", WITH(SPACE), ccl_ignore, 0, FLOW_NEXT},
    {"fence.mbarrier_init", UNTYPED, "", ORDERED, ccl_ignore, 0, FLOW_NEXT},
    {"prefetch", UNTYPED, "a", WITH(SPACE) | WITH(CACHE), ccl_ignore, 0, FLOW_NEXT},
    {"prefetchu", UNTYPED, "a", WITH(CACHE), ccl_ignore, 0, FLOW_NEXT},
    {0},
};
