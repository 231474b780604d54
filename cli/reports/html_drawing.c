/* One request as SVG: the warp's lanes above, and below them what they make the hardware fetch. */
#include "analyzer/cost/request.h"
#include "cli/reports/html.h"

enum {
    LEFT = 64,
    PITCH = 22,
    WIDTH = CCL_WARP_SIZE * PITCH,
    LANE_HEIGHT = 16,
    TARGET_TOP = 56,
    TARGET_HEIGHT = 18,
    HEIGHT = 96
};

static struct ccl_request read_example(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", CCL_WARP_SIZE);
    struct ccl_request request = {0};

    for (int lane = 0; words[lane]; lane++) {
        request.lanes |= (uint32_t)(*words[lane] != '-') << lane;
        request.addresses[lane] = (int64_t)(g_ascii_strtoull(words[lane], NULL, 10) & INT64_MAX);
    }
    return request;
}

static void draw_lanes(GString *svg, const struct ccl_request *request, const char *targets)
{
    ccl_html_add(svg, "<text class=name y=12>lanes</text><text class=name y=%d>%s</text>", TARGET_TOP + 13,
                 targets);
    for (int lane = 0; lane < CCL_WARP_SIZE; lane++)
        ccl_html_add(svg, "<rect class=%s x=%d width=%d height=%d rx=3 /><text x=%d y=12>%d</text>",
                     request->lanes >> lane & 1 ? "lane" : "idle", LEFT + lane * PITCH + 1, PITCH - 2,
                     LANE_HEIGHT, LEFT + lane * PITCH + PITCH / 2, lane);
}

static void draw_wire(GString *svg, int lane, double x)
{
    ccl_html_add(svg, "<path d=\"M%d %dL%.1f %d\"/>", LEFT + lane * PITCH + PITCH / 2, LANE_HEIGHT, x,
                 TARGET_TOP);
}

/* The distinct units that the lanes fall in, in order. Return their number. */
static int list_units(const struct ccl_request *request, int unit_bytes, int64_t units[CCL_WARP_SIZE])
{
    int n = 0;

    for (uint32_t lanes = request->lanes; lanes; lanes &= lanes - 1) {
        int64_t unit = request->addresses[__builtin_ctz(lanes)] / unit_bytes;
        int at = 0;

        while (at < n && units[at] < unit)
            at++;
        if (at == n || units[at] != unit) {
            memmove(&units[at + 1], &units[at], (n++ - at) * sizeof *units);
            units[at] = unit;
        }
    }
    return n;
}

static void draw_use(GString *svg, const struct ccl_request *request, int64_t unit, int unit_bytes,
                     int n_bytes, double x, double width)
{
    for (uint32_t lanes = request->lanes; lanes; lanes &= lanes - 1) {
        int64_t address = request->addresses[__builtin_ctz(lanes)];
        int offset = (int)(address % unit_bytes);
        double start = x + width * offset / unit_bytes,
               length = width * MIN(n_bytes, unit_bytes - offset) / unit_bytes;

        if (address / unit_bytes != unit)
            continue;
        ccl_html_add(svg, "<rect class=used x=%.1f y=%d width=%.1f height=%d />", start, TARGET_TOP, length,
                     TARGET_HEIGHT);
        draw_wire(svg, __builtin_ctz(lanes), start + length / 2);
    }
}

