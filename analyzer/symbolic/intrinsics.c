/* Calls whose bodies we do not read: CUDA's built-in functions, and code that is out of view. */
#include "analyzer/symbolic/machine.h"

enum { MAX_COPY_ALIGN_BYTES = 16, WARP_SIZE = 32 };

static ccl_value digest_operands(struct ccl_machine *machine, const struct ccl_expr *call, unsigned first)
{
    ccl_value digest = ccl_number(machine, 0);

    for (unsigned i = first; i < call->n_operands; i++) {
        const struct ccl_expr *operand = call->operands[i];

        digest = ccl_value_mix(machine->pool, digest,
                               ccl_machine_digest(machine, operand->type, ccl_evaluate(machine, operand)));
    }
    return digest;
}

static const char *result_of(struct ccl_machine *machine, const char *name)
{
    return ccl_arena_printf(machine->arena, "it comes from `%s`", name);
}

static void record_unseen_access(struct ccl_machine *machine, ccl_value address,
                                 const struct ccl_expr *argument, bool is_const, const char *obstacle)
{
    const struct ccl_type *element =
        argument->type->kind == CCL_TYPE_POINTER ? argument->type->element : &ccl_type_void;
    struct ccl_access *access =
        ccl_memory_record(machine, is_const ? CCL_LOAD : CCL_STORE, address, element, argument);

    if (access)
        access->obstacle = obstacle;
}

/* Unseen code may use a pointer that it is given directly, or inside an object. */
static void hand_over(struct ccl_machine *machine, const struct ccl_expr *argument, ccl_value value,
                      const char *obstacle, const char *reason)
{
    const struct ccl_object *object = ccl_memory_object(value);
    bool is_pointer = argument->type->kind == CCL_TYPE_POINTER;

    if (is_pointer && argument->type->element == &ccl_type_address) /* to a function */
        return;

    for (unsigned i = 0; object && machine->behaviour && i < object->type->n_leaves; i++) {
        ccl_value inner = ccl_slot_at(machine, object->first_slot + i)->value;

        if (inner && ccl_value_array(inner))
            record_unseen_access(machine, inner, argument, true, obstacle);
    }
    if (is_pointer && object && !argument->type->points_to_const)
        ccl_memory_clobber(machine, value, reason, ccl_value_anything(machine->pool));
    else if (is_pointer ? value->flags & (CCL_HAS_ARRAY | CCL_HAS_DATA) : ccl_value_array(value) != NULL)
        record_unseen_access(machine, value, argument, argument->type->points_to_const, obstacle);
}

ccl_value ccl_evaluate_external(struct ccl_machine *machine, const struct ccl_expr *call, const char *reason)
{
    const char *name = call->kind == CCL_EXPR_INTRINSIC ? call->name : call->function->name;
    const char *obstacle =
        ccl_arena_printf(machine->arena, "the pointer is handed to `%s`, and %s", name, reason);
    const char *origin = result_of(machine, name);
    g_autofree ccl_value *values = g_new0(ccl_value, call->n_operands + 1);

    for (unsigned i = 0; i < call->n_operands; i++)
        values[i] = ccl_evaluate(machine, call->operands[i]);
    for (unsigned i = 0; i < call->n_operands; i++)
        hand_over(machine, call->operands[i], values[i], obstacle, origin);
    if (!machine->behaviour)
        return ccl_machine_unknown(machine, call->type, origin, NULL);
    machine->behaviour->may_read_any_index = true;
    return ccl_machine_unknown(machine, call->type, origin, ccl_value_anything(machine->pool));
}

static ccl_value evaluate_atomic(struct ccl_machine *machine, const struct ccl_expr *call)
{
    const struct ccl_expr *place = call->operands[0];
    const struct ccl_origin *before = machine->reads;

    digest_operands(machine, call, 1);
    machine->reads = NULL;
    ccl_memory_record(machine, CCL_ATOMIC, ccl_evaluate_address(machine, place), place->type, place);
    machine->reads = before;
    if (ccl_type_is_aggregate(call->type))
        return ccl_machine_unknown(machine, call->type, "it comes from an atomic",
                                   ccl_value_anything(machine->pool));
    return ccl_machine_scalar(machine, CCL_VALUE_DATA, call->type, "data", ccl_value_anything(machine->pool));
}

