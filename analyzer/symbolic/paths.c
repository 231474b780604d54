/* Control flow. Each way from a fork runs in turn and is undone from the trail; at the join, every slot that
 * some way changed becomes a choice among the ways. The cost follows what changed, not the size of the state.
 */
#include "analyzer/symbolic/machine.h"

void ccl_path_push(struct ccl_machine *machine, struct ccl_path step)
{
    step.outer = machine->path;
    machine->path = ccl_arena_copy(machine->arena, &step, sizeof step);
}

void ccl_path_assume(struct ccl_machine *machine, ccl_value condition)
{
    if (condition->op == CCL_VALUE_BOTH) {
        ccl_path_assume(machine, condition->operands[0]);
        ccl_path_assume(machine, condition->operands[1]);
    } else if (ccl_value_is_number(condition)) {
        machine->is_dead |= !condition->constant;
    } else {
        ccl_path_push(machine, (struct ccl_path){.condition = condition});
    }
}

static void clear_arrival(gpointer arrival)
{
    g_array_unref(((struct ccl_arrival *)arrival)->changes);
}

void ccl_fork_open(struct ccl_machine *machine, struct ccl_fork *fork)
{
    *fork = (struct ccl_fork){
        .outer = machine->fork,
        .level = machine->fork ? machine->fork->level + 1 : 0,
        .n_slots = machine->slots->len,
        .trail_length = machine->trail->len,
        .path = machine->path,
    };
    machine->fork = fork;
}

static void clear_fork(struct ccl_fork *fork)
{
    g_clear_pointer(&fork->arrivals, g_array_unref);
}

static GArray *changes_since(struct ccl_machine *machine, const struct ccl_fork *fork)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct ccl_change));

    machine->stamp++;
    for (unsigned i = fork->trail_length; i < machine->trail->len; i++) {
        unsigned index = g_array_index(machine->trail, struct ccl_change, i).slot;
        struct ccl_slot *slot = ccl_slot_at(machine, index);
        struct ccl_change change = {index, slot->value};

        if (index < fork->n_slots && slot->stamp != machine->stamp)
            g_array_append_val(changes, change);
        slot->stamp = machine->stamp;
    }
    machine->n_steps += (machine->trail->len - fork->trail_length) / 8;
    return changes;
}

/* The iteration in which threads jump out of a loop is not known, nor is anything that depends on it. */
static void forget_counter(struct ccl_machine *machine, struct ccl_arrival *arrival, ccl_value counter)
{
    static const char *const reason = "it depends on when a loop ends";
    ccl_value second = ccl_number(machine, 1);
    ccl_value when = ccl_substitute_one(machine->pool, arrival->condition, counter, second);

    arrival->condition = ccl_machine_unknown(machine, &ccl_type_bool, reason, when);
    arrival->path = NULL;
    for (unsigned i = 0; i < arrival->changes->len; i++) {
        struct ccl_change *change = &g_array_index(arrival->changes, struct ccl_change, i);
        const struct ccl_object *object = ccl_slot_at(machine, change->slot)->object;

        if (change->value && ccl_value_contains(change->value, counter))
            change->value = ccl_machine_scalar(
                machine, CCL_VALUE_OPAQUE, object->type->leaves[change->slot - object->first_slot].type,
                reason,
                ccl_value_mix(machine->pool, when,
                              ccl_substitute_one(machine->pool, change->value, counter, second)));
    }
}

static void arrive(struct ccl_machine *machine, struct ccl_fork *fork)
{
    struct ccl_arrival arrival = {machine->path, ccl_number(machine, 1), NULL, changes_since(machine, fork)};

    for (const struct ccl_path *step = machine->path; step && step != fork->path; step = step->outer) {
        if (step->condition)
            arrival.condition = ccl_value_both(machine->pool, step->condition, arrival.condition);
        if (step->counter)
            forget_counter(machine, &arrival, step->counter);
        if (step->caveat)
            arrival.caveat = step->caveat;
        machine->n_steps++;
    }
    if (!fork->arrivals) {
        fork->arrivals = g_array_new(FALSE, FALSE, sizeof arrival);
        g_array_set_clear_func(fork->arrivals, clear_arrival);
    }
    g_array_append_val(fork->arrivals, arrival);
}

void ccl_fork_jump(struct ccl_machine *machine, struct ccl_fork *fork)
{
    if (machine->is_dead)
        return;
    for (struct ccl_fork *passed = machine->fork; passed && (!fork || passed->level > fork->level);
         passed = passed->outer)
        passed->is_left = true;
    if (fork && (!machine->probe || fork->level > machine->probe->level))
        arrive(machine, fork);
    machine->is_dead = true;
}

