/* Hovers, inlay hints, suppressions, and the edits that carry them. */
#include "cli/lsp/positions.h"
#include "tests/cli/lsp/editor.h"

#define MARKER                                                                                               \
    "NO"                                                                                                     \
    "LINT"
#define HEAD "__global__ void k(int *a) {"
#define STORE "a[threadIdx.x * 64] = 0;"

static const char mixed[] = "__constant__ float c[32];\n"
                            "__device__ int place(int i);\n"
                            "__global__ void k(float *a, const int *at, int n) {\n"
                            "__shared__ float tile[32][32];\n"
                            "int i = threadIdx.x;\n"
                            "a[i * n] += 1;\n"
                            "a[at[i]] = 1;\n"
                            "tile[i % 32][0] = 1;\n"
                            "a[place(i)] = c[0];\n"
                            "/*\U0001F600*/a[i] = 1;\n"
                            "}\n";

static void hovers_on_any_access(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    client_open(client, "a.cu", mixed);
    assert_matches(
        hover_at(client, "a.cu", 5, 3),
        "load and store of `a` in global memory: 32 sectors per request where 4 would do\n\n"
        "```text\nlanes *\nsectors [#.......] ~ *```\n\n- cause: *`n * 4` bytes apart\n- assuming: *");
    assert_matches(hover_at(client, "a.cu", 6, 0), "store of `a` in global memory: undecided, as *");
    assert_matches(hover_at(client, "a.cu", 6, 3),
                   "load of `at` *4 sectors per request, which is ideal*[########]*");
    assert_matches(hover_at(client, "a.cu", 7, 0),
                   "*shared memory: 32 wavefronts per request where 1*bank  0  0*");
    assert_matches(hover_at(client, "a.cu", 8, 0),
                   "store of `a` in global memory: undecided\n\n- cause: *place*");
    assert_matches(hover_at(client, "a.cu", 8, 14), "load of `c` in constant memory: 1 address per request*");
    assert_null(hover_at(client, "a.cu", 9, 5));
    assert_non_null(hover_at(client, "a.cu", 9, 9));
    assert_null(hover_at(client, "a.cu", 9, 10));
    assert_null(hover_at(client, "a.cu", 1000, 0));
    assert_null(hover_at(client, "closed.cu", 5, 3));
    finish_editor(client);
}

static void hovers_in_plain_text_and_worst_first(G_GNUC_UNUSED void **state)
{
    struct client *client = client_start(NULL, NULL);

    client_open(client, "a.cu",
                "__device__ int get(int *a, int i) { return a[i]; }\n" HEAD
                "a[0] = get(a, threadIdx.x) + get(a, threadIdx.x * 64); }");
    const char *text = hover_at(client, "a.cu", 0, 43);

    assert_matches(text, "load of `a`*32 sectors*\n\nlanes *---*4 sectors per request, which is ideal*");
    assert_null(strstr(text, "```"));
    finish_editor(client);
}

static void hints_at_each_access_in_range(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);
    g_autoptr(GString) lines = g_string_new("");

    client_open(client, "a.cu", mixed);
    const json_t *hints =
        json_at(client_call(client, "textDocument/inlayHint", over_lines("a.cu", 0, 9)), "result");

    for (size_t i = 0; i < json_array_size(hints); i++)
        g_string_append_printf(lines, "%d:%d %s\n", int_at(json_array_get(hints, i), "position/line"),
                               int_at(json_array_get(hints, i), "position/character"),
                               string_at(json_array_get(hints, i), "label"));
    assert_string_equal(lines->str, "5:8 32/4 sectors\n6:7 4/4 sectors\n6:8 indirect\n7:15 32/1 wavefronts\n"
                                    "8:11 unknown\n8:18 1/1 addresses\n");
    finish_editor(client);
}

static void has_hints_refreshed_after_a_change_elsewhere(G_GNUC_UNUSED void **state)
{
    struct client *client =
        client_start(NULL, json_pack("{s{s{sb}}}", "workspace", "inlayHint", "refreshSupport", true));

    client_open(client, "a.cu", STRIDED_KERNEL);
    client_await_latest(client, "a.cu");
    assert_int_equal(json_array_size(client->unread), 0);
    write_text(".cuda-coalesce-lint.yaml", "exclude: [a.cu]\n");
    ccl_transport_notify(&client->transport, "textDocument/didSave", client_about("a.cu", NULL));
    client_await(client, "workspace/inlayHint/refresh");
    assert_null(hover_at(client, "a.cu", 3, 4));
    finish_editor(client);
}

