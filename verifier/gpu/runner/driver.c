#include "verifier/gpu/runner/driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

bool ccl_driver_check(const struct ccl_driver *driver, unsigned result, const char *call, const char *detail)
{
    const char *name;

    if (result == CCL_CUDA_SUCCESS)
        return true;
    if (driver->cuGetErrorName(result, &name) != CCL_CUDA_SUCCESS)
        name = "an error";
    return ccl_outcome_fail(driver->outcome, CCL_GPU_DRIVER_ERROR, "%s returned %s (%u)%s%s", call, name,
                            result, *detail ? ": " : "", detail);
}

static void *find_symbol(void *library, const char *name, struct ccl_outcome *outcome)
{
    void *symbol = dlsym(library, name);

    if (!symbol)
        ccl_outcome_fail(outcome, CCL_GPU_DRIVER_ERROR, "the CUDA driver lacks %s", name);
    return symbol;
}

static bool load_library(struct ccl_driver *driver)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);

    if (!library)
        return ccl_outcome_fail(driver->outcome, CCL_GPU_DRIVER_ERROR, "no CUDA driver: %s", dlerror());
#define FIND(symbol, ...)                                                                                    \
    driver->symbol = (ccl_##symbol##_type *)find_symbol(library, #symbol, driver->outcome);
    CCL_DRIVER_CALLS(FIND)
    return ccl_outcome_is_good(driver->outcome);
}

static bool describe_device(const struct ccl_driver *driver, int device, struct ccl_device_facts *facts)
{
    int major, minor;

    if (!CCL_DRIVER_CALL(driver, cuDeviceGetAttribute, &major,
                         CCL_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) ||
        !CCL_DRIVER_CALL(driver, cuDeviceGetAttribute, &minor,
                         CCL_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))
        return false;
    facts->target = 10 * major + minor;
    return CCL_DRIVER_CALL(driver, cuDeviceGetName, facts->name, sizeof facts->name - 1, device) &&
           CCL_DRIVER_CALL(driver, cuDriverGetVersion, &facts->driver_version);
}

bool ccl_driver_open(struct ccl_driver *driver, struct ccl_outcome *outcome)
{
    ccl_cu_context context;
    int device;

    driver->outcome = outcome;
    return load_library(driver) && CCL_DRIVER_CALL(driver, cuInit, 0) &&
           CCL_DRIVER_CALL(driver, cuDeviceGet, &device, 0) &&
           describe_device(driver, device, &outcome->device) &&
           CCL_DRIVER_CALL(driver, cuDevicePrimaryCtxRetain, &context, device) &&
           CCL_DRIVER_CALL(driver, cuCtxSetCurrent, context);
}

/* Return the file's bytes and a terminating NUL, or record why not and return NULL. */
static char *read_file(const char *path, struct ccl_outcome *outcome)
{
    FILE *in = fopen(path, "rb");
    struct stat status;
    char *bytes = in && fstat(fileno(in), &status) == 0 ? calloc(status.st_size + 1, 1) : NULL;

    if (!bytes || fread(bytes, 1, status.st_size, in) != (size_t)status.st_size) {
        ccl_outcome_fail(outcome, CCL_GPU_RUNNER_ERROR, "cannot read %s: %s", path, strerror(errno));
        free(bytes);
        bytes = NULL;
    }
    if (in)
        fclose(in);
    return bytes;
}

/* Return the driver's result, and its complaints in "log". An unreadable file is recorded as the failure. */
static unsigned load_image(const struct ccl_driver *driver, const char *path, ccl_cu_module *module,
                           char log[CCL_OUTCOME_TEXT_BYTES])
{
    unsigned options[] = {CCL_CU_JIT_ERROR_LOG_BUFFER, CCL_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                          CCL_CU_JIT_GENERATE_LINE_INFO};
    void *values[] = {log, (void *)CCL_OUTCOME_TEXT_BYTES,
                      (void *)1}; /* numbers stand in the pointer's place */
    char *image = read_file(path, driver->outcome);
    unsigned result = CCL_CUDA_ERROR_UNKNOWN;

    *log = '\0';
    if (image)
        result = driver->cuModuleLoadDataEx(module, image, sizeof options / sizeof *options, options, values);
    free(image);
    return result;
}

static bool assemble(const char *ptx_path, int target, const char *cubin_path)
{
    const char *nvcc = getenv("NVCC");
    char arch[32];
    const char *command[] = {nvcc ? nvcc : "nvcc", "-cubin", "-lineinfo", arch, "-o",
                             cubin_path,           ptx_path, NULL};
    pid_t child;
    int status;

    snprintf(arch, sizeof arch, "-arch=sm_%d", target);
    return posix_spawnp(&child, command[0], NULL, NULL, (char **)command, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

/* Return the driver's result for the assembled code, or if there is none, its "result" for the PTX. nvcc
 * passes paths through a shell, so it is shown a link with a plain name. */
static unsigned load_assembled(const struct ccl_driver *driver, const char *path, ccl_cu_module *module,
                               unsigned result, char log[CCL_OUTCOME_TEXT_BYTES])
{
    const char *parent = getenv("TMPDIR");
    char folder[PATH_MAX / 2], target[PATH_MAX], ptx_path[PATH_MAX], cubin_path[PATH_MAX];

    snprintf(log, CCL_OUTCOME_TEXT_BYTES, "the driver cannot compile this PTX, and nvcc did not assemble it");
    snprintf(folder, sizeof folder, "%s/ccl-cubin-XXXXXX", parent ? parent : "/tmp");
    if (!realpath(path, target) || !mkdtemp(folder))
        return result;
    snprintf(ptx_path, sizeof ptx_path, "%s/kernel.ptx", folder);
    snprintf(cubin_path, sizeof cubin_path, "%s/kernel.cubin", folder);
    if (symlink(target, ptx_path) == 0 && assemble(ptx_path, driver->outcome->device.target, cubin_path))
        result = load_image(driver, cubin_path, module, log);
    unlink(ptx_path);
    unlink(cubin_path);
    rmdir(folder);
    return result;
}

bool ccl_driver_load_module(const struct ccl_driver *driver, const char *path, ccl_cu_module *module)
{
    char log[CCL_OUTCOME_TEXT_BYTES];
    unsigned result = load_image(driver, path, module, log);

    if (result == CCL_CUDA_ERROR_UNSUPPORTED_PTX_VERSION || result == CCL_CUDA_ERROR_JIT_COMPILER_NOT_FOUND ||
        result == CCL_CUDA_ERROR_JIT_COMPILATION_DISABLED)
        result = load_assembled(driver, path, module, result, log);
    return ccl_driver_check(driver, result, "cuModuleLoadDataEx", log);
}
