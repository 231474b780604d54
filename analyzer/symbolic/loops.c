/* Loops of every form. A muted probe runs one iteration on placeholders to learn what it changes; the closed
 * forms then make a second run stand for iteration number "counter", whichever that is. */
#include "analyzer/symbolic/induction.h"

enum { STEPS_PER_RECURRENCE = 16 };
#define MAX_ITERATIONS (INT64_C(1) << 40)

struct loop {
    struct ccl_machine *machine;
    const struct ccl_stmt *stmt;
    GPtrArray *recurrences;
    GHashTable *by_slot; /* slot + 1 -> recurrence */
    ccl_value counter;
    ccl_value condition;  /* of going on, in terms of placeholders and then of the counter */
    ccl_value probed;     /* the former of those */
    ccl_value exits;      /* what the breaks depend on, or NULL without any */
    GHashTable *at_break; /* recurrence -> what its value at a break depends on */
    bool is_left;         /* by a return */
    bool repeats;
};

static struct ccl_recurrence *track(struct loop *loop, unsigned slot)
{
    struct ccl_machine *machine = loop->machine;
    struct ccl_recurrence *recurrence = g_hash_table_lookup(loop->by_slot, GUINT_TO_POINTER(slot + 1));

    if (recurrence)
        return recurrence;
    const struct ccl_object *object = ccl_slot_at(machine, slot)->object;

    recurrence = g_new0(struct ccl_recurrence, 1);
    recurrence->slot = slot;
    recurrence->type = object->type->leaves[slot - object->first_slot].type;
    recurrence->placeholder = ccl_value_leaf(
        machine->pool, CCL_VALUE_PLACEHOLDER, "placeholder",
        CCL_HAS_PLACEHOLDER | (recurrence->type->kind == CCL_TYPE_REAL ? CCL_HAS_UNKNOWN_REAL : 0),
        recurrence->type->kind == CCL_TYPE_BOOL ? (struct ccl_range){0, 1} : CCL_RANGE_ALL);
    g_hash_table_insert(loop->by_slot, GUINT_TO_POINTER(slot + 1), recurrence);
    g_ptr_array_add(loop->recurrences, recurrence);
    return recurrence;
}

/* Plain assignments are found by looking, which saves a probe. */
static void track_assigned(const struct ccl_expr *expr, void *data)
{
    struct loop *loop = data;

    if (expr->kind != CCL_EXPR_ASSIGN || expr->operands[0]->kind != CCL_EXPR_VARIABLE)
        return;
    const struct ccl_variable *variable = expr->operands[0]->variable;
    const struct ccl_object *object =
        variable->space == CCL_SPACE_LOCAL ? loop->machine->frame->locals[variable->index] : NULL;

    if (object && !ccl_type_is_aggregate(object->type))
        track(loop, object->first_slot);
}

/* An inner loop runs once for each probe of those around it, and mostly changes the same slots each time.
 * Starting from those keeps the number of probes from doubling with every level. */
static void track_remembered(struct loop *loop)
{
    GArray *slots = g_hash_table_lookup(loop->machine->changed_by_loop, loop->stmt);

    for (unsigned i = 0; slots && i < slots->len; i++)
        track(loop, g_array_index(slots, unsigned, i));
}

static void remember_changed(const struct loop *loop)
{
    GArray *slots = g_array_new(FALSE, FALSE, sizeof(unsigned));

    for (unsigned i = 0; i < loop->recurrences->len; i++) {
        struct ccl_recurrence *recurrence = loop->recurrences->pdata[i];

        recurrence->is_changed =
            recurrence->next != recurrence->placeholder || g_hash_table_contains(loop->at_break, recurrence);
        if (recurrence->is_changed)
            g_array_append_val(slots, recurrence->slot);
    }
    g_hash_table_insert(loop->machine->changed_by_loop, (gpointer)loop->stmt, slots);
}

static ccl_value test(struct loop *loop)
{
    return loop->stmt->expr ? ccl_evaluate_condition(loop->machine, loop->stmt->expr)
                            : ccl_number(loop->machine, 1);
}

