/* Writing bundles, and what the runner makes of damaged ones. */
#include "tests/verifier/gpu/harness.h"
#include "verifier/gpu/files.h"

#include <sys/wait.h>
#include <unistd.h>

static unsigned count_cases(const char *folder)
{
    g_auto(GStrv) ids = ccl_gpu_bundle_list(folder, NULL);

    assert_non_null(ids);
    return g_strv_length(ids);
}

static bool same_id(const sample *a, const sample *b)
{
    g_autofree char *first = ccl_gpu_case_id(&a->gpu), *second = ccl_gpu_case_id(&b->gpu);

    return strcmp(first, second) == 0;
}

static void test_id_covers_what_decides_the_result(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("a", "\t.file 1 \"/a/k.cu\"|" COPY, INCREMENT);
    g_autoptr(sample) moved = sample_new("b", "\t.file 1 \"/b/k.cu\"|" COPY, INCREMENT);
    g_autoptr(sample) swapped = sample_new("a", INCREMENT, "\t.file 1 \"/a/k.cu\"|" COPY);
    g_autoptr(sample) edited = sample_new("a", "\t.file 1 \"/a/k.cu\"|" COPY, COPY);

    moved->gpu.new_kernel.source = "// a comment";
    ccl_manifest_add_sampled_block(moved->manifests[CCL_GPU_OLD], (struct ccl_xyz){0});
    assert_true(same_id(pair, moved));
    assert_false(same_id(pair, swapped) || same_id(pair, edited));
    moved->gpu.time = true;
    assert_false(same_id(pair, moved));
    moved->gpu.time = false;
    moved->manifests[CCL_GPU_NEW]->grid.x++;
    assert_false(same_id(pair, moved));
}

static void test_id_ignores_the_names_of_unnamed_scopes(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair =
        sample_new("a", COPY, ".global .u32 _ZN42_GLOBAL__N__8e29f3ca_4_k_cu_bb5ea1ab_221841yE;|");
    g_autoptr(sample) again =
        sample_new("a", COPY, ".global .u32 _ZN40_GLOBAL__N__08bd8164_4_k_cu_bb5ea1ab_3071yE;|");
    g_autoptr(sample) other =
        sample_new("a", COPY, ".global .u32 _ZN42_GLOBAL__N__8e29f3ca_4_k_cu_bb5ea1ab_221841zE;|");

    assert_true(same_id(pair, again));
    assert_false(same_id(pair, other));
}

static void test_adding_again_changes_nothing(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("first", COPY, COPY);
    g_autofree char *id = ccl_gpu_case_id(&pair->gpu);
    g_autofree char *path = g_build_filename("a/b c/cases", id, "old/my kernel.cu", NULL);

    pair->gpu.old_kernel.source = "// old";
    pair->gpu.old_kernel.source_name = "../../src/my kernel.cu";
    assert_true(ccl_gpu_bundle_add("a/b c", &pair->gpu, NULL));
    uint64_t n_bytes = ccl_gpu_files_count_bytes("a");
    pair->gpu.name = "a much longer name";
    assert_true(ccl_gpu_bundle_add("a/b c", &pair->gpu, NULL));
    assert_int_equal(ccl_gpu_files_count_bytes("a"), n_bytes);
    assert_int_equal(count_cases("a/b c"), 1);
    g_autofree char *source = read_file(path);
    assert_string_equal(source, "// old");
}

static void test_processes_add_at_once(void **state G_GNUC_UNUSED)
{
    enum { N_PROCESSES = 8, N_CASES = 4 };
    g_autoptr(sample) pair = sample_new("racing", COPY, COPY);
    int status;

    for (unsigned i = 0; i < N_PROCESSES; i++) {
        pair->manifests[CCL_GPU_NEW]->grid.x = 1 + i % N_CASES;
        if (fork() == 0)
            _exit(!ccl_gpu_bundle_add("bundle", &pair->gpu, NULL));
    }
    while (wait(&status) > 0)
        assert_int_equal(status, 0);
    g_autoptr(gpu_results) results = ccl_gpu_bundle_run("bundle", NULL, NULL);
    assert_int_equal(results->n_cases, N_CASES);
    assert_true(ccl_gpu_results_match(results, "bundle", NULL));
    for (size_t i = 0; i < results->n_cases; i++)
        assert_int_equal(results->cases[i].status, CCL_GPU_SAME);
}

/* Spoil "pair" in the way numbered "way", and return the complaint to expect; NULL after the last. */
static const char *spoil(sample *pair, int way)
{
    struct ccl_manifest *manifest = pair->manifests[CCL_GPU_NEW];

    switch (way) {
    case 0:
        pair->gpu.name = "two\nlines";
        return "one line";
    case 1:
        pair->gpu.name = "\xff";
        return "UTF-8";
    case 2:
        pair->gpu.compare = false;
        return "neither compared nor timed";
    case 3:
        pair->gpu.old_kernel.ptx = "{";
        return "bad, old version: ";
    case 4:
        *manifest->entry = 'q';
        return "bad, new version: the PTX has no kernel 'q'";
    case 5:
        ccl_manifest_add_argument(manifest, NULL, 4);
        return "takes 2 arguments, not 3";
    case 6:
        manifest->arguments[1].n_bytes = 4;
        return "argument 1 of 'k' has 8 bytes, not 4";
    case 7:
        ccl_manifest_add_variable(manifest, "absent", &(struct ccl_seed){0}, NULL, 0);
        return "no variable 'absent'";
    case 8:
        manifest->buffers[0].seed.fields[0].high++;
        return "seed 'in' differently";
    case 9:
        ccl_manifest_add_buffer(manifest, "out", &(struct ccl_seed){0});
        return "two buffers are named 'out'";
    case 10:
        manifest->buffers[0].begin_bytes = 256;
        return "malformed";
    case 11:
        manifest->arguments[0].pointers[0].buffer = 2;
        return "malformed";
    default:
        return NULL;
    }
}

