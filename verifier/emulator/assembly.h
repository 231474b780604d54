/* What "ptxas -v" says about a kernel. */
#ifndef CCL_VERIFIER_EMULATOR_ASSEMBLY_H
#define CCL_VERIFIER_EMULATOR_ASSEMBLY_H

/* A figure that the report lacks is 0. */
struct ccl_assembly {
    int n_registers, spilled_bytes, n_barriers;
};

struct ccl_assembly ccl_assembly_read(const char *report);
#endif
