/* The text form of a manifest: one item a line, a keyword and then its numbers; a name takes the rest. */
#include "verifier/launch/manifest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HEADER "ccl-launch 1"

static const char *const kind_names[CCL_SEED_N_KINDS] = {"f16",     "bf16",     "f32",        "f64",
                                                         "integer", "monotone", "permutation"};

static void write_xyz(FILE *out, const char *keyword, struct ccl_xyz xyz)
{
    fprintf(out, "%s %" PRIu32 " %" PRIu32 " %" PRIu32 "\n", keyword, xyz.x, xyz.y, xyz.z);
}

static void write_seed(FILE *out, const struct ccl_seed *seed)
{
    fprintf(out, "seed %" PRId64 " %d %" PRIu32 "\n", (int64_t)seed->key, seed->special, seed->record_bytes);
    for (const struct ccl_seed_field *field = seed->fields; field < seed->fields + seed->n_fields; field++)
        fprintf(out, "field %s %" PRIu32 " %" PRIu32 " %" PRIu32 " %" PRId64 " %" PRId64 " %" PRIu32 "\n",
                kind_names[field->kind], field->offset_bytes, field->element_bytes, field->count, field->low,
                field->high, field->length);
    for (uint32_t i = 0; i < seed->n_landmarks; i++) {
        int64_t bits;

        memcpy(&bits, &seed->landmarks[i], sizeof bits);
        fprintf(out, "landmark %" PRId64 "\n", bits);
    }
}

/* Write the bytes in hexadecimal ("-" if there are none), the name if any, and then the pointers. */
static void write_value(FILE *out, const char *keyword, const struct ccl_manifest_value *value,
                        const char *name)
{
    fprintf(out, "%s %s", keyword, value->n_bytes ? "" : "-");
    for (size_t i = 0; i < value->n_bytes; i++)
        fprintf(out, "%02x", value->bytes[i]);
    fprintf(out, "%s%s\n", name ? " " : "", name ? name : "");
    for (size_t i = 0; i < value->n_pointers; i++)
        fprintf(out, "pointer %" PRIu32 " %" PRIu32 " %" PRId64 "\n", value->pointers[i].at_bytes,
                value->pointers[i].buffer, value->pointers[i].offset_bytes);
}

bool ccl_manifest_write(const struct ccl_manifest *manifest, FILE *out)
{
    fprintf(out, HEADER "\nentry %s\n", manifest->entry);
    write_xyz(out, "grid", manifest->grid);
    write_xyz(out, "block", manifest->block);
    fprintf(out, "shared %" PRIu32 "\n", manifest->dynamic_shared_bytes);
    for (size_t i = 0; i < manifest->n_buffers; i++) {
        const struct ccl_manifest_buffer *buffer = &manifest->buffers[i];
        fprintf(out, "buffer %" PRId64 " %" PRId64 " %s\n", buffer->begin_bytes, buffer->end_bytes,
                buffer->name);
        write_seed(out, &buffer->seed);
    }
    for (size_t i = 0; i < manifest->n_variables; i++) {
        write_value(out, "variable", &manifest->variables[i].value, manifest->variables[i].name);
        write_seed(out, &manifest->variables[i].seed);
    }
    for (size_t i = 0; i < manifest->n_arguments; i++)
        write_value(out, "argument", &manifest->arguments[i], NULL);
    for (size_t i = 0; i < manifest->n_sampled_blocks; i++)
        write_xyz(out, "sample", manifest->sampled_blocks[i]);
    fputs("end\n", out);
    return !ferror(out);
}

struct reader {
    struct ccl_manifest *manifest;
    struct ccl_seed *seed;            /* what "seed", "field" and "landmark" lines describe */
    struct ccl_manifest_value *value; /* what "pointer" lines describe */
    char *rest;                       /* of the current line; NULL once it is used up */
    bool ok;
};

static char *take_word(struct reader *reader)
{
    char *word = strsep(&reader->rest, " ");

    reader->ok &= word && *word;
    return word ? word : "";
}

static const char *take_name(struct reader *reader)
{
    const char *name = strsep(&reader->rest, "");

    reader->ok &= name && *name;
    return name ? name : "";
}

static int64_t take_i64(struct reader *reader)
{
    char *end;

    errno = 0;
    int64_t number = strtoll(take_word(reader), &end, 10);
    reader->ok &= errno == 0 && *end == '\0';
    return number;
}

static uint32_t take_u32(struct reader *reader)
{
    int64_t number = take_i64(reader);

    reader->ok &= number >= 0 && number <= UINT32_MAX;
    return (uint32_t)number;
}

static struct ccl_xyz take_xyz(struct reader *reader)
{
    uint32_t x = take_u32(reader), y = take_u32(reader), z = take_u32(reader);

    return (struct ccl_xyz){x, y, z};
}

/* Decode a hexadecimal word in place. */
static const char *take_bytes(struct reader *reader, size_t *n_bytes)
{
    char *word = take_word(reader);
    size_t n_digits = strcmp(word, "-") == 0 ? 0 : strlen(word);

    reader->ok &= n_digits % 2 == 0 && strspn(word, "0123456789abcdefABCDEF") == n_digits;
    *n_bytes = n_digits / 2;
    for (size_t i = 0; i < *n_bytes; i++)
        word[i] = (char)strtol((char[]){word[2 * i], word[2 * i + 1], '\0'}, NULL, 16);
    return word;
}

static void read_entry(struct reader *reader)
{
    free(reader->manifest->entry);
    reader->manifest->entry = strdup(take_name(reader));
    reader->ok &= reader->manifest->entry != NULL;
}

