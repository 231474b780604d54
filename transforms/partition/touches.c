/* What statements read and write of a thread's own variables. */
#include "transforms/partition/work.h"

enum { MAX_DEPTH = 8 };

struct walk {
    struct ccl_work *work;
    struct ccl_effects effects;
    GPtrArray *inner;    /* variables that nothing outside can name */
    GPtrArray *assigned; /* small variables that are sure to have a new value by now */
    const struct ccl_path *path;
    int n_conditions, n_choices; /* around this point: with loops, and without */
};

static void walk_value(struct walk *walk, const struct ccl_expr *expr, struct ccl_touch use);
static void walk_stmt(struct walk *walk, const struct ccl_stmt *stmt, bool is_outermost);

static bool is_among(GPtrArray *variables, const struct ccl_variable *variable)
{
    return g_ptr_array_find(variables, variable, NULL);
}

static struct ccl_touch *touch_for(struct walk *walk, const struct ccl_variable *variable)
{
    CCL_FOR_EACH (struct ccl_touch, touch, walk->effects.touches)
        if (touch->variable == variable && !ccl_type_is_bulky(variable->type))
            return touch;
    struct ccl_touch *touch = CCL_NEW(walk->work->plan->arena, struct ccl_touch);

    touch->variable = variable;
    g_ptr_array_add(walk->effects.touches, touch);
    return touch;
}

static void record(struct walk *walk, const struct ccl_variable *variable, struct ccl_touch use)
{
    if (variable->space != CCL_SPACE_LOCAL || !variable->span.source || is_among(walk->inner, variable))
        return;
    struct ccl_touch *touch = touch_for(walk, variable);
    bool is_old = use.reads && !is_among(walk->assigned, variable);

    use.is_product &= !walk->n_choices; /* nothing fuses across the end of a branch */
    if (ccl_type_is_bulky(variable->type)) {
        *touch = use;
        touch->variable = variable;
        touch->replaces &= !walk->n_conditions;
        return;
    }
    touch->reads |= is_old;
    touch->is_summand |= is_old && use.is_summand;
    touch->is_copied |= is_old && use.is_copied;
    touch->writes |= use.writes;
    touch->escapes |= use.escapes;
    touch->keeps |= use.keeps;
    touch->align_bytes = MAX(touch->align_bytes, use.align_bytes);
    touch->is_product = use.writes ? use.is_product : touch->is_product;
    if (use.replaces && (!use.element.n_bytes || use.element.n_bytes == variable->type->size_bytes))
        g_ptr_array_add(walk->assigned, (gpointer)variable);
}

/* A call such as "array[k]" on a class, which only works out an address within its first argument. */
static bool is_accessor(const struct ccl_expr *call)
{
    const struct ccl_stmt *body =
        call->kind == CCL_EXPR_CALL && call->n_operands ? call->function->body : NULL;
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(body);

    for (unsigned i = 0; i < call->n_operands; i++)
        if ((call->operands[i]->type->kind == CCL_TYPE_POINTER) != (i == 0))
            return false;
    CCL_FOR_EACH (const struct ccl_expr, expr, exprs)
        if (expr->kind > CCL_EXPR_CAST || expr->kind == CCL_EXPR_ASSIGN ||
            (expr->kind == CCL_EXPR_VARIABLE && expr->variable->space != CCL_SPACE_LOCAL) ||
            (expr->kind == CCL_EXPR_LOAD && expr->operands[0]->kind != CCL_EXPR_VARIABLE))
            return false;
    return body;
}

