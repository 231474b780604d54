/* Private: the race detector. Each access leaves a stamp in the cells that it covers, and is compared with
 * the stamps already there. Lanes are separate threads: being in one warp orders nothing. */
#ifndef CCL_VERIFIER_EMULATOR_RACES_H
#define CCL_VERIFIER_EMULATOR_RACES_H
#include "verifier/emulator/request.h"

/* A stamp, from the top: time (32 bits), site, four flags, thread (10 bits). 0 means no access. */
enum {
    STAMP_LANE = N_LANES - 1,
    STAMP_THREAD = (1 << 10) - 1,
    STAMP_READS = 1 << 10,
    STAMP_WRITES = 1 << 11,
    STAMP_STRONG = 1 << 12,    /* atomic, or a flag: two of these never race */
    STAMP_IN_FLIGHT = 1 << 13, /* its time is the greatest, so that no barrier settles it */
    STAMP_SITE_SHIFT = 14
};

/* Bounds on stamps, by which most comparisons are settled without looking at a clock. */
struct horizon {
    uint64_t earlier; /* stamps below it are from earlier blocks and need no check */
    uint64_t start;   /* stamps below it are from earlier blocks */
    uint64_t settled; /* stamps from "start" to below it precede the latest whole-block barrier */
    bool is_shared;   /* so what earlier blocks did is forgotten */
};

/* The slow path: check one cell that the lane of "stamp" is about to access, and report what is wrong. */
void ccl_race_check(const struct request *request, const struct page *page, struct cell *cell,
                    uint64_t stamp);

static inline uint64_t stamp_at(uint32_t time)
{
    return (uint64_t)time << 32;
}

/* The stamp of lane 0 of "request". */
static inline uint64_t stamp_of(const struct request *request)
{
    static const uint32_t op_flags[] = {STAMP_READS, STAMP_WRITES, STAMP_READS | STAMP_WRITES};
    uint32_t time = request->flags & STAMP_IN_FLIGHT ? UINT32_MAX : request->warp->machine->now;

    return stamp_at(time) | request->site->id << STAMP_SITE_SHIFT | op_flags[request->op] | request->flags |
           request->warp->index * N_LANES;
}

static inline struct horizon horizon_of(const struct block *block, enum ccl_emu_space space)
{
    bool is_shared = space == CCL_EMU_SHARED;

    return (struct horizon){stamp_at(is_shared ? block->start_time : block->earlier_time + 1),
                            stamp_at(block->start_time), stamp_at(block->settled_time + 1), is_shared};
}

/* Whether "old" is this block's, and either settled or a plain access of the same thread as "stamp". */
static inline bool is_plainly_before(const struct horizon *horizon, uint64_t old, uint64_t stamp)
{
    return old >= horizon->start &&
           (old < horizon->settled ||
            (old & (STAMP_THREAD | STAMP_STRONG | STAMP_IN_FLIGHT)) == (stamp & STAMP_THREAD));
}

/* How far "old" is from the thread of "stamp": 0 if settled or its own, then another lane, warp or block. */
static inline unsigned distance_of(const struct horizon *horizon, uint64_t old, uint64_t stamp)
{
    unsigned difference = (old ^ stamp) & STAMP_THREAD;

    if (old < horizon->settled)
        return old >= horizon->earlier && old < horizon->start ? 3 : 0;
    return (difference > 0) + (difference > STAMP_LANE);
}

/* Keep "old" as the cell's second reader if it is at least as likely to race with a later access. */
static inline void keep_if_distant(const struct horizon *horizon, struct cell *cell, uint64_t old,
                                   uint64_t stamp)
{
    if (distance_of(horizon, old, stamp) >= distance_of(horizon, cell->reads[1], stamp))
        cell->reads[1] = old;
}

/* The same choice for the reader that "stamp" replaces, with the common cases first. */
static inline void note_reader(const struct horizon *horizon, struct cell *cell, uint64_t stamp)
{
    uint64_t last = cell->reads[0], kept = cell->reads[1];

    cell->reads[0] = stamp;
    if (kept - horizon->earlier < horizon->start - horizon->earlier)
        return; /* nothing is more distant than another block */
    if (kept < horizon->settled || (last >= horizon->settled && (last ^ stamp) & STAMP_THREAD & ~STAMP_LANE))
        cell->reads[1] = last;
    else if (!((kept ^ stamp) & STAMP_THREAD & ~STAMP_LANE))
        keep_if_distant(horizon, cell, last, stamp);
}

static inline void record_read(const struct request *request, const struct horizon *horizon,
                               const struct page *page, struct cell *cell, uint64_t stamp)
{
    if (!(cell->write < horizon->earlier && !horizon->is_shared) &&
        !is_plainly_before(horizon, cell->write, stamp))
        ccl_race_check(request, page, cell, stamp);
    note_reader(horizon, cell, stamp);
}

static inline bool is_harmless(const struct horizon *horizon, uint64_t old, uint64_t stamp)
{
    return old < horizon->earlier || is_plainly_before(horizon, old, stamp);
}

/* An atomic that replaces another thread's keeps it among the readers, for a later plain access to meet. */
static inline void record_write(const struct request *request, const struct horizon *horizon,
                                const struct page *page, struct cell *cell, uint64_t stamp)
{
    if (stamp & STAMP_READS || !is_harmless(horizon, cell->write, stamp) ||
        !is_harmless(horizon, cell->reads[0], stamp) || !is_harmless(horizon, cell->reads[1], stamp)) {
        ccl_race_check(request, page, cell, stamp);
        if (cell->write & stamp & STAMP_STRONG)
            keep_if_distant(horizon, cell, cell->write, stamp);
    }
    cell->write = stamp;
}
#endif
