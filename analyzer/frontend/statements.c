/* Statements other than loops and inline assembly. */
#include "analyzer/frontend/lowering.h"

/* Clang drops a statement with an error. In host code, forget the variable that such a line may have set. */
static void forget_dropped(struct ccl_lowering *lowering, struct ccl_span gap, GPtrArray *statements)
{
    for (const struct ccl_error *error; gap.begin < gap.end && (error = ccl_errors_find(lowering, gap));) {
        struct ccl_span line = ccl_source_line(gap.source, ccl_span_position(error->span).line);
        const char *text = gap.source->text + MAX(line.begin, gap.begin);

        text += strspn(text, " \t;{");
        g_autofree char *name = g_strndup(text, strcspn(text, " \t.[=+-*/(\r\n"));
        const struct ccl_variable *variable = g_hash_table_lookup(lowering->scope->by_name, name);
        ccl_expr address =
            variable ? ccl_build_address(lowering, ccl_build_variable(lowering, variable, line)) : NULL;

        if (address)
            g_ptr_array_add(
                statements,
                ccl_build_stmt(lowering, CCL_STMT_EXPR, line,
                               ccl_build_intrinsic(lowering, CCL_INTRINSIC_EXTERNAL, "code with an error",
                                                   &ccl_type_void, line, 1, &address)));
        gap.begin = line.end + 1;
    }
}

/* Add a statement, with the labels before it as statements of their own. */
static void add_stmt(struct ccl_lowering *lowering, CXCursor cursor, GPtrArray *statements)
{
    while (cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt ||
           cursor.kind == CXCursor_LabelStmt) {
        struct ccl_children children = ccl_cursor_children(lowering, cursor);
        struct ccl_stmt *label = ccl_build_stmt(
            lowering, cursor.kind == CXCursor_LabelStmt ? CCL_STMT_LABEL : CCL_STMT_CASE,
            ccl_location_span(lowering, clang_getCursorLocation(cursor)),
            cursor.kind == CXCursor_CaseStmt ? ccl_lower_value(lowering, children.at[0]) : NULL);

        if (cursor.kind == CXCursor_LabelStmt)
            g_hash_table_insert(lowering->scope->labels,
                                (gpointer)(label->label = ccl_cursor_name(lowering, cursor)), label);
        g_ptr_array_add(statements, label);
        cursor = children.at[children.n - 1];
    }
    const struct ccl_stmt *stmt = clang_isDeclaration(cursor.kind) ? ccl_lower_declaration(lowering, cursor)
                                                                   : ccl_lower_stmt(lowering, cursor);

    if (stmt)
        g_ptr_array_add(statements, (gpointer)stmt);
}

static struct ccl_stmt *lower_block(struct ccl_lowering *lowering, CXCursor cursor)
{
    struct ccl_children children = ccl_cursor_children(lowering, cursor);
    struct ccl_span span = ccl_cursor_span(lowering, cursor), gap = span;
    GPtrArray *statements = g_ptr_array_new();
    bool may_have_gaps = !lowering->scope->is_device && ccl_errors_find(lowering, span);

    for (unsigned i = 0; i < children.n; i++) {
        struct ccl_span next =
            may_have_gaps ? ccl_cursor_span(lowering, children.at[i]) : (struct ccl_span){0};

        if (next.source && next.source == span.source) {
            gap.end = next.begin - (next.begin > 0);
            forget_dropped(lowering, gap, statements);
            gap.begin = next.end;
        }
        add_stmt(lowering, children.at[i], statements);
    }
    gap.end = span.end;
    if (may_have_gaps)
        forget_dropped(lowering, gap, statements);
    return ccl_build_block(lowering, span, statements);
}

ccl_expr ccl_lower_condition(struct ccl_lowering *lowering, CXCursor variable, CXCursor cursor)
{
    const struct ccl_stmt *declaration =
        clang_Cursor_isNull(variable) ? NULL : ccl_lower_declaration(lowering, variable);
    ccl_expr value = ccl_lower_value(lowering, cursor);

    if (!declaration)
        return value;
    struct ccl_expr *expr = ccl_build(lowering, CCL_EXPR_STATEMENTS, value->type, value->span, 1, &value);

    expr->body = declaration;
    return expr;
}

/* The children of "if" and "switch" are unlabelled. Before the condition come declarations and other set-up.
 */
static unsigned find_condition(struct ccl_lowering *lowering, CXCursor cursor, struct ccl_children children)
{
    if (cursor.kind == CXCursor_SwitchStmt)
        return children.n - 2;
    unsigned index = MAX(children.n, 3) - 3;
    const struct ccl_type *type = ccl_type_of(lowering, children.at[index]);

    return index + (children.n > 2 && (!clang_isExpression(children.at[index].kind) ||
                                       (type->kind != CCL_TYPE_BOOL && !type->is_invalid)));
}

