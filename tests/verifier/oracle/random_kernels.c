/* Random kernels whose accesses stay in bounds. They may race, which changes no address. */
#include <stdarg.h>
#include "tests/verifier/oracle/oracle.h"

enum { N_GLOBAL = 1 << 16, N_SHARED = 1024, N_CONSTANT = 256, MAX_VALUE = 1 << 20, MAX_NAMES = 64 };

/* An expression that is never negative, nor greater than "most". */
struct term {
    const char *text;
    int most;
};

struct writer {
    GRand *random;
    GString *out;
    GStringChunk *texts;
    struct term names[MAX_NAMES]; /* in scope */
    int n_names, n_declared;
};

#define PICK(writer, choices) ((choices)[below(writer, G_N_ELEMENTS(choices))])

static int below(struct writer *writer, int limit)
{
    return g_rand_int_range(writer->random, 0, limit);
}

static struct term G_GNUC_PRINTF(3, 4) term(struct writer *writer, int most, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (struct term){g_string_chunk_insert(writer->texts, text), most};
}

static struct term limited(struct writer *writer, struct term a, int limit)
{
    return a.most < limit ? a : term(writer, limit - 1, "(%s %% %d)", a.text, limit);
}

static struct term combine(struct writer *writer, struct term a, struct term b)
{
    static const int numbers[] = {2, 3, 4, 5, 8, 16, 17, 32, 33, 64};
    int k = PICK(writer, numbers), shift = 1 + k % 3;

    switch (below(writer, 14)) {
    case 0:
        return term(writer, a.most / k, "(%s / %d)", a.text, k);
    case 1:
        return term(writer, k - 1, "(%s %% %d)", a.text, k);
    case 2:
        return term(writer, k - 1, "(%s & %d)", a.text, k - 1);
    case 3:
        return term(writer, a.most + b.most, "(%s ^ %s)", a.text, b.text);
    case 4:
        return term(writer, a.most >> shift, "(%s >> %d)", a.text, shift);
    case 5:
        return term(writer, a.most << shift, "(%s << %d)", a.text, shift);
    case 6:
        return term(writer, a.most + k, "(%d - %s)", a.most + k, a.text);
    case 7:
        return term(writer, MAX(a.most, b.most), "%s(%s, %s)", k % 2 ? "min" : "max", a.text, b.text);
    case 8:
        return term(writer, MAX(a.most, b.most), "(%s < %d ? %s : %s)", a.text, k, b.text, a.text);
    case 9:
        return term(writer, a.most + k, "(%s + %d)", a.text, k);
    case 10:
        a = limited(writer, a, 1000), b = limited(writer, b, 1000);
        return term(writer, a.most * b.most, "(%s * %s)", a.text, b.text);
    default:
        return term(writer, a.most * k + b.most, "(%s * %d + %s)", a.text, k, b.text);
    }
}

static struct term expression(struct writer *writer, int depth)
{
    if (depth == 0 || below(writer, 5) == 0)
        return writer->names[below(writer, writer->n_names)];
    struct term a = expression(writer, depth - 1), b = expression(writer, depth - 1);

    return limited(writer, combine(writer, a, b), MAX_VALUE);
}

static const char *condition(struct writer *writer)
{
    static const char *const relations[] = {"<", "<=", ">", ">=", "!="};
    struct term a = expression(writer, 1);
    const char *relation = PICK(writer, relations);
    const char *text = term(writer, 1, "%s %s %d", a.text, relation, below(writer, a.most + 1)).text;
    const char *joint = below(writer, 2) ? "&&" : "||";

    return below(writer, 4) ? text : term(writer, 1, "(%s) %s (%s)", text, joint, condition(writer)).text;
}

static void write_access(struct writer *writer)
{
    static const struct form {
        const char *before, *after;
        int n_elements;
    } forms[] = {
        {"sum += words[", "]", N_GLOBAL},        {"words[", "] += sum", N_GLOBAL},
        {"*(words + ", ") = sum", N_GLOBAL},     {"atomicAdd(&words[", "], sum)", N_GLOBAL},
        {"sum += bytes[", "]", N_GLOBAL},        {"halves[", "] = 1", N_GLOBAL},
        {"sum += doubles[", "]", N_GLOBAL},      {"sum += quads[", "].y", N_GLOBAL},
        {"sum += fetch(words, ", ")", N_GLOBAL}, {"tile[", "] = sum", N_SHARED},
        {"sum += tile[", "]", N_SHARED},         {"wide_tile[", "] += sum", N_SHARED},
        {"sum += table[", "]", N_CONSTANT},
    };
    struct form form = PICK(writer, forms);

    g_string_append_printf(writer->out, "%s%s%s;\n", form.before,
                           limited(writer, expression(writer, 2), form.n_elements).text, form.after);
}

static struct term declare(struct writer *writer, int most)
{
    return writer->names[writer->n_names++] = term(writer, most, "v%d", writer->n_declared++);
}

static void write_block(struct writer *writer, int depth);

