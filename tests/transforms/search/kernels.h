/* Kernels for the tests of the search. */
#ifndef CCL_TESTS_TRANSFORMS_SEARCH_KERNELS_H
#define CCL_TESTS_TRANSFORMS_SEARCH_KERNELS_H

#define SCALING_LOOP                                                                                         \
    "    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 4096; i += gridDim.x * blockDim.x)\n"       \
    "        y[i] = 2.0f * x[i];\n"

/* Its one finding is serialized-loads. */
#define SERIALIZED_KERNEL                                                                                    \
    "static __global__ void scale(float *y, const float *x)\n{\n" SCALING_LOOP "}\n"                         \
    "void run(float *y, const float *x) { scale<<<2, 64>>>(y, x); }\n"

/* That, and a bank conflict. */
#define CONFLICTED_KERNEL                                                                                    \
    "static __global__ void scale(float *y, const float *x, float *z)\n{\n"                                  \
    "    __shared__ float tile[64][32];\n"                                                                   \
    "    tile[threadIdx.x][0] = threadIdx.x;\n"                                                              \
    "    __syncthreads();\n"                                                                                 \
    "    z[blockIdx.x * 64 + threadIdx.x] = tile[63 - threadIdx.x][0];\n" SCALING_LOOP "}\n"                 \
    "void run(float *y, const float *x, float *z) { scale<<<2, 64>>>(y, x, z); }\n"
#endif
