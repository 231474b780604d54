#include "transforms/rewrites/row_tiles.h"
#include "transforms/steps/code.h"
#include "transforms/steps/extents.h"

/* A multiprocessor has about 80 bytes of shared memory for each of its threads, so this leaves over half
 * resident. */
enum { WANTED_BYTES_PER_THREAD = 140, MAX_BLOCK_THREADS = 1024, USUAL_BLOCK_THREADS = 256, MIN_WIDTH = 4 };

static unsigned position_of(const struct ccl_plan *plan, const struct ccl_stream *stream, unsigned index)
{
    unsigned position = 0;

    g_ptr_array_find(plan->behaviour->accesses, stream->accesses->pdata[index], &position);
    return position;
}

/* A row that is only written can overwrite one that each iteration has finished reading. */
static bool can_host(const struct ccl_plan *plan, const struct ccl_stream *host,
                     const struct ccl_stream *guest)
{
    return ccl_range_is_empty(host->stored) && ccl_range_is_empty(guest->loaded) &&
           ccl_range_is_point(host->all) && ccl_range_is_point(guest->all) &&
           host->direction == guest->direction && g_str_equal(host->type, guest->type) &&
           position_of(plan, host, host->accesses->len - 1) < position_of(plan, guest, 0) &&
           guest->anchor->path == host->anchor->path;
}

static void assign_tiles(const struct ccl_plan *plan, GPtrArray *streams)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < streams->len; i++) {
        struct ccl_stream *stream = streams->pdata[i];

        for (unsigned j = 0; stream->direction && j < i; j++) {
            const struct ccl_stream *other = streams->pdata[j];

            stream->tile += !other->host && g_str_equal(other->type, stream->type);
            if (!stream->host && can_host(plan, other, stream) && g_hash_table_add(hosts, (gpointer)other))
                stream->host = other;
        }
    }
}

/* The streams that own a line, over all loops. The caller frees the array. */
static GPtrArray *owners_of(GPtrArray *loops)
{
    GPtrArray *owners = g_ptr_array_new();

    for (unsigned l = 0; l < loops->len; l++) {
        GPtrArray *streams = ((const struct ccl_streams *)loops->pdata[l])->streams;

        for (unsigned i = 0; i < streams->len; i++)
            if (((const struct ccl_stream *)streams->pdata[i])->direction &&
                !((const struct ccl_stream *)streams->pdata[i])->host)
                g_ptr_array_add(owners, streams->pdata[i]);
    }
    return owners;
}

/* Loops take turns on the tiles of one type. Return their number, and the first stream of that type. */
static unsigned count_tiles(GPtrArray *owners, const char *type, const struct ccl_stream **first)
{
    unsigned n_tiles = 0;

    for (unsigned i = owners->len; i-- > 0;) {
        const struct ccl_stream *stream = owners->pdata[i];

        if (g_str_equal(stream->type, type)) {
            n_tiles = MAX(n_tiles, stream->tile + 1);
            *first = stream;
        }
    }
    return n_tiles;
}

/* Whether a macro, a typedef or a template argument could make it another type. */
static bool may_change(const struct ccl_stream *stream)
{
    const char *name = stream->anchor->type->name;

    return !g_str_equal(stream->type, name) && !g_str_equal(stream->type, "unsigned") &&
           !g_str_equal(stream->type, "half") && !g_str_has_suffix(stream->type, "_t");
}

/* With a type that may change, "width" is for 4 bytes, and is halved for 8. */
static int64_t bytes_per_thread(GPtrArray *owners, int width)
{
    int64_t n_bytes = 0;

    for (unsigned i = 0; i < owners->len; i++) {
        const struct ccl_stream *stream = owners->pdata[i], *first = NULL;
        unsigned n_tiles = count_tiles(owners, stream->type, &first);

        if (first == stream)
            n_bytes +=
                n_tiles * (may_change(stream) ? (width / 2 + 1) * 8 : (width + 1) * stream->anchor->n_bytes);
    }
    return n_bytes;
}

