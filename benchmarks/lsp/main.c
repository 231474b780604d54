/* benchmark_lsp [N_EDITS [FILE.cu]]
 *
 * Time the language server from each edit to its diagnostics, beside `nvcc -c`, and watch its memory. The
 * file is the corpus's first programs, up to 1,000 lines. Each edit adds a kernel with a new fault, or takes
 * it out. The exit status is 1 if the median edit takes over a tenth of nvcc's time, or if memory grows by a
 * tenth. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include "tests/cli/lsp/client.h"
#include "verifier/scratch/scratch.h"

enum { MIN_LINES = 1000, DEFAULT_EDITS = 1000, N_ROUNDS = 10, KEYS_PER_BURST = 5, KEY_INTERVAL_US = 30000 };

struct benchmark {
    struct client *client;
    char *path, *text;
    size_t n_diagnostics; /* of the text as it is */
    GArray *edit_ms, *burst_ms, *nvcc_ms;
};

static void G_GNUC_NORETURN fail(const char *reason)
{
    fprintf(stderr, "error: %s\n", reason);
    exit(2);
}

static char *read_file(const char *path)
{
    g_autoptr(GError) error = NULL;
    char *text;

    if (!g_file_get_contents(path, &text, NULL, &error))
        fail(error->message);
    return text;
}

static int count_lines(const char *text)
{
    int n = 0;

    for (; *text; text++)
        n += *text == '\n';
    return n;
}

static char *join_corpus(void)
{
    GString *text = g_string_new("");
    glob_t found = {0};

    glob(CCL_SOURCE_DIR "/corpus/*/*/*.cu", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && count_lines(text->str) < MIN_LINES; i++) {
        g_autofree char *program = read_file(found.gl_pathv[i]);

        if (!strstr(program, "#include"))
            g_string_append_printf(text, "namespace program%zu {\n%s}\n", i, program);
    }
    globfree(&found);
    return g_string_free(text, FALSE);
}

static void note_time(GArray *times, gint64 start_us)
{
    double ms = (double)(g_get_monotonic_time() - start_us) / 1000;

    g_array_append_val(times, ms);
}

static void send_edit(const struct benchmark *benchmark, bool has_fault)
{
    g_autofree char *text =
        g_strdup_printf("%s\n__global__ void edited(float *a) { a[threadIdx.x * %d + %d] = 0; }\n",
                        benchmark->text, has_fault ? 64 : 1, 32 * benchmark->client->version);

    client_change(benchmark->client, benchmark->path, text);
}

static size_t await_count(const struct benchmark *benchmark)
{
    const json_t *params = client_await_latest(benchmark->client, benchmark->path);
    size_t n = json_array_size(json_object_get(params, "diagnostics"));

    json_array_clear(benchmark->client->taken);
    return n;
}

static void time_edit(const struct benchmark *benchmark, GArray *times)
{
    bool has_fault = times->len % 2;
    gint64 start_us = g_get_monotonic_time();

    send_edit(benchmark, has_fault);
    if (await_count(benchmark) != benchmark->n_diagnostics + has_fault)
        fail("the diagnostics do not follow the edit");
    note_time(times, start_us);
}

static void time_burst(const struct benchmark *benchmark)
{
    for (int key = 1; key < KEYS_PER_BURST; key++) {
        send_edit(benchmark, false);
        g_usleep(KEY_INTERVAL_US);
    }
    time_edit(benchmark, benchmark->burst_ms);
}

static void time_nvcc(const struct benchmark *benchmark, const char *object)
{
    const char *words[] = {CCL_NVCC, "-arch=sm_80", "-w", "-c", benchmark->path, "-o", object, NULL};
    gint64 start_us = g_get_monotonic_time();
    int status;

    if (!g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, NULL) ||
        status)
        fail("nvcc did not compile the file");
    note_time(benchmark->nvcc_ms, start_us);
}

/* What the server has allocated; the rest of its resident memory is the libraries' code. */
static long heap_kb(const struct client *client)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", client->server), *status = read_file(path);

    return strtol(strstr(status, "RssAnon:") + strlen("RssAnon:"), NULL, 10);
}

static int ascending(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Return the median. */
static double print_times(const char *label, GArray *times)
{
    g_array_sort(times, ascending);
    printf("%-22s median %7.1f ms, 95th percentile %7.1f ms, of %u\n", label,
           g_array_index(times, double, times->len / 2), g_array_index(times, double, times->len * 95 / 100),
           times->len);
    return g_array_index(times, double, times->len / 2);
}

static void open_file(struct benchmark *benchmark)
{
    gint64 start_us = g_get_monotonic_time();

    benchmark->client = client_start(NULL, NULL);
    client_open(benchmark->client, benchmark->path, benchmark->text);
    benchmark->n_diagnostics = await_count(benchmark);
    printf("%d lines, %zu diagnostics, %u cores\nopening, with an empty header cache: %.0f ms\n",
           count_lines(benchmark->text), benchmark->n_diagnostics, g_get_num_processors(),
           (double)(g_get_monotonic_time() - start_us) / 1000);
}

/* nvcc runs between the edits, so that both meet the same load. */
static bool run(struct benchmark *benchmark, long n_edits, const char *object)
{
    long first_kb = 0;

    open_file(benchmark);
    for (int round = 1; round <= N_ROUNDS; round++) {
        while (benchmark->edit_ms->len < n_edits * round / N_ROUNDS)
            time_edit(benchmark, benchmark->edit_ms);
        time_burst(benchmark);
        time_nvcc(benchmark, object);
        first_kb = first_kb ? first_kb : heap_kb(benchmark->client);
        printf("server's memory after %4u edits: %ld kB\n", benchmark->edit_ms->len,
               heap_kb(benchmark->client));
    }
    double edit_ms = print_times("an edit", benchmark->edit_ms),
           burst_ms = print_times("the last key of a burst", benchmark->burst_ms),
           nvcc_ms = print_times("nvcc -c", benchmark->nvcc_ms);

    printf("an edit takes %.3f of nvcc's time, and the last key of a burst %.3f\n", edit_ms / nvcc_ms,
           burst_ms / nvcc_ms);
    return 10 * edit_ms <= nvcc_ms && 10 * heap_kb(benchmark->client) <= 11 * first_kb;
}

int main(int argc, char **argv)
{
    long n_edits = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_EDITS;

    if (n_edits < N_ROUNDS || argc > 3)
        fail("usage: benchmark_lsp [N_EDITS [FILE.cu]], with at least 10 edits");
    ccl_scratch_guard();
    g_autofree char *folder = ccl_scratch_new(NULL);

    if (!folder)
        fail("no temporary folder can be made");
    g_autofree char *path = argc > 2 ? g_strdup(argv[2]) : g_build_filename(folder, "corpus.cu", NULL);
    g_autofree char *text = argc > 2 ? read_file(path) : join_corpus(),
                    *object = g_build_filename(folder, "out.o", NULL);
    g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(double)), bursts = g_array_copy(edits),
                      compiles = g_array_copy(edits);
    struct benchmark benchmark = {
        .path = path, .text = text, .edit_ms = edits, .burst_ms = bursts, .nvcc_ms = compiles};

    g_setenv("XDG_CACHE_HOME", folder, TRUE);
    if (argc <= 2)
        g_file_set_contents(path, text, -1, NULL);
    bool meets_goals = run(&benchmark, n_edits, object);

    return client_finish(benchmark.client) != 0 ? 2 : !meets_goals;
}
