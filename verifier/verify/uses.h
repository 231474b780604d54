/* What a kernel does with its arguments and with the integers that it loads, which decides what to give it.
 */
#ifndef CCL_VERIFIER_VERIFY_USES_H
#define CCL_VERIFIER_VERIFY_USES_H
#include "analyzer/symbolic/behaviour.h"

/* In order of precedence. */
enum ccl_content {
    CCL_CONTENT_DATA,
    CCL_CONTENT_COUNTS,  /* they bound loops */
    CCL_CONTENT_INDICES, /* they say where to load */
    CCL_CONTENT_TARGETS, /* they say where to store, so no two may be equal */
    CCL_CONTENT_OFFSETS, /* neighbours delimit a range, so they must ascend */
};

struct ccl_array_use {
    ccl_value array;
    enum ccl_content content;
    int64_t n_indexed;               /* the length of the shortest fixed array that its values index, or 0 */
    const struct ccl_type *accessed; /* the type of the first access */
    bool is_written;
    bool is_looked_up;      /* some access is at an index that each thread loads for itself */
    bool has_fixed_address; /* some access is at one that no data bears on */
};

struct ccl_uses {
    GArray *arrays;          /* struct ccl_array_use */
    GPtrArray *in_guards;    /* the unknowns that decide whether an access happens, */
    GPtrArray *in_addresses; /* and where */
};

struct ccl_uses *ccl_uses_new(const struct ccl_behaviour *behaviour);
void ccl_uses_free(struct ccl_uses *uses);

/* For a pointer parameter or a variable's address; all zeros if it is never accessed. */
struct ccl_array_use ccl_uses_of_array(const struct ccl_uses *uses, ccl_value array);
struct ccl_array_use ccl_uses_of_variable(const struct ccl_uses *uses, const char *name);
#endif
