#include "cli/options.h"
#include <stdio.h>
#include "analyzer/frontend/flags.h"
#include "rules/suppression.h"
#include "transforms/transform.h"

enum { MIN_ARCH = 50, MAX_BATCH = 32, MAX_PARTITIONS = 16 };

/* Options as they were typed. */
struct raw {
    char *arch, *backend, *block, *buffering, *multiplexing, *format, *severity;
    char **params, **selected, **ignored, **transforms;
};

enum ccl_exit_status ccl_fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, CCL_PROGRAM ": error: %s\n", message);
    return CCL_EXIT_TROUBLE;
}

/* The position of "word" among the choices, or -1 with an error that lists them. */
static int choose(const char *option, const char *word, const char *const *choices, GError **error)
{
    for (int i = 0; choices[i]; i++)
        if (g_str_equal(word, choices[i]))
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)choices);

    g_set_error(error, CCL_USAGE_ERROR, 0, "unknown %s `%s`; choose from %s", option, word, list);
    return -1;
}

const struct ccl_rule *ccl_options_find_rule(const char *name, GError **error)
{
    return choose("rule", name, ccl_rule_names(), error) < 0 ? NULL : ccl_rule_find(name);
}

static bool take_rules(char ***names, char **lists, GError **error)
{
    g_autofree char *joined = lists ? g_strjoinv(",", lists) : NULL;

    *names = joined ? g_strsplit(joined, ",", -1) : NULL;
    for (char **name = *names; name && *name; name++)
        if (!ccl_options_find_rule(g_strstrip(*name), error))
            return false;
    return true;
}

static bool lists(char *const *names, const char *name)
{
    return names && g_strv_contains((const char *const *)names, name);
}

/* People see warnings unless they ask for more, by severity or by naming rules. Programs get everything. */
void ccl_options_settle_rules(struct ccl_options *options, const struct ccl_rule_choice *configured)
{
    const struct ccl_rule_choice *given = &options->rules, *base = given->selected ? given : configured;
    bool wants_notes = options->format == CCL_FORMAT_JSON || options->format == CCL_FORMAT_HTML ||
                       base->selected || (options->words && g_str_equal(*options->words, "lsp"));

    options->severity = given->has_severity  ? given->severity
                        : base->has_severity ? base->severity
                        : wants_notes        ? CCL_NOTE
                                             : CCL_WARNING;
    options->hidden_rules = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *name = ccl_rule_names(); *name; name++) {
        bool is_unused = g_str_equal(*name, CCL_UNUSED_SUPPRESSION);
        bool is_chosen = lists(base->selected, *name) || (is_unused ? base->wants_unused : !base->selected);

        if (lists(given->ignored, *name) ||
            !((is_chosen && !lists(base->ignored, *name)) || (is_unused && given->wants_unused)))
            g_hash_table_add(options->hidden_rules, (gpointer)*name);
    }
}

static bool take_reporting(struct ccl_options *options, const struct raw *raw, GError **error)
{
    int format = choose("format", raw->format ? raw->format : "text",
                        (const char *const[]){"text", "gcc", "json", "sarif", "github", "html", NULL}, error);
    int severity =
        format < 0 ? -1
                   : choose("severity", raw->severity ? raw->severity : "note", ccl_severity_names, error);

    if (severity < 0 || (options->dump && choose("stage", options->dump, ccl_dump_stages, error) < 0) ||
        !take_rules(&options->rules.selected, raw->selected, error) ||
        !take_rules(&options->rules.ignored, raw->ignored, error))
        return false;
    options->format = format;
    options->rules.severity = severity;
    options->rules.has_severity = raw->severity;
    ccl_options_settle_rules(options, &(struct ccl_rule_choice){0});
    return true;
}

int ccl_options_parse_arch(const char *text, GError **error)
{
    int arch = g_str_has_prefix(text, "sm_") ? ccl_flags_parse_arch(text) : 0;

    if (arch < MIN_ARCH)
        g_set_error(error, CCL_USAGE_ERROR, 0, "`%s` is not a target: give one such as sm_80", text);
    return arch < MIN_ARCH ? 0 : arch;
}

