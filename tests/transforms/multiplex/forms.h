/* The forms of multiplex-shared, each with the kernels in kernels/NAME.cu. The line above a kernel there is
 * "// becomes: PATTERN", for its text afterwards, or "// refused: PATTERN". */
#ifndef CCL_TESTS_TRANSFORMS_MULTIPLEX_FORMS_H
#define CCL_TESTS_TRANSFORMS_MULTIPLEX_FORMS_H
#include "tests/transforms/planned.h"

struct form {
    const char *name;
    enum ccl_multiplexing pinned;
};

enum { N_FORMS = 4 };
extern const struct form forms[N_FORMS];

/* The caller frees both. */
char *form_kernels(const struct form *form);
planned *form_planned(const struct form *form, const char *source);
#endif
