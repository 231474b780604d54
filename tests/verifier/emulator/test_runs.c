/* Counters, and the questions that can be asked of a finished run. */
#include "tests/verifier/emulator/harness.h"

#define GLOBAL(stride) "mad.wide.u32 %d0, %t, " #stride ", %in;"
#define SHARED(stride) "mov.u32 %r0, tile; mad.lo.u32 %r0, %t, " #stride ", %r0;"
#define LOAD "ld.global.u32 %r1, [%d0];"

static const struct example {
    const char *body;
    uint64_t n_requests, cost, ideal;
    int64_t stride_bytes;
    bool is_dense;
} examples[] = {
    {GLOBAL(4) LOAD, 1, 4, 4, 4, true},
    {GLOBAL(0) LOAD, 1, 1, 1, 0, true},
    {GLOBAL(4) "ld.global.u32 %r1, [%d0+4];", 1, 5, 4, 4, true},
    {GLOBAL(128) LOAD, 1, 32, 4, 128, false},
    {GLOBAL(8) LOAD "ld.global.u32 %r1, [%d0+4];", 2, 16, 8, 8, true},
    {"mad.wide.s32 %d0, %t, -8, %in; ld.f64 %d1, [%d0+248];", 1, 8, 8, -8, true},
    {GLOBAL(4) "setp.lt.u32 %p0, %t, 8; @%p0 " LOAD, 1, 1, 1, 4, true},
    {SHARED(128) "st.shared.u32 [%r0], 0;", 1, 32, 1, 128, true},
    {SHARED(132) "st.shared.u32 [%r0], 0;", 1, 1, 1, 132, true},
    {SHARED(16) "st.shared.v4.u32 [%r0], {0, 0, 0, 0};", 1, 4, 4, 16, true},
    {SHARED(0) "ld.shared.u64 %d0, [%r0];", 1, 1, 1, 0, true},
    {"mov.u64 %d0, weights; mad.wide.u32 %d0, %t, 4, %d0; ld.const.u32 %r1, [%d0];", 1, 32, 0, 4, true},
    /* Lanes meet again after a branch whose other arm is laid out later, and after a loop. */
    {GLOBAL(4) "setp.lt.u32 %p0, %t, 9; @%p0 bra FAR; JOIN:" LOAD "ret; FAR: bra JOIN;", 1, 4, 4, 4, true},
    {GLOBAL(4) "mov.u32 %r0, 0; L: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, %t; @%p0 bra L;" LOAD, 1, 4, 4,
     4, true},
    /* A nested early return does not keep the other lanes apart. */
    {GLOBAL(4) "setp.lt.u32 %p0, %t, 16; @%p0 bra ON; setp.eq.u32 %p1, %t, 31; @%p1 ret; ON:" LOAD, 1, 4, 4,
     4, true},
};

static void requests_cost_what_the_hardware_rules_say(void **state G_GNUC_UNUSED)
{
    for (const struct example *example = examples; example < examples + G_N_ELEMENTS(examples); example++) {
        struct trial trial = try_kernel(".const .u32 weights[32];", example->body, 1, 32);
        const GArray *counters = ccl_emu_run_profile(trial.run)->counters;
        assert_int_equal(counters->len, 1);
        const struct ccl_emu_counter *counter = (const void *)counters->data;
        if (counter->n_requests != example->n_requests || counter->stride_bytes != example->stride_bytes ||
            counter->n_sectors + counter->n_wavefronts + counter->n_addresses != example->cost ||
            counter->n_sectors_ideal + counter->n_wavefronts_ideal != example->ideal ||
            ccl_emu_counter_is_dense(counter) != example->is_dense)
            fail_msg("%s", example->body);
        end_trial(trial);
    }
}

static void toolkit_frames_give_way_to_the_users(void **state G_GNUC_UNUSED)
{
    struct trial trial =
        try_kernel(".file 2 \"/opt/cuda/bin/../targets/x86_64-linux/include/ldg.hpp\"\n",
                   ".loc 1 20 3\n.loc 1 4 9, function_name f, inlined_at 1 20 3\n"
                   ".loc 2 99 1, function_name g, inlined_at 1 4 9\nld.u32 %r0, [%in]; ret;\n"
                   ".loc 1 30 1\nst.u32 [%out], 1;",
                   1, 1);
    const struct ccl_emu_counter *counter = (const void *)ccl_emu_run_profile(trial.run)->counters->data;
    const GArray *lines = ccl_emu_run_lines(trial.run);

    assert_int_equal(counter->chain.n_frames, 2);
    assert_int_equal(counter->chain.frames[0].line, 4);
    assert_int_equal(counter->chain.frames[1].line, 20);
    assert_int_equal(lines->len, 3);
    assert_int_equal(g_array_index(lines, struct ccl_emu_location, 2).line, 20);
    end_trial(trial);
}

