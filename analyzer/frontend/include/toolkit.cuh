// The CUDA toolkit's headers, as clang wraps them.
#pragma clang system_header
#include "builtins.cuh"

// Clang's wrapper defines the conversions of these types, so they have to exist.
#define CCL_BUILTIN_TYPE(name)                                                                               \
    struct __cuda_builtin_##name##_t {                                                                       \
        unsigned x, y, z;                                                                                    \
        __attribute__((device)) operator dim3() const;                                                       \
        __attribute__((device)) operator uint3() const;                                                      \
    };
CCL_BUILTIN_TYPE(threadIdx)
CCL_BUILTIN_TYPE(blockIdx)
CCL_BUILTIN_TYPE(blockDim)
CCL_BUILTIN_TYPE(gridDim)
#undef CCL_BUILTIN_TYPE

#include <__clang_cuda_runtime_wrapper.h>
#include <assert.h>
#include <float.h>
#include <math.h>

#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#include "compatibility.cuh"
