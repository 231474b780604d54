#include <math.h>
#include <stdio.h>
#include "cli/trace_model.h"
#include "tests/verifier/oracle/oracle.h"
#include "verifier/runtime/trace.h"

struct figures {
    double n_requests, n_lanes, actual, ideal;
};

struct sum {
    struct figures modelled, emulated;
    int widest_bytes; /* of the emulated instructions */
    bool is_inexact;
};

/* Line information names the first line of a statement, so a line after a dangling operator counts as that.
 */
static unsigned statement_line(struct ccl_span span)
{
    unsigned line = ccl_span_position(span).line;

    for (; line > 1; line--) {
        g_autofree char *above = ccl_span_text(ccl_source_line(span.source, line - 1));

        if (!g_regex_match_simple("^((?!//).)*[-+*=,&|?(]\\s*(//.*)?$", above, 0, 0))
            break;
    }
    return line;
}

static struct sum *sum_at(GHashTable *sums, struct ccl_span span, const char *array, enum ccl_access_op op)
{
    char *key =
        g_strdup_printf("%s:%u: %s of %.*s", span.source ? span.source->path : "?", statement_line(span),
                        ccl_access_op_name(op), (int)strcspn(array, ".["), array);
    struct sum *sum = g_hash_table_lookup(sums, key);

    if (sum)
        g_free(key);
    else
        g_hash_table_insert(sums, key, sum = g_new0(struct sum, 1));
    return sum;
}

static void add_modelled(struct sum *sum, const struct ccl_traffic *traffic, double n_launches)
{
    const struct ccl_access *access = traffic->access;
    double n_requests = traffic->n_requests * n_launches;

    if (traffic->pattern == CCL_PATTERN_NEVER)
        return;
    sum->is_inexact |= traffic->certainty != CCL_CERTAINTY_EXACT;
    sum->modelled.n_requests += n_requests;
    sum->modelled.n_lanes += n_requests * traffic->n_lanes;
    sum->modelled.actual += n_requests * traffic->actual;
    sum->modelled.ideal += access->space == CCL_SPACE_CONSTANT ? 0 : n_requests * traffic->ideal;
}

/* Unoptimized code copies a vector field by field, so the model is asked about those fields. */
static void add_access(GHashTable *sums, struct ccl_instance *instance, const struct ccl_access *access,
                       double n_launches)
{
    struct sum *sum = sum_at(sums, access->span, access->array, access->op);
    struct ccl_access field = *access;

    if (ccl_type_is_aggregate(access->type) && sum->widest_bytes)
        field.n_bytes = MIN(access->n_bytes, sum->widest_bytes);
    for (int offset = 0; offset < access->n_bytes; offset += field.n_bytes) {
        field.address = ccl_value_offset(instance->pool, access->address, offset);
        struct ccl_traffic traffic = ccl_traffic_measure(instance, &field);

        add_modelled(sum, &traffic, n_launches);
    }
}

/* A launch in a loop on the host stands for all its repeats. */
static void add_launches(GHashTable *sums, const struct ccl_traced_kernel *kernel)
{
    const struct ccl_kernel_facts *facts = kernel->modelled;

    for (unsigned l = 0; l < facts->launches->len; l++) {
        struct ccl_instance *instance = ccl_instance_new(facts->behaviour, facts->launches->pdata[l],
                                                         facts->shapes.blocks[0], NULL, NULL);

        for (unsigned i = 0; i < facts->behaviour->accesses->len; i++)
            add_access(sums, instance, facts->behaviour->accesses->pdata[i],
                       (double)kernel->profile->n_launches / facts->launches->len);
        ccl_instance_free(instance);
    }
}

static void add_counters(GHashTable *sums, struct ccl_trace_model *model,
                         const struct ccl_traced_kernel *kernel)
{
    for (unsigned i = 0; i < kernel->profile->counters->len; i++) {
        const struct ccl_emu_counter *counter =
            &g_array_index(kernel->profile->counters, struct ccl_emu_counter, i);
        struct sum *sum =
            sum_at(sums, ccl_trace_model_span(model, counter->chain.frames[0]),
                   ccl_traced_kernel_buffer_name(kernel, counter->buffer), ccl_counter_op(counter));

        sum->widest_bytes = MAX(sum->widest_bytes, (int)counter->width_bytes);
        sum->emulated.n_requests += (double)counter->n_requests;
        sum->emulated.n_lanes += (double)counter->n_lanes;
        sum->emulated.actual += (double)(counter->n_sectors + counter->n_wavefronts + counter->n_addresses);
        sum->emulated.ideal += (double)(counter->n_sectors_ideal + counter->n_wavefronts_ideal);
    }
}

