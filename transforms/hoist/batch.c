/* Unroll and batch: the loads of several iterations, a stage for each link of a chain, and then their work.
 */
#include "transforms/hoist/ahead.h"

/* Registers that a batch may hold, of the 64 that still leave a multiprocessor half full. */
enum { MAX_BATCH_WORDS = 48 };

struct batch {
    struct ccl_ahead ahead;
    const char *size, *slot, *has_clash;
    struct ccl_speller speller;
};

/* A line of a stage, which runs under a guard. */
struct line {
    unsigned position;
    const struct ccl_guard *guard;
    const char *text;
};

struct stage {
    GArray *lines;
    GHashTable *seen; /* definitions and texts */
    bool uses_index;
};

static const char *spell_definition(const struct batch *batch, const struct ccl_definition *definition)
{
    struct ccl_plan *plan = batch->ahead.plan;
    const struct ccl_variable *variable = definition->variable;
    const char *type = ccl_plan_type_words(plan, variable),
               *value = ccl_spell(&batch->speller, definition->expr, definition->span);

    if (!ccl_span_contains(variable->span, definition->span) &&
        !ccl_stmt_declaration(batch->ahead.region.stmt, variable))
        type = type ? type : ccl_plan_printf(plan, "decltype(%s)", variable->name);
    if (type)
        return ccl_plan_printf(plan, "const %s %s = %s;", type, variable->name, value);
    struct ccl_span head = ccl_span_between(variable->span.source, variable->span.begin,
                                            ccl_span_find(variable->span, variable->name).begin);

    const char *words = ccl_plan_text(plan, head);

    if (ccl_span_find(head, ",").source ||
        !(g_ascii_isalpha(*words) || *words == '_')) /* as in "int a, *b" */
        words = variable->type->kind == CCL_TYPE_POINTER ? "auto "
                                                         : ccl_plan_printf(plan, "%s ", variable->type->name);
    return ccl_plan_printf(plan, "%s%s = %s;", words, variable->name, value);
}

static void add_line(const struct batch *batch, struct stage *stage, const struct ccl_needs *needs,
                     struct line line)
{
    if (!g_hash_table_add(stage->seen, (gpointer)g_intern_string(ccl_plan_printf(
                                           batch->ahead.plan, "%p %s", (const void *)line.guard, line.text))))
        return;
    g_array_append_val(stage->lines, line);
    stage->uses_index |= needs->uses_index;
    for (const struct ccl_item *item = needs->definitions; item; item = item->next) {
        const struct ccl_definition *definition = item->data;

        if (g_hash_table_add(stage->seen, (gpointer)definition))
            g_array_append_vals(
                stage->lines,
                &(struct line){definition->span.end, definition->guard, spell_definition(batch, definition)},
                1);
    }
}

static int by_position(gconstpointer left, gconstpointer right)
{
    const struct line *a = left, *b = right;

    return (a->position > b->position) - (a->position < b->position);
}

/* Close and open ifs, to get from one guard to another. */
static void change_guard(struct batch *batch, const struct ccl_guard *from, const struct ccl_guard *to)
{
    struct ccl_code *code = &batch->ahead.code;

    for (; !ccl_guard_encloses(from, to); from = from->outer)
        ccl_code_close(code);
    if (from == to)
        return;
    change_guard(batch, from, to->outer);
    const char *condition = ccl_spell(&batch->speller, to->expr, to->span);

    ccl_code_line(code, "if (%s)",
                  to->is_negated ? ccl_plan_printf(code->plan, "!%s", ccl_plan_operand(code->plan, condition))
                                 : condition);
    ccl_code_open(code);
}

static void print_header(struct batch *batch, const char *other_steps)
{
    struct ccl_code *code = &batch->ahead.code;

    code->text = ccl_plan_printf(code->plan, "%s\n#pragma unroll", code->text);
    ccl_code_line(code, "for (int %s = 0; %s < %s; %s++%s)", batch->slot, batch->slot, batch->size,
                  batch->slot, other_steps);
}

/* The index "count" iterations on. */
static const char *advanced(const struct batch *batch, const char *count)
{
    const struct ccl_ahead *ahead = &batch->ahead;

    return g_str_equal(ahead->stride, "1") ? count
                                           : ccl_plan_printf(ahead->plan, "%s * %s", count, ahead->stride);
}

static void print_index(struct batch *batch)
{
    struct ccl_ahead *ahead = &batch->ahead;

    ccl_ahead_print_index(ahead, ccl_plan_printf(ahead->plan, "%s %c %s", ahead->index,
                                                 ahead->walk.step.is_down ? '-' : '+',
                                                 advanced(batch, batch->slot)));
}

