#include "analyzer/loads/flight.h"
#include "analyzer/loads/distance.h"
#include "analyzer/loads/loop_forms.h"

/* Past this many accesses in one loop, a load is compared with the first stores only. */
enum { MAX_COMPARED = 64 };

struct loop {
    const struct ccl_kernel_facts *kernel;
    struct ccl_pool *pool;
    ccl_value counter;
    GPtrArray *loads, *stores;   /* struct ccl_traffic, in the order in which a thread makes them */
    const struct ccl_path *test; /* the first step of an iteration's path */
    bool has_exit, has_barrier, is_rolled, has_slow_path;
    struct ccl_flight flight;
};

const char *ccl_hold_name(enum ccl_hold_kind kind)
{
    return (const char *const[]){"store", "dependent-load", "branch", "barrier", "not-unrolled"}[kind];
}

static ccl_value innermost_counter(const struct ccl_access *access)
{
    const struct ccl_path *step = access->path;

    while (step && (!step->counter || step->counter == access->piece))
        step = step->outer;
    return step && step->counter->owner ? step->counter : NULL;
}

struct source {
    ccl_value counter, found;
};

static bool find_source(ccl_value value, void *data)
{
    struct source *source = data;

    if (!source->found && value->op == CCL_VALUE_DATA && ccl_value_contains(value, source->counter))
        source->found = value;
    return !source->found;
}

/* Data that each iteration loads afresh and that "value" needs, or NULL. */
static ccl_value fresh_data_in(const struct loop *loop, ccl_value value)
{
    struct source source = {loop->counter, NULL};

    ccl_value_walk(value, CCL_HAS_DATA, find_source, &source);
    return source.found;
}

static const struct ccl_access *load_of(const struct loop *loop, ccl_value data)
{
    for (unsigned i = 0; data && i < loop->loads->len; i++) {
        const struct ccl_access *access = ((const struct ccl_traffic *)loop->loads->pdata[i])->access;

        if (access->address == data->operands[0])
            return access;
    }
    return NULL;
}

static ccl_value data_that_guards(const struct loop *loop, const struct ccl_access *access)
{
    ccl_value data = NULL;

    for (const struct ccl_path *step = access->path; !data && step->counter != loop->counter;
         step = step->outer)
        data = step->condition ? fresh_data_in(loop, step->condition) : NULL;
    return data;
}

/* Whether the address comes from a variable that the loop changes in no regular way. */
static bool is_irregular(const struct loop *loop, const struct ccl_access *access)
{
    return access->address->flags & CCL_HAS_OPAQUE && !ccl_value_contains(access->address, loop->counter) &&
           ccl_loop_changes(loop->flight.loop, access->place);
}

static bool moves(const struct loop *loop, const struct ccl_access *access)
{
    return ccl_value_contains(access->address, loop->counter) || is_irregular(loop, access);
}

static bool is_restricted(const struct ccl_behaviour *behaviour, const struct ccl_access *access)
{
    const struct ccl_function *kernel = behaviour->kernel;
    const struct ccl_expr *root = access->place;
    ccl_value array = ccl_value_array(access->address);

    while (root->n_operands)
        root = root->operands[0];
    bool is_found = root->kind == CCL_EXPR_VARIABLE && root->variable->is_restrict;

    for (unsigned i = 0, leaf = 0; i < kernel->n_parameters && leaf < behaviour->parameters->len;
         leaf += kernel->parameters[i++]->type->n_leaves)
        is_found |= kernel->parameters[i]->is_restrict && behaviour->parameters->pdata[leaf] == array;
    return is_found;
}

static bool has_word(struct ccl_span span, const char *word)
{
    return span.source && g_strstr_len(span.source->text + span.begin, span.end - span.begin, word);
}

static enum ccl_meeting meeting_of(const struct loop *loop, const struct ccl_access *store,
                                   const struct ccl_access *load)
{
    return ccl_accesses_meet(loop->pool, loop->counter, store, load,
                             (struct ccl_range){1, CCL_USUAL_UNROLLING - 1});
}

/* As far as nvcc can tell, which knows nothing of the launches. */
static bool may_overwrite(const struct loop *loop, const struct ccl_access *store,
                          const struct ccl_access *load)
{
    const struct ccl_behaviour *behaviour = loop->kernel->behaviour;
    ccl_value array = ccl_value_array(load->address);

    if (has_word(load->span, "__ldg"))
        return false;
    if (!array || array != ccl_value_array(store->address))
        return !is_restricted(behaviour, store) && !is_restricted(behaviour, load);
    ccl_value step = ccl_value_step(loop->pool, ccl_access_start(loop->pool, load), loop->counter);

    return !step || !ccl_value_is_number(step) || meeting_of(loop, store, load) != CCL_NEVER_MEET;
}

