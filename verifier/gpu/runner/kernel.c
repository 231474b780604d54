#include "verifier/gpu/runner/kernel.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const struct ccl_manifest_buffer *find_buffer(const struct ccl_manifest *manifest, const char *name)
{
    for (size_t i = 0; i < manifest->n_buffers; i++)
        if (strcmp(manifest->buffers[i].name, name) == 0)
            return &manifest->buffers[i];
    return NULL;
}

/* Return "buffer", widened to hold "other" too. An empty range adds nothing. */
static struct ccl_manifest_buffer widen(struct ccl_manifest_buffer buffer,
                                        const struct ccl_manifest_buffer *other)
{
    if (!other || other->begin_bytes == other->end_bytes)
        return buffer;
    if (buffer.begin_bytes == buffer.end_bytes)
        return *other;
    buffer.begin_bytes = MIN(buffer.begin_bytes, other->begin_bytes);
    buffer.end_bytes = MAX(buffer.end_bytes, other->end_bytes);
    return buffer;
}

/* The versions get different guard bands, so a result that depends on a read past the end differs. */
static bool add_buffer(struct ccl_kernel *kernels, const struct ccl_manifest_buffer *buffer)
{
    struct ccl_manifest_buffer whole =
        widen(*buffer, find_buffer(kernels[CCL_GPU_NEW].manifest, buffer->name));
    struct ccl_region layout = {0}, *twin = NULL;
    bool ok = ccl_region_allocate(&layout, kernels->driver, &whole);

    for (struct ccl_kernel *kernel = kernels; ok && kernel < kernels + CCL_GPU_N_VERSIONS; kernel++) {
        const struct ccl_manifest_buffer *own = find_buffer(kernel->manifest, buffer->name);
        struct ccl_region *region = &kernel->regions[kernel->n_regions++];

        if (own)
            kernel->origins[own - kernel->manifest->buffers] = ccl_region_origin(&layout);
        *region = layout;
        ok = ccl_region_seed(region, kernel->driver, &whole.seed, twin) &&
             ccl_region_set_guards(region, kernel->driver,
                                   CCL_GPU_N_VERSIONS * kernel->n_regions + kernel->version);
        twin = region;
    }
    return ok;
}

static bool add_buffers(struct ccl_kernel *kernels)
{
    const struct ccl_manifest *old_manifest = kernels[CCL_GPU_OLD].manifest;
    const struct ccl_manifest *new_manifest = kernels[CCL_GPU_NEW].manifest;
    bool ok = true;

    for (size_t i = 0; ok && i < old_manifest->n_buffers; i++)
        ok = add_buffer(kernels, &old_manifest->buffers[i]);
    for (size_t i = 0; ok && i < new_manifest->n_buffers; i++)
        ok = find_buffer(old_manifest, new_manifest->buffers[i].name) ||
             add_buffer(kernels, &new_manifest->buffers[i]);
    return ok;
}

static bool seed_variable(const struct ccl_kernel *kernel, const struct ccl_manifest_variable *variable)
{
    const struct ccl_driver *driver = kernel->driver;
    ccl_cu_address address;
    size_t n_bytes;
    unsigned result = driver->cuModuleGetGlobal_v2(&address, &n_bytes, kernel->module, variable->name);

    if (!ccl_driver_check(driver, result, "cuModuleGetGlobal_v2", variable->name))
        return false;
    if (variable->value.n_bytes > n_bytes)
        return ccl_outcome_fail(driver->outcome, CCL_GPU_RUNNER_ERROR, "'%s' is smaller than its value",
                                variable->name);
    uint8_t *bytes = ccl_outcome_allocate(driver->outcome, n_bytes, 1);
    if (!bytes)
        return false;
    ccl_seed_fill(&variable->seed, 0, bytes, n_bytes);
    ccl_manifest_value_relocate(&variable->value, kernel->origins, bytes);
    bool ok = CCL_DRIVER_CALL(driver, cuMemcpyHtoD_v2, address, bytes, n_bytes);
    free(bytes);
    return ok;
}

/* The assembler may drop a variable that nothing uses; its region then stays empty. */
static bool watch_variable(struct ccl_kernel *kernel, const struct ccl_plan_variable *variable)
{
    struct ccl_region *region = &kernel->regions[kernel->n_regions++];
    const char *symbol = variable->symbols[kernel->version];
    ccl_cu_address address;
    size_t n_bytes;

    if (strcmp(symbol, CCL_GPU_NO_VARIABLE) == 0)
        return true;
    unsigned result = kernel->driver->cuModuleGetGlobal_v2(&address, &n_bytes, kernel->module, symbol);
    return result == CCL_CUDA_ERROR_NOT_FOUND ||
           (ccl_driver_check(kernel->driver, result, "cuModuleGetGlobal_v2", symbol) &&
            ccl_region_adopt(region, kernel->driver, variable->name, address, n_bytes));
}

