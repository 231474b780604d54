/* Comments that tell a test what to do with a CUDA file, such as "// options: --unsafe-fixes". */
#ifndef CCL_TESTS_TRANSFORMS_LABELS_H
#define CCL_TESTS_TRANSFORMS_LABELS_H
#include "tests/support/linter.h"

/* The rest of the line after the first "label", or "". The caller frees it. */
char *labelled(const char *source, const char *label);

/* Run --fix on the emulator, for a JSON report, with the options that the file's own comment gives. */
outcome *fix_as_labelled(const char *path);
#endif
