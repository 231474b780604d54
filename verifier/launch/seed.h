/* Seeds stand in for data: the contents of a buffer are a pure function of its seed and a byte offset. */
#ifndef CCL_VERIFIER_LAUNCH_SEED_H
#define CCL_VERIFIER_LAUNCH_SEED_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ccl_seed_kind {
    CCL_SEED_F16, /* The floating kinds are non-zero, of either sign, with a magnitude in [0.25, 2). */
    CCL_SEED_BF16,
    CCL_SEED_F32,
    CCL_SEED_F64,
    CCL_SEED_INTEGER,     /* anywhere in [low, high] */
    CCL_SEED_MONOTONE,    /* never decreasing: "low" up to element 0, "high" from element "length" on */
    CCL_SEED_PERMUTATION, /* each run of high - low + 1 elements holds every value of [low, high] once */
    CCL_SEED_N_KINDS
};

/* "count" adjacent elements of one kind inside a record. */
struct ccl_seed_field {
    enum ccl_seed_kind kind;
    uint32_t offset_bytes;
    uint32_t element_bytes; /* 1, 2, 4 or 8; for a floating kind, its own size */
    uint32_t count;
    int64_t low, high; /* integer kinds only */
    uint32_t length;   /* CCL_SEED_MONOTONE only */
};

enum { CCL_SEED_MAX_FIELDS = 32, CCL_SEED_MAX_LANDMARKS = 16 };

/* One record, repeated for ever in both directions from offset 0. Bytes in no field are zero, so a
 * zero-initialized seed describes a buffer of zeros. */
struct ccl_seed {
    uint64_t key; /* different keys give unrelated data */
    bool special; /* floating fields also hold zeros, -0, infinities, NaN and many equal values */
    uint32_t record_bytes;
    uint32_t n_fields;
    struct ccl_seed_field fields[CCL_SEED_MAX_FIELDS];
    /* Floating fields also hold these numbers and others of their magnitudes. Integer fields, flags aside,
     * also hold them and their neighbours, in range or not. */
    uint32_t n_landmarks;
    double landmarks[CCL_SEED_MAX_LANDMARKS];
};

/* Seeds for plain arrays. For a struct, set "record_bytes" and add each member with ccl_seed_add_field. */
struct ccl_seed ccl_seed_of_floats(uint64_t key, enum ccl_seed_kind kind);
struct ccl_seed ccl_seed_of_integers(uint64_t key, uint32_t element_bytes, int64_t low, int64_t high);
struct ccl_seed ccl_seed_of_monotone(uint64_t key, uint32_t element_bytes, int64_t low, int64_t high,
                                     uint32_t length);
struct ccl_seed ccl_seed_of_permutation(uint64_t key, uint32_t element_bytes, int64_t low, int64_t high);

/* Append "field". Return false, changing nothing, if it is malformed, leaves the record or is one too many.
 */
bool ccl_seed_add_field(struct ccl_seed *seed, struct ccl_seed_field field);

/* Write the "n_bytes" that start at "offset_bytes", which may be negative or inside an element. */
void ccl_seed_fill(const struct ccl_seed *seed, int64_t offset_bytes, void *out, size_t n_bytes);

/* A well-mixed 64-bit hash of "value"; the source of all seeded choices. */
uint64_t ccl_seed_mix(uint64_t value);
#endif
