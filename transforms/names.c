/* New names that collide with nothing, and the helper functions that rewrites put above a kernel. */
#include "transforms/steps/code.h"

enum reach { MACRO_NAMES, MACRO_TEXT, ALL_TEXT };

static bool is_in_source(const struct ccl_source *source, const char *name, enum reach reach)
{
    bool is_in_macro = false;

    for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(source)}; ccl_tokens_next(&tokens);) {
        bool is_macro_name = ccl_tokens_in_directive(&tokens) && ccl_span_is(tokens.previous, "define");

        is_in_macro = is_macro_name ||
                      (is_in_macro && ccl_tokens_in_directive(&tokens) && !ccl_span_is(tokens.token, "#"));
        if (ccl_span_is(tokens.token, name) &&
            (reach == ALL_TEXT || is_macro_name || (reach == MACRO_TEXT && is_in_macro)))
            return true;
    }
    return false;
}

static bool is_in_program(const struct ccl_plan *plan, const char *name, enum reach reach)
{
    const GPtrArray *sources = plan->subject->analysis->program->sources,
                    *macros = plan->subject->permissions->macros;

    for (unsigned i = 0; macros && i < macros->len; i++) {
        const char *macro = (const char *)macros->pdata[i] + strlen("-D");

        if (g_str_has_prefix(macro, name) && strchr("=(", macro[strlen(name)]))
            return true;
    }
    for (unsigned i = 0; i < sources->len; i++) {
        const struct ccl_source *source = sources->pdata[i];

        if (strstr(source->text, name) && is_in_source(source, name, reach))
            return true;
    }
    return false;
}

static gboolean is_same_text(G_GNUC_UNUSED gpointer key, gpointer value, gpointer name)
{
    return g_str_equal(value, name);
}

static const char *fresh_name(struct ccl_plan *plan, const char *wanted, enum reach reach)
{
    const char *name = wanted;

    for (int n = 2; is_in_program(plan, name, reach) ||
                    (reach == MACRO_TEXT && (ccl_span_find(plan->subject->span, name).source ||
                                             g_hash_table_find(plan->names, is_same_text, (gpointer)name)));
         n++)
        name = ccl_plan_printf(plan, "%s%d", wanted, n);
    return name;
}

const char *ccl_plan_name(struct ccl_plan *plan, const char *wanted)
{
    if (!g_hash_table_contains(plan->names, wanted))
        g_hash_table_insert(plan->names, (gpointer)wanted, (gpointer)fresh_name(plan, wanted, MACRO_TEXT));
    return g_hash_table_lookup(plan->names, wanted);
}

const char *ccl_plan_global_name(struct ccl_plan *plan, const char *wanted)
{
    return fresh_name(plan, wanted, ALL_TEXT);
}

const char *ccl_plan_word(struct ccl_plan *plan, const char *wanted)
{
    return fresh_name(plan, wanted, MACRO_NAMES);
}

const char *ccl_plan_stem(struct ccl_plan *plan, const struct ccl_access *access)
{
    const char *dot = strrchr(access->array, '.');

    return g_strcanon((char *)ccl_plan_printf(plan, "%s", dot ? dot + 1 : access->array),
                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static bool is_template_parameter(const struct ccl_function *function, const char *name)
{
    bool is_in_head = false, is_found = false;

    for (struct ccl_tokens tokens = {.rest = ccl_span_between(function->name_span.source, 0,
                                                              function->name_span.begin)};
         tokens.rest.source && ccl_tokens_next(&tokens);) {
        is_in_head = ccl_span_is(tokens.token, "template") ||
                     (is_in_head && !strchr(";{(", tokens.token.source->text[tokens.token.begin]));
        is_found = !strchr(";{}", tokens.token.source->text[tokens.token.begin]) &&
                   (is_found || (is_in_head && ccl_span_is(tokens.token, name)));
    }
    return is_found;
}

bool ccl_plan_undefines(const struct ccl_plan *plan, const char *name)
{
    const GPtrArray *sources = plan->subject->analysis->program->sources;

    for (unsigned i = 0; i < sources->len; i++)
        for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(sources->pdata[i])};
             ccl_tokens_next(&tokens);)
            if (ccl_span_is(tokens.previous, "undef") && ccl_span_is(tokens.token, name))
                return true;
    return false;
}

bool ccl_plan_declares(const struct ccl_plan *plan, const char *name)
{
    return ccl_function_declares(plan->behaviour->kernel, name);
}

bool ccl_function_declares(const struct ccl_function *function, const char *name)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(function->body);
    bool is_declared = is_template_parameter(function, name);

    for (unsigned i = 0; i < function->n_parameters; i++)
        is_declared |= g_str_equal(function->parameters[i]->name, name);
    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_variable *variable = ((const struct ccl_stmt *)stmts->pdata[i])->variable;

        is_declared |= variable && g_str_equal(variable->name, name);
    }
    return is_declared;
}

