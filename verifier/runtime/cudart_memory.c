/* Allocation, copies and symbols. The direction of a copy is read from its addresses. */
#include "verifier/runtime/cudart.h"

#include <string.h>

enum { PITCH_ALIGNMENT_BYTES = 512 };

static int allocate(uint64_t *out, size_t n_bytes, bool is_host_visible)
{
    LOCK_RUNTIME();

    if (!out)
        return ccl_runtime_return(CUDA_INVALID_VALUE);
    *out = n_bytes ? ccl_emu_device_allocate(runtime->device, n_bytes, is_host_visible) : 0;
    return ccl_runtime_return(n_bytes && !*out ? CUDA_NO_MEMORY : CUDA_OK);
}

EXPORT int cudaMalloc(uint64_t *out, size_t n_bytes)
{
    return allocate(out, n_bytes, false);
}
ALIAS(cudaMallocAsync, cudaMalloc);

EXPORT int cudaMallocManaged(uint64_t *out, size_t n_bytes)
{
    return allocate(out, n_bytes, true);
}
ALIAS(cudaMallocHost, cudaMallocManaged);
ALIAS(cudaHostAlloc, cudaMallocManaged);

EXPORT int cudaMallocPitch(uint64_t *out, size_t *pitch_bytes, size_t width_bytes, size_t n_rows)
{
    size_t n_bytes;

    *pitch_bytes = (width_bytes + PITCH_ALIGNMENT_BYTES - 1) / PITCH_ALIGNMENT_BYTES * PITCH_ALIGNMENT_BYTES;
    return allocate(out, g_size_checked_mul(&n_bytes, *pitch_bytes, n_rows) ? n_bytes : SIZE_MAX, false);
}

EXPORT int cudaFree(uint64_t address)
{
    LOCK_RUNTIME();

    return ccl_runtime_return(
        !address || ccl_emu_device_release(runtime->device, address) ? CUDA_OK : CUDA_INVALID_VALUE);
}
ALIAS(cudaFreeAsync, cudaFree);
ALIAS(cudaFreeHost, cudaFree);

EXPORT int cudaHostGetDevicePointer(void **out, void *host)
{
    LOCK_RUNTIME();

    *out = ccl_emu_device_map(runtime->device, (uintptr_t)host, 0);
    return ccl_runtime_return(*out ? CUDA_OK : CUDA_INVALID_VALUE);
}

/* For cudaPointerGetAttributes: a cudaMemoryType. Pinned memory passes for managed. */
EXPORT int ccl_memory_type(const void *pointer)
{
    enum { UNREGISTERED = 0, DEVICE = 2, MANAGED = 3 };
    LOCK_RUNTIME();
    struct ccl_emu_allocation allocation;

    if (!ccl_emu_device_find(runtime->device, (uintptr_t)pointer, &allocation))
        return UNREGISTERED;
    return ccl_emu_address_is_device_only((uintptr_t)pointer) ? DEVICE : MANAGED;
}

/* Return where the bytes really are, or NULL if they overrun an allocation. */
static char *resolve(const struct runtime *runtime, const void *pointer, size_t n_bytes)
{
    struct ccl_emu_allocation allocation;
    uint64_t address = (uintptr_t)pointer;

    if (ccl_emu_address_is_device_only(address) || ccl_emu_device_find(runtime->device, address, &allocation))
        return ccl_emu_device_map(runtime->device, address, n_bytes);
    return (char *)pointer;
}

static int copy(char *to, const char *from, size_t n_bytes)
{
    if (n_bytes && (!to || !from))
        return ccl_runtime_return(CUDA_INVALID_VALUE);
    if (n_bytes)
        memmove(to, from, n_bytes);
    return ccl_runtime_return(ccl_runtime_get()->sticky_error);
}

EXPORT int cudaMemcpy(void *to, const void *from, size_t n_bytes)
{
    LOCK_RUNTIME();

    return copy(resolve(runtime, to, n_bytes), resolve(runtime, from, n_bytes), n_bytes);
}
ALIAS(cudaMemcpyAsync, cudaMemcpy);
ALIAS(cudaMemcpy_ptds, cudaMemcpy);
ALIAS(cudaMemcpyAsync_ptsz, cudaMemcpy);

EXPORT int cudaMemcpy2D(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width_bytes,
                        size_t n_rows)
{
    int error = CUDA_OK;

    for (size_t row = 0; row < n_rows && !error; row++)
        error = cudaMemcpy(to + row * to_pitch, from + row * from_pitch, width_bytes);
    return error;
}
ALIAS(cudaMemcpy2DAsync, cudaMemcpy2D);

EXPORT int cudaMemset(void *to, int value, size_t n_bytes)
{
    LOCK_RUNTIME();
    void *bytes = ccl_emu_device_map(runtime->device, (uintptr_t)to, n_bytes);

    if (bytes)
        memset(bytes, value, n_bytes);
    return ccl_runtime_return(bytes || !n_bytes ? CUDA_OK : CUDA_INVALID_VALUE);
}
ALIAS(cudaMemsetAsync, cudaMemset);
ALIAS(cudaMemset_ptds, cudaMemset);
ALIAS(cudaMemsetAsync_ptsz, cudaMemset);

EXPORT int cudaMemset2D(char *to, size_t pitch_bytes, int value, size_t width_bytes, size_t n_rows)
{
    int error = CUDA_OK;

    for (size_t row = 0; row < n_rows && !error; row++)
        error = cudaMemset(to + row * pitch_bytes, value, width_bytes);
    return error;
}
ALIAS(cudaMemset2DAsync, cudaMemset2D);

static int find_symbol(const void *symbol, struct ccl_emu_allocation *out)
{
    LOCK_RUNTIME();
    const struct registration *variable = g_hash_table_lookup(runtime->registrations, symbol);

    *out = (struct ccl_emu_allocation){0};
    if (!variable ||
        !ccl_emu_image_find_variable(ccl_runtime_load(runtime, variable->binary)->image, variable->name, out))
        return ccl_runtime_return(CUDA_INVALID_SYMBOL);
    return CUDA_OK;
}

EXPORT int cudaGetSymbolAddress(uint64_t *address, const void *symbol)
{
    struct ccl_emu_allocation variable;
    int error = find_symbol(symbol, &variable);

    *address = variable.address;
    return error;
}

EXPORT int cudaGetSymbolSize(size_t *n_bytes, const void *symbol)
{
    struct ccl_emu_allocation variable;
    int error = find_symbol(symbol, &variable);

    *n_bytes = variable.n_bytes;
    return error;
}

EXPORT int cudaMemcpyToSymbol(const void *symbol, const void *from, size_t n_bytes, size_t offset_bytes)
{
    LOCK_RUNTIME();
    uint64_t address;
    int error = cudaGetSymbolAddress(&address, symbol);

    return error ? error
                 : copy(ccl_emu_device_map(runtime->device, address + offset_bytes, n_bytes),
                        resolve(runtime, from, n_bytes), n_bytes);
}
ALIAS(cudaMemcpyToSymbolAsync, cudaMemcpyToSymbol);

EXPORT int cudaMemcpyFromSymbol(void *to, const void *symbol, size_t n_bytes, size_t offset_bytes)
{
    LOCK_RUNTIME();
    uint64_t address;
    int error = cudaGetSymbolAddress(&address, symbol);

    return error ? error
                 : copy(resolve(runtime, to, n_bytes),
                        ccl_emu_device_map(runtime->device, address + offset_bytes, n_bytes), n_bytes);
}
ALIAS(cudaMemcpyFromSymbolAsync, cudaMemcpyFromSymbol);
