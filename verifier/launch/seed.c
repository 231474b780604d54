#include "verifier/launch/seed.h"

#include <string.h>

static const struct float_format {
    unsigned exponent_bits, fraction_bits;
} float_formats[] = {
    [CCL_SEED_F16] = {5, 10}, [CCL_SEED_BF16] = {8, 7}, [CCL_SEED_F32] = {8, 23}, [CCL_SEED_F64] = {11, 52}};

static uint32_t float_bytes(enum ccl_seed_kind kind)
{
    return (1 + float_formats[kind].exponent_bits + float_formats[kind].fraction_bits) / 8;
}

uint64_t ccl_seed_mix(uint64_t value)
{
    value += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

static struct ccl_seed array_of(uint64_t key, struct ccl_seed_field element)
{
    element.count = 1;
    return (struct ccl_seed){
        .key = key, .record_bytes = element.element_bytes, .n_fields = 1, .fields = {element}};
}

struct ccl_seed ccl_seed_of_floats(uint64_t key, enum ccl_seed_kind kind)
{
    return array_of(key, (struct ccl_seed_field){.kind = kind, .element_bytes = float_bytes(kind)});
}

struct ccl_seed ccl_seed_of_integers(uint64_t key, uint32_t element_bytes, int64_t low, int64_t high)
{
    return array_of(key, (struct ccl_seed_field){CCL_SEED_INTEGER, 0, element_bytes, 1, low, high, 0});
}

struct ccl_seed ccl_seed_of_monotone(uint64_t key, uint32_t element_bytes, int64_t low, int64_t high,
                                     uint32_t length)
{
    return array_of(key, (struct ccl_seed_field){CCL_SEED_MONOTONE, 0, element_bytes, 1, low, high, length});
}

struct ccl_seed ccl_seed_of_permutation(uint64_t key, uint32_t element_bytes, int64_t low, int64_t high)
{
    return array_of(key, (struct ccl_seed_field){CCL_SEED_PERMUTATION, 0, element_bytes, 1, low, high, 0});
}

static bool is_well_formed(const struct ccl_seed_field *field)
{
    uint32_t bytes = field->element_bytes;

    if (field->kind >= CCL_SEED_N_KINDS || field->count == 0)
        return false;
    if (field->kind < CCL_SEED_INTEGER)
        return bytes == float_bytes(field->kind);
    return (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8) && field->low <= field->high;
}

bool ccl_seed_add_field(struct ccl_seed *seed, struct ccl_seed_field field)
{
    uint64_t end = field.offset_bytes + (uint64_t)field.count * field.element_bytes;

    if (seed->n_fields == CCL_SEED_MAX_FIELDS || !is_well_formed(&field) || end > seed->record_bytes)
        return false;
    seed->fields[seed->n_fields++] = field;
    return true;
}

static int64_t floor_divide(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

/* Infinities and NaN are rare, or every sum over a row would be NaN and hide all other differences. */
static uint64_t float_value(struct float_format format, bool special, uint64_t random)
{
    uint64_t unit = UINT64_C(1) << format.fraction_bits;
    uint64_t one = ((UINT64_C(1) << (format.exponent_bits - 1)) - 1) * unit;
    uint64_t infinity = ((UINT64_C(1) << format.exponent_bits) - 1) * unit;
    uint64_t sign = (random >> 63) << (format.exponent_bits + format.fraction_bits);
    unsigned choice = special ? ccl_seed_mix(random) % 128 : 128;

    if (choice == 0)
        return infinity | unit / 2;
    if (choice <= 2)
        return sign | infinity;
    if (choice < 32)
        return sign;
    if (choice < 96)
        return sign | (one + choice % 2 * unit);
    return sign | (one - (random >> 52 & 0x7ff) % 3 * unit) | (random & (unit - 1));
}

/* The nearest normal number. */
static uint64_t to_format(struct float_format format, double number)
{
    uint64_t bits;

    memcpy(&bits, &number, sizeof bits);
    unsigned n_dropped = 52 - format.fraction_bits;
    int64_t unit = INT64_C(1) << format.fraction_bits, bias = (INT64_C(1) << (format.exponent_bits - 1)) - 1;
    int64_t rounded = (int64_t)(((bits & INT64_MAX) + (UINT64_C(1) << n_dropped) / 2) >> n_dropped);
    int64_t magnitude = rounded - (1023 - bias) * unit, largest = (2 * bias + 1) * unit - 1;

    magnitude = magnitude < unit ? unit : magnitude > largest ? largest : magnitude;
    return (bits >> 63) << (format.exponent_bits + format.fraction_bits) | (uint64_t)magnitude;
}

/* A third are the landmark itself. Other reals are from a quarter of it to four times it, of either sign. */
static uint64_t landmark_value(const struct ccl_seed *seed, enum ccl_seed_kind kind, uint64_t random)
{
    double landmark = seed->landmarks[(random >> 8 & 0xffff) % seed->n_landmarks];
    int side = (int)((random >> 24 & 0xffff) % 3) - 1;
    double factor = (1 + (double)(random >> 44) / 0x1p20) * (double)(1 << (random >> 40 & 3)) / 4;

    if (kind == CCL_SEED_INTEGER)
        return (uint64_t)((int64_t)landmark + side);
    return to_format(float_formats[kind], side ? side * factor * landmark : landmark);
}

static bool takes_landmark(const struct ccl_seed *seed, const struct ccl_seed_field *field, uint64_t random)
{
    return seed->n_landmarks && random % 4 &&
           (field->kind < CCL_SEED_INTEGER || (field->kind == CCL_SEED_INTEGER && field->high > 1));
}

/* Element i lies between the i-th and the next of "length" even steps, so order is kept and gaps vary. */
static uint64_t monotone_value(const struct ccl_seed_field *field, int64_t index, uint64_t random)
{
    unsigned __int128 span = (uint64_t)field->high - (uint64_t)field->low;

    if (index <= 0)
        return field->low;
    if (index >= field->length)
        return field->high;
    uint64_t first = span * index / field->length, next = span * (index + 1) / field->length;
    return (uint64_t)field->low + first + random % (next - first + 1);
}

/* Each step is a bijection on the numbers under "mask"; repeating until the result is in range keeps it one.
 */
static uint64_t permute(uint64_t key, uint64_t index, uint64_t last)
{
    int bits = last ? 64 - __builtin_clzll(last) : 1;
    uint64_t mask = UINT64_MAX >> (64 - bits);

    do {
        for (uint64_t round = 0; round < 3; round++) {
            uint64_t random = ccl_seed_mix(key + round);
            index = (index * (random | 1) + (random >> 32)) & mask;
            index ^= index >> (bits + 1) / 2;
        }
    } while (index > last);
    return index;
}

static uint64_t element_value(const struct ccl_seed *seed, const struct ccl_seed_field *field, int64_t index)
{
    uint64_t key = ccl_seed_mix(seed->key) + ((uint64_t)field->offset_bytes << 40);
    uint64_t random = ccl_seed_mix(key + (uint64_t)index);
    uint64_t last = (uint64_t)field->high - (uint64_t)field->low;
    __int128 n_values = (__int128)last + 1;

    if (takes_landmark(seed, field, random))
        return landmark_value(seed, field->kind, random);
    switch (field->kind) {
    case CCL_SEED_INTEGER:
        return (uint64_t)field->low + (last == UINT64_MAX ? random : random % (last + 1));
    case CCL_SEED_MONOTONE:
        return monotone_value(field, index, random);
    case CCL_SEED_PERMUTATION:
        return (uint64_t)field->low + permute(key, (index % n_values + n_values) % n_values, last);
    default:
        return float_value(float_formats[field->kind], seed->special, random);
    }
}

/* Write what "field" of record number "record" contributes to the window [begin, end) held in "out". */
static void fill_field(const struct ccl_seed *seed, const struct ccl_seed_field *field, int64_t record,
                       int64_t begin, int64_t end, uint8_t *out)
{
    int64_t bytes = field->element_bytes, start = record * seed->record_bytes + field->offset_bytes;

    for (int64_t i = begin > start ? (begin - start) / bytes : 0; i < field->count; i++) {
        int64_t at = start + i * bytes;
        if (at >= end)
            break;
        uint64_t value = element_value(seed, field, record * field->count + i);
        if (bytes == 4 && at >= begin && at + bytes <= end)
            memcpy(out + (at - begin), &value, 4); /* the common case, on a little-endian host */
        else
            for (int64_t byte = at; byte < at + bytes; byte++, value >>= 8)
                if (byte >= begin && byte < end)
                    out[byte - begin] = (uint8_t)value;
    }
}

void ccl_seed_fill(const struct ccl_seed *seed, int64_t offset_bytes, void *out, size_t n_bytes)
{
    int64_t end = offset_bytes + (int64_t)n_bytes, pitch = seed->record_bytes;

    memset(out, 0, n_bytes);
    if (seed->n_fields == 0)
        return;
    for (int64_t record = floor_divide(offset_bytes, pitch); record * pitch < end; record++)
        for (uint32_t i = 0; i < seed->n_fields; i++)
            fill_field(seed, &seed->fields[i], record, offset_bytes, end, out);
}