/* Run the body and the step. Breaks arrive at the innermost fork. */
static void run_iteration(struct loop *loop)
{
    struct ccl_machine *machine = loop->machine;
    struct ccl_frame *frame = machine->frame;
    struct ccl_fork fork, *outer_break = frame->on_break, *outer_continue = frame->on_continue;

    if (machine->is_dead)
        return;
    frame->on_break = machine->fork;
    ccl_fork_open(machine, &fork);
    frame->on_continue = &fork;
    ccl_run(machine, loop->stmt->body);
    frame->on_break = outer_break;
    frame->on_continue = outer_continue;
    ccl_fork_join(machine);
    if (loop->stmt->step && !machine->is_dead)
        ccl_evaluate(machine, loop->stmt->step);
}

/* A pointer into a local object keeps its base, so that the probe sees what is stored through it. */
static void write_placeholders(struct loop *loop)
{
    for (unsigned i = 0; i < loop->recurrences->len; i++) {
        struct ccl_recurrence *recurrence = loop->recurrences->pdata[i];
        struct ccl_pool *pool = loop->machine->pool;
        ccl_value first = ccl_slot_at(loop->machine, recurrence->slot)->value;
        const struct ccl_object *target = first ? ccl_memory_object(first) : NULL;

        recurrence->bias = target ? target->address : ccl_value_number(pool, 0);
        recurrence->first = first ? ccl_value_sub(pool, first, recurrence->bias) : NULL;
        ccl_slot_write(loop->machine, recurrence->slot,
                       ccl_value_add(pool, recurrence->bias, recurrence->placeholder));
    }
}

static void note_breaks(struct loop *loop, const struct ccl_fork *breaks)
{
    struct ccl_pool *pool = loop->machine->pool;

    loop->exits = NULL;
    g_hash_table_remove_all(loop->at_break);
    for (unsigned a = 0; breaks->arrivals && a < breaks->arrivals->len; a++) {
        const struct ccl_arrival *arrival = &g_array_index(breaks->arrivals, struct ccl_arrival, a);

        loop->exits = ccl_value_mix(pool, loop->exits, arrival->condition);
        for (unsigned i = 0; i < arrival->changes->len; i++) {
            const struct ccl_change *change = &g_array_index(arrival->changes, struct ccl_change, i);
            struct ccl_recurrence *recurrence = track(loop, change->slot);
            ccl_value so_far = g_hash_table_lookup(loop->at_break, recurrence);

            g_hash_table_insert(loop->at_break, recurrence,
                                (gpointer)ccl_value_mix(pool, so_far, change->value));
        }
    }
}

static void note_changes(struct loop *loop, const struct ccl_fork *breaks)
{
    struct ccl_machine *machine = loop->machine;
    unsigned n_tracked = loop->recurrences->len;

    for (unsigned i = 0; i < n_tracked; i++) {
        struct ccl_recurrence *recurrence = loop->recurrences->pdata[i];
        ccl_value value = ccl_slot_at(machine, recurrence->slot)->value;

        recurrence->next =
            loop->repeats ? ccl_value_sub(machine->pool, value, recurrence->bias) : recurrence->placeholder;
    }
    for (unsigned i = breaks->trail_length; i < machine->trail->len; i++)
        track(loop, g_array_index(machine->trail, struct ccl_change, i).slot);
    note_breaks(loop, breaks);
}

/* Return whether the iteration changed only slots that had placeholders. */
static bool probe(struct loop *loop)
{
    struct ccl_machine *machine = loop->machine;
    struct ccl_fork fork, breaks, *outer_probe = machine->probe;
    unsigned n_tracked = loop->recurrences->len;

    ccl_fork_open(machine, &fork);
    machine->probe = &fork;
    machine->n_mutes++;
    machine->n_steps += STEPS_PER_RECURRENCE * n_tracked;
    write_placeholders(loop);
    ccl_fork_open(machine, &breaks);
    if (!loop->stmt->runs_body_first)
        ccl_path_assume(machine, loop->condition = test(loop));
    run_iteration(loop);
    if (loop->stmt->runs_body_first)
        loop->condition = machine->is_dead ? ccl_number(machine, 0) : test(loop);
    loop->repeats = !machine->is_dead;
    loop->is_left = fork.is_left;
    note_changes(loop, &breaks);
    ccl_fork_discard(machine);
    ccl_fork_discard(machine);
    machine->n_mutes--;
    machine->probe = outer_probe;
    return loop->recurrences->len == n_tracked;
}

