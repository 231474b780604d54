/* Running one block: its warps take turns until all have exited or none can go on. */
#include "verifier/emulator/clocks.h"
#include "verifier/emulator/copies.h"

/* Warps start side by side, as on a GPU. Programs in which several warps repeat one update rely on that to
 * print the expected result, although the race is reported all the same. */
enum { N_OPENING_TURNS = 16 };

struct ccl_xyz ccl_block_thread(const struct machine *machine, uint32_t thread)
{
    struct ccl_xyz size = machine->launch->block;

    return (struct ccl_xyz){thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
}

static void start_warp(struct warp *warp)
{
    struct machine *machine = warp->machine;
    const struct context *context = machine->contexts->pdata[0];
    uint32_t n_lanes = MIN(machine->n_threads - warp->index * N_LANES, N_LANES);

    for (int lane = 0; lane < N_LANES; lane++) {
        warp->specials[SPECIAL_BLOCK].of[lane] = machine->block.index.x;
        warp->specials[SPECIAL_BLOCK + 1].of[lane] = machine->block.index.y;
        warp->specials[SPECIAL_BLOCK + 2].of[lane] = machine->block.index.z;
        warp->fence_times[lane] = 0;
    }
    warp->live = ALL_LANES >> (N_LANES - n_lanes);
    warp->paths[0] = (struct path){warp->live, context->function->first, context};
    warp->n_paths = 1;
    warp->n_joins = 0;
    warp->n_opening_turns = N_OPENING_TURNS;
}

static void shuffle_warps(const struct machine *machine, uint8_t *order)
{
    uint64_t seed = machine->options->warp_order, random = seed + machine->n_steps;

    for (uint32_t i = 0; i < machine->n_warps; i++) {
        random = ccl_seed_mix(random);
        uint32_t other = seed ? random % (i + 1) : i;
        order[i] = order[other];
        order[other] = i;
    }
}

static void report_deadlock(struct machine *machine)
{
    const struct warp *warp = &machine->warps[__builtin_ctz(machine->block.live_warps)];
    const struct barrier *barrier = &machine->block.barriers[warp->barrier_id];
    struct fault_place place = {warp, __builtin_ctz(warp->gathering ? warp->gathering : warp->live),
                                warp->wait_site, NULL, 0};

    if (warp->gathering)
        ccl_fault_report(CCL_EMU_DEADLOCK, &place,
                         "waits for ever for the lanes of mask 0x%08x, some of which never come",
                         warp->arrivals[place.lane].members);
    else
        ccl_fault_report(CCL_EMU_DEADLOCK, &place,
                         "waits for ever at barrier %u, which %d of %u threads reach", warp->barrier_id,
                         __builtin_popcount(barrier->arrived) * N_LANES,
                         barrier->count ? barrier->count : machine->n_threads);
}

static void end_block(struct machine *machine)
{
    struct block *block = &machine->block;

    for (int id = 0; id < N_BARRIERS; id++) {
        ccl_clock_release(block->barriers[id].clock);
        block->barriers[id] = (struct barrier){0};
    }
    for (uint32_t thread = 0; machine->has_copies && thread < machine->n_threads; thread++)
        ccl_copies_abandon(machine, machine->warps[thread / N_LANES].copies[thread % N_LANES]);
    g_hash_table_remove_all(block->mbarriers);
}

void ccl_block_run(struct machine *machine, struct ccl_xyz index)
{
    struct block *block = &machine->block;
    uint8_t order[MAX_WARPS] = {0};

    block->index = index;
    block->live_warps = ALL_LANES >> (MAX_WARPS - machine->n_warps);
    ccl_clocks_start_block(machine);
    for (uint32_t i = 0; i < machine->n_warps; i++)
        start_warp(&machine->warps[i]);
    while (block->live_warps && machine->status == CCL_EMU_FINISHED) {
        uint64_t n_steps_before = machine->n_steps;
        shuffle_warps(machine, order);
        for (uint32_t i = 0; i < machine->n_warps; i++)
            ccl_warp_run(&machine->warps[order[i]]);
        if (machine->n_steps == n_steps_before)
            report_deadlock(machine);
    }
    end_block(machine);
}
