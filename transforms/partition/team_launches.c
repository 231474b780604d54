/* Launching a team for every 32 of the original's threads, under the same limit on registers. */
#include "analyzer/symbolic/instance.h"
#include "transforms/helper_files.h"
#include "transforms/loaders/roles.h"
#include "transforms/partition/writer.h"

enum { MAX_REGISTERS = 255, REGISTER_FILE = 65536, REGISTER_UNIT = 8 };

struct bounds {
    struct ccl_span all;      /* with the parentheses; no source if the kernel has none */
    const char *arguments[2]; /* NULL if left out */
};

static struct bounds read_bounds(struct ccl_plan *plan, const char *attribute)
{
    struct ccl_span head =
        ccl_span_between(plan->body->span.source, plan->subject->span.begin, plan->body->span.begin);
    struct ccl_span word = ccl_span_find(head, attribute);
    struct ccl_tokens tokens = {.rest = ccl_span_between(head.source, word.end, head.end)};
    struct bounds bounds = {0};

    for (unsigned depth = 0, n = 0, begin = 0;
         word.source && !bounds.all.source && ccl_tokens_next(&tokens);) {
        bool ends_argument = depth == 1 && (ccl_span_is(tokens.token, ",") || ccl_span_is(tokens.token, ")"));

        if (ends_argument && n < G_N_ELEMENTS(bounds.arguments))
            bounds.arguments[n++] = g_strstrip(
                (char *)ccl_plan_text(plan, ccl_span_between(head.source, begin, tokens.token.begin)));
        begin = ends_argument || !depth ? tokens.token.end : begin;
        depth += ccl_span_is(tokens.token, "(") - ccl_span_is(tokens.token, ")");
        if (!depth)
            bounds.all = ccl_span_between(head.source, word.end, tokens.token.end);
    }
    return bounds;
}

/* A literal, or a macro or constant that is defined as one; else 0. It only guides the mapping. */
static int number_of(struct ccl_plan *plan, const char *text)
{
    const char *pattern = ccl_plan_printf(
        plan, "(?:define\\s+\\Q%s\\E\\s|\\b\\Q%s\\E\\s*=)[\\s(]*(\\d+)[\\s)]*(?:[;,/]|$)", text, text);
    char *end;
    int64_t number = g_ascii_strtoll(text, &end, 0);

    CCL_FOR_EACH (const struct ccl_source, source, plan->subject->analysis->program->sources) {
        g_auto(GStrv) parts =
            *end ? g_regex_split_simple(pattern, source->text, G_REGEX_RAW | G_REGEX_MULTILINE, 0) : NULL;

        if (parts && parts[0] && parts[1])
            return (int)CLAMP(g_ascii_strtoll(parts[1], NULL, 10), 0, REGISTER_FILE);
    }
    return *end ? 0 : (int)CLAMP(number, 0, REGISTER_FILE);
}

/* The threads that the bounds want room for; 0 if that cannot be told. */
static int resident_threads(struct ccl_plan *plan, struct bounds bounds)
{
    return plan->behaviour->kernel->max_threads *
           (bounds.arguments[1] ? number_of(plan, bounds.arguments[1]) : 1);
}

int ccl_plan_register_limit(struct ccl_plan *plan, bool *is_known)
{
    struct bounds bounds = read_bounds(plan, "__launch_bounds__"), cap = read_bounds(plan, "__maxnreg__");
    int n_threads = resident_threads(plan, bounds);
    int limit = cap.arguments[0]    ? number_of(plan, cap.arguments[0])
                : n_threads         ? MAX(REGISTER_FILE / n_threads / REGISTER_UNIT, 1) * REGISTER_UNIT
                : bounds.all.source ? 0
                : plan->subject->max_registers ? plan->subject->max_registers
                                               : MAX_REGISTERS;

    *is_known = limit;
    return limit ? MIN(limit, MAX_REGISTERS) : MAX_REGISTERS / 2;
}

/* As many threads stay resident as before, so each has as many registers. */
static void edit_bounds(struct ccl_plan *plan, int n_roles, const char *alias)
{
    struct bounds bounds = read_bounds(plan, "__launch_bounds__");
    int n_resident = resident_threads(plan, bounds);

    if (!bounds.arguments[0])
        return;
    const char *team = ccl_plan_printf(plan, "%s::%s", alias, ccl_plan_word(plan, "THREADS")),
               *threads = ccl_plan_operand(plan, bounds.arguments[0]);

    if (bounds.arguments[1])
        threads = ccl_plan_printf(plan, "%s * %s", threads, ccl_plan_operand(plan, bounds.arguments[1]));
    if (!n_resident || n_resident % (n_roles * CCL_WARP_SIZE))
        threads = ccl_plan_printf(plan, "(%s + %s - 1)", threads, team);
    ccl_edits_replace(plan->edits, bounds.all,
                      !bounds.arguments[1] && n_resident && n_resident <= REGISTER_FILE / MAX_REGISTERS
                          ? ccl_plan_printf(plan, "(%s)", team)
                          : ccl_plan_printf(plan, "(%s, %s / %s)", team, threads, team));
}

