/* Spelling an array's element type so that it follows the user's typedefs, macros and template arguments. */
#include "analyzer/symbolic/substitute.h"
#include "transforms/plan.h"

/* "float" from "const float *__restrict__ a". */
static const char *pointee_spelling(struct ccl_plan *plan, const struct ccl_variable *parameter)
{
    struct ccl_span star = ccl_span_find(parameter->span, "*"), type = parameter->span;

    if (!star.source || ccl_span_count(parameter->span, "*") != 1)
        return NULL;
    type.end = star.begin;
    struct ccl_edits *edits = ccl_edits_new(plan->arena);

    if (ccl_span_find(type, "const").source)
        ccl_edits_replace(edits, ccl_span_find(type, "const"), "");
    return g_strstrip((char *)ccl_edits_render(edits, type));
}

/* Whether the user's definition of a record has functions or initializers, which a tile of them cannot have.
 */
static bool may_need_constructing(const struct ccl_plan *plan, const struct ccl_type *type)
{
    const GPtrArray *sources = plan->subject->analysis->program->sources;
    const char *name = strpbrk(type->name, " :") ? type->name + strlen(type->name) : type->name;

    while (name > type->name && !strchr(" :", name[-1]))
        name--;
    for (unsigned i = 0; type->kind == CCL_TYPE_RECORD && i < sources->len; i++) {
        int depth = 0;

        for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(sources->pdata[i])};
             ccl_tokens_next(&tokens);) {
            if (depth && (ccl_span_is(tokens.token, "(") || ccl_span_is(tokens.token, "=")))
                return true;
            if (depth || ccl_span_is(tokens.previous, name))
                depth = MAX(depth + ccl_span_is(tokens.token, "{") - ccl_span_is(tokens.token, "}"), 0);
        }
    }
    return false;
}

/* Whether a typedef, an alias or a macro stands for that scalar, so that an array of it may be meant to
 * change. */
static bool has_alias(struct ccl_plan *plan, const struct ccl_type *type)
{
    const GPtrArray *sources = plan->subject->analysis->program->sources,
                    *macros = plan->subject->permissions->macros;
    const char *words =
        ccl_plan_printf(plan, "(?:\\Q%s\\E|\\Q%.*s\\E)", type->name, (int)strcspn(type->name, " "),
                        type->name); /* "unsigned" for "unsigned int" */
    g_autoptr(GRegex) alias =
        g_regex_new(ccl_plan_printf(plan,
                                    "\\btypedef\\s+%s\\s+\\w+\\s*;|\\busing\\s+\\w+\\s*=\\s*%s\\s*;|(?:"
                                    "define\\h+\\w+\\h+|^-D\\w+=)%s\\h*(?:/|\\r|$)",
                                    words, words, words),
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    bool is_found = false;

    for (unsigned i = 0; i < sources->len; i++)
        is_found |= g_regex_match(alias, ((const struct ccl_source *)sources->pdata[i])->text, 0, NULL);
    for (unsigned i = 0; macros && i < macros->len; i++)
        is_found |= g_regex_match(alias, macros->pdata[i], 0, NULL);
    return is_found;
}

/* The members of a plain struct at file scope, if it has no types or functions of its own; else an empty
 * span. */
static struct ccl_span members_of(const struct ccl_source *source, const char *name)
{
    for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(source)}; ccl_tokens_next(&tokens);) {
        if (!ccl_span_is(tokens.previous, name) || !ccl_span_is(tokens.token, "{"))
            continue;
        struct ccl_span members = tokens.rest;

        members.end = MAX(ccl_span_find(members, "}").begin, members.begin);
        if (!ccl_span_find(members, "{").source && !ccl_span_find(members, "typedef").source &&
            !ccl_span_find(members, "using").source)
            return members;
    }
    return ccl_span_between(source, 0, 0);
}

