/* Need goes by name, so every overload and specialization of what a kernel uses is kept with it. */
#include "verifier/verify/excerpt.h"
#include "analyzer/model/outline.h"
#include "verifier/verify/text.h"

/* Headers that take long to compile, and the names without which a kernel has no use for them. */
static const struct heavy_header {
    const char *header, *names;
} heavy_headers[] = {
    {"<(cublas|cudnn|cusparse|cusolver|cufft)\\w*\\.h>", "half|bfloat|^cu[A-Z]|^(cublas|cudnn|cufft|CUBLAS)"},
    {"<cuda_(fp16|bf16)\\.h>", "half|bfloat|^__h"},
    {"<cooperative_groups", "^cooperative_groups$"},
    {"<thrust/", "^thrust$"},
    {"<cub/", "^cub$"},
    {"<((io|[fs])stream|iomanip|string|vector|(unordered_)?(map|set)|chrono|random|memory|thread|algorithm)>",
     "^std$"},
};

struct file {
    const struct ccl_source *source;
    struct ccl_text text;
    char *kept; /* blank, until parts are copied in */
    bool has_declarations;
};

struct excerpt {
    const struct ccl_program *program;
    enum ccl_excerpt_extent extent;
    GHashTable *files;   /* source -> struct file */
    GHashTable *macros;  /* interned name -> GString: all its definitions */
    GHashTable *names;   /* those that the kept code mentions, interned */
    GHashTable *kernels; /* the names of those asked for */
    GHashTable *kept;    /* declarations */
};

static void mention(struct excerpt *excerpt, const char *text, unsigned at, unsigned end)
{
    for (const char *word; (word = ccl_text_next_word(text, &at, end));) {
        const GString *macro = g_hash_table_lookup(excerpt->macros, word);

        if (g_hash_table_add(excerpt->names, (gpointer)word) && macro)
            mention(excerpt, macro->str, 0, macro->len);
    }
}

static void add_macro(struct excerpt *excerpt, const char *text, unsigned at, unsigned end)
{
    const char *name = ccl_text_next_word(text, &at, end);
    GString *definitions = g_hash_table_lookup(excerpt->macros, name);

    if (!definitions)
        g_hash_table_insert(excerpt->macros, (gpointer)name, definitions = g_string_new(""));
    g_string_append_len(g_string_append_c(definitions, ' '), text + at, end - at);
}

static void add_file(struct excerpt *excerpt, const struct ccl_source *source)
{
    struct file file = {source, ccl_text_scan(source), g_memdup2(source->text, source->n_bytes + 1), false};

    ccl_text_blank(file.kept, 0, source->n_bytes);
    for (unsigned i = 0; i < file.text.directives->len; i++) {
        struct ccl_range_of_text range = g_array_index(file.text.directives, struct ccl_range_of_text, i);

        if (g_strcmp0(ccl_text_next_word(file.text.plain, &range.begin, range.end), "define") == 0)
            add_macro(excerpt, file.text.plain, range.begin, range.end);
    }
    g_hash_table_insert(excerpt->files, (gpointer)source, g_memdup2(&file, sizeof file));
}

static void free_file(gpointer data)
{
    struct file *file = data;

    ccl_text_clear(&file->text);
    g_free(file->kept);
    g_free(file);
}

static void copy(struct file *file, unsigned begin, unsigned end)
{
    memcpy(file->kept + begin, file->text.plain + begin, MIN(end, file->source->n_bytes) - begin);
}

/* A declaration's range leaves out its semicolon, and sometimes its attributes. */
static struct ccl_range_of_text full_range(const struct file *file, const struct ccl_declaration *declaration)
{
    const char *code = file->text.code;
    struct ccl_range_of_text range = {declaration->span.begin, declaration->span.end};
    unsigned n_to_stop = strcspn(code + range.end, ";{}");

    while (range.begin && !strchr(";{}\n", code[range.begin - 1]))
        range.begin--;
    if (code[range.end + n_to_stop] == ';' &&
        !(declaration->is_function && memchr(code + range.end, '\n', n_to_stop)) &&
        !(declaration->is_function && range.end && code[range.end - 1] == '}'))
        range.end += n_to_stop + 1;
    return range;
}

static bool is_among(const struct ccl_declaration *declaration, GHashTable *names)
{
    for (unsigned i = 0; i < declaration->n_names; i++)
        if (g_hash_table_contains(names, g_intern_string(declaration->names[i])))
            return true;
    return false;
}

static bool is_needed(const struct excerpt *excerpt, const struct ccl_declaration *declaration)
{
    if (declaration->kind == CCL_DECLARATION_KERNEL)
        return is_among(declaration, excerpt->kernels);
    if (declaration->kind == CCL_DECLARATION_AMBIENT)
        return !declaration->has_error;
    return declaration->kind == CCL_DECLARATION_NAMED &&
           (is_among(declaration, excerpt->names) ||
            (excerpt->extent == CCL_EXCERPT_DEVICE && !declaration->has_error));
}

static void keep(struct excerpt *excerpt, const struct ccl_declaration *declaration)
{
    struct file *file = g_hash_table_lookup(excerpt->files, declaration->span.source);
    struct ccl_range_of_text range = full_range(file, declaration);
    g_autofree char *text = g_strndup(file->text.code + range.begin, range.end - range.begin);

    copy(file, range.begin, range.end);
    if (!g_regex_match_simple("^\\s*using\\s+namespace\\s+std\\s*;", text, G_REGEX_RAW, 0))
        mention(excerpt, file->text.code, range.begin, range.end);
}