static void print_stage(struct batch *batch, struct stage *stage)
{
    struct ccl_code *code = &batch->ahead.code;
    const struct line *lines = (const struct line *)stage->lines->data;
    const struct ccl_guard *guard = NULL;

    g_array_sort(stage->lines, by_position);
    print_header(batch, "");
    if (stage->lines->len == 1 && !stage->uses_index && !lines->guard) {
        ccl_code_line(code, "%s%s", ccl_code_unit(code->plan), lines->text);
        return;
    }
    ccl_code_open(code);
    if (stage->uses_index)
        print_index(batch);
    for (unsigned i = 0; i < stage->lines->len; guard = lines[i++].guard) {
        change_guard(batch, guard, lines[i].guard);
        ccl_code_line(code, "%s", lines[i].text);
    }
    change_guard(batch, guard, NULL);
    ccl_code_close(code);
}

static void add_loads(struct batch *batch, int number, struct stage *stage)
{
    const GPtrArray *kept = batch->ahead.moves.kept;

    for (unsigned i = 0; i < kept->len; i++) {
        const struct ccl_move *move = kept->pdata[i];

        if (move->needs.stage == number)
            add_line(batch, stage, &move->needs,
                     (struct line){move->load->span.end, move->site->guard,
                                   ccl_plan_printf(batch->ahead.plan, "%s[%s] = %s;", move->name, batch->slot,
                                                   ccl_spell_load(&batch->speller, move->load))});
    }
}

static void add_probes(struct batch *batch, int number, struct stage *stage)
{
    struct ccl_ahead *ahead = &batch->ahead;

    for (unsigned i = 0; i < ahead->moves.probes->len; i++) {
        const struct ccl_probe *probe = ahead->moves.probes->pdata[i];
        const struct ccl_site *site = g_hash_table_lookup(ahead->region.sites, probe->access->place);

        if (probe->needs.stage == number)
            add_line(batch, stage, &probe->needs,
                     (struct line){probe->access->span.end, site->guard,
                                   ccl_plan_printf(ahead->plan, "%s |= %s(%s, %s);", batch->has_clash,
                                                   ccl_plan_probe_helper(ahead->plan),
                                                   ccl_spell_address(&batch->speller, probe->access),
                                                   probe->range)});
    }
}

/* Return whether the stage has any line. */
static bool print_part(struct batch *batch, int number, void (*add)(struct batch *, int, struct stage *))
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct line));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct stage stage = {lines, seen, false};

    add(batch, number, &stage);
    if (lines->len)
        print_stage(batch, &stage);
    return lines->len;
}

static void print_loads(struct batch *batch)
{
    struct ccl_ahead *ahead = &batch->ahead;
    const GPtrArray *kept = ahead->moves.kept;

    for (unsigned i = 0; i < kept->len; i++) {
        const struct ccl_move *move = kept->pdata[i];

        ccl_code_line(&ahead->code, "%s%s%s[%s];", move->type, g_str_has_suffix(move->type, "*") ? "" : " ",
                      move->name, batch->size);
    }
    if (ahead->moves.probes->len)
        ccl_code_line(&ahead->code, "bool %s = false;", batch->has_clash);
    for (int number = 0; number <= (int)kept->len; number++) {
        if (print_part(batch, number, add_probes)) {
            ccl_code_line(&ahead->code, "if (%s)", batch->has_clash);
            ccl_code_line(&ahead->code, "%sbreak;", ccl_code_unit(ahead->plan));
        }
        print_part(batch, number, add_loads);
    }
    ahead->plan->checks_overlap |= ahead->moves.probes->len > 0;
}

/* A comment that ends the header's line stays with the original loop. */
static void drop_heading(const struct ccl_ahead *ahead, struct ccl_edits *edits)
{
    const struct ccl_stmt *body = ahead->region.stmt;
    unsigned begin = ccl_stmt_is_braces(body) ? body->span.begin + 1 : ahead->walk.loop.tail.begin;
    const char *text = body->span.source->text + begin;

    if (g_str_has_prefix(text + strspn(text, " \t"), "//"))
        ccl_edits_replace(edits, ccl_span_between(body->span.source, begin, begin + strcspn(text, "\r\n")),
                          "");
}

