#include "transforms/hoist/moves.h"
#include "analyzer/symbolic/substitute.h"

bool ccl_mover_give_up(struct ccl_mover *mover, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);

    va_end(arguments);
    if (!mover->obstacle)
        mover->obstacle = ccl_plan_printf(mover->region->plan, "%s", reason);
    return false;
}

/* A copy of a narrow field would be promoted as another type. */
static bool may_be_bit_field(const struct ccl_plan *plan, const struct ccl_access *load)
{
    const GPtrArray *sources = plan->subject->analysis->program->sources;
    bool is_found = false;

    for (unsigned i = 0;
         load->place->kind == CCL_EXPR_MEMBER && load->type->kind != CCL_TYPE_REAL && i < sources->len; i++)
        is_found |=
            g_regex_match_simple("[;{]\\s*(\\w+\\s+)+\\w+\\s*:\\s*\\w+\\s*[;,]",
                                 ((const struct ccl_source *)sources->pdata[i])->text, G_REGEX_RAW, 0);
    return is_found;
}

/* A macro may use its argument several times. That is one load only if no store comes between. */
static bool is_only_loaded(const struct ccl_region *region, const struct ccl_access *load)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(region->stmt);
    unsigned n_places = 0, n_loads = 0;

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        n_places += expr->kind == load->place->kind && expr->type == load->place->type &&
                    ccl_span_equal(expr->span, load->span);
    }
    for (unsigned i = 0; i < region->accesses->len && n_loads < n_places; i++) {
        const struct ccl_access *access = region->accesses->pdata[i];

        if (access->op != CCL_LOAD && n_loads)
            return false;
        n_loads += access->op == CCL_LOAD && !access->call && ccl_span_equal(access->span, load->span) &&
                   access->address == load->address &&
                   (n_places == 1 || !ccl_plan_is_assigned(region->plan, access->place));
    }
    return n_loads == n_places;
}

/* Whether a variable can take the place of the load in the text. */
static bool can_be_replaced(const struct ccl_region *region, const struct ccl_move *move)
{
    const struct ccl_expr *user = move->site->user;
    enum ccl_type_kind kind = move->load->type->kind;

    if (!ccl_span_contains(region->stmt->span, move->load->span) ||
        !ccl_expr_owns_text(region->stmt, move->load->place) || !is_only_loaded(region, move->load) ||
        may_be_bit_field(region->plan, move->load))
        return false;
    return user->kind == CCL_EXPR_LOAD ||
           (user->op < CCL_OP_MIN && !user->span.is_macro_use && move->site->is_statement &&
            (kind == CCL_TYPE_INT || kind == CCL_TYPE_REAL));
}

static bool is_worth_keeping(const struct ccl_mover *mover, const struct ccl_access *load)
{
    const struct ccl_region *region = mover->region;

    return load->space == CCL_SPACE_GLOBAL && load->span.begin >= mover->scheme->first_offset &&
           (!region->walk || ccl_value_contains(load->address, region->walk->loop.iteration->counter));
}

/* Whether the address, and all that it needs, can be written down in the scheme's way. */
static bool can_be_spelled(const struct ccl_mover *mover, const struct ccl_move *move)
{
    struct ccl_speller speller = mover->scheme->first;

    if (mover->scheme->has_stages)
        speller = (struct ccl_speller){mover->region, .n_ahead = "1", .subscript = ""};
    bool is_spelled =
        ccl_spell_load(&speller, move->load) || !ccl_expr_owns_text(mover->region->stmt, move->load->place);

    for (const struct ccl_item *item = move->needs.definitions; item; item = item->next) {
        const struct ccl_definition *definition = item->data;

        is_spelled &= ccl_spell(&speller, definition->expr, definition->span) != NULL;
    }
    for (const struct ccl_guard *guard = move->site->guard; guard; guard = guard->outer)
        is_spelled &= ccl_spell(&speller, guard->expr, guard->span) != NULL;
    return is_spelled;
}

