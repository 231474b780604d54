// What nvcc accepts and clang lacks, and what older toolkits had. Only the declarations matter.
#pragma clang system_header

#undef __launch_bounds__
#define __ccl_launch_bounds(threads, ...) __attribute__((annotate("launch_bounds:" #threads)))
#define __launch_bounds__(...) __ccl_launch_bounds(__VA_ARGS__, )
#undef __managed__
#define __managed__ __attribute__((device))
#undef __grid_constant__
#define __grid_constant__
#undef __cluster_dims__
#define __cluster_dims__(...)
#undef __maxnreg__
#define __maxnreg__(...)
#define __ccl_sh__ extern __attribute__((shared))
#define __ccl_a _Alignas
#define __ccl_anywhere __attribute__((host)) __attribute__((device))

extern "C" __ccl_anywhere cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);

// As templates, these lose to any declaration that the toolkit or the user has.
template <class A, class B> __ccl_anywhere auto min(A a, B b, ...) -> decltype(+(true ? a : b));
template <class A, class B> __ccl_anywhere auto max(A a, B b, ...) -> decltype(+(true ? a : b));
template <class T = void> __attribute__((host)) float rsqrtf(float);
template <class T = void> __attribute__((host)) double rsqrt(double);
template <class T = void> __attribute__((device)) float saturate(float);
template <class T = void> __attribute__((device)) int mul24(int, int);
template <class T = void> __attribute__((device)) unsigned umul24(unsigned, unsigned);
template <class T = void> __attribute__((device)) void __nanosleep(unsigned);
template <class T = void> __attribute__((device)) void __trap();
#define CCL_LOAD(name) template <class T> __attribute__((device)) T name(const T *);
#define CCL_STORE(name) template <class T, class V> __attribute__((device)) void name(T *, V);
CCL_LOAD(__ldg) CCL_LOAD(__ldca) CCL_LOAD(__ldcg) CCL_LOAD(__ldcs) CCL_LOAD(__ldlu) CCL_LOAD(__ldcv)
CCL_STORE(__stwb) CCL_STORE(__stcg) CCL_STORE(__stcs) CCL_STORE(__stwt)
#undef CCL_LOAD
#undef CCL_STORE
template <class T = void> __attribute__((device)) float2 atomicAdd(float2 *, float2);
template <class T = void> __attribute__((device)) float4 atomicAdd(float4 *, float4);
template <class T = void> __attribute__((device)) unsigned short atomicCAS(unsigned short *, unsigned short, unsigned short);

// Removed in CUDA 12 and 13.
template <class T = void> cudaError_t cudaThreadSynchronize();
template <class T = void> cudaError_t cudaThreadExit();
#if CUDA_VERSION >= 12000
template <class T, int Dimensions = 1, cudaTextureReadMode Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture {
    int normalized;
    cudaTextureFilterMode filterMode;
    cudaTextureAddressMode addressMode[3];
    cudaChannelFormatDesc channelDesc;
};
template <class T, cudaTextureReadMode Mode> struct __ccl_texel { typedef T type; };
template <class T> struct __ccl_texel<T, cudaReadModeNormalizedFloat> { typedef float type; };
template <> struct __ccl_texel<uchar4, cudaReadModeNormalizedFloat> { typedef float4 type; };
#define CCL_FETCH(name)                                                                                      \
    template <class T, int D, cudaTextureReadMode M, class... Coordinates>                                   \
    __attribute__((device)) typename __ccl_texel<T, M>::type name(texture<T, D, M>, Coordinates...);
CCL_FETCH(tex1Dfetch) CCL_FETCH(tex1D) CCL_FETCH(tex2D) CCL_FETCH(tex3D)
CCL_FETCH(tex1DLayered) CCL_FETCH(tex2DLayered) CCL_FETCH(texCubemap)
#undef CCL_FETCH
template <class... Arguments> cudaError_t cudaBindTexture(const Arguments &...);
template <class... Arguments> cudaError_t cudaBindTexture2D(const Arguments &...);
template <class... Arguments> cudaError_t cudaBindTextureToArray(const Arguments &...);
template <class... Arguments> cudaError_t cudaUnbindTexture(const Arguments &...);
#endif
