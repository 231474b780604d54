#include "verifier/verify/coverage.h"
#include "verifier/verify/text.h"

/* A line has few distinct columns, so the store in "if (rare) a[i] = 0;" is told from its test by its action.
 */
struct place {
    struct ccl_emu_location location;
    uintptr_t action;
    bool is_executed;
    bool is_in_loop_head, starts_line;
};

struct side {
    GHashTable *places; /* a set of struct place */
    const struct ccl_kernel *kernel;
    struct ccl_verify_lines helpers;
};

struct ccl_coverage {
    struct side sides[CCL_N_SIDES];
};

static guint hash_place(gconstpointer data)
{
    const struct place *place = data;

    return place->location.line * 131 + place->location.column;
}

static gboolean equal_places(gconstpointer a, gconstpointer b)
{
    const struct place *x = a, *y = b;

    return ccl_emu_location_equal(x->location, y->location) && x->action == y->action;
}

struct ccl_coverage *ccl_coverage_new(struct ccl_verify_lines helpers)
{
    struct ccl_coverage *coverage = g_new0(struct ccl_coverage, 1);

    for (int side = 0; side < CCL_N_SIDES; side++)
        coverage->sides[side].places = g_hash_table_new_full(hash_place, equal_places, g_free, NULL);
    coverage->sides[CCL_NEW].helpers = helpers;
    return coverage;
}

void ccl_coverage_free(struct ccl_coverage *coverage)
{
    for (int side = 0; side < CCL_N_SIDES; side++)
        g_hash_table_unref(coverage->sides[side].places);
    g_free(coverage);
}

static bool is_in_helper(const struct side *side, struct ccl_emu_location location)
{
    return location.line >= side->helpers.first && location.line < side->helpers.end &&
           g_str_equal(location.file, side->helpers.path);
}

/* The call of a helper still has to run. */
static void add_place(struct ccl_emu_location location, struct ccl_emu_location origin, uintptr_t action,
                      bool is_executed, void *data)
{
    const struct side *side = data;
    struct place place = {location, origin.line && is_in_helper(side, origin) ? 0 : action, is_executed,
                          false, false},
                 *known = g_hash_table_lookup(side->places, &place);

    if (known)
        known->is_executed |= is_executed;
    else if (location.line && !is_in_helper(side, location))
        g_hash_table_add(side->places, g_memdup2(&place, sizeof place));
}

void ccl_coverage_add(struct ccl_coverage *coverage, int side, const struct ccl_kernel *kernel,
                      const struct ccl_emu_run *run)
{
    coverage->sides[side].kernel = kernel;
    ccl_emu_run_visit_places(run, add_place, &coverage->sides[side]);
}

struct growth {
    GHashTable *places;
    bool is_found;
};

static void note_growth(struct ccl_emu_location location, G_GNUC_UNUSED struct ccl_emu_location origin,
                        uintptr_t action, bool is_executed, void *data)
{
    struct growth *growth = data;
    const struct place *known =
        g_hash_table_lookup(growth->places, &(struct place){.location = location, .action = action});

    growth->is_found |= is_executed && known && !known->is_executed;
}

bool ccl_coverage_would_grow(const struct ccl_coverage *coverage, const struct ccl_emu_run *run)
{
    struct growth growth = {coverage->sides[CCL_NEW].places, false};

    ccl_emu_run_visit_places(run, note_growth, &growth);
    return growth.is_found;
}

/* A line without comments and spaces, interned. */
static const char *bare_line(const struct ccl_source *source, const char *plain, unsigned line)
{
    struct ccl_span span = ccl_source_line(source, MIN(line, source->n_lines));
    g_autoptr(GString) text = g_string_new("");

    for (const char *c = plain + span.begin; c < plain + span.end; c++)
        if (!g_ascii_isspace(*c))
            g_string_append_c(text, *c);
    return g_intern_string(text->str);
}

/* The compiler makes several copies of a loop's step, and may use only one. */
static bool is_in_loop_head(const struct ccl_source *source, const char *code,
                            struct ccl_emu_location location)
{
    struct ccl_span line = ccl_source_line(source, MIN(location.line, source->n_lines));
    g_autofree char *before =
        g_strndup(code + line.begin, MIN(MAX(location.column, 1) - 1, line.end - line.begin));

    return g_regex_match_simple("\\bfor\\s*\\((?:[^()]|(\\((?:[^()]|(?1))*\\)))*$", before, G_REGEX_RAW, 0);
}

