/* Contexts and sites: which call chain, and so which lines of the user's source, an instruction runs for. */
#include "verifier/emulator/machine.h"

const struct context *ccl_context_new(struct machine *machine, const struct context *parent,
                                      const struct instruction *call, const struct function *function)
{
    struct context *context = g_new(struct context, 1);

    *context = (struct context){.parent = parent,
                                .call = call,
                                .function = function,
                                .sites = g_new0(struct site *, function->end - function->first)};
    if (parent) {
        uint32_t n_chunks = (parent->function->frame_bytes + MAX_ACCESS_BYTES - 1) / MAX_ACCESS_BYTES;
        context->depth = parent->depth + 1;
        context->first_register = parent->first_register + parent->function->n_registers;
        context->first_local_byte = parent->first_local_byte + n_chunks * MAX_ACCESS_BYTES;
    }
    g_ptr_array_add(machine->contexts, context);
    return context;
}

void ccl_context_free(void *context)
{
    g_free(((struct context *)context)->sites);
    g_free(context);
}

struct site *ccl_site_new(struct warp *warp, const struct instruction *in)
{
    struct machine *machine = warp->machine;
    const struct context *context = warp->context;
    struct site *site = g_new0(struct site, 1);

    site->id = machine->sites->len % (1 << SITE_BITS);
    site->pc = in - instruction_at(machine->module, 0);
    g_ptr_array_add(machine->sites, site);
    context->sites[in - instruction_at(machine->module, context->function->first)] = site;
    for (; context; in = context->call, context = context->parent)
        ccl_module_locate(machine->module, in->position, &site->chain);
    if (machine->sites->len >= 1 << SITE_BITS)
        ccl_machine_stop(machine, CCL_EMU_UNSUPPORTED, "recursion with this many different call chains");
    return site;
}

void ccl_site_free(void *site)
{
    g_clear_pointer(&((struct site *)site)->callees, g_ptr_array_unref);
    g_free(site);
}
