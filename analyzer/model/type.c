#include "analyzer/model/type.h"

enum { MAX_ARRAY_LEAVES = 32, MAX_REAL_ARRAY_LEAVES = 4, MAX_RECORD_LEAVES = 256 };

#define SCALAR(variable, type_kind, spelling, n_bytes, ...)                                                  \
    const struct ccl_type variable = {.kind = (type_kind),                                                   \
                                      .name = (spelling),                                                    \
                                      .size_bytes = (n_bytes),                                               \
                                      .align_bytes = (n_bytes),                                              \
                                      .leaves = &(const struct ccl_leaf){"", 0, &(variable)},                \
                                      .n_leaves = 1,                                                         \
                                      __VA_ARGS__}

SCALAR(ccl_type_void, CCL_TYPE_VOID, "void", 1);
SCALAR(ccl_type_bool, CCL_TYPE_BOOL, "bool", 1);
SCALAR(ccl_type_int, CCL_TYPE_INT, "int", 4, .is_signed = true);
SCALAR(ccl_type_unsigned, CCL_TYPE_INT, "unsigned int", 4);
SCALAR(ccl_type_long, CCL_TYPE_INT, "long", 8, .is_signed = true);
SCALAR(ccl_type_address, CCL_TYPE_POINTER, "void *", 8, .element = &ccl_type_void);

static void add_part(struct ccl_arena *arena, GArray *leaves, const char *path, int64_t offset_bytes,
                     const struct ccl_type *part)
{
    for (unsigned i = 0; i < part->n_leaves; i++) {
        struct ccl_leaf leaf = part->leaves[i];

        leaf.path = ccl_arena_printf(arena, "%s%s", path, leaf.path);
        leaf.offset_bytes += offset_bytes;
        g_array_append_val(leaves, leaf);
    }
}

/* Fields that overlap an earlier one (unions, bit-fields, empty bases) share its leaves. */
static void add_fields(struct ccl_arena *arena, GArray *leaves, const struct ccl_type *type)
{
    int64_t end_bytes = 0;

    for (unsigned i = 0; i < type->n_fields; i++) {
        const struct ccl_field *field = &type->fields[i];
        g_autofree char *path = g_strconcat(*field->name ? "." : "", field->name, NULL);

        if (field->offset_bytes < end_bytes)
            continue;
        add_part(arena, leaves, path, field->offset_bytes, field->type);
        end_bytes = field->offset_bytes + field->type->size_bytes;
    }
    if (type->is_union && end_bytes < type->size_bytes)
        g_array_set_size(leaves, 0);
}

/* Addresses hardly ever come from arrays of floats, which are often large register tiles. */
static bool lists_elements(const struct ccl_type *array)
{
    const struct ccl_type *scalar = array->element->leaves[0].type;

    while (scalar->kind == CCL_TYPE_ARRAY)
        scalar = scalar->element;
    return array->n_elements * array->element->n_leaves <=
           (scalar->kind == CCL_TYPE_REAL ? MAX_REAL_ARRAY_LEAVES : MAX_ARRAY_LEAVES);
}

void ccl_type_finish(struct ccl_arena *arena, struct ccl_type *type)
{
    g_autoptr(GArray) leaves = g_array_new(FALSE, FALSE, sizeof(struct ccl_leaf));

    if (type->kind == CCL_TYPE_RECORD)
        add_fields(arena, leaves, type);
    if (type->kind == CCL_TYPE_ARRAY && lists_elements(type))
        for (int i = 0; i < type->n_elements; i++)
            add_part(arena, leaves, ccl_arena_printf(arena, "[%d]", i), i * type->element->size_bytes,
                     type->element);
    if (leaves->len == 0 || leaves->len > MAX_RECORD_LEAVES) {
        g_array_set_size(leaves, 1);
        g_array_index(leaves, struct ccl_leaf, 0) = (struct ccl_leaf){"", 0, type};
    }
    type->leaves = ccl_arena_copy(arena, leaves->data, leaves->len * sizeof(struct ccl_leaf));
    type->n_leaves = leaves->len;
}

const struct ccl_type *ccl_type_pointer_to(struct ccl_arena *arena, const struct ccl_type *element)
{
    struct ccl_type *type = ccl_arena_copy(arena, &ccl_type_address, sizeof *type);

    type->element = element;
    return type;
}
