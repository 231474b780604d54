#include "verifier/gpu/bundle.h"

#include "verifier/gpu/case.h"
#include "verifier/gpu/files.h"
#include "verifier/gpu/format.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const struct {
    const char *path, *text;
} bundled_files[] = {
    {"format", CCL_GPU_BUNDLE_FORMAT},
#include "bundled_files.inc"
};

static bool check_format(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "format", NULL), *text = NULL;

    if (access(folder, F_OK) != 0)
        return ccl_gpu_files_fail(folder, error);
    if (!g_file_get_contents(path, &text, NULL, NULL) || !g_str_has_prefix(text, CCL_GPU_BUNDLE_MAGIC))
        g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_FOREIGN, "%s is not a GPU bundle", folder);
    else if (strcmp(text, CCL_GPU_BUNDLE_FORMAT) != 0)
        g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_VERSION,
                    "%s is a bundle in another version of the format; write it again", folder);
    else
        return true;
    return false;
}

bool ccl_gpu_is_bundle(const char *folder)
{
    g_autoptr(GError) error = NULL;

    return check_format(folder, &error) || g_error_matches(error, CCL_GPU_ERROR, CCL_GPU_ERROR_VERSION);
}

char **ccl_gpu_bundle_list(const char *folder, GError **error)
{
    if (!check_format(folder, error))
        return NULL;
    g_autofree char *cases = g_build_filename(folder, "cases", NULL);
    g_auto(GStrv) names = ccl_gpu_files_list(cases);
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
    for (char **name = names; *name; name++)
        if (**name != '.')
            g_strv_builder_add(ids, *name);
    return g_strv_builder_end(ids);
}

/* The profiler looks a source up by its file name, which the two versions may share. */
static bool write_kernel(const char *folder, const struct ccl_gpu_kernel *kernel,
                         enum ccl_gpu_version version, GError **error)
{
    const char *name = ccl_gpu_version_name(version);
    g_autofree char *ptx = g_strconcat(name, ".ptx", NULL);
    g_autofree char *base = g_path_get_basename(kernel->source_name ? kernel->source_name : "kernel.cu");
    g_autofree char *source = g_build_filename(name, base, NULL);

    return ccl_gpu_files_write(folder, ptx, kernel->ptx, error) &&
           (!kernel->source || ccl_gpu_files_write(folder, source, kernel->source, error));
}

static bool write_case(const char *folder, const struct ccl_gpu_case *gpu_case, const char *description,
                       GError **error)
{
    const char *checked[] = {description, gpu_case->old_kernel.ptx, gpu_case->new_kernel.ptx};
    uint64_t sum = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(checked); i++)
        for (const char *at = checked[i]; *at; at++)
            sum = ccl_gpu_checksum_add(sum, *at);
    g_autofree char *checksum = g_strdup_printf("%016" PRIx64 "\n", sum);
    return ccl_gpu_files_write(folder, "case", description, error) &&
           ccl_gpu_files_write(folder, "checksum", checksum, error) &&
           write_kernel(folder, &gpu_case->old_kernel, CCL_GPU_OLD, error) &&
           write_kernel(folder, &gpu_case->new_kernel, CCL_GPU_NEW, error);
}

static bool check_size(const char *folder, GError **error)
{
    if (ccl_gpu_files_count_bytes(folder) <= CCL_GPU_MAX_BUNDLE_BYTES)
        return true;
    g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_FULL, "%s would grow past %d MiB; start another bundle",
                folder, CCL_GPU_MAX_BUNDLE_BYTES >> 20);
    return false;
}

/* The case is written under a hidden name, so that it appears whole or not at all. */
static bool install_case(const char *folder, const struct ccl_gpu_case *gpu_case, const char *description,
                         GError **error)
{
    g_autofree char *id = ccl_gpu_case_id(gpu_case);
    g_autofree char *target = g_build_filename(folder, "cases", id, NULL);
    g_autofree char *draft = g_build_filename(folder, "cases", ".draft", NULL);

    if (access(target, F_OK) == 0)
        return true;
    ccl_gpu_files_remove(draft);
    bool ok = write_case(draft, gpu_case, description, error) && check_size(folder, error) &&
              (rename(draft, target) == 0 || ccl_gpu_files_fail(target, error));
    ccl_gpu_files_remove(draft);
    return ok;
}

static bool write_bundled_files(const char *folder, GError **error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < G_N_ELEMENTS(bundled_files); i++)
        ok = ccl_gpu_files_write(folder, bundled_files[i].path, bundled_files[i].text, error);
    return ok;
}

static void remove_contents(const char *folder)
{
    g_auto(GStrv) names = ccl_gpu_files_list(folder);

    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        ccl_gpu_files_remove(path);
    }
}

/* "cases" comes last, so a bundle that lacks it was cut short while it was being made. */
static bool add_under_lock(const char *folder, const struct ccl_gpu_case *gpu_case, const char *description,
                           GError **error)
{
    g_auto(GStrv) names = ccl_gpu_files_list(folder);
    bool was_empty = !*names;
    bool ok = (was_empty || check_format(folder, error)) &&
              (g_strv_contains((const char *const *)names, "cases") || write_bundled_files(folder, error)) &&
              install_case(folder, gpu_case, description, error);

    if (!ok && was_empty)
        remove_contents(folder);
    return ok;
}

bool ccl_gpu_bundle_add(const char *folder, const struct ccl_gpu_case *gpu_case, GError **error)
{
    g_autofree char *description = ccl_gpu_case_describe(gpu_case, error);

    if (!description)
        return false;
    int lock =
        g_mkdir_with_parents(folder, 0777) == 0 ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (lock < 0)
        return ccl_gpu_files_fail(folder, error);
    bool ok = flock(lock, LOCK_EX) == 0 ? add_under_lock(folder, gpu_case, description, error)
                                        : ccl_gpu_files_fail(folder, error);
    close(lock);
    return ok;
}