static const struct ccl_type *bytes_type(struct ccl_machine *machine, int64_t size_bytes, int64_t align_bytes)
{
    struct ccl_type *type = CCL_NEW(machine->arena, struct ccl_type);

    *type = (struct ccl_type){.kind = CCL_TYPE_RECORD, .name = "bytes", .size_bytes = size_bytes};
    for (type->align_bytes = align_bytes; size_bytes % type->align_bytes;)
        type->align_bytes /= 2;
    ccl_type_finish(machine->arena, type);
    return type;
}

static int64_t pointee_align_bytes(const struct ccl_expr *pointer)
{
    while (pointer->kind == CCL_EXPR_CAST)
        pointer = pointer->operands[0];
    return pointer->type->kind == CCL_TYPE_POINTER ? pointer->type->element->align_bytes : 1;
}

/* An asynchronous copy is one instruction; memcpy moves pieces as wide as the pointers' types allow. */
static ccl_value evaluate_copy(struct ccl_machine *machine, const struct ccl_expr *call)
{
    const struct ccl_expr *to = call->operands[0], *from = call->operands[1];
    ccl_value size = ccl_evaluate(machine, call->operands[2]);

    if (!machine->behaviour || !ccl_value_is_number(size) || size->constant <= 0)
        return ccl_evaluate_external(machine, call, "the size is not a constant");
    int64_t align_bytes = strcmp(call->name, "memcpy") != 0
                              ? MAX_COPY_ALIGN_BYTES
                              : MIN(pointee_align_bytes(to), pointee_align_bytes(from));
    const struct ccl_type *type = bytes_type(machine, size->constant, align_bytes);

    machine->reads = NULL;
    ccl_value copy = ccl_memory_load(machine, ccl_evaluate(machine, from), type, from);

    machine->reads = NULL;
    ccl_value target = ccl_evaluate(machine, to);

    ccl_memory_store(machine, target, type, copy, to);
    return target;
}

/* What "value" is in lane "source" of the thread's group of "width" lanes. */
static ccl_value in_other_lane(struct ccl_machine *machine, ccl_value value, ccl_value source, int64_t width)
{
    struct ccl_pool *pool = machine->pool;
    const ccl_value *index = machine->behaviour->builtins[CCL_THREAD_INDEX],
                    *extent = machine->behaviour->builtins[CCL_BLOCK_DIM];
    ccl_value rank = index[2];
    struct ccl_substitution moved = ccl_substitution_new(pool, CCL_HAS_THREAD);

    for (int axis = 1; axis >= 0; axis--)
        rank = ccl_value_add(pool, ccl_value_mul(pool, rank, extent[axis]), index[axis]);
    rank = ccl_value_add_scaled(pool, ccl_value_floor_mod(pool, source, width), width,
                                ccl_value_floor_div(pool, rank, width));
    for (int axis = 0; axis < 3; axis++) {
        ccl_substitution_bind(&moved, index[axis],
                              ccl_value_make(pool, CCL_VALUE_MOD, rank, extent[axis], NULL));
        rank = ccl_value_make(pool, CCL_VALUE_DIV, rank, extent[axis], NULL);
    }
    value = ccl_substitute(&moved, value);
    ccl_substitution_clear(&moved);
    return value;
}

/* Lanes agree on a shuffle's result if they ask the same lane, or if they all held the same value. */
static ccl_value evaluate_shuffle(struct ccl_machine *machine, const struct ccl_expr *call)
{
    ccl_value value = ccl_evaluate(machine, call->operands[0]),
              lane = ccl_evaluate(machine, call->operands[1]);
    ccl_value width =
        call->n_operands > 2 ? ccl_evaluate(machine, call->operands[2]) : ccl_number(machine, WARP_SIZE);

    if (!(ccl_machine_digest(machine, call->type, value)->flags & CCL_HAS_THREAD))
        return value;
    if (call->type->kind == CCL_TYPE_INT && ccl_value_is_number(width) && width->constant > 0 &&
        !((value->flags | lane->flags) & CCL_HAS_PLACEHOLDER) &&
        !ccl_value_contains(value, ccl_value_anything(machine->pool)))
        return in_other_lane(machine, value, lane, width->constant);
    if (!ccl_value_is(width, WARP_SIZE))
        lane = ccl_value_mix(machine->pool, lane, ccl_value_anything(machine->pool));
    if (lane->flags & CCL_HAS_THREAD && value->flags & CCL_HAS_DATA && !ccl_type_is_aggregate(call->type))
        return ccl_machine_scalar(machine, CCL_VALUE_DATA, call->type, "data", lane);
    return ccl_machine_unknown(machine, call->type, "it comes from another lane", lane);
}

