/* Brace lists, which libclang shows as they are written, and the initializers of a constructor's members. */
#include "analyzer/frontend/lowering.h"

/* Larger tables are data: nothing follows from their entries. */
enum { MAX_LIST_ITEMS = 256 };

struct list {
    struct ccl_lowering *lowering;
    struct ccl_children items;
    unsigned next;
    GPtrArray *values;
    GArray *offsets_bytes;
};

CXCursor ccl_cursor_default_value(struct ccl_lowering *lowering, CXCursor declaration)
{
    struct ccl_children operands = ccl_cursor_operands(lowering, declaration);
    g_autofree char *text = operands.n ? ccl_span_text(ccl_cursor_span(lowering, declaration)) : NULL;

    /* The other operands that a declaration can have are array bounds and bit widths. */
    return text && (strpbrk(text, "={") || !*text) ? operands.at[operands.n - 1] : clang_getNullCursor();
}

static void add_value(struct list *list, ccl_expr value, const struct ccl_type *type, int64_t offset_bytes)
{
    g_ptr_array_add(list->values, (gpointer)ccl_build_initial(list->lowering, value, type));
    g_array_append_val(list->offsets_bytes, offset_bytes);
}

static void fill(struct list *list, const struct ccl_type *type, int64_t offset_bytes);

/* The next item initializes the part, or, with its braces left out, the part's first member. */
static void fill_part(struct list *list, const struct ccl_type *part, int64_t offset_bytes)
{
    const struct ccl_type *given = ccl_type_of(list->lowering, list->items.at[list->next]);
    unsigned before = list->next;

    if (ccl_type_is_aggregate(part) && given != part && given->kind != CCL_TYPE_ARRAY &&
        given->kind != CCL_TYPE_VOID)
        fill(list, part, offset_bytes);
    if (list->next == before)
        add_value(list, ccl_lower(list->lowering, list->items.at[list->next++]), part, offset_bytes);
}

/* For ".name = value", move "*index" to that field and fill it. */
static bool fill_designated(struct list *list, const struct ccl_type *type, int64_t offset_bytes,
                            unsigned *index)
{
    CXCursor item = list->items.at[list->next];

    if (item.kind != CXCursor_UnexposedExpr || !ccl_cursor_has_child(item, CXCursor_MemberRef))
        return false;
    struct ccl_children parts = ccl_cursor_children(list->lowering, item);
    const char *name = ccl_cursor_name(list->lowering, parts.at[0]);

    list->next++;
    for (unsigned i = 0; i < type->n_fields; i++)
        if (strcmp(type->fields[i].name, name) == 0) {
            add_value(list, ccl_lower(list->lowering, parts.at[parts.n - 1]), type->fields[i].type,
                      offset_bytes + type->fields[i].offset_bytes);
            *index = i;
        }
    return true;
}

static void fill(struct list *list, const struct ccl_type *type, int64_t offset_bytes)
{
    for (int64_t i = 0; i < type->n_elements && list->next < list->items.n; i++)
        fill_part(list, type->element, offset_bytes + i * type->element->size_bytes);
    for (unsigned i = 0; i < type->n_fields && list->next < list->items.n; i++) {
        if (!fill_designated(list, type, offset_bytes, &i))
            fill_part(list, type->fields[i].type, offset_bytes + type->fields[i].offset_bytes);
        if (type->is_union)
            break;
    }
}

static enum CXVisitorResult add_default(CXCursor field, CXClientData data)
{
    struct list *list = data;
    CXCursor value = ccl_cursor_default_value(list->lowering, field);

    if (!clang_Cursor_isNull(value))
        add_value(list, ccl_lower(list->lowering, value), ccl_type_of(list->lowering, field),
                  MAX(clang_Cursor_getOffsetOfField(field), 0) / 8);
    return CXVisit_Continue;
}

