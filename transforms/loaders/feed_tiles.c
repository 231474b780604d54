/* warp-specialize for a kernel that is tiled by hand. Loaders run the user's own filling of the tiles, on
 * behalf of each compute thread in turn, so it may be sequential, strided, gathered or a stencil's halo. */
#include "transforms/loaders/roles.h"
#include "transforms/loaders/tile_copies.h"

enum { MAX_STATIC_SHARED_BYTES = 48 << 10 };

struct printer {
    struct ccl_plan *plan;
    const struct ccl_tile_loop *tiled;
    const struct ccl_roles *roles;
    const char *object; /* the name of the thread's WarpRoles */
    struct ccl_edits *copies;
};

static const struct ccl_item *item_at(const struct ccl_tile_loop *tiled, unsigned index)
{
    return tiled->items->pdata[index];
}

static const char *call(const struct printer *printer, const char *method)
{
    return ccl_plan_printf(printer->plan, "%s.%s", printer->object, ccl_plan_words(printer->plan, method));
}

static const char *buffers_of(struct ccl_plan *plan, const struct ccl_variable *tile)
{
    return ccl_plan_name(plan, ccl_plan_printf(plan, "%s_buffers", tile->name));
}

/* Only the compute threads will meet at the kernel's other barriers, so each has to be ours to edit, and all
 * of them have to get there. */
static bool has_plain_barriers(const struct ccl_tile_loop *tiled)
{
    struct ccl_plan *plan = tiled->plan;
    unsigned last = 0;

    for (unsigned i = 0; i < plan->behaviour->barriers->len; i++) {
        const struct ccl_barrier *barrier = plan->behaviour->barriers->pdata[i];

        if (barrier->call ||
            (!g_str_equal(barrier->expr->name, "__syncthreads") &&
             !g_str_equal(barrier->expr->name, "sync")) ||
            barrier->expr->span.is_macro_use)
            return ccl_plan_refuse(
                plan, "the barrier on line %u is in a function or a macro, or is no plain `__syncthreads`",
                ccl_span_position(barrier->expr->span).line);
        last = MAX(last, barrier->expr->span.begin);
    }
    for (unsigned i = 0; i < tiled->items->len; i++) {
        const struct ccl_item *item = item_at(tiled, i);

        if (item->section != CCL_COMMON && (item->span.begin < last || item->section < CCL_EPILOGUE) &&
            ccl_stmt_may_leave(item->stmt))
            return ccl_plan_refuse(plan,
                                   "a thread may leave at line %u, and a counted barrier would wait for it",
                                   ccl_span_position(item->span).line);
    }
    return ccl_plan_forbid(plan, plan->body, CCL_USES_JUMP | CCL_USES_VOLATILE) &&
           (!ccl_span_find(plan->body->span, "asm").source ||
            ccl_plan_refuse(plan, "the kernel uses inline assembly"));
}

/* Its name will stand for one buffer, in the filling and between the barriers. */
static bool can_rename(const struct ccl_tile_loop *tiled, const struct ccl_variable *tile)
{
    unsigned n_declarations = 0;
    bool is_confined = tile->type->kind == CCL_TYPE_ARRAY && tile->type->n_elements;

    for (unsigned i = 0; i < tiled->items->len; i++) {
        const struct ccl_item *item = item_at(tiled, i);

        if (item->is_declaration && ccl_span_contains(item->span, tile->span))
            n_declarations += ccl_span_count(item->span, tile->name);
        else if (g_hash_table_contains(item->uses, tile->name))
            is_confined &= item->fills || (item->section == CCL_COMPUTE && !item->is_needed);
    }
    return (is_confined && n_declarations == 1) ||
           ccl_plan_refuse(tiled->plan,
                           "`%s` has to be an array of the kernel's own, with a size, that only the loop's "
                           "filling and computing name",
                           tile->name);
}

static void print_names(const struct printer *printer, struct ccl_code *code)
{
    for (unsigned i = 0; i < printer->tiled->tiles->len; i++) {
        const struct ccl_variable *tile = printer->tiled->tiles->pdata[i];

        ccl_code_line(code, "auto &%s = %s[%s];", tile->name, buffers_of(printer->plan, tile),
                      call(printer, "buffer()"));
    }
}

/* An item that moves takes the comments above it along. */
static void print_item(const struct printer *printer, struct ccl_code *code, const struct ccl_item *item,
                       const struct ccl_edits *edits, bool moves)
{
    ccl_code_line(code, "%s", "");
    ccl_code_append(code, g_strchug((char *)ccl_edits_render(edits, moves ? item->with_lead : item->span)),
                    item->span);
    if (moves)
        ccl_edits_replace(printer->plan->edits, item->with_lead, "");
}

