#include "verifier/emulator/clocks.h"

/* Addresses that hash alike share a flag, which can hide a race but not invent one. */
struct flag {
    uint32_t *clock;
    uint32_t first_time;
};

void ccl_clock_release(uint32_t *clock)
{
    if (clock)
        g_rc_box_release(clock);
}

uint32_t *ccl_clock_copy(const struct machine *machine, const uint32_t *clock)
{
    size_t n_bytes = (machine->n_threads + 1) * sizeof *clock;

    return clock ? (uint32_t *)g_rc_box_dup(n_bytes, clock) : g_rc_box_alloc0(n_bytes);
}

static void merge(const struct machine *machine, uint32_t *into, const uint32_t *from)
{
    for (uint32_t i = 0, last = machine->n_threads; from && i <= last; i++)
        into[i] = MAX(into[i], from[i]);
}

static uint32_t lanes_holding(const struct warp *warp, uint32_t mask, const uint32_t *clock)
{
    uint32_t holders = 0;

    FOR_EACH_LANE (lane, mask)
        holders |= (uint32_t)(warp->clocks[lane] == clock) << lane;
    return holders;
}

static void publish_until(struct warp *warp, uint32_t mask, uint32_t **clock, uint32_t time)
{
    for (uint32_t rest = mask; rest;) {
        const uint32_t *known = warp->clocks[__builtin_ctz(rest)];
        if (*clock)
            merge(warp->machine, *clock, known);
        else
            *clock = ccl_clock_copy(warp->machine, known);
        rest &= ~lanes_holding(warp, rest, known);
    }
    FOR_EACH_LANE (lane, mask) {
        uint32_t *own = &(*clock)[warp->index * N_LANES + lane];
        *own = MAX(*own, time);
    }
}

void ccl_clock_publish(struct warp *warp, uint32_t mask, uint32_t **clock)
{
    publish_until(warp, mask, clock, warp->machine->now++);
}

void ccl_clock_adopt(struct warp *warp, uint32_t mask, uint32_t *clock)
{
    warp->machine->has_clocks = true;
    FOR_EACH_LANE (lane, mask) {
        ccl_clock_release(warp->clocks[lane]);
        warp->clocks[lane] = g_rc_box_acquire(clock);
    }
}

void ccl_clock_acquire(struct warp *warp, uint32_t mask, const uint32_t *clock)
{
    for (uint32_t rest = clock ? mask : 0; rest;) {
        const uint32_t *known = warp->clocks[__builtin_ctz(rest)];
        uint32_t holders = lanes_holding(warp, rest, known), *merged = ccl_clock_copy(warp->machine, clock);
        merge(warp->machine, merged, known);
        ccl_clock_adopt(warp, holders, merged);
        ccl_clock_release(merged);
        rest &= ~holders;
    }
}

void ccl_clocks_settle_block(struct machine *machine)
{
    for (uint32_t thread = 0; machine->has_clocks && thread < machine->n_threads; thread++) {
        uint32_t **clock = &machine->warps[thread / N_LANES].clocks[thread % N_LANES];
        if (*clock)
            machine->block.earlier_time = MAX(machine->block.earlier_time, (*clock)[machine->n_threads]);
        g_clear_pointer(clock, g_rc_box_release);
    }
    machine->has_clocks = false;
    machine->block.settled_time = machine->now++;
}

void ccl_clocks_start_block(struct machine *machine)
{
    ccl_clocks_settle_block(machine);
    machine->block.start_time = machine->now;
    machine->block.earlier_time = 0;
}

void ccl_clocks_free(struct machine *machine)
{
    ccl_clocks_settle_block(machine);
    for (int i = 0; machine->flags && i < N_FLAGS; i++)
        ccl_clock_release(machine->flags[i].clock);
    g_free(machine->flags);
}

void ccl_clocks_fence(struct warp *warp, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask)
        warp->fence_times[lane] = warp->machine->now;
    warp->machine->now++;
}

void ccl_clocks_write_flag(struct warp *warp, uint32_t lane, uint64_t address, bool is_release)
{
    struct machine *machine = warp->machine;

    if (!is_release && !warp->fence_times[lane])
        return;
    if (!machine->flags)
        machine->flags = g_new0(struct flag, N_FLAGS);
    struct flag *flag = &machine->flags[address % N_FLAGS];
    if (!flag->clock)
        flag->first_time = machine->now;
    publish_until(warp, 1u << lane, &flag->clock, is_release ? machine->now++ : warp->fence_times[lane]);
}

/* Earlier blocks are not told apart: acquiring from one counts as acquiring from all. */
void ccl_clocks_read_flag(struct warp *warp, uint32_t lane, uint64_t address)
{
    struct machine *machine = warp->machine;
    struct flag *flag = machine->flags ? &machine->flags[address % N_FLAGS] : NULL;

    if (!flag || !flag->clock)
        return;
    if (flag->first_time < machine->block.start_time && address >> 32 != SHARED_WINDOW >> 32)
        flag->clock[machine->n_threads] = machine->block.start_time - 1;
    ccl_clock_acquire(warp, 1u << lane, flag->clock);
}
