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

/* "scope" is the namespace of the constants, as the place of use has to write it. */
static const char *all_threads(const struct ccl_roles *roles, const char *scope)
{
    return roles->has_spares
               ? ccl_plan_printf(roles->plan, "%s%s", scope, ccl_roles_constant(roles, "THREADS"))
               : ccl_plan_printf(roles->plan, "%s%s + %s%s", scope, ccl_roles_constant(roles, "COMPUTE"),
                                 scope, ccl_roles_constant(roles, "LOADERS"));
}

static const char *larger_block(const struct ccl_roles *roles, const char *scope)
{
    struct ccl_plan *plan = roles->plan;
    const char *all = all_threads(roles, scope), *inner = "";

    for (unsigned axis = 0; axis < roles->axis; axis++)
        inner = ccl_plan_printf(plan, "%s%s, ", inner, roles->extents[axis] ? roles->extents[axis] : "1");
    return roles->axis ? ccl_plan_printf(plan, roles->has_spares ? "dim3(%s%s / %s)" : "dim3(%s(%s) / %s)",
                                         inner, all, ccl_plan_operand(plan, product(roles, roles->axis)))
                       : all;
}

static const char *padded_threads(const struct ccl_roles *roles)
{
    struct ccl_plan *plan = roles->plan;
    const char *slice = ccl_plan_operand(plan, product(roles, roles->axis)),
               *least =
                   ccl_plan_printf(plan, "(%s + 31) / 32 * 32 + %s", ccl_roles_constant(roles, "COMPUTE"),
                                   ccl_roles_constant(roles, "LOADERS"));

    return roles->axis ? ccl_plan_printf(plan, "(%s + %s - 1) / %s * %s", least, slice, slice, slice) : least;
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
    if (roles->has_spares)
        text = ccl_plan_printf(plan, "%sconstexpr int %s = %s; // with padding\n", text,
                               all_threads(roles, ""), padded_threads(roles));
    else if (roles->axis)
        text = ccl_plan_printf(plan, "%sstatic_assert(%s %% %s == 0, \"the loaders are added along %c\");\n",
                               text, loaders, ccl_plan_operand(plan, slice), 'x' + roles->axis);
    ccl_plan_insert_above(plan, roles->first, text);
}

/* The same roles in a launch's own words; false if a macro hides those. */
static bool read_own_words(const struct ccl_roles *roles, const struct ccl_launch *launch,
                           struct ccl_roles *own)
{
    struct ccl_plan *plan = roles->plan;
    const struct ccl_expr *extents[3];

    *own = *roles;
    ccl_view_block(launch, extents);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (extents[axis] && !ccl_expr_owns_text(launch->root->body, extents[axis]))
            return false;
        own->extents[axis] =
            extents[axis] ? ccl_plan_operand(plan, ccl_plan_text(plan, extents[axis]->span)) : NULL;
    }
    return true;
}

/* Where the launch has other words for an extent than the kernel, the two must not drift apart. From another
 * namespace, which "scope" is not NULL for, even the same words may. */
static bool assert_extents(const struct ccl_roles *roles, const struct ccl_roles *own,
                           const struct ccl_launch *launch, const char *scope)
{
    struct ccl_code code = ccl_code_new(roles->plan, launch->expr->span);
    const char *constant = ccl_roles_constant(roles, "COMPUTE");

    if (scope)
        ccl_code_line(&code, "static_assert(%s == %s%s, \"change %s too\");", product(own, 3), scope,
                      constant, constant);
    for (unsigned axis = 0; !scope && axis < 3; axis++)
        if (g_strcmp0(own->extents[axis], roles->extents[axis]) != 0)
            ccl_code_line(&code, "static_assert(%s == %s, \"change %s too\");",
                          own->extents[axis] ? own->extents[axis] : "1",
                          roles->extents[axis] ? roles->extents[axis] : "1", constant);
    if (code.text)
        ccl_code_insert_before(&code, launch->expr->span);
    return !code.text || ccl_stmt_is_in_braces(launch->root->body, launch->expr->span);
}

static const char *argument(struct ccl_plan *plan, const struct configuration *configuration, unsigned index)
{
    return index < configuration->n_arguments ? ccl_plan_text(plan, configuration->arguments[index]) : "0";
}

/* What stands before the kernel's name in a launch from outside its namespace; else NULL. */
static const char *scope_at(const struct ccl_roles *roles, struct ccl_span launch)
{
    struct ccl_span name = ccl_span_find(launch, roles->plan->subject->name);

    return ccl_span_sees(launch, roles->first.begin) || !name.source
               ? NULL
               : ccl_plan_text(roles->plan, ccl_span_between(launch.source, launch.begin, name.begin));
}

