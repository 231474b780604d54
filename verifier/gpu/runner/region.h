/* A buffer with its guard bands, or a variable, as one version of a kernel finds and leaves it. */
#ifndef CCL_VERIFIER_GPU_RUNNER_REGION_H
#define CCL_VERIFIER_GPU_RUNNER_REGION_H
#include "verifier/gpu/runner/driver.h"
#include "verifier/launch/manifest.h"

/* All zeros is a region that this version lacks. */
struct ccl_region {
    const char *name;
    ccl_cu_address address, backup; /* the backup keeps the first contents on the device */
    size_t n_bytes;                 /* with the guard bands */
    size_t data_begin, data_end;    /* what lies between them */
    int64_t first_offset_bytes;     /* the buffer's offset at "address" */
    uint8_t *before, *after;
};

/* Allocate "buffer" and lay out the region, which has no contents yet. Both versions may use copies of it. */
bool ccl_region_allocate(struct ccl_region *region, const struct ccl_driver *driver,
                         const struct ccl_manifest_buffer *buffer);

/* The address of the buffer's offset 0, which need not lie inside it. */
uint64_t ccl_region_origin(const struct ccl_region *region);

/* Work out a buffer's first contents, or copy them from "twin", the other version's region, if not NULL. */
bool ccl_region_seed(struct ccl_region *region, const struct ccl_driver *driver, const struct ccl_seed *seed,
                     const struct ccl_region *twin);

/* Put guard bands round the first contents, and store both for the next reset. Different values of
 * "guard_key" give unrelated bands. */
bool ccl_region_set_guards(struct ccl_region *region, const struct ccl_driver *driver, uint64_t guard_key);

/* Take what a variable holds now as its first contents. */
bool ccl_region_adopt(struct ccl_region *region, const struct ccl_driver *driver, const char *name,
                      ccl_cu_address address, size_t n_bytes);

/* Queue a copy that puts the first contents back. */
bool ccl_region_reset(const struct ccl_region *region, const struct ccl_driver *driver);

/* Fetch the contents after a run, and check the guard bands. */
bool ccl_region_collect(struct ccl_region *region, const struct ccl_driver *driver);

/* Check that each byte which either version changed ends up the same. What only the new one has is ignored.
 */
bool ccl_region_compare(const struct ccl_region *old_region, const struct ccl_region *new_region,
                        struct ccl_outcome *outcome);

/* Of the bytes that the last run changed. */
uint64_t ccl_region_count_changed(const struct ccl_region *region);
uint64_t ccl_region_hash_changes(const struct ccl_region *region);

void ccl_region_clear(struct ccl_region *region);
#endif
