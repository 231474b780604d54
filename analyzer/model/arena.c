#include "analyzer/model/arena.h"

enum { CHUNK_BYTES = 64 * 1024, ALIGN_BYTES = 8 };

struct ccl_arena {
    GPtrArray *chunks;
    char *next;
    size_t n_free_bytes;
};

struct ccl_arena *ccl_arena_new(void)
{
    struct ccl_arena *arena = g_new0(struct ccl_arena, 1);

    arena->chunks = g_ptr_array_new_with_free_func(g_free);
    return arena;
}

void ccl_arena_free(struct ccl_arena *arena)
{
    if (!arena)
        return;
    g_ptr_array_unref(arena->chunks);
    g_free(arena);
}

void *ccl_arena_alloc(struct ccl_arena *arena, size_t n_bytes)
{
    n_bytes = (MAX(n_bytes, 1) + ALIGN_BYTES - 1) / ALIGN_BYTES * ALIGN_BYTES;
    if (n_bytes > arena->n_free_bytes) {
        arena->n_free_bytes = MAX(n_bytes, CHUNK_BYTES);
        arena->next = g_malloc0(arena->n_free_bytes);
        g_ptr_array_add(arena->chunks, arena->next);
    }
    arena->next += n_bytes;
    arena->n_free_bytes -= n_bytes;
    return arena->next - n_bytes;
}

void *ccl_arena_copy(struct ccl_arena *arena, const void *data, size_t n_bytes)
{
    void *copy = ccl_arena_alloc(arena, n_bytes);

    return n_bytes ? memcpy(copy, data, n_bytes) : copy;
}

const char *ccl_arena_printf(struct ccl_arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return ccl_arena_copy(arena, text, strlen(text) + 1);
}

void *ccl_arena_take_array(struct ccl_arena *arena, GPtrArray *array, unsigned *n_items)
{
    void *items = ccl_arena_copy(arena, array->pdata, array->len * sizeof(void *));

    *n_items = array->len;
    g_ptr_array_unref(array);
    return items;
}
