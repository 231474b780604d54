#include "analyzer/loads/flight.h"
#include "cli/records.h"

static json_t *record_access(const struct ccl_inputs *inputs, const struct ccl_kernel_facts *kernel,
                             const struct ccl_access *access)
{
    return access ? ccl_record_locate(inputs, ccl_access_reported_span(access, kernel->behaviour->kernel),
                                      json_pack("{so}", "array", ccl_json_text(access->array)))
                  : json_null();
}

static json_t *record_loop(const struct ccl_inputs *inputs, const struct ccl_kernel_facts *kernel,
                           const struct ccl_flight *flight)
{
    struct ccl_access place = {.span = flight->loop->span, .call = flight->call};
    json_t *record =
        ccl_record_locate(inputs, ccl_access_reported_span(&place, kernel->behaviour->kernel), json_object());
    json_t *holds = json_array();

    for (enum ccl_hold_kind kind = CCL_HELD_BY_STORE; kind < CCL_N_HOLD_KINDS; kind++)
        if (flight->holds[kind].load)
            json_array_append_new(holds,
                                  json_pack("{ss so so}", "cause", ccl_hold_name(kind), "load",
                                            record_access(inputs, kernel, flight->holds[kind].load->access),
                                            "by", record_access(inputs, kernel, flight->holds[kind].by)));
    json_object_update_new(record, json_pack("{si si so}", "loads", flight->n_loads, "loads_in_flight",
                                             flight->n_in_flight, "held_back", holds));
    return record;
}

json_t *ccl_record_loops(const struct ccl_inputs *inputs, const struct ccl_kernel_facts *kernel)
{
    if (!kernel->options) /* it was run, and its accesses have no loops around them */
        return json_null();
    g_autoptr(GArray) flights = ccl_flights_find(kernel);
    json_t *records = json_array();

    for (unsigned i = 0; i < flights->len; i++)
        json_array_append_new(records,
                              record_loop(inputs, kernel, &g_array_index(flights, struct ccl_flight, i)));
    return records;
}