static ccl_value at_iteration(const struct loop *loop, ccl_value value, ccl_value iteration)
{
    return ccl_substitute_one(loop->machine->pool, value, loop->counter, iteration);
}

/* What one iteration adds to "value", if that is the same in all of them. */
static ccl_value step_of(const struct loop *loop, ccl_value value)
{
    struct ccl_pool *pool = loop->machine->pool;
    ccl_value step =
        ccl_value_sub(pool, at_iteration(loop, value, ccl_value_offset(pool, loop->counter, 1)), value);

    return ccl_value_contains(step, loop->counter) ? NULL : step;
}

/* Sizes and dimensions are positive, so the sign of a step is that of its coefficients. */
static int sign_of(ccl_value step)
{
    int sign = (step->constant > 0) - (step->constant < 0);

    for (unsigned i = 0; i < step->n_terms; i++) {
        int term_sign = step->terms[i].coefficient > 0 ? 1 : -1;

        if (sign == -term_sign)
            return 0;
        sign = term_sign;
    }
    return sign;
}

/* Rewrite "i != end" as "i < end", so that the condition stays false once it has failed. */
static ccl_value as_bound(const struct loop *loop, ccl_value condition)
{
    struct ccl_pool *pool = loop->machine->pool;

    if (condition->op == CCL_VALUE_BOTH)
        return ccl_value_both(pool, as_bound(loop, condition->operands[0]),
                              as_bound(loop, condition->operands[1]));
    ccl_value opposite = ccl_value_not(pool, condition);

    if (opposite->op != CCL_VALUE_IS_ZERO)
        return condition;
    ccl_value gap = opposite->operands[0], step = step_of(loop, gap);

    if (!step || !sign_of(step))
        return condition;
    return ccl_value_less(pool, ccl_value_scale(pool, gap, sign_of(step)), ccl_value_number(pool, 0));
}

static void solve(struct loop *loop)
{
    struct ccl_machine *machine = loop->machine;
    const char *name = ccl_arena_printf(machine->arena, "k%u", machine->n_loops);
    struct ccl_value *counter = ccl_value_leaf(machine->pool, CCL_VALUE_INDEX, name, CCL_HAS_COUNTER,
                                               (struct ccl_range){0, loop->repeats ? MAX_ITERATIONS : 0});

    counter->owner = (void *)loop->stmt;
    loop->counter = counter;
    ccl_recurrences_solve(machine, loop->recurrences, loop->counter);
    struct ccl_substitution closed = ccl_recurrences_substitution(machine, loop->recurrences);
    GHashTableIter iterator;
    gpointer value;

    closed.drops_wraps = true;
    loop->probed = loop->condition;
    loop->condition = as_bound(loop, ccl_substitute(&closed, loop->condition));
    if (loop->exits)
        loop->exits = ccl_substitute(&closed, loop->exits);
    for (g_hash_table_iter_init(&iterator, loop->at_break); g_hash_table_iter_next(&iterator, NULL, &value);)
        g_hash_table_iter_replace(&iterator, (gpointer)ccl_substitute(&closed, value));
    ccl_substitution_clear(&closed);
}

