/* Functions: their signatures when first named, and their bodies from a queue. */
#include "analyzer/frontend/lowering.h"

/* Host functions that launch nothing are followed only if they are small, like those that compute a grid. */
enum { MAX_HOST_HELPER_NODES = 400, MAX_BLOCK_THREADS = 1024 };

/* One number, or the name of a constant. */
static int64_t factor_value(struct ccl_lowering *lowering, const char *text)
{
    const CXCursor *constant = g_hash_table_lookup(lowering->constants, text);
    ccl_expr value = constant ? ccl_lower_constant(lowering, *constant) : NULL;
    char *end;
    int64_t number = g_ascii_strtoll(text, &end, 0);

    return value && value->kind == CCL_EXPR_INT ? value->integer : end[strspn(end, "uUlL")] ? 0 : number;
}

/* The prelude turns __launch_bounds__ into an annotation with its first argument as text. Products are
 * understood. */
static int max_threads_of(struct ccl_lowering *lowering, CXCursor cursor)
{
    static const char prefix[] = "launch_bounds:";
    const char *text = ccl_cursor_has_child(cursor, CXCursor_AnnotateAttr)
                           ? ccl_cursor_name(lowering, ccl_cursor_find(cursor, CXCursor_AnnotateAttr))
                           : "";

    if (!g_str_has_prefix(text, prefix))
        return 0;
    g_auto(GStrv) factors = g_strsplit(text + strlen(prefix), "*", -1);
    int64_t product = 1;

    for (char **factor = factors; *factor && product <= MAX_BLOCK_THREADS; factor++)
        product *= CLAMP(factor_value(lowering, g_strstrip(g_strdelimit(*factor, "()", ' '))), 0,
                         MAX_BLOCK_THREADS + 1);
    return product <= MAX_BLOCK_THREADS ? (int)product : 0;
}

static const char *display_name_of(struct ccl_lowering *lowering, CXCursor cursor, const char *name)
{
    int n_arguments = clang_Cursor_getNumTemplateArguments(cursor);
    g_autoptr(GString) text = g_string_new(name);

    for (int i = 0; i < n_arguments; i++) {
        enum CXTemplateArgumentKind kind = clang_Cursor_getTemplateArgumentKind(cursor, i);

        g_string_append(text, i ? ", " : "<");
        if (kind == CXTemplateArgumentKind_Integral)
            g_string_append_printf(text, "%lld", clang_Cursor_getTemplateArgumentValue(cursor, i));
        else if (kind == CXTemplateArgumentKind_Type)
            g_string_append(
                text, ccl_string_keep(
                          lowering, clang_getTypeSpelling(clang_Cursor_getTemplateArgumentType(cursor, i))));
        else
            g_string_append(text, "...");
    }
    return ccl_arena_printf(lowering->arena, "%s%s", text->str, n_arguments > 0 ? ">" : "");
}

static struct ccl_function *new_function(struct ccl_lowering *lowering, CXCursor cursor,
                                         const struct ccl_definition *definition)
{
    struct ccl_function *function = CCL_NEW(lowering->arena, struct ccl_function);
    /* An explicit instantiation stands elsewhere, but its text is the template's. */
    CXCursor pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(cursor));
    struct ccl_span body = ccl_cursor_span(lowering, ccl_cursor_find(cursor, CXCursor_CompoundStmt));
    CXCursor written =
        body.source && ccl_span_contains(ccl_cursor_span(lowering, pattern), body) ? pattern : cursor;

    function->name = ccl_cursor_is_lambda(lowering, cursor) ? "a lambda" : ccl_cursor_name(lowering, cursor);
    function->display_name = display_name_of(lowering, cursor, function->name);
    function->span = ccl_cursor_span(lowering, written);
    function->name_span = ccl_location_span(lowering, clang_getCursorLocation(written));
    function->result = ccl_lower_type(lowering, clang_getCursorResultType(cursor));
    function->is_kernel = definition && definition->is_kernel;
    function->leads_to_launch = definition && definition->leads_to_launch;
    function->is_called = definition && definition->callers->len;
    function->max_threads = function->is_kernel ? max_threads_of(lowering, cursor) : 0;
    if (function->is_kernel && lowering->input->wants_outline)
        function->address = ccl_outline_spell_address(lowering, cursor);
    function->index = lowering->program->functions->len;
    g_ptr_array_add(lowering->program->functions, function);
    return function;
}

