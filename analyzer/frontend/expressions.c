/* Expressions. libclang shows neither value categories nor the kinds of implicit casts, so a place stays a
 * place until something needs its value, and a conversion is recognized by its two types. */
#include "analyzer/frontend/lowering.h"

bool ccl_scope_enter(struct ccl_lowering *lowering)
{
    lowering->is_too_deep |= lowering->scope->depth >= CCL_MAX_NESTING;
    lowering->scope->depth += !lowering->is_too_deep;
    return !lowering->is_too_deep;
}

ccl_expr ccl_lower_constant(struct ccl_lowering *lowering, CXCursor cursor)
{
    const struct ccl_type *type = ccl_type_of(lowering, cursor);
    bool is_number = type->kind == CCL_TYPE_INT || type->kind == CCL_TYPE_BOOL || type->kind == CCL_TYPE_REAL;
    CXEvalResult result = is_number ? clang_Cursor_Evaluate(cursor) : NULL;
    CXEvalResultKind kind = result ? clang_EvalResult_getKind(result) : CXEval_UnExposed;
    struct ccl_expr *expr = NULL;

    if (kind == CXEval_Int || kind == CXEval_Float)
        expr = ccl_build(lowering, kind == CXEval_Int ? CCL_EXPR_INT : CCL_EXPR_REAL, type,
                         ccl_cursor_span(lowering, cursor), 0, NULL);
    if (kind == CXEval_Int)
        expr->integer = clang_EvalResult_getAsLongLong(result);
    if (kind == CXEval_Float)
        expr->real = clang_EvalResult_getAsDouble(result);
    clang_EvalResult_dispose(result);
    return expr;
}

/* Anything that we do not model. It may use its operands in any way, and change those that are places. */
static ccl_expr lower_unknown(struct ccl_lowering *lowering, CXCursor cursor, const char *name)
{
    struct ccl_children children = ccl_cursor_operands(lowering, cursor);
    ccl_expr *operands = CCL_NEW_N(lowering->scratch, ccl_expr, children.n);

    for (unsigned i = 0; i < children.n; i++) {
        operands[i] = ccl_lower(lowering, children.at[i]);
        operands[i] = ccl_expr_is_place(operands[i]) && !lowering->scope->is_device
                          ? ccl_build_address(lowering, operands[i])
                          : ccl_build_value(lowering, operands[i]);
    }
    return ccl_build_intrinsic(lowering, CCL_INTRINSIC_EXTERNAL, name, ccl_type_of(lowering, cursor),
                               ccl_cursor_span(lowering, cursor), children.n, operands);
}

static ccl_expr constant_or_unknown(struct ccl_lowering *lowering, CXCursor cursor)
{
    ccl_expr constant = ccl_lower_constant(lowering, cursor);

    return constant ? constant
                    : ccl_build_intrinsic(lowering, CCL_INTRINSIC_PURE, "a constant",
                                          ccl_type_of(lowering, cursor), ccl_cursor_span(lowering, cursor), 0,
                                          NULL);
}

static enum ccl_builtin builtin_of(struct ccl_lowering *lowering, CXCursor cursor)
{
    static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    enum ccl_builtin builtin = 0;

    if (cursor.kind != CXCursor_DeclRefExpr || !ccl_cursor_is_library(clang_getCursorReferenced(cursor)))
        return CCL_N_BUILTINS;
    for (const char *name = ccl_cursor_name(lowering, cursor);
         builtin < CCL_N_BUILTINS && strcmp(name, names[builtin]) != 0;)
        builtin++;
    return builtin;
}

