/* One comparison of two files: which kernels it covers, and the order of its steps. Both versions compile
 * side by side, and the builds with the user's own flags are made while the exact ones are emulated. */
#include "verifier/gpu/local.h"
#include "verifier/verify/check.h"
#include "verifier/verify/compile.h"

struct ccl_verifier {
    struct ccl_version *old_version;
    struct ccl_runs *runs;
    enum { GPU_UNASKED, GPU_ABSENT, GPU_PRESENT } gpu;
};

struct comparison {
    struct ccl_verifier *verifier;
    const struct ccl_verify_options *options;
    struct ccl_version *versions[CCL_N_SIDES];
    GPtrArray *kernels[CCL_N_SIDES]; /* those asked for whose name both versions have */
    GPtrArray *checks, *verdicts;
};

struct ccl_verifier *ccl_verifier_new(const struct ccl_verify_setup *setup,
                                      struct ccl_verify_source old_source, GError **error)
{
    if (!setup->toolkit->nvcc) {
        g_set_error(error, CCL_VERIFY_ERROR, 0,
                    "verifying needs nvcc: install the CUDA toolkit, or set CUDA_HOME to it");
        return NULL;
    }
    struct ccl_verifier verifier = {ccl_version_new(setup, old_source, error), NULL, GPU_UNASKED};

    if (!verifier.old_version)
        return NULL;
    verifier.runs = ccl_runs_new();
    return g_memdup2(&verifier, sizeof verifier);
}

void ccl_verifier_free(struct ccl_verifier *verifier)
{
    if (!verifier)
        return;
    ccl_runs_free(verifier->runs);
    ccl_version_free(verifier->old_version);
    g_free(verifier);
}

bool ccl_verifier_finds_spills(struct ccl_verifier *verifier, const char *kernel)
{
    const GPtrArray *all = verifier->old_version->kernels;
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    bool spills = false;

    for (unsigned i = 0; i < all->len; i++)
        if (g_str_equal(((const struct ccl_kernel *)all->pdata[i])->function->name, kernel))
            g_ptr_array_add(kernels, all->pdata[i]);
    g_thread_join(ccl_compile_start(kernels, CCL_BUILD_OWN));
    for (unsigned i = 0; !spills && i < kernels->len; i++)
        spills = ccl_kernel_spills(kernels->pdata[i]);
    return spills;
}

/* Fails only if a GPU is demanded and there is none. */
static bool find_gpu(struct ccl_verifier *verifier, const struct ccl_verify_options *options, bool *has_gpu,
                     GError **error)
{
    bool is_demanded = options->backend == CCL_BACKEND_GPU;

    *has_gpu = false;
    if (options->backend == CCL_BACKEND_EMULATOR || options->gpu_results)
        return true;
    if (verifier->gpu == GPU_UNASKED || (is_demanded && verifier->gpu == GPU_ABSENT))
        verifier->gpu = ccl_gpu_is_present(is_demanded ? error : NULL) ? GPU_PRESENT : GPU_ABSENT;
    *has_gpu = verifier->gpu == GPU_PRESENT;
    return *has_gpu || !is_demanded;
}

static bool is_asked_for(const struct comparison *comparison, const char *name, const char *instantiation)
{
    const char *const *names = comparison->options->kernels;

    return !names || g_strv_contains(names, name) || g_strv_contains(names, instantiation);
}

static bool has_kernel(const struct ccl_version *version, const char *name)
{
    for (unsigned i = 0; i < version->kernels->len; i++)
        if (g_str_equal(((const struct ccl_kernel *)version->kernels->pdata[i])->function->name, name))
            return true;
    return false;
}

static bool has_verdict(const struct comparison *comparison, const char *name)
{
    for (unsigned i = 0; i < comparison->verdicts->len; i++) {
        const struct ccl_verdict *verdict = comparison->verdicts->pdata[i];

        if (g_str_equal(verdict->kernel, name) || g_str_equal(verdict->instantiation, name))
            return true;
    }
    return false;
}

static struct ccl_verdict *add_verdict(struct comparison *comparison, const char *name,
                                       const char *instantiation, struct ccl_span span)
{
    struct ccl_verdict *verdict = ccl_verdict_new(name, instantiation, span);

    g_ptr_array_add(comparison->verdicts, verdict);
    return verdict;
}

