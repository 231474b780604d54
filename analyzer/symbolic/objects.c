/* A thread's own variables: objects, and the slots that hold their scalars. */
#include "analyzer/symbolic/machine.h"

struct ccl_slot *ccl_slot_at(struct ccl_machine *machine, unsigned index)
{
    return &g_array_index(machine->slots, struct ccl_slot, index);
}

void ccl_slot_write(struct ccl_machine *machine, unsigned index, ccl_value value)
{
    struct ccl_slot *slot = ccl_slot_at(machine, index);
    struct ccl_change old = {index, slot->value};

    if (machine->fork && index < machine->fork->n_slots)
        g_array_append_val(machine->trail, old);
    slot->value = value;
}

const struct ccl_object *ccl_object_new(struct ccl_machine *machine, const char *name,
                                        const struct ccl_type *type)
{
    struct ccl_object *object = CCL_NEW(machine->arena, struct ccl_object);
    struct ccl_value *address = ccl_value_leaf(machine->pool, CCL_VALUE_SYMBOL, "&local",
                                               CCL_HAS_LOCAL | CCL_HAS_SYMBOL, CCL_RANGE_ALL);

    address->owner = object;
    *object = (struct ccl_object){name, type, address, machine->slots->len};
    g_array_set_size(machine->slots, object->first_slot + type->n_leaves);
    for (unsigned i = 0; i < type->n_leaves; i++)
        ccl_slot_at(machine, object->first_slot + i)->object = object;
    machine->n_steps += type->n_leaves / 4;
    return object;
}

static struct ccl_range range_of(const struct ccl_type *type)
{
    if (type->kind == CCL_TYPE_BOOL)
        return (struct ccl_range){0, 1};
    if (type->kind != CCL_TYPE_INT)
        return CCL_RANGE_ALL;
    int64_t high =
        type->size_bytes >= 8 ? CCL_UNBOUNDED : (INT64_C(1) << (8 * type->size_bytes - type->is_signed)) - 1;

    return (struct ccl_range){!type->is_signed ? 0 : high == CCL_UNBOUNDED ? -high : -high - 1, high};
}

struct ccl_value *ccl_machine_scalar(struct ccl_machine *machine, enum ccl_value_op op,
                                     const struct ccl_type *type, const char *name, ccl_value operand)
{
    struct ccl_value *value = op == CCL_VALUE_SYMBOL
                                  ? ccl_value_leaf(machine->pool, op, name, CCL_HAS_SYMBOL, range_of(type))
                                  : ccl_value_unknown(machine->pool, op, name, operand, range_of(type));

    if (type->kind == CCL_TYPE_REAL)
        value->flags |= CCL_HAS_UNKNOWN_REAL;
    return value;
}

struct ccl_value *ccl_machine_array(struct ccl_machine *machine, const char *name, enum ccl_space space)
{
    struct ccl_value *array =
        ccl_value_leaf(machine->pool, CCL_VALUE_SYMBOL, name, CCL_HAS_SYMBOL | CCL_HAS_ARRAY,
                       (struct ccl_range){0, CCL_UNBOUNDED});

    array->space = space;
    return array;
}

void ccl_object_fill_with_symbols(struct ccl_machine *machine, const struct ccl_object *object)
{
    for (unsigned i = 0; i < object->type->n_leaves; i++) {
        const struct ccl_leaf *leaf = &object->type->leaves[i];
        const char *name =
            ccl_arena_printf(machine->arena, "%s%s", object->name ? object->name : "", leaf->path);

        ccl_slot_write(machine, object->first_slot + i,
                       leaf->type->kind == CCL_TYPE_POINTER
                           ? ccl_machine_array(machine, name, CCL_SPACE_GLOBAL)
                           : ccl_machine_scalar(machine, CCL_VALUE_SYMBOL, leaf->type, name, NULL));
    }
}

ccl_value ccl_machine_unknown(struct ccl_machine *machine, const struct ccl_type *type, const char *reason,
                              ccl_value operand)
{
    operand = operand ? operand : ccl_number(machine, 0);
    if (!ccl_type_is_aggregate(type))
        return ccl_machine_scalar(machine, CCL_VALUE_OPAQUE, type, reason, operand);
    const struct ccl_object *object = ccl_object_new(machine, NULL, type);

    for (unsigned i = 0; i < type->n_leaves; i++)
        ccl_slot_at(machine, object->first_slot + i)->value =
            ccl_machine_scalar(machine, CCL_VALUE_OPAQUE, type->leaves[i].type, reason, operand);
    return object->address;
}

ccl_value ccl_machine_digest(struct ccl_machine *machine, const struct ccl_type *type, ccl_value value)
{
    const struct ccl_object *object = ccl_memory_object(value);
    ccl_value digest = ccl_type_is_aggregate(type) ? NULL : value;

    for (unsigned i = 0; object && i < object->type->n_leaves; i++)
        digest = ccl_value_mix(machine->pool, digest, ccl_slot_at(machine, object->first_slot + i)->value);
    return digest ? digest : value;
}

