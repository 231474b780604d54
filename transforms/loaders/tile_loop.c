#include "transforms/loaders/tile_loop.h"
#include "analyzer/symbolic/substitute.h"

static void free_item(gpointer data)
{
    struct ccl_item *item = data;

    g_hash_table_unref(item->uses);
    g_hash_table_unref(item->declares);
    g_hash_table_unref(item->changes);
    g_free(item);
}

static bool is_barrier(const struct ccl_stmt *stmt)
{
    return stmt->kind == CCL_STMT_EXPR && stmt->expr->kind == CCL_EXPR_INTRINSIC &&
           stmt->expr->intrinsic == CCL_INTRINSIC_BARRIER;
}

static bool is_declaration(const struct ccl_stmt *stmt)
{
    bool holds = stmt->kind == CCL_STMT_BLOCK && !ccl_stmt_is_braces(stmt);

    for (unsigned i = 0; i < stmt->n_children; i++)
        holds &= stmt->children[i]->kind == CCL_STMT_DECLARE;
    return holds;
}

/* Whether it is "for (variable = ...". */
static bool starts_by_setting(const struct ccl_stmt *stmt, const struct ccl_variable *variable)
{
    const struct ccl_stmt *start =
        stmt->kind == CCL_STMT_BLOCK && !ccl_stmt_is_braces(stmt) && stmt->n_children == 2 ? stmt->children[0]
                                                                                           : NULL;

    return start && start->kind == CCL_STMT_EXPR && start->expr->kind == CCL_EXPR_ASSIGN &&
           start->expr->op == CCL_OP_NONE && ccl_expr_variable(start->expr->operands[0]) == variable &&
           ccl_stmt_count_uses(start, variable) == 1;
}

/* A counter that several inner loops share, as in old C, is as good as each one's own. */
static bool is_shared_counter(const struct ccl_plan *plan, const struct ccl_variable *variable)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(plan->body);
    unsigned n_uses = 0, end = 0;

    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_stmt *stmt = parts->pdata[i];

        if (stmt->span.begin >= end && starts_by_setting(stmt, variable) &&
            !ccl_stmt_uses(stmt, CCL_USES_BARRIER)) {
            n_uses += ccl_stmt_count_uses(stmt, variable);
            end = stmt->span.end;
        }
    }
    return n_uses == ccl_stmt_count_uses(plan->body, variable);
}

/* The tree leaves out typedefs and enumerations, so any word that is new to the kernel may be their name. */
static void note_type_names(struct ccl_plan *plan, struct ccl_item *item)
{
    struct ccl_span above = ccl_span_between(item->span.source, plan->subject->span.begin, item->span.begin);
    g_autoptr(GList) words = g_hash_table_get_keys(item->uses);

    for (const GList *word = words; word; word = word->next)
        if (!ccl_span_find(above, word->data).source)
            g_hash_table_add(item->declares, word->data);
}

/* A variable with no first value is the same for every thread, whatever is later put in it. */
static void note_declarations(struct ccl_plan *plan, struct ccl_item *item)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(item->stmt);

    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_stmt *part = parts->pdata[i];

        if (part->variable)
            g_hash_table_add(item->declares, (gpointer)part->variable->name);
        if (part->variable && !part->expr && ccl_span_count(item->span, part->variable->name) == 1)
            g_hash_table_remove(item->uses, part->variable->name);
    }
    if (item->is_declaration && !item->stmt->n_children)
        note_type_names(plan, item);
}

/* What a statement declares within itself is nothing to the others, even under one of their names. */
static void forget_inner_names(struct ccl_item *item)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(item->stmt);

    for (unsigned i = 0; i < parts->len; i++)
        if (((const struct ccl_stmt *)parts->pdata[i])->variable)
            g_hash_table_remove(item->uses, ((const struct ccl_stmt *)parts->pdata[i])->variable->name);
}

