#include "verifier/emulator/races.h"

static bool happens_before(const struct warp *warp, const struct horizon *horizon, uint64_t old,
                           uint64_t stamp)
{
    const uint32_t *clock = warp->clocks[stamp & STAMP_LANE];

    if (old < horizon->start)
        return old < horizon->earlier || (clock && old >> 32 <= clock[warp->machine->n_threads]);
    return old < horizon->settled || ((old ^ stamp) & STAMP_THREAD) == 0 ||
           (clock && old >> 32 <= clock[old & STAMP_THREAD]);
}

static bool races(const struct warp *warp, const struct horizon *horizon, uint64_t old, uint64_t stamp)
{
    return (old | stamp) & STAMP_WRITES && !(old & stamp & STAMP_STRONG) &&
           !happens_before(warp, horizon, old, stamp);
}

static struct fault_place place_of(const struct request *request, uint64_t stamp, uint64_t old)
{
    uint32_t lane = stamp & STAMP_LANE;
    const struct site *other =
        old ? request->warp->machine->sites->pdata[(uint32_t)old >> STAMP_SITE_SHIFT] : NULL;

    return (struct fault_place){request->warp, lane, request->site, other, request->addresses[lane]};
}

static const char *verb_of(uint64_t stamp)
{
    return !(stamp & STAMP_WRITES) ? "reads" : stamp & STAMP_READS ? "atomically updates" : "writes";
}

static void report_conflict(enum ccl_emu_fault_kind kind, const struct request *request, uint64_t old,
                            uint64_t stamp)
{
    struct fault_place place = place_of(request, stamp, old);

    if (!ccl_fault_is_new(kind, &place))
        return;
    const struct machine *machine = request->warp->machine;
    g_autofree char *what = ccl_describe_address(machine, place.address),
                    *where = ccl_describe_site(place.other);
    struct ccl_xyz other = ccl_block_thread(machine, old & STAMP_THREAD);
    if (kind == CCL_EMU_COPY_IN_FLIGHT)
        ccl_fault_report(kind, &place,
                         "%s %s while the asynchronous copy to it from %s may still be in flight",
                         verb_of(stamp), what, where);
    else
        ccl_fault_report(kind, &place,
                         "%s %s, which thread (%u,%u,%u)%s %s at %s, with nothing to order the two%s",
                         verb_of(stamp), what, other.x, other.y, other.z,
                         old >> 32 < machine->block.start_time ? " of another block" : "", verb_of(old),
                         where, kind == CCL_EMU_SAME_VALUE_RACE ? "; both store the same value" : "");
}

static void report_unwritten(const struct request *request, uint64_t stamp)
{
    struct fault_place place = place_of(request, stamp, 0);

    if (!ccl_fault_is_new(CCL_EMU_UNWRITTEN_SHARED, &place))
        return;
    g_autofree char *what = ccl_describe_address(request->warp->machine, place.address);
    ccl_fault_report(CCL_EMU_UNWRITTEN_SHARED, &place, "%s %s, shared memory that its block has not written",
                     verb_of(stamp), what);
}

static bool stores_what_is_there(const struct request *request, const struct page *page, uint64_t old,
                                 uint64_t stamp)
{
    uint32_t lane = stamp & STAMP_LANE;

    return request->op == CCL_EMU_STORE && !(old & STAMP_READS) &&
           memcmp(page->data + request->addresses[lane] % PAGE_BYTES, request->values[lane],
                  request->n_bytes) == 0;
}

void ccl_race_check(const struct request *request, const struct page *page, struct cell *cell, uint64_t stamp)
{
    const struct warp *warp = request->warp;
    struct horizon horizon = horizon_of(&warp->machine->block, page->region->space);

    if (cell->write & STAMP_IN_FLIGHT)
        report_conflict(CCL_EMU_COPY_IN_FLIGHT, request, cell->write, stamp);
    else if (horizon.is_shared && stamp & STAMP_READS && cell->write < horizon.start)
        report_unwritten(request, stamp);
    else if (races(warp, &horizon, cell->write, stamp)) {
        bool is_same = stores_what_is_there(request, page, cell->write, stamp);
        report_conflict(is_same ? CCL_EMU_SAME_VALUE_RACE : CCL_EMU_RACE, request, cell->write, stamp);
        if (is_same)
            return; /* whoever read back the first store got that value either way */
    }
    for (int i = 0; i < 2; i++)
        if (cell->reads[i] && races(warp, &horizon, cell->reads[i], stamp))
            report_conflict(CCL_EMU_RACE, request, cell->reads[i], stamp);
}
