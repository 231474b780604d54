/* Variables of every kind: locals, globals, structured bindings and the captures of lambdas. */
#include "analyzer/frontend/lowering.h"

struct ccl_variable *ccl_scope_add_local(struct ccl_lowering *lowering, const char *name,
                                         const struct ccl_type *type)
{
    struct ccl_variable *variable = CCL_NEW(lowering->arena, struct ccl_variable);

    *variable =
        (struct ccl_variable){.name = name, .type = type, .index = lowering->scope->function->n_locals++};
    g_hash_table_insert(lowering->scope->by_name, (gpointer)name, variable);
    return variable;
}

static enum ccl_space space_of(const struct ccl_lowering *lowering, CXCursor declaration)
{
    if (ccl_cursor_has_child(declaration, CXCursor_CUDASharedAttr))
        return CCL_SPACE_SHARED;
    if (ccl_cursor_has_child(declaration, CXCursor_CUDAConstantAttr))
        return CCL_SPACE_CONSTANT;
    bool is_device_static =
        lowering->scope->is_device && ccl_cursor_is_function(clang_getCursorSemanticParent(declaration)) &&
        !clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(declaration)));

    return is_device_static || ccl_cursor_has_child(declaration, CXCursor_CUDADeviceAttr) ? CCL_SPACE_GLOBAL
                                                                                          : CCL_SPACE_HOST;
}

static const struct ccl_variable *lower_global(struct ccl_lowering *lowering, CXCursor declaration)
{
    struct ccl_variable *variable = ccl_cursor_lookup(lowering->globals, declaration);

    if (variable)
        return variable;
    variable = CCL_NEW(lowering->arena, struct ccl_variable);
    *variable = (struct ccl_variable){.name = ccl_cursor_name(lowering, declaration),
                                      .type = ccl_type_of(lowering, declaration),
                                      .span = ccl_cursor_span(lowering, declaration),
                                      .space = space_of(lowering, declaration)};
    ccl_cursor_insert(lowering->globals, declaration, variable);
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    bool is_fixed = clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(declaration))) ||
                    (variable->type->kind != CCL_TYPE_ARRAY &&
                     !ccl_cursor_lookup(lowering->changed_globals, declaration));
    bool is_local_static = ccl_cursor_is_function(clang_getCursorSemanticParent(declaration));

    if (variable->space == CCL_SPACE_HOST && is_fixed && !clang_Cursor_isNull(initializer) &&
        !ccl_cursor_is_library(declaration) &&
        (!is_local_static || clang_Cursor_isNull(ccl_cursor_find(initializer, CXCursor_DeclRefExpr))))
        variable->fixed_value = ccl_build_initial(lowering, ccl_lower(lowering, initializer), variable->type);
    return variable;
}

/* A parameter written as an array is a pointer. */
static const struct ccl_type *declared_type(struct ccl_lowering *lowering, CXCursor declaration)
{
    const struct ccl_type *type = ccl_type_of(lowering, declaration);

    if (declaration.kind == CXCursor_ParmDecl && type->kind == CCL_TYPE_ARRAY)
        return ccl_type_pointer_to(lowering->arena, type->element);
    return type;
}

const struct ccl_variable *ccl_lower_variable(struct ccl_lowering *lowering, CXCursor declaration)
{
    if (clang_isInvalidDeclaration(declaration))
        ccl_scope_spoil(lowering, ccl_cursor_span(lowering, declaration),
                        ccl_arena_printf(lowering->arena, "the declaration of `%s` is invalid",
                                         ccl_cursor_name(lowering, declaration)));
    if (declaration.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1)
        return lower_global(lowering, declaration);
    struct ccl_variable *variable = ccl_scope_add_local(lowering, ccl_cursor_name(lowering, declaration),
                                                        declared_type(lowering, declaration));

    variable->span = ccl_cursor_span(lowering, declaration);
    variable->is_restrict =
        clang_isRestrictQualifiedType(clang_getCanonicalType(clang_getCursorType(declaration)));
    ccl_cursor_insert(lowering->scope->locals, declaration, variable);
    return variable;
}