static void print_needed(const struct printer *printer, struct ccl_code *code, enum ccl_section first,
                         enum ccl_section last, bool are_varying)
{
    for (unsigned i = 0; i < printer->tiled->items->len; i++) {
        const struct ccl_item *item = item_at(printer->tiled, i);

        if (item->is_needed && item->section >= first && item->section <= last &&
            item->section != CCL_HEADER && (item->is_varying || item->fills) == are_varying &&
            !ccl_item_declares_tile(printer->tiled, item))
            print_item(printer, code, item, printer->copies, item->is_dropped);
    }
}

static void print_thread_loop(const struct printer *printer, struct ccl_code *code)
{
    struct ccl_plan *plan = printer->plan;
    const char *const *extents = printer->roles->extents, *rank = ccl_plan_name(plan, "rank"),
                      *type = printer->roles->type;
    const char *x = extents[0] ? extents[0] : "1", *y = extents[1] ? extents[1] : "1";

    ccl_code_line(code, "for (unsigned %s = %s::%s; %s < %s::%s; %s += %s::%s)", rank, type,
                  ccl_plan_words(plan, "team_rank()"), rank, type, ccl_plan_word(plan, "N_COMPUTE"), rank,
                  type, ccl_plan_word(plan, "TEAM"));
    ccl_code_open(code);
    ccl_code_line(code, "const uint3 threadIdx = make_uint3(%s); // the thread that this one stands for",
                  extents[2]   ? ccl_plan_printf(plan, "%s %% %s, %s / %s %% %s, %s / %s / %s", rank, x, rank,
                                                 x, y, rank, x, y)
                  : extents[1] ? ccl_plan_printf(plan, "%s %% %s, %s / %s, 0", rank, x, rank, x)
                               : ccl_plan_printf(plan, "%s, 0, 0", rank));
    print_needed(printer, code, CCL_COMMON, CCL_FILL, true);
    ccl_code_close(code);
}

static void print_loaders(const struct printer *printer, struct ccl_code *code)
{
    struct ccl_plan *plan = printer->plan;

    ccl_code_line(code, "// The loader warps fill the tiles ahead of the compute threads.");
    ccl_code_line(code, "if (%s::%s)", printer->roles->type, ccl_plan_words(plan, "is_loader()"));
    ccl_code_open(code);
    ccl_code_line(code, "%s", ccl_loop_header(plan, &printer->tiled->loop));
    ccl_code_open(code);
    print_needed(printer, code, CCL_FILL, CCL_FILL, false);
    ccl_code_line(code, "if (%s)", call(printer, "claim()"));
    ccl_code_open(code);
    print_names(printer, code);
    print_thread_loop(printer, code);
    ccl_code_line(code, "%s;", call(printer, "publish()"));
    ccl_code_close(code);
    print_needed(printer, code, CCL_COMPUTE, CCL_TAIL, false);
    ccl_code_close(code);
    ccl_code_line(code, "return %s;", call(printer, "retire()"));
    ccl_code_close(code);
}

/* Tiles that are declared further down move up to where the loaders see them. */
static void print_buffers(const struct printer *printer, struct ccl_code *code)
{
    struct ccl_plan *plan = printer->plan;

    for (unsigned i = 0; i < printer->tiled->tiles->len; i++) {
        const struct ccl_variable *tile = printer->tiled->tiles->pdata[i];

        ccl_edits_replace(plan->edits, ccl_span_find(tile->span, tile->name),
                          ccl_plan_printf(plan, "%s[%s::%s]", buffers_of(plan, tile), printer->roles->type,
                                          ccl_plan_word(plan, "N_BUFFERS")));
    }
    for (unsigned i = 0; i < printer->tiled->items->len; i++)
        if (item_at(printer->tiled, i)->section != CCL_COMMON &&
            ccl_item_declares_tile(printer->tiled, item_at(printer->tiled, i)))
            print_item(printer, code, item_at(printer->tiled, i), plan->edits, true);
}

