/* Private: what a finished run keeps. */
#ifndef CCL_VERIFIER_EMULATOR_RUN_STATE_H
#define CCL_VERIFIER_EMULATOR_RUN_STATE_H
#include "verifier/emulator/machine.h"
#include "verifier/emulator/run.h"

struct ccl_emu_run {
    struct ccl_emu_device *device;
    struct ccl_emu_image *image;
    struct machine *machine;
    struct ccl_emu_results *results;
    GPtrArray *regions; /* the manifest's buffers, then the variables */
    uint64_t *origins;  /* of the buffers */
    GArray *lines;
};

/* The first region called "name", or NULL. */
const struct region *ccl_run_find_region(const struct ccl_emu_run *run, const char *name);
#endif
