#include "rules/spelling.h"
#include <glib.h>

unsigned ccl_spelling_distance(const char *word, const char *name)
{
    size_t n = strlen(name);
    g_autofree unsigned *row = g_new(unsigned, n + 1);

    for (size_t i = 0; i <= n; i++)
        row[i] = i;
    for (; *word; word++) {
        unsigned diagonal = row[0]++;

        for (size_t i = 1; i <= n; i++) {
            unsigned changed = diagonal + (g_ascii_tolower(*word) != name[i - 1]);

            diagonal = row[i];
            row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[n];
}

/* Letters that only the name has count for half, as people cut names short. */
static unsigned remoteness(const char *word, const char *name)
{
    return 2 * ccl_spelling_distance(word, name) - (strlen(name) - MIN(strlen(name), strlen(word)));
}

const char *ccl_spelling_nearest(const char *word, const char *const *names)
{
    const char *nearest = *names;

    for (; *names; names++)
        if (remoteness(word, *names) < remoteness(word, nearest))
            nearest = *names;
    return nearest;
}
