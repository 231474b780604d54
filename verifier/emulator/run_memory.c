/* What finished runs touched and wrote, read from the race detector's cells. */
#include "verifier/emulator/run_state.h"

/* Append the offset of each touched page of "region", which may be NULL. */
static void list_pages(const struct ccl_emu_run *run, const struct region *region, GArray *offsets)
{
    GHashTableIter pages;
    void *key;

    g_hash_table_iter_init(&pages, run->machine->memory->pages);
    while (g_hash_table_iter_next(&pages, &key, NULL)) {
        const struct page *page = key;
        int64_t offset = (int64_t)((page->number << PAGE_BITS) - page->region->origin);
        if (page->region == region)
            g_array_append_val(offsets, offset);
    }
}

static const struct page *find_page(const struct ccl_emu_run *run, const struct region *region,
                                    int64_t offset)
{
    const struct page *page =
        region ? ccl_memory_peek_page(run->machine->memory, region->origin + offset) : NULL;

    return page && page->region == region ? page : NULL;
}

static void extend(struct ccl_emu_extent *extent, int64_t offset)
{
    extent->begin_bytes = extent->n_bytes ? MIN(extent->begin_bytes, offset) : offset;
    extent->end_bytes = extent->n_bytes ? MAX(extent->end_bytes, offset + 1) : offset + 1;
    extent->n_bytes++;
}

static void add_usage(struct ccl_emu_usage *usage, const struct page *page, int64_t offset)
{
    for (unsigned i = 0; i < PAGE_BYTES; i++) {
        unsigned touches = ccl_page_touches(page, i);
        if (touches & TOUCH_READ)
            extend(&usage->read, offset + i);
        if (touches & TOUCH_WRITE)
            extend(&usage->written, offset + i);
        if (touches)
            extend(&usage->touched, offset + i);
    }
}

struct ccl_emu_usage ccl_emu_run_usage(const struct ccl_emu_run *run, const char *buffer)
{
    const struct region *region = ccl_run_find_region(run, buffer);
    g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(int64_t));
    struct ccl_emu_usage usage = {0};

    list_pages(run, region, offsets);
    for (unsigned i = 0; i < offsets->len; i++) {
        int64_t offset = g_array_index(offsets, int64_t, i);
        add_usage(&usage, find_page(run, region, offset), offset);
    }
    return usage;
}

bool ccl_emu_run_wrote(const struct ccl_emu_run *run, const char *buffer, int64_t offset_bytes)
{
    const struct page *page = find_page(run, ccl_run_find_region(run, buffer), offset_bytes);

    return ccl_page_touches(page, (uint64_t)offset_bytes % PAGE_BYTES) & TOUCH_WRITE;
}

/* Bytes that "region", which may be NULL, does not have read as zero. */
static void read_region(const struct ccl_emu_run *run, const struct region *region, int64_t offset,
                        uint8_t *out, size_t n_bytes)
{
    for (size_t n_done = 0, n_here; n_done < n_bytes; n_done += n_here, offset += (int64_t)n_here) {
        const struct page *page = find_page(run, region, offset);
        size_t in_page = (uint64_t)offset % PAGE_BYTES;
        n_here = MIN(n_bytes - n_done, PAGE_BYTES - in_page);
        if (page)
            memcpy(out + n_done, page->data + in_page, n_here);
        else if (region && !region->host)
            ccl_seed_fill(region->seed, offset, out + n_done, n_here);
        else if (region && offset >= 0 && offset < region->end)
            memcpy(out + n_done, region->host + offset, n_here);
        else
            memset(out + n_done, 0, n_here);
    }
}

bool ccl_emu_run_read(const struct ccl_emu_run *run, const char *buffer, int64_t offset_bytes, void *out,
                      size_t n_bytes)
{
    const struct region *region = ccl_run_find_region(run, buffer);

    if (!region || (region->host && !ccl_emu_device_map(run->device, region->origin + offset_bytes, n_bytes)))
        return false;
    read_region(run, region, offset_bytes, out, n_bytes);
    return true;
}

/* One buffer as two runs left it. */
struct pair {
    const struct ccl_emu_run *runs[2];
    const struct region *regions[2];
    enum ccl_emu_compared compared;
    ccl_emu_difference_visitor *visit;
    void *data;
};

