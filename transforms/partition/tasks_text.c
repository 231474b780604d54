/* One stage of tasks: a mapping whose values fit in shared memory, and a branch for each role. */
#include "transforms/partition/writer.h"

enum {

    RESERVED_REGISTERS = 32,
    MIN_INPUT_WORDS = 12,
    N_NAMED_RESULTS = 4,
    N_BUDGETS = 5
};

struct stage {
    struct ccl_writer *writer;
    struct ccl_dataflow flow;
    GPtrArray *mailboxes;
    int64_t span, mail_bytes;
};

static void forget_parcels(const struct ccl_dataflow *flow)
{
    CCL_FOR_EACH (const struct ccl_node, node, flow->nodes)
        CCL_FOR_EACH (struct ccl_version, output, node->outputs) {
            output->parcel = (struct ccl_parcel){0};
            output->is_sent = false;
        }
}

/* Write the roles for nothing but the parcels that they need. */
static bool rehearse(struct stage *stage, bool all_wait)
{
    g_autoptr(GString) discarded = g_string_new("");
    struct ccl_writer writer = *stage->writer;

    writer.out = discarded;
    stage->mailboxes = ccl_work_list(writer.work);
    stage->mail_bytes = 0;
    forget_parcels(&stage->flow);
    ccl_graph_synchronize(stage->flow.graph, all_wait);
    for (int role = 0; role < stage->flow.graph->n_roles; role++)
        if (!ccl_writer_role(&writer, &stage->flow, role, stage->mailboxes))
            return false;
    CCL_FOR_EACH (struct ccl_mailbox, mailbox, stage->mailboxes) {
        mailbox->n_slots = ccl_graph_assign_slots(stage->flow.graph, mailbox->parcels);
        stage->mail_bytes += mailbox->n_slots * mailbox->slot_bytes * writer.work->n_lanes;
    }
    return true;
}

/* Fewer live values mean more phases. If no budget fits, the last mapping stands, and the kernel is refused.
 */
static bool map(struct stage *stage, int n_roles)
{
    const struct ccl_work *work = stage->writer->work;
    int64_t spare_bytes = ccl_plan_spare_shared_bytes(work->plan) - stage->writer->shared_bytes;
    struct ccl_budget budget = {n_roles, MAX((work->n_registers - RESERVED_REGISTERS) / 3, MIN_INPUT_WORDS),
                                (int)MIN(spare_bytes / work->n_lanes / 4, n_roles * work->n_registers / 2)};

    for (int n = 0; n < N_BUDGETS; n++, budget.n_live_words = budget.n_live_words * 3 / 4) {
        stage->span = ccl_graph_map(stage->flow.graph, budget);
        for (int all_wait = 0; all_wait < MIN(n_roles, 2); all_wait++) {
            if (!rehearse(stage, all_wait))
                return false;
            if (stage->mail_bytes <= spare_bytes)
                return true;
        }
    }
    return true;
}

static void declare_mailboxes(struct stage *stage)
{
    struct ccl_plan *plan = stage->writer->work->plan;

    CCL_FOR_EACH (struct ccl_mailbox, mailbox, stage->mailboxes) {
        const char *wanted = "passed";

        for (int n = 2; g_hash_table_contains(plan->names, wanted); n++)
            wanted = ccl_plan_printf(plan, "passed%d", n);
        mailbox->name = ccl_plan_name(plan, wanted);
        ccl_writer_print(stage->writer, "__shared__ %s %s[%d][%d]; // values on their way from warp to warp",
                         mailbox->type, mailbox->name, mailbox->n_slots, stage->writer->work->n_lanes);
    }
}

static const char *result_of(const struct ccl_node *node)
{
    const struct ccl_version *output = node->outputs->len ? node->outputs->pdata[0] : NULL;

    const struct ccl_local *local = output ? output->cell->local : NULL;
    bool is_temporary =
        local && (local->declaration->braces || (local->n_writers > 1 && !local->declaration->stmt->expr &&
                                                 local->variable->type == output->cell->type));

    return local && !is_temporary ? output->cell->name : NULL;
}

/* A role is known by the last things that it computes. */
static const char *describe(struct stage *stage, int role)
{
    struct ccl_plan *plan = stage->writer->work->plan;
    GPtrArray *names = ccl_work_list(stage->writer->work);
    const char *text = "";

    for (unsigned i = stage->flow.tasks->len; i-- > 0 && names->len <= N_NAMED_RESULTS;) {
        const char *name = ccl_graph_task(stage->flow.graph, (int)i)->role == role
                               ? result_of(stage->flow.tasks->pdata[i])
                               : NULL;

        if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_insert(names, 0, (gpointer)name);
    }
    for (unsigned i = names->len > N_NAMED_RESULTS; i < names->len; i++)
        text = ccl_plan_printf(plan, "%s%s%s", text, *text ? ", " : " // the warp for ",
                               (const char *)names->pdata[i]);
    return stage->flow.graph->n_roles == 1
               ? ""
               : ccl_plan_printf(plan, "%s%s", text,
                                 names->len > N_NAMED_RESULTS ? " and what leads to them" : "");
}

static void write_branches(struct stage *stage)
{
    struct ccl_writer *writer = stage->writer;
    const char *keyword = "if";

    for (int role = 0; role < stage->flow.graph->n_roles; role++) {
        size_t start = writer->out->len;

        ccl_writer_print(writer, "%s (%s == %d) {%s", keyword, writer->role, role, describe(stage, role));
        size_t inside = writer->out->len;

        ccl_writer_indent(writer, 1);
        ccl_writer_role(writer, &stage->flow, role, stage->mailboxes);
        ccl_writer_indent(writer, -1);
        if (g_str_has_prefix(writer->out->str + inside, "\n"))
            g_string_erase(writer->out, (gssize)inside, 1);
        if (writer->out->len == inside)
            g_string_truncate(writer->out, start);
        else
            keyword = "} else if";
    }
    ccl_writer_print(writer, "}");
}

bool ccl_writer_tasks(struct ccl_writer *writer, GPtrArray *steps)
{
    struct stage stage = {.writer = writer};
    int64_t cost = 0;

    CCL_FOR_EACH (const struct ccl_step, step, steps)
        cost += MAX(step->effects.cost, 1);
    if (!ccl_dataflow_read(writer->work, steps, &stage.flow) ||
        !map(&stage, cost < CCL_MIN_SHARED_COST ? 1 : writer->work->n_roles))
        return false;
    writer->cost += cost;
    writer->span += stage.span;
    writer->shared_bytes += stage.mail_bytes;
    declare_mailboxes(&stage);
    write_branches(&stage);
    return true;
}
