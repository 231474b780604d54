/* The program's commands. "words" are the command line's after the command's name, NULL-terminated. */
#ifndef CCL_CLI_COMMANDS_H
#define CCL_CLI_COMMANDS_H
#include "cli/options.h"

enum ccl_exit_status ccl_command_lint(const struct ccl_options *options, char *const *words);
enum ccl_exit_status ccl_command_explain(const struct ccl_options *options, char *const *words);
enum ccl_exit_status ccl_command_trace(const struct ccl_options *options, char *const *words);
enum ccl_exit_status ccl_command_verify(const struct ccl_options *options, char *const *words);
enum ccl_exit_status ccl_command_lsp(const struct ccl_options *options, char *const *words);
#endif