/* The leaves that "type" at "offset" may overlap are [*first, *end). Return whether it is exactly one. */
static bool find_leaves(const struct ccl_object *object, ccl_value offset, const struct ccl_type *type,
                        unsigned *first, unsigned *end)
{
    const struct ccl_leaf *leaves = object->type->leaves;
    int64_t low = offset->range.low, high = ccl_saturate((__int128)offset->range.high + type->size_bytes);

    for (*first = 0; *first + 1 < object->type->n_leaves && leaves[*first + 1].offset_bytes <= low;)
        ++*first;
    for (*end = *first + 1; *end < object->type->n_leaves && leaves[*end].offset_bytes < high;)
        ++*end;
    const struct ccl_leaf *leaf = &leaves[*first];

    return ccl_value_is(offset, leaf->offset_bytes) && leaf->type->size_bytes == type->size_bytes &&
           (leaf->type->kind == CCL_TYPE_REAL) == (type->kind == CCL_TYPE_REAL) &&
           ccl_type_is_aggregate(leaf->type) == ccl_type_is_aggregate(type);
}

/* An index moves within one array, so it cannot reach the object's scalars of another kind. */
static bool may_reach(const struct ccl_leaf *leaf, ccl_value offset, const struct ccl_type *type)
{
    return ccl_value_is_number(offset) ||
           (leaf->type->kind == CCL_TYPE_POINTER) == (type->kind == CCL_TYPE_POINTER) ||
           ccl_type_is_aggregate(leaf->type);
}

static const char *const through_array =
    "it is read from a local array or union at a position we cannot follow";

/* Read a small table as a choice among its entries. */
static ccl_value read_table(struct ccl_machine *machine, const struct ccl_object *object, ccl_value offset,
                            const struct ccl_type *type)
{
    const struct ccl_type *table = object->type;
    ccl_value value = NULL;

    if (table->kind != CCL_TYPE_ARRAY || type->kind == CCL_TYPE_REAL || ccl_value_is_number(offset))
        return NULL;
    for (unsigned i = table->n_leaves; i-- > 0;) {
        ccl_value entry = ccl_slot_at(machine, object->first_slot + i)->value;
        ccl_value position = ccl_number(machine, table->leaves[i].offset_bytes);

        if (!entry || table->leaves[i].type != type || ccl_value_is_uncomputable(entry))
            return NULL;
        value = value ? ccl_value_select(machine->pool, ccl_value_equal(machine->pool, offset, position),
                                         entry, value)
                      : entry;
    }
    return value;
}

static void note_read(struct ccl_machine *machine, const struct ccl_slot *slot, const struct ccl_leaf *leaf)
{
    if (!machine->behaviour || machine->n_mutes || !(slot->value->flags & CCL_HAS_THREAD) ||
        leaf->type->kind == CCL_TYPE_REAL)
        return;
    const char *name = slot->object->name;
    struct ccl_origin origin = {machine->reads, name, slot->value, slot->inputs};

    if (name && *leaf->path)
        origin.name = ccl_arena_printf(machine->arena, "%s%s", name, leaf->path);
    machine->reads = ccl_arena_copy(machine->arena, &origin, sizeof origin);
}

ccl_value ccl_object_read(struct ccl_machine *machine, const struct ccl_object *object, ccl_value offset,
                          const struct ccl_type *type)
{
    unsigned first, end;
    bool is_exact = find_leaves(object, offset, type, &first, &end);
    const struct ccl_slot *slot = ccl_slot_at(machine, object->first_slot + first);

    if (is_exact && slot->value) {
        note_read(machine, slot, &object->type->leaves[first]);
        return slot->value;
    }
    ccl_value entry = read_table(machine, object, offset, type), operand = offset;

    if (entry)
        return entry;
    for (unsigned i = first; i < end; i++)
        if (may_reach(&object->type->leaves[i], offset, type))
            operand =
                ccl_value_mix(machine->pool, operand, ccl_slot_at(machine, object->first_slot + i)->value);
    return ccl_machine_scalar(machine, CCL_VALUE_OPAQUE, type, is_exact ? "it is never set" : through_array,
                              operand);
}

static void note_name(struct ccl_machine *machine, const struct ccl_object *object, ccl_value value)
{
    GHashTable *names = machine->behaviour ? machine->behaviour->names : NULL;

    if (names && object->name && object->type->kind == CCL_TYPE_INT && !ccl_value_is_number(value) &&
        !g_hash_table_contains(names, value))
        g_hash_table_insert(names, (gpointer)value, (gpointer)object->name);
}

void ccl_object_write(struct ccl_machine *machine, const struct ccl_object *object, ccl_value offset,
                      const struct ccl_type *type, ccl_value value)
{
    unsigned first, end;

    if (find_leaves(object, offset, type, &first, &end)) {
        ccl_slot_write(machine, object->first_slot + first, value);
        ccl_slot_at(machine, object->first_slot + first)->inputs = machine->reads;
        note_name(machine, object, value);
        return;
    }
    ccl_value written = ccl_value_mix(machine->pool, offset, value);

    for (unsigned i = first; i < end; i++) {
        const struct ccl_leaf *leaf = &object->type->leaves[i];
        ccl_value old = ccl_slot_at(machine, object->first_slot + i)->value;

        if (may_reach(leaf, offset, type))
            ccl_slot_write(machine, object->first_slot + i,
                           ccl_machine_scalar(machine, CCL_VALUE_OPAQUE, leaf->type, through_array,
                                              ccl_value_mix(machine->pool, old, written)));
    }
    machine->n_steps += (end - first) / 4;
}