/* Map each place to the text of its line. Those in library headers are left out. */
static GHashTable *lines_of(const struct side *side)
{
    const GPtrArray *sources = side->kernel->version->program->sources;
    g_autoptr(GList) places = g_hash_table_get_keys(side->places);
    GHashTable *lines = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < sources->len; i++) {
        const struct ccl_source *source = sources->pdata[i];
        struct ccl_text text = ccl_text_scan(source);

        for (const GList *entry = places; entry; entry = entry->next) {
            struct place *place = entry->data;

            if (!g_str_equal(place->location.file, source->path))
                continue;
            place->starts_line =
                strspn(text.code + ccl_source_line(source, MIN(place->location.line, source->n_lines)).begin,
                       " \t") +
                    1 ==
                place->location.column;
            place->is_in_loop_head = is_in_loop_head(source, text.code, place->location);
            g_hash_table_insert(lines, place, (gpointer)bare_line(source, text.plain, place->location.line));
        }
        ccl_text_clear(&text);
    }
    return lines;
}

/* The entry's instructions, without what depends on where they stand. */
static char *bare_code(const struct ccl_kernel *kernel)
{
    const struct ccl_build *build = &kernel->builds[CCL_BUILD_EXACT];
    g_autofree char *head = g_strconcat(".entry ", build->entry->name, "(", NULL);
    g_autoptr(GRegex) noise = g_regex_new("\\s*\\.loc\\s.*|BB\\d+", G_REGEX_RAW, 0, NULL);
    const char *begin = strstr(build->module->ptx, head), *end = begin ? strstr(begin, "\n}\n") : NULL;

    return end ? g_regex_replace_literal(noise, begin, end - begin, 0, "", 0, NULL) : g_strdup("");
}

static GHashTable *texts_of(GHashTable *lines)
{
    g_autoptr(GList) texts = g_hash_table_get_values(lines);
    GHashTable *set = g_hash_table_new(NULL, NULL);

    for (const GList *text = texts; text; text = text->next)
        g_hash_table_add(set, text->data);
    return set;
}

/* With the same lines but other instructions, a macro or a constant has changed, and any line may be
 * affected. */
static bool has_hidden_change(const struct ccl_coverage *coverage, GHashTable *texts, GHashTable *other_texts)
{
    g_autofree char *old = bare_code(coverage->sides[CCL_OLD].kernel),
                    *new = bare_code(coverage->sides[CCL_NEW].kernel);
    g_autoptr(GList) list = g_hash_table_get_keys(texts);

    for (const GList *text = list; text; text = text->next)
        if (!g_hash_table_contains(other_texts, text->data))
            return false;
    return g_hash_table_size(texts) == g_hash_table_size(other_texts) && !g_str_equal(old, new);
}

/* Beside code that ran, these are the compiler's own: a jump out of an unrolled loop, or the table lookups
 * with which the sine and its kin reduce a huge argument. Nor need an assertion fail. */
static bool is_compilers_detour(const struct place *place, const GList *places, const char *line)
{
    bool is_beside_executed = false;

    for (const GList *entry = places; entry; entry = entry->next)
        is_beside_executed |=
            ((const struct place *)entry->data)->is_executed &&
            ccl_emu_location_equal(((const struct place *)entry->data)->location, place->location);
    return g_str_has_prefix(line, "assert(") ||
           (is_beside_executed &&
            (!place->action || g_regex_match_simple("\\b(sin|cos|tan|sincos)f?\\(", line, G_REGEX_RAW, 0)));
}

struct ccl_emu_location ccl_coverage_first_missed(const struct ccl_coverage *coverage, int side)
{
    g_autoptr(GHashTable) lines = lines_of(&coverage->sides[side]),
                          other_lines = lines_of(&coverage->sides[!side]);
    g_autoptr(GHashTable) texts = texts_of(lines), other_texts = texts_of(other_lines);
    g_autoptr(GList) places = g_hash_table_get_keys(lines);
    bool is_all_changed = has_hidden_change(coverage, texts, other_texts);
    g_autoptr(GHashTable) run_texts = g_hash_table_new(NULL, NULL);
    struct ccl_emu_location first = {0};

    /* The head of a loop that stands alike in two branches needs to run in only one. */
    for (const GList *entry = places; entry; entry = entry->next)
        if (((const struct place *)entry->data)->is_executed &&
            g_str_has_prefix(g_hash_table_lookup(lines, entry->data), "for("))
            g_hash_table_add(run_texts, g_hash_table_lookup(lines, entry->data));

    for (const GList *entry = places; entry; entry = entry->next) {
        const struct place *place = entry->data;
        bool is_changed =
            is_all_changed || !g_hash_table_contains(other_texts, g_hash_table_lookup(lines, place));

        if (is_changed && !place->is_executed &&
            !is_compilers_detour(place, places, g_hash_table_lookup(lines, place)) &&
            (place->action || !(place->is_in_loop_head ||
                                (place->starts_line &&
                                 g_hash_table_contains(run_texts, g_hash_table_lookup(lines, place))))) &&
            (!first.file || place->location.line < first.line ||
             (place->location.line == first.line && place->location.column < first.column)))
            first = place->location;
    }
    return first;
}
