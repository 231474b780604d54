/* Giving a specialized kernel its larger block: at each launch, and in __launch_bounds__. */
#include "transforms/loaders/roles.h"

struct configuration {
    struct ccl_span arguments[4]; /* between the chevrons */
    unsigned n_arguments;
    struct ccl_span head; /* from the kernel's name to the opening parenthesis */
};

static bool is_followed_by(struct ccl_tokens *tokens, const char *signs)
{
    struct ccl_tokens ahead = *tokens;

    for (; *signs; signs++)
        if (!ccl_tokens_next(&ahead) || ahead.token.source->text[ahead.token.begin] != *signs)
            return false;
    *tokens = ahead;
    return true;
}

static bool read_configuration(const struct ccl_launch *launch, struct configuration *out)
{
    struct ccl_span whole = launch->expr->span, block = launch->expr->operands[CCL_LAUNCH_BLOCK]->span;
    struct ccl_tokens tokens = {.rest = whole};
    int depth = 0;

    *out = (struct configuration){.head = whole};
    while (!is_followed_by(&tokens, "<<<"))
        if (whole.is_macro_use || !ccl_tokens_next(&tokens))
            return false;
    for (bool is_new = true; !(depth == 0 && is_followed_by(&tokens, ">>>("));) {
        if (!ccl_tokens_next(&tokens) || (is_new && out->n_arguments == G_N_ELEMENTS(out->arguments)))
            return false;
        char c = whole.source->text[tokens.token.begin];

        if (is_new)
            out->arguments[out->n_arguments++] = tokens.token;
        depth += (strchr("([{", c) != NULL) - (strchr(")]}", c) != NULL);
        is_new = depth == 0 && c == ',';
        if (!is_new)
            out->arguments[out->n_arguments - 1].end = tokens.token.end;
    }
    out->head.end = tokens.token.end;
    return out->n_arguments >= 2 && (!block.source || ccl_span_contains(out->arguments[1], block));
}

static const char *product(const struct ccl_roles *roles, unsigned n_axes)
{
    const char *text = NULL;

    for (unsigned axis = 0; axis < n_axes; axis++)
        if (roles->extents[axis])
            text = text ? ccl_plan_printf(roles->plan, "%s * %s", text, roles->extents[axis])
                        : roles->extents[axis];
    return text ? text : "1";
}

static const char *larger_block(const struct ccl_roles *roles)
{
    struct ccl_plan *plan = roles->plan;
    const char *all = ccl_plan_printf(plan, "%s + %s", ccl_roles_constant(roles, "COMPUTE"),
                                      ccl_roles_constant(roles, "LOADERS"));
    const char *inner = "";

    for (unsigned axis = 0; axis < roles->axis; axis++)
        inner = ccl_plan_printf(plan, "%s%s, ", inner, roles->extents[axis] ? roles->extents[axis] : "1");
    return roles->axis ? ccl_plan_printf(plan, "dim3(%s(%s) / %s)", inner, all,
                                         ccl_plan_operand(plan, product(roles, roles->axis)))
                       : all;
}

/* What has to stay true of the user's constants for the block to grow as it does. */
static void declare_constants(const struct ccl_roles *roles)
{
    struct ccl_plan *plan = roles->plan;
    const char *loaders = ccl_roles_constant(roles, "LOADERS"), *slice = product(roles, roles->axis);
    const char *text = ccl_plan_printf(
        plan, "// The threads in a block of `%s`.\nconstexpr int %s = %s, %s = %d;\n", plan->subject->name,
        ccl_roles_constant(roles, "COMPUTE"), product(roles, 3), loaders, roles->n_loaders);

    for (unsigned axis = roles->axis + 1; axis < 3; axis++)
        if (roles->extents[axis])
            text = ccl_plan_printf(plan, "%sstatic_assert(%s == 1, \"the loaders are added along %c\");\n",
                                   text, roles->extents[axis], 'x' + roles->axis);
    if (roles->axis)
        text = ccl_plan_printf(plan, "%sstatic_assert(%s %% %s == 0, \"the loaders are added along %c\");\n",
                               text, loaders, ccl_plan_operand(plan, slice), 'x' + roles->axis);
    ccl_plan_insert_above(plan, text);
}

