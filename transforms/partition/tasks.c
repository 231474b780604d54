/* From nodes to tasks. A constant is not worth sending, and a product must not be parted from its addition,
 * so those nodes are repeated by whoever needs them, who takes over their inputs and their place in the
 * order. */
#include "transforms/partition/dataflow.h"

static void find_sum(struct ccl_node *node)
{
    CCL_FOR_EACH (const struct ccl_version, output, node->outputs)
        CCL_FOR_EACH (const struct ccl_node, consumer, node->consumers) {
            if (output->is_product && g_ptr_array_find(consumer->summands, output, NULL))
                node->sum = consumer->step;
            else if (output->is_product && consumer->sum && g_ptr_array_find(consumer->copies, output, NULL))
                node->sum = consumer->sum;
        }
}

static bool changes_shared_state(const struct ccl_work *work, const struct ccl_step *step)
{
    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches)
        if (touch->writes && ccl_work_local(work, touch)->home == CCL_HOME_SHARED)
            return true;
    return step->effects.stores;
}

/* What it reads has to stay as it is until the last of its hosts. */
static bool can_repeat(const struct ccl_work *work, const struct ccl_node *node)
{
    CCL_FOR_EACH (const struct ccl_node, follower, node->followers)
        CCL_FOR_EACH (const struct ccl_node, host, node->hosts)
            if (follower->number < host->number)
                return false;
    return node->outputs->len == 1 && node->hosts->len && !changes_shared_state(work, node->step);
}

static bool is_better_repeated(const struct ccl_node *node)
{
    const struct ccl_version *output = node->outputs->pdata[0];

    return node->sum || !output->cell->local->declaration->declarator.type ||
           (!node->inputs->len && !node->step->effects.accesses->len && node->step->effects.cost <= 1);
}

static bool choose_hosts(struct ccl_work *work, struct ccl_node *node)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    find_sum(node);
    CCL_FOR_EACH (const struct ccl_node, consumer, node->consumers)
        CCL_FOR_EACH (struct ccl_node, host, consumer->hosts)
            if (g_hash_table_add(seen, host))
                g_ptr_array_add(node->hosts, host);
    node->is_repeated = can_repeat(work, node) && is_better_repeated(node);
    if (node->is_repeated)
        return true;
    g_ptr_array_set_size(node->hosts, 0);
    g_ptr_array_add(node->hosts, node);
    return !node->sum ||
           ccl_work_may_part(work, ((struct ccl_version *)node->outputs->pdata[0])->cell->local->variable,
                             node->sum);
}

static void add_task(struct ccl_dataflow *flow, struct ccl_node *node)
{
    struct ccl_task task = {0};

    CCL_FOR_EACH (const struct ccl_version, output, node->outputs)
        task.n_words += ccl_type_words(output->cell->type);
    node->task = (int)flow->tasks->len;
    g_ptr_array_add(flow->tasks, node);
    g_array_append_val(flow->graph->tasks, task);
}

static void connect(struct ccl_graph *graph, const struct ccl_node *from, const struct ccl_node *to,
                    struct ccl_edge edge)
{
    CCL_FOR_EACH (const struct ccl_node, source, from->hosts)
        CCL_FOR_EACH (const struct ccl_node, target, to->hosts) {
            edge.from = source->task;
            edge.to = target->task;
            if (source != target)
                g_array_append_val(graph->edges, edge);
        }
}

static bool updates(const struct ccl_node *node, const struct ccl_version *input)
{
    return input->cell->latest != input && !node->is_repeated && node->outputs->len == 1 &&
           ((const struct ccl_version *)node->outputs->pdata[0])->cell == input->cell;
}

/* A role repeats a node once, however many of its tasks need it. */
static void add_edges(struct ccl_dataflow *flow, const struct ccl_node *node)
{
    int n_hosts = (int)node->hosts->len, n_runs = MIN(n_hosts, flow->work->n_roles);

    CCL_FOR_EACH (const struct ccl_node, host, node->hosts) {
        ccl_graph_task(flow->graph, host->task)->cost +=
            (node->step->effects.cost * n_runs + n_hosts / 2) / n_hosts;
        ccl_graph_task(flow->graph, host->task)->n_loaded_words += node->n_loaded_words;
    }
    CCL_FOR_EACH (const struct ccl_version, input, node->inputs)
        if (!input->node->is_repeated)
            connect(flow->graph, input->node, node,
                    (struct ccl_edge){.has_value = true, .is_carried = updates(node, input)});
    CCL_FOR_EACH (const struct ccl_node, follower, node->followers)
        connect(flow->graph, node, follower,
                (struct ccl_edge){.is_carried = g_ptr_array_find(node->updaters, follower, NULL)});
}

bool ccl_dataflow_make_tasks(struct ccl_dataflow *flow)
{
    for (unsigned i = flow->nodes->len; i-- > 0;)
        if (!choose_hosts(flow->work, flow->nodes->pdata[i]))
            return false;
    CCL_FOR_EACH (struct ccl_node, node, flow->nodes)
        if (!node->is_repeated)
            add_task(flow, node);
    CCL_FOR_EACH (const struct ccl_node, node, flow->nodes)
        add_edges(flow, node);
    return true;
}
