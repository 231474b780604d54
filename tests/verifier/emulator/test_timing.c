/* The timing model, on a machine small enough to follow by hand. */
#include "tests/verifier/emulator/harness.h"

/* A load that misses and is issued at t has its sector at t + 101. Arithmetic takes 4, moves nothing. */
static const struct ccl_timing_setup toy = {.n_multiprocessors = 1,
                                            .n_resident_blocks = 1,
                                            .n_issue_slots = 1,
                                            .max_requests = 64,
                                            .l1_bytes = 1024,
                                            .l1_cycles = 10,
                                            .memory_cycles = 100,
                                            .sector_cycles = 1,
                                            .double_cycles = 8,
                                            .max_steps = 100000};

static struct ccl_timing model(const char *body, uint32_t n_blocks, uint32_t n_threads,
                               struct ccl_timing_setup setup)
{
    g_autofree char *text = g_strconcat(
        ".version 8.0\n.target sm_90\n.address_size 64\n"
        ".func (.param .b32 y) f(.param .b32 x) { .reg .b32 %a; ld.param.b32 %a, [x]; add.u32 %a, %a, 1; "
        "st.param.b32 [y], %a; ret; }\n"
        ".entry k(.param .u64 in, .param .u64 out) {\n"
        ".reg .pred %p; .reg .b32 %r<8>, %t, %s; .reg .b64 %d<4>, %in, %out; .shared .align 16 .b8 "
        "tile[4096];\n"
        "ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; mov.u32 %s, tile;\n",
        body, "\n}\n", NULL);
    g_autoptr(GError) error = NULL;
    struct trial trial = {ccl_ptx_parse(text, strlen(text), &error), NULL};
    struct ccl_manifest *manifest = manifest_for_kernel(n_blocks, n_threads);

    if (!trial.module)
        fail_msg("%s", error->message);
    trial.run =
        ccl_emu_run_new(trial.module, manifest, &(struct ccl_emu_options){.timing = &setup}, NULL, NULL);
    struct ccl_emu_profile profile = *ccl_emu_run_profile(trial.run);

    if (profile.status != CCL_EMU_FINISHED)
        fail_msg("%s", profile.reason);
    ccl_manifest_free(manifest);
    end_trial(trial);
    return profile.timing;
}

static uint64_t cycles_of(const char *body, uint32_t n_blocks, uint32_t n_threads,
                          struct ccl_timing_setup setup)
{
    return model(body, n_blocks, n_threads, setup).under[CCL_GREEDY_THEN_OLDEST].n_cycles;
}

#define ADD "add.u32 %r7, %t, 1;"
#define ADD5 ADD ADD ADD ADD ADD
#define LOAD(r, offset) "ld.global.u32 %r" #r ", [%in+" #offset "];"
#define USE(r) "add.u32 %r" #r ", %r" #r ", 1;"
#define CUT "bar.warp.sync -1;"
#define COPY(offset) "cp.async.ca.shared.global [%s+" #offset "], [%in+" #offset "], 4;"
#define FIRST_WARP_GOES "setp.lt.u32 %p, %t, 32; @%p bra FIRST;"