static const struct suppression {
    const char *name, *before;
    int line;
    const char *after;
} suppressions[] = {
    {"above, indented alike", HEAD "\r\n\t " STORE "}", 1,
     HEAD "\r\n\t // " MARKER "NEXTLINE(uncoalesced-access)\r\n\t " STORE "}"},
    {"after a byte order mark", CCL_BYTE_ORDER_MARK HEAD STORE "}", 0,
     CCL_BYTE_ORDER_MARK "// " MARKER "NEXTLINE(uncoalesced-access)\n" HEAD STORE "}"},
    {"in an earlier comment", HEAD "\n// " MARKER "NEXTLINE(other)\n" STORE "}", 2,
     HEAD "\n// " MARKER "NEXTLINE(uncoalesced-access, other)\n" STORE "}"},
    {"in a continued line", HEAD "\\\n/*\u00e9*/" STORE "}", 1,
     HEAD "\\\n/*\u00e9*/ /* " MARKER "(uncoalesced-access) */ " STORE "}"},
    {"after a raw string", HEAD "auto s = R\"(\n)\"; " STORE "}", 1,
     HEAD "auto s = R\"(\n)\"; /* " MARKER "(uncoalesced-access) */ " STORE "}"},
    {"after a division", HEAD "a[0] = 1\\\n/a[threadIdx.x * 64];}", 1,
     HEAD "a[0] = 1\\\n/ /* " MARKER "(uncoalesced-access) */ a[threadIdx.x * 64];}"},
};

static void suppresses(void **state)
{
    const struct suppression *row = *state;
    struct client *client = start_editor(NULL);

    client_open(client, "a.cu", row->before);
    const json_t *change =
        json_at(find_action(client, "a.cu", row->line, "Suppress"), "edit/documentChanges/0");
    g_autofree char *after = after_edit(row->before, json_at(change, "edits/0"));

    assert_int_equal(int_at(change, "textDocument/version"), client->version);
    assert_string_equal(after, row->after);
    client_change(client, "a.cu", after);
    assert_diagnostics(client_await_latest(client, "a.cu"), "");
    finish_editor(client);
}

static void offers_a_rewrite_only_for_warnings(G_GNUC_UNUSED void **state)
{
    struct client *client = client_start(NULL, NULL);

    client_open(client, "a.cu", mixed);
    assert_non_null(find_action(client, "a.cu", 5, "Rewrite `k`"));
    assert_null(find_action(client, "a.cu", 6, "Rewrite"));
    assert_int_equal(
        json_object_size(json_at(find_action(client, "a.cu", 6, "Suppress indirect"), "edit/changes")), 1);
    assert_null(find_action(client, "a.cu", 4, ""));
    finish_editor(client);
}

static GString *random_text(GRand *random)
{
    static const char *const pieces[] = {"a",      "\n",     "\r",         "\r\n",       "\u00e9",
                                         "\u00e8", "\u0129", "\U0001F600", "\U0001F601", CCL_BYTE_ORDER_MARK};
    GString *text = g_string_new("");

    for (int n = g_rand_int_range(random, 0, 5); n > 0; n--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return text;
}

static void an_edit_turns_any_text_into_any_other(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < 5000; i++) {
        g_autoptr(GString) before = random_text(random), after = random_text(random);
        json_auto_t *edit = ccl_text_edit_between(before, after);
        g_autofree char *edited = after_edit(before->str, edit);

        assert_string_equal(edited, after->str);
    }
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, hovers_on_any_access);
    add_function(tests, hovers_in_plain_text_and_worst_first);
    add_function(tests, hints_at_each_access_in_range);
    add_function(tests, has_hints_refreshed_after_a_change_elsewhere);
    add_table(tests, suppressions, suppresses);
    add_function(tests, offers_a_rewrite_only_for_warnings);
    add_function(tests, an_edit_turns_any_text_into_any_other);
    return run_in_scratch_folders(tests);
}
