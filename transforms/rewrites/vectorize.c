/* vectorize: a thread's adjacent loads, or stores, in one run of statements become one access of 8 or 16
 * bytes. */
#include "analyzer/symbolic/substitute.h"
#include "transforms/steps/code.h"
#include "transforms/transform.h"

enum { MAX_PARTS = 4, MAX_VECTOR_BYTES = 16 };

struct vector {
    const struct ccl_access *parts[MAX_PARTS]; /* by address */
    int n_parts;
    const char *type;
    const struct ccl_stmt *first,
        *last; /* the statements that the parts lie between, in one pair of braces */
};

static const char *vector_prefix(const char *element)
{
    static const char *const names[][2] = {
        {"float", "float"},           {"double", "double"},     {"int", "int"},
        {"unsigned", "uint"},         {"unsigned int", "uint"}, {"short", "short"},
        {"unsigned short", "ushort"}, {"long long", "longlong"}};

    for (size_t i = 0; element && i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(element, names[i][0]))
            return names[i][1];
    return NULL;
}

/* The one access like "model" that is "offset_bytes" further on and runs exactly when it does. */
static const struct ccl_access *neighbour(const struct ccl_plan *plan, const struct ccl_access *model,
                                          int64_t offset_bytes)
{
    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_access *access = plan->behaviour->accesses->pdata[i];

        if (access->op == model->op && access->path == model->path && access->type == model->type &&
            ccl_plan_can_replace(plan, access) && ccl_plan_is_pure(plan, access->place, NULL) &&
            access->address == ccl_value_offset(plan->pool, model->address, offset_bytes))
            return access;
    }
    return NULL;
}

/* Whether the statement is an expression or declarations, and is sure to reach each part that it has. */
static bool is_straight(const struct ccl_stmt *stmt, const struct vector *vector)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(stmt);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];
        bool is_choice = expr->kind == CCL_EXPR_CONDITIONAL || expr->kind == CCL_EXPR_STATEMENTS ||
                         (expr->kind == CCL_EXPR_BINARY &&
                          (expr->op == CCL_OP_LOGICAL_AND || expr->op == CCL_OP_LOGICAL_OR));

        for (int p = 0; is_choice && p < vector->n_parts; p++)
            if (ccl_span_contains(expr->span, vector->parts[p]->span) &&
                !ccl_span_contains(expr->operands[0]->span, vector->parts[p]->span))
                return false;
    }
    return !ccl_span_find(stmt->span, "for").source && !ccl_stmt_is_braces(stmt) &&
           (stmt->kind == CCL_STMT_EXPR || stmt->kind == CCL_STMT_BLOCK);
}

static bool find_statements(const struct ccl_plan *plan, struct vector *vector)
{
    struct ccl_span all = vector->parts[0]->span;
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);

    for (int i = 1; i < vector->n_parts; i++)
        all = ccl_span_between(all.source, MIN(all.begin, vector->parts[i]->span.begin),
                               MAX(all.end, vector->parts[i]->span.end));
    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *braces = stmts->pdata[i];

        for (unsigned c = 0;
             ccl_stmt_is_braces(braces) && ccl_span_contains(braces->span, all) && c < braces->n_children;
             c++) {
            vector->first =
                braces->children[c]->span.begin <= all.begin ? braces->children[c] : vector->first;
            vector->last = braces->children[c]->span.begin < all.end ? braces->children[c] : vector->last;
        }
    }
    return vector->first && is_straight(vector->first, vector) && is_straight(vector->last, vector);
}