static void report_skipped(struct comparison *comparison, int side)
{
    const GPtrArray *list = comparison->versions[side]->skipped;

    for (unsigned i = 0; i < list->len; i++) {
        const struct ccl_skipped_kernel *skipped = list->pdata[i];

        if (is_asked_for(comparison, skipped->name, skipped->name) && !has_verdict(comparison, skipped->name))
            ccl_verdict_set(add_verdict(comparison, skipped->name, skipped->name, skipped->span),
                            CCL_NOT_COMPILED, "%s cannot be read: %s",
                            side == CCL_OLD ? "the original" : "the new version", skipped->reason);
    }
}

static void select_kernels(struct comparison *comparison, int side)
{
    const GPtrArray *kernels = comparison->versions[side]->kernels;

    for (unsigned i = 0; i < kernels->len; i++) {
        const struct ccl_function *function = ((const struct ccl_kernel *)kernels->pdata[i])->function;

        if (!is_asked_for(comparison, function->name, function->display_name))
            continue;
        if (has_kernel(comparison->versions[!side], function->name))
            g_ptr_array_add(comparison->kernels[side], kernels->pdata[i]);
        else if (!has_verdict(comparison, function->name))
            ccl_verdict_set(add_verdict(comparison, function->name, function->name, function->name_span),
                            CCL_UNMATCHED, "only the %s version has this kernel",
                            side == CCL_OLD ? "old" : "new");
    }
}

/* The new kernels that some check will run. A launch may lead to another instantiation than was asked for. */
static GPtrArray *paired_kernels(const struct comparison *comparison)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    GPtrArray *distinct = g_ptr_array_new();

    for (unsigned c = 0; c < comparison->checks->len; c++) {
        const struct ccl_check *check = comparison->checks->pdata[c];

        g_ptr_array_add(all, check->counterpart);
        for (unsigned p = 0; p < check->pairings->len; p++) {
            const GPtrArray *sites = ((const struct ccl_pairing *)check->pairings->pdata[p])->new_sites;

            for (unsigned s = 0; s < sites->len; s++)
                g_ptr_array_add(all, ((const struct ccl_site *)sites->pdata[s])->kernel);
        }
    }
    for (unsigned i = 0; i < all->len; i++)
        if (all->pdata[i] && !g_ptr_array_find(distinct, all->pdata[i], NULL))
            g_ptr_array_add(distinct, all->pdata[i]);
    return distinct;
}

static void pair_kernels(struct comparison *comparison)
{
    g_autoptr(GPtrArray) news = comparison->kernels[CCL_NEW];

    for (unsigned i = 0; i < comparison->kernels[CCL_OLD]->len; i++)
        g_ptr_array_add(comparison->checks,
                        ccl_check_new(comparison->kernels[CCL_OLD]->pdata[i], comparison->versions[CCL_NEW],
                                      comparison->options, comparison->verifier->runs));
    comparison->kernels[CCL_NEW] = paired_kernels(comparison);
    for (unsigned i = 0; i < news->len; i++) {
        const struct ccl_function *function = ((const struct ccl_kernel *)news->pdata[i])->function;

        if (!g_ptr_array_find(comparison->kernels[CCL_NEW], news->pdata[i], NULL))
            ccl_verdict_set(
                add_verdict(comparison, function->name, function->display_name, function->name_span),
                CCL_UNMATCHED, "only the new version has this instantiation");
    }
}

/* Only a product can be fused, and -fmad=false marks each with its rounding. */
static GThread *start_own_builds(const struct comparison *comparison, int side)
{
    const GPtrArray *code_options = comparison->versions[side]->setup->flags->code_options;
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    bool fuses = true;

    for (unsigned i = 0; i < code_options->len; i++)
        fuses &= !g_str_has_suffix(code_options->pdata[i], "-fmad=false");
    for (unsigned i = 0; fuses && i < comparison->kernels[side]->len; i++) {
        struct ccl_kernel *kernel = comparison->kernels[side]->pdata[i];
        const struct ccl_module *module = kernel->builds[CCL_BUILD_EXACT].module;

        if (module && strstr(module->ptx, "mul.rn"))
            g_ptr_array_add(kernels, kernel);
    }
    return ccl_compile_start(kernels, CCL_BUILD_OWN);
}

