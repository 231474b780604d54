/* Straight-line code: loads that follow a store, which nvcc has to assume overlaps them, go before it. */
#include "analyzer/symbolic/substitute.h"
#include "transforms/hoist/ahead.h"

#define SUFFIX "early"

/* Each pair of a load and a store costs a comparison, and past this many they cost more than they gain. */
enum { MAX_CONDITIONS = 12, MAX_WORDS = 48 };

static bool has_loop(const struct ccl_stmt *stmt)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(stmt);

    for (unsigned i = 0; i < parts->len; i++)
        if (((const struct ccl_stmt *)parts->pdata[i])->kind == CCL_STMT_LOOP)
            return true;
    return false;
}

static bool is_straight(const struct ccl_stmt *stmt)
{
    return stmt->span.source && stmt->kind != CCL_STMT_LABEL && !has_loop(stmt) &&
           !ccl_stmt_may_leave(stmt) &&
           !ccl_stmt_uses(stmt, CCL_USES_BARRIER | CCL_USES_WARP | CCL_USES_VOLATILE | CCL_USES_JUMP |
                                    CCL_USES_STOP);
}

static bool is_restricted(const struct ccl_plan *plan, const struct ccl_access *access)
{
    ccl_value array = ccl_value_array(access->address);
    const struct ccl_variable *parameter = array ? ccl_subject_parameter(plan->behaviour, array) : NULL;

    return parameter && parameter->is_restrict;
}

/* Whether nvcc keeps some load of "later" behind a store of "earlier". */
static bool holds_back(const struct ccl_plan *plan, const struct ccl_stmt *earlier,
                       const struct ccl_stmt *later)
{
    g_autoptr(GPtrArray) stores = ccl_plan_accesses(plan, earlier->span);
    g_autoptr(GPtrArray) loads = ccl_plan_accesses(plan, later->span);

    for (unsigned s = 0; s < stores->len; s++)
        for (unsigned l = 0; l < loads->len; l++) {
            const struct ccl_access *store = stores->pdata[s], *load = loads->pdata[l];
            ccl_value gap = ccl_value_sub(plan->pool, store->address, load->address);

            if (store->op != CCL_LOAD && load->op == CCL_LOAD && store->space == CCL_SPACE_GLOBAL &&
                load->space == CCL_SPACE_GLOBAL && !ccl_value_is_number(gap) &&
                (!(gap->flags & CCL_HAS_ARRAY) ||
                 (!is_restricted(plan, store) && !is_restricted(plan, load))))
                return true;
        }
    return false;
}

static bool declares_for(const struct ccl_stmt *stmt, const struct ccl_stmt *user)
{
    bool is_used = false;

    for (unsigned i = 0; stmt->kind == CCL_STMT_BLOCK && !ccl_stmt_is_braces(stmt) && i < stmt->n_children;
         i++) {
        const struct ccl_variable *variable = stmt->children[i]->variable;

        is_used |= variable &&
                   (ccl_stmt_count_uses(user, variable) || ccl_span_find(user->span, variable->name).source);
    }
    return is_used;
}

/* The last child that has to be in one scope with those from "first" to "last". */
static unsigned end_of_scope(const struct ccl_stmt *block, unsigned first, unsigned last)
{
    for (unsigned i = first; i <= last; i++)
        for (unsigned later = last + 1; later < block->n_children; later++)
            last = declares_for(block->children[i], block->children[later]) ? later : last;
    return last;
}

static void print_versions(const struct ccl_region *region, const struct ccl_moves *moves)
{
    struct ccl_plan *plan = region->plan;
    struct ccl_span span = ccl_span_of_statement(region->stmt->span);
    struct ccl_code code = ccl_code_new(plan, span);
    struct ccl_edits *edits = ccl_edits_new(plan->arena);
    struct ccl_speller speller = {region, .subscript = "", .inlines = true};

    ccl_code_line(&code, "// These loads need not wait for the stores below, so they are issued first.");
    bool is_checked = ccl_moves_open_check(moves, NULL, &code);

    for (unsigned i = 0; i < moves->kept->len; i++) {
        const struct ccl_move *move = moves->kept->pdata[i];

        ccl_code_line(&code, "%s%s %s = %s;", strchr(move->type, '*') ? "" : "const ", move->type, move->name,
                      ccl_spell_load(&speller, move->load));
    }
    ccl_spell_uses(region, "", edits);
    ccl_spell_print(region, edits, &code);
    if (is_checked) {
        ccl_code_else(&code);
        ccl_spell_print(region, ccl_edits_new(plan->arena), &code);
        ccl_code_close(&code);
    }
    ccl_edits_replace(plan->edits, span, code.text);
}

