/* The body, stage by stage, with a meeting of the team wherever one stage may depend on the last. */
#include "transforms/partition/writer.h"

static bool is_shared(const struct ccl_work *work, const struct ccl_step *step)
{
    const struct ccl_variable *variable = ccl_step_variable(step);

    return variable && variable->space == CCL_SPACE_LOCAL &&
           work->locals[variable->index]->home == CCL_HOME_SHARED;
}

/* As the helper pads it. */
static int64_t storage_bytes(const struct ccl_type *type)
{
    return (type->size_bytes / type->align_bytes | 1) * type->align_bytes;
}

/* An initializer stays behind as a task, and keeps the comments. */
static void declare_shared(struct ccl_writer *writer, const struct ccl_step *step)
{
    struct ccl_plan *plan = writer->work->plan;
    const struct ccl_variable *variable = ccl_step_variable(step);
    const char *storage = ccl_variable_storage(plan, variable);
    bool is_bare = step->kind == CCL_STEP_COMMON;
    const char *text = ccl_plan_printf(
        plan, "__shared__ %s<%s%s> %s;\nauto &%s = %s.%s();%s", ccl_writer_call(writer, "PerLane"),
        step->declarator.type, step->declarator.extents, storage, variable->name, storage,
        ccl_plan_word(plan, "mine"), is_bare ? ccl_step_remark(plan, step) : "");

    if (is_bare)
        ccl_writer_step(writer, step, text);
    else
        ccl_writer_print(writer, "%s", text);
}

/* A declaration of several names stays whole if none of them changes its place. */
static unsigned write_common(struct ccl_writer *writer, struct ccl_step *const *steps)
{
    bool is_whole = steps[0]->n_joined;

    for (unsigned i = 0; i < steps[0]->n_joined; i++)
        is_whole = is_whole && steps[i]->kind == CCL_STEP_COMMON && !is_shared(writer->work, steps[i]) &&
                   (!i || !steps[i]->n_joined);
    ccl_writer_step(writer, steps[0], is_whole ? steps[0]->joined_text : steps[0]->text);
    return is_whole ? steps[0]->n_joined : 1;
}

static void meet(struct ccl_writer *writer)
{
    if (writer->has_unmet_work)
        ccl_writer_print(writer, "%s;", ccl_writer_call(writer, "sync()"));
    writer->has_unmet_work = false;
}

/* A role declares the names of inner braces when it needs them, so only the comments are left of these. */
static void pass_comments_on(struct ccl_plan *plan, const struct ccl_step *bare, struct ccl_step *next)
{
    const char *remark = ccl_step_remark(plan, bare);

    remark += strspn(remark, " \t");
    next->lead = ccl_plan_printf(plan, "%s%s%s%s", bare->lead, remark, *remark ? "\n" : "", next->lead);
    next->follows_gap |= bare->follows_gap;
}

/* Write the common steps from "*next" on, and then the tasks among them. */
static bool write_run(struct ccl_writer *writer, unsigned *next)
{
    struct ccl_work *work = writer->work;
    GPtrArray *tasks = ccl_work_list(work);

    for (struct ccl_step **at;
         at = (struct ccl_step **)work->steps->pdata + *next, (*at)->kind <= CCL_STEP_COMMON;) {
        bool is_plain = (*at)->kind == CCL_STEP_COMMON && !is_shared(work, *at);

        if (is_shared(work, *at))
            declare_shared(writer, *at);
        if ((*at)->braces && ccl_step_variable(*at) && !(*at)->stmt->expr)
            pass_comments_on(work->plan, *at, at[1]);
        else if ((*at)->kind == CCL_STEP_TASK)
            g_ptr_array_add(tasks, *at);
        *next += is_plain ? write_common(writer, at) : 1;
    }
    if (!tasks->len)
        return true;
    meet(writer);
    ccl_writer_skip(writer);
    writer->has_unmet_work = true;
    return ccl_writer_tasks(writer, tasks);
}

/* Every role returns, but one stores. */
static const char *exit_text(struct ccl_writer *writer, const struct ccl_step *step)
{
    struct ccl_plan *plan = writer->work->plan;
    const struct ccl_stmt *body = step->stmt->body;
    struct ccl_span first = body->children[0]->span,
                    last = ccl_span_of_statement(body->children[body->n_children - 2]->span);
    struct ccl_span work = ccl_span_between(
        first.source,
        ccl_span_of_statement(ccl_span_between(first.source, body->span.begin, body->span.begin + 1)).end,
        last.end);
    struct ccl_edits *edits = ccl_edits_new(plan->arena);
    g_autoptr(GString) inner = g_string_new(ccl_plan_text(plan, work));
    const char *gap = ccl_span_starts_line(first)
                          ? ccl_plan_printf(plan, "\n%s", ccl_plan_text(plan, ccl_span_indentation(first)))
                          : " ";

    g_string_replace(inner, "\n", ccl_plan_printf(plan, "\n%s", writer->unit), 0);
    ccl_edits_replace(edits, work,
                      ccl_plan_printf(plan, "%sif (%s == 0) {%s%s}", gap, writer->role, inner->str,
                                      *gap == ' ' && strstr(inner->str, "//") ? "\n" : gap));
    return ccl_text_unindent(plan, ccl_edits_render(edits, step->span), step->span);
}

static void write_guard(struct ccl_writer *writer, const struct ccl_step *step)
{
    bool reads_shared_state = ccl_step_reads_shared_state(writer->work, step);

    if (reads_shared_state || step->kind == CCL_STEP_OPEN)
        meet(writer);
    ccl_writer_step(writer, step,
                    step->has_last_work && step->effects.stores ? exit_text(writer, step) : step->text);
    writer->has_unmet_work |= reads_shared_state;
    if (step->kind == CCL_STEP_OPEN)
        ccl_writer_indent(writer, 1);
}

/* The kernel's own closing brace is not part of the text. */
static void write_close(struct ccl_writer *writer, const struct ccl_step *step)
{
    if (step->parent && step->parent->stmt->kind == CCL_STMT_LOOP)
        meet(writer);
    if (*step->lead)
        ccl_writer_print(writer, "%.*s", (int)strlen(step->lead) - 1, step->lead);
    if (step->parent) {
        ccl_writer_indent(writer, -1);
        ccl_writer_print(writer, "%s", step->text);
    }
}

static void write_stage(struct ccl_writer *writer, const struct ccl_step *step)
{
    if (step->kind == CCL_STEP_CLOSE) {
        write_close(writer, step);
    } else if (step->kind == CCL_STEP_DEALT) {
        meet(writer);
        ccl_writer_skip(writer);
        ccl_writer_dealt_loop(writer, step);
        writer->has_unmet_work = true;
    } else {
        write_guard(writer, step);
    }
}

bool ccl_writer_body(struct ccl_writer *writer)
{
    struct ccl_work *work = writer->work;

    CCL_FOR_EACH (const struct ccl_step, step, work->steps)
        writer->shared_bytes +=
            is_shared(work, step) ? storage_bytes(ccl_step_variable(step)->type) * work->n_lanes : 0;
    for (unsigned next = 0; next < work->steps->len; next++) {
        if (!write_run(writer, &next))
            return false;
        write_stage(writer, work->steps->pdata[next]);
    }
    return true;
}
