/* pad-shared for flat arrays: permute the elements within each row of banks, by the row's number.
 * Legal when every use of the array is a subscript, or one vector at a subscript, that the kernel spells. */
#include "analyzer/symbolic/substitute.h"
#include "transforms/rewrites/shared_uses.h"
#include "transforms/steps/code.h"
#include "transforms/transform.h"

enum { ROW_BYTES = 128, VECTOR_BYTES = 16 };

static const char *helper(struct ccl_plan *plan)
{
    return ccl_plan_helper(
        plan, "swizzle",
        "// Permutes the $GROUPS groups of $SIZE elements in each row of a shared array by the row's "
        "number,\n"
        "// so that indices with a power-of-two stride fall in different banks.\n"
        "template <unsigned $GROUPS, unsigned $SIZE>\n"
        "static __device__ __forceinline__ unsigned $@(unsigned $index)\n"
        "{\n"
        "\tconst unsigned $row = $index / ($GROUPS * $SIZE);\n"
        "\treturn $index ^ (($row ^ $row / $GROUPS ^ $row / ($GROUPS * $GROUPS)) % $GROUPS * $SIZE);\n"
        "}\n");
}

/* The element that a place begins at: "a[i]" itself, or that of "*(float4 *)&a[i]". */
static const struct ccl_expr *first_element(const struct ccl_expr *place)
{
    const struct ccl_expr *pointer = place->kind == CCL_EXPR_DEREF ? place->operands[0] : NULL;

    if (pointer && pointer->kind == CCL_EXPR_BINARY && pointer->op == CCL_OP_ADD &&
        ccl_span_is(pointer->operands[1]->span, "0"))
        pointer = pointer->operands[0];
    pointer = pointer ? ccl_expr_strip(pointer) : NULL;
    return pointer && pointer->kind == CCL_EXPR_ADDRESS && pointer->operands[0]->kind == CCL_EXPR_DEREF
               ? pointer->operands[0]
               : place;
}

/* An access stays whole if it lies within one group. */
static bool stays_in_group(const struct ccl_plan *plan, const struct ccl_variable *array, int group_bytes)
{
    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_access *access = plan->behaviour->accesses->pdata[i];
        ccl_value base = ccl_value_array(access->address);
        int64_t n_bytes = access->type->size_bytes;

        /* A vector that takes one instruction is aligned, or the original faults. */
        if (base && base->owner == array && n_bytes > array->type->element->size_bytes &&
            (access->piece || n_bytes > group_bytes))
            return false;
    }
    return true;
}

static bool ends_statement(struct ccl_span span)
{
    return g_str_has_prefix(span.source->text + span.end - 1, "];");
}

static bool swizzle(struct ccl_plan *plan, const struct ccl_variable *array, int group_bytes)
{
    int element_bytes = (int)array->type->element->size_bytes;
    int size = MAX(group_bytes / element_bytes, 1), n_groups = ROW_BYTES / group_bytes;

    if (!ccl_span_contains(plan->body->span, array->span) || !array->type->n_elements ||
        !ends_statement(array->span))
        return ccl_plan_refuse(
            plan, "`%s` is not declared in the kernel, with a size, at the end of a statement", array->name);
    if (array->type->n_elements % ((int64_t)size * n_groups) || VECTOR_BYTES % element_bytes)
        return ccl_plan_refuse(plan, "`%s` does not fill whole rows of %d bytes", array->name, ROW_BYTES);
    g_autoptr(GPtrArray) elements = ccl_shared_elements(plan, array, first_element);

    if (!elements || !stays_in_group(plan, array, group_bytes))
        return ccl_plan_refuse(plan,
                               "`%s` is also used through a pointer or `sizeof`, which a swizzle would upset",
                               array->name);
    for (unsigned i = 0; i < elements->len; i++) {
        struct ccl_span span = ((const struct ccl_expr *)elements->pdata[i])->span;

        ccl_edits_insert(plan->edits, span.source, ccl_span_find(span, "[").end,
                         ccl_plan_printf(plan, "%s<%d, %d>(", helper(plan), n_groups, size));
        ccl_edits_insert(plan->edits, span.source, span.end - 1, ")");
    }
    struct ccl_code code = ccl_code_new(plan, array->span);

    ccl_code_line(
        &code, "static_assert(sizeof(*%s) == %d && sizeof(%s) %% %d == 0, \"the swizzle needs whole rows\");",
        array->name, element_bytes, array->name, size * n_groups * element_bytes);
    ccl_code_insert_after(&code, array->span);
    return true;
}

static bool swizzle_all(struct ccl_plan *plan, int group_bytes)
{
    g_autoptr(GPtrArray) arrays = ccl_shared_conflicted(plan);
    bool is_swizzled = false;

    for (unsigned i = 0; i < arrays->len; i++) {
        const struct ccl_variable *array = arrays->pdata[i];

        if (ccl_type_rank(array->type) == 1)
            is_swizzled |= swizzle(plan, array, group_bytes);
    }
    return is_swizzled;
}

bool ccl_plan_swizzle_vectors(struct ccl_plan *plan)
{
    return swizzle_all(plan, VECTOR_BYTES);
}

bool ccl_plan_swizzle_words(struct ccl_plan *plan)
{
    return swizzle_all(plan, CCL_BANK_BYTES);
}
