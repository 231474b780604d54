/* The body of a kernel whose blocks are fused. */
#include "transforms/helper_files.h"
#include "transforms/multiplex/pair.h"

static const struct ccl_step *step_at(const struct ccl_pair *pair, unsigned index)
{
    return ccl_timeline_step(pair->turns.timeline, index);
}

/* The helper goes above the first function that needs it. */
static const char *helper_of(const struct ccl_pair *pair)
{
    struct ccl_subject subject = *pair->plan->subject;
    struct ccl_plan above = *pair->plan;

    subject.span = pair->top;
    above.subject = &subject;
    return ccl_plan_helper_file(&above, pair->is_relay ? "BlockRelay" : "BlockPair");
}

static const char *call(const struct ccl_pair *pair, const char *method)
{
    return ccl_plan_printf(pair->plan, "%s.%s();", ccl_plan_name(pair->plan, "pair"),
                           ccl_plan_word(pair->plan, method));
}

static bool reads(const struct ccl_plan *plan, enum ccl_builtin builtin, unsigned axis)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        if (expr->kind == CCL_EXPR_BUILTIN && expr->builtin == builtin && expr->axis == axis)
            return true;
    }
    return false;
}

bool ccl_pair_hides(const struct ccl_plan *plan, enum ccl_builtin builtin)
{
    return builtin == CCL_BLOCK_INDEX || reads(plan, builtin, builtin == CCL_GRID_DIM ? 0 : 2);
}

static const char *own_half(const struct ccl_plan *plan)
{
    return ccl_pair_hides(plan, CCL_THREAD_INDEX) ? "::threadIdx.z" : "threadIdx.z";
}

static void print_indices(const struct ccl_pair *pair, struct ccl_code *code)
{
    ccl_code_line(code, "const uint3 blockIdx = {2 * ::blockIdx.x + %s, ::blockIdx.y, ::blockIdx.z};",
                  own_half(pair->plan));
    if (ccl_pair_hides(pair->plan, CCL_GRID_DIM))
        ccl_code_line(code, "const dim3 gridDim(%s, ::gridDim.y, ::gridDim.z);", pair->n_blocks);
    if (ccl_pair_hides(pair->plan, CCL_THREAD_INDEX))
        ccl_code_line(code, "const uint3 threadIdx = {::threadIdx.x, ::threadIdx.y, 0};");
    if (ccl_pair_hides(pair->plan, CCL_BLOCK_DIM))
        ccl_code_line(code, "const dim3 blockDim(::blockDim.x, ::blockDim.y);");
    ccl_code_line(code, "if (blockIdx.x >= %s)", pair->n_blocks);
    ccl_code_line(code, "%sreturn; // the grid is odd", ccl_code_unit(pair->plan));
}

/* A barrier of the whole block counts only the threads that are left. */
static void print_pair(const struct ccl_pair *pair, struct ccl_code *code)
{
    struct ccl_plan *plan = pair->plan;

    ccl_code_line(code, "const %s %s = {%s};", helper_of(pair), ccl_plan_name(plan, "pair"),
                  pair->last_exit
                      ? ccl_plan_printf(plan, "__syncthreads_count(1) > %s", ccl_pair_threads(pair))
                      : ccl_plan_printf(plan, "(blockIdx.x | 1) < %s", pair->n_blocks));
    if (pair->is_relay)
        ccl_code_line(code, "%s", call(pair, "start"));
}

static void insert_prologue(const struct ccl_pair *pair)
{
    struct ccl_plan *plan = pair->plan;
    struct ccl_code code = ccl_code_for_top(plan), later = code;
    g_autofree char *names = ccl_timeline_names(pair->turns.timeline, pair->turns.shared);
    const char *threads = ccl_pair_threads(pair);

    ccl_code_line(&code, "// Two of the grid's %s blocks run as one, and take turns on %s.", pair->n_blocks,
                  names);
    if (strpbrk(threads, G_CSET_a_2_z G_CSET_A_2_Z "_"))
        ccl_code_line(&code,
                      "static_assert(%s %% 32 == 0 && %s <= 512, \"each of the two needs whole warps\");",
                      threads, threads);
    print_indices(pair, &code);
    print_pair(pair, pair->last_exit ? &later : &code);
    ccl_code_insert_at_top(&code);
    if (pair->last_exit)
        ccl_code_insert_after(&later, pair->last_exit->span);
}

