/* Whether all of a kernel's launches are in view, so that a rewrite may rely on them or change them. */
#include "transforms/steps/effects.h"
#include "transforms/subject.h"
#include "verifier/gpu/bundle.h"

enum { MAX_SEARCHED_FILES = 5000 };

static bool is_parsed(const struct ccl_program *program, const char *path)
{
    for (unsigned i = 0; i < program->sources->len; i++)
        if (g_str_equal(((const struct ccl_source *)program->sources->pdata[i])->path, path))
            return true;
    return false;
}

static bool may_name(const struct ccl_subject *subject, const char *path)
{
    g_autofree char *text = NULL;
    size_t n_bytes;

    if (is_parsed(subject->analysis->program, path))
        return false;
    if (!g_file_get_contents(path, &text, &n_bytes, NULL))
        return true;
    struct ccl_source source = {.path = path, .text = text, .n_bytes = n_bytes};

    return strstr(text, subject->name) && ccl_span_find(ccl_span_of_source(&source), subject->name).source;
}

static bool is_source_name(const char *name)
{
    static const char *const suffixes[] = {".cu",  ".cuh", ".h",  ".hh",  ".hpp", ".hxx", ".inl",
                                           ".inc", ".c",   ".cc", ".cpp", ".cxx", NULL};

    return strchr(name, '.') && g_strv_contains(suffixes, strrchr(name, '.'));
}

static bool is_named_below(const struct ccl_subject *subject, const char *folder, int *n_left)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (--*n_left < 0 ||
            (g_file_test(path, G_FILE_TEST_IS_DIR)
                 ? *name != '.' && !ccl_gpu_is_bundle(path) && is_named_below(subject, path, n_left)
                 : is_source_name(name) && may_name(subject, path)))
            return true;
    }
    return !listing;
}

static bool defines_main(const struct ccl_source *source)
{
    for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(source)}; ccl_tokens_next(&tokens);)
        if (ccl_span_is(tokens.previous, "int") && ccl_span_is(tokens.token, "main"))
            return true;
    return false;
}

static bool is_named_elsewhere(const struct ccl_subject *subject)
{
    const struct ccl_source *first = subject->analysis->program->sources->pdata[0];
    const struct ccl_function *kernel = ((const struct ccl_behaviour *)subject->behaviours->pdata[0])->kernel;
    struct ccl_span head =
        ccl_span_between(subject->span.source, subject->span.begin, kernel->name_span.begin);
    const char *const *sources = subject->permissions->program_sources;
    g_autofree char *folder = g_path_get_dirname(first->path);
    int n_left = MAX_SEARCHED_FILES;

    if (head.source == first && g_str_has_suffix(first->path, ".cu") && ccl_span_find(head, "static").source)
        return false;
    if (ccl_span_find(ccl_span_between(head.source, 0, head.end), "\"C\"").source ||
        (!sources && !defines_main(first)))
        return true;
    for (const char *const *path = sources; path && *path; path++)
        if (may_name(subject, *path))
            return true;
    return is_named_below(subject, folder, &n_left);
}

static bool is_launched_at(const GPtrArray *launches, struct ccl_span name)
{
    for (unsigned i = 0; i < launches->len; i++) {
        const struct ccl_expr *expr = ((const struct ccl_launch *)launches->pdata[i])->expr;
        struct ccl_span kernel = expr->operands[CCL_LAUNCH_KERNEL]->span;

        if (!expr->has_packed_arguments && !kernel.is_macro_use && ccl_span_contains(kernel, name))
            return true;
    }
    return false;
}

/* Any other mention takes its address, or is in a macro, in inactive code or in code with an error. */
static bool is_only_declared_and_launched(const struct ccl_subject *subject, const GPtrArray *launches)
{
    GPtrArray *sources = subject->analysis->program->sources;

    for (unsigned i = 0; i < sources->len; i++) {
        bool is_in_head = false;

        for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(sources->pdata[i])};
             ccl_tokens_next(&tokens);) {
            if (ccl_span_is(tokens.token, subject->name) &&
                (ccl_tokens_in_directive(&tokens) ||
                 (!is_in_head && !is_launched_at(launches, tokens.token))))
                return false;
            is_in_head = ccl_span_is(tokens.token, "__global__") ||
                         (is_in_head && !ccl_span_is(tokens.token, ";") && !ccl_span_is(tokens.token, "{"));
        }
    }
    return true;
}

