/* The command line. */
#ifndef CCL_CLI_OPTIONS_H
#define CCL_CLI_OPTIONS_H
#include "transforms/subject.h"
#include "verifier/verify/verify.h"

#define CCL_PROGRAM "cuda-coalesce-lint"
#define CCL_USAGE_ERROR g_quark_from_static_string("ccl-usage")

extern const char ccl_version[];

enum ccl_exit_status { CCL_EXIT_CLEAN, CCL_EXIT_FINDINGS, CCL_EXIT_TROUBLE };
enum ccl_format {
    CCL_FORMAT_TEXT,
    CCL_FORMAT_GCC,
    CCL_FORMAT_JSON,
    CCL_FORMAT_SARIF,
    CCL_FORMAT_GITHUB,
    CCL_FORMAT_HTML
};

/* What to report, as the command line or a configuration asks for it. */
struct ccl_rule_choice {
    char **selected, **ignored; /* NULL if not given */
    enum ccl_severity severity;
    bool has_severity;
    gboolean wants_unused;
};

struct ccl_options {
    char **words;          /* the command, if any, and the paths */
    char **compiler_flags; /* after "--" */
    char *database_folder;
    int arch; /* 0 if not given */
    struct ccl_hints hints;
    enum ccl_format format;
    struct ccl_rule_choice rules;
    enum ccl_severity severity; /* what "rules" comes to */
    GHashTable *hidden_rules;   /* likewise: names */
    char *config, *baseline_path, *new_baseline_path;
    char **kernels;
    char **program_arguments; /* for trace */
    char *dump;
    enum ccl_backend backend;
    char *bundle, *gpu_results;
    gboolean tries_pointers, allows_rounding;
    gboolean wants_fix, wants_diff, allows_unsafe_fixes, assumes_no_alias;
    struct ccl_tuning tuning;
    char **transforms; /* NULL if not given */
    int n_jobs;
    gboolean is_strict, skips_cache, skips_config, skips_baseline, wants_version;

    /* Set only in a file's own options, which project.h gives. Each may be NULL. */
    GHashTable *severities;
    const GRegex *excluded;
    struct ccl_baseline *baseline;
};

/* Prints the help and exits if asked to. */
bool ccl_options_parse(struct ccl_options *options, char **arguments, GError **error);
void ccl_options_clear(struct ccl_options *options);

/* Set "severity", and a new "hidden_rules", from the options' own choice on top of a configuration's. */
void ccl_options_settle_rules(struct ccl_options *options, const struct ccl_rule_choice *configured);

/* The number in "sm_NN", or 0 with an error. */
int ccl_options_parse_arch(const char *text, GError **error);

/* Fail, listing the rules, unless there is one of that name. */
const struct ccl_rule *ccl_options_find_rule(const char *name, GError **error);

/* Print "cuda-coalesce-lint: error: ..." on standard error, and return CCL_EXIT_TROUBLE. */
enum ccl_exit_status ccl_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
#endif
