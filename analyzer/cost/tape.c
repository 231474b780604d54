#include "analyzer/cost/tape.h"

enum { MAX_NODES = 4096 };
#define MAX_PERIOD (INT64_C(1) << 30)

struct compiler {
    const struct ccl_scenario *scenario;
    struct ccl_arena *arena;
    GArray *nodes;
    GHashTable *positions; /* value -> position + 1 */
};

static int variable_number(const struct ccl_scenario *scenario, ccl_value index)
{
    for (unsigned i = 0; i < scenario->n_variables; i++)
        if (scenario->variables[i] == index)
            return (int)i;
    return -1;
}

static unsigned compile(struct compiler *compiler, ccl_value value)
{
    unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(compiler->positions, value));

    if (known || compiler->nodes->len > MAX_NODES)
        return known ? known - 1 : 0;
    struct ccl_node node = {
        .value = value,
        .variable = value->op == CCL_VALUE_INDEX ? variable_number(compiler->scenario, value) : -1};
    unsigned n_terms = value->op == CCL_VALUE_SUM ? value->n_terms : 0;
    unsigned *terms = CCL_NEW_N(compiler->arena, unsigned, n_terms);

    node.variables = node.variable >= 0 ? 1U << node.variable : 0;
    for (unsigned i = 0; i < n_terms; i++) {
        terms[i] = compile(compiler, value->terms[i].factor);
        node.variables |= g_array_index(compiler->nodes, struct ccl_node, terms[i]).variables;
    }
    for (int i = 0; i < 3 && value->op >= CCL_VALUE_PRODUCT && value->operands[i]; i++) {
        node.operands[i] = compile(compiler, value->operands[i]);
        node.variables |= g_array_index(compiler->nodes, struct ccl_node, node.operands[i]).variables;
    }
    node.terms = terms;
    g_array_append_val(compiler->nodes, node);
    g_hash_table_insert(compiler->positions, (gpointer)value, GUINT_TO_POINTER(compiler->nodes->len));
    return compiler->nodes->len - 1;
}

struct ccl_tape *ccl_tape_new(const struct ccl_scenario *scenario)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    struct ccl_tape *tape = g_new0(struct ccl_tape, 1);
    struct compiler compiler = {scenario, ccl_pool_arena(scenario->instance->pool),
                                g_array_new(FALSE, FALSE, sizeof(struct ccl_node)), positions};

    compile(&compiler, ccl_value_number(scenario->instance->pool, 0)); /* what absent operands refer to */
    tape->guards = CCL_NEW_N(compiler.arena, unsigned, tape->n_guards = scenario->guards->len);
    tape->witnesses = CCL_NEW_N(compiler.arena, unsigned, tape->n_witnesses = scenario->witnesses->len);
    for (unsigned i = 0; i < tape->n_guards; i++)
        tape->guards[i] = compile(&compiler, scenario->guards->pdata[i]);
    tape->address = compile(&compiler, scenario->address);
    for (unsigned i = 0; i < tape->n_witnesses; i++)
        tape->witnesses[i] =
            compile(&compiler, g_array_index(scenario->witnesses, struct ccl_witness, i).value);
    tape->n_nodes = compiler.nodes->len;
    tape->nodes = (struct ccl_node *)g_array_free(compiler.nodes, FALSE);
    if (tape->n_nodes > MAX_NODES)
        g_clear_pointer(&tape, ccl_tape_free);
    return tape;
}

void ccl_tape_free(struct ccl_tape *tape)
{
    if (tape)
        g_free(tape->nodes);
    g_free(tape);
}

static unsigned n_terms_of(const struct ccl_node *node)
{
    return node->value->op == CCL_VALUE_SUM ? node->value->n_terms : 0;
}

/* An index that is neither the lane nor a variable has leaked from a finished loop; any value will do. */
static struct ccl_range leaf_range(const struct ccl_node *node, const struct ccl_range *box)
{
    if (node->variable >= 0)
        return box[node->variable];
    return node->value->flags & CCL_HAS_THREAD ? (struct ccl_range){0, CCL_WARP_SIZE - 1}
                                               : ccl_range_point(0);
}

