/* Checking that two versions of a file's kernels compute the same, by running both (docs/verification.md).
 * One verifier holds the old version, so that its parse, its compiles and its runs serve every candidate. */
#ifndef CCL_VERIFIER_VERIFY_VERIFY_H
#define CCL_VERIFIER_VERIFY_VERIFY_H
#include "analyzer/frontend/frontend.h"
#include "analyzer/shapes.h"
#include "verifier/emulator/results.h"
#include "verifier/gpu/results.h"

#define CCL_VERIFY_ERROR g_quark_from_static_string("ccl-verify")

struct ccl_verify_source {
    const char *path; /* absolute; quoted headers are looked for beside it */
    const char *text; /* NULL to read the file */
    size_t n_bytes;
    GHashTable *overlays; /* absolute path -> GString, read in place of that header; may be NULL */
};

/* What both versions are built and launched under. The verifier borrows all of it. */
struct ccl_verify_setup {
    const struct ccl_flags *flags;
    const struct ccl_toolkit *toolkit;
    int arch;
    const struct ccl_hints *hints; /* --block and --param */
    bool uses_cache;               /* of precompiled headers */
};

enum ccl_backend { CCL_BACKEND_AUTO, CCL_BACKEND_GPU, CCL_BACKEND_EMULATOR };

/* From "first" to before "end". */
struct ccl_verify_lines {
    const char *path;
    unsigned first, end;
};

/* All zeros is the default. */
struct ccl_verify_options {
    /* Library code in the new version that is tested apart, so not every path through it has to be run. */
    struct ccl_verify_lines helpers;
    const char *const *kernels; /* names or instantiations, NULL-terminated; NULL for all */
    enum ccl_backend backend;
    const char *bundle;                        /* a folder to add the GPU's cases to */
    const struct ccl_gpu_results *gpu_results; /* of such a bundle; they stand in for a local GPU */
    bool may_lack_results;                     /* for this version, which is then emulated only */
    bool tries_overlap;      /* also pass equal and overlapping pointers, __restrict__ ones excepted */
    bool tries_misalignment; /* also pass pointers that are aligned only to their elements */
    bool allows_rounding;    /* compare floating-point results up to rounding */
    bool forbids_gaps;       /* the new version may not touch what the old one steps over */
    bool models_cycles;
    bool keeps_sizes;         /* do not vary the arguments that the program fixes */
    bool has_unseen_launches; /* also run launches of other shapes, the same for both versions */
};

enum ccl_outcome {
    CCL_SAME,
    /* The new version is wrong. */
    CCL_DIFFERS,
    CCL_FAULTS,
    /* Nothing is proved either way. */
    CCL_ORIGINAL_FAULTS,
    CCL_UNSUPPORTED,
    CCL_NOT_COMPILED,
    CCL_NOT_REACHED,
    CCL_UNMATCHED,
    CCL_INCONCLUSIVE,
};

struct ccl_verify_cost {
    uint64_t n_sectors, n_wavefronts;
};

/* From ptxas, for the launch whose block is nearest to 256 threads. */
struct ccl_verify_resources {
    int n_registers, spilled_bytes, n_resident_warps, n_barriers;
    const char *limiter; /* of those warps */
};

struct ccl_verdict {
    char *kernel, *instantiation;
    enum ccl_outcome outcome;
    char *reason;                     /* one sentence for the user */
    GPtrArray *notes;                 /* strings: what limits the verdict */
    struct ccl_emu_location location; /* of the fault, of the code not reached, or else of the kernel */
    struct ccl_emu_location other;    /* the other access of a race */
    const char *fault;                /* the kind of fault, or NULL */
    unsigned n_launches;              /* that were compared */
    bool is_emulated, is_on_gpu;      /* races are checked only by emulation */
    bool is_sampled;                  /* some launch was run on a few of its blocks only */
    bool lacks_registers;             /* the results agree, but some launch of the new version cannot start */
    bool is_rounded;                  /* some results agree only up to rounding */
    bool differs_with_own_flags;      /* in rounding, once multiplies and adds may fuse */
    struct ccl_verify_cost before,
        after; /* emulated, summed over the launches with distinct, aligned buffers */
    struct ccl_verify_resources old_resources, new_resources;
    uint64_t old_cycles, new_cycles; /* by the timing model, for one large launch; 0 if it has no answer */
    double old_ms, new_ms;           /* 0 unless timed on a GPU */
};

struct ccl_verifier;

/* Fails if the file cannot be read or parsed, or there is no nvcc. */
struct ccl_verifier *ccl_verifier_new(const struct ccl_verify_setup *setup,
                                      struct ccl_verify_source old_source, GError **error);
void ccl_verifier_free(struct ccl_verifier *verifier);

/* Return at least one struct ccl_verdict, in an array that owns them. NULL means that the job could not be
 * done: an unreadable file, no such kernel, no GPU where one is demanded, or a bundle that cannot be written.
 */
GPtrArray *ccl_verifier_check(struct ccl_verifier *verifier, struct ccl_verify_source new_source,
                              const struct ccl_verify_options *options, GError **error);

/* Whether ptxas spills registers in some instantiation of the old version's kernel. */
bool ccl_verifier_finds_spills(struct ccl_verifier *verifier, const char *kernel);

/* Stable names, such as "not-reached". */
const char *ccl_outcome_name(enum ccl_outcome outcome);
#endif
