#include "analyzer/cost/scenario.h"
#include "analyzer/cost/unknowns.h"

enum { MAX_PATH_STEPS = 256 };

/* An unknown grid is large enough to outrun any assumed size, so that the kernel's own guards set the limit.
 */
static const int64_t assumed_grid[3] = {16384, 1024, 64};

struct inspection {
    bool varies_by_data; /* something we cannot compute differs between lanes */
    bool has_index, has_lane;
};

static bool inspect_part(ccl_value value, void *data)
{
    struct inspection *inspection = data;

    if (ccl_value_is_unknown_unit(value)) {
        inspection->varies_by_data |= (value->flags & CCL_HAS_THREAD) != 0;
        return false;
    }
    inspection->has_index |= value->op == CCL_VALUE_INDEX;
    inspection->has_lane |= value->op == CCL_VALUE_INDEX && value->flags & CCL_HAS_THREAD;
    return true;
}

static void add_variable(struct ccl_scenario *scenario, ccl_value variable, struct ccl_range range)
{
    if (ccl_value_is_number(variable))
        return;
    if (scenario->n_variables == CCL_MAX_VARIABLES) {
        scenario->obstacle = "its loops nest too deeply";
        return;
    }
    scenario->variables[scenario->n_variables] = variable;
    scenario->ranges[scenario->n_variables++] = range;
}

/* Where no numbers satisfy "index == unknown", it still picks one lane. */
static void add_condition(struct ccl_scenario *scenario, ccl_value condition, enum ccl_attempt attempt,
                          struct ccl_unknowns *unknowns)
{
    struct ccl_instance *instance = scenario->instance;
    struct inspection inspection = {0};

    if (ccl_value_is_number(condition)) {
        scenario->is_dead |= !condition->constant;
        return;
    }
    bool has_unknown = condition->flags & CCL_HAS_UNKNOWN;

    ccl_value_walk(condition, has_unknown ? CCL_HAS_INDEX | CCL_HAS_UNKNOWN : 0, inspect_part, &inspection);
    scenario->is_assumed |= has_unknown;
    if (inspection.varies_by_data) {
        scenario->caveat = "every lane passes the condition on run-time data";
    } else if (has_unknown && !inspection.has_index) {
        ccl_unknowns_limit(unknowns, condition);
    } else if (has_unknown && attempt == CCL_ATTEMPT_NO_BOUNDS) {
        if (condition->op == CCL_VALUE_IS_ZERO && inspection.has_lane)
            g_ptr_array_add(scenario->guards, (gpointer)ccl_value_equal(instance->pool, instance->lane,
                                                                        ccl_value_number(instance->pool, 0)));
        else if (inspection.has_lane)
            scenario->caveat = "every lane passes the conditions on run-time sizes";
    } else {
        scenario->has_assumed_guard |= has_unknown;
        ccl_unknowns_note_guard(unknowns, condition);
        g_ptr_array_add(scenario->guards, (gpointer)condition);
    }
}

static void follow_path(struct ccl_scenario *scenario, enum ccl_attempt attempt,
                        struct ccl_unknowns *unknowns)
{
    const struct ccl_path *step = scenario->access->path;

    add_condition(scenario, scenario->instance->is_present, attempt, unknowns);
    for (int n = 0; step && n < MAX_PATH_STEPS; step = step->outer, n++) {
        if (step->counter)
            add_variable(scenario, step->counter, step->counter->range);
        else if (step->condition)
            add_condition(scenario, ccl_instance_lanes(scenario->instance, step->condition), attempt,
                          unknowns);
        else if (!scenario->caveat)
            scenario->caveat = step->caveat;
    }
    if (step)
        scenario->obstacle = "too many conditions lead to it";
}

struct clamping {
    struct ccl_scenario *scenario;
    enum ccl_attempt attempt;
    struct ccl_unknowns *unknowns;
};

/* A real launch fits its sizes, so a clamp to one of them holds back only a few lanes. Those are left out. */
static bool pass_clamp(ccl_value value, void *data)
{
    const struct clamping *clamping = data;

    if (value->op != CCL_VALUE_SELECT)
        return !ccl_value_is_uncomputable(value);
    ccl_value test = value->operands[0];
    bool moves_if_true = value->operands[1]->flags & CCL_HAS_THREAD,
         moves_if_false = value->operands[2]->flags & CCL_HAS_THREAD;

    if (test->op == CCL_VALUE_IS_NEGATIVE && test->flags & CCL_HAS_THREAD && test->flags & CCL_HAS_UNKNOWN &&
        moves_if_true != moves_if_false)
        add_condition(clamping->scenario,
                      moves_if_true ? test : ccl_value_not(clamping->scenario->instance->pool, test),
                      clamping->attempt, clamping->unknowns);
    return moves_if_true != moves_if_false;
}

