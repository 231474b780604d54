#include "verifier/emulator/timing/hierarchy.h"

enum { N_WAYS = 8 };

struct cached_line {
    uint64_t line, last_lookup;
    uint64_t arrivals[SECTORS_PER_LINE]; /* 0 for a sector that nobody has asked for */
};

struct hierarchy ccl_hierarchy_new(const struct ccl_timing_setup *setup)
{
    uint32_t n_sets = setup->l1_bytes / LINE_BYTES / N_WAYS;

    return (struct hierarchy){.setup = setup,
                              .arrivals = g_new0(uint64_t, setup->max_requests),
                              .lines = g_new0(struct cached_line, (size_t)n_sets * N_WAYS),
                              .n_sets = n_sets};
}

void ccl_hierarchy_clear(struct hierarchy *hierarchy)
{
    g_free(hierarchy->arrivals);
    g_free(hierarchy->lines);
}

/* Sets are hashed, so that no pitch is special. A line that is absent takes the least recently used way. */
static struct cached_line *look_up(struct hierarchy *hierarchy, uint64_t line)
{
    struct cached_line
        *set = &hierarchy->lines[(line * UINT64_C(0x9e3779b97f4a7c15) >> 32) % hierarchy->n_sets * N_WAYS],
        *way = set;

    for (int i = 1; i < N_WAYS && way->line != line; i++)
        if (set[i].line == line || set[i].last_lookup < way->last_lookup)
            way = &set[i];
    if (way->line != line)
        *way = (struct cached_line){.line = line};
    way->last_lookup = ++hierarchy->n_lookups;
    return way;
}

/* Requests return in order, so the pipe stalls for the oldest when too many are in flight. */
static uint64_t go_to_memory(struct hierarchy *hierarchy, unsigned sectors)
{
    const struct ccl_timing_setup *setup = hierarchy->setup;
    uint64_t *arrival = &hierarchy->arrivals[hierarchy->n_requests++ % setup->max_requests];

    hierarchy->pipe_free = MAX(hierarchy->pipe_free, *arrival);
    hierarchy->bus_free = MAX(hierarchy->bus_free, hierarchy->pipe_free) +
                          (uint64_t)__builtin_popcount(sectors) * setup->sector_cycles;
    return *arrival = hierarchy->bus_free + setup->memory_cycles;
}

/* A sector that is on its way is not asked for again. */
static uint64_t go_through_l1(struct hierarchy *hierarchy, uint64_t line, unsigned sectors)
{
    struct cached_line *cached = look_up(hierarchy, line);
    unsigned missing = 0;
    uint64_t time = 0;

    for (unsigned i = 0; i < SECTORS_PER_LINE; i++)
        missing |= sectors & (unsigned)!cached->arrivals[i] << i;
    uint64_t arrival = missing ? go_to_memory(hierarchy, missing) : 0;

    for (unsigned i = 0; i < SECTORS_PER_LINE; i++) {
        if (missing >> i & 1)
            cached->arrivals[i] = arrival;
        time = MAX(time, sectors >> i & 1 ? cached->arrivals[i] : 0);
    }
    return time;
}

/* Only loads use the L1: stores write through, and atomics and copies go past it. */
uint64_t ccl_hierarchy_access(struct hierarchy *hierarchy, const struct step *step, const GArray *requests,
                              uint64_t shift, uint64_t now)
{
    enum action action = step->listed->action;
    uint64_t time = 0, n_requests_before = hierarchy->n_requests;

    hierarchy->pipe_free = now;
    for (uint32_t i = 0; i < step->n_requests; i++, hierarchy->pipe_free++) {
        struct line_request request = g_array_index(requests, struct line_request, step->first_request + i);
        uint64_t arrival = action == ACTION_LOAD && hierarchy->n_sets
                               ? go_through_l1(hierarchy, request.line + shift, request.sectors)
                               : go_to_memory(hierarchy, request.sectors);

        time = MAX(time, arrival);
    }
    hierarchy->pipe_free = MAX(hierarchy->pipe_free, now + MAX(step->n_passes, 1));
    if (hierarchy->n_requests > n_requests_before && (action == ACTION_LOAD || action == ACTION_COPY))
        hierarchy->n_load_cycles += time - now;
    return MAX(time, hierarchy->pipe_free - 1 + hierarchy->setup->l1_cycles);
}
