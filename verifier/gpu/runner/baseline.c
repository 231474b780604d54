#include "verifier/gpu/runner/baseline.h"

#include "verifier/gpu/runner/cublas_api.h"
#include "verifier/gpu/runner/driver.h"
#include "verifier/gpu/runner/trial.h"

#include <dlfcn.h>
#include <string.h>

struct work {
    struct ccl_driver driver;
    ccl_cublas_handle handle;
    void *function; /* of cuBLAS */
    ccl_cu_address matrix, vector, out;
    int rows, cols;
};

static bool check(const struct work *work, int status)
{
    return status == 0 ||
           ccl_outcome_fail(work->driver.outcome, CCL_GPU_DRIVER_ERROR, "cuBLAS returned status %d", status);
}

static bool copy(const struct work *work)
{
    return CCL_DRIVER_CALL(&work->driver, cuMemcpyDtoD_v2, work->out, work->matrix,
                           (size_t)work->rows * (size_t)work->cols);
}

/* cuBLAS is column-major, so it sees the matrix as its transpose, with "cols" rows. */
static bool sgemv(const struct work *work)
{
    return check(work, ((ccl_cublas_sgemv *)work->function)(work->handle, CCL_CUBLAS_OP_T, work->cols,
                                                            work->rows, &(float){1}, work->matrix, work->cols,
                                                            work->vector, 1, &(float){0}, work->out, 1));
}

static bool geam(const struct work *work, const void *one, const void *zero)
{
    return check(work, ((ccl_cublas_geam *)work->function)(
                           work->handle, CCL_CUBLAS_OP_T, CCL_CUBLAS_OP_N, work->rows, work->cols, one,
                           work->matrix, work->cols, zero, work->out, work->rows, work->out, work->rows));
}

static bool sgeam(const struct work *work)
{
    return geam(work, &(float){1}, &(float){0});
}

static bool dgeam(const struct work *work)
{
    return geam(work, &(double){1}, &(double){0});
}

static const struct kind {
    const char *name, *symbol;
    size_t element_bytes;
    bool (*start)(const struct work *work);
} kinds[] = {
    {"copy", NULL, 1, copy},
    {"sgemv", "cublasSgemv_v2", sizeof(float), sgemv},
    {"sgeam", "cublasSgeam", sizeof(float), sgeam},
    {"dgeam", "cublasDgeam", sizeof(double), dgeam},
};

static bool open_cublas(struct work *work, const char *symbol)
{
    void *library = dlopen("libcublas.so.13", RTLD_NOW);

    library = library ? library : dlopen("libcublas.so.12", RTLD_NOW);
    ccl_cublas_create *create = library ? (ccl_cublas_create *)dlsym(library, "cublasCreate_v2") : NULL;

    work->function = create ? dlsym(library, symbol) : NULL;
    if (!work->function)
        return ccl_outcome_fail(work->driver.outcome, CCL_GPU_DRIVER_ERROR, "cuBLAS is absent: %s",
                                dlerror());
    return check(work, create(&work->handle));
}

static bool prepare(struct work *work, const struct kind *kind)
{
    size_t row_bytes = (size_t)work->cols * kind->element_bytes, n_bytes = (size_t)work->rows * row_bytes;

    return (!kind->symbol || open_cublas(work, kind->symbol)) &&
           CCL_DRIVER_CALL(&work->driver, cuMemAlloc_v2, &work->matrix, n_bytes) &&
           CCL_DRIVER_CALL(&work->driver, cuMemAlloc_v2, &work->vector, row_bytes) &&
           CCL_DRIVER_CALL(&work->driver, cuMemAlloc_v2, &work->out, n_bytes);
}

/* An untimed pass is queued ahead of the first event, so that the device is not left idle. */
static double measure(const struct work *work, const struct kind *kind)
{
    const struct ccl_driver *driver = &work->driver;
    float ms[CCL_N_WARM_UPS + CCL_N_SAMPLES];
    ccl_cu_event start, stop;
    bool ok = CCL_DRIVER_CALL(driver, cuEventCreate, &start, CCL_CU_EVENT_DEFAULT) &&
              CCL_DRIVER_CALL(driver, cuEventCreate, &stop, CCL_CU_EVENT_DEFAULT);

    for (int i = 0; ok && i < CCL_N_WARM_UPS + CCL_N_SAMPLES; i++)
        ok = kind->start(work) && CCL_DRIVER_CALL(driver, cuEventRecord, start, NULL) && kind->start(work) &&
             CCL_DRIVER_CALL(driver, cuEventRecord, stop, NULL) &&
             CCL_DRIVER_CALL(driver, cuEventSynchronize, stop) &&
             CCL_DRIVER_CALL(driver, cuEventElapsedTime, &ms[i], start, stop);
    return ok ? ccl_times_median(ms + CCL_N_WARM_UPS, CCL_N_SAMPLES) : 0;
}

double ccl_baseline_time(const char *kind, int rows, int cols, struct ccl_outcome *outcome)
{
    struct work work = {.rows = rows, .cols = cols};

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(kind, kinds[i].name) == 0)
            return ccl_driver_open(&work.driver, outcome) && prepare(&work, &kinds[i])
                       ? measure(&work, &kinds[i])
                       : 0;
    ccl_outcome_fail(outcome, CCL_GPU_RUNNER_ERROR, "there is no such baseline");
    return 0;
}
