/* A kernel that is tiled by hand: a loop that fills shared arrays, meets at a barrier, computes, and meets
 * again. It is taken apart into top-level statements, each of which goes to the loaders, the compute threads
 * or both. */
#ifndef CCL_TRANSFORMS_LOADERS_TILE_LOOP_H
#define CCL_TRANSFORMS_LOADERS_TILE_LOOP_H
#include "transforms/steps/loop.h"

enum ccl_section {
    CCL_COMMON,   /* at the top, and harmless for a loader to run */
    CCL_PROLOGUE, /* the rest before the loop */
    CCL_HEADER,   /* the loop without its body */
    CCL_FILL,
    CCL_COMPUTE, /* from the barrier that ends the filling */
    CCL_TAIL,    /* from the barrier that frees the tiles */
    CCL_EPILOGUE,
};

struct ccl_item {
    const struct ccl_stmt *stmt;
    enum ccl_section section;
    struct ccl_span span;      /* with its semicolon and its comment */
    struct ccl_span with_lead; /* the same, from the end of the item before */
    /* Sets of names. "changes" has those from outside the item that it may change. */
    GHashTable *uses, *declares, *changes;
    bool is_declaration, is_barrier;
    bool fills;      /* it stores to a tile, so it is the loaders' alone */
    bool is_varying; /* what it defines may differ between threads */
    bool is_needed;  /* by the loaders */
    bool is_bump;    /* it moves a thread's own variable by the same amount in each iteration */
    bool is_dropped; /* from the compute threads' code */
};

struct ccl_tile_loop {
    struct ccl_plan *plan;
    struct ccl_loop loop;
    GPtrArray *items;
    GPtrArray *tiles;                      /* the shared variables that are filled */
    const struct ccl_item *filled, *freed; /* the two barriers; "freed" may stand before the filling */
};

/* Refuses a kernel with no such loop, if it has a `__syncthreads`. Clear it either way. */
bool ccl_tile_loop_read(struct ccl_plan *plan, struct ccl_tile_loop *tiled);
void ccl_tile_loop_clear(struct ccl_tile_loop *tiled);

/* The tile that an access is to, or NULL. */
const struct ccl_variable *ccl_tile_loop_tile(const struct ccl_tile_loop *tiled,
                                              const struct ccl_access *access);
/* The caller frees the array. */
GPtrArray *ccl_item_accesses(const struct ccl_tile_loop *tiled, const struct ccl_item *item);
bool ccl_item_declares_tile(const struct ccl_tile_loop *tiled, const struct ccl_item *item);
/* Whether "user" names something that "item" declares or changes. */
bool ccl_item_feeds(const struct ccl_item *item, const struct ccl_item *user);
/* The same, but a declaration counts only if it comes first. */
bool ccl_item_reaches(const struct ccl_item *item, const struct ccl_item *user);
bool ccl_names_meet(GHashTable *some, GHashTable *others);

static inline struct ccl_item *ccl_item_at(const struct ccl_tile_loop *tiled, unsigned index)
{
    return tiled->items->pdata[index];
}

static inline bool ccl_item_is_in_loop(const struct ccl_item *item)
{
    return item->section >= CCL_HEADER && item->section <= CCL_TAIL;
}

/* tile_slice.c: find the common items, and those that loaders need. Refuses if they cannot work those out. */
bool ccl_tile_loop_slice(struct ccl_tile_loop *tiled);
/* Whether loaders change that parameter for each thread that they stand for, and so need a copy of it. */
bool ccl_tile_loop_varies(const struct ccl_tile_loop *tiled, const struct ccl_variable *parameter);

/* tile_hazards.c: refuse unless loaders may run ahead by that many buffers. */
bool ccl_tile_loop_can_run_ahead(const struct ccl_tile_loop *tiled, int n_buffers);
/* What each buffer of a tile has to be aligned to, if its elements are not; else 1. */
int64_t ccl_tile_loop_alignment(const struct ccl_tile_loop *tiled, const struct ccl_variable *tile);
/* Whether the barrier that frees the tiles also orders other accesses of the compute threads. */
bool ccl_tile_loop_orders_more(const struct ccl_tile_loop *tiled);
/* Whether a later store of the same thread and tile may be to the same element. */
bool ccl_tile_loop_may_overwrite(const struct ccl_tile_loop *tiled, const struct ccl_access *store);
#endif
