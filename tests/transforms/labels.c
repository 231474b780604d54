#include "tests/transforms/labels.h"

char *labelled(const char *source, const char *label)
{
    const char *found = strstr(source, label), *rest = found ? found + strlen(label) : "";

    return g_strndup(rest, strcspn(rest, "\n"));
}

outcome *fix_as_labelled(const char *path)
{
    g_autofree char *source = read_text(path), *options = labelled(source, "// options:");
    g_autofree char *line = g_strconcat("--fix --verify emulator --format json ", path, options, NULL);
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);

    return run_linter((struct invocation){.arguments = (const char *const *)arguments});
}