static ccl_value evaluate_barrier(struct ccl_machine *machine, const struct ccl_expr *call)
{
    struct ccl_barrier barrier = {.expr = call, .call = machine->call};

    for (unsigned i = 0; i < MIN(call->n_operands, G_N_ELEMENTS(barrier.operands)); i++)
        barrier.operands[i] = ccl_evaluate(machine, call->operands[i]);
    barrier.path = machine->path;
    g_hash_table_remove_all(machine->loaded);
    if (machine->behaviour && !machine->n_mutes && !machine->is_dead)
        g_ptr_array_add(machine->behaviour->barriers,
                        ccl_arena_copy(machine->arena, &barrier, sizeof barrier));
    return ccl_machine_unknown(machine, call->type, "it comes from a barrier", NULL);
}

static ccl_value evaluate_allocation(struct ccl_machine *machine, const struct ccl_expr *call)
{
    struct ccl_value *array = ccl_machine_array(machine, call->name, CCL_SPACE_GLOBAL);

    digest_operands(machine, call, 0);
    array->is_aligned = true;
    return array;
}

/* The function that a variable is known to point to, unless it returns a reference. */
static const struct ccl_function *function_behind(struct ccl_machine *machine, const struct ccl_expr *pointer)
{
    while (pointer->kind == CCL_EXPR_CAST)
        pointer = pointer->operands[0];
    if (pointer->kind != CCL_EXPR_LOAD || pointer->operands[0]->kind != CCL_EXPR_VARIABLE ||
        pointer->operands[0]->variable->space != CCL_SPACE_LOCAL)
        return NULL;
    const struct ccl_function *function = ccl_value_function(ccl_evaluate(machine, pointer));

    return function && !function->result->is_reference ? function : NULL;
}

/* Proofs do not follow a pointer, as they also search the tree, where the callee does not show. */
static ccl_value evaluate_unmodelled(struct ccl_machine *machine, const struct ccl_expr *call)
{
    bool is_followed = machine->behaviour && !ccl_pool_is_general(machine->pool) && call->n_operands &&
                       g_str_equal(call->name, CCL_INDIRECT_CALL);
    const struct ccl_function *function = is_followed ? function_behind(machine, call->operands[0]) : NULL;

    if (!function)
        return ccl_evaluate_external(machine, call, "we do not model what that does with it");
    struct ccl_expr direct = {.kind = CCL_EXPR_CALL,
                              .type = call->type,
                              .span = call->span,
                              .operands = call->operands + 1,
                              .n_operands = call->n_operands - 1,
                              .function = function};

    return ccl_evaluate_call(machine, &direct);
}

ccl_value ccl_evaluate_intrinsic(struct ccl_machine *machine, const struct ccl_expr *call)
{
    switch (call->intrinsic) {
    case CCL_INTRINSIC_SHUFFLE:
        return evaluate_shuffle(machine, call);
    case CCL_INTRINSIC_BARRIER:
        return evaluate_barrier(machine, call);
    case CCL_INTRINSIC_ATOMIC:
        return evaluate_atomic(machine, call);
    case CCL_INTRINSIC_COPY:
        return evaluate_copy(machine, call);
    case CCL_INTRINSIC_ALLOCATE:
        return evaluate_allocation(machine, call);
    case CCL_INTRINSIC_EXTERNAL:
        return evaluate_unmodelled(machine, call);
    default:
        break;
    }
    ccl_value operand = digest_operands(machine, call, 0);

    if (call->intrinsic == CCL_INTRINSIC_FETCH)
        return ccl_memory_load(machine,
                               ccl_machine_unknown(machine, &ccl_type_address, "it is a texel", operand),
                               call->type, NULL);
    if (call->intrinsic == CCL_INTRINSIC_EXIT)
        ccl_fork_jump(machine, NULL);
    if (call->intrinsic == CCL_INTRINSIC_PER_THREAD && machine->behaviour)
        operand = ccl_value_mix(machine->pool, operand, ccl_value_anything(machine->pool));
    return ccl_machine_unknown(machine, call->type, result_of(machine, call->name),
                               call->intrinsic == CCL_INTRINSIC_PER_WARP ? NULL : operand);
}
