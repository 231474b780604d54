/* Branches, calls and exits. */
#include "verifier/emulator/forms.h"
#include "verifier/emulator/machine.h"

enum { MAX_CALL_DEPTH = 1024, MAX_STACK_BYTES = 512 * 1024 };

void ccl_ignore(struct warp *warp G_GNUC_UNUSED, const struct instruction *in G_GNUC_UNUSED,
                uint32_t mask G_GNUC_UNUSED)
{
}

static void branch(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    ccl_warp_divert(warp, in, mask, in->target, warp->context);
}

static uint32_t lanes_equal_to(const uint64_t *values, uint32_t mask, uint64_t wanted, unsigned bits)
{
    uint32_t equal = 0;

    FOR_EACH_LANE (lane, mask)
        equal |= (uint32_t)(truncated(values[lane], bits) == wanted) << lane;
    return equal;
}

static void branch_on_case(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    uint32_t taking =
        lanes_equal_to(lanes_of(warp, in->operands), mask, lanes_of(warp, &in->operands[1])[0], 32);

    if (taking)
        branch(warp, in, taking);
}

static void exit_lanes(struct warp *warp, const struct instruction *in G_GNUC_UNUSED, uint32_t mask)
{
    struct block *block = &warp->machine->block;

    warp->live &= ~mask;
    if (!warp->live)
        block->live_warps &= ~(1u << warp->index);
    block->n_failed_waits = 0;
    ccl_warp_finish_gathering(warp);
    ccl_barrier_update(warp);
}

static void trap(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    ccl_fault_at(CCL_EMU_TRAP, warp, in, mask, "executes a trap");
}

static void give_way(struct warp *warp, const struct instruction *in G_GNUC_UNUSED, uint32_t mask)
{
    warp->resting |= mask;
}

static void copy_local(struct warp *warp, uint32_t mask, uint32_t to, uint32_t from, uint32_t n_bytes)
{
    for (uint32_t n_done = 0, n_here; n_done < n_bytes; n_done += n_here) {
        uint32_t room =
            MAX_ACCESS_BYTES - MAX((to + n_done) % MAX_ACCESS_BYTES, (from + n_done) % MAX_ACCESS_BYTES);
        n_here = MIN(n_bytes - n_done, room);
        FOR_EACH_LANE (lane, mask)
            memcpy(local_byte(warp, lane, to + n_done), local_byte(warp, lane, from + n_done), n_here);
    }
}

/* Copy a call's arguments into the callee's frame, or its results out. */
static void pass_parameters(struct warp *warp, uint32_t mask, const struct context *callee, bool is_return)
{
    const struct function *function = callee->function;

    for (uint32_t i = is_return ? 0 : function->n_results;
         i < (is_return ? function->n_results : function->parameters->len); i++) {
        const struct ccl_ptx_parameter *parameter =
            &g_array_index(function->parameters, struct ccl_ptx_parameter, i);
        const struct operand *slot = &callee->call->operands[1 + i];
        uint32_t outer = callee->parent->first_local_byte + slot->offset,
                 inner = callee->first_local_byte + parameter->offset_bytes;
        copy_local(warp, mask, is_return ? outer : inner, is_return ? inner : outer,
                   MIN(parameter->n_bytes, slot->index));
    }
}

static const struct context *callee_context(struct warp *warp, const struct instruction *in,
                                            const struct function *function)
{
    struct site *site = site_of(warp, in);

    if (!site->callees)
        site->callees = g_ptr_array_new();
    for (unsigned i = 0; i < site->callees->len; i++)
        if (((const struct context *)site->callees->pdata[i])->function == function)
            return site->callees->pdata[i];
    const struct context *context = ccl_context_new(warp->machine, warp->context, in, function);
    g_ptr_array_add(site->callees, (void *)context);
    return context;
}

/* Return the context to enter, or NULL after a fault. */
static const struct context *prepare_call(struct warp *warp, const struct instruction *in, uint32_t mask,
                                          uint64_t address)
{
    const GPtrArray *functions = warp->machine->module->functions;
    const struct function *function =
        address - FUNCTION_WINDOW < functions->len ? functions->pdata[address - FUNCTION_WINDOW] : NULL;

    if (!function || !function->is_defined || function->is_kernel || function->unsupported ||
        function->parameters->len != in->n_operands - 1)
        ccl_fault_at(CCL_EMU_TRAP, warp, in, mask,
                     "calls something that is not a device function of that type");
    else if (warp->context->depth >= MAX_CALL_DEPTH || warp->context->first_local_byte > MAX_STACK_BYTES)
        ccl_fault_at(CCL_EMU_TRAP, warp, in, mask, "overflows its call stack");
    else
        return callee_context(warp, in, function);
    return NULL;
}

/* Lanes may call different functions. Registers move when the stack grows, so that is left until last. */
static void call(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    const uint64_t *addresses = lanes_of(warp, in->operands);
    struct path calls[N_LANES];
    unsigned n_calls = 0;

    for (uint32_t rest = mask; rest; rest &= ~calls[n_calls++].mask) {
        uint64_t address = addresses[__builtin_ctz(rest)];
        calls[n_calls] = (struct path){lanes_equal_to(addresses, rest, address, 64), 0,
                                       prepare_call(warp, in, rest, address)};
        if (!calls[n_calls].context)
            return;
    }
    for (const struct path *entered = calls; entered < calls + n_calls; entered++) {
        ccl_warp_reserve(warp, entered->context);
        pass_parameters(warp, entered->mask, entered->context, false);
        ccl_warp_divert(warp, in, entered->mask, entered->context->function->first, entered->context);
    }
}

static void leave(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    const struct context *callee = warp->context;

    pass_parameters(warp, mask, callee, true);
    ccl_warp_divert(warp, in, mask, callee->call - instruction_at(warp->machine->module, 0) + 1,
                    callee->parent);
}

const struct form ccl_forms_control[] = {
    {"bra", UNTYPED, "", WITH(UNIFORM), branch, 0, FLOW_BRANCH},
    {"#case", UNTYPED, "si", 0, branch_on_case, 0, FLOW_CASE},
    {"#default", UNTYPED, "si", 0, branch, 0, FLOW_BRANCH},
    {"#call", UNTYPED, "", 0, call, 0, FLOW_PAUSE},
    {"#leave", UNTYPED, "", 0, leave, 0, FLOW_EXIT},
    {"exit", UNTYPED, "", 0, exit_lanes, 0, FLOW_EXIT},
    {"trap", UNTYPED, "", 0, trap, 0, FLOW_PAUSE},
    {"brkpt", UNTYPED, "", 0, trap, 0, FLOW_PAUSE},
    {"nanosleep", INT, "s", 0, give_way, 0, FLOW_PAUSE},
    {"setmaxnreg.inc.sync", INT, "s", WITH(ALIGNED), ccl_ignore, 0, FLOW_NEXT},
    {"setmaxnreg.dec.sync", INT, "s", WITH(ALIGNED), ccl_ignore, 0, FLOW_NEXT},
    {"griddepcontrol.wait", UNTYPED, "", 0, ccl_ignore, 0, FLOW_NEXT},
    {"griddepcontrol.launch_dependents", UNTYPED, "", 0, ccl_ignore, 0, FLOW_NEXT},
    {0},
};
