/* The runtime's one piece of global state, its errors, and the results file that it leaves at exit. */
#include "verifier/runtime/cudart.h"
#include "verifier/runtime/results_file.h"

#include <signal.h>
#include <unistd.h>

enum { CRASH_WRITE_SECONDS = 5 };

static struct runtime the_runtime;
static _Thread_local enum cuda_error last_error;
static struct {
    char *path;
    pid_t owner; /* a forked child must not write the file */
} results_file;

struct runtime *ccl_runtime_get(void)
{
    return &the_runtime;
}

__attribute__((destructor)) static void write_results(void)
{
    g_autofree char *path = g_steal_pointer(&results_file.path);
    g_autoptr(GError) error = NULL;

    if (path && getpid() == results_file.owner && !ccl_results_file_write(the_runtime.results, path, &error))
        fprintf(stderr, "trace: %s\n", error->message);
}

/* Writing is not safe in a signal handler, but the program is lost anyway; the alarm ends a hang. */
static void write_results_and_die(int number, siginfo_t *cause, void *context UNUSED)
{
    alarm(CRASH_WRITE_SECONDS);
    /* On x86-64 a device address is not even canonical, and the kernel does not pass it on. */
    if (number == SIGSEGV &&
        (cause->si_code == SI_KERNEL || ccl_emu_address_is_device_only((uintptr_t)cause->si_addr)))
        fputs("trace: host code may have used a device pointer; such memory needs cudaMemcpy\n", stderr);
    write_results();
    raise(number);
}

__attribute__((constructor)) static void start(void)
{
    static const int fatal_signals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTERM};
    struct sigaction action = {.sa_sigaction = write_results_and_die, .sa_flags = SA_RESETHAND | SA_SIGINFO};

    the_runtime.device = ccl_emu_device_new();
    the_runtime.results = ccl_emu_results_new();
    the_runtime.registrations = g_hash_table_new(NULL, NULL);
    results_file.path = g_strdup(g_getenv(CCL_RESULTS_VARIABLE));
    results_file.owner = getpid();
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, NULL);
}

enum cuda_error ccl_runtime_return(enum cuda_error error)
{
    if (error != CUDA_OK)
        last_error = error;
    return error;
}

EXPORT int cudaPeekAtLastError(void)
{
    return last_error;
}

EXPORT int cudaGetLastError(void)
{
    enum cuda_error error = last_error;

    last_error = CUDA_OK;
    return error;
}

static const char *describe(enum cuda_error error, bool by_name)
{
    static const struct {
        enum cuda_error error;
        const char *name, *text;
    } errors[] = {
        {CUDA_OK, "cudaSuccess", "no error"},
        {CUDA_INVALID_VALUE, "cudaErrorInvalidValue", "invalid argument"},
        {CUDA_NO_MEMORY, "cudaErrorMemoryAllocation", "out of memory"},
        {CUDA_INVALID_CONFIGURATION, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
        {CUDA_INVALID_SYMBOL, "cudaErrorInvalidSymbol", "invalid device symbol"},
        {CUDA_INVALID_FUNCTION, "cudaErrorInvalidDeviceFunction", "invalid device function"},
        {CUDA_INVALID_DEVICE, "cudaErrorInvalidDevice", "invalid device ordinal"},
        {CUDA_INVALID_HANDLE, "cudaErrorInvalidResourceHandle", "invalid resource handle"},
        {CUDA_LAUNCH_TIMEOUT, "cudaErrorLaunchTimeout", "the launch timed out and was terminated"},
        {CUDA_LAUNCH_FAILURE, "cudaErrorLaunchFailure", "unspecified launch failure"},
        {CUDA_NOT_SUPPORTED, "cudaErrorNotSupported", "operation not supported"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(errors); i++)
        if (errors[i].error == error)
            return by_name ? errors[i].name : errors[i].text;
    return "unrecognized error code";
}

EXPORT const char *cudaGetErrorName(enum cuda_error error)
{
    return describe(error, true);
}

EXPORT const char *cudaGetErrorString(enum cuda_error error)
{
    return describe(error, false);
}
