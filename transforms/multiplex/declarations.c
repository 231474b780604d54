#include "transforms/multiplex/declarations.h"

static const struct ccl_stmt *statement_of(const struct ccl_plan *plan, const struct ccl_variable *variable)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(plan->body);

    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_stmt *stmt = parts->pdata[i];

        for (unsigned c = 0; stmt->kind == CCL_STMT_BLOCK && c < stmt->n_children; c++)
            if (stmt->children[c]->variable == variable)
                return ccl_stmt_is_in_braces(plan->body, stmt->span) ? stmt : NULL;
    }
    return NULL;
}

/* From the name, outside any brackets, up to the comma or the semicolon. */
static struct ccl_span declarator_in(struct ccl_span statement, const char *name)
{
    struct ccl_span declarator = {0};
    int depth = 0;

    for (struct ccl_tokens tokens = {.rest = statement}; ccl_tokens_next(&tokens);) {
        char c = statement.source->text[tokens.token.begin];

        if (!depth && declarator.source && strchr(",;", c))
            return ccl_span_between(statement.source, declarator.begin, tokens.previous.end);
        if (!depth && !declarator.source && ccl_span_is(tokens.token, name))
            declarator = tokens.token;
        depth += (strchr("([{", c) != NULL) - (strchr(")]}", c) != NULL);
    }
    return (struct ccl_span){0};
}

static bool has_plain_declarators(const struct ccl_stmt *stmt)
{
    for (unsigned i = 0; i < stmt->n_children; i++)
        if (!stmt->children[i]->variable ||
            !declarator_in(ccl_span_of_statement(stmt->span), stmt->children[i]->variable->name).source)
            return false;
    return !ccl_span_find(stmt->span, "{").source;
}

/* The compiler may rely on the alignment of a whole vector, even where one member is used. */
static int alignment_at(const struct ccl_access *access)
{
    const struct ccl_expr *place = access->place;

    while (place->kind == CCL_EXPR_MEMBER)
        place = place->operands[0];
    return place->kind == CCL_EXPR_DEREF ? MAX(access->n_bytes, (int)place->type->align_bytes)
                                         : access->n_bytes;
}

static int alignment_needed(const struct ccl_timeline *timeline, unsigned array)
{
    int align_bytes = 0;

    for (unsigned i = 0; i < timeline->touches->len; i++) {
        const struct ccl_touch *touch = &g_array_index(timeline->touches, struct ccl_touch, i);

        if (touch->arrays & ccl_array_bit(array))
            align_bytes = MAX(align_bytes, alignment_at(touch->access));
    }
    return align_bytes > ccl_timeline_array(timeline, array)->type->align_bytes ? align_bytes : 0;
}

static bool is_in_decltype(struct ccl_plan *plan, const char *name)
{
    return g_regex_match_simple(ccl_plan_printf(plan, "\\bdecltype\\s*\\(\\s*\\Q%s\\E\\s*\\)", name),
                                ccl_plan_text(plan, plan->body->span), G_REGEX_RAW, 0);
}

const char *ccl_shared_declaration_read(struct ccl_plan *plan, const struct ccl_timeline *timeline,
                                        unsigned array, struct ccl_shared_declaration *out)
{
    const struct ccl_variable *variable = ccl_timeline_array(timeline, array);
    const struct ccl_stmt *stmt = statement_of(plan, variable);

    if (!stmt || timeline->named_by_callees & ccl_array_bit(array))
        return ccl_plan_printf(plan,
                               "`%s` is declared outside the kernel, or named by a function that it calls",
                               variable->name);
    struct ccl_span whole = ccl_span_of_statement(stmt->span);

    *out = (struct ccl_shared_declaration){stmt, whole, .declarator = declarator_in(whole, variable->name),
                                           .align_bytes = alignment_needed(timeline, array)};
    if (has_plain_declarators(stmt))
        out->specifiers.end = declarator_in(whole, stmt->children[0]->variable->name).begin;
    if (out->specifiers.end == whole.end || !ccl_span_find(out->specifiers, "__shared__").source ||
        ccl_span_find(out->specifiers, "*").source)
        return ccl_plan_printf(plan, "`%s` needs a plain declaration, outside any macro", variable->name);
    if (is_in_decltype(plan, variable->name))
        return ccl_plan_printf(plan, "`decltype(%s)` would become a reference", variable->name);
    out->name = ccl_span_find(out->declarator, variable->name);
    return NULL;
}

