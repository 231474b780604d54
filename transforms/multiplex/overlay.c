/* multiplex-shared, as an overlay: arrays that are never live together become members of one union, and a
 * barrier parts the last use of one from the first use of the next. No launch changes, or is relied on. */
#include "transforms/multiplex/multiplex.h"
#include "transforms/transform.h"

enum { ALLOCATION_UNIT_BYTES = 128 };

struct overlay {
    struct ccl_plan *plan;
    const struct ccl_timeline *timeline;
    struct ccl_shared_declaration declarations[CCL_MAX_SHARED_ARRAYS];
    const char *targets[CCL_MAX_SHARED_ARRAYS];
    struct ccl_overlay layout;
    const char *obstacle; /* to the first array that cannot be moved */
};

/* A union of such a type would have no constructor. */
static bool has_constructor(const struct ccl_plan *plan, const struct ccl_type *type)
{
    const GPtrArray *sources = plan->subject->analysis->program->sources;
    bool is_found = type->kind == CCL_TYPE_ARRAY && has_constructor(plan, type->element);

    for (unsigned i = 0; type->kind == CCL_TYPE_RECORD && i < type->n_fields; i++)
        is_found |= has_constructor(plan, type->fields[i].type);
    for (unsigned i = 0; type->kind == CCL_TYPE_RECORD && i < sources->len; i++) {
        g_autofree char *whole = g_strndup(type->name, strcspn(type->name, "<"));
        g_autofree char *pattern = g_strdup_printf("\\b\\Q%s\\E\\s*\\(\\s*\\)\\s*[{:]",
                                                   strrchr(whole, ':') ? strrchr(whole, ':') + 1 : whole);

        is_found |= g_regex_match_simple(pattern, ((const struct ccl_source *)sources->pdata[i])->text,
                                         G_REGEX_RAW, 0);
    }
    return is_found;
}

static ccl_array_set find_movable(struct overlay *overlay)
{
    const struct ccl_timeline *timeline = overlay->timeline;
    ccl_array_set arrays = ccl_timeline_static_arrays(timeline), movable = 0;

    for (unsigned i = 0; i < timeline->arrays->len; i++) {
        const struct ccl_variable *array = ccl_timeline_array(timeline, i);

        if (!(arrays & ccl_array_bit(i)) || array->type->is_union)
            continue;
        const char *obstacle =
            has_constructor(overlay->plan, array->type)
                ? ccl_plan_printf(overlay->plan, "the type of `%s` has a constructor", array->name)
                : ccl_shared_declaration_read(overlay->plan, timeline, i, &overlay->declarations[i]);

        movable |= obstacle ? 0 : ccl_array_bit(i);
        overlay->obstacle = overlay->obstacle ? overlay->obstacle : obstacle;
    }
    return movable;
}

static bool explain_no_saving(struct overlay *overlay, ccl_array_set movable)
{
    const struct ccl_timeline *timeline = overlay->timeline;
    const struct ccl_step *busiest = NULL;

    ccl_overlay_find(timeline, ccl_timeline_static_arrays(timeline), &overlay->layout);
    if (overlay->layout.saved_bytes)
        return overlay->obstacle && ccl_plan_refuse(overlay->plan, "%s", overlay->obstacle);
    for (unsigned i = 0; i < timeline->steps->len; i++) {
        const struct ccl_step *step = ccl_timeline_step(timeline, i);

        if (step->touched && __builtin_popcountll(step->live & movable) >
                                 (busiest ? __builtin_popcountll(busiest->live & movable) : 1))
            busiest = step;
    }
    if (!busiest)
        return overlay->plan->subject->permissions->tuning.multiplexing &&
               ccl_plan_refuse(overlay->plan, "it has no two static shared arrays to overlay");
    g_autofree char *names = ccl_timeline_names(timeline, busiest->live & movable);

    return ccl_plan_refuse(overlay->plan, "%s may be live together on line %u", names,
                           ccl_span_position(busiest->stmt->span).line);
}

/* Whether the declaration means the same further up, at "place". */
static bool can_rise_to(const struct overlay *overlay, const struct ccl_shared_declaration *declaration,
                        struct ccl_span place)
{
    struct ccl_span between = ccl_span_between(place.source, place.begin, declaration->stmt->span.begin);
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(overlay->plan->body);
    struct ccl_span extents = declaration->declarator;

    extents.begin = declaration->name.end;
    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_variable *local = ((const struct ccl_stmt *)parts->pdata[i])->variable;

        if (local && ccl_span_contains(between, local->span) &&
            (ccl_span_find(declaration->specifiers, local->name).source ||
             ccl_span_find(extents, local->name).source))
            return false;
    }
    for (const char *const *word = (const char *const[]){"typedef", "using", "enum", "struct", NULL}; *word;
         word++)
        if (ccl_span_find(between, *word).source)
            return false;
    return true;
}

/* Arrays of different scopes may have one name. */
static const char *member_name(const struct overlay *overlay, unsigned array)
{
    const char *name = ccl_timeline_array(overlay->timeline, array)->name;
    int n_namesakes = 0;

    for (unsigned i = 0; i < array; i++)
        n_namesakes += g_str_equal(ccl_timeline_array(overlay->timeline, i)->name, name);
    return n_namesakes
               ? ccl_plan_name(overlay->plan, ccl_plan_printf(overlay->plan, "%s%d", name, n_namesakes + 1))
               : name;
}