static bool take_analysis(struct ccl_options *options, const struct raw *raw, GError **error)
{
    if (raw->arch && !(options->arch = ccl_options_parse_arch(raw->arch, error)))
        return false;
    if (options->n_jobs < 1) {
        g_set_error(error, CCL_USAGE_ERROR, 0, "-j needs a number of at least 1");
        return false;
    }
    for (char **param = raw->params; param && *param; param++)
        if (!ccl_hints_set_value(&options->hints, *param, error))
            return false;
    return !raw->block || ccl_hints_set_block(&options->hints, raw->block, error);
}

static bool take_backend(struct ccl_options *options, const struct raw *raw, GError **error)
{
    int backend = choose("back end", raw->backend ? raw->backend : "auto",
                         (const char *const[]){"auto", "gpu", "emulator", NULL}, error);

    options->backend = MAX(backend, 0);
    return backend >= 0;
}

/* Zero is a number that was not given. */
static bool check_range(const char *option, int number, int least, int most, GError **error)
{
    if (number && (number < least || number > most))
        g_set_error(error, CCL_USAGE_ERROR, 0, "%s takes a number from %d to %d", option, least, most);
    return !number || (number >= least && number <= most);
}

static bool take_tuning(struct ccl_tuning *tuning, const struct raw *raw, GError **error)
{
    static const char *const schemes[] = {"single", "double", "ring", "ring3", "ring4", NULL};
    static const char *const forms[] = {"overlay", "fuse", "pipeline", "split", NULL};
    int scheme = 0, form = 0;

    if ((raw->buffering && (scheme = choose("buffering scheme", raw->buffering, schemes, error)) < 0) ||
        (raw->multiplexing && (form = choose("form", raw->multiplexing, forms, error)) < 0))
        return false;
    tuning->buffering =
        raw->buffering ? MIN(CCL_BUFFERING_SINGLE + scheme, CCL_BUFFERING_RING) : CCL_BUFFERING_ANY;
    tuning->n_buffers = scheme;
    tuning->multiplexing = raw->multiplexing ? CCL_MULTIPLEX_OVERLAY + form : CCL_MULTIPLEX_ANY;
    return check_range("--loader-warps", tuning->n_loader_warps, 1, CCL_WARP_SIZE - 1, error) &&
           check_range("--batch", tuning->n_batched, 2, MAX_BATCH, error) &&
           check_range("--partitions", tuning->n_partitions, 2, MAX_PARTITIONS, error);
}

static bool take_fixing(struct ccl_options *options, const struct raw *raw, GError **error)
{
    g_autofree char *joined = raw->transforms ? g_strjoinv(",", raw->transforms) : NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *problem = options->wants_fix && options->wants_diff ? "give --fix or --diff, not both"
                          : options->new_baseline_path && (options->wants_fix || options->wants_diff)
                              ? "write the baseline in a run without --fix or --diff"
                          : joined && !*joined ? "--transform needs the name of a rewrite"
                                               : NULL;

    if (problem) {
        g_set_error_literal(error, CCL_USAGE_ERROR, 0, problem);
        return false;
    }
    for (const struct ccl_transform *transform = ccl_transforms; transform->name; transform++)
        if (!g_ptr_array_find_with_equal_func(names, transform->name, g_str_equal, NULL))
            g_ptr_array_add(names, (gpointer)transform->name);
    g_ptr_array_add(names, NULL);
    options->transforms = joined ? g_strsplit(joined, ",", -1) : NULL;
    for (char **name = options->transforms; name && *name; name++)
        if (choose("rewrite", g_strstrip(*name), (const char *const *)names->pdata, error) < 0)
            return false;
    return take_tuning(&options->tuning, raw, error);
}

