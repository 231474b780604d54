/* Random graphs are mapped, and their warps are then run in random orders under PTX's rules for named
 * barriers. No run may hang, mix two uses of a barrier, start a task too early, or read a slot that holds
 * another value. */
#include "tests/support/testing.h"
#include "transforms/partition/graph.h"

enum { N_GRAPHS = 300, N_RUNS = 6, MAX_TASKS = 120 };

struct barrier {
    int phase;
    unsigned arrived;
};

struct run {
    const struct ccl_graph *graph;
    const struct ccl_parcel *parcels; /* by task */
    int slots[MAX_TASKS];             /* the task whose value each holds */
    bool is_done[MAX_TASKS];
    struct barrier barriers[CCL_N_TEAM_BARRIERS];
    int phase[CCL_MAX_ROLES];
    unsigned next[CCL_MAX_ROLES], blocked;
};

static struct ccl_graph *random_graph(GRand *random)
{
    struct ccl_graph *graph = ccl_graph_new();
    int n_tasks = g_rand_int_range(random, 1, MAX_TASKS), reach = g_rand_int_range(random, 2, MAX_TASKS),
        max_inputs = g_rand_int_range(random, 2, 6);

    for (int to = 0; to < n_tasks; to++) {
        struct ccl_task task = {g_rand_int_range(random, 1, g_rand_boolean(random) ? 6 : 300),
                                .n_words = g_rand_int_range(random, 1, 3)};

        g_array_append_val(graph->tasks, task);
        for (int n = to ? g_rand_int_range(random, 0, max_inputs) : 0; n > 0; n--) {
            struct ccl_edge edge = {g_rand_int_range(random, MAX(to - reach, 0), to), to,
                                    g_rand_int_range(random, 0, 5) > 0, n == 3};

            g_array_append_val(graph->edges, edge);
        }
    }
    return graph;
}

static bool crosses(const struct ccl_graph *graph, const struct ccl_edge *edge)
{
    return edge->has_value &&
           ccl_graph_task(graph, edge->from)->role != ccl_graph_task(graph, edge->to)->role;
}

/* Return how many parcels share a slot with an earlier one. */
static int post(const struct ccl_graph *graph, struct ccl_parcel *parcels)
{
    g_autoptr(GPtrArray) sent = g_ptr_array_new();

    for (int task = 0; task < MAX_TASKS; task++)
        parcels[task] = (struct ccl_parcel){task, .slot = -1};
    for (unsigned i = 0; i < graph->edges->len; i++) {
        const struct ccl_edge *edge = &g_array_index(graph->edges, struct ccl_edge, i);
        const struct ccl_task *reader = ccl_graph_task(graph, edge->to);
        int *until = &parcels[edge->from].read_until[reader->role];

        if (!crosses(graph, edge))
            continue;
        *until = MAX(*until, reader->phase + 1);
        if (!g_ptr_array_find(sent, &parcels[edge->from], NULL))
            g_ptr_array_add(sent, &parcels[edge->from]);
    }
    return (int)sent->len - ccl_graph_assign_slots(graph, sent);
}

static void run_task(struct run *run, int task)
{
    for (unsigned i = 0; i < run->graph->edges->len; i++) {
        const struct ccl_edge *edge = &g_array_index(run->graph->edges, struct ccl_edge, i);

        if (edge->to != task)
            continue;
        assert_true(run->is_done[edge->from]);
        if (crosses(run->graph, edge))
            assert_int_equal(run->slots[run->parcels[edge->from].slot], edge->from);
    }
    if (run->parcels[task].slot >= 0)
        run->slots[run->parcels[task].slot] = task;
    run->is_done[task] = true;
}

