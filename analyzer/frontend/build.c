/* Constructors for model nodes. */
#include "analyzer/frontend/lowering.h"

struct ccl_expr *ccl_build(struct ccl_lowering *lowering, enum ccl_expr_kind kind,
                           const struct ccl_type *type, struct ccl_span span, unsigned n_operands,
                           const ccl_expr *operands)
{
    struct ccl_expr *expr = CCL_NEW(lowering->arena, struct ccl_expr);

    expr->kind = kind;
    expr->type = type;
    expr->span = span;
    expr->operands = ccl_arena_copy(lowering->arena, operands, n_operands * sizeof *operands);
    expr->n_operands = n_operands;
    return expr;
}

ccl_expr ccl_build_int(struct ccl_lowering *lowering, const struct ccl_type *type, int64_t number)
{
    struct ccl_expr *expr = ccl_build(lowering, CCL_EXPR_INT, type, (struct ccl_span){0}, 0, NULL);

    expr->integer = number;
    return expr;
}

ccl_expr ccl_build_value(struct ccl_lowering *lowering, ccl_expr expr)
{
    return ccl_expr_is_place(expr) ? ccl_build(lowering, CCL_EXPR_LOAD, expr->type, expr->span, 1, &expr)
                                   : expr;
}

static ccl_expr as_place(struct ccl_lowering *lowering, ccl_expr expr)
{
    return ccl_expr_is_place(expr)
               ? expr
               : ccl_build(lowering, CCL_EXPR_TEMPORARY, expr->type, expr->span, 1, &expr);
}

ccl_expr ccl_build_address(struct ccl_lowering *lowering, ccl_expr expr)
{
    ccl_expr place = as_place(lowering, expr);

    return ccl_build(lowering, CCL_EXPR_ADDRESS, ccl_type_pointer_to(lowering->arena, expr->type), expr->span,
                     1, &place);
}

ccl_expr ccl_build_deref(struct ccl_lowering *lowering, ccl_expr pointer, const struct ccl_type *type,
                         struct ccl_span span)
{
    return ccl_build(lowering, CCL_EXPR_DEREF, type, span, 1, &pointer);
}

ccl_expr ccl_build_member(struct ccl_lowering *lowering, ccl_expr object, int64_t offset_bytes,
                          const struct ccl_type *type, struct ccl_span span)
{
    ccl_expr place = as_place(lowering, object);
    struct ccl_expr *member = ccl_build(lowering, CCL_EXPR_MEMBER, type, span, 1, &place);

    member->offset_bytes = offset_bytes;
    return member;
}

ccl_expr ccl_build_through_reference(struct ccl_lowering *lowering, ccl_expr place)
{
    if (!place->type->is_reference)
        return place;
    return ccl_build_deref(lowering, ccl_build_value(lowering, place), place->type->element, place->span);
}

ccl_expr ccl_build_variable(struct ccl_lowering *lowering, const struct ccl_variable *variable,
                            struct ccl_span span)
{
    struct ccl_expr *place = ccl_build(lowering, CCL_EXPR_VARIABLE, variable->type, span, 0, NULL);

    place->variable = variable;
    return ccl_build_through_reference(lowering, place);
}

ccl_expr ccl_build_cast(struct ccl_lowering *lowering, ccl_expr value, const struct ccl_type *type)
{
    if (value->type->kind == CCL_TYPE_ARRAY && type->kind != CCL_TYPE_ARRAY)
        value = ccl_build_address(lowering, value);
    value = ccl_build_value(lowering, value);
    return value->type == type ? value : ccl_build(lowering, CCL_EXPR_CAST, type, value->span, 1, &value);
}

ccl_expr ccl_build_initial(struct ccl_lowering *lowering, ccl_expr expr, const struct ccl_type *type)
{
    return ccl_build_cast(lowering, type->is_reference ? ccl_build_address(lowering, expr) : expr, type);
}

ccl_expr ccl_build_binary(struct ccl_lowering *lowering, enum ccl_operator op, const struct ccl_type *type,
                          ccl_expr a, ccl_expr b)
{
    struct ccl_expr *expr = ccl_build(lowering, CCL_EXPR_BINARY, type, a->span, 2, (ccl_expr[]){a, b});

    expr->op = op;
    return expr;
}

struct ccl_expr *ccl_build_assign(struct ccl_lowering *lowering, enum ccl_operator op, ccl_expr place,
                                  ccl_expr value)
{
    struct ccl_expr *expr =
        ccl_build(lowering, CCL_EXPR_ASSIGN, place->type, place->span, 2,
                  (ccl_expr[]){as_place(lowering, place), op == CCL_OP_NONE
                                                              ? ccl_build_cast(lowering, value, place->type)
                                                              : ccl_build_value(lowering, value)});

    expr->op = op;
    return expr;
}

ccl_expr ccl_build_builtin(struct ccl_lowering *lowering, enum ccl_builtin builtin, unsigned axis)
{
    struct ccl_expr *expr =
        ccl_build(lowering, CCL_EXPR_BUILTIN, &ccl_type_unsigned, (struct ccl_span){0}, 0, NULL);

    expr->builtin = builtin;
    expr->axis = axis;
    return expr;
}

ccl_expr ccl_build_record(struct ccl_lowering *lowering, const struct ccl_type *type, unsigned n_operands,
                          const ccl_expr *operands)
{
    n_operands = MIN(n_operands, type->n_fields);
    ccl_expr *values = CCL_NEW_N(lowering->scratch, ccl_expr, n_operands);
    int64_t *offsets_bytes = CCL_NEW_N(lowering->arena, int64_t, n_operands);

    for (unsigned i = 0; i < n_operands; i++) {
        values[i] = ccl_build_initial(lowering, operands[i], type->fields[i].type);
        offsets_bytes[i] = type->fields[i].offset_bytes;
    }
    struct ccl_expr *record =
        ccl_build(lowering, CCL_EXPR_AGGREGATE, type, (struct ccl_span){0}, n_operands, values);

    record->offsets_bytes = offsets_bytes;
    return record;
}

ccl_expr ccl_build_builtin_vector(struct ccl_lowering *lowering, const struct ccl_type *type,
                                  enum ccl_builtin builtin)
{
    return ccl_build_record(lowering, type, 3,
                            (ccl_expr[]){ccl_build_builtin(lowering, builtin, 0),
                                         ccl_build_builtin(lowering, builtin, 1),
                                         ccl_build_builtin(lowering, builtin, 2)});
}

ccl_expr ccl_build_intrinsic(struct ccl_lowering *lowering, enum ccl_intrinsic intrinsic, const char *name,
                             const struct ccl_type *type, struct ccl_span span, unsigned n_operands,
                             const ccl_expr *operands)
{
    struct ccl_expr *expr = ccl_build(lowering, CCL_EXPR_INTRINSIC, type, span, n_operands, operands);

    expr->intrinsic = intrinsic;
    expr->name = name;
    return expr;
}

struct ccl_stmt *ccl_build_stmt(struct ccl_lowering *lowering, enum ccl_stmt_kind kind, struct ccl_span span,
                                ccl_expr expr)
{
    return ccl_arena_copy(lowering->arena, &(struct ccl_stmt){.kind = kind, .span = span, .expr = expr},
                          sizeof(struct ccl_stmt));
}

struct ccl_stmt *ccl_build_block(struct ccl_lowering *lowering, struct ccl_span span, GPtrArray *children)
{
    struct ccl_stmt *block = ccl_build_stmt(lowering, CCL_STMT_BLOCK, span, NULL);

    block->children = ccl_arena_take_array(lowering->arena, children, &block->n_children);
    return block;
}
