/* Each kind of fault, beside the nearest thing that is not one. */
#include "tests/verifier/emulator/harness.h"

#define STORE_OWN "st.shared.u32 [%s], %t;"
#define LOAD_LANE "xor.b32 %r1, %s, 4; ld.shared.u32 %r2, [%r1];"
#define LOAD_WARP "xor.b32 %r1, %s, 128; ld.shared.u32 %r2, [%r1];"
/* Threads whose numbers agree in the bits of "mask" read one word; then "writer" alone writes its own. */
#define SHARE_THEN_WRITE(mask, order, writer)                                                                \
    STORE_OWN "bar.sync 0; and.b32 %r1, %t, " #mask "; mov.u32 %r2, tile; mad.lo.u32 %r1, %r1, 4, %r2;"      \
              "ld.shared.u32 %r2, [%r1];" order "setp.eq.u32 %p0, %t, " #writer                              \
              "; @%p0 st.shared.u32 [%r1], 777;"
#define FIRST_WARP "setp.lt.u32 %p0, %t, 32;"
#define COPY "cp.async.ca.shared.global [%s], [%in], 4; cp.async.commit_group;"
#define MBARRIER(count)                                                                                      \
    ".shared .b64 m; setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [m], " #count "; bar.sync 0;"
#define WAIT "W: mbarrier.try_wait.parity.shared.b64 %p2, [m], 0; @!%p2 bra W;"
#define BULK                                                                                                 \
    MBARRIER(1)                                                                                              \
    "@%p1 mbarrier.arrive.expect_tx.shared.b64 _, [m], 256;"                                                 \
    "@%p1 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%in], 256, [m];"
#define LOCKED(fence)                                                                                        \
    "L: atom.global.cas.b32 %r1, [%out], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra L;"                         \
    "ld.global.u32 %r2, [%out+4]; add.u32 %r2, %r2, 1; st.global.u32 [%out+4], %r2;" fence                   \
    "atom.global.exch.b32 %r1, [%out], 0;"

