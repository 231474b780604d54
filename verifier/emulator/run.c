/* Setting up a device from a manifest, and launching it. */
#include "verifier/emulator/run_state.h"

const struct region *ccl_run_find_region(const struct ccl_emu_run *run, const char *name)
{
    for (unsigned i = 0; i < run->regions->len; i++)
        if (strcmp(((const struct region *)run->regions->pdata[i])->name, name) == 0)
            return run->regions->pdata[i];
    return NULL;
}

static void bound_region(struct region *region, const struct ccl_emu_bounds *bounds)
{
    struct ccl_emu_extent touched = ccl_emu_run_usage(bounds->run, region->name).touched;

    if (bounds->open_ended && g_strv_contains(bounds->open_ended, region->name)) {
        region->begin = MIN(touched.begin_bytes, 0);
        return;
    }
    region->begin = touched.begin_bytes;
    region->end = touched.end_bytes;
    region->bounds = bounds->allow_gaps ? NULL : ccl_run_find_region(bounds->run, region->name);
    region->bounds_memory = bounds->run->machine->memory;
}

static void add_buffers(struct ccl_emu_run *run, const struct ccl_manifest *manifest,
                        const struct ccl_emu_bounds *bounds)
{
    run->origins = g_new(uint64_t, manifest->n_buffers);
    for (size_t i = 0; i < manifest->n_buffers; i++) {
        struct region *region =
            ccl_device_add_sparse(run->device, manifest->buffers[i].name, &manifest->buffers[i].seed);
        if (bounds)
            bound_region(region, bounds);
        run->origins[i] = region->origin;
        g_ptr_array_add(run->regions, region);
    }
}

static bool seed_variable(struct ccl_emu_run *run, const struct ccl_manifest_variable *variable,
                          GError **error)
{
    struct ccl_emu_allocation found;

    if (!ccl_emu_image_find_variable(run->image, variable->name, &found) ||
        variable->value.n_bytes > found.n_bytes) {
        g_set_error(error, CCL_EMU_ERROR, CCL_EMU_ERROR_MISMATCH,
                    "the PTX has no variable '%s' that holds %zu bytes", variable->name,
                    variable->value.n_bytes);
        return false;
    }
    struct region *region = (struct region *)ccl_device_region_near(run->device, found.address);
    g_free(region->seed);
    region->seed = g_memdup2(&variable->seed, sizeof variable->seed);
    ccl_seed_fill(&variable->seed, 0, region->host, found.n_bytes);
    ccl_manifest_value_relocate(&variable->value, run->origins, region->host);
    return true;
}

static bool add_variables(struct ccl_emu_run *run, const struct ccl_ptx_module *module,
                          const struct ccl_manifest *manifest, GError **error)
{
    run->image = ccl_emu_device_load(run->device, module);
    if (!run->image) {
        g_set_error(error, CCL_EMU_ERROR, CCL_EMU_ERROR_MISMATCH, "the variables do not fit in memory");
        return false;
    }
    for (unsigned i = 0; i < module->variables->len; i++)
        if (run->image->variables[i])
            g_ptr_array_add(run->regions, run->image->variables[i]);
    for (size_t i = 0; i < manifest->n_variables; i++)
        if (!seed_variable(run, &manifest->variables[i], error))
            return false;
    return true;
}

static bool check_signature(const struct ccl_ptx_entry *entry, const struct ccl_manifest *manifest,
                            GError **error)
{
    size_t i = 0;

    while (entry && i < MIN(entry->n_parameters, manifest->n_arguments) &&
           entry->parameters[i].n_bytes == manifest->arguments[i].n_bytes)
        i++;
    if (!entry)
        g_set_error(error, CCL_EMU_ERROR, CCL_EMU_ERROR_MISMATCH, "the PTX has no kernel '%s'",
                    manifest->entry);
    else if (entry->n_parameters != manifest->n_arguments)
        g_set_error(error, CCL_EMU_ERROR, CCL_EMU_ERROR_MISMATCH, "'%s' takes %zu arguments, not %zu",
                    entry->name, entry->n_parameters, manifest->n_arguments);
    else if (i < entry->n_parameters)
        g_set_error(error, CCL_EMU_ERROR, CCL_EMU_ERROR_MISMATCH,
                    "argument %zu of '%s' has %u bytes, not %zu", i, entry->name,
                    entry->parameters[i].n_bytes, manifest->arguments[i].n_bytes);
    else
        return true;
    return false;
}

