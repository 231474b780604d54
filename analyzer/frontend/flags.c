#include "analyzer/frontend/flags.h"
#include <stdlib.h>
#include "analyzer/frontend/toolkit.h"

enum { MAX_OPTIONS_FILE_DEPTH = 8 };

enum meaning { INCLUDE, SYSTEM, FORCED, DEFINE, UNDEFINE, STANDARD, ARCH, OPTIONS_FILE, HOST_FLAGS, IGNORED };

/* Each takes a value: as the next word, after "=", or, where "joins" is set, directly. */
static const struct option {
    const char *name;
    enum meaning meaning;
    bool joins;
} options[] = {
    {"-I", INCLUDE, true},
    {"--include-path", INCLUDE, false},
    {"-iquote", INCLUDE, true},
    {"-isystem", SYSTEM, true},
    {"-idirafter", SYSTEM, true},
    {"--system-include", SYSTEM, false},
    {"-include", FORCED, false},
    {"--pre-include", FORCED, false},
    {"-D", DEFINE, true},
    {"--define-macro", DEFINE, false},
    {"-U", UNDEFINE, true},
    {"--undefine-macro", UNDEFINE, false},
    {"-std", STANDARD, false},
    {"--std", STANDARD, false},
    {"-arch", ARCH, false},
    {"--gpu-architecture", ARCH, false},
    {"-gencode", ARCH, false},
    {"--generate-code", ARCH, false},
    {"--cuda-gpu-arch", ARCH, false},
    {"--offload-arch", ARCH, false},
    {"-optf", OPTIONS_FILE, false},
    {"--options-file", OPTIONS_FILE, false},
    {"@", OPTIONS_FILE, true},
    {"-Xcompiler", HOST_FLAGS, false},
    {"--compiler-options", HOST_FLAGS, false},
    {"-Xptxas", IGNORED, false},
    {"-Xlinker", IGNORED, false},
    {"-Xcudafe", IGNORED, false},
};

struct reader {
    struct ccl_flags *flags;
    const char *folder;
    GError **error;
    int depth;
};

static bool add_words(struct reader reader, char *const *words);

struct ccl_flags *ccl_flags_new(void)
{
    struct ccl_flags *flags = g_new0(struct ccl_flags, 1);

    flags->include_folders = g_ptr_array_new_with_free_func(g_free);
    flags->system_folders = g_ptr_array_new_with_free_func(g_free);
    flags->forced_includes = g_ptr_array_new_with_free_func(g_free);
    flags->macros = g_ptr_array_new_with_free_func(g_free);
    flags->code_options = g_ptr_array_new_with_free_func(g_free);
    return flags;
}

void ccl_flags_free(struct ccl_flags *flags)
{
    if (!flags)
        return;
    g_ptr_array_unref(flags->include_folders);
    g_ptr_array_unref(flags->system_folders);
    g_ptr_array_unref(flags->forced_includes);
    g_ptr_array_unref(flags->macros);
    g_ptr_array_unref(flags->code_options);
    g_free(flags);
}

int ccl_flags_parse_arch(const char *text)
{
    const char *underscore = strchr(text, '_');

    return underscore ? (int)CLAMP(strtol(underscore + 1, NULL, 10), 0, 999) : 0;
}

/* nvcc takes lists with commas. A toolkit's own folders are left to the one that we parse with. */
static void add_folders(struct reader reader, GPtrArray *folders, const char *list)
{
    g_autofree char *whole = g_canonicalize_filename(list, reader.folder);
    g_auto(GStrv) names = g_strsplit(list, ",", g_file_test(whole, G_FILE_TEST_IS_DIR) ? 1 : -1);

    for (char **name = names; *name; name++) {
        g_autofree char *folder = g_canonicalize_filename(*name, reader.folder);
        g_autofree char *parent = g_path_get_dirname(folder);

        if (!ccl_toolkit_is_include_folder(g_str_has_suffix(folder, "/cccl") ? parent : folder))
            g_ptr_array_add(folders, g_steal_pointer(&folder));
    }
}

static bool add_options_file(struct reader reader, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, reader.folder);
    g_autofree char *text = NULL;
    g_auto(GStrv) words = NULL;

    if (reader.depth++ == MAX_OPTIONS_FILE_DEPTH) {
        g_set_error(reader.error, G_FILE_ERROR, G_FILE_ERROR_LOOP, "the options file %s includes itself",
                    path);
        return false;
    }
    if (!g_file_get_contents(path, &text, NULL, reader.error))
        return false;
    if (!*g_strstrip(g_strdelimit(text, "\r", ' ')))
        return true;
    return g_shell_parse_argv(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), NULL, &words,
                              reader.error) &&
           add_words(reader, words);
}

