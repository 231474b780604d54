#include <errno.h>
#include <stdio.h>
#include "analyzer/frontend/frontend.h"
#include "cli/commands.h"

const char ccl_version[] = CCL_VERSION;

static const struct command {
    const char *name;
    enum ccl_exit_status (*run)(const struct ccl_options *options, char *const *words);
} commands[] = {
    {"explain", ccl_command_explain},
    {"lsp", ccl_command_lsp},
    {"trace", ccl_command_trace},
    {"verify", ccl_command_verify},
};

static enum ccl_exit_status print_version(void)
{
    g_autofree char *clang = ccl_frontend_version();
    struct ccl_toolkit toolkit = ccl_toolkit_find();

    printf(CCL_PROGRAM " " CCL_VERSION "\nparser: %s\nCUDA headers: %s\n", clang,
           toolkit.include_folder ? toolkit.include_folder : "none found; using the built-in declarations");
    ccl_toolkit_clear(&toolkit);
    return CCL_EXIT_CLEAN;
}

static enum ccl_exit_status run(const struct ccl_options *options)
{
    if (options->wants_version)
        return print_version();
    if (!options->words)
        return ccl_fail("give a CUDA file or a folder to lint; --help lists the options");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(options->words[0], commands[i].name))
            return commands[i].run(options, options->words + 1);
    return ccl_command_lint(options, options->words);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    struct ccl_options options;
    enum ccl_exit_status status = ccl_options_parse(&options, argv, &error)
                                      ? run(&options)
                                      : ccl_fail("%s (--help lists the options)", error->message);

    ccl_options_clear(&options);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = ccl_fail("the report could not be written: %s", g_strerror(errno));
    return status;
}
