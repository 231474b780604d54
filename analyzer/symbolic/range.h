/* Closed integer intervals. Arithmetic saturates, and CCL_UNBOUNDED stands for "no bound". */
#ifndef CCL_SYMBOLIC_RANGE_H
#define CCL_SYMBOLIC_RANGE_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define CCL_UNBOUNDED INT64_MAX
#define CCL_RANGE_ALL ((struct ccl_range){-CCL_UNBOUNDED, CCL_UNBOUNDED})

struct ccl_range {
    int64_t low, high;
};

static inline struct ccl_range ccl_range_point(int64_t number)
{
    return (struct ccl_range){number, number};
}

static inline bool ccl_range_is_point(struct ccl_range range)
{
    return range.low == range.high && range.high != CCL_UNBOUNDED && range.low != -CCL_UNBOUNDED;
}

static inline int64_t ccl_saturate(__int128 number)
{
    return (int64_t)CLAMP(number, -CCL_UNBOUNDED, CCL_UNBOUNDED);
}

static inline struct ccl_range ccl_range_add(struct ccl_range a, struct ccl_range b)
{
    bool no_low = a.low == -CCL_UNBOUNDED || b.low == -CCL_UNBOUNDED;
    bool no_high = a.high == CCL_UNBOUNDED || b.high == CCL_UNBOUNDED;

    return (struct ccl_range){no_low ? -CCL_UNBOUNDED : ccl_saturate((__int128)a.low + b.low),
                              no_high ? CCL_UNBOUNDED : ccl_saturate((__int128)a.high + b.high)};
}

static inline struct ccl_range ccl_range_hull(struct ccl_range a, struct ccl_range b)
{
    return (struct ccl_range){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static inline struct ccl_range ccl_range_scale(struct ccl_range range, int64_t factor)
{
    int64_t a = ccl_saturate((__int128)range.low * factor), b = ccl_saturate((__int128)range.high * factor);

    return (struct ccl_range){MIN(a, b), MAX(a, b)};
}

/* Division that rounds down; "divisor" is positive. */
static inline int64_t ccl_floor_div(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static inline int64_t ccl_floor_mod(int64_t number, int64_t divisor)
{
    return number % divisor + (number % divisor < 0 ? divisor : 0);
}

/* Two's complement arithmetic, without C's undefined overflow. */
static inline int64_t ccl_wrapping_mul_add(int64_t a, int64_t b, int64_t c)
{
    return (int64_t)((uint64_t)a * (uint64_t)b + (uint64_t)c);
}
#endif