static ccl_expr lower_name(struct ccl_lowering *lowering, CXCursor cursor)
{
    CXCursor declaration = clang_getCursorReferenced(cursor);
    const struct ccl_type *type = ccl_type_of(lowering, cursor);
    struct ccl_span span = ccl_cursor_span(lowering, cursor);

    if (ccl_cursor_is_function(declaration)) {
        struct ccl_expr *expr = ccl_build(lowering, CCL_EXPR_FUNCTION, &ccl_type_address, span, 0, NULL);

        expr->function = ccl_lower_function(lowering, declaration);
        return expr;
    }
    if (ccl_cursor_lookup(lowering->scope->locals, declaration))
        return ccl_lower_reference(lowering, declaration, type, span);
    enum ccl_builtin builtin = builtin_of(lowering, cursor);
    ccl_expr constant = builtin == CCL_N_BUILTINS ? ccl_lower_constant(lowering, cursor)
                                                  : ccl_build_builtin_vector(lowering, type, builtin);
    struct ccl_children substituted = declaration.kind == CXCursor_NonTypeTemplateParameter
                                          ? ccl_cursor_operands(lowering, cursor)
                                          : (struct ccl_children){0};

    if (constant)
        return constant;
    return substituted.n ? ccl_lower(lowering, substituted.at[0])
                         : ccl_lower_reference(lowering, declaration, type, span);
}

static ccl_expr lower_member(struct ccl_lowering *lowering, CXCursor cursor)
{
    CXCursor field = clang_getCursorReferenced(cursor);
    struct ccl_children operands = ccl_cursor_operands(lowering, cursor);
    struct ccl_span span = ccl_cursor_span(lowering, cursor);

    if (field.kind == CXCursor_VarDecl || field.kind == CXCursor_EnumConstantDecl)
        return lower_name(lowering, cursor);
    if (field.kind != CXCursor_FieldDecl)
        return lower_unknown(lowering, cursor, ccl_cursor_name(lowering, cursor));
    int64_t offset_bytes = MAX(clang_Cursor_getOffsetOfField(field), 0) / 8;
    enum ccl_builtin builtin = operands.n ? builtin_of(lowering, operands.at[0]) : CCL_N_BUILTINS;

    if (builtin != CCL_N_BUILTINS) {
        struct ccl_expr *expr = (struct ccl_expr *)ccl_build_builtin(lowering, builtin, offset_bytes / 4);

        expr->span = span;
        return expr;
    }
    ccl_expr object = operands.n ? ccl_lower(lowering, operands.at[0]) : ccl_lower_this(lowering);

    if (object->type->kind == CCL_TYPE_POINTER)
        object = ccl_build_deref(lowering, ccl_build_value(lowering, object), object->type->element, span);
    if (object->type->is_invalid)
        ccl_scope_spoil(lowering, span,
                        ccl_arena_printf(lowering->arena, "the type `%s` is invalid", object->type->name));
    offset_bytes +=
        ccl_type_offset_of_part(object->type, ccl_type_of(lowering, clang_getCursorSemanticParent(field)));
    return ccl_build_through_reference(
        lowering, ccl_build_member(lowering, object, offset_bytes, ccl_type_of(lowering, field), span));
}

static ccl_expr with_span(ccl_expr expr, struct ccl_span span)
{
    ((struct ccl_expr *)expr)->span = span;
    return expr;
}

static ccl_expr lower_subscript(struct ccl_lowering *lowering, CXCursor cursor, struct ccl_children operands)
{
    ccl_expr a = ccl_lower_value(lowering, operands.at[0]), b = ccl_lower_value(lowering, operands.at[1]);
    const struct ccl_type *pointer = a->type->kind == CCL_TYPE_POINTER ? a->type : b->type;
    struct ccl_span span = ccl_cursor_span(lowering, cursor);

    if (pointer->kind != CCL_TYPE_POINTER)
        return ccl_build_intrinsic(lowering, CCL_INTRINSIC_PURE, "a subscript", ccl_type_of(lowering, cursor),
                                   span, 2, (ccl_expr[]){a, b});
    return ccl_build_deref(lowering, ccl_build_binary(lowering, CCL_OP_ADD, pointer, a, b),
                           ccl_type_of(lowering, cursor), span);
}