static void launch(struct ccl_emu_run *run, const struct ccl_ptx_entry *entry,
                   const struct ccl_manifest *manifest, const struct ccl_emu_options *options)
{
    g_autofree uint8_t *parameters = g_malloc0(entry->parameter_bytes + 1);
    struct ccl_emu_launch description = {
        entry,      manifest->grid,           manifest->block,           manifest->dynamic_shared_bytes,
        parameters, manifest->sampled_blocks, manifest->n_sampled_blocks};

    for (size_t i = 0; i < entry->n_parameters; i++)
        ccl_manifest_value_relocate(&manifest->arguments[i], run->origins,
                                    parameters + entry->parameters[i].offset_bytes);
    run->machine = ccl_machine_run(run->image, &description, options, run->results);
}

static int compare_lines(const void *first, const void *second)
{
    const struct ccl_emu_location *a = first, *b = second;

    return a->file != b->file ? strcmp(a->file, b->file) : (a->line > b->line) - (a->line < b->line);
}

static void collect_lines(struct ccl_emu_run *run, const struct ccl_ptx_module *module)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct ccl_emu_location));

    for (uint32_t pc = 0; pc < module->code->len; pc++) {
        struct ccl_emu_chain chain = {0};
        ccl_module_locate(module, run->machine->executed[pc] ? instruction_at(module, pc)->position : NULL,
                          &chain);
        g_array_append_vals(all, chain.frames, chain.n_frames);
    }
    g_array_sort(all, compare_lines);
    for (unsigned i = 0; i < all->len; i++) {
        struct ccl_emu_location *line = &g_array_index(all, struct ccl_emu_location, i);
        line->column = 0;
        if (i == 0 || compare_lines(line - 1, line) != 0)
            g_array_append_vals(run->lines, line, 1);
    }
}

struct ccl_emu_run *ccl_emu_run_new(const struct ccl_ptx_module *module, const struct ccl_manifest *manifest,
                                    const struct ccl_emu_options *options,
                                    const struct ccl_emu_bounds *bounds, GError **error)
{
    const struct ccl_ptx_entry *entry = ccl_ptx_find_entry(module, manifest->entry);
    struct ccl_emu_run *run = g_new(struct ccl_emu_run, 1);

    *run = (struct ccl_emu_run){.device = ccl_emu_device_new(),
                                .results = ccl_emu_results_new(),
                                .regions = g_ptr_array_new(),
                                .lines = g_array_new(false, false, sizeof(struct ccl_emu_location))};
    add_buffers(run, manifest, bounds);
    if (!check_signature(entry, manifest, error) || !add_variables(run, module, manifest, error)) {
        ccl_emu_run_free(run);
        return NULL;
    }
    launch(run, entry, manifest, options);
    collect_lines(run, module);
    return run;
}

void ccl_emu_run_free(struct ccl_emu_run *run)
{
    if (!run)
        return;
    ccl_machine_free(run->machine);
    ccl_emu_device_free(run->device);
    ccl_emu_results_free(run->results);
    g_ptr_array_unref(run->regions);
    g_array_unref(run->lines);
    g_free(run->origins);
    g_free(run);
}

const struct ccl_emu_results *ccl_emu_run_results(const struct ccl_emu_run *run)
{
    return run->results;
}

const struct ccl_emu_profile *ccl_emu_run_profile(const struct ccl_emu_run *run)
{
    return &g_array_index(run->results->profiles, struct ccl_emu_profile, 0);
}

const GArray *ccl_emu_run_lines(const struct ccl_emu_run *run)
{
    return run->lines;
}

void ccl_emu_run_visit_places(const struct ccl_emu_run *run, ccl_emu_place_visitor *visit, void *data)
{
    const struct ccl_ptx_module *module = run->image->module;
    const struct ccl_ptx_entry *entry = ccl_ptx_find_entry(module, ccl_emu_run_profile(run)->entry);
    g_autoptr(GPtrArray) functions = ccl_module_reachable(module, (const struct function *)entry);

    for (unsigned i = 0; i < functions->len; i++) {
        const struct function *function = functions->pdata[i];
        for (uint32_t pc = function->first; pc < function->end; pc++) {
            const struct instruction *in = instruction_at(module, pc);
            struct ccl_emu_chain chain = {0};
            if (in->flow <= FLOW_PAUSE)
                ccl_module_locate(module, in->position, &chain);
            for (size_t frame = 0; frame < chain.n_frames; frame++)
                visit(chain.frames[frame], chain.frames[0], in->has_address ? (uintptr_t)in->run : 0,
                      run->machine->executed[pc], data);
        }
    }
}
