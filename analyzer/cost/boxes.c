/* Cutting a launch into boxes, and each box into weighted classes of requests. */
#include <math.h>
#include "analyzer/cost/tally.h"

enum {
    FEW_CLASSES = 16,          /* a box with no more is not worth cutting */
    ASSUMED_ITERATIONS = 1024, /* of a loop whose end we cannot see */
    MIN_SAMPLES = 2,
};
#define UNBOUNDED_ITERATIONS (INT64_C(1) << 39)

/* Exact means deserve more work than means over assumed sizes. */
static const struct budget {
    int n_cuts, n_classes, n_samples;
} exact_budget = {96, 2048, 192}, assumed_budget = {40, 96, 48};

struct box {
    struct ccl_range ranges[CCL_MAX_VARIABLES];
    double volume;
};

struct census {
    struct ccl_tally *tally;
    const struct ccl_scenario *scenario;
    struct ccl_tape *tape;
    unsigned n_variables;
    struct budget left;
    GArray *boxes; /* yet to be counted */
    double volume; /* of all boxes that may hold requests */
};

/* Along one variable, a box is "n_classes" classes, each of which repeats with its addresses moved by
 * "shift". */
struct axis {
    int64_t n_classes, shift;
};

static int64_t extent_of(struct ccl_range range)
{
    return range.high - range.low + 1;
}

static bool is_dead(struct census *census, const struct box *box)
{
    struct ccl_tape *tape = census->tape;

    ccl_tape_bound(tape, box->ranges, tape->n_nodes - 1);
    for (unsigned i = 0; i < tape->n_guards; i++)
        if (!tape->nodes[tape->guards[i]].range.high)
            return true;
    return false;
}

static void add_box(struct census *census, struct box box, int variable, struct ccl_range range)
{
    box.ranges[variable] = range;
    if (range.low > range.high || is_dead(census, &box))
        return;
    box.volume = 1;
    for (unsigned v = 0; v < census->n_variables; v++)
        box.volume *= (double)extent_of(box.ranges[v]);
    census->volume += box.volume;
    g_array_append_val(census->boxes, box);
}

/* A comparison is settled once it has one value, and a remainder once its dividend stays within one multiple.
 */
static bool is_settled(const struct ccl_tape *tape, const struct ccl_node *node)
{
    if (node->value->op != CCL_VALUE_FLOOR_MOD)
        return ccl_range_is_point(node->range);
    return ccl_range_is_point(ccl_operation_range(
        CCL_VALUE_FLOOR_DIV,
        (struct ccl_range[3]){tape->nodes[node->operands[0]].range, tape->nodes[node->operands[1]].range}));
}

/* How many values, from one end of a variable's range, keep a node settled (or, with "wants_false", false).
 */
static int64_t settled_length(struct census *census, struct box box, int variable, unsigned node,
                              bool from_low, bool wants_false)
{
    struct ccl_range whole = box.ranges[variable];
    int64_t good = 0, bad = extent_of(whole) + 1;

    while (bad - good > 1) {
        int64_t length = good ? good + (bad - good) / 2 : 1;

        box.ranges[variable] = from_low ? (struct ccl_range){whole.low, whole.low + length - 1}
                                        : (struct ccl_range){whole.high - length + 1, whole.high};
        ccl_tape_bound(census->tape, box.ranges, node);
        bool holds = wants_false ? !census->tape->nodes[node].range.high
                                 : is_settled(census->tape, &census->tape->nodes[node]);

        *(holds ? &good : &bad) = length;
    }
    return good;
}

/* Cut off the ends of the launch where some guard is false. This is what bounds the loops. */
static void tighten(struct census *census, struct box *box)
{
    const struct ccl_tape *tape = census->tape;

    for (unsigned v = census->n_variables; v-- > 0;)
        for (unsigned g = 0; g < tape->n_guards && box->ranges[v].low < box->ranges[v].high; g++) {
            if (!(tape->nodes[tape->guards[g]].variables >> v & 1))
                continue;
            int64_t n_false = settled_length(census, *box, (int)v, tape->guards[g], false, true);

            box->ranges[v].high = MAX(box->ranges[v].high - n_false, box->ranges[v].low);
        }
}

static struct axis axis_of(struct census *census, const struct box *box, int variable)
{
    struct ccl_tape *tape = census->tape;
    int64_t extent = extent_of(box->ranges[variable]);

