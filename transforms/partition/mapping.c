/* Greedy mapping. A task with one consumer joins it in a group; groups are then placed phase by phase, each
 * on the role where operations, live values and traffic between warps weigh least. */
#include "transforms/partition/graph.h"

enum {
    MAX_GROUP_COST = 400,
    MAX_GROUP_WAIT = 8, /* in tasks along a path: what a task may be held up by, to join its consumer */
    NEAR = 16,          /* in tasks, between two updates that stay together */
    CHEAP = 6,
    MAX_LEAD = 48, /* of one role's cost over another's, within a phase */
    TRAFFIC_WEIGHT = 8,
    PRESSURE_WEIGHT = 2,
    NONE = -1,
    SEVERAL = -2,
};

struct node {
    struct ccl_task *task;
    GPtrArray *edges; /* that end here */
    int consumer, depth;
    bool is_update, is_carried;
    int64_t tree_cost; /* with all that only it consumes; then, of an update, that of the last in its chain */
    int leader;
    int n_readers;                 /* groups that have yet to read its results */
    int fetched_in[CCL_MAX_ROLES]; /* one more than the last phase in which that role did */
    /* Of a leader, for its group: */
    GArray *members, *inputs; /* numbers of tasks; struct ccl_edge, one from each task outside */
    int cost, n_edges, n_loaded_words;
};

struct mapper {
    struct ccl_graph *graph;
    struct ccl_budget budget;
    struct node *nodes;
    int n_nodes, phase;
    int64_t max_group_cost, max_sum_cost;
    int n_live_words, n_freed_words; /* the freed ones count until the phase ends */
    int n_own_words[CCL_MAX_ROLES];
    int load[CCL_MAX_ROLES], n_input_words[CCL_MAX_ROLES]; /* in this phase */
};

struct ccl_graph *ccl_graph_new(void)
{
    struct ccl_graph graph = {g_array_new(FALSE, TRUE, sizeof(struct ccl_task)),
                              g_array_new(FALSE, TRUE, sizeof(struct ccl_edge)),
                              .order = g_array_new(FALSE, TRUE, sizeof(int)),
                              .meetings = g_array_new(FALSE, TRUE, sizeof(struct ccl_meeting)),
                              .clocks = g_array_new(FALSE, TRUE, sizeof(struct ccl_clocks))};

    return g_memdup2(&graph, sizeof graph);
}

void ccl_graph_free(struct ccl_graph *graph)
{
    GArray *arrays[] = {graph->tasks, graph->edges, graph->order, graph->meetings, graph->clocks};

    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(graph);
}

static void read_edges(struct mapper *mapper)
{
    for (unsigned i = 0; i < mapper->graph->edges->len; i++) {
        struct ccl_edge *edge = &g_array_index(mapper->graph->edges, struct ccl_edge, i);
        struct node *from = &mapper->nodes[edge->from], *to = &mapper->nodes[edge->to];

        from->consumer = from->consumer == NONE || from->consumer == edge->to ? edge->to : SEVERAL;
        from->is_carried |= edge->is_carried;
        to->is_update |= edge->is_carried;
        g_ptr_array_add(to->edges, edge);
    }
    for (struct node *node = mapper->nodes; node < mapper->nodes + mapper->n_nodes; node++)
        for (unsigned i = 0; i < node->edges->len; i++)
            node->depth =
                MAX(node->depth, mapper->nodes[((struct ccl_edge *)node->edges->pdata[i])->from].depth + 1);
}

/* The terms of a long sum stay out of its group, where they would have to wait for each other. */
static bool joins_consumer(const struct mapper *mapper, int number)
{
    const struct node *node = &mapper->nodes[number];

    if (node->consumer < 0)
        return false;
    const struct node *consumer = &mapper->nodes[node->consumer], *group = &mapper->nodes[consumer->leader];

    if (node->is_carried && !node->edges->len && node->task->cost <= 1) /* "sum = 0" is not worth a barrier */
        return true;
    if (group->cost + node->task->cost > mapper->max_group_cost ||
        (node->edges->len > 1 && 2 * group->n_edges > mapper->budget.n_input_words))
        return false;
    if (node->is_carried || (consumer->is_update && consumer->tree_cost <= mapper->max_sum_cost))
        return node->consumer - number <= NEAR;
    return (!node->edges->len && node->task->cost <= CHEAP) ||
           (!consumer->is_update && consumer->depth - node->depth <= MAX_GROUP_WAIT);
}