/* Loads move up to the first statement and stores down to the last, past nothing that they depend on. */
static bool can_move(struct ccl_plan *plan, const struct vector *vector)
{
    const struct ccl_access *head = vector->parts[0];
    struct ccl_span run =
        ccl_span_between(head->span.source, vector->first->span.begin, vector->last->span.end);
    g_autoptr(GPtrArray) accesses = ccl_plan_accesses(plan, run);
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);

    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *other = accesses->pdata[i];
        bool is_part = false;

        for (int p = 0; p < vector->n_parts; p++)
            is_part |= vector->parts[p] == other;
        /* One statement loads before it stores. */
        bool is_in_order = head->op == CCL_LOAD
                               ? ccl_span_contains(vector->last->span, other->span) &&
                                     vector->last->kind == CCL_STMT_EXPR &&
                                     ccl_expr_strip(vector->last->expr)->operands[0] == other->place &&
                                     other->op == CCL_STORE
                               : other->op == CCL_LOAD && ccl_span_contains(vector->first->span, other->span);

        if (!is_part && !is_in_order && ccl_plan_conflict(plan, head, other))
            return ccl_plan_refuse(
                plan, "`%s` may overlap `%s` between the accesses; if it cannot, declare them `__restrict__`",
                head->array, other->array);
    }
    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];
        const struct ccl_variable *variable =
            expr->kind == CCL_EXPR_VARIABLE && ccl_span_contains(head->span, expr->span) ? expr->variable
                                                                                         : NULL;

        if (variable &&
            (ccl_span_contains(run, variable->span) || ccl_plan_changes_within(plan, run, variable)))
            return ccl_plan_refuse(plan, "`%s` changes between the accesses to `%s`", variable->name,
                                   head->array);
    }
    return true;
}

static bool is_plain_store(const struct ccl_plan *plan, const struct ccl_access *access)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];

        if (stmt->kind == CCL_STMT_EXPR && stmt->expr->kind == CCL_EXPR_ASSIGN &&
            stmt->expr->operands[0] == access->place)
            return stmt->expr->op == CCL_OP_NONE;
    }
    return false;
}

static bool read_vector(struct ccl_plan *plan, const struct ccl_access *head, struct vector *vector)
{
    const char *prefix = vector_prefix(ccl_plan_element_type(plan, head));
    int n_bytes = head->n_bytes;
    ccl_value array = ccl_value_array(head->address);

    *vector = (struct vector){0};
    while (vector->n_parts < MIN(MAX_PARTS, MAX_VECTOR_BYTES / n_bytes) &&
           (vector->parts[vector->n_parts] = neighbour(plan, head, vector->n_parts * n_bytes)))
        vector->n_parts++;
    vector->n_parts -= vector->n_parts == 3;
    if (vector->n_parts < 2 || vector->n_parts * n_bytes < 8 || vector->parts[0] != head || !array ||
        !ccl_value_is(ccl_value_floor_mod(plan->pool, ccl_value_sub(plan->pool, head->address, array),
                                          vector->n_parts * n_bytes),
                      0))
        return false;
    if (!prefix)
        return ccl_plan_refuse(plan, "the elements of `%s` have no vector type in every build", head->array);
    for (int i = 0; i < vector->n_parts; i++)
        if (!is_plain_store(plan, vector->parts[i]) &&
            (head->op == CCL_STORE || ccl_plan_is_assigned(plan, vector->parts[i]->place)))
            return ccl_plan_refuse(plan, "`%s` is updated in place", head->array);
    vector->type = ccl_plan_printf(plan, "%s%d", prefix, vector->n_parts);
    return find_statements(plan, vector) && can_move(plan, vector);
}

static void print_load(struct ccl_plan *plan, const struct vector *vector, const char *name,
                       const char *pointer, const char *check)
{
    struct ccl_code code = ccl_code_new(plan, vector->first->span);
    const char *whole = ccl_plan_printf(plan, "*reinterpret_cast<const %s *>(%s)", vector->type, pointer),
               *pieces = "";

    for (int i = 0; i < vector->n_parts; i++)
        pieces = ccl_plan_printf(plan, "%s%s%s[%d]", pieces, i ? ", " : "", pointer, i);
    if (check) {
        ccl_code_line(&code, "const %s %s = %s", vector->type, name, check);
        ccl_code_line(&code, "%s? %s", ccl_code_unit(plan), whole);
        ccl_code_line(&code,
                      "%s: make_%s(%s); // NOLINT(uncoalesced-access, interleaved-access): if misaligned",
                      ccl_code_unit(plan), vector->type, pieces);
    } else {
        ccl_code_line(&code, "const %s %s = %s;", vector->type, name, whole);
    }
    ccl_code_insert_before(&code, vector->first->span);
}