static ccl_expr lower_unary(struct ccl_lowering *lowering, CXCursor cursor, CXCursor child)
{
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    const struct ccl_type *type = ccl_type_of(lowering, cursor);
    struct ccl_span span = ccl_cursor_span(lowering, cursor);
    ccl_expr operand = ccl_lower(lowering, child);
    struct ccl_expr *expr;

    if (kind >= CXUnaryOperator_PostInc && kind <= CXUnaryOperator_PreDec) {
        bool is_up = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PreInc;

        expr = ccl_build_assign(lowering, is_up ? CCL_OP_ADD : CCL_OP_SUB, operand,
                                ccl_build_int(lowering, &ccl_type_int, 1));
        expr->is_postfix = kind <= CXUnaryOperator_PostDec;
        return with_span(expr, span);
    }
    if (operand->kind == CCL_EXPR_FUNCTION)
        return operand;
    if (kind == CXUnaryOperator_AddrOf)
        return with_span(ccl_build_address(lowering, operand), span);
    operand = ccl_build_value(lowering, operand);
    if (kind == CXUnaryOperator_Deref)
        return clang_getCanonicalType(clang_getCursorType(cursor)).kind == CXType_FunctionProto
                   ? operand
                   : ccl_build_deref(lowering, operand, type, span);
    if (kind < CXUnaryOperator_Minus || kind > CXUnaryOperator_LNot || ccl_type_is_aggregate(type))
        return ccl_build_cast(lowering, operand, type);
    expr = ccl_build(lowering, CCL_EXPR_UNARY, type, span, 1, &operand);
    expr->op = kind == CXUnaryOperator_Minus ? CCL_OP_NEGATE
               : kind == CXUnaryOperator_Not ? CCL_OP_COMPLEMENT
                                             : CCL_OP_NOT;
    return expr;
}

static ccl_expr lower_binary(struct ccl_lowering *lowering, CXCursor cursor, struct ccl_children operands)
{
    static const enum ccl_operator operators[CXBinaryOperator_Comma + 1] = {
        [CXBinaryOperator_Mul] = CCL_OP_MUL,
        [CXBinaryOperator_MulAssign] = CCL_OP_MUL,
        [CXBinaryOperator_Div] = CCL_OP_DIV,
        [CXBinaryOperator_DivAssign] = CCL_OP_DIV,
        [CXBinaryOperator_Rem] = CCL_OP_MOD,
        [CXBinaryOperator_RemAssign] = CCL_OP_MOD,
        [CXBinaryOperator_Add] = CCL_OP_ADD,
        [CXBinaryOperator_AddAssign] = CCL_OP_ADD,
        [CXBinaryOperator_Sub] = CCL_OP_SUB,
        [CXBinaryOperator_SubAssign] = CCL_OP_SUB,
        [CXBinaryOperator_Shl] = CCL_OP_SHL,
        [CXBinaryOperator_ShlAssign] = CCL_OP_SHL,
        [CXBinaryOperator_Shr] = CCL_OP_SHR,
        [CXBinaryOperator_ShrAssign] = CCL_OP_SHR,
        [CXBinaryOperator_And] = CCL_OP_AND,
        [CXBinaryOperator_AndAssign] = CCL_OP_AND,
        [CXBinaryOperator_Xor] = CCL_OP_XOR,
        [CXBinaryOperator_XorAssign] = CCL_OP_XOR,
        [CXBinaryOperator_Or] = CCL_OP_OR,
        [CXBinaryOperator_OrAssign] = CCL_OP_OR,
        [CXBinaryOperator_LT] = CCL_OP_LT,
        [CXBinaryOperator_GT] = CCL_OP_GT,
        [CXBinaryOperator_LE] = CCL_OP_LE,
        [CXBinaryOperator_GE] = CCL_OP_GE,
        [CXBinaryOperator_EQ] = CCL_OP_EQ,
        [CXBinaryOperator_NE] = CCL_OP_NE,
        [CXBinaryOperator_LAnd] = CCL_OP_LOGICAL_AND,
        [CXBinaryOperator_LOr] = CCL_OP_LOGICAL_OR,
        [CXBinaryOperator_Comma] = CCL_OP_COMMA,
    };
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
    struct ccl_span span = ccl_cursor_span(lowering, cursor);
    bool is_assignment = kind >= CXBinaryOperator_Assign && kind < CXBinaryOperator_Comma;

    if (!is_assignment && operators[kind] == CCL_OP_NONE)
        return lower_unknown(lowering, cursor, "an operator");
    ccl_expr a = ccl_lower(lowering, operands.at[0]), b = ccl_lower_value(lowering, operands.at[1]);

    if (is_assignment)
        return with_span(ccl_build_assign(lowering, operators[kind], a, b), span);
    if (kind == CXBinaryOperator_Comma)
        return with_span(ccl_build_binary(lowering, CCL_OP_COMMA, b->type, a, b), span);
    a = ccl_build_value(lowering, a);
    if (ccl_type_is_aggregate(a->type) || ccl_type_is_aggregate(b->type))
        return ccl_build_intrinsic(lowering, CCL_INTRINSIC_PURE, "an operator", ccl_type_of(lowering, cursor),
                                   span, 2, (ccl_expr[]){a, b});
    return with_span(ccl_build_binary(lowering, operators[kind], ccl_type_of(lowering, cursor), a, b), span);
}

