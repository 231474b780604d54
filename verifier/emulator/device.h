/* An emulated GPU whose memory persists from launch to launch. Not safe for concurrent use. */
#ifndef CCL_VERIFIER_EMULATOR_DEVICE_H
#define CCL_VERIFIER_EMULATOR_DEVICE_H
#include "verifier/emulator/results.h"

struct ccl_emu_device;
struct ccl_emu_image; /* a module loaded on a device, with its own copy of the module's variables */

#define CCL_EMU_DEFAULT_MAX_STEPS UINT64_C(500000000)

/* All zeros is the default. */
struct ccl_emu_options {
    uint64_t max_steps;       /* warp instructions per launch; 0 means CCL_EMU_DEFAULT_MAX_STEPS */
    uint64_t max_block_steps; /* the same per block; 0 means no limit of its own */
    uint64_t
        max_pages; /* of 1 KiB that a launch may touch before it counts as out of steps; 0 means no limit */
    uint64_t warp_order;       /* 0 runs a block's warps in ascending order; anything else seeds a shuffle */
    uint32_t max_shared_bytes; /* per block; 0 means all that the module's target allows after opting in */
    bool counts_instructions;  /* keep a counter for each instruction, not one for each statement */
    const struct ccl_timing_setup *timing; /* to model a launch that finishes; NULL not to */
    FILE *output;                          /* for the kernel's printf; NULL discards it */
    void (*on_block_done)(void *data, uint64_t n_done, uint64_t n_blocks);
    void *data;
};

struct ccl_emu_launch {
    const struct ccl_ptx_entry *entry;
    struct ccl_xyz grid, block;
    uint64_t dynamic_shared_bytes;
    const void *parameters;               /* entry->parameter_bytes, laid out as entry->parameters says */
    const struct ccl_xyz *sampled_blocks; /* none means the whole grid */
    size_t n_sampled_blocks;
};

struct ccl_emu_allocation {
    uint64_t address, n_bytes;
    bool is_host_visible;
};

struct ccl_emu_device *ccl_emu_device_new(void);
void ccl_emu_device_free(struct ccl_emu_device *device);

/* Return the address of zeroed memory, or 0 if there is none. The address of host-visible (managed or
 * pinned) memory is also a host pointer; any other is not. */
uint64_t ccl_emu_device_allocate(struct ccl_emu_device *device, uint64_t n_bytes, bool is_host_visible);

/* Return false if "address" is not the start of an allocation. */
bool ccl_emu_device_release(struct ccl_emu_device *device, uint64_t address);

/* Describe the allocation or variable that holds "address", or return false. */
bool ccl_emu_device_find(const struct ccl_emu_device *device, uint64_t address,
                         struct ccl_emu_allocation *out);

/* Return a host pointer to the bytes, or NULL unless they lie within one allocation or variable. */
void *ccl_emu_device_map(const struct ccl_emu_device *device, uint64_t address, uint64_t n_bytes);

/* Whether "address" is in the range kept for device-only memory, allocated or not. */
bool ccl_emu_address_is_device_only(uint64_t address);

/* The device owns the image and borrows "module". Return NULL if the variables do not fit in memory. */
struct ccl_emu_image *ccl_emu_device_load(struct ccl_emu_device *device, const struct ccl_ptx_module *module);

/* Find a __device__, __managed__ or __constant__ variable by its PTX name, or return false. */
bool ccl_emu_image_find_variable(const struct ccl_emu_image *image, const char *name,
                                 struct ccl_emu_allocation *out);

/* Run a kernel of the image's module with every check on, and add what was found to "results". */
enum ccl_emu_status ccl_emu_image_launch(struct ccl_emu_image *image, const struct ccl_emu_launch *launch,
                                         const struct ccl_emu_options *options,
                                         struct ccl_emu_results *results);

/* The most shared memory that a block may opt in to on sm_"target". */
uint32_t ccl_emu_target_max_shared_bytes(unsigned target);
#endif