/* The place that a pointer is computed from, or NULL; and whether it may have moved from its start. */
static const struct ccl_expr *target_of(struct walk *walk, const struct ccl_expr *pointer, bool *has_moved)
{
    if (pointer->kind == CCL_EXPR_ADDRESS)
        return pointer->operands[0];
    if (pointer->kind == CCL_EXPR_CAST && pointer->operands[0]->type->kind == CCL_TYPE_POINTER)
        return target_of(walk, pointer->operands[0], has_moved);
    if (is_accessor(pointer)) {
        for (unsigned i = 1; i < pointer->n_operands; i++)
            walk_value(walk, pointer->operands[i], (struct ccl_touch){0});
        *has_moved = true;
        return target_of(walk, pointer->operands[0], has_moved);
    }
    if (pointer->kind != CCL_EXPR_BINARY || (pointer->op != CCL_OP_ADD && pointer->op != CCL_OP_SUB)) {
        walk_value(walk, pointer, (struct ccl_touch){0});
        return NULL;
    }
    bool is_second = pointer->operands[1]->type->kind == CCL_TYPE_POINTER;

    *has_moved = true;
    walk_value(walk, pointer->operands[!is_second], (struct ccl_touch){0});
    return target_of(walk, pointer->operands[is_second], has_moved);
}

/* "m[0]" is how programs name all of a matrix as one flat array, so it confines nothing. */
static bool is_first_row(const struct ccl_expr *place)
{
    const struct ccl_expr *pointer = place->operands[0],
                          *subscript =
                              pointer->kind == CCL_EXPR_BINARY ? ccl_expr_strip(pointer->operands[1]) : NULL;

    return place->type->kind == CCL_TYPE_ARRAY &&
           (!subscript || (subscript->kind == CCL_EXPR_INT && !subscript->integer));
}

/* Only an array's own subscript is bound to stay within it; "(&m[0][0])[k]" is not. */
static bool is_subscript(const struct ccl_expr *place, const struct ccl_expr *outer)
{
    return outer->type->kind == CCL_TYPE_ARRAY && outer->type->element->size_bytes == place->type->size_bytes;
}

static const struct ccl_expr *walk_deref(struct walk *walk, const struct ccl_expr *place,
                                         struct ccl_touch *use, bool is_anywhere)
{
    struct ccl_bytes reach = {is_anywhere ? NULL : ccl_plan_value(walk->work->plan, place->operands[0]),
                              place->type->size_bytes, walk->path};
    bool has_moved = false;
    const struct ccl_expr *outer = target_of(walk, place->operands[0], &has_moved);

    use->align_bytes = MAX(use->align_bytes, place->type->align_bytes);
    if (!is_first_row(place)) {
        use->row = reach.n_bytes > use->row.n_bytes ? reach : use->row;
        use->element = use->element.n_bytes ? use->element : reach;
    }
    if (outer && has_moved && !is_subscript(place, outer))
        use->row = (struct ccl_bytes){.n_bytes = G_MAXINT32};
    return outer;
}

static void walk_place(struct walk *walk, const struct ccl_expr *place, struct ccl_touch use,
                       bool is_anywhere)
{
    const struct ccl_expr *outer = place->n_operands ? place->operands[0] : NULL;

    if (place->kind == CCL_EXPR_VARIABLE) {
        record(walk, place->variable, use);
        return;
    }
    if (place->kind == CCL_EXPR_TEMPORARY) {
        walk_value(walk, outer, (struct ccl_touch){0});
        return;
    }
    if (place->kind == CCL_EXPR_DEREF)
        outer = walk_deref(walk, place, &use, is_anywhere);
    /* A record with bit-fields shows no fields, and each of those has the size of its whole word. */
    if (outer && place->kind == CCL_EXPR_MEMBER &&
        (outer->type->size_bytes != place->type->size_bytes || !outer->type->n_fields))
        use.replaces = false;
    if (outer)
        walk_place(walk, outer, use, is_anywhere);
}

