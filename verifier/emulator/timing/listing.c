#include "verifier/emulator/timing/listing.h"

/* How far an instruction may move up. Registers set such a limit for ptxas. */
enum { WINDOW = 96 };

enum area { AREA_GLOBAL, AREA_SHARED, AREA_LOCAL, N_AREAS };

/* When an instruction could start if issue were free. Sorting by that keeps every dependence. */
struct start {
    uint64_t time;
    uint32_t pc;
};

struct history {
    uint64_t written, used; /* when the latest value is there, and the latest start that touches it */
};

/* Times go on from one basic block to the next, so nothing has to be cleared. */
struct scheduler {
    const struct ccl_timing_setup *setup;
    struct history *registers, areas[N_AREAS];
    uint64_t floor, latest, block_start;
};

static bool may_touch(const struct listed *line, enum area area)
{
    static const enum space spaces[N_AREAS] = {SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL};
    enum space space = line->in->modifiers[MOD_SPACE];

    return line->action != ACTION_COMPUTE && !line->in->is_read_only &&
           (space == SPACE_GENERIC || space == spaces[area]);
}

static bool is_global_load(const struct listed *line)
{
    return line->action == ACTION_COPY ||
           (line->action == ACTION_LOAD && line->in->modifiers[MOD_SPACE] <= SPACE_GLOBAL);
}

/* A move of a value from another block may wait for a prefetch, and would hold up all that it had passed. */
static bool keeps_its_place(const struct scheduler *scheduler, const struct listed *line)
{
    return line->action >= ACTION_COPY ||
           (line->is_move &&
            scheduler->registers[register_of(&line->in->operands[1])].written < scheduler->block_start);
}

static uint64_t earliest_start(const struct scheduler *scheduler, const struct listed *line)
{
    uint64_t time = keeps_its_place(scheduler, line) ? scheduler->latest : scheduler->floor;

    time = MAX(time, scheduler->registers[register_of(&line->in->guard)].written);
    for (unsigned i = 0; i < line->n_operands; i++) {
        const struct history *history = &scheduler->registers[register_of(&line->in->operands[i])];

        time = MAX(time, i < line->n_results ? history->used : history->written);
    }
    for (int area = 0; area < N_AREAS; area++)
        if (may_touch(line, area))
            time = MAX(time, line->action == ACTION_LOAD ? scheduler->areas[area].written
                                                         : scheduler->areas[area].used);
    return time;
}

static void touch(struct history *history, uint64_t time, bool writes, uint64_t latency)
{
    history->used = MAX(history->used, time);
    if (writes)
        history->written = time + latency;
}

static void note_start(struct scheduler *scheduler, const struct listed *line, uint64_t time)
{
    uint64_t latency = is_global_load(line)          ? scheduler->setup->memory_cycles
                       : line->action == ACTION_LOAD ? scheduler->setup->l1_cycles
                                                     : line->latency;

    touch(&scheduler->registers[register_of(&line->in->guard)], time, false, 0);
    for (unsigned i = 0; i < line->n_operands; i++)
        touch(&scheduler->registers[register_of(&line->in->operands[i])], time, i < line->n_results, latency);
    scheduler->registers[0] = (struct history){0};
    for (int area = 0; area < N_AREAS; area++)
        if (may_touch(line, area))
            touch(&scheduler->areas[area], time, line->action != ACTION_LOAD, 0);
    scheduler->latest = MAX(scheduler->latest, time);
    if (line->action >= ACTION_COPY)
        scheduler->floor = time;
}

static int earliest_first(const void *left, const void *right)
{
    const struct start *a = left, *b = right;

    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : (a->pc > b->pc) - (a->pc < b->pc);
}

static void list_function(struct listing *listing, const struct ccl_ptx_module *module,
                          const struct function *function, const struct ccl_timing_setup *setup)
{
    uint32_t first = function->first, n_lines = function->end - first;
    g_autofree struct history *registers = g_new0(struct history, function->n_registers + 1);
    g_autofree struct start *starts = g_new(struct start, n_lines);
    g_autofree struct listed *lines = g_new(struct listed, n_lines);
    struct scheduler scheduler = {.setup = setup, .registers = registers};

    for (uint32_t i = 0; i < n_lines; i++) {
        lines[i] = ccl_listed_describe(instruction_at(module, first + i), setup);
        scheduler.floor = MAX(scheduler.floor, i < WINDOW ? 0 : starts[i - WINDOW].time);
        starts[i] = (struct start){earliest_start(&scheduler, &lines[i]), first + i};
        note_start(&scheduler, &lines[i], starts[i].time);
        if (lines[i].in->ends_run) /* what a block loads must not reorder the next */
            scheduler.block_start = scheduler.floor = scheduler.latest += setup->memory_cycles + UINT16_MAX;
    }
    qsort(starts, n_lines, sizeof *starts, earliest_first);
    for (uint32_t i = 0; i < n_lines; i++) {
        listing->lines[first + i] = lines[starts[i].pc - first];
        listing->places[starts[i].pc] = first + i;
    }
}

static unsigned load_distance_at(const struct listed *lines, uint32_t place)
{
    const struct instruction *in = lines[place].in;
    bool falls_through = in->flow < FLOW_BRANCH || in->flow == FLOW_CASE || in->is_guarded;
    unsigned next = falls_through ? lines[place + 1].load_distance : NO_LOAD_AHEAD;

    if (in->flow == FLOW_BRANCH || in->flow == FLOW_CASE)
        next = MIN(next, lines[in->target].load_distance);
    return is_global_load(&lines[place]) ? 0 : MIN(next + (lines[place].issue_cycles > 0), NO_LOAD_AHEAD);
}

/* Each pass carries distances round one more backward branch. */
static void measure_distances(struct listed *lines, const struct function *function)
{
    for (bool is_changed = true; is_changed;) {
        is_changed = false;
        for (uint32_t place = function->end; place-- > function->first;) {
            unsigned distance = load_distance_at(lines, place);

            is_changed |= distance != lines[place].load_distance;
            lines[place].load_distance = distance;
        }
    }
}

struct listing ccl_listing_new(const struct ccl_ptx_module *module, const struct function *kernel,
                               const struct ccl_timing_setup *setup)
{
    struct listing listing = {g_new0(struct listed, module->code->len), g_new0(uint32_t, module->code->len)};
    g_autoptr(GPtrArray) functions = ccl_module_reachable(module, kernel);

    for (unsigned i = 0; i < functions->len; i++) {
        const struct function *function = functions->pdata[i];

        if (function->end == function->first)
            continue;
        list_function(&listing, module, function, setup);
        measure_distances(listing.lines, function);
    }
    return listing;
}

void ccl_listing_clear(struct listing *listing)
{
    g_free(listing->lines);
    g_free(listing->places);
}