static void add_forced_include(struct reader reader, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, reader.folder);

    g_ptr_array_add(reader.flags->forced_includes,
                    g_strdup(g_file_test(path, G_FILE_TEST_EXISTS) ? path : name));
}

/* nvcc takes a list here too. A comma stays if it is escaped, quoted or in parentheses, or no name follows.
 */
static void add_macros(GPtrArray *macros, const char *flag, const char *list)
{
    GString *macro = g_string_new(flag);
    bool is_quoted = false;
    int depth = 0;

    for (const char *c = list; *c; c++) {
        is_quoted ^= *c == '"';
        depth += (*c == '(') - (*c == ')');
        if (*c == ',' && !is_quoted && !depth && (g_ascii_isalpha(c[1]) || c[1] == '_')) {
            g_ptr_array_add(macros, g_strdup(macro->str));
            g_string_assign(macro, flag);
        } else {
            g_string_append_c(macro, *(c += *c == '\\' && c[1] == ','));
        }
    }
    g_ptr_array_add(macros, g_string_free(macro, FALSE));
}

static bool apply(struct reader reader, enum meaning meaning, const char *value)
{
    struct ccl_flags *flags = reader.flags;
    g_auto(GStrv) parts = meaning == HOST_FLAGS ? g_strsplit_set(value, ", ", -1) : NULL;
    int arch = meaning == ARCH ? ccl_flags_parse_arch(value) : 0;

    if (meaning == INCLUDE || meaning == SYSTEM)
        add_folders(reader, meaning == INCLUDE ? flags->include_folders : flags->system_folders, value);
    else if (meaning == FORCED)
        add_forced_include(reader, value);
    else if (meaning == DEFINE || meaning == UNDEFINE)
        add_macros(flags->macros, meaning == DEFINE ? "-D" : "-U", value);
    else if (meaning == STANDARD)
        flags->standard = strstr(value, "++2") ? 20 : 17;
    else if (arch && (!flags->arch || arch < flags->arch))
        flags->arch = arch;
    return meaning == OPTIONS_FILE ? add_options_file(reader, value) : !parts || add_words(reader, parts);
}

/* The option's value if "*word" is this option, having stepped over it; else NULL. */
static const char *match(const struct option *option, char *const **word)
{
    if (!g_str_has_prefix(**word, option->name))
        return NULL;
    const char *rest = **word + strlen(option->name);

    if (!*rest)
        return (*word)[1] ? *++*word : NULL;
    return *rest == '=' ? rest + 1 : option->joins ? rest : NULL;
}

static void note_code_option(struct ccl_flags *flags, char *const *word)
{
    if (g_regex_match_simple("^--?(fmad|ftz|prec-div|prec-sqrt|ccbin|compiler-bindir)$", *word, 0, 0) &&
        word[1])
        g_ptr_array_add(flags->code_options, g_strconcat(*word, "=", word[1], NULL));
    else if (g_regex_match_simple("^--?((fmad|ftz|prec-div|prec-sqrt|ccbin|compiler-bindir)=|use_fast_math$|"
                                  "restrict$|allow-unsupported-compiler$)",
                                  *word, 0, 0))
        g_ptr_array_add(flags->code_options, g_strdup(*word));
}

/* Also after -Xptxas, which may pass it in a list. */
static void note_register_limit(struct ccl_flags *flags, char *const *word)
{
    g_autofree char *pair = g_strjoin(" ", *word, word[1], NULL);
    g_auto(GStrv) parts =
        strstr(pair, "-maxrregcount")
            ? g_regex_split_simple("(?:^|[=, ])--?maxrregcount[=, ](\\d{1,4})\\b", pair, G_REGEX_RAW, 0)
            : NULL;

    if (parts && parts[0] && parts[1])
        flags->max_registers = (int)strtol(parts[1], NULL, 10);
}

static bool add_words(struct reader reader, char *const *words)
{
    for (char *const *word = words; *word; word++) {
        note_code_option(reader.flags, word);
        note_register_limit(reader.flags, word);
        for (const struct option *option = options; option < options + G_N_ELEMENTS(options); option++) {
            const char *value = match(option, &word);

            if (value && !apply(reader, option->meaning, value))
                return false;
            if (value)
                break;
        }
    }
    return true;
}

bool ccl_flags_add(struct ccl_flags *flags, char *const *words, const char *folder, GError **error)
{
    return add_words((struct reader){flags, folder, error, 0}, words);
}
