/* One role's statements. Each keeps the user's text, so the role's own variables are followed: a version that
 * one no longer holds, or never did, is fetched from shared memory or computed again just before its use. */
#include "transforms/partition/writer.h"

struct role {
    struct ccl_writer *writer;
    struct ccl_plan *plan;
    GPtrArray *mailboxes;
    int number, phase;
    int n_read_words;              /* from shared memory, since the last barrier */
    const struct ccl_stmt *braces; /* that are open */
    GPtrArray *mortals;            /* the cells that are declared in them */
    struct ccl_writer top;         /* declarations that have to outlive braces */
};

static void enter_braces(struct role *role, const struct ccl_stmt *braces)
{
    if (role->braces == braces)
        return;
    if (role->braces) {
        ccl_writer_indent(role->writer, -1);
        ccl_writer_print(role->writer, "}");
    }
    CCL_FOR_EACH (struct ccl_cell, cell, role->mortals) {
        cell->held = NULL;
        cell->is_declared = false;
    }
    g_ptr_array_set_size(role->mortals, 0);
    role->braces = braces;
    if (braces) {
        ccl_writer_print(role->writer, "{");
        ccl_writer_indent(role->writer, 1);
    }
}

/* Its declaration gives it its only value. */
static bool is_constant(const struct ccl_cell *cell)
{
    return cell->local->n_writers == 1 && cell->local->declaration->stmt->expr;
}

static void note_declared(struct role *role, struct ccl_cell *cell)
{
    cell->is_declared = true;
    if (role->braces)
        g_ptr_array_add(role->mortals, cell);
}

static const char *type_of(struct role *role, const struct ccl_cell *cell)
{
    const char *type = cell->local->declaration->declarator.type;

    if (!type)
        ccl_plan_refuse(role->plan,
                        "`%s` has to pass between warps; declare it as `TYPE NAME` or `TYPE NAME = VALUE`",
                        cell->name);
    return type ? type : "";
}

static void declare(struct role *role, struct ccl_cell *cell)
{
    bool is_here = cell->local->declaration->braces == role->braces;

    if (cell->is_declared)
        return;
    ccl_writer_print(is_here ? role->writer : &role->top, "%s %s;", type_of(role, cell), cell->name);
    cell->is_declared = true;
    if (is_here)
        note_declared(role, cell);
}

static struct ccl_mailbox *mailbox_for(struct role *role, const struct ccl_cell *cell)
{
    const char *type = type_of(role, cell);

    CCL_FOR_EACH (struct ccl_mailbox, mailbox, role->mailboxes)
        if (g_str_equal(mailbox->type, type))
            return mailbox;
    struct ccl_mailbox mailbox = {type, "", cell->type->size_bytes, ccl_work_list(role->writer->work), 0};

    g_ptr_array_add(role->mailboxes, ccl_arena_copy(role->plan->arena, &mailbox, sizeof mailbox));
    return role->mailboxes->pdata[role->mailboxes->len - 1];
}

static const char *slot_of(struct role *role, const struct ccl_version *version)
{
    role->writer->names_lane = true;
    return ccl_plan_printf(role->plan, "%s[%d][%s]", mailbox_for(role, version->cell)->name,
                           version->parcel.slot, role->writer->lane);
}

/* Fetching again after a barrier keeps a value out of the registers in between. A reference does that by
 * itself. */
static void fetch(struct role *role, struct ccl_version *version)
{
    struct ccl_cell *cell = version->cell;

    if (cell->held == version && cell->fetched_in < 0)
        return;
    role->n_read_words +=
        cell->held != version || cell->fetched_in != role->phase ? ccl_type_words(cell->type) : 0;
    if (!version->is_sent)
        g_ptr_array_add(mailbox_for(role, cell)->parcels, &version->parcel);
    version->is_sent = true;
    version->parcel.task = version->node->task;
    version->parcel.read_until[role->number] = role->phase + 1;
    if (is_constant(cell) && cell->held != version) {
        ccl_writer_print(role->writer,
                         strchr(type_of(role, cell), '*') ? "%s const &%s = %s;" : "const %s &%s = %s;",
                         type_of(role, cell), cell->name, slot_of(role, version));
        note_declared(role, cell);
    } else if (!is_constant(cell) && (cell->held != version || cell->fetched_in != role->phase)) {
        declare(role, cell);
        ccl_writer_print(role->writer, "%s = %s;", cell->name, slot_of(role, version));
    }
    cell->held = version;
    cell->fetched_in = role->phase;
}

static void send(struct role *role, const struct ccl_version *version)
{
    const struct ccl_cell *cell = version->cell;

    if (cell->local->declaration->declarator.is_deduced)
        ccl_writer_print(role->writer,
                         "static_assert(sizeof %s == sizeof(%s), \"change the type of its slot\");",
                         cell->name, type_of(role, cell));
    ccl_writer_print(role->writer, "%s = %s;", slot_of(role, version), cell->name);
}

