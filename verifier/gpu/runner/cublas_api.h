/* The cuBLAS calls that baselines make, with device pointers as addresses. Each returns 0 or an error. */
#ifndef CCL_VERIFIER_GPU_RUNNER_CUBLAS_API_H
#define CCL_VERIFIER_GPU_RUNNER_CUBLAS_API_H
#include "verifier/gpu/runner/driver_api.h"

enum { CCL_CUBLAS_OP_N, CCL_CUBLAS_OP_T };

typedef struct cublasContext *ccl_cublas_handle;
typedef int ccl_cublas_create(ccl_cublas_handle *handle);
typedef int ccl_cublas_sgemv(ccl_cublas_handle handle, int op, int m, int n, const float *alpha,
                             ccl_cu_address a, int a_pitch, ccl_cu_address x, int x_step, const float *beta,
                             ccl_cu_address y, int y_step);
typedef int ccl_cublas_geam(ccl_cublas_handle handle, int a_op, int b_op, int m, int n, const void *alpha,
                            ccl_cu_address a, int a_pitch, const void *beta, ccl_cu_address b, int b_pitch,
                            ccl_cu_address c, int c_pitch);
#endif
