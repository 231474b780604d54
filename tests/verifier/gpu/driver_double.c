/* A test double of libcuda.so.1: the calls in driver_api.h, on the emulator. docs/gpu.md lists the
 * environment variables that steer it. Like the real driver, it reports a kernel's fault only at a later
 * call, ignores races, hangs on a deadlock, and hands out memory that is not cleared. */
#include "verifier/emulator/device.h"
#include "verifier/gpu/runner/driver_api.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DECLARE(symbol, ...) ccl_##symbol##_type symbol;
CCL_DRIVER_CALLS(DECLARE)

enum { TARGET = 90, DRIVER_VERSION = 13000, DEFAULT_SHARED_BYTES = 48 << 10, STALE_BYTE = 0xcd };
#define MEMORY_BYTES (UINT64_C(1) << 30)

/* The clock is a model, there to test the runner's arithmetic. It says nothing about any GPU. */
#define WORK_MS 0.001 /* per warp instruction, sector or wavefront */
#define COPY_MS 50.0
#define STALL_MS 1000.0
enum { STALL_PERIOD = 5 }; /* a function's first launch stalls, and every fifth after it */

struct CUctx_st {
    struct ccl_emu_device *device;
    uint64_t n_bytes_allocated;
    double clock_ms;
    unsigned pending_error, sticky_error;
    bool is_current, is_hung, is_timing;
};

struct CUmod_st {
    struct ccl_ptx_module *ptx;
    struct ccl_emu_image *image;
};

struct CUfunc_st {
    ccl_cu_module module;
    const struct ccl_ptx_entry *entry;
    uint64_t max_dynamic_shared_bytes, n_launches;
};

struct CUevent_st {
    double clock_ms;
    bool is_recorded, is_complete;
};

static struct CUctx_st primary;
static GSList *handles; /* they last until the process ends */

static void *keep(const void *handle, size_t n_bytes)
{
    handles = g_slist_prepend(handles, g_memdup2(handle, n_bytes));
    return handles->data;
}

/* Whether the variable holds "CALL", or "CALL:N" and this is the Nth such call. */
static bool is_chosen(const char *variable, const char *call, unsigned *n_calls)
{
    const char *choice = g_getenv(variable);
    size_t length = choice ? strcspn(choice, ":") : 0;

    if (!choice || length != strlen(call) || strncmp(choice, call, length) != 0)
        return false;
    return !choice[length] || ++*n_calls == strtoul(choice + length + 1, NULL, 10);
}

enum need { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT, NEEDS_IDLE_DEVICE };

static unsigned enter(const char *call, enum need need)
{
    static unsigned n_failing_calls, n_killing_calls;

    if (is_chosen("CCL_DOUBLE_KILL", call, &n_killing_calls))
        raise(SIGKILL);
    if (is_chosen("CCL_DOUBLE_FAIL", call, &n_failing_calls))
        return CCL_CUDA_ERROR_UNKNOWN;
    if (need >= NEEDS_INIT && !primary.device)
        return CCL_CUDA_ERROR_NOT_INITIALIZED;
    if (need >= NEEDS_CONTEXT && !primary.is_current)
        return CCL_CUDA_ERROR_INVALID_CONTEXT;
    if (need == NEEDS_IDLE_DEVICE && primary.is_hung)
        for (;;)
            pause();
    if (need == NEEDS_IDLE_DEVICE)
        primary.sticky_error = primary.pending_error;
    return primary.sticky_error;
}

#define ENTER(need, is_valid)                                                                                \
    do {                                                                                                     \
        unsigned refusal = enter(__func__, need);                                                            \
        if (refusal || !(is_valid))                                                                          \
            return refusal ? refusal : CCL_CUDA_ERROR_INVALID_VALUE;                                         \
    } while (0)

unsigned cuGetErrorName(unsigned error, const char **name)
{
#define ROW(constant, value) {#constant, value},
    static const struct {
        const char *name;
        unsigned value;
    } constants[] = {CCL_DRIVER_CONSTANTS(ROW)};

    *name = NULL;
    for (size_t i = 0; !*name && i < G_N_ELEMENTS(constants); i++)
        if (constants[i].value == error && g_str_has_prefix(constants[i].name, "CUDA_"))
            *name = constants[i].name;
    return *name ? CCL_CUDA_SUCCESS : CCL_CUDA_ERROR_INVALID_VALUE;
}

