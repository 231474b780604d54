#include "tests/transforms/partition/teams.h"

enum { N_STATEMENTS = 36 };

planned *planned_for_teams(const char *source, int n_partitions)
{
    planned *file = planned_new(source);

    planned_set_options(file, "--transform partition-warps");
    file->job.permissions.tuning.n_partitions = n_partitions;
    return file;
}

unsigned count_teams(const char *text)
{
    unsigned count = 0;

    for (; (text = strstr(text, "using Team = ")); text++)
        count++;
    return count;
}

/* "$" is a value, "@" a variable to change, "#" a small number and "?" a new name. Nothing grows, so nothing
 * drowns in infinities. */
static const char *const statements[] = {
    "const float ? = squash($ + $ * $);",
    "const float ? = squash($ - $) / (2.0f + fabsf($));",
    "const float ? = squash(in[# * n + i]);",
    "const float ? = squash(in[# * n + i] + $);",
    "float ? = $ * $;",
    "@ = squash($ + $);",
    "@ = squash($ * $ - $);",
    "@ += 0.25f * $;",
    "t# = $ * $;",
    "if (in[i] > 0.01f * squash($)) @ = squash($); else @ -= 0.125f;",
    "{ const float f = squash($ + $), g = f * $; @ = squash(g + $); @ -= 0.5f * f; }",
    "{ float f; /* set apart */ f = squash($); if (in[n + i] > 0) f = -f; @ = f / 2; @ += f; }",
    "turn(@, $);",
    "out[# * n + i] = $;",
    "@ = squash(out[# * n + i] + $);",
    "for (int k = 0; k < 8; k++) row[k] = squash(row[k] + $ * k) / 2;",
    "for (j = 0; j < 8; j++) { const float f = squash(row[j] - $) / 8; t# += f; }",
};

struct writer {
    GRand *random;
    GString *text;
    int n_names;
    bool has_loops;
};

static void write_variable(struct writer *writer)
{
    static const char *const forms[][2] = {{"t", ""}, {"t", ""}, {"list[", "]"}, {"row[", "]"}};
    const char *const *form = forms[g_rand_int_range(writer->random, 0, G_N_ELEMENTS(forms))];

    g_string_append_printf(writer->text, "%s%d%s", form[0], g_rand_int_range(writer->random, 0, 4), form[1]);
}

static void write_statement(struct writer *writer)
{
    const char *pattern = statements[g_rand_int_range(
        writer->random, 0, (int)G_N_ELEMENTS(statements) - 2 * !writer->has_loops)];

    g_string_append(writer->text, "    ");
    for (const char *c = pattern; *c; c++) {
        if (*c == '$' && writer->n_names && g_rand_int_range(writer->random, 0, 4))
            g_string_append_printf(writer->text, "v%d", g_rand_int_range(writer->random, 0, writer->n_names));
        else if (*c == '$' || *c == '@')
            write_variable(writer);
        else if (*c == '#' || *c == '?')
            g_string_append_printf(writer->text, *c == '#' ? "%d" : "v%d",
                                   *c == '#' ? g_rand_int_range(writer->random, 0, 4) : writer->n_names);
        else
            g_string_append_c(writer->text, *c);
    }
    writer->n_names += strchr(pattern, '?') != NULL;
    g_string_append_c(writer->text, '\n');
}

static void write_kernel(struct writer *writer, int number)
{
    g_string_append_printf(
        writer->text,
        "static __global__ void random%d(const float *__restrict__ in, float *__restrict__ out, int n)\n{\n"
        "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n    if (i >= n)\n        return;\n"
        "    float t0 = 0.5f, t1 = squash(in[i]), t2, t3 = -0.25f, list[4], row[8] = {0.5f, 0.75f};\n"
        "    int j;\n    t2 = t1 / 3;\n    list[0] = 0.125f, list[1] = t1;\n    list[2] = squash(in[n + "
        "i]);\n    list[3] = 1;\n",
        number);
    writer->n_names = 0;
    writer->has_loops = number % 2;
    for (int n = 0; n < N_STATEMENTS; n++)
        write_statement(writer);
    for (int n = 0; n < 4; n++)
        g_string_append_printf(writer->text, "    out[%d * n + i] = t%d + 2 * list[%d] + 4 * row[%d];\n",
                               4 + n, n, n, n);
    for (int n = 0; n < writer->n_names; n++)
        g_string_append_printf(writer->text, "    out[%d * n + i] = v%d;\n", 8 + n, n);
    g_string_append_printf(writer->text,
                           "}\n\nvoid run%d(const float *in, float *out, int n)\n{\n"
                           "    random%d<<<(n + 63) / 64, 64>>>(in, out, n);\n}\n\n",
                           number, number);
}

char *random_kernels(guint32 seed, int n_kernels)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct writer writer = {
        random,
        .text = g_string_new("static __device__ float squash(float x) { return x / (1.0f + fabsf(x)); }\n"
                             "static __device__ void turn(float &x, float by) { x = squash(x - by); }\n\n")};

    for (int number = 0; number < n_kernels; number++)
        write_kernel(&writer, number);
    return g_string_free(writer.text, FALSE);
}