static const char *expand(struct ccl_plan *plan, const char *name, const char *text)
{
    g_autoptr(GString) out = g_string_new("");

    for (const char *c = text; *c; c++) {
        size_t length = *c == '$' ? strspn(c + 1, G_CSET_a_2_z G_CSET_A_2_Z "_") : 0;

        if (*c == '\t')
            g_string_append(out, ccl_code_unit(plan));
        else if (*c != '$')
            g_string_append_c(out, *c);
        else
            g_string_append(
                out, length ? fresh_name(plan, ccl_plan_printf(plan, "%.*s", (int)length, c + 1), MACRO_NAMES)
                            : name);
        c += *c == '$' ? MAX(length, 1) : 0;
    }
    return ccl_plan_printf(plan, "%s", out->str);
}

/* The start of the line after the last declaration or directive before a function, and so above its comment.
 * A template cannot stand inside extern "C", so it goes above such a block. */
static unsigned place_above(struct ccl_span function)
{
    unsigned place = 0, place_outside = 0, depth = 0, linkage_depth = 0;

    for (struct ccl_tokens tokens = {.rest = ccl_span_between(function.source, 0, function.begin)};
         ccl_tokens_next(&tokens);) {
        char c = function.source->text[tokens.token.begin];
        bool is_code = !ccl_tokens_in_directive(&tokens);

        depth += is_code && c == '{';
        if (is_code && c == '{' && !linkage_depth && ccl_span_is(tokens.previous, "\"C\""))
            linkage_depth = depth;
        if (is_code && c == '}' && depth-- == linkage_depth)
            linkage_depth = 0;
        if (!is_code || strchr(";{}", c))
            place = is_code ? ccl_span_of_statement(tokens.token).end : tokens.directive_end;
        if (!linkage_depth && (is_code || !depth || place_outside == 0))
            place_outside = place;
    }
    place = linkage_depth ? place_outside : place;
    place += place == 0 && g_str_has_prefix(function.source->text, "\xef\xbb\xbf") ? 3 : 0;
    for (const char *c = function.source->text + place; g_ascii_isspace(*c); c++)
        place = *c == '\n' ? c + 1 - function.source->text : place;
    return place;
}

static bool follows(struct ccl_span place, unsigned offset, bool must_share_scope)
{
    int depth = 0, n_conditions = 0;

    for (struct ccl_tokens tokens = {.rest = ccl_span_between(place.source, offset, place.begin)};
         ccl_tokens_next(&tokens);) {
        const char *text = place.source->text + tokens.token.begin;
        bool is_directive = ccl_span_is(tokens.previous, "#");

        depth += (*text == '{') - (*text == '}');
        n_conditions += is_directive ? g_str_has_prefix(text, "if") - g_str_has_prefix(text, "endif") : 0;
        if ((must_share_scope && depth < 0) || n_conditions < 0 ||
            (is_directive && !n_conditions && g_str_has_prefix(text, "el")))
            return false;
    }
    return true;
}

bool ccl_span_sees(struct ccl_span place, unsigned offset)
{
    return follows(place, offset, true);
}

bool ccl_span_is_built_with(struct ccl_span place, unsigned offset)
{
    return follows(place, offset, false);
}

static bool is_above_kernel(struct ccl_plan *plan, const char *definition)
{
    struct ccl_span kernel = plan->subject->span;
    g_autoptr(GString) returns = g_string_new(definition);

    g_string_replace(returns, "\n", "\r\n", 0);
    const char *found = g_strrstr_len(kernel.source->text, kernel.begin, definition);

    found = found ? found : g_strrstr_len(kernel.source->text, kernel.begin, returns->str);
    return found && ccl_span_sees(kernel, found - kernel.source->text);
}

void ccl_plan_insert_above(struct ccl_plan *plan, struct ccl_span function, const char *lines)
{
    const struct ccl_source *source = function.source;
    unsigned place = place_above(function);
    bool starts_line = place <= 3 || source->text[place - 1] == '\n';

    ccl_edits_insert(plan->edits, source, place,
                     ccl_plan_printf(plan, "%s%s\n", starts_line ? "" : "\n", lines));
}

const char *ccl_plan_helper(struct ccl_plan *plan, const char *wanted, const char *text)
{
    const struct ccl_source *source = plan->subject->span.source;
    const char *key = ccl_plan_printf(plan, "%s()", wanted), *name = g_hash_table_lookup(plan->names, key);
    g_autofree char *file = g_path_get_basename(source->path);

    if (name)
        return name;
    if (!g_str_has_suffix(file, ".cu")) { /* two headers may meet in one file */
        file[strcspn(file, ".")] = '\0';
        wanted = ccl_plan_printf(plan, "%s_%s", wanted,
                                 g_strcanon(file, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'));
    }
    name = wanted;
    for (int n = 2; is_in_program(plan, name, ALL_TEXT) && !is_above_kernel(plan, expand(plan, name, text));
         n++)
        name = ccl_plan_printf(plan, "%s%d", wanted, n);
    if (!is_in_program(plan, name, ALL_TEXT))
        ccl_plan_insert_above(plan, plan->subject->span, expand(plan, name, text));
    g_hash_table_insert(plan->names, (gpointer)key, (gpointer)name);
    return name;
}