static void meet(struct run *run, int role)
{
    int phase = run->phase[role]++;
    const struct ccl_meeting *meeting = &g_array_index(run->graph->meetings, struct ccl_meeting, phase);
    unsigned all = meeting->arriving | meeting->waiting;

    if (!(all >> role & 1))
        return;
    assert_true(all != 1U << role);
    assert_in_range(meeting->id, 0, CCL_N_TEAM_BARRIERS - 1);
    struct barrier *barrier = &run->barriers[meeting->id];

    assert_true(!barrier->arrived || barrier->phase == phase);
    *barrier = (struct barrier){phase, barrier->arrived | 1U << role};
    run->blocked |= meeting->waiting & 1U << role;
    if (barrier->arrived == all) {
        run->blocked &= ~meeting->waiting;
        barrier->arrived = 0;
    }
}

static bool advance(struct run *run, int role)
{
    const GArray *order = run->graph->order;

    if (run->blocked >> role & 1 || run->phase[role] == run->graph->n_phases)
        return false;
    while (run->next[role] < order->len &&
           ccl_graph_task(run->graph, g_array_index(order, int, run->next[role]))->role != role)
        run->next[role]++;
    if (run->next[role] < order->len &&
        ccl_graph_task(run->graph, g_array_index(order, int, run->next[role]))->phase == run->phase[role])
        run_task(run, g_array_index(order, int, run->next[role]++));
    else
        meet(run, role);
    return true;
}

/* A warp that is picked mostly runs until it has to wait, which finds the faults of one that gets ahead. */
static void run_in_some_order(const struct ccl_graph *graph, const struct ccl_parcel *parcels, GRand *random)
{
    struct run run = {graph, .parcels = parcels};

    for (int n_stuck = 0, role = 0; n_stuck < graph->n_roles;) {
        bool has_moved = advance(&run, role);

        n_stuck = has_moved ? 0 : n_stuck + 1;
        role = !has_moved                       ? (role + 1) % graph->n_roles
               : g_rand_int_range(random, 0, 8) ? role
                                                : g_rand_int_range(random, 0, graph->n_roles);
    }
    assert_int_equal(run.blocked, 0);
    for (unsigned task = 0; task < graph->tasks->len; task++)
        assert_true(run.is_done[task]);
}

static void every_order_finishes_with_the_right_values(void **state G_GNUC_UNUSED)
{
    const char *seed = g_getenv("CCL_TEST_SEED");
    g_autoptr(GRand) random = g_rand_new_with_seed(seed ? g_ascii_strtoull(seed, NULL, 10) : 1);
    int n_reused_slots = 0, n_arrivals = 0;

    for (int n = 0; n < N_GRAPHS; n++) {
        struct ccl_graph *graph = random_graph(random);
        struct ccl_parcel parcels[MAX_TASKS];

        ccl_graph_map(graph,
                      (struct ccl_budget){g_rand_int_range(random, 2, n % 4 ? 6 : CCL_MAX_ROLES + 1),
                                          g_rand_int_range(random, 1, 40), g_rand_int_range(random, 0, 100)});
        ccl_graph_synchronize(graph, n % 5 == 0);
        n_reused_slots += post(graph, parcels);
        for (int phase = 0; phase < graph->n_phases; phase++)
            n_arrivals += g_array_index(graph->meetings, struct ccl_meeting, phase).arriving != 0;
        for (int i = 0; i < N_RUNS; i++)
            run_in_some_order(graph, parcels, random);
        ccl_graph_free(graph);
    }
    assert_true(n_reused_slots > N_GRAPHS && n_arrivals > N_GRAPHS);
}

static void independent_tasks_are_balanced_and_need_no_barrier(void **state G_GNUC_UNUSED)
{
    struct ccl_graph *graph = ccl_graph_new();

    for (int n = 0; n < 40; n++)
        g_array_append_val(graph->tasks, ((struct ccl_task){.cost = 30}));
    assert_int_equal(ccl_graph_map(graph, (struct ccl_budget){4, 16, 64}), 300);
    ccl_graph_synchronize(graph, false);
    for (int phase = 0; phase < graph->n_phases; phase++)
        assert_int_equal(g_array_index(graph->meetings, struct ccl_meeting, phase).waiting, 0);
    ccl_graph_free(graph);
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, every_order_finishes_with_the_right_values);
    add_function(tests, independent_tasks_are_balanced_and_need_no_barrier);
    return run_in_scratch_folders(tests);
}
