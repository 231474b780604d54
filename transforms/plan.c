#include "transforms/plan.h"
#include "analyzer/symbolic/substitute.h"

enum { MAX_STATIC_SHARED_BYTES = 48 << 10 };

struct ccl_plan *ccl_plan_new(const struct ccl_subject *subject, const struct ccl_behaviour *behaviour)
{
    struct ccl_plan *plan = g_new0(struct ccl_plan, 1);
    const struct ccl_stmt *body = behaviour->kernel->body;

    plan->subject = subject;
    plan->behaviour = behaviour;
    plan->body = body->n_children ? body->children[0] : body;
    plan->pool = subject->pool;
    plan->arena = ccl_pool_arena(subject->pool);
    plan->edits = ccl_edits_new(plan->arena);
    plan->names = g_hash_table_new(g_str_hash, g_str_equal);
    return plan;
}

void ccl_plan_free(struct ccl_plan *plan)
{
    g_hash_table_unref(plan->names);
    g_free(plan);
}

static const char *G_GNUC_PRINTF(2, 0) keep(struct ccl_plan *plan, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    return ccl_arena_printf(plan->arena, "%s", text);
}

const char *ccl_plan_printf(struct ccl_plan *plan, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *text = keep(plan, format, arguments);

    va_end(arguments);
    return text;
}

bool ccl_plan_refuse(struct ccl_plan *plan, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    plan->refusal = plan->refusal ? plan->refusal : keep(plan, format, arguments);
    va_end(arguments);
    return false;
}

/* Whether the kernel names a typedef or an alias that has "volatile" in it. */
static bool names_volatile_type(struct ccl_plan *plan)
{
    const GPtrArray *sources = plan->subject->analysis->program->sources;

    for (unsigned i = 0; i < sources->len; i++) {
        const struct ccl_source *source = sources->pdata[i];
        struct ccl_span keyword = {0}, name = {0};

        for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(source)}; ccl_tokens_next(&tokens);) {
            if (ccl_span_is(tokens.token, "typedef") || ccl_span_is(tokens.token, "using"))
                keyword = tokens.token;
            name = ccl_span_is(tokens.previous, "using") ? tokens.token
                   : ccl_span_is(keyword, "typedef")     ? tokens.previous
                                                         : name;
            if (!keyword.source || !ccl_span_is(tokens.token, ";"))
                continue;
            if (ccl_span_find(ccl_span_between(source, keyword.end, tokens.token.begin), "volatile").source &&
                ccl_span_find(plan->subject->span, ccl_plan_text(plan, name)).source)
                return true;
            keyword.source = NULL;
        }
    }
    return false;
}

/* An instantiation's tree lacks the branch that it discards. */
static bool has_unseen_branch(const struct ccl_plan *plan)
{
    const struct ccl_function *kernel = plan->behaviour->kernel;

    for (struct ccl_tokens tokens = {.rest = plan->body->span}; ccl_tokens_next(&tokens);)
        if (ccl_span_is(tokens.previous, "if") && ccl_span_is(tokens.token, "constexpr"))
            return !g_str_equal(kernel->name, kernel->display_name);
    return false;
}

bool ccl_plan_forbid(struct ccl_plan *plan, const struct ccl_stmt *stmt, unsigned kinds)
{
    const char *use = ccl_stmt_uses(stmt, kinds);

    if (use)
        return ccl_plan_refuse(plan, "%s uses %s",
                               stmt == plan->body ? "the kernel"
                                                  : ccl_plan_printf(plan, "the code from line %u",
                                                                    ccl_span_position(stmt->span).line),
                               use);
    if (kinds & CCL_USES_VOLATILE && names_volatile_type(plan))
        return ccl_plan_refuse(plan, "the kernel uses a volatile type");
    if (has_unseen_branch(plan))
        return ccl_plan_refuse(
            plan, "the kernel has an `if constexpr`, so another instantiation may run other code");
    if (ccl_span_has_conditional_code(plan->body->span))
        return ccl_plan_refuse(plan,
                               "the kernel has preprocessor lines, so another build may run other code");
    return true;
}

const char *ccl_plan_text(struct ccl_plan *plan, struct ccl_span span)
{
    return ccl_edits_render(ccl_edits_new(plan->arena), span);
}

const char *ccl_plan_comments(struct ccl_plan *plan, struct ccl_span span)
{
    const char *comments = "";

    for (struct ccl_tokens tokens = {.rest = span}; tokens.rest.begin < span.end;) {
        struct ccl_span gap = tokens.rest;

        if (ccl_tokens_next(&tokens))
            gap.end = tokens.token.begin;
        else
            tokens.rest.begin = span.end;
        const char *text = g_strstrip((char *)ccl_plan_text(plan, gap));

        comments = *text ? ccl_plan_printf(plan, "%s %s", comments, text) : comments;
    }
    return comments;
}