static const struct ccl_traffic *first_store_against(const struct loop *loop, const struct ccl_access *load)
{
    for (unsigned i = 0; i < MIN(loop->stores->len, MAX_COMPARED); i++) {
        const struct ccl_traffic *store = loop->stores->pdata[i];

        if (may_overwrite(loop, store->access, load))
            return store;
    }
    return NULL;
}

/* Whether a store of a recent iteration does, or may well, write what the load reads. */
static bool is_fed_by_store(const struct loop *loop, const struct ccl_access *load)
{
    for (unsigned i = 0; i < MIN(loop->stores->len, MAX_COMPARED); i++) {
        const struct ccl_access *store = ((const struct ccl_traffic *)loop->stores->pdata[i])->access;

        if (store->obstacle || (ccl_value_array(store->address) == ccl_value_array(load->address) &&
                                meeting_of(loop, store, load) >= CCL_MAY_MEET))
            return true;
    }
    return false;
}

/* A load that has lanes far apart has a worse fault, and one that creeps along a sector hits the cache. */
static bool misses_cache(const struct loop *loop, const struct ccl_traffic *load)
{
    ccl_value step = ccl_value_step(loop->pool, ccl_access_start(loop->pool, load->access), loop->counter);

    step = step && load->instance ? ccl_instance_value(load->instance, step) : step;
    if (step && ccl_value_is_number(step) && ABS(step->constant) < CCL_SECTOR_BYTES)
        return false;
    if (!ccl_traffic_is_decided(load))
        return load->pattern == CCL_PATTERN_INDIRECT;
    return step && load->pattern != CCL_PATTERN_BROADCAST && !ccl_traffic_is_wasteful(load);
}

static void hold(struct ccl_hold *hold, bool is_held, const struct ccl_traffic *load,
                 const struct ccl_access *by)
{
    if (is_held && !hold->load)
        *hold = (struct ccl_hold){load, by};
}

static void count_load(struct loop *loop, const struct ccl_traffic *load)
{
    struct ccl_flight *flight = &loop->flight;
    const struct ccl_access *access = load->access;
    const struct ccl_traffic *store = first_store_against(loop, access);
    ccl_value source = fresh_data_in(loop, access->address), guard = data_that_guards(loop, access);
    bool is_chased = is_irregular(loop, access) && access->address->flags & CCL_HAS_DATA;
    bool is_bound = is_chased || loop->has_exit || loop->has_barrier;
    unsigned n_pieces = access->piece ? (unsigned)access->piece->range.high + 1 : 1;

    hold(&flight->holds[CCL_HELD_BY_STORE], store, load, store ? store->access : NULL);
    hold(&flight->holds[CCL_HELD_BY_LOAD], source || is_chased, load, load_of(loop, source));
    hold(&flight->holds[CCL_HELD_BY_BRANCH], guard || loop->has_exit || loop->has_slow_path, load,
         load_of(loop, guard));
    hold(&flight->holds[CCL_HELD_BY_BARRIER], loop->has_barrier, load, NULL);
    hold(&flight->holds[CCL_HELD_BY_LOOP], loop->is_rolled, load, NULL);
    hold(&flight->needless,
         (store || loop->is_rolled) && !is_bound && !guard && !flight->needless.load &&
             misses_cache(loop, load) && !is_fed_by_store(loop, access),
         load, store ? store->access : NULL);
    flight->n_loads += n_pieces;
    if (source || (guard && flight->n_in_flight) || (store && store < load && flight->n_in_flight))
        return;
    flight->n_in_flight += n_pieces * (store || is_bound || loop->is_rolled || loop->has_slow_path ? 1
                                       : flight->n_trips ? (unsigned)MIN(flight->n_trips, CCL_USUAL_UNROLLING)
                                                         : CCL_USUAL_UNROLLING);
}

/* Read the test, and the ways out, from the path of one of its accesses. */
static void read_path(struct loop *loop, const struct ccl_access *access)
{
    for (const struct ccl_path *step = access->path; step->counter != loop->counter; step = step->outer)
        loop->test = step;
    ccl_value test = loop->test ? loop->test->condition : NULL;

    loop->has_exit = (loop->test && loop->test->caveat) || (test && fresh_data_in(loop, test)) ||
                     (test && test->flags & CCL_HAS_DATA && !ccl_value_contains(test, loop->counter) &&
                      !loop->flight.loop->runs_body_first);
}

