/* A stage's tasks as nodes: the versions of variables that flow between them, and the order of their accesses
 * to memory. */
#include "transforms/partition/dataflow.h"

struct shared_use {
    struct ccl_node *node;
    const struct ccl_touch *touch;
    int64_t offset_bytes; /* -1 if it varies */
};

struct builder {
    struct ccl_dataflow *flow;
    struct ccl_work *work;
    GHashTable *cells; /* by variable and offset */
    GHashTable *uses;  /* variable -> its struct shared_use so far */
};

static void add_once(GPtrArray *list, gpointer item)
{
    if (!g_ptr_array_find(list, item, NULL))
        g_ptr_array_add(list, item);
}

static struct ccl_cell *cell_of(struct builder *builder, const struct ccl_touch *touch)
{
    struct ccl_plan *plan = builder->work->plan;
    int64_t offset_bytes =
        ccl_type_is_bulky(touch->variable->type) ? ccl_touch_offset(builder->work, touch) : 0;
    const char *key = ccl_plan_printf(plan, "%u %" G_GINT64_FORMAT, touch->variable->index, offset_bytes);
    struct ccl_cell *cell = g_hash_table_lookup(builder->cells, key);

    if (cell)
        return cell;
    cell = CCL_NEW(plan->arena, struct ccl_cell);
    *cell = (struct ccl_cell){ccl_work_local(builder->work, touch), touch->variable->name,
                              .type = touch->variable->type};
    for (; cell->type->kind == CCL_TYPE_ARRAY; offset_bytes %= cell->type->size_bytes) {
        cell->type = cell->type->element;
        cell->name =
            ccl_plan_printf(plan, "%s[%d]", cell->name, (int)(offset_bytes / cell->type->size_bytes));
    }
    g_hash_table_insert(builder->cells, (gpointer)key, cell);
    g_ptr_array_add(builder->flow->cells, cell);
    return cell;
}

static void add_input(struct builder *builder, struct ccl_node *node, const struct ccl_touch *touch)
{
    struct ccl_version *version = cell_of(builder, touch)->latest;

    if (!version)
        return;
    add_once(node->inputs, version);
    add_once(version->node->consumers, node);
    if (touch->is_summand)
        add_once(node->summands, version);
    if (touch->is_copied)
        add_once(node->copies, version);
}

static void add_output(struct builder *builder, struct ccl_node *node, const struct ccl_touch *touch)
{
    struct ccl_cell *cell = cell_of(builder, touch);

    if (!cell->latest || cell->latest->node != node) {
        cell->latest = CCL_NEW(builder->work->plan->arena, struct ccl_version);
        *cell->latest = (struct ccl_version){.cell = cell, .node = node};
        g_ptr_array_add(node->outputs, cell->latest);
    }
    cell->latest->is_product = touch->is_product;
    CCL_FOR_EACH (const struct ccl_version, original, node->copies)
        cell->latest->is_product |= original->is_product && node->step->stmt->kind != CCL_STMT_IF;
}

/* An earlier write of the same element stands for all that came before it. */
static void order_shared_use(struct builder *builder, struct ccl_node *node, const struct ccl_touch *touch)
{
    struct ccl_work *work = builder->work;
    struct shared_use use = {node, touch,
                             ccl_type_is_bulky(touch->variable->type) ? ccl_touch_offset(work, touch) : 0};
    GPtrArray *uses = g_hash_table_lookup(builder->uses, touch->variable);

    if (!uses)
        g_hash_table_insert(builder->uses, (gpointer)touch->variable, uses = ccl_work_list(work));
    for (unsigned i = uses->len; i-- > 0;) {
        const struct shared_use *earlier = uses->pdata[i];
        bool are_fixed = use.offset_bytes >= 0 && earlier->offset_bytes >= 0;

        if (earlier->node == node || (!touch->writes && !earlier->touch->writes) ||
            (are_fixed ? use.offset_bytes != earlier->offset_bytes
                       : !ccl_touches_conflict(work, touch, earlier->touch, node->step->parent, NULL)))
            continue;
        add_once(earlier->node->followers, node);
        if (touch->writes && earlier->touch->writes)
            add_once(earlier->node->updaters, node);
        if (are_fixed && earlier->touch->writes)
            break;
    }
    node->n_loaded_words += touch->reads ? (int)MIN(MAX(touch->element.n_bytes, 4), 16) / 4 : 0;
    g_ptr_array_add(uses, ccl_arena_copy(work->plan->arena, &use, sizeof use));
}

static bool memory_conflicts(struct ccl_work *work, const struct ccl_step *a, const struct ccl_step *b)
{
    CCL_FOR_EACH (const struct ccl_access, first, a->effects.accesses)
        CCL_FOR_EACH (const struct ccl_access, second, b->effects.accesses)
            if (ccl_accesses_conflict(work, first, second, a->parent, NULL))
                return true;
    return false;
}

static void add_node(struct builder *builder, const struct ccl_step *step)
{
    struct ccl_work *work = builder->work;
    struct ccl_node *node = CCL_NEW(work->plan->arena, struct ccl_node);
    GPtrArray **lists[] = {&node->inputs,    &node->outputs,   &node->summands, &node->copies,
                           &node->consumers, &node->followers, &node->updaters, &node->hosts};

    node->step = step;
    node->number = (int)builder->flow->nodes->len;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = ccl_work_list(work);
    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches)
        if (ccl_work_local(work, touch)->home == CCL_HOME_SHARED)
            order_shared_use(builder, node, touch);
        else if (ccl_work_local(work, touch)->home == CCL_HOME_ROLE && (touch->reads || !touch->replaces))
            add_input(builder, node, touch);
    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches)
        if (ccl_work_local(work, touch)->home == CCL_HOME_ROLE && touch->writes)
            add_output(builder, node, touch);
    CCL_FOR_EACH (struct ccl_node, earlier, builder->flow->nodes)
        if ((step->effects.stores || earlier->step->effects.stores) &&
            memory_conflicts(work, earlier->step, step))
            add_once(earlier->followers, node);
    g_ptr_array_add(builder->flow->nodes, node);
}

bool ccl_dataflow_read(struct ccl_work *work, GPtrArray *steps, struct ccl_dataflow *flow)
{
    g_autoptr(GHashTable) cells = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    struct builder builder = {flow, work, cells, uses};

    *flow = (struct ccl_dataflow){work, ccl_work_list(work), ccl_work_list(work), ccl_work_list(work),
                                  ccl_graph_new()};
    g_ptr_array_add(work->graphs, flow->graph);
    CCL_FOR_EACH (const struct ccl_step, step, steps)
        add_node(&builder, step);
    return ccl_dataflow_make_tasks(flow);
}
