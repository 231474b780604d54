/* Launches that are calls to the runtime. */
#include "analyzer/frontend/lowering.h"

enum { N_CONFIGURED = CCL_LAUNCH_ARGUMENTS - CCL_LAUNCH_GRID };

static ccl_expr argument(struct ccl_lowering *lowering, const struct ccl_call_site *site, unsigned index)
{
    return ccl_build_value(lowering, site->arguments[index]);
}

ccl_expr ccl_lower_runtime_launch(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                                  G_GNUC_UNUSED int detail)
{
    ccl_expr operands[] = {argument(lowering, site, 0), argument(lowering, site, 1),
                           argument(lowering, site, 2), argument(lowering, site, 4),
                           argument(lowering, site, 3)};
    struct ccl_expr *launch =
        ccl_build(lowering, CCL_EXPR_LAUNCH, site->type, site->span, G_N_ELEMENTS(operands), operands);

    launch->has_packed_arguments = true;
    return launch;
}

/* The kernel gets no span: only the name before a "<<<" counts as a launch that a rewrite can edit. */
ccl_expr ccl_lower_configured_launch(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                                     int is_packed)
{
    ccl_expr pointer = argument(lowering, site, 0), kernel = argument(lowering, site, 1);

    if (pointer->type->kind != CCL_TYPE_POINTER || pointer->type->element->n_fields < N_CONFIGURED)
        return NULL;
    ccl_expr configuration = ccl_build_deref(lowering, pointer, pointer->type->element, site->span);
    const struct ccl_field *fields = configuration->type->fields; /* the grid, the block, the shared bytes */
    g_autoptr(GPtrArray) operands = g_ptr_array_new();

    g_ptr_array_add(operands,
                    ccl_build(lowering, CCL_EXPR_CAST, kernel->type, (struct ccl_span){0}, 1, &kernel));
    for (const struct ccl_field *field = fields; field < fields + N_CONFIGURED; field++)
        g_ptr_array_add(operands, (gpointer)ccl_build_value(
                                      lowering, ccl_build_member(lowering, configuration, field->offset_bytes,
                                                                 field->type, site->span)));
    for (unsigned i = 2; i < site->n_arguments; i++)
        g_ptr_array_add(operands, (gpointer)argument(lowering, site, i));
    struct ccl_expr *launch = ccl_build(lowering, CCL_EXPR_LAUNCH, site->type, site->span, operands->len,
                                        (const ccl_expr *)operands->pdata);

    launch->has_packed_arguments = is_packed;
    return launch;
}
