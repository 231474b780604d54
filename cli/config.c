#include "cli/config.h"
#include "cli/yaml_nodes.h"

enum { VERSION = 1 };

static void check(struct ccl_yaml *yaml, const yaml_node_t *node, GError **error)
{
    if (*error)
        ccl_yaml_fail(yaml, node, "%s", (*error)->message);
    g_clear_error(error);
}

static char **read_words(struct ccl_yaml *yaml, const yaml_node_t *node, bool are_rules)
{
    g_autoptr(GPtrArray) items = ccl_yaml_items(yaml, node);
    char **words = g_new0(char *, items->len + 1);

    for (unsigned i = 0; i < items->len; i++) {
        if (are_rules)
            ccl_yaml_choice(yaml, items->pdata[i], "rule", ccl_rule_names());
        words[i] = g_strdup(ccl_yaml_text(yaml, items->pdata[i]));
    }
    return words;
}

/* Each item is split as a shell would, so "-I include" and a whole line of flags both work. */
static char **read_flags(struct ccl_yaml *yaml, const yaml_node_t *node)
{
    g_auto(GStrv) items = read_words(yaml, node, false);
    g_autofree char *line = g_strjoinv(" ", items);
    GError *error = NULL;
    char **flags = NULL;

    if (*g_strstrip(line))
        g_shell_parse_argv(line, NULL, &flags, &error);
    check(yaml, node, &error);
    return flags;
}

static void append_escaped(GString *regex, const char *text, size_t n_bytes)
{
    for (size_t i = 0; i < n_bytes; i++)
        g_string_append_printf(regex, "\\x%02x", (unsigned char)text[i]);
}

/* As in .gitignore, a pattern with no slash before its end matches at any depth. */
static void append_pattern(GString *regex, const char *folder, const char *pattern)
{
    const char *slash = strchr(pattern, '/');
    g_autofree char *path =
        g_canonicalize_filename(pattern + (slash == pattern && !g_str_has_prefix(pattern, folder)), folder);
    size_t n_shared = 0;

    while (folder[n_shared] && folder[n_shared] == path[n_shared])
        n_shared++;
    append_escaped(regex, path, n_shared);
    if (!slash || !slash[1])
        g_string_append(regex, "(?:/.*)?");
    for (const char *c = path + n_shared; *c; c++) {
        if (g_str_has_prefix(c, "/**/") || g_str_equal(c, "/**"))
            g_string_append(regex, "(?:/.*)?"), c += 2;
        else if (*c == '*' || *c == '?')
            g_string_append(regex, *c == '*' ? "[^/]*" : "[^/]");
        else
            append_escaped(regex, c, 1);
    }
}

static GRegex *read_patterns(struct ccl_yaml *yaml, const yaml_node_t *node, const char *folder)
{
    g_autoptr(GPtrArray) items = ccl_yaml_items(yaml, node);
    g_autoptr(GString) regex = g_string_new("^(?:(?!)");
    GError *error = NULL;

    for (unsigned i = 0; i < items->len; i++) {
        const char *pattern = ccl_yaml_text(yaml, items->pdata[i]);

        if (!*pattern || *pattern == '!' || strpbrk(pattern, "[\\"))
            ccl_yaml_fail(
                yaml, items->pdata[i],
                "a pattern is a path with forward slashes, in which only *, ** and ? stand for other text");
        append_pattern(g_string_append_c(regex, '|'), folder, pattern);
    }
    GRegex *compiled =
        g_regex_new(g_string_append(regex, ")(?:/|$)")->str, G_REGEX_RAW | G_REGEX_DOTALL, 0, &error);

    if (error)
        ccl_yaml_fail(yaml, node, "there are too many patterns; use * or name folders");
    g_clear_error(&error);
    return compiled;
}

static void read_severity(struct ccl_yaml *yaml, const yaml_node_t *key, const yaml_node_t *value,
                          void *severities)
{
    const char *rule = ccl_rule_names()[ccl_yaml_choice(yaml, key, "rule", ccl_rule_names())];

    if (value)
        g_hash_table_insert(severities, (gpointer)rule,
                            GINT_TO_POINTER(ccl_yaml_choice(yaml, value, "severity", ccl_severity_names)));
}

static void read_param(struct ccl_yaml *yaml, const yaml_node_t *key, const yaml_node_t *value, void *hints)
{
    g_autofree char *setting =
        g_strconcat(ccl_yaml_text(yaml, key), "=", value ? ccl_yaml_text(yaml, value) : "", NULL);

    if (!ccl_hints_set_value(hints, setting, NULL))
        ccl_yaml_fail(yaml, value ? value : key, "the value of `%s` has to be an integer, true or false",
                      ccl_yaml_text(yaml, key));
}