ccl_expr ccl_lower_init_list(struct ccl_lowering *lowering, CXCursor cursor)
{
    const struct ccl_type *type = ccl_type_of(lowering, cursor);
    struct ccl_span span = ccl_cursor_span(lowering, cursor);
    struct ccl_children items = ccl_cursor_operands(lowering, cursor);

    if (items.n == 1 && (!ccl_type_is_aggregate(type) || ccl_type_of(lowering, items.at[0]) == type))
        return type->kind == CCL_TYPE_VOID ? ccl_lower(lowering, items.at[0])
                                           : ccl_build_cast(lowering, ccl_lower(lowering, items.at[0]), type);
    if (!ccl_type_is_aggregate(type))
        return ccl_build_int(lowering, type, 0);
    if (items.n > MAX_LIST_ITEMS && !lowering->scope->is_device)
        return ccl_build_intrinsic(lowering, CCL_INTRINSIC_PURE, "a table", type, span, 0, NULL);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GArray) offsets_bytes = g_array_new(FALSE, FALSE, sizeof(int64_t));
    struct list list = {lowering, items, 0, values, offsets_bytes};

    if (type->n_fields)
        clang_Type_visitFields(clang_getCanonicalType(clang_getCursorType(cursor)), add_default, &list);
    fill(&list, type, 0);
    if (list.next < items.n) { /* a type whose fields we do not see */
        while (list.next < items.n)
            g_ptr_array_add(values, (gpointer)ccl_lower_value(lowering, items.at[list.next++]));
        return ccl_build_intrinsic(lowering, CCL_INTRINSIC_PURE, "an initializer", type, span, values->len,
                                   (const ccl_expr *)values->pdata);
    }
    struct ccl_expr *expr =
        ccl_build(lowering, CCL_EXPR_AGGREGATE, type, span, values->len, (const ccl_expr *)values->pdata);

    expr->offsets_bytes = ccl_arena_copy(lowering->arena, offsets_bytes->data, values->len * sizeof(int64_t));
    return expr;
}

struct constructor {
    struct ccl_lowering *lowering;
    struct ccl_children children;
    GPtrArray *statements;
};

static void initialize(const struct constructor *constructor, int64_t offset_bytes,
                       const struct ccl_type *type, CXCursor value)
{
    struct ccl_lowering *lowering = constructor->lowering;
    struct ccl_span span = ccl_cursor_span(lowering, value);
    ccl_expr self = ccl_lower_this(lowering);
    ccl_expr member = ccl_build_member(lowering, ccl_build_deref(lowering, self, self->type->element, span),
                                       offset_bytes, type, span);
    ccl_expr assignment = ccl_build_assign(lowering, CCL_OP_NONE, member,
                                           ccl_build_initial(lowering, ccl_lower(lowering, value), type));

    g_ptr_array_add(constructor->statements, ccl_build_stmt(lowering, CCL_STMT_EXPR, span, assignment));
}

static enum CXVisitorResult initialize_field(CXCursor field, CXClientData data)
{
    const struct constructor *constructor = data;
    const CXCursor *children = constructor->children.at;
    CXCursor value = ccl_cursor_default_value(constructor->lowering, field);

    for (unsigned i = 0; i + 1 < constructor->children.n; i++)
        if (children[i].kind == CXCursor_MemberRef &&
            clang_equalCursors(clang_getCursorReferenced(children[i]), field))
            value = children[i + 1];
    if (clang_isExpression(value.kind))
        initialize(constructor, MAX(clang_Cursor_getOffsetOfField(field), 0) / 8,
                   ccl_type_of(constructor->lowering, field), value);
    return CXVisit_Continue;
}

void ccl_lower_member_initializers(struct ccl_lowering *lowering, CXCursor cursor, GPtrArray *statements)
{
    struct constructor constructor = {lowering, ccl_cursor_children(lowering, cursor), statements};
    const struct ccl_type *whole = lowering->scope->this_pointer->type->element;
    const CXCursor *children = constructor.children.at;

    for (unsigned i = 1; i < constructor.children.n; i++) {
        if (!clang_isExpression(children[i].kind) || children[i - 1].kind == CXCursor_MemberRef)
            continue;
        const struct ccl_type *base = ccl_type_of(lowering, children[i]);

        if (base->kind == CCL_TYPE_RECORD && (base->n_fields || base->size_bytes > 1))
            initialize(&constructor, ccl_type_offset_of_part(whole, base), base, children[i]);
        if (base == whole) /* it delegates */
            return;
    }
    clang_Type_visitFields(clang_getCursorType(clang_getCursorSemanticParent(cursor)), initialize_field,
                           &constructor);
}
