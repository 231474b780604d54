/* One multiprocessor, cycle by cycle, leaping over those in which nothing can issue. A warp issues in order,
 * once its operands are there. Every wait on a tape follows its signals in the emulator's own order, so a
 * replay cannot deadlock. */
#include "verifier/emulator/timing/hierarchy.h"

#define NEVER UINT64_MAX
#define ROUND_SHIFT ((UINT64_C(1) << 52) + 1) /* in lines: past all addresses */

enum { N_GROUPS = 16 };

struct event {
    uint32_t n_missing; /* signals */
    uint64_t time;
};

/* A place for one block. */
struct seat {
    const struct tape *tape;
    uint64_t shift;
    struct event *events;
    uint64_t *registers; /* when each is written, warp by warp */
    uint32_t n_live;
};

struct player {
    struct seat *seat;
    const struct step *step, *end;
    uint64_t *registers;
    uint64_t ready; /* NEVER once it has ended */
    const struct event *awaited;
    uint64_t age; /* the lower, the older */
    uint64_t copies_landed, groups_landed[N_GROUPS];
    uint32_t n_groups;
};

struct slot {
    uint64_t free;
    const struct player *latest;
};

struct replay {
    const struct ccl_timing_setup *setup;
    enum ccl_scheduler scheduler;
    const GPtrArray *tapes;
    uint32_t n_blocks, n_started, n_warps; /* the last is of a block */
    struct seat *seats;
    struct player *players; /* seat by seat; number i belongs to slot i % n_issue_slots */
    uint32_t n_players;
    struct hierarchy hierarchy;
    uint64_t now, end, n_issued;
};

static bool is_access(const struct step *step)
{
    return step->listed->action >= ACTION_LOAD && step->listed->action <= ACTION_COPY;
}

static uint64_t operands_ready(const struct player *player)
{
    const struct listed *listed = player->step->listed;
    const uint64_t *registers = player->registers + player->step->first_register;
    uint64_t time = registers[register_of(&listed->in->guard)];

    for (unsigned i = listed->n_results; i < listed->n_operands; i++)
        time = MAX(time, registers[register_of(&listed->in->operands[i])]);
    return time;
}

static void seat_next_block(struct replay *replay, struct seat *seat, uint64_t time)
{
    uint32_t number = replay->n_started++;
    const struct tape *tape = replay->tapes->pdata[number % replay->tapes->len];

    g_free(seat->events);
    g_free(seat->registers);
    *seat = (struct seat){tape, number / replay->tapes->len * ROUND_SHIFT,
                          g_new0(struct event, tape->n_events + 1),
                          g_new0(uint64_t, (size_t)tape->n_registers * replay->n_warps), replay->n_warps};
    for (uint32_t w = 0; w < replay->n_warps; w++) {
        const GArray *steps = tape->warps->pdata[w];
        const struct step *first = (const struct step *)steps->data;

        replay->players[(seat - replay->seats) * replay->n_warps + w] =
            (struct player){seat,
                            first,
                            first + steps->len,
                            seat->registers + (size_t)w * tape->n_registers,
                            time,
                            .age = (uint64_t)number * replay->n_warps + w};
        for (uint32_t i = 0; i < steps->len; i++)
            seat->events[first[i].signals].n_missing++;
    }
}

/* Return the time before which the warp cannot go on. */
static uint64_t track_copies(struct player *player, const struct step *step, uint64_t done)
{
    enum action action = step->listed->action;

    if (action == ACTION_COPY)
        player->copies_landed = MAX(player->copies_landed, done);
    if (action == ACTION_COMMIT)
        player->groups_landed[player->n_groups++ % N_GROUPS] = player->copies_landed;
    if (action != ACTION_AWAIT_COPIES)
        return 0;
    if (!step->listed->n_operands)
        return player->copies_landed;
    return step->n_passes < MIN(player->n_groups, N_GROUPS)
               ? player->groups_landed[(player->n_groups - 1 - step->n_passes) % N_GROUPS]
               : 0;
}

static void synchronize(struct player *player, const struct step *step, uint64_t done)
{
    struct event *events = player->seat->events, *signalled = &events[step->signals];

    signalled->n_missing--;
    signalled->time =
        MAX(signalled->time,
            step->listed->action == ACTION_SIGNAL_COPIES ? MAX(done, player->copies_landed) : done);
    player->awaited = step->awaits ? &events[step->awaits] : NULL;
}

static void write_results(struct player *player, const struct step *step, uint64_t done)
{
    uint64_t *registers = player->registers + step->first_register;

    for (unsigned i = 0; i < step->listed->n_results; i++) {
        uint32_t result = register_of(&step->listed->in->operands[i]);

        registers[result] = result ? MAX(registers[result], done) : 0;
    }
}

