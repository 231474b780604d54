/* Listing the user's declarations, and spelling a kernel's address, for tools that compile parts of a file.
 */
#include "analyzer/frontend/lowering.h"
#include "analyzer/model/outline.h"

static bool is_class(enum CXCursorKind kind)
{
    return kind == CXCursor_StructDecl || kind == CXCursor_ClassDecl || kind == CXCursor_UnionDecl ||
           kind == CXCursor_ClassTemplate || kind == CXCursor_ClassTemplatePartialSpecialization;
}

static bool is_any_function(CXCursor cursor)
{
    return ccl_cursor_is_function(cursor) || cursor.kind == CXCursor_FunctionTemplate ||
           cursor.kind == CXCursor_Destructor;
}

/* Clang gives constexpr functions the device attribute, so they do not count. */
static bool is_host_function(CXCursor cursor)
{
    return is_any_function(cursor) && !ccl_cursor_has_child(cursor, CXCursor_CUDADeviceAttr) &&
           !ccl_cursor_has_child(cursor, CXCursor_CUDAGlobalAttr);
}

static bool says_constexpr(struct ccl_span span)
{
    const char *text = span.source->text + span.begin;

    return g_strstr_len(text, (gssize)MIN(strcspn(text, "{"), span.end - span.begin), "constexpr") != NULL;
}

static void add(struct ccl_lowering *lowering, struct ccl_declaration declaration)
{
    if (declaration.span.source)
        g_ptr_array_add(lowering->program->outline,
                        ccl_arena_copy(lowering->arena, &declaration, sizeof declaration));
}

static enum CXChildVisitResult add_host_body(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                             CXClientData data)
{
    struct ccl_lowering *lowering = data;

    if (cursor.kind == CXCursor_Constructor || !is_host_function(cursor))
        return is_class(cursor.kind) ? CXChildVisit_Recurse : CXChildVisit_Continue;
    struct ccl_span span = ccl_cursor_span(lowering, cursor);
    struct ccl_span body = ccl_cursor_span(lowering, ccl_cursor_find(cursor, CXCursor_CompoundStmt));

    if (span.source && body.source && body.source->text[body.begin] == '{' && !says_constexpr(span))
        add(lowering, (struct ccl_declaration){.kind = CCL_DECLARATION_HOST_BODY, .span = body});
    return CXChildVisit_Continue;
}

static GPtrArray *names_of(struct ccl_lowering *lowering, CXCursor cursor)
{
    GPtrArray *names = g_ptr_array_new();
    CXCursor owner = clang_getCursorSemanticParent(cursor);

    g_ptr_array_add(names, (gpointer)ccl_cursor_name(lowering, is_class(owner.kind) ? owner : cursor));
    if (cursor.kind == CXCursor_EnumDecl) {
        struct ccl_children children = ccl_cursor_children(lowering, cursor);

        for (unsigned i = 0; i < children.n; i++)
            g_ptr_array_add(names, (gpointer)ccl_cursor_name(lowering, children.at[i]));
    }
    return names;
}

static enum ccl_declaration_kind kind_of(CXCursor cursor, struct ccl_span span, const char *name)
{
    if (is_any_function(cursor) && ccl_cursor_has_child(cursor, CXCursor_CUDAGlobalAttr))
        return CCL_DECLARATION_KERNEL;
    if (is_host_function(cursor) && !says_constexpr(span))
        return CCL_DECLARATION_HOST_FUNCTION;
    if (cursor.kind == CXCursor_UsingDirective || cursor.kind == CXCursor_StaticAssert ||
        (is_any_function(cursor) && g_regex_match_simple("^operator\\W", name, 0, 0)))
        return CCL_DECLARATION_AMBIENT;
    return CCL_DECLARATION_NAMED;
}

