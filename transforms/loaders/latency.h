/* Whether loaders would beat plain staging, for when nobody asked for them and no GPU can tell. */
#ifndef CCL_TRANSFORMS_LOADERS_LATENCY_H
#define CCL_TRANSFORMS_LOADERS_LATENCY_H
#include "transforms/loaders/roles.h"
#include "transforms/steps/loop.h"

/* True too if they are asked for or can be timed. Otherwise it sets the plan's modelled gain.
 * "width" is the number of iterations in a tile. */
bool ccl_latency_favours_loaders(const struct ccl_roles *roles, const struct ccl_loop *loop, int width);
#endif