static const struct ccl_stmt *declare(struct ccl_lowering *lowering, const struct ccl_variable *variable,
                                      ccl_expr value)
{
    struct ccl_stmt *stmt = ccl_build_stmt(lowering, CCL_STMT_DECLARE, variable->span,
                                           value ? ccl_build_initial(lowering, value, variable->type) : NULL);

    stmt->variable = variable;
    return stmt;
}

/* Each name of "auto [a, b] = ..." is a reference into the hidden whole. */
static ccl_expr bound_part(struct ccl_lowering *lowering, ccl_expr whole, unsigned index,
                           const struct ccl_type *type)
{
    if (whole->type->kind == CCL_TYPE_ARRAY)
        return ccl_build_member(lowering, whole, index * type->size_bytes, type, whole->span);
    for (unsigned i = 0; i < whole->type->n_fields; i++) {
        const struct ccl_field *field = &whole->type->fields[i];

        if (*field->name && index-- == 0 && field->type == type)
            return ccl_build_member(lowering, whole, field->offset_bytes, type, whole->span);
    }
    ccl_expr value = ccl_build_value(lowering, whole);

    return ccl_build_intrinsic(lowering, CCL_INTRINSIC_PURE, "a structured binding", type, whole->span, 1,
                               &value);
}

static const struct ccl_stmt *lower_bindings(struct ccl_lowering *lowering, CXCursor declaration)
{
    struct ccl_children children = ccl_cursor_children(lowering, declaration),
                        operands = ccl_cursor_operands(lowering, declaration);
    struct ccl_span span = ccl_cursor_span(lowering, declaration);
    const struct ccl_variable *whole =
        ccl_scope_add_local(lowering, "bindings", ccl_type_of(lowering, declaration));
    GPtrArray *statements = g_ptr_array_new();

    g_ptr_array_add(statements,
                    (gpointer)declare(lowering, whole,
                                      operands.n ? ccl_lower(lowering, operands.at[operands.n - 1]) : NULL));
    for (unsigned i = 0, index = 0; i < children.n; i++) {
        if (children.at[i].kind != CXCursor_UnexposedDecl)
            continue;
        const struct ccl_type *type = ccl_type_of(lowering, children.at[i]);
        struct ccl_type *reference = (struct ccl_type *)ccl_type_pointer_to(lowering->arena, type);
        const struct ccl_variable *name =
            ccl_scope_add_local(lowering, ccl_cursor_name(lowering, children.at[i]), reference);

        reference->is_reference = true;
        ccl_cursor_insert(lowering->scope->locals, children.at[i], name);
        g_ptr_array_add(statements,
                        (gpointer)declare(
                            lowering, name,
                            bound_part(lowering, ccl_build_variable(lowering, whole, span), index++, type)));
    }
    return ccl_build_block(lowering, span, statements);
}

static bool has_destructor(struct ccl_lowering *lowering, CXType type)
{
    CXCursor record = clang_getTypeDeclaration(clang_getCanonicalType(type));
    CXCursor pattern = clang_getSpecializedCursorTemplate(record);

    if (!clang_isDeclaration(record.kind) || ccl_cursor_is_library(record))
        return false;
    struct ccl_children members =
        ccl_cursor_children(lowering, clang_Cursor_isNull(pattern) ? record : pattern);

    for (const CXCursor *member = members.at; member < members.at + members.n; member++)
        if (member->kind == CXCursor_Destructor &&
            ccl_cursor_children(lowering,
                                ccl_cursor_find(clang_getCursorDefinition(*member), CXCursor_CompoundStmt))
                .n)
            return true;
    return false;
}