static bool add_arguments(struct ccl_kernel *kernel)
{
    for (size_t i = 0; i < kernel->manifest->n_arguments; i++) {
        const struct ccl_manifest_value *value = &kernel->manifest->arguments[i];

        if (!(kernel->arguments[i] = ccl_outcome_allocate(kernel->driver->outcome, value->n_bytes, 1)))
            return false;
        ccl_manifest_value_relocate(value, kernel->origins, kernel->arguments[i]);
    }
    return true;
}

/* More than 48 KiB of shared memory needs opting in; doing so for less is harmless. */
static bool find_function(struct ccl_kernel *kernel)
{
    const struct ccl_manifest *manifest = kernel->manifest;

    return CCL_DRIVER_CALL(kernel->driver, cuModuleGetFunction, &kernel->function, kernel->module,
                           manifest->entry) &&
           (!manifest->dynamic_shared_bytes ||
            CCL_DRIVER_CALL(kernel->driver, cuFuncSetAttribute, kernel->function,
                            CCL_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                            (int)manifest->dynamic_shared_bytes));
}

static bool load(struct ccl_kernel *kernel, const struct ccl_plan *plan)
{
    kernel->driver->outcome->version = kernel->version;
    bool ok = ccl_driver_load_module(kernel->driver, plan->ptx_paths[kernel->version], &kernel->module) &&
              find_function(kernel) && add_arguments(kernel);

    for (size_t i = 0; ok && i < kernel->manifest->n_variables; i++)
        ok = seed_variable(kernel, &kernel->manifest->variables[i]);
    for (size_t i = 0; ok && i < plan->n_variables; i++)
        ok = watch_variable(kernel, &plan->variables[i]);
    return ok;
}

static bool init(struct ccl_kernel *kernel, const struct ccl_driver *driver, const struct ccl_plan *plan,
                 enum ccl_gpu_version version)
{
    const struct ccl_manifest *manifest = plan->manifests[version];
    size_t max_regions =
        plan->manifests[CCL_GPU_OLD]->n_buffers + plan->manifests[CCL_GPU_NEW]->n_buffers + plan->n_variables;

    *kernel = (struct ccl_kernel){.driver = driver, .manifest = manifest, .version = version};
    kernel->origins = ccl_outcome_allocate(driver->outcome, manifest->n_buffers, sizeof *kernel->origins);
    kernel->arguments =
        ccl_outcome_allocate(driver->outcome, manifest->n_arguments, sizeof *kernel->arguments);
    kernel->regions = ccl_outcome_allocate(driver->outcome, max_regions, sizeof *kernel->regions);
    return kernel->origins && kernel->arguments && kernel->regions;
}

bool ccl_kernel_load_pair(struct ccl_kernel kernels[CCL_GPU_N_VERSIONS], const struct ccl_driver *driver,
                          const struct ccl_plan *plan)
{
    bool has_old = init(&kernels[CCL_GPU_OLD], driver, plan, CCL_GPU_OLD);
    bool has_new = init(&kernels[CCL_GPU_NEW], driver, plan, CCL_GPU_NEW);

    return has_old && has_new && add_buffers(kernels) && load(&kernels[CCL_GPU_OLD], plan) &&
           load(&kernels[CCL_GPU_NEW], plan);
}

void ccl_kernel_clear(struct ccl_kernel *kernel)
{
    for (size_t i = 0; i < kernel->n_regions; i++)
        ccl_region_clear(&kernel->regions[i]);
    for (size_t i = 0; kernel->arguments && i < kernel->manifest->n_arguments; i++)
        free(kernel->arguments[i]);
    free(kernel->regions);
    free(kernel->arguments);
    free(kernel->origins);
}

bool ccl_kernel_reset(const struct ccl_kernel *kernel)
{
    bool ok = true;

    kernel->driver->outcome->version = kernel->version;
    for (size_t i = 0; ok && i < kernel->n_regions; i++)
        ok = ccl_region_reset(&kernel->regions[i], kernel->driver);
    return ok;
}

bool ccl_kernel_launch(const struct ccl_kernel *kernel)
{
    struct ccl_xyz grid = kernel->manifest->grid, block = kernel->manifest->block;

    return CCL_DRIVER_CALL(kernel->driver, cuLaunchKernel, kernel->function, grid.x, grid.y, grid.z, block.x,
                           block.y, block.z, kernel->manifest->dynamic_shared_bytes, NULL, kernel->arguments,
                           NULL);
}

bool ccl_kernel_run(const struct ccl_kernel *kernel)
{
    const struct ccl_driver *driver = kernel->driver;
    bool ok = ccl_kernel_reset(kernel) && ccl_kernel_launch(kernel) &&
              ccl_driver_check(driver, driver->cuCtxSynchronize(), "cuCtxSynchronize", "");

    for (size_t i = 0; ok && i < kernel->n_regions; i++)
        ok = ccl_region_collect(&kernel->regions[i], driver);
    return ok;
}
