#include "analyzer/loads/loop_forms.h"

struct search {
    const struct ccl_stmt *loop;
    const struct ccl_variable *variable;
    const struct ccl_expr *found;
};

static const struct ccl_expr *uncast(const struct ccl_expr *expr)
{
    while (expr->kind == CCL_EXPR_CAST)
        expr = expr->operands[0];
    return expr;
}

static const struct ccl_variable *variable_at(const struct ccl_expr *place)
{
    return place->kind == CCL_EXPR_VARIABLE ? place->variable : NULL;
}

static const struct ccl_variable *variable_read_by(const struct ccl_expr *expr)
{
    return expr && uncast(expr)->kind == CCL_EXPR_LOAD ? variable_at(uncast(expr)->operands[0]) : NULL;
}

static void find_assignment(const struct ccl_expr *expr, void *data)
{
    struct search *search = data;

    if (expr->kind == CCL_EXPR_ASSIGN && variable_at(expr->operands[0]) == search->variable)
        search->found = expr;
}

static void find_change(const struct ccl_expr *expr, void *data)
{
    struct search *search = data;

    if (!search->found && expr->kind == CCL_EXPR_VARIABLE) {
        search->variable = expr->variable;
        ccl_stmt_walk(search->loop, find_assignment, search);
    }
}

/* The loop's last assignment to the first variable of "expr" that it changes, or NULL. */
static const struct ccl_expr *change_of(const struct ccl_stmt *loop, const struct ccl_expr *expr)
{
    struct search search = {.loop = loop};

    ccl_expr_walk(expr, find_change, &search);
    return search.found;
}

bool ccl_loop_changes(const struct ccl_stmt *loop, const struct ccl_expr *expr)
{
    return change_of(loop, expr);
}

static bool is_unsigned(const struct ccl_type *type)
{
    return type->kind == CCL_TYPE_INT && !type->is_signed;
}

bool ccl_loop_may_wrap(const struct ccl_stmt *loop)
{
    const struct ccl_expr *step = change_of(loop, loop->expr), *test = step ? uncast(loop->expr) : NULL;

    if (!step || test->kind != CCL_EXPR_BINARY)
        return false;
    const struct ccl_type *index = step->operands[0]->type, *stride = uncast(step->operands[1])->type;

    return is_unsigned(test->operands[0]->type) ||
           (is_unsigned(stride) && stride->size_bytes >= index->size_bytes);
}

bool ccl_loop_is_kept_rolled(const struct ccl_stmt *loop)
{
    unsigned line = loop->span.source ? ccl_span_position(loop->span).line : 0;
    g_autofree char *above = line > 1 ? ccl_span_text(ccl_source_line(loop->span.source, line - 1)) : NULL;

    return above && strstr(above, "unroll") &&
           g_regex_match_simple("^\\s*#\\s*pragma\\s+(nounroll|unroll[\\s(]+1)\\b", above, G_REGEX_RAW, 0);
}

static bool has_loop(const struct ccl_stmt *stmt)
{
    bool is_found = stmt && (stmt->kind == CCL_STMT_LOOP ? !stmt->runs_body_first || has_loop(stmt->body) ||
                                                               uncast(stmt->expr)->kind != CCL_EXPR_INT
                                                         : has_loop(stmt->body) || has_loop(stmt->otherwise));

    for (unsigned i = 0; stmt && i < stmt->n_children; i++)
        is_found |= has_loop(stmt->children[i]);
    return is_found;
}

bool ccl_loop_has_inner_loop(const struct ccl_stmt *loop)
{
    return has_loop(loop->body);
}

static void find_slow_path(const struct ccl_expr *expr, void *data)
{
    bool is_operator = expr->kind == CCL_EXPR_BINARY || expr->kind == CCL_EXPR_ASSIGN;

    *(bool *)data |= (is_operator && expr->op == CCL_OP_DIV && expr->type->kind == CCL_TYPE_REAL &&
                      uncast(expr->operands[1])->kind != CCL_EXPR_REAL &&
                      uncast(expr->operands[1])->kind != CCL_EXPR_INT) ||
                     (expr->kind == CCL_EXPR_INTRINSIC && g_str_has_prefix(expr->name, "sqrt"));
}

