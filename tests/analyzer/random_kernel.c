#include "tests/analyzer/random_kernel.h"

enum { NO_VARIABLE = -1, MAX_ITERATIONS = 8 };

static int bound_value(struct bound bound, const int *values)
{
    return bound.constant + (bound.variable == NO_VARIABLE ? 0 : values[bound.variable]);
}

bool random_kernel_reaches(const struct random_kernel *kernel, const int point[N_VARIABLES], int *index)
{
    int values[N_VARIABLES] = {0};

    for (int v = 0; v < LOOP_0; v++)
        if ((values[v] = point[v]) < 0 || point[v] >= kernel->extents[v])
            return false;
    for (int v = LOOP_0; v < LOOP_0 + kernel->n_loops; v++) {
        const struct loop *loop = &kernel->loops[v - LOOP_0];
        int end = bound_value(loop->end, values);

        values[v] = bound_value(loop->start, values) + point[v] * loop->step;
        if (point[v] < 0 || (loop->step > 0 ? values[v] >= end : values[v] < end))
            return false;
    }
    if ((kernel->leaves_unless && !formula_evaluate(kernel->leaves_unless, values)) ||
        (kernel->runs_if && !formula_evaluate(kernel->runs_if, values)))
        return false;
    *index = kernel->base + formula_evaluate(kernel->index, values);
    return true;
}

/* Spread a number over three variables, the first of which moves fastest. */
static void unflatten(int number, const int extents[3], int point[3])
{
    point[0] = number % extents[0];
    point[1] = number / extents[0] % extents[1];
    point[2] = number / extents[0] / extents[1];
}

static void run_warp(const struct random_kernel *kernel, int *point, int first_thread, request_visitor *visit,
                     void *data)
{
    int n_steps = (const int[]){1, MAX_ITERATIONS, MAX_ITERATIONS * MAX_ITERATIONS}[kernel->n_loops];

    for (int step = 0; step < n_steps; step++) {
        int indices[N_LANES] = {0};
        uint32_t lanes = 0;

        point[LOOP_0] = step % MAX_ITERATIONS;
        point[LOOP_1] = step / MAX_ITERATIONS;
        for (int lane = 0; lane < N_LANES; lane++) {
            unflatten(first_thread + lane, kernel->extents + TX, point + TX);
            lanes |= (uint32_t)random_kernel_reaches(kernel, point, &indices[lane]) << lane;
        }
        if (lanes)
            visit(data, lanes, indices);
    }
}

void random_kernel_run(const struct random_kernel *kernel, request_visitor *visit, void *data)
{
    const int *extents = kernel->extents;
    int point[N_VARIABLES];

    for (int block = 0; block < extents[BX] * extents[BY] * extents[BZ]; block++) {
        unflatten(block, extents + BX, point + BX);
        for (int thread = 0; thread < extents[TX] * extents[TY] * extents[TZ]; thread += N_LANES)
            run_warp(kernel, point, thread, visit, data);
    }
}

static void choose_launch(int *extents, GRand *random, struct kernel_family family)
{
    extents[BX] = g_rand_int_range(random, 1, family.max_blocks + 1);
    extents[BY] = RANDOM_CHOICE(random, 1, 1, 2, 3);
    extents[BZ] = RANDOM_CHOICE(random, 1, 1, 1, 2);
    do {
        extents[TX] = RANDOM_CHOICE(random, 1, 2, 5, 8, 12, 16, 16, 32, 32, 33, 48, 64, 100, 128, 256);
        extents[TY] = RANDOM_CHOICE(random, 1, 1, 1, 2, 3, 4, 7, 16);
        extents[TZ] = RANDOM_CHOICE(random, 1, 1, 1, 2, 3);
    } while (extents[TX] * extents[TY] * extents[TZ] > family.max_threads);
}

/* Counted, counting down, block-stride, a chunk per thread, and triangular. None runs past MAX_ITERATIONS. */
static struct loop choose_loop(const struct random_kernel *kernel, GRand *random)
{
    int n = g_rand_int_range(random, 1, MAX_ITERATIONS + 1), step = g_rand_int_range(random, 1, 4);
    int width = kernel->extents[TX], ragged_end = g_rand_int_range(random, 1, n * width + 1);
    const struct loop loops[] = {
        {{0, NO_VARIABLE}, {n * step, NO_VARIABLE}, step, false},
        {{n * step, NO_VARIABLE}, {1, NO_VARIABLE}, -step, false},
        {{0, TX}, {ragged_end, NO_VARIABLE}, width, false},
        {{-1, TX}, {n - 1, TX}, step, false},
        {{0, RANDOM_CHOICE(random, TY, BX)}, {n, NO_VARIABLE}, 1, false},
    };
    struct loop loop = loops[g_rand_int_range(random, 0, G_N_ELEMENTS(loops))];

    loop.is_while = g_rand_boolean(random);
    return loop;
}

static void find_lowest(void *lowest, uint32_t lanes G_GNUC_UNUSED, const int indices[N_LANES])
{
    for (int lane = 0; lane < N_LANES; lane++)
        *(int *)lowest = MIN(*(int *)lowest, indices[lane]);
}

