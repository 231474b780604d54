/* What single instructions compute. Expected values are worked out from the PTX manual's definitions. */
#include "tests/verifier/emulator/harness.h"

#include <inttypes.h>

/* Each body leaves its result in %d0, or in %r0 or %h0, which start as zeros. Lane 5 is examined. */
static const struct example {
    const char *body;
    uint64_t result;
} examples[] = {
    {"mul.hi.s32 %r0, -2, 0x40000000;", 0xffffffff},
    {"mul.hi.u64 %d0, -1, 16;", 15},
    {"mul.wide.s32 %d0, -3, 5;", (uint64_t)-15},
    {"div.s32 %r0, -7, 2;", (uint32_t)-3},
    {"rem.s32 %r0, -7, 2;", (uint32_t)-1},
    {"div.s64 %d0, 0x8000000000000000, -1;", 0x8000000000000000},
    {"min.u32 %r0, -1, 3;", 3},
    {"add.sat.s32 %r0, 0x7fffffff, 1;", 0x7fffffff},
    {"add.cc.u32 %r1, -1, 1; addc.u32 %r0, 4, 0;", 5},
    {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 4, 0;", 3},
    {"dp4a.s32.u32 %r0, 0xff020304, 0xff010101, 1000;", 754},
    {"shr.s16 %h0, 0x8000, 40;", 0xffff},
    {"shl.b32 %r0, 1, 32;", 0},
    {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33;", 3},
    {"bfe.s32 %r0, 0xf00, 8, 4;", 0xffffffff},
    {"bfi.b32 %r0, 0xab, 0xffffffff, 4, 8;", 0xfffffabf},
    {"prmt.b32 %r0, 0x33221180, 0x77665544, 0x8741;", 0xff774411},
    {"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x96;", 0x96},
    {"clz.b32 %r1, 1; brev.b32 %r0, %r1;", 0xf8000000},
    {"bfind.s32 %r0, -9;", 3},
    {"mov.b64 %d1, {1, 2}; mov.b64 {_, %r0}, %d1;", 2},
    {"add.rp.f32 %r0, 0f3f800000, 0f00000001;", 0x3f800001},
    {"fma.rz.f32 %r0, 1.0, 1.0, 0f80000001;", 0x3f7fffff},
    {"fma.rn.f32 %r0, 0f3f800001, 0f3f800001, 0fbf800002;", 0x28800000},
    {"mul.ftz.f32 %r0, 0f00800000, -0.5;", 0x80000000},
    {"add.sat.f32 %r0, 0f7fc00000, 1.0;", 0},
    {"sub.f32 %r0, 0f7f800000, 0f7f800000;", 0x7fffffff},
    {"min.f32 %r0, 0f00000000, 0f80000000;", 0x80000000},
    {"max.f32 %r0, 0f7fc00000, 2.0;", 0x40000000},
    {"sqrt.rn.f64 %d0, 2.25;", 0x3ff8000000000000},
    {"add.f16x2 %r0, 0x3c004000, 0x3c007bff;", 0x40007bff},
    {"fma.rn.bf16 %h0, 0x4000, 0x4040, 0x3f80;", 0x40e0},
    {"cvt.rn.f16.f32 %h0, 65520.0;", 0x7c00},
    {"cvt.rz.f16.f32 %h0, 1e9;", 0x7bff},
    {"cvt.rn.f16.f32 %h0, 0f33c00000;", 2},
    {"cvt.rn.bf16x2.f32 %r0, 1.0, 0f3f818000;", 0x3f803f82},
    {"cvt.rn.satfinite.e4m3x2.f32 %h0, 1000.0, 1.0;", 0x7e38},
    {"cvt.f32.f16 %r0, 0x0001;", 0x33800000},
    {"cvt.rni.s32.f32 %r0, 2.5;", 2},
    {"cvt.rzi.u32.f32 %r0, -1.5;", 0},
    {"cvt.rmi.s32.f64 %r0, -1e30;", 0x80000000},
    {"cvt.rz.f32.u64 %r0, -1;", 0x5f7fffff},
    {"cvt.s32.s8 %r0, 0x180;", 0xffffff80},
    {"setp.ltu.f32 %p0|%p1, 0f7fc00000, 1.0; selp.b32 %r0, 7, 9, %p1;", 9},
    {"setp.lt.s32 %p0, -1, 1; setp.hi.and.u32 %p1, -1, 1, %p0; @!%p1 exit; mov.u32 %r0, 4;", 4},
    {"shfl.sync.down.b32 %r0, %t, 3, 31, -1;", 8},
    {"shfl.sync.up.b32 %r0, %t, 2, 0x1c00, -1;", 5},
    {"shfl.sync.idx.b32 %r0, %t, 2, 0x1c1f, -1;", 6},
    {"setp.lt.u32 %p0, %t, 3; vote.sync.ballot.b32 %r0, !%p0, -1;", 0xfffffff8},
    {"shr.u32 %r1, %t, 2; match.any.sync.b32 %r0, %r1, -1;", 0xf0},
    {"redux.sync.add.u32 %r0, %t, -1;", 496},
    {"setp.lt.u32 %p0, %t, 7; bar.red.popc.u32 %r0, 0, %p0;", 7},
    {"atom.global.add.u32 %r0, [%out+1024], 2;", 10},
    {"atom.global.inc.u32 %r0, [%out+1024], 2;", 2},
    {"add.u32 %r1, %t, 1; atom.cas.b32 %r0, [%out+1024], %t, %r1;", 5},
    {".local .b8 own[8]; st.local.v2.u16 [own], {0xfffe, 7}; cvta.local.u64 %d1, own; ld.s8 %r0, [%d1];",
     0xfffffffe},
    {"ld.const.u64 %d1, [pointer]; ld.u32 %r0, [%d1];", 30},
    {"cases: .branchtargets A, B; and.b32 %r1, %t, 1; brx.idx %r1, cases; A: exit; B: mov.u32 %r0, 6;", 6},
    {".param .b32 n; .param .b32 r; st.param.b32 [n], %t; call (r), factorial, (n); ld.param.b32 %r0, [r];",
     120},
    {"setp.lt.u32 %p0, %t, 16; @%p0 bra LOW; shfl.sync.bfly.b32 %r0, 99, 16, 31, -1; bra END;"
     "LOW: shfl.sync.bfly.b32 %r0, %t, 16, 31, -1; END:",
     99},
};

static const char prelude[] =
    ".global .u32 table[3] = {10, 20, 30}; .const .u64 pointer = generic(table)+8;\n"
    ".func (.param .b32 result) factorial(.param .b32 x) { .reg .b32 %a, %c; .reg .pred %q;\n"
    "  ld.param.b32 %a, [x]; st.param.b32 [result], 1; setp.eq.u32 %q, %a, 0; @%q ret;\n"
    "  { .param .b32 n; .param .b32 r; sub.u32 %c, %a, 1; st.param.b32 [n], %c; call (r), factorial, (n);\n"
    "    ld.param.b32 %c, [r]; } mul.lo.u32 %c, %c, %a; st.param.b32 [result], %c; ret; }\n";

static void each_instruction_gives_its_result(void **state G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *body =
            g_strconcat("mov.b64 %d0, 0; mov.b32 %r0, 0; mov.b16 %h0, 0;", examples[i].body,
                        "cvt.u64.u32 %d6, %r0; cvt.u64.u16 %d7, %h0; or.b64 %d0, %d0, %d6;"
                        "or.b64 %d0, %d0, %d7; st.global.u64 [%mine], %d0;",
                        NULL);
        struct trial trial = try_kernel(prelude, body, 1, 32);
        uint64_t result;
        assert_true(ccl_emu_run_read(trial.run, "out", 5 * sizeof result, &result, sizeof result));
        if (result != examples[i].result || ccl_emu_run_profile(trial.run)->status ||
            ccl_emu_run_results(trial.run)->faults->len)
            fail_msg("%s gives 0x%" PRIx64, examples[i].body, result);
        end_trial(trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_instruction_gives_its_result)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