/* A choice between two places is a place, so that it can be assigned to or referred to. */
static ccl_expr lower_conditional(struct ccl_lowering *lowering, CXCursor cursor,
                                  struct ccl_children operands)
{
    const struct ccl_type *type = ccl_type_of(lowering, cursor);
    struct ccl_span span = ccl_cursor_span(lowering, cursor);
    ccl_expr parts[] = {ccl_lower_value(lowering, operands.at[0]), ccl_lower(lowering, operands.at[1]),
                        ccl_lower(lowering, operands.at[2])};
    bool is_place = parts[1]->kind == CCL_EXPR_VARIABLE && parts[2]->kind == CCL_EXPR_VARIABLE &&
                    parts[1]->type == parts[2]->type;

    for (int i = 1; i < 3; i++)
        parts[i] = is_place ? ccl_build_address(lowering, parts[i]) : ccl_build_value(lowering, parts[i]);
    ccl_expr choice =
        ccl_build(lowering, CCL_EXPR_CONDITIONAL, is_place ? parts[1]->type : type, span, 3, parts);

    return is_place ? ccl_build_deref(lowering, choice, type, span) : choice;
}

static ccl_expr convert(struct ccl_lowering *lowering, ccl_expr operand, const struct ccl_type *type,
                        struct ccl_span span)
{
    const struct ccl_type *from = operand->type;

    if (from == type || operand->kind == CCL_EXPR_FUNCTION ||
        (from->kind == CCL_TYPE_POINTER && type->kind == CCL_TYPE_ARRAY))
        return operand; /* the last is a parameter written as an array, whose uses libclang shows with that
                           type */
    if (ccl_type_is_aggregate(from) && from->kind == type->kind) /* to a base class, or only in const */
        return ccl_build_member(lowering, operand, ccl_type_offset_of_part(from, type), type, span);
    int64_t offset_bytes = from->kind == CCL_TYPE_POINTER && type->kind == CCL_TYPE_POINTER
                               ? ccl_type_offset_of_part(from->element, type->element)
                               : 0;

    if (offset_bytes) {
        ccl_expr whole = ccl_build_deref(lowering, ccl_build_value(lowering, operand), from->element, span);

        return ccl_build_address(lowering,
                                 ccl_build_member(lowering, whole, offset_bytes, type->element, span));
    }
    return ccl_build_cast(lowering, operand, type);
}

/* A cast to a reference is one whose operand has not been converted to a value first. */
static ccl_expr lower_cast(struct ccl_lowering *lowering, CXCursor cursor, CXCursor child)
{
    const struct ccl_type *type = ccl_type_of(lowering, cursor);
    struct ccl_span span = ccl_cursor_span(lowering, cursor);
    ccl_expr operand = ccl_lower(lowering, child);

    if (cursor.kind != CXCursor_UnexposedExpr && child.kind != CXCursor_UnexposedExpr &&
        ccl_expr_is_place(operand) && type->kind != CCL_TYPE_VOID)
        return ccl_build_member(lowering, operand, 0, type, span);
    return convert(lowering, operand, type, span);
}

/* ({ statements; value; }) */
static ccl_expr lower_statement_expression(struct ccl_lowering *lowering, CXCursor cursor)
{
    struct ccl_stmt *body =
        (struct ccl_stmt *)ccl_lower_stmt(lowering, ccl_cursor_find(cursor, CXCursor_CompoundStmt));
    bool has_value = body && body->n_children && body->children[body->n_children - 1]->kind == CCL_STMT_EXPR;
    ccl_expr value = has_value ? ccl_build_value(lowering, body->children[--body->n_children]->expr)
                               : ccl_build_int(lowering, &ccl_type_void, 0);
    struct ccl_expr *expr =
        ccl_build(lowering, CCL_EXPR_STATEMENTS, value->type, ccl_cursor_span(lowering, cursor), 1, &value);

    expr->body = body;
    return expr;
}

