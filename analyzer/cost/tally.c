/* Adding one class of requests to a tally. */
#include "analyzer/cost/tally.h"

static uint32_t active_lanes(const struct ccl_tape *tape)
{
    uint32_t lanes = UINT32_MAX;

    for (unsigned i = 0; i < tape->n_guards; i++) {
        const struct ccl_node *guard = &tape->nodes[tape->guards[i]];

        for (int lane = 0; !guard->range.low && lane < CCL_WARP_SIZE; lane++)
            lanes &= ~((uint32_t)!ccl_node_lane(guard, lane) << lane);
    }
    return lanes;
}

static bool lanes_disagree(const struct ccl_node *node, uint32_t lanes)
{
    int64_t first = ccl_node_lane(node, __builtin_ctz(lanes));

    for (; lanes; lanes &= lanes - 1)
        if (ccl_node_lane(node, __builtin_ctz(lanes)) != first)
            return true;
    return false;
}

static void check_witnesses(struct ccl_tally *tally, const struct ccl_scenario *scenario,
                            const struct ccl_tape *tape, uint32_t lanes)
{
    for (unsigned i = 0; i < tape->n_witnesses; i++) {
        ccl_value unknown = g_array_index(scenario->witnesses, struct ccl_witness, i).unknown;

        if ((!tally->varying || unknown->op == CCL_VALUE_DATA) &&
            lanes_disagree(&tape->nodes[tape->witnesses[i]], lanes))
            tally->varying = unknown;
    }
}

static void add_request(struct ccl_tally *tally, const struct ccl_scenario *scenario,
                        const struct ccl_request *request, const int64_t *point, double weight)
{
    const struct ccl_access *access = scenario->access;
    struct ccl_request_cost cost = ccl_request_measure(request, access->space, access->op, access->n_bytes);
    int n_lanes = __builtin_popcount(request->lanes);
    double score = weight * (cost.actual - cost.ideal + 1e-6 * n_lanes);

    tally->n_requests += weight;
    tally->n_lanes += weight * n_lanes;
    tally->has_whole_warp |= n_lanes == CCL_WARP_SIZE;
    tally->actual += weight * cost.actual;
    tally->ideal += weight * cost.ideal;
    tally->if_aligned += weight * cost.if_aligned;
    if (score > tally->example_score) {
        tally->example = *request;
        tally->example_score = score;
        memcpy(tally->example_point, point, scenario->n_variables * sizeof *point);
    }
}

void ccl_tally_add(struct ccl_tally *tally, const struct ccl_scenario *scenario, struct ccl_tape *tape,
                   const int64_t *point, const double weights[CCL_SECTOR_BYTES])
{
    const struct ccl_node *address = &tape->nodes[tape->address];
    struct ccl_request request;

    ccl_tape_run(tape, point);
    request.lanes = active_lanes(tape);
    if (!request.lanes)
        return;
    check_witnesses(tally, scenario, tape, request.lanes);
    tally->has_distinct_addresses = tally->has_distinct_addresses || lanes_disagree(address, request.lanes);
    for (int shift = 0; shift < CCL_SECTOR_BYTES; shift++) {
        if (weights[shift] == 0)
            continue;
        for (int lane = 0; lane < CCL_WARP_SIZE; lane++)
            request.addresses[lane] = ccl_wrapping_mul_add(1, ccl_node_lane(address, lane), shift);
        add_request(tally, scenario, &request, point, weights[shift]);
    }
}
