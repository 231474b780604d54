/* Cooperative groups: ranks and sizes become arithmetic on the built-in variables. */
#include <stdlib.h>
#include "analyzer/frontend/lowering.h"

static ccl_expr apply(struct ccl_lowering *lowering, enum ccl_operator op, ccl_expr a, ccl_expr b)
{
    return ccl_build_binary(lowering, op, &ccl_type_long, a, b);
}

static ccl_expr axis_of(struct ccl_lowering *lowering, enum ccl_builtin builtin, unsigned axis)
{
    struct ccl_expr *part = (struct ccl_expr *)ccl_build_builtin(lowering, builtin, axis);

    part->is_in_rank = true;
    return ccl_build_cast(lowering, part, &ccl_type_long);
}

static ccl_expr volume(struct ccl_lowering *lowering, enum ccl_builtin extent)
{
    return apply(lowering, CCL_OP_MUL,
                 apply(lowering, CCL_OP_MUL, axis_of(lowering, extent, 0), axis_of(lowering, extent, 1)),
                 axis_of(lowering, extent, 2));
}

static ccl_expr linear(struct ccl_lowering *lowering, enum ccl_builtin index, enum ccl_builtin extent)
{
    ccl_expr rank = axis_of(lowering, index, 2);

    for (int axis = 1; axis >= 0; axis--)
        rank = apply(lowering, CCL_OP_ADD, apply(lowering, CCL_OP_MUL, rank, axis_of(lowering, extent, axis)),
                     axis_of(lowering, index, axis));
    return rank;
}

ccl_expr ccl_build_thread_rank(struct ccl_lowering *lowering)
{
    return linear(lowering, CCL_THREAD_INDEX, CCL_BLOCK_DIM);
}

static bool is_size(const char *name)
{
    return g_str_equal(name, "size") || g_str_equal(name, "num_threads");
}

static ccl_expr block_query(struct ccl_lowering *lowering, const char *name, const struct ccl_type *type)
{
    if (g_str_equal(name, "thread_rank"))
        return ccl_build_thread_rank(lowering);
    if (is_size(name))
        return volume(lowering, CCL_BLOCK_DIM);
    if (g_str_equal(name, "thread_index") || g_str_equal(name, "group_index"))
        return ccl_build_builtin_vector(lowering, type, *name == 't' ? CCL_THREAD_INDEX : CCL_BLOCK_INDEX);
    if (g_str_equal(name, "group_dim") || g_str_equal(name, "dim_threads"))
        return ccl_build_builtin_vector(lowering, type, CCL_BLOCK_DIM);
    return NULL;
}

static ccl_expr grid_query(struct ccl_lowering *lowering, const char *name, const struct ccl_type *type)
{
    ccl_expr block_rank = linear(lowering, CCL_BLOCK_INDEX, CCL_GRID_DIM),
             block_size = volume(lowering, CCL_BLOCK_DIM);

    if (g_str_equal(name, "thread_rank"))
        return apply(lowering, CCL_OP_ADD, apply(lowering, CCL_OP_MUL, block_rank, block_size),
                     block_query(lowering, name, type));
    if (is_size(name))
        return apply(lowering, CCL_OP_MUL, volume(lowering, CCL_GRID_DIM), block_size);
    if (g_str_equal(name, "block_rank") || g_str_equal(name, "num_blocks"))
        return *name == 'b' ? block_rank : volume(lowering, CCL_GRID_DIM);
    if (g_str_equal(name, "block_index") || g_str_equal(name, "dim_blocks") || g_str_equal(name, "group_dim"))
        return ccl_build_builtin_vector(lowering, type, *name == 'b' ? CCL_BLOCK_INDEX : CCL_GRID_DIM);
    return NULL;
}

