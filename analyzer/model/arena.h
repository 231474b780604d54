/* Memory that lives as long as one file's analysis and is released at once. */
#ifndef CCL_MODEL_ARENA_H
#define CCL_MODEL_ARENA_H
#include <glib.h>

struct ccl_arena;

struct ccl_arena *ccl_arena_new(void);
void ccl_arena_free(struct ccl_arena *arena);

/* Zeroed memory, aligned for any model node. */
void *ccl_arena_alloc(struct ccl_arena *arena, size_t n_bytes);
void *ccl_arena_copy(struct ccl_arena *arena, const void *data, size_t n_bytes);
const char *ccl_arena_printf(struct ccl_arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Copy the pointers of "array" into the arena, store their number, and free the array. */
void *ccl_arena_take_array(struct ccl_arena *arena, GPtrArray *array, unsigned *n_items);

#define CCL_NEW(arena, type) ((type *)ccl_arena_alloc(arena, sizeof(type)))
#define CCL_NEW_N(arena, type, n) ((type *)ccl_arena_alloc(arena, sizeof(type) * (n)))
#endif
