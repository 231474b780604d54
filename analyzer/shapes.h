/* Which block shapes a kernel is analyzed under, and what its author or user said about its arguments. */
#ifndef CCL_ANALYZER_SHAPES_H
#define CCL_ANALYZER_SHAPES_H
#include "analyzer/symbolic/behaviour.h"

enum ccl_block_source {
    CCL_BLOCK_LAUNCH,
    CCL_BLOCK_OPTION,
    CCL_BLOCK_COMMENT,
    CCL_BLOCK_BOUNDS,
    CCL_BLOCK_CONFIGURATION,
    CCL_BLOCK_INFERRED
};

enum { CCL_MAX_SHAPES = 2 };

/* From the command line, or from a comment such as "// cuda-coalesce-lint: block=16,16 n=1024". */
struct ccl_hints {
    int block[3];       /* zeros if not given */
    GHashTable *values; /* parameter name -> gint64 */
    enum ccl_block_source source;
    GHashTable *by_kernel; /* borrowed, or NULL: name -> the struct ccl_hints that a configuration gives it */
};

/* A warning has to hold for every one of these. */
struct ccl_shapes {
    int blocks[CCL_MAX_SHAPES][3];
    unsigned n_blocks;
    enum ccl_block_source source;
};

struct ccl_hints ccl_hints_new(void);
void ccl_hints_clear(struct ccl_hints *hints);

/* Take "X[,Y[,Z]]", and "NAME=VALUE". Both fail with a message for the user. */
bool ccl_hints_set_block(struct ccl_hints *hints, const char *text, GError **error);
bool ccl_hints_set_value(struct ccl_hints *hints, const char *text, GError **error);
/* Take what "options" holds for this kernel by name, and then the comments right above it. */
bool ccl_hints_read_kernel(struct ccl_hints *hints, const struct ccl_hints *options,
                           const struct ccl_function *kernel, GError **error);

/* "launch" may be NULL. */
struct ccl_shapes ccl_shapes_choose(const struct ccl_behaviour *behaviour, const struct ccl_launch *launch,
                                    const struct ccl_hints *options, const struct ccl_hints *comment);

const char *ccl_block_source_name(enum ccl_block_source source);
#endif
