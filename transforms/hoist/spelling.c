#include "transforms/hoist/spelling.h"
#include "transforms/hoist/moves.h"

const char *ccl_plan_new_name(struct ccl_plan *plan, const char *wanted)
{
    const char *key = wanted;

    for (int n = 2; g_hash_table_contains(plan->names, key); n++)
        key = ccl_plan_printf(plan, "%s%s%d", wanted, g_ascii_isdigit(wanted[strlen(wanted) - 1]) ? "_" : "",
                              n);
    return ccl_plan_name(plan, key);
}

/* Whether some macro uses the name without having it as a parameter. */
static bool is_free_in_macro(const struct ccl_source *source, const char *name)
{
    bool is_in_head = false, is_bound = true;

    for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(source)}; ccl_tokens_next(&tokens);) {
        if (!ccl_tokens_in_directive(&tokens) || ccl_span_is(tokens.token, "include")) {
            is_bound = true;
        } else if (ccl_span_is(tokens.previous, "define")) {
            is_in_head = source->text[tokens.token.end] == '(';
            is_bound = false;
        } else if (ccl_span_is(tokens.token, name) && !is_bound && !is_in_head) {
            return true;
        }
        is_bound |= is_in_head && ccl_span_is(tokens.token, name);
        is_in_head &= !ccl_span_is(tokens.token, ")");
    }
    return false;
}

/* Without the parentheses that enclose all of it. */
static const char *bare(struct ccl_plan *plan, const char *text)
{
    int depth = 0, length = 0;

    if (!text || *text != '(')
        return text;
    do
        depth += (text[length] == '(') - (text[length] == ')');
    while (text[++length] && depth);
    return text[length] ? text : ccl_plan_printf(plan, "%.*s", length - 2, text + 1);
}

static bool needs_no_parentheses(struct ccl_span name)
{
    const char *before = name.source->text + name.begin - 1, *after = name.source->text + name.end;

    return (*before == '[' && *after == ']') ||
           (*after == ')' && name.begin > 6 && g_str_has_prefix(before - 5, "__ldg("));
}

/* A variable that one macro hands to another has the whole macro as its text. */
static bool replace_name(struct ccl_plan *plan, struct ccl_edits *edits, const struct ccl_expr *use,
                         const char *text)
{
    const GPtrArray *sources = plan->subject->analysis->program->sources;
    const char *name = use->variable->name;
    bool is_found = false;

    for (unsigned i = 0; !ccl_span_is(use->span, name) && i < sources->len; i++)
        if (is_free_in_macro(sources->pdata[i], name))
            return false;
    for (struct ccl_tokens tokens = {.rest = use->span};
         text && use->span.source && ccl_tokens_next(&tokens);)
        if (ccl_span_is(tokens.token, name) && !ccl_span_is(tokens.previous, ".")) {
            ccl_edits_replace(edits, tokens.token,
                              needs_no_parentheses(tokens.token) ? bare(plan, text) : text);
            is_found = true;
        }
    return is_found;
}

static const char *spell_bumped(const struct ccl_speller *speller, const struct ccl_bump *bump, bool is_after)
{
    struct ccl_plan *plan = speller->region->plan;
    const struct ccl_type *type = bump->variable->type;
    const char *name = bump->variable->name, *count = speller->n_ahead;

    if (is_after)
        count = !count ? "1" : ccl_plan_printf(plan, "(%s + 1)", count);
    if (!count)
        return name;
    bool may_overflow = type->size_bytes > 4 && bump->amount->type->size_bytes <= 4;
    const char *amount = g_str_equal(bump->text, "1") ? count
                         : g_str_equal(count, "1")
                             ? ccl_plan_operand(plan, bump->text)
                             : ccl_plan_printf(plan, "%s%s * %s", may_overflow ? "(long long)" : "", count,
                                               ccl_plan_operand(plan, bump->text));
    const char *sum = ccl_plan_printf(plan, "(%s %c %s)", name, bump->is_down ? '-' : '+', amount);
    const struct ccl_type *added = ccl_expr_strip(bump->amount)->type;

    if (type->kind == CCL_TYPE_POINTER ||
        (type->is_signed && added->is_signed && added->size_bytes <= type->size_bytes))
        return sum;
    return ccl_plan_printf(plan, "(decltype(%s))%s", name, sum);
}

static const char *spell_inline(const struct ccl_speller *speller, const struct ccl_definition *definition)
{
    struct ccl_plan *plan = speller->region->plan;
    const struct ccl_variable *variable = definition->variable;
    const char *text = ccl_spell(speller, definition->expr, definition->span),
               *type = ccl_plan_type_words(plan, variable);

    if (!text || definition->expr->kind != CCL_EXPR_CAST || variable->type->kind == CCL_TYPE_POINTER)
        return text ? ccl_plan_operand(plan, text) : NULL;
    return type ? ccl_plan_printf(plan, "(%s)%s", type, ccl_plan_operand(plan, text)) : NULL;
}

