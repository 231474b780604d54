/* One launch from start to finish: set up, run each block, and hand over what was found. */
#include "verifier/emulator/clocks.h"
#include "verifier/emulator/copies.h"
#include "verifier/emulator/tally.h"
#include "verifier/emulator/timing/recorder.h"

void ccl_machine_stop(struct machine *machine, enum ccl_emu_status status, const char *reason)
{
    if (machine->status != CCL_EMU_FINISHED)
        return;
    machine->status = status;
    machine->reason = g_intern_string(reason);
}

static void set_specials(struct warp *warp, uint32_t lane)
{
    const struct ccl_emu_launch *launch = warp->machine->launch;
    struct ccl_xyz thread = ccl_block_thread(warp->machine, warp->index * N_LANES + lane);
    uint32_t own = 1u << lane, lower = own - 1;
    uint64_t values[N_SPECIALS] = {
        [SPECIAL_THREAD] = thread.x,
        thread.y,
        thread.z,
        [SPECIAL_BLOCK_SIZE] = launch->block.x,
        launch->block.y,
        launch->block.z,
        [SPECIAL_GRID_SIZE] = launch->grid.x,
        launch->grid.y,
        launch->grid.z,
        [SPECIAL_LANE] = lane,
        [SPECIAL_LANES_EQ] = own,
        lower,
        lower | own,
        ~(lower | own),
        ~lower,
        [SPECIAL_WARP] = warp->index,
        [SPECIAL_DYNAMIC_SHARED] = launch->dynamic_shared_bytes,
    };

    for (int special = 0; special < N_SPECIALS; special++)
        warp->specials[special].of[lane] = values[special];
}

static void set_up_warp(struct machine *machine, uint32_t index)
{
    struct warp *warp = &machine->warps[index];

    warp->machine = machine;
    warp->index = index;
    warp->banks[BANK_CONSTANT] = (struct lanes *)machine->module->constants->data;
    warp->banks[BANK_SPECIAL] = warp->specials;
    warp->banks[BANK_VARIABLE] = machine->image->addresses;
    for (uint32_t lane = 0; lane < N_LANES; lane++)
        set_specials(warp, lane);
    ccl_warp_reserve(warp, machine->contexts->pdata[0]);
}

static void set_up_block(struct machine *machine, const struct function *kernel)
{
    const struct ccl_emu_launch *launch = machine->launch;

    for (unsigned i = 0; i < kernel->shared->len; i++) {
        const struct variable *variable = kernel->shared->pdata[i];
        uint64_t n_bytes = variable->public.n_bytes;
        ccl_memory_add_shared(machine->memory, variable, n_bytes ? n_bytes : launch->dynamic_shared_bytes);
    }
    ccl_context_new(machine, NULL, NULL, kernel);
    machine->n_threads = launch->block.x * launch->block.y * launch->block.z;
    machine->n_warps = (machine->n_threads + N_LANES - 1) / N_LANES;
    machine->warps = g_new0(struct warp, machine->n_warps);
    for (uint32_t i = 0; i < machine->n_warps; i++)
        set_up_warp(machine, i);
}

static void run_blocks(struct machine *machine)
{
    const struct ccl_emu_launch *launch = machine->launch;
    const struct ccl_emu_options *options = machine->options;
    struct ccl_xyz grid = launch->grid;
    uint64_t n_blocks =
        launch->n_sampled_blocks ? launch->n_sampled_blocks : (uint64_t)grid.x * grid.y * grid.z;

    machine->recorder = options->timing ? ccl_recorder_new(machine, n_blocks) : NULL;
    for (uint64_t i = 0; i < n_blocks && machine->status == CCL_EMU_FINISHED; i++) {
        machine->recording =
            machine->recorder && ccl_recorder_begin_block(machine->recorder, i) ? machine->recorder : NULL;
        machine->step_limit = options->max_steps ? options->max_steps : CCL_EMU_DEFAULT_MAX_STEPS;
        if (options->max_block_steps)
            machine->step_limit = MIN(machine->step_limit, machine->n_steps + options->max_block_steps);
        ccl_block_run(machine, launch->n_sampled_blocks
                                   ? launch->sampled_blocks[i]
                                   : (struct ccl_xyz){i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y});
        if (options->on_block_done)
            options->on_block_done(options->data, i + 1, n_blocks);
    }
}