/* "real" from "real *data;" in the definition of a record; else NULL. */
static const char *field_spelling(struct ccl_plan *plan, const struct ccl_type *record, const char *field)
{
    const GPtrArray *sources = plan->subject->analysis->program->sources;

    for (unsigned i = 0; i < sources->len; i++) {
        struct ccl_span first = {0}, type = {0};

        for (struct ccl_tokens tokens = {.rest = members_of(sources->pdata[i], record->name)};
             ccl_tokens_next(&tokens);) {
            if (ccl_span_is(tokens.token, field))
                return type.source ? ccl_plan_text(plan, type) : NULL;
            if (ccl_span_is(tokens.token, ";"))
                first.source = type.source = NULL;
            else if (!first.source)
                first = tokens.token;
            else if (ccl_span_is(tokens.token, "*") && ccl_span_equal(tokens.previous, first))
                type = first;
        }
    }
    return NULL;
}

/* An element of what "name" points to or holds, if it has the wanted type; else NULL. */
static const char *first_element(struct ccl_plan *plan, const char *name, const struct ccl_type *type,
                                 const struct ccl_type *wanted)
{
    if (type == wanted)
        return name;
    return type->element ? first_element(plan, ccl_plan_printf(plan, "%s[0]", name), type->element, wanted)
                         : NULL;
}

/* The type of an element of "name", which has to mean the same throughout the kernel; or NULL. */
static const char *deduced_type(struct ccl_plan *plan, const char *name, const struct ccl_type *type,
                                const struct ccl_type *wanted)
{
    const char *element = first_element(plan, name, type, wanted);

    /* The sign takes off const and the reference, but it also widens a narrow integer. */
    return element && (wanted->kind == CCL_TYPE_INT || wanted->kind == CCL_TYPE_REAL) &&
                   wanted->size_bytes >= 4
               ? ccl_plan_printf(plan, "decltype(+%s)", element)
               : NULL;
}

/* For an array that is a variable, or is passed in a parameter or a part of one. */
static const char *declared_type(struct ccl_plan *plan, ccl_value array, const struct ccl_type *wanted)
{
    const struct ccl_variable *const *parameter = plan->behaviour->kernel->parameters,
                                     *variable = array->owner;
    unsigned leaf;

    if (!g_ptr_array_find(plan->behaviour->parameters, array, &leaf))
        return variable && !ccl_plan_declares(plan, variable->name) &&
                       ccl_span_find(plan->body->span, variable->name).source
                   ? deduced_type(plan, variable->name, variable->type, wanted)
                   : NULL;
    for (; leaf >= (*parameter)->type->n_leaves; parameter++)
        leaf -= (*parameter)->type->n_leaves;
    const struct ccl_leaf *part = &(*parameter)->type->leaves[leaf];
    const char *spelling = *part->path == '.' && part->type->element == wanted && !part->type->points_to_const
                               ? field_spelling(plan, (*parameter)->type, part->path + 1)
                               : NULL;

    return spelling && g_str_equal(plan->behaviour->kernel->name, plan->behaviour->kernel->display_name)
               ? spelling
               : deduced_type(plan, ccl_plan_printf(plan, "%s%s", (*parameter)->name, part->path), part->type,
                              wanted);
}

const char *ccl_plan_element_type(struct ccl_plan *plan, const struct ccl_access *access)
{
    if (may_need_constructing(plan, access->type))
        return NULL;
    ccl_value array = ccl_value_array(access->address);
    const struct ccl_variable *parameter = array ? ccl_subject_parameter(plan->behaviour, array) : NULL;
    const char *spelling =
        parameter && parameter->type->element == access->type ? pointee_spelling(plan, parameter) : NULL;
    const struct ccl_function *kernel = plan->behaviour->kernel;

    /* A typedef or a template argument may bring a const that the text does not show. */
    if (spelling && (!parameter->type->points_to_const || ccl_span_find(parameter->span, "const").source))
        return spelling;
    if (!spelling && g_str_equal(kernel->name, kernel->display_name) &&
        (ccl_type_is_aggregate(access->type) || !has_alias(plan, access->type)))
        return access->type->name;
    return array ? declared_type(plan, array, access->type) : NULL;
}