static bool edit_variable(const struct ccl_speller *speller, struct ccl_edits *edits,
                          const struct ccl_expr *use)
{
    const struct ccl_region *region = speller->region;
    const struct ccl_walk *walk = region->walk;
    const struct ccl_definition *definition = g_hash_table_lookup(region->definitions, use->variable);
    struct ccl_bump bump;

    if (walk && use->variable == walk->step.variable)
        return !speller->index || replace_name(region->plan, edits, use, speller->index);
    if (walk && ccl_walk_find_bump(region->plan, walk, use->variable, &bump))
        return replace_name(region->plan, edits, use,
                            spell_bumped(speller, &bump,
                                         !ccl_span_contains(walk->loop.step, bump.expr->span) &&
                                             bump.expr->span.end <= use->span.begin));
    return !definition || !speller->inlines ||
           replace_name(region->plan, edits, use, spell_inline(speller, definition));
}

static bool edit_below(const struct ccl_speller *speller, struct ccl_edits *edits,
                       const struct ccl_expr *expr);

static bool edit(const struct ccl_speller *speller, struct ccl_edits *edits, const struct ccl_expr *expr)
{
    const struct ccl_region *region = speller->region;
    const struct ccl_move *move = g_hash_table_lookup(region->moves, expr);
    struct ccl_bump bump;

    if (move && move->name) {
        ccl_edits_replace(edits, expr->span,
                          ccl_plan_printf(region->plan, "%s%s", move->name, speller->subscript));
        return true;
    }
    if (expr->kind != CCL_EXPR_ASSIGN)
        return edit_below(speller, edits, expr);
    if (!region->walk || !ccl_expr_variable(expr->operands[0]) ||
        !ccl_walk_find_bump(region->plan, region->walk, ccl_expr_variable(expr->operands[0]), &bump))
        return false;
    ccl_edits_replace(edits, expr->span, spell_bumped(speller, &bump, !expr->is_postfix));
    return true;
}

static bool edit_below(const struct ccl_speller *speller, struct ccl_edits *edits,
                       const struct ccl_expr *expr)
{
    for (unsigned i = 0; i < expr->n_operands; i++)
        if (!edit(speller, edits, expr->operands[i]))
            return false;
    return expr->kind != CCL_EXPR_VARIABLE || edit_variable(speller, edits, expr);
}

const char *ccl_spell(const struct ccl_speller *speller, const struct ccl_expr *expr, struct ccl_span span)
{
    struct ccl_edits *edits = ccl_edits_new(speller->region->plan->arena);

    return edit(speller, edits, expr) ? ccl_edits_render(edits, span) : NULL;
}

static const char *spell_place(const struct ccl_speller *speller, const struct ccl_expr *place,
                               struct ccl_span span)
{
    struct ccl_edits *edits = ccl_edits_new(speller->region->plan->arena);

    return span.source && ccl_expr_owns_text(speller->region->stmt, place) &&
                   edit_below(speller, edits, place)
               ? ccl_edits_render(edits, span)
               : NULL;
}

const char *ccl_spell_load(const struct ccl_speller *speller, const struct ccl_access *load)
{
    return spell_place(speller, load->place, load->span);
}

/* The first argument of a call such as atomicAdd(p, 1) or __ldg(p). */
static struct ccl_span first_argument(struct ccl_span call)
{
    struct ccl_span argument = {0};
    int depth = 0;

    for (struct ccl_tokens tokens = {.rest = call}; !call.is_macro_use && ccl_tokens_next(&tokens);) {
        char c = call.source->text[tokens.token.begin];

        if (depth == 1 && (c == ',' || c == ')'))
            break;
        if (depth)
            argument = ccl_span_between(call.source, argument.source ? argument.begin : tokens.token.begin,
                                        tokens.token.end);
        depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    }
    return argument;
}

const char *ccl_spell_address(const struct ccl_speller *speller, const struct ccl_access *access)
{
    const struct ccl_site *site = g_hash_table_lookup(speller->region->sites, access->place);

    if (access->call || access->obstacle || !site || !access->span.source)
        return NULL;
    const char *text = access->span.source->text + access->span.begin;

    if (access->op == CCL_ATOMIC || access->place->is_implied)
        return g_str_has_prefix(text, access->op == CCL_ATOMIC ? "atomic" : "__") &&
                       !access->span.is_macro_use
                   ? spell_place(speller, access->place, first_argument(access->span))
                   : NULL;
    text = spell_place(speller, access->place, access->span);
    return text ? bare(speller->region->plan, ccl_plan_address(speller->region->plan, text)) : NULL;
}
