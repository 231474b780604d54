#include "analyzer/symbolic/induction.h"

enum { MAX_ROUNDS = 4 };

struct search {
    GHashTable *unsolved; /* placeholder -> recurrence */
    GPtrArray *found;
};

static bool collect_placeholder(ccl_value value, void *data)
{
    struct search *search = data;
    struct ccl_recurrence *recurrence = g_hash_table_lookup(search->unsolved, value);

    if (recurrence)
        g_ptr_array_add(search->found, recurrence);
    return true;
}

static GPtrArray *unsolved_in(GHashTable *unsolved, ccl_value value)
{
    struct search search = {unsolved, g_ptr_array_new()};

    ccl_value_walk(value, CCL_HAS_PLACEHOLDER, collect_placeholder, &search);
    return search.found;
}

static bool collect_first(ccl_value value, void *data)
{
    return !((struct search *)data)->found->len && collect_placeholder(value, data);
}

static bool is_solved(GHashTable *unsolved, ccl_value value)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();

    ccl_value_walk(value, CCL_HAS_PLACEHOLDER, collect_first, &(struct search){unsolved, found});
    return found->len == 0;
}

struct ccl_substitution ccl_recurrences_substitution(struct ccl_machine *machine, GPtrArray *recurrences)
{
    struct ccl_substitution substitution = ccl_substitution_new(machine->pool, CCL_HAS_PLACEHOLDER);

    for (unsigned i = 0; i < recurrences->len; i++) {
        const struct ccl_recurrence *recurrence = recurrences->pdata[i];

        if (recurrence->closed)
            ccl_substitution_bind(&substitution, recurrence->placeholder, recurrence->closed);
    }
    return substitution;
}

static int exact_log2(int64_t number)
{
    return number > 1 && (number & (number - 1)) == 0 ? __builtin_ctzll(number) : 0;
}

/* x *= 2^n and x /= 2^n. */
static ccl_value solve_geometric(struct ccl_pool *pool, const struct ccl_recurrence *recurrence,
                                 ccl_value next, ccl_value counter)
{
    int64_t factor = ccl_value_coefficient(next, recurrence->placeholder);

    if (exact_log2(factor) && next == ccl_value_scale(pool, recurrence->placeholder, factor))
        return ccl_value_mul(pool, recurrence->first,
                             ccl_value_make(pool, CCL_VALUE_POWER_OF_TWO,
                                            ccl_value_scale(pool, counter, exact_log2(factor)), NULL, NULL));
    if ((next->op != CCL_VALUE_DIV && next->op != CCL_VALUE_FLOOR_DIV) ||
        next->operands[0] != recurrence->placeholder || !ccl_value_is_number(next->operands[1]) ||
        !exact_log2(next->operands[1]->constant))
        return NULL;
    return ccl_value_make(pool, CCL_VALUE_SHIFT_RIGHT, recurrence->first,
                          ccl_value_scale(pool, counter, exact_log2(next->operands[1]->constant)), NULL);
}

/* x = (x + step) % n, as round a ring. */
static ccl_value solve_cyclic(struct ccl_pool *pool, const struct ccl_recurrence *recurrence, ccl_value next,
                              ccl_value counter)
{
    ccl_value step = ccl_value_sub(pool, next->operands[0], recurrence->placeholder),
              modulus = next->operands[1];

    if (!ccl_value_is_number(step) || modulus->flags & (CCL_HAS_PLACEHOLDER | CCL_HAS_COUNTER) ||
        (next->op == CCL_VALUE_MOD && (step->constant < 0 || recurrence->first->range.low < 0)))
        return NULL;
    ccl_value total = ccl_value_add_scaled(pool, recurrence->first, step->constant, counter);

    return ccl_value_select(pool, ccl_value_less(pool, counter, ccl_value_number(pool, 1)), recurrence->first,
                            ccl_value_make(pool, next->op, total, modulus, NULL));
}

static ccl_value solve_regular(struct ccl_pool *pool, const struct ccl_recurrence *recurrence, ccl_value next,
                               ccl_value counter, GHashTable *unsolved)
{
    ccl_value step = ccl_value_sub(pool, next, recurrence->placeholder);

    if (is_solved(unsolved, next)) { /* set anew in each iteration */
        ccl_value earlier = ccl_substitute_one(pool, next, counter, ccl_value_offset(pool, counter, -1));

        return recurrence->first
                   ? ccl_value_select(pool, ccl_value_less(pool, counter, ccl_value_number(pool, 1)),
                                      recurrence->first, earlier)
                   : earlier;
    }
    if (!recurrence->first || (recurrence->type->kind == CCL_TYPE_REAL && !ccl_value_is(step, 0)))
        return NULL;
    if (is_solved(unsolved, step) && !ccl_value_contains(step, counter))
        return ccl_value_add(pool, recurrence->first, ccl_value_mul(pool, counter, step));
    return (next->op == CCL_VALUE_FLOOR_MOD || next->op == CCL_VALUE_MOD ? solve_cyclic : solve_geometric)(
        pool, recurrence, next, counter);
}

