/* This rule has no check of its own: its findings come from running kernels. */
#include "rules/rule.h"

const struct ccl_rule ccl_rule_runtime_fault = {
    .name = "runtime-fault",
    .severity = CCL_ERROR,
    .title = "A kernel went wrong when it was run.",
    .explanation =
        "The verify and trace commands run kernels on an emulator that checks every access and barrier. It\n"
        "reports races, deadlocks, misused barriers, accesses that are out of bounds or misaligned, reads "
        "of\n"
        "shared memory that nothing has written or that a copy is still filling, traps and failed\n"
        "assertions, and launches past the hardware's limits. Linting alone never gives this finding.\n"
        "\n"
        "Two threads race if they access the same byte, one of them writes, and no barrier, fence or atomic\n"
        "orders them. The lanes of a warp are not taken to run in lockstep, so a kernel that happens to "
        "give\n"
        "the right answer on one GPU can still be reported. Racing stores of one value are only a note.",
    .bad_example = "__global__ void reverse(float *a)\n"
                   "{\n"
                   "    __shared__ float row[64];\n"
                   "    row[threadIdx.x] = a[threadIdx.x];\n"
                   "    a[threadIdx.x] = row[63 - threadIdx.x];\n"
                   "}\n"
                   "void run(float *a) { reverse<<<1, 64>>>(a); }",
    .good_example = "__global__ void reverse(float *a)\n"
                    "{\n"
                    "    __shared__ float row[64];\n"
                    "    row[threadIdx.x] = a[threadIdx.x];\n"
                    "    __syncthreads();\n"
                    "    a[threadIdx.x] = row[63 - threadIdx.x];\n"
                    "}\n"
                    "void run(float *a) { reverse<<<1, 64>>>(a); }",
};
