/* Errors in the source. Clang drops the statements that they are in, so a function with one is not trusted.
 */
#include "analyzer/frontend/includes.h"
#include "analyzer/frontend/lowering.h"

enum { MAX_MISSING_HEADER_MESSAGES = 5 };

/* Rules that only clang has, whose breach leaves the tree whole. */
static bool is_harmless(const char *message)
{
    static const char *const patterns[] = {
        "dynamic initialization is not supported for __device__*",
        "reference to __*__ * in __*__ function",
        "invalid*constraint*in asm",
        "kernel call to non-global function*",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (g_pattern_match_simple(patterns[i], message))
            return true;
    return false;
}

static char *advice_on(const struct ccl_lowering *lowering, const char *header)
{
    g_autofree char *here = g_get_current_dir();

    for (char *const *root = lowering->input->reported_folders; root && *root; root++) {
        g_autofree char *folder = ccl_header_search(*root, header);
        bool is_below = folder && g_str_has_prefix(folder, here) && folder[strlen(here)] == '/';

        if (folder)
            return g_strdup_printf("add `-- -I%s`", is_below ? folder + strlen(here) + 1 : folder);
    }
    if (!lowering->input->toolkit->include_folder &&
        (g_str_has_prefix(header, "cu") || g_str_has_prefix(header, "coop") ||
         g_str_has_prefix(header, "thrust") || g_str_equal(header, "mma.h")))
        return g_strdup("install the CUDA toolkit, or set CUDA_HOME to it");
    return g_strdup("add `-- -I<its folder>`, or use `-p` with a compile_commands.json");
}

static void note_missing_header(struct ccl_lowering *lowering, const char *message)
{
    g_autofree char *header = g_strndup(message + 1, strcspn(message + 1, "'"));

    if (!lowering->missing_header)
        lowering->missing_header = ccl_arena_printf(lowering->arena, "%s", header);
    lowering->misses_other_headers |= !g_str_equal(header, lowering->missing_header);
    if (lowering->is_reparse || lowering->program->messages->len >= MAX_MISSING_HEADER_MESSAGES)
        return;
    g_autofree char *advice = advice_on(lowering, header);
    const char *text = ccl_arena_printf(lowering->arena, "the header `%s` was not found; %s", header, advice);

    if (!g_ptr_array_find_with_equal_func(lowering->program->messages, text, g_str_equal, NULL))
        g_ptr_array_add(lowering->program->messages, (gpointer)text);
}

static int compare_spans(struct ccl_span a, struct ccl_span b)
{
    if (a.source != b.source)
        return strcmp(a.source->path, b.source->path);
    return (a.begin > b.begin) - (a.begin < b.begin);
}

static int compare_errors(gconstpointer a, gconstpointer b)
{
    return compare_spans(((const struct ccl_error *)a)->span, ((const struct ccl_error *)b)->span);
}

void ccl_errors_collect(struct ccl_lowering *lowering)
{
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(lowering->unit);

    for (unsigned i = 0, n = clang_getNumDiagnosticsInSet(diagnostics); i < n; i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);

        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        struct ccl_error error = {ccl_location_span(lowering, clang_getDiagnosticLocation(diagnostic)),
                                  ccl_string_keep(lowering, clang_getDiagnosticSpelling(diagnostic))};

        if (!lowering->is_reparse)
            g_ptr_array_add(
                lowering->program->errors,
                (gpointer)ccl_string_keep(
                    lowering, clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation |
                                                                     CXDiagnostic_DisplayColumn)));
        if (g_pattern_match_simple("'*' file not found", error.message))
            note_missing_header(lowering, error.message);
        if (error.span.source && !is_harmless(error.message))
            g_array_append_val(lowering->errors, error);
    }
    g_array_sort(lowering->errors, compare_errors);
}

const struct ccl_error *ccl_errors_find(struct ccl_lowering *lowering, struct ccl_span span)
{
    const struct ccl_error *errors = (const struct ccl_error *)lowering->errors->data;
    unsigned low = 0, high = span.source ? lowering->errors->len : 0;

    while (low < high) {
        unsigned middle = (low + high) / 2;

        if (compare_spans(errors[middle].span, span) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return span.source && low < lowering->errors->len && ccl_span_contains(span, errors[low].span)
               ? &errors[low]
               : NULL;
}

const char *ccl_errors_hint(struct ccl_lowering *lowering)
{
    if (!lowering->missing_header)
        return "";
    return ccl_arena_printf(lowering->arena, " (the header `%s` is missing%s)", lowering->missing_header,
                            lowering->misses_other_headers ? ", among others" : "");
}

const char *ccl_error_describe(struct ccl_lowering *lowering, const struct ccl_error *error)
{
    return ccl_arena_printf(lowering->arena, "line %u has an error: %s%s",
                            ccl_span_position(error->span).line, error->message, ccl_errors_hint(lowering));
}

void ccl_scope_spoil(struct ccl_lowering *lowering, struct ccl_span span, const char *message)
{
    struct ccl_function *function = lowering->scope->function;

    if (!function->error)
        function->error =
            ccl_error_describe(lowering, &(struct ccl_error){span.source ? span : function->span, message});
}
