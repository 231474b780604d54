/* Statements other than loops. */
#include "analyzer/symbolic/machine.h"

static void run_declaration(struct ccl_machine *machine, const struct ccl_stmt *stmt)
{
    const struct ccl_variable *variable = stmt->variable;

    if (variable->space != CCL_SPACE_LOCAL)
        return;
    const struct ccl_object *object = ccl_object_new(machine, variable->name, variable->type);

    machine->frame->locals[variable->index] = object;
    if (stmt->expr)
        ccl_memory_store(machine, object->address, variable->type, ccl_evaluate(machine, stmt->expr), NULL);
    else if (!machine->behaviour && !ccl_type_is_aggregate(variable->type))
        ccl_object_fill_with_symbols(machine, object);
}

static void run_if(struct ccl_machine *machine, const struct ccl_stmt *stmt)
{
    ccl_value condition = ccl_evaluate_condition(machine, stmt->expr);
    struct ccl_fork fork;

    if (machine->is_dead)
        return;
    if (ccl_value_is_number(condition)) {
        ccl_run(machine, condition->constant ? stmt->body : stmt->otherwise);
        return;
    }
    ccl_fork_open(machine, &fork);
    ccl_path_assume(machine, condition);
    ccl_run(machine, stmt->body);
    ccl_fork_jump(machine, &fork);
    ccl_fork_rewind(machine);
    ccl_path_assume(machine, ccl_value_not(machine->pool, condition));
    ccl_run(machine, stmt->otherwise);
    ccl_fork_join(machine);
}

static ccl_value case_condition(struct ccl_machine *machine, const struct ccl_stmt *label, ccl_value selector)
{
    return ccl_value_equal(machine->pool, selector, ccl_evaluate(machine, label->expr));
}

/* The condition under which no case matches. */
static ccl_value default_condition(struct ccl_machine *machine, const struct ccl_stmt *stmt,
                                   ccl_value selector, bool *has_default)
{
    ccl_value condition = ccl_number(machine, 1);

    for (unsigned i = 0; i < stmt->n_children; i++) {
        const struct ccl_stmt *label = stmt->children[i];

        *has_default |= label->kind == CCL_STMT_CASE && !label->expr;
        if (label->kind == CCL_STMT_CASE && label->expr)
            condition =
                ccl_value_both(machine->pool, condition,
                               ccl_value_not(machine->pool, case_condition(machine, label, selector)));
    }
    return condition;
}

/* Threads come to a case from the one above it, and from the top of the switch. */
static void enter_case(struct ccl_machine *machine, ccl_value condition)
{
    struct ccl_fork entry = *machine->fork;

    entry.arrivals = NULL;
    ccl_fork_jump(machine, &entry);
    ccl_fork_rewind(machine);
    ccl_path_assume(machine, condition);
    ccl_fork_merge(machine, &entry);
}

static void run_switch(struct ccl_machine *machine, const struct ccl_stmt *stmt)
{
    bool has_default = false;
    ccl_value selector = ccl_evaluate(machine, stmt->expr);
    ccl_value otherwise = default_condition(machine, stmt, selector, &has_default);
    struct ccl_fork fork, *outer_break = machine->frame->on_break;

    if (machine->is_dead)
        return;
    ccl_fork_open(machine, &fork);
    machine->frame->on_break = &fork;
    ccl_path_assume(machine, has_default ? ccl_number(machine, 0) : otherwise);
    ccl_fork_jump(machine, &fork);
    for (unsigned i = 0; i < stmt->n_children; i++) {
        const struct ccl_stmt *child = stmt->children[i];

        if (child->kind == CCL_STMT_CASE)
            enter_case(machine, child->expr ? case_condition(machine, child, selector) : otherwise);
        else
            ccl_run(machine, child);
    }
    machine->frame->on_break = outer_break;
    ccl_fork_join(machine);
}

static void run_return(struct ccl_machine *machine, const struct ccl_stmt *stmt)
{
    const struct ccl_object *result = machine->frame->result;

    if (stmt->expr)
        ccl_memory_store(machine, result->address, result->type, ccl_evaluate(machine, stmt->expr), NULL);
    ccl_fork_jump(machine, machine->frame->on_return);
}

/* Gotos are not followed in detail: the threads leave, and their label resumes with what they might hold. */
static void run_goto(struct ccl_machine *machine, const struct ccl_stmt *stmt)
{
    g_hash_table_add(machine->frame->labels, (gpointer)stmt->label);
    if (machine->behaviour)
        machine->behaviour->has_loose_jump = true;
    ccl_fork_jump(machine, machine->frame->on_return);
}

static void forget_assigned(const struct ccl_expr *expr, void *data)
{
    struct ccl_machine *machine = data;

    if (expr->kind != CCL_EXPR_ASSIGN || expr->operands[0]->kind != CCL_EXPR_VARIABLE)
        return;
    const struct ccl_variable *variable = expr->operands[0]->variable;

    if (variable->space == CCL_SPACE_LOCAL && machine->frame->locals[variable->index])
        ccl_memory_clobber(machine, machine->frame->locals[variable->index]->address, "it depends on a goto",
                           ccl_value_anything(machine->pool));
}

static void run_label(struct ccl_machine *machine, const struct ccl_stmt *stmt)
{
    if (!stmt->is_jumped_back_to && !g_hash_table_contains(machine->frame->labels, stmt->label))
        return;
    machine->is_dead = false;
    ccl_stmt_walk(machine->frame->function->body, forget_assigned, machine);
    ccl_path_push(machine, (struct ccl_path){.caveat = "threads that come by a goto act like the others"});
}

void ccl_run(struct ccl_machine *machine, const struct ccl_stmt *stmt)
{
    if (++machine->n_steps > CCL_MAX_STEPS && !machine->error)
        machine->error = "it is too large once its calls are inlined";
    if (!stmt || machine->error ||
        (machine->is_dead && stmt->kind != CCL_STMT_BLOCK && stmt->kind != CCL_STMT_LABEL))
        return;
    machine->reads = NULL;
    switch (stmt->kind) {
    case CCL_STMT_BLOCK:
        for (unsigned i = 0; i < stmt->n_children; i++)
            ccl_run(machine, stmt->children[i]);
        break;
    case CCL_STMT_DECLARE:
        run_declaration(machine, stmt);
        break;
    case CCL_STMT_EXPR:
        ccl_evaluate(machine, stmt->expr);
        break;
    case CCL_STMT_IF:
        run_if(machine, stmt);
        break;
    case CCL_STMT_LOOP:
        ccl_run_loop(machine, stmt);
        break;
    case CCL_STMT_SWITCH:
        run_switch(machine, stmt);
        break;
    case CCL_STMT_CASE: /* switches handle their own */
        machine->obstacle = "a case label stands inside another statement";
        break;
    case CCL_STMT_BREAK:
        ccl_fork_jump(machine, machine->frame->on_break);
        break;
    case CCL_STMT_CONTINUE:
        ccl_fork_jump(machine, machine->frame->on_continue);
        break;
    case CCL_STMT_RETURN:
        run_return(machine, stmt);
        break;
    case CCL_STMT_GOTO:
        run_goto(machine, stmt);
        break;
    case CCL_STMT_LABEL:
        run_label(machine, stmt);
        break;
    }
}