static void a_second_run_is_bounded_by_the_first(void **state G_GNUC_UNUSED)
{
    struct trial first = try_kernel("", "ld.u32 %r0, [%in+-2048]; ld.u8 %r0, [%in+4000000000];", 1, 1);
    struct ccl_emu_extent read = ccl_emu_run_usage(first.run, "in").read;
    struct ccl_ptx_module *module = parse_kernel("", "ld.u32 %r0, [%in];");
    struct ccl_manifest *manifest = manifest_for_kernel(1, 1);

    assert_true(read.n_bytes == 5 && read.begin_bytes == -2048 && read.end_bytes == 4000000001);
    for (int allow_gaps = 0; allow_gaps < 2; allow_gaps++) {
        struct ccl_emu_run *second = ccl_emu_run_new(
            module, manifest, NULL, &(struct ccl_emu_bounds){first.run, allow_gaps, NULL}, NULL);
        assert_int_equal(ccl_emu_run_results(second)->faults->len, !allow_gaps);
        ccl_emu_run_free(second);
    }
    ccl_manifest_free(manifest);
    ccl_ptx_free(module);
    end_trial(first);
}

static void runs_compare_by_value(void **state G_GNUC_UNUSED)
{
    struct trial idle = try_kernel("", "", 1, 1), zeroing = try_kernel("", "st.u32 [%out], 0;", 1, 1);
    struct trial writing = try_kernel("", "st.u32 [%out+8], 0x500;", 1, 1);
    struct ccl_emu_comparison found;

    assert_true(ccl_emu_run_compare(idle.run, zeroing.run, CCL_EMU_WRITTEN_BY_EITHER, &found));
    assert_true(ccl_emu_run_compare(idle.run, writing.run, CCL_EMU_WRITTEN_BY_BOTH, &found));
    assert_false(ccl_emu_run_compare(idle.run, writing.run, CCL_EMU_WRITTEN_BY_EITHER, &found));
    assert_string_equal(found.buffer, "out");
    assert_true(found.offset_bytes == 9 && found.element_offset_bytes == 8 && found.first_bits == 0 &&
                found.second_bits == 0x500);
    end_trial(idle);
    end_trial(zeroing);
    end_trial(writing);
}

static void a_manifest_seeds_variables_and_samples_blocks(void **state G_GNUC_UNUSED)
{
    struct ccl_ptx_module *module = parse_kernel(
        ".const .u32 c[2];", "ld.const.u32 %r0, [c+4]; add.u32 %r0, %r0, %b; st.u32 [%out], %r0;");
    struct ccl_manifest *manifest = manifest_for_kernel(1000, 1);
    struct ccl_seed sevens = ccl_seed_of_integers(0, 4, 7, 7);
    uint32_t result;

    ccl_manifest_add_variable(manifest, "c", &sevens, NULL, 0);
    ccl_manifest_add_sampled_block(manifest, (struct ccl_xyz){900, 0, 0});
    struct ccl_emu_run *run = ccl_emu_run_new(module, manifest, NULL, NULL, NULL);
    assert_true(ccl_emu_run_read(run, "out", 0, &result, sizeof result));
    assert_int_equal(result, 907);
    ccl_manifest_add_argument(manifest, NULL, 4);
    assert_null(ccl_emu_run_new(module, manifest, NULL, NULL, NULL));
    ccl_manifest_free(manifest);
    end_trial((struct trial){module, run});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_cost_what_the_hardware_rules_say),
        cmocka_unit_test(toolkit_frames_give_way_to_the_users),
        cmocka_unit_test(a_second_run_is_bounded_by_the_first),
        cmocka_unit_test(runs_compare_by_value),
        cmocka_unit_test(a_manifest_seeds_variables_and_samples_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