static bool holds(const struct ccl_pair *pair, unsigned step)
{
    return step < pair->turns.timeline->steps->len && ccl_turns_hold(&pair->turns, step);
}

static void insert_turns(const struct ccl_pair *pair)
{
    for (unsigned i = pair->first_step; i <= pair->last_step; i++) {
        struct ccl_span span = step_at(pair, i)->stmt->span;
        struct ccl_code before = ccl_code_new(pair->plan, span), after = before;

        ccl_code_line(&before, "%s", call(pair, "take_turn"));
        ccl_code_line(&after, "%s", call(pair, "end_turn"));
        if (holds(pair, i) && !holds(pair, i - 1))
            ccl_code_insert_above(&before, span);
        if (holds(pair, i) && !holds(pair, i + 1))
            ccl_code_insert_after(&after, span);
    }
}

/* As late as all threads are still there, since the first block waits in it. */
static void insert_finish(const struct ccl_pair *pair)
{
    unsigned last = pair->last_step;

    while (last + 1 < pair->turns.timeline->steps->len &&
           (step_at(pair, last + 1)->kind != CCL_STEP_STATEMENT ||
            !ccl_stmt_may_leave(step_at(pair, last + 1)->stmt)))
        last++;
    struct ccl_span span = step_at(pair, last)->stmt->span;
    struct ccl_code code = ccl_code_new(pair->plan, span);

    ccl_code_line(&code, "%s", call(pair, "finish"));
    ccl_code_insert_after(&code, span);
}

static void replace_barriers(const struct ccl_pair *pair)
{
    const char *own =
        ccl_plan_printf(pair->plan, "%s::%s()", helper_of(pair), ccl_plan_word(pair->plan, "sync"));

    for (unsigned i = 0; i < pair->barriers->len; i++)
        ccl_edits_replace(pair->plan->edits, ((const struct ccl_expr *)pair->barriers->pdata[i])->span, own);
}

/* The second copy has to be aligned as the first. */
static bool assert_alignment(const struct ccl_pair *pair, const struct ccl_variable *array,
                             const struct ccl_shared_declaration *declaration)
{
    struct ccl_code code = ccl_code_new(pair->plan, declaration->stmt->span);

    if (!declaration->align_bytes)
        return true;
    ccl_code_line(&code, "static_assert(sizeof(%s) %% %d == 0, \"both copies are aligned\");", array->name,
                  declaration->align_bytes);
    ccl_code_insert_after(&code, declaration->stmt->span);
    return array->type->size_bytes % declaration->align_bytes == 0 ||
           ccl_plan_refuse(pair->plan, "a second copy of `%s` would be misaligned", array->name);
}

static bool declare_copies(const struct ccl_pair *pair)
{
    struct ccl_plan *plan = pair->plan;
    const struct ccl_timeline *timeline = pair->turns.timeline;
    const char *targets[CCL_MAX_SHARED_ARRAYS] = {NULL}, *declarators[CCL_MAX_SHARED_ARRAYS] = {NULL};

    for (ccl_array_set rest = pair->turns.copied; rest; rest &= rest - 1) {
        unsigned index = __builtin_ctzll(rest);
        const struct ccl_variable *array = ccl_timeline_array(timeline, index);
        struct ccl_shared_declaration declaration;
        const char *obstacle = ccl_shared_declaration_read(plan, timeline, index, &declaration),
                   *name = ccl_plan_name(plan, ccl_plan_printf(plan, "%s_copies", array->name));

        if (obstacle)
            return ccl_plan_refuse(plan, "%s", obstacle);
        if (!assert_alignment(pair, array, &declaration))
            return false;
        declaration.declarator.begin = declaration.name.end;
        declarators[index] =
            ccl_plan_printf(plan, "%s[2]%s", name, ccl_plan_text(plan, declaration.declarator));
        targets[index] = ccl_plan_printf(plan, "%s[%s]", name, own_half(plan));
    }
    ccl_shared_declarations_redirect(plan, timeline, targets, declarators);
    return true;
}

bool ccl_pair_edit_kernel(const struct ccl_pair *pair)
{
    insert_prologue(pair);
    if (!ccl_pair_assert_counted(pair) || !declare_copies(pair))
        return false;
    insert_turns(pair);
    if (pair->is_relay)
        insert_finish(pair);
    replace_barriers(pair);
    return true;
}
