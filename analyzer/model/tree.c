#include "analyzer/model/tree.h"

struct ccl_program *ccl_program_new(void)
{
    struct ccl_program *program = g_new0(struct ccl_program, 1);

    program->arena = ccl_arena_new();
    program->sources = g_ptr_array_new();
    program->functions = g_ptr_array_new();
    program->kernels = g_ptr_array_new();
    program->host_roots = g_ptr_array_new();
    program->skipped = g_ptr_array_new();
    program->errors = g_ptr_array_new();
    program->messages = g_ptr_array_new();
    program->outline = g_ptr_array_new();
    return program;
}

void ccl_program_free(struct ccl_program *program)
{
    if (!program)
        return;
    g_ptr_array_unref(program->sources);
    g_ptr_array_unref(program->functions);
    g_ptr_array_unref(program->kernels);
    g_ptr_array_unref(program->host_roots);
    g_ptr_array_unref(program->skipped);
    g_ptr_array_unref(program->errors);
    g_ptr_array_unref(program->messages);
    g_ptr_array_unref(program->outline);
    ccl_arena_free(program->arena);
    g_free(program);
}

void ccl_expr_walk(const struct ccl_expr *expr, ccl_expr_visitor *visit, void *data)
{
    if (!expr)
        return;
    visit(expr, data);
    if (expr->kind == CCL_EXPR_STATEMENTS)
        ccl_stmt_walk(expr->body, visit, data);
    for (unsigned i = 0; i < expr->n_operands; i++)
        ccl_expr_walk(expr->operands[i], visit, data);
}

void ccl_stmt_walk(const struct ccl_stmt *stmt, ccl_expr_visitor *visit, void *data)
{
    if (!stmt)
        return;
    ccl_expr_walk(stmt->expr, visit, data);
    ccl_stmt_walk(stmt->body, visit, data);
    ccl_stmt_walk(stmt->otherwise, visit, data);
    ccl_expr_walk(stmt->step, visit, data);
    for (unsigned i = 0; i < stmt->n_children; i++)
        ccl_stmt_walk(stmt->children[i], visit, data);
}

const char *ccl_space_name(enum ccl_space space)
{
    static const char *const names[] = {"local", "global", "shared", "constant", "host"};

    return names[space];
}

const char *ccl_builtin_name(enum ccl_builtin builtin, unsigned axis)
{
    static const char *const names[CCL_N_BUILTINS][3] = {
        {"threadIdx.x", "threadIdx.y", "threadIdx.z"},
        {"blockIdx.x", "blockIdx.y", "blockIdx.z"},
        {"blockDim.x", "blockDim.y", "blockDim.z"},
        {"gridDim.x", "gridDim.y", "gridDim.z"},
    };

    return names[builtin][axis];
}