/* Assume that "condition" has held in every iteration up to "last". */
static void assume_so_far(const struct loop *loop, ccl_value condition, ccl_value last, ccl_value unless)
{
    struct ccl_machine *machine = loop->machine;

    if (condition->op == CCL_VALUE_BOTH) {
        assume_so_far(loop, condition->operands[0], last, unless);
        assume_so_far(loop, condition->operands[1], last, unless);
        return;
    }
    ccl_value step = condition->op == CCL_VALUE_IS_NEGATIVE ? step_of(loop, condition->operands[0]) : NULL;

    ccl_path_assume(machine, ccl_value_either(machine->pool, unless, at_iteration(loop, condition, last)));
    if (!step || sign_of(step) <= 0)
        ccl_path_assume(machine, ccl_value_either(machine->pool, unless,
                                                  at_iteration(loop, condition, ccl_number(machine, 0))));
}

static void write_values(const struct loop *loop, ccl_value iteration)
{
    struct ccl_substitution at = ccl_substitution_new(loop->machine->pool, CCL_HAS_COUNTER);

    ccl_substitution_bind(&at, loop->counter, iteration);
    for (unsigned i = 0; i < loop->recurrences->len; i++) {
        const struct ccl_recurrence *recurrence = loop->recurrences->pdata[i];

        if (!recurrence->is_changed)
            continue;
        ccl_value value = ccl_substitute(&at, recurrence->closed);
        ccl_value at_break = g_hash_table_lookup(loop->at_break, recurrence);

        if (iteration != loop->counter && (at_break || recurrence->is_irregular)) {
            ccl_value change = recurrence->first ? ccl_value_sub(at.pool, value, recurrence->first) : value;

            value = ccl_recurrence_unknown(loop->machine, recurrence,
                                           ccl_value_mix(at.pool, ccl_value_mix(at.pool, change, iteration),
                                                         at_break ? ccl_substitute(&at, at_break) : NULL));
        }
        ccl_slot_write(loop->machine, recurrence->slot, ccl_value_add(at.pool, recurrence->bias, value));
    }
    ccl_substitution_clear(&at);
}

static void record_iteration(const struct loop *loop)
{
    struct ccl_machine *machine = loop->machine;
    struct ccl_iteration *iteration = CCL_NEW(machine->arena, struct ccl_iteration);
    GPtrArray *carried = g_ptr_array_new();

    for (unsigned i = 0; i < loop->recurrences->len; i++) {
        const struct ccl_recurrence *recurrence = loop->recurrences->pdata[i];
        const char *name = ccl_slot_at(machine, recurrence->slot)->object->name;

        if (recurrence->is_changed)
            g_ptr_array_add(carried, (gpointer)(name ? name : ""));
    }
    *iteration =
        (struct ccl_iteration){loop->counter, machine->path, .has_exit = loop->exits || loop->is_left};
    iteration->carried = ccl_arena_take_array(machine->arena, carried, &iteration->n_carried);
    g_hash_table_insert(machine->behaviour->iterations, (gpointer)loop->stmt, iteration);
}

/* At the end of the iteration, before which there were "first" barriers. */
static void record_synchronization(const struct loop *loop, unsigned first)
{
    struct ccl_machine *machine = loop->machine;
    struct ccl_behaviour *behaviour = machine->behaviour;
    unsigned flags = loop->condition->flags | (loop->exits ? loop->exits->flags : 0);

    behaviour->may_spin |= loop->is_left || flags & (CCL_HAS_DATA | CCL_HAS_OPAQUE);
    if (behaviour->barriers->len == first)
        return;
    struct ccl_substitution closed = ccl_recurrences_substitution(machine, loop->recurrences);
    struct ccl_barrier_loop around = {loop->counter,
                                      first,
                                      behaviour->barriers->len,
                                      machine->fork->path,
                                      machine->path,
                                      !machine->is_dead,
                                      loop->condition,
                                      ccl_substitute(&closed, loop->probed)};

    g_ptr_array_add(behaviour->barrier_loops, ccl_arena_copy(machine->arena, &around, sizeof around));
    ccl_substitution_clear(&closed);
}