/* Each comment lists the cycles at which the instructions issue, the exit last. */
static const struct {
    const char *name, *body;
    uint32_t n_threads;
    uint64_t n_cycles, n_load_cycles;
} examples[] = {
    {"an exit takes a cycle", "", 32, 1, 0},
    {"independent arithmetic issues every cycle", ADD ADD ADD, 32, 4, 0},
    {"a chain waits for each result", USE(0) USE(0) USE(0), 32, 10, 0}, /* 0 4 8 9 */
    {"warps fill each other's gaps", USE(0) USE(0), 64, 8, 0},          /* 0 4 5; 1 6 7 */
    {"doubles hold the slot", "add.f64 %d0, %d1, %d1; add.f64 %d2, %d1, %d1;", 32, 17, 0},
    {"a use waits for its load", LOAD(0, 0) USE(0), 32, 103, 101},                     /* 0 101 102 */
    {"a load moves above a use", LOAD(0, 0) USE(0) LOAD(1, 128) USE(1), 32, 104, 202}, /* 0 101 1 102 103 */
    {"but not out of its basic block", LOAD(0, 0) USE(0) CUT LOAD(1, 128) USE(1), 32, 206,
     202}, /* 0 101 102 103 204 205 */
    {"a prefetched value is moved after the work", LOAD(0, 0) CUT USE(1) USE(1) USE(1) "mov.b32 %r2, %r0;",
     32, 102, 101}, /* 0 1 2 6 10 101 101 */
    {"a load stays below a store", LOAD(0, 0) "st.global.u32 [%out], %r0;" LOAD(1, 128) USE(1), 1, 205,
     202}, /* 0 101 102 203 204 */
    {"unless it is read-only",
     LOAD(0, 0) "st.global.u32 [%out], %r0; ld.global.nc.u32 %r1, [%in+128];" USE(1), 1, 104, 202},
    {"a vector's last element is waited for", "ld.global.v2.u32 {%r0, %r1}, [%in];" USE(1), 32, 103, 101},
    {"a sector stays in the L1", LOAD(0, 0) USE(0) CUT LOAD(1, 4) USE(1), 32, 115,
     101}, /* 0 101 102 103 113 114 */
    {"the rest of its line does not", LOAD(0, 0) USE(0) CUT LOAD(1, 32) USE(1), 32, 206, 202},
    {"a sector on its way is not fetched again", LOAD(0, 0) LOAD(1, 4) USE(1), 32, 103, 101},
    {"four sectors take four turns", "mad.wide.u32 %d0, %t, 4, %in; ld.global.u32 %r0, [%d0];" USE(0), 32,
     110, 104}, /* 0 4 108 109 */
    {"32 lines take 32", "mad.wide.u32 %d0, %t, 128, %in; ld.global.u32 %r0, [%d0];" USE(0), 32, 138, 132},
    {"a bank conflict takes 32 passes",
     "mad.lo.u32 %s, %t, 128, %s; st.shared.u32 [%s], %t; ld.shared.u32 %r0, [%s];" USE(0), 32, 79,
     0}, /* 0 4 36 77 78 */
    {"an atomic goes to memory every time", LOAD(0, 0) USE(0) CUT "atom.global.add.u32 %r1, [%in], 1;" USE(1),
     1, 206, 101},
    /* The first warp: 0 4 5. The second: 1 6 7 108 109. The barrier opens at 113, and 12 instructions are
       left. */
    {"a barrier waits for the slowest warp", FIRST_WARP_GOES LOAD(0, 0) USE(0) "FIRST: bar.sync 0;" ADD5, 64,
     125, 101},
    /* The first: 0 4 5-9 10 11. The second: 1 12 13, then 17 118 119. */
    {"an arrival does not wait",
     FIRST_WARP_GOES "bar.sync 1, 64; " LOAD(0, 0) USE(0) "exit; FIRST:" ADD5 "bar.arrive 1, 64;", 64, 120,
     101},
    {"a copy overlaps arithmetic", COPY(0) ADD5 "cp.async.wait_all;", 1, 102, 101},
    {"a wait leaves the newest group in flight", /* 0 1 2 101 102 103 104 */
     COPY(0) "cp.async.commit_group; cp.async.wait_group 0;" COPY(
         128) "cp.async.commit_group; cp.async.wait_group 1;",
     1, 105, 202},
    {"an mbarrier waits for a bulk copy", /* 0 1 2 3, and 8 sectors land at 110 */
     "mbarrier.init.shared.b64 [%s+1024], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%s+1024], 256;"
     "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%s], [%in], 256, [%s+1024];"
     "mbarrier.try_wait.parity.shared.b64 %p, [%s+1024], 0;",
     1, 111, 108},
    {"a callee has registers of its own", /* 0 1 2 6 7 8, and the load is never waited for */
     LOAD(0, 0) "{ .param .b32 x; .param .b32 y; st.param.b32 [x], %t; call (y), f, (x); }", 32, 9, 101},
};

static void examples_take_the_cycles_worked_out_by_hand(void **state G_GNUC_UNUSED)
{
    int n_wrong = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        struct ccl_timing_outcome got =
            model(examples[i].body, 1, examples[i].n_threads, toy).under[CCL_GREEDY_THEN_OLDEST];

        if ((got.n_cycles != examples[i].n_cycles || got.n_load_cycles != examples[i].n_load_cycles) &&
            ++n_wrong)
            print_error("%s: %d cycles, %d of loads\n", examples[i].name, (int)got.n_cycles,
                        (int)got.n_load_cycles);
    }
    assert_int_equal(n_wrong, 0);
}