static const struct ccl_stmt *lower_branch(struct ccl_lowering *lowering, CXCursor cursor)
{
    struct ccl_children children = ccl_cursor_children(lowering, cursor);
    struct ccl_span span = ccl_cursor_span(lowering, cursor);

    if (children.n < 2)
        return NULL;
    unsigned index = find_condition(lowering, cursor, children);
    GPtrArray *statements = g_ptr_array_new();

    for (unsigned i = 0; i < index; i++)
        add_stmt(lowering, children.at[i], statements);
    struct ccl_stmt *branch =
        ccl_build_stmt(lowering, CCL_STMT_IF, span, ccl_lower_value(lowering, children.at[index]));

    if (cursor.kind == CXCursor_SwitchStmt) {
        const struct ccl_stmt *cases = ccl_lower_stmt(lowering, children.at[index + 1]);

        branch->kind = CCL_STMT_SWITCH;
        branch->children = cases ? cases->children : NULL;
        branch->n_children = cases ? cases->n_children : 0;
    } else {
        branch->body = ccl_lower_stmt(lowering, children.at[index + 1]);
        branch->otherwise = index + 2 < children.n ? ccl_lower_stmt(lowering, children.at[index + 2]) : NULL;
    }
    g_ptr_array_add(statements, branch);
    const struct ccl_stmt *block = ccl_build_block(lowering, span, statements);

    return index ? block : branch;
}

static const struct ccl_stmt *lower_return(struct ccl_lowering *lowering, CXCursor cursor)
{
    struct ccl_children operands = ccl_cursor_operands(lowering, cursor);
    ccl_expr value = operands.n ? ccl_build_initial(lowering, ccl_lower(lowering, operands.at[0]),
                                                    lowering->scope->function->result)
                                : NULL;

    return ccl_build_stmt(lowering, CCL_STMT_RETURN, ccl_cursor_span(lowering, cursor), value);
}

static const struct ccl_stmt *lower_goto(struct ccl_lowering *lowering, CXCursor cursor)
{
    struct ccl_stmt *stmt = ccl_build_stmt(lowering, CCL_STMT_GOTO, ccl_cursor_span(lowering, cursor), NULL);

    stmt->label = ccl_cursor_name(lowering, ccl_cursor_find(cursor, CXCursor_LabelRef));
    struct ccl_stmt *label = g_hash_table_lookup(lowering->scope->labels, stmt->label);

    if (label)
        label->is_jumped_back_to = true;
    return stmt;
}

/* Attributes such as "#pragma unroll" wrap their statement; of a "try", only the first part matters. */
static const struct ccl_stmt *lower_wrapped(struct ccl_lowering *lowering, CXCursor cursor)
{
    struct ccl_children children = ccl_cursor_children(lowering, cursor);

    return children.n ? ccl_lower_stmt(lowering,
                                       children.at[cursor.kind == CXCursor_CXXTryStmt ? 0 : children.n - 1])
                      : NULL;
}

static const struct ccl_stmt *lower_labelled(struct ccl_lowering *lowering, CXCursor cursor)
{
    GPtrArray *statements = g_ptr_array_new();

    add_stmt(lowering, cursor, statements);
    return ccl_build_block(lowering, ccl_cursor_span(lowering, cursor), statements);
}

static const struct ccl_stmt *lower_node(struct ccl_lowering *lowering, CXCursor cursor)
{
    if (clang_isExpression(cursor.kind))
        return ccl_build_stmt(lowering, CCL_STMT_EXPR, ccl_cursor_span(lowering, cursor),
                              ccl_lower(lowering, cursor));
    switch (cursor.kind) {
    case CXCursor_CompoundStmt:
    case CXCursor_DeclStmt:
        return lower_block(lowering, cursor);
    case CXCursor_IfStmt:
    case CXCursor_SwitchStmt:
        return lower_branch(lowering, cursor);
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
    case CXCursor_CXXForRangeStmt:
        return ccl_lower_loop(lowering, cursor);
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
    case CXCursor_LabelStmt:
        return lower_labelled(lowering, cursor);
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
        return ccl_build_stmt(lowering,
                              cursor.kind == CXCursor_BreakStmt ? CCL_STMT_BREAK : CCL_STMT_CONTINUE,
                              ccl_cursor_span(lowering, cursor), NULL);
    case CXCursor_ReturnStmt:
        return lower_return(lowering, cursor);
    case CXCursor_GotoStmt:
        return lower_goto(lowering, cursor);
    case CXCursor_GCCAsmStmt:
        return ccl_lower_assembly(lowering, cursor);
    case CXCursor_UnexposedStmt:
    case CXCursor_CXXTryStmt:
        return lower_wrapped(lowering, cursor);
    case CXCursor_NullStmt:
        return NULL;
    default:
        ccl_scope_spoil(lowering, ccl_cursor_span(lowering, cursor),
                        "we do not model this kind of statement");
        return NULL;
    }
}

const struct ccl_stmt *ccl_lower_stmt(struct ccl_lowering *lowering, CXCursor cursor)
{
    if (!ccl_scope_enter(lowering))
        return NULL;
    const struct ccl_stmt *stmt = lower_node(lowering, cursor);

    lowering->scope->depth--;
    return stmt;
}
