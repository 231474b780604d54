#include "verifier/emulator/results.h"

#include <string.h>

static void clear_profile(void *profile)
{
    g_array_unref(((struct ccl_emu_profile *)profile)->counters);
}

static void clear_fault(void *fault)
{
    g_free(((struct ccl_emu_fault *)fault)->message);
}

struct ccl_emu_results *ccl_emu_results_new(void)
{
    struct ccl_emu_results *results = g_new(struct ccl_emu_results, 1);

    results->profiles = g_array_new(false, false, sizeof(struct ccl_emu_profile));
    results->faults = g_array_new(false, false, sizeof(struct ccl_emu_fault));
    g_array_set_clear_func(results->profiles, clear_profile);
    g_array_set_clear_func(results->faults, clear_fault);
    return results;
}

void ccl_emu_results_free(struct ccl_emu_results *results)
{
    if (!results)
        return;
    g_array_unref(results->profiles);
    g_array_unref(results->faults);
    g_free(results);
}

struct ccl_emu_profile *ccl_emu_results_profile(struct ccl_emu_results *results, const char *entry,
                                                struct ccl_xyz block)
{
    struct ccl_emu_profile added = {.entry = g_intern_string(entry), .block = block};

    for (unsigned i = 0; i < results->profiles->len; i++) {
        struct ccl_emu_profile *profile = &g_array_index(results->profiles, struct ccl_emu_profile, i);
        if (profile->entry == added.entry && memcmp(&profile->block, &block, sizeof block) == 0)
            return profile;
    }
    added.counters = g_array_new(false, false, sizeof(struct ccl_emu_counter));
    g_array_append_val(results->profiles, added);
    return &g_array_index(results->profiles, struct ccl_emu_profile, results->profiles->len - 1);
}

bool ccl_emu_location_equal(struct ccl_emu_location a, struct ccl_emu_location b)
{
    return a.file == b.file && a.line == b.line && a.column == b.column;
}

static bool is_repeat(const struct ccl_emu_fault *a, const struct ccl_emu_fault *b)
{
    return a->kind == b->kind && a->entry == b->entry && a->buffer == b->buffer &&
           ((ccl_emu_location_equal(a->location, b->location) &&
             ccl_emu_location_equal(a->other, b->other)) ||
            (ccl_emu_location_equal(a->location, b->other) && ccl_emu_location_equal(a->other, b->location)));
}

void ccl_emu_results_add_fault(struct ccl_emu_results *results, struct ccl_emu_fault fault)
{
    for (unsigned i = 0; i < results->faults->len; i++)
        if (is_repeat(&g_array_index(results->faults, struct ccl_emu_fault, i), &fault)) {
            g_free(fault.message);
            return;
        }
    g_array_append_val(results->faults, fault);
}

const struct ccl_emu_fault *ccl_emu_results_first_error(const struct ccl_emu_results *results)
{
    for (unsigned i = 0; i < results->faults->len; i++)
        if (g_array_index(results->faults, struct ccl_emu_fault, i).kind != CCL_EMU_SAME_VALUE_RACE)
            return &g_array_index(results->faults, struct ccl_emu_fault, i);
    return NULL;
}

void ccl_emu_counter_add(struct ccl_emu_counter *total, const struct ccl_emu_counter *part)
{
    total->n_requests += part->n_requests;
    total->n_lanes += part->n_lanes;
    total->n_sectors += part->n_sectors;
    total->n_sectors_ideal += part->n_sectors_ideal;
    total->n_wavefronts += part->n_wavefronts;
    total->n_wavefronts_ideal += part->n_wavefronts_ideal;
    total->n_addresses += part->n_addresses;
    total->footprint_bytes += part->footprint_bytes;
    total->footprint_bytes_used += part->footprint_bytes_used;
    if (part->stride_bytes == total->stride_bytes)
        total->n_requests_at_stride += part->n_requests_at_stride;
    else if (part->n_requests_at_stride > total->n_requests_at_stride) {
        total->stride_bytes = part->stride_bytes;
        total->n_requests_at_stride = part->n_requests_at_stride;
    }
    if (part->example_cost > total->example_cost) {
        total->example_cost = part->example_cost;
        total->example_mask = part->example_mask;
        memcpy(total->example_offsets, part->example_offsets, sizeof total->example_offsets);
    }
}

void ccl_emu_profile_add_counter(struct ccl_emu_profile *profile, const struct ccl_emu_counter *counter)
{
    for (unsigned i = 0; i < profile->counters->len; i++) {
        struct ccl_emu_counter *total = &g_array_index(profile->counters, struct ccl_emu_counter, i);
        if (total->instruction == counter->instruction && total->buffer == counter->buffer &&
            total->space == counter->space && total->op == counter->op &&
            total->width_bytes == counter->width_bytes &&
            memcmp(&total->chain, &counter->chain, sizeof total->chain) == 0) {
            ccl_emu_counter_add(total, counter);
            return;
        }
    }
    g_array_append_vals(profile->counters, counter, 1);
}

bool ccl_emu_counter_is_dense(const struct ccl_emu_counter *counter)
{
    return 4 * counter->footprint_bytes_used >= 3 * counter->footprint_bytes;
}

const char *ccl_emu_fault_kind_name(enum ccl_emu_fault_kind kind)
{
    static const char *const names[CCL_EMU_N_FAULT_KINDS] = {
        "race",       "same-value-race",  "deadlock",       "barrier-misuse", "out-of-bounds",
        "misaligned", "unwritten-shared", "copy-in-flight", "launch-limit",   "trap"};

    return names[kind];
}

const char *ccl_emu_status_name(enum ccl_emu_status status)
{
    static const char *const names[CCL_EMU_N_STATUSES] = {"finished", "stopped", "refused", "unsupported",
                                                          "out-of-steps"};

    return names[status];
}
