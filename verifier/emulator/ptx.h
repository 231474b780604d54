/* A parsed PTX module: its kernels and variables. It never changes, so any number of runs may share it. */
#ifndef CCL_VERIFIER_EMULATOR_PTX_H
#define CCL_VERIFIER_EMULATOR_PTX_H
#include "verifier/launch/manifest.h"

#include <glib.h>

#define CCL_EMU_ERROR (g_quark_from_static_string("ccl-emulator-error"))
enum { CCL_EMU_ERROR_SYNTAX, CCL_EMU_ERROR_MISMATCH };

enum ccl_emu_space { CCL_EMU_GLOBAL, CCL_EMU_SHARED, CCL_EMU_CONSTANT };

struct ccl_ptx_module;

struct ccl_ptx_parameter {
    uint32_t offset_bytes, n_bytes;
};

struct ccl_ptx_entry {
    const char *name;
    const struct ccl_ptx_parameter *parameters;
    size_t n_parameters;
    uint32_t parameter_bytes;
    uint64_t static_shared_bytes;
    uint64_t max_threads;          /* from __launch_bounds__, or 0 */
    struct ccl_xyz required_block; /* or zeros */
    const char *unsupported;       /* what the emulator lacks in this kernel or its callees, or NULL */
};

struct ccl_ptx_variable {
    const char *name;        /* as in the PTX */
    const char *source_name; /* without scope or mangling */
    enum ccl_emu_space space;
    uint64_t n_bytes; /* 0 for dynamic shared memory */
    bool has_initializer, is_managed;
};

/* Return NULL, with an error that names the line, if "text" is malformed. An instruction that the emulator
 * lacks is no error: it marks the kernels that can reach it as unsupported. */
struct ccl_ptx_module *ccl_ptx_parse(const char *text, size_t n_bytes, GError **error);
void ccl_ptx_free(struct ccl_ptx_module *module);

/* The NN of the module's sm_NN. */
unsigned ccl_ptx_target(const struct ccl_ptx_module *module);

/* These return NULL past the last item or for an unknown name. The module owns the results. */
const struct ccl_ptx_entry *ccl_ptx_entry_at(const struct ccl_ptx_module *module, size_t index);
const struct ccl_ptx_entry *ccl_ptx_find_entry(const struct ccl_ptx_module *module, const char *name);
const struct ccl_ptx_variable *ccl_ptx_variable_at(const struct ccl_ptx_module *module, size_t index);
#endif
