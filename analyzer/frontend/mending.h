/* Code that nvcc takes and clang drops, respelled for a second parse. No byte changes its position. */
#ifndef CCL_ANALYZER_FRONTEND_MENDING_H
#define CCL_ANALYZER_FRONTEND_MENDING_H
#include <clang-c/Index.h>
#include <glib.h>
#include <stdbool.h>

/* "mended" maps paths to GStrings, and gains the files that it lacks. Return whether anything changed. */
bool ccl_mend_errors(CXTranslationUnit unit, GHashTable *mended);
#endif
