#include "verifier/gpu/counters.h"

#include <jansson.h>
#include <string.h>

/* The text has a section for each file and function: two rows that name them, a heading, and then a row for
 * each source line followed by rows, with no line number, for its instructions. */
enum { N_METRICS = 4, ADDRESS_COLUMN = 2 };

/* A column is headed by its label, or by the metric's own name if ncu has no label for it. */
static const char *const headings[N_METRICS][3] = {
    {"L2 Theoretical Sectors Global", "memory_l2_theoretical_sectors_global"},
    {"L2 Theoretical Sectors Global Ideal", "memory_l2_theoretical_sectors_global_ideal"},
    {"L1 Wavefronts Shared", "memory_l1_wavefronts_shared"},
    {"L1 Wavefronts Shared Ideal", "memory_l1_wavefronts_shared_ideal"}};

struct reader {
    GArray *counters;
    const char *file, *function;
    unsigned n_columns;
    unsigned from_end[N_METRICS]; /* 1 is the last column; 0 means that the section has no such column */
    bool has_seen_metric;
};

/* Columns are counted from the end of a row, and split only at a comma between quotes, so that no source
 * text can shift them, however its own quotes are written. Return NULL for a row that is cut short. */
static char **split_row(const char *row)
{
    size_t length = strlen(row);

    if (length < 2 || row[length - 1] != '"')
        return NULL;
    g_autofree char *inside = g_strndup(row + 1, length - 2);
    return g_strsplit(inside, "\",\"", -1);
}

static const char *intern_text(const char *cell)
{
    g_autofree char *valid = g_utf8_make_valid(cell, -1);

    return g_intern_string(valid);
}

static void read_heading(struct reader *reader, char **cells, unsigned n_cells)
{
    reader->n_columns = n_cells;
    for (int metric = 0; metric < N_METRICS; metric++) {
        reader->from_end[metric] = 0;
        for (unsigned i = ADDRESS_COLUMN; i < n_cells; i++)
            if (g_strv_contains(headings[metric], cells[i]))
                reader->from_end[metric] = n_cells - i;
        reader->has_seen_metric |= reader->from_end[metric] != 0;
    }
}

/* A dash or nothing stands for no value, and commas may group the digits. */
static bool parse_count(const char *cell, uint64_t *count)
{
    g_autoptr(GString) digits = g_string_new(cell);
    guint64 value = 0;

    g_string_replace(digits, ",", "", 0);
    bool ok = !*cell || strcmp(cell, "-") == 0 ||
              g_ascii_string_to_unsigned(digits->str, 10, 0, G_MAXINT64, &value, NULL);
    *count = value;
    return ok;
}

static bool read_line(struct reader *reader, char **cells, unsigned n_cells)
{
    uint64_t line, counts[N_METRICS] = {0};
    bool ok = reader->file && reader->function && reader->n_columns && n_cells >= reader->n_columns &&
              parse_count(cells[0], &line) && line <= UINT32_MAX;

    for (int metric = 0; ok && metric < N_METRICS; metric++)
        ok = !reader->from_end[metric] ||
             parse_count(cells[n_cells - reader->from_end[metric]], &counts[metric]);
    if (ok && (counts[0] || counts[2])) {
        struct ccl_gpu_line_counters record = {reader->file, reader->function, line,     counts[0],
                                               counts[1],    counts[2],        counts[3]};
        g_array_append_val(reader->counters, record);
    }
    return ok;
}

static bool read_row(struct reader *reader, const char *row)
{
    g_auto(GStrv) cells = split_row(row);
    unsigned n_cells = cells ? g_strv_length(cells) : 0;

    if (n_cells < 2)
        return false;
    if (strcmp(cells[0], "File Path") == 0 || strcmp(cells[0], "File Name") == 0)
        reader->file = intern_text(cells[1]);
    else if (strcmp(cells[0], "Function Name") == 0 || strcmp(cells[0], "Kernel Name") == 0)
        reader->function = intern_text(cells[1]);
    else if (strcmp(cells[0], "Line No") == 0)
        read_heading(reader, cells, n_cells);
    else if (g_ascii_isdigit(*cells[0]))
        return read_line(reader, cells, n_cells);
    return true;
}

GArray *ccl_gpu_counters_parse(const char *csv, GError **error)
{
    g_autoptr(GArray) counters = g_array_new(false, false, sizeof(struct ccl_gpu_line_counters));
    g_auto(GStrv) rows = g_strsplit(csv, "\n", -1);
    struct reader reader = {.counters = counters};

    for (size_t i = 0; rows[i]; i++)
        if (*rows[i] == '"' && !read_row(&reader, g_strchomp(rows[i]))) { /* the rest are ncu's messages */
            g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_DAMAGED, "the counters are damaged at line %zu",
                        i + 1);
            return NULL;
        }
    if (reader.has_seen_metric)
        return g_steal_pointer(&counters);
    g_set_error_literal(error, CCL_GPU_ERROR, CCL_GPU_ERROR_FOREIGN,
                        "the text has no per-line sector or wavefront counters");
    return NULL;
}

char *ccl_gpu_counters_to_json(const GArray *counters)
{
    json_auto_t *records = json_array();

    for (unsigned i = 0; i < counters->len; i++) {
        const struct ccl_gpu_line_counters *at = &g_array_index(counters, struct ccl_gpu_line_counters, i);
        json_array_append_new(records, json_pack("{s:s, s:s, s:I, s:I, s:I, s:I, s:I}", "file", at->file,
                                                 "function", at->function, "line", (json_int_t)at->line,
                                                 "sectors", (json_int_t)at->n_sectors, "sectors_ideal",
                                                 (json_int_t)at->n_sectors_ideal, "wavefronts",
                                                 (json_int_t)at->n_wavefronts, "wavefronts_ideal",
                                                 (json_int_t)at->n_wavefronts_ideal));
    }
    return json_dumps(records, JSON_INDENT(2));
}