unsigned cuInit(unsigned flags)
{
    ENTER(NEEDS_NOTHING, flags == 0);
    if (g_strcmp0(g_getenv("CUDA_VISIBLE_DEVICES"), "") == 0)
        return CCL_CUDA_ERROR_NO_DEVICE;
    if (!primary.device)
        primary.device = ccl_emu_device_new();
    return CCL_CUDA_SUCCESS;
}

unsigned cuDriverGetVersion(int *version)
{
    ENTER(NEEDS_NOTHING, version);
    *version = DRIVER_VERSION;
    return CCL_CUDA_SUCCESS;
}

unsigned cuDeviceGet(int *device, int ordinal)
{
    ENTER(NEEDS_INIT, ordinal == 0);
    *device = 0;
    return CCL_CUDA_SUCCESS;
}

unsigned cuDeviceGetName(char *name, int n_bytes, int device)
{
    ENTER(NEEDS_INIT, device == 0 && n_bytes > 0);
    g_strlcpy(name, "Test double (emulated)", n_bytes);
    return CCL_CUDA_SUCCESS;
}

unsigned cuDeviceGetAttribute(int *value, unsigned attribute, int device)
{
    bool is_major = attribute == CCL_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;

    ENTER(NEEDS_INIT,
          device == 0 && (is_major || attribute == CCL_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    *value = is_major ? TARGET / 10 : TARGET % 10;
    return CCL_CUDA_SUCCESS;
}

unsigned cuDevicePrimaryCtxRetain(ccl_cu_context *context, int device)
{
    ENTER(NEEDS_INIT, device == 0);
    *context = &primary;
    return CCL_CUDA_SUCCESS;
}

unsigned cuCtxSetCurrent(ccl_cu_context context)
{
    ENTER(NEEDS_INIT, !context || context == &primary);
    primary.is_current = context != NULL;
    return CCL_CUDA_SUCCESS;
}

unsigned cuCtxSynchronize(void)
{
    return enter(__func__, NEEDS_IDLE_DEVICE);
}

static unsigned refuse_ptx(const char *message, unsigned n_options, const unsigned *options, void **values)
{
    char *log = NULL;
    size_t n_bytes = 0;

    for (unsigned i = 0; i < n_options; i++)
        if (options[i] == CCL_CU_JIT_ERROR_LOG_BUFFER)
            log = values[i];
        else if (options[i] == CCL_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
            n_bytes = (uintptr_t)values[i];
    if (log)
        g_strlcpy(log, message, n_bytes);
    return CCL_CUDA_ERROR_INVALID_PTX;
}

static bool is_too_new(const char *ptx)
{
    const char *newest = g_getenv("CCL_DOUBLE_PTX_VERSION"), *version = strstr(ptx, ".version ");

    return newest && version &&
           g_ascii_strtod(version + strlen(".version "), NULL) > g_ascii_strtod(newest, NULL);
}

unsigned cuModuleLoadDataEx(ccl_cu_module *module, const void *image, unsigned n_options, unsigned *options,
                            void **values)
{
    ENTER(NEEDS_CONTEXT, image);
    if (g_str_has_prefix(image, ELFMAG))
        return CCL_CUDA_ERROR_NO_BINARY_FOR_GPU; /* the emulator runs no machine code */
    if (is_too_new(image))
        return CCL_CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    g_autoptr(GError) error = NULL;
    struct CUmod_st loaded = {.ptx = ccl_ptx_parse(image, strlen(image), &error)};
    if (!loaded.ptx)
        return refuse_ptx(error->message, n_options, options, values);
    loaded.image = ccl_emu_device_load(primary.device, loaded.ptx);
    *module = keep(&loaded, sizeof loaded);
    if (ccl_ptx_target(loaded.ptx) > TARGET)
        return refuse_ptx("the target is newer than the device", n_options, options, values);
    return loaded.image ? CCL_CUDA_SUCCESS : CCL_CUDA_ERROR_OUT_OF_MEMORY;
}

unsigned cuModuleGetFunction(ccl_cu_function *function, ccl_cu_module module, const char *name)
{
    ENTER(NEEDS_CONTEXT, module);
    const struct ccl_ptx_entry *entry = ccl_ptx_find_entry(module->ptx, name);
    if (!entry)
        return CCL_CUDA_ERROR_NOT_FOUND;
    struct CUfunc_st found = {
        module, entry, DEFAULT_SHARED_BYTES - MIN(entry->static_shared_bytes, DEFAULT_SHARED_BYTES), 0};
    *function = keep(&found, sizeof found);
    return CCL_CUDA_SUCCESS;
}

unsigned cuModuleGetGlobal_v2(ccl_cu_address *address, size_t *n_bytes, ccl_cu_module module,
                              const char *name)
{
    struct ccl_emu_allocation variable;

    ENTER(NEEDS_CONTEXT, module);
    if (!ccl_emu_image_find_variable(module->image, name, &variable))
        return CCL_CUDA_ERROR_NOT_FOUND;
    *address = variable.address;
    *n_bytes = variable.n_bytes;
    return CCL_CUDA_SUCCESS;
}

unsigned cuFuncSetAttribute(ccl_cu_function function, unsigned attribute, int value)
{
    ENTER(NEEDS_CONTEXT,
          attribute == CCL_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
              function->entry->static_shared_bytes + value <= ccl_emu_target_max_shared_bytes(TARGET));
    function->max_dynamic_shared_bytes = value;
    return CCL_CUDA_SUCCESS;
}

unsigned cuMemAlloc_v2(ccl_cu_address *address, size_t n_bytes)
{
    ENTER(NEEDS_CONTEXT, n_bytes > 0);
    if (n_bytes > MEMORY_BYTES - primary.n_bytes_allocated ||
        !(*address = ccl_emu_device_allocate(primary.device, n_bytes, false)))
        return CCL_CUDA_ERROR_OUT_OF_MEMORY;
    primary.n_bytes_allocated += n_bytes;
    memset(ccl_emu_device_map(primary.device, *address, n_bytes), STALE_BYTE, n_bytes);
    return CCL_CUDA_SUCCESS;
}

static unsigned copy(void *to, const void *from, size_t n_bytes)
{
    if (!to || !from)
        return CCL_CUDA_ERROR_INVALID_VALUE;
    memcpy(to, from, n_bytes);
    primary.clock_ms += COPY_MS;
    return CCL_CUDA_SUCCESS;
}

unsigned cuMemcpyHtoD_v2(ccl_cu_address to, const void *from, size_t n_bytes)
{
    ENTER(NEEDS_IDLE_DEVICE, true);
    return copy(ccl_emu_device_map(primary.device, to, n_bytes), from, n_bytes);
}

unsigned cuMemcpyDtoH_v2(void *to, ccl_cu_address from, size_t n_bytes)
{
    ENTER(NEEDS_IDLE_DEVICE, true);
    return copy(to, ccl_emu_device_map(primary.device, from, n_bytes), n_bytes);
}

unsigned cuMemcpyDtoD_v2(ccl_cu_address to, ccl_cu_address from, size_t n_bytes)
{
    ENTER(NEEDS_CONTEXT, true);
    return copy(ccl_emu_device_map(primary.device, to, n_bytes),
                ccl_emu_device_map(primary.device, from, n_bytes), n_bytes);
}

static void note_faults(const struct ccl_emu_results *results)
{
    for (unsigned i = 0; i < results->faults->len; i++) {
        enum ccl_emu_fault_kind kind = g_array_index(results->faults, struct ccl_emu_fault, i).kind;

        primary.is_hung |= kind == CCL_EMU_DEADLOCK;
        if (kind == CCL_EMU_OUT_OF_BOUNDS || kind == CCL_EMU_MISALIGNED)
            primary.pending_error = CCL_CUDA_ERROR_ILLEGAL_ADDRESS;
        if (kind == CCL_EMU_TRAP)
            primary.pending_error = CCL_CUDA_ERROR_LAUNCH_FAILED;
    }
}

static double model_ms(const struct ccl_emu_results *results)
{
    const struct ccl_emu_profile *profile = &g_array_index(results->profiles, struct ccl_emu_profile, 0);
    uint64_t work = profile->n_warp_instructions;

    for (unsigned i = 0; i < profile->counters->len; i++) {
        const struct ccl_emu_counter *counter = &g_array_index(profile->counters, struct ccl_emu_counter, i);
        work += counter->n_sectors + counter->n_wavefronts;
    }
    return WORK_MS * (double)work;
}

/* Nothing reads what a timed launch writes, so its first block stands for all. */
static unsigned emulate(ccl_cu_function function, struct ccl_emu_launch launch)
{
    struct ccl_emu_options options = {.max_steps = UINT64_MAX,
                                      .max_shared_bytes = ccl_emu_target_max_shared_bytes(TARGET),
                                      .output = stdout};
    struct ccl_emu_results *results = ccl_emu_results_new();
    double scale = primary.is_timing ? (double)launch.grid.x * launch.grid.y * launch.grid.z : 1;

    launch.sampled_blocks = &(struct ccl_xyz){0};
    launch.n_sampled_blocks = primary.is_timing;
    enum ccl_emu_status status = ccl_emu_image_launch(function->module->image, &launch, &options, results);
    note_faults(results);
    primary.clock_ms += scale * model_ms(results) + (function->n_launches++ % STALL_PERIOD ? 0 : STALL_MS);
    ccl_emu_results_free(results);
    if (status == CCL_EMU_REFUSED)
        return CCL_CUDA_ERROR_INVALID_VALUE;
    return status == CCL_EMU_UNSUPPORTED ? CCL_CUDA_ERROR_NOT_SUPPORTED : CCL_CUDA_SUCCESS;
}

unsigned cuLaunchKernel(ccl_cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        ccl_cu_stream stream, void **arguments, void **extra)
{
    ENTER(NEEDS_CONTEXT, !stream && !extra && shared_bytes <= function->max_dynamic_shared_bytes);
    const struct ccl_ptx_entry *entry = function->entry;
    g_autofree uint8_t *parameters = g_malloc0(entry->parameter_bytes + 1);
    for (size_t i = 0; i < entry->n_parameters; i++)
        memcpy(parameters + entry->parameters[i].offset_bytes, arguments[i], entry->parameters[i].n_bytes);
    return emulate(
        function,
        (struct ccl_emu_launch){
            entry, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, parameters, NULL, 0});
}

unsigned cuEventCreate(ccl_cu_event *event, unsigned flags)
{
    ENTER(NEEDS_CONTEXT, flags == CCL_CU_EVENT_DEFAULT);
    *event = keep(&(struct CUevent_st){0}, sizeof **event);
    return CCL_CUDA_SUCCESS;
}

unsigned cuEventRecord(ccl_cu_event event, ccl_cu_stream stream)
{
    ENTER(NEEDS_CONTEXT, event && !stream);
    *event = (struct CUevent_st){.clock_ms = primary.clock_ms, .is_recorded = true};
    primary.is_timing = !primary.is_timing;
    return CCL_CUDA_SUCCESS;
}

unsigned cuEventSynchronize(ccl_cu_event event)
{
    ENTER(NEEDS_IDLE_DEVICE, event);
    event->is_complete = true;
    return CCL_CUDA_SUCCESS;
}

unsigned cuEventElapsedTime(float *ms, ccl_cu_event start, ccl_cu_event end)
{
    ENTER(NEEDS_CONTEXT, start && end);
    if (!start->is_recorded || !end->is_recorded)
        return CCL_CUDA_ERROR_INVALID_HANDLE;
    *ms = (float)(end->clock_ms - start->clock_ms);
    return end->is_complete ? CCL_CUDA_SUCCESS : CCL_CUDA_ERROR_NOT_READY;
}
