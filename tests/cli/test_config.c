/* .cuda-coalesce-lint.yaml: where it is found, what each key does, and what a mistake in it says. */
#include <unistd.h>
#include "tests/support/linter.h"

#define CONFIG ".cuda-coalesce-lint.yaml"

static const char source[] = "__global__ void column(float *a, int pitch) {\n"
                             "a[threadIdx.x * pitch] = 0;\n"
                             "}\n"
                             "__global__ void gather(float *a, const int *index) {\n"
                             "a[index[threadIdx.x]] = 0;\n"
                             "}\n"
                             "__global__ void tile(float *a) {\n"
                             "a[threadIdx.y * 1024 + threadIdx.x] = 0;\n"
                             "#if __CUDA_ARCH__ >= 900 || WIDE || __has_include(<wide.h>)\n"
                             "a[threadIdx.x * 64] = 0;\n"
                             "#endif\n"
                             "}\n";

#define COLUMN "src/k.cu:2:1 uncoalesced-access"
#define GATHER "src/k.cu:5:1 indirect-access"
#define TILE "src/k.cu:8:1 uncoalesced-access"
#define WIDE "src/k.cu:10:1 uncoalesced-access"
#define JSON(...) LIST("--format=json", "src", ##__VA_ARGS__)
#define ONLY_TILE(...) JSON("--kernel=tile", ##__VA_ARGS__)

static const struct use {
    const char *name, *config;
    const char *const *arguments;
    int status;
    const char *findings;
} uses[] = {
    {"empty", "", JSON(), 1, COLUMN "\n" GATHER},
    {"keys with no value", "# none yet\nselect:\nkernels:\n  tile:\n", JSON(), 1, COLUMN "\n" GATHER},
    {"saved on Windows", "\xef\xbb\xbfselect:\r\n  - indirect-access\r\n", JSON(), 0, GATHER},
    {"ignore", "ignore: uncoalesced-access", JSON(), 0, GATHER},
    {"--select replaces both", "select: [indirect-access]\nignore: [uncoalesced-access]",
     JSON("--select=uncoalesced-access"), 1, COLUMN},
    {"--ignore adds", "ignore: [uncoalesced-access]", JSON("--ignore=indirect-access"), 0, ""},
    {"severity", "severity: warning", JSON(), 1, COLUMN},
    {"--severity wins", "severity: error", JSON("--severity=note"), 1, COLUMN "\n" GATHER},
    {"lowered", "severities: {uncoalesced-access: note}", JSON(), 0, COLUMN "\n" GATHER},
    {"raised", "severities: {indirect-access: error}", JSON("--severity=error"), 1, GATHER},
    {"flags in a list", "flags: [-DWIDE]", ONLY_TILE(), 1, WIDE},
    {"flags on a line", "flags: -O2 -I 'my include'", ONLY_TILE(), 1, WIDE},
    {"later flags win", "flags: [-DWIDE]", ONLY_TILE("--", "-DWIDE=0"), 0, ""},
    {"database", "database: out", ONLY_TILE(), 1, WIDE},
    {"target", "arch: sm_90", ONLY_TILE(), 1, WIDE},
    {"--arch wins", "arch: sm_90", ONLY_TILE("--arch=sm_80"), 0, ""},
    {"-arch wins", "arch: sm_90", ONLY_TILE("--", "-arch=sm_80"), 0, ""},
    {"block", "kernels: {tile: {block: [2, 64]}}", ONLY_TILE(), 1, TILE},
    {"block as text", "kernels: {tile: {block: 2x64}}", ONLY_TILE(), 1, TILE},
    {"--block wins", "kernels: {tile: {block: [2, 64]}}", ONLY_TILE("--block=32,4"), 0, ""},
    {"another kernel's block", "kernels: {column: {block: [2, 64]}}", ONLY_TILE(), 0, ""},
    {"argument", "kernels: {column: {params: {pitch: 1}}}", JSON(), 0, GATHER},
    {"--param wins", "kernels: {column: {params: {pitch: 1}}}", JSON("--param=pitch=8"), 1,
     COLUMN "\n" GATHER},
    {"--no-config", "no such key: 1", JSON("--no-config"), 1, COLUMN "\n" GATHER},
    {"--config", "no such key: 1", JSON("--config=other.yaml"), 0, GATHER},
};

