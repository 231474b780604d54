/* A local search for numbers that pass the host's guards. Each move mends the first guard that fails. */
#include "verifier/verify/recipe.h"
#include <math.h>

enum { MAX_MOVES = 24, MAX_SIZE = 1 << 22, ENDLESS = 1 << 24, PASSES_OF_ENDLESS_LOOP = 3 };

struct move {
    struct ccl_unknown *unknown;
    int64_t number;
    bool takes_equals; /* sizes with the same number move with it, so that a square stays one */
    unsigned n_failing;
};

static unsigned count_failing(const struct ccl_site *site)
{
    unsigned n = 0;

    for (unsigned i = 0; i < site->conditions->len; i++)
        n += !ccl_site_compute(site, site->conditions->pdata[i]);
    return n;
}

static ccl_value first_failing(const struct ccl_site *site)
{
    for (unsigned i = 0; i < site->conditions->len; i++)
        if (!ccl_site_compute(site, site->conditions->pdata[i]))
            return site->conditions->pdata[i];
    return NULL;
}

static void make_move(struct ccl_pairing *pairing, struct move move)
{
    int64_t before = move.unknown->number;

    for (unsigned i = 0; move.takes_equals && i < pairing->unknowns->len; i++) {
        struct ccl_unknown *other = pairing->unknowns->pdata[i];

        if (other->role == CCL_ROLE_SIZE && !other->is_pinned && other->number == before)
            other->number = move.number;
    }
    move.unknown->number = move.number;
}

static bool is_allowed(const struct ccl_unknown *unknown, int64_t number)
{
    bool is_extent = unknown->role <= CCL_ROLE_GRID;

    return number >= MAX(unknown->value->range.low, is_extent ? 1 : INT32_MIN) &&
           number <= MIN(unknown->value->range.high, is_extent ? MAX_SIZE : INT64_MAX);
}

static void consider(struct ccl_pairing *pairing, ccl_value condition, struct move move, struct move *best)
{
    g_autofree int64_t *before = g_new(int64_t, pairing->unknowns->len);

    if (!is_allowed(move.unknown, move.number))
        return;
    for (unsigned i = 0; i < pairing->unknowns->len; i++)
        before[i] = ((struct ccl_unknown *)pairing->unknowns->pdata[i])->number;
    make_move(pairing, move);
    move.n_failing =
        ccl_site_compute(pairing->old_site, condition) ? count_failing(pairing->old_site) : UINT_MAX;
    for (unsigned i = 0; i < pairing->unknowns->len; i++)
        ((struct ccl_unknown *)pairing->unknowns->pdata[i])->number = before[i];
    if (move.n_failing < best->n_failing)
        *best = move;
}

static void add_landmark(GArray *landmarks, int64_t number)
{
    number = number > -INT32_MAX && number < INT32_MAX ? ABS(number) : 0;
    if (number)
        g_array_append_val(landmarks, number);
}

static bool add_constants(ccl_value value, void *landmarks)
{
    add_landmark(landmarks, value->constant);
    for (int i = 0; i < 3 && value->operands[i]; i++)
        add_landmark(landmarks, value->operands[i]->constant);
    return !ccl_value_is_free(value);
}

/* In order of preference: half and double, numbers at and around those that the condition mentions, and
 * others. */
static GArray *candidates_for(int64_t number, const GArray *landmarks)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof number);
    int64_t scaled[] = {number / 2, 2 * number};
    int64_t others[] = {INT64_C(1) << g_bit_storage(number), 0, 1, INT32_MAX, INT64_C(1) << 40};

    g_array_append_vals(candidates, scaled, G_N_ELEMENTS(scaled));
    for (unsigned i = 0; i < landmarks->len; i++) {
        int64_t landmark = g_array_index(landmarks, int64_t, i);
        int64_t near[] = {(number / landmark + 1) * landmark, landmark + number, landmark, landmark + 1,
                          landmark - 1};

        g_array_append_vals(candidates, near, G_N_ELEMENTS(near));
    }
    return g_array_append_vals(candidates, others, G_N_ELEMENTS(others));
}

static void consider_unknown(struct ccl_pairing *pairing, ccl_value condition, struct ccl_unknown *unknown,
                             const GArray *landmarks, struct move *best)
{
    g_autoptr(GArray) candidates = candidates_for(CLAMP(unknown->number, 0, INT32_MAX), landmarks);

    for (unsigned i = 0; i < 2 * candidates->len; i++)
        if (i % 2 == 0 || unknown->role == CCL_ROLE_SIZE)
            consider(pairing, condition,
                     (struct move){unknown, g_array_index(candidates, int64_t, i / 2), i % 2, 0}, best);
}

enum { N_TIERS = 3 };

/* What the launch does not use gives way first, and sizes last. */
static unsigned tier_of(const struct ccl_unknown *unknown)
{
    return unknown->role == CCL_ROLE_SIZE ? 2 : unknown->places != CCL_IN_OLD;
}

static struct move best_move(struct ccl_pairing *pairing, ccl_value condition)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GArray) landmarks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    struct move best = {.n_failing = UINT_MAX};

    ccl_value_list_free(condition, values);
    ccl_value_walk(condition, CCL_HAS_INDEX | CCL_HAS_UNKNOWN, add_constants, landmarks);
    for (unsigned i = 0; i < values->len; i++)
        add_landmark(landmarks, ccl_site_unknown(pairing->old_site, values->pdata[i])->number);
    for (unsigned i = 0; i < N_TIERS * values->len; i++) {
        struct ccl_unknown *unknown = ccl_site_unknown(pairing->old_site, values->pdata[i % values->len]);

        if (!unknown->is_pinned && unknown->role != CCL_ROLE_POINTER && tier_of(unknown) == i / values->len)
            consider_unknown(pairing, condition, unknown, landmarks, &best);
    }
    return best;
}

bool ccl_pairing_solve(struct ccl_pairing *pairing)
{
    for (int n_moves = 0; n_moves < MAX_MOVES; n_moves++) {
        ccl_value condition = first_failing(pairing->old_site);
        struct move move = condition ? best_move(pairing, condition) : (struct move){0};

        if (!move.unknown)
            return !condition;
        make_move(pairing, move);
    }
    return false;
}

static bool allows(const struct ccl_pairing *pairing, struct ccl_unknown *counter, int64_t number)
{
    counter->number = number;
    return !first_failing(pairing->old_site);
}

static void advance(const struct ccl_pairing *pairing, struct ccl_unknown *counter, double phase)
{
    int64_t first = counter->number, last = first, step = 1;

    for (; step < ENDLESS && allows(pairing, counter, last + step); step *= 2)
        last += step;
    if (step >= ENDLESS)
        last = first + PASSES_OF_ENDLESS_LOOP;
    for (step = step < ENDLESS ? step / 2 : 0; step; step /= 2)
        last += allows(pairing, counter, last + step) ? step : 0;
    if (!allows(pairing, counter, first + lround(phase * (double)(last - first))))
        counter->number = first;
}

void ccl_pairing_advance(struct ccl_pairing *pairing, double phase)
{
    for (unsigned i = 0; i < pairing->unknowns->len; i++)
        if (((struct ccl_unknown *)pairing->unknowns->pdata[i])->role == CCL_ROLE_COUNTER)
            advance(pairing, pairing->unknowns->pdata[i], phase);
}
