#include "verifier/verify/seeds.h"

enum { WIDE_RANGE = 1 << 20, MAX_COUNT = 45, LONG_ROW = 2100, MAX_SIGNED = 30000 };

bool ccl_leaf_is_half(const struct ccl_leaf *leaf)
{
    return g_str_has_suffix(leaf->path, ".__x") && leaf->type->size_bytes == 2;
}

static int64_t largest_of(const struct ccl_type *type)
{
    if (type->kind == CCL_TYPE_BOOL)
        return 1;
    return type->size_bytes >= 8 ? INT64_MAX : (INT64_C(1) << (8 * type->size_bytes - type->is_signed)) - 1;
}

/* Signed values stay small, since their overflow is undefined. A special run is mostly ties and zeros. */
static struct ccl_seed_field plain_integers(const struct ccl_recipe *recipe, const struct ccl_type *type)
{
    struct ccl_seed_field field = {.kind = CCL_SEED_INTEGER, .low = 1, .high = 1000};

    if (recipe->has_special_values || type->kind == CCL_TYPE_BOOL) {
        field.low = type->is_signed ? -1 : 0;
        field.high = 3;
    } else if (recipe->seed % 2) {
        field.high = type->is_signed ? MIN(MAX_SIGNED, largest_of(type)) : largest_of(type);
        field.low = type->is_signed ? -field.high : 1;
    }
    return field;
}

static struct ccl_seed_field integers(const struct ccl_seeding *seeding, const struct ccl_type *type,
                                      struct ccl_array_use use)
{
    static const int mean_lengths[] = {3, 40, 1};
    const struct ccl_recipe *recipe = seeding->recipe;
    int64_t n_indices = MIN(seeding->smallest_size, use.n_indexed ? use.n_indexed : INT64_MAX);
    int64_t length = MIN(seeding->largest_size + 1, INT32_MAX / 64);

    if (use.content == CCL_CONTENT_OFFSETS)
        return (struct ccl_seed_field){
            .kind = CCL_SEED_MONOTONE,
            .high = length * (recipe->has_long_rows ? LONG_ROW : mean_lengths[recipe->seed % 3]),
            .length = length};
    if (use.content == CCL_CONTENT_COUNTS)
        return (struct ccl_seed_field){.kind = CCL_SEED_INTEGER,
                                       .high = MIN(MAX_COUNT, seeding->smallest_size)};
    if (use.content == CCL_CONTENT_TARGETS || recipe->style == CCL_STYLE_DISTINCT_INTEGERS)
        return (struct ccl_seed_field){.kind = CCL_SEED_PERMUTATION,
                                       .high = (use.n_indexed   ? use.n_indexed
                                                : recipe->style ? WIDE_RANGE
                                                                : seeding->largest_size) -
                                               1};
    if (use.content == CCL_CONTENT_INDICES || recipe->style == CCL_STYLE_SMALL_INTEGERS)
        return (struct ccl_seed_field){.kind = CCL_SEED_INTEGER,
                                       .high = (recipe->style ? MIN(n_indices, 4) : n_indices) - 1};
    return plain_integers(recipe, type);
}

struct layout {
    const struct ccl_seeding *seeding;
    struct ccl_array_use use;
    struct ccl_seed seed;
};

/* Neighbours of one kind share a field, as a seed has room for few. */
static void add_field(struct layout *layout, struct ccl_seed_field field)
{
    struct ccl_seed_field *last =
        layout->seed.n_fields ? &layout->seed.fields[layout->seed.n_fields - 1] : NULL;

    if (last && last->kind == field.kind && last->element_bytes == field.element_bytes &&
        last->high == field.high &&
        last->offset_bytes + last->count * last->element_bytes == field.offset_bytes)
        last->count += field.count;
    else
        ccl_seed_add_field(&layout->seed, field);
}

/* Pointers are left null. A record whose fields are hidden is filled with bytes. */
static void add_scalars(struct layout *layout, const struct ccl_type *type, int64_t offset_bytes,
                        int64_t count)
{
    struct ccl_seed_field field = {.kind = type->size_bytes == 8 ? CCL_SEED_F64 : CCL_SEED_F32};
    int64_t element_bytes = MIN(type->size_bytes, 8);

    if (type->kind == CCL_TYPE_POINTER)
        return;
    if (type->kind == CCL_TYPE_INT || type->kind == CCL_TYPE_BOOL) {
        field = integers(layout->seeding, type, layout->use);
        field.high = MIN(field.high, largest_of(type));
    } else if (type->size_bytes == 2 &&
               (type->kind == CCL_TYPE_REAL || strstr(type->name, "half") || strstr(type->name, "bfloat"))) {
        field.kind = strstr(type->name, "bf") ? CCL_SEED_BF16 : CCL_SEED_F16;
    } else if (type->kind != CCL_TYPE_REAL) {
        field = (struct ccl_seed_field){.kind = CCL_SEED_INTEGER, .low = 1, .high = 63};
        element_bytes = 1;
    }
    field.offset_bytes = offset_bytes;
    field.element_bytes = element_bytes;
    field.count = count * type->size_bytes / element_bytes;
    add_field(layout, field);
}

static bool is_scalar(const struct ccl_type *type)
{
    return type->kind != CCL_TYPE_ARRAY &&
           (!type->n_fields || (type->n_leaves == 1 && ccl_leaf_is_half(type->leaves) &&
                                type->n_fields == 1 && !type->fields->type->n_fields));
}

static void add_type(struct layout *layout, const struct ccl_type *type, int64_t offset_bytes)
{
    if (is_scalar(type))
        add_scalars(layout, type, offset_bytes, 1);
    else if (type->kind == CCL_TYPE_ARRAY && is_scalar(type->element))
        add_scalars(layout, type->element, offset_bytes, type->n_elements);
    else if (type->kind == CCL_TYPE_ARRAY)
        for (int64_t i = 0; i < type->n_elements; i++)
            add_type(layout, type->element, offset_bytes + i * type->element->size_bytes);
    else
        for (unsigned i = 0; i < (type->is_union ? 1 : type->n_fields); i++)
            add_type(layout, type->fields[i].type, offset_bytes + type->fields[i].offset_bytes);
}

struct ccl_seed ccl_seed_for(const struct ccl_seeding *seeding, const char *name,
                             const struct ccl_type *element, struct ccl_array_use use)
{
    uint64_t key = ccl_seed_mix(g_str_hash(name)) + seeding->recipe->seed;

    if ((!element || element->size_bytes == 1) && use.accessed)
        element = use.accessed;
    while (element && element->kind == CCL_TYPE_ARRAY)
        element = element->element;
    struct layout layout = {seeding,
                            use,
                            {.key = key,
                             .special = seeding->recipe->has_special_values,
                             .record_bytes = element ? element->size_bytes : 0}};

    if (use.content == CCL_CONTENT_DATA && !seeding->recipe->style) {
        layout.seed.n_landmarks = seeding->recipe->n_landmarks;
        memcpy(layout.seed.landmarks, seeding->recipe->landmarks, sizeof layout.seed.landmarks);
    }
    if (!element || element->kind == CCL_TYPE_VOID)
        return ccl_seed_of_floats(key, CCL_SEED_F32);
    add_type(&layout, element, 0);
    return layout.seed;
}