static void emulate(struct comparison *comparison)
{
    GThread *threads[CCL_N_SIDES] = {ccl_compile_start(comparison->kernels[CCL_OLD], CCL_BUILD_EXACT)};

    pair_kernels(comparison);
    threads[CCL_NEW] = ccl_compile_start(comparison->kernels[CCL_NEW], CCL_BUILD_EXACT);
    for (int side = 0; side < CCL_N_SIDES; side++) {
        g_thread_join(threads[side]);
        threads[side] = start_own_builds(comparison, side);
    }
    for (unsigned i = 0; i < comparison->checks->len; i++)
        ccl_check_emulate(comparison->checks->pdata[i]);
    for (int side = 0; side < CCL_N_SIDES; side++)
        g_thread_join(threads[side]);
}

static bool is_pinnable(const struct comparison *comparison, const char *name)
{
    for (unsigned c = 0; c < comparison->checks->len; c++) {
        const GPtrArray *pairings = ((const struct ccl_check *)comparison->checks->pdata[c])->pairings;

        for (unsigned i = 0; i < pairings->len; i++)
            if (ccl_pairing_has_name(pairings->pdata[i], name))
                return true;
    }
    return false;
}

static void note_unused_pins(const struct comparison *comparison, struct ccl_verdict *verdict)
{
    g_autoptr(GList) names = g_hash_table_get_keys(comparison->versions[CCL_OLD]->setup->hints->values);

    for (const GList *name = names; name; name = name->next)
        if (!is_pinnable(comparison, name->data))
            ccl_verdict_note(verdict, "--param was ignored for `%s`: no kernel or launch has that name",
                             (const char *)name->data);
}

static bool finish_checks(struct comparison *comparison, bool has_gpu, GError **error)
{
    for (unsigned i = 0; i < comparison->checks->len; i++) {
        struct ccl_check *check = comparison->checks->pdata[i];

        ccl_check_own_flags(check);
        ccl_check_resources(check);
        ccl_check_cycles(check);
        if (!ccl_check_on_gpu(check, has_gpu, error))
            return false;
        ccl_check_conclude(check);
        note_unused_pins(comparison, check->verdict);
        g_ptr_array_insert(comparison->verdicts, (int)i, g_steal_pointer(&check->verdict));
    }
    return true;
}

/* A misspelt name, or a file without kernels, must not pass for a clean result. */
static bool covers_request(const struct comparison *comparison, GError **error)
{
    for (const char *const *name = comparison->options->kernels; name && *name; name++)
        if (!has_verdict(comparison, *name)) {
            g_set_error(error, CCL_VERIFY_ERROR, 0, "there is no kernel named `%s`", *name);
            return false;
        }
    if (!comparison->verdicts->len)
        g_set_error(error, CCL_VERIFY_ERROR, 0, "there is nothing to compare: neither file has a kernel");
    return comparison->verdicts->len > 0;
}

GPtrArray *ccl_verifier_check(struct ccl_verifier *verifier, struct ccl_verify_source new_source,
                              const struct ccl_verify_options *options, GError **error)
{
    bool has_gpu;
    struct ccl_version *new_version = find_gpu(verifier, options, &has_gpu, error)
                                          ? ccl_version_new(verifier->old_version->setup, new_source, error)
                                          : NULL;

    if (!new_version)
        return NULL;
    g_autoptr(GPtrArray) verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)ccl_verdict_free);
    struct comparison comparison = {verifier,
                                    options,
                                    {verifier->old_version, new_version},
                                    {g_ptr_array_new(), g_ptr_array_new()},
                                    g_ptr_array_new_with_free_func((GDestroyNotify)ccl_check_free),
                                    verdicts};

    for (int side = 0; side < CCL_N_SIDES; side++)
        report_skipped(&comparison, side);
    for (int side = 0; side < CCL_N_SIDES; side++)
        select_kernels(&comparison, side);
    emulate(&comparison);
    bool is_done = finish_checks(&comparison, has_gpu, error) && covers_request(&comparison, error);

    g_ptr_array_unref(comparison.checks);
    for (int side = 0; side < CCL_N_SIDES; side++)
        g_ptr_array_unref(comparison.kernels[side]);
    ccl_version_free(new_version);
    return is_done ? g_steal_pointer(&verdicts) : NULL;
}