    if (extent == 1)
        return (struct axis){1, 0};
    ccl_tape_find_periods(tape, variable);
    struct ccl_period address = tape->nodes[tape->address].period;
    int64_t length = address.length;

    for (unsigned i = 0; i < tape->n_guards; i++)
        length = ccl_period_combine(length, tape->nodes[tape->guards[i]].period.shift
                                                ? 0
                                                : tape->nodes[tape->guards[i]].period.length);
    for (unsigned i = 0; i < tape->n_witnesses; i++)
        length = ccl_period_combine(length, tape->nodes[tape->witnesses[i]].period.length);
    if (!length || length >= extent)
        return (struct axis){extent, 0};
    return (struct axis){length, ccl_wrapping_mul_add(address.shift, length / address.length, 0)};
}

/* Spread the weights over "n_copies" moves by "shift", modulo "period". */
static void spread(double weights[CCL_SECTOR_BYTES], int period, int64_t shift, int64_t n_copies)
{
    double spread_out[CCL_SECTOR_BYTES] = {0};
    int step = (int)ccl_floor_mod(shift, period), cycle = period / (int)ccl_gcd(period, step);

    for (int from = 0; n_copies > 1 && from < period; from++)
        for (int i = 0; weights[from] != 0 && i < MIN(cycle, n_copies); i++) {
            int64_t n_alike = (n_copies - i + cycle - 1) / cycle;

            spread_out[(from + i * step) % period] += weights[from] * (double)n_alike;
        }
    if (n_copies > 1)
        memcpy(weights, spread_out, sizeof spread_out);
}

static void add_class(struct census *census, const struct box *box, const struct axis *axes,
                      const int64_t *class, double weight)
{
    double weights[CCL_SECTOR_BYTES] = {weight};
    int64_t point[CCL_MAX_VARIABLES];

    for (unsigned v = 0; v < census->n_variables; v++) {
        point[v] = box->ranges[v].low + class[v];
        spread(weights, ccl_space_period_bytes(census->scenario->access->space), axes[v].shift,
               (box->ranges[v].high - point[v]) / axes[v].n_classes + 1);
    }
    ccl_tally_add(census->tally, census->scenario, census->tape, point, weights);
}

static void enumerate(struct census *census, const struct box *box, const struct axis *axes)
{
    int64_t class[CCL_MAX_VARIABLES] = {0};

    for (unsigned v = 0; v <= census->n_variables && !census->tally->varying;) {
        add_class(census, box, axes, class, 1);
        census->left.n_classes--;
        for (v = 0; v < census->n_variables && ++class[v] == axes[v].n_classes; v++)
            class[v] = 0;
        v += v == census->n_variables;
    }
}

/* Classes picked by an additive recurrence with irrational steps, which spreads them evenly and repeatably.
 */
static void sample(struct census *census, const struct box *box, const struct axis *axes, double n_classes,
                   int n_samples)
{
    static const int primes[] = {5, 2, 3, 7, 11, 13, 17, 19};
    int64_t class[CCL_MAX_VARIABLES];

    census->tally->is_estimate = true;
    for (int s = 0; s < n_samples && !census->tally->varying; s++) {
        for (unsigned v = 0, n_used = 0; v < census->n_variables; n_used += axes[v++].n_classes > 1) {
            double position =
                0.5 + (s + census->boxes->len) * sqrt(primes[n_used % G_N_ELEMENTS(primes)]) / 2;

            class[v] = MIN((int64_t)(fmod(position, 1) * (double)axes[v].n_classes), axes[v].n_classes - 1);
        }
        add_class(census, box, axes, class, n_classes / n_samples);
    }
}

/* The first live comparison or wrap-around that a variable passes through within the box, or 0. */
static unsigned crossing_node(struct census *census, int variable)
{
    struct ccl_tape *tape = census->tape;

    ccl_tape_find_periods(tape, variable);
    for (unsigned i = 1; i < tape->n_nodes; i++) {
        const struct ccl_node *node = &tape->nodes[i];
        bool is_comparison = node->value->op == CCL_VALUE_IS_NEGATIVE || node->value->op == CCL_VALUE_IS_ZERO;

        if (node->is_live &&
            ((is_comparison && !node->period.length) ||
             (ccl_value_is_wrap(node->value) && !is_settled(tape, node) && node->period.length != 1)))
            return i;
    }
    return 0;
}

