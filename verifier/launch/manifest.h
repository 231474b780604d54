/* The one description of a kernel launch, which drives both the emulator and the GPU. Needs only libc.
 * Functions that grow a manifest copy what they are given, and abort when memory runs out. */
#ifndef CCL_VERIFIER_LAUNCH_MANIFEST_H
#define CCL_VERIFIER_LAUNCH_MANIFEST_H
#include "verifier/launch/seed.h"

#include <stdio.h>

struct ccl_xyz {
    uint32_t x, y, z;
};

/* Global memory with no size: the seed gives a value to every offset. Offset 0 is aligned to 256 bytes. */
struct ccl_manifest_buffer {
    char *name;
    struct ccl_seed seed;
    int64_t begin_bytes,
        end_bytes; /* what a GPU must allocate, as found by emulation; the emulator ignores it */
};

/* The 8 bytes at "at_bytes" of a value are replaced by the address of "offset_bytes" in a buffer. */
struct ccl_manifest_pointer {
    uint32_t at_bytes;
    uint32_t buffer; /* index into the manifest's buffers */
    int64_t offset_bytes;
};

/* The bytes of one kernel argument: a number, a pointer, or a struct that may hold pointers. */
struct ccl_manifest_value {
    uint8_t *bytes;
    size_t n_bytes;
    struct ccl_manifest_pointer *pointers;
    size_t n_pointers;
};

/* A __constant__ or __device__ variable: filled from "seed", then "value" (if not empty) is laid over its
 * start. Variables that a manifest leaves out keep their initializers. */
struct ccl_manifest_variable {
    char *name; /* as in the PTX */
    struct ccl_seed seed;
    struct ccl_manifest_value value;
};

struct ccl_manifest {
    char *entry; /* as in the PTX */
    struct ccl_xyz grid, block;
    uint32_t dynamic_shared_bytes;
    struct ccl_manifest_value *arguments;
    size_t n_arguments;
    struct ccl_manifest_buffer *buffers;
    size_t n_buffers;
    struct ccl_manifest_variable *variables;
    size_t n_variables;
    struct ccl_xyz *sampled_blocks; /* the emulator runs only these; none means the whole grid */
    size_t n_sampled_blocks;
};

struct ccl_manifest *ccl_manifest_new(const char *entry, struct ccl_xyz grid, struct ccl_xyz block);
void ccl_manifest_free(struct ccl_manifest *manifest);

/* Return the new buffer's index. */
uint32_t ccl_manifest_add_buffer(struct ccl_manifest *manifest, const char *name,
                                 const struct ccl_seed *seed);

/* Append an argument; NULL "bytes" are zeros. The result is valid until the next argument is added. */
struct ccl_manifest_value *ccl_manifest_add_argument(struct ccl_manifest *manifest, const void *bytes,
                                                     size_t n_bytes);

/* Append an argument that is just a pointer. Several may point into one buffer. */
void ccl_manifest_add_pointer_argument(struct ccl_manifest *manifest, uint32_t buffer, int64_t offset_bytes);

/* Append a variable and return its value, which is valid until the next variable is added. */
struct ccl_manifest_value *ccl_manifest_add_variable(struct ccl_manifest *manifest, const char *name,
                                                     const struct ccl_seed *seed, const void *bytes,
                                                     size_t n_bytes);

void ccl_manifest_add_sampled_block(struct ccl_manifest *manifest, struct ccl_xyz block);

/* Return false, changing nothing, if the pointer does not fit inside "value". */
bool ccl_manifest_value_add_pointer(struct ccl_manifest_value *value, struct ccl_manifest_pointer pointer);

/* Write the value's bytes to "out" with its pointers filled in; origins[i] is the address of offset 0 of
 * buffer i. */
void ccl_manifest_value_relocate(const struct ccl_manifest_value *value, const uint64_t *origins, void *out);

/* The text form (docs/emulator.md). Names must hold no line break. Return false on a write error. */
bool ccl_manifest_write(const struct ccl_manifest *manifest, FILE *out);

/* Read one manifest, up to and including its "end" line, so that several may share a stream. On failure
 * return NULL and describe the problem in "error". */
struct ccl_manifest *ccl_manifest_read(FILE *in, char *error, size_t error_size);
#endif
