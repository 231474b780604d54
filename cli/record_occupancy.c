#include "cli/records.h"

json_t *ccl_record_occupancy(G_GNUC_UNUSED const struct ccl_inputs *inputs,
                             G_GNUC_UNUSED const struct ccl_kernel_facts *kernel)
{
    return json_null();
}
