/* The run-time sizes that a launch's barriers depend on, and what values for them make of the launch. */
#ifndef CCL_BARRIERS_SIZES_H
#define CCL_BARRIERS_SIZES_H
#include "analyzer/barriers/lanes.h"
#include "analyzer/shapes.h"

enum { CCL_MAX_SIZES = 3 };

struct ccl_size {
    ccl_value unknown; /* on the host; or a parameter, if no launch shows its argument */
    const char *name;
    int64_t number;
};

struct ccl_size_list {
    struct ccl_size at[CCL_MAX_SIZES];
    unsigned n;
};

struct ccl_sizes {
    const struct ccl_behaviour *behaviour;
    const struct ccl_launch *launch; /* may be NULL */
    GArray *inputs;
    struct ccl_valuation *host;
    struct ccl_size_list ragged;  /* the grid is rounded up to cover them, so any value is expected */
    struct ccl_size_list assumed; /* nothing shows which values they take */
    bool reads_block_index;
    /* After ccl_sizes_bind; 0 along an axis where the extent is unknown or assumed. */
    int64_t grid[3];
};

/* Both lists stay empty unless "may_choose". */
struct ccl_sizes *ccl_sizes_new(const struct ccl_behaviour *behaviour, const struct ccl_launch *launch,
                                const struct ccl_hints *options, const struct ccl_hints *comment,
                                bool may_choose);
void ccl_sizes_free(struct ccl_sizes *sizes);

/* Bind the kernel's parameters and gridDim for the present numbers. False if the host would not launch so. */
bool ccl_sizes_bind(struct ccl_sizes *sizes, struct ccl_valuation *kernel);
#endif
