#include "verifier/gpu/results.h"

#include <jansson.h>
#include <string.h>

static bool parse_status(const char *name, enum ccl_gpu_status *status)
{
    for (*status = 0; *status < CCL_GPU_N_STATUSES; ++*status)
        if (strcmp(name, ccl_gpu_status_name(*status)) == 0)
            return true;
    return false;
}

static bool parse_version(const char *name, enum ccl_gpu_version *version)
{
    for (*version = CCL_GPU_OLD; *version <= CCL_GPU_NEITHER; ++*version)
        if (strcmp(name, ccl_gpu_version_name(*version)) == 0)
            return true;
    return false;
}

/* Whether the runner could have written this. */
static bool is_consistent(const struct ccl_gpu_result *result)
{
    bool has_place = result->status == CCL_GPU_DIFFERS || result->status == CCL_GPU_GUARD_OVERWRITTEN;
    bool is_good = result->status == CCL_GPU_SAME || result->status == CCL_GPU_TIMED;

    return has_place == (result->buffer != NULL) && is_good == !*result->message &&
           (!is_good || result->version == CCL_GPU_NEITHER) && result->old_ms >= 0 && result->new_ms >= 0;
}

static bool read_case(json_t *object, struct ccl_gpu_result *result)
{
    const char *id, *name, *status, *version, *message, *buffer = NULL;
    json_int_t offset_bytes = 0, n_bytes_changed = 0;

    if (json_unpack(object, "{s:s, s:s, s:s, s:s, s:s, s?s, s?I, s?I, s?F, s?F}", "id", &id, "name", &name,
                    "status", &status, "at_fault", &version, "message", &message, "buffer", &buffer,
                    "offset_bytes", &offset_bytes, "bytes_changed", &n_bytes_changed, "old_ms",
                    &result->old_ms, "new_ms", &result->new_ms) != 0)
        return false;
    result->id = g_strdup(id);
    result->name = g_strdup(name);
    result->message = g_strdup(message);
    result->buffer = g_strdup(buffer);
    result->offset_bytes = offset_bytes;
    result->n_bytes_changed = n_bytes_changed;
    return parse_status(status, &result->status) && parse_version(version, &result->version) &&
           n_bytes_changed >= 0 && is_consistent(result);
}

/* Return what is wrong, or NULL. */
static char *read_contents(json_t *root, struct ccl_gpu_results *results)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    const char *device;
    int target, driver_version;
    json_t *cases;

    if (json_unpack(root, "{s:s, s:i, s:i, s:o}", "device", &device, "target", &target, "driver_version",
                    &driver_version, "cases", &cases) != 0 ||
        target < 0 || driver_version < 0 || json_array_size(cases) == 0)
        return g_strdup("the device or the cases are missing");
    *results = (struct ccl_gpu_results){g_strdup(device), target, driver_version,
                                        g_new0(struct ccl_gpu_result, json_array_size(cases)),
                                        json_array_size(cases)};
    for (size_t i = 0; i < results->n_cases; i++)
        if (!read_case(json_array_get(cases, i), &results->cases[i]) ||
            !g_hash_table_add(ids, results->cases[i].id))
            return g_strdup_printf("case %zu is malformed or repeated", i + 1);
    return NULL;
}

static bool check_format(json_t *root, const char *path, GError **error)
{
    if (g_strcmp0(json_string_value(json_object_get(root, "format")), CCL_GPU_RESULTS_FORMAT) != 0)
        g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_FOREIGN, "%s is not a GPU results file", path);
    else if (json_integer_value(json_object_get(root, "version")) != CCL_GPU_RESULTS_VERSION)
        g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_VERSION,
                    "%s is in another version of the format; write the bundle again and run that", path);
    else
        return true;
    return false;
}

static json_t *load_json(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    json_error_t problem;
    size_t n_bytes;

    if (!g_file_get_contents(path, &text, &n_bytes, &cause)) {
        g_set_error_literal(error, CCL_GPU_ERROR, CCL_GPU_ERROR_IO, cause->message);
        return NULL;
    }
    json_t *root = json_loadb(text, n_bytes, JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_DAMAGED, "%s is damaged: line %d: %s", path,
                    problem.line, problem.text);
    return root;
}

struct ccl_gpu_results *ccl_gpu_results_read(const char *path, GError **error)
{
    json_auto_t *root = load_json(path, error);

    if (!root || !check_format(root, path, error))
        return NULL;
    struct ccl_gpu_results *results = g_new0(struct ccl_gpu_results, 1);
    g_autofree char *problem = read_contents(root, results);
    if (!problem)
        return results;
    g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_DAMAGED, "%s is damaged: %s", path, problem);
    ccl_gpu_results_free(results);
    return NULL;
}

void ccl_gpu_results_free(struct ccl_gpu_results *results)
{
    if (!results)
        return;
    for (size_t i = 0; i < results->n_cases; i++) {
        g_free(results->cases[i].id);
        g_free(results->cases[i].name);
        g_free(results->cases[i].message);
        g_free(results->cases[i].buffer);
    }
    g_free(results->cases);
    g_free(results->device);
    g_free(results);
}

static const struct ccl_gpu_result *find_id(const struct ccl_gpu_results *results, const char *id)
{
    for (size_t i = 0; i < results->n_cases; i++)
        if (strcmp(results->cases[i].id, id) == 0)
            return &results->cases[i];
    return NULL;
}

const struct ccl_gpu_result *ccl_gpu_results_find(const struct ccl_gpu_results *results,
                                                  const struct ccl_gpu_case *gpu_case, GError **error)
{
    g_autofree char *id = ccl_gpu_case_id(gpu_case);
    const struct ccl_gpu_result *result = find_id(results, id);

    if (!result)
        g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_FOREIGN,
                    "the GPU results hold nothing for '%s': they are of other code or other launches",
                    gpu_case->name);
    return result;
}

bool ccl_gpu_results_match(const struct ccl_gpu_results *results, const char *folder, GError **error)
{
    g_auto(GStrv) ids = ccl_gpu_bundle_list(folder, error);
    size_t n_found = 0;

    if (!ids)
        return false;
    for (char **id = ids; *id; id++)
        n_found += find_id(results, *id) != NULL;
    if (n_found == g_strv_length(ids) && n_found == results->n_cases)
        return true;
    g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_FOREIGN,
                "the GPU results are of another bundle: %zu of their %zu cases are among the %u of %s",
                n_found, results->n_cases, g_strv_length(ids), folder);
    return false;
}
