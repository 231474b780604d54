/* partition-warps: a team of warps shares the work of one warp's points (docs/partitioning.md). */
#include "transforms/loaders/roles.h"
#include "transforms/partition/writer.h"
#include "transforms/transform.h"

enum { USUAL_ROLES = 4, MOST_USUAL_ROLES = 8, MAX_STEPS = 8000 };

static bool explain_imbalance(const struct ccl_work *work, int64_t total_cost)
{
    const struct ccl_step *heaviest = NULL;

    CCL_FOR_EACH (const struct ccl_step, step, work->steps)
        if (step->kind == CCL_STEP_TASK && (!heaviest || step->effects.cost > heaviest->effects.cost))
            heaviest = step;
    if (total_cost < CCL_MIN_SHARED_COST)
        return ccl_plan_refuse(work->plan, "a point has too little work to share");
    if (!heaviest || 4 * (int64_t)heaviest->effects.cost < total_cost)
        return ccl_plan_refuse(
            work->plan, "too few of its statements are independent to keep several warps busy; if its arrays "
                        "do not overlap, declare them `__restrict__`");
    return ccl_plan_refuse(
        work->plan, "one warp would have to run all of line %u, which is much of the work: %s",
        ccl_step_line(heaviest),
        heaviest->obstacle ? heaviest->obstacle
                           : "only the kernel's own statements are shared out, each as a whole");
}

static bool pays(const struct ccl_writer *writer)
{
    struct ccl_plan *plan = writer->work->plan;

    if (5 * writer->span >= 4 * writer->cost)
        return explain_imbalance(writer->work, writer->cost);
    writer->work->lacks_memory = writer->shared_bytes > ccl_plan_spare_shared_bytes(plan);
    return !writer->work->lacks_memory ||
           ccl_plan_refuse(plan,
                           "the values that %d points share between warps would take %d bytes of shared "
                           "memory, past the %d of a block",
                           writer->work->n_lanes, (int)MIN(writer->shared_bytes, G_MAXINT),
                           (int)ccl_plan_spare_shared_bytes(plan));
}

/* Whether the order of two accesses through it matters. */
static bool is_used_in_order(struct ccl_work *work, const struct ccl_variable *parameter)
{
    const struct ccl_behaviour *behaviour = work->plan->behaviour;
    GPtrArray *own = ccl_work_list(work);

    CCL_FOR_EACH (const struct ccl_access, access, behaviour->accesses) {
        ccl_value array = access->address ? ccl_value_array(access->address) : NULL;

        if (array && ccl_subject_parameter(behaviour, array) != parameter)
            continue;
        CCL_FOR_EACH (const struct ccl_access, earlier, own)
            if (ccl_accesses_conflict(work, earlier, access, NULL, NULL))
                return true;
        g_ptr_array_add(own, (gpointer)access);
    }
    return false;
}

/* To the compiler, no barrier can concern what a __restrict__ pointer reaches, unless it has seen the pointer
 * leave. */
static void expose_pointers(struct ccl_writer *writer)
{
    const struct ccl_function *kernel = writer->work->plan->behaviour->kernel;

    for (unsigned i = 0; i < kernel->n_parameters; i++) {
        const struct ccl_variable *parameter = kernel->parameters[i];

        if (parameter->is_restrict && *parameter->name && !parameter->type->points_to_const &&
            is_used_in_order(writer->work, parameter))
            ccl_writer_print(writer, "%s(%s);", ccl_writer_call(writer, "share"), parameter->name);
    }
}

static void write_prologue(struct ccl_writer *writer, const char *alias)
{
    static const char *const stand_ins[CCL_N_BUILTINS][2] = {{"const uint3 threadIdx", "thread_index()"},
                                                             {"const uint3 blockIdx", "block_index()"},
                                                             {"const dim3 blockDim", "block_size()"},
                                                             {"const dim3 gridDim", "grid_size()"}};
    struct ccl_plan *plan = writer->work->plan;
    const char *remark = " // as in the launch without teams";

    ccl_writer_print(writer, "using %s = %s;", writer->team, alias);
    ccl_writer_print(writer, "const int %s = %s;", writer->role, ccl_writer_call(writer, "role()"));
    if (writer->names_lane)
        ccl_writer_print(writer, "const int %s = %s;", writer->lane, ccl_writer_call(writer, "lane()"));
    for (int builtin = 0; builtin < CCL_N_BUILTINS; builtin++) {
        const bool *reads = plan->behaviour->reads[builtin];

        if (reads[0] || reads[1] || reads[2]) {
            ccl_writer_print(writer, "%s = %s;%s", stand_ins[builtin][0],
                             ccl_writer_call(writer, stand_ins[builtin][1]), remark);
            remark = "";
        }
    }
    ccl_writer_print(writer, "if (%s)\n%sreturn;", ccl_writer_call(writer, "is_spare()"), writer->unit);
    expose_pointers(writer);
    CCL_FOR_EACH (const char, fact, writer->work->assumed)
        ccl_writer_print(writer, "static_assert(%s, \"the work was shared out for this value\");", fact);
}

