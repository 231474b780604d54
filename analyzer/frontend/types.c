/* Clang's types as ours. */
#include "analyzer/frontend/lowering.h"

struct record {
    struct ccl_lowering *lowering;
    struct ccl_type *type;
    GArray *fields;
    bool has_bit_fields;
};

/* The fields of a closure have no names, but each stands where its capture is spelled. */
static const char *field_name(struct ccl_lowering *lowering, CXCursor field)
{
    const char *name = ccl_cursor_name(lowering, field);

    if (clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(clang_getCursorType(field))))
        return "";
    if (*name)
        return name;
    const char *text = ccl_location_text(lowering, clang_getCursorLocation(field));
    int length = 0;

    while (g_ascii_isalnum(text[length]) || text[length] == '_' || (unsigned char)text[length] > 127)
        length++;
    return ccl_arena_printf(lowering->arena, "%.*s", length, text);
}

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data)
{
    struct record *record = data;
    struct ccl_field field = {field_name(record->lowering, cursor),
                              MAX(clang_Cursor_getOffsetOfField(cursor), 0) / 8,
                              ccl_type_of(record->lowering, cursor)};

    record->has_bit_fields |= clang_Cursor_isBitField(cursor) != 0;
    g_array_append_val(record->fields, field);
    return CXVisit_Continue;
}

/* Bases are laid out in order, each at its alignment, and an empty one takes no room. */
static enum CXVisitorResult add_base(CXCursor cursor, CXClientData data)
{
    struct record *record = data;
    struct ccl_field base = {"", 0, ccl_type_of(record->lowering, cursor)};
    const struct ccl_field *last =
        record->fields->len ? &g_array_index(record->fields, struct ccl_field, record->fields->len - 1)
                            : NULL;

    if (last)
        base.offset_bytes = (last->offset_bytes + last->type->size_bytes + base.type->align_bytes - 1) /
                            base.type->align_bytes * base.type->align_bytes;
    if (base.type->n_fields || base.type->size_bytes > 1)
        g_array_append_val(record->fields, base);
    return CXVisit_Continue;
}

#if CCL_CLANG_MAJOR >= 20
static void add_bases(CXType type, struct record *record)
{
    clang_visitCXXBaseClasses(type, add_base, record);
}
#else
static void add_bases(CXType type, struct record *record)
{
    struct ccl_children children = ccl_cursor_children(record->lowering, clang_getTypeDeclaration(type));

    for (unsigned i = 0; i < children.n; i++)
        if (children.at[i].kind == CXCursor_CXXBaseSpecifier)
            add_base(children.at[i], record);
}
#endif

/* A library's classes are private to it. Its plain structs, such as float4 and dim3, are not. */
static bool shows_fields(CXCursor declaration, const char *name)
{
    return !ccl_cursor_is_library(declaration) || !strstr(name, "::") ||
           g_pattern_match_simple("*std::*array<*", name) || g_pattern_match_simple("*std::*pair<*", name) ||
           g_pattern_match_simple("*std::span<*", name) || strstr(name, "aligned_size_t<");
}

static void lower_record(struct ccl_lowering *lowering, CXType clang_type, struct ccl_type *type)
{
    CXCursor declaration = clang_getTypeDeclaration(clang_type);
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(struct ccl_field));
    struct record record = {lowering, type, fields, false};

    type->is_union = declaration.kind == CXCursor_UnionDecl;
    type->is_invalid = clang_isInvalidDeclaration(declaration);
    if (type->is_invalid || clang_Type_getSizeOf(clang_type) < 0 || !shows_fields(declaration, type->name))
        return;
    add_bases(clang_type, &record);
    clang_Type_visitFields(clang_type, add_field, &record);
    if (record.has_bit_fields)
        return;
    type->fields = ccl_arena_copy(lowering->arena, fields->data, fields->len * sizeof(struct ccl_field));
    type->n_fields = fields->len;
}

