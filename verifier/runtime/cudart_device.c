/* Device queries, streams and events. The device is a small one, so that programs that size their grids by
 * it run quickly. */
#include "verifier/runtime/cudart.h"

#define MEMORY_BYTES (UINT64_C(8) << 30)
enum { DEFAULT_TARGET = 80, MAX_RESIDENT_THREADS = 2048, MAX_RESIDENT_BLOCKS = 32, RUNTIME_VERSION = 13000 };

/* Values of cudaDeviceAttr. */
enum attribute {
    THREADS_PER_BLOCK = 1,
    BLOCK_X,
    BLOCK_Y,
    BLOCK_Z,
    GRID_X,
    GRID_Y,
    GRID_Z,
    SHARED_PER_BLOCK,
    CONSTANT_BYTES,
    WARP_SIZE,
    PITCH,
    REGISTERS_PER_BLOCK,
    CLOCK_KHZ,
    MULTIPROCESSORS = 16,
    MAPS_HOST_MEMORY = 19,
    MEMORY_CLOCK_KHZ = 36,
    BUS_BITS,
    L2_BYTES,
    THREADS_PER_MULTIPROCESSOR,
    UNIFIED_ADDRESSING = 41,
    MAJOR = 75,
    MINOR,
    SHARED_PER_MULTIPROCESSOR = 81,
    REGISTERS_PER_MULTIPROCESSOR,
    MANAGED_MEMORY,
    CONCURRENT_MANAGED_ACCESS = 89,
    SHARED_PER_BLOCK_OPT_IN = 97,
    BLOCKS_PER_MULTIPROCESSOR = 106,
    N_ATTRIBUTES
};

EXPORT int cudaDeviceGetAttribute(int *value, unsigned attribute, int device)
{
    LOCK_RUNTIME();
    int target = runtime->first_binary
                     ? (int)ccl_ptx_target(ccl_runtime_load(runtime, runtime->first_binary)->module)
                     : DEFAULT_TARGET;
    int shared_bytes = (int)ccl_emu_target_max_shared_bytes(target);
    const int values[N_ATTRIBUTES] = {
        [THREADS_PER_BLOCK] = 1024,
        [BLOCK_X] = 1024,
        [BLOCK_Y] = 1024,
        [BLOCK_Z] = 64,
        [GRID_X] = INT32_MAX,
        [GRID_Y] = 65535,
        [GRID_Z] = 65535,
        [SHARED_PER_BLOCK] = 48 * 1024,
        [CONSTANT_BYTES] = 65536,
        [WARP_SIZE] = 32,
        [PITCH] = INT32_MAX,
        [REGISTERS_PER_BLOCK] = 65536,
        [CLOCK_KHZ] = 1000000,
        [MULTIPROCESSORS] = CCL_TRACE_MULTIPROCESSORS,
        [MAPS_HOST_MEMORY] = 1,
        [MEMORY_CLOCK_KHZ] = 1000000,
        [BUS_BITS] = 256,
        [L2_BYTES] = 4 << 20,
        [THREADS_PER_MULTIPROCESSOR] = MAX_RESIDENT_THREADS,
        [UNIFIED_ADDRESSING] = 1,
        [MAJOR] = target / 10,
        [MINOR] = target % 10,
        [SHARED_PER_MULTIPROCESSOR] = shared_bytes + 1024,
        [REGISTERS_PER_MULTIPROCESSOR] = 65536,
        [MANAGED_MEMORY] = 1,
        [CONCURRENT_MANAGED_ACCESS] = 1,
        [SHARED_PER_BLOCK_OPT_IN] = shared_bytes,
        [BLOCKS_PER_MULTIPROCESSOR] = MAX_RESIDENT_BLOCKS,
    };

    *value = attribute < N_ATTRIBUTES ? values[attribute] : 0;
    return ccl_runtime_return(device == 0 ? CUDA_OK : CUDA_INVALID_DEVICE);
}

EXPORT int cudaGetDeviceCount(int *n_devices)
{
    *n_devices = 1;
    return CUDA_OK;
}

EXPORT int cudaGetDevice(int *device)
{
    *device = 0;
    return CUDA_OK;
}

EXPORT int cudaSetDevice(int device)
{
    return ccl_runtime_return(device == 0 ? CUDA_OK : CUDA_INVALID_DEVICE);
}

EXPORT int cudaRuntimeGetVersion(int *version)
{
    *version = RUNTIME_VERSION;
    return CUDA_OK;
}
ALIAS(cudaDriverGetVersion, cudaRuntimeGetVersion);

EXPORT int cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    *free_bytes = *total_bytes = MEMORY_BYTES;
    return CUDA_OK;
}

