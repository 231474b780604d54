/* With a block or less on each multiprocessor, no other block hides a staged tile's load, so a tile takes its
 * latency plus its arithmetic. With loaders and a second buffer it takes the longer of the two. */
#include "transforms/loaders/latency.h"

enum {
    FEW_BLOCKS = 80,
    MIN_TILES = 8,
    LOAD_CYCLES = 600,
    HANDOVER_CYCLES = 60,
    OPERATION_CYCLES = 4, /* each waits for the one before */
    OPERATIONS_PER_FUNCTION = 8,
};

#define LEAST_GAIN 1.5

static void count_operation(const struct ccl_expr *expr, void *data)
{
    bool is_arithmetic =
        (expr->kind == CCL_EXPR_BINARY || expr->kind == CCL_EXPR_ASSIGN) && expr->op != CCL_OP_NONE;

    if (expr->type->kind == CCL_TYPE_REAL)
        *(int *)data += expr->kind == CCL_EXPR_INTRINSIC || expr->kind == CCL_EXPR_CALL
                            ? OPERATIONS_PER_FUNCTION
                            : is_arithmetic;
}

/* The most blocks in a launch; 0 if some grid is not a constant. */
static int64_t largest_grid(const struct ccl_plan *plan)
{
    const GPtrArray *launches = plan->subject->analysis->launches;
    int64_t largest = 0;

    for (unsigned i = 0; i < launches->len; i++) {
        const struct ccl_launch *launch = launches->pdata[i];
        int64_t n_blocks = 1;

        if (!ccl_kernel_is_at(launch->kernel, plan->behaviour->kernel->name_span))
            continue;
        for (int axis = 0; axis < 3; axis++) {
            if (!ccl_value_is_number(launch->grid[axis]))
                return 0;
            n_blocks *= MIN(launch->grid[axis]->constant, FEW_BLOCKS + 1);
        }
        largest = MAX(largest, n_blocks);
    }
    return largest;
}

bool ccl_latency_favours_loaders(const struct ccl_roles *roles, const struct ccl_loop *loop, int width)
{
    struct ccl_plan *plan = roles->plan;

    if (plan->subject->permissions->is_asked || plan->subject->permissions->can_time)
        return true;
    const struct ccl_traffic *traffic =
        ((const struct ccl_finding *)plan->subject->findings->pdata[0])->traffic;
    int64_t n_blocks = largest_grid(plan);
    int n_operations = 0;

    ccl_stmt_walk(loop->stmt->body, count_operation, &n_operations);
    double cycles = (double)width * n_operations * OPERATION_CYCLES,
           n_warps = (double)n_blocks * roles->n_compute / CCL_WARP_SIZE;

    plan->modelled_gain = (LOAD_CYCLES + cycles) / (MAX(LOAD_CYCLES, cycles) + HANDOVER_CYCLES);
    return roles->n_buffers > 1 && n_blocks && n_blocks <= FEW_BLOCKS &&
           traffic->n_requests >= n_warps * MIN_TILES * width && plan->modelled_gain >= LEAST_GAIN;
}
