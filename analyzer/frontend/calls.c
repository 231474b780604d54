/* Calls, constructions and launches. */
#include "analyzer/frontend/lowering.h"

/* A default argument shows as an empty node with no location. */
static ccl_expr lower_argument(struct ccl_lowering *lowering, CXCursor argument, CXCursor callee,
                               int parameter)
{
    if (argument.kind == CXCursor_UnexposedExpr && clang_Range_isNull(clang_getCursorExtent(argument))) {
        ccl_expr constant = ccl_lower_constant(lowering, argument);
        CXCursor value =
            constant ? clang_getNullCursor()
                     : ccl_cursor_default_value(lowering, clang_Cursor_getArgument(callee, parameter));

        if (constant || !clang_Cursor_isNull(value))
            return constant ? constant : ccl_lower(lowering, value);
    }
    return ccl_lower(lowering, argument);
}

static ccl_expr lower_object(struct ccl_lowering *lowering, CXCursor call, struct ccl_span span)
{
    struct ccl_children operands = ccl_cursor_operands(lowering, call);
    CXCursor member =
        operands.n ? ccl_cursor_find(operands.at[0], CXCursor_MemberRefExpr) : clang_getNullCursor();

    operands = clang_Cursor_isNull(member) ? (struct ccl_children){0} : ccl_cursor_operands(lowering, member);
    ccl_expr object = operands.n ? ccl_lower(lowering, operands.at[0]) : ccl_lower_this(lowering);

    if (object->type->kind != CCL_TYPE_POINTER)
        return object;
    return ccl_build_deref(lowering, ccl_build_value(lowering, object), object->type->element, span);
}

static struct ccl_call_site read_site(struct ccl_lowering *lowering, CXCursor call, CXCursor callee)
{
    CXType signature = clang_getCanonicalType(clang_getCursorType(callee));
    struct ccl_call_site site = {call,
                                 callee,
                                 ccl_cursor_name(lowering, callee),
                                 ccl_cursor_span(lowering, call),
                                 ccl_lower_type(lowering, clang_getResultType(signature)),
                                 NULL,
                                 NULL,
                                 NULL,
                                 0};
    int n_given = MAX(clang_Cursor_getNumArguments(call), 0), n_declared = clang_getNumArgTypes(signature);
    bool is_method = callee.kind == CXCursor_CXXMethod || callee.kind == CXCursor_ConversionFunction;
    int first = is_method && n_given == n_declared + 1 && g_str_has_prefix(site.name, "operator");

    if (!site.type->is_reference)
        site.type = ccl_type_of(lowering, call);
    if (is_method && !clang_CXXMethod_isStatic(callee))
        site.object = first ? ccl_lower(lowering, clang_Cursor_getArgument(call, 0))
                            : lower_object(lowering, call, site.span);
    site.n_arguments = n_given - first;
    ccl_expr *arguments = CCL_NEW_N(lowering->scratch, ccl_expr, site.n_arguments);
    const struct ccl_type **types = CCL_NEW_N(lowering->scratch, const struct ccl_type *, site.n_arguments);

    for (int i = 0; i < (int)site.n_arguments; i++) {
        arguments[i] = lower_argument(lowering, clang_Cursor_getArgument(call, first + i), callee, i);
        types[i] =
            i < n_declared ? ccl_lower_type(lowering, clang_getArgType(signature, i)) : arguments[i]->type;
        if (types[i]->kind == CCL_TYPE_ARRAY)
            types[i] = ccl_type_pointer_to(lowering->arena, types[i]->element);
    }
    site.arguments = arguments;
    site.parameter_types = types;
    return site;
}

static void add_arguments(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                          GPtrArray *operands)
{
    for (unsigned i = 0; i < site->n_arguments; i++)
        g_ptr_array_add(operands,
                        (gpointer)ccl_build_initial(lowering, site->arguments[i], site->parameter_types[i]));
}

ccl_expr ccl_lower_user_call(struct ccl_lowering *lowering, const struct ccl_call_site *site)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();

    if (site->object)
        g_ptr_array_add(operands, (gpointer)ccl_build_address(lowering, site->object));
    add_arguments(lowering, site, operands);
    struct ccl_expr *call =
        ccl_build(lowering, site->callee.kind == CXCursor_Constructor ? CCL_EXPR_CONSTRUCT : CCL_EXPR_CALL,
                  site->type, site->span, operands->len, (const ccl_expr *)operands->pdata);

    call->function = ccl_lower_function(lowering, site->callee);
    return call;
}

static ccl_expr lower_launch(struct ccl_lowering *lowering, CXCursor call, CXCursor configuration)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    CXCursor kernel = clang_getCursorReferenced(call);

    g_ptr_array_add(operands, (gpointer)ccl_lower_value(lowering, ccl_cursor_operands(lowering, call).at[0]));
    /* A configuration ends in the grid, the block, the shared bytes and the stream. */
    for (int end = clang_Cursor_getNumArguments(configuration) - 1,
             i = end - (CCL_LAUNCH_ARGUMENTS - CCL_LAUNCH_GRID);
         i < end; i++)
        g_ptr_array_add(operands,
                        (gpointer)ccl_lower_value(lowering, clang_Cursor_getArgument(configuration, i)));
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++)
        g_ptr_array_add(
            operands, (gpointer)ccl_build_value(
                          lowering, lower_argument(lowering, clang_Cursor_getArgument(call, i), kernel, i)));
    return ccl_build(lowering, CCL_EXPR_LAUNCH, &ccl_type_void, ccl_cursor_span(lowering, call),
                     operands->len, (const ccl_expr *)operands->pdata);
}