/* The widest that leaves enough threads resident, else the narrowest that still moves whole sectors; or 0. */
static int choose_width(GPtrArray *owners, int n_threads, int64_t spare_bytes)
{
    int narrowest = MIN_WIDTH, width = CCL_WARP_SIZE;

    for (unsigned i = 0; i < owners->len; i++) {
        const struct ccl_stream *stream = owners->pdata[i];

        narrowest = MAX(narrowest, CCL_SECTOR_BYTES / (may_change(stream) ? 4 : stream->anchor->n_bytes));
        if (stream->all.high - stream->all.low > 1)
            narrowest = MAX(narrowest, 4 * CCL_MAX_HALO);
    }
    while (width > narrowest && (bytes_per_thread(owners, width) > WANTED_BYTES_PER_THREAD ||
                                 bytes_per_thread(owners, width) * n_threads > spare_bytes))
        width /= 2;
    return bytes_per_thread(owners, width) * n_threads <= spare_bytes ? width : 0;
}

int ccl_row_tiles_largest_block(const struct ccl_plan *plan)
{
    GPtrArray *kernels = plan->subject->analysis->kernels;
    int largest = 0;

    for (unsigned i = 0; i < kernels->len; i++) {
        const struct ccl_kernel_facts *facts = kernels->pdata[i];
        const int *block = facts->shapes.blocks[0];

        if (!ccl_kernel_is_at(facts->behaviour->kernel, plan->behaviour->kernel->name_span))
            continue;
        if (facts->shapes.source == CCL_BLOCK_INFERRED)
            return 0;
        largest = MAX(largest, block[0] * block[1] * block[2]);
    }
    return largest;
}

/* The threads in a block as one launch spells them, if the kernel can use those words; else NULL. */
static const char *spell_block(struct ccl_plan *plan, const struct ccl_launch *launch, bool *is_flat)
{
    const struct ccl_expr *extents[3];
    const char *text = NULL;

    if (!ccl_view_block(launch, extents))
        return NULL;
    *is_flat &= !extents[1] && !extents[2];
    for (int axis = 0; axis < 3; axis++) {
        if (!extents[axis])
            continue;
        if (!ccl_plan_can_spell(plan, launch, extents[axis]))
            return NULL;
        const char *extent = ccl_plan_operand(plan, ccl_plan_text(plan, extents[axis]->span));

        text = text ? ccl_plan_printf(plan, "%s * %s", text, extent) : extent;
    }
    return text;
}

/* Unlike the analysis, this also sees launches that the present values of macros switch off. */
static int largest_literal_block(const struct ccl_plan *plan)
{
    int64_t largest = 0;

    for (unsigned i = 0; i < plan->subject->launches->len; i++) {
        const ccl_value *block = ((const struct ccl_launch *)plan->subject->launches->pdata[i])->block;

        largest = MAX(largest, block[0]->constant * block[1]->constant * block[2]->constant);
    }
    return (int)largest;
}

/* A number of threads that no launch can pass, under any value of the user's constants; or NULL. */
static const char *spell_bound(struct ccl_plan *plan, bool *is_flat)
{
    const GPtrArray *launches = plan->subject->launches;
    const char *bound = NULL;

    for (unsigned i = 0; launches && i < launches->len; i++) {
        const char *text = spell_block(plan, launches->pdata[i], is_flat);

        if (text && !strpbrk(text, G_CSET_a_2_z G_CSET_A_2_Z "_"))
            text = ccl_plan_printf(plan, "%d", largest_literal_block(plan));
        if (!text || (bound && !g_str_equal(text, bound)))
            return NULL;
        bound = text;
    }
    return bound;
}

static const char *tile_name(struct ccl_plan *plan, GPtrArray *owners, const char *type)
{
    const struct ccl_stream *first = NULL;
    bool are_several = count_tiles(owners, type, &first) > 1;

    return ccl_plan_name(
        plan,
        ccl_plan_printf(plan, "%s%s%s", first == owners->pdata[0] ? "" : ccl_plan_stem(plan, first->anchor),
                        first == owners->pdata[0] ? "" : "_", are_several ? "tiles" : "tile"));
}

