/* The model sees at most two waves of blocks, drawn evenly from the grid, and of each warp only as much as
 * its share of the budget holds. The rest is taken to go at the same rate. */
#include "verifier/emulator/timing/recorder.h"
#include "verifier/emulator/timing/tape.h"

enum { N_WAVES = 2, REQUESTS_PER_STEP = 4, SECTOR_BYTES = LINE_BYTES / SECTORS_PER_LINE };

#define MAX_CYCLES 1e17

struct recorder {
    const struct ccl_timing_setup *setup;
    struct listing listing;
    uint32_t n_warps;    /* of a block */
    uint64_t n_own;      /* blocks that fall to the multiprocessor */
    uint32_t n_replayed; /* of those */
    uint64_t spacing;    /* between recorded blocks */
    uint64_t warp_budget;
    uint64_t n_steps, n_recorded;
    GPtrArray *tapes;

    struct tape *tape;
    uint64_t
        spent[MAX_WARPS]; /* of the budget, of which a step takes as much as REQUESTS_PER_STEP requests */
    const struct warp *warp;
    uint32_t run_pc;
    struct step *run, *step; /* NULL once the warp's budget is spent */
};

static void free_tape(gpointer data)
{
    struct tape *tape = data;

    g_ptr_array_unref(tape->warps);
    g_array_unref(tape->requests);
    g_free(tape);
}

struct recorder *ccl_recorder_new(const struct machine *machine, uint64_t n_blocks_run)
{
    const struct ccl_timing_setup *setup = machine->options->timing;
    struct ccl_xyz grid = machine->launch->grid;
    struct recorder recorder = {
        .setup = setup,
        .listing = ccl_listing_new(machine->module, (const struct function *)machine->launch->entry, setup),
        .n_warps = machine->n_warps,
        .n_own = ((uint64_t)grid.x * grid.y * grid.z - 1) / setup->n_multiprocessors + 1,
        .tapes = g_ptr_array_new_with_free_func(free_tape),
    };

    recorder.n_replayed = MIN(recorder.n_own, (uint64_t)N_WAVES * setup->n_resident_blocks);
    recorder.spacing = MAX(n_blocks_run / recorder.n_replayed, 1);
    recorder.warp_budget =
        REQUESTS_PER_STEP * (uint64_t)MAX(setup->max_steps / recorder.n_replayed / recorder.n_warps, 1);
    return g_memdup2(&recorder, sizeof recorder);
}

void ccl_recorder_free(struct recorder *recorder)
{
    if (!recorder)
        return;
    ccl_listing_clear(&recorder->listing);
    g_ptr_array_unref(recorder->tapes);
    g_free(recorder);
}

/* The middle of each stretch speaks for it, as blocks at the edges are often unlike the rest. */
bool ccl_recorder_begin_block(struct recorder *recorder, uint64_t ordinal)
{
    if (ordinal % recorder->spacing != (recorder->spacing - 1) / 2 ||
        recorder->tapes->len == recorder->n_replayed)
        return false;
    struct tape tape = {.warps = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                        .requests = g_array_new(false, false, sizeof(struct line_request))};

    for (uint32_t i = 0; i < recorder->n_warps; i++) {
        g_ptr_array_add(tape.warps, g_array_new(false, false, sizeof(struct step)));
        recorder->spent[i] = 0;
    }
    g_ptr_array_add(recorder->tapes, recorder->tape = g_memdup2(&tape, sizeof tape));
    return true;
}

void ccl_recorder_begin_run(struct recorder *recorder, const struct warp *warp, uint32_t pc)
{
    GArray *steps = recorder->tape->warps->pdata[warp->index];
    uint32_t n_steps = 1, n_before = steps->len;

    while (!instruction_at(warp->machine->module, pc + n_steps - 1)->ends_run)
        n_steps++;
    recorder->n_steps += n_steps;
    recorder->run = NULL;
    if (recorder->spent[warp->index] >= recorder->warp_budget)
        return;
    recorder->n_recorded += n_steps;
    recorder->spent[warp->index] += (uint64_t)REQUESTS_PER_STEP * n_steps;
    recorder->tape->n_registers = MAX(recorder->tape->n_registers, warp->n_registers);
    recorder->warp = warp;
    recorder->run_pc = pc;
    recorder->run = &g_array_index(g_array_set_size(steps, n_before + n_steps), struct step, n_before);
}