static void print_members(struct overlay *overlay, struct ccl_code *code, ccl_array_set arrays,
                          const char *owner)
{
    struct ccl_plan *plan = overlay->plan;

    for (; arrays; arrays &= arrays - 1) {
        unsigned array = __builtin_ctzll(arrays);
        const struct ccl_shared_declaration *declaration = &overlay->declarations[array];
        struct ccl_span extents =
            ccl_span_between(declaration->name.source, declaration->name.end, declaration->declarator.end);
        bool needs_alignment =
            declaration->align_bytes && !ccl_shared_declaration_asks_alignment(declaration);

        ccl_code_line(code, "%s%s %s%s;",
                      needs_alignment ? ccl_plan_printf(plan, "alignas(%d) ", declaration->align_bytes) : "",
                      ccl_shared_declaration_type(plan, declaration), member_name(overlay, array),
                      ccl_plan_text(plan, extents));
        overlay->targets[array] = ccl_plan_printf(plan, "%s.%s", owner, member_name(overlay, array));
    }
}

static void print_phase(struct overlay *overlay, struct ccl_code *code, ccl_array_set arrays,
                        const char *owner, unsigned phase)
{
    if (!(arrays & (arrays - 1))) {
        print_members(overlay, code, arrays, owner);
        return;
    }
    const char *name = ccl_plan_name(overlay->plan, ccl_plan_printf(overlay->plan, "phase%u", phase + 1));

    ccl_code_line(code, "struct");
    ccl_code_open(code);
    print_members(overlay, code, arrays, ccl_plan_printf(overlay->plan, "%s.%s", owner, name));
    ccl_code_close(code);
    code->text = ccl_plan_printf(overlay->plan, "%s %s;", code->text, name);
}

static bool declare_union(struct overlay *overlay, unsigned index)
{
    struct ccl_plan *plan = overlay->plan;
    const struct ccl_union *layout = &overlay->layout.unions[index];
    struct ccl_span place =
        ccl_plan_outermost(plan, overlay->declarations[__builtin_ctzll(layout->arrays)].stmt->span)->span;
    const char *name = ccl_plan_name(plan, index ? ccl_plan_printf(plan, "overlay%u", index + 1) : "overlay");
    struct ccl_code code = ccl_code_new(plan, place);

    for (ccl_array_set rest = layout->arrays; rest; rest &= rest - 1)
        if (!can_rise_to(overlay, &overlay->declarations[__builtin_ctzll(rest)], place))
            return ccl_plan_refuse(plan, "`%s` may need a name that is declared below line %u; move that up",
                                   ccl_timeline_array(overlay->timeline, __builtin_ctzll(rest))->name,
                                   ccl_span_position(place).line);
    ccl_code_line(&code,
                  "// These are never live together, so they take turns on one piece of shared memory.");
    ccl_code_line(&code, "__shared__ union");
    ccl_code_open(&code);
    for (unsigned phase = 0; phase < layout->n_phases; phase++)
        print_phase(overlay, &code, layout->phases[phase], name, phase);
    ccl_code_close(&code);
    code.text = ccl_plan_printf(plan, "%s %s;", code.text, name);
    ccl_code_insert_above(&code, place);
    return true;
}

static bool rewrite(struct overlay *overlay)
{
    ccl_array_set movable = find_movable(overlay);

    ccl_overlay_find(overlay->timeline, movable, &overlay->layout);
    if (!overlay->layout.saved_bytes)
        return explain_no_saving(overlay, movable);
    if (overlay->layout.saved_bytes < ALLOCATION_UNIT_BYTES &&
        !overlay->plan->subject->permissions->tuning.multiplexing)
        return ccl_plan_refuse(overlay->plan, "an overlay would save only %d bytes",
                               (int)overlay->layout.saved_bytes);
    if (!ccl_multiplex_may_gain(overlay->plan))
        return ccl_plan_refuse(overlay->plan,
                               "an overlay would save %d bytes but add no resident warp; `--multiplexing "
                               "overlay` applies it anyway",
                               (int)overlay->layout.saved_bytes);
    for (unsigned i = 0; i < overlay->layout.n_unions; i++)
        if (!declare_union(overlay, i))
            return false;
    ccl_shared_declarations_redirect(overlay->plan, overlay->timeline, overlay->targets,
                                     (const char *const[CCL_MAX_SHARED_ARRAYS]){NULL});
    ccl_overlay_insert_barriers(overlay->plan, overlay->timeline, &overlay->layout);
    return true;
}

bool ccl_plan_overlay_shared(struct ccl_plan *plan)
{
    g_autoptr(ccl_timeline) timeline =
        ccl_multiplex_is_wanted(plan, CCL_MULTIPLEX_OVERLAY) ? ccl_multiplex_timeline(plan, NULL) : NULL;
    g_autofree struct overlay *overlay = g_new0(struct overlay, 1);

    overlay->plan = plan;
    overlay->timeline = timeline;
    return timeline && rewrite(overlay);
}