/* Destructors are not followed, so the object counts as handed to code that is out of view. */
static const struct ccl_stmt *with_destructor(struct ccl_lowering *lowering,
                                              const struct ccl_stmt *declaration)
{
    const struct ccl_variable *variable = declaration->variable;
    ccl_expr object = ccl_build_value(lowering, ccl_build_variable(lowering, variable, variable->span));
    const char *name = ccl_arena_printf(lowering->arena, "~%s", variable->type->name);
    GPtrArray *statements = g_ptr_array_new();

    g_ptr_array_add(statements, (gpointer)declaration);
    g_ptr_array_add(statements,
                    ccl_build_stmt(lowering, CCL_STMT_EXPR, variable->span,
                                   ccl_build_intrinsic(lowering, CCL_INTRINSIC_EXTERNAL, name, &ccl_type_void,
                                                       variable->span, 1, &object)));
    return ccl_build_block(lowering, variable->span, statements);
}

const struct ccl_stmt *ccl_lower_declaration(struct ccl_lowering *lowering, CXCursor declaration)
{
    if (declaration.kind == CXCursor_UnexposedDecl && *ccl_cursor_name(lowering, declaration) == '[')
        return lower_bindings(lowering, declaration);
    if (declaration.kind != CXCursor_VarDecl)
        return NULL;
    const struct ccl_variable *variable = ccl_lower_variable(lowering, declaration);
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    bool has_value = variable->space == CCL_SPACE_LOCAL && !clang_Cursor_isNull(initializer);
    const struct ccl_stmt *stmt =
        declare(lowering, variable, has_value ? ccl_lower(lowering, initializer) : NULL);
    bool is_destroyed = lowering->scope->is_device && variable->space == CCL_SPACE_LOCAL &&
                        variable->type->kind == CCL_TYPE_RECORD &&
                        has_destructor(lowering, clang_getCursorType(declaration));

    return is_destroyed ? with_destructor(lowering, stmt) : stmt;
}

static ccl_expr own_this(struct ccl_lowering *lowering)
{
    return ccl_build_value(lowering,
                           ccl_build_variable(lowering, lowering->scope->this_pointer, (struct ccl_span){0}));
}

static ccl_expr closure_field(struct ccl_lowering *lowering, const struct ccl_field *field,
                              struct ccl_span span)
{
    ccl_expr closure =
        ccl_build_deref(lowering, own_this(lowering), lowering->scope->this_pointer->type->element, span);

    return ccl_build_through_reference(
        lowering, ccl_build_member(lowering, closure, field->offset_bytes, field->type, span));
}

/* The class whose method the current lambda, or nest of lambdas, is written in. */
static const struct ccl_type *enclosing_class(struct ccl_lowering *lowering)
{
    CXCursor function = lowering->scope->cursor;

    while (ccl_cursor_is_lambda(lowering, function))
        function = clang_getCursorSemanticParent(clang_getCursorSemanticParent(function));
    return ccl_type_of(lowering, clang_getCursorSemanticParent(function));
}

static bool captures_this(struct ccl_lowering *lowering, const struct ccl_field *field)
{
    const struct ccl_type *type = field->type;

    return (type->kind == CCL_TYPE_POINTER && !type->is_reference ? type->element : type) ==
           enclosing_class(lowering);
}

ccl_expr ccl_lower_this(struct ccl_lowering *lowering)
{
    const struct ccl_scope *scope = lowering->scope;
    const struct ccl_type *closure = scope->is_lambda ? scope->this_pointer->type->element : &ccl_type_void;

    if (scope->this_pointer && !scope->is_lambda)
        return own_this(lowering);
    for (const struct ccl_field *field = closure->fields; field < closure->fields + closure->n_fields;
         field++) {
        if (!captures_this(lowering, field))
            continue;
        ccl_expr place = closure_field(lowering, field, (struct ccl_span){0});

        return place->type->kind == CCL_TYPE_POINTER ? ccl_build_value(lowering, place)
                                                     : ccl_build_address(lowering, place);
    }
    return ccl_build_intrinsic(lowering, CCL_INTRINSIC_PER_THREAD, "this", &ccl_type_address,
                               (struct ccl_span){0}, 0, NULL);
}

