/* Bad usage and unusable input each get one message that names the cause, and exit status 2. */
#include "tests/support/linter.h"

static const struct mistake {
    const char *name;
    const char *const *arguments;
    const char *message;
} mistakes[] = {
    {"no path", LIST("--strict"), "*CUDA file or a folder*"},
    {"absent file", LIST("absent.cu"), "absent.cu: No such file*"},
    {"folder with no CUDA", LIST("notes"), "notes: *no .cu or .cuh file"},
    {"binary file", LIST("binary.cu"), "binary.cu: *binary*"},
    {"UTF-16 file", LIST("wide.cu"), "wide.cu: *UTF-16*"},
    {"no kernel parses", LIST("broken.cu"), "broken.cu: *undeclared*"},
    {"unterminated comment", LIST("comment.cu"), "comment.cu: *line 1*"},
    {"pasted colour codes", LIST("colours.cu"), "colours.cu: *line *"},
    {"condition that does not parse", LIST("condition.cu"), "condition.cu: *line 1*"},
    {"unknown option", LIST("--frobnicate", "good.cu"), "*--frobnicate*"},
    {"option without its value", LIST("good.cu", "--block"), "*--block*"},
    {"unknown format", LIST("--format", "xml", "good.cu"), "*`xml`*text, gcc, json*"},
    {"unknown severity", LIST("--severity", "loud", "good.cu"), "*`loud`*note, warning, error*"},
    {"unknown selected rule", LIST("--select", "slow", "good.cu"), "*`slow`*uncoalesced-access*"},
    {"unknown ignored rule", LIST("--ignore", "bank-conflict,slow", "good.cu"), "*`slow`*"},
    {"unknown explained rule", LIST("explain", "slow"), "*`slow`*uncoalesced-access*"},
    {"unknown stage", LIST("--dump", "tokens", "good.cu"), "*`tokens`*model*"},
    {"unknown kernel", LIST("--kernel", "clear_rwo", "good.cu"), "*`clear_rwo`*"},
    {"unknown target", LIST("--arch", "ampere", "good.cu"), "*`ampere`*sm_80*"},
    {"block of words", LIST("--block", "wide", "good.cu"), "*wide*"},
    {"empty block", LIST("--block", "0", "good.cu"), "*`0`*"},
    {"block of 2048 threads", LIST("--block", "64,32", "good.cu"), "*64,32*"},
    {"block of four dimensions", LIST("--block", "2,2,2,2", "good.cu"), "*2,2,2,2*"},
    {"parameter without a value", LIST("--param", "pitch", "good.cu"), "*pitch*"},
    {"parameter that is no number", LIST("--param", "pitch=12abc", "good.cu"), "*12abc*"},
    {"no jobs", LIST("-j", "0", "good.cu"), "*-j*"},
    {"absent database", LIST("-p", "notes", "good.cu"), "*notes/compile_commands.json*"},
    {"database cut short", LIST("-p", "cut", "good.cu"), "*cut/compile_commands.json:1:*"},
    {"database entry without a command", LIST("-p", "bare", "good.cu"),
     "*bare/compile_commands.json*entry 1*"},
    {"absent options file", LIST("good.cu", "--", "--options-file", "absent.rsp"), "*absent.rsp*"},
    {"options file that names itself", LIST("good.cu", "--", "-optf", "loop.rsp"), "*loop.rsp*"},
};

static void write_inputs(void)
{
    static const char binary[] = "\177ELF\2\1\1\0\0\0", wide[] = "\xff\xfei\0n\0t\0 \0x\0;\0";

    write_text("good.cu", COALESCED_KERNEL);
    write_text("broken.cu", KERNEL("k", "undeclared"));
    write_text("comment.cu", "/* never closed\n" STRIDED_KERNEL);
    write_text("colours.cu", "\033[31m// pasted\033[0m\n" STRIDED_KERNEL);
    write_text("condition.cu", "#if VERSION_AT_LEAST(2, 0)\n" STRIDED_KERNEL "#endif\n");
    write_bytes("binary.cu", binary, sizeof binary - 1);
    write_bytes("wide.cu", wide, sizeof wide - 1);
    write_text("notes/plan.txt", "Buy a GPU.\n");
    write_text("cut/compile_commands.json", "[{\"file\": ");
    write_text("bare/compile_commands.json", "[{\"file\": \"good.cu\", \"directory\": \"..\"}]");
    write_text("loop.rsp", "-optf loop.rsp\n");
}

static void check_mistake(void **state)
{
    const struct mistake *mistake = *state;
    g_autofree char *pattern = g_strdup_printf("cuda-coalesce-lint: error: %s\n", mistake->message);

    write_inputs();
    g_autoptr(outcome) run = run_linter((struct invocation){.arguments = mistake->arguments});

    assert_status(run, 2);
    assert_matches(run->err, pattern);
    assert_string_equal(strchr(run->err, '\n'), "\n");
}

static void one_bad_file_does_not_stop_the_others(void **state G_GNUC_UNUSED)
{
    write_inputs();
    write_text("strided.cu", STRIDED_KERNEL);
    g_autoptr(outcome) run = LINT_JSON("absent.cu", "binary.cu", "strided.cu");

    assert_status(run, 2);
    assert_findings(run, "strided.cu:4:5 uncoalesced-access");
    assert_string_equal(string_at(run->report, "files/1/status"), "failed");
    assert_string_equal(string_at(run->report, "files/2/status"), "analyzed");
    assert_int_equal(int_at(run->report, "summary/files_failed"), 2);
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, mistakes, check_mistake);
    add_function(tests, one_bad_file_does_not_stop_the_others);
    return run_in_scratch_folders(tests);
}
