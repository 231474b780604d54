/* Running one warp. Lanes that part at a branch wait for each other at its post-dominator. Among the paths
 * that can run, the one deepest in calls and then earliest in the code goes first, and paths that come to the
 * same place merge, which also reunites lanes after a "break" or an early return. Lanes stop waiting at a
 * join if that is the only way for the warp to go on, so joins shape requests but never cause a deadlock. */
#include "verifier/emulator/timing/recorder.h"

/* How often polling lanes give way to other warps before lanes at a join stop waiting for them. */
enum { PATIENCE_TURNS = 16 };

void ccl_warp_reserve(struct warp *warp, const struct context *context)
{
    uint32_t n_registers = context->first_register + context->function->n_registers;
    uint32_t n_local_bytes = context->first_local_byte +
                             (context->function->frame_bytes / MAX_ACCESS_BYTES + 1) * MAX_ACCESS_BYTES;

    if (n_registers > warp->n_registers) {
        warp->registers = g_renew(struct lanes, warp->registers, n_registers);
        warp->predicates = g_renew(uint32_t, warp->predicates, n_registers);
        memset(warp->registers + warp->n_registers, 0,
               (n_registers - warp->n_registers) * sizeof(struct lanes));
        memset(warp->predicates + warp->n_registers, 0, (n_registers - warp->n_registers) * sizeof(uint32_t));
        warp->n_registers = n_registers;
        warp->context = NULL;
    }
    if (n_local_bytes > warp->n_local_bytes) {
        warp->local = g_realloc_n(warp->local, n_local_bytes, N_LANES);
        memset(local_byte(warp, 0, warp->n_local_bytes), 0,
               (size_t)(n_local_bytes - warp->n_local_bytes) * N_LANES);
        warp->n_local_bytes = n_local_bytes;
    }
}

static void enter_context(struct warp *warp, const struct context *context)
{
    warp->context = context;
    warp->banks[BANK_REGISTER] = warp->registers + context->first_register;
    for (int lane = 0; lane < N_LANES; lane++)
        warp->specials[SPECIAL_FRAME].of[lane] = LOCAL_WINDOW + context->first_local_byte;
}

static bool is_same_place(const struct path *a, const struct path *b)
{
    return a->pc == b->pc && a->context == b->context;
}

static void add_join(struct warp *warp, struct path join)
{
    for (unsigned i = 0; i < warp->n_joins; i++)
        if (is_same_place(&warp->joins[i], &join) && warp->joins[i].mask & join.mask) {
            warp->joins[i].mask |= join.mask;
            return;
        }
    if (warp->n_joins < MAX_JOINS)
        warp->joins[warp->n_joins++] = join;
}

void ccl_warp_divert(struct warp *warp, const struct instruction *in, uint32_t mask, uint32_t pc,
                     const struct context *context)
{
    struct path *path = warp->path;

    if (mask != path->mask) {
        add_join(warp, (struct path){path->mask, in->join, path->context});
        path->mask &= ~mask;
        path = &warp->paths[warp->n_paths++];
    }
    *path = (struct path){mask, pc, context};
}

static void add_path(struct warp *warp, struct path path, uint32_t blocked)
{
    for (unsigned i = 0; path.mask && i < warp->n_paths; i++)
        if (is_same_place(&warp->paths[i], &path) &&
            !(warp->paths[i].mask & blocked) == !(path.mask & blocked)) {
            warp->paths[i].mask |= path.mask;
            return;
        }
    if (path.mask)
        warp->paths[warp->n_paths++] = path;
}

/* Drop exited lanes, part blocked lanes from free ones, and merge what can be merged. */
static void regroup(struct warp *warp, uint32_t blocked)
{
    struct path old[N_LANES];
    unsigned n_old = warp->n_paths;

    memcpy(old, warp->paths, n_old * sizeof *old);
    warp->n_paths = 0;
    for (unsigned i = 0; i < n_old; i++) {
        add_path(warp, (struct path){old[i].mask & warp->live & blocked, old[i].pc, old[i].context}, blocked);
        add_path(warp, (struct path){old[i].mask & warp->live & ~blocked, old[i].pc, old[i].context},
                 blocked);
    }
}