static unsigned count_copies(const char *text, const char *part)
{
    unsigned count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

bool ccl_plan_keeps_comments(struct ccl_plan *plan)
{
    struct ccl_span body = plan->body->span;
    const char *before = ccl_plan_text(plan, body), *after = ccl_edits_render(plan->edits, body);

    for (struct ccl_tokens tokens = {.rest = body}; ccl_tokens_next(&tokens);) {
        struct ccl_span gap =
            ccl_span_between(body.source, MAX(tokens.previous.end, body.begin), tokens.token.begin);
        g_auto(GStrv) lines = g_strsplit(ccl_plan_text(plan, gap), "\n", -1);

        for (char **line = lines; *line; line++)
            if (*g_strstrip(*line) && count_copies(after, *line) < count_copies(before, *line))
                return ccl_plan_refuse(plan,
                                       "it would drop the comment on line %u; move that to a line of its own",
                                       ccl_span_position(gap).line + (unsigned)(line - lines));
    }
    return true;
}

const char *ccl_plan_address(struct ccl_plan *plan, const char *text)
{
    return *text == '*' ? text + 1 : ccl_plan_printf(plan, "&%s", text);
}

ccl_value ccl_plan_value(const struct ccl_plan *plan, const struct ccl_expr *expr)
{
    return g_hash_table_lookup(plan->behaviour->values, expr);
}

GPtrArray *ccl_plan_accesses(const struct ccl_plan *plan, struct ccl_span span)
{
    GPtrArray *accesses = g_ptr_array_new();

    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_access *access = plan->behaviour->accesses->pdata[i];
        struct ccl_span where = access->span;

        for (const struct ccl_call *call = access->call; call; call = call->caller)
            where = call->span;
        if (ccl_span_contains(span, where))
            g_ptr_array_add(accesses, (gpointer)access);
    }
    return accesses;
}

/* A callee may change its own variables. */
static bool has_side_effect(GPtrArray *exprs, int depth)
{
    g_autoptr(GPtrArray) owned = exprs;

    for (unsigned i = 0; i < owned->len; i++) {
        const struct ccl_expr *expr = owned->pdata[i];
        bool is_call = expr->kind == CCL_EXPR_CALL || expr->kind == CCL_EXPR_CONSTRUCT;

        if ((expr->kind == CCL_EXPR_ASSIGN && (!depth || expr->operands[0]->kind != CCL_EXPR_VARIABLE)) ||
            (expr->kind == CCL_EXPR_INTRINSIC &&
             (expr->intrinsic != CCL_INTRINSIC_PURE || g_str_equal(expr->name, "printf"))) ||
            expr->kind == CCL_EXPR_STATEMENTS || expr->kind == CCL_EXPR_LAUNCH ||
            (is_call && (depth > 8 || !expr->function->body ||
                         has_side_effect(ccl_stmt_exprs(expr->function->body), depth + 1))))
            return true;
    }
    return false;
}

bool ccl_plan_is_pure(const struct ccl_plan *plan, const struct ccl_expr *expr,
                      const struct ccl_expr *allowed)
{
    g_autoptr(GPtrArray) accesses = ccl_plan_accesses(plan, expr->span);
    g_autoptr(GPtrArray) parts = ccl_expr_parts(expr);

    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *access = accesses->pdata[i];

        if (access->call || (access->place != expr && g_ptr_array_find(parts, access->place, NULL)))
            return false;
    }
    g_ptr_array_remove(parts, (gpointer)allowed);
    return !has_side_effect(g_steal_pointer(&parts), 0);
}

bool ccl_plan_can_replace(const struct ccl_plan *plan, const struct ccl_access *access)
{
    const char *text = access->span.source ? access->span.source->text + access->span.begin : "";
    const struct ccl_expr *pointer =
        access->place->kind == CCL_EXPR_DEREF ? access->place->operands[0] : NULL;

    /* A reference's own name, and the call in __ldg(p), are no spelling of the element. */
    return !access->call && !access->obstacle && !access->piece && access->op != CCL_ATOMIC && pointer &&
           !g_str_has_prefix(text, "__") &&
           !(pointer->type->is_reference && pointer->kind == CCL_EXPR_LOAD) &&
           ccl_span_contains(plan->body->span, access->span) && ccl_expr_owns_text(plan->body, access->place);
}

const struct ccl_access *ccl_plan_first_wanted(const struct ccl_plan *plan, const char *rule)
{
    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++)
        if (ccl_subject_wants(plan->subject, plan->behaviour->accesses->pdata[i], rule))
            return plan->behaviour->accesses->pdata[i];
    return NULL;
}

ccl_value ccl_plan_global_id(const struct ccl_plan *plan)
{
    const ccl_value(*builtins)[3] = plan->behaviour->builtins;

    return ccl_value_add(plan->pool,
                         ccl_value_mul(plan->pool, builtins[CCL_BLOCK_INDEX][0], builtins[CCL_BLOCK_DIM][0]),
                         builtins[CCL_THREAD_INDEX][0]);
}

bool ccl_plan_is_assigned(const struct ccl_plan *plan, const struct ccl_expr *place)
{
    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_access *access = plan->behaviour->accesses->pdata[i];

        if (access->place == place && access->op != CCL_LOAD)
            return true;
    }
    return false;
}

bool ccl_plan_changes_within(const struct ccl_plan *plan, struct ccl_span span,
                             const struct ccl_variable *variable)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);

    for (unsigned i = 0; i < stmts->len; i++)
        if (ccl_span_contains(span, ((const struct ccl_stmt *)stmts->pdata[i])->span) &&
            ccl_stmt_first_change(stmts->pdata[i], variable))
            return true;
    return false;
}

bool ccl_plan_conflict(const struct ccl_plan *plan, const struct ccl_access *a, const struct ccl_access *b)
{
    return (a->op != CCL_LOAD || b->op != CCL_LOAD) &&
           ccl_subject_may_alias(plan->subject, plan->behaviour, a, b);
}

int64_t ccl_plan_spare_shared_bytes(const struct ccl_plan *plan)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    int64_t n_bytes = MAX_STATIC_SHARED_BYTES;

    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_access *access = plan->behaviour->accesses->pdata[i];
        ccl_value array = ccl_value_array(access->address);
        const struct ccl_variable *variable = array ? array->owner : NULL;

        if (access->space != CCL_SPACE_SHARED)
            continue;
        if (!variable || (variable->type->kind == CCL_TYPE_ARRAY && !variable->type->n_elements))
            return 0;
        n_bytes -= g_hash_table_add(seen, (gpointer)variable) ? variable->type->size_bytes : 0;
    }
    return n_bytes;
}