static bool prove(struct ccl_mover *mover, struct ccl_move *move)
{
    const struct ccl_region *region = mover->region;
    const struct ccl_scheme *scheme = mover->scheme;

    if (g_hash_table_contains(mover->barred, move->load))
        return ccl_mover_give_up(mover, "%s", (const char *)g_hash_table_lookup(mover->barred, move->load));
    if (!move->site || move->load->obstacle)
        return ccl_mover_give_up(mover, "we cannot tell in advance whether it is made");
    if (!ccl_needs_add_guard(mover, move->site->guard, &move->needs) ||
        !ccl_needs_add_address(mover, move->load->place, move->site->guard, &move->needs))
        return false;
    if (move->needs.stage && region->walk && !scheme->has_stages)
        return ccl_mover_give_up(mover, "its address is itself loaded");
    if (!can_be_spelled(mover, move))
        return ccl_mover_give_up(mover, "a macro hides part of its address");
    if (is_worth_keeping(mover, move->load) && can_be_replaced(region, move))
        move->type = ccl_plan_element_type(region->plan, move->load);
    /* A store's address may need this very load, so it counts as made while the stores are looked at. */
    move->is_legal = true;
    move->name = move->type;
    if (ccl_move_passes_stores(mover, move, move->type && scheme->has_stages))
        return true;
    g_hash_table_insert(mover->barred, (gpointer)move->load,
                        (gpointer)(mover->obstacle ? mover->obstacle : "a store is in its way"));
    return false;
}

const struct ccl_move *ccl_mover_try(struct ccl_mover *mover, const struct ccl_access *load)
{
    struct ccl_region *region = mover->region;
    struct ccl_move *move = g_hash_table_lookup(region->moves, load->place);

    if (move)
        return move;
    move = CCL_NEW(region->plan->arena, struct ccl_move);
    *move = (struct ccl_move){.load = load, .site = g_hash_table_lookup(region->sites, load->place)};
    g_hash_table_insert(region->moves, (gpointer)load->place, move);
    move->is_legal = prove(mover, move);
    move->name = move->is_legal ? move->name : NULL;
    return move;
}

/* An earlier move that is sure to have loaded the same value, or NULL. */
static const struct ccl_move *twin_of(const struct ccl_region *region, const struct ccl_move *move)
{
    for (unsigned i = 0; region->accesses->pdata[i] != move->load; i++) {
        const struct ccl_access *access = region->accesses->pdata[i];
        const struct ccl_move *other = g_hash_table_lookup(region->moves, access->place);

        if (other && other->name && !other->is_repeat && other->load == access &&
            other->needs.stage <= move->needs.stage && access->address == move->load->address &&
            access->type == move->load->type && ccl_guard_encloses(other->site->guard, move->site->guard))
            return other;
    }
    return NULL;
}

/* The array's name, and the field's if it has one. */
static const char *stem_of(struct ccl_plan *plan, const struct ccl_access *load)
{
    struct ccl_span field = {0};

    for (struct ccl_tokens tokens = {.rest = load->span}; ccl_tokens_next(&tokens);)
        field = tokens.token;
    return load->place->kind == CCL_EXPR_MEMBER && field.source && ccl_span_is_word(field)
               ? ccl_plan_printf(plan, "%s_%s", ccl_plan_stem(plan, load), ccl_plan_text(plan, field))
               : ccl_plan_stem(plan, load);
}

static void name_move(struct ccl_mover *mover, struct ccl_move *move)
{
    struct ccl_plan *plan = mover->region->plan;
    const struct ccl_move *twin = twin_of(mover->region, move);

    move->is_repeat = twin;
    move->name = twin ? twin->name
                      : ccl_plan_new_name(plan, ccl_plan_printf(plan, "%s_%s", stem_of(plan, move->load),
                                                                mover->scheme->suffix));
}

/* Try every load, and return why the first that is worth moving stays; or NULL. */
static const char *try_all(struct ccl_mover *mover)
{
    const struct ccl_region *region = mover->region;
    const char *reason = NULL;

    for (unsigned i = 0; i < region->accesses->len; i++) {
        const struct ccl_access *load = region->accesses->pdata[i];

        if (load->op != CCL_LOAD || load->space != CCL_SPACE_GLOBAL ||
            (!load->call && !is_worth_keeping(mover, load) && !(load->address->flags & CCL_HAS_OPAQUE)))
            continue;
        mover->obstacle =
            load->call ? ccl_plan_printf(region->plan, "it is made in `%s`", load->call->function->name)
                       : NULL;
        if ((load->call || !ccl_mover_try(mover, load)->name) && !reason)
            reason =
                ccl_plan_printf(region->plan, "the load of `%s` on line %u cannot be made earlier: %s",
                                load->array, ccl_span_position(load->span).line,
                                mover->obstacle ? mover->obstacle : "no variable can stand in for it there");
    }
    return reason;
}

