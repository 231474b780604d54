#include "analyzer/cost/request.h"

/* The distinct addresses of some lanes, in order. Return their number. */
static int sorted_addresses(const struct ccl_request *request, uint32_t lanes, int64_t unit_bytes,
                            int64_t *sorted)
{
    int n = 0, shift = __builtin_ctzll(unit_bytes);

    for (; lanes; lanes &= lanes - 1) {
        int64_t address = request->addresses[__builtin_ctz(lanes)] >> shift;
        int at = n;

        while (at > 0 && sorted[at - 1] > address)
            at--;
        if (at > 0 && sorted[at - 1] == address)
            continue;
        memmove(&sorted[at + 1], &sorted[at], (n++ - at) * sizeof *sorted);
        sorted[at] = address;
    }
    return n;
}

static int sectors_for(int64_t n_bytes)
{
    return (int)((n_bytes + CCL_SECTOR_BYTES - 1) / CCL_SECTOR_BYTES);
}

static struct ccl_request_cost measure_sectors(const struct ccl_request *request, int n_bytes)
{
    int64_t sorted[CCL_WARP_SIZE], last_sector = INT64_MIN, run_bytes = 0;
    int n = sorted_addresses(request, request->lanes, 1, sorted);
    struct ccl_request_cost cost = {0};

    for (int i = 0; i < n; i++) {
        int64_t first = ccl_floor_div(sorted[i], CCL_SECTOR_BYTES);
        int64_t last = first + (ccl_floor_mod(sorted[i], CCL_SECTOR_BYTES) + n_bytes - 1) / CCL_SECTOR_BYTES;

        cost.actual += (int)(last - MAX(first - 1, last_sector));
        last_sector = last;
        run_bytes += n_bytes;
        if (i + 1 == n || (uint64_t)sorted[i + 1] - (uint64_t)sorted[i] > (uint64_t)n_bytes) {
            cost.if_aligned += sectors_for(run_bytes);
            run_bytes = 0;
        }
    }
    cost.ideal = MIN(cost.actual, sectors_for(__builtin_popcount(request->lanes) * n_bytes));
    cost.if_aligned = CLAMP(cost.if_aligned, cost.ideal, cost.actual);
    return cost;
}

static bool is_paired(const struct ccl_request *request, int distance)
{
    for (int lane = 0; lane < CCL_WARP_SIZE; lane++)
        if (request->lanes >> lane & request->lanes >> (lane ^ distance) & 1 &&
            request->addresses[lane] != request->addresses[lane ^ distance])
            return false;
    return true;
}

/* The most distinct words that some lanes want from one bank. */
static int worst_bank(const struct ccl_request *request, uint32_t lanes, int n_words)
{
    int64_t words[CCL_WARP_SIZE];
    int n = sorted_addresses(request, lanes, CCL_BANK_BYTES, words), wanted[CCL_N_BANKS] = {0}, worst = 0;

    for (int i = 0; i < n; i++)
        for (int word = 0; word < n_words; word++) {
            int *count = &wanted[ccl_floor_mod(words[i] + word, CCL_N_BANKS)];

            ++*count;
            worst = MAX(worst, *count);
        }
    return worst;
}

/* Wide accesses are served a part of the warp at a time; loads whose lanes pair up take twice as many at
 * once. */
static struct ccl_request_cost measure_wavefronts(const struct ccl_request *request, enum ccl_access_op op,
                                                  int n_bytes)
{
    int n_words = (n_bytes + CCL_BANK_BYTES - 1) / CCL_BANK_BYTES, group = CCL_WARP_SIZE / n_words;
    struct ccl_request_cost cost = {0};

    if (n_words > 1 && op == CCL_LOAD && (is_paired(request, 1) || is_paired(request, 2)))
        group *= 2;
    for (int first = 0; first < CCL_WARP_SIZE; first += group)
        cost.actual +=
            worst_bank(request, request->lanes & (uint32_t)(((UINT64_C(1) << group) - 1) << first), n_words);
    cost.ideal = MIN(cost.actual, n_words);
    cost.if_aligned = cost.actual;
    return cost;
}

struct ccl_request_cost ccl_request_measure(const struct ccl_request *request, enum ccl_space space,
                                            enum ccl_access_op op, int n_bytes)
{
    int64_t sorted[CCL_WARP_SIZE];

    if (space == CCL_SPACE_SHARED)
        return measure_wavefronts(request, op, n_bytes);
    if (space != CCL_SPACE_CONSTANT)
        return measure_sectors(request, n_bytes);
    int n = sorted_addresses(request, request->lanes, 1, sorted);

    return (struct ccl_request_cost){n, 1, n};
}

int ccl_space_period_bytes(enum ccl_space space)
{
    return space == CCL_SPACE_SHARED ? CCL_BANK_BYTES : space == CCL_SPACE_CONSTANT ? 1 : CCL_SECTOR_BYTES;
}

struct ccl_lane_step ccl_request_step(const struct ccl_request *request, int64_t min_bytes)
{
    struct ccl_lane_step steps[CCL_WARP_SIZE], best = {0};
    int n_steps = 0;

    for (uint32_t lanes = request->lanes; lanes & (lanes - 1); lanes &= lanes - 1) {
        int from = __builtin_ctz(lanes), to = __builtin_ctz(lanes & (lanes - 1)), i = 0;
        int64_t distance = ccl_wrapping_mul_add(-1, request->addresses[from], request->addresses[to]);

        if (distance < min_bytes && distance > -min_bytes)
            continue;
        while (i < n_steps && steps[i].distance_bytes != distance)
            i++;
        if (i == n_steps)
            steps[n_steps++] = (struct ccl_lane_step){distance, from, to, 0};
        if (++steps[i].n_pairs > best.n_pairs)
            best = steps[i];
    }
    return best;
}
