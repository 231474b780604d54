/* One emulated run of a launch manifest on sparse seeded buffers, and the questions to ask of it afterwards.
 * A "buffer" here is a manifest's buffer or the source name of a __device__ or __constant__ variable. */
#ifndef CCL_VERIFIER_EMULATOR_RUN_H
#define CCL_VERIFIER_EMULATOR_RUN_H
#include "verifier/emulator/device.h"

struct ccl_emu_run;

/* Limits a run to what an earlier one touched in the manifest buffer of the same name. */
struct ccl_emu_bounds {
    const struct ccl_emu_run *run;
    bool allow_gaps; /* allow everything from the first byte touched to the last, not just those touched */
    const char *const *open_ended; /* buffers with no limit after their start, NULL-terminated; may be NULL */
};

struct ccl_emu_extent {
    uint64_t n_bytes;               /* distinct */
    int64_t begin_bytes, end_bytes; /* both 0 if there are none */
};

struct ccl_emu_usage {
    struct ccl_emu_extent read, written, touched;
};

enum ccl_emu_compared {
    CCL_EMU_WRITTEN_BY_EITHER, /* a byte that only one run wrote is held against the other's initial value */
    CCL_EMU_WRITTEN_BY_BOTH    /* for sampled blocks, which two versions may map to different data */
};

struct ccl_emu_comparison {
    uint64_t n_bytes_compared, n_bytes_differing;
    /* The first difference, if any. */
    const char *buffer;
    int64_t offset_bytes;
    int64_t element_offset_bytes; /* the element around that byte, as the first run's seed lays it out, */
    uint32_t element_bytes, record_bytes;
    enum ccl_seed_kind element_kind;
    uint64_t first_bits, second_bits; /* and its value in each run */
};

/* Run "manifest". "options" and "bounds" may be NULL. Borrows "module" for the life of the run, and the rest
 * only for the call. Return NULL if the manifest's entry, arguments or variables do not fit the module. */
struct ccl_emu_run *ccl_emu_run_new(const struct ccl_ptx_module *module, const struct ccl_manifest *manifest,
                                    const struct ccl_emu_options *options,
                                    const struct ccl_emu_bounds *bounds, GError **error);
void ccl_emu_run_free(struct ccl_emu_run *run);

/* The run's faults, and its one profile with the status, the reason for it and the counters. */
const struct ccl_emu_results *ccl_emu_run_results(const struct ccl_emu_run *run);
const struct ccl_emu_profile *ccl_emu_run_profile(const struct ccl_emu_run *run);

/* All zeros for an unknown or untouched buffer. */
struct ccl_emu_usage ccl_emu_run_usage(const struct ccl_emu_run *run, const char *buffer);
bool ccl_emu_run_wrote(const struct ccl_emu_run *run, const char *buffer, int64_t offset_bytes);

/* Copy out the final contents. Return false for an unknown buffer or a range outside a variable. */
bool ccl_emu_run_read(const struct ccl_emu_run *run, const char *buffer, int64_t offset_bytes, void *out,
                      size_t n_bytes);

/* The distinct lines of user code that were executed, call sites included: struct ccl_emu_location with
 * column 0, sorted by file and line. The run owns the array. */
const GArray *ccl_emu_run_lines(const struct ccl_emu_run *run);

/* Call "visit" for each instruction of the kernel and its callees, jumps aside, with its places in user code
 * and whether it was executed. "action" tells loads, stores, atomics and copies apart, and is otherwise 0.
 * "origin" is the innermost of its places. */
typedef void ccl_emu_place_visitor(struct ccl_emu_location place, struct ccl_emu_location origin,
                                   uintptr_t action, bool is_executed, void *data);
void ccl_emu_run_visit_places(const struct ccl_emu_run *run, ccl_emu_place_visitor *visit, void *data);

/* Compare what two runs wrote, bit for bit, and return whether it is the same. A buffer that only "second"
 * has is ignored; one that it lacks differs wherever "first" wrote. */
bool ccl_emu_run_compare(const struct ccl_emu_run *first, const struct ccl_emu_run *second,
                         enum ccl_emu_compared compared, struct ccl_emu_comparison *out);

/* The same, calling "visit" with the description of every element that differs. */
typedef void ccl_emu_difference_visitor(const struct ccl_emu_comparison *difference, void *data);
void ccl_emu_run_visit_differences(const struct ccl_emu_run *first, const struct ccl_emu_run *second,
                                   enum ccl_emu_compared compared, ccl_emu_difference_visitor *visit,
                                   void *data, struct ccl_emu_comparison *out);
#endif
