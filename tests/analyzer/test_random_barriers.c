/* No misuse may be reported in a kernel that the emulator runs cleanly, and most of the others are caught.
 * CCL_TEST_SEED draws other kernels. */
#include "analyzer/barriers/misuse.h"
#include "tests/analyzer/analyzed.h"
#include "tests/analyzer/random_barriers.h"
#include "tests/verifier/emulator/harness.h"

enum { N_PROGRAMS = 300 };

/* One run is one schedule. For others, some warps sleep before each barrier while the rest run ahead. */
static const char pace[] = "#define PACE for (int i = 0; i < 24 * (slow_warps >> T / 32 & 1); i++) "
                           "asm volatile(\"nanosleep.u32 1;\")\n";

static bool fails_at_pace(const struct ccl_ptx_module *module, const struct barrier_program *program,
                          uint32_t slow_warps)
{
    struct ccl_manifest *manifest =
        ccl_manifest_new(program->name, (struct ccl_xyz){program->n_blocks, 1, 1},
                         (struct ccl_xyz){program->block[0], program->block[1], 1});
    struct ccl_seed integers = ccl_seed_of_integers(1, 4, 1, 100);

    ccl_manifest_add_pointer_argument(manifest, ccl_manifest_add_buffer(manifest, "data", &integers), 0);
    ccl_manifest_add_argument(manifest, &program->n, sizeof program->n);
    ccl_manifest_add_argument(manifest, &slow_warps, sizeof slow_warps);
    struct ccl_emu_run *run = ccl_emu_run_new(module, manifest, NULL, NULL, NULL);

    assert_non_null(run);
    g_autofree char *faults = list_fault_kinds(run);
    bool fails = strstr(faults, "deadlock") || strstr(faults, "barrier-misuse");

    assert_true(fails || ccl_emu_run_profile(run)->status == CCL_EMU_FINISHED);
    ccl_emu_run_free(run);
    ccl_manifest_free(manifest);
    return fails;
}

static bool fails_when_emulated(const struct ccl_ptx_module *module, const struct barrier_program *program)
{
    int n_warps = (program->block[0] * program->block[1] + CCL_WARP_SIZE - 1) / CCL_WARP_SIZE;

    for (uint32_t slow_warps = 0; slow_warps + 1 < 1U << n_warps; slow_warps++)
        if (fails_at_pace(module, program, slow_warps))
            return true;
    return false;
}

static bool is_reported(const analyzed *file, const char *name)
{
    struct ccl_misuse misuse;

    for (unsigned i = 0; i < file->analysis->kernels->len; i++) {
        const struct ccl_kernel_facts *facts = file->analysis->kernels->pdata[i];

        if (g_str_equal(facts->behaviour->kernel->name, name))
            return ccl_misuse_find(facts, &misuse);
    }
    fail_msg("there is no kernel %s", name);
    return false;
}

static void compare(const struct barrier_program *programs, const char *text)
{
    g_autofree char *plain = g_strconcat("#define PACE\n", text, NULL),
                    *paced = g_strconcat(pace, text, NULL);
    g_autoptr(analyzed) file = analyze(plain);
    struct ccl_ptx_module *module = compile_cuda(paced, "-arch=sm_80", "-G");
    unsigned n_faulty = 0, n_caught = 0, n_false = 0;

    for (const struct barrier_program *program = programs; program < programs + N_PROGRAMS; program++) {
        bool is_faulty = fails_when_emulated(module, program), is_flagged = is_reported(file, program->name);

        n_faulty += is_faulty;
        n_caught += is_faulty && is_flagged;
        n_false += !is_faulty && is_flagged;
        if (!is_faulty && is_flagged)
            printf("a false alarm in:\n%s", program->text);
    }
    printf("%d kernels: %u of %u faulty ones are caught, with %u false alarms\n", N_PROGRAMS, n_caught,
           n_faulty, n_false);
    ccl_ptx_free(module);
    assert_int_equal(n_false, 0);
    assert_in_range(n_faulty, N_PROGRAMS / 10, N_PROGRAMS - N_PROGRAMS / 4);
    assert_true(2 * n_caught > n_faulty);
}

static void reports_agree_with_the_emulator(void **state G_GNUC_UNUSED)
{
    const char *seed = g_getenv("CCL_TEST_SEED");
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(seed ? seed : ""));
    g_autoptr(GString) text = g_string_new(barrier_prelude);
    struct barrier_program programs[N_PROGRAMS];

    for (unsigned i = 0; i < N_PROGRAMS; i++) {
        programs[i] = barrier_program_new(random, i);
        g_string_append(text, programs[i].text);
    }
    compare(programs, text->str);
    for (unsigned i = 0; i < N_PROGRAMS; i++)
        g_free(programs[i].text);
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, reports_agree_with_the_emulator);
    return run_in_scratch_folders(tests);
}
