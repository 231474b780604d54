/* Private: the stand-in CUDA runtime. It is built without the toolkit's headers, so that one library serves
 * every version. All work is done at the call, so streams are always idle. */
#ifndef CCL_VERIFIER_RUNTIME_CUDART_H
#define CCL_VERIFIER_RUNTIME_CUDART_H
#include "verifier/emulator/device.h"
#include "verifier/runtime/trace.h"

/* Entry points are declared by the toolkit's headers, under the toolkit's names. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define EXPORT __attribute__((visibility("default")))
#define UNUSED G_GNUC_UNUSED

/* Export "function" under another name. In the C calling convention a function may be passed more
 * arguments than it takes, such as a stream or flags. */
#define ALIAS(name, function) EXPORT extern __typeof__(function)(name) __attribute__((alias(#function)))

/* Values of cudaError_t. */
enum cuda_error {
    CUDA_OK = 0,
    CUDA_INVALID_VALUE = 1,
    CUDA_NO_MEMORY = 2,
    CUDA_INVALID_CONFIGURATION = 9,
    CUDA_INVALID_SYMBOL = 13,
    CUDA_INVALID_FUNCTION = 98,
    CUDA_INVALID_DEVICE = 101,
    CUDA_INVALID_HANDLE = 400,
    CUDA_LAUNCH_TIMEOUT = 702,
    CUDA_LAUNCH_FAILURE = 719,
    CUDA_NOT_SUPPORTED = 801
};

/* One source file's device code, parsed when it is first needed. */
struct binary {
    const void *fatbin;
    const char *ptx;
    size_t ptx_bytes;
    struct ccl_ptx_module *module;
    struct ccl_emu_image *image;
    unsigned n_assembled;  /* kernels */
    char *assembly_report; /* what ptxas says of them all, or NULL */
};

/* A kernel or variable, known to the program by the address of its stand-in on the host. */
struct registration {
    struct binary *binary;
    const char *name;
    uint32_t max_dynamic_shared_bytes; /* as opted in to, or 0 */
    bool is_assembled;
    struct ccl_assembly assembly;
};

struct runtime {
    GRecMutex lock;
    struct ccl_emu_device *device;
    struct ccl_emu_results *results;
    GHashTable *registrations;
    struct binary *first_binary;
    enum cuda_error sticky_error; /* from a kernel that was stopped; reported at every synchronization */
};

/* Declare "runtime", locked until the end of the scope. */
#define LOCK_RUNTIME()                                                                                       \
    struct runtime *runtime = ccl_runtime_get();                                                             \
    g_autoptr(GRecMutexLocker) locker UNUSED = g_rec_mutex_locker_new(&runtime->lock)

struct runtime *ccl_runtime_get(void);

/* Return "error", and remember it for cudaGetLastError unless it is CUDA_OK. */
enum cuda_error ccl_runtime_return(enum cuda_error error);

/* Parse and load the binary if that is yet to be done. End the program with a message if it cannot be. */
struct binary *ccl_runtime_load(struct runtime *runtime, struct binary *binary);

/* Whether the timing model is to see this launch; if so, fill in "out". */
bool ccl_runtime_plan_timing(struct runtime *runtime, struct registration *kernel,
                             const struct ccl_emu_launch *launch, struct ccl_timing_setup *out);
#endif