/* The tree shows what macros name, and the text shows the constants that the tree has folded. */
static void note_names(struct ccl_plan *plan, struct ccl_item *item, const struct ccl_stmt *stmt)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(stmt);
    bool declares_for_others = item->is_declaration || item->section == CCL_HEADER;

    for (struct ccl_tokens tokens = {.rest = item->span}; ccl_tokens_next(&tokens);)
        if (ccl_span_is_word(tokens.token) && !ccl_span_is(tokens.previous, "."))
            g_hash_table_add(item->uses, (gpointer)ccl_plan_text(plan, tokens.token));
    if (!declares_for_others)
        forget_inner_names(item);
    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        if (expr->kind == CCL_EXPR_BUILTIN && expr->builtin == CCL_THREAD_INDEX)
            item->is_varying = true;
        if (expr->kind != CCL_EXPR_VARIABLE ||
            (!declares_for_others && ccl_stmt_declaration(stmt, expr->variable)))
            continue;
        g_hash_table_add(item->uses, (gpointer)expr->variable->name);
        if (expr->variable->space == CCL_SPACE_LOCAL && ccl_stmt_first_change(stmt, expr->variable) &&
            (item->section == CCL_HEADER || !ccl_stmt_declaration(stmt, expr->variable)) &&
            !is_shared_counter(plan, expr->variable))
            g_hash_table_add(item->changes, (gpointer)expr->variable->name);
    }
    if (declares_for_others)
        note_declarations(plan, item);
    item->is_varying |=
        ccl_stmt_uses(stmt, CCL_USES_INDEX_IN_CALLEE | CCL_USES_OTHER_THREADS) && !item->is_barrier;
}

static struct ccl_item *add_item(struct ccl_tile_loop *tiled, const struct ccl_stmt *stmt,
                                 enum ccl_section section, struct ccl_span span, unsigned *end)
{
    struct ccl_item *item = g_new(struct ccl_item, 1);

    *item = (struct ccl_item){stmt,
                              section,
                              span,
                              ccl_span_between(span.source, *end, span.end),
                              g_hash_table_new(g_str_hash, g_str_equal),
                              g_hash_table_new(g_str_hash, g_str_equal),
                              g_hash_table_new(g_str_hash, g_str_equal),
                              .is_declaration = section != CCL_HEADER && is_declaration(stmt),
                              .is_barrier = is_barrier(stmt)};
    *end = span.end;
    note_names(tiled->plan, item, stmt);
    g_ptr_array_add(tiled->items, item);
    return item;
}

/* The loop's start, test and step, as a statement of their own. */
static const struct ccl_stmt *without_body(struct ccl_plan *plan, const struct ccl_stmt *whole,
                                           const struct ccl_stmt *loop)
{
    struct ccl_stmt *bare = ccl_arena_copy(plan->arena, loop, sizeof *loop);

    bare->body = NULL;
    bare->children = whole->children;
    bare->n_children = whole == loop ? 0 : whole->n_children - 1;
    bare->span.end = loop->body->span.begin;
    return bare;
}

static unsigned end_of_opening(const struct ccl_stmt *braces)
{
    return ccl_span_of_statement(
               ccl_span_between(braces->span.source, braces->span.begin, braces->span.begin + 1))
        .end;
}

static bool fills_shared(const struct ccl_tile_loop *tiled, const struct ccl_item *item)
{
    g_autoptr(GPtrArray) accesses = ccl_item_accesses(tiled, item);
    bool fills = false;

    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *access = accesses->pdata[i];
        ccl_value array = access->space == CCL_SPACE_SHARED && access->op == CCL_STORE
                              ? ccl_value_array(access->address)
                              : NULL;

        fills |= array && array->owner;
        if (array && array->owner && !g_ptr_array_find(tiled->tiles, array->owner, NULL))
            g_ptr_array_add(tiled->tiles, array->owner);
    }
    return fills;
}

static void add_body(struct ccl_tile_loop *tiled, const struct ccl_stmt *body)
{
    unsigned end = end_of_opening(body), last_barrier = 0;
    enum ccl_section section = CCL_FILL;

    for (unsigned i = 0; i < body->n_children; i++)
        last_barrier = is_barrier(body->children[i]) ? i : last_barrier;
    for (unsigned i = 0; i < body->n_children; i++) {
        struct ccl_item *item =
            add_item(tiled, body->children[i], section, ccl_span_of_statement(body->children[i]->span), &end);

        item->fills = section == CCL_FILL && fills_shared(tiled, item);
        item->is_varying |= item->fills;
        if (item->is_barrier && section == CCL_FILL && tiled->tiles->len) {
            item->section = section = CCL_COMPUTE;
            tiled->filled = item;
        } else if (item->is_barrier && !tiled->freed && (section == CCL_FILL || i == last_barrier)) {
            item->section = section = section == CCL_FILL ? CCL_FILL : CCL_TAIL;
            tiled->freed = item;
        }
    }
}

