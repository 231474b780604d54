/* One version of a file: its kernels, their launches, and their PTX. */
#ifndef CCL_VERIFIER_VERIFY_VERSION_H
#define CCL_VERIFIER_VERIFY_VERSION_H
#include "analyzer/analysis.h"
#include "verifier/verify/uses.h"
#include "verifier/verify/verify.h"

enum { CCL_OLD, CCL_NEW, CCL_N_SIDES };

/* With -fmad=false; with the user's flags alone; and, only when it is needed, with no optimization. */
enum ccl_build_kind { CCL_BUILD_EXACT, CCL_BUILD_OWN, CCL_BUILD_LITERAL, CCL_N_BUILD_KINDS };

struct ccl_module {
    char *ptx;
    struct ccl_ptx_module *parsed;
};

/* A kernel as compiled: an entry in a module, or an error. */
struct ccl_build {
    struct ccl_module *module; /* a counted reference */
    const struct ccl_ptx_entry *entry;
    char *error;
};

/* One scalar of a kernel's parameters. */
struct ccl_parameter_leaf {
    unsigned parameter;
    const struct ccl_leaf *leaf;
    ccl_value symbol;
};

/* One instantiation. */
struct ccl_kernel {
    struct ccl_version *version;
    const struct ccl_function *function;
    struct ccl_behaviour *behaviour; /* NULL until ccl_kernel_study, like the next two */
    struct ccl_uses *uses;
    GArray *leaves; /* struct ccl_parameter_leaf, in the order of the behaviour's parameters */
    struct ccl_build builds[CCL_N_BUILD_KINDS];
};

struct ccl_version {
    const struct ccl_verify_setup *setup;
    struct ccl_program *program;
    struct ccl_analysis *analysis; /* of the host code only */
    GPtrArray *skipped;            /* struct ccl_skipped_kernel */
    GPtrArray *kernels;            /* struct ccl_kernel */
    GHashTable *launches;          /* host function -> the launches of a run that begins in it */
};

struct ccl_version *ccl_version_new(const struct ccl_verify_setup *setup, struct ccl_verify_source source,
                                    GError **error);
void ccl_version_free(struct ccl_version *version);

/* NULL unless the function is a kernel with a body. */
struct ccl_kernel *ccl_version_kernel(struct ccl_version *version, const struct ccl_function *function);
/* The version owns the array. */
GPtrArray *ccl_version_launches(struct ccl_version *version, const struct ccl_function *root);

/* The name of a host function that mentions the kernel and has an error, passing over those that have one in
 * "except" too; or NULL. A launch there may be missing from the model, or be wrong in it. */
const char *ccl_version_broken_launcher(const struct ccl_version *version, const char *kernel,
                                        const struct ccl_version *except);

/* Work out what the kernel does, unless that has been done. */
void ccl_kernel_study(struct ccl_kernel *kernel);

static inline const struct ccl_parameter_leaf *ccl_kernel_leaf(const struct ccl_kernel *kernel,
                                                               unsigned index)
{
    return &g_array_index(kernel->leaves, struct ccl_parameter_leaf, index);
}

void ccl_module_release(struct ccl_module *module);
#endif
