#include "cli/commands.h"

enum ccl_exit_status ccl_command_lsp(G_GNUC_UNUSED const struct ccl_options *options,
                                     G_GNUC_UNUSED char *const *words)
{
    return ccl_fail("the language server is not built");
}