/* Return a join that holds "path" back, dropping those that are complete. */
static struct path *join_holding(struct warp *warp, const struct path *path)
{
    for (unsigned i = warp->n_joins; i-- > 0;) {
        struct path *join = &warp->joins[i];
        bool is_here = is_same_place(join, path) && join->mask & path->mask;
        if (is_here && join->mask & warp->live & ~path->mask)
            return join;
        if (is_here || !(join->mask & warp->live))
            *join = warp->joins[--warp->n_joins];
    }
    return NULL;
}

static struct path *earlier_of(struct path *a, struct path *b)
{
    if (!a || a->context->depth != b->context->depth)
        return a && a->context->depth > b->context->depth ? a : b;
    return a->pc <= b->pc ? a : b;
}

static struct path *choose_among_paths(struct warp *warp, uint32_t blocked)
{
    struct path *ready = NULL, *held = NULL;

    regroup(warp, blocked);
    for (struct path *path = warp->paths; path < warp->paths + warp->n_paths; path++)
        if (path->mask & (blocked | warp->resting))
            continue;
        else if (join_holding(warp, path))
            held = earlier_of(held, path);
        else
            ready = earlier_of(ready, path);
    if (ready || !held || (warp->resting && ++warp->n_idle_turns < PATIENCE_TURNS))
        return ready;
    for (struct path *join; (join = join_holding(warp, held));)
        join->mask &= ~held->mask;
    warp->n_idle_turns = 0;
    return held;
}

static struct path *choose_path(struct warp *warp)
{
    uint32_t blocked = warp->gathering | warp->at_barrier;

    if (warp->n_paths != 1 || warp->paths[0].mask != warp->live || blocked || warp->resting)
        return choose_among_paths(warp, blocked);
    warp->n_joins = warp->n_idle_turns = 0;
    return warp->paths;
}

/* Execute up to the end of a basic block, or to an instruction that may block. It is inlined so that the copy
 * without a recorder pays nothing for it. */
static inline __attribute__((always_inline)) void run_path(struct warp *warp, struct path *path,
                                                           struct recorder *recorder)
{
    struct machine *machine = warp->machine;
    uint32_t first = path->pc, pc = first, active = path->mask;
    const struct instruction *in = instruction_at(machine->module, pc);

    if (recorder)
        ccl_recorder_begin_run(recorder, warp, pc);
    do {
        uint32_t mask = in->is_guarded ? active & predicate_of(warp, &in->guard) : active;
        path->pc = pc + 1;
        if (recorder)
            ccl_recorder_begin_step(recorder, pc);
        if (mask) {
            machine->executed[pc] = true;
            in->run(warp, in, mask);
        }
        pc++;
    } while (!in++->ends_run);
    machine->n_steps += pc - first;
}

void ccl_warp_run(struct warp *warp)
{
    struct machine *machine = warp->machine;

    warp->resting = 0;
    while (machine->status == CCL_EMU_FINISHED && (warp->path = choose_path(warp))) {
        if (warp->context != warp->path->context)
            enter_context(warp, warp->path->context);
        for (int lane = 0; machine->module->reads_clock && lane < N_LANES; lane++)
            warp->specials[SPECIAL_CLOCK].of[lane] = machine->n_steps;
        if (G_UNLIKELY(machine->recording))
            run_path(warp, warp->path, machine->recording);
        else
            run_path(warp, warp->path, NULL);
        if (machine->n_steps > machine->step_limit || machine->now > INT32_MAX)
            ccl_machine_stop(machine, CCL_EMU_OUT_OF_STEPS,
                             "it ran past the step budget, and may be endless");
        if (machine->options->max_pages &&
            g_hash_table_size(machine->memory->pages) > machine->options->max_pages)
            ccl_machine_stop(machine, CCL_EMU_OUT_OF_STEPS, "it touched more memory than its budget");
        if (warp->n_opening_turns > 0 && !warp->resting) {
            warp->n_opening_turns--;
            return;
        }
    }
}
