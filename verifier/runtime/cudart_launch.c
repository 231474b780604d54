/* The calls that nvcc generates to register device code and to launch kernels. */
#include "verifier/runtime/cudart.h"
#include "verifier/runtime/names.h"
#include "verifier/runtime/results_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are the toolkit's. */

enum { DEFAULT_SHARED_BYTES = 48 * 1024, MAX_NESTED_LAUNCHES = 16 };
enum { ATTRIBUTE_CLUSTER_SHAPE = 4, ATTRIBUTE_MAX_DYNAMIC_SHARED = 8 };

/* A whole program may be long, but no one block of it should be. */
#define MAX_BLOCK_STEPS UINT64_C(1000000000)
#define MAX_STEPS_VARIABLE "CCL_TRACE_MAX_STEPS"

/* The start of nvcc's fat binary: a wrapper points to a header, after which come the contents. */
struct fatbin_wrapper {
    uint32_t magic, version;
    const struct fatbin_header {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t content_bytes;
    } *header;
};

/* What stands between <<< and >>>. The arguments of one launch may make another. */
static _Thread_local struct {
    struct configuration {
        struct ccl_xyz grid, block;
        size_t shared_bytes;
        void *stream;
    } stack[MAX_NESTED_LAUNCHES];
    unsigned depth;
} pending;

struct binary *ccl_runtime_load(struct runtime *runtime, struct binary *binary)
{
    const struct fatbin_header *header = ((const struct fatbin_wrapper *)binary->fatbin)->header;
    const char *contents = (const char *)header + header->header_bytes;
    g_autoptr(GError) error = NULL;

    if (binary->image)
        return binary;
    const char *ptx = memmem(contents, header->content_bytes, ".version ", strlen(".version "));
    binary->ptx = ptx;
    binary->ptx_bytes = ptx ? strnlen(ptx, contents + header->content_bytes - ptx) : 0;
    binary->module = ptx ? ccl_ptx_parse(ptx, binary->ptx_bytes, &error) : NULL;
    binary->image = binary->module ? ccl_emu_device_load(runtime->device, binary->module) : NULL;
    if (binary->image)
        return binary;
    fprintf(stderr, "trace: cannot load device code: %s\n",
            error ? error->message
            : ptx ? "its variables do not fit in memory"
                  : "it holds no uncompressed PTX");
    exit(EXIT_FAILURE);
}

EXPORT struct binary *__cudaRegisterFatBinary(const void *fatbin)
{
    LOCK_RUNTIME();
    struct binary *binary = g_memdup2(&(struct binary){.fatbin = fatbin}, sizeof *binary);

    if (!runtime->first_binary)
        runtime->first_binary = binary;
    return binary;
}

EXPORT void __cudaRegisterFunction(struct binary *binary, const void *host, const char *unused UNUSED,
                                   const char *name)
{
    LOCK_RUNTIME();

    g_hash_table_insert(
        runtime->registrations, (void *)host,
        g_memdup2(&(struct registration){.binary = binary, .name = name}, sizeof(struct registration)));
}
ALIAS(__cudaRegisterVar, __cudaRegisterFunction);

/* The program reaches a managed variable through a pointer, which is ours to set. */
EXPORT void __cudaRegisterManagedVar(struct binary *binary, uint64_t *pointer, const char *unused,
                                     const char *name)
{
    LOCK_RUNTIME();
    struct ccl_emu_allocation variable;

    if (!ccl_emu_image_find_variable(ccl_runtime_load(runtime, binary)->image, name, &variable))
        return;
    *pointer = variable.address;
    __cudaRegisterFunction(binary, ccl_emu_device_map(runtime->device, variable.address, 0), unused, name);
}

EXPORT char __cudaInitModule(void)
{
    return true;
}
ALIAS(__cudaRegisterFatBinaryEnd, __cudaInitModule);
ALIAS(__cudaUnregisterFatBinary, __cudaInitModule);

EXPORT unsigned __cudaPushCallConfiguration(struct ccl_xyz grid, struct ccl_xyz block, size_t shared_bytes,
                                            void *stream)
{
    if (pending.depth == MAX_NESTED_LAUNCHES)
        return ccl_runtime_return(CUDA_INVALID_CONFIGURATION);
    pending.stack[pending.depth++] = (struct configuration){grid, block, shared_bytes, stream};
    return CUDA_OK;
}

EXPORT int __cudaPopCallConfiguration(struct ccl_xyz *grid, struct ccl_xyz *block, size_t *shared_bytes,
                                      void **stream)
{
    if (pending.depth == 0)
        return ccl_runtime_return(CUDA_INVALID_CONFIGURATION);
    const struct configuration *top = &pending.stack[--pending.depth];
    *grid = top->grid;
    *block = top->block;
    *shared_bytes = top->shared_bytes;
    *stream = top->stream;
    return CUDA_OK;
}

/* A kernel's handle is the address of its host function. */
EXPORT int __cudaGetKernel(const void **handle, const void *host)
{
    *handle = host;
    return CUDA_OK;
}

EXPORT int cudaFuncSetAttribute(const void *host, int attribute, int value)
{
    LOCK_RUNTIME();
    struct registration *kernel = g_hash_table_lookup(runtime->registrations, host);

    if (!kernel)
        return ccl_runtime_return(CUDA_INVALID_FUNCTION);
    if (attribute != ATTRIBUTE_MAX_DYNAMIC_SHARED)
        return CUDA_OK;
    if ((uint32_t)value >
        ccl_emu_target_max_shared_bytes(ccl_ptx_target(ccl_runtime_load(runtime, kernel->binary)->module)))
        return ccl_runtime_return(CUDA_INVALID_VALUE);
    kernel->max_dynamic_shared_bytes = value;
    return CUDA_OK;
}

