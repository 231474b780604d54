/* Types, reduced to what addresses depend on: size, alignment, signedness and layout. */
#ifndef CCL_MODEL_TYPE_H
#define CCL_MODEL_TYPE_H
#include <stdbool.h>
#include <stdint.h>
#include "analyzer/model/arena.h"

enum ccl_type_kind {
    CCL_TYPE_VOID,
    CCL_TYPE_BOOL,
    CCL_TYPE_INT,
    CCL_TYPE_REAL,
    CCL_TYPE_POINTER, /* references too */
    CCL_TYPE_RECORD,
    CCL_TYPE_ARRAY,
};

struct ccl_field {
    const char *name;
    int64_t offset_bytes;
    const struct ccl_type *type;
};

/* One scalar inside a type. A part too large or too private to list is one leaf of its own type. */
struct ccl_leaf {
    const char *path; /* ".grid.x", "[2]"; empty in a scalar */
    int64_t offset_bytes;
    const struct ccl_type *type;
};

struct ccl_type {
    enum ccl_type_kind kind;
    const char *name;
    int64_t size_bytes, align_bytes;
    bool is_signed, is_reference, points_to_const, is_union;
    bool is_invalid;                /* its declaration has an error, so its layout means nothing */
    const struct ccl_type *element; /* of a pointer or an array */
    int64_t n_elements;
    const struct ccl_field *fields; /* base classes first; none for a library's private record */
    unsigned n_fields;
    const struct ccl_leaf *leaves; /* in order of offset */
    unsigned n_leaves;
};

extern const struct ccl_type ccl_type_void, ccl_type_bool, ccl_type_int, ccl_type_unsigned, ccl_type_long,
    ccl_type_address;

/* Work out the leaves, once the fields or the element are complete. */
void ccl_type_finish(struct ccl_arena *arena, struct ccl_type *type);

const struct ccl_type *ccl_type_pointer_to(struct ccl_arena *arena, const struct ccl_type *element);

static inline bool ccl_type_is_aggregate(const struct ccl_type *type)
{
    return type->kind == CCL_TYPE_RECORD || type->kind == CCL_TYPE_ARRAY;
}
#endif
