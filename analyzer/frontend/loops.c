/* Every form of loop, as a block that sets up and then runs the model's one kind. */
#include "analyzer/frontend/lowering.h"

static void add(GPtrArray *statements, const struct ccl_stmt *stmt)
{
    if (stmt)
        g_ptr_array_add(statements, (gpointer)stmt);
}

static bool follows_parenthesis(struct ccl_lowering *lowering, CXCursor loop, CXCursor part)
{
    const char *start = ccl_location_text(lowering, clang_getCursorLocation(loop));
    const char *text = ccl_location_text(lowering, clang_getRangeStart(clang_getCursorExtent(part)));

    return text > start && text <= start + strcspn(start, ";");
}

/* A "for" shows only the parts that it has, so the condition is told by its type. */
static void lower_header(struct ccl_lowering *lowering, CXCursor cursor, struct ccl_children parts,
                         struct ccl_stmt *loop, GPtrArray *statements)
{
    CXCursor variable = clang_getNullCursor();
    bool is_complete = cursor.kind == CXCursor_ForStmt && parts.n == 3 &&
                       parts.at[0].kind != CXCursor_VarDecl && parts.at[1].kind != CXCursor_VarDecl;

    for (unsigned i = 0; i < parts.n; i++) {
        CXCursor part = parts.at[i];
        const struct ccl_type *type = ccl_type_of(lowering, part);
        bool is_condition =
            is_complete ? i == 1
                        : cursor.kind != CXCursor_ForStmt || type->kind == CCL_TYPE_BOOL || type->is_invalid;

        if (part.kind == CXCursor_VarDecl)
            variable = part;
        else if (is_condition && !loop->expr)
            loop->expr = ccl_lower_condition(lowering, variable, part);
        else if (i == 0 && (parts.n > 1 || part.kind == CXCursor_DeclStmt ||
                            follows_parenthesis(lowering, cursor, part)))
            add(statements, ccl_lower_stmt(lowering, part));
        else
            loop->step = ccl_lower(lowering, part);
    }
}

/* Declare the hidden variable that the initializer of "user" refers to, and those that it needs in turn. */
static ccl_expr declare_hidden(struct ccl_lowering *lowering, CXCursor user, GPtrArray *statements)
{
    CXCursor hidden = clang_getCursorReferenced(
        ccl_cursor_find(clang_Cursor_getVarDeclInitializer(user), CXCursor_DeclRefExpr));

    if (hidden.kind != CXCursor_VarDecl)
        return NULL;
    if (g_str_has_prefix(ccl_cursor_name(lowering, hidden), "__begin"))
        declare_hidden(lowering, hidden, statements);
    const struct ccl_stmt *declaration = ccl_lower_declaration(lowering, hidden);

    add(statements, declaration);
    return ccl_build_variable(lowering, declaration->variable, declaration->span);
}

struct increment {
    struct ccl_lowering *lowering;
    CXCursor method;
};

static enum CXVisitorResult find_increment(CXCursor method, CXClientData data)
{
    struct increment *increment = data;

    if (method.kind == CXCursor_CXXMethod && clang_Cursor_getNumArguments(method) == 0 &&
        g_str_equal(ccl_cursor_name(increment->lowering, method), "operator++"))
        increment->method = method;
    return CXVisit_Continue;
}

/* libclang hides "++iterator", so the operator is looked up. */
static ccl_expr advance(struct ccl_lowering *lowering, ccl_expr iterator, CXType type)
{
    if (iterator->type->kind == CCL_TYPE_POINTER)
        return ccl_build_assign(lowering, CCL_OP_ADD, iterator, ccl_build_int(lowering, &ccl_type_int, 1));
    struct increment increment = {lowering, clang_getNullCursor()};
#if CCL_CLANG_MAJOR >= 21
    clang_visitCXXMethods(type, find_increment, &increment);
#else
    struct ccl_children members = ccl_cursor_children(lowering, clang_getTypeDeclaration(type));

    for (unsigned i = 0; i < members.n; i++)
        find_increment(members.at[i], &increment);
#endif
    ccl_expr address = ccl_build_address(lowering, iterator);

    if (clang_Cursor_isNull(increment.method) || ccl_cursor_is_library(increment.method))
        return ccl_build_intrinsic(lowering, CCL_INTRINSIC_EXTERNAL, "operator++", &ccl_type_void,
                                   iterator->span, 1, &address);
    return ccl_lower_user_call(lowering, &(struct ccl_call_site){.callee = increment.method,
                                                                 .span = iterator->span,
                                                                 .type = &ccl_type_void,
                                                                 .object = iterator});
}

/* The end is hidden too. It is known for an array; otherwise the loop runs an unknown number of times. */
static ccl_expr is_before_end(struct ccl_lowering *lowering, ccl_expr iterator, GPtrArray *statements)
{
    const struct ccl_stmt *first = statements->pdata[0];
    ccl_expr range = ccl_build_variable(lowering, first->variable, first->span);

    if (range->type->kind != CCL_TYPE_ARRAY)
        return ccl_build_intrinsic(lowering, CCL_INTRINSIC_PURE, "the end of a range", &ccl_type_bool,
                                   first->span, 0, NULL);
    ccl_expr end = ccl_build_address(lowering, ccl_build_member(lowering, range, range->type->size_bytes,
                                                                range->type->element, first->span));

    return ccl_build_binary(lowering, CCL_OP_LT, &ccl_type_bool, ccl_build_value(lowering, iterator), end);
}

static void lower_range(struct ccl_lowering *lowering, struct ccl_children children, struct ccl_stmt *loop,
                        GPtrArray *statements)
{
    CXCursor variable = children.at[0];

    for (unsigned i = 0; i + 1 < children.n && !clang_isDeclaration(variable.kind); i++)
        variable = children.at[i];
    ccl_expr iterator = declare_hidden(lowering, variable, statements);
    GPtrArray *body = g_ptr_array_new();

    if (iterator) {
        CXCursor use = ccl_cursor_find(clang_Cursor_getVarDeclInitializer(variable), CXCursor_DeclRefExpr);

        loop->expr = is_before_end(lowering, iterator, statements);
        loop->step = advance(lowering, iterator, clang_getCanonicalType(clang_getCursorType(use)));
    } else {
        ccl_scope_spoil(lowering, loop->span, "we cannot follow this range");
    }
    add(body, ccl_lower_declaration(lowering, variable));
    add(body, ccl_lower_stmt(lowering, children.at[children.n - 1]));
    loop->body = ccl_build_block(lowering, loop->span, body);
}

const struct ccl_stmt *ccl_lower_loop(struct ccl_lowering *lowering, CXCursor cursor)
{
    struct ccl_children children = ccl_cursor_children(lowering, cursor);
    struct ccl_stmt *loop = ccl_build_stmt(lowering, CCL_STMT_LOOP, ccl_cursor_span(lowering, cursor), NULL);

    if (!children.n)
        return NULL;
    GPtrArray *statements = g_ptr_array_new();

    if (cursor.kind == CXCursor_CXXForRangeStmt) {
        lower_range(lowering, children, loop, statements);
    } else if (cursor.kind == CXCursor_DoStmt) {
        loop->runs_body_first = true;
        loop->body = ccl_lower_stmt(lowering, children.at[0]);
        loop->expr = ccl_lower_value(lowering, children.at[children.n - 1]);
    } else {
        lower_header(lowering, cursor, (struct ccl_children){children.at, children.n - 1}, loop, statements);
        loop->body = ccl_lower_stmt(lowering, children.at[children.n - 1]);
    }
    add(statements, loop);
    return ccl_build_block(lowering, loop->span, statements);
}
