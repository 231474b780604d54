#include "verifier/verify/uses.h"
#include "verifier/verify/numbers.h"

static struct ccl_array_use *use_of(struct ccl_uses *uses, ccl_value array)
{
    struct ccl_array_use use = {.array = array};

    for (unsigned i = 0; i < uses->arrays->len; i++)
        if (g_array_index(uses->arrays, struct ccl_array_use, i).array == array)
            return &g_array_index(uses->arrays, struct ccl_array_use, i);
    g_array_append_val(uses->arrays, use);
    return &g_array_index(uses->arrays, struct ccl_array_use, uses->arrays->len - 1);
}

/* A masked, shifted or reduced value is in range whatever it was, so it is not looked into. */
static bool add_plain_load(ccl_value value, void *found)
{
    if (value->op == CCL_VALUE_DATA && ccl_value_array(value->operands[0]))
        g_ptr_array_add(found, (gpointer)value);
    return value->op == CCL_VALUE_SUM || value->op == CCL_VALUE_PRODUCT || value->op == CCL_VALUE_MUL ||
           value->op == CCL_VALUE_SELECT || ccl_value_is_wrap(value);
}

static GPtrArray *plain_loads_in(ccl_value value)
{
    GPtrArray *found = g_ptr_array_new();

    ccl_value_walk(value, CCL_HAS_DATA, add_plain_load, found);
    return found;
}

static struct ccl_array_use *raise_to(struct ccl_uses *uses, ccl_value load, enum ccl_content content)
{
    struct ccl_array_use *use = use_of(uses, ccl_value_array(load->operands[0]));

    use->content = MAX(use->content, content);
    return use;
}

static bool has_own_counter(ccl_value value)
{
    g_autoptr(GPtrArray) unknowns = g_ptr_array_new();

    ccl_value_list_free(value, unknowns);
    for (unsigned i = 0; i < unknowns->len; i++)
        if (((ccl_value)unknowns->pdata[i])->op == CCL_VALUE_INDEX &&
            ((ccl_value)unknowns->pdata[i])->flags & CCL_HAS_COUNTER)
            return true;
    return false;
}

static void note_loop_bound(struct ccl_uses *uses, ccl_value condition)
{
    if (condition->op != CCL_VALUE_IS_NEGATIVE || !has_own_counter(condition))
        return;
    g_autoptr(GPtrArray) loads = plain_loads_in(condition->operands[0]);

    for (unsigned i = 0; i < loads->len; i++) {
        ccl_value load = loads->pdata[i];

        raise_to(uses, load, CCL_CONTENT_COUNTS);
        for (unsigned j = 0; j < i; j++)
            if (ccl_value_array(load->operands[0]) ==
                ccl_value_array(((ccl_value)loads->pdata[j])->operands[0]))
                raise_to(uses, load, CCL_CONTENT_OFFSETS);
    }
}

static int64_t length_of(ccl_value array)
{
    const struct ccl_variable *variable = array ? array->owner : NULL;

    return variable && variable->type->kind == CCL_TYPE_ARRAY ? variable->type->n_elements : 0;
}

static void note_address(struct ccl_uses *uses, const struct ccl_access *access)
{
    g_autoptr(GPtrArray) loads = plain_loads_in(access->address);
    int64_t length = length_of(ccl_value_array(access->address));
    bool is_scatter = access->op == CCL_STORE && access->space == CCL_SPACE_GLOBAL;

    for (unsigned i = 0; i < loads->len; i++) {
        struct ccl_array_use *use =
            raise_to(uses, loads->pdata[i], is_scatter ? CCL_CONTENT_TARGETS : CCL_CONTENT_INDICES);

        if (length && (!use->n_indexed || length < use->n_indexed))
            use->n_indexed = length;
    }
    ccl_value_list_free(access->address, uses->in_addresses);
}

/* A loop that steps on from a loaded offset walks a range instead, whose end the data does show. */
static bool is_lookup(ccl_value address)
{
    return address->flags & CCL_HAS_DATA && !has_own_counter(address);
}

static void note_access(struct ccl_uses *uses, const struct ccl_access *access, GHashTable *seen_steps)
{
    ccl_value array = ccl_value_array(access->address);
    struct ccl_array_use *use = array ? use_of(uses, array) : NULL;

    if (use) {
        use->accessed = use->accessed ? use->accessed : access->type;
        use->is_written |= access->op != CCL_LOAD;
        use->is_looked_up |= is_lookup(access->address);
        use->has_fixed_address |= !(access->address->flags & (CCL_HAS_DATA | CCL_HAS_OPAQUE));
    }
    note_address(uses, access);
    for (const struct ccl_path *step = access->path; step && g_hash_table_add(seen_steps, (gpointer)step);
         step = step->outer)
        if (step->condition) {
            ccl_value_list_free(step->condition, uses->in_guards);
            note_loop_bound(uses, step->condition);
        }
}

struct ccl_uses *ccl_uses_new(const struct ccl_behaviour *behaviour)
{
    g_autoptr(GHashTable) seen_steps = g_hash_table_new(NULL, NULL);
    struct ccl_uses *uses = g_new(struct ccl_uses, 1);

    *uses = (struct ccl_uses){g_array_new(FALSE, FALSE, sizeof(struct ccl_array_use)), g_ptr_array_new(),
                              g_ptr_array_new()};
    for (unsigned i = 0; i < behaviour->accesses->len; i++)
        note_access(uses, behaviour->accesses->pdata[i], seen_steps);
    return uses;
}

void ccl_uses_free(struct ccl_uses *uses)
{
    if (!uses)
        return;
    g_array_unref(uses->arrays);
    g_ptr_array_unref(uses->in_guards);
    g_ptr_array_unref(uses->in_addresses);
    g_free(uses);
}

struct ccl_array_use ccl_uses_of_array(const struct ccl_uses *uses, ccl_value array)
{
    for (unsigned i = 0; i < uses->arrays->len; i++)
        if (g_array_index(uses->arrays, struct ccl_array_use, i).array == array)
            return g_array_index(uses->arrays, struct ccl_array_use, i);
    return (struct ccl_array_use){0};
}

struct ccl_array_use ccl_uses_of_variable(const struct ccl_uses *uses, const char *name)
{
    for (unsigned i = 0; i < uses->arrays->len; i++) {
        struct ccl_array_use use = g_array_index(uses->arrays, struct ccl_array_use, i);

        if (use.array->owner && use.array->space != CCL_SPACE_SHARED && g_str_equal(use.array->name, name))
            return use;
    }
    return (struct ccl_array_use){0};
}