static bool is_affordable(struct ccl_plan *plan, const struct ccl_moves *moves, unsigned line,
                          bool can_branch)
{
    if (moves->conditions->len > MAX_CONDITIONS || (moves->conditions->len && !can_branch))
        return ccl_plan_refuse(plan,
                               "the stores from line %u may overlap the loads after them, and %s; if they "
                               "cannot, declare the pointers `__restrict__`",
                               line,
                               can_branch ? "checking would cost too much"
                                          : "the code after them cannot have two versions");
    return moves->n_words <= MAX_WORDS ||
           ccl_plan_refuse(plan, "the loads from line %u would hold %d registers", line, moves->n_words);
}

/* "first" has the first store, and the children before "end" are straight. */
static bool hoist_run(struct ccl_plan *plan, const struct ccl_stmt *block, unsigned first, unsigned last,
                      unsigned end)
{
    bool can_branch = end_of_scope(block, first, last) < end;

    last = can_branch ? end_of_scope(block, first, last) : last;
    struct ccl_span head = block->children[first]->span;
    struct ccl_stmt run = {CCL_STMT_BLOCK,
                           ccl_span_between(head.source, head.begin, block->children[last]->span.end),
                           .children = block->children + first, .n_children = last - first + 1};
    struct ccl_region region;
    struct ccl_speller speller = {&region, .subscript = "", .inlines = true};
    struct ccl_scheme scheme = {1, SUFFIX, false, head.end, speller, speller, speller};
    struct ccl_moves moves = {0};
    bool is_legal = ccl_region_read(plan, &run, NULL, &region) && ccl_moves_find(&region, &scheme, &moves) &&
                    is_affordable(plan, &moves, ccl_span_position(head).line, can_branch);

    if (is_legal)
        print_versions(&region, &moves);
    ccl_moves_clear(&moves);
    ccl_region_clear(&region);
    return is_legal;
}

/* Among the straight children from "begin" up to "end". */
static bool hoist_among(struct ccl_plan *plan, const struct ccl_stmt *block, unsigned begin, unsigned end)
{
    unsigned first = end, last = begin;

    for (unsigned i = begin; i < end; i++)
        for (unsigned later = end; later-- > MAX(i, last) + 1;)
            if (holds_back(plan, block->children[i], block->children[later])) {
                first = MIN(first, i);
                last = later;
                break;
            }
    return first < end && hoist_run(plan, block, first, last, end);
}

static bool hoist_below(struct ccl_plan *plan, const struct ccl_stmt *stmt)
{
    if (!stmt || stmt->kind == CCL_STMT_LOOP || stmt->span.is_macro_use)
        return false;
    bool is_changed = hoist_below(plan, stmt->body);

    is_changed |= hoist_below(plan, stmt->otherwise);
    for (unsigned begin = 0, end = 0; begin < stmt->n_children; begin = end) {
        while (ccl_stmt_is_braces(stmt) && end < stmt->n_children && is_straight(stmt->children[end]))
            end++;
        bool is_done = hoist_among(plan, stmt, begin, end);

        end = MAX(end, begin + 1);
        for (unsigned i = begin; !is_done && i < end; i++)
            is_changed |= hoist_below(plan, stmt->children[i]);
        is_changed |= is_done;
    }
    return is_changed;
}

bool ccl_plan_has_early_loads(const struct ccl_plan *plan)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_variable *variable = ((const struct ccl_stmt *)stmts->pdata[i])->variable;

        if (variable && strstr(variable->name, "_" SUFFIX))
            return true;
    }
    return false;
}

bool ccl_plan_hoist_straight(struct ccl_plan *plan)
{
    return !ccl_plan_has_early_loads(plan) && hoist_below(plan, plan->body);
}
