#include "verifier/verify/compare.h"
#include "analyzer/symbolic/range.h"
#include <inttypes.h>
#include <math.h>

/* A sum's error goes with its terms, not with its result, so a tolerance is taken of an element's magnitude
 * plus the mean magnitude of those that differ in its buffer. */
static const struct format {
    int exponent_bits, fraction_bits;
    double tolerance;
} formats[] = {[CCL_SEED_F16] = {5, 10, 1e-2},
               [CCL_SEED_BF16] = {8, 7, 5e-2},
               [CCL_SEED_F32] = {8, 23, 1e-4},
               [CCL_SEED_F64] = {11, 52, 1e-11}};

struct magnitude {
    double sum, n_elements;
};

struct tally {
    const struct ccl_emu_run *old_run;
    bool allows_rounding, is_rounded;
    GHashTable *magnitudes; /* interned buffer name -> struct magnitude */
    struct ccl_emu_comparison first;
    uint64_t n_differing;
};

static double real_of(enum ccl_seed_kind kind, uint64_t bits)
{
    struct format format = formats[kind];
    int top = (1 << format.exponent_bits) - 1, exponent = (int)(bits >> format.fraction_bits) & top;
    double fraction =
        ldexp((double)(bits & ((UINT64_C(1) << format.fraction_bits) - 1)), -format.fraction_bits);
    double size = exponent == top ? (fraction > 0 ? NAN : INFINITY)
                                  : ldexp(fraction + (exponent > 0), MAX(exponent, 1) - top / 2);

    return bits >> (format.exponent_bits + format.fraction_bits) & 1 ? -size : size;
}

static bool is_real(const struct ccl_emu_comparison *element)
{
    return element->element_kind < CCL_SEED_INTEGER;
}

bool ccl_run_has_atomics(const struct ccl_emu_run *run, const char *buffer)
{
    const GArray *counters = ccl_emu_run_profile(run)->counters;

    for (unsigned i = 0; i < counters->len; i++) {
        const struct ccl_emu_counter *counter = &g_array_index(counters, struct ccl_emu_counter, i);

        if (counter->op == CCL_EMU_ATOMIC &&
            (!buffer || counter->space == CCL_EMU_SHARED || g_strcmp0(counter->buffer, buffer) == 0))
            return true;
    }
    return false;
}

static void add_magnitude(const struct ccl_emu_comparison *element, void *data)
{
    struct tally *tally = data;
    double old = is_real(element) ? real_of(element->element_kind, element->first_bits) : NAN;
    struct magnitude *magnitude = g_hash_table_lookup(tally->magnitudes, element->buffer);

    if (!magnitude)
        g_hash_table_insert(tally->magnitudes, (gpointer)element->buffer,
                            magnitude = g_new0(struct magnitude, 1));
    magnitude->sum += isfinite(old) ? fabs(old) : 0;
    magnitude->n_elements += isfinite(old) != 0;
}

static bool is_tolerated(struct tally *tally, const struct ccl_emu_comparison *element)
{
    const struct magnitude *magnitude = g_hash_table_lookup(tally->magnitudes, element->buffer);
    double old = real_of(element->element_kind, element->first_bits),
           new = real_of(element->element_kind, element->second_bits);
    double scale = fabs(old) + magnitude->sum / MAX(magnitude->n_elements, 1);
    bool is_close = isfinite(old) && fabs(old - new) <= formats[element->element_kind].tolerance * scale &&
                    (tally->allows_rounding || ccl_run_has_atomics(tally->old_run, element->buffer));

    tally->is_rounded |= is_close;
    return is_close || (isnan(old) && isnan(new));
}

static void judge(const struct ccl_emu_comparison *element, void *data)
{
    struct tally *tally = data;

    if (!(is_real(element) && is_tolerated(tally, element)) && tally->n_differing++ == 0)
        tally->first = *element;
}

static char *show(const struct ccl_emu_comparison *element, uint64_t bits)
{
    int n_spare_bits = element->element_bytes >= 4 ? 64 - 8 * (int)element->element_bytes : 0;

    if (is_real(element))
        return g_strdup_printf("%.*g", element->element_bytes == 8 ? 17 : 9,
                               real_of(element->element_kind, bits));
    return g_strdup_printf("%" PRId64, (int64_t)(bits << n_spare_bits) >> n_spare_bits);
}

static char *describe(const struct tally *tally, const struct ccl_emu_run *new_run)
{
    const struct ccl_emu_comparison *element = &tally->first;
    g_autofree char *old = show(element, element->first_bits), *new = show(element, element->second_bits);
    GString *text = g_string_new("");

    if (element->record_bytes != element->element_bytes)
        g_string_printf(text, "the field at byte %" PRId64 " of ",
                        ccl_floor_mod(element->element_offset_bytes, element->record_bytes));
    g_string_append_printf(text, "%s[%" PRId64 "] ", element->buffer,
                           ccl_floor_div(element->element_offset_bytes, element->record_bytes));
    if (!ccl_emu_run_wrote(new_run, element->buffer, element->offset_bytes))
        g_string_append_printf(text, "is no longer written (it was %s)", old);
    else if (!ccl_emu_run_wrote(tally->old_run, element->buffer, element->offset_bytes))
        g_string_append_printf(text, "is now written (with %s)", new);
    else
        g_string_append_printf(text, "is %s where it was %s", new, old);
    if (tally->n_differing > 1)
        g_string_append_printf(text, ", one of %" PRIu64 " elements that differ", tally->n_differing);
    return g_string_free(text, FALSE);
}

struct ccl_agreement ccl_runs_compare(const struct ccl_emu_run *old_run, const struct ccl_emu_run *new_run,
                                      enum ccl_emu_compared compared, bool allows_rounding)
{
    g_autoptr(GHashTable) magnitudes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct tally tally = {.old_run = old_run, .allows_rounding = allows_rounding, .magnitudes = magnitudes};
    struct ccl_emu_comparison whole;

    ccl_emu_run_visit_differences(old_run, new_run, compared, add_magnitude, &tally, &whole);
    if (whole.n_bytes_differing)
        ccl_emu_run_visit_differences(old_run, new_run, compared, judge, &tally, &whole);
    return (struct ccl_agreement){whole.n_bytes_compared, tally.is_rounded,
                                  tally.n_differing ? describe(&tally, new_run) : NULL};
}
