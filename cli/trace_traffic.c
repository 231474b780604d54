/* The emulator's counters as the facts that rules read. */
#include <inttypes.h>
#include "cli/trace_model.h"

/* A mean this close to the ideal is the work of a ragged edge. */
#define NEGLIGIBLE_EXCESS 0.1

enum ccl_space ccl_counter_space(const struct ccl_emu_counter *counter)
{
    static const enum ccl_space spaces[] = {[CCL_EMU_GLOBAL] = CCL_SPACE_GLOBAL,
                                            [CCL_EMU_SHARED] = CCL_SPACE_SHARED,
                                            [CCL_EMU_CONSTANT] = CCL_SPACE_CONSTANT};

    return spaces[counter->space];
}

enum ccl_access_op ccl_counter_op(const struct ccl_emu_counter *counter)
{
    static const enum ccl_access_op ops[] = {
        [CCL_EMU_LOAD] = CCL_LOAD, [CCL_EMU_STORE] = CCL_STORE, [CCL_EMU_ATOMIC] = CCL_ATOMIC};

    return ops[counter->op];
}

double ccl_counter_cost(const struct ccl_emu_counter *counter)
{
    return (double)(counter->n_sectors + counter->n_wavefronts + counter->n_addresses) /
           (double)counter->n_requests;
}

static double ideal_cost(const struct ccl_emu_counter *counter)
{
    return counter->space == CCL_EMU_CONSTANT
               ? 1
               : (double)(counter->n_sectors_ideal + counter->n_wavefronts_ideal) /
                     (double)counter->n_requests;
}

/* The costliest request stands for the others in telling one kind of waste from another. */
static enum ccl_pattern pattern_of(const struct ccl_traffic *traffic)
{
    const struct ccl_access *access = traffic->access;
    struct ccl_request_cost cost =
        ccl_request_measure(&traffic->example, access->space, access->op, access->n_bytes);

    if (traffic->stride.n_pairs && !ccl_request_step(&traffic->example, 1).n_pairs)
        return CCL_PATTERN_BROADCAST;
    if (traffic->actual - traffic->ideal < NEGLIGIBLE_EXCESS)
        return CCL_PATTERN_COALESCED;
    return cost.actual - cost.if_aligned > cost.if_aligned - cost.ideal ? CCL_PATTERN_MISALIGNED
                                                                        : CCL_PATTERN_STRIDED;
}

/* The model's words hold if it parts the same two lanes; its distance, if that is the measured one. */
static struct ccl_cause cause_of(struct ccl_arena *arena, const struct ccl_traffic *traffic,
                                 const struct ccl_traffic *modelled)
{
    struct ccl_lane_step step = ccl_request_step(&traffic->example, traffic->access->n_bytes + 1);
    bool agrees = modelled && modelled->cause.step.n_pairs && modelled->cause.step.from == step.from &&
                  modelled->cause.step.to == step.to;
    struct ccl_cause cause = agrees ? modelled->cause : (struct ccl_cause){0};

    cause.step = step.n_pairs ? step : ccl_request_step(&traffic->example, 1);
    if (!agrees || modelled->has_assumed_pitch || modelled->cause.step.distance_bytes != step.distance_bytes)
        cause.distance = ccl_arena_printf(arena, "%" PRId64, ABS(cause.step.distance_bytes));
    return cause;
}

static struct ccl_traffic traffic_of(struct ccl_arena *arena, const struct ccl_emu_counter *counter,
                                     const struct ccl_access *access, const struct ccl_traffic *modelled)
{
    struct ccl_traffic traffic = {.access = access,
                                  .certainty = CCL_CERTAINTY_MEASURED,
                                  .actual = ccl_counter_cost(counter),
                                  .ideal = ideal_cost(counter),
                                  .n_requests = (double)counter->n_requests,
                                  .n_lanes = (double)counter->n_lanes / (double)counter->n_requests,
                                  .example.lanes = counter->example_mask,
                                  .is_dense = ccl_emu_counter_is_dense(counter)};

    memcpy(traffic.example.addresses, counter->example_offsets, sizeof traffic.example.addresses);
    traffic.stride = ccl_request_step(&traffic.example, 0);
    traffic.pattern = pattern_of(&traffic);
    traffic.cause = cause_of(arena, &traffic, modelled);
    if (modelled && modelled->stride.distance_bytes == traffic.stride.distance_bytes)
        traffic.n_used_bytes = modelled->n_used_bytes;
    return traffic;
}

/* An access that the model lacks stands at its statement, in the innermost file that is the user's. */
static struct ccl_access stand_in(struct ccl_trace_model *model, const struct ccl_traced_kernel *kernel,
                                  const struct ccl_emu_counter *counter)
{
    struct ccl_expr *place = CCL_NEW(model->arena, struct ccl_expr);

    *place = (struct ccl_expr){.kind = CCL_EXPR_VARIABLE, .type = &ccl_type_int};
    for (size_t i = 0; i < counter->chain.n_frames && !ccl_trace_span_is_reported(place->span); i++)
        place->span = ccl_trace_model_span(model, counter->chain.frames[i]);
    if (!ccl_trace_span_is_reported(place->span))
        place->span = ccl_trace_model_span(model, kernel->profile->location);
    return (struct ccl_access){.span = place->span,
                               .place = place,
                               .op = ccl_counter_op(counter),
                               .array = ccl_traced_kernel_buffer_name(kernel, counter->buffer),
                               .type = place->type,
                               .address = ccl_value_number(model->pool, 0)};
}