/* The loop that a top-level statement is, if barriers stand directly in its body. */
static const struct ccl_stmt *as_tile_loop(const struct ccl_stmt *stmt)
{
    const struct ccl_stmt *loop =
        stmt->kind == CCL_STMT_BLOCK && !ccl_stmt_is_braces(stmt) && stmt->n_children
            ? stmt->children[stmt->n_children - 1]
            : stmt;
    unsigned n_barriers = 0;

    if (loop->kind != CCL_STMT_LOOP || !loop->body || !ccl_stmt_is_braces(loop->body))
        return NULL;
    for (unsigned i = 0; i < loop->body->n_children; i++)
        n_barriers += is_barrier(loop->body->children[i]);
    return n_barriers >= 2 ? loop : NULL;
}

bool ccl_tile_loop_read(struct ccl_plan *plan, struct ccl_tile_loop *tiled)
{
    unsigned end = end_of_opening(plan->body);

    *tiled = (struct ccl_tile_loop){plan, .items = g_ptr_array_new_with_free_func(free_item),
                                    .tiles = g_ptr_array_new()};
    for (unsigned i = 0; i < plan->body->n_children; i++) {
        const struct ccl_stmt *stmt = plan->body->children[i],
                              *loop = tiled->loop.stmt ? NULL : as_tile_loop(stmt);

        if (!loop || !g_hash_table_contains(plan->behaviour->iterations, loop)) {
            add_item(tiled, stmt, tiled->loop.stmt ? CCL_EPILOGUE : CCL_PROLOGUE,
                     ccl_span_of_statement(stmt->span), &end);
            continue;
        }
        if (!ccl_loop_read_header(plan, loop, &tiled->loop))
            return false;
        add_item(tiled, without_body(plan, stmt, loop), CCL_HEADER,
                 ccl_span_between(loop->span.source, loop->span.begin, tiled->loop.tail.begin), &end);
        add_body(tiled, loop->body);
        end = tiled->loop.span.end;
    }
    return (tiled->filled && tiled->freed) ||
           (ccl_span_find(plan->body->span, "__syncthreads").source &&
            ccl_plan_refuse(plan,
                            "it has barriers, but no outermost loop that fills a tile, meets, computes and "
                            "meets again, so loaders could not work ahead"));
}

void ccl_tile_loop_clear(struct ccl_tile_loop *tiled)
{
    g_ptr_array_unref(tiled->items);
    g_ptr_array_unref(tiled->tiles);
}

const struct ccl_variable *ccl_tile_loop_tile(const struct ccl_tile_loop *tiled,
                                              const struct ccl_access *access)
{
    ccl_value array = ccl_value_array(access->address);

    return array && g_ptr_array_find(tiled->tiles, array->owner, NULL) ? array->owner : NULL;
}

GPtrArray *ccl_item_accesses(const struct ccl_tile_loop *tiled, const struct ccl_item *item)
{
    return ccl_plan_accesses(tiled->plan, item->span);
}

bool ccl_item_declares_tile(const struct ccl_tile_loop *tiled, const struct ccl_item *item)
{
    for (unsigned i = 0; item->is_declaration && i < tiled->tiles->len; i++)
        if (ccl_span_contains(item->span, ((const struct ccl_variable *)tiled->tiles->pdata[i])->span))
            return true;
    return false;
}

bool ccl_names_meet(GHashTable *some, GHashTable *others)
{
    GHashTableIter names;
    gpointer name;

    for (g_hash_table_iter_init(&names, some); g_hash_table_iter_next(&names, &name, NULL);)
        if (g_hash_table_contains(others, name))
            return true;
    return false;
}

bool ccl_item_feeds(const struct ccl_item *item, const struct ccl_item *user)
{
    return ccl_names_meet(item->changes, user->uses) || ccl_names_meet(item->declares, user->uses);
}

bool ccl_item_reaches(const struct ccl_item *item, const struct ccl_item *user)
{
    return item->span.begin < user->span.begin ? ccl_item_feeds(item, user)
                                               : ccl_names_meet(item->changes, user->uses);
}