EXPORT int cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = 0;
    if (greatest)
        *greatest = 0;
    return CUDA_OK;
}

/* By threads alone: registers are not known without compiling for a GPU. */
EXPORT int cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *n_blocks, const void *kernel UNUSED,
                                                         int n_threads)
{
    *n_blocks = MIN(MAX_RESIDENT_THREADS / MAX(n_threads, 1), MAX_RESIDENT_BLOCKS);
    return CUDA_OK;
}
ALIAS(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, cudaOccupancyMaxActiveBlocksPerMultiprocessor);

EXPORT int cudaDeviceSynchronize(void)
{
    LOCK_RUNTIME();

    return ccl_runtime_return(runtime->sticky_error);
}
ALIAS(cudaThreadSynchronize, cudaDeviceSynchronize);
ALIAS(cudaStreamSynchronize, cudaDeviceSynchronize);
ALIAS(cudaStreamSynchronize_ptsz, cudaDeviceSynchronize);
ALIAS(cudaStreamQuery, cudaDeviceSynchronize);
ALIAS(cudaEventSynchronize, cudaDeviceSynchronize);
ALIAS(cudaEventQuery, cudaDeviceSynchronize);

EXPORT int cudaDeviceReset(void)
{
    LOCK_RUNTIME();

    runtime->sticky_error = CUDA_OK;
    return CUDA_OK;
}

/* Waits, hints and tuning, none of which changes a result when all work is done at the call. */
EXPORT int cudaStreamWaitEvent(void)
{
    return CUDA_OK;
}
ALIAS(cudaSetDeviceFlags, cudaStreamWaitEvent);
ALIAS(cudaDeviceSetLimit, cudaStreamWaitEvent);
ALIAS(cudaDeviceSetCacheConfig, cudaStreamWaitEvent);
ALIAS(cudaDeviceSetSharedMemConfig, cudaStreamWaitEvent);
ALIAS(cudaFuncSetCacheConfig, cudaStreamWaitEvent);
ALIAS(cudaMemPrefetchAsync, cudaStreamWaitEvent);
ALIAS(cudaMemPrefetchAsync_v2, cudaStreamWaitEvent);
ALIAS(cudaMemAdvise, cudaStreamWaitEvent);
ALIAS(cudaMemAdvise_v2, cudaStreamWaitEvent);
ALIAS(cudaStreamAttachMemAsync, cudaStreamWaitEvent);
ALIAS(cudaHostRegister, cudaStreamWaitEvent);
ALIAS(cudaHostUnregister, cudaStreamWaitEvent);
ALIAS(cudaProfilerStart, cudaStreamWaitEvent);
ALIAS(cudaProfilerStop, cudaStreamWaitEvent);

/* An event is the time at which it was last recorded. A stream needs only to be distinct. */
EXPORT int cudaEventCreate(int64_t **event)
{
    *event = g_new0(int64_t, 1);
    return CUDA_OK;
}
ALIAS(cudaEventCreateWithFlags, cudaEventCreate);
ALIAS(cudaStreamCreate, cudaEventCreate);
ALIAS(cudaStreamCreateWithFlags, cudaEventCreate);
ALIAS(cudaStreamCreateWithPriority, cudaEventCreate);

EXPORT int cudaEventDestroy(int64_t *event)
{
    g_free(event);
    return CUDA_OK;
}
ALIAS(cudaStreamDestroy, cudaEventDestroy);

EXPORT int cudaEventRecord(int64_t *event)
{
    if (!event)
        return ccl_runtime_return(CUDA_INVALID_HANDLE);
    *event = g_get_monotonic_time();
    return CUDA_OK;
}
ALIAS(cudaEventRecordWithFlags, cudaEventRecord);
ALIAS(cudaEventRecord_ptsz, cudaEventRecord);

/* This is the time that emulation took, and says nothing about a GPU. */
EXPORT int cudaEventElapsedTime(float *milliseconds, const int64_t *start, const int64_t *end)
{
    if (!start || !end || !*start || !*end)
        return ccl_runtime_return(CUDA_INVALID_HANDLE);
    *milliseconds = (float)(*end - *start) / 1000;
    return CUDA_OK;
}
ALIAS(cudaEventElapsedTime_v2, cudaEventElapsedTime);

EXPORT int cudaLaunchHostFunc(void *stream UNUSED, void (*function)(void *), void *data)
{
    function(data);
    return CUDA_OK;
}

EXPORT int cudaStreamAddCallback(void *stream, void (*callback)(void *, int, void *), void *data)
{
    callback(stream, cudaDeviceSynchronize(), data);
    return CUDA_OK;
}
