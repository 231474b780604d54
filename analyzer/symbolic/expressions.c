/* The value of an expression, and the address of a place. */
#include "analyzer/symbolic/machine.h"

void ccl_reads_resume(struct ccl_machine *machine, const struct ccl_origin *before)
{
    struct ccl_origin bundle = {.next = before, .inputs = machine->reads};

    if (before)
        machine->reads = bundle.inputs ? ccl_arena_copy(machine->arena, &bundle, sizeof bundle) : before;
}

/* Made outside all forks, so that what it starts with survives every rewind. */
static ccl_value new_global_object(struct ccl_machine *machine, const struct ccl_variable *variable)
{
    const struct ccl_object *object = ccl_object_new(machine, variable->name, variable->type);

    g_hash_table_insert(machine->globals, (gpointer)variable, (gpointer)object->address);
    ccl_object_fill_with_symbols(machine, object);
    if (variable->fixed_value)
        ccl_memory_store(machine, object->address, variable->type,
                         ccl_evaluate(machine, variable->fixed_value), NULL);
    return object->address;
}

static ccl_value global_address(struct ccl_machine *machine, const struct ccl_variable *variable)
{
    ccl_value address = g_hash_table_lookup(machine->globals, variable);

    if (address)
        return address;
    if (variable->space == CCL_SPACE_HOST)
        return new_global_object(machine, variable);
    struct ccl_value *array = ccl_machine_array(machine, variable->name, variable->space);

    array->is_aligned = true;
    array->owner = (void *)variable;
    g_hash_table_insert(machine->globals, (gpointer)variable, array);
    return array;
}

static ccl_value variable_address(struct ccl_machine *machine, const struct ccl_variable *variable)
{
    if (variable->space != CCL_SPACE_LOCAL)
        return global_address(machine, variable);
    const struct ccl_object **object = &machine->frame->locals[variable->index];

    if (!*object) /* a jump passed its declaration */
        *object = ccl_object_new(machine, variable->name, variable->type);
    return (*object)->address;
}

ccl_value ccl_evaluate_address(struct ccl_machine *machine, const struct ccl_expr *place)
{
    if (place->kind == CCL_EXPR_VARIABLE)
        return variable_address(machine, place->variable);
    if (place->kind == CCL_EXPR_MEMBER)
        return ccl_value_offset(machine->pool, ccl_evaluate_address(machine, place->operands[0]),
                                place->offset_bytes);
    ccl_value value = ccl_evaluate(machine, place->operands[0]);

    if (place->kind == CCL_EXPR_DEREF || ccl_type_is_aggregate(place->type))
        return value;
    ccl_value address = ccl_object_new(machine, NULL, place->type)->address;

    ccl_memory_store(machine, address, place->type, value, NULL);
    return address;
}

ccl_value ccl_evaluate_condition(struct ccl_machine *machine, const struct ccl_expr *expr)
{
    return ccl_arithmetic_convert(machine, ccl_evaluate(machine, expr), expr->type, &ccl_type_bool);
}

static ccl_value evaluate_load(struct ccl_machine *machine, const struct ccl_expr *place)
{
    const struct ccl_origin *before = machine->reads;

    machine->reads = NULL;
    ccl_value value = ccl_memory_load(machine, ccl_evaluate_address(machine, place), place->type, place);

    ccl_reads_resume(machine, before);
    return value;
}

/* "a op= b" computes in the wider of the two types. Narrow counters are taken not to overflow. */
static ccl_value updated(struct ccl_machine *machine, const struct ccl_expr *expr, ccl_value old,
                         ccl_value right)
{
    const struct ccl_type *target = expr->operands[0]->type, *source = expr->operands[1]->type;

    if (expr->op == CCL_OP_LIBRARY || ccl_type_is_aggregate(target) || ccl_type_is_aggregate(source))
        return ccl_machine_unknown(machine, target, "it comes from a library's operator",
                                   ccl_value_mix(machine->pool, ccl_machine_digest(machine, target, old),
                                                 ccl_machine_digest(machine, source, right)));
    if (source->kind != CCL_TYPE_REAL || target->kind == CCL_TYPE_REAL) {
        if (target->kind == CCL_TYPE_REAL)
            right = ccl_arithmetic_convert(machine, right, source, target);
        return ccl_arithmetic_binary(machine, expr->op, target, old, source, right);
    }
    old = ccl_arithmetic_convert(machine, old, target, source);
    return ccl_arithmetic_convert(
        machine, ccl_arithmetic_binary(machine, expr->op, source, old, source, right), source, target);
}

