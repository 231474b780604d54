/* What is left of a file when only the kernel "k" is wanted. */
#include "analyzer/frontend/frontend.h"
#include "tests/support/testing.h"
#include "verifier/verify/excerpt.h"

#define K "__global__ void k() {}"

/* Runs of blanks count as one space, and none beside a line end. */
static const struct row {
    const char *name, *source, *excerpt;
} rows[] = {
    {"other functions", "void f() { bad(); }\n__global__ void g() {}\n" K "\n", "\n\n" K "\n"},
    {"what it names",
     "const int a = 1, b = 2;\nconst int c = a;\nconst int d = 4;\n__global__ void k(int *p) { *p = c; }",
     "const int a = 1, b = 2;\nconst int c = a;\n\n__global__ void k(int *p) { *p = c; }"},
    {"through a macro", "enum { A };\nenum { B };\n#define M \\\n A\n__global__ void k(int *p) { *p = M; }",
     "enum { A };\n\n#define M \\\nA\n__global__ void k(int *p) { *p = M; }"},
    {"not through comments or strings", "int a;\n__global__ void k() { /* a */ \"a\"; } // a",
     "\n__global__ void k() { \"a\"; }"},
    {"directives in what is left out", "void f() {\n#define M 1\n#pragma unroll\n}\n" K,
     "\n#define M 1\n\n\n" K},
    {"missing headers", "#include <no_such.h>\n#include \"nor_this.h\"\n" K, "\n\n" K},
    {"scopes", "namespace n { int a; }\nextern \"C\" {\n" K "\n}",
     "namespace n { }\nextern \"C\" {\n" K "\n}"},
    {"host methods", "struct S { void f() { bad(); } };\n__global__ void k(S) {}",
     "struct S { void f() ; };\n__global__ void k(S) {}"},
    {"text that does not parse", "int ) oops;\n" K, "\n" K},
    {"raw strings", "const char *s = R\"x(\n#error no\n)x\";\n" K, "\n\n\n" K},
    {"a byte order mark and CRLF", "\xef\xbb\xbf#define M\r\nint a;\r\n" K, "#define M\r\n\r\n" K},
};

static void test_row(void **state)
{
    const struct row *row = *state;
    struct ccl_flags *flags = ccl_flags_new();
    g_autofree char *path = g_canonicalize_filename("k.cu", NULL);
    struct ccl_input input = {.path = path,
                              .text = row->source,
                              .n_bytes = strlen(row->source),
                              .flags = flags,
                              .toolkit = &(struct ccl_toolkit){0},
                              .arch = 80,
                              .wants_outline = true};
    struct ccl_program *program = ccl_frontend_read(&input, NULL);
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();

    g_ptr_array_add(kernels, program->kernels->pdata[program->kernels->len - 1]);
    g_autoptr(GPtrArray) texts = ccl_excerpt(program, kernels, CCL_EXCERPT_NAMED);
    g_autoptr(GRegex) blanks = g_regex_new("^ +| +(?= |\r|$)", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *squeezed = g_regex_replace_literal(blanks, texts->pdata[0], -1, 0, "", 0, NULL);

    assert_int_equal(strlen(texts->pdata[0]), strlen(row->source));
    assert_string_equal(squeezed, row->excerpt);
    ccl_program_free(program);
    ccl_flags_free(flags);
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, rows, test_row);
    return run_in_scratch_folders(tests);
}
