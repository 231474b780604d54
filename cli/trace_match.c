/* Which access in the source an instruction came from. Line information gives only the statement, so among
 * its accesses the buffer decides, and then whose modelled cost is nearest to the measured one. */
#include <math.h>
#include "cli/trace_model.h"

/* Doubts, on the scale of the logarithm of a ratio of costs. */
#define UNDECIDED_COST 0.3
#define UNSEEN_ARRAY 0.5
#define OTHER_COLUMNS 1.0
#define OTHER_CALL 4.0
#define OTHER_ARRAY 8.0
#define NO_LINE 16.0
/* Of equally likely accesses, such as a stencil's, take the one with the fewest requests so far. */
#define TIE_BREAK 1e-3

struct matcher {
    const struct ccl_traced_kernel *kernel;
    GHashTable *buffers; /* the names that the run used */
    uint64_t *n_requests, n_requests_in_all;
};

struct instruction {
    const struct ccl_emu_counter *counter;
    const char *buffer;
    struct ccl_span frames[CCL_EMU_MAX_CHAIN];
};

/* "p" for "p.rows[2]". */
static char *root_of(const char *array)
{
    return g_strndup(array, strcspn(array, ".[-"));
}

/* An array that the run never names may be another name for this buffer, as when one is passed twice. */
static double array_doubt(const struct matcher *matcher, const struct instruction *instruction,
                          const struct ccl_access *access)
{
    g_autofree char *root = root_of(access->array);

    if (g_str_equal(root, instruction->buffer) && access->space == ccl_counter_space(instruction->counter))
        return 0;
    return g_hash_table_contains(matcher->buffers, root) ? OTHER_ARRAY : UNSEEN_ARRAY;
}

static bool passes_through(const struct instruction *instruction, struct ccl_span span)
{
    for (size_t i = 0; i < instruction->counter->chain.n_frames; i++)
        if (ccl_trace_span_meets(instruction->frames[i], span))
            return true;
    return false;
}

static double place_doubt(const struct matcher *matcher, const struct instruction *instruction,
                          const struct ccl_access *access)
{
    struct ccl_span span = ccl_access_reported_span(access, matcher->kernel->written);
    struct ccl_span statement = instruction->frames[0];
    double doubt = span.end > statement.begin && span.begin <= statement.end ? 0 : OTHER_COLUMNS;

    if (!passes_through(instruction, span))
        return instruction->counter->chain.frames[0].line ? INFINITY : NO_LINE;
    for (const struct ccl_call *call = access->call; call; call = call->caller)
        doubt += passes_through(instruction, call->span) ? 0 : OTHER_CALL;
    return doubt;
}

static double doubt_about(const struct matcher *matcher, const struct instruction *instruction,
                          const struct ccl_traffic *traffic)
{
    const struct ccl_access *access = traffic->access;

    if (access->op != ccl_counter_op(instruction->counter) ||
        (access->space != CCL_SPACE_GLOBAL && access->space != ccl_counter_space(instruction->counter)))
        return INFINITY;
    double place = place_doubt(matcher, instruction, access);
    double array = isinf(place) ? 0 : array_doubt(matcher, instruction, access);

    if (place == NO_LINE && array > 0)
        return INFINITY;
    return place + array +
           (ccl_traffic_is_decided(traffic)
                ? fabs(log(ccl_counter_cost(instruction->counter) / traffic->actual))
                : UNDECIDED_COST);
}

static const struct ccl_traffic *best_match(struct matcher *matcher, const struct instruction *instruction)
{
    const GArray *modelled = matcher->kernel->modelled->traffic;
    double least = INFINITY;
    unsigned best = 0;

    for (unsigned i = 0; i < modelled->len; i++) {
        double doubt = doubt_about(matcher, instruction, &g_array_index(modelled, struct ccl_traffic, i)) +
                       TIE_BREAK * (double)matcher->n_requests[i] / (double)matcher->n_requests_in_all;

        if (doubt < least) {
            least = doubt;
            best = i;
        }
    }
    if (isinf(least))
        return NULL;
    matcher->n_requests[best] += instruction->counter->n_requests;
    return &g_array_index(modelled, struct ccl_traffic, best);
}

static struct instruction instruction_of(struct ccl_trace_model *model,
                                         const struct ccl_traced_kernel *kernel,
                                         const struct ccl_emu_counter *counter)
{
    struct instruction instruction = {.counter = counter,
                                      .buffer = ccl_traced_kernel_buffer_name(kernel, counter->buffer)};

    for (size_t i = 0; i < counter->chain.n_frames; i++)
        instruction.frames[i] = ccl_trace_model_span(model, counter->chain.frames[i]);
    return instruction;
}

GPtrArray *ccl_trace_match(struct ccl_trace_model *model, const struct ccl_traced_kernel *kernel)
{
    const struct ccl_emu_counter *counters = (const void *)kernel->profile->counters->data;
    unsigned n_counters = kernel->profile->counters->len;
    g_autoptr(GHashTable) buffers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree uint64_t *n_requests = g_new0(uint64_t, kernel->modelled ? kernel->modelled->traffic->len : 0);
    struct matcher matcher = {kernel, buffers, n_requests, 0};
    GPtrArray *matches = g_ptr_array_new();

    for (unsigned i = 0; i < n_counters; i++) {
        g_hash_table_add(buffers, (gpointer)ccl_traced_kernel_buffer_name(kernel, counters[i].buffer));
        matcher.n_requests_in_all += counters[i].n_requests;
    }
    for (unsigned i = 0; i < n_counters; i++) {
        struct instruction instruction = instruction_of(model, kernel, &counters[i]);

        g_ptr_array_add(matches, kernel->modelled ? (gpointer)best_match(&matcher, &instruction) : NULL);
    }
    return matches;
}