/* In 'extern "C" void f() {}' the declaration is the whole of it. */
static CXCursor without_linkage(struct ccl_lowering *lowering, CXCursor cursor, struct ccl_span span)
{
    if (cursor.kind != CXCursor_LinkageSpec)
        return cursor;
    struct ccl_children children = ccl_cursor_children(lowering, cursor);

    return children.n == 1 && ccl_cursor_span(lowering, children.at[0]).end >= span.end ? children.at[0]
                                                                                        : cursor;
}

static enum CXChildVisitResult add_declaration(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                               CXClientData data)
{
    struct ccl_lowering *lowering = data;

    if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    struct ccl_declaration declaration = {
        CCL_DECLARATION_SCOPE, ccl_cursor_span(lowering, cursor), NULL, 0, false, false};

    if (!declaration.span.source)
        return CXChildVisit_Continue;
    cursor = without_linkage(lowering, cursor, declaration.span);
    if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec) {
        add(lowering, declaration);
        return CXChildVisit_Recurse;
    }
    declaration.names =
        ccl_arena_take_array(lowering->arena, names_of(lowering, cursor), &declaration.n_names);
    declaration.kind = kind_of(cursor, declaration.span, declaration.names[0]);
    declaration.is_function = is_any_function(cursor);
    declaration.has_error = ccl_errors_find(lowering, declaration.span) != NULL;
    add(lowering, declaration);
    if (is_class(cursor.kind))
        clang_visitChildren(cursor, add_host_body, lowering);
    return CXChildVisit_Continue;
}

void ccl_outline_read(struct ccl_lowering *lowering)
{
    clang_visitChildren(clang_getTranslationUnitCursor(lowering->unit), add_declaration, lowering);
    for (unsigned i = 0; i < lowering->errors->len; i++) {
        const struct ccl_error *error = &g_array_index(lowering->errors, struct ccl_error, i);

        if (g_pattern_match_simple("'*' file not found*", error->message))
            add(lowering,
                (struct ccl_declaration){.kind = CCL_DECLARATION_MISSING_HEADER, .span = error->span});
    }
}

/* The "<...>" after the name in the declaration as clang prints it, which spells enumerators and packs. */
static char *template_arguments_of(struct ccl_lowering *lowering, CXCursor kernel)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(kernel);

    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    const char *printed = ccl_string_keep(lowering, clang_getCursorPrettyPrinted(kernel, policy));
    g_autofree char *head = g_strconcat(" ", ccl_cursor_name(lowering, kernel), "<", NULL);
    const char *begin = strstr(printed, head), *end;
    int depth = 1;

    clang_PrintingPolicy_dispose(policy);
    if (!begin)
        return g_strdup("");
    begin += strlen(head) - 1;
    for (end = begin + 1; *end && depth; end++)
        depth += (*end == '<') - (*end == '>');
    return g_strndup(begin, end - begin);
}

const char *ccl_outline_spell_address(struct ccl_lowering *lowering, CXCursor kernel)
{
    g_autofree char *arguments = template_arguments_of(lowering, kernel);
    g_autoptr(GString) text = g_string_new(ccl_cursor_name(lowering, kernel));
    CXType type = clang_getCanonicalType(clang_getCursorType(kernel));

    for (CXCursor scope = clang_getCursorSemanticParent(kernel); clang_isDeclaration(scope.kind);
         scope = clang_getCursorSemanticParent(scope))
        if (scope.kind == CXCursor_Namespace && !clang_Cursor_isAnonymous(scope))
            g_string_prepend(g_string_prepend(text, "::"), ccl_cursor_name(lowering, scope));
    g_string_prepend(text, ")>(&");
    for (int i = clang_getNumArgTypes(type); i-- > 0;)
        g_string_prepend(g_string_prepend(text, ccl_string_keep(lowering, clang_getTypeSpelling(
                                                                              clang_getArgType(type, i)))),
                         i ? ", " : "");
    g_string_append(text, arguments);
    g_string_replace(text, "(anonymous namespace)::", "", 0);
    return ccl_arena_printf(lowering->arena, "static_cast<void (*)(%s)", text->str);
}