/* A declaration stays one where it can. */
static const char *text_of(struct role *role, const struct ccl_node *node)
{
    const struct ccl_step *step = node->step;
    const struct ccl_variable *declared = ccl_step_variable(step);
    bool declares = false;

    CCL_FOR_EACH (const struct ccl_version, output, node->outputs) {
        struct ccl_cell *cell = output->cell;

        if (cell->local->variable == declared && !cell->is_declared &&
            (is_constant(cell) || step->braces == role->braces)) {
            note_declared(role, cell);
            declares = true;
        }
        declare(role, cell);
    }
    if (declared && !declares && !step->declarator.value)
        ccl_plan_refuse(role->plan,
                        "`%s` has to be set apart from its declaration; write that as `TYPE NAME = VALUE`",
                        declared->name);
    return step->dealing                                     ? ccl_dealing_rest(role->writer, step->dealing)
           : declared && !declares && step->declarator.value ? ccl_step_assignment(role->plan, step)
                                                             : step->text;
}

static const struct ccl_node *first_to_repeat(const struct ccl_node *node)
{
    const struct ccl_node *first = NULL;

    CCL_FOR_EACH (const struct ccl_version, input, node->inputs)
        if (input->node->is_repeated && input->cell->held != input &&
            (!first || input->node->number < first->number))
            first = input->node;
    return first;
}

/* Repeating one input may overwrite another, or close its braces, so this may take a few rounds. */
static void write_node(struct role *role, const struct ccl_node *node)
{
    for (unsigned n_rounds = 0; !role->plan->refusal; n_rounds++) {
        if (!node->is_repeated || node->step->braces)
            enter_braces(role, node->step->braces);
        if (!first_to_repeat(node))
            break;
        if (n_rounds > 3 * node->inputs->len)
            ccl_plan_refuse(role->plan,
                            "the products that line %u adds overwrite each other's variables; give each a "
                            "name of its own",
                            ccl_step_line(node->step));
        write_node(role, first_to_repeat(node));
    }
    CCL_FOR_EACH (struct ccl_version, input, node->inputs)
        if (!input->node->is_repeated)
            fetch(role, input);
    role->n_read_words += node->n_loaded_words / 2;
    ccl_writer_step(role->writer, node->step, text_of(role, node));
    CCL_FOR_EACH (const struct ccl_version, output, node->outputs) {
        output->cell->held = output;
        output->cell->fetched_in = -1;
        if (output->is_sent)
            send(role, output);
    }
}

static void write_meeting(struct role *role, const struct ccl_graph *graph)
{
    struct ccl_meeting meeting = g_array_index(graph->meetings, struct ccl_meeting, role->phase);
    unsigned all = meeting.arriving | meeting.waiting;

    bool attends = all >> role->number & 1;

    if (!attends && (role->n_read_words <= graph->n_input_words || role->phase + 1 == graph->n_phases))
        return;
    role->n_read_words = 0;
    enter_braces(role, NULL);
    if (!attends)
        ccl_writer_print(role->writer, "%s;", ccl_writer_call(role->writer, "forget()"));
    else if (meeting.id)
        ccl_writer_print(
            role->writer, "%s<%d, %d>();",
            ccl_writer_call(role->writer, meeting.waiting >> role->number & 1 ? "wait" : "arrive"),
            meeting.id, __builtin_popcount(all));
    else
        ccl_writer_print(role->writer, "%s;", ccl_writer_call(role->writer, "sync()"));
    ccl_writer_skip(role->writer);
}

bool ccl_writer_role(struct ccl_writer *writer, const struct ccl_dataflow *flow, int number,
                     GPtrArray *mailboxes)
{
    const struct ccl_graph *graph = flow->graph;
    g_autoptr(GString) top = g_string_new("");
    struct role role = {
        writer,        writer->work->plan, mailboxes, number, .mortals = ccl_work_list(writer->work),
        .top = *writer};
    size_t start = writer->out->len;

    role.top.out = top;
    CCL_FOR_EACH (struct ccl_cell, cell, flow->cells) {
        cell->held = NULL;
        cell->is_declared = cell->local->declaration->kind == CCL_STEP_COMMON;
    }
    for (unsigned next = 0; role.phase < graph->n_phases; role.phase++) {
        for (; next < graph->order->len; next++) {
            int task = g_array_index(graph->order, int, next);

            if (ccl_graph_task(graph, task)->phase != role.phase)
                break;
            if (ccl_graph_task(graph, task)->role == number)
                write_node(&role, flow->tasks->pdata[task]);
        }
        write_meeting(&role, graph);
    }
    enter_braces(&role, NULL);
    g_string_insert(writer->out, (gssize)start, top->str);
    if (g_str_has_suffix(writer->out->str + start, "\n\n"))
        g_string_truncate(writer->out, writer->out->len - 1);
    return !role.plan->refusal;
}