/* At most one line every two seconds, and none in the first two. */
static void show_progress(void *entry, uint64_t n_done, uint64_t n_blocks)
{
    static int64_t last_shown_us;
    int64_t now_us = g_get_monotonic_time();

    if (last_shown_us && now_us - last_shown_us < 2 * G_USEC_PER_SEC)
        return;
    g_autofree char *name = ccl_entry_source_name(entry);
    if (last_shown_us)
        fprintf(stderr, "trace: emulating %s, block %" PRIu64 " of %" PRIu64 "\n", name, n_done, n_blocks);
    last_shown_us = now_us;
}

static uint64_t max_block_steps(void)
{
    const char *text = g_getenv(MAX_STEPS_VARIABLE);
    guint64 n_steps = MAX_BLOCK_STEPS;

    if (text && !g_ascii_string_to_unsigned(text, 10, 1, INT64_MAX, &n_steps, NULL)) {
        fputs("trace: " MAX_STEPS_VARIABLE " must be a whole number of at least 1\n", stderr);
        exit(EXIT_FAILURE);
    }
    return n_steps;
}

static enum ccl_emu_status emulate(struct runtime *runtime, struct registration *kernel,
                                   struct ccl_emu_launch launch, void **arguments)
{
    const struct ccl_ptx_entry *entry = launch.entry;
    g_autofree uint8_t *parameters = g_malloc0(entry->parameter_bytes + 1);
    uint32_t opted_bytes = entry->static_shared_bytes + kernel->max_dynamic_shared_bytes;
    struct ccl_timing_setup timing;
    struct ccl_emu_options options = {
        .max_steps = UINT64_MAX,
        .max_block_steps = max_block_steps(),
        .max_shared_bytes = CLAMP(opted_bytes, DEFAULT_SHARED_BYTES,
                                  ccl_emu_target_max_shared_bytes(ccl_ptx_target(kernel->binary->module))),
        .counts_instructions = true,
        .timing = ccl_runtime_plan_timing(runtime, kernel, &launch, &timing) ? &timing : NULL,
        .output = stdout,
        .on_block_done = g_getenv(CCL_PROGRESS_VARIABLE) ? show_progress : NULL,
        .data = (void *)entry->name,
    };

    for (size_t i = 0; i < entry->n_parameters; i++)
        memcpy(parameters + entry->parameters[i].offset_bytes, arguments[i], entry->parameters[i].n_bytes);
    launch.parameters = parameters;
    return ccl_emu_image_launch(kernel->binary->image, &launch, &options, runtime->results);
}

EXPORT int cudaLaunchKernel(const void *host, struct ccl_xyz grid, struct ccl_xyz block, void **arguments,
                            size_t shared_bytes)
{
    LOCK_RUNTIME();
    struct registration *kernel = g_hash_table_lookup(runtime->registrations, host);
    const struct ccl_ptx_entry *entry =
        kernel ? ccl_ptx_find_entry(ccl_runtime_load(runtime, kernel->binary)->module, kernel->name) : NULL;

    if (!entry)
        return ccl_runtime_return(CUDA_INVALID_FUNCTION);
    enum ccl_emu_status status = emulate(
        runtime, kernel, (struct ccl_emu_launch){entry, grid, block, shared_bytes, NULL, NULL, 0}, arguments);
    if (status == CCL_EMU_STOPPED || status == CCL_EMU_OUT_OF_STEPS)
        runtime->sticky_error = status == CCL_EMU_STOPPED ? CUDA_LAUNCH_FAILURE : CUDA_LAUNCH_TIMEOUT;
    if (status == CCL_EMU_REFUSED)
        return ccl_runtime_return(shared_bytes + entry->static_shared_bytes > DEFAULT_SHARED_BYTES
                                      ? CUDA_INVALID_VALUE
                                      : CUDA_INVALID_CONFIGURATION);
    return ccl_runtime_return(status == CCL_EMU_UNSUPPORTED ? CUDA_NOT_SUPPORTED : CUDA_OK);
}
ALIAS(cudaLaunchKernel_ptsz, cudaLaunchKernel);
ALIAS(__cudaLaunchKernel, cudaLaunchKernel);
ALIAS(__cudaLaunchKernel_ptsz, cudaLaunchKernel);

/* cudaLaunchConfig_t. Of its attributes, only a cluster's shape changes what a kernel computes. */
struct launch_config {
    struct configuration configuration;
    const struct launch_attribute {
        int id;
        _Alignas(8) struct ccl_xyz cluster;
        char other_values[52];
    } *attributes;
    unsigned n_attributes;
};

EXPORT int cudaLaunchKernelExC(const struct launch_config *config, const void *host, void **arguments)
{
    const struct configuration *shape = &config->configuration;

    for (unsigned i = 0; i < config->n_attributes; i++) {
        const struct launch_attribute *attribute = &config->attributes[i];
        if (attribute->id == ATTRIBUTE_CLUSTER_SHAPE &&
            attribute->cluster.x * attribute->cluster.y * attribute->cluster.z > 1) {
            fputs("trace: the emulator does not support clusters of blocks\n", stderr);
            exit(EXIT_FAILURE);
        }
    }
    return cudaLaunchKernel(host, shape->grid, shape->block, arguments, shape->shared_bytes);
}
ALIAS(cudaLaunchKernelExC_ptsz, cudaLaunchKernelExC);

/* NOLINTEND(bugprone-reserved-identifier) */
