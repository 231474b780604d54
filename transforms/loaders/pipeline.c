/* stage-shared with a pipeline of asynchronous copies and no loader warps: the rival that loaders must beat.
 */
#include "transforms/helper_files.h"
#include "transforms/loaders/fed_loop.h"
#include "transforms/transform.h"

enum { USUAL_BLOCK_THREADS = 256, N_BUFFERS = 2 };

static bool pipeline(const struct ccl_fed_loop *loop)
{
    struct ccl_plan *plan = loop->plan;
    int seen = ccl_row_tiles_largest_block(plan),
        n_threads = seen ? (seen + CCL_WARP_SIZE - 1) / CCL_WARP_SIZE * CCL_WARP_SIZE : USUAL_BLOCK_THREADS;
    int width_bytes =
        ccl_fed_loop_width_bytes(loop, N_BUFFERS * n_threads, ccl_plan_spare_shared_bytes(plan));
    struct ccl_code code = ccl_code_for_top(plan);

    if (loop->stored)
        return ccl_plan_refuse(plan, "a pipeline takes only rows that are read");
    if (!width_bytes)
        return ccl_plan_refuse(plan, "two buffers for %d threads would not fit in static shared memory",
                               n_threads);
    ccl_code_line(&code,
                  "// Each warp reads its threads' rows through shared memory, a line ahead of its work.");
    ccl_fed_loop_print_feed(loop, &code,
                            ccl_plan_printf(plan, "%s<%d, %s, %d, %d>",
                                            ccl_plan_helper_file(plan, "RowPipeline"), n_threads,
                                            loop->first->type, width_bytes, loop->n_rows));
    ccl_code_insert_at_top(&code);
    ccl_fed_loop_replace(loop, NULL);
    return true;
}

bool ccl_plan_stage_in_pipeline(struct ccl_plan *plan)
{
    const struct ccl_permissions *permissions = plan->subject->permissions;
    struct ccl_fed_loop loop;

    if (permissions->tuning.buffering ? permissions->tuning.buffering == CCL_BUFFERING_SINGLE
                                      : !permissions->can_time)
        return false;
    bool is_made = ccl_fed_loop_read(plan, &loop);

    loop.declines = "ragged warps";
    is_made = is_made && pipeline(&loop);

    ccl_fed_loop_clear(&loop);
    return is_made;
}
