/* warp-specialize for a row for each thread. A thread tells the loaders where its rows are, so guards, index
 * arrays and lengths may be anything; it only has to take its part in the barriers before it ends. */
#include "transforms/helper_files.h"
#include "transforms/loaders/fed_loop.h"
#include "transforms/loaders/latency.h"
#include "transforms/loaders/roles.h"

enum { POINTER_BYTES = 8, OTHER_BYTES = 32 };

static int length_bytes(const struct ccl_fed_loop *loop)
{
    return g_str_equal(loop->streams->loop.low->type->name, "int") ? 4 : 8;
}

/* Before each return up to "last", which is the loop if every thread gets past it, or else the kernel's end.
 */
static bool finish_at_exits(struct ccl_plan *plan, const struct ccl_loop *last, const char *finish)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);
    struct ccl_code code = ccl_code_for_top(plan);

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];

        if (stmt->kind != CCL_STMT_RETURN || (last && stmt->span.begin >= last->span.end))
            continue;
        if (!ccl_span_is(stmt->span, "return"))
            return ccl_plan_refuse(
                plan, "line %u has no plain `return;`, before which the thread could meet the loaders",
                ccl_span_position(stmt->span).line);
        ccl_edits_replace(plan->edits, stmt->span, ccl_plan_printf(plan, "return %s", finish));
    }
    ccl_code_line(&code, "%s;", finish);
    if (last)
        ccl_code_insert_after(&code, last->span);
    else if (plan->body->children[plan->body->n_children - 1]->kind != CCL_STMT_RETURN)
        ccl_code_insert_at_bottom(&code);
    return true;
}

static bool is_at_top_level(const struct ccl_plan *plan, const struct ccl_loop *loop)
{
    for (unsigned i = 0; i < plan->body->n_children; i++)
        if (plan->body->children[i]->span.begin == loop->span.begin)
            return true;
    return false;
}

static bool has_access_after(struct ccl_plan *plan, const struct ccl_loop *loop)
{
    g_autoptr(GPtrArray) accesses =
        ccl_plan_accesses(plan, ccl_span_between(loop->span.source, loop->span.end, plan->body->span.end));

    return accesses->len;
}

static void print_top(const struct ccl_roles *roles, const struct ccl_fed_loop *loop, int width_bytes)
{
    struct ccl_plan *plan = roles->plan;
    struct ccl_code code = ccl_code_for_top(plan);

    ccl_code_line(&code, "// Loader warps move each thread's %s through shared memory while it computes.",
                  loop->n_rows > 1 ? "rows" : "row");
    ccl_roles_print_type(roles, &code);
    ccl_fed_loop_print_feed(loop, &code,
                            ccl_plan_printf(plan, "%s<%s, %s, %d, %d, 0x%x, 0x%x%s>",
                                            ccl_plan_helper_file(plan, "RowFeed"), roles->type,
                                            loop->first->type, width_bytes, loop->n_rows, loop->loaded,
                                            loop->stored, length_bytes(loop) > 4 ? ", long long" : ""));
    ccl_code_line(&code, "if (%s::%s)", roles->type, ccl_plan_words(plan, "is_loader()"));
    ccl_code_line(&code, "%sreturn %s.%s;", ccl_code_unit(plan), loop->feed, ccl_plan_words(plan, "serve()"));
    ccl_roles_print_block(roles, &code);
    ccl_code_insert_at_top(&code);
}

static bool specialize(struct ccl_roles *roles, const struct ccl_fed_loop *loop)
{
    struct ccl_plan *plan = roles->plan;
    int64_t table_bytes =
        roles->n_compute * (loop->n_rows * POINTER_BYTES + length_bytes(loop)) + OTHER_BYTES;
    int width_bytes = ccl_fed_loop_width_bytes(loop, roles->n_buffers * roles->n_compute,
                                               ccl_plan_spare_shared_bytes(plan) - table_bytes);
    int64_t buffer_bytes = roles->n_compute * ccl_fed_loop_line_bytes(loop, width_bytes);
    const char *finish = ccl_plan_printf(plan, "%s.%s", loop->feed, ccl_plan_words(plan, "finish()"));

    if (!width_bytes)
        return ccl_plan_refuse(plan, "%d buffer%s for %d threads would not fit in static shared memory",
                               roles->n_buffers, roles->n_buffers > 1 ? "s" : "", roles->n_compute);
    if (!ccl_roles_size(roles, table_bytes + roles->n_buffers * buffer_bytes, table_bytes + buffer_bytes) ||
        !ccl_latency_favours_loaders(roles, &loop->streams->loop, width_bytes / loop->first->anchor->n_bytes))
        return false;
    print_top(roles, loop, width_bytes);
    const struct ccl_loop *old = &loop->streams->loop, *last = is_at_top_level(plan, old) ? old : NULL;

    ccl_fed_loop_replace(loop, !last && loop->stored && has_access_after(plan, old)
                                   ? ccl_plan_printf(plan, "%s;", finish)
                                   : NULL);
    return finish_at_exits(plan, last, finish) && ccl_roles_edit_launches(roles);
}

bool ccl_plan_feed_rows(struct ccl_plan *plan, enum ccl_buffering scheme)
{
    struct ccl_fed_loop loop;
    struct ccl_roles roles;
    bool is_made =
        ccl_fed_loop_read(plan, &loop) &&
        ccl_plan_forbid(plan, plan->body, (CCL_USES_OTHER_THREADS & ~CCL_USES_ATOMIC) | CCL_USES_JUMP) &&
        ccl_roles_read(plan, scheme, &roles) && specialize(&roles, &loop);

    ccl_fed_loop_clear(&loop);
    return is_made;
}