static bool write_kernel(struct ccl_work *work)
{
    struct ccl_plan *plan = work->plan;
    struct ccl_span braces = plan->body->span;
    g_autoptr(GString) body = g_string_new("");
    g_autoptr(GString) prologue = g_string_new("");
    struct ccl_writer writer = {work,
                                body,
                                ccl_code_for_top(plan).margin,
                                ccl_code_unit(plan),
                                ccl_plan_name(plan, "Team"),
                                ccl_plan_name(plan, "role"),
                                .lane = ccl_plan_name(plan, "lane")};
    const char *alias = ccl_plan_global_name(plan, ccl_plan_printf(plan, "%s_team", plan->subject->name));

    if (!ccl_writer_body(&writer) || !pays(&writer))
        return false;
    writer.out = prologue;
    write_prologue(&writer, alias);
    ccl_edits_replace(
        plan->edits,
        ccl_span_between(
            braces.source,
            ccl_span_of_statement(ccl_span_between(braces.source, braces.begin, braces.begin + 1)).end,
            braces.end - 1),
        ccl_plan_printf(plan, "\n%s\n%s%s", prologue->str, body->str,
                        ccl_plan_text(plan, ccl_span_indentation(plan->subject->span))));
    return ccl_work_launch_teams(work, alias);
}

/* A live value takes a register in one role, or in two while it passes. */
static int choose_roles(const struct ccl_work *work)
{
    int pinned = work->plan->subject->permissions->tuning.n_partitions;

    return pinned                                                            ? pinned
           : 2 * ccl_work_peak_words(work) > USUAL_ROLES * work->n_registers ? MOST_USUAL_ROLES
                                                                             : USUAL_ROLES;
}

static bool partition(struct ccl_work *work)
{
    bool knows_limit;

    work->n_registers = ccl_plan_register_limit(work->plan, &knows_limit);
    if (!ccl_work_read_steps(work))
        return false;
    if (work->steps->len > MAX_STEPS)
        return ccl_plan_refuse(work->plan, "it has more than %d statements", MAX_STEPS);
    ccl_work_find_locals(work);
    if (!ccl_work_is_large(work) || !ccl_work_check_locals(work))
        return false;
    work->n_roles = choose_roles(work);
    ccl_work_join_products(work);
    ccl_work_deal_loops(work);
    ccl_work_find_locals(work);
    return ccl_work_form_stages(work) && write_kernel(work);
}

static bool attempt(struct ccl_plan *plan, bool enters_loops, int n_lanes)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func((GDestroyNotify)ccl_graph_free);
    struct ccl_work work = {plan, .n_lanes = n_lanes, .enters_loops = enters_loops, .lists = lists,
                            .graphs = graphs};

    work.steps = ccl_work_list(&work);
    work.assumed = ccl_work_list(&work);
    plan->edits = ccl_edits_new(plan->arena);
    plan->refusal = plan->copy_name = NULL;
    g_hash_table_remove_all(plan->names);
    return partition(&work) ||
           (work.lacks_memory && n_lanes == CCL_WARP_SIZE && attempt(plan, enters_loops, n_lanes / 2));
}

/* It is a team, or the launches in view have gone to its copy. */
static bool is_done(struct ccl_plan *plan)
{
    struct ccl_span source = ccl_span_of_source(plan->subject->span.source);

    return ccl_span_find(plan->body->span, ccl_plan_word(plan, "is_spare")).source ||
           (!plan->subject->visible_launches->len &&
            ccl_span_find(source, ccl_plan_printf(plan, "%s_partitioned", plan->subject->name)).source);
}

/* If the main loop cannot be dealt, its body may still be large enough to share. */
bool ccl_plan_partition_warps(struct ccl_plan *plan)
{
    if (is_done(plan) || !ccl_plan_suits_teams(plan))
        return false;
    if (attempt(plan, false, CCL_WARP_SIZE))
        return true;
    const char *first_refusal = plan->refusal;
    bool is_made = !plan->is_needless && attempt(plan, true, CCL_WARP_SIZE);

    plan->refusal = is_made ? NULL : first_refusal;
    return is_made;
}
