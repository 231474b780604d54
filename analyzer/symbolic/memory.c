/* Loads and stores through any address: a thread's own objects change, and anything else is an access. */
#include "analyzer/symbolic/machine.h"

enum { MAX_ACCESS_BYTES = 16, MAX_NAME_BYTES = 48 };

/* Integers already loaded from one array, which stay the same until the thread stores to it. */
static GHashTable *loaded_from(struct ccl_machine *machine, ccl_value address)
{
    ccl_value array = ccl_value_array(address);
    GHashTable *loaded = g_hash_table_lookup(machine->loaded, array);

    if (!loaded)
        g_hash_table_insert(machine->loaded, (gpointer)array, loaded = g_hash_table_new(NULL, NULL));
    return loaded;
}

static ccl_value local_term(ccl_value address, enum ccl_value_op op)
{
    for (unsigned i = 0; address->flags & CCL_HAS_LOCAL && i < address->n_terms; i++) {
        ccl_value factor = address->terms[i].factor;

        if (factor->op == op && factor->flags & CCL_HAS_LOCAL && address->terms[i].coefficient == 1)
            return factor;
    }
    return NULL;
}

const struct ccl_object *ccl_memory_object(ccl_value address)
{
    ccl_value base = local_term(address, CCL_VALUE_SYMBOL);

    return base ? base->owner : NULL;
}

/* The source text of a place, if it is short enough to serve as a name; else NULL. */
static const char *spelling_of(struct ccl_machine *machine, const struct ccl_expr *place)
{
    struct ccl_span span = place->span;
    const char *text = span.source ? span.source->text + span.begin : "";

    if (span.begin == span.end || span.end - span.begin > MAX_NAME_BYTES ||
        memchr(text, '\n', span.end - span.begin))
        return NULL;
    return ccl_arena_printf(machine->arena, "%.*s", (int)(span.end - span.begin), text);
}

/* For an access through a pointer that was itself loaded. */
static const char *root_name(struct ccl_machine *machine, const struct ccl_expr *expr)
{
    for (; expr->kind != CCL_EXPR_VARIABLE && expr->n_operands; expr = expr->operands[0])
        if (expr->kind == CCL_EXPR_LOAD && spelling_of(machine, expr->operands[0]))
            return spelling_of(machine, expr->operands[0]);
    return expr->kind == CCL_EXPR_VARIABLE ? expr->variable->name : "?";
}

/* The hardware moves a type in pieces no wider than its alignment; they are counted like a loop. */
static void cut_into_pieces(struct ccl_machine *machine, struct ccl_access *access)
{
    int64_t n_bytes = MIN(access->type->align_bytes, MAX_ACCESS_BYTES);
    int64_t n_pieces = access->type->size_bytes / n_bytes;

    access->n_bytes = (int)n_bytes;
    if (n_pieces < 2)
        return;
    access->piece = ccl_value_leaf(machine->pool, CCL_VALUE_INDEX, "piece", CCL_HAS_COUNTER,
                                   (struct ccl_range){0, n_pieces - 1});
    access->address = ccl_value_add_scaled(machine->pool, access->address, n_bytes, access->piece);
    access->path =
        ccl_arena_copy(machine->arena, &(struct ccl_path){.outer = access->path, .counter = access->piece},
                       sizeof *access->path);
}

static bool find_array(ccl_value value, void *data)
{
    if (value->op == CCL_VALUE_SYMBOL && value->flags & CCL_HAS_ARRAY)
        *(ccl_value *)data = value;
    return value->op != CCL_VALUE_DATA;
}

/* A pointer that went through a local table still points where the table's entries do. */
static enum ccl_space space_behind(ccl_value address)
{
    ccl_value array = NULL;

    ccl_value_walk(address, CCL_HAS_SYMBOL, find_array, (void *)&array);
    return array && array->space == CCL_SPACE_SHARED ? CCL_SPACE_SHARED : CCL_SPACE_GLOBAL;
}

struct ccl_access *ccl_memory_record(struct ccl_machine *machine, enum ccl_access_op op, ccl_value address,
                                     const struct ccl_type *type, const struct ccl_expr *place)
{
    ccl_value array = ccl_value_array(address);

    if (address->flags & CCL_HAS_LOCAL && !array)
        return NULL;
    if (op != CCL_LOAD)
        g_hash_table_remove(machine->loaded, array);
    if (!machine->behaviour || !place || machine->n_mutes || machine->is_dead ||
        (array && array->space == CCL_SPACE_HOST))
        return NULL;
    struct ccl_access *access = CCL_NEW(machine->arena, struct ccl_access);

    *access = (struct ccl_access){
        .span = place->span.source || !machine->call ? place->span : machine->call->span,
        .place = place,
        .op = op,
        .space = array ? array->space : space_behind(address),
        .array = array ? array->name : root_name(machine, place),
        .type = type,
        .address = address,
        .path = machine->path,
        .call = machine->call,
        .origins = machine->reads,
        .obstacle = machine->obstacle,
    };
    cut_into_pieces(machine, access);
    g_ptr_array_add(machine->behaviour->accesses, access);
    return access;
}

