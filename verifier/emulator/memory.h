/* Private: regions of memory, and the pages through which one launch sees them. A page exists only once it
 * is touched, and carries the race detector's record of who touched it. */
#ifndef CCL_VERIFIER_EMULATOR_MEMORY_H
#define CCL_VERIFIER_EMULATOR_MEMORY_H
#include "verifier/emulator/device.h"
#include "verifier/emulator/program.h"

enum { PAGE_BITS = 10, PAGE_BYTES = 1 << PAGE_BITS, N_CACHED_PAGES = 4096, MAX_ACCESS_BYTES = 32 };

/* Device-only regions lie this far apart, so that no 32-bit index leads from one into another. */
#define REGION_SPACING_BYTES (INT64_C(1) << 38)

struct region {
    uint64_t origin;    /* the generic address of offset 0; a multiple of PAGE_BYTES */
    int64_t begin, end; /* the offsets that may be accessed */
    const char *name;   /* interned; NULL for an allocation */
    enum ccl_emu_space space;
    uint8_t *host;               /* the contents, or NULL if pages are filled from "seed" */
    struct ccl_seed *seed;       /* owned; may be NULL if "host" is not */
    const struct region *bounds; /* only what "bounds_memory" touched of this region may be accessed */
    const struct memory *bounds_memory;
};

/* The latest write to some bytes, the latest read, and the earlier read most likely to race. See races.h. */
struct cell {
    uint64_t write, reads[2];
};

struct page {
    uint64_t number; /* address / PAGE_BYTES */
    const struct region *region;
    uint8_t *data;
    uint32_t begin, end; /* the bytes that may be accessed, */
    uint8_t *allowed;    /* and, if not NULL, a flag for each */
    unsigned cell_bits;  /* a cell covers 4 bytes until a narrower access comes */
    struct cell *cells;

    /* Until the page is written, a bit for each word that two blocks have read. Any later write races with
     * one of them, so further readers need not be recorded. */
    bool is_written;
    uint32_t widely_read[PAGE_BYTES / 4 / 32];
};

struct memory {
    const struct ccl_emu_device *device;
    struct region **shared; /* by slot */
    unsigned n_shared_slots;
    GHashTable *pages;
    struct page *cache[N_CACHED_PAGES];
};

struct ccl_emu_device {
    GTree *regions; /* by origin */
    GPtrArray *images;
    uint64_t n_device_regions;
};

struct ccl_emu_image {
    struct ccl_emu_device *device;
    const struct ccl_ptx_module *module;
    struct region **variables; /* by index; NULL for shared ones */
    struct lanes *addresses;   /* the operand bank */
};

enum touch { TOUCH_READ = 1, TOUCH_WRITE = 2 };

/* device.c */
struct region *ccl_region_new(uint64_t origin, uint64_t n_bytes); /* zeroed; NULL if there is no memory */
void ccl_region_free(struct region *region);
struct region *ccl_device_add_sparse(struct ccl_emu_device *device, const char *name,
                                     const struct ccl_seed *seed);

/* The region that holds "address" or, failing that, one that it has plausibly strayed from; or NULL. */
const struct region *ccl_device_region_near(const struct ccl_emu_device *device, uint64_t address);

/* memory.c */
struct memory *ccl_memory_new(const struct ccl_emu_device *device);
void ccl_memory_free(struct memory *memory);
void ccl_memory_add_shared(struct memory *memory, const struct variable *variable, uint64_t n_bytes);
const struct region *ccl_memory_region_near(const struct memory *memory, uint64_t address);

/* Return the page at "address", creating it; NULL if none of it may be accessed. */
struct page *ccl_memory_load_page(struct memory *memory, uint64_t address);

/* Return the page if it has been touched, or NULL. */
const struct page *ccl_memory_peek_page(const struct memory *memory, uint64_t address);

/* Make cells no wider than "n_bytes". */
void ccl_page_refine(struct page *page, unsigned n_bytes);

/* How the byte at "offset" of "page", which may be NULL, was touched: a set of enum touch. */
unsigned ccl_page_touches(const struct page *page, unsigned offset);

static inline struct page **page_cache_slot(struct memory *memory, uint64_t address)
{
    return &memory->cache[((address >> PAGE_BITS) * UINT64_C(0x9e3779b97f4a7c15) >> 40) % N_CACHED_PAGES];
}

static inline struct page *page_at(struct memory *memory, uint64_t address)
{
    struct page *page = *page_cache_slot(memory, address);

    return page && page->number == address >> PAGE_BITS ? page : ccl_memory_load_page(memory, address);
}
#endif