void ccl_tape_bound(struct ccl_tape *tape, const struct ccl_range *box, unsigned last)
{
    const struct ccl_node *nodes = tape->nodes;

    for (struct ccl_node *node = tape->nodes; node <= tape->nodes + last; node++) {
        if (node->value->op >= CCL_VALUE_PRODUCT)
            node->range =
                ccl_operation_range(node->value->op, (struct ccl_range[]){nodes[node->operands[0]].range,
                                                                          nodes[node->operands[1]].range,
                                                                          nodes[node->operands[2]].range});
        else
            node->range = node->value->op == CCL_VALUE_SUM ? ccl_range_point(node->value->constant)
                                                           : leaf_range(node, box);
        for (unsigned i = 0; i < n_terms_of(node); i++)
            node->range = ccl_range_add(
                node->range, ccl_range_scale(nodes[node->terms[i]].range, node->value->terms[i].coefficient));
    }
}

/* The arm that a choice takes throughout the box, or 0. */
static int settled_arm(const struct ccl_tape *tape, const struct ccl_node *node)
{
    struct ccl_range condition = tape->nodes[node->operands[0]].range;

    return node->value->op == CCL_VALUE_SELECT && ccl_range_is_point(condition) ? (condition.low ? 1 : 2) : 0;
}

void ccl_tape_mark_live(struct ccl_tape *tape)
{
    for (unsigned i = 0; i < tape->n_nodes; i++)
        tape->nodes[i].is_live = i == tape->address;
    for (unsigned i = 0; i < tape->n_guards; i++)
        tape->nodes[tape->guards[i]].is_live = true;
    for (unsigned i = 0; i < tape->n_witnesses; i++)
        tape->nodes[tape->witnesses[i]].is_live = true;
    for (struct ccl_node *node = tape->nodes + tape->n_nodes; node-- > tape->nodes;) {
        if (ccl_range_is_point(node->range)) {
            node->is_live = false;
            node->period = (struct ccl_period){1, 0};
            for (int lane = 0; lane < CCL_WARP_SIZE; lane++)
                node->lanes[lane] = node->range.low;
        }
        for (unsigned i = 0; node->is_live && i < n_terms_of(node); i++)
            tape->nodes[node->terms[i]].is_live = true;
        for (int i = 0, arm = settled_arm(tape, node); node->is_live && i < 3; i++)
            tape->nodes[node->operands[i]].is_live |= !arm || i == arm;
    }
}

int64_t ccl_gcd(int64_t a, int64_t b)
{
    return b ? ccl_gcd(b, a % b) : a;
}

int64_t ccl_period_combine(int64_t a, int64_t b)
{
    int64_t multiple = a && b ? a / ccl_gcd(a, b) * b : 0;

    return multiple <= MAX_PERIOD ? multiple : 0;
}

/* Restate a period over a multiple of its length. */
static int64_t shift_over(struct ccl_period period, int64_t length)
{
    return length ? ccl_wrapping_mul_add(period.shift, length / period.length, 0) : 0;
}

static struct ccl_period sum_period(const struct ccl_tape *tape, const struct ccl_node *node)
{
    struct ccl_period period = {1, 0};

    for (unsigned i = 0; i < n_terms_of(node); i++)
        period.length = ccl_period_combine(period.length, tape->nodes[node->terms[i]].period.length);
    for (unsigned i = 0; i < n_terms_of(node); i++)
        period.shift =
            ccl_wrapping_mul_add(node->value->terms[i].coefficient,
                                 shift_over(tape->nodes[node->terms[i]].period, period.length), period.shift);
    return period;
}

/* Quotient and remainder repeat once the dividend has moved by a multiple of the divisor. */
static struct ccl_period division_period(enum ccl_value_op op, const struct ccl_node *dividend,
                                         int64_t divisor)
{
    struct ccl_period period = dividend->period;
    struct ccl_range quotient = ccl_operation_range(
        CCL_VALUE_FLOOR_DIV, (struct ccl_range[3]){dividend->range, ccl_range_point(divisor)});

    if (ccl_range_is_point(quotient))
        return period; /* a remainder that is the dividend less a constant */
    int64_t n_periods = divisor / ccl_gcd(divisor, ccl_floor_mod(period.shift, divisor));
    int64_t length = n_periods <= MAX_PERIOD ? ccl_period_combine(n_periods * period.length, 1) : 0;

    return (struct ccl_period){length, op == CCL_VALUE_FLOOR_DIV ? shift_over(period, length) / divisor : 0};
}