static void classify(struct ccl_lowering *lowering, CXType clang_type, struct ccl_type *type)
{
    enum CXTypeKind kind =
        clang_type.kind == CXType_Enum
            ? clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(clang_type))).kind
            : clang_type.kind;

    if (kind == CXType_Bool) {
        type->kind = CCL_TYPE_BOOL;
    } else if (kind >= CXType_Char_U && kind <= CXType_Int128) {
        type->kind = CCL_TYPE_INT;
        type->is_signed = kind >= CXType_Char_S;
    } else if ((kind >= CXType_Float && kind <= CXType_LongDouble) || kind == CXType_Float16 ||
               kind == CXType_Half || kind == CXType_BFloat16) {
        type->kind = CCL_TYPE_REAL;
    } else if (kind == CXType_Pointer || kind == CXType_LValueReference || kind == CXType_RValueReference ||
               kind == CXType_NullPtr) {
        type->kind = CCL_TYPE_POINTER;
        type->size_bytes = type->align_bytes = ccl_type_address.size_bytes;
        type->is_reference = kind == CXType_LValueReference || kind == CXType_RValueReference;
        type->points_to_const = clang_isConstQualifiedType(clang_getPointeeType(clang_type));
        g_queue_push_tail(&lowering->pointers, type);
        g_queue_push_tail(&lowering->pointers,
                          ccl_arena_copy(lowering->scratch, &clang_type, sizeof clang_type));
    } else if (kind == CXType_ConstantArray || kind == CXType_IncompleteArray ||
               kind == CXType_VariableArray) {
        type->kind = CCL_TYPE_ARRAY;
        type->element = ccl_lower_type(lowering, clang_getArrayElementType(clang_type));
        type->n_elements = MAX(clang_getArraySize(clang_type), 0);
        type->is_invalid = type->element->is_invalid;
    } else if (kind == CXType_Record) {
        lower_record(lowering, clang_type, type);
    }
}

static const struct ccl_type *new_type(struct ccl_lowering *lowering, CXType clang_type)
{
    struct ccl_type *type = CCL_NEW(lowering->arena, struct ccl_type);

    g_hash_table_insert(lowering->types, clang_type.data[0], type);
    type->kind = CCL_TYPE_RECORD;
    type->name = ccl_string_keep(lowering, clang_getTypeSpelling(clang_type));
    type->is_invalid = clang_type.kind == CXType_Dependent;
    bool has_layout =
        clang_type.kind != CXType_Overload && clang_type.kind != CXType_Unexposed && !type->is_invalid;

    type->size_bytes = has_layout ? MAX(clang_Type_getSizeOf(clang_type), 1) : 1;
    type->align_bytes = has_layout ? MAX(clang_Type_getAlignOf(clang_type), 1) : 1;
    classify(lowering, clang_type, type);
    ccl_type_finish(lowering->arena, type);
    return type;
}

/* What a pointer points to is lowered last, so that no record is asked for its leaves before it has them. */
static void lower_pointees(struct ccl_lowering *lowering)
{
    for (struct ccl_type *pointer; (pointer = g_queue_pop_head(&lowering->pointers));) {
        const CXType *clang_type = g_queue_pop_head(&lowering->pointers);

        pointer->element = ccl_lower_type(lowering, clang_getPointeeType(*clang_type));
    }
}

const struct ccl_type *ccl_lower_type(struct ccl_lowering *lowering, CXType clang_type)
{
    if (clang_type.kind == CXType_Invalid)
        return &ccl_type_void;
    clang_type = clang_getUnqualifiedType(clang_getCanonicalType(clang_type));
    if (clang_type.kind == CXType_Void)
        return &ccl_type_void;
    if (clang_type.kind == CXType_FunctionProto)
        return &ccl_type_address;
    const struct ccl_type *type = g_hash_table_lookup(lowering->types, clang_type.data[0]);

    if (type)
        return type;
    lowering->type_depth++;
    type = new_type(lowering, clang_type);
    if (lowering->type_depth == 1)
        lower_pointees(lowering);
    lowering->type_depth--;
    return type;
}

const struct ccl_type *ccl_type_of(struct ccl_lowering *lowering, CXCursor cursor)
{
    return ccl_lower_type(lowering, clang_getCursorType(cursor));
}

static bool find_part(const struct ccl_type *whole, const struct ccl_type *part, int64_t *offset_bytes)
{
    for (const struct ccl_field *field = whole->fields;
         whole != part && field < whole->fields + whole->n_fields; field++)
        if (!*field->name && find_part(field->type, part, offset_bytes)) {
            *offset_bytes += field->offset_bytes;
            return true;
        }
    return whole == part;
}

int64_t ccl_type_offset_of_part(const struct ccl_type *whole, const struct ccl_type *part)
{
    int64_t offset_bytes = 0;

    find_part(whole, part, &offset_bytes);
    return offset_bytes;
}