/* Here and below, text is taken as file names are, without conversion. */
static void add_fixing_entries(GOptionContext *context, struct ccl_options *options, struct raw *raw)
{
    const GOptionEntry entries[] = {
        {"fix", 0, 0, G_OPTION_ARG_NONE, &options->wants_fix, "Apply the verified rewrites in place", NULL},
        {"diff", 0, 0, G_OPTION_ARG_NONE, &options->wants_diff, "Print them as a diff instead", NULL},
        {"transform", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &raw->transforms,
         "Try only these rewrites, whatever the cost model says", "NAMES"},
        {"buffering", 0, 0, G_OPTION_ARG_FILENAME, &raw->buffering,
         "How tiles are buffered: single, double, ring, ring3 or ring4", "SCHEME"},
        {"loader-warps", 0, 0, G_OPTION_ARG_INT, &options->tuning.n_loader_warps,
         "The warps that warp-specialize adds to a block", "N"},
        {"multiplexing", 0, 0, G_OPTION_ARG_FILENAME, &raw->multiplexing,
         "The form of multiplex-shared: overlay, fuse, pipeline or split", "FORM"},
        {"batch", 0, 0, G_OPTION_ARG_INT, &options->tuning.n_batched,
         "The iterations whose loads hoist-loads issues together", "N"},
        {"prefetch", 0, 0, G_OPTION_ARG_NONE, &options->tuning.prefetches,
         "Have hoist-loads load one iteration ahead", NULL},
        {"partitions", 0, 0, G_OPTION_ARG_INT, &options->tuning.n_partitions,
         "The warps that partition-warps spreads a point's work over", "N"},
        {"unsafe-fixes", 0, 0, G_OPTION_ARG_NONE, &options->allows_unsafe_fixes,
         "Allow rewrites that reorder floating-point sums", NULL},
        {"assume-no-alias", 0, 0, G_OPTION_ARG_NONE, &options->assumes_no_alias,
         "Rewrite as if all pointer arguments were __restrict__", NULL},
        {0},
    };

    g_option_context_add_main_entries(context, entries, NULL);
}

static void add_other_entries(GOptionContext *context, struct ccl_options *options, struct raw *raw)
{
    const GOptionEntry entries[] = {
        {"database", 'p', 0, G_OPTION_ARG_FILENAME, &options->database_folder,
         "Take flags from DIR/compile_commands.json", "DIR"},
        {"arch", 0, 0, G_OPTION_ARG_FILENAME, &raw->arch,
         "Target (default: from the compiler flags, else sm_80)", "sm_NN"},
        {"block", 0, 0, G_OPTION_ARG_FILENAME, &raw->block,
         "Block shape for kernels whose launch does not show it", "X[,Y[,Z]]"},
        {"param", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &raw->params,
         "Value of a run-time kernel argument (repeatable)", "NAME=VALUE"},
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->kernels, "Only this kernel (repeatable)",
         "NAME"},
        {"arg", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->program_arguments,
         "An argument for the traced program (repeatable)", "VALUE"},
        {"verify", 0, 0, G_OPTION_ARG_FILENAME, &raw->backend,
         "Where kernels are verified: auto, gpu or emulator", "WHERE"},
        {"bundle", 0, 0, G_OPTION_ARG_FILENAME, &options->bundle,
         "Pack the verification's launches into DIR, for a GPU elsewhere", "DIR"},
        {"gpu-results", 0, 0, G_OPTION_ARG_FILENAME, &options->gpu_results,
         "Read what a GPU made of that bundle", "FILE"},
        {"any-pointers", 0, 0, G_OPTION_ARG_NONE, &options->tries_pointers,
         "verify: also pass equal, overlapping and misaligned pointers", NULL},
        {"allow-rounding", 0, 0, G_OPTION_ARG_NONE, &options->allows_rounding,
         "verify: compare floating-point results up to rounding", NULL},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &raw->format,
         "Report format: text, gcc, json, sarif, github or html", "FORMAT"},
        {"select", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &raw->selected, "Report only these rules", "RULES"},
        {"ignore", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &raw->ignored, "Do not report these rules", "RULES"},
        {"severity", 0, 0, G_OPTION_ARG_FILENAME, &raw->severity,
         "Least severity to report: note, warning or error", "LEVEL"},
        {"unused-suppressions", 0, 0, G_OPTION_ARG_NONE, &options->rules.wants_unused,
         "Also report comments that silence nothing", NULL},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &options->baseline_path,
         "Report only findings that are not in FILE", "FILE"},
        {"write-baseline", 0, 0, G_OPTION_ARG_FILENAME, &options->new_baseline_path,
         "Record the findings in FILE", "FILE"},
        {"no-baseline", 0, 0, G_OPTION_ARG_NONE, &options->skips_baseline,
         "Do not use the configuration's baseline", NULL},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &options->config,
         "Use FILE instead of the nearest .cuda-coalesce-lint.yaml", "FILE"},
        {"no-config", 0, 0, G_OPTION_ARG_NONE, &options->skips_config, "Use no configuration file", NULL},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &options->is_strict, "Exit with status 2 if a kernel is skipped",
         NULL},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &options->n_jobs, "Files in parallel (default: all cores)", "N"},
        {"no-cache", 0, 0, G_OPTION_ARG_NONE, &options->skips_cache,
         "Neither use nor keep precompiled headers", NULL},
        {"dump", 0, 0, G_OPTION_ARG_FILENAME, &options->dump,
         "Print a stage: errors, model, launches, accesses, polyhedral or cost", "STAGE"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->wants_version, "Print the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->words, NULL, NULL},
        {0},
    };

    g_option_context_add_main_entries(context, entries, NULL);
}