static void count_trips(struct loop *loop, struct ccl_instance *instance)
{
    ccl_value test = loop->test ? loop->test->condition : NULL;
    ccl_value gap = test && test->op == CCL_VALUE_IS_NEGATIVE ? test->operands[0] : NULL;
    ccl_value step = gap ? ccl_value_step(loop->pool, gap, loop->counter) : NULL;

    loop->is_rolled = ccl_loop_is_kept_rolled(loop->flight.loop) ||
                      (step && !ccl_value_is_number(step) && ccl_loop_may_wrap(loop->flight.loop));
    if (!step || !instance)
        return;
    loop->flight.n_threads = 1;
    for (int axis = 0; axis < 3; axis++)
        loop->flight.n_threads *= (double)instance->grid[axis] * instance->block[axis];
    ccl_value first = ccl_substitute_one(loop->pool, gap, loop->counter, ccl_value_number(loop->pool, 0));

    first = ccl_instance_value(instance, first);
    step = ccl_instance_value(instance, step);
    if (ccl_value_is_number(step) && step->constant > 0)
        loop->flight.n_trips =
            (CLAMP(-MAX(first->range.low, -G_MAXINT), 1, G_MAXINT) - 1) / step->constant + 1;
}

static bool has_barrier(const struct loop *loop)
{
    const GPtrArray *barrier_loops = loop->kernel->behaviour->barrier_loops;

    for (unsigned i = 0; i < barrier_loops->len; i++)
        if (((const struct ccl_barrier_loop *)barrier_loops->pdata[i])->counter == loop->counter)
            return true;
    return false;
}

static void find_volatile(const struct ccl_expr *expr, void *is_found)
{
    *(bool *)is_found |= expr->is_volatile;
}

static bool is_working_ahead(const struct loop *loop)
{
    const struct ccl_call *call = loop->flight.call;
    const struct ccl_function *function = call ? call->function : loop->kernel->behaviour->kernel;
    g_autoptr(GHashTable) batched = g_hash_table_new(NULL, NULL);
    bool is_volatile = has_word(function->span, "volatile");

    ccl_stmt_walk(loop->flight.loop, find_volatile, &is_volatile);
    ccl_loops_find_batched(function->body, batched);
    return g_hash_table_contains(batched, loop->flight.loop) || ccl_loop_prefetches(loop->flight.loop) ||
           is_volatile;
}

static void measure(struct loop *loop, GArray *flights)
{
    const struct ccl_traffic *last = loop->loads->pdata[loop->loads->len - 1];
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);

    loop->flight = (struct ccl_flight){.loop = loop->counter->owner, .call = last->access->call};
    while (loop->flight.call &&
           !ccl_span_contains(loop->flight.call->function->span, loop->flight.loop->span))
        loop->flight.call = loop->flight.call->caller;
    loop->has_barrier = has_barrier(loop);
    loop->has_slow_path = ccl_loop_has_slow_path(loop->flight.loop);
    read_path(loop, last->access);
    count_trips(loop, last->instance);
    for (unsigned i = 0; i < loop->loads->len; i++) {
        const struct ccl_traffic *load = loop->loads->pdata[i];

        if (moves(loop, load->access) && g_hash_table_add(addresses, (gpointer)load->access->address))
            count_load(loop, load);
    }
    if (loop->flight.needless.load && (ccl_loop_has_inner_loop(loop->flight.loop) || is_working_ahead(loop)))
        loop->flight.needless.load = NULL;
    loop->flight.n_in_flight = MAX(loop->flight.n_in_flight, 1);
    if (loop->flight.n_loads)
        g_array_append_val(flights, loop->flight);
}

static void free_loop(gpointer data)
{
    struct loop *loop = data;

    g_ptr_array_unref(loop->loads);
    g_ptr_array_unref(loop->stores);
    g_free(loop);
}

/* Of struct loop, with the global accesses that are in no loop inside it. */
static GPtrArray *gather_loops(const struct ccl_kernel_facts *kernel)
{
    GPtrArray *loops = g_ptr_array_new_with_free_func(free_loop);
    g_autoptr(GHashTable) by_counter = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < kernel->traffic->len; i++) {
        struct ccl_traffic *traffic = &g_array_index(kernel->traffic, struct ccl_traffic, i);
        ccl_value counter = innermost_counter(traffic->access);
        struct loop *loop = g_hash_table_lookup(by_counter, counter);

        if (!counter || traffic->access->space != CCL_SPACE_GLOBAL || traffic->pattern == CCL_PATTERN_NEVER)
            continue;
        if (!loop) {
            loop = g_memdup2(&(struct loop){kernel, kernel->behaviour->pool, counter, g_ptr_array_new(),
                                            .stores = g_ptr_array_new()},
                             sizeof *loop);
            g_hash_table_insert(by_counter, (gpointer)counter, loop);
            g_ptr_array_add(loops, loop);
        }
        g_ptr_array_add(traffic->access->op == CCL_LOAD ? loop->loads : loop->stores, traffic);
    }
    return loops;
}

GArray *ccl_flights_find(const struct ccl_kernel_facts *kernel)
{
    g_autoptr(GPtrArray) loops = gather_loops(kernel);
    GArray *flights = g_array_new(FALSE, FALSE, sizeof(struct ccl_flight));

    for (unsigned i = 0; i < loops->len; i++)
        if (((const struct loop *)loops->pdata[i])->loads->len)
            measure(loops->pdata[i], flights);
    return flights;
}
