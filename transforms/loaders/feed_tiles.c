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
        const struct ccl_item *item = ccl_item_at(tiled, i);

        if (item->section != CCL_COMMON && (item->span.begin < last || item->section < CCL_EPILOGUE) &&
            ccl_stmt_may_leave(item->stmt))
            return ccl_plan_refuse(plan,
                                   "a thread may leave at line %u, and a counted barrier would wait for it",
                                   ccl_span_position(item->span).line);
    }
    return true;
}

static bool has_no_hidden_barriers(struct ccl_plan *plan)
{
    static const char *const words[] = {"asm", "__asm__", "this_grid", "this_cluster"};

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (ccl_span_find(plan->body->span, words[i]).source)
            return ccl_plan_refuse(plan, "the kernel uses `%s`, which may wait for the loaders too",
                                   words[i]);
    return ccl_plan_forbid(plan, plan->body, CCL_USES_JUMP | CCL_USES_VOLATILE);
}

/* Its name will stand for one buffer, in the filling and between the barriers. */
static bool can_rename(const struct ccl_tile_loop *tiled, const struct ccl_variable *tile)
{
    unsigned n_declarations = 0;
    bool is_confined = tile->type->kind == CCL_TYPE_ARRAY && tile->type->n_elements;

    for (unsigned i = 0; i < tiled->items->len; i++) {
        const struct ccl_item *item = ccl_item_at(tiled, i);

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

/* Whether it declares several variables, and one role has no use for one of them. */
static bool has_unused_part(const struct ccl_tile_loop *tiled, const struct ccl_item *item,
                            bool is_for_loaders)
{
    for (unsigned v = 0; item->is_declaration && v < item->stmt->n_children; v++) {
        const char *name = item->stmt->children[v]->variable->name;
        bool is_used = item->stmt->n_children == 1 || ccl_span_count(item->span, name) > 1;

        for (unsigned i = 0; i < tiled->items->len; i++) {
            const struct ccl_item *user = ccl_item_at(tiled, i);

            is_used |= user != item && (is_for_loaders ? user->is_needed : !user->is_dropped) &&
                       g_hash_table_contains(user->uses, name);
        }
        if (!is_used)
            return true;
    }
    return false;
}

static void mark_unused_parts(const struct printer *printer)
{
    for (unsigned i = 0; i < printer->tiled->items->len; i++) {
        const struct ccl_item *item = ccl_item_at(printer->tiled, i);
        struct ccl_edits *edits[] = {printer->plan->edits, printer->copies};
        bool is_copied = item->is_needed && (item->is_varying || item->section != CCL_COMMON) &&
                         !ccl_item_declares_tile(printer->tiled, item);

        for (int role = item->is_dropped; is_copied && role < 2; role++)
            if (has_unused_part(printer->tiled, item, role))
                ccl_edits_insert(edits[role], item->span.source, item->span.begin, "[[maybe_unused]] ");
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

/* As the iterations before this one have left it. */
static void print_bump(const struct printer *printer, struct ccl_code *code, const struct ccl_item *item)
{
    struct ccl_plan *plan = printer->plan;
    const struct ccl_variable *variable = item->stmt->expr->operands[0]->variable;
    struct ccl_span stmt = item->stmt->span, sign = ccl_span_find(stmt, "=");
    struct ccl_edits *edits = ccl_edits_new(plan->arena);
    const char *amount = call(printer, "tile");

    if (sign.source) {
        char *step = (char *)ccl_plan_text(plan, ccl_span_between(stmt.source, sign.end, stmt.end));

        amount = ccl_plan_printf(plan, "%s%s * %s", variable->type->size_bytes > 4 ? "(long long)" : "",
                                 amount, ccl_plan_operand(plan, g_strstrip(step)));
    }
    ccl_edits_replace(edits, stmt,
                      ccl_plan_printf(plan, "%s %c= %s", variable->name,
                                      item->stmt->expr->op == CCL_OP_ADD ? '+' : '-', amount));
    print_item(printer, code, item, edits, item->is_dropped);
}

static bool is_used_later_in_filling(const struct ccl_tile_loop *tiled, unsigned index)
{
    for (unsigned i = index + 1; ccl_item_at(tiled, i)->section == CCL_FILL; i++)
        if (ccl_item_at(tiled, i)->is_needed &&
            ccl_item_feeds(ccl_item_at(tiled, index), ccl_item_at(tiled, i)))
            return true;
    return false;
}

static void print_needed(const struct printer *printer, struct ccl_code *code, enum ccl_section first,
                         enum ccl_section last, bool are_varying)
{
    for (unsigned i = 0; i < printer->tiled->items->len; i++) {
        const struct ccl_item *item = ccl_item_at(printer->tiled, i);

        if (item->is_needed && item->section >= first && item->section <= last &&
            item->is_varying == are_varying && !ccl_item_declares_tile(printer->tiled, item) &&
            (!item->is_bump || is_used_later_in_filling(printer->tiled, i)))
            print_item(printer, code, item, printer->copies, item->is_dropped && !item->is_bump);
    }
}

/* Parameters that each thread changes in its own way are saved once, and copied for each. */
static void print_parameters(const struct printer *printer, struct ccl_code *code, bool saves)
{
    const struct ccl_function *kernel = printer->plan->behaviour->kernel;

    for (unsigned i = 0; i < kernel->n_parameters; i++) {
        if (!ccl_tile_loop_varies(printer->tiled, kernel->parameters[i]))
            continue;
        const char *name = kernel->parameters[i]->name,
                   *saved = ccl_plan_name(printer->plan, ccl_plan_printf(printer->plan, "%s_start", name));

        ccl_code_line(code, saves ? "const auto %s = %s;" : "auto %s = %s;", saves ? saved : name,
                      saves ? name : saved);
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
    print_parameters(printer, code, false);
    print_needed(printer, code, CCL_COMMON, CCL_PROLOGUE, true);
    for (unsigned i = 0; i < printer->tiled->items->len; i++)
        if (ccl_item_at(printer->tiled, i)->is_bump)
            print_bump(printer, code, ccl_item_at(printer->tiled, i));
    print_needed(printer, code, CCL_FILL, CCL_FILL, true);
    ccl_code_close(code);
}

static void print_loaders(const struct printer *printer, struct ccl_code *code)
{
    struct ccl_plan *plan = printer->plan;

    ccl_code_line(code, "// The loader warps fill the tiles ahead of the compute threads.");
    ccl_code_line(code, "if (%s::%s)", printer->roles->type, ccl_plan_words(plan, "is_loader()"));
    ccl_code_open(code);
    print_parameters(printer, code, true);
    print_needed(printer, code, CCL_PROLOGUE, CCL_PROLOGUE, false);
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
        if (ccl_item_at(printer->tiled, i)->section != CCL_COMMON &&
            ccl_item_declares_tile(printer->tiled, ccl_item_at(printer->tiled, i)))
            print_item(printer, code, ccl_item_at(printer->tiled, i), plan->edits, true);
}

static void print_alignments(const struct printer *printer, struct ccl_code *code)
{
    for (unsigned i = 0; printer->roles->n_buffers > 1 && i < printer->tiled->tiles->len; i++) {
        const struct ccl_variable *tile = printer->tiled->tiles->pdata[i];
        int64_t n_bytes = ccl_tile_loop_alignment(printer->tiled, tile);

        if (n_bytes > 1)
            ccl_code_line(code,
                          "static_assert(sizeof %s[0] %% %d == 0, \"each buffer is accessed as vectors\");",
                          buffers_of(printer->plan, tile), (int)n_bytes);
    }
}

/* Above the first statement that is theirs alone, and its comments. */
static void label_compute_threads(const struct printer *printer, unsigned index, const char *margin)
{
    while (ccl_item_at(printer->tiled, index)->is_dropped ||
           ccl_item_declares_tile(printer->tiled, ccl_item_at(printer->tiled, index)))
        index++;
    struct ccl_span lead = ccl_item_at(printer->tiled, index)->with_lead;
    const char *text = lead.source->text + lead.begin;
    unsigned n_blanks = strspn(text, " \t\r\n");
    const char *line_end = g_strrstr_len(text, n_blanks, "\n");

    lead.end = lead.begin + (line_end ? line_end + 1 - text : n_blanks);
    ccl_edits_replace(
        printer->plan->edits, lead,
        ccl_plan_printf(printer->plan, "\n\n%s// The compute threads.\n%s", margin, line_end ? "" : margin));
}

static void print_roles(const struct printer *printer)
{
    struct ccl_plan *plan = printer->plan;
    struct ccl_code top = ccl_code_for_top(plan), buffers = top, loaders = top;
    unsigned first = 0;

    ccl_roles_print_type(printer->roles, &top);
    ccl_code_line(&top, "%s %s;", printer->roles->type, printer->object);
    ccl_roles_print_block(printer->roles, &top);
    ccl_code_insert_at_top(&top);
    while (ccl_item_at(printer->tiled, first)->section == CCL_COMMON)
        first++;
    mark_unused_parts(printer);
    print_buffers(printer, &buffers);
    print_alignments(printer, &buffers);
    print_loaders(printer, &loaders);
    struct ccl_span lead = ccl_item_at(printer->tiled, first)->with_lead;
    bool follows_top = true; /* which ends its own line */

    for (unsigned i = 0; i < first; i++)
        follows_top &= ccl_item_at(printer->tiled, i)->is_dropped;
    ccl_edits_insert(
        plan->edits, lead.source, lead.begin,
        ccl_plan_printf(plan, "%s\n%s%s%s", follows_top ? "" : "\n",
                        buffers.text ? ccl_plan_printf(plan, "%s%s\n\n", top.margin, buffers.text) : "",
                        top.margin, loaders.text));
    label_compute_threads(printer, first, top.margin);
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
                   has_plain_barriers(&tiled) && has_no_hidden_barriers(plan) &&
                   ccl_roles_read(plan, scheme, &roles) && specialize(&roles, &tiled);

    ccl_tile_loop_clear(&tiled);
    return is_made;
}