/* Whether it assigns to anything but its own variables. */
static bool may_write_through(const struct ccl_function *function, int depth)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(function->body);

    CCL_FOR_EACH (const struct ccl_expr, expr, exprs) {
        const struct ccl_expr *place = expr->kind == CCL_EXPR_ASSIGN ? expr->operands[0] : NULL;

        while (place && place->n_operands &&
               (ccl_expr_is_place(place) || place->kind == CCL_EXPR_ADDRESS || place->kind == CCL_EXPR_CAST ||
                (place->kind == CCL_EXPR_BINARY && place->op == CCL_OP_ADD)))
            place = place->operands[0];
        if ((place && place->kind != CCL_EXPR_VARIABLE) ||
            (expr->kind == CCL_EXPR_INTRINSIC && expr->type->kind == CCL_TYPE_VOID) ||
            ((expr->kind == CCL_EXPR_CALL || expr->kind == CCL_EXPR_CONSTRUCT) &&
             (depth > MAX_DEPTH || may_write_through(expr->function, depth + 1))))
            return true;
    }
    return !function->body;
}

bool ccl_type_holds_pointer(const struct ccl_type *type)
{
    for (unsigned i = 0; i < type->n_fields; i++)
        if (ccl_type_holds_pointer(type->fields[i].type))
            return true;
    return type->kind == CCL_TYPE_POINTER ||
           (type->kind == CCL_TYPE_ARRAY && ccl_type_holds_pointer(type->element));
}

/* Whether it puts a pointer anywhere but in a plain variable of its own. */
static bool may_store_pointer(const struct ccl_function *function, int depth)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(function->body);

    CCL_FOR_EACH (const struct ccl_expr, expr, exprs)
        if ((expr->kind == CCL_EXPR_ASSIGN && expr->operands[0]->kind != CCL_EXPR_VARIABLE &&
             ccl_type_holds_pointer(expr->operands[0]->type)) ||
            (expr->kind == CCL_EXPR_CALL &&
             (depth > MAX_DEPTH || may_store_pointer(expr->function, depth + 1))))
            return true;
    return false;
}

static bool may_cast_const_away(const struct ccl_function *function, int depth)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(function->body);

    CCL_FOR_EACH (const struct ccl_expr, expr, exprs)
        if ((expr->kind == CCL_EXPR_CAST && expr->type->kind == CCL_TYPE_POINTER &&
             !expr->type->points_to_const && expr->operands[0]->type->points_to_const) ||
            (expr->kind == CCL_EXPR_CALL &&
             (depth > MAX_DEPTH || may_cast_const_away(expr->function, depth + 1))))
            return true;
    return function->span.source && ccl_span_find(function->span, "const_cast").source;
}

/* The element that a view of global memory gives is no part of the view. */
static bool may_return_address(const struct ccl_plan *plan, const struct ccl_expr *call)
{
    ccl_value result = call->type->kind == CCL_TYPE_POINTER ? ccl_plan_value(plan, call) : NULL;

    return ccl_type_holds_pointer(call->type) &&
           !(result && ccl_value_array(result) && !(result->flags & (CCL_HAS_LOCAL | CCL_HAS_OPAQUE)));
}

/* A reference or a whole row confines the callee; any other pointer lets it roam the variable. */
static void walk_argument(struct walk *walk, const struct ccl_expr *call, unsigned index)
{
    const struct ccl_expr *argument = call->operands[index];
    const struct ccl_function *callee = call->kind == CCL_EXPR_CALL ? call->function : NULL;
    struct ccl_touch use = {.reads = true, .is_summand = callee && ccl_function_adds(callee, index)};
    bool has_moved = false;

    if (argument->type->kind != CCL_TYPE_POINTER || !callee || index >= callee->n_parameters) {
        walk_value(walk, argument, use);
        return;
    }
    const struct ccl_type *parameter = callee->parameters[index]->type;
    const struct ccl_expr *place = target_of(walk, argument, &has_moved);

    use.writes = place && (!parameter->points_to_const || may_cast_const_away(callee, 0)) &&
                 may_write_through(callee, 0);
    use.escapes = may_return_address(walk->work->plan, call);
    use.writes |= use.escapes && !parameter->points_to_const;
    if (place && may_store_pointer(callee, 0))
        use.escapes = use.keeps = true;
    if (place)
        walk_place(walk, place, use,
                   has_moved || (!parameter->is_reference && place->type->kind != CCL_TYPE_ARRAY));
}