static void run_generic_iteration(struct loop *loop)
{
    struct ccl_machine *machine = loop->machine;
    ccl_value is_first = ccl_value_less(machine->pool, loop->counter, ccl_number(machine, 1));
    unsigned n_barriers = machine->behaviour ? machine->behaviour->barriers->len : 0;
    struct ccl_fork fork;

    ccl_fork_open(machine, &fork);
    ccl_path_push(machine, (struct ccl_path){.counter = loop->counter});
    if (loop->repeats && (loop->exits || loop->is_left))
        ccl_path_push(machine, (struct ccl_path){.caveat = "no thread has left the loop early"});
    write_values(loop, loop->counter);
    const struct ccl_path *entered = machine->path;

    assume_so_far(loop, loop->condition, ccl_value_offset(machine->pool, loop->counter, -1), is_first);
    if (!loop->stmt->runs_body_first) {
        test(loop);
        machine->path = entered;
        assume_so_far(loop, loop->condition, loop->counter, ccl_number(machine, 0));
    }
    if (machine->behaviour && machine->behaviour->iterations && !machine->n_mutes && !machine->call)
        record_iteration(loop);
    machine->n_loops++;
    run_iteration(loop);
    machine->n_loops--;
    if (loop->stmt->runs_body_first && !machine->is_dead)
        test(loop);
    if (machine->behaviour && !machine->n_mutes)
        record_synchronization(loop, n_barriers);
    ccl_fork_discard(machine);
}

/* The number of whole iterations. */
static ccl_value trip_count(const struct loop *loop)
{
    struct ccl_machine *machine = loop->machine;
    struct ccl_pool *pool = machine->pool;
    ccl_value zero = ccl_number(machine, 0), condition = loop->condition;
    ccl_value step = condition->op == CCL_VALUE_IS_NEGATIVE ? step_of(loop, condition->operands[0]) : NULL;

    if (loop->exits || !step || sign_of(step) <= 0) {
        ccl_value operand =
            at_iteration(loop, ccl_value_mix(pool, condition, loop->exits), ccl_number(machine, 1));

        return ccl_machine_unknown(machine, &ccl_type_unsigned, "it depends on when a loop ends", operand);
    }
    ccl_value start = at_iteration(loop, condition->operands[0], zero);
    ccl_value n_passes = ccl_value_make(
        pool, CCL_VALUE_DIV, ccl_value_offset(pool, ccl_value_sub(pool, step, start), -1), step, NULL);

    return ccl_value_offset(pool, ccl_value_select(pool, ccl_value_less(pool, start, zero), n_passes, zero),
                            loop->stmt->runs_body_first);
}

static void leave(struct loop *loop)
{
    struct ccl_machine *machine = loop->machine;

    write_values(loop, trip_count(loop));
    if (!loop->stmt->runs_body_first && !loop->exits) {
        machine->n_mutes++;
        test(loop); /* the failing test has side effects too */
        machine->n_mutes--;
    }
    if (loop->is_left)
        ccl_path_push(machine, (struct ccl_path){.caveat = "no thread has returned from the loop before"});
}

static bool runs_once(const struct ccl_stmt *stmt)
{
    const struct ccl_expr *condition = stmt->expr;

    while (condition && condition->kind == CCL_EXPR_CAST)
        condition = condition->operands[0];
    return stmt->runs_body_first && condition && condition->kind == CCL_EXPR_INT && !condition->integer;
}

void ccl_run_loop(struct ccl_machine *machine, const struct ccl_stmt *stmt)
{
    g_autoptr(GPtrArray) recurrences = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_slot = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) at_break = g_hash_table_new(NULL, NULL);
    struct loop loop = {machine, stmt, recurrences, by_slot, .at_break = at_break};
    struct ccl_fork fork;

    if (runs_once(stmt)) {
        ccl_fork_open(machine, &fork);
        run_iteration(&loop);
        ccl_fork_join(machine);
        return;
    }
    ccl_stmt_walk(stmt, track_assigned, &loop);
    track_remembered(&loop);
    while (!probe(&loop) && !machine->error)
        continue;
    if (machine->error)
        return;
    remember_changed(&loop);
    solve(&loop);
    if (!machine->n_mutes || loop.is_left)
        run_generic_iteration(&loop);
    leave(&loop);
}