void ccl_fork_rewind(struct ccl_machine *machine)
{
    for (unsigned i = machine->trail->len; i-- > machine->fork->trail_length;) {
        const struct ccl_change *old = &g_array_index(machine->trail, struct ccl_change, i);

        ccl_slot_at(machine, old->slot)->value = old->value;
    }
    g_array_set_size(machine->trail, machine->fork->trail_length);
    machine->path = machine->fork->path;
    machine->is_dead = false;
}

static ccl_value choose(struct ccl_machine *machine, ccl_value condition, ccl_value a, ccl_value b)
{
    return a && b ? ccl_value_select(machine->pool, condition, a, b) : a ? a : b;
}

/* Fold one arrival into "merged", which holds the values that all later arrivals give the changed slots. */
static void merge_arrival(struct ccl_machine *machine, const struct ccl_arrival *arrival, bool is_last,
                          GArray *merged)
{
    machine->stamp++;
    for (unsigned i = 0; i < arrival->changes->len; i++) {
        const struct ccl_change *change = &g_array_index(arrival->changes, struct ccl_change, i);

        ccl_slot_at(machine, change->slot)->stamp = machine->stamp;
        ccl_slot_at(machine, change->slot)->merged = change->value;
    }
    for (unsigned i = 0; i < merged->len; i++) {
        struct ccl_change *change = &g_array_index(merged, struct ccl_change, i);
        const struct ccl_slot *slot = ccl_slot_at(machine, change->slot);
        ccl_value value = slot->stamp == machine->stamp ? slot->merged : slot->value;

        change->value = is_last ? value : choose(machine, arrival->condition, value, change->value);
    }
    machine->n_steps += merged->len / 4;
}

static GArray *merge_changes(struct ccl_machine *machine, GArray *arrivals)
{
    GArray *merged = g_array_new(FALSE, FALSE, sizeof(struct ccl_change));

    machine->stamp++;
    for (unsigned a = 0; a < arrivals->len; a++) {
        GArray *changes = g_array_index(arrivals, struct ccl_arrival, a).changes;

        for (unsigned i = 0; i < changes->len; i++) {
            struct ccl_slot *slot = ccl_slot_at(machine, g_array_index(changes, struct ccl_change, i).slot);

            if (slot->stamp != machine->stamp)
                g_array_append_vals(merged, &g_array_index(changes, struct ccl_change, i), 1);
            slot->stamp = machine->stamp;
        }
    }
    for (unsigned a = arrivals->len; a-- > 0;)
        merge_arrival(machine, &g_array_index(arrivals, struct ccl_arrival, a), a + 1 == arrivals->len,
                      merged);
    return merged;
}

static void merge_paths(struct ccl_machine *machine, GArray *arrivals)
{
    const struct ccl_arrival *first = &g_array_index(arrivals, struct ccl_arrival, 0);
    ccl_value condition = ccl_number(machine, 0);
    const char *caveat = NULL;

    if (arrivals->len == 1 && first->path) {
        machine->path = first->path;
        return;
    }
    for (const struct ccl_arrival *arrival = first; arrival < first + arrivals->len; arrival++) {
        condition = ccl_value_either(machine->pool, condition, arrival->condition);
        caveat = caveat ? caveat : arrival->caveat;
    }
    ccl_path_assume(machine, condition);
    if (caveat)
        ccl_path_push(machine, (struct ccl_path){.caveat = caveat});
}

/* Rewind the innermost fork, make "then_innermost" so, and take on the state that "arrivals" merge to. */
static void resume(struct ccl_machine *machine, GArray *arrivals, bool is_everyone,
                   struct ccl_fork *then_innermost)
{
    ccl_fork_rewind(machine);
    machine->fork = then_innermost;
    machine->is_dead = !arrivals;
    if (!arrivals)
        return;
    g_autoptr(GArray) merged = merge_changes(machine, arrivals);

    for (unsigned i = 0; i < merged->len; i++)
        ccl_slot_write(machine, g_array_index(merged, struct ccl_change, i).slot,
                       g_array_index(merged, struct ccl_change, i).value);
    if (!is_everyone)
        merge_paths(machine, arrivals);
}

void ccl_fork_merge(struct ccl_machine *machine, struct ccl_fork *fork)
{
    if (!machine->is_dead)
        arrive(machine, fork);
    resume(machine, fork->arrivals, false, machine->fork);
    clear_fork(fork);
}

void ccl_fork_join(struct ccl_machine *machine)
{
    struct ccl_fork *fork = machine->fork;

    ccl_fork_jump(machine, fork);
    resume(machine, fork->arrivals, !fork->is_left, fork->outer);
    clear_fork(fork);
}

void ccl_fork_discard(struct ccl_machine *machine)
{
    ccl_fork_rewind(machine);
    clear_fork(machine->fork);
    machine->fork = machine->fork->outer;
}