static void walk_assignment(struct walk *walk, const struct ccl_expr *expr)
{
    bool adds = ccl_expr_adds(expr);

    walk_value(walk, expr->operands[1],
               (struct ccl_touch){.is_summand = adds, .is_copied = expr->op == CCL_OP_NONE});
    walk_place(walk, expr->operands[0],
               (struct ccl_touch){.reads = expr->op != CCL_OP_NONE,
                                  .writes = true,
                                  .replaces = true,
                                  .is_product = ccl_expr_is_product(expr),
                                  .is_summand = adds},
               false);
}

static void walk_operands(struct walk *walk, const struct ccl_expr *expr)
{
    bool has_choice =
        expr->kind == CCL_EXPR_CONDITIONAL ||
        (expr->kind == CCL_EXPR_BINARY && (expr->op == CCL_OP_LOGICAL_AND || expr->op == CCL_OP_LOGICAL_OR));

    for (unsigned i = 0; i < expr->n_operands; i++) {
        unsigned n_assigned = walk->assigned->len;

        walk->n_conditions += has_choice && i;
        walk_value(walk, expr->operands[i], (struct ccl_touch){.is_summand = ccl_expr_adds(expr)});
        walk->n_conditions -= has_choice && i;
        if (has_choice && i)
            g_ptr_array_set_size(walk->assigned, (int)n_assigned);
    }
}

int ccl_stmt_declared_words(const struct ccl_stmt *stmt)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(stmt);
    int n_words = 0;

    CCL_FOR_EACH (const struct ccl_stmt, part, parts)
        if (part->variable && part->variable->space == CCL_SPACE_LOCAL)
            n_words = MIN(n_words + ccl_type_words(part->variable->type), 1 << 24);
    return n_words;
}

/* "use" says what becomes of the value. */
static void walk_value(struct walk *walk, const struct ccl_expr *expr, struct ccl_touch use)
{
    expr = ccl_expr_magnitude(expr);
    use.reads = true;
    if (expr->kind == CCL_EXPR_STATEMENTS)
        walk_stmt(walk, expr->body, false);
    if (ccl_expr_is_place(expr) || expr->kind == CCL_EXPR_LOAD) {
        walk_place(walk, expr->kind == CCL_EXPR_LOAD ? expr->operands[0] : expr, use, false);
    } else if (expr->kind == CCL_EXPR_ADDRESS) {
        walk_place(walk, expr->operands[0],
                   (struct ccl_touch){.reads = true, .writes = true, .escapes = true}, true);
    } else if (expr->kind == CCL_EXPR_ASSIGN) {
        walk_assignment(walk, expr);
    } else if (expr->kind == CCL_EXPR_CALL) {
        walk->effects.n_inner_words =
            MAX(walk->effects.n_inner_words, ccl_stmt_declared_words(expr->function->body));
        for (unsigned i = 0; i < expr->n_operands; i++)
            walk_argument(walk, expr, i);
    } else {
        walk_operands(walk, expr);
    }
}

/* Return the variables that it is sure to assign, and forget them, as it may not run. */
static GPtrArray *walk_branch(struct walk *walk, const struct ccl_stmt *stmt, const struct ccl_expr *step)
{
    GPtrArray *before = walk->assigned;

    walk->assigned = g_ptr_array_copy(before, NULL, NULL);
    walk->n_conditions++;
    walk_stmt(walk, stmt, false);
    if (stmt && ccl_stmt_may_leave(stmt))
        g_ptr_array_set_size(walk->assigned, (int)before->len);
    if (step)
        walk_value(walk, step, (struct ccl_touch){0});
    walk->n_conditions--;
    GPtrArray *after = walk->assigned;

    walk->assigned = before;
    return after;
}

