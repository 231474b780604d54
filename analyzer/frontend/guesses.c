#include "analyzer/frontend/guesses.h"
#include <stdlib.h>

#define VARIABLE_PREFIX "__ccl_guess_"

/* A warning has to hold for a large and for a small size, so the first two are both tried.
 * The last is for a template that takes neither. */
static const struct guess {
    const char *type, *size, *flag;
} guesses[] = {{"float", "32", "false"}, {"float", "1", "true"}, {"int", "256", "false"}};

struct pattern {
    CXCursor cursor;
    const char *qualified_name, *error;
    const char *last_arguments;
    unsigned n_instantiations;
};

static const char *qualified_name_of(struct ccl_lowering *lowering, CXCursor cursor)
{
    const char *name = ccl_cursor_name(lowering, cursor);

    for (CXCursor scope = clang_getCursorSemanticParent(cursor); clang_isDeclaration(scope.kind);
         scope = clang_getCursorSemanticParent(scope))
        if (scope.kind == CXCursor_Namespace && !clang_Cursor_isAnonymous(scope))
            name = ccl_arena_printf(lowering->arena, "%s::%s", ccl_cursor_name(lowering, scope), name);
    return name;
}

/* Parameters from the first with a default on are left to their defaults. */
static const char *arguments_for(struct ccl_lowering *lowering, CXCursor pattern, const struct guess *guess)
{
    struct ccl_children children = ccl_cursor_children(lowering, pattern);
    g_autoptr(GString) text = g_string_new("");

    for (const CXCursor *parameter = children.at; parameter < children.at + children.n; parameter++) {
        if (parameter->kind != CXCursor_TemplateTypeParameter &&
            parameter->kind != CXCursor_NonTypeTemplateParameter)
            continue;
        g_autofree char *written = ccl_span_text(ccl_cursor_span(lowering, *parameter));
        CXType type = clang_getCanonicalType(clang_getCursorType(*parameter));

        if (strchr(written, '='))
            break;
        g_string_append(text, text->len ? ", " : "");
        if (parameter->kind == CXCursor_TemplateTypeParameter)
            g_string_append(text, guess->type);
        else if (type.kind == CXType_Enum)
            g_string_append_printf(text, "(%s)0", ccl_string_keep(lowering, clang_getTypeSpelling(type)));
        else
            g_string_append(text, type.kind == CXType_Bool ? guess->flag : guess->size);
    }
    return ccl_arena_printf(lowering->arena, "%s", text->str);
}

static GArray *uninstantiated_templates(struct ccl_lowering *lowering)
{
    g_autoptr(GHashTable) instantiated = ccl_cursor_table_new();
    GArray *templates = g_array_new(FALSE, TRUE, sizeof(struct pattern));

    for (unsigned i = 0; i < lowering->surveyed->len; i++) {
        const struct ccl_definition *definition = lowering->surveyed->pdata[i];

        if (definition->is_kernel)
            ccl_cursor_insert(instantiated, clang_getSpecializedCursorTemplate(definition->cursor),
                              definition);
    }
    for (unsigned i = 0; i < lowering->kernel_templates->len; i++) {
        struct pattern pattern = {.cursor = g_array_index(lowering->kernel_templates, CXCursor, i)};
        struct ccl_span span = ccl_cursor_span(lowering, pattern.cursor);

        if (ccl_cursor_lookup(instantiated, pattern.cursor) || !span.source || !span.source->is_reported)
            continue;
        pattern.qualified_name = qualified_name_of(lowering, pattern.cursor);
        g_array_append_val(templates, pattern);
    }
    return templates;
}

struct harvest {
    struct ccl_lowering *lowering;
    GArray *templates;
};

static enum CXChildVisitResult take_instantiation(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                                  CXClientData data)
{
    const struct harvest *harvest = data;
    struct ccl_lowering *lowering = harvest->lowering;
    const char *name = cursor.kind == CXCursor_VarDecl ? ccl_cursor_name(lowering, cursor) : "";

    if (!g_str_has_prefix(name, VARIABLE_PREFIX))
        return CXChildVisit_Continue;
    struct pattern *pattern =
        &g_array_index(harvest->templates, struct pattern, strtoul(name + strlen(VARIABLE_PREFIX), NULL, 10));
    CXCursor instance = clang_getCursorReferenced(ccl_cursor_find(cursor, CXCursor_DeclRefExpr));
    struct ccl_function *kernel =
        ccl_cursor_is_function(instance) ? ccl_lower_function(lowering, instance) : NULL;

    ccl_lower_pending(lowering);
    if (kernel && kernel->body && !kernel->error) {
        kernel->guess_group = pattern->qualified_name;
        g_ptr_array_add(lowering->program->kernels, kernel);
        pattern->n_instantiations++;
    } else if (kernel && !pattern->error) {
        pattern->error = kernel->error;
    }
    return CXChildVisit_Continue;
}

static void try_guess(struct ccl_lowering *first, struct ccl_parser *parser, GArray *templates,
                      const struct guess *guess)
{
    g_autoptr(GString) suffix = g_string_new("");

    for (unsigned i = 0; i < templates->len; i++) {
        struct pattern *pattern = &g_array_index(templates, struct pattern, i);
        const char *arguments = arguments_for(first, pattern->cursor, guess);
        bool is_last_resort = guess == &guesses[G_N_ELEMENTS(guesses) - 1];

        if (g_strcmp0(arguments, pattern->last_arguments) != 0 &&
            !(is_last_resort && pattern->n_instantiations))
            g_string_append_printf(suffix, "\n\nauto *" VARIABLE_PREFIX "%u = &%s<%s>;", i,
                                   pattern->qualified_name, arguments);
        pattern->last_arguments = arguments;
    }
    CXTranslationUnit unit = suffix->len ? ccl_parser_parse(parser, suffix->str) : NULL;

    if (!unit)
        return;
    struct ccl_lowering *lowering = ccl_lowering_new(first->input, first->program, unit);

    lowering->is_reparse = true;
    ccl_errors_collect(lowering);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), take_instantiation,
                        &(struct harvest){lowering, templates});
    ccl_lowering_free(lowering);
}

static void skip(struct ccl_lowering *lowering, const struct pattern *pattern)
{
    struct ccl_skipped_kernel *skipped = CCL_NEW(lowering->arena, struct ccl_skipped_kernel);
    const struct ccl_error *error = ccl_errors_find(lowering, ccl_cursor_span(lowering, pattern->cursor));

    skipped->name = ccl_cursor_name(lowering, pattern->cursor);
    skipped->span = ccl_location_span(lowering, clang_getCursorLocation(pattern->cursor));
    skipped->reason =
        error ? ccl_error_describe(lowering, error)
              : ccl_arena_printf(
                    lowering->arena,
                    "nothing in view instantiates it, and it does not compile with plausible arguments%s%s",
                    pattern->error ? ": " : "", pattern->error ? pattern->error : ccl_errors_hint(lowering));
    g_ptr_array_add(lowering->program->skipped, skipped);
}

void ccl_guess_instantiations(struct ccl_lowering *lowering, struct ccl_parser *parser)
{
    g_autoptr(GArray) templates = uninstantiated_templates(lowering);

    for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++)
        try_guess(lowering, parser, templates, &guesses[i]);
    for (unsigned i = 0; i < templates->len; i++)
        if (!g_array_index(templates, struct pattern, i).n_instantiations)
            skip(lowering, &g_array_index(templates, struct pattern, i));
}