static void print_work(struct batch *batch)
{
    struct ccl_ahead *ahead = &batch->ahead;
    struct ccl_edits *edits = ccl_edits_new(ahead->plan->arena);

    print_header(batch, ccl_spell_steps(&ahead->region));
    ccl_code_open(&ahead->code);
    if (ccl_spell_uses(&ahead->region, batch->speller.subscript, edits))
        print_index(batch);
    drop_heading(ahead, edits);
    ccl_spell_print(&ahead->region, edits, &ahead->code);
    ccl_code_close(&ahead->code);
}

/* That the batch's last iteration is one that the original makes. It is computed in 64 bits, so that it
 * cannot overflow; an unsigned comparison may hide an index that has wrapped, so the original's test is kept
 * too. */
static const char *spell_test(const struct batch *batch)
{
    const struct ccl_ahead *ahead = &batch->ahead;
    const struct ccl_walk *walk = &ahead->walk;
    struct ccl_plan *plan = ahead->plan;
    const struct ccl_type *type = ccl_expr_strip(walk->loop.stmt->expr)->operands[0]->type;
    const char *reach = advanced(batch, ccl_plan_printf(plan, "(%s - 1LL)", batch->size));
    const char *sign = *walk->sign != '!' ? walk->sign : walk->step.is_down ? ">" : "<";

    /* nvcc would load the bound again after each store. */
    if (type->is_signed && type == walk->step.variable->type && !walk->step.is_down &&
        !ccl_plan_is_pure(plan, walk->bound, NULL) &&
        ccl_moves_mention(&ahead->moves, ahead->scheme.last.index))
        return ccl_plan_printf(plan, "%s + %s <= %s", ahead->index, reach, ahead->scheme.last.index);
    const char *test = walk->step.is_down ? ccl_plan_printf(plan, "%s %s %s + %s", ahead->index, sign,
                                                            ccl_plan_term(plan, walk->bound_text), reach)
                                          : ccl_plan_printf(plan, "%s + %s %s %s", ahead->index, reach, sign,
                                                            walk->bound_text);

    return type->kind == CCL_TYPE_INT && !type->is_signed
               ? ccl_plan_printf(plan, "%s %s %s && %s", ahead->index, sign, walk->bound_text, test)
               : test;
}

static void print_batches(struct batch *batch, int n_iterations)
{
    struct ccl_ahead *ahead = &batch->ahead;
    struct ccl_plan *plan = ahead->plan;

    batch->size = ccl_plan_new_name(plan, "BATCH");
    batch->slot = ccl_plan_name(plan, "u");
    batch->has_clash = ccl_plan_name(plan, "overlap");
    batch->speller = (struct ccl_speller){&ahead->region, NULL, batch->slot,
                                          ccl_plan_printf(plan, "[%s]", batch->slot), false};
    ccl_ahead_begin(
        ahead,
        ccl_plan_printf(plan, "Issue the loads of %s iterations together, so that their latencies overlap.",
                        batch->size));
    ccl_code_line(&ahead->code, "constexpr int %s = %d;", batch->size, n_iterations);
    ccl_ahead_declare(ahead);
    bool is_checked = ccl_moves_open_check(&ahead->moves, NULL, &ahead->code);

    ccl_code_line(&ahead->code, "for (; %s; %s %c= %s)", spell_test(batch), ahead->index,
                  ahead->walk.step.is_down ? '-' : '+', advanced(batch, batch->size));
    ccl_code_open(&ahead->code);
    print_loads(batch);
    print_work(batch);
    ccl_code_close(&ahead->code);
    if (is_checked)
        ccl_code_close(&ahead->code);
    ccl_ahead_finish(ahead, is_checked || ahead->moves.probes->len
                                ? "The last few iterations, or all that are left if a check above fails."
                                : "The last few iterations.");
}

bool ccl_loop_batch(struct ccl_plan *plan, const struct ccl_stmt *loop, int n_iterations)
{
    struct batch batch = {0};
    bool is_legal = ccl_ahead_read(plan, loop, (struct ccl_scheme){n_iterations, "batch", .has_stages = true},
                                   "0", &batch.ahead);
    int n_words = batch.ahead.moves.n_words;

    while (!plan->subject->permissions->tuning.n_batched && n_iterations > 2 &&
           n_iterations * n_words > MAX_BATCH_WORDS)
        n_iterations /= 2;
    if (is_legal && !plan->subject->permissions->tuning.n_batched && n_iterations * n_words > MAX_BATCH_WORDS)
        is_legal = ccl_plan_refuse(
            plan,
            "each iteration of the loop on line %u already loads %d words; `--batch 2` doubles that anyway",
            ccl_span_position(loop->span).line, n_words);
    if (is_legal)
        print_batches(&batch, n_iterations);
    ccl_ahead_clear(&batch.ahead);
    return is_legal;
}