static void walk_control(struct walk *walk, const struct ccl_stmt *stmt)
{
    const struct ccl_iteration *iteration =
        g_hash_table_lookup(walk->work->plan->behaviour->iterations, stmt);
    const struct ccl_path *outer = walk->path;

    walk->path = iteration ? iteration->path : outer;
    walk->effects.has_loop |= stmt->kind == CCL_STMT_LOOP;
    walk->n_choices += stmt->kind != CCL_STMT_LOOP;
    g_autoptr(GPtrArray) one = walk_branch(walk, stmt->body, stmt->step);
    g_autoptr(GPtrArray) other = walk_branch(walk, stmt->otherwise, NULL);

    CCL_FOR_EACH (struct ccl_variable, variable, one)
        if (is_among(other, variable) && !is_among(walk->assigned, variable))
            g_ptr_array_add(walk->assigned, variable);
    for (unsigned i = 0; i < stmt->n_children; i++) /* of a switch */
        g_ptr_array_unref(walk_branch(walk, stmt->children[i], NULL));
    walk->n_choices -= stmt->kind != CCL_STMT_LOOP;
    walk->path = outer;
}

/* Whether the names that it declares end with it. */
static bool is_scope(const struct ccl_stmt *stmt)
{
    const struct ccl_stmt *last = stmt->n_children ? stmt->children[stmt->n_children - 1] : stmt;

    return ccl_stmt_is_braces(stmt) || (last->kind == CCL_STMT_LOOP && last->body);
}

static void walk_stmt(struct walk *walk, const struct ccl_stmt *stmt, bool is_outermost)
{
    if (!stmt)
        return;
    if (stmt->expr)
        walk_value(walk, stmt->expr, (struct ccl_touch){.is_copied = stmt->variable != NULL});
    if (stmt->variable && !is_outermost)
        g_ptr_array_add(walk->inner, (gpointer)stmt->variable);
    else if (stmt->variable && stmt->expr)
        record(walk, stmt->variable,
               (struct ccl_touch){
                   .writes = true, .replaces = true, .is_product = ccl_expr_is_product(stmt->expr)});
    if (stmt->kind == CCL_STMT_IF || stmt->kind == CCL_STMT_LOOP || stmt->kind == CCL_STMT_SWITCH)
        walk_control(walk, stmt);
    for (unsigned i = 0; stmt->kind == CCL_STMT_BLOCK && i < stmt->n_children; i++)
        walk_stmt(walk, stmt->children[i], is_outermost && !is_scope(stmt));
}

struct ccl_effects ccl_effects_of(struct ccl_work *work, const struct ccl_stmt *const *stmts,
                                  unsigned n_stmts, struct ccl_span span, const struct ccl_path *path)
{
    g_autoptr(GPtrArray) inner = g_ptr_array_new();
    struct walk walk = {work,  {ccl_work_list(work), .accesses = ccl_plan_accesses(work->plan, span)},
                        inner, g_ptr_array_new(),
                        path,  0,
                        0};

    g_ptr_array_add(work->lists, walk.effects.accesses);
    for (unsigned i = 0; i < n_stmts; i++) {
        walk_stmt(&walk, stmts[i], true);
        walk.effects.cost += ccl_stmt_cost(work->plan, stmts[i]);
    }
    CCL_FOR_EACH (struct ccl_touch, touch, walk.effects.touches)
        touch->replaces |= is_among(walk.assigned, touch->variable);
    CCL_FOR_EACH (const struct ccl_variable, variable, inner)
        walk.effects.n_inner_words += ccl_type_words(variable->type);
    CCL_FOR_EACH (const struct ccl_access, access, walk.effects.accesses)
        walk.effects.stores |= access->op != CCL_LOAD;
    g_ptr_array_unref(walk.assigned);
    return walk.effects;
}
