/* One quick pass over the user's declarations: which functions are kernels, which lead to a launch, and which
 * variables outside functions ever change. Only the functions that matter are lowered afterwards. */
#include "analyzer/frontend/lowering.h"

struct body_survey {
    struct ccl_lowering *lowering;
    struct ccl_definition *definition; /* NULL in the initializer of a variable */
};

static bool is_named(CXCursor cursor, const char *const *names)
{
    CXString name = clang_getCursorSpelling(cursor);
    bool is_found = g_strv_contains(names, clang_getCString(name));

    clang_disposeString(name);
    return is_found;
}

struct second_child {
    int n_seen;
    CXCursor cursor;
};

static enum CXChildVisitResult take_second(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    struct second_child *second = data;

    second->cursor = cursor;
    return ++second->n_seen == 2 ? CXChildVisit_Break : CXChildVisit_Continue;
}

CXCursor ccl_launch_configuration(CXCursor call)
{
    static const char *const names[] = {"cudaConfigureCall", "__cudaPushCallConfiguration",
                                        "cudaLaunchDevice", NULL};
    struct second_child second = {0};

    clang_visitChildren(call, take_second, &second);
    bool is_launch =
        second.n_seen == 2 && second.cursor.kind == CXCursor_CallExpr && is_named(second.cursor, names);

    return is_launch ? second.cursor : clang_getNullCursor();
}

struct ccl_definition *ccl_survey_definition(struct ccl_lowering *lowering, CXCursor function)
{
    struct ccl_definition *definition = ccl_cursor_lookup(lowering->definitions, function);
    CXCursor cursor = definition ? function : clang_getCursorDefinition(function);

    if (definition || !ccl_cursor_is_function(cursor) || ccl_cursor_is_library(cursor))
        return definition;
    definition = g_new0(struct ccl_definition, 1);
    definition->cursor = cursor;
    definition->callers = g_ptr_array_new();
    definition->is_kernel = ccl_cursor_has_child(cursor, CXCursor_CUDAGlobalAttr);
    ccl_cursor_insert(lowering->definitions, cursor, definition);
    g_ptr_array_add(lowering->surveyed, definition);
    return definition;
}

static void note_use(const struct body_survey *survey, CXCursor cursor, CXCursor parent)
{
    static const char *const launchers[] = {"cudaConfigureCall",
                                            "__cudaPushCallConfiguration",
                                            "cudaLaunchKernel",
                                            "cudaLaunchCooperativeKernel",
                                            "cudaLaunchKernelEx",
                                            "cudaLaunchKernelExC",
                                            NULL};
    CXCursor target = clang_getCursorReferenced(cursor);

    if (target.kind == CXCursor_VarDecl && parent.kind != CXCursor_UnexposedExpr &&
        clang_Cursor_hasVarDeclGlobalStorage(target) == 1)
        ccl_cursor_insert(survey->lowering->changed_globals, target, survey);
    if (!ccl_cursor_is_function(target))
        return;
    struct ccl_definition *callee = ccl_survey_definition(survey->lowering, target);

    if (survey->definition && callee && cursor.kind == CXCursor_CallExpr)
        g_ptr_array_add(callee->callers, survey->definition);
    else if (survey->definition && !callee && is_named(target, launchers))
        survey->definition->leads_to_launch = true;
}

static enum CXChildVisitResult survey_node(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const struct body_survey *survey = data;

    if (survey->definition)
        survey->definition->n_nodes++;
    if (cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_DeclRefExpr)
        note_use(survey, cursor, parent);
    return CXChildVisit_Recurse;
}

static void survey_variable(struct ccl_lowering *lowering, CXCursor cursor)
{
    if (clang_isConstQualifiedType(clang_getCursorType(cursor)))
        g_hash_table_insert(lowering->constants, (gpointer)ccl_cursor_name(lowering, cursor),
                            ccl_arena_copy(lowering->scratch, &cursor, sizeof cursor));
    clang_visitChildren(cursor, survey_node, &(struct body_survey){lowering, NULL});
}

static enum CXChildVisitResult survey_declaration(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                                  CXClientData data)
{
    struct ccl_lowering *lowering = data;

    if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    if (ccl_cursor_is_function(cursor) && clang_isCursorDefinition(cursor))
        ccl_survey_definition(lowering, cursor);
    else if (cursor.kind == CXCursor_VarDecl)
        survey_variable(lowering, cursor);
    else if (cursor.kind == CXCursor_FunctionTemplate &&
             ccl_cursor_has_child(cursor, CXCursor_CUDAGlobalAttr) &&
             ccl_cursor_has_child(cursor, CXCursor_CompoundStmt))
        g_array_append_val(lowering->kernel_templates, cursor);
    bool is_container = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
                        cursor.kind == CXCursor_UnexposedDecl || cursor.kind == CXCursor_StructDecl ||
                        cursor.kind == CXCursor_ClassDecl;

    return is_container ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static void mark_callers(const struct ccl_definition *definition)
{
    for (unsigned i = 0; i < definition->callers->len; i++) {
        struct ccl_definition *caller = definition->callers->pdata[i];

        if (!caller->leads_to_launch) {
            caller->leads_to_launch = true;
            mark_callers(caller);
        }
    }
}

void ccl_survey(struct ccl_lowering *lowering)
{
    clang_visitChildren(clang_getTranslationUnitCursor(lowering->unit), survey_declaration, lowering);
    for (unsigned i = 0; i < lowering->surveyed->len; i++) { /* grows as callees turn up */
        struct ccl_definition *definition = lowering->surveyed->pdata[i];

        if (!definition->is_kernel)
            clang_visitChildren(definition->cursor, survey_node, &(struct body_survey){lowering, definition});
    }
    for (unsigned i = 0; i < lowering->surveyed->len; i++)
        if (((const struct ccl_definition *)lowering->surveyed->pdata[i])->leads_to_launch)
            mark_callers(lowering->surveyed->pdata[i]);
}