ccl_expr ccl_lower_reference(struct ccl_lowering *lowering, CXCursor declaration, const struct ccl_type *type,
                             struct ccl_span span)
{
    const struct ccl_scope *scope = lowering->scope;
    const struct ccl_variable *variable = ccl_cursor_lookup(scope->locals, declaration);

    if (!variable && declaration.kind == CXCursor_VarDecl &&
        clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1)
        variable = ccl_lower_variable(lowering, declaration);
    if (variable)
        return ccl_build_variable(lowering, variable, span);
    const char *name = ccl_cursor_name(lowering, declaration);
    const struct ccl_type *closure = scope->is_lambda ? scope->this_pointer->type->element : &ccl_type_void;

    for (unsigned i = 0; i < closure->n_fields; i++)
        if (strcmp(closure->fields[i].name, name) == 0)
            return closure_field(lowering, &closure->fields[i], span);
    return ccl_build_intrinsic(lowering, CCL_INTRINSIC_PER_THREAD, name, type, span, 0, NULL);
}

struct captures {
    struct ccl_lowering *lowering;
    struct ccl_span lambda;
    GHashTable *values; /* name -> ccl_expr */
};

/* A name inside the lambda that is declared outside it, or by an initializing capture. */
static enum CXChildVisitResult find_capture(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    const struct captures *captures = data;
    struct ccl_lowering *lowering = captures->lowering;

    if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_VariableRef)
        return CXChildVisit_Recurse;
    CXCursor declaration = clang_getCursorReferenced(cursor);
    const char *name = ccl_cursor_name(lowering, declaration);
    gpointer value;

    if (!g_hash_table_lookup_extended(captures->values, name, NULL, &value) || value)
        return CXChildVisit_Continue;
    bool is_own = cursor.kind == CXCursor_VariableRef &&
                  clang_equalLocations(clang_getCursorLocation(cursor), clang_getCursorLocation(declaration));

    value = (gpointer)(is_own ? ccl_lower(lowering, clang_Cursor_getVarDeclInitializer(declaration))
                              : ccl_lower_reference(lowering, declaration, ccl_type_of(lowering, declaration),
                                                    captures->lambda));
    g_hash_table_insert(captures->values, (gpointer)name, value);
    return CXChildVisit_Continue;
}

ccl_expr ccl_lower_lambda(struct ccl_lowering *lowering, CXCursor lambda)
{
    const struct ccl_type *closure = ccl_type_of(lowering, lambda);
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    struct captures captures = {lowering, ccl_cursor_span(lowering, lambda), values};
    ccl_expr *operands = CCL_NEW_N(lowering->scratch, ccl_expr, closure->n_fields);

    for (unsigned i = 0; i < closure->n_fields; i++)
        g_hash_table_insert(values, (gpointer)closure->fields[i].name, NULL);
    clang_visitChildren(lambda, find_capture, &captures);
    for (unsigned i = 0; i < closure->n_fields; i++) {
        const struct ccl_field *field = &closure->fields[i];

        operands[i] = g_hash_table_lookup(values, field->name);
        if (!operands[i] && captures_this(lowering, field))
            operands[i] =
                field->type->kind == CCL_TYPE_POINTER
                    ? ccl_lower_this(lowering)
                    : ccl_build_deref(lowering, ccl_lower_this(lowering), field->type, captures.lambda);
        if (!operands[i])
            operands[i] = ccl_build_intrinsic(lowering, CCL_INTRINSIC_PER_THREAD, "a lambda's capture",
                                              field->type, captures.lambda, 0, NULL);
    }
    return ccl_build_record(lowering, closure, closure->n_fields, operands);
}
