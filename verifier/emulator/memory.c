#include "verifier/emulator/memory.h"

#include "verifier/emulator/races.h"

static void free_page(void *data)
{
    struct page *page = data;

    g_free(page->allowed);
    g_free(page->cells);
    g_free(page);
}

static unsigned hash_page_number(const void *number)
{
    return ccl_seed_mix(*(const uint64_t *)number);
}

struct memory *ccl_memory_new(const struct ccl_emu_device *device)
{
    struct memory *memory = g_new0(struct memory, 1);

    memory->device = device;
    memory->pages = g_hash_table_new_full(hash_page_number, g_int64_equal, free_page, NULL);
    return memory;
}

void ccl_memory_free(struct memory *memory)
{
    if (!memory)
        return;
    for (unsigned slot = 0; slot < memory->n_shared_slots; slot++)
        ccl_region_free(memory->shared[slot]);
    g_free(memory->shared);
    g_hash_table_unref(memory->pages);
    g_free(memory);
}

void ccl_memory_add_shared(struct memory *memory, const struct variable *variable, uint64_t n_bytes)
{
    unsigned slot = variable->shared_address / SHARED_SLOT_BYTES;

    if (slot >= memory->n_shared_slots)
        memory->shared = g_renew(struct region *, memory->shared, slot + 1);
    while (slot >= memory->n_shared_slots)
        memory->shared[memory->n_shared_slots++] = NULL;
    if (memory->shared[slot])
        return; /* every dynamic array is the same memory */
    struct region *region = ccl_region_new(SHARED_WINDOW + variable->shared_address, n_bytes);
    if (!region)
        g_error("no memory is left for the shared array %s", variable->public.source_name);
    region->name = g_intern_string(variable->public.source_name);
    region->space = CCL_EMU_SHARED;
    memory->shared[slot] = region;
}

const struct region *ccl_memory_region_near(const struct memory *memory, uint64_t address)
{
    uint64_t slot = (address - SHARED_WINDOW) / SHARED_SLOT_BYTES;

    if (slot < N_SHARED_SLOTS)
        return slot < memory->n_shared_slots ? memory->shared[slot] : NULL;
    return ccl_device_region_near(memory->device, address);
}

const struct page *ccl_memory_peek_page(const struct memory *memory, uint64_t address)
{
    uint64_t number = address >> PAGE_BITS;

    return g_hash_table_lookup(memory->pages, &number);
}

unsigned ccl_page_touches(const struct page *page, unsigned offset)
{
    const struct cell *cell = page ? &page->cells[offset >> page->cell_bits] : &(struct cell){0};

    return (cell->reads[0] || cell->write & STAMP_READS ? TOUCH_READ : 0) | (cell->write ? TOUCH_WRITE : 0);
}

static uint8_t *allowed_bytes(const struct region *region, int64_t offset)
{
    const struct page *earlier = ccl_memory_peek_page(region->bounds_memory, region->bounds->origin + offset);
    uint8_t *allowed = g_malloc(PAGE_BYTES);

    for (unsigned i = 0; i < PAGE_BYTES; i++)
        allowed[i] = ccl_page_touches(earlier, i) != 0;
    if (!memchr(allowed, false, PAGE_BYTES))
        g_clear_pointer(&allowed, g_free);
    return allowed;
}

static struct page *new_page(const struct region *region, int64_t offset)
{
    struct page *page = g_malloc(sizeof *page + (region->host ? 0 : PAGE_BYTES));

    *page = (struct page){
        .number = (region->origin + offset) >> PAGE_BITS,
        .region = region,
        .data = region->host ? region->host + offset : (uint8_t *)(page + 1),
        .begin = MAX(region->begin - offset, 0),
        .end = MIN(region->end - offset, PAGE_BYTES),
        .allowed = region->bounds ? allowed_bytes(region, offset) : NULL,
        .cell_bits = 2,
        .cells = g_new0(struct cell, PAGE_BYTES >> 2),
    };
    if (!region->host)
        ccl_seed_fill(region->seed, offset, page->data, PAGE_BYTES);
    return page;
}

struct page *ccl_memory_load_page(struct memory *memory, uint64_t address)
{
    struct page *page = (struct page *)ccl_memory_peek_page(memory, address);

    if (!page) {
        const struct region *region = ccl_memory_region_near(memory, address);
        int64_t offset = region ? (int64_t)((address & -(uint64_t)PAGE_BYTES) - region->origin) : 0;
        if (!region || offset >= region->end || offset + PAGE_BYTES <= region->begin)
            return NULL;
        page = new_page(region, offset);
        g_hash_table_add(memory->pages, page);
    }
    return *page_cache_slot(memory, address) = page;
}

void ccl_page_refine(struct page *page, unsigned n_bytes)
{
    unsigned cell_bits = n_bytes / 2, n_cells = PAGE_BYTES >> cell_bits;
    struct cell *cells = g_new(struct cell, n_cells);

    for (unsigned i = 0; i < n_cells; i++)
        cells[i] = page->cells[i >> (page->cell_bits - cell_bits)];
    g_free(page->cells);
    page->cells = cells;
    page->cell_bits = cell_bits;
}
