#include "tests/transforms/multiplex/random_phases.h"

enum { N_ARRAYS = 3, MAX_DEPTH = 2 };

struct writer {
    GRand *random;
    GString *text;
    unsigned written;   /* arrays that are defined throughout */
    unsigned unsettled; /* and those that some thread may still be using */
};

static int below(struct writer *writer, int limit)
{
    return g_rand_int_range(writer->random, 0, limit);
}

static void settle(struct writer *writer, unsigned arrays)
{
    if (writer->unsettled & arrays) {
        g_string_append(writer->text, "__syncthreads();\n");
        writer->unsettled = 0;
    }
}

/* "@" is the array, and "#" the counter of the innermost loop. */
static void use(struct writer *writer, int array, int depth, const char *text)
{
    settle(writer, 1U << array);
    writer->unsettled |= 1U << array;
    for (const char *c = text; *c; c++)
        if (*c == '#')
            g_string_append_printf(writer->text, "k%d", depth);
        else
            g_string_append_c(writer->text, *c == '@' ? (char)('a' + array) : *c);
    g_string_append_c(writer->text, '\n');
}

static void write_use(struct writer *writer, int array, int depth)
{
    static const char *const fills[] = {"@[t] = v;",
                                        "@[t] = v + 1;",
                                        "@[N - 1 - t] = v;",
                                        "@[(t + #) % N] = v;",
                                        "if (v % 2) @[t] = v; else @[t] = 7;",
                                        "for (int i = t; i < 2 * N; i += 2 * N) @[i] = v;"};
    static const char *const updates[] = {"if (t % 2) @[t] = v;", "if (t < N - #) @[t] = v;",
                                          "if (v % 3) @[t] = v;", "if (#) @[t] = v;",
                                          "@[t] += v;",           "if (t < 32) @[2 * t + # % 2] = v;"};
    int kind = writer->written >> array & 1 ? below(writer, 4) : 0;

    if (kind < 2)
        use(writer, array, depth,
            kind ? updates[below(writer, G_N_ELEMENTS(updates))] : fills[below(writer, G_N_ELEMENTS(fills))]);
    if (kind >= 2 || below(writer, 4))
        use(writer, array, depth, "v = 5 * v + @[(t + 33) % N];");
    writer->written |= 1U << array;
}

static void write_list(struct writer *writer, int depth);

static void write_scope(struct writer *writer, int depth)
{
    static const char *const counts[] = {"2", "n % 3", "blockIdx.x % 3"};
    unsigned written = writer->written, may_be_unsettled = below(writer, 1 << N_ARRAYS);
    const char *count = counts[below(writer, G_N_ELEMENTS(counts))];

    settle(writer, ~may_be_unsettled);
    writer->unsettled = may_be_unsettled;
    if (below(writer, 3))
        g_string_append_printf(writer->text, "for (int k%d = 0; k%d < %s; k%d++) {\n", depth, depth, count,
                               depth);
    else
        g_string_append_printf(writer->text, "if (%s) {\nconst int k%d = n %% 2;\n", count, depth);
    write_list(writer, depth);
    settle(writer, ~may_be_unsettled);
    g_string_append(writer->text, "}\n");
    writer->written = written;
    writer->unsettled = may_be_unsettled;
}

static void write_list(struct writer *writer, int depth)
{
    for (int n = 3 + below(writer, 3); n > 0; n--) {
        int kind = below(writer, 8);

        if (kind < 2 && depth < MAX_DEPTH)
            write_scope(writer, depth + 1);
        else if (kind < 4)
            g_string_append(writer->text, "v = mixed(v);\n");
        else
            write_use(writer, below(writer, N_ARRAYS), depth);
    }
}

char *random_phases_file(guint32 seed, int n_kernels)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text = g_string_new(
        "#define N 64\n"
        "static __device__ unsigned mixed(unsigned v) { return (v ^ v >> 7) * 2654435761u + 1; }\n");

    for (int i = 0; i < n_kernels; i++) {
        g_string_append_printf(
            text,
            "static __global__ void random%d(unsigned *x, int n)\n{\n"
            "__shared__ unsigned a[N], b[N], c[N];\nconst int t = threadIdx.x, k0 = n %% 2;\n"
            "unsigned v = x[blockIdx.x * N + t];\n",
            i);
        write_list(&(struct writer){random, text, 0, 0}, 0);
        g_string_append(text, "x[blockIdx.x * N + t] = v;\n}\n");
    }
    g_string_append(text, "void run(unsigned *x)\n{\n");
    for (int i = 0; i < n_kernels; i++)
        g_string_append_printf(text, "for (int n = 0; n < 3; n++)\nrandom%d<<<3 + n, N>>>(x, n);\n", i);
    return g_string_free(g_string_append(text, "}\n"), FALSE);
}