static struct machine *new_machine(const struct ccl_emu_image *image, const struct ccl_emu_launch *launch,
                                   const struct ccl_emu_options *options)
{
    struct machine machine = {
        .module = image->module,
        .image = image,
        .launch = launch,
        .options = options,
        .memory = ccl_memory_new(image->device),
        .executed = g_malloc0(image->module->code->len),
        .block.mbarriers = g_hash_table_new_full(NULL, NULL, NULL, ccl_mbarrier_free),
        .contexts = g_ptr_array_new_with_free_func(ccl_context_free),
        .sites = g_ptr_array_new_with_free_func(ccl_site_free),
        .tallies = g_ptr_array_new_with_free_func(ccl_tally_free),
        .reported = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .faults = g_array_new(false, false, sizeof(struct ccl_emu_fault)),
    };

    return g_memdup2(&machine, sizeof machine);
}

void ccl_machine_free(struct machine *machine)
{
    if (!machine)
        return;
    ccl_clocks_free(machine);
    for (struct warp *warp = machine->warps; warp && warp < machine->warps + machine->n_warps; warp++) {
        for (int lane = 0; lane < N_LANES; lane++)
            g_clear_pointer(&warp->copies[lane], g_array_unref);
        g_free(warp->registers);
        g_free(warp->predicates);
        g_free(warp->local);
    }
    g_free(machine->warps);
    ccl_memory_free(machine->memory);
    g_free(machine->executed);
    g_hash_table_unref(machine->block.mbarriers);
    g_ptr_array_unref(machine->contexts);
    g_ptr_array_unref(machine->sites);
    g_ptr_array_unref(machine->tallies);
    g_hash_table_unref(machine->reported);
    g_array_unref(machine->faults);
    g_free(machine);
}

static struct ccl_emu_location locate_kernel(const struct machine *machine)
{
    struct ccl_emu_chain chain = {0};

    ccl_module_locate(machine->module, ((const struct function *)machine->launch->entry)->position, &chain);
    return (struct ccl_emu_location){chain.frames[0].file, chain.frames[0].line,
                                     MAX(chain.frames[0].column, 1)};
}

static void check_launch(struct machine *machine)
{
    const struct ccl_ptx_entry *entry = machine->launch->entry;
    struct ccl_emu_fault fault = {
        .kind = CCL_EMU_LAUNCH_LIMIT,
        .entry = g_intern_string(entry->name),
        .message = ccl_limits_check(machine->module, machine->launch, machine->options->max_shared_bytes),
        .location = locate_kernel(machine),
    };

    if (fault.message) {
        g_array_append_val(machine->faults, fault);
        ccl_machine_stop(machine, CCL_EMU_REFUSED, fault.message);
    } else if (entry->unsupported) {
        g_autofree char *reason = g_strconcat("the emulator does not support ", entry->unsupported, NULL);
        ccl_machine_stop(machine, CCL_EMU_UNSUPPORTED, reason);
    }
}

static void hand_over(struct machine *machine, struct ccl_emu_results *results)
{
    struct ccl_emu_profile *profile =
        ccl_emu_results_profile(results, machine->launch->entry->name, machine->launch->block);

    profile->location = locate_kernel(machine);
    profile->n_launches++;
    profile->n_warp_instructions += machine->n_steps;
    if (profile->status == CCL_EMU_FINISHED) {
        profile->status = machine->status;
        profile->reason = machine->reason;
    }
    for (unsigned i = 0; i < machine->tallies->len; i++)
        ccl_emu_profile_add_counter(profile, ccl_tally_finish(machine, machine->tallies->pdata[i]));
    if (machine->recorder && machine->status == CCL_EMU_FINISHED)
        ccl_recorder_finish(machine->recorder, &profile->timing);
    g_clear_pointer(&machine->recorder, ccl_recorder_free);
    ccl_faults_hand_over(machine, results);
}

struct machine *ccl_machine_run(const struct ccl_emu_image *image, const struct ccl_emu_launch *launch,
                                const struct ccl_emu_options *options, struct ccl_emu_results *results)
{
    static const struct ccl_emu_options defaults;
    struct machine *machine = new_machine(image, launch, options ? options : &defaults);

    check_launch(machine);
    if (machine->status == CCL_EMU_FINISHED) {
        set_up_block(machine, (const struct function *)launch->entry);
        run_blocks(machine);
    }
    hand_over(machine, results);
    machine->launch = NULL;
    machine->options = NULL;
    return machine;
}

enum ccl_emu_status ccl_emu_image_launch(struct ccl_emu_image *image, const struct ccl_emu_launch *launch,
                                         const struct ccl_emu_options *options,
                                         struct ccl_emu_results *results)
{
    struct machine *machine = ccl_machine_run(image, launch, options, results);
    enum ccl_emu_status status = machine->status;

    ccl_machine_free(machine);
    return status;
}
