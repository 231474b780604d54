/* Wording and pictures that several rules share. Results live in the arena. */
#ifndef CCL_RULES_PHRASES_H
#define CCL_RULES_PHRASES_H
#include "rules/rule.h"

/* "32 sectors per request where 4 would do" */
const char *ccl_phrase_cost(struct ccl_arena *arena, const struct ccl_traffic *traffic);
/* "neighbouring lanes differ in `row`, so they are `cols * 4` bytes apart"; NULL if they are not apart. */
const char *ccl_phrase_distance(struct ccl_arena *arena, const struct ccl_traffic *traffic);

/* The example request: lanes over the sectors that they fetch, or over the banks that they ask. */
const char *ccl_picture_sectors(struct ccl_arena *arena, const struct ccl_traffic *traffic);
const char *ccl_picture_banks(struct ccl_arena *arena, const struct ccl_traffic *traffic);
#endif