/* A tile's place in its parent assumes that the parent is the block. */
static ccl_expr tile_query(struct ccl_lowering *lowering, const char *name, int64_t n_threads)
{
    ccl_expr size = ccl_build_int(lowering, &ccl_type_long, n_threads);
    ccl_expr rank = ccl_build_thread_rank(lowering);

    if (g_str_equal(name, "thread_rank") || g_str_equal(name, "meta_group_rank"))
        return apply(lowering, *name == 't' ? CCL_OP_MOD : CCL_OP_DIV, rank, size);
    if (g_str_equal(name, "meta_group_size"))
        return apply(lowering, CCL_OP_DIV,
                     apply(lowering, CCL_OP_ADD, volume(lowering, CCL_BLOCK_DIM),
                           ccl_build_int(lowering, &ccl_type_long, n_threads - 1)),
                     size);
    return is_size(name) ? size : NULL;
}

static bool is_in_groups_namespace(struct ccl_lowering *lowering, CXCursor cursor)
{
    while (clang_isDeclaration(cursor.kind) &&
           (cursor.kind != CXCursor_Namespace ||
            !g_str_equal(ccl_cursor_name(lowering, cursor), "cooperative_groups")))
        cursor = clang_getCursorSemanticParent(cursor);
    return cursor.kind == CXCursor_Namespace;
}

/* The name of the group's type: that of the method's class, or of a function's first argument. */
static const char *group_of(struct ccl_lowering *lowering, const struct ccl_call_site *site)
{
    const char *name = site->callee.kind == CXCursor_CXXMethod
                           ? ccl_type_of(lowering, clang_getCursorSemanticParent(site->callee))->name
                       : site->n_arguments ? site->arguments[0]->type->name
                                           : "";

    for (const char *c = name; *c && *c != '<'; c++)
        name = *c == ':' ? c + 1 : name;
    return name;
}

static int64_t tile_size(const char *group)
{
    return strstr(group, "tile") && strchr(group, '<') ? strtol(strchr(group, '<') + 1, NULL, 10) : 0;
}

static ccl_expr query(struct ccl_lowering *lowering, const struct ccl_call_site *site, const char *group)
{
    if (g_str_equal(group, "thread_block"))
        return block_query(lowering, site->name, site->type);
    if (g_str_equal(group, "grid_group"))
        return grid_query(lowering, site->name, site->type);
    return tile_size(group) > 0 ? tile_query(lowering, site->name, tile_size(group)) : NULL;
}

static enum ccl_intrinsic intrinsic_of(const char *name, const char *group)
{
    static const char *const collectives[] = {"reduce", "any", "all", "ballot", NULL};

    if (g_str_equal(name, "sync"))
        return g_str_equal(group, "thread_block") ? CCL_INTRINSIC_BARRIER : CCL_INTRINSIC_PURE;
    if (is_size(name) || (g_strv_contains(collectives, name) &&
                          (tile_size(group) >= 32 || g_str_equal(group, "coalesced_group"))))
        return CCL_INTRINSIC_PER_WARP;
    return g_str_equal(name, "shfl") && tile_size(group) >= 32 ? CCL_INTRINSIC_SHUFFLE
                                                               : CCL_INTRINSIC_PER_THREAD;
}

ccl_expr ccl_lower_group_call(struct ccl_lowering *lowering, const struct ccl_call_site *site)
{
    if (!is_in_groups_namespace(lowering, site->callee) || g_str_has_prefix(site->name, "memcpy"))
        return NULL;
    const char *group = group_of(lowering, site);
    ccl_expr answer = query(lowering, site, group);
    g_autoptr(GPtrArray) operands = g_ptr_array_new();

    if (answer)
        return ccl_build_cast(lowering, answer, site->type);
    for (unsigned i = 0; i < site->n_arguments; i++)
        if (!strstr(site->arguments[i]->type->name, "cooperative_groups"))
            g_ptr_array_add(operands, (gpointer)ccl_build_value(lowering, site->arguments[i]));
    /* A rank that we cannot spell still tells threads apart along every axis. */
    if (g_str_has_suffix(site->name, "rank") || g_str_has_suffix(site->name, "index"))
        return ccl_build_intrinsic(lowering, CCL_INTRINSIC_EXTERNAL, site->name, site->type, site->span, 0,
                                   NULL);
    return ccl_build_intrinsic(lowering, intrinsic_of(site->name, group), site->name, site->type, site->span,
                               operands->len, (const ccl_expr *)operands->pdata);
}
