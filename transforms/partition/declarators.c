/* Cutting a declaration into its names, each with the user's own words for its type. */
#include "transforms/partition/work.h"

static const char *trimmed(struct ccl_plan *plan, struct ccl_span whole, unsigned begin, unsigned end)
{
    return g_strstrip((char *)ccl_plan_text(plan, ccl_span_between(whole.source, begin, end)));
}

/* Where the first declarator begins: at its name, or at the stars before that. */
static unsigned end_of_specifiers(struct ccl_span first, const char *name)
{
    int depth = 0;

    for (struct ccl_tokens tokens = {.rest = first}; ccl_tokens_next(&tokens);) {
        char c = first.source->text[tokens.token.begin];

        depth += (c == '<' || c == '(') - (c == '>' || c == ')');
        if (!depth && (c == '*' || c == '&' || ccl_span_is(tokens.token, name)))
            return tokens.token.begin;
    }
    return 0;
}

/* Drop what makes the variable itself constant; a const before a star is its target's. */
static const char *plain_type(struct ccl_plan *plan, const char *specifiers, const char *stars)
{
    const char *last_star = strrchr(stars, '*');
    g_autoptr(GRegex) own =
        g_regex_new(last_star ? "\\b(register|constexpr)\\b\\s*" : "\\b(register|constexpr|const)\\b\\s*",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *type = g_regex_replace_literal(own, specifiers, -1, 0, "", 0, NULL);

    return ccl_plan_printf(plan, "%s%s%.*s", g_strstrip(type), last_star ? " " : "",
                           last_star ? (int)(last_star + 1 - stars) : 0, stars);
}

static struct ccl_declarator read_declarator(struct ccl_plan *plan, const struct ccl_stmt *declaration,
                                             const char *specifiers, struct ccl_span span)
{
    const struct ccl_variable *variable = declaration->variable;
    struct ccl_span name = ccl_span_find(span, variable->name), sign = ccl_span_find(span, "=");

    if (!name.source || variable->type->is_reference || (declaration->expr && !sign.source))
        return (struct ccl_declarator){0};
    struct ccl_declarator parts = {plain_type(plan, specifiers, trimmed(plan, span, span.begin, name.begin)),
                                   trimmed(plan, span, name.end, sign.source ? sign.begin : span.end),
                                   sign.source ? trimmed(plan, span, sign.end, span.end) : NULL, false};

    if (g_str_has_prefix(parts.extents, "[]"))
        parts.extents = ccl_plan_printf(plan, "[%d]%s", (int)variable->type->n_elements, parts.extents + 2);
    parts.is_deduced = g_str_equal(parts.type, "auto") && variable->type->kind < CCL_TYPE_POINTER;
    if (parts.is_deduced)
        parts.type = plain_type(plan, variable->type->name, "");
    if (g_regex_match_simple("\\b(auto|decltype)\\b", parts.type, G_REGEX_RAW, 0) ||
        !strchr("[", *parts.extents))
        return (struct ccl_declarator){0};
    return parts;
}

static struct ccl_step *add_step(struct ccl_work *work, const struct ccl_stmt *stmt, struct ccl_span span,
                                 const char *text, GPtrArray *steps)
{
    struct ccl_step *step = CCL_NEW(work->plan->arena, struct ccl_step);

    *step = (struct ccl_step){
        .stmt = stmt, .span = span, .lead = "", .text = ccl_text_unindent(work->plan, text, span)};
    g_ptr_array_add(steps, step);
    return step;
}

bool ccl_stmt_declares_plainly(const struct ccl_stmt *stmt)
{
    unsigned end = stmt->span.begin;

    for (unsigned i = 0; i < stmt->n_children; i++) {
        const struct ccl_stmt *part = stmt->children[i];

        if (part->kind != CCL_STMT_DECLARE || part->span.source != stmt->span.source ||
            part->span.end <= end ||
            !ccl_span_find(ccl_span_between(stmt->span.source, end, part->span.end), part->variable->name)
                 .source)
            return false;
        end = part->span.end;
    }
    return stmt->n_children &&
           end_of_specifiers(stmt->span, stmt->children[0]->variable->name) > stmt->span.begin;
}

/* The model's range of a declarator may end inside parentheses or a macro's arguments. */
static unsigned end_of_declarator(struct ccl_span rest, unsigned at_least)
{
    int depth = 0;

    for (struct ccl_tokens tokens = {.rest = rest}; ccl_tokens_next(&tokens);) {
        char c = rest.source->text[tokens.token.begin];

        depth += (strchr("([{", c) != NULL) - (strchr(")]}", c) != NULL);
        if (!depth && tokens.token.begin >= at_least && (c == ',' || c == ';'))
            return tokens.token.begin;
    }
    return rest.end;
}

/* The model shows the constructor of "float3 v;" although it does nothing. */
static const struct ccl_stmt *
without_idle_constructor(struct ccl_plan *plan, const struct ccl_stmt *declaration, struct ccl_span span)
{
    const struct ccl_expr *value = declaration->expr ? ccl_expr_strip(declaration->expr) : NULL;
    g_autoptr(GPtrArray) work =
        ccl_stmt_exprs(value && value->kind == CCL_EXPR_CONSTRUCT ? value->function->body : NULL);
    struct ccl_stmt bare = *declaration;

    if (!value || value->n_operands || work->len ||
        (value->kind != CCL_EXPR_CONSTRUCT && value->kind != CCL_EXPR_INTRINSIC) ||
        ccl_span_find(span, "=").source || ccl_span_find(span, "{").source)
        return declaration;
    bare.expr = NULL;
    return ccl_arena_copy(plan->arena, &bare, sizeof bare);
}

void ccl_steps_of_declaration(struct ccl_work *work, const struct ccl_stmt *stmt, GPtrArray *steps)
{
    struct ccl_plan *plan = work->plan;
    struct ccl_span whole = ccl_span_of_statement(stmt->span);

    if (!ccl_stmt_declares_plainly(stmt)) {
        add_step(work, stmt->n_children == 1 ? stmt->children[0] : stmt, whole, ccl_plan_text(plan, whole),
                 steps);
        return;
    }
    unsigned begin = end_of_specifiers(stmt->span, stmt->children[0]->variable->name);
    const char *specifiers = trimmed(plan, whole, whole.begin, begin);

    for (unsigned i = 0; i < stmt->n_children; i++) {
        struct ccl_span span = ccl_span_between(whole.source, begin, whole.end);

        span.end = end_of_declarator(span, stmt->children[i]->span.end);
        bool is_last = i + 1 == stmt->n_children;
        const struct ccl_stmt *part = without_idle_constructor(plan, stmt->children[i], span);
        struct ccl_span own =
            ccl_span_between(whole.source, i ? begin : whole.begin, is_last ? whole.end : span.end);
        const char *text = stmt->n_children == 1
                               ? ccl_plan_text(plan, whole)
                               : ccl_plan_printf(plan, "%s %s%s", specifiers,
                                                 trimmed(plan, whole, begin, own.end), is_last ? "" : ";");
        struct ccl_step *step = add_step(work, part, own, text, steps);

        step->declarator = read_declarator(plan, part, specifiers, span);
        step->joined_text = i ? NULL : ccl_text_unindent(plan, ccl_plan_text(plan, whole), whole);
        step->n_joined = i ? 0 : stmt->n_children;
        begin = MIN(span.end + 1, whole.end);
    }
}