/* The older warp has 20 additions. Greedy, it keeps the slot from 4 to 25, and the other loads at 27; else
 * at 6. */
static void earliest_load_first_lets_a_load_overtake_arithmetic(void **state G_GNUC_UNUSED)
{
    struct ccl_timing timing =
        model(FIRST_WARP_GOES LOAD(0, 0) USE(0) "exit; FIRST:" ADD5 ADD5 ADD5 ADD5, 1, 64, toy);

    assert_int_equal(timing.under[CCL_GREEDY_THEN_OLDEST].n_cycles, 130);
    assert_int_equal(timing.under[CCL_EARLIEST_LOAD_FIRST].n_cycles, 109);
}

/* The same, where the way to the load leads through a backward branch. */
static void a_distance_follows_branches(void **state G_GNUC_UNUSED)
{
    struct ccl_timing timing =
        model("bra START; BACK:" LOAD(0, 0) USE(0) "exit; START:" FIRST_WARP_GOES
                                                   "bra BACK; FIRST:" ADD5 ADD5 ADD5 ADD5,
              1, 64, toy);

    assert_int_equal(
        timing.under[CCL_GREEDY_THEN_OLDEST].n_cycles - timing.under[CCL_EARLIEST_LOAD_FIRST].n_cycles, 20);
}

static void each_limit_of_the_machine_counts(void **state G_GNUC_UNUSED)
{
    struct ccl_timing_setup setup = toy;

    setup.max_requests = 1; /* the second leaves when the first is back */
    assert_int_equal(cycles_of(LOAD(0, 0) LOAD(1, 128) USE(1), 1, 32, setup), 204);
    setup = toy, setup.n_issue_slots = 2;
    assert_int_equal(cycles_of(ADD5, 1, 128, setup), 12);
    setup = toy, setup.l1_bytes = 0;
    assert_int_equal(cycles_of(LOAD(0, 0) USE(0) CUT LOAD(1, 4) USE(1), 1, 32, setup), 206);
    setup = toy, setup.sector_cycles = 50;
    assert_int_equal(cycles_of(LOAD(0, 0) LOAD(1, 128) USE(1), 1, 32, setup), 202);
}

/* The L1 has 8 lines. After 8 others, the first has to be fetched again. */
static void the_l1_drops_its_oldest_line(void **state G_GNUC_UNUSED)
{
#define SEVEN_OTHERS                                                                                         \
    LOAD(1, 128) LOAD(1, 256) LOAD(1, 384) LOAD(1, 512) LOAD(1, 640) LOAD(1, 768) LOAD(1, 896)
    assert_int_equal(model(LOAD(0, 0) SEVEN_OTHERS LOAD(2, 0), 1, 32, toy).under[0].n_load_cycles, 8 * 101);
    assert_int_equal(
        model(LOAD(0, 0) SEVEN_OTHERS LOAD(1, 1024) LOAD(2, 0), 1, 32, toy).under[0].n_load_cycles, 10 * 101);
}

#define OWN_LOAD "mov.u32 %r1, %ctaid.x; mad.wide.u32 %d0, %r1, 128, %in; ld.global.u32 %r0, [%d0];" USE(0)

/* A block alone takes 107 cycles. */
static void resident_blocks_overlap_and_the_rest_queue(void **state G_GNUC_UNUSED)
{
    struct ccl_timing_setup setup = toy;

    assert_int_equal(cycles_of(OWN_LOAD, 2, 32, setup), 2 * 107);
    assert_int_equal(model(OWN_LOAD, 2, 32, setup).n_extrapolated, 0);
    assert_int_equal(cycles_of(OWN_LOAD, 1000, 32, setup), 1000 * 107);
    assert_int_equal(model(OWN_LOAD, 1000, 32, setup).n_extrapolated, 1);
    setup.n_multiprocessors = 10;
    assert_int_equal(cycles_of(OWN_LOAD, 1001, 32, setup), 101 * 107);
    setup = toy, setup.n_resident_blocks = 8;
    assert_int_equal(cycles_of(OWN_LOAD, 2, 32, setup), 109);
    assert_int_equal(model(OWN_LOAD, 2, 32, setup).n_warps, 2);
}

