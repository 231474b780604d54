/* Telling which name a misspelt one was meant to be. */
#ifndef CCL_RULES_SPELLING_H
#define CCL_RULES_SPELLING_H

/* The letters to add, drop or change to turn one word into the other. */
unsigned ccl_spelling_distance(const char *word, const char *name);
/* The nearest of a NULL-terminated list. */
const char *ccl_spelling_nearest(const char *word, const char *const *names);
#endif
