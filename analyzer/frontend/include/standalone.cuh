// Enough of CUDA for plain kernels on a machine without the toolkit. Only the declarations matter.
#pragma clang system_header
#define __CUDACC__ 1
#define CUDA_VERSION 13000
#define CUDART_VERSION 13000
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(n) __attribute__((aligned(n)))
#include <__clang_cuda_math_forward_declares.h>
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "builtins.cuh"

#define CCL_VECTORS(name, T)                                                                                 \
    struct name##1 { T x; };                                                                                 \
    struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                                     \
    struct name##3 { T x, y, z; };                                                                           \
    struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                          \
    __host__ __device__ name##1 make_##name##1(T);                                                           \
    __host__ __device__ name##2 make_##name##2(T, T);                                                        \
    __host__ __device__ name##3 make_##name##3(T, T, T);                                                     \
    __host__ __device__ name##4 make_##name##4(T, T, T, T);
CCL_VECTORS(char, signed char) CCL_VECTORS(uchar, unsigned char) CCL_VECTORS(short, short)
CCL_VECTORS(ushort, unsigned short) CCL_VECTORS(int, int) CCL_VECTORS(uint, unsigned) CCL_VECTORS(long, long)
CCL_VECTORS(ulong, unsigned long) CCL_VECTORS(longlong, long long) CCL_VECTORS(ulonglong, unsigned long long)
CCL_VECTORS(float, float) CCL_VECTORS(double, double)
#undef CCL_VECTORS

struct dim3 {
    unsigned x, y, z;
    __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    __host__ __device__ operator uint3() const;
};

// The runtime, as far as launches and their arguments depend on it.
enum cudaError { cudaSuccess };
typedef cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef unsigned long long cudaTextureObject_t;
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureAddressMode { cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder };
struct cudaChannelFormatDesc { int x, y, z, w, f; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
template <class T> cudaError_t cudaMalloc(T **, size_t);
template <class T> cudaError_t cudaMallocManaged(T **, size_t, unsigned = 1);
template <class T> cudaError_t cudaMallocPitch(T **, size_t *, size_t, size_t);
cudaError_t cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind);
cudaError_t cudaMemset(void *, int, size_t);
cudaError_t cudaFree(void *);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaGetLastError();
const char *cudaGetErrorString(cudaError_t);
cudaError_t cudaLaunchKernel(const void *, dim3, dim3, void **, size_t = 0, cudaStream_t = 0);

extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ void __assert_fail(const char *, const char *, unsigned, const char *) noexcept;
__device__ void *memcpy(void *, const void *, size_t);
__device__ void __threadfence(), __threadfence_block(), __threadfence_system(), __syncwarp(unsigned = ~0u);
__device__ int __syncthreads_count(int), __syncthreads_and(int), __syncthreads_or(int);
__device__ void __barrier_sync(unsigned), __barrier_sync_count(unsigned, unsigned);
__device__ unsigned __activemask(), __ballot_sync(unsigned, int), __brev(unsigned);
__device__ size_t __cvta_generic_to_shared(const void *);
__device__ unsigned __umul24(unsigned, unsigned), __umulhi(unsigned, unsigned), __float_as_uint(float);
__device__ int __all_sync(unsigned, int), __any_sync(unsigned, int), __popc(unsigned), __popcll(unsigned long long);
__device__ int __ffs(int), __clz(int), __mul24(int, int), __float_as_int(float), __float2int_rn(float), __float2int_rd(float);
__device__ float __int_as_float(int), __uint_as_float(unsigned), __int2float_rn(int), fmaf(float, float, float);
__device__ float __fmaf_rn(float, float, float);
__device__ double __longlong_as_double(long long), rsqrt(double);
__device__ long long __double_as_longlong(double), clock64();
__device__ void sincosf(float, float *, float *), __sincosf(float, float *, float *);

#define CCL_SHUFFLE(name) template <class T> __device__ T name(unsigned, T, int, int = 32);
CCL_SHUFFLE(__shfl_sync) CCL_SHUFFLE(__shfl_up_sync) CCL_SHUFFLE(__shfl_down_sync) CCL_SHUFFLE(__shfl_xor_sync)
#undef CCL_SHUFFLE
#define CCL_SCOPED(name) template <class T, class... Operands> __device__ T atomic##name(T *, Operands...);
#define CCL_ATOMIC(name) CCL_SCOPED(name) CCL_SCOPED(name##_block) CCL_SCOPED(name##_system)
CCL_ATOMIC(Add) CCL_ATOMIC(Sub) CCL_ATOMIC(Exch) CCL_ATOMIC(Min) CCL_ATOMIC(Max) CCL_ATOMIC(Inc) CCL_ATOMIC(Dec)
CCL_ATOMIC(CAS) CCL_ATOMIC(And) CCL_ATOMIC(Or) CCL_ATOMIC(Xor)
#undef CCL_ATOMIC
#undef CCL_SCOPED
__device__ float sqrtf(float), rsqrtf(float), cbrtf(float), expf(float), exp2f(float), expm1f(float), logf(float),
    log2f(float), log10f(float), log1pf(float), sinf(float), cosf(float), tanf(float), asinf(float), acosf(float),
    atanf(float), sinhf(float), coshf(float), tanhf(float), erff(float), fabsf(float), floorf(float), ceilf(float),
    roundf(float), rintf(float), truncf(float), __expf(float), __logf(float), __log2f(float), __sinf(float),
    __cosf(float), sinpif(float), cospif(float), __saturatef(float), __frcp_rn(float), __fsqrt_rn(float);
__device__ float fminf(float, float), fmaxf(float, float), powf(float, float), fmodf(float, float),
    atan2f(float, float), hypotf(float, float), copysignf(float, float), __powf(float, float),
    __fdividef(float, float), __fadd_rn(float, float), __fmul_rn(float, float);
template <class T> __device__ T tex1Dfetch(cudaTextureObject_t, int);
template <class T> __device__ T tex2D(cudaTextureObject_t, float, float);
#include "compatibility.cuh"