/* Where the launch has other words for an extent than the kernel, the two must not drift apart. */
static bool assert_extents(const struct ccl_roles *roles, const struct ccl_launch *launch)
{
    struct ccl_plan *plan = roles->plan;
    struct ccl_code code = ccl_code_new(plan, launch->expr->span);
    const struct ccl_expr *extents[3];

    ccl_view_block(launch, extents);
    for (unsigned axis = 0; axis < 3; axis++) {
        const char *own =
                       extents[axis] ? ccl_plan_operand(plan, ccl_plan_text(plan, extents[axis]->span)) : "1",
                   *wanted = roles->extents[axis] ? roles->extents[axis] : "1";

        if (extents[axis] && !ccl_expr_owns_text(launch->root->body, extents[axis]))
            return false;
        if (!g_str_equal(own, wanted))
            ccl_code_line(&code, "static_assert(%s == %s, \"change %s too\");", own, wanted,
                          ccl_roles_constant(roles, "COMPUTE"));
    }
    if (code.text)
        ccl_code_insert_before(&code, launch->expr->span);
    return !code.text || ccl_stmt_is_in_braces(launch->root->body, launch->expr->span);
}

static const char *argument(struct ccl_plan *plan, const struct configuration *configuration, unsigned index)
{
    return index < configuration->n_arguments ? ccl_plan_text(plan, configuration->arguments[index]) : "0";
}

static bool edit_launch(const struct ccl_roles *roles, const struct ccl_launch *launch, const char *launcher)
{
    struct ccl_plan *plan = roles->plan;
    struct ccl_span kernel = plan->subject->span, span = launch->expr->span;
    struct configuration configuration;

    if (span.source != kernel.source || span.begin < kernel.end || !ccl_span_sees(span, kernel.end) ||
        !read_configuration(launch, &configuration) || !assert_extents(roles, launch))
        return ccl_plan_refuse(
            plan,
            "the launch on line %u has to be a plain statement below the kernel, in its file and namespace",
            ccl_span_position(span).line);
    if (launcher)
        ccl_edits_replace(
            plan->edits, configuration.head,
            ccl_plan_printf(plan, "%s(%s, %s, %s, ", launcher, argument(plan, &configuration, 0),
                            argument(plan, &configuration, 2), argument(plan, &configuration, 3)));
    else
        ccl_edits_replace(plan->edits, configuration.arguments[1], larger_block(roles));
    return true;
}

static void edit_bounds(const struct ccl_roles *roles)
{
    struct ccl_plan *plan = roles->plan;
    struct ccl_span head =
        ccl_span_between(plan->body->span.source, plan->subject->span.begin, plan->body->span.begin);
    struct ccl_span word = ccl_span_find(head, "__launch_bounds__");
    const char *all = ccl_plan_printf(plan, "%s + %s", ccl_roles_constant(roles, "COMPUTE"),
                                      ccl_roles_constant(roles, "LOADERS"));

    if (!word.source) {
        ccl_edits_insert(plan->edits, head.source, plan->behaviour->kernel->name_span.begin,
                         ccl_plan_printf(plan, "__launch_bounds__(%s) ", all));
        return;
    }
    struct ccl_tokens tokens = {.rest = ccl_span_between(head.source, word.end, head.end)};

    /* A wish for resident blocks was made for the smaller block, so it goes. */
    for (int depth = 0; ccl_tokens_next(&tokens);) {
        depth += ccl_span_is(tokens.token, "(") - ccl_span_is(tokens.token, ")");
        if (!depth)
            break;
    }
    ccl_edits_replace(plan->edits, ccl_span_between(head.source, word.end, tokens.token.end),
                      ccl_plan_printf(plan, "(%s)", all));
}

