/* Recording faults once each, in words that name the user's threads, buffers and lines. */
#include "verifier/emulator/machine.h"

#include <inttypes.h>

/* An allocation has no name, so it goes by the first argument that points into it. */
const char *ccl_describe_region(const struct machine *machine, const struct region *region)
{
    const struct ccl_ptx_entry *entry = machine->launch->entry;

    for (size_t i = 0; !region->name && i < entry->n_parameters; i++)
        for (uint32_t at = 0; at + sizeof(uint64_t) <= entry->parameters[i].n_bytes; at += sizeof(uint64_t)) {
            uint64_t pointer;
            memcpy(&pointer,
                   (const uint8_t *)machine->launch->parameters + entry->parameters[i].offset_bytes + at,
                   sizeof pointer);
            if (pointer - region->origin <= (uint64_t)region->end) {
                g_autofree char *name = g_strdup_printf("argument %zu", i);
                return g_intern_string(name);
            }
        }
    return region->name ? region->name : g_intern_string("allocation");
}

char *ccl_describe_address(const struct machine *machine, uint64_t address)
{
    const struct region *region = ccl_memory_region_near(machine->memory, address);

    if (region)
        return g_strdup_printf(region->name ? "byte %" PRId64 " of '%s'" : "byte %" PRId64 " of %s",
                               (int64_t)(address - region->origin), ccl_describe_region(machine, region));
    if (address >> 32 == LOCAL_WINDOW >> 32)
        return g_strdup_printf("byte %" PRId32 " of its local memory", (int32_t)address);
    return g_strdup_printf("address 0x%" PRIx64, address);
}

char *ccl_describe_site(const struct site *site)
{
    const struct ccl_emu_location *location = site->chain.frames;

    return location->file ? g_strdup_printf("%s:%u", location->file, location->line)
                          : g_strdup("an unknown line");
}

bool ccl_fault_is_new(enum ccl_emu_fault_kind kind, const struct fault_place *place)
{
    struct machine *machine = place->warp->machine;
    uint64_t key = (uint64_t)(kind + 1) << 2 * SITE_BITS | (uint64_t)place->site->id << SITE_BITS |
                   (place->other ? place->other->id : 0);
    uint64_t *last = &machine->last_reported[key % 61];

    if (*last == key)
        return false;
    *last = key;
    return g_hash_table_add(machine->reported, g_memdup2(&key, sizeof key));
}

void ccl_fault_report(enum ccl_emu_fault_kind kind, const struct fault_place *place, const char *format, ...)
{
    struct machine *machine = place->warp->machine;
    const struct region *region = ccl_memory_region_near(machine->memory, place->address);
    struct ccl_xyz thread = ccl_block_thread(machine, place->warp->index * N_LANES + place->lane),
                   block = machine->block.index;
    GString *message = g_string_new(NULL);
    va_list arguments;

    g_string_printf(message, "thread (%u,%u,%u) of block (%u,%u,%u) ", thread.x, thread.y, thread.z, block.x,
                    block.y, block.z);
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);
    struct ccl_emu_fault fault = {
        .kind = kind,
        .entry = g_intern_string(machine->launch->entry->name),
        .message = g_string_free(message, false),
        .location = place->site->chain.frames[0],
        .other = place->other ? place->other->chain.frames[0] : (struct ccl_emu_location){0},
        .block = block,
        .thread = thread,
        .buffer = region ? ccl_describe_region(machine, region) : NULL,
        .offset_bytes = region ? (int64_t)(place->address - region->origin) : 0,
    };
    g_array_append_val(machine->faults, fault);
    if (kind == CCL_EMU_DEADLOCK || kind == CCL_EMU_TRAP)
        ccl_machine_stop(machine, CCL_EMU_STOPPED, fault.message);
}

void ccl_fault_at(enum ccl_emu_fault_kind kind, struct warp *warp, const struct instruction *in,
                  uint32_t mask, const char *message)
{
    struct fault_place place = {warp, __builtin_ctz(mask), site_of(warp, in), NULL, 0};

    if (ccl_fault_is_new(kind, &place))
        ccl_fault_report(kind, &place, "%s", message);
}

/* One mistake can show in two ways, by the order in which threads happen to run: a read that races with its
 * write may find unwritten memory, and a read of a copy in flight may instead race with it. */
static bool is_explained(const GArray *faults, const struct ccl_emu_fault *symptom)
{
    for (unsigned i = 0; i < faults->len; i++) {
        const struct ccl_emu_fault *cause = &g_array_index(faults, struct ccl_emu_fault, i);
        if (cause->buffer != symptom->buffer)
            continue;
        if (symptom->kind == CCL_EMU_UNWRITTEN_SHARED && cause->kind == CCL_EMU_RACE &&
            ccl_emu_location_equal(cause->other, symptom->location))
            return true;
        if (symptom->kind == CCL_EMU_RACE && cause->kind == CCL_EMU_COPY_IN_FLIGHT &&
            ccl_emu_location_equal(cause->location, symptom->location) &&
            ccl_emu_location_equal(cause->other, symptom->other))
            return true;
    }
    return false;
}

void ccl_faults_hand_over(struct machine *machine, struct ccl_emu_results *results)
{
    for (unsigned i = 0; i < machine->faults->len; i++) {
        const struct ccl_emu_fault *fault = &g_array_index(machine->faults, struct ccl_emu_fault, i);
        if (is_explained(machine->faults, fault))
            g_free(fault->message);
        else
            ccl_emu_results_add_fault(results, *fault);
    }
    g_array_set_size(machine->faults, 0);
}
