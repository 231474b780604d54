/* Calls to the user's functions, which are inlined. */
#include "analyzer/symbolic/machine.h"

const struct ccl_object *ccl_run_function(struct ccl_machine *machine, const struct ccl_function *function,
                                          const struct ccl_object *const *parameters)
{
    struct ccl_fork fork;
    struct ccl_frame frame = {
        .caller = machine->frame,
        .function = function,
        .locals = g_new0(const struct ccl_object *, function->n_locals + 1),
        .result = ccl_object_new(machine, NULL, function->result),
        .on_return = machine->frame ? &fork : NULL,
        .labels = g_hash_table_new(g_str_hash, g_str_equal),
        .depth = machine->frame ? machine->frame->depth + 1 : 0,
    };

    for (unsigned i = 0; i < function->n_parameters; i++)
        frame.locals[function->parameters[i]->index] = parameters[i];
    machine->frame = &frame;
    ccl_fork_open(machine, &fork);
    ccl_run(machine, function->body);
    ccl_fork_join(machine);
    machine->frame = frame.caller;
    g_hash_table_unref(frame.labels);
    g_free((void *)frame.locals);
    return frame.result;
}

static const char *why_not_inlined(struct ccl_machine *machine, const struct ccl_function *function)
{
    if (!function->body || (function->error && !machine->behaviour && !function->leads_to_launch))
        return "its body is not in view";
    for (const struct ccl_frame *frame = machine->frame; frame; frame = frame->caller)
        if (frame->function == function)
            return "it is recursive";
    if (machine->frame->depth < CCL_MAX_CALL_DEPTH)
        return NULL;
    if (machine->behaviour)
        machine->error = ccl_arena_printf(machine->arena, "calls nest more than %d deep", CCL_MAX_CALL_DEPTH);
    return "calls nest too deeply";
}

static const struct ccl_object **pass_arguments(struct ccl_machine *machine, const struct ccl_expr *call,
                                                ccl_value constructed)
{
    const struct ccl_function *function = call->function;
    const struct ccl_object **parameters = g_new0(const struct ccl_object *, function->n_parameters + 1);
    const struct ccl_origin *before = machine->reads;
    unsigned n_hidden = constructed != NULL;

    for (unsigned i = 0; i < MAX(function->n_parameters, call->n_operands + n_hidden); i++) {
        machine->reads = NULL;
        ccl_value value = i < n_hidden ? constructed
                          : i - n_hidden < call->n_operands
                              ? ccl_evaluate(machine, call->operands[i - n_hidden])
                              : NULL;

        if (i >= function->n_parameters)
            continue;
        parameters[i] = ccl_object_new(machine, function->parameters[i]->name, function->parameters[i]->type);
        if (value)
            ccl_memory_store(machine, parameters[i]->address, parameters[i]->type, value, NULL);
    }
    machine->reads = before;
    return parameters;
}

ccl_value ccl_evaluate_call(struct ccl_machine *machine, const struct ccl_expr *call)
{
    const struct ccl_function *function = call->function;
    const char *obstacle = why_not_inlined(machine, function);

    if (function->error && machine->behaviour && !machine->error && !machine->is_dead)
        machine->error =
            ccl_arena_printf(machine->arena, "it calls `%s`, where %s", function->name, function->error);
    if (obstacle)
        return ccl_evaluate_external(machine, call, obstacle);
    ccl_value constructed =
        call->kind == CCL_EXPR_CONSTRUCT ? ccl_object_new(machine, NULL, call->type)->address : NULL;
    g_autofree const struct ccl_object **parameters = pass_arguments(machine, call, constructed);
    const struct ccl_origin *before = machine->reads;
    struct ccl_call link = {machine->call, function, call->span};

    if (machine->is_dead)
        return ccl_machine_unknown(machine, call->type, "it is never reached", NULL);
    machine->call = ccl_arena_copy(machine->arena, &link, sizeof link);
    const struct ccl_object *result = ccl_run_function(machine, function, parameters);

    machine->call = link.caller;
    machine->reads = before;
    return constructed ? constructed : ccl_memory_load(machine, result->address, call->type, NULL);
}