/* Peel off the ends where a crossing is settled; if no variable has any, halve the one with most classes. */
static bool cut(struct census *census, const struct box *box, const struct axis *axes)
{
    unsigned nodes[CCL_MAX_VARIABLES];
    int widest = -1;

    for (unsigned v = 0; v < census->n_variables; v++) {
        nodes[v] = axes[v].n_classes > 1 ? crossing_node(census, (int)v) : 0;
        if (nodes[v] && (widest < 0 || axes[v].n_classes > axes[widest].n_classes))
            widest = (int)v;
    }
    for (int v = 0; v < (int)census->n_variables; v++) {
        struct ccl_range whole = box->ranges[v];
        int64_t head = nodes[v] ? settled_length(census, *box, v, nodes[v], true, false) : 0;
        int64_t tail = nodes[v] ? settled_length(census, *box, v, nodes[v], false, false) : 0;

        tail = MIN(tail, extent_of(whole) - head);
        if (2 * (head + tail) < extent_of(whole) || head == extent_of(whole))
            continue;
        add_box(census, *box, v, (struct ccl_range){whole.low, whole.low + head - 1});
        add_box(census, *box, v, (struct ccl_range){whole.low + head, whole.high - tail});
        add_box(census, *box, v, (struct ccl_range){whole.high - tail + 1, whole.high});
        return true;
    }
    if (widest < 0)
        return false;
    struct ccl_range whole = box->ranges[widest];

    add_box(census, *box, widest, (struct ccl_range){whole.low, whole.low + extent_of(whole) / 2 - 1});
    add_box(census, *box, widest, (struct ccl_range){whole.low + extent_of(whole) / 2, whole.high});
    return true;
}

static void count_box(struct census *census, const struct box *box)
{
    struct axis axes[CCL_MAX_VARIABLES];
    double n_classes = 1;

    ccl_tape_bound(census->tape, box->ranges, census->tape->n_nodes - 1);
    ccl_tape_mark_live(census->tape);
    for (unsigned v = 0; v < census->n_variables; v++) {
        axes[v] = axis_of(census, box, (int)v);
        n_classes *= (double)axes[v].n_classes;
    }
    if (n_classes > FEW_CLASSES && census->left.n_cuts > 0) {
        census->left.n_cuts--;
        if (cut(census, box, axes)) {
            census->volume -= box->volume;
            return;
        }
    }
    int n_samples =
        MAX((int)(census->left.n_samples * box->volume / MAX(census->volume, box->volume)), MIN_SAMPLES);
    unsigned n_shares = census->boxes->len / 2 + 1;

    if (n_classes <= MAX(census->left.n_classes / (double)n_shares, n_samples))
        enumerate(census, box, axes);
    else
        sample(census, box, axes, n_classes, n_samples);
}

static struct box take_largest(GArray *boxes)
{
    unsigned largest = 0;

    for (unsigned i = 1; i < boxes->len; i++)
        if (g_array_index(boxes, struct box, i).volume > g_array_index(boxes, struct box, largest).volume)
            largest = i;
    struct box box = g_array_index(boxes, struct box, largest);

    g_array_remove_index_fast(boxes, largest);
    return box;
}

/* Bounds on one loop may depend on another's, so a second pass can bound what the first could not. */
static struct box whole_launch(struct census *census)
{
    struct box box = {0};

    memcpy(box.ranges, census->scenario->ranges, sizeof box.ranges);
    tighten(census, &box);
    for (unsigned v = census->n_variables; v-- > 0;) {
        if (box.ranges[v].high >= UNBOUNDED_ITERATIONS)
            tighten(census, &box);
        if (box.ranges[v].high >= UNBOUNDED_ITERATIONS) {
            box.ranges[v].high = ASSUMED_ITERATIONS - 1;
            census->tally->is_estimate = true;
        }
    }
    return box;
}

void ccl_tally_launch(struct ccl_tally *tally, const struct ccl_scenario *scenario, struct ccl_tape *tape)
{
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(struct box));
    struct census census = {
        tally, scenario, tape, scenario->n_variables, scenario->is_assumed ? assumed_budget : exact_budget,
        boxes, 0};
    struct box box = whole_launch(&census);

    memcpy(tally->extent, box.ranges, sizeof tally->extent);
    add_box(&census, box, 0, box.ranges[0]);
    while (boxes->len && !tally->varying) {
        box = take_largest(boxes);
        count_box(&census, &box);
    }
}
