/* libclang's cursors and strings, made convenient. */
#include "analyzer/frontend/lowering.h"

struct collection {
    GArray *cursors;
    bool wants_all;
};

static enum CXChildVisitResult collect(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    struct collection *collection = data;

    if (collection->wants_all || clang_isExpression(cursor.kind))
        g_array_append_val(collection->cursors, cursor);
    return CXChildVisit_Continue;
}

static struct ccl_children children_of(struct ccl_lowering *lowering, CXCursor cursor, bool wants_all)
{
    g_autoptr(GArray) cursors = g_array_new(FALSE, FALSE, sizeof cursor);

    clang_visitChildren(cursor, collect, &(struct collection){cursors, wants_all});
    return (struct ccl_children){
        ccl_arena_copy(lowering->scratch, cursors->data, cursors->len * sizeof cursor), cursors->len};
}

struct ccl_children ccl_cursor_children(struct ccl_lowering *lowering, CXCursor cursor)
{
    return children_of(lowering, cursor, true);
}

struct ccl_children ccl_cursor_operands(struct ccl_lowering *lowering, CXCursor cursor)
{
    return children_of(lowering, cursor, false);
}

struct search {
    enum CXCursorKind kind;
    enum CXChildVisitResult on_miss;
    CXCursor found;
};

static enum CXChildVisitResult look_for(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    struct search *search = data;

    if (cursor.kind != search->kind)
        return search->on_miss;
    search->found = cursor;
    return CXChildVisit_Break;
}

bool ccl_cursor_has_child(CXCursor cursor, enum CXCursorKind kind)
{
    return clang_visitChildren(cursor, look_for,
                               &(struct search){.kind = kind, .on_miss = CXChildVisit_Continue});
}

CXCursor ccl_cursor_find(CXCursor cursor, enum CXCursorKind kind)
{
    struct search search = {kind, CXChildVisit_Recurse, clang_getNullCursor()};

    if (cursor.kind == kind)
        return cursor;
    clang_visitChildren(cursor, look_for, &search);
    return search.found;
}

const char *ccl_string_keep(struct ccl_lowering *lowering, CXString string)
{
    const char *text = clang_getCString(string);
    const char *copy = text ? ccl_arena_copy(lowering->arena, text, strlen(text) + 1) : "";

    clang_disposeString(string);
    return copy;
}

const char *ccl_cursor_name(struct ccl_lowering *lowering, CXCursor cursor)
{
    return ccl_string_keep(lowering, clang_getCursorSpelling(cursor));
}

/* Built-in functions are declared where they are first used, with no text of their own. */
bool ccl_cursor_is_library(CXCursor cursor)
{
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return true;
    if (cursor.kind != CXCursor_FunctionDecl || !clang_Cursor_isNull(clang_getCursorDefinition(cursor)))
        return false;
    CXString name = clang_getCursorSpelling(cursor);
    bool is_reserved = g_str_has_prefix(clang_getCString(name), "__");

    clang_disposeString(name);
    return is_reserved ||
           clang_Location_isInSystemHeader(clang_getCursorLocation(clang_getCanonicalCursor(cursor)));
}

bool ccl_cursor_is_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_ConversionFunction;
}

static guint hash_cursor(gconstpointer cursor)
{
    return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean equal_cursors(gconstpointer a, gconstpointer b)
{
    return clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b) != 0;
}

GHashTable *ccl_cursor_table_new(void)
{
    return g_hash_table_new_full(hash_cursor, equal_cursors, g_free, NULL);
}

void *ccl_cursor_lookup(GHashTable *table, CXCursor cursor)
{
    CXCursor key = clang_getCanonicalCursor(cursor);

    return g_hash_table_lookup(table, &key);
}

void ccl_cursor_insert(GHashTable *table, CXCursor cursor, const void *value)
{
    CXCursor key = clang_getCanonicalCursor(cursor);

    g_hash_table_insert(table, g_memdup2(&key, sizeof key), (gpointer)value);
}

bool ccl_cursor_is_lambda(struct ccl_lowering *lowering, CXCursor function)
{
    return function.kind == CXCursor_CXXMethod &&
           g_str_has_prefix(ccl_cursor_name(lowering, clang_getCursorSemanticParent(function)), "(lambda");
}
