/* The declarations outside functions in the user's files, so that a kernel can be compiled without the rest.
 */
#ifndef CCL_MODEL_OUTLINE_H
#define CCL_MODEL_OUTLINE_H
#include "analyzer/model/source.h"

enum ccl_declaration_kind {
    CCL_DECLARATION_NAMED,   /* a type, a variable or a device function: needed wherever its name is */
    CCL_DECLARATION_AMBIENT, /* an operator, a using-directive or an assertion, which acts without a name */
    CCL_DECLARATION_KERNEL,
    CCL_DECLARATION_HOST_FUNCTION,
    CCL_DECLARATION_HOST_BODY,      /* of a method inside a class */
    CCL_DECLARATION_SCOPE,          /* a namespace or an extern "C" block, whose members are listed too */
    CCL_DECLARATION_MISSING_HEADER, /* a point on the line of the #include */
};

struct ccl_declaration {
    enum ccl_declaration_kind kind;
    struct ccl_span span;
    const char *const *names; /* an enumeration has many; a member defined outside has its class's */
    unsigned n_names;
    bool is_function, has_error;
};
#endif