static bool has_using_declaration(struct ccl_plan *plan)
{
    return g_regex_match_simple(
        ccl_plan_printf(plan, "\\busing\\s[^;]*::\\s*\\Q%s\\E\\s*;", plan->subject->name),
        plan->subject->span.source->text, G_REGEX_RAW, 0);
}

/* Why the launch cannot name what is declared beside the kernel, or NULL. */
static const char *obstacle_to(const struct ccl_roles *roles, struct ccl_span launch, bool needs_launcher)
{
    struct ccl_span kernel = roles->plan->subject->span;

    if (launch.source != kernel.source)
        return "is in another file than the kernel; move it into a function beside the kernel";
    if (launch.begin < kernel.begin && (needs_launcher || !ccl_span_sees(kernel, roles->first.begin)))
        return "comes before the kernel; move it below";
    if (!ccl_span_is_built_with(launch, roles->first.begin))
        return "is outside the `#if` that the kernel is in";
    return has_using_declaration(roles->plan) ? "may find the kernel through a `using`; name its namespace"
                                              : NULL;
}

static bool edit_launch(const struct ccl_roles *roles, const struct ccl_launch *launch, const char *launcher)
{
    struct ccl_plan *plan = roles->plan;
    struct ccl_span span = launch->expr->span;
    const char *obstacle = obstacle_to(roles, span, launcher),
               *scope = obstacle ? NULL : scope_at(roles, span);
    struct configuration configuration;
    struct ccl_roles own;

    if (obstacle || !read_configuration(launch, &configuration) || !read_own_words(roles, launch, &own) ||
        !assert_extents(roles, &own, launch, scope))
        return ccl_plan_refuse(plan, "the launch on line %u %s", ccl_span_position(span).line,
                               obstacle ? obstacle
                                        : "has to be a plain statement in braces, outside any macro");
    if (launcher)
        ccl_edits_replace(plan->edits, configuration.head,
                          ccl_plan_printf(plan, "%s%s(%s, %s, %s, ", scope ? scope : "", launcher,
                                          argument(plan, &configuration, 0),
                                          argument(plan, &configuration, 2),
                                          argument(plan, &configuration, 3)));
    else
        ccl_edits_replace(plan->edits, configuration.arguments[1],
                          scope ? larger_block(&own, scope) : larger_block(roles, ""));
    return true;
}

bool ccl_roles_read_launch(const struct ccl_roles *roles, const struct ccl_launch *launch,
                           struct ccl_launch_text *text)
{
    struct ccl_span span = launch->expr->span;
    const char *obstacle = obstacle_to(roles, span, true), *scope = obstacle ? NULL : scope_at(roles, span);
    struct configuration configuration;

    if (obstacle || !read_configuration(launch, &configuration) || !read_own_words(roles, launch, &text->own))
        return ccl_plan_refuse(roles->plan, "the launch on line %u %s", ccl_span_position(span).line,
                               obstacle ? obstacle : "has to be written out, outside any macro");
    text->grid = configuration.arguments[0];
    text->block = configuration.arguments[1];
    text->scope = scope ? scope : "";
    return true;
}

void ccl_launch_drop_block_variable(struct ccl_plan *plan, const struct ccl_launch *launch)
{
    const struct ccl_variable *variable = ccl_expr_variable(launch->expr->operands[CCL_LAUNCH_BLOCK]);
    struct ccl_span host = launch->root->span;

    if (!variable || !ccl_span_contains(host, variable->span))
        return;
    const char *edited = ccl_edits_render(plan->edits, host);
    struct ccl_source source = {.text = edited, .n_bytes = strlen(edited)};
    struct ccl_span whole = ccl_span_of_statement(variable->span),
                    line = ccl_source_line(host.source, ccl_span_position(whole).line);

    if (ccl_span_count(ccl_span_of_source(&source), variable->name) == 1 && ccl_span_starts_line(whole) &&
        whole.end == line.end && host.source->text[whole.end - 1] == ';' &&
        !*ccl_plan_comments(plan, whole)) {
        line.end += strcspn(host.source->text + line.end, "\n") + 1;
        ccl_edits_replace(plan->edits, line, "");
    }
}

static void edit_bounds(const struct ccl_roles *roles)
{
    struct ccl_plan *plan = roles->plan;
    struct ccl_span head =
        ccl_span_between(plan->body->span.source, plan->subject->span.begin, plan->body->span.begin);
    struct ccl_span word = ccl_span_find(head, "__launch_bounds__");
    const char *all = all_threads(roles, "");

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
        larger_block(roles, ""), bytes, stream, names);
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
    for (unsigned i = 0; i < launches->len; i++)
        ccl_launch_drop_block_variable(plan, launches->pdata[i]);
    declare_constants(roles);
    edit_bounds(roles);
    if (launcher)
        put_beside(roles, launcher);
    return true;
}
