/* The part of the CUDA driver's interface that the runner calls, declared here so that building it needs no
 * toolkit. tests/verifier/gpu/test_toolkit.c holds every line against cuda.h. */
#ifndef CCL_VERIFIER_GPU_RUNNER_DRIVER_API_H
#define CCL_VERIFIER_GPU_RUNNER_DRIVER_API_H
#include <stddef.h>

typedef unsigned long long ccl_cu_address;
typedef struct CUctx_st *ccl_cu_context;
typedef struct CUmod_st *ccl_cu_module;
typedef struct CUfunc_st *ccl_cu_function;
typedef struct CUevent_st *ccl_cu_event;
typedef struct CUstream_st *ccl_cu_stream;

/* X(name in cuda.h, value); ours have the prefix CCL_. */
#define CCL_DRIVER_CONSTANTS(X)                                                                              \
    X(CUDA_SUCCESS, 0)                                                                                       \
    X(CUDA_ERROR_INVALID_VALUE, 1)                                                                           \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                           \
    X(CUDA_ERROR_NOT_INITIALIZED, 3)                                                                         \
    X(CUDA_ERROR_NO_DEVICE, 100)                                                                             \
    X(CUDA_ERROR_INVALID_CONTEXT, 201)                                                                       \
    X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                                                                     \
    X(CUDA_ERROR_INVALID_PTX, 218)                                                                           \
    X(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221)                                                                \
    X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                                                               \
    X(CUDA_ERROR_JIT_COMPILATION_DISABLED, 223)                                                              \
    X(CUDA_ERROR_INVALID_HANDLE, 400)                                                                        \
    X(CUDA_ERROR_NOT_FOUND, 500)                                                                             \
    X(CUDA_ERROR_NOT_READY, 600)                                                                             \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                                       \
    X(CUDA_ERROR_LAUNCH_FAILED, 719)                                                                         \
    X(CUDA_ERROR_NOT_SUPPORTED, 801)                                                                         \
    X(CUDA_ERROR_UNKNOWN, 999)                                                                               \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                                      \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                                      \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                                    \
    X(CU_JIT_ERROR_LOG_BUFFER, 5)                                                                            \
    X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                                 \
    X(CU_JIT_GENERATE_LINE_INFO, 13)                                                                         \
    X(CU_EVENT_DEFAULT, 0)

#define CCL_DRIVER_ENUMERATOR(name, value) CCL_##name = (value),
enum { CCL_DRIVER_CONSTANTS(CCL_DRIVER_ENUMERATOR) };

/* X(exported symbol, parameters...); each returns a CUresult. Where cuda.h maps a name to "_v2", the plain
 * symbol takes 32-bit addresses. cuEventElapsedTime is the exception: its two symbols have one type, and only
 * the plain one is in every driver. */
#define CCL_DRIVER_CALLS(X)                                                                                  \
    X(cuGetErrorName, unsigned error, const char **name)                                                     \
    X(cuInit, unsigned flags)                                                                                \
    X(cuDriverGetVersion, int *version)                                                                      \
    X(cuDeviceGet, int *device, int ordinal)                                                                 \
    X(cuDeviceGetName, char *name, int n_bytes, int device)                                                  \
    X(cuDeviceGetAttribute, int *value, unsigned attribute, int device)                                      \
    X(cuDevicePrimaryCtxRetain, ccl_cu_context *context, int device)                                         \
    X(cuCtxSetCurrent, ccl_cu_context context)                                                               \
    X(cuCtxSynchronize, void)                                                                                \
    X(cuModuleLoadDataEx, ccl_cu_module *module, const void *image, unsigned n_options, unsigned *options,   \
      void **values)                                                                                         \
    X(cuModuleGetFunction, ccl_cu_function *function, ccl_cu_module module, const char *name)                \
    X(cuModuleGetGlobal_v2, ccl_cu_address *address, size_t *n_bytes, ccl_cu_module module,                  \
      const char *name)                                                                                      \
    X(cuFuncSetAttribute, ccl_cu_function function, unsigned attribute, int value)                           \
    X(cuMemAlloc_v2, ccl_cu_address *address, size_t n_bytes)                                                \
    X(cuMemcpyHtoD_v2, ccl_cu_address to, const void *from, size_t n_bytes)                                  \
    X(cuMemcpyDtoH_v2, void *to, ccl_cu_address from, size_t n_bytes)                                        \
    X(cuMemcpyDtoD_v2, ccl_cu_address to, ccl_cu_address from, size_t n_bytes)                               \
    X(cuLaunchKernel, ccl_cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,           \
      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, ccl_cu_stream stream,     \
      void **arguments, void **extra)                                                                        \
    X(cuEventCreate, ccl_cu_event *event, unsigned flags)                                                    \
    X(cuEventRecord, ccl_cu_event event, ccl_cu_stream stream)                                               \
    X(cuEventSynchronize, ccl_cu_event event)                                                                \
    X(cuEventElapsedTime, float *ms, ccl_cu_event start, ccl_cu_event end)

#define CCL_DRIVER_TYPE(symbol, ...) typedef unsigned ccl_##symbol##_type(__VA_ARGS__);
CCL_DRIVER_CALLS(CCL_DRIVER_TYPE)
#endif
