/* Each struct is an object whose keys are the names of its members; one table serves both directions. */
#include "verifier/runtime/results_file.h"

#include "verifier/runtime/trace.h"

#include <jansson.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };
enum member_kind { INTEGER, INTERNED, OWNED, STRUCT };

struct member {
    const char *key; /* NULL ends a table */
    enum member_kind kind;
    size_t offset, n_bytes, length; /* an array has "length" elements of "n_bytes" */
    const struct member *members;
};

#define SIZE_OF(type, name) sizeof(((struct type *)0)->name)
#define MEMBER(type, name, kind, members)                                                                    \
    {#name, kind, offsetof(struct type, name), SIZE_OF(type, name), 0, members}
#define ARRAY(type, name, kind, members)                                                                     \
    {#name,                                                                                                  \
     kind,                                                                                                   \
     offsetof(struct type, name),                                                                            \
     sizeof(*((struct type *)0)->name),                                                                      \
     G_N_ELEMENTS(((struct type *)0)->name),                                                                 \
     members}
#define NUMBER(type, name) MEMBER(type, name, INTEGER, NULL)
#define NAME(type, name) MEMBER(type, name, INTERNED, NULL)

static const struct member xyz[] = {NUMBER(ccl_xyz, x), NUMBER(ccl_xyz, y), NUMBER(ccl_xyz, z), {0}};
static const struct member location[] = {
    NAME(ccl_emu_location, file), NUMBER(ccl_emu_location, line), NUMBER(ccl_emu_location, column), {0}};
static const struct member chain[] = {
    ARRAY(ccl_emu_chain, frames, STRUCT, location), NUMBER(ccl_emu_chain, n_frames), {0}};
static const struct member fault[] = {
    NUMBER(ccl_emu_fault, kind),
    NAME(ccl_emu_fault, entry),
    MEMBER(ccl_emu_fault, message, OWNED, NULL),
    MEMBER(ccl_emu_fault, location, STRUCT, location),
    MEMBER(ccl_emu_fault, other, STRUCT, location),
    MEMBER(ccl_emu_fault, block, STRUCT, xyz),
    MEMBER(ccl_emu_fault, thread, STRUCT, xyz),
    NAME(ccl_emu_fault, buffer),
    NUMBER(ccl_emu_fault, offset_bytes),
    {0},
};
static const struct member counter[] = {
    MEMBER(ccl_emu_counter, chain, STRUCT, chain),
    NAME(ccl_emu_counter, buffer),
    NUMBER(ccl_emu_counter, space),
    NUMBER(ccl_emu_counter, op),
    NUMBER(ccl_emu_counter, width_bytes),
    NUMBER(ccl_emu_counter, instruction),
    NUMBER(ccl_emu_counter, n_requests),
    NUMBER(ccl_emu_counter, n_lanes),
    NUMBER(ccl_emu_counter, n_sectors),
    NUMBER(ccl_emu_counter, n_sectors_ideal),
    NUMBER(ccl_emu_counter, n_wavefronts),
    NUMBER(ccl_emu_counter, n_wavefronts_ideal),
    NUMBER(ccl_emu_counter, n_addresses),
    NUMBER(ccl_emu_counter, stride_bytes),
    NUMBER(ccl_emu_counter, n_requests_at_stride),
    NUMBER(ccl_emu_counter, example_cost),
    NUMBER(ccl_emu_counter, example_mask),
    ARRAY(ccl_emu_counter, example_offsets, INTEGER, NULL),
    NUMBER(ccl_emu_counter, footprint_bytes),
    NUMBER(ccl_emu_counter, footprint_bytes_used),
    {0},
};
static const struct member outcome[] = {
    NUMBER(ccl_timing_outcome, n_cycles), NUMBER(ccl_timing_outcome, n_load_cycles), {0}};
static const struct member timing[] = {
    NUMBER(ccl_timing, n_launches),
    NUMBER(ccl_timing, n_extrapolated),
    NUMBER(ccl_timing, n_warps),
    ARRAY(ccl_timing, under, STRUCT, outcome),
    {0},
};
static const struct member assembly[] = {NUMBER(ccl_assembly, n_registers),
                                         NUMBER(ccl_assembly, spilled_bytes),
                                         NUMBER(ccl_assembly, n_barriers),
                                         {0}};
static const struct member profile[] = {
    NAME(ccl_emu_profile, entry),
    MEMBER(ccl_emu_profile, location, STRUCT, location),
    MEMBER(ccl_emu_profile, block, STRUCT, xyz),
    NUMBER(ccl_emu_profile, status),
    NAME(ccl_emu_profile, reason),
    NUMBER(ccl_emu_profile, n_launches),
    NUMBER(ccl_emu_profile, n_warp_instructions),
    MEMBER(ccl_emu_profile, timing, STRUCT, timing),
    MEMBER(ccl_emu_profile, assembly, STRUCT, assembly),
    {0},
};

static json_t *encode_struct(const struct member *members, const char *data);
static void decode_struct(const struct member *members, const json_t *object, char *data);

/* Paths need not be UTF-8, so strings travel with C escapes. */
static json_t *encode_value(const struct member *member, const char *data)
{
    int64_t number = 0;

    if (member->kind == STRUCT)
        return encode_struct(member->members, data);
    if (member->kind == INTEGER)
        return json_integer(*(int64_t *)memcpy(&number, data, member->n_bytes));
    const char *text = *(const char *const *)data;
    g_autofree char *escaped = text ? g_strescape(text, NULL) : NULL;
    return escaped ? json_string(escaped) : json_null();
}

static void decode_value(const struct member *member, const json_t *value, char *data)
{
    g_autofree char *text = json_is_string(value) ? g_strcompress(json_string_value(value)) : NULL;

    if (member->kind == STRUCT)
        decode_struct(member->members, value, data);
    else if (member->kind == INTEGER)
        memcpy(data, &(int64_t){json_integer_value(value)}, member->n_bytes);
    else
        *(const char **)data = member->kind == OWNED ? g_strdup(text) : g_intern_string(text);
}

static json_t *encode_struct(const struct member *members, const char *data)
{
    json_t *object = json_object();

    for (const struct member *member = members; member->key; member++) {
        json_t *value = member->length ? json_array() : encode_value(member, data + member->offset);
        for (size_t i = 0; i < member->length; i++)
            json_array_append_new(value, encode_value(member, data + member->offset + i * member->n_bytes));
        json_object_set_new(object, member->key, value);
    }
    return object;
}

static void decode_struct(const struct member *members, const json_t *object, char *data)
{
    for (const struct member *member = members; member->key; member++) {
        const json_t *value = json_object_get(object, member->key);
        for (size_t i = 0; i < MAX(member->length, 1); i++)
            decode_value(member, member->length ? json_array_get(value, i) : value,
                         data + member->offset + i * member->n_bytes);
    }
}

static json_t *encode_list(const struct member *members, GArray *list)
{
    json_t *array = json_array();

    for (size_t i = 0; i < list->len; i++)
        json_array_append_new(array, encode_struct(members, list->data + i * g_array_get_element_size(list)));
    return array;
}

static void decode_list(const struct member *members, const json_t *array, GArray *list)
{
    g_array_set_size(list, json_array_size(array));
    for (size_t i = 0; i < list->len; i++)
        decode_struct(members, json_array_get(array, i), list->data + i * g_array_get_element_size(list));
}

bool ccl_results_file_write(const struct ccl_emu_results *results, const char *path, GError **error)
{
    json_t *kernels = encode_list(profile, results->profiles);
    json_auto_t *root = json_pack("{si so so}", "version", FORMAT_VERSION, "kernels", kernels, "faults",
                                  encode_list(fault, results->faults));

    for (size_t i = 0; i < results->profiles->len; i++)
        json_object_set_new(
            json_array_get(kernels, i), "counters",
            encode_list(counter, g_array_index(results->profiles, struct ccl_emu_profile, i).counters));
    char *text = json_dumps(root, JSON_COMPACT);
    bool written = g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
    free(text);
    return written;
}

struct ccl_emu_results *ccl_results_file_read(const char *path, GError **error)
{
    json_auto_t *root = json_load_file(path, 0, NULL);
    const json_t *kernels = json_object_get(root, "kernels");

    if (json_integer_value(json_object_get(root, "version")) != FORMAT_VERSION) {
        g_set_error(error, CCL_TRACE_ERROR, CCL_TRACE_ERROR_RESULTS, "%s is not a results file of version %d",
                    path, FORMAT_VERSION);
        return NULL;
    }
    struct ccl_emu_results *results = ccl_emu_results_new();
    decode_list(fault, json_object_get(root, "faults"), results->faults);
    decode_list(profile, kernels, results->profiles);
    for (size_t i = 0; i < results->profiles->len; i++) {
        GArray *counters = g_array_new(false, false, sizeof(struct ccl_emu_counter));
        decode_list(counter, json_object_get(json_array_get(kernels, i), "counters"), counters);
        g_array_index(results->profiles, struct ccl_emu_profile, i).counters = counters;
    }
    return results;
}