static bool read_words(struct ccl_options *options, struct raw *raw, char ***words, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("PATH... [-- COMPILER_FLAGS]");

    g_option_context_set_summary(
        context,
        "Find the memory accesses of CUDA kernels that waste bandwidth. PATH is a file, a folder, or - for\n"
        "standard input.\n\n"
        "Other commands:\n"
        "  " CCL_PROGRAM
        " verify OLD NEW       Check that two versions of a file's kernels compute the same\n"
        "  " CCL_PROGRAM " trace SOURCE...      Run a whole program without a GPU, and report its costs\n"
        "  " CCL_PROGRAM " explain [RULE]       A rule's page, or the list of rules\n"
        "  " CCL_PROGRAM " lsp                  Serve an editor on standard input and output");
    g_option_context_set_description(
        context,
        "Exit status: 0 if no warning or error remains, 1 if some do, 2 if the job could not be done.");
    add_fixing_entries(context, options, raw);
    add_other_entries(context, options, raw);
    return g_option_context_parse_strv(context, words, error);
}

/* GLib wants "-j 4"; people also type "-j4". */
static char **own_words(char **arguments, char ***compiler_flags)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    for (; *arguments && !g_str_equal(*arguments, "--"); arguments++) {
        bool is_joined = g_str_has_prefix(*arguments, "-j") && g_ascii_isdigit((*arguments)[2]);

        if (is_joined)
            g_strv_builder_add(words, "-j");
        g_strv_builder_add(words, *arguments + (is_joined ? 2 : 0));
    }
    *compiler_flags = g_strdupv(arguments + (*arguments != NULL));
    return g_strv_builder_end(words);
}

bool ccl_options_parse(struct ccl_options *options, char **arguments, GError **error)
{
    struct raw raw = {0};

    *options = (struct ccl_options){.hints = ccl_hints_new(), .n_jobs = (int)g_get_num_processors()};
    g_auto(GStrv) words = own_words(arguments, &options->compiler_flags);
    bool is_valid = read_words(options, &raw, &words, error) && take_reporting(options, &raw, error) &&
                    take_analysis(options, &raw, error) && take_backend(options, &raw, error) &&
                    take_fixing(options, &raw, error);

    g_free(raw.arch);
    g_free(raw.backend);
    g_free(raw.buffering);
    g_free(raw.multiplexing);
    g_free(raw.block);
    g_free(raw.format);
    g_free(raw.severity);
    g_strfreev(raw.params);
    g_strfreev(raw.transforms);
    g_strfreev(raw.selected);
    g_strfreev(raw.ignored);
    return is_valid;
}

void ccl_options_clear(struct ccl_options *options)
{
    g_strfreev(options->words);
    g_strfreev(options->compiler_flags);
    g_strfreev(options->kernels);
    g_strfreev(options->transforms);
    g_strfreev(options->program_arguments);
    g_free(options->database_folder);
    g_free(options->dump);
    g_free(options->bundle);
    g_free(options->gpu_results);
    g_free(options->config);
    g_free(options->baseline_path);
    g_free(options->new_baseline_path);
    g_strfreev(options->rules.selected);
    g_strfreev(options->rules.ignored);
    g_clear_pointer(&options->hidden_rules, g_hash_table_unref);
    ccl_hints_clear(&options->hints);
}