static void add_traffic(struct ccl_trace_model *model, struct ccl_traced_kernel *kernel,
                        const struct ccl_emu_counter *counter, const struct ccl_traffic *modelled)
{
    struct ccl_access *access = CCL_NEW(model->arena, struct ccl_access);

    *access = modelled ? *modelled->access : stand_in(model, kernel, counter);
    if (!modelled && !ccl_trace_span_is_reported(access->span))
        return; /* a library's own business */
    access->space = ccl_counter_space(counter);
    access->n_bytes = (int)counter->width_bytes;
    access->obstacle = NULL;
    struct ccl_traffic traffic = traffic_of(model->arena, counter, access, modelled);

    traffic.instance = kernel->instance;
    g_array_append_val(kernel->facts.traffic, traffic);
    g_array_append_vals(kernel->counters, counter, 1);
}

struct total {
    struct ccl_emu_counter counter;
    const struct ccl_traffic *modelled;
};

/* Without a model, one statement's instructions count as one access if their lanes are equally far apart. */
static bool belongs_to(const struct total *total, const struct ccl_emu_counter *counter,
                       const struct ccl_traffic *modelled)
{
    const struct ccl_emu_counter *first = &total->counter;

    return total->modelled == modelled && first->space == counter->space &&
           first->width_bytes == counter->width_bytes &&
           (modelled || (first->op == counter->op && first->buffer == counter->buffer &&
                         first->stride_bytes == counter->stride_bytes &&
                         memcmp(&first->chain, &counter->chain, sizeof first->chain) == 0));
}

static void add_to_totals(GArray *totals, const struct ccl_emu_counter *counter,
                          const struct ccl_traffic *modelled)
{
    for (unsigned i = 0; i < totals->len; i++)
        if (belongs_to(&g_array_index(totals, struct total, i), counter, modelled)) {
            ccl_emu_counter_add(&g_array_index(totals, struct total, i).counter, counter);
            return;
        }
    g_array_append_vals(totals, &(struct total){*counter, modelled}, 1);
}

/* Where the model cannot say how much of each stride a thread uses, as behind an index array, the costliest
 * requests of the kernel's other instructions do. */
static int count_used_bytes(const GArray *counters, const struct ccl_emu_counter *own, int64_t stride_bytes)
{
    int lane = __builtin_ctz(own->example_mask), last = 31 - __builtin_clz(own->example_mask);
    uint64_t used = 0;

    for (unsigned i = 0; i < counters->len; i++) {
        const struct ccl_emu_counter *other = &g_array_index(counters, struct ccl_emu_counter, i);
        int64_t shift = other->example_offsets[lane] - own->example_offsets[lane];

        if (other->buffer != own->buffer || other->op != own->op || ABS(shift) >= stride_bytes ||
            other->example_offsets[last] - own->example_offsets[last] != shift)
            continue;
        for (uint32_t byte = 0; byte < other->width_bytes; byte++)
            used |= UINT64_C(1) << ccl_floor_mod(shift + byte, stride_bytes);
    }
    return __builtin_popcountll(used);
}

static void note_neighbours(struct ccl_traced_kernel *kernel)
{
    for (unsigned i = 0; i < kernel->counters->len; i++) {
        struct ccl_traffic *traffic = &g_array_index(kernel->facts.traffic, struct ccl_traffic, i);
        int64_t stride_bytes = ABS(traffic->stride.distance_bytes);
        bool is_typical = 2 * traffic->stride.n_pairs >= __builtin_popcount(traffic->example.lanes);

        if (!traffic->n_used_bytes && is_typical && stride_bytes > traffic->access->n_bytes &&
            stride_bytes <= CCL_MAX_INTERLEAVED_BYTES)
            traffic->n_used_bytes =
                count_used_bytes(kernel->profile->counters,
                                 &g_array_index(kernel->counters, struct ccl_emu_counter, i), stride_bytes);
    }
}

void ccl_trace_measure(struct ccl_trace_model *model, struct ccl_traced_kernel *kernel)
{
    g_autoptr(GPtrArray) matches = ccl_trace_match(model, kernel);
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(struct total));

    for (unsigned i = 0; i < matches->len; i++)
        add_to_totals(totals, &g_array_index(kernel->profile->counters, struct ccl_emu_counter, i),
                      matches->pdata[i]);
    for (unsigned i = 0; i < totals->len; i++)
        add_traffic(model, kernel, &g_array_index(totals, struct total, i).counter,
                    g_array_index(totals, struct total, i).modelled);
    note_neighbours(kernel);
}