static void issue(struct replay *replay, struct slot *slot, struct player *player)
{
    const struct step *step = player->step++;
    struct seat *seat = player->seat;
    uint64_t done = is_access(step) ? ccl_hierarchy_access(&replay->hierarchy, step, seat->tape->requests,
                                                           seat->shift, replay->now)
                                    : replay->now + step->listed->latency;
    uint64_t copies_ready = track_copies(player, step, done);

    *slot = (struct slot){replay->now + step->listed->issue_cycles, player};
    replay->n_issued++;
    replay->end = MAX(replay->end, slot->free);
    write_results(player, step, done);
    synchronize(player, step, done);
    player->ready = player->step < player->end ? operands_ready(player) : NEVER;
    player->ready = MAX(player->ready, copies_ready);
    if (player->ready == NEVER && --seat->n_live == 0 && replay->n_started < replay->n_blocks)
        seat_next_block(replay, seat, slot->free);
}

static uint64_t ready_time(const struct replay *replay, const struct player *player)
{
    uint64_t time = player->ready;

    if (player->awaited)
        time = player->awaited->n_missing ? NEVER : MAX(time, player->awaited->time);
    return time != NEVER && is_access(player->step) ? MAX(time, replay->hierarchy.pipe_free) : time;
}

/* Greedy-then-oldest stays with a warp until it stalls. Earliest-load-first does so only among the warps that
 * are nearest to their next load. */
static bool goes_before(const struct replay *replay, const struct slot *slot, const struct player *a,
                        const struct player *b)
{
    int lead = b->step->listed->load_distance - a->step->listed->load_distance;

    if (replay->scheduler == CCL_EARLIEST_LOAD_FIRST && lead)
        return lead > 0;
    return a == slot->latest || (b != slot->latest && a->age < b->age);
}

/* Issue what the slot can now, and return the earliest time at which it might issue more. */
static uint64_t serve(struct replay *replay, struct slot *slot, uint32_t first)
{
    while (slot->free <= replay->now) {
        struct player *chosen = NULL;
        uint64_t next = NEVER;

        for (uint32_t i = first; i < replay->n_players; i += replay->setup->n_issue_slots) {
            uint64_t time = ready_time(replay, &replay->players[i]);

            next = MIN(next, time);
            if (time <= replay->now && (!chosen || goes_before(replay, slot, &replay->players[i], chosen)))
                chosen = &replay->players[i];
        }
        if (!chosen)
            return next;
        issue(replay, slot, chosen);
    }
    return slot->free;
}

/* The slots take turns at being first for the pipe to memory. What one issues may wake the warps of another,
 * so the cycle after an issue is never leapt over. */
static void run(struct replay *replay)
{
    uint32_t n_slots = replay->setup->n_issue_slots, turn = 0;
    g_autofree struct slot *slots = g_new0(struct slot, n_slots);

    for (uint64_t next = 0; next != NEVER;) {
        uint32_t first = turn;

        replay->now = next;
        next = NEVER;
        for (uint32_t i = 0; i < n_slots; i++) {
            uint32_t s = (first + i) % n_slots;
            uint64_t n_issued = replay->n_issued, pipe_free = replay->hierarchy.pipe_free,
                     time = serve(replay, &slots[s], s);

            next = MIN(next, replay->n_issued > n_issued ? replay->now + 1 : time);
            turn = replay->hierarchy.pipe_free > pipe_free ? s + 1 : turn;
        }
    }
}

struct ccl_timing_outcome ccl_tapes_replay(const GPtrArray *tapes, uint32_t n_blocks,
                                           const struct ccl_timing_setup *setup, enum ccl_scheduler scheduler)
{
    uint32_t n_seats = MIN(n_blocks, setup->n_resident_blocks),
             n_warps = ((const struct tape *)tapes->pdata[0])->warps->len;
    g_autofree struct seat *seats = g_new0(struct seat, n_seats);
    g_autofree struct player *players = g_new0(struct player, (size_t)n_seats * n_warps);
    struct replay replay = {
        setup,   scheduler, tapes,   n_blocks,          0,
        n_warps, seats,     players, n_seats * n_warps, .hierarchy = ccl_hierarchy_new(setup)};

    for (uint32_t i = 0; i < n_seats; i++)
        seat_next_block(&replay, &seats[i], 0);
    run(&replay);
    for (uint32_t i = 0; i < n_seats; i++) {
        g_assert(seats[i].n_live == 0);
        g_free(seats[i].events);
        g_free(seats[i].registers);
    }
    ccl_hierarchy_clear(&replay.hierarchy);
    return (struct ccl_timing_outcome){MAX(replay.end, replay.hierarchy.bus_free),
                                       replay.hierarchy.n_load_cycles};
}