static void check_use(void **state)
{
    const struct use *use = *state;

    write_text("src/k.cu", source);
    write_text("my include/wide.h", "");
    write_text("other.yaml", "select: indirect-access");
    write_text("out/compile_commands.json",
               "[{\"directory\": \".\", \"file\": \"src/k.cu\", \"command\": \"nvcc -DWIDE\"}]");
    write_text(CONFIG, use->config);
    g_autoptr(outcome) run = run_linter((struct invocation){.arguments = use->arguments});

    assert_status(run, use->status);
    assert_findings(run, use->findings);
}

static const struct mistake {
    const char *name, *config, *message;
} mistakes[] = {
    {"misspelt key", "arch: sm_80\nexlude: [a]", ":2:1: unknown key `exlude`; the nearest is `exclude`"},
    {"key in a kernel", "kernels:\n  k:\n    blocks: 32",
     ":3:5: unknown key `blocks`; the nearest is `block`"},
    {"rule cut short", "ignore:\n  - bank-conflict\n  - uncoalesced",
     ":3:5: *the nearest is `uncoalesced-access`"},
    {"severity", "severities:\n  bank-conflict: warn", ":2:18: *`warn`; the nearest is `warning`"},
    {"key twice", "arch: sm_80\narch: sm_90", ":2:1: `arch` is given twice"},
    {"target", "arch: 80", ":1:7: `80` is not a target*"},
    {"block", "kernels: {k: {block: [64, 64]}}", ":1:22: `64,64` is not a block shape*"},
    {"argument", "kernels: {k: {params: {n: 1.5}}}", ":1:27: *`n` has to be an integer*"},
    {"flag", "strict: maybe", ":1:9: `maybe` is neither true nor false"},
    {"list for a value", "arch: [sm_80]", ":1:7: one value is expected*"},
    {"list at the top", "- arch", ":1:1: lines of `key: value`*"},
    {"unclosed quote in flags", "flags: -D'X", ":1:8: *quote*"},
    {"bare star", "exclude:\n  - *.cu", ":2:*put quotes round*"},
    {"negated pattern", "exclude: ['!a']", ":1:11: a pattern*"},
    {"tab", "kernels:\n\tk:", ":2:1: *not tabs"},
    {"Latin-1", "\n# caf\xe9 \n", ":2:*UTF-8"},
    {"second document", "arch: sm_80\n---\nstrict: true", ":2:1: a second document*"},
    {"later version", "version: 2", ":1:10: *version 1*"},
};

static void check_mistake(void **state)
{
    const struct mistake *mistake = *state;
    g_autofree char *message =
        g_strconcat("cuda-coalesce-lint: error: " CONFIG, mistake->message, "\n", NULL);

    write_text("k.cu", STRIDED_KERNEL);
    write_text(CONFIG, mistake->config);
    g_autoptr(outcome) run = LINT("k.cu");

    assert_status(run, 2);
    assert_string_equal(run->out, "");
    assert_matches(run->err, message);
}

static const struct exclusion {
    const char *name, *left; /* the pattern, and the files that stay */
} exclusions[] = {
    {"gen", "a.cu lib/b.cu"},
    {"gen/", "a.cu lib/b.cu"},
    {"/gen", "a.cu lib/b.cu lib/gen/d.cu"},
    {"./gen", "a.cu lib/b.cu lib/gen/d.cu"},
    {"lib/*.cu", "a.cu gen/c.cu lib/gen/d.cu"},
    {"lib/**/*.cu", "a.cu gen/c.cu"},
    {"**/gen/**", "a.cu lib/b.cu"},
    {"?.cu", ""},
    {"ge", "a.cu gen/c.cu lib/b.cu lib/gen/d.cu"},
};

static void check_exclusion(void **state)
{
    const struct exclusion *exclusion = *state;
    g_autofree char *config = g_strdup_printf("exclude: ['%s']", exclusion->name);
    g_autoptr(GString) left = g_string_new("");

    for (const char *const *path = LIST("a.cu", "gen/c.cu", "lib/b.cu", "lib/gen/d.cu"); *path; path++)
        write_text(*path, "");
    write_text(CONFIG, config);
    g_autoptr(outcome) run = LINT_JSON(".");
    const json_t *files = json_at(run->report, "files");

    for (size_t i = 0; i < json_array_size(files); i++)
        g_string_append_printf(left, "%s%s", i ? " " : "", string_at(json_array_get(files, i), "path"));
    assert_status(run, 0);
    assert_string_equal(left->str, exclusion->left);
    assert_int_equal(int_at(run->report, "summary/files_excluded"), 4 - json_array_size(files));
}