/* Solve what needs only recurrences solved in earlier rounds. Return whether there was any. */
static bool solve_round(struct ccl_machine *machine, GPtrArray *recurrences, ccl_value counter,
                        GHashTable *unsolved)
{
    struct ccl_substitution known = ccl_recurrences_substitution(machine, recurrences);
    unsigned n_before = g_hash_table_size(unsolved);

    known.drops_wraps = true;
    for (unsigned i = 0; i < recurrences->len; i++) {
        struct ccl_recurrence *recurrence = recurrences->pdata[i];

        if (recurrence->closed)
            continue;
        recurrence->next = ccl_substitute(&known, recurrence->next);
        recurrence->closed = solve_regular(machine->pool, recurrence, recurrence->next, counter, unsolved);
    }
    for (unsigned i = 0; i < recurrences->len; i++) {
        const struct ccl_recurrence *recurrence = recurrences->pdata[i];

        if (recurrence->closed)
            g_hash_table_remove(unsolved, recurrence->placeholder);
    }
    ccl_substitution_clear(&known);
    return g_hash_table_size(unsolved) < n_before;
}

ccl_value ccl_recurrence_unknown(struct ccl_machine *machine, const struct ccl_recurrence *recurrence,
                                 ccl_value operand)
{
    const char *name = ccl_slot_at(machine, recurrence->slot)->object->name;
    const char *reason =
        ccl_arena_printf(machine->arena, "`%s` changes irregularly in a loop", name ? name : "a value");
    bool is_integer = recurrence->type->kind == CCL_TYPE_INT || recurrence->type->kind == CCL_TYPE_POINTER;

    if (!is_integer || !recurrence->first)
        return ccl_machine_scalar(machine, CCL_VALUE_OPAQUE, recurrence->type, reason,
                                  ccl_value_mix(machine->pool, recurrence->first, operand));
    ccl_value change = ccl_machine_scalar(machine, CCL_VALUE_OPAQUE, &ccl_type_long, reason, operand);
    int64_t unit_bytes =
        recurrence->type->kind == CCL_TYPE_POINTER ? recurrence->type->element->size_bytes : 1;

    return ccl_value_add_scaled(machine->pool, recurrence->first, unit_bytes, change);
}

/* Everything that the change in a recurrence depends on, through any chain of unsolved ones.
 * "generic" stands for an arbitrary iteration, with one arbitrary value for each placeholder. */
static ccl_value inputs_of(struct ccl_machine *machine, const struct ccl_recurrence *recurrence,
                           GHashTable *unsolved, struct ccl_substitution *generic)
{
    struct ccl_pool *pool = machine->pool;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    ccl_value inputs = NULL;

    g_ptr_array_add(pending, (gpointer)ccl_value_sub(pool, recurrence->next, recurrence->placeholder));
    while (pending->len) {
        ccl_value value = g_ptr_array_steal_index(pending, pending->len - 1);
        g_autoptr(GPtrArray) others = unsolved_in(unsolved, value);

        machine->n_steps += others->len;
        inputs = ccl_value_mix(pool, inputs, ccl_substitute(generic, value));
        for (unsigned i = 0; i < others->len; i++) {
            const struct ccl_recurrence *other = others->pdata[i];

            if (g_hash_table_add(seen, (gpointer)other)) {
                inputs = ccl_value_mix(pool, inputs, other->first);
                g_ptr_array_add(pending, (gpointer)other->next);
            }
        }
        machine->n_steps++;
    }
    return inputs;
}

static void solve_irregular(struct ccl_machine *machine, GPtrArray *recurrences, ccl_value counter,
                            GHashTable *unsolved)
{
    struct ccl_substitution generic =
        ccl_substitution_new(machine->pool, CCL_HAS_PLACEHOLDER | CCL_HAS_COUNTER);

    ccl_substitution_bind(&generic, counter, ccl_number(machine, 1));
    for (unsigned i = 0; i < recurrences->len; i++) {
        struct ccl_recurrence *recurrence = recurrences->pdata[i];

        recurrence->is_irregular = !recurrence->closed;
        ccl_substitution_bind(
            &generic, recurrence->placeholder,
            recurrence->closed
                ? ccl_substitute_one(machine->pool, recurrence->closed, counter, ccl_number(machine, 1))
                : ccl_machine_unknown(machine, &ccl_type_long, "it changes in a loop", NULL));
    }
    for (unsigned i = 0; i < recurrences->len; i++) {
        struct ccl_recurrence *recurrence = recurrences->pdata[i];

        if (!recurrence->is_irregular)
            continue;
        /* The host has no threads to tell apart, and a proof must not take the value for invariant. */
        ccl_value inputs = machine->behaviour ? inputs_of(machine, recurrence, unsolved, &generic) : NULL;

        recurrence->closed = ccl_recurrence_unknown(
            machine, recurrence,
            ccl_value_mix(machine->pool, inputs, ccl_pool_is_general(machine->pool) ? counter : NULL));
    }
    ccl_substitution_clear(&generic);
}

void ccl_recurrences_solve(struct ccl_machine *machine, GPtrArray *recurrences, ccl_value counter)
{
    g_autoptr(GHashTable) unsolved = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < recurrences->len; i++)
        g_hash_table_insert(unsolved, (gpointer)((struct ccl_recurrence *)recurrences->pdata[i])->placeholder,
                            recurrences->pdata[i]);
    for (int round = 0; round < MAX_ROUNDS && g_hash_table_size(unsolved); round++)
        if (!solve_round(machine, recurrences, counter, unsolved))
            break;
    if (g_hash_table_size(unsolved))
        solve_irregular(machine, recurrences, counter, unsolved);
}