static void choose_kernel(struct random_kernel *kernel, GRand *random, struct kernel_family family)
{
    struct formula_source source = {random, g_ptr_array_new_with_free_func(g_free), LOOP_0, family.is_affine};
    int lowest = 0;

    kernel->nodes = source.nodes;
    kernel->is_shared = family.is_shared;
    kernel->is_store = g_rand_boolean(random);
    kernel->n_bytes = RANDOM_CHOICE(random, 1, 2, 4, 4, 8, 16);
    choose_launch(kernel->extents, random, family);
    kernel->leaves_unless = g_rand_int_range(random, 0, 3) ? NULL : formula_random_condition(&source, 2);
    for (int n_loops = RANDOM_CHOICE(random, 0, 0, 1, 1, 2); kernel->n_loops < n_loops; source.n_variables++)
        kernel->loops[kernel->n_loops++] = choose_loop(kernel, random);
    kernel->runs_if = g_rand_boolean(random) ? NULL : formula_random_condition(&source, 2);
    kernel->index = formula_random_number(&source, g_rand_int_range(random, 1, 4));
    random_kernel_run(kernel, find_lowest, &lowest);
    kernel->base = RANDOM_CHOICE(random, 0, 0, 1, 6) - lowest;
}

static char *bound_text(struct bound bound)
{
    return bound.variable == NO_VARIABLE
               ? g_strdup_printf("%d", bound.constant)
               : g_strdup_printf("%s + %d", variable_names[bound.variable], bound.constant);
}

static void print_formula_in(GString *out, const char *before, const struct formula *formula,
                             const char *after)
{
    if (!formula)
        return;
    formula_print(formula, g_string_append(out, before));
    g_string_append(out, after);
}

static void print_access(const struct random_kernel *kernel, GString *out)
{
    print_formula_in(out, "if (", kernel->runs_if, ") ");
    g_string_append_printf(out, "%sa[%d + ", kernel->is_store ? "" : "value = ", kernel->base);
    print_formula_in(out, "", kernel->index, kernel->is_store ? "] = value;\n" : "];\n");
}

static void print_loops(const struct random_kernel *kernel, int depth, GString *out)
{
    g_string_append_printf(out, "%*s", 4 * (depth + 1), "");
    if (depth == kernel->n_loops) {
        print_access(kernel, out);
        return;
    }
    const struct loop *loop = &kernel->loops[depth];
    const char *name = variable_names[LOOP_0 + depth];
    g_autofree char *start = bound_text(loop->start), *end = bound_text(loop->end);
    g_autofree char *test = g_strdup_printf("%s %s %s", name, loop->step > 0 ? "<" : ">=", end);
    g_autofree char *step = g_strdup_printf("%s += %d", name, loop->step);

    if (loop->is_while)
        g_string_append_printf(out, "int %s = %s; while (%s) {\n", name, start, test);
    else
        g_string_append_printf(out, "for (int %s = %s; %s; %s) {\n", name, start, test, step);
    print_loops(kernel, depth + 1, out);
    g_string_append_printf(out, "%*s%s; }\n", 4 * (depth + 1), "", loop->is_while ? step : "");
}

static void print_kernel(const struct random_kernel *kernel, GString *out)
{
    static const char *const types[] = {
        [1] = "char", [2] = "short", [4] = "float", [8] = "double", [16] = "int4"};
    const char *type = types[kernel->n_bytes], *name = kernel->name;
    const int *n = kernel->extents;

    g_string_append_printf(out, "__global__ void %s(%s *%s, %s value) {\n", name, type,
                           kernel->is_shared ? "" : "a", type);
    if (kernel->is_shared)
        g_string_append_printf(out, "    __shared__ %s a[1 << 24];\n", type);
    g_string_append(out, "    int bx = blockIdx.x, by = blockIdx.y, bz = blockIdx.z;\n"
                         "    int tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;\n");
    print_formula_in(out, "    if (!(", kernel->leaves_unless, ")) return;\n");
    print_loops(kernel, 0, out);
    g_string_append_printf(out, "}\nvoid run_%s() {\n    %s *a;\n    cudaMalloc(&a, 1 << 30);\n", name, type);
    g_string_append_printf(out, "    %s<<<dim3(%d, %d, %d), dim3(%d, %d, %d)>>>(a, {});\n}\n", name, n[BX],
                           n[BY], n[BZ], n[TX], n[TY], n[TZ]);
}

static bool is_judged_right(const analyzed *file, const struct random_kernel *kernel, kernel_judge *judge,
                            void *data)
{
    g_autofree char *fault = judge(data, kernel, analyzed_access(file, kernel->name));
    g_autoptr(GString) source = g_string_new("");

    print_kernel(kernel, source);
    if (fault)
        g_printerr("// %s\n%s", fault, source->str);
    return !fault;
}

void judge_random_kernels(struct kernel_family family, int n_kernels, kernel_judge *judge, void *data)
{
    const char *seed = g_getenv("CCL_TEST_SEED");
    g_autoptr(GRand) random = g_rand_new_with_seed(2 * g_str_hash(seed ? seed : "") + family.is_shared);
    g_autofree struct random_kernel *kernels = g_new0(struct random_kernel, n_kernels);
    g_autoptr(GString) source = g_string_new("");
    int n_wrong = 0;

    for (int i = 0; i < n_kernels; i++) {
        g_snprintf(kernels[i].name, sizeof kernels[i].name, "k%d", i);
        choose_kernel(&kernels[i], random, family);
        print_kernel(&kernels[i], source);
    }
    g_autoptr(analyzed) file = analyze(source->str);

    for (int i = 0; i < n_kernels; i++) {
        n_wrong += !is_judged_right(file, &kernels[i], judge, data);
        g_ptr_array_unref(kernels[i].nodes);
    }
    assert_int_equal(n_wrong, 0);
}