static const struct example {
    const char *body;
    uint32_t n_blocks, n_threads;
    const char *faults;
    enum ccl_emu_status status;
} examples[] = {
    {SHARE_THEN_WRITE(15, "", 3), 1, 32, "race ", CCL_EMU_FINISHED},
    {SHARE_THEN_WRITE(15, "", 19), 1, 32, "race ", CCL_EMU_FINISHED},
    {SHARE_THEN_WRITE(16, "", 0), 1, 32, "race ", CCL_EMU_FINISHED},
    {SHARE_THEN_WRITE(16, "", 31), 1, 32, "race ", CCL_EMU_FINISHED},
    {SHARE_THEN_WRITE(15, "bar.warp.sync -1;", 19), 1, 32, "", CCL_EMU_FINISHED},
    {SHARE_THEN_WRITE(15, "bar.warp.sync -1;", 63), 1, 64, "race ", CCL_EMU_FINISHED},
    {STORE_OWN LOAD_LANE, 1, 32, "race ", CCL_EMU_FINISHED},
    {STORE_OWN "bar.warp.sync -1;" LOAD_LANE, 2, 64, "", CCL_EMU_FINISHED},
    {STORE_OWN "bar.warp.sync -1;" LOAD_WARP, 1, 64, "race ", CCL_EMU_FINISHED},
    {STORE_OWN "shfl.sync.idx.b32 %r0, %t, 0, 31, -1;" LOAD_LANE, 1, 32, "race ", CCL_EMU_FINISHED},
    {STORE_OWN "bar.sync 0;" LOAD_WARP, 2, 64, "", CCL_EMU_FINISHED},
    {STORE_OWN "bar.sync 0;" LOAD_WARP "st.shared.u32 [%s], 777;", 1, 64, "race ", CCL_EMU_FINISHED},
    {"ld.u32 %r0, [%out]; bar.warp.sync -1; setp.eq.u32 %p0, %t, 63; @%p0 st.u32 [%out], 1;", 1, 64, "race ",
     CCL_EMU_FINISHED},
    {"ld.u32 %r0, [%out]; bar.sync 0; add.u32 %r1, %t, %b; setp.eq.u32 %p0, %r1, 32; @%p0 st.u32 [%out], 1;",
     2, 32, "race ", CCL_EMU_FINISHED},
    {"st.u32 [%mine], %b;", 2, 32, "race ", CCL_EMU_FINISHED},
    {"st.u32 [%out], 7; ld.u32 %r0, [%out];", 1, 1, "", CCL_EMU_FINISHED},
    {"st.u32 [%out], 7;", 2, 32, "same-value-race ", CCL_EMU_FINISHED},
    {"cvt.u64.u32 %d0, %t; add.u64 %d0, %d0, %out; st.u8 [%d0], %t;", 1, 64, "", CCL_EMU_FINISHED},
    {"red.global.add.u32 [%out], 1;", 2, 64, "", CCL_EMU_FINISHED},
    {"red.global.add.u32 [%out], 1; setp.eq.u32 %p0, %t, 31; @%p0 ld.u32 %r0, [%out];", 1, 32, "race ",
     CCL_EMU_FINISHED},
    {LOCKED("membar.gl;"), 2, 40, "", CCL_EMU_FINISHED},
    {LOCKED(""), 1, 2, "race ", CCL_EMU_FINISHED},
    {FIRST_WARP "@%p0 exit; bar.sync 0;", 1, 64, "", CCL_EMU_FINISHED},
    {FIRST_WARP "@%p0 exit; bar.sync 1, 64;", 1, 64, "deadlock ", CCL_EMU_STOPPED},
    {FIRST_WARP "@%p0 bar.sync 0; @!%p0 bar.sync 0;", 1, 64, "barrier-misuse ", CCL_EMU_FINISHED},
    {FIRST_WARP "@%p0 bar.sync 1, 64; @!%p0 bar.sync 1, 96;", 1, 64, "barrier-misuse ", CCL_EMU_FINISHED},
    {"setp.lt.u32 %p0, %t, 16; @%p0 bar.warp.sync -1; bar.sync 0;", 1, 32, "deadlock ", CCL_EMU_STOPPED},
    {"bar.warp.sync 1;", 1, 2, "barrier-misuse ", CCL_EMU_FINISHED},
    {"st.shared.u32 [tile+4096], 1;", 1, 1, "out-of-bounds ", CCL_EMU_FINISHED},
    {"ld.u32 %r0, [0];", 1, 32, "out-of-bounds ", CCL_EMU_FINISHED},
    {"ld.global.v2.u32 {%r0, %r1}, [%in+4];", 1, 32, "misaligned ", CCL_EMU_FINISHED},
    {"setp.eq.u32 %p0, %b, 0; @%p0 " STORE_OWN "ld.shared.u32 %r0, [%s];", 2, 32, "unwritten-shared ",
     CCL_EMU_FINISHED},
    {COPY "bar.sync 0;" LOAD_LANE, 1, 32, "copy-in-flight ", CCL_EMU_FINISHED},
    {COPY "cp.async.wait_group 1; ld.shared.u32 %r0, [%s];", 1, 32, "copy-in-flight ", CCL_EMU_FINISHED},
    {COPY "cp.async.wait_group 0;" LOAD_LANE, 1, 32, "race ", CCL_EMU_FINISHED},
    {COPY "cp.async.wait_all; bar.sync 0;" LOAD_LANE COPY, 2, 1, "unwritten-shared ", CCL_EMU_FINISHED},
    {MBARRIER(64) STORE_OWN "mbarrier.arrive.shared.b64 _, [m];" WAIT LOAD_WARP, 2, 64, "", CCL_EMU_FINISHED},
    {MBARRIER(64) COPY "cp.async.mbarrier.arrive.noinc.shared.b64 [m];" WAIT LOAD_WARP, 2, 64, "",
     CCL_EMU_FINISHED},
    {MBARRIER(65) "mbarrier.arrive.shared.b64 _, [m];" WAIT, 1, 64, "deadlock ", CCL_EMU_STOPPED},
    {BULK WAIT LOAD_WARP, 2, 64, "", CCL_EMU_FINISHED},
    {BULK "bar.sync 0;" LOAD_WARP, 1, 64, "copy-in-flight ", CCL_EMU_FINISHED},
    {"", 0, 32, "launch-limit ", CCL_EMU_REFUSED},
    {"", 1, 1025, "launch-limit ", CCL_EMU_REFUSED},
    {"trap;", 1, 32, "trap ", CCL_EMU_STOPPED},
    {"L: bra L;", 1, 32, "", CCL_EMU_OUT_OF_STEPS},
    {"ret; tex.1d.v4.f32.s32 {%r0, %r1, %r2, %r3}, [%in, {%t}];", 1, 32, "", CCL_EMU_UNSUPPORTED},
    {"mov.u32 %r0, %reserved_smem_offset_1;", 1, 32, "", CCL_EMU_FINISHED},
    {"mov.u32 %r0, %reserved_smem_offset_1; ld.shared.u32 %r1, [%r0];", 1, 32, "", CCL_EMU_UNSUPPORTED},
    {"add.wobbly.u32 %r0, 1, 2;", 1, 32, "", CCL_EMU_UNSUPPORTED},
};

static void each_example_gives_exactly_its_faults(void **state G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        struct trial trial = try_kernel("", examples[i].body, examples[i].n_blocks, examples[i].n_threads);
        g_autofree char *faults = list_fault_kinds(trial.run);
        enum ccl_emu_status status = ccl_emu_run_profile(trial.run)->status;
        if (strcmp(faults, examples[i].faults) != 0 || status != examples[i].status)
            fail_msg("%s: %s with \"%s\"", examples[i].body, ccl_emu_status_name(status), faults);
        end_trial(trial);
    }
}

static void a_race_names_both_lines_and_the_place(void **state G_GNUC_UNUSED)
{
    struct trial trial = try_kernel("", ".loc 1 7 3\n" STORE_OWN ".loc 1 9 5\n" LOAD_LANE, 1, 32);
    const struct ccl_emu_fault *race = ccl_emu_results_first_error(ccl_emu_run_results(trial.run));

    assert_int_equal(race->location.line, 9);
    assert_int_equal(race->other.line, 7);
    assert_int_equal(race->offset_bytes, 4);
    assert_string_equal(race->message,
                        "thread (0,0,0) of block (0,0,0) reads byte 4 of 'tile', which thread (1,0,0) "
                        "writes at k.cu:7, with nothing to order the two");
    end_trial(trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_example_gives_exactly_its_faults),
        cmocka_unit_test(a_race_names_both_lines_and_the_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