static void test_bad_cases_are_refused(void **state G_GNUC_UNUSED)
{
    GError *error = NULL;

    for (int way = 0;; way++) {
        g_autoptr(sample) pair = sample_new("bad", COPY, COPY);
        const char *complaint = spoil(pair, way);
        if (!complaint)
            break;
        assert_false(ccl_gpu_bundle_add("bundle", &pair->gpu, &error));
        assert_gpu_error(&error, CCL_GPU_ERROR_BAD_CASE, complaint);
        assert_false(g_file_test("bundle", G_FILE_TEST_EXISTS));
    }
    assert_null(ccl_gpu_cases_run(NULL, 0, NULL, &error));
    assert_gpu_error(&error, CCL_GPU_ERROR_BAD_CASE, "no case");
}

static void test_other_folders_are_left_alone(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *folder, *path, *text;
        int code;
        const char *message;
    } rows[] = {{"mine", "mine/notes", "text", CCL_GPU_ERROR_FOREIGN, "mine is not a GPU bundle"},
                {"hidden", "hidden/.keep", "text", CCL_GPU_ERROR_FOREIGN, "not a GPU bundle"},
                {"later", "later/format", "ccl-gpu-bundle 2\n", CCL_GPU_ERROR_VERSION, "another version"},
                {"file/under", "file", "text", CCL_GPU_ERROR_IO, "Not a directory"}};
    g_autoptr(sample) pair = sample_new("case", COPY, COPY);
    GError *error = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        write_file(rows[i].path, rows[i].text);
        uint64_t n_bytes = ccl_gpu_files_count_bytes(".");
        assert_false(ccl_gpu_bundle_add(rows[i].folder, &pair->gpu, &error));
        assert_gpu_error(&error, rows[i].code, rows[i].message);
        assert_null(ccl_gpu_bundle_run(rows[i].folder, NULL, &error));
        assert_gpu_error(&error, rows[i].code, rows[i].message);
        assert_int_equal(
            run_program((const char *[]){CCL_RUNNER, "run", rows[i].folder, "out", "1", "0", NULL}, NULL), 2);
        assert_int_equal(ccl_gpu_files_count_bytes("."), n_bytes);
    }
}

static void test_full_bundle_takes_no_more(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) first = sample_new("first", COPY, COPY), second = sample_new("second", COPY, INCREMENT);
    GError *error = NULL;

    assert_true(ccl_gpu_bundle_add("bundle", &first->gpu, NULL));
    write_file("bundle/ballast", "");
    assert_int_equal(
        truncate("bundle/ballast", CCL_GPU_MAX_BUNDLE_BYTES - ccl_gpu_files_count_bytes("bundle")), 0);
    assert_false(ccl_gpu_bundle_add("bundle", &second->gpu, &error));
    assert_gpu_error(&error, CCL_GPU_ERROR_FULL, "64 MiB");
    assert_int_equal(ccl_gpu_files_count_bytes("bundle"), CCL_GPU_MAX_BUNDLE_BYTES);
    assert_true(ccl_gpu_bundle_add("bundle", &first->gpu, NULL));
}

static void test_interrupted_writing_is_finished(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) first = sample_new("first", COPY, COPY), second = sample_new("second", COPY, INCREMENT);

    write_file("bundle/format", CCL_GPU_BUNDLE_FORMAT);
    assert_true(ccl_gpu_bundle_add("bundle", &first->gpu, NULL));
    assert_true(g_file_test("bundle/run.sh", G_FILE_TEST_IS_EXECUTABLE));
    write_file("bundle/cases/.draft/case", "name half");
    assert_int_equal(count_cases("bundle"), 1);
    assert_true(ccl_gpu_bundle_add("bundle", &second->gpu, NULL));
    assert_int_equal(count_cases("bundle"), 2);
}

/* The first row would turn "differs" into "same". */
static void test_changed_files_are_not_run(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("edited", COPY, INCREMENT);
    g_autofree char *id = ccl_gpu_case_id(&pair->gpu);
    const struct {
        const char *file, *text, *message;
    } rows[] = {{"new.ptx", pair->ptx[CCL_GPU_OLD], "have changed"},
                {"case", "name x\n", "have changed"},
                {"checksum", "", "have changed"},
                {"old.ptx", NULL, "cannot read"}};

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *path = g_build_filename("bundle/cases", id, rows[i].file, NULL);
        assert_true(ccl_gpu_bundle_add("bundle", &pair->gpu, NULL));
        ccl_gpu_files_remove(path);
        if (rows[i].text)
            write_file(path, rows[i].text);
        g_autoptr(gpu_results) results = ccl_gpu_bundle_run("bundle", NULL, NULL);
        assert_int_equal(results->cases->status, CCL_GPU_RUNNER_ERROR);
        assert_contains(results->cases->message, rows[i].message);
        ccl_gpu_files_remove("bundle");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_id_covers_what_decides_the_result),
        SCRATCH_TEST(test_id_ignores_the_names_of_unnamed_scopes),
        SCRATCH_TEST(test_adding_again_changes_nothing),
        SCRATCH_TEST(test_processes_add_at_once),
        SCRATCH_TEST(test_bad_cases_are_refused),
        SCRATCH_TEST(test_other_folders_are_left_alone),
        SCRATCH_TEST(test_full_bundle_takes_no_more),
        SCRATCH_TEST(test_interrupted_writing_is_finished),
        SCRATCH_TEST(test_changed_files_are_not_run),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
