/* What one child process found. It holds no pointers, so it can live in memory shared with the parent. */
#ifndef CCL_VERIFIER_GPU_RUNNER_OUTCOME_H
#define CCL_VERIFIER_GPU_RUNNER_OUTCOME_H
#include "verifier/gpu/format.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { CCL_OUTCOME_TEXT_BYTES = 1024 };

struct ccl_device_facts {
    char name[256];
    int target, driver_version;
};

struct ccl_outcome {
    enum ccl_gpu_status status;
    enum ccl_gpu_version version; /* the one being worked on, and so the one to blame for a hang */
    char message[CCL_OUTCOME_TEXT_BYTES];
    char buffer[CCL_OUTCOME_TEXT_BYTES];
    int64_t offset_bytes;
    uint64_t n_bytes_changed;
    double median_ms[CCL_GPU_N_VERSIONS];
    struct ccl_device_facts device;
};

bool ccl_outcome_is_good(const struct ccl_outcome *outcome);

/* Record a failure, unless one is recorded already. Return false. */
__attribute__((format(printf, 3, 4))) bool
ccl_outcome_fail(struct ccl_outcome *outcome, enum ccl_gpu_status status, const char *format, ...);

/* Return zeroed memory, or record that there is none and return NULL. */
void *ccl_outcome_allocate(struct ccl_outcome *outcome, size_t count, size_t item_bytes);

/* A results file is its start, then any number of outcomes, then its end. */
void ccl_outcome_write_start(FILE *out, const struct ccl_device_facts *device);
void ccl_outcome_write(FILE *out, const struct ccl_outcome *outcome, const char *id, const char *name,
                       bool is_first);
void ccl_outcome_write_end(FILE *out);
#endif
