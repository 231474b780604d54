/* A libcublas that computes nothing. It checks pitches as cuBLAS does, and has the driver double copy each
 * operand, which checks their extents and takes time. */
#include "verifier/gpu/runner/cublas_api.h"

enum { INVALID_VALUE = 7 };

ccl_cuMemcpyDtoD_v2_type cuMemcpyDtoD_v2;
ccl_cuMemAlloc_v2_type cuMemAlloc_v2;
ccl_cublas_create cublasCreate_v2;
ccl_cublas_sgemv cublasSgemv_v2;
ccl_cublas_geam cublasDgeam;

static int lacks(ccl_cu_address address, int n_rows, int n_cols, int pitch, size_t element_bytes)
{
    size_t n_bytes = ((size_t)(n_cols - 1) * pitch + n_rows) * element_bytes;
    ccl_cu_address spare;

    return pitch < n_rows || cuMemAlloc_v2(&spare, n_bytes) || cuMemcpyDtoD_v2(spare, address, n_bytes);
}

int cublasCreate_v2(ccl_cublas_handle *handle)
{
    *handle = (ccl_cublas_handle)handle;
    return 0;
}

int cublasSgemv_v2(ccl_cublas_handle handle, int op, int m, int n, const float *alpha, ccl_cu_address a,
                   int a_pitch, ccl_cu_address x, int x_step, const float *beta, ccl_cu_address y, int y_step)
{
    return !handle || *alpha != 1 || *beta != 0 || lacks(a, m, n, a_pitch, sizeof(float)) ||
                   lacks(x, 1, op ? m : n, x_step, sizeof(float)) ||
                   lacks(y, 1, op ? n : m, y_step, sizeof(float))
               ? INVALID_VALUE
               : 0;
}

int cublasDgeam(ccl_cublas_handle handle, int a_op, int b_op, int m, int n, const void *alpha,
                ccl_cu_address a, int a_pitch, const void *beta, ccl_cu_address b, int b_pitch,
                ccl_cu_address c, int c_pitch)
{
    return !handle || *(const double *)alpha != 1 || *(const double *)beta != 0 ||
                   lacks(a, a_op ? n : m, a_op ? m : n, a_pitch, sizeof(double)) ||
                   lacks(b, b_op ? n : m, b_op ? m : n, b_pitch, sizeof(double)) ||
                   lacks(c, m, n, c_pitch, sizeof(double))
               ? INVALID_VALUE
               : 0;
}