static void print_figures(const char *source, struct figures figures)
{
    printf("    %s: %.1f requests, %.1f lanes, a cost of %.1f, ideally %.1f\n", source, figures.n_requests,
           figures.n_lanes, figures.actual, figures.ideal);
}

static void judge(gpointer place, gpointer value, gpointer data)
{
    const struct sum *sum = value;
    struct agreement *agreement = data;
    struct figures a = sum->modelled, b = sum->emulated;
    double difference = fabs(a.n_requests - b.n_requests) + fabs(a.n_lanes - b.n_lanes) +
                        fabs(a.actual - b.actual) + fabs(a.ideal - b.ideal);

    if (sum->is_inexact) {
        agreement->n_inexact++;
    } else if (difference < 0.01) {
        agreement->n_equal++;
    } else {
        agreement->n_different++;
        printf("%s\n", (const char *)place);
        print_figures("modelled", a);
        print_figures("emulated", b);
    }
}

static void compare_kernel(struct ccl_trace_model *model, const struct ccl_emu_profile *profile,
                           struct agreement *agreement)
{
    struct ccl_traced_kernel *kernel = ccl_traced_kernel_new(model, profile);
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    if (profile->status != CCL_EMU_FINISHED || !kernel->modelled) {
        printf("%s: %s\n", profile->entry, profile->reason ? profile->reason : "it was not analyzed");
        agreement->n_different++;
    } else if (!kernel->facts.launches->len) { /* its block's shape is known only at run time */
        agreement->n_inexact += kernel->modelled->traffic->len;
        agreement->n_kernels++;
    } else {
        add_counters(sums, model, kernel);
        add_launches(sums, kernel);
        g_hash_table_foreach(sums, judge, agreement);
        agreement->n_kernels++;
    }
    ccl_traced_kernel_free(kernel);
}

static struct ccl_emu_results *emulate(const char *path)
{
    struct ccl_trace_job job = {.nvcc = CCL_NVCC,
                                .sources = (const char *const[]){path, NULL},
                                .flags = (const char *const[]){"-G", NULL}};
    struct ccl_trace_outcome outcome;
    g_autoptr(GError) error = NULL;

    if (!ccl_trace_run(&job, &outcome, &error) || outcome.exit_status || !outcome.results)
        g_error("%s: %s", path, error ? error->message : "the program failed");
    return outcome.results;
}

struct agreement compare_with_emulator(const char *path)
{
    struct ccl_emu_results *results = emulate(path);
    struct ccl_inputs *inputs = ccl_inputs_new((char *[]){(char *)path, CCL_SOURCE_DIR "/corpus", NULL});
    struct ccl_options options = {.hints = ccl_hints_new()};
    struct ccl_toolkit toolkit = ccl_toolkit_find();
    struct ccl_lint_task task = {.options = &options,
                                 .inputs = inputs,
                                 .toolkit = &toolkit,
                                 .file = inputs->files->pdata[0],
                                 .flags = ccl_flags_new()};
    struct ccl_trace_model *model = ccl_trace_model_new(inputs);
    struct agreement agreement = {0};

    ccl_trace_model_add(model, &task);
    for (unsigned i = 0; i < results->profiles->len; i++)
        compare_kernel(model, &g_array_index(results->profiles, struct ccl_emu_profile, i), &agreement);
    printf("%u kernels: %u sums are equal, %u differ, and %u are not exact\n", agreement.n_kernels,
           agreement.n_equal, agreement.n_different, agreement.n_inexact);
    ccl_trace_model_free(model);
    ccl_flags_free(task.flags);
    ccl_toolkit_clear(&toolkit);
    ccl_hints_clear(&options.hints);
    ccl_inputs_free(inputs);
    ccl_emu_results_free(results);
    return agreement;
}
