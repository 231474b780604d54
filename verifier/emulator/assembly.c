#include "verifier/emulator/assembly.h"

#include <glib.h>

static int figure_in(const char *report, const char *pattern)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, report, G_REGEX_RAW, 0);

    return parts[0] && parts[1] ? (int)g_ascii_strtoll(parts[1], NULL, 10) : 0;
}

struct ccl_assembly ccl_assembly_read(const char *report)
{
    return (struct ccl_assembly){figure_in(report, "Used (\\d+) registers"),
                                 figure_in(report, "(\\d+) bytes spill stores"),
                                 figure_in(report, "used (\\d+) barriers")};
}
