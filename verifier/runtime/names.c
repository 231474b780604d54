#include "verifier/runtime/names.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* From the C++ library, whose header C cannot include. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* If text[0..end) ends in a group between the two "brackets", return where that starts; else "end". */
static size_t before_group(const char *text, size_t end, const char brackets[2])
{
    int depth = 0;

    for (size_t at = end; at-- > 0 && text[end - 1] == brackets[1];) {
        depth += (text[at] == brackets[1]) - (text[at] == brackets[0]);
        if (depth == 0)
            return at;
    }
    return end;
}

char *ccl_entry_source_name(const char *entry)
{
    char *whole = g_str_has_prefix(entry, "_Z") ? __cxa_demangle(entry, NULL, NULL, NULL) : NULL;

    if (!whole)
        return g_strdup(entry);
    size_t end = before_group(whole, strlen(whole), "()"), begin = before_group(whole, end, "<>");
    while (begin > 0 && !strchr(": ", whole[begin - 1]))
        begin--;
    char *name = g_strndup(whole + begin, end - begin);
    free(whole);
    return name;
}