void ccl_moves_require(struct ccl_moves *moves, const struct ccl_condition *condition)
{
    for (unsigned i = 0; i < moves->conditions->len; i++)
        if (g_str_equal(((const struct ccl_condition *)moves->conditions->pdata[i])->text, condition->text))
            return;
    g_ptr_array_add(moves->conditions, (gpointer)condition);
}

static void require_all(struct ccl_moves *moves, const struct ccl_item *conditions)
{
    if (!conditions)
        return;
    require_all(moves, conditions->next);
    ccl_moves_require(moves, conditions->data);
}

static void collect(struct ccl_mover *mover, struct ccl_moves *moves)
{
    const struct ccl_region *region = mover->region;

    for (unsigned i = 0; i < region->accesses->len; i++) {
        const struct ccl_access *access = region->accesses->pdata[i];
        struct ccl_move *move = g_hash_table_lookup(region->moves, access->place);

        if (!move || !move->name || move->load != access)
            continue;
        name_move(mover, move);
        require_all(moves, move->needs.conditions);
        for (const struct ccl_item *item = move->probes; item; item = item->next)
            g_ptr_array_add(moves->probes, (gpointer)item->data);
        if (!move->is_repeat)
            g_ptr_array_add(moves->kept, move);
        moves->n_words += move->is_repeat ? 0 : (int)(access->type->size_bytes + 3) / 4;
    }
}

/* Later iterations can be named only if the bound stays as it is. */
static bool require_fixed_bound(struct ccl_mover *mover, struct ccl_moves *moves)
{
    const struct ccl_walk *walk = mover->region->walk;
    struct ccl_needs needs = {0};

    mover->obstacle = NULL;
    if (!walk || (ccl_needs_add(mover, walk->bound, NULL, &needs) && !needs.uses_bump)) {
        require_all(moves, needs.conditions);
        return true;
    }
    return ccl_plan_refuse(mover->region->plan,
                           "the bound of the loop on line %u may change while it runs%s%s",
                           ccl_span_position(walk->loop.span).line, mover->obstacle ? ": " : "",
                           mover->obstacle ? mover->obstacle : "");
}

bool ccl_moves_find(struct ccl_region *region, const struct ccl_scheme *scheme, struct ccl_moves *moves)
{
    g_autoptr(GHashTable) barred = g_hash_table_new(NULL, NULL);
    struct ccl_mover mover = {region, scheme, .barred = barred};
    const char *reason = NULL;

    *moves = (struct ccl_moves){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(), 0};
    if (!require_fixed_bound(&mover, moves))
        return false;
    /* Others may have counted on a load before it was barred, so all are tried again until none is. */
    for (unsigned n_barred = G_MAXUINT; n_barred != g_hash_table_size(barred);) {
        n_barred = g_hash_table_size(barred);
        g_hash_table_remove_all(region->moves);
        reason = try_all(&mover);
    }
    collect(&mover, moves);
    return moves->kept->len || (reason && ccl_plan_refuse(region->plan, "%s", reason));
}

void ccl_moves_clear(struct ccl_moves *moves)
{
    g_clear_pointer(&moves->kept, g_ptr_array_unref);
    g_clear_pointer(&moves->probes, g_ptr_array_unref);
    g_clear_pointer(&moves->conditions, g_ptr_array_unref);
}

bool ccl_moves_mention(const struct ccl_moves *moves, const char *name)
{
    bool is_found = false;

    for (unsigned i = 0; i < moves->conditions->len; i++)
        is_found |= strstr(((const struct ccl_condition *)moves->conditions->pdata[i])->text, name) != NULL;
    for (unsigned i = 0; i < moves->probes->len; i++)
        is_found |= strstr(((const struct ccl_probe *)moves->probes->pdata[i])->range, name) != NULL;
    return is_found;
}