static void an_excluded_header_is_not_reported(void **state G_GNUC_UNUSED)
{
    write_text("vendor/k.cuh", STRIDED_KERNEL);
    write_text("main.cu", "#include \"vendor/k.cuh\"\n");
    g_autoptr(outcome) before = LINT("main.cu");

    write_text(CONFIG, "exclude: vendor");
    g_autoptr(outcome) after = LINT("main.cu", "vendor/k.cuh");

    assert_status(before, 1);
    assert_status(after, 0);
    assert_matches(after->out, "*1 more excluded by the configuration*");
}

static void each_file_takes_the_nearest(void **state G_GNUC_UNUSED)
{
    write_text(CONFIG, "severities: {uncoalesced-access: error}");
    write_text("a/deep/k.cu", STRIDED_KERNEL);
    write_text("b/" CONFIG, "kernels: {clear_column: {block: 64}}");
    write_text("b/k.cu", STRIDED_KERNEL);
    g_autoptr(outcome) run = LINT_JSON(".");

    assert_string_equal(string_at(run->report, "findings/0/severity"), "error");
    assert_string_equal(string_at(run->report, "findings/1/severity"), "warning");
    assert_string_equal(string_at(run->report, "kernels/1/block_source"), "configuration");
}

static void a_weak_finding_is_not_raised(void **state G_GNUC_UNUSED)
{
    write_text(CONFIG, "severities: {bank-conflict: error}");
    write_text("k.cu", "__global__ void k() { __shared__ float s[512];\ns[2 * threadIdx.x] = 0; }");
    g_autoptr(outcome) run = LINT_JSON("k.cu");

    assert_status(run, 0);
    assert_findings(run, "k.cu:2:1 bank-conflict");
}

static void a_misspelt_kernel_is_noted_by_a_whole_run(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", COALESCED_KERNEL);
    write_text(".cuda-coalesce-lint.yaml", "kernels: {clear_rwo: {block: 64}, clear_row: {block: 64}}");
    g_autoptr(outcome) whole = LINT("."), part = LINT("k.cu");

    assert_status(whole, 0);
    assert_matches(whole->err, "*values for `clear_rwo`*");
    assert_null(strstr(whole->err, "clear_row"));
    assert_string_equal(part->err, "");
}

static void a_dangling_link_is_an_error(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", COALESCED_KERNEL);
    assert_int_equal(symlink("absent.yaml", ".cuda-coalesce-lint.yaml"), 0);
    g_autoptr(outcome) run = LINT("k.cu");

    assert_status(run, 2);
    assert_matches(run->err, "*.cuda-coalesce-lint.yaml*");
}

static void strict_fails_on_a_skipped_kernel(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", COALESCED_KERNEL KERNEL("broken", "undeclared"));
    g_autoptr(outcome) lenient = LINT("k.cu");

    write_text(CONFIG, "strict: true");
    g_autoptr(outcome) strict = LINT("k.cu");

    assert_status(lenient, 0);
    assert_status(strict, 2);
}

/* Every later release has to open these two files as they are. */
static void the_first_formats_still_open(void **state G_GNUC_UNUSED)
{
    g_autoptr(outcome) run = LINT_JSON(CCL_SOURCE_DIR "/tests/cli/version-1");

    assert_status(run, 1);
    assert_findings(run, "*/kernels.cu:9:5 uncoalesced-access");
    assert_string_equal(string_at(run->report, "findings/0/severity"), "error");
    assert_int_equal(int_at(run->report, "summary/findings_in_baseline"), 1);
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, uses, check_use);
    add_table(tests, mistakes, check_mistake);
    add_table(tests, exclusions, check_exclusion);
    add_function(tests, an_excluded_header_is_not_reported);
    add_function(tests, each_file_takes_the_nearest);
    add_function(tests, a_weak_finding_is_not_raised);
    add_function(tests, a_misspelt_kernel_is_noted_by_a_whole_run);
    add_function(tests, a_dangling_link_is_an_error);
    add_function(tests, strict_fails_on_a_skipped_kernel);
    add_function(tests, the_first_formats_still_open);
    return run_in_scratch_folders(tests);
}
