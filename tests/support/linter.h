/* Running the built program as a user would. */
#ifndef CCL_TESTS_SUPPORT_LINTER_H
#define CCL_TESTS_SUPPORT_LINTER_H
#include <jansson.h>
#include "tests/support/testing.h"

/* A kernel of five lines, with an uncoalesced store at line 4, column 5; and its coalesced twin. */
#define KERNEL(name, index)                                                                                  \
    "__global__ void " name "(float *a, int pitch)\n"                                                        \
    "{\n"                                                                                                    \
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"                                                   \
    "    a[" index "] = 0.0f;\n"                                                                             \
    "}\n"
#define STRIDED_KERNEL KERNEL("clear_column", "i * pitch")
#define COALESCED_KERNEL KERNEL("clear_row", "i")

/* Lists end with NULL. All but "arguments" may be left out. */
struct invocation {
    const char *const *arguments;
    const char *const *environment; /* "NAME=VALUE", on top of ours */
    const char *input;
    bool is_on_terminal; /* both streams then arrive in "out" */
};

typedef struct outcome {
    int status;
    char *out, *err;
    json_t *report; /* "out", if that is JSON */
} outcome;

/* The test fails if the program dies of a signal, or a sanitizer reports on it. */
outcome *run_linter(struct invocation invocation);
void outcome_free(outcome *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(outcome, outcome_free)

#define LINT(...) run_linter((struct invocation){.arguments = LIST(__VA_ARGS__)})
#define LINT_JSON(...) LINT("--format", "json", __VA_ARGS__)

void assert_status(const outcome *run, int status);
/* Compare a JSON report's findings with a pattern over lines of "FILE:LINE:COLUMN RULE". */
void assert_findings(const outcome *run, const char *pattern);

/* The value at a path such as "files/0/status"; NULL if there is none. */
json_t *json_at(const json_t *root, const char *path);
const char *string_at(const json_t *root, const char *path);
int int_at(const json_t *root, const char *path);
#endif