static ccl_expr lower_leaf(struct ccl_lowering *lowering, CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr:
        return lower_name(lowering, cursor);
    case CXCursor_MemberRefExpr:
        return lower_member(lowering, cursor);
    case CXCursor_CallExpr:
        return ccl_lower_call(lowering, cursor);
    case CXCursor_InitListExpr:
        return ccl_lower_init_list(lowering, cursor);
    case CXCursor_LambdaExpr:
        return ccl_lower_lambda(lowering, cursor);
    case CXCursor_CXXThisExpr:
        return ccl_lower_this(lowering);
    case CXCursor_StmtExpr:
        return lower_statement_expression(lowering, cursor);
    case CXCursor_CXXNullPtrLiteralExpr:
    case CXCursor_GNUNullExpr:
        return ccl_build_int(lowering, ccl_type_of(lowering, cursor), 0);
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_StringLiteral:
    case CXCursor_UnaryExpr: /* sizeof does not evaluate its operand */
    case CXCursor_SizeOfPackExpr:
        return constant_or_unknown(lowering, cursor);
    default:
        return NULL;
    }
}

static ccl_expr lower_node(struct ccl_lowering *lowering, CXCursor cursor)
{
    if (ccl_type_of(lowering, cursor)->is_invalid) {
        ccl_scope_spoil(lowering, ccl_cursor_span(lowering, cursor),
                        "it uses something whose declaration is invalid");
        return lower_unknown(lowering, cursor, "code with an error");
    }
    ccl_expr leaf = lower_leaf(lowering, cursor);

    if (leaf)
        return leaf;
    struct ccl_children operands = ccl_cursor_operands(lowering, cursor);
    enum CXCursorKind kind = cursor.kind;

    if (operands.n == 0)
        return constant_or_unknown(lowering, cursor);
    if (kind == CXCursor_ParenExpr)
        return ccl_lower(lowering, operands.at[0]);
    if (kind == CXCursor_ArraySubscriptExpr && operands.n == 2)
        return lower_subscript(lowering, cursor, operands);
    if (kind == CXCursor_UnaryOperator)
        return lower_unary(lowering, cursor, operands.at[0]);
    if ((kind == CXCursor_BinaryOperator || kind == CXCursor_CompoundAssignOperator) && operands.n == 2)
        return lower_binary(lowering, cursor, operands);
    if (kind == CXCursor_ConditionalOperator && operands.n == 3)
        return lower_conditional(lowering, cursor, operands);
    if ((kind == CXCursor_UnexposedExpr && operands.n == 1) || kind == CXCursor_CStyleCastExpr ||
        kind == CXCursor_CompoundLiteralExpr ||
        (kind >= CXCursor_CXXStaticCastExpr && kind <= CXCursor_CXXFunctionalCastExpr))
        return lower_cast(lowering, cursor, operands.at[operands.n - 1]);
    if (kind == CXCursor_CXXNewExpr || kind == CXCursor_CXXDeleteExpr)
        return lower_unknown(lowering, cursor, kind == CXCursor_CXXNewExpr ? "new" : "delete");
    return lower_unknown(lowering, cursor, "an expression of a kind we do not model");
}

ccl_expr ccl_lower(struct ccl_lowering *lowering, CXCursor cursor)
{
    if (!ccl_scope_enter(lowering))
        return ccl_build_int(lowering, &ccl_type_int, 0);
    ccl_expr expr = lower_node(lowering, cursor);

    lowering->scope->depth--;
    if (!ccl_expr_is_place(expr) || expr->is_volatile ||
        !clang_isVolatileQualifiedType(clang_getCanonicalType(clang_getCursorType(cursor))))
        return expr;
    struct ccl_expr *place = ccl_arena_copy(lowering->arena, expr, sizeof *expr);

    place->is_volatile = true;
    return place;
}

ccl_expr ccl_lower_value(struct ccl_lowering *lowering, CXCursor cursor)
{
    return ccl_build_value(lowering, ccl_lower(lowering, cursor));
}
