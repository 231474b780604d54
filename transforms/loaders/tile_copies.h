/* Making a tile's plain copies asynchronous. */
#ifndef CCL_TRANSFORMS_LOADERS_TILE_COPIES_H
#define CCL_TRANSFORMS_LOADERS_TILE_COPIES_H
#include "transforms/loaders/tile_loop.h"

/* The edits that turn each "tile[i] = in[j]" and "tile[i] = test ? in[j] : 0" of the filling into a call. */
struct ccl_edits *ccl_tile_loop_copies(const struct ccl_tile_loop *tiled);
#endif