static void weigh(struct mapper *mapper)
{
    int64_t total_cost = 0;

    for (struct node *node = mapper->nodes; node < mapper->nodes + mapper->n_nodes; node++) {
        total_cost += node->task->cost;
        node->tree_cost += node->task->cost;
        if (node->consumer >= 0)
            mapper->nodes[node->consumer].tree_cost += node->tree_cost;
    }
    for (int number = mapper->n_nodes; number-- > 0;)
        if (mapper->nodes[number].is_carried && mapper->nodes[number].consumer >= 0)
            mapper->nodes[number].tree_cost = mapper->nodes[mapper->nodes[number].consumer].tree_cost;
    mapper->max_sum_cost = total_cost / mapper->budget.n_roles / 2;
    mapper->max_group_cost = MIN(mapper->max_sum_cost, MAX_GROUP_COST);
}

static void form_groups(struct mapper *mapper)
{
    for (int number = mapper->n_nodes; number-- > 0;) {
        struct node *node = &mapper->nodes[number];

        node->leader = joins_consumer(mapper, number) ? mapper->nodes[node->consumer].leader : number;
        struct node *group = &mapper->nodes[node->leader];

        g_array_prepend_val(group->members, number);
        group->cost += MAX(node->task->cost, 1);
        group->n_edges += (int)node->edges->len - (group != node);
        group->n_loaded_words += node->task->n_loaded_words;
    }
}

static void add_input(struct mapper *mapper, struct node *group, const struct ccl_edge *edge)
{
    unsigned i = 0;

    while (i < group->inputs->len && g_array_index(group->inputs, struct ccl_edge, i).from != edge->from)
        i++;
    g_array_set_size(group->inputs, MAX(group->inputs->len, i + 1));
    struct ccl_edge *input = &g_array_index(group->inputs, struct ccl_edge, i);

    mapper->nodes[edge->from].n_readers += edge->has_value && !input->has_value;
    input->from = edge->from;
    input->has_value |= edge->has_value;
    input->is_carried |= edge->is_carried;
}

static void find_inputs(struct mapper *mapper)
{
    for (unsigned i = 0; i < mapper->graph->edges->len; i++) {
        const struct ccl_edge *edge = &g_array_index(mapper->graph->edges, struct ccl_edge, i);
        int leader = mapper->nodes[edge->to].leader;

        if (mapper->nodes[edge->from].leader != leader)
            add_input(mapper, &mapper->nodes[leader], edge);
    }
}

/* The words that the role would newly take from shared memory for the group; NONE if it cannot run it now. */
static int words_to_fetch(const struct mapper *mapper, const struct node *group, int role)
{
    int n_words = group->n_loaded_words / 2; /* neighbours load much the same */

    for (unsigned i = 0; i < group->inputs->len; i++) {
        const struct ccl_edge *input = &g_array_index(group->inputs, struct ccl_edge, i);
        const struct node *from = &mapper->nodes[input->from];

        if (from->task->phase == NONE || (from->task->role != role && from->task->phase == mapper->phase))
            return NONE;
        if (input->has_value && from->task->role != role && from->fetched_in[role] != mapper->phase + 1)
            n_words += from->task->n_words;
    }
    return n_words;
}

/* The role that has a running sum in its registers, or NONE. */
static int home_of(const struct mapper *mapper, const struct node *group)
{
    for (unsigned i = 0; group->cost <= MAX_LEAD && i < group->inputs->len; i++) {
        const struct ccl_edge *input = &g_array_index(group->inputs, struct ccl_edge, i);

        if (input->is_carried && input->has_value)
            return mapper->nodes[input->from].task->role;
    }
    return NONE;
}

static int words_freed_by(const struct mapper *mapper, const struct node *group)
{
    int n_words = 0;

    for (unsigned i = 0; i < group->inputs->len; i++) {
        const struct ccl_edge *input = &g_array_index(group->inputs, struct ccl_edge, i);
        const struct node *from = &mapper->nodes[input->from];

        n_words += input->has_value && from->n_readers == 1 ? from->task->n_words : 0;
    }
    return n_words;
}

static int words_left_by(const struct node *group)
{
    return group->n_readers ? group->task->n_words : 0;
}

static bool is_ahead(const struct mapper *mapper, int role)
{
    for (int other = 0; other < mapper->budget.n_roles; other++)
        if (mapper->load[role] > mapper->load[other] + MAX_LEAD)
            return true;
    return false;
}