/* The real sizes keep threads inside an array of fixed length, which the assumed ones need not. */
static void stay_inside_array(struct ccl_scenario *scenario)
{
    struct ccl_pool *pool = scenario->instance->pool;
    ccl_value array = ccl_value_array(scenario->address);
    const struct ccl_variable *variable = array ? array->owner : NULL;
    ccl_value offset = variable ? ccl_value_sub(pool, scenario->address, array) : NULL;

    if (offset && !(offset->flags & CCL_HAS_UNKNOWN) && variable->type->n_elements &&
        scenario->has_assumed_guard)
        g_ptr_array_add(
            scenario->guards,
            (gpointer)ccl_value_less(pool, offset, ccl_value_number(pool, variable->type->size_bytes)));
}

static void add_launch_variables(struct ccl_scenario *scenario)
{
    struct ccl_instance *instance = scenario->instance;

    add_variable(scenario, instance->warp, instance->warp->range);
    for (int axis = 0; axis < 3; axis++) {
        int64_t extent = instance->grid[axis] ? instance->grid[axis] : assumed_grid[axis];

        add_variable(scenario, instance->block_index[axis], (struct ccl_range){0, extent - 1});
        if (instance->grid[axis])
            continue;
        scenario->is_assumed = true;
        ccl_substitution_bind(&scenario->numbers, instance->behaviour->builtins[CCL_GRID_DIM][axis],
                              ccl_value_number(instance->pool, extent));
    }
}

struct witnessing {
    GArray *witnesses;
    ccl_value load; /* the one whose address is being searched, or NULL */
};

/* Lanes that disagree on any part of a load's address disagree on the data. */
static bool add_witness(ccl_value value, void *data)
{
    const struct witnessing *witnessing = data;
    struct ccl_witness witness = {value->operands[0], witnessing->load ? witnessing->load : value};

    if (ccl_value_is_unknown_unit(value))
        g_array_append_val(witnessing->witnesses, witness);
    if (value->op != CCL_VALUE_DATA || witnessing->load)
        return true;
    ccl_value_walk(value->operands[0], CCL_HAS_THREAD, add_witness,
                   &(struct witnessing){witnessing->witnesses, value});
    return false;
}

static void put_in_numbers(struct ccl_scenario *scenario)
{
    scenario->address = ccl_substitute(&scenario->numbers, scenario->address);
    for (unsigned i = 0; i < scenario->guards->len; i++)
        scenario->guards->pdata[i] = (gpointer)ccl_substitute(&scenario->numbers, scenario->guards->pdata[i]);
    for (unsigned i = 0; i < scenario->witnesses->len; i++) {
        struct ccl_witness *witness = &g_array_index(scenario->witnesses, struct ccl_witness, i);

        witness->value = ccl_substitute(&scenario->numbers, witness->value);
    }
}

struct ccl_scenario *ccl_scenario_new(struct ccl_instance *instance, const struct ccl_access *access,
                                      enum ccl_attempt attempt)
{
    struct ccl_scenario *scenario = g_new0(struct ccl_scenario, 1);
    struct ccl_unknowns *unknowns = ccl_unknowns_new();

    scenario->instance = instance;
    scenario->access = access;
    scenario->guards = g_ptr_array_new();
    scenario->witnesses = g_array_new(FALSE, FALSE, sizeof(struct ccl_witness));
    scenario->sizes = g_ptr_array_new();
    scenario->numbers = ccl_substitution_new(instance->pool, CCL_HAS_UNKNOWN);
    scenario->obstacle = access->obstacle;
    scenario->address = ccl_instance_lanes(instance, access->address);
    add_launch_variables(scenario);
    ccl_unknowns_note_address(unknowns, scenario->address);
    follow_path(scenario, attempt, unknowns);
    if (attempt < CCL_ATTEMPT_WITH_CLAMPS && scenario->address->flags & CCL_HAS_UNKNOWN)
        ccl_value_walk(scenario->address, CCL_HAS_THREAD, pass_clamp,
                       &(struct clamping){scenario, attempt, unknowns});
    stay_inside_array(scenario);
    ccl_value_walk(scenario->address, scenario->address->flags & CCL_HAS_UNKNOWN ? CCL_HAS_THREAD : 0,
                   add_witness, &(struct witnessing){scenario->witnesses, NULL});
    for (unsigned i = 0; i < scenario->witnesses->len; i++)
        ccl_unknowns_note_other(unknowns, g_array_index(scenario->witnesses, struct ccl_witness, i).value);
    ccl_unknowns_bind(unknowns, scenario, attempt);
    ccl_unknowns_free(unknowns);
    put_in_numbers(scenario);
    scenario->is_assumed |= scenario->caveat != NULL;
    return scenario;
}

void ccl_scenario_free(struct ccl_scenario *scenario)
{
    if (!scenario)
        return;
    g_ptr_array_unref(scenario->guards);
    g_array_unref(scenario->witnesses);
    g_ptr_array_unref(scenario->sizes);
    ccl_substitution_clear(&scenario->numbers);
    g_free(scenario);
}

ccl_value ccl_scenario_value(struct ccl_scenario *scenario, ccl_value value)
{
    return ccl_substitute(&scenario->numbers, ccl_instance_lanes(scenario->instance, value));
}