static void write_loop(struct writer *writer, int depth)
{
    struct term first = limited(writer, expression(writer, 1), 40);
    struct term end = limited(writer, expression(writer, 1), 50);
    int step = 4 + below(writer, 13), kind = below(writer, 4);
    const char *v = declare(writer, 64).text;

    if (kind == 0)
        g_string_append_printf(writer->out, "for (int %s = 0; %s < %d; %s++) {\n", v, v, step / 2, v);
    else if (kind == 1)
        g_string_append_printf(writer->out, "for (int %s = %s; %s < %s; %s += %d) {\n", v, first.text, v,
                               end.text, v, step);
    else if (kind == 2)
        g_string_append_printf(writer->out, "for (int %s = %s; %s >= 0; %s -= %d) {\n", v, first.text, v, v,
                               step);
    else
        g_string_append_printf(writer->out, "for (int %s = %d; %s > 0; %s >>= 1) {\n", v, step, v, v);
    if (below(writer, 4) == 0) {
        const char *jump = below(writer, 2) ? "break" : "continue";

        g_string_append_printf(writer->out, "if (%s)\n%s;\n", condition(writer), jump);
    }
    write_block(writer, depth - 1);
    writer->n_names--;
}

static void write_statement(struct writer *writer, int depth)
{
    int kind = below(writer, depth ? 9 : 5);

    if (kind < 4) {
        write_access(writer);
    } else if (kind == 4) {
        struct term value = expression(writer, 2);

        g_string_append_printf(writer->out, "int %s = %s;\n", declare(writer, value.most).text, value.text);
    } else if (kind < 7) {
        write_loop(writer, depth);
    } else {
        g_string_append_printf(writer->out, "if (%s) {\n", condition(writer));
        write_block(writer, depth - 1);
        if (kind == 8) {
            g_string_append(writer->out, "else {\n");
            write_block(writer, depth - 1);
        }
    }
}

/* The opening brace is the caller's. */
static void write_block(struct writer *writer, int depth)
{
    int n_names = writer->n_names;

    for (int n_left = 1 + depth + below(writer, 2); n_left > 0; n_left--)
        write_statement(writer, depth);
    g_string_append(writer->out, "}\n");
    writer->n_names = n_names;
}

static void write_kernel(struct writer *writer, unsigned number, GString *launches)
{
    static const int blocks[][3] = {{32, 1, 1}, {96, 1, 1}, {50, 1, 1}, {16, 4, 1},
                                    {8, 8, 1},  {7, 9, 1},  {4, 4, 4}};
    const int *block = PICK(writer, blocks);
    int n_columns = 1 + below(writer, 4), n_rows = 1 + below(writer, 2), n = 1 + below(writer, 100);
    const struct term names[] = {{"x", block[0] - 1},
                                 {"y", block[1] - 1},
                                 {"z", block[2] - 1},
                                 {"row", n_rows - 1},
                                 {"i", n_columns * block[0] - 1},
                                 {"i", n_columns * block[0] - 1},
                                 {"n", n}};

    memcpy(writer->names, names, sizeof names);
    writer->n_names = G_N_ELEMENTS(names);
    g_string_append_printf(writer->out,
                           "__global__ void k%u(float *words, char *bytes, short *halves, double *doubles, "
                           "Quad *quads, int n)\n{\n"
                           "__shared__ float tile[%d];\n__shared__ double wide_tile[%d];\nfloat sum = 0;\n"
                           "int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z, row = blockIdx.y;\n"
                           "int i = blockIdx.x * blockDim.x + x;\n",
                           number, N_SHARED, N_SHARED);
    if (below(writer, 4) == 0)
        g_string_append_printf(writer->out, "if (%s)\nreturn;\n", condition(writer));
    g_string_append(writer->out, "{\n");
    write_block(writer, 2);
    g_string_append(writer->out, "words[i] = sum;\n}\n"); /* even -G drops a load that nothing uses */
    g_string_append_printf(
        launches, "k%u<<<dim3(%d, %d), dim3(%d, %d, %d)>>>(words + %d, bytes, halves, doubles, quads, %d);\n",
        number, n_columns, n_rows, block[0], block[1], block[2], below(writer, 2) ? n % 8 : 0, n);
}

char *random_program(guint32 seed, unsigned n_kernels)
{
    static const char *const buffers[][2] = {
        {"float", "words"}, {"char", "bytes"}, {"short", "halves"}, {"double", "doubles"}, {"Quad", "quads"}};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 12);
    g_autoptr(GString) host = g_string_new("int main()\n{\n");
    struct writer writer = {.random = random, .out = g_string_new(""), .texts = texts};

    g_string_printf(writer.out,
                    "struct Quad { float x, y, z, w; };\n__constant__ float table[%d];\n"
                    "__device__ float fetch(const float *from, int at) { return from[at]; }\n",
                    N_CONSTANT);
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        g_string_append_printf(host, "%s *%s;\ncudaMalloc(&%s, %d * sizeof(%s));\n", buffers[i][0],
                               buffers[i][1], buffers[i][1], N_GLOBAL + 8, buffers[i][0]);
    for (unsigned i = 0; i < n_kernels; i++)
        write_kernel(&writer, i, host);
    g_string_append_printf(writer.out, "%sreturn cudaDeviceSynchronize();\n}\n", host->str);
    return g_string_free(writer.out, FALSE);
}
