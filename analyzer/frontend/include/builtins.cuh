// The built-in variables, declared as nvcc has them. Clang's own are properties that libclang shows without names.
#pragma clang system_header
#define __CUDA_BUILTIN_VARS_H
struct uint3;
struct dim3;
extern const __attribute__((device)) uint3 threadIdx, blockIdx;
extern const __attribute__((device)) dim3 blockDim, gridDim;
__attribute__((device)) const int warpSize = 32;