void ccl_recorder_begin_step(struct recorder *recorder, uint32_t pc)
{
    uint32_t place = recorder->listing.places[pc];
    const struct listed *listed = &recorder->listing.lines[place];

    recorder->step = recorder->run ? &recorder->run[place - recorder->run_pc] : NULL;
    if (!recorder->step)
        return;
    *recorder->step = (struct step){.listed = listed,
                                    .first_register = recorder->warp->context->first_register,
                                    .first_request = recorder->tape->requests->len};
    if (listed->action == ACTION_AWAIT_COPIES && listed->n_operands)
        recorder->step->n_passes = MIN(lanes_of(recorder->warp, listed->in->operands)[0], UINT16_MAX);
}

/* Only the latest lines are searched, which for one request are all. */
static void add_sector(struct recorder *recorder, uint64_t address)
{
    GArray *requests = recorder->tape->requests;
    struct line_request wanted = {address / LINE_BYTES, 1u << address % LINE_BYTES / SECTOR_BYTES};
    struct step *step = recorder->step;

    for (unsigned back = 1; back <= MIN(step->n_requests, N_LANES); back++) {
        struct line_request *known = &g_array_index(requests, struct line_request, requests->len - back);

        if (known->line == wanted.line) {
            known->sectors |= wanted.sectors;
            return;
        }
    }
    if (step->n_requests == UINT16_MAX)
        return;
    g_array_append_val(requests, wanted);
    step->n_requests++;
    recorder->spent[recorder->warp->index]++;
}

void ccl_recorder_add_request(struct recorder *recorder, const struct request *request, uint32_t mask,
                              enum ccl_emu_space space, uint32_t cost)
{
    if (!recorder->step)
        return;
    if (space != CCL_EMU_GLOBAL)
        recorder->step->n_passes += cost;
    FOR_EACH_LANE (lane, space == CCL_EMU_GLOBAL ? mask : 0)
        add_sector(recorder, request->addresses[lane]);
}

void ccl_recorder_add_range(struct recorder *recorder, uint64_t address, uint32_t n_bytes)
{
    for (uint64_t at = address - address % SECTOR_BYTES; recorder->step && at < address + n_bytes;
         at += SECTOR_BYTES)
        add_sector(recorder, at);
}

void ccl_recorder_signal(struct recorder *recorder, uint32_t *event)
{
    if (!recorder->step)
        return;
    if (!*event)
        *event = ++recorder->tape->n_events;
    recorder->step->signals = *event;
}

void ccl_recorder_await(struct recorder *recorder, uint32_t event)
{
    if (recorder->step)
        recorder->step->awaits = event;
}

void ccl_recorder_finish(const struct recorder *recorder, struct ccl_timing *total)
{
    double scale = (double)recorder->n_own / recorder->n_replayed * (double)recorder->n_steps /
                   (double)recorder->n_recorded;

    total->n_launches++;
    total->n_extrapolated += scale > 1 || recorder->tapes->len < recorder->n_replayed;
    total->n_warps +=
        (uint64_t)MIN(recorder->n_replayed, recorder->setup->n_resident_blocks) * recorder->n_warps;
    for (int scheduler = 0; scheduler < CCL_N_SCHEDULERS; scheduler++) {
        struct ccl_timing_outcome outcome =
            ccl_tapes_replay(recorder->tapes, recorder->n_replayed, recorder->setup, scheduler);

        total->under[scheduler].n_cycles += (uint64_t)MIN((double)outcome.n_cycles * scale, MAX_CYCLES);
        total->under[scheduler].n_load_cycles +=
            (uint64_t)MIN((double)outcome.n_load_cycles * scale, MAX_CYCLES);
    }
}