static void a_long_warp_is_extrapolated(void **state G_GNUC_UNUSED)
{
    static const char loop[] =
        "mov.u64 %d0, %in; AGAIN: ld.global.u32 %r0, [%d0]; add.u64 %d0, %d0, 128;" USE(0)
            USE(1) "bar.sync 0; setp.lt.u32 %p, %r1, 2000; @%p bra AGAIN;";
    struct ccl_timing_setup brief = toy;
    uint64_t whole = cycles_of(loop, 1, 64, toy);

    brief.max_steps = 1000;
    assert_int_equal(model(loop, 1, 64, toy).n_extrapolated, 0);
    assert_int_equal(model(loop, 1, 64, brief).n_extrapolated, 1);
    assert_in_range(cycles_of(loop, 1, 64, brief), whole * 97 / 100, whole * 103 / 100);
}

static char *random_body(GRand *random, unsigned n_instructions)
{
    GString *body = g_string_new(NULL);

    for (unsigned i = 0; i < n_instructions; i++) {
        int a = g_rand_int_range(random, 0, 6), b = g_rand_int_range(random, 0, 6),
            offset = 32 * g_rand_int_range(random, 0, 200);
        int kind = g_rand_int_range(random, 0, 10);

        if (kind < 3)
            g_string_append_printf(body, "ld.global.u32 %%r%d, [%%in+%d];", a, offset);
        else if (kind == 3)
            g_string_append_printf(body, "red.global.add.u32 [%%out+%d], %%r%d;", offset, a);
        else if (kind == 4)
            g_string_append(body, "bar.sync 0;");
        else
            g_string_append_printf(body, "add.u32 %%r%d, %%r%d, %%r%d;", a, a, b);
    }
    return g_string_free(body, false);
}

static void expect_bounds(GRand *random)
{
    unsigned n_instructions = g_rand_int_range(random, 1, 200), n_warps = g_rand_int_range(random, 1, 6),
             n_blocks = g_rand_int_range(random, 1, 5);
    g_autofree char *body = random_body(random, n_instructions);
    struct ccl_timing_setup setup = toy;
    uint64_t n_issued = (uint64_t)(n_instructions + 1) * n_warps * n_blocks;

    setup.n_issue_slots = g_rand_int_range(random, 1, 5);
    setup.n_resident_blocks = g_rand_int_range(random, 2, 4);
    setup.max_requests = g_rand_int_range(random, 1, 9);
    struct ccl_timing timing = model(body, n_blocks, 32 * n_warps, setup);

    for (int i = 0; i < CCL_N_SCHEDULERS; i++) {
        assert_in_range(timing.under[i].n_cycles, n_issued / setup.n_issue_slots,
                        n_issued * (toy.memory_cycles + 2));
        /* One more may be stalled in the pipe, and the last may outlast the launch. */
        assert_true(timing.under[i].n_load_cycles <=
                    (setup.max_requests + 1) * (timing.under[i].n_cycles + toy.memory_cycles));
    }
    timing = model(body, 1, 32, setup);
    assert_memory_equal(&timing.under[0], &timing.under[1],
                        sizeof timing.under[0]); /* one warp leaves no choice */
}

static void random_kernels_keep_to_the_bounds(void **state G_GNUC_UNUSED)
{
    const char *seed = g_getenv("CCL_TEST_SEED");
    g_autoptr(GRand) random = g_rand_new_with_seed(seed ? (guint32)g_ascii_strtoull(seed, NULL, 10) : 1);

    for (int i = 0; i < 150; i++)
        expect_bounds(random);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_take_the_cycles_worked_out_by_hand),
        cmocka_unit_test(earliest_load_first_lets_a_load_overtake_arithmetic),
        cmocka_unit_test(a_distance_follows_branches),
        cmocka_unit_test(each_limit_of_the_machine_counts),
        cmocka_unit_test(the_l1_drops_its_oldest_line),
        cmocka_unit_test(resident_blocks_overlap_and_the_rest_queue),
        cmocka_unit_test(a_long_warp_is_extrapolated),
        cmocka_unit_test(random_kernels_keep_to_the_bounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