static const char *extents_of(const struct ccl_roles *roles)
{
    const char *text = roles->extents[0] ? roles->extents[0] : "1";

    for (unsigned axis = 1; axis < 3; axis++)
        if (roles->extents[axis] || roles->extents[2])
            text = ccl_plan_printf(roles->plan, "%s, %s", text,
                                   roles->extents[axis] ? roles->extents[axis] : "1");
    return text;
}

/* The extents become template arguments. Several launches may share a declaration. */
static void add_const(struct ccl_plan *plan, const struct ccl_launch *launch)
{
    g_autoptr(GPtrArray) declarations = g_ptr_array_new();
    const struct ccl_expr *extents[3];

    ccl_view_fixed_block(launch, extents, declarations);
    CCL_FOR_EACH (const struct ccl_stmt, declaration, declarations)
        if (g_hash_table_add(plan->names,
                             (gpointer)ccl_plan_printf(plan, "const %u", declaration->span.begin)))
            ccl_edits_insert(plan->edits, declaration->span.source, declaration->span.begin, "const ");
}

static bool edit_launch(const struct ccl_roles *roles, const struct ccl_launch *launch, const char *alias)
{
    struct ccl_plan *plan = roles->plan;
    struct ccl_launch_text text;

    if (!ccl_roles_read_launch(roles, launch, &text))
        return false;
    if (launch->shared_bytes && launch->shared_bytes != ccl_value_number(plan->pool, 0))
        return ccl_plan_refuse(plan,
                               "the launch on line %u asks for dynamic shared memory, which the kernel does "
                               "not use and every team would take; pass 0",
                               ccl_span_position(launch->expr->span).line);
    const char *team = ccl_plan_printf(plan, "%s%s", text.scope, alias);

    ccl_edits_replace(plan->edits, text.grid,
                      ccl_plan_printf(plan, "%s::%s<%s>(%s)", team, ccl_plan_word(plan, "grid"),
                                      extents_of(&text.own), ccl_plan_text(plan, text.grid)));
    add_const(plan, launch);
    ccl_edits_replace(plan->edits, text.block,
                      ccl_plan_printf(plan, "%s::%s()", team, ccl_plan_word(plan, "block")));
    if (plan->copy_name)
        ccl_edits_replace(plan->edits, ccl_span_find(launch->expr->span, plan->subject->name),
                          plan->copy_name);
    return true;
}

/* The original stays for launches elsewhere. */
static void put_beside(struct ccl_plan *plan, const char *preamble)
{
    struct ccl_span kernel = plan->subject->span;
    unsigned name = plan->behaviour->kernel->name_span.begin;

    ccl_edits_replace(plan->edits, ccl_span_between(kernel.source, name, name + strlen(plan->subject->name)),
                      plan->copy_name);
    const char *original = ccl_plan_text(plan, kernel),
               *copy = ccl_edits_render(plan->edits,
                                        ccl_span_between(kernel.source, kernel.begin + 1, kernel.end));

    ccl_edits_replace(
        plan->edits, kernel,
        ccl_plan_printf(
            plan,
            "%s\n\n%s\n// `%s` for teams of warps. The original stays for launches in other files.\n%c%s",
            original, preamble, plan->subject->name, *original, copy));
}

bool ccl_work_launch_teams(const struct ccl_work *work, const char *alias)
{
    struct ccl_plan *plan = work->plan;
    g_autoptr(GHashTable) seen =
        g_hash_table_new(NULL, NULL); /* a template's launch comes once for each instantiation */
    struct ccl_roles roles = {.plan = plan, .may_add_const = true};

    if (plan->behaviour->kernel->max_threads && !read_bounds(plan, "__launch_bounds__").all.source)
        return ccl_plan_refuse(plan, "its `__launch_bounds__` is in a macro or on another declaration");
    if (!ccl_roles_read_block(&roles))
        return false;
    if (!plan->subject->launches)
        plan->copy_name =
            ccl_plan_global_name(plan, ccl_plan_printf(plan, "%s_partitioned", plan->subject->name));
    CCL_FOR_EACH (const struct ccl_launch, launch, plan->subject->visible_launches)
        if (g_hash_table_add(seen, GUINT_TO_POINTER(launch->expr->span.begin)) &&
            !edit_launch(&roles, launch, alias))
            return false;
    CCL_FOR_EACH (const struct ccl_launch, launch, plan->subject->visible_launches)
        ccl_launch_drop_block_variable(plan, launch);
    edit_bounds(plan, work->n_roles, alias);
    const char *preamble =
        ccl_plan_printf(plan, "using %s = %s<%d, %d, %s>; // %d warps share the work of %d threads%s\n",
                        alias, ccl_plan_helper_file(plan, "WarpTeam"), work->n_roles, work->n_lanes,
                        extents_of(&roles), work->n_roles, work->n_lanes,
                        work->n_lanes < CCL_WARP_SIZE ? "; shared memory has no room for 32" : "");

    if (plan->copy_name)
        put_beside(plan, preamble);
    else
        ccl_plan_insert_above(plan, plan->subject->span, preamble);
    return true;
}
