#include "verifier/gpu/runner/region.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The driver aligns allocations to 256 bytes, and a manifest wants the same of offset 0. */
enum { GUARD_BYTES = 64 << 10, ALIGNMENT_BYTES = 256 };
#define MAX_OFFSET_BYTES (INT64_C(1) << 48)

bool ccl_region_allocate(struct ccl_region *region, const struct ccl_driver *driver,
                         const struct ccl_manifest_buffer *buffer)
{
    if (buffer->begin_bytes < -MAX_OFFSET_BYTES || buffer->end_bytes > MAX_OFFSET_BYTES)
        return ccl_outcome_fail(driver->outcome, CCL_GPU_RUNNER_ERROR, "'%s' is too large", buffer->name);
    region->name = buffer->name;
    region->data_begin = GUARD_BYTES + (uint64_t)buffer->begin_bytes % ALIGNMENT_BYTES;
    region->data_end = region->data_begin + (buffer->end_bytes - buffer->begin_bytes);
    region->n_bytes = region->data_end + GUARD_BYTES;
    region->first_offset_bytes = buffer->begin_bytes - (int64_t)region->data_begin;
    return CCL_DRIVER_CALL(driver, cuMemAlloc_v2, &region->address, region->n_bytes);
}

uint64_t ccl_region_origin(const struct ccl_region *region)
{
    return region->address - region->first_offset_bytes;
}

static bool allocate_copies(struct ccl_region *region, const struct ccl_driver *driver)
{
    if (!CCL_DRIVER_CALL(driver, cuMemAlloc_v2, &region->backup, region->n_bytes))
        return false;
    region->before = ccl_outcome_allocate(driver->outcome, region->n_bytes, 1);
    region->after = ccl_outcome_allocate(driver->outcome, region->n_bytes, 1);
    return region->before && region->after;
}

/* Never zero, which is the likeliest byte of a stray store. */
static void fill_guard(uint8_t *bytes, size_t begin, size_t end, uint64_t key)
{
    for (size_t i = begin; i < end; i++)
        bytes[i] = 1 + ccl_seed_mix(ccl_seed_mix(key) + i) % UINT8_MAX;
}

bool ccl_region_set_guards(struct ccl_region *region, const struct ccl_driver *driver, uint64_t guard_key)
{
    fill_guard(region->before, 0, region->data_begin, guard_key);
    fill_guard(region->before, region->data_end, region->n_bytes, guard_key);
    return !region->n_bytes ||
           CCL_DRIVER_CALL(driver, cuMemcpyHtoD_v2, region->backup, region->before, region->n_bytes);
}

bool ccl_region_seed(struct ccl_region *region, const struct ccl_driver *driver, const struct ccl_seed *seed,
                     const struct ccl_region *twin)
{
    if (!allocate_copies(region, driver))
        return false;
    if (twin)
        memcpy(region->before, twin->before, region->n_bytes);
    else
        ccl_seed_fill(seed, region->first_offset_bytes + (int64_t)region->data_begin,
                      region->before + region->data_begin, region->data_end - region->data_begin);
    return true;
}

bool ccl_region_adopt(struct ccl_region *region, const struct ccl_driver *driver, const char *name,
                      ccl_cu_address address, size_t n_bytes)
{
    *region = (struct ccl_region){.name = name, .address = address, .n_bytes = n_bytes, .data_end = n_bytes};
    return allocate_copies(region, driver) &&
           CCL_DRIVER_CALL(driver, cuMemcpyDtoH_v2, region->before, address, n_bytes) &&
           CCL_DRIVER_CALL(driver, cuMemcpyDtoD_v2, region->backup, address, n_bytes);
}

bool ccl_region_reset(const struct ccl_region *region, const struct ccl_driver *driver)
{
    return !region->n_bytes ||
           CCL_DRIVER_CALL(driver, cuMemcpyDtoD_v2, region->address, region->backup, region->n_bytes);
}

static bool blame_byte(const struct ccl_region *region, size_t index, enum ccl_gpu_status status,
                       struct ccl_outcome *outcome)
{
    snprintf(outcome->buffer, sizeof outcome->buffer, "%s", region->name);
    outcome->offset_bytes = region->first_offset_bytes + (int64_t)index;
    return ccl_outcome_fail(outcome, status, "'%s' %s at byte %" PRId64, region->name,
                            status == CCL_GPU_DIFFERS ? "differs" : "is written out of bounds",
                            outcome->offset_bytes);
}

static bool check_guard(const struct ccl_region *region, size_t begin, size_t end,
                        struct ccl_outcome *outcome)
{
    for (size_t i = begin; i < end; i++)
        if (region->after[i] != region->before[i])
            return blame_byte(region, i, CCL_GPU_GUARD_OVERWRITTEN, outcome);
    return true;
}

bool ccl_region_collect(struct ccl_region *region, const struct ccl_driver *driver)
{
    if (!region->n_bytes)
        return true;
    return CCL_DRIVER_CALL(driver, cuMemcpyDtoH_v2, region->after, region->address, region->n_bytes) &&
           check_guard(region, 0, region->data_begin, driver->outcome) &&
           check_guard(region, region->data_end, region->n_bytes, driver->outcome);
}

/* Unchanged bytes may rightly differ: an initializer can hold an address inside its own module. */
static bool byte_differs(const struct ccl_region *old_region, const struct ccl_region *new_region, size_t i)
{
    bool old_changed = old_region->after[i] != old_region->before[i];

    if (i >= new_region->data_end)
        return old_changed;
    return old_region->after[i] != new_region->after[i] &&
           (old_changed || new_region->after[i] != new_region->before[i]);
}

bool ccl_region_compare(const struct ccl_region *old_region, const struct ccl_region *new_region,
                        struct ccl_outcome *outcome)
{
    for (size_t i = old_region->data_begin; i < old_region->data_end; i++)
        if (byte_differs(old_region, new_region, i))
            return blame_byte(old_region, i, CCL_GPU_DIFFERS, outcome);
    return true;
}

uint64_t ccl_region_count_changed(const struct ccl_region *region)
{
    uint64_t n_bytes = 0;

    for (size_t i = region->data_begin; i < region->data_end; i++)
        n_bytes += region->after[i] != region->before[i];
    return n_bytes;
}

uint64_t ccl_region_hash_changes(const struct ccl_region *region)
{
    uint64_t hash = 0;

    for (size_t i = region->data_begin; i < region->data_end; i++)
        if (region->after[i] != region->before[i])
            hash += ccl_seed_mix(i << 8 | region->after[i]);
    return hash;
}

void ccl_region_clear(struct ccl_region *region)
{
    free(region->before);
    free(region->after);
}