static bool is_device_code(const struct ccl_lowering *lowering, const struct ccl_definition *definition)
{
    return definition->is_kernel || (lowering->scope && lowering->scope->is_device);
}

struct ccl_function *ccl_lower_function(struct ccl_lowering *lowering, CXCursor declaration)
{
    struct ccl_definition *definition = ccl_survey_definition(lowering, declaration);
    struct ccl_function *function = ccl_cursor_lookup(lowering->functions, declaration);

    if (!function) {
        function = new_function(lowering, definition ? definition->cursor : declaration, definition);
        ccl_cursor_insert(lowering->functions, declaration, function);
    }
    if (definition && !definition->is_queued &&
        (is_device_code(lowering, definition) || definition->leads_to_launch ||
         definition->n_nodes <= MAX_HOST_HELPER_NODES)) {
        definition->is_queued = true;
        definition->is_device = is_device_code(lowering, definition);
        g_queue_push_tail(&lowering->pending, definition);
    }
    return function;
}

static void lower_parameters(struct ccl_lowering *lowering, CXCursor cursor)
{
    struct ccl_scope *scope = lowering->scope;
    GPtrArray *parameters = g_ptr_array_new();

    if (cursor.kind != CXCursor_FunctionDecl && !clang_CXXMethod_isStatic(cursor)) {
        const struct ccl_type *owner = ccl_type_of(lowering, clang_getCursorSemanticParent(cursor));

        scope->this_pointer =
            ccl_scope_add_local(lowering, "this", ccl_type_pointer_to(lowering->arena, owner));
        scope->is_lambda = ccl_cursor_is_lambda(lowering, cursor);
        g_ptr_array_add(parameters, (gpointer)scope->this_pointer);
    }
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++)
        g_ptr_array_add(parameters,
                        (gpointer)ccl_lower_variable(lowering, clang_Cursor_getArgument(cursor, i)));
    scope->function->parameters =
        ccl_arena_take_array(lowering->arena, parameters, &scope->function->n_parameters);
}

static void lower_body(struct ccl_lowering *lowering, CXCursor cursor)
{
    struct ccl_function *function = lowering->scope->function;
    struct ccl_children children = ccl_cursor_children(lowering, cursor);
    const struct ccl_error *error = ccl_errors_find(lowering, function->span);
    GPtrArray *statements = g_ptr_array_new();
    bool has_body = children.n && clang_isStatement(children.at[children.n - 1].kind);

    if (error)
        ccl_scope_spoil(lowering, error->span, error->message);
    else if (clang_isInvalidDeclaration(cursor) || (!has_body && cursor.kind != CXCursor_Constructor))
        ccl_scope_spoil(lowering, function->name_span, "its declaration is invalid");
    lower_parameters(lowering, cursor);
    if (cursor.kind == CXCursor_Constructor)
        ccl_lower_member_initializers(lowering, cursor, statements);
    const struct ccl_stmt *body = has_body ? ccl_lower_stmt(lowering, children.at[children.n - 1]) : NULL;

    if (body)
        g_ptr_array_add(statements, (gpointer)body);
    function->body = ccl_build_block(lowering, function->span, statements);
}

void ccl_lower_pending(struct ccl_lowering *lowering)
{
    for (struct ccl_definition *definition; (definition = g_queue_pop_head(&lowering->pending));) {
        g_autoptr(GHashTable) locals = ccl_cursor_table_new();
        g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
        g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
        struct ccl_scope scope = {.function = ccl_cursor_lookup(lowering->functions, definition->cursor),
                                  .cursor = definition->cursor,
                                  .locals = locals,
                                  .by_name = by_name,
                                  .labels = labels,
                                  .is_device = definition->is_device};

        lowering->scope = &scope;
        lower_body(lowering, definition->cursor);
        lowering->scope = NULL;
    }
}