static bool is_host_global(const struct ccl_expr *place)
{
    while (place->kind == CCL_EXPR_MEMBER)
        place = place->operands[0];
    return place->kind == CCL_EXPR_VARIABLE && place->variable->space == CCL_SPACE_HOST;
}

static ccl_value evaluate_assignment(struct ccl_machine *machine, const struct ccl_expr *expr)
{
    const struct ccl_expr *place = expr->operands[0];
    ccl_value value = ccl_evaluate(machine, expr->operands[1]), old = NULL;
    const struct ccl_origin *before = machine->reads;

    machine->reads = NULL;
    ccl_value address = ccl_evaluate_address(machine, place);

    if (expr->op != CCL_OP_NONE) {
        old = ccl_memory_load(machine, address, place->type, place);
        value = updated(machine, expr, old, value);
    }
    ccl_memory_record(machine, CCL_STORE, address, place->type, place);
    ccl_reads_resume(machine, before);
    if (!is_host_global(place)) /* code that we skip may change it too, so it stays unknown */
        ccl_memory_store(machine, address, place->type, value, NULL);
    return expr->is_postfix ? old : value;
}

/* Evaluate one arm of a choice into "result". A missing arm gives the condition's own value. */
static void evaluate_arm(struct ccl_machine *machine, ccl_value condition, const struct ccl_expr *arm,
                         int64_t missing, const struct ccl_object *result)
{
    ccl_path_assume(machine, condition);
    if (!machine->is_dead) {
        ccl_value value =
            arm ? ccl_arithmetic_convert(machine, ccl_evaluate(machine, arm), arm->type, result->type)
                : ccl_number(machine, missing);

        ccl_memory_store(machine, result->address, result->type, value, NULL);
    }
    ccl_fork_jump(machine, machine->fork);
}

static ccl_value evaluate_choice(struct ccl_machine *machine, const struct ccl_expr *expr,
                                 const struct ccl_expr *if_true, const struct ccl_expr *if_false)
{
    ccl_value condition = ccl_evaluate_condition(machine, expr->operands[0]);
    const struct ccl_object *result = ccl_object_new(machine, NULL, expr->type);
    struct ccl_fork fork;

    if (!machine->is_dead) {
        ccl_fork_open(machine, &fork);
        evaluate_arm(machine, condition, if_true, 1, result);
        ccl_fork_rewind(machine);
        evaluate_arm(machine, ccl_value_not(machine->pool, condition), if_false, 0, result);
        ccl_fork_join(machine);
    }
    return ccl_memory_load(machine, result->address, expr->type, NULL);
}

static ccl_value evaluate_binary(struct ccl_machine *machine, const struct ccl_expr *expr)
{
    const struct ccl_expr *left = expr->operands[0], *right = expr->operands[1];

    if (expr->op == CCL_OP_LOGICAL_AND)
        return evaluate_choice(machine, expr, right, NULL);
    if (expr->op == CCL_OP_LOGICAL_OR)
        return evaluate_choice(machine, expr, NULL, right);
    ccl_value a = ccl_evaluate(machine, left), b = ccl_evaluate(machine, right);

    return expr->op == CCL_OP_COMMA ? b
                                    : ccl_arithmetic_binary(machine, expr->op, left->type, a, right->type, b);
}

static ccl_value evaluate_aggregate(struct ccl_machine *machine, const struct ccl_expr *expr)
{
    const struct ccl_object *object = ccl_object_new(machine, NULL, expr->type);

    for (unsigned i = 0; i < expr->type->n_leaves; i++)
        ccl_slot_write(machine, object->first_slot + i, ccl_number(machine, 0));
    for (unsigned i = 0; i < expr->n_operands; i++) {
        const struct ccl_origin *before = machine->reads;

        machine->reads = NULL;
        ccl_memory_store(machine, ccl_value_offset(machine->pool, object->address, expr->offsets_bytes[i]),
                         expr->operands[i]->type, ccl_evaluate(machine, expr->operands[i]), NULL);
        ccl_reads_resume(machine, before);
    }
    return object->address;
}