static void keep_needed(struct excerpt *excerpt)
{
    const GPtrArray *outline = excerpt->program->outline;

    for (unsigned n_before = UINT_MAX; n_before != g_hash_table_size(excerpt->kept);) {
        n_before = g_hash_table_size(excerpt->kept);
        for (unsigned i = outline->len; i-- > 0;)
            if (is_needed(excerpt, outline->pdata[i]) && g_hash_table_add(excerpt->kept, outline->pdata[i]))
                keep(excerpt, outline->pdata[i]);
    }
}

/* Where a macro opens or closes the scope, its line is kept. */
static void keep_braces(struct file *file, struct ccl_span span)
{
    const char *code = file->text.code;
    unsigned last = span.end - (span.end > span.begin);

    copy(file, span.begin, span.begin + strcspn(code + span.begin, span.is_macro_use ? "{\n" : "{") + 1);
    while (code[span.end - 1] != '}' && last > span.begin && code[last - 1] != '\n')
        last--;
    copy(file, last, span.end);
}

static void finish_declaration(struct excerpt *excerpt, const struct ccl_declaration *declaration)
{
    struct ccl_span span = declaration->span;
    struct file *file = g_hash_table_lookup(excerpt->files, span.source);

    file->has_declarations |= declaration->kind != CCL_DECLARATION_MISSING_HEADER;
    if (declaration->kind == CCL_DECLARATION_SCOPE && span.end > span.begin)
        keep_braces(file, span);
    if (declaration->kind == CCL_DECLARATION_HOST_BODY && file->kept[span.begin] == '{') {
        ccl_text_blank(file->kept, span.begin, span.end);
        file->kept[span.begin] = ';';
    }
}

static bool is_any_mentioned(const struct excerpt *excerpt, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    GHashTableIter iterator;
    gpointer name;

    for (g_hash_table_iter_init(&iterator, excerpt->names); g_hash_table_iter_next(&iterator, &name, NULL);)
        if (g_regex_match(regex, name, 0, NULL))
            return true;
    return false;
}

static bool is_unused_header(const struct excerpt *excerpt, const char *directive)
{
    for (size_t i = 0; excerpt->extent == CCL_EXCERPT_NAMED && i < G_N_ELEMENTS(heavy_headers); i++)
        if (g_regex_match_simple(heavy_headers[i].header, directive, G_REGEX_RAW, 0))
            return !is_any_mentioned(excerpt, heavy_headers[i].names);
    return false;
}

/* Whether a directive names a missing header, or stands in a function that is left out. */
static bool is_dropped(const struct excerpt *excerpt, struct ccl_span directive)
{
    const GPtrArray *outline = excerpt->program->outline;

    for (unsigned i = 0; i < outline->len; i++) {
        const struct ccl_declaration *declaration = outline->pdata[i];
        bool is_left_out = excerpt->extent != CCL_EXCERPT_WHOLE && declaration->is_function &&
                           !g_hash_table_contains(excerpt->kept, declaration);

        if (declaration->kind == CCL_DECLARATION_MISSING_HEADER &&
            ccl_span_contains(directive, declaration->span))
            return true;
        if (is_left_out && ccl_span_contains(declaration->span, directive))
            return true;
    }
    return false;
}

static void settle_directive(const struct excerpt *excerpt, struct file *file, struct ccl_range_of_text range)
{
    g_autofree char *text = g_strndup(file->text.plain + range.begin, range.end - range.begin);
    unsigned at = 0;
    const char *name = ccl_text_next_word(text, &at, range.end - range.begin);
    bool is_include = g_strcmp0(name, "include") == 0;

    memcpy(file->kept + range.begin, file->source->text + range.begin, range.end - range.begin);
    if ((is_include && is_unused_header(excerpt, text)) ||
        ((is_include || g_strcmp0(name, "pragma") == 0) &&
         is_dropped(excerpt, (struct ccl_span){file->source, range.begin, range.end, false})))
        ccl_text_blank(file->kept, range.begin, range.end);
}

/* A file with no declarations of its own may be a fragment of one, and stays whole. */
static char *finish_file(const struct excerpt *excerpt, struct file *file)
{
    if (!file->has_declarations || excerpt->extent == CCL_EXCERPT_WHOLE)
        copy(file, 0, file->source->n_bytes);
    for (unsigned i = 0; i < file->text.directives->len; i++)
        settle_directive(excerpt, file, g_array_index(file->text.directives, struct ccl_range_of_text, i));
    return g_steal_pointer(&file->kept);
}

static void free_string(gpointer string)
{
    g_string_free(string, TRUE);
}

GPtrArray *ccl_excerpt(const struct ccl_program *program, const GPtrArray *kernels,
                       enum ccl_excerpt_extent extent)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, free_file);
    g_autoptr(GHashTable) macros = g_hash_table_new_full(NULL, NULL, NULL, free_string);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL), kept = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    struct excerpt excerpt = {program, extent, files, macros, names, wanted, kept};
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);

    for (unsigned i = 0; i < program->sources->len; i++)
        add_file(&excerpt, program->sources->pdata[i]);
    for (unsigned i = 0; i < kernels->len; i++) {
        const struct ccl_function *kernel = kernels->pdata[i];

        g_hash_table_add(wanted, (gpointer)g_intern_string(kernel->name));
        mention(&excerpt, kernel->address, 0, strlen(kernel->address));
    }
    keep_needed(&excerpt);
    for (unsigned i = 0; i < program->outline->len; i++)
        finish_declaration(&excerpt, program->outline->pdata[i]);
    for (unsigned i = 0; i < program->sources->len; i++)
        g_ptr_array_add(texts, finish_file(&excerpt, g_hash_table_lookup(files, program->sources->pdata[i])));
    return texts;
}