static struct ccl_period operation_period(const struct ccl_tape *tape, const struct ccl_node *node)
{
    enum ccl_value_op op = node->value->op;
    const struct ccl_node *a = &tape->nodes[node->operands[0]], *b = &tape->nodes[node->operands[1]],
                          *c = &tape->nodes[node->operands[2]];

    if (settled_arm(tape, node))
        return tape->nodes[node->operands[settled_arm(tape, node)]].period;
    if (op == CCL_VALUE_FLOOR_DIV || op == CCL_VALUE_FLOOR_MOD)
        return division_period(op, a, b->range.low);
    int64_t length =
        ccl_period_combine(ccl_period_combine(a->period.length, b->period.length), c->period.length);
    int64_t shifts[] = {shift_over(a->period, length), shift_over(b->period, length),
                        shift_over(c->period, length)};

    if (op <= CCL_VALUE_MUL && (ccl_range_is_point(a->range) || ccl_range_is_point(b->range)))
        return (struct ccl_period){
            length,
            ccl_wrapping_mul_add(shifts[0], b->range.low, ccl_wrapping_mul_add(shifts[1], a->range.low, 0))};
    if (op == CCL_VALUE_SELECT && !shifts[0] && shifts[1] == shifts[2])
        return (struct ccl_period){length, shifts[1]};
    return (struct ccl_period){shifts[0] || shifts[1] || shifts[2] ? 0 : length, 0};
}

void ccl_tape_find_periods(struct ccl_tape *tape, int variable)
{
    for (struct ccl_node *node = tape->nodes; node < tape->nodes + tape->n_nodes; node++) {
        if (!node->is_live || !(node->variables >> variable & 1))
            node->period = (struct ccl_period){1, 0};
        else if (node->value->op == CCL_VALUE_INDEX)
            node->period = (struct ccl_period){1, 1};
        else
            node->period =
                node->value->op == CCL_VALUE_SUM ? sum_period(tape, node) : operation_period(tape, node);
    }
}

static void run_sum(const struct ccl_tape *tape, struct ccl_node *node, int n_lanes)
{
    for (int lane = 0; lane < n_lanes; lane++)
        node->lanes[lane] = node->value->constant;
    for (unsigned i = 0; i < n_terms_of(node); i++) {
        const struct ccl_node *term = &tape->nodes[node->terms[i]];

        for (int lane = 0; lane < n_lanes; lane++)
            node->lanes[lane] = ccl_wrapping_mul_add(node->value->terms[i].coefficient,
                                                     ccl_node_lane(term, lane), node->lanes[lane]);
    }
}

void ccl_tape_run(struct ccl_tape *tape, const int64_t *point)
{
    for (struct ccl_node *node = tape->nodes; node < tape->nodes + tape->n_nodes; node++) {
        const struct ccl_node *a = &tape->nodes[node->operands[0]], *b = &tape->nodes[node->operands[1]],
                              *c = &tape->nodes[node->operands[2]];
        int n_lanes = !node->is_live ? 0 : node->value->flags & CCL_HAS_THREAD ? CCL_WARP_SIZE : 1;

        if (node->value->op == CCL_VALUE_SUM)
            run_sum(tape, node, n_lanes);
        else if (node->value->op < CCL_VALUE_PRODUCT)
            for (int lane = 0; lane < n_lanes; lane++)
                node->lanes[lane] = node->variable >= 0 ? point[node->variable] : lane;
        else
            for (int lane = 0; lane < n_lanes; lane++)
                node->lanes[lane] = ccl_operation_apply(node->value->op, ccl_node_lane(a, lane),
                                                        ccl_node_lane(b, lane), ccl_node_lane(c, lane));
    }
}