static ccl_expr lower_unresolved(struct ccl_lowering *lowering, CXCursor call, const char *name)
{
    struct ccl_children children = ccl_cursor_operands(lowering, call);
    ccl_expr *operands = CCL_NEW_N(lowering->scratch, ccl_expr, children.n);

    for (unsigned i = 0; i < children.n; i++)
        operands[i] = ccl_lower_value(lowering, children.at[i]);
    return ccl_build_intrinsic(lowering, CCL_INTRINSIC_EXTERNAL, name, ccl_type_of(lowering, call),
                               ccl_cursor_span(lowering, call), children.n, operands);
}

/* An argument for a reference goes by address. */
static ccl_expr lower_indirect(struct ccl_lowering *lowering, CXCursor call)
{
    struct ccl_children children = ccl_cursor_operands(lowering, call);
    CXType signature = children.n
                           ? clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(children.at[0])))
                           : (CXType){0};
    ccl_expr *operands = CCL_NEW_N(lowering->scratch, ccl_expr, children.n);

    if (clang_getNumArgTypes(signature) + 1 != (int)children.n || !children.n)
        return lower_unresolved(lowering, call, "an unknown function");
    operands[0] = ccl_lower_value(lowering, children.at[0]);
    for (unsigned i = 1; i < children.n; i++)
        operands[i] = ccl_build_initial(lowering, ccl_lower(lowering, children.at[i]),
                                        ccl_lower_type(lowering, clang_getArgType(signature, i - 1)));
    return ccl_build_intrinsic(lowering, CCL_INTRINSIC_EXTERNAL, CCL_INDIRECT_CALL,
                               ccl_type_of(lowering, call), ccl_cursor_span(lowering, call), children.n,
                               operands);
}

/* Copies that the compiler or a library writes move the whole object at once. */
static ccl_expr lower_plain_copy(struct ccl_lowering *lowering, const struct ccl_call_site *site)
{
    CXCursor callee = site->callee;

    if (!site->n_arguments || (!clang_CXXMethod_isDefaulted(callee) && !ccl_cursor_is_library(callee)))
        return NULL;
    if (clang_CXXConstructor_isCopyConstructor(callee) || clang_CXXConstructor_isMoveConstructor(callee))
        return ccl_build_value(lowering, site->arguments[0]);
    if (clang_CXXMethod_isCopyAssignmentOperator(callee) || clang_CXXMethod_isMoveAssignmentOperator(callee))
        return ccl_build_assign(lowering, CCL_OP_NONE, site->object, site->arguments[0]);
    return NULL;
}

static bool has_constant_arguments(const struct ccl_call_site *site)
{
    for (unsigned i = 0; i < site->n_arguments; i++)
        if (site->arguments[i]->kind != CCL_EXPR_INT && site->arguments[i]->kind != CCL_EXPR_REAL)
            return false;
    return !site->object || site->object->kind == CCL_EXPR_VARIABLE;
}

/* A function given as a template argument shows only below the parameter's name. */
static CXCursor callee_of(struct ccl_lowering *lowering, CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);

    for (CXCursor part = call; !ccl_cursor_is_function(callee);) {
        struct ccl_children operands = ccl_cursor_operands(lowering, part);

        if (!operands.n || (operands.n > 1 && !clang_equalCursors(part, call)) ||
            operands.at[0].kind == CXCursor_CallExpr)
            break;
        part = operands.at[0];
        callee = part.kind == CXCursor_DeclRefExpr ? clang_getCursorReferenced(part) : callee;
    }
    return callee;
}

ccl_expr ccl_lower_call(struct ccl_lowering *lowering, CXCursor call)
{
    CXCursor configuration = ccl_launch_configuration(call), callee = callee_of(lowering, call);

    if (!clang_Cursor_isNull(configuration))
        return lower_launch(lowering, call, configuration);
    if (!ccl_cursor_is_function(callee))
        return lower_indirect(lowering, call);
    if (clang_CXXMethod_isVirtual(callee))
        return lower_unresolved(lowering, call, ccl_cursor_name(lowering, callee));
    if (ccl_cursor_has_child(callee, CXCursor_CUDAGlobalAttr)) /* a launch in a form that we do not know */
        return lower_unresolved(lowering, call, ccl_cursor_name(lowering, callee));
    struct ccl_call_site site = read_site(lowering, call, callee);
    ccl_expr expr = lower_plain_copy(lowering, &site);

    if (!expr && has_constant_arguments(&site))
        expr = ccl_lower_constant(lowering, call);
    if (!expr)
        expr = ccl_cursor_is_library(callee) ? ccl_lower_library_call(lowering, &site)
                                             : ccl_lower_user_call(lowering, &site);
    return expr->type->is_reference ? ccl_build_deref(lowering, expr, expr->type->element, site.span) : expr;
}