static const char *launcher_text(const struct ccl_roles *roles, const char *launcher)
{
    struct ccl_plan *plan = roles->plan;
    const struct ccl_function *kernel = plan->behaviour->kernel;
    const char *grid = ccl_plan_name(plan, "grid"), *bytes = ccl_plan_name(plan, "shared_bytes"),
               *stream = ccl_plan_name(plan, "stream"), *parameters = "", *names = "";
    bool is_in_header = !g_str_has_suffix(plan->subject->span.source->path, ".cu");

    for (unsigned i = 0; i < kernel->n_parameters; i++) {
        parameters =
            ccl_plan_printf(plan, "%s, %s", parameters, ccl_plan_text(plan, kernel->parameters[i]->span));
        names = ccl_plan_printf(plan, "%s%s%s", names, i ? ", " : "", kernel->parameters[i]->name);
    }
    return ccl_plan_printf(
        plan,
        "// Stands for a launch of `%s` with a block of %dx%dx%d threads.\n"
        "%svoid %s(dim3 %s, size_t %s, cudaStream_t %s%s)\n{\n%s%s<<<%s, %s, %s, %s>>>(%s);\n}",
        kernel->name, roles->block[0], roles->block[1], roles->block[2], is_in_header ? "static inline " : "",
        launcher, grid, bytes, stream, parameters, ccl_code_unit(plan), plan->copy_name, grid,
        larger_block(roles), bytes, stream, names);
}

static bool can_copy(struct ccl_plan *plan)
{
    const struct ccl_function *kernel = plan->behaviour->kernel;
    bool is_plain = g_str_equal(kernel->name, kernel->display_name) && kernel->n_parameters;

    for (unsigned i = 0; i < kernel->n_parameters; i++)
        is_plain &= *kernel->parameters[i]->name &&
                    ccl_span_find(kernel->parameters[i]->span, kernel->parameters[i]->name).source;
    return plan->subject->permissions->is_asked &&
           (is_plain ||
            ccl_plan_refuse(
                plan, "other code may launch it, and we cannot write a launcher for it; make it `static`"));
}

static void put_beside(const struct ccl_roles *roles, const char *launcher)
{
    struct ccl_plan *plan = roles->plan;
    struct ccl_span kernel = plan->subject->span, rest = kernel;
    const char *original = ccl_plan_text(plan, kernel);
    bool has_findings = plan->subject->findings->len;
    unsigned name = plan->behaviour->kernel->name_span.begin;

    ccl_edits_replace(plan->edits, ccl_span_between(kernel.source, name, name + strlen(plan->subject->name)),
                      plan->copy_name);
    rest.begin++; /* to leave out what has been put above */
    ccl_edits_replace(
        plan->edits, kernel,
        ccl_plan_printf(
            plan, "%s%s%s\n\n// `%s` with loader warps. Launch it through `%s`.\n%c%s\n\n%s",
            has_findings ? "// NOLINTBEGIN(uncoalesced-access): kept for launches elsewhere\n" : "", original,
            has_findings ? "\n// NOLINTEND(uncoalesced-access)" : "", plan->subject->name, launcher,
            *original, ccl_edits_render(plan->edits, rest), launcher_text(roles, launcher)));
}

bool ccl_roles_edit_launches(const struct ccl_roles *roles)
{
    struct ccl_plan *plan = roles->plan;
    const GPtrArray *launches = plan->subject->visible_launches;
    g_autoptr(GHashTable) seen =
        g_hash_table_new(NULL, NULL); /* a template's launch comes once for each instantiation */
    const char *launcher = NULL;

    if (plan->behaviour->kernel->max_threads &&
        !ccl_span_find(plan->subject->span, "__launch_bounds__").source)
        return ccl_plan_refuse(plan, "its `__launch_bounds__` is in a macro or on another declaration");
    if (!plan->subject->launches) {
        if (!can_copy(plan))
            return false;
        plan->copy_name =
            ccl_plan_global_name(plan, ccl_plan_printf(plan, "%s_specialized", plan->subject->name));
        launcher = ccl_plan_global_name(plan, ccl_plan_printf(plan, "launch_%s", plan->copy_name));
    }
    for (unsigned i = 0; i < launches->len; i++) {
        const struct ccl_launch *launch = launches->pdata[i];

        if (g_hash_table_add(seen, GUINT_TO_POINTER(launch->expr->span.begin)) &&
            !edit_launch(roles, launch, launcher))
            return false;
    }
    declare_constants(roles);
    edit_bounds(roles);
    if (launcher)
        put_beside(roles, launcher);
    return true;
}
