/* Each option changes the report as it says. */
#include "tests/support/linter.h"

static const char source[] = "__global__ void column(float *a, int pitch) {\n"
                             "a[threadIdx.x * pitch] = 0;\n"
                             "}\n"
                             "__global__ void gather(float *a, const int *index) {\n"
                             "a[index[threadIdx.x]] = 0;\n"
                             "}\n"
                             "__global__ void banks(float *a) { __shared__ float s[8192];\n"
                             "s[32 * threadIdx.x] = 0;\n"
                             "}\n"
                             "__global__ void tile(float *a) {\n"
                             "a[threadIdx.y * 1024 + threadIdx.x] = 0;\n"
                             "#if __CUDA_ARCH__ >= 900 || defined(WIDE)\n"
                             "a[threadIdx.x * 64] = 0;\n"
                             "#endif\n"
                             "}\n";

#define COLUMN "k.cu:2:1 uncoalesced-access"
#define GATHER "k.cu:5:1 indirect-access"
#define BANKS "k.cu:8:1 bank-conflict"
#define TILE "k.cu:11:1 uncoalesced-access"
#define WIDE "k.cu:13:1 uncoalesced-access"
#define JSON(...) LIST("--format=json", __VA_ARGS__)

static const struct use {
    const char *name;
    const char *const *arguments;
    int status;
    const char *findings;
} uses[] = {
    {"no option", JSON("k.cu"), 1, COLUMN "\n" GATHER "\n" BANKS},
    {"select one", JSON("--select", "bank-conflict", "k.cu"), 1, BANKS},
    {"select two", JSON("--select", "bank-conflict,indirect-access", "k.cu"), 1, GATHER "\n" BANKS},
    {"select a note", JSON("--select", "indirect-access", "k.cu"), 0, GATHER},
    {"ignore", JSON("--ignore", "uncoalesced-access", "--ignore", "bank-conflict", "k.cu"), 0, GATHER},
    {"severity warning", JSON("--severity", "warning", "k.cu"), 1, COLUMN "\n" BANKS},
    {"severity error", JSON("--severity", "error", "k.cu"), 0, ""},
    {"two kernels", JSON("--kernel", "banks", "--kernel", "gather", "k.cu"), 1, GATHER "\n" BANKS},
    {"option after the path", JSON("k.cu", "--kernel", "tile"), 0, ""},
    {"narrow block", JSON("--kernel=tile", "--block", "2,64", "k.cu"), 1, TILE},
    {"wide block", JSON("--kernel=tile", "--block", "32,4", "k.cu"), 0, ""},
    {"pitch of 1", JSON("--kernel=column", "--param", "pitch=1", "k.cu"), 0, ""},
    {"pitch of 8", JSON("--kernel=column", "--param", "pitch=8", "k.cu"), 1, COLUMN},
    {"target", JSON("--kernel=tile", "--arch", "sm_90", "k.cu"), 1, WIDE},
    {"target from the flags", JSON("--kernel=tile", "k.cu", "--", "-arch=sm_90a"), 1, WIDE},
    {"target over the flags", JSON("--kernel=tile", "--arch=sm_80", "k.cu", "--", "-arch=sm_90"), 0, ""},
    {"macro", JSON("--kernel=tile", "k.cu", "--", "-DWIDE"), 1, WIDE},
    {"macro taken back", JSON("--kernel=tile", "k.cu", "--", "-DWIDE", "-U", "WIDE"), 0, ""},
    {"jobs", JSON("-j3", "--kernel=banks", "k.cu"), 1, BANKS},
    {"strict with nothing skipped", JSON("--strict", "--kernel=tile", "k.cu"), 0, ""},
};

static void check_use(void **state)
{
    const struct use *use = *state;

    write_text("k.cu", source);
    g_autoptr(outcome) run = run_linter((struct invocation){.arguments = use->arguments});

    assert_findings(run, use->findings);
    assert_status(run, use->status);
    assert_string_equal(run->err, "");
}

static const struct printout {
    const char *name;
    const char *const *arguments;
    const char *text;
} printouts[] = {
    {"help", LIST("--help"), "Usage:*explain*--block*--format*Exit status*"},
    {"version", LIST("--version"), "cuda-coalesce-lint ?*.?*\n*clang version*built-in*"},
    {"dump of the model", LIST("--dump", "model", "k.cu"), "*clear_column*pitch*"},
    {"dump of the launches", LIST("--dump", "launches", "k.cu"), "*clear_column*64*"},
    {"dump of the accesses", LIST("--dump", "accesses", "k.cu"), "*store*threadIdx.x*"},
    {"dump of the polyhedra", LIST("--dump", "polyhedral", "k.cu"), "*domain: *active lanes: 0-31*: 192\n*"},
    {"dump of the cost", LIST("--dump", "cost", "k.cu"), "*strided*: 32/4 over 6 requests*"},
};

static void check_printout(void **state)
{
    const struct printout *printout = *state;

    write_text("k.cu", STRIDED_KERNEL "void run(float *a) { clear_column<<<3, 64>>>(a, 100); }\n");
    g_autoptr(outcome) run = run_linter((struct invocation){.arguments = printout->arguments});

    assert_status(run, 0);
    assert_matches(run->out, printout->text);
}

static const struct shape {
    const char *name, *text;
    const char *const *arguments;
    int width;
} shapes[] = {
    {"launch", COALESCED_KERNEL "void run() { clear_row<<<1, 96>>>(0, 0); }", JSON("--block=64", "-"), 96},
    {"option", COALESCED_KERNEL, JSON("--block=64", "-"), 64},
    {"comment", "// cuda-coalesce-lint: block=160\n" COALESCED_KERNEL, JSON("-"), 160},
    {"launch-bounds", KERNEL("__launch_bounds__(128) k", "i"), JSON("-"), 128},
    {"inferred", COALESCED_KERNEL, JSON("-"), 256},
};

static void check_block_source(void **state)
{
    const struct shape *shape = *state;
    g_autoptr(outcome) run =
        run_linter((struct invocation){.arguments = shape->arguments, .input = shape->text});

    assert_string_equal(string_at(run->report, "kernels/0/block_source"), shape->name);
    assert_int_equal(int_at(run->report, "kernels/0/block/0"), shape->width);
}

static void a_skipped_kernel_is_named_and_fails_only_a_strict_run(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", COALESCED_KERNEL KERNEL("broken", "undeclared"));
    g_autoptr(outcome) usual = LINT("k.cu"), strict = LINT_JSON("--strict", "k.cu");

    assert_status(usual, 0);
    assert_matches(usual->out, "*broken*undeclared*1 analyzed, 1 skipped*");
    assert_status(strict, 2);
    assert_string_equal(string_at(strict->report, "files/0/status"), "partial");
}

static void a_misspelt_parameter_is_pointed_out(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", STRIDED_KERNEL);
    g_autoptr(outcome) run = LINT("--param", "ptich=1", "k.cu");

    assert_status(run, 1);
    assert_matches(run->err, "*`ptich`*");
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, uses, check_use);
    add_table(tests, printouts, check_printout);
    add_table(tests, shapes, check_block_source);
    add_function(tests, a_skipped_kernel_is_named_and_fails_only_a_strict_run);
    add_function(tests, a_misspelt_parameter_is_pointed_out);
    return run_in_scratch_folders(tests);
}
