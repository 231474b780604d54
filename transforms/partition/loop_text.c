/* The text of a dealt loop, and of the part of it that stays in order. */
#include "transforms/partition/writer.h"

/* Where the dealt statements end. */
static unsigned cut_of(const struct ccl_dealing *dealing)
{
    unsigned n_stmts;

    return ccl_span_of_statement(
               ccl_loop_statements(dealing->loop.stmt, &n_stmts)[dealing->n_dealt - 1]->span)
        .end;
}

static const char *array_of(struct ccl_plan *plan, const struct ccl_dealing *dealing,
                            const struct ccl_step *declaration)
{
    const char *name = ccl_step_variable(declaration)->name,
               *wanted = ccl_plan_printf(plan, "%s_by_%s", name, dealing->loop.index->name);
    const char *key = ccl_plan_printf(plan, "%s %u", name, dealing->loop.span.begin);

    for (int n = 2; !g_hash_table_contains(plan->names, key) && g_hash_table_contains(plan->names, wanted);
         n++)
        wanted = ccl_plan_printf(plan, "%s_by_%s%d", name, dealing->loop.index->name, n);
    if (!g_hash_table_contains(plan->names, key))
        g_hash_table_insert(plan->names, (gpointer)key, (gpointer)ccl_plan_name(plan, wanted));
    return g_hash_table_lookup(plan->names, key);
}

static const char *element_of(struct ccl_writer *writer, const struct ccl_dealing *dealing,
                              const struct ccl_step *declaration)
{
    struct ccl_plan *plan = writer->work->plan;

    writer->names_lane = true;
    return ccl_plan_printf(plan, "%s[%s][%s]", array_of(plan, dealing, declaration),
                           dealing->loop.index->name, writer->lane);
}

static void declare_arrays(struct ccl_writer *writer, const struct ccl_dealing *dealing)
{
    struct ccl_plan *plan = writer->work->plan;
    const char *sides[2];

    ccl_loop_sides(plan, &dealing->loop, sides);
    CCL_FOR_EACH (const struct ccl_step, declaration, dealing->handed_on) {
        ccl_writer_print(writer, "__shared__ %s %s[%s][%d];", declaration->declarator.type,
                         array_of(plan, dealing, declaration), sides[1], writer->work->n_lanes);
        writer->shared_bytes +=
            ccl_step_variable(declaration)->type->size_bytes * dealing->n_trips * writer->work->n_lanes;
    }
}

/* A role's share of the iterations is no constant, so it is not unrolled. */
static const char *lead_of(struct ccl_plan *plan, const struct ccl_step *step)
{
    g_autoptr(GRegex) pragma =
        g_regex_new("^#\\s*pragma\\s+unroll[^/\\n]*\\n?", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(pragma, step->lead, -1, 0, "", 0, NULL);

    return ccl_plan_printf(plan, "%s#pragma unroll 1\n", rest);
}

static const char *dealt_text(struct ccl_writer *writer, const struct ccl_step *step)
{
    const struct ccl_dealing *dealing = step->dealing;
    struct ccl_plan plan = *writer->work->plan;
    struct ccl_span span = dealing->loop.span;
    unsigned n_stmts;

    plan.edits = ccl_edits_new(plan.arena);
    ccl_loop_spread(&plan, &dealing->loop, writer->role, ccl_writer_call(writer, "stride()"));
    ccl_loop_statements(dealing->loop.stmt, &n_stmts);
    span.end = dealing->n_dealt < n_stmts ? cut_of(dealing) : span.end;
    const char *text = ccl_text_unindent(&plan, ccl_edits_render(plan.edits, span), span);

    CCL_FOR_EACH (const struct ccl_step, declaration, dealing->handed_on)
        text =
            ccl_plan_printf(&plan, "%s\n%s%s = %s;", text, writer->unit,
                            element_of(writer, dealing, declaration), ccl_step_variable(declaration)->name);
    return dealing->n_dealt < n_stmts ? ccl_plan_printf(&plan, "%s\n}", text) : text;
}

void ccl_writer_dealt_loop(struct ccl_writer *writer, const struct ccl_step *step)
{
    int n_trips = step->dealing->n_trips, n_roles = writer->work->n_roles;

    declare_arrays(writer, step->dealing);
    ccl_writer_print(writer, "%s%s", lead_of(writer->work->plan, step), dealt_text(writer, step));
    writer->cost += step->effects.cost;
    writer->span += (int64_t)step->effects.cost * ((n_trips + n_roles - 1) / n_roles) / n_trips;
}

const char *ccl_dealing_rest(struct ccl_writer *writer, const struct ccl_dealing *dealing)
{
    struct ccl_plan *plan = writer->work->plan;
    struct ccl_span span = dealing->loop.span,
                    rest = ccl_span_between(span.source, cut_of(dealing), span.end);
    const char *text =
        ccl_plan_printf(plan, "%s {", ccl_text_unindent(plan, ccl_loop_header(plan, &dealing->loop), span));

    CCL_FOR_EACH (const struct ccl_step, declaration, dealing->handed_on) {
        bool is_own = ccl_span_contains(span, declaration->span);

        text =
            ccl_plan_printf(plan, "%s\n%s%s%s%s = %s;", text, writer->unit,
                            is_own ? declaration->declarator.type : "", is_own ? " " : "",
                            ccl_step_variable(declaration)->name, element_of(writer, dealing, declaration));
    }
    return ccl_plan_printf(plan, "%s%s", text, ccl_text_unindent(plan, ccl_plan_text(plan, rest), span));
}