static void read_grid(struct reader *reader)
{
    reader->manifest->grid = take_xyz(reader);
}

static void read_block(struct reader *reader)
{
    reader->manifest->block = take_xyz(reader);
}

static void read_shared(struct reader *reader)
{
    reader->manifest->dynamic_shared_bytes = take_u32(reader);
}

static void read_sample(struct reader *reader)
{
    ccl_manifest_add_sampled_block(reader->manifest, take_xyz(reader));
}

static void read_buffer(struct reader *reader)
{
    int64_t begin = take_i64(reader), end = take_i64(reader);
    uint32_t index = ccl_manifest_add_buffer(reader->manifest, take_name(reader), &(struct ccl_seed){0});
    struct ccl_manifest_buffer *buffer = &reader->manifest->buffers[index];

    buffer->begin_bytes = begin;
    buffer->end_bytes = end;
    reader->seed = &buffer->seed;
    reader->value = NULL;
    reader->ok &= begin <= end;
}

static void read_variable(struct reader *reader)
{
    struct ccl_manifest *manifest = reader->manifest;
    size_t n_bytes;
    const char *bytes = take_bytes(reader, &n_bytes);

    reader->value =
        ccl_manifest_add_variable(manifest, take_name(reader), &(struct ccl_seed){0}, bytes, n_bytes);
    reader->seed = &manifest->variables[manifest->n_variables - 1].seed;
}

static void read_argument(struct reader *reader)
{
    size_t n_bytes;
    const char *bytes = take_bytes(reader, &n_bytes);

    reader->value = ccl_manifest_add_argument(reader->manifest, bytes, n_bytes);
    reader->seed = NULL;
}

static void read_pointer(struct reader *reader)
{
    uint32_t at = take_u32(reader), buffer = take_u32(reader);
    struct ccl_manifest_pointer pointer = {at, buffer, take_i64(reader)};

    reader->ok &= reader->value && buffer < reader->manifest->n_buffers &&
                  ccl_manifest_value_add_pointer(reader->value, pointer);
}

static void read_seed(struct reader *reader)
{
    struct ccl_seed seed = {.key = (uint64_t)take_i64(reader)};

    seed.special = take_u32(reader);
    seed.record_bytes = take_u32(reader);
    reader->ok &= reader->seed != NULL;
    if (reader->seed)
        *reader->seed = seed;
}

static void read_field(struct reader *reader)
{
    const char *kind = take_word(reader);
    struct ccl_seed_field field = {0};

    while (field.kind < CCL_SEED_N_KINDS && strcmp(kind, kind_names[field.kind]) != 0)
        field.kind++;
    field.offset_bytes = take_u32(reader);
    field.element_bytes = take_u32(reader);
    field.count = take_u32(reader);
    field.low = take_i64(reader);
    field.high = take_i64(reader);
    field.length = take_u32(reader);
    reader->ok &= reader->seed && ccl_seed_add_field(reader->seed, field);
}

static void read_landmark(struct reader *reader)
{
    int64_t bits = take_i64(reader);
    double number;

    memcpy(&number, &bits, sizeof number);
    reader->ok &= reader->seed && reader->seed->n_landmarks < CCL_SEED_MAX_LANDMARKS && number > -0x1p62 &&
                  number < 0x1p62;
    if (reader->ok)
        reader->seed->landmarks[reader->seed->n_landmarks++] = number;
}

static bool read_item(struct reader *reader, char *line)
{
    static const struct {
        const char *keyword;
        void (*read)(struct reader *);
    } items[] = {{"entry", read_entry},       {"grid", read_grid},         {"block", read_block},
                 {"shared", read_shared},     {"sample", read_sample},     {"buffer", read_buffer},
                 {"variable", read_variable}, {"argument", read_argument}, {"pointer", read_pointer},
                 {"seed", read_seed},         {"field", read_field},       {"landmark", read_landmark}};

    reader->rest = line;
    const char *keyword = take_word(reader);
    for (size_t i = 0; i < sizeof items / sizeof *items; i++)
        if (strcmp(keyword, items[i].keyword) == 0) {
            items[i].read(reader);
            return reader->ok && !reader->rest;
        }
    return false;
}

/* Return NULL once the "end" line is read, or else what is wrong with line "*n_lines". */
static const char *read_lines(struct reader *reader, FILE *in, char **line, unsigned *n_lines)
{
    size_t capacity = 0;

    for (*n_lines = 1; getline(line, &capacity, in) >= 0; ++*n_lines) {
        (*line)[strcspn(*line, "\r\n")] = '\0';
        if (*n_lines == 1 && strcmp(*line, HEADER) != 0)
            return "expected \"" HEADER "\"";
        if (strcmp(*line, "end") == 0)
            return *reader->manifest->entry ? NULL : "no entry was named";
        if (*n_lines > 1 && !read_item(reader, *line))
            return "malformed item";
    }
    return "the text stops before \"end\"";
}

struct ccl_manifest *ccl_manifest_read(FILE *in, char *error, size_t error_size)
{
    struct ccl_xyz one = {1, 1, 1};
    struct reader reader = {.manifest = ccl_manifest_new("", one, one), .ok = true};
    char *line = NULL;
    unsigned n_lines;
    const char *problem = read_lines(&reader, in, &line, &n_lines);

    free(line);
    if (!problem)
        return reader.manifest;
    snprintf(error, error_size, "launch manifest, line %u: %s", n_lines, problem);
    ccl_manifest_free(reader.manifest);
    return NULL;
}
