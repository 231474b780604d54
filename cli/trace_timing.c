#include "cli/trace_timing.h"
#include <math.h>
#include "cli/output.h"

json_t *ccl_trace_record_timing(const struct ccl_emu_profile *profile)
{
    const struct ccl_timing *timing = &profile->timing;
    const struct ccl_assembly *assembly = &profile->assembly;

    if (!timing->n_launches)
        return json_null();
    json_t *schedulers = json_object();

    for (int i = 0; i < CCL_N_SCHEDULERS; i++)
        json_object_set_new(
            schedulers, ccl_scheduler_name(i),
            json_pack("{sI sf}", "cycles", (json_int_t)(timing->under[i].n_cycles / timing->n_launches),
                      "loads_in_flight", round(100 * ccl_timing_loads_in_flight(timing->under[i])) / 100));
    return json_pack("{sI sb sI so so so}", "launches", (json_int_t)timing->n_launches, "extrapolated",
                     timing->n_extrapolated > 0, "resident_warps",
                     (json_int_t)(timing->n_warps / timing->n_launches), "registers",
                     assembly->n_registers ? json_integer(assembly->n_registers) : json_null(), "spill_bytes",
                     assembly->n_registers ? json_integer(assembly->spilled_bytes) : json_null(),
                     "schedulers", schedulers);
}

static void print_heading(FILE *stream)
{
    fputs("\nModelled, not measured: one multiprocessor's cycles a launch, and its mean loads in flight\n",
          stream);
    fprintf(stream, "  %5s", "");
    for (int i = 0; i < CCL_N_SCHEDULERS; i++)
        fprintf(stream, "  %20s", ccl_scheduler_name(i));
    fprintf(stream, "\n  %5s", "warps");
    for (int i = 0; i < CCL_N_SCHEDULERS; i++)
        fprintf(stream, "  %13s %6s", "cycles", "loads");
    fputs("  kernel\n", stream);
}

static void print_row(const json_t *kernel, const json_t *model, FILE *stream)
{
    const json_t *block = json_object_get(kernel, "block");

    fprintf(stream, "  %5d", ccl_json_int(model, "resident_warps"));
    for (int i = 0; i < CCL_N_SCHEDULERS; i++) {
        const json_t *outcome = json_object_get(json_object_get(model, "schedulers"), ccl_scheduler_name(i));

        fprintf(stream, "  %13.0f %6.1f", ccl_json_number(outcome, "cycles"),
                ccl_json_number(outcome, "loads_in_flight"));
    }
    ccl_print(stream, CCL_PLAIN, "  %s", ccl_json_string(kernel, "instantiation"));
    for (size_t axis = 0; axis < json_array_size(block); axis++)
        fprintf(stream, "%s%d", axis ? "x" : ", block ",
                (int)json_integer_value(json_array_get(block, axis)));
    if (ccl_json_int(model, "launches") < ccl_json_int(kernel, "launches"))
        fprintf(stream, " (from %d of its %d launches)", ccl_json_int(model, "launches"),
                ccl_json_int(kernel, "launches"));
    if (ccl_json_int(model, "spill_bytes"))
        fprintf(stream, " (leaving out its %d bytes of spills)", ccl_json_int(model, "spill_bytes"));
    if (!ccl_json_int(model, "registers"))
        fputs(" (as if registers were no limit)", stream);
    fputc('\n', stream);
}

void ccl_trace_print_timing(const json_t *kernels, FILE *stream)
{
    for (size_t i = 0, n_rows = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i), *model = json_object_get(kernel, "timing_model");

        if (json_is_object(model) && !n_rows++)
            print_heading(stream);
        if (json_is_object(model))
            print_row(kernel, model, stream);
    }
}