static void read_hint(struct ccl_yaml *yaml, const yaml_node_t *key, const yaml_node_t *value, void *hints)
{
    bool is_params = ccl_yaml_choice(yaml, key, "key", (const char *const[]){"block", "params", NULL});
    GError *error = NULL;

    if (value && is_params) {
        ccl_yaml_walk(yaml, value, read_param, hints);
    } else if (value) {
        g_auto(GStrv) extents = read_words(yaml, value, false);
        g_autofree char *block = g_strjoinv(",", extents);

        ccl_hints_set_block(hints, block, &error);
        check(yaml, value, &error);
    }
}

static void read_kernel(struct ccl_yaml *yaml, const yaml_node_t *key, const yaml_node_t *value,
                        void *kernels)
{
    struct ccl_hints hints = ccl_hints_new();

    if (value)
        ccl_yaml_walk(yaml, value, read_hint, &hints);
    g_hash_table_insert(kernels, g_strdup(ccl_yaml_text(yaml, key)), g_memdup2(&hints, sizeof hints));
}

static void read_setting(struct ccl_yaml *yaml, const yaml_node_t *key, const yaml_node_t *value, void *data)
{
    enum {
        KEY_VERSION,
        SELECT,
        IGNORE,
        SEVERITY,
        SEVERITIES,
        UNUSED,
        EXCLUDE,
        FLAGS,
        DATABASE,
        ARCH,
        STRICT,
        BASELINE,
        KERNELS
    };
    static const char *const keys[] = {
        "version", "select", "ignore",   "severity", "severities", "unused-suppressions",
        "exclude", "flags",  "database", "arch",     "strict",     "baseline",
        "kernels", NULL};
    int choice = ccl_yaml_choice(yaml, key, "key", keys);
    struct ccl_config *config = data;
    GError *error = NULL;

    switch (value && !yaml->error ? choice : -1) {
    case KEY_VERSION:
        if (!g_ascii_string_to_unsigned(ccl_yaml_text(yaml, value), 10, 1, VERSION, NULL, NULL))
            ccl_yaml_fail(yaml, value, "this release reads only version %d of the configuration", VERSION);
        break;
    case SELECT:
    case IGNORE:
        *(choice == SELECT ? &config->rules.selected : &config->rules.ignored) =
            read_words(yaml, value, true);
        break;
    case SEVERITY:
        config->rules.severity = ccl_yaml_choice(yaml, value, "severity", ccl_severity_names);
        config->rules.has_severity = true;
        break;
    case SEVERITIES:
        ccl_yaml_walk(yaml, value, read_severity, config->severities);
        break;
    case UNUSED:
        config->rules.wants_unused = ccl_yaml_flag(yaml, value);
        break;
    case EXCLUDE:
        config->excluded = read_patterns(yaml, value, config->folder);
        break;
    case FLAGS:
        config->flags = read_flags(yaml, value);
        break;
    case DATABASE:
    case BASELINE:
        *(choice == DATABASE ? &config->database_folder : &config->baseline) =
            g_canonicalize_filename(ccl_yaml_text(yaml, value), config->folder);
        break;
    case ARCH:
        config->arch = ccl_options_parse_arch(ccl_yaml_text(yaml, value), &error);
        check(yaml, value, &error);
        break;
    case STRICT:
        config->is_strict = ccl_yaml_flag(yaml, value);
        break;
    case KERNELS:
        ccl_yaml_walk(yaml, value, read_kernel, config->kernels);
        break;
    default:
        break;
    }
}

static void free_hints(gpointer hints)
{
    ccl_hints_clear(hints);
    g_free(hints);
}

struct ccl_config *ccl_config_read(const char *path, GError **error)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    struct ccl_config *config = g_new0(struct ccl_config, 1);
    struct ccl_yaml yaml;
    const yaml_node_t *root = ccl_yaml_open(&yaml, path);

    config->folder = g_path_get_dirname(whole);
    config->severities = g_hash_table_new(g_str_hash, g_str_equal);
    config->kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_hints);
    if (root)
        ccl_yaml_walk(&yaml, root, read_setting, config);
    if (!ccl_yaml_close(&yaml, error))
        g_clear_pointer(&config, ccl_config_free);
    return config;
}

void ccl_config_free(struct ccl_config *config)
{
    if (!config)
        return;
    g_free(config->folder);
    g_strfreev(config->rules.selected);
    g_strfreev(config->rules.ignored);
    g_hash_table_unref(config->severities);
    g_clear_pointer(&config->excluded, g_regex_unref);
    g_strfreev(config->flags);
    g_free(config->database_folder);
    g_free(config->baseline);
    g_hash_table_unref(config->kernels);
    g_free(config);
}
