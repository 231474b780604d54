/* Where divergent lanes meet again: each instruction's immediate post-dominator, found by the iterative
 * algorithm of Cooper, Harvey and Kennedy on the reversed flow graph. */
#include "verifier/emulator/program.h"

#define NONE UINT32_MAX

/* Nodes are a function's instructions, from 0. Edge 2 * n + k is successor k of node n. */
struct node {
    uint32_t successors[2];
    uint32_t first_edge_in, next_edge_in[2];
    uint32_t rank; /* in a breadth-first walk back from the last node */
    uint32_t dominator;
};

static void add_edge(struct node *nodes, uint32_t from, uint32_t k, uint32_t to)
{
    nodes[from].successors[k] = to;
    nodes[from].next_edge_in[k] = nodes[to].first_edge_in;
    nodes[to].first_edge_in = 2 * from + k;
}

static struct node *build_graph(const struct instruction *code, uint32_t first, uint32_t n_nodes)
{
    struct node *nodes = g_new(struct node, n_nodes);

    for (uint32_t i = 0; i < n_nodes; i++)
        nodes[i] = (struct node){{NONE, NONE}, NONE, {NONE, NONE}, NONE, NONE};
    for (uint32_t i = 0; i + 1 < n_nodes; i++) {
        const struct instruction *in = &code[first + i];
        if (in->is_guarded || (in->flow != FLOW_BRANCH && in->flow != FLOW_EXIT))
            add_edge(nodes, i, 0, i + 1);
        if (in->flow >= FLOW_BRANCH)
            add_edge(nodes, i, 1, in->flow == FLOW_EXIT ? n_nodes - 1 : in->target - first);
    }
    return nodes;
}

/* Fill "order" with the nodes that reach "last", nearest first, and return how many there are. */
static uint32_t rank_nodes(struct node *nodes, uint32_t last, uint32_t *order)
{
    uint32_t n_ranked = 1;

    order[0] = last;
    nodes[last].rank = 0;
    for (uint32_t i = 0; i < n_ranked; i++)
        for (uint32_t edge = nodes[order[i]].first_edge_in; edge != NONE;
             edge = nodes[edge / 2].next_edge_in[edge % 2])
            if (nodes[edge / 2].rank == NONE) {
                nodes[edge / 2].rank = n_ranked;
                order[n_ranked++] = edge / 2;
            }
    return n_ranked;
}

static uint32_t common_dominator(const struct node *nodes, const struct node *node)
{
    uint32_t a = node->successors[0], b = node->successors[1];

    if (a == NONE || nodes[a].dominator == NONE)
        return b;
    if (b == NONE || nodes[b].dominator == NONE)
        return a;
    while (a != b)
        if (nodes[a].rank > nodes[b].rank)
            a = nodes[a].dominator;
        else
            b = nodes[b].dominator;
    return a;
}

static void find_dominators(struct node *nodes, uint32_t n_nodes)
{
    g_autofree uint32_t *order = g_new(uint32_t, n_nodes);
    uint32_t last = n_nodes - 1, n_ranked = rank_nodes(nodes, last, order);

    nodes[last].dominator = last;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < n_ranked; i++) {
            struct node *node = &nodes[order[i]];
            uint32_t dominator = common_dominator(nodes, node);
            changed |= dominator != node->dominator;
            node->dominator = dominator;
        }
    }
}

void ccl_flow_analyze(struct instruction *code, const struct function *function)
{
    uint32_t first = function->first, n_nodes = function->end - first;
    g_autofree struct node *nodes = build_graph(code, first, n_nodes);

    find_dominators(nodes, n_nodes);
    for (uint32_t i = 0; i < n_nodes; i++) {
        struct instruction *in = &code[first + i];
        in->join = nodes[i].dominator == NONE ? function->end - 1 : first + nodes[i].dominator;
        in->ends_run |= in->flow != FLOW_NEXT;
        if ((in->flow == FLOW_BRANCH || in->flow == FLOW_CASE) && in->target > first)
            code[in->target - 1].ends_run = true;
    }
}
