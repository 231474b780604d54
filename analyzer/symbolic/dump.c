/* Behaviours and launches as text, for --dump. */
#include "analyzer/symbolic/behaviour.h"

static void dump_path(const struct ccl_path *step, GString *out)
{
    if (!step)
        return;
    dump_path(step->outer, out);
    g_string_append(out, step->counter ? "    for each " : step->condition ? "    if " : "    assuming ");
    if (step->caveat)
        g_string_append(out, step->caveat);
    else
        ccl_value_print(step->counter ? step->counter : step->condition, out);
    g_string_append_c(out, '\n');
}

void ccl_behaviour_dump(const struct ccl_behaviour *behaviour, GString *out)
{
    g_string_append_printf(out, "kernel %s\n", behaviour->kernel->display_name);
    if (behaviour->error)
        g_string_append_printf(out, "  skipped: %s\n", behaviour->error);
    for (unsigned i = 0; i < behaviour->accesses->len; i++) {
        const struct ccl_access *access = behaviour->accesses->pdata[i];
        struct ccl_position at = ccl_span_position(access->span);

        g_string_append_printf(out, "  %u:%u %s %s of %d bytes at ", at.line, at.column,
                               ccl_space_name(access->space), ccl_access_op_name(access->op),
                               access->n_bytes);
        ccl_value_print(access->address, out);
        g_string_append_c(out, '\n');
        dump_path(access->path, out);
    }
    for (unsigned i = 0; i < behaviour->barriers->len; i++) {
        const struct ccl_barrier *barrier = behaviour->barriers->pdata[i];
        struct ccl_position at = ccl_span_position(barrier->expr->span);

        g_string_append_printf(out, "  %u:%u barrier\n", at.line, at.column);
        dump_path(barrier->path, out);
    }
}

static void dump_values(const char *label, const ccl_value *values, unsigned n_values, GString *out)
{
    g_string_append_printf(out, "    %s", label);
    for (unsigned i = 0; i < n_values; i++) {
        g_string_append(out, i ? ", " : " ");
        if (values[i])
            ccl_value_print(values[i], out);
        else
            g_string_append_c(out, '?');
    }
    g_string_append_c(out, '\n');
}

void ccl_launch_dump(const struct ccl_launch *launch, GString *out)
{
    g_string_append_printf(out, "launch of %s on line %u, from %s\n", launch->kernel->display_name,
                           ccl_span_position(launch->expr->span).line, launch->root->display_name);
    dump_values("grid", launch->grid, 3, out);
    dump_values("block", launch->block, 3, out);
    dump_values("arguments", launch->arguments, launch->n_arguments, out);
    dump_path(launch->path, out);
}
