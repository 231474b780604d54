/* The part of a tiled kernel that loaders run. They run its common top as they are, and its loop's header and
 * uniform statements once for each tile. What varies they work out again for each thread that they stand for.
 */
#include "transforms/loaders/roles.h"
#include "transforms/loaders/tile_loop.h"

static struct ccl_item *item_at(const struct ccl_tile_loop *tiled, unsigned index)
{
    return tiled->items->pdata[index];
}

static void spread_variation(const struct ccl_tile_loop *tiled)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (unsigned u = 0; u < tiled->items->len; u++)
            for (unsigned i = 0; !item_at(tiled, u)->is_varying && i < tiled->items->len; i++)
                if (item_at(tiled, i)->is_varying && item_at(tiled, i)->section != CCL_EPILOGUE &&
                    ccl_item_feeds(item_at(tiled, i), item_at(tiled, u)))
                    has_grown = item_at(tiled, u)->is_varying = true;
    }
}

static bool only_loads(const struct ccl_tile_loop *tiled, const struct ccl_item *item)
{
    g_autoptr(GPtrArray) accesses = ccl_item_accesses(tiled, item);

    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *access = accesses->pdata[i];

        if (access->obstacle || (access->op == CCL_LOAD ? access->space == CCL_SPACE_SHARED
                                                        : !item->fills || !ccl_tile_loop_tile(tiled, access)))
            return false;
    }
    return !ccl_stmt_uses(item->stmt, CCL_USES_OTHER_THREADS) && !g_hash_table_contains(item->uses, "printf");
}

/* A loader has a threadIdx that the kernel does not expect, so what varies may only compute. */
static bool is_harmless(const struct ccl_tile_loop *tiled, const struct ccl_item *item)
{
    g_autoptr(GPtrArray) accesses = ccl_item_accesses(tiled, item);
    bool is_simple = item->is_declaration ||
                     (item->stmt->kind == CCL_STMT_EXPR && item->stmt->expr->kind == CCL_EXPR_ASSIGN);

    return only_loads(tiled, item) && (!item->is_varying || (is_simple && !accesses->len));
}

static void find_common_top(const struct ccl_tile_loop *tiled)
{
    unsigned i = 0;

    spread_variation(tiled);
    for (; item_at(tiled, i)->section == CCL_PROLOGUE && is_harmless(tiled, item_at(tiled, i)); i++)
        item_at(tiled, i)->section = CCL_COMMON;
    for (; item_at(tiled, i)->section == CCL_PROLOGUE; i++)
        item_at(tiled, i)->is_varying |= !ccl_item_declares_tile(tiled, item_at(tiled, i));
    spread_variation(tiled);
}

static void spread_need(const struct ccl_tile_loop *tiled, struct ccl_item *user)
{
    user->is_needed = true;
    for (unsigned i = 0; i < tiled->items->len; i++) {
        struct ccl_item *item = item_at(tiled, i);

        if (!item->is_needed && item->section != CCL_EPILOGUE && ccl_item_feeds(item, user) &&
            (!item->is_declaration || item->span.begin < user->span.begin))
            spread_need(tiled, item);
    }
}

/* Whether an item that the loaders run elsewhere, or again, would find another value there than here. */
static bool is_upset_by(const struct ccl_item *item, const struct ccl_item *later)
{
    bool is_repeated = item->is_varying || item->fills;

    return is_repeated && later->is_needed && !later->fills && ccl_item_feeds(later, item) &&
           (item->section < CCL_HEADER || later->section == CCL_FILL);
}

/* The loaders' declarations share a scope, and their tiles are declared before the loop. */
static bool cannot_pass(const struct ccl_tile_loop *tiled, const struct ccl_item *item,
                        const struct ccl_item *earlier)
{
    g_autoptr(GList) names = g_hash_table_get_keys(item->defines);

    for (const GList *name = names; item->is_declaration && earlier->is_declaration && name;
         name = name->next)
        if (g_hash_table_contains(earlier->defines, name->data))
            return true;
    return ccl_item_declares_tile(tiled, item) && earlier->section != CCL_COMMON &&
           ccl_item_feeds(earlier, item);
}

static const char *obstacle_to(const struct ccl_tile_loop *tiled, unsigned index)
{
    const struct ccl_item *item = item_at(tiled, index);

    if (!only_loads(tiled, item) || ccl_stmt_reads_past_shadow(item->stmt, CCL_THREAD_INDEX, 0) ||
        ccl_stmt_reads_past_shadow(item->stmt, CCL_THREAD_INDEX, 1) ||
        ccl_stmt_reads_past_shadow(item->stmt, CCL_THREAD_INDEX, 2))
        return "does more than read global memory and fill tiles, or finds its thread through a call";
    if (item->fills && g_hash_table_size(item->defines))
        return "changes a variable from outside itself";
    if (item->is_varying && !item->fills &&
        (!item->is_declaration || item->section > CCL_FILL || ccl_item_declares_tile(tiled, item)))
        return "changes a variable in a way that differs between threads, or that loaders do not see";
    for (unsigned i = index + 1; i < tiled->items->len; i++)
        if (is_upset_by(item, item_at(tiled, i)))
            return "uses a variable that changes further on";
    for (unsigned i = 0; i < index; i++)
        if (item_at(tiled, i)->is_needed && cannot_pass(tiled, item, item_at(tiled, i)))
            return "hides a name from further up, or sizes a tile with one that is declared in the loop";
    return NULL;
}

/* Last first, so that a declaration goes with its only users. */
static void drop_unused(const struct ccl_tile_loop *tiled)
{
    for (unsigned i = tiled->items->len; i-- > 0;) {
        struct ccl_item *item = item_at(tiled, i);

        item->is_dropped =
            item->fills || (item->is_needed && item->is_declaration && !ccl_item_declares_tile(tiled, item) &&
                            (item->is_varying || item->section > CCL_HEADER));
        for (unsigned u = i + 1; !item->fills && u < tiled->items->len; u++)
            item->is_dropped &= item_at(tiled, u)->is_dropped || !ccl_item_feeds(item, item_at(tiled, u));
    }
}

bool ccl_tile_loop_slice(struct ccl_tile_loop *tiled)
{
    find_common_top(tiled);
    for (unsigned i = 0; i < tiled->items->len; i++)
        if (item_at(tiled, i)->fills || item_at(tiled, i)->section == CCL_HEADER)
            spread_need(tiled, item_at(tiled, i));
    for (unsigned i = 0; i < tiled->items->len; i++) {
        const char *obstacle = item_at(tiled, i)->is_needed ? obstacle_to(tiled, i) : NULL;

        if (obstacle)
            return ccl_plan_refuse(tiled->plan, "the loaders would have to run line %u, which %s",
                                   ccl_span_position(item_at(tiled, i)->span).line, obstacle);
    }
    drop_unused(tiled);
    return true;
}