static void draw_units(GString *svg, const struct ccl_request *request, int unit_bytes, int n_bytes,
                       const char *noun, bool is_ideal)
{
    int64_t units[CCL_WARP_SIZE], elements[CCL_WARP_SIZE];
    int n_units = list_units(request, unit_bytes, units),
        n_used_bytes = n_bytes * list_units(request, n_bytes, elements);
    double pitch = (double)WIDTH / MAX(n_units, 4);

    draw_lanes(svg, request, noun);
    for (int i = 0; i < n_units; i++) {
        double x = LEFT + i * pitch + 1,
               width = pitch - (i + 1 < n_units && units[i + 1] > units[i] + 1 ? 6 : 2);

        ccl_html_add(svg, "<rect class=%s x=%.1f y=%d width=%.1f height=%d />", is_ideal ? "lane" : "wasted",
                     x, TARGET_TOP, width, TARGET_HEIGHT);
        draw_use(svg, request, units[i], unit_bytes, n_bytes, x, width);
    }
    ccl_html_add(svg, "<text class=name x=%d y=%d>In this request, %s: %d. Bytes used: %d of %d.</text>",
                 LEFT, HEIGHT - 6, noun, n_units, n_used_bytes, n_units * unit_bytes);
}

/* A bank's box holds the number of different words that are asked of it. */
static void draw_banks(GString *svg, const struct ccl_request *request, int n_bytes)
{
    int64_t words[CCL_WARP_SIZE];
    int n_words = list_units(request, CCL_BANK_BYTES, words), depths[CCL_N_BANKS] = {0},
        span = MAX(n_bytes / CCL_BANK_BYTES, 1);

    draw_lanes(svg, request, "banks");
    for (int i = 0; i < n_words * span; i++)
        depths[(words[i / span] + i % span) % CCL_N_BANKS]++;
    for (uint32_t lanes = request->lanes; lanes; lanes &= lanes - 1)
        draw_wire(svg, __builtin_ctz(lanes),
                  LEFT +
                      ((int)(request->addresses[__builtin_ctz(lanes)] / CCL_BANK_BYTES % CCL_N_BANKS) + 0.5) *
                          PITCH);
    for (int bank = 0; bank < CCL_N_BANKS; bank++)
        ccl_html_add(svg, "<rect class=%s x=%d y=%d width=%d height=%d /><text x=%d y=%d>%.0d</text>",
                     depths[bank] > span ? "wasted"
                     : depths[bank]      ? "lane"
                                         : "idle",
                     LEFT + bank * PITCH + 1, TARGET_TOP, PITCH - 2, TARGET_HEIGHT,
                     LEFT + bank * PITCH + PITCH / 2, TARGET_TOP + 13, depths[bank]);
    ccl_html_add(svg,
                 "<text class=name x=%d y=%d>Each bank shows the different words asked of it; it serves one "
                 "in a wavefront.</text>",
                 LEFT, HEIGHT - 6);
}

static void draw(GString *svg, const json_t *access)
{
    struct ccl_request request = read_example(ccl_json_string(access, "example"));
    int n_bytes = MAX(ccl_json_int(access, "bytes"), 1);

    if (json_object_get(access, "wavefronts"))
        draw_banks(svg, &request, n_bytes);
    else if (json_object_get(access, "sectors"))
        draw_units(svg, &request, CCL_SECTOR_BYTES, n_bytes, "sectors",
                   ccl_json_number(access, "sectors") <= ccl_json_number(access, "ideal_sectors"));
    else
        draw_units(svg, &request, n_bytes, n_bytes, "addresses", true);
}

void ccl_html_add_drawing(struct ccl_page *page, const json_t *access)
{
    g_autoptr(GString) svg = g_string_new("");

    if (!ccl_json_string(access, "example"))
        return;
    draw(svg, access);
    if (!json_object_get(page->drawings, svg->str)) {
        g_string_append_printf(page->symbols, "<g id=d%zu>%s</g>\n", json_object_size(page->drawings),
                               svg->str);
        json_object_set_new(page->drawings, svg->str,
                            json_integer((json_int_t)json_object_size(page->drawings)));
    }
    ccl_html_add(page->body,
                 "<svg viewBox=\"0 0 %d %d\" role=img aria-label=\"The lanes of one request\"><use "
                 "href=\"#d%d\"/></svg>",
                 LEFT + WIDTH, HEIGHT, ccl_json_int(page->drawings, svg->str));
}
