/* The text of the checks that are made at run time. */
#include "transforms/hoist/moves.h"

static const char *overlap_helper(struct ccl_plan *plan)
{
    return ccl_plan_helper(
        plan, "ranges_overlap",
        "// Whether the elements from `$a` to `$b` share a byte with those from `$c` to `$d`. Each pair may "
        "be "
        "in either order.\n"
        "template <typename $T, typename $U>\n"
        "static __device__ __forceinline__ bool $@(const $T *$a, const $T *$b, const $U *$c, const $U *$d)\n"
        "{\n"
        "\treturn (size_t)($a < $b ? $a : $b) < (size_t)(($c < $d ? $d : $c) + 1) &&\n"
        "\t       (size_t)($c < $d ? $c : $d) < (size_t)(($a < $b ? $b : $a) + 1);\n"
        "}\n");
}

const char *ccl_plan_probe_helper(struct ccl_plan *plan)
{
    return ccl_plan_helper(
        plan, "element_overlaps",
        "// Whether `*$p` shares a byte with the elements from `$a` to `$b`, which may be in either order.\n"
        "template <typename $T, typename $U>\n"
        "static __device__ __forceinline__ bool $@(const $T *$p, const $U *$a, const $U *$b)\n"
        "{\n"
        "\treturn (size_t)$p < (size_t)(($a < $b ? $b : $a) + 1) && (size_t)($a < $b ? $a : $b) < "
        "(size_t)($p + 1);\n"
        "}\n");
}

bool ccl_moves_open_check(const struct ccl_moves *moves, const char *first, struct ccl_code *code)
{
    struct ccl_plan *plan = code->plan;
    const char *text = first;

    for (unsigned i = 0; i < moves->conditions->len; i++) {
        const struct ccl_condition *condition = moves->conditions->pdata[i];
        const char *test = condition->text;

        if (condition->kind != CCL_IS_TRUE) {
            test = ccl_plan_printf(plan, "!%s(%s)",
                                   condition->kind == CCL_RANGES_APART ? overlap_helper(plan)
                                                                       : ccl_plan_probe_helper(plan),
                                   test);
            plan->checks_overlap = true;
        }
        text = text ? ccl_plan_printf(plan, "%s &&\n%s    %s", text, code->margin, test) : test;
    }
    if (text) {
        ccl_code_line(code, "if (%s)", text);
        ccl_code_open(code);
    }
    return text;
}