static void print_roles(const struct printer *printer)
{
    struct ccl_plan *plan = printer->plan;
    struct ccl_code top = ccl_code_for_top(plan), loaders = top;
    unsigned first = 0;

    ccl_roles_print_type(printer->roles, &top);
    ccl_code_line(&top, "%s %s;", printer->roles->type, printer->object);
    ccl_roles_print_block(printer->roles, &top);
    ccl_code_insert_at_top(&top);
    while (item_at(printer->tiled, first)->section == CCL_COMMON)
        first++;
    print_buffers(printer, &loaders);
    print_loaders(printer, &loaders);
    struct ccl_span lead = item_at(printer->tiled, first)->with_lead;

    ccl_edits_insert(
        plan->edits, lead.source, lead.begin,
        ccl_plan_printf(
            plan, "\n\n%s%s%s", loaders.margin, loaders.text,
            g_regex_match_simple("^\\h*\\R\\h*\\R", ccl_plan_text(plan, lead), G_REGEX_RAW, 0) ? "" : "\n"));
    lead.begin += strspn(lead.source->text + lead.begin, " \t\r\n");
    ccl_edits_insert(plan->edits, lead.source, lead.begin,
                     ccl_plan_printf(plan, "// The compute threads.\n%s", loaders.margin));
}

static void edit_barriers(const struct printer *printer)
{
    struct ccl_plan *plan = printer->plan;
    const struct ccl_tile_loop *tiled = printer->tiled;
    const struct ccl_stmt *body = tiled->loop.stmt->body;
    const char *meet =
        ccl_plan_printf(plan, "%s::%s", printer->roles->type, ccl_plan_words(plan, "sync_compute()"));
    struct ccl_code names = ccl_code_new(plan, tiled->filled->span), release = names;
    bool is_first = tiled->freed->section == CCL_FILL, orders_more = ccl_tile_loop_orders_more(tiled);

    for (unsigned i = 0; i < plan->behaviour->barriers->len; i++) {
        const struct ccl_expr *expr = ((const struct ccl_barrier *)plan->behaviour->barriers->pdata[i])->expr;

        if (expr != tiled->filled->stmt->expr && (expr != tiled->freed->stmt->expr || orders_more))
            ccl_edits_replace(plan->edits, expr->span, meet);
    }
    ccl_edits_replace(plan->edits, tiled->filled->stmt->span, call(printer, "acquire()"));
    print_names(printer, &names);
    ccl_code_insert_after(&names, tiled->filled->stmt->span);
    ccl_code_line(&release, "%s;", call(printer, "release()"));
    if (is_first || orders_more)
        ccl_code_insert_after(&release,
                              (is_first ? body->children[body->n_children - 1] : tiled->freed->stmt)->span);
    if (!orders_more)
        ccl_edits_replace(plan->edits,
                          is_first ? ccl_span_between(body->span.source, tiled->freed->stmt->span.begin,
                                                      ccl_span_find(tiled->freed->span, ";").end)
                                   : tiled->freed->stmt->span,
                          is_first ? "// Handing a tile back, below, makes a barrier here needless."
                                   : call(printer, "release()"));
}

static bool specialize(struct ccl_roles *roles, const struct ccl_tile_loop *tiled)
{
    struct ccl_plan *plan = roles->plan;
    int64_t single_bytes = MAX_STATIC_SHARED_BYTES - ccl_plan_spare_shared_bytes(plan),
            all_bytes = single_bytes;

    for (unsigned i = 0; i < tiled->tiles->len; i++) {
        if (!can_rename(tiled, tiled->tiles->pdata[i]))
            return false;
        all_bytes +=
            (roles->n_buffers - 1) * ((const struct ccl_variable *)tiled->tiles->pdata[i])->type->size_bytes;
    }
    if (all_bytes > MAX_STATIC_SHARED_BYTES)
        return ccl_plan_refuse(plan, "%d buffers might not fit in static shared memory", roles->n_buffers);
    if (!ccl_tile_loop_can_run_ahead(tiled, roles->n_buffers) ||
        !ccl_roles_size(roles, all_bytes, single_bytes))
        return false;
    struct printer printer = {plan, tiled, roles, ccl_plan_name(plan, "roles"), ccl_tile_loop_copies(tiled)};

    print_roles(&printer);
    edit_barriers(&printer);
    return ccl_roles_edit_launches(roles);
}

bool ccl_plan_feed_tiles(struct ccl_plan *plan, enum ccl_buffering scheme)
{
    struct ccl_tile_loop tiled;
    struct ccl_roles roles;
    bool is_made = ccl_tile_loop_read(plan, &tiled) && ccl_tile_loop_slice(&tiled) &&
                   has_plain_barriers(&tiled) && ccl_roles_read(plan, scheme, &roles) &&
                   specialize(&roles, &tiled);

    ccl_tile_loop_clear(&tiled);
    return is_made;
}
