#include "transforms/partition/writer.h"
#include "transforms/loaders/roles.h"

void ccl_writer_print(struct ccl_writer *writer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    va_end(arguments);
    for (char **line = lines; *line; line++)
        g_string_append_printf(writer->out, "%s%s\n",
                               *g_strchomp(*line) && **line != '#' ? writer->margin : "", *line);
}

void ccl_writer_indent(struct ccl_writer *writer, int n_levels)
{
    struct ccl_plan *plan = writer->work->plan;

    writer->margin = n_levels > 0
                         ? ccl_plan_printf(plan, "%s%s", writer->margin, writer->unit)
                         : ccl_plan_printf(plan, "%.*s", (int)(strlen(writer->margin) - strlen(writer->unit)),
                                           writer->margin);
}

void ccl_writer_skip(struct ccl_writer *writer)
{
    const char *end = writer->out->str + MAX(writer->out->len, 2) - 2;

    if (writer->out->len && *end != '\n' && *end != '{')
        g_string_append_c(writer->out, '\n');
}

void ccl_writer_step(struct ccl_writer *writer, const struct ccl_step *step, const char *text)
{
    if (step->follows_gap && (*step->lead || step->kind != CCL_STEP_TASK))
        ccl_writer_skip(writer);
    ccl_writer_print(writer, "%s%s", step->lead, text);
}

const char *ccl_writer_call(struct ccl_writer *writer, const char *function)
{
    return ccl_plan_printf(writer->work->plan, "%s::%s", writer->team,
                           ccl_plan_words(writer->work->plan, function));
}

const char *ccl_step_remark(struct ccl_plan *plan, const struct ccl_step *step)
{
    struct ccl_tokens tokens = {.rest = step->span};

    while (ccl_tokens_next(&tokens))
        continue;
    return ccl_plan_text(plan, tokens.rest);
}

const char *ccl_variable_storage(struct ccl_plan *plan, const struct ccl_variable *variable)
{
    return ccl_plan_name(plan, ccl_plan_printf(plan, "%s_by_lane", variable->name));
}

const char *ccl_step_assignment(struct ccl_plan *plan, const struct ccl_step *step)
{
    const struct ccl_variable *variable = ccl_step_variable(step);
    const char *value = ccl_text_unindent(plan, step->declarator.value, step->span),
               *remark = ccl_step_remark(plan, step);

    return variable->type->kind == CCL_TYPE_ARRAY
               ? ccl_plan_printf(plan, "%s.%s(%s);%s", ccl_variable_storage(plan, variable),
                                 ccl_plan_word(plan, "set"), value, remark)
               : ccl_plan_printf(plan, "%s = %s;%s", variable->name, value, remark);
}