static ccl_value load_data(struct ccl_machine *machine, ccl_value address, const struct ccl_type *type)
{
    if (type->kind == CCL_TYPE_REAL || ccl_type_is_aggregate(type))
        return ccl_machine_scalar(machine, CCL_VALUE_DATA, type, "data", address);
    GHashTable *loaded = loaded_from(machine, address);
    struct ccl_value *value = g_hash_table_lookup(loaded, address);

    if (!value || value->owner != type) {
        value = ccl_machine_scalar(machine, CCL_VALUE_DATA, type, "data", address);
        value->owner = (void *)type;
        g_hash_table_insert(loaded, (gpointer)address, value);
    }
    return value;
}

/* The address if a choice inside it goes one way. */
static ccl_value chosen(struct ccl_machine *machine, ccl_value address, ccl_value choice, int arm)
{
    return ccl_value_add(machine->pool, ccl_value_sub(machine->pool, address, choice), choice->operands[arm]);
}

static ccl_value load_leaf(struct ccl_machine *machine, ccl_value address, const struct ccl_type *type)
{
    const struct ccl_object *object = ccl_memory_object(address);
    ccl_value choice = local_term(address, CCL_VALUE_SELECT);

    if (object)
        return ccl_object_read(machine, object, ccl_value_sub(machine->pool, address, object->address), type);
    if (choice && ++machine->n_steps < CCL_MAX_STEPS)
        return ccl_value_select(machine->pool, choice->operands[0],
                                load_leaf(machine, chosen(machine, address, choice, 1), type),
                                load_leaf(machine, chosen(machine, address, choice, 2), type));
    if (address->flags & CCL_HAS_LOCAL)
        return ccl_machine_scalar(machine, CCL_VALUE_OPAQUE, type,
                                  "it is read through a pointer we cannot follow",
                                  ccl_value_anything(machine->pool));
    return load_data(machine, address, type);
}

static void store_leaf(struct ccl_machine *machine, ccl_value address, const struct ccl_type *type,
                       ccl_value value)
{
    const struct ccl_object *object = ccl_memory_object(address);
    ccl_value choice = local_term(address, CCL_VALUE_SELECT);

    if (object)
        ccl_object_write(machine, object, ccl_value_sub(machine->pool, address, object->address), type,
                         value);
    for (int arm = 1; !object && choice && arm <= 2 && ++machine->n_steps < CCL_MAX_STEPS; arm++) {
        ccl_value target = chosen(machine, address, choice, arm), old = load_leaf(machine, target, type);

        store_leaf(machine, target, type,
                   ccl_value_select(machine->pool, choice->operands[0], arm == 1 ? value : old,
                                    arm == 1 ? old : value));
    }
}

static void copy_leaves(struct ccl_machine *machine, ccl_value to, ccl_value from,
                        const struct ccl_type *type)
{
    const struct ccl_origin *reads = machine->reads;

    for (const struct ccl_leaf *leaf = type->leaves; leaf < type->leaves + type->n_leaves; leaf++) {
        machine->reads = NULL;
        ccl_value value =
            load_leaf(machine, ccl_value_offset(machine->pool, from, leaf->offset_bytes), leaf->type);

        store_leaf(machine, ccl_value_offset(machine->pool, to, leaf->offset_bytes), leaf->type, value);
    }
    machine->reads = reads;
}

/* Messages call a loaded size by the text that loads it. */
static ccl_value named_after(struct ccl_machine *machine, const struct ccl_access *access, ccl_value value)
{
    const char *name =
        access && access->type->kind == CCL_TYPE_INT ? spelling_of(machine, access->place) : NULL;

    if (name && !g_hash_table_contains(machine->behaviour->names, value))
        g_hash_table_insert(machine->behaviour->names, (gpointer)value, (gpointer)name);
    return value;
}

ccl_value ccl_memory_load(struct ccl_machine *machine, ccl_value address, const struct ccl_type *type,
                          const struct ccl_expr *place)
{
    const struct ccl_access *access = ccl_memory_record(machine, CCL_LOAD, address, type, place);

    if (!ccl_type_is_aggregate(type))
        return named_after(machine, access, load_leaf(machine, address, type));
    ccl_value copy = ccl_object_new(machine, NULL, type)->address;

    copy_leaves(machine, copy, address, type);
    return copy;
}

void ccl_memory_store(struct ccl_machine *machine, ccl_value address, const struct ccl_type *type,
                      ccl_value value, const struct ccl_expr *place)
{
    ccl_memory_record(machine, CCL_STORE, address, type, place);
    if (!(address->flags & CCL_HAS_LOCAL))
        return;
    if (ccl_type_is_aggregate(type))
        copy_leaves(machine, address, value, type);
    else
        store_leaf(machine, address, type, value);
}

void ccl_memory_clobber(struct ccl_machine *machine, ccl_value address, const char *reason, ccl_value operand)
{
    const struct ccl_object *object = ccl_memory_object(address);

    if (object && !machine->behaviour) {
        ccl_object_fill_with_symbols(machine, object);
        return;
    }
    for (unsigned i = 0; object && i < object->type->n_leaves; i++)
        ccl_slot_write(
            machine, object->first_slot + i,
            ccl_machine_scalar(machine, CCL_VALUE_OPAQUE, object->type->leaves[i].type, reason, operand));
}