static void print_tiles(struct ccl_code *code, GPtrArray *owners, const char *height, const char *width_name,
                        int width)
{
    struct ccl_plan *plan = code->plan;
    const char *value = ccl_plan_printf(plan, "%d", width);

    for (unsigned i = owners->len; i-- > 0;)
        if (may_change(owners->pdata[i]))
            value = ccl_plan_printf(plan, "sizeof(%s) > 4 ? %d : %d",
                                    ((const struct ccl_stream *)owners->pdata[i])->type, width / 2, width);
    ccl_code_line(code, "constexpr int %s = %s;", width_name, value);
    for (unsigned i = 0; i < owners->len; i++) {
        const struct ccl_stream *stream = owners->pdata[i], *first = NULL;
        unsigned n_tiles = count_tiles(owners, stream->type, &first);

        if (first == stream)
            ccl_code_line(code, "__shared__ %s %s%s[%s][%s + 1];", stream->type,
                          tile_name(plan, owners, stream->type),
                          n_tiles > 1 ? ccl_plan_printf(plan, "[%u]", n_tiles) : "", height, width_name);
    }
}

bool ccl_row_tiles_declare(struct ccl_plan *plan, GPtrArray *loops, struct ccl_row_tiles *tiles)
{
    for (unsigned i = 0; i < loops->len; i++)
        assign_tiles(plan, ((const struct ccl_streams *)loops->pdata[i])->streams);
    g_autoptr(GPtrArray) owners = owners_of(loops);
    int64_t spare_bytes = ccl_plan_spare_shared_bytes(plan);
    int seen = ccl_row_tiles_largest_block(plan),
        n_threads = seen ? (seen + CCL_WARP_SIZE - 1) / CCL_WARP_SIZE * CCL_WARP_SIZE : MAX_BLOCK_THREADS;
    bool is_flat = true;

    while (!seen && n_threads > USUAL_BLOCK_THREADS && !choose_width(owners, n_threads, spare_bytes))
        n_threads /= 2;
    const char *bound = seen ? spell_bound(plan, &is_flat) : NULL, *height = ccl_plan_name(plan, "TILE_ROWS");

    n_threads = bound ? MAX(n_threads, largest_literal_block(plan)) : n_threads;
    int width = choose_width(owners, n_threads, spare_bytes);
    struct ccl_code code = ccl_code_for_top(plan);

    if (!width)
        return ccl_plan_refuse(
            plan,
            spare_bytes ? "tiles for %d threads do not fit in static shared memory; use a smaller block"
                        : "tiles for %d threads might not fit beside its dynamic shared memory",
            n_threads);
    *tiles = (struct ccl_row_tiles){ccl_plan_name(plan, "TILE_COLS"), NULL,
                                    bound && is_flat ? "threadIdx.x" : ccl_plan_name(plan, "tid")};
    ccl_code_line(
        &code, "// Each thread's row passes through its line of the tile, so that warps move whole sectors.");
    ccl_code_line(&code, "constexpr int %s = %s;", height,
                  bound ? bound : ccl_plan_printf(plan, "%d", n_threads));
    print_tiles(&code, owners, height, tiles->width, width);
    if (!bound || !is_flat)
        ccl_code_line(&code,
                      "const int %s = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);",
                      tiles->thread);
    if (!bound && n_threads < MAX_BLOCK_THREADS)
        tiles->lacks_line = ccl_plan_printf(plan, "%s >= %s", tiles->thread, height);
    if (bound && g_ascii_isdigit(*bound) && !ccl_span_find(plan->subject->span, "__launch_bounds__").source)
        ccl_edits_insert(plan->edits, plan->subject->span.source, plan->behaviour->kernel->name_span.begin,
                         ccl_plan_printf(plan, "__launch_bounds__(%s) ", bound));
    ccl_code_insert_at_top(&code);
    return true;
}

const char *ccl_row_tiles_line(struct ccl_plan *plan, GPtrArray *loops, const struct ccl_row_tiles *tiles,
                               const struct ccl_stream *stream)
{
    g_autoptr(GPtrArray) owners = owners_of(loops);
    const struct ccl_stream *first;

    if (stream->host)
        return stream->host->line;
    return ccl_plan_printf(
        plan, "%s%s[%s]", tile_name(plan, owners, stream->type),
        count_tiles(owners, stream->type, &first) > 1 ? ccl_plan_printf(plan, "[%u]", stream->tile) : "",
        tiles->thread);
}