static ccl_value evaluate_builtin(struct ccl_machine *machine, const struct ccl_expr *expr)
{
    if (!machine->behaviour)
        return ccl_machine_unknown(machine, expr->type, "it has no value on the host", NULL);
    machine->behaviour->reads[expr->builtin][expr->axis] = true;
    machine->behaviour->names_thread_axis[expr->axis] |=
        expr->builtin == CCL_THREAD_INDEX && !expr->is_in_rank;
    return machine->behaviour->builtins[expr->builtin][expr->axis];
}

/* A function's address is a symbol that remembers it, so that calls and launches through pointers resolve. */
static ccl_value function_address(struct ccl_machine *machine, const struct ccl_function *function)
{
    struct ccl_value *address = g_hash_table_lookup(machine->globals, function);

    if (!address) {
        address = ccl_value_leaf(machine->pool, CCL_VALUE_SYMBOL, function->display_name, CCL_HAS_SYMBOL,
                                 (struct ccl_range){1, CCL_UNBOUNDED});
        address->owner = (void *)function;
        g_hash_table_insert(machine->globals, (gpointer)function, address);
    }
    return address;
}

static ccl_value evaluate_integer(struct ccl_machine *machine, const struct ccl_expr *expr)
{
    g_autofree char *text =
        ccl_pool_is_general(machine->pool) && expr->span.source ? ccl_span_text(expr->span) : NULL;
    bool is_named = text && (g_ascii_isalpha(*text) || *text == '_') && !g_str_equal(text, "true") &&
                    !g_str_equal(text, "false");

    if (!is_named || expr->type->kind == CCL_TYPE_POINTER)
        return ccl_number(machine, expr->integer);
    ccl_value constant =
        ccl_pool_constant(machine->pool, text, expr->type->kind == CCL_TYPE_BOOL ? 0 : expr->integer);

    return ccl_arithmetic_convert(machine, constant, &ccl_type_long, expr->type);
}

static ccl_value evaluate_node(struct ccl_machine *machine, const struct ccl_expr *expr)
{
    const struct ccl_expr *first = expr->n_operands ? expr->operands[0] : expr;

    machine->n_steps++;
    switch (expr->kind) {
    case CCL_EXPR_INT:
        return evaluate_integer(machine, expr);
    case CCL_EXPR_REAL:
        return ccl_number(machine, ccl_real_bits(expr->real));
    case CCL_EXPR_BUILTIN:
        return evaluate_builtin(machine, expr);
    case CCL_EXPR_FUNCTION:
        return function_address(machine, expr->function);
    case CCL_EXPR_LOAD:
        return evaluate_load(machine, first);
    case CCL_EXPR_ADDRESS:
        return ccl_evaluate_address(machine, first);
    case CCL_EXPR_ASSIGN:
        return evaluate_assignment(machine, expr);
    case CCL_EXPR_UNARY:
        return ccl_arithmetic_unary(machine, expr->op, first->type, ccl_evaluate(machine, first));
    case CCL_EXPR_BINARY:
        return evaluate_binary(machine, expr);
    case CCL_EXPR_CONDITIONAL:
        return evaluate_choice(machine, expr, expr->operands[1], expr->operands[2]);
    case CCL_EXPR_CAST:
        return ccl_arithmetic_convert(machine, ccl_evaluate(machine, first), first->type, expr->type);
    case CCL_EXPR_AGGREGATE:
        return evaluate_aggregate(machine, expr);
    case CCL_EXPR_CALL:
    case CCL_EXPR_CONSTRUCT:
        return ccl_evaluate_call(machine, expr);
    case CCL_EXPR_INTRINSIC:
        return ccl_evaluate_intrinsic(machine, expr);
    case CCL_EXPR_LAUNCH:
        ccl_evaluate_launch(machine, expr);
        return ccl_number(machine, 0);
    case CCL_EXPR_STATEMENTS:
        ccl_run(machine, expr->body);
        return ccl_evaluate(machine, first);
    default: /* a place whose value is not used */
        return ccl_evaluate_address(machine, expr);
    }
}

ccl_value ccl_evaluate(struct ccl_machine *machine, const struct ccl_expr *expr)
{
    ccl_value value = evaluate_node(machine, expr);

    if (machine->behaviour && machine->behaviour->values && !machine->n_mutes && !machine->call)
        g_hash_table_insert(machine->behaviour->values, (gpointer)expr, (gpointer)value);
    return value;
}
