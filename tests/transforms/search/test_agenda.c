/* Which rewrites a kernel is offered. */
#include "tests/support/linter.h"
#include "tests/transforms/planned.h"
#include "tests/transforms/search/kernels.h"

#define CURES "remap-threads pad-shared interleave-loop vectorize stage-shared warp-per-row warp-specialize "

static const struct example {
    const char *name, *source, *options;
    bool can_time;
    const char *ignored_rule, *offered;
} examples[] = {
    {"a note alone gets nothing", SERIALIZED_KERNEL, "", false, NULL, ""},
    {"a warning gets the cures alone", CONFLICTED_KERNEL, "", false, NULL, CURES},
    {"a GPU adds the note's rewrite", SERIALIZED_KERNEL, "", true, NULL, "hoist-loads partition-warps "},
    {"and does so after the cures", CONFLICTED_KERNEL, "", true, NULL, CURES "hoist-loads partition-warps "},
    {"but not for an ignored note", SERIALIZED_KERNEL, "", true, "serialized-loads", "partition-warps "},
    {"a name needs no finding", COALESCED_KERNEL, "--transform multiplex-shared", false, NULL,
     "multiplex-shared "},
    {"a name excludes the rest", CONFLICTED_KERNEL, "--transform pad-shared", true, NULL, "pad-shared "},
    {"that note is no fault for a cure", SERIALIZED_KERNEL, "--transform vectorize", false, NULL, ""},
};

static void check_example(void **state)
{
    const struct example *example = *state;
    g_autoptr(planned) file = planned_new(example->source);
    struct ccl_kernel_key key = ccl_draft_key(file->draft, file->draft->program->kernels->pdata[0]);
    g_autoptr(GString) names = g_string_new("");

    planned_set_options(file, example->options);
    file->job.permissions.can_time = example->can_time;
    if (example->ignored_rule)
        g_hash_table_add(file->job.hidden_rules, (gpointer)example->ignored_rule);
    ccl_forms forms = ccl_agenda_cures(&file->job, file->draft, key, true) |
                      ccl_agenda_extras(&file->job, file->draft, key);

    for (const struct ccl_transform *transform = ccl_transforms; transform->name; transform++)
        if (forms & ccl_form_of(transform) && !strstr(names->str, transform->name))
            g_string_append_printf(names, "%s ", transform->name);
    assert_string_equal(names->str, example->offered);
}

static void every_note_is_a_rule(void **state G_GNUC_UNUSED)
{
    for (const struct ccl_transform *transform = ccl_transforms; transform->name; transform++)
        assert_true(!transform->note || ccl_rule_find(transform->note));
}

static void a_reason_is_owed_for_what_was_asked(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *source, *options, *rule;
    } concerns[] = {
        {KERNEL("shift", "i + 1"), "--transform vectorize", "misaligned-access"},
        {KERNEL("shift", "i + 1"), "--transform hoist-loads", "none"},
        {STRIDED_KERNEL, "--transform hoist-loads", "uncoalesced-access"},
        {CONFLICTED_KERNEL, "--transform hoist-loads", "serialized-loads"},
        {SERIALIZED_KERNEL, "", "none"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(concerns); i++) {
        g_autoptr(planned) file = planned_new(concerns[i].source);

        planned_set_options(file, concerns[i].options);
        const struct ccl_finding *first = ccl_agenda_first_concern(
            &file->job, file->draft, ccl_draft_key(file->draft, file->draft->program->kernels->pdata[0]));

        assert_string_equal(first ? first->rule->name : "none", concerns[i].rule);
    }
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, examples, check_example);
    add_function(tests, every_note_is_a_rule);
    add_function(tests, a_reason_is_owed_for_what_was_asked);
    return run_in_scratch_folders(tests);
}
