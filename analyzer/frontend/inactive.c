#include "analyzer/frontend/inactive.h"

static bool is_known(const struct ccl_program *program, const char *name)
{
    for (unsigned i = 0; i < program->kernels->len; i++)
        if (g_str_equal(((const struct ccl_function *)program->kernels->pdata[i])->name, name))
            return true;
    for (unsigned i = 0; i < program->skipped->len; i++)
        if (g_str_equal(((const struct ccl_skipped_kernel *)program->skipped->pdata[i])->name, name))
            return true;
    return false;
}

static const char *kernel_left_out(struct ccl_lowering *lowering, struct ccl_span gap)
{
    g_autofree char *text = ccl_span_text(gap);

    for (const char *at = text; (at = strstr(at, "__global__")); at++) {
        const char *name = ccl_kernel_name_at(lowering, at);

        if (name && !is_known(lowering->program, name))
            return name;
    }
    return NULL;
}

static void note_access(const struct ccl_expr *expr, void *data)
{
    *(bool *)data |= expr->kind == CCL_EXPR_DEREF || expr->kind == CCL_EXPR_CALL;
}

static bool is_empty(const struct ccl_function *kernel)
{
    bool may_access = kernel->error;

    ccl_stmt_walk(kernel->body, note_access, &may_access);
    return !may_access;
}

/* One whose text overlaps "gap". */
static const char *kernel_left_empty(const struct ccl_program *program, struct ccl_span gap)
{
    for (unsigned i = 0; i < program->kernels->len; i++) {
        const struct ccl_function *kernel = program->kernels->pdata[i];

        if ((ccl_span_contains(kernel->span, gap) || ccl_span_contains(gap, kernel->span)) &&
            is_empty(kernel))
            return kernel->name;
    }
    return NULL;
}

static const char *kernel_hidden_by(struct ccl_lowering *lowering, struct ccl_span gap)
{
    const char *name = kernel_left_out(lowering, gap);

    return name ? name : kernel_left_empty(lowering->program, gap);
}

static void check_gap(struct ccl_lowering *lowering, struct ccl_span gap)
{
    unsigned line = ccl_span_position(gap).line;
    g_autofree char *directive = ccl_span_text(ccl_source_line(gap.source, line));
    const char *name = g_regex_match_simple("#\\s*if\\s+(0|false)\\b", directive, 0, 0)
                           ? NULL
                           : kernel_hidden_by(lowering, gap);
    const char *advice =
        strstr(directive, "__CUDA_ARCH__") ? "--arch sets the target" : "`-- -DNAME` defines a macro";

    if (name)
        g_ptr_array_add(lowering->program->messages,
                        (gpointer)ccl_arena_printf(
                            lowering->arena, "the inactive code from line %u, with `%s`, was not linted; %s",
                            line, name, advice));
}

/* Recording what the preprocessor skips takes time, so the file is read again only if its text calls for
 * that. */
void ccl_find_inactive_kernels(struct ccl_lowering *lowering, struct ccl_parser *parser)
{
    const struct ccl_source *source = lowering->program->sources->pdata[0];
    struct ccl_span gap = {source, 0, lowering->input->n_bytes, false};
    CXTranslationUnit unit =
        strstr(source->text, "endif") && kernel_hidden_by(lowering, gap) ? ccl_parser_skim(parser) : NULL;

    if (!unit)
        return;
    CXSourceRangeList *ranges = clang_getSkippedRanges(unit, clang_getFile(unit, lowering->input->path));

    for (unsigned i = 0; i < ranges->count; i++) {
        clang_getFileLocation(clang_getRangeStart(ranges->ranges[i]), NULL, NULL, NULL, &gap.begin);
        clang_getFileLocation(clang_getRangeEnd(ranges->ranges[i]), NULL, NULL, NULL, &gap.end);
        check_gap(lowering, gap);
    }
    clang_disposeSourceRangeList(ranges);
    clang_disposeTranslationUnit(unit);
}
