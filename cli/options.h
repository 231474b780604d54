/* The command line. */
#ifndef CCL_CLI_OPTIONS_H
#define CCL_CLI_OPTIONS_H
#include "transforms/subject.h"
#include "verifier/verify/verify.h"

#define CCL_PROGRAM "cuda-coalesce-lint"
#define CCL_USAGE_ERROR g_quark_from_static_string("ccl-usage")

enum ccl_exit_status { CCL_EXIT_CLEAN, CCL_EXIT_FINDINGS, CCL_EXIT_TROUBLE };
enum ccl_format { CCL_FORMAT_TEXT, CCL_FORMAT_GCC, CCL_FORMAT_JSON };

struct ccl_options {
    char **words;          /* the command, if any, and the paths */
    char **compiler_flags; /* after "--" */
    char *database_folder;
    int arch; /* 0 if not given */
    struct ccl_hints hints;
    enum ccl_format format;
    enum ccl_severity severity;
    GHashTable *hidden_rules; /* names */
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
    gboolean is_strict, skips_cache, wants_version;
};

/* Prints the help and exits if asked to. */
bool ccl_options_parse(struct ccl_options *options, char **arguments, GError **error);
void ccl_options_clear(struct ccl_options *options);

bool ccl_options_show(const struct ccl_options *options, const char *rule, enum ccl_severity severity);

/* Fail, listing the rules, unless there is one of that name. */
const struct ccl_rule *ccl_options_find_rule(const char *name, GError **error);

/* Print "cuda-coalesce-lint: error: ..." on standard error, and return CCL_EXIT_TROUBLE. */
enum ccl_exit_status ccl_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
#endif
