/* A libFuzzer harness for the PTX parser; docs/emulator.md says how to run it. */
#include "verifier/emulator/ptx.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t n_bytes);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t n_bytes)
{
    g_autoptr(GError) error = NULL;
    struct ccl_ptx_module *module = ccl_ptx_parse((const char *)data, n_bytes, &error);

    g_assert((module == NULL) == (error != NULL));
    ccl_ptx_free(module);
    return 0;
}
