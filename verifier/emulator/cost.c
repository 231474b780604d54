#include "verifier/emulator/cost.h"

#include "verifier/emulator/machine.h"

enum { SECTOR_BITS = 5, WORD_BITS = 2, N_SHARED_BANKS = 32 };

/* Return one lane of "mask" for each distinct value of address >> "bits". */
static uint32_t distinct_lanes(const uint64_t *addresses, uint32_t mask, unsigned bits)
{
    uint8_t table[4 * N_LANES] = {0}; /* lane + 1, by hash */
    uint32_t distinct = 0;

    FOR_EACH_LANE (lane, mask) {
        uint64_t unit = addresses[lane] >> bits;
        unsigned slot = unit * UINT64_C(0x9e3779b97f4a7c15) >> 57;
        while (table[slot] && addresses[table[slot] - 1] >> bits != unit)
            slot = (slot + 1) % sizeof table;
        if (!table[slot]) {
            table[slot] = lane + 1;
            distinct |= 1u << lane;
        }
    }
    return distinct;
}

/* Addresses that ascend with the lane, as most do, need only be compared with their neighbours. */
static uint32_t count_distinct(const uint64_t *addresses, uint32_t mask, unsigned bits)
{
    uint64_t previous = addresses[__builtin_ctz(mask)] >> bits;
    uint32_t n_distinct = 1;

    FOR_EACH_LANE (lane, mask) {
        uint64_t unit = addresses[lane] >> bits;
        if (unit < previous)
            return __builtin_popcount(distinct_lanes(addresses, mask, bits));
        n_distinct += unit != previous;
        previous = unit;
    }
    return n_distinct;
}

struct ccl_emu_cost ccl_emu_cost_sectors(const uint64_t *addresses, uint32_t mask, uint32_t width_bytes)
{
    uint32_t actual = count_distinct(addresses, mask, SECTOR_BITS);
    uint32_t packed = (__builtin_popcount(mask) * width_bytes + (1 << SECTOR_BITS) - 1) >> SECTOR_BITS;

    return (struct ccl_emu_cost){actual, MIN(actual, packed)};
}

uint32_t ccl_emu_cost_addresses(const uint64_t *addresses, uint32_t mask)
{
    return count_distinct(addresses, mask, 0);
}

/* The most words wanted from any one bank. Wide accesses are aligned, so their first words decide it. */
static uint32_t group_wavefronts(const uint64_t *addresses, uint32_t mask)
{
    uint8_t n_words[N_SHARED_BANKS] = {0};
    uint32_t most = 0;

    FOR_EACH_LANE (lane, distinct_lanes(addresses, mask, WORD_BITS)) {
        uint32_t n_in_bank = ++n_words[(addresses[lane] >> WORD_BITS) % N_SHARED_BANKS];
        most = MAX(most, n_in_bank);
    }
    return most;
}

static bool is_paired(const uint64_t *addresses, uint32_t mask, uint32_t distance)
{
    FOR_EACH_LANE (lane, mask)
        if (mask >> (lane ^ distance) & 1 && addresses[lane] != addresses[lane ^ distance])
            return false;
    return true;
}

struct ccl_emu_cost ccl_emu_cost_wavefronts(const uint64_t *addresses, uint32_t mask, uint32_t width_bytes,
                                            bool is_load)
{
    uint32_t n_words = MAX(width_bytes >> WORD_BITS, 1), group_size = N_LANES / n_words, actual = 0;

    if (is_load && n_words > 1 && (is_paired(addresses, mask, 1) || is_paired(addresses, mask, 2)))
        group_size *= 2;
    for (uint32_t first = 0; first < N_LANES; first += group_size)
        actual += group_wavefronts(addresses, mask & ALL_LANES >> (N_LANES - group_size) << first);
    return (struct ccl_emu_cost){actual, MIN(actual, n_words)};
}
