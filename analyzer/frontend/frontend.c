#include "analyzer/frontend/frontend.h"
#include "analyzer/frontend/guesses.h"
#include "analyzer/frontend/inactive.h"

static void lower_kernels(struct ccl_lowering *lowering)
{
    for (unsigned i = 0; i < lowering->surveyed->len; i++) {
        const struct ccl_definition *definition = lowering->surveyed->pdata[i];
        struct ccl_function *kernel =
            definition->is_kernel ? ccl_lower_function(lowering, definition->cursor) : NULL;

        if (kernel && kernel->span.source && kernel->span.source->is_reported)
            g_ptr_array_add(lowering->program->kernels, kernel);
        ccl_lower_pending(lowering);
    }
}

static void lower_host_roots(struct ccl_lowering *lowering, bool are_called)
{
    for (unsigned i = 0; i < lowering->surveyed->len; i++) {
        const struct ccl_definition *definition = lowering->surveyed->pdata[i];

        if (definition->leads_to_launch && !definition->is_kernel &&
            (definition->callers->len > 0) == are_called)
            g_ptr_array_add(lowering->program->host_roots, ccl_lower_function(lowering, definition->cursor));
    }
    ccl_lower_pending(lowering);
}

static void note_included(CXFile file, G_GNUC_UNUSED CXSourceLocation *stack, G_GNUC_UNUSED unsigned depth,
                          CXClientData data)
{
    ccl_source_of(data, file);
}

struct ccl_program *ccl_frontend_read(const struct ccl_input *input, GError **error)
{
    struct ccl_parser *parser = ccl_parser_new(input);
    CXTranslationUnit unit = ccl_parser_parse(parser, "");

    if (!unit) {
        g_set_error(error, CCL_FRONTEND_ERROR, 0, "libclang could not parse it");
        ccl_parser_free(parser);
        return NULL;
    }
    struct ccl_program *program = ccl_program_new();
    struct ccl_source *main_source = ccl_source_new(program->arena, input->path, input->text, input->n_bytes);
    struct ccl_lowering *lowering = ccl_lowering_new(input, program, unit);

    program->arch = input->arch;
    main_source->is_reported = true;
    g_ptr_array_add(program->sources, main_source);
    clang_getInclusions(unit, note_included, lowering);
    ccl_errors_collect(lowering);
    ccl_survey(lowering);
    lower_kernels(lowering);
    lower_host_roots(lowering, false);
    lower_host_roots(lowering, true);
    ccl_guess_instantiations(lowering, parser);
    ccl_find_lost_kernels(lowering);
    ccl_find_inactive_kernels(lowering, parser);
    if (input->wants_outline)
        ccl_outline_read(lowering);
    if (lowering->is_too_deep) {
        g_set_error(error, CCL_FRONTEND_ERROR, 0, "its code nests more than %d deep", CCL_MAX_NESTING);
        g_clear_pointer(&program, ccl_program_free);
    }
    ccl_lowering_free(lowering);
    ccl_parser_free(parser);
    return program;
}
