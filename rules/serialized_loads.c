#include "analyzer/loads/flight.h"
#include "analyzer/loads/loop_forms.h"
#include "rules/rule.h"

/* A shorter loop ends before a few batches have run. */
enum { MIN_TRIPS = 2 * CCL_USUAL_UNROLLING };

/* Memory that moves 1 TB/s and answers in half a microsecond is kept busy by this many loads of 4 bytes. */
enum { SATURATING_LOADS = 125000 };

static void explain(struct ccl_report *report, const struct ccl_flight *flight, struct ccl_finding *finding)
{
    const struct ccl_access *load = flight->needless.load->access, *store = flight->needless.by;
    bool is_cured_by_restrict = store && !flight->holds[CCL_HELD_BY_LOOP].load &&
                                ccl_value_array(store->address) != ccl_value_array(load->address);

    if (flight->holds[CCL_HELD_BY_LOOP].load)
        finding->cause = ccl_arena_printf(report->arena,
                                          "nvcc does not unroll a loop with an unsigned run-time stride, and "
                                          "the launch has only %.0f threads to make up for it",
                                          flight->n_threads);
    else
        finding->cause = ccl_arena_printf(
            report->arena, "nvcc keeps each load of `%s` behind the %s `%s` on line %u, which may overlap it",
            load->array, store && store->op == CCL_ATOMIC ? "atomic on" : "store to",
            store ? store->array : "", store ? ccl_span_position(store->span).line : 0);
    finding->help = ccl_arena_printf(
        report->arena,
        "%sload for several iterations before using any; `--fix --transform hoist-loads` does that",
        is_cured_by_restrict ? "declare the pointers `__restrict__` if they never overlap, or " : "");
}

static bool is_worth_a_note(struct ccl_report *report, const struct ccl_flight *flight)
{
    /* A stride loop is the usual way to write a kernel, and a large grid makes up for it. */
    bool is_idiom = flight->holds[CCL_HELD_BY_LOOP].load &&
                    (!flight->n_threads || flight->n_threads * flight->n_in_flight >= SATURATING_LOADS);

    return !is_idiom && flight->needless.load && flight->n_in_flight < CCL_USUAL_UNROLLING &&
           flight->n_trips >= MIN_TRIPS && !ccl_loop_is_kept_rolled(flight->loop) &&
           !ccl_report_is_silenced(report, flight->call) &&
           !ccl_report_is_silenced(report, &(struct ccl_call){.span = flight->loop->span});
}

static void report_loop(struct ccl_report *report, const struct ccl_flight *flight, unsigned n_others)
{
    struct ccl_finding *finding = ccl_report_add(report, CCL_NOTE, flight->loop->span, 0);

    if (!finding)
        return;
    finding->summary = ccl_arena_printf(
        report->arena, "each iteration waits for `%s` with %u load%s in flight%s",
        flight->needless.load->access->array, flight->n_in_flight, flight->n_in_flight == 1 ? "" : "s",
        n_others ? ccl_arena_printf(report->arena, ", and %u more of the kernel's loops %s alike", n_others,
                                    n_others == 1 ? "is" : "are")
                 : "");
    explain(report, flight, finding);
}

/* One cure serves all of a kernel's loops, so only the first gets a note. */
static void check_kernel(struct ccl_report *report)
{
    g_autoptr(GArray) flights = report->kernel->options ? ccl_flights_find(report->kernel) : NULL;
    g_autoptr(GHashTable) loops = g_hash_table_new(NULL, NULL);
    const struct ccl_flight *first = NULL;

    for (unsigned i = 0; flights && i < flights->len; i++) {
        const struct ccl_flight *flight = &g_array_index(flights, struct ccl_flight, i);

        if (is_worth_a_note(report, flight) && g_hash_table_add(loops, (gpointer)flight->loop) && !first)
            first = flight;
    }
    if (first)
        report_loop(report, first, g_hash_table_size(loops) - 1);
}

#define EXAMPLE(qualifier)                                                                                   \
    "__global__ void scale(float *" qualifier "out, const float *" qualifier "in, int rows, int cols)\n"     \
    "{\n"                                                                                                    \
    "    int col = blockIdx.x * blockDim.x + threadIdx.x;\n"                                                 \
    "    for (int row = 0; row < rows; row++)\n"                                                             \
    "        out[row * cols + col] = 2.0f * in[row * cols + col];\n"                                         \
    "}"

const struct ccl_rule ccl_rule_serialized_loads = {
    .name = "serialized-loads",
    .severity = CCL_NOTE,
    .title = "Independent loads wait on each other, so few are in flight.",
    .explanation =
        "A warp stalls at the first use of a loaded value, not at the load. nvcc therefore unrolls small "
        "loops\n"
        "and issues the loads of several iterations together. It cannot move a load above a store that may\n"
        "overlap it, and it does not unroll a loop that steps by an unsigned run-time stride such as "
        "blockDim.x.\n"
        "Each iteration then waits for memory by itself, which costs most when few warps are resident.\n"
        "\n"
        "The note stands at a kernel's first long loop with fewer than four loads in flight. It is not "
        "given\n"
        "where the loads must wait (a barrier, an early exit, a linked list, a recurrence through memory) or "
        "hit\n"
        "the cache. A stride loop gets it only if its launch is known to be too small to keep memory busy.",
    .bad_example = EXAMPLE(""),
    .good_example = EXAMPLE("__restrict__ "),
    .check_kernel = check_kernel,
};
