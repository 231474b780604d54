/* The shortcut for a whole warp's load of words. It may give up half way: recording a read twice is harmless.
 */
#include "verifier/emulator/races.h"
#include "verifier/emulator/tally.h"

struct reader {
    struct horizon horizon;
    uint64_t stamp;
    uint64_t quiet_from, n_quiet; /* the range of write stamps that need no check */
};

static inline bool is_plain(const struct page *page, const struct region *region)
{
    return page && page->region == region && page->cell_bits == 2 && page->begin == 0 && !page->allowed;
}

/* Whether "old" is an unsettled access by another warp or block, which is worth more than a lane of ours. */
static inline bool is_other_warps(const struct horizon *horizon, uint64_t old, uint64_t stamp)
{
    return old < horizon->settled ? old - horizon->earlier < horizon->start - horizon->earlier
                                  : (old ^ stamp) & STAMP_THREAD & ~STAMP_LANE;
}

/* Record a read of a word by the lanes "first" to "last"; two are all that its cell can hold. */
static inline bool read_word(const struct reader *reader, struct page *page, uint32_t word, int first,
                             int last)
{
    if (!page->is_written && page->widely_read[word / 32] >> word % 32 & 1)
        return true;
    struct cell *cell = &page->cells[word];
    if (cell->write - reader->quiet_from >= reader->n_quiet)
        return false;
    if (!page->is_written && cell->reads[0] && cell->reads[0] < reader->horizon.start)
        page->widely_read[word / 32] |= 1u << word % 32;
    note_reader(&reader->horizon, cell, reader->stamp + last);
    if (last > first && !is_other_warps(&reader->horizon, cell->reads[1], reader->stamp))
        cell->reads[1] = reader->stamp + first;
    return true;
}

static bool read_scattered(struct reader reader, const struct request *request, struct page *page,
                           uint64_t *result)
{
    const struct region *region = page->region;
    struct memory *memory = request->warp->machine->memory;

    for (int lane = 0, first = 0; lane < N_LANES; lane++) {
        uint64_t address = request->addresses[lane];
        uint32_t offset = address % PAGE_BYTES;
        if ((address >> PAGE_BITS != page->number && !is_plain(page = page_at(memory, address), region)) ||
            offset + 4 > page->end)
            return false;
        result[lane] = load_bytes(page->data + offset, 4);
        if (lane + 1 < N_LANES && request->addresses[lane + 1] == address)
            continue;
        if (!read_word(&reader, page, offset / 4, first, lane))
            return false;
        first = lane + 1;
    }
    return true;
}

/* Whether no read of the "n_words" (up to 32) from "word" on needs recording. */
static inline bool is_widely_read(const struct page *page, uint32_t word, uint32_t n_words)
{
    uint64_t wanted = truncated(UINT64_MAX, n_words) << word % 32;
    uint64_t bits =
        page->widely_read[word / 32] | (wanted >> 32 ? (uint64_t)page->widely_read[word / 32 + 1] << 32 : 0);

    return !page->is_written && (bits & wanted) == wanted;
}

/* Lanes that read one word, or adjacent words of one page, with a "step" of 0 or 1 words. */
static inline bool read_row(const struct reader *reader, struct page *page, uint32_t word, uint32_t step,
                            uint64_t *result)
{
    const uint32_t *words = (const uint32_t *)page->data + word;
    uint32_t n_words = step ? N_LANES : 1, first_word = words[0];

    for (uint32_t i = is_widely_read(page, word, n_words) ? n_words : 0; i < n_words; i++)
        if (!read_word(reader, page, word + i, (int)i, step ? (int)i : N_LANES - 1))
            return false;
#pragma omp simd
    for (int lane = 0; lane < N_LANES; lane++)
        result[lane] = step ? words[lane] : first_word;
    return true;
}

/* Any other request within one page, as from a tile. Runs of lanes often read one word, and the upper half of
 * the warp often repeats the lower, so each word is visited once for its first and last lane. */
static inline __attribute__((always_inline)) bool read_tile(struct reader reader, const uint64_t *addresses,
                                                            struct page *page, uint64_t *result)
{
    enum { HALF = N_LANES / 2 };
    const uint32_t *words = (const uint32_t *)page->data;
    uint64_t run_ends = UINT64_C(1) << (N_LANES - 1), off_lower = 0;

#pragma omp simd reduction(| : run_ends)
    for (uint64_t lane = 0; lane < N_LANES - 1; lane++)
        run_ends |= (uint64_t)(addresses[lane] != addresses[lane + 1]) << lane;
#pragma omp simd reduction(| : off_lower)
    for (int lane = 0; lane < HALF; lane++)
        off_lower |= addresses[lane] ^ addresses[lane + HALF];
    int first = 0, echo = off_lower ? 0 : HALF;
    FOR_EACH_LANE (last, off_lower ? run_ends : (uint16_t)run_ends | 1u << (HALF - 1)) {
        uint32_t offset = addresses[last] % PAGE_BYTES;
        if (offset + 4 > page->end || !read_word(&reader, page, offset / 4, first, (int)last + echo))
            return false;
        first = (int)last + 1;
    }
    for (int lane = 0; lane < N_LANES; lane++)
        result[lane] = words[addresses[lane] % PAGE_BYTES / 4];
    return true;
}

static inline struct reader reader_for(const struct request *request, enum ccl_emu_space space)
{
    struct horizon horizon = horizon_of(&request->warp->machine->block, space);
    uint64_t quiet_from = horizon.is_shared ? horizon.start : 0;

    return (struct reader){horizon, stamp_of(request), quiet_from,
                           (horizon.is_shared ? horizon.settled : horizon.earlier) - quiet_from};
}

VECTORIZED bool ccl_request_load_words(struct request *request, uint64_t *result)
{
    uint64_t base = request->addresses[0], off_base = 0, off_row = 0;
    bool is_private = base >= LOCAL_WINDOW && base < FUNCTION_WINDOW;
    struct page *page = is_private ? NULL : page_at(request->warp->machine->memory, base);

#pragma omp simd reduction(| : off_base, off_row)
    for (uint64_t lane = 0; lane < N_LANES; lane++) {
        off_base |= request->addresses[lane] ^ base;
        off_row |= request->addresses[lane] - base - 4 * lane;
    }
    if (!page || !is_plain(page, page->region) || (base | off_base) % 4 != 0)
        return false;
    struct reader reader = reader_for(request, page->region->space);
    uint32_t offset = base % PAGE_BYTES;
    bool is_read = !off_base && offset + 4 <= page->end ? read_row(&reader, page, offset / 4, 0, result)
                   : !off_row && offset + 4 * N_LANES <= page->end
                       ? read_row(&reader, page, offset / 4, 1, result)
                   : off_base < PAGE_BYTES ? read_tile(reader, request->addresses, page, result)
                                           : read_scattered(reader, request, page, result);
    if (is_read)
        ccl_tally_count(request, ALL_LANES, page->region);
    return is_read;
}
