#include "tests/analyzer/random_barriers.h"
#include <stdbool.h>

enum { MAX_DEPTH = 3 };

const char barrier_prelude[] =
    "#define T int(threadIdx.x + blockDim.x * threadIdx.y)\n"
    "#define ALL { PACE; __syncthreads(); }\n"
    "#define WAIT(id, count) { PACE; asm volatile(\"barrier.sync %0, %1;\" :: \"r\"(id), \"r\"(count)); }\n"
    "#define ARRIVE(id, count) { PACE; asm volatile(\"barrier.arrive %0, %1;\" :: \"r\"(id), \"r\"(count)); "
    "}\n"
    "#define ALIGNED(id, count) { PACE; asm volatile(\"bar.sync %0, %1;\" :: \"r\"(id), \"r\"(count)); }\n";

struct writer {
    GRand *random;
    GString *text;
    int n_warps;
    bool has_names; /* else it uses only __syncthreads */
};

static int below(struct writer *writer, int limit)
{
    return g_rand_int_range(writer->random, 0, limit);
}

#define PICK(writer, options) (options)[below(writer, G_N_ELEMENTS(options))]

/* "k" is the counter of the innermost loop, and 0 outside any. */
static const char *condition(struct writer *writer)
{
    static const char *const conditions[] = {"T < 32",           "T >= 64",
                                             "T < 200",          "T % 32 < 7",
                                             "T / 32 == k",      "threadIdx.x - 32 < 32",
                                             "threadIdx.y == 1", "blockIdx.x * 64 + T >= n + 90",
                                             "blockIdx.x == 1",  "k == 1",
                                             "k + 1 < n",        "n > 2",
                                             "k & 1 && T > 40",  "n == 0 || T < 64",
                                             "data[T] > 0",      "data[k] > 50",
                                             "sum > 2"};

    return PICK(writer, conditions);
}

static const char *loop_head(struct writer *writer)
{
    static const char *const heads[] = {
        "int k = 0; k < n; k++",          "int k = 0; k < 3; k++",
        "int k = n; k != 0; k--",         "int k = 4; k > 0; k >>= 1",
        "int k = T / 32; k < 4; k += 2",  "int k = T; k < 128; k += 64",
        "unsigned k = 1; k <= n; k *= 2", "unsigned k = T / 32 - 1; k < 2; k++",
        "unsigned k = 2; k < 3; k--",     "int k = 0; k < data[0] % 3; k++"};

    return PICK(writer, heads);
}

static void write_barrier(struct writer *writer)
{
    static const char *const kinds[] = {"WAIT", "WAIT", "WAIT", "ALIGNED", "ARRIVE"};
    static const char *const ids[] = {"0", "1", "1", "2", "1 + k % 2", "3 + T / 64"};

    if (!writer->has_names || below(writer, 4) == 0) {
        g_string_append(writer->text, "ALL\n");
        return;
    }
    const char *kind = PICK(writer, kinds), *id = PICK(writer, ids);

    g_string_append_printf(writer->text, "%s(%s, %d)\n", kind, id,
                           32 * (below(writer, 4) ? writer->n_warps : 1 + below(writer, 4)));
}

static void write_block(struct writer *writer, int depth, bool is_in_loop);

static void write_statement(struct writer *writer, int depth, bool is_in_loop)
{
    static const char *const jumps[] = {"break", "continue", "return", "sum += k + 1"};
    int choice = below(writer, depth < MAX_DEPTH ? 10 : 5);

    if (choice < 4) {
        write_barrier(writer);
    } else if (choice == 4) {
        const char *jump = jumps[is_in_loop ? below(writer, 4) : 2 + below(writer, 2)];

        g_string_append_printf(writer->text, "if (%s) %s;\n", condition(writer), jump);
    } else if (choice < 7) {
        g_string_append_printf(writer->text, "if (%s)\n", condition(writer));
        write_block(writer, depth + 1, is_in_loop);
        if (below(writer, 3) == 0) {
            g_string_append(writer->text, "else\n");
            write_block(writer, depth + 1, is_in_loop);
        }
    } else if (choice < 9) {
        g_string_append_printf(writer->text, "for (%s)\n", loop_head(writer));
        write_block(writer, depth + 1, true);
    } else {
        g_string_append(writer->text, "[&]() __attribute__((always_inline))\n");
        write_block(writer, depth + 1, false);
        g_string_append(writer->text, "();\n");
    }
}

static void write_block(struct writer *writer, int depth, bool is_in_loop)
{
    g_string_append(writer->text, "{\n");
    for (int n_left = 1 + below(writer, 2) + !depth; n_left > 0; n_left--)
        write_statement(writer, depth, is_in_loop);
    g_string_append(writer->text, "}\n");
}

/* Mostly nothing, or else a step to either side. */
static int slip(struct writer *writer)
{
    return below(writer, 9) ? 0 : 2 * below(writer, 2) - 1;
}

static void write_ring(struct writer *writer)
{
    int n_buffers = 1 + below(writer, 3), count = 32 * writer->n_warps, slips[6];

    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++)
        slips[i] = slip(writer);
    g_string_append_printf(writer->text,
                           "const int B = %d, C = %d;\n"
                           "if (T %s 32) for (int k = 0; k < n + %d; k++) {\n"
                           "    if (k >= B + %d) WAIT(1 + B + k %% B, C)\n"
                           "    ARRIVE(1 + k %% B, C + %d)\n"
                           "} else for (int k = 0; k < n; k++) {\n"
                           "    if (%d && T >= 64) return;\n"
                           "    WAIT(1 + k %% B, C)\n"
                           "    if (k + B + %d < n) ARRIVE(1 + B + (k + %d) %% B, C)\n"
                           "}\n",
                           n_buffers, count, below(writer, 2) ? "<" : ">=", slips[0], slips[1], 32 * slips[2],
                           slips[3], slips[4], slips[5] != 0);
}

struct barrier_program barrier_program_new(GRand *random, unsigned number)
{
    static const int blocks[][2] = {{64, 1}, {96, 1}, {128, 1}, {80, 1}, {32, 3}, {16, 4}};
    static const int sizes[] = {0, 1, 2, 3, 7};
    struct writer writer = {random, g_string_new(""), 0, number % 3 == 1};
    const int *block = PICK(&writer, blocks);
    struct barrier_program program = {.block = {block[0], block[1]}, .n = PICK(&writer, sizes)};

    program.n_blocks = 1 + below(&writer, 3);
    writer.n_warps = (block[0] * block[1] + 31) / 32;
    g_snprintf(program.name, sizeof program.name, "k%u", number);
    g_string_printf(writer.text,
                    "extern \"C\" __global__ void %s(const int *data, int n, unsigned slow_warps)\n"
                    "{\nint k = 0, sum = 0;\n",
                    program.name);
    if (number % 3 == 2)
        write_ring(&writer);
    else
        write_block(&writer, 0, false);
    g_string_append_printf(writer.text,
                           "}\nvoid run_%s(const int *data) { %s<<<%d, dim3(%d, %d)>>>(data, %d, 0); }\n",
                           program.name, program.name, program.n_blocks, block[0], block[1], program.n);
    program.text = g_string_free(writer.text, FALSE);
    return program;
}