static void print_store(struct ccl_plan *plan, const struct vector *vector, const char *name,
                        const char *pointer, const char *check)
{
    struct ccl_code before = ccl_code_new(plan, vector->first->span), after = before;
    const char *indent = check ? ccl_code_unit(plan) : "", *pieces = "";

    ccl_code_line(&before, "%s %s;", vector->type, name);
    for (int i = 0; i < vector->n_parts; i++)
        pieces =
            ccl_plan_printf(plan, "%s%s%s[%d] = %s.%c", pieces, i ? ", " : "", pointer, i, name, "xyzw"[i]);
    if (check)
        ccl_code_line(&after, "if (%s)", check);
    ccl_code_line(&after, "%s*reinterpret_cast<%s *>(%s) = %s;", indent, vector->type, pointer, name);
    if (check) {
        ccl_code_line(&after, "else");
        ccl_code_line(&after, "%s%s; // NOLINT(uncoalesced-access, interleaved-access): if misaligned",
                      indent, pieces);
    }
    ccl_code_insert_before(&before, vector->first->span);
    ccl_code_insert_after(&after, vector->last->span);
}

static void print_vector(struct ccl_plan *plan, const struct vector *vector, unsigned number)
{
    const struct ccl_access *head = vector->parts[0];
    const char *stem = ccl_plan_printf(plan, "%s%s%.0u", ccl_plan_stem(plan, head),
                                       head->op == CCL_LOAD ? "" : "_out", number);
    const char *name =
        ccl_plan_name(plan, ccl_plan_printf(plan, head->op == CCL_LOAD ? "%s_in" : "%s", stem));
    const char *pointer = ccl_plan_address(plan, ccl_plan_text(plan, head->span)), *check = NULL;

    if (!ccl_subject_is_aligned(plan->subject, plan->behaviour, ccl_value_array(head->address),
                                vector->n_parts * head->n_bytes)) {
        struct ccl_code code = ccl_code_new(plan, vector->first->span);
        const char *start = ccl_plan_name(plan, ccl_plan_printf(plan, "%s_start", stem));

        ccl_code_line(&code, "%s%s *%s = %s;", head->op == CCL_LOAD ? "const " : "",
                      ccl_plan_element_type(plan, head), start, pointer);
        ccl_code_insert_before(&code, vector->first->span);
        pointer = start;
        check = ccl_plan_printf(plan, "(size_t)%s %% sizeof(%s) == 0", start, vector->type);
        plan->checks_alignment = true;
    }
    for (int i = 0; i < vector->n_parts; i++)
        ccl_edits_replace(plan->edits, vector->parts[i]->span,
                          ccl_plan_printf(plan, "%s.%c", name, "xyzw"[i]));
    (head->op == CCL_LOAD ? print_load : print_store)(plan, vector, name, pointer, check);
}

static bool is_free(GHashTable *taken, const struct vector *vector)
{
    for (int p = 0; p < vector->n_parts; p++)
        if (g_hash_table_contains(taken, vector->parts[p]))
            return false;
    return true;
}

bool ccl_plan_vectorize(struct ccl_plan *plan)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);

    GPtrArray *accesses = plan->behaviour->accesses;

    /* Two rounds, so that a pair does not take parts from a wider vector. */
    for (unsigned i = 0; i < 2 * accesses->len; i++) {
        const struct ccl_access *access = accesses->pdata[i % accesses->len];
        const char *key = ccl_plan_printf(plan, "%s %d", access->array, access->op);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
        struct vector vector;

        if (access->space != CCL_SPACE_GLOBAL || g_hash_table_contains(taken, access) ||
            !ccl_subject_wants(plan->subject, access, NULL) || !read_vector(plan, access, &vector) ||
            !is_free(taken, &vector) || (i < accesses->len && vector.n_parts < MAX_PARTS))
            continue;
        for (int p = 0; p < vector.n_parts; p++)
            g_hash_table_add(taken, (gpointer)vector.parts[p]);
        print_vector(plan, &vector, count ? count + 1 : 0);
        g_hash_table_insert(counts, (gpointer)key, GUINT_TO_POINTER(count + 1));
    }
    return g_hash_table_size(taken) &&
           ccl_plan_forbid(plan, plan->body, CCL_USES_OTHER_THREADS | CCL_USES_JUMP);
}