/* An idle role may take an "is_urgent" group whatever the budget. */
static int choose_role(const struct mapper *mapper, const struct node *group, bool is_urgent)
{
    bool has_room = words_left_by(group) <= words_freed_by(mapper, group) ||
                    mapper->n_live_words + words_left_by(group) <= mapper->budget.n_live_words;
    int best = NONE, best_score = G_MAXINT, home = home_of(mapper, group);

    for (int role = 0; role < mapper->budget.n_roles; role++) {
        int n_words = home == NONE || home == role ? words_to_fetch(mapper, group, role) : NONE;
        int score =
            mapper->load[role] + TRAFFIC_WEIGHT * n_words + PRESSURE_WEIGHT * mapper->n_own_words[role];
        bool fits = mapper->load[role]
                        ? has_room && mapper->n_input_words[role] + n_words <= mapper->budget.n_input_words &&
                              (!is_ahead(mapper, role) || (group->is_update && group->cost <= CHEAP))
                        : has_room || is_urgent;

        if (n_words != NONE && fits && score < best_score) {
            best = role;
            best_score = score;
        }
    }
    return best;
}

static void read_inputs(struct mapper *mapper, const struct node *group, int role)
{
    for (unsigned i = 0; i < group->inputs->len; i++) {
        const struct ccl_edge *input = &g_array_index(group->inputs, struct ccl_edge, i);
        struct node *from = &mapper->nodes[input->from];

        if (!input->has_value)
            continue;
        from->fetched_in[role] = mapper->phase + 1;
        if (--from->n_readers)
            continue;
        mapper->n_own_words[from->task->role] -= from->task->n_words;
        mapper->n_freed_words += input->is_carried ? 0 : from->task->n_words;
        mapper->n_live_words -= input->is_carried ? from->task->n_words : 0;
    }
}

static void place(struct mapper *mapper, const struct node *group, int role)
{
    mapper->n_input_words[role] += words_to_fetch(mapper, group, role);
    mapper->load[role] += group->cost;
    mapper->n_own_words[role] += words_left_by(group);
    mapper->n_live_words += words_left_by(group);
    read_inputs(mapper, group, role);
    for (unsigned i = 0; i < group->members->len; i++) {
        struct ccl_task *task = mapper->nodes[g_array_index(group->members, int, i)].task;

        task->role = role;
        task->phase = mapper->phase;
    }
}

/* Return whether any group was placed. The first that waits always is, in a phase that is still empty. */
static bool sweep(struct mapper *mapper)
{
    bool has_placed = false;
    int n_passed = 0;

    for (const struct node *group = mapper->nodes; group < mapper->nodes + mapper->n_nodes; group++) {
        if (!group->members->len || group->task->phase != NONE)
            continue;
        int role = choose_role(mapper, group, n_passed < 2 * mapper->budget.n_roles);

        if (role != NONE)
            place(mapper, group, role);
        has_placed |= role != NONE;
        n_passed += role == NONE;
    }
    return has_placed;
}

/* Return the load of the busiest role. */
static int fill_phase(struct mapper *mapper)
{
    int busiest = 0;

    while (sweep(mapper))
        continue;
    for (const struct node *group = mapper->nodes; group < mapper->nodes + mapper->n_nodes; group++)
        if (group->task->phase == mapper->phase)
            g_array_append_vals(mapper->graph->order, group->members->data, group->members->len);
    for (int role = 0; role < mapper->budget.n_roles; role++) {
        busiest = MAX(busiest, mapper->load[role]);
        mapper->load[role] = mapper->n_input_words[role] = 0;
    }
    mapper->n_live_words -= mapper->n_freed_words;
    mapper->n_freed_words = 0;
    return busiest;
}

int64_t ccl_graph_map(struct ccl_graph *graph, struct ccl_budget budget)
{
    g_autofree struct node *nodes = g_new0(struct node, graph->tasks->len + 1);
    struct mapper mapper = {graph, budget, nodes, .n_nodes = (int)graph->tasks->len};
    int64_t span = 0;

    for (int i = 0; i < mapper.n_nodes; i++) {
        nodes[i] = (struct node){ccl_graph_task(graph, i), g_ptr_array_new(), NONE,
                                 .members = g_array_new(FALSE, TRUE, sizeof(int)),
                                 .inputs = g_array_new(FALSE, TRUE, sizeof(struct ccl_edge))};
        nodes[i].task->role = nodes[i].task->phase = NONE;
    }
    read_edges(&mapper);
    weigh(&mapper);
    form_groups(&mapper);
    find_inputs(&mapper);
    for (g_array_set_size(graph->order, 0); graph->order->len < graph->tasks->len; mapper.phase++)
        span += fill_phase(&mapper);
    graph->n_roles = budget.n_roles;
    graph->n_input_words = budget.n_input_words;
    graph->n_phases = mapper.phase;
    for (int i = 0; i < mapper.n_nodes; i++) {
        g_ptr_array_unref(nodes[i].edges);
        g_array_unref(nodes[i].members);
        g_array_unref(nodes[i].inputs);
    }
    return span;
}