bool ccl_loop_has_slow_path(const struct ccl_stmt *loop)
{
    bool is_found = false;

    ccl_stmt_walk(loop->body, find_slow_path, &is_found);
    return is_found;
}

struct reads {
    const struct ccl_expr *assignment;
    unsigned n_before, n_after;
};

static void count_reads(const struct ccl_expr *expr, void *data)
{
    struct reads *reads = data;

    if (expr->kind == CCL_EXPR_VARIABLE && expr != reads->assignment->operands[0] &&
        expr->variable == reads->assignment->operands[0]->variable)
        ++*(expr->span.begin < reads->assignment->span.begin ? &reads->n_before : &reads->n_after);
}

static void find_prefetch(const struct ccl_expr *expr, void *data)
{
    struct search *search = data;
    struct reads reads = {expr, 0, 0};

    if (expr->kind != CCL_EXPR_ASSIGN || expr->op != CCL_OP_NONE || !variable_at(expr->operands[0]) ||
        uncast(expr->operands[1])->kind != CCL_EXPR_LOAD || variable_read_by(expr->operands[1]))
        return;
    ccl_stmt_walk(search->loop, count_reads, &reads);
    search->found = reads.n_before && !reads.n_after ? expr : search->found;
}

bool ccl_loop_prefetches(const struct ccl_stmt *loop)
{
    struct search search = {.loop = loop};

    ccl_stmt_walk(loop->body, find_prefetch, &search);
    return search.found;
}

/* The loop that has just ended, and the variable that holds where it stopped. */
struct handover {
    const struct ccl_stmt *loop;
    const struct ccl_variable *index;
    GHashTable *batched;
};

static void add_loops(const struct ccl_stmt *stmt, GHashTable *loops)
{
    if (!stmt)
        return;
    if (stmt->kind == CCL_STMT_LOOP)
        g_hash_table_add(loops, (gpointer)stmt);
    add_loops(stmt->body, loops);
    add_loops(stmt->otherwise, loops);
    for (unsigned i = 0; i < stmt->n_children; i++)
        add_loops(stmt->children[i], loops);
}

static bool have_same_text(const struct ccl_expr *a, const struct ccl_expr *b)
{
    unsigned n_bytes = a->span.end - a->span.begin;

    return a->span.source && b->span.source && n_bytes == b->span.end - b->span.begin &&
           !memcmp(a->span.source->text + a->span.begin, b->span.source->text + b->span.begin, n_bytes);
}

static void follow(const struct ccl_stmt *stmt, struct handover *handover);

static void follow_loop(const struct ccl_stmt *loop, struct handover *handover)
{
    const struct ccl_expr *step = change_of(loop, loop->expr);
    const struct ccl_variable *index = step ? step->operands[0]->variable : NULL;

    /* With the same step, it is a second phase and no remainder. */
    if (index && index == handover->index &&
        !have_same_text(step, change_of(handover->loop, handover->loop->expr))) {
        add_loops(handover->loop, handover->batched);
        add_loops(loop, handover->batched);
    }
    handover->index = NULL;
    follow(loop->body, handover);
    *handover = (struct handover){loop, index, handover->batched};
}

static void follow(const struct ccl_stmt *stmt, struct handover *handover)
{
    if (!stmt)
        return;
    if (stmt->kind == CCL_STMT_LOOP) {
        follow_loop(stmt, handover);
    } else if (stmt->kind == CCL_STMT_DECLARE || stmt->kind == CCL_STMT_EXPR) {
        bool is_assignment = stmt->kind == CCL_STMT_EXPR && stmt->expr->kind == CCL_EXPR_ASSIGN;
        const struct ccl_variable *from =
                                      variable_read_by(is_assignment ? stmt->expr->operands[1] : stmt->expr),
                                  *to = is_assignment ? variable_at(stmt->expr->operands[0]) : stmt->variable;

        handover->index = from && from == handover->index ? to : NULL;
    } else {
        follow(stmt->body, handover);
        follow(stmt->otherwise, handover);
        for (unsigned i = 0; i < stmt->n_children; i++)
            follow(stmt->children[i], handover);
    }
}

void ccl_loops_find_batched(const struct ccl_stmt *root, GHashTable *loops)
{
    follow(root, &(struct handover){.batched = loops});
}
