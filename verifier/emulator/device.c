/* A device's allocations, and the variables of the modules loaded on it. */
#include "verifier/emulator/memory.h"

#include <string.h>
#include <sys/mman.h>

/* Unused address space after every region's contents. It keeps host-visible regions apart, so that an
 * overrun of up to this much is seen. */
enum { GAP_BYTES = 1 << 20 };

struct region *ccl_region_new(uint64_t origin, uint64_t n_bytes)
{
    if (n_bytes > REGION_SPACING_BYTES / 2)
        return NULL;
    void *host = mmap(NULL, n_bytes + GAP_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (host == MAP_FAILED)
        return NULL;
    struct region region = {
        .origin = origin ? origin : (uintptr_t)host, .end = (int64_t)n_bytes, .host = host};
    return g_memdup2(&region, sizeof region);
}

void ccl_region_free(struct region *region)
{
    if (!region)
        return;
    if (region->host)
        munmap(region->host, region->end + GAP_BYTES);
    g_free(region->seed);
    g_free(region);
}

static int compare_addresses(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;

    return (a > b) - (a < b);
}

static void free_image(void *data)
{
    struct ccl_emu_image *image = data;

    g_free(image->variables);
    g_free(image->addresses);
    g_free(image);
}

struct ccl_emu_device *ccl_emu_device_new(void)
{
    struct ccl_emu_device *device = g_new0(struct ccl_emu_device, 1);

    device->regions = g_tree_new_full(compare_addresses, NULL, NULL, (GDestroyNotify)ccl_region_free);
    device->images = g_ptr_array_new_with_free_func(free_image);
    return device;
}

void ccl_emu_device_free(struct ccl_emu_device *device)
{
    if (!device)
        return;
    g_tree_unref(device->regions);
    g_ptr_array_unref(device->images);
    g_free(device);
}

/* Device-only addresses are not reused, so a use after free is out of bounds. */
static uint64_t next_origin(struct ccl_emu_device *device)
{
    return DEVICE_WINDOW + ++device->n_device_regions * REGION_SPACING_BYTES;
}

bool ccl_emu_address_is_device_only(uint64_t address)
{
    return address >= DEVICE_WINDOW;
}

static struct region *add_region(struct ccl_emu_device *device, uint64_t n_bytes, bool is_host_visible)
{
    struct region *region = ccl_region_new(is_host_visible ? 0 : next_origin(device), n_bytes);

    if (region)
        g_tree_insert(device->regions, &region->origin, region);
    return region;
}

struct region *ccl_device_add_sparse(struct ccl_emu_device *device, const char *name,
                                     const struct ccl_seed *seed)
{
    struct region *region = g_new(struct region, 1);

    *region = (struct region){.origin = next_origin(device),
                              .begin = -REGION_SPACING_BYTES / 4,
                              .end = REGION_SPACING_BYTES / 4,
                              .name = g_intern_string(name),
                              .seed = g_memdup2(seed, sizeof *seed)};
    g_tree_insert(device->regions, &region->origin, region);
    return region;
}

uint64_t ccl_emu_device_allocate(struct ccl_emu_device *device, uint64_t n_bytes, bool is_host_visible)
{
    const struct region *region = add_region(device, n_bytes, is_host_visible);

    return region ? region->origin : 0;
}

bool ccl_emu_device_release(struct ccl_emu_device *device, uint64_t address)
{
    const struct region *region = g_tree_lookup(device->regions, &address);

    return region && !region->name && g_tree_remove(device->regions, &address);
}

const struct region *ccl_device_region_near(const struct ccl_emu_device *device, uint64_t address)
{
    if (ccl_emu_address_is_device_only(address)) {
        uint64_t origin = (address + REGION_SPACING_BYTES / 2) & -(uint64_t)REGION_SPACING_BYTES;
        return g_tree_lookup(device->regions, &origin);
    }
    uint64_t reach = address + GAP_BYTES / 2;
    GTreeNode *after = g_tree_upper_bound(device->regions, &reach);
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(device->regions);
    const struct region *region = node ? g_tree_node_value(node) : NULL;
    return region && address < region->origin + region->end + GAP_BYTES / 2 ? region : NULL;
}

static struct ccl_emu_allocation describe(const struct region *region)
{
    return (struct ccl_emu_allocation){region->origin, region->end,
                                       !ccl_emu_address_is_device_only(region->origin)};
}

bool ccl_emu_device_find(const struct ccl_emu_device *device, uint64_t address,
                         struct ccl_emu_allocation *out)
{
    const struct region *region = ccl_device_region_near(device, address);

    if (!region || address - region->origin >= (uint64_t)region->end)
        return false;
    *out = describe(region);
    return true;
}

void *ccl_emu_device_map(const struct ccl_emu_device *device, uint64_t address, uint64_t n_bytes)
{
    const struct region *region = ccl_device_region_near(device, address);

    if (!region || !region->host)
        return NULL;
    uint64_t offset = address - region->origin, size = region->end;
    return offset <= size && n_bytes <= size - offset ? region->host + offset : NULL;
}

static bool allocate_variable(struct ccl_emu_image *image, const struct variable *variable)
{
    struct region *region = add_region(image->device, variable->public.n_bytes, variable->public.is_managed);

    if (!region)
        return false;
    region->name = g_intern_string(variable->public.source_name);
    region->space = variable->public.space;
    if (variable->initializer->len > 0)
        memcpy(region->host, variable->initializer->data, variable->initializer->len);
    image->variables[variable->index] = region;
    for (int lane = 0; lane < N_LANES; lane++)
        image->addresses[variable->index].of[lane] = region->origin;
    return true;
}

static void relocate_variable(struct ccl_emu_image *image, const struct variable *variable)
{
    for (unsigned i = 0; i < variable->relocations->len; i++) {
        const struct relocation *relocation = &g_array_index(variable->relocations, struct relocation, i);
        const struct operand *target = &relocation->address;
        const struct lanes *bank =
            target->bank == BANK_VARIABLE ? image->addresses : (const void *)image->module->constants->data;
        uint64_t value = (bank[target->index].of[0] + target->offset) >> relocation->shift;
        memcpy(image->variables[variable->index]->host + relocation->at_bytes, &value, relocation->n_bytes);
    }
}

struct ccl_emu_image *ccl_emu_device_load(struct ccl_emu_device *device, const struct ccl_ptx_module *module)
{
    const GPtrArray *variables = module->variables;
    struct ccl_emu_image *image = g_new(struct ccl_emu_image, 1);

    *image = (struct ccl_emu_image){device, module, g_new0(struct region *, variables->len),
                                    g_new0(struct lanes, variables->len)};
    g_ptr_array_add(device->images, image);
    for (unsigned i = 0; i < variables->len; i++)
        if (ccl_ptx_variable_at(module, i)->space != CCL_EMU_SHARED &&
            !allocate_variable(image, variables->pdata[i]))
            return NULL;
    for (unsigned i = 0; i < variables->len; i++)
        relocate_variable(image, variables->pdata[i]);
    return image;
}

bool ccl_emu_image_find_variable(const struct ccl_emu_image *image, const char *name,
                                 struct ccl_emu_allocation *out)
{
    const struct ccl_ptx_variable *variable;

    for (size_t i = 0; (variable = ccl_ptx_variable_at(image->module, i)); i++)
        if (image->variables[i] && strcmp(variable->name, name) == 0) {
            *out = describe(image->variables[i]);
            return true;
        }
    return false;
}