/* Each launching function is run by itself, so that the result holds whoever calls it. */
static void add_launches(const struct ccl_subject *subject, const struct ccl_function *host,
                         GPtrArray *launches)
{
    const struct ccl_function *kernel = ((const struct ccl_behaviour *)subject->behaviours->pdata[0])->kernel;
    g_autoptr(GPtrArray) found = g_ptr_array_new();

    if (ccl_span_find(host->span, subject->name).source)
        ccl_launches_find(subject->pool, host, found);
    for (unsigned i = 0; i < found->len; i++) {
        const struct ccl_launch *launch = found->pdata[i];

        if (!launch->call && ccl_kernel_is_at(launch->kernel, kernel->name_span))
            g_ptr_array_add(launches, (gpointer)launch);
    }
}

GPtrArray *ccl_view_launches(const struct ccl_subject *subject)
{
    GPtrArray *hosts = subject->analysis->program->host_roots;
    GPtrArray *launches = g_ptr_array_new();

    for (unsigned i = 0; i < hosts->len; i++)
        add_launches(subject, hosts->pdata[i], launches);
    return launches;
}

bool ccl_view_is_complete(const struct ccl_subject *subject, const GPtrArray *launches)
{
    return launches->len && is_only_declared_and_launched(subject, launches) && !is_named_elsewhere(subject);
}

/* Add the statement that declares the variable, if a `const` before it would change nothing. */
static bool could_be_const(const struct ccl_function *host, const struct ccl_stmt *declaration,
                           GPtrArray *unmarked)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(host->body);
    const struct ccl_stmt *whole = NULL;

    for (unsigned i = 0; i < parts->len; i++)
        for (unsigned c = 0; c < ((const struct ccl_stmt *)parts->pdata[i])->n_children; c++)
            whole = ((const struct ccl_stmt *)parts->pdata[i])->children[c] == declaration ? parts->pdata[i]
                                                                                           : whole;
    for (unsigned i = 0; whole && i < whole->n_children; i++)
        if (!whole->children[i]->variable || whole->children[i]->variable->type->kind != CCL_TYPE_INT ||
            !ccl_fixed_declaration(host->body, whole->children[i]->variable))
            return false;
    if (!whole || whole->span.is_macro_use || ccl_stmt_is_braces(whole))
        return false;
    if (!ccl_span_find(whole->span, "const").source && !ccl_span_find(whole->span, "constexpr").source)
        g_ptr_array_add(unmarked, (gpointer)whole);
    return true;
}

/* Whether it could stand in a static_assert, once the declarations in "unmarked", if given, are made const.
 */
static bool is_constant(const struct ccl_function *host, const struct ccl_expr *expr, GPtrArray *unmarked)
{
    const struct ccl_variable *variable = expr->kind == CCL_EXPR_LOAD ? ccl_expr_variable(expr) : NULL;
    const struct ccl_stmt *declaration = variable ? ccl_fixed_declaration(host->body, variable) : NULL;
    bool holds = expr->kind == CCL_EXPR_INT || expr->kind == CCL_EXPR_BINARY || expr->kind == CCL_EXPR_CAST;

    if (declaration)
        return variable->type->kind == CCL_TYPE_INT && !ccl_span_contains(declaration->span, expr->span) &&
               (ccl_span_find(variable->span, "const").source ||
                ccl_span_find(variable->span, "constexpr").source ||
                (unmarked && could_be_const(host, declaration, unmarked))) &&
               is_constant(host, declaration->expr, unmarked);
    for (unsigned i = 0; holds && i < expr->n_operands; i++)
        holds = is_constant(host, expr->operands[i], unmarked);
    return holds;
}

bool ccl_view_block(const struct ccl_launch *launch, const struct ccl_expr *extents[3])
{
    return ccl_view_fixed_block(launch, extents, NULL);
}

bool ccl_view_fixed_block(const struct ccl_launch *launch, const struct ccl_expr *extents[3],
                          GPtrArray *unmarked)
{
    const struct ccl_expr *block = ccl_expr_strip(launch->expr->operands[CCL_LAUNCH_BLOCK]);
    const struct ccl_variable *variable = ccl_expr_variable(block);
    const struct ccl_stmt *declaration =
        variable ? ccl_fixed_declaration(launch->root->body, variable) : NULL;
    bool has_variable_part = false;

    block = declaration ? ccl_expr_strip(declaration->expr) : block;
    if (block->kind != CCL_EXPR_AGGREGATE || launch->root->error ||
        ccl_span_has_conditional_code(launch->root->span))
        return false;
    for (unsigned axis = 0; axis < 3; axis++) {
        const struct ccl_expr *extent =
            axis < block->n_operands ? ccl_expr_strip(block->operands[axis]) : NULL;

        if (!extent)
            return false;
        has_variable_part |= !is_constant(launch->root, extent, unmarked);
        extents[axis] = extent->span.source && !ccl_span_is(extent->span, "1") ? extent : NULL;
    }
    return !has_variable_part;
}
