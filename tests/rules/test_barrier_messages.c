/* Each kind of misuse names the right threads, places and sizes. */
#include "tests/support/linter.h"

#define WAIT(operands) "asm(\"barrier.sync " operands ";\");"
#define ARRIVE(operands) "asm(\"barrier.arrive " operands ";\");"

/* The body starts on line 2, and "t" is the thread's number. */
static const struct example {
    const char *name, *body, *launch, *message;
} examples[] = {
    {"divergence in the last block", "if (blockIdx.x * 64 + t < n) __syncthreads();\n__syncthreads();",
     "<<<2, 64>>>(100)",
     "this barrier is reached by threads 0-35, but not by threads 36-63; those go to the barrier at line 3 "
     "instead (in block 1)"},
    {"scattered threads", "if (t % 16 == 0) __syncthreads();\n__syncthreads();", "<<<1, dim3(16, 4)>>>(n)",
     "this barrier is reached by threads 0, 16, 32 and 1 more, but not by threads 1-15, 17-31, 33-47 and 15 "
     "more; *"},
    {"a wrong id", "__barrier_sync_count(14 + t / 32, 32);", "<<<1, 96>>>(n)",
     "barrier 16 does not exist; it is used by threads 64-95"},
    {"a wrong count", WAIT("1, 40"), "<<<1, n>>>(n)",
     "this barrier counts on 40 threads, which is no multiple of 32 up to 1024; *any thread*"},
    {"too large a count", "if (t > 31)" WAIT("1, 96"), "<<<1, 64>>>(n)",
     "barrier 1 counts on 96 threads, but the block has 64; it is used by threads 32-63"},
    {"mixed counts", "if (t < 32) __syncthreads();\nelse " WAIT("0, 64"), "<<<1, 96>>>(n)",
     "barrier 0 counts on 64 threads here, but on the whole block at line 2; the first count comes from "
     "threads 32-95, and the second from threads 0-31"},
    {"early reuse", "for (int i = 0; i < n; i++) if (t < 32)" WAIT("2, 64") "\nelse " ARRIVE("2, 64"),
     "<<<1, 64>>>(n)",
     "barrier 2 can be used again before it completes; nothing holds threads 32-63 back after the arrival at "
     "line 3 (with `n` = 2)"},
    {"an exited warp", "if (blockIdx.x * 64 + t >= n) return;" WAIT("1, 64"), "<<<(n + 63) / 64, 64>>>(n)",
     "barrier 1 never opens for thread 0; it counts on 64 threads, but gets only the warps of threads 0-31; "
     "it "
     "has lost threads 32-63 to an exit (with `n` = 1, in block 0)"},
};

static void check_message(void **state)
{
    const struct example *example = *state;
    g_autofree char *text =
        g_strdup_printf("__global__ void k(int n) { int t = threadIdx.x + 16 * threadIdx.y;\n"
                        "%s }\nvoid run(int n) { k%s; }\n",
                        example->body, example->launch);

    write_text("k.cu", text);
    g_autoptr(outcome) run = LINT_JSON("k.cu");

    assert_status(run, 1);
    assert_int_equal(int_at(run->report, "summary/errors"), 1);
    assert_matches(string_at(run->report, "findings/0/message"), example->message);
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, examples, check_message);
    return run_in_scratch_folders(tests);
}