/* Without a seed that says better, an element is an aligned 4-byte integer. */
static void locate_element(const struct ccl_seed *seed, struct ccl_emu_comparison *out)
{
    out->element_offset_bytes = out->offset_bytes & -4;
    out->element_bytes = 4;
    out->record_bytes = seed && seed->n_fields ? seed->record_bytes : 4;
    out->element_kind = CCL_SEED_INTEGER;
    for (uint32_t i = 0; seed && i < seed->n_fields; i++) {
        const struct ccl_seed_field *field = &seed->fields[i];
        int64_t pitch = seed->record_bytes,
                at = (out->offset_bytes % pitch + pitch) % pitch - field->offset_bytes;
        if (at >= 0 && at < (int64_t)field->count * field->element_bytes) {
            out->element_offset_bytes = out->offset_bytes - at % field->element_bytes;
            out->element_bytes = field->element_bytes;
            out->element_kind = field->kind;
        }
    }
}

static void describe_difference(const struct pair *pair, int64_t offset, struct ccl_emu_comparison *out)
{
    out->buffer = pair->regions[0]->name;
    out->offset_bytes = offset;
    locate_element(pair->regions[0]->seed, out);
    read_region(pair->runs[0], pair->regions[0], out->element_offset_bytes, (uint8_t *)&out->first_bits,
                out->element_bytes);
    read_region(pair->runs[1], pair->regions[1], out->element_offset_bytes, (uint8_t *)&out->second_bits,
                out->element_bytes);
}

static void compare_page(const struct pair *pair, int64_t offset, struct ccl_emu_comparison *out)
{
    const struct page *pages[2];
    uint8_t data[2][PAGE_BYTES];
    struct ccl_emu_comparison each = {.element_offset_bytes = offset};

    for (int side = 0; side < 2; side++) {
        pages[side] = find_page(pair->runs[side], pair->regions[side], offset);
        read_region(pair->runs[side], pair->regions[side], offset, data[side], PAGE_BYTES);
    }
    for (unsigned i = 0; i < PAGE_BYTES; i++) {
        unsigned first = ccl_page_touches(pages[0], i), second = ccl_page_touches(pages[1], i);
        if (!((pair->compared == CCL_EMU_WRITTEN_BY_BOTH ? first & second : first | second) & TOUCH_WRITE))
            continue;
        out->n_bytes_compared++;
        if (data[0][i] == data[1][i] && pair->regions[1])
            continue;
        if (out->n_bytes_differing++ == 0)
            describe_difference(pair, offset + i, out);
        if (pair->visit && offset + i >= each.element_offset_bytes + each.element_bytes) {
            describe_difference(pair, offset + i, &each);
            pair->visit(&each, pair->data);
        }
    }
}

static int compare_offsets(const void *first, const void *second)
{
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;

    return (a > b) - (a < b);
}

static void compare_buffer(const struct pair *pair, struct ccl_emu_comparison *out)
{
    g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(int64_t));

    list_pages(pair->runs[0], pair->regions[0], offsets);
    list_pages(pair->runs[1], pair->regions[1], offsets);
    g_array_sort(offsets, compare_offsets);
    for (unsigned i = 0; i < offsets->len; i++)
        if (i == 0 || g_array_index(offsets, int64_t, i) != g_array_index(offsets, int64_t, i - 1))
            compare_page(pair, g_array_index(offsets, int64_t, i), out);
}

/* Variables in different scopes, or a variable and a buffer, may share a name; they pair up in order. */
static const struct region *counterpart(const struct ccl_emu_run *first, unsigned index,
                                        const struct ccl_emu_run *second)
{
    const char *name = ((const struct region *)first->regions->pdata[index])->name;
    unsigned n_before = 0;

    for (unsigned i = 0; i < index; i++)
        n_before += ((const struct region *)first->regions->pdata[i])->name == name;
    for (unsigned i = 0; i < second->regions->len; i++)
        if (((const struct region *)second->regions->pdata[i])->name == name && n_before-- == 0)
            return second->regions->pdata[i];
    return NULL;
}

void ccl_emu_run_visit_differences(const struct ccl_emu_run *first, const struct ccl_emu_run *second,
                                   enum ccl_emu_compared compared, ccl_emu_difference_visitor *visit,
                                   void *data, struct ccl_emu_comparison *out)
{
    *out = (struct ccl_emu_comparison){0};
    for (unsigned i = 0; i < first->regions->len; i++)
        compare_buffer(&(struct pair){{first, second},
                                      {first->regions->pdata[i], counterpart(first, i, second)},
                                      compared,
                                      visit,
                                      data},
                       out);
}

bool ccl_emu_run_compare(const struct ccl_emu_run *first, const struct ccl_emu_run *second,
                         enum ccl_emu_compared compared, struct ccl_emu_comparison *out)
{
    ccl_emu_run_visit_differences(first, second, compared, NULL, NULL, out);
    return out->n_bytes_differing == 0;
}