bool ccl_shared_declaration_asks_alignment(const struct ccl_shared_declaration *declaration)
{
    g_autofree char *text = ccl_span_text(declaration->stmt->span);

    return g_regex_match_simple("align", text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

const char *ccl_shared_declaration_type(struct ccl_plan *plan,
                                        const struct ccl_shared_declaration *declaration)
{
    struct ccl_edits *edits = ccl_edits_new(plan->arena);

    for (struct ccl_tokens tokens = {.rest = declaration->specifiers}; ccl_tokens_next(&tokens);) {
        struct ccl_span word = tokens.token;

        word.end += strspn(word.source->text + word.end, " \t\r\n");
        if (ccl_span_is(tokens.token, "__shared__") || ccl_span_is(tokens.token, "static") ||
            ccl_span_is(tokens.token, "__device__"))
            ccl_edits_replace(edits, word, "");
    }
    return g_strstrip((char *)ccl_edits_render(edits, declaration->specifiers));
}

static void redirect_statement(struct ccl_plan *plan, const struct ccl_timeline *timeline,
                               const struct ccl_shared_declaration *one, const char *const *targets,
                               const char *const *declarators)
{
    struct ccl_span whole = ccl_span_of_statement(one->stmt->span);
    struct ccl_code code = ccl_code_new(plan, whole), references = code;
    const char *kept = NULL;

    for (unsigned i = 0; i < one->stmt->n_children; i++) {
        const struct ccl_variable *variable = one->stmt->children[i]->variable;
        unsigned array;
        bool is_moved = g_ptr_array_find(timeline->arrays, variable, &array) && targets[array];
        const char *text =
            is_moved ? declarators[array] : ccl_plan_text(plan, declarator_in(whole, variable->name));

        kept = text && kept ? ccl_plan_printf(plan, "%s, %s", kept, text) : text ? text : kept;
        if (is_moved)
            ccl_code_line(&references, "auto &%s = %s;", variable->name, targets[array]);
    }
    const char *comments = ccl_plan_comments(plan, whole);

    if (kept)
        ccl_code_line(&code, "%s%s;%s", ccl_plan_text(plan, one->specifiers), kept, comments);
    ccl_code_line(&code, "%s%s", references.text, kept ? "" : comments);
    ccl_edits_replace(plan->edits, whole, code.text);
}

void ccl_shared_declarations_redirect(struct ccl_plan *plan, const struct ccl_timeline *timeline,
                                      const char *const *targets, const char *const *declarators)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct ccl_shared_declaration declaration;

    for (unsigned array = 0; array < timeline->arrays->len; array++)
        if (targets[array] && !ccl_shared_declaration_read(plan, timeline, array, &declaration) &&
            g_hash_table_add(seen, (gpointer)declaration.stmt))
            redirect_statement(plan, timeline, &declaration, targets, declarators);
}

const struct ccl_stmt *ccl_plan_outermost(const struct ccl_plan *plan, struct ccl_span span)
{
    for (unsigned i = 0; i < plan->body->n_children; i++)
        if (ccl_span_contains(plan->body->children[i]->span, span))
            return plan->body->children[i];
    return plan->body;
}

/* A NOLINTNEXTLINE stays with its line this way too. */
void ccl_code_insert_above(struct ccl_code *code, struct ccl_span statement)
{
    for (unsigned line = ccl_span_position(statement).line; ccl_span_starts_line(statement) && line-- > 1;) {
        unsigned begin = ccl_span_indentation(ccl_source_line(statement.source, line)).end;

        if (!g_str_has_prefix(statement.source->text + begin, "//"))
            break;
        statement.begin = begin;
    }
    ccl_code_insert_before(code, statement);
}
