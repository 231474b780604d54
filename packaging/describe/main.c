/* ccl-describe PROGRAM: write the linter's man page and completions into the working folder. */
#include <stdlib.h>
#include "packaging/describe/interface.h"

static const struct page {
    const char *path;
    void (*write)(const struct ccl_interface *interface, GString *out);
} pages[] = {
    {CCL_PROGRAM ".1", ccl_interface_write_man},
    {CCL_PROGRAM ".bash", ccl_interface_write_bash},
    {CCL_PROGRAM ".fish", ccl_interface_write_fish},
    {CCL_PROGRAM ".zsh", ccl_interface_write_zsh},
};

static bool write_pages(const char *program, GError **error)
{
    struct ccl_interface interface;
    bool ok = ccl_interface_read(&interface, program, error);

    for (size_t i = 0; ok && i < G_N_ELEMENTS(pages); i++) {
        g_autoptr(GString) text = g_string_new("");

        pages[i].write(&interface, text);
        ok = g_file_set_contents(pages[i].path, text->str, -1, error);
    }
    ccl_interface_clear(&interface);
    return ok;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    if (argc == 2 && write_pages(argv[1], &error))
        return EXIT_SUCCESS;
    g_printerr("ccl-describe: %s\n", error ? error->message : "give the path of " CCL_PROGRAM);
    return EXIT_FAILURE;
}
