/* Misused barriers, shown by unrolling the barriers of one block and running them as the hardware would. */
#ifndef CCL_BARRIERS_MISUSE_H
#define CCL_BARRIERS_MISUSE_H
#include "analyzer/analysis.h"

enum { CCL_N_BARRIER_IDS = 16, CCL_MAX_WARPS = 32, CCL_MAX_WITNESS_BYTES = 200 };

enum ccl_misuse_kind {
    CCL_MISUSE_BAD_ID,
    CCL_MISUSE_BAD_COUNT,    /* no block could meet it */
    CCL_MISUSE_LARGE_COUNT,  /* "others" are all the block has */
    CCL_MISUSE_DIVERGENCE,   /* "others" wait at "other" */
    CCL_MISUSE_MIXED_COUNTS, /* "others" gave "other_count" at "other" */
    CCL_MISUSE_REUSE,        /* the same threads have arrived at "other" */
    CCL_MISUSE_DEADLOCK,     /* "others" wait elsewhere, some of them at "other" */
};

struct ccl_thread_set {
    uint32_t lanes[CCL_MAX_WARPS];
};

struct ccl_misuse {
    enum ccl_misuse_kind kind;
    const struct ccl_barrier *barrier, *other;
    int64_t id, count, other_count; /* a count of 0 is the whole block */
    struct ccl_thread_set threads;  /* at "barrier"; empty if it is wrong for any thread */
    struct ccl_thread_set others;
    struct ccl_thread_set arrived, exited; /* in a deadlock */
    char witness[CCL_MAX_WITNESS_BYTES];   /* such as "`n` = 33, in block 1"; empty if no value matters */
};

/* Fill "out" with the first misuse that can be shown. False does not prove that there is none. */
bool ccl_misuse_find(const struct ccl_kernel_facts *facts, struct ccl_misuse *out);
#endif
