/* Small drawings of one request, in ASCII. */
#include "rules/phrases.h"

enum { N_CELLS = 8, MAX_DRAWN_SECTORS = 5, MAX_DRAWN_LANES = 12 };

struct sector {
    int64_t number;
    uint32_t used_bytes, lanes;
};

/* The sectors of the request, in order of address. Return their number. */
static int list_sectors(const struct ccl_traffic *traffic, struct sector *sectors)
{
    int n = 0;

    for (uint32_t lanes = traffic->example.lanes; lanes; lanes &= lanes - 1) {
        int64_t address = traffic->example.addresses[__builtin_ctz(lanes)],
                number = ccl_floor_div(address, CCL_SECTOR_BYTES);
        int at = 0;

        while (at < n && sectors[at].number < number)
            at++;
        if (at == n || sectors[at].number != number) {
            memmove(&sectors[at + 1], &sectors[at], (n++ - at) * sizeof *sectors);
            sectors[at] = (struct sector){.number = number};
        }
        sectors[at].used_bytes |= (uint32_t)(((UINT64_C(1) << traffic->access->n_bytes) - 1)
                                             << ccl_floor_mod(address, CCL_SECTOR_BYTES));
        sectors[at].lanes |= lanes & -lanes;
    }
    return n;
}

static void draw_sector(const struct sector *sector, GString *labels, GString *cells)
{
    int first = __builtin_ctz(sector->lanes), last = 31 - __builtin_clz(sector->lanes),
        n_lanes = __builtin_popcount(sector->lanes);

    g_string_append_printf(labels, "%*s%d", (int)(cells->len + 1 - labels->len), "", first);
    if (n_lanes > 1)
        g_string_append_printf(labels, "%s%d",
                               n_lanes == last - first + 1 ? "-"
                               : n_lanes == 2              ? ","
                                                           : ",..,",
                               last);
    g_string_append_c(cells, '[');
    for (int cell = 0, width = CCL_SECTOR_BYTES / N_CELLS; cell < N_CELLS; cell++)
        g_string_append_c(cells, sector->used_bytes >> (cell * width) & ((1U << width) - 1) ? '#' : '.');
    g_string_append_c(cells, ']');
}

const char *ccl_picture_sectors(struct ccl_arena *arena, const struct ccl_traffic *traffic)
{
    struct sector sectors[CCL_WARP_SIZE];
    int n = list_sectors(traffic, sectors), n_used_bytes = 0;
    g_autoptr(GString) labels = g_string_new("lanes   ");
    g_autoptr(GString) cells = g_string_new("sectors ");

    for (int i = 0; i < n; i++) {
        n_used_bytes += __builtin_popcount(sectors[i].used_bytes);
        if (i >= MAX_DRAWN_SECTORS)
            continue;
        if (i && sectors[i].number != sectors[i - 1].number + 1)
            g_string_append(cells, " ~ ");
        draw_sector(&sectors[i], labels, cells);
    }
    if (n > MAX_DRAWN_SECTORS)
        g_string_append_printf(cells, " and %d more", n - MAX_DRAWN_SECTORS);
    return ccl_arena_printf(arena, "%s\n%s\n        # marks the %d bytes used, of %d fetched", labels->str,
                            cells->str, n_used_bytes, n * CCL_SECTOR_BYTES);
}

const char *ccl_picture_banks(struct ccl_arena *arena, const struct ccl_traffic *traffic)
{
    g_autoptr(GString) labels = g_string_new("lane");
    g_autoptr(GString) banks = g_string_new("bank");
    uint32_t lanes = traffic->example.lanes;

    for (int n = 0; lanes && n < MAX_DRAWN_LANES; lanes &= lanes - 1, n++) {
        int64_t word = ccl_floor_div(traffic->example.addresses[__builtin_ctz(lanes)], CCL_BANK_BYTES);

        g_string_append_printf(labels, " %2d", __builtin_ctz(lanes));
        g_string_append_printf(banks, " %2d", (int)ccl_floor_mod(word, CCL_N_BANKS));
    }
    return ccl_arena_printf(arena, "%s%s\n%s", labels->str, lanes ? " ..." : "", banks->str);
}
