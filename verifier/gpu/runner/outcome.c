#include "verifier/gpu/runner/outcome.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

enum { ASCII_END = 0x7f };

bool ccl_outcome_is_good(const struct ccl_outcome *outcome)
{
    return outcome->status == CCL_GPU_SAME || outcome->status == CCL_GPU_TIMED;
}

bool ccl_outcome_fail(struct ccl_outcome *outcome, enum ccl_gpu_status status, const char *format, ...)
{
    va_list arguments;

    if (!ccl_outcome_is_good(outcome))
        return false;
    outcome->status = status;
    va_start(arguments, format);
    vsnprintf(outcome->message, sizeof outcome->message, format, arguments);
    va_end(arguments);
    /* A driver's log, or text that was cut short, need not be the valid UTF-8 that JSON wants. */
    for (char *at = outcome->message; *at; at++)
        if ((unsigned char)*at > ASCII_END)
            *at = '?';
    return false;
}

void *ccl_outcome_allocate(struct ccl_outcome *outcome, size_t count, size_t item_bytes)
{
    void *memory = calloc(count ? count : 1, item_bytes);

    if (!memory)
        ccl_outcome_fail(outcome, CCL_GPU_RUNNER_ERROR, "no host memory for %zu bytes", count * item_bytes);
    return memory;
}

static void write_member(FILE *out, const char *prefix, const char *key, const char *text)
{
    fprintf(out, "%s\"%s\": \"", prefix, key);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at == '"' || *at == '\\')
            fprintf(out, "\\u%04x", *at);
        else
            fputc(*at, out);
    fputc('"', out);
}

void ccl_outcome_write_start(FILE *out, const struct ccl_device_facts *device)
{
    fprintf(out, "{\"format\": \"" CCL_GPU_RESULTS_FORMAT "\", \"version\": %d,\n", CCL_GPU_RESULTS_VERSION);
    write_member(out, " ", "device", device->name);
    fprintf(out, ", \"target\": %d, \"driver_version\": %d,\n \"cases\": [", device->target,
            device->driver_version);
}

void ccl_outcome_write(FILE *out, const struct ccl_outcome *outcome, const char *id, const char *name,
                       bool is_first)
{
    write_member(out, is_first ? "\n  {" : ",\n  {", "id", id);
    write_member(out, ", ", "name", name);
    write_member(out, ", ", "status", ccl_gpu_status_name(outcome->status));
    write_member(out, ", ", "at_fault", ccl_gpu_version_name(outcome->version));
    write_member(out, ", ", "message", outcome->message);
    if (*outcome->buffer) {
        write_member(out, ", ", "buffer", outcome->buffer);
        fprintf(out, ", \"offset_bytes\": %" PRId64, outcome->offset_bytes);
    }
    if (ccl_outcome_is_good(outcome))
        fprintf(out, ", \"bytes_changed\": %" PRIu64, outcome->n_bytes_changed);
    if (ccl_outcome_is_good(outcome) && outcome->median_ms[CCL_GPU_OLD] > 0)
        fprintf(out, ", \"old_ms\": %.6f, \"new_ms\": %.6f", outcome->median_ms[CCL_GPU_OLD],
                outcome->median_ms[CCL_GPU_NEW]);
    fputc('}', out);
}

void ccl_outcome_write_end(FILE *out)
{
    fputs("\n ]}\n", out);
}
