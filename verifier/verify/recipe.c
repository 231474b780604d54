#include "verifier/verify/recipe.h"
#include "verifier/verify/landmarks.h"

enum {
    N_PHASES = 8,
    MAX_SHORT_SIZES = 6,
    N_SPARE_SHAPES = 2,
    RAGGED_REST = 273,
    MAX_CIRCLED_THREADS = 1 << 20,
    MAX_LONG_SIZES = 4,
    N_UNUSUAL_REALS = 3,
    LARGE_DATUM = 100,
    MAX_THRESHOLDS = 8,
    MAX_THRESHOLD = 1 << 20,
    DYNAMIC_SHARED_BYTES = 32 << 10
};

/* By the number of axes that are open. The first is the usual one, and the next few stand in for it. */
static const int blocks[][3][3] = {
    {{256}, {16, 16}, {8, 8, 4}}, {{1024}, {32, 32}, {16, 8, 8}}, {{128}, {32, 4}, {32, 2, 2}},
    {{32}, {8, 4}, {4, 4, 2}},    {{96}, {32, 3}, {8, 4, 3}},     {{50}, {10, 5}, {5, 5, 2}},
};

static const struct ccl_recipe usual[] = {
    {.sizes = {128, 128, 128, 128}, .granule = 32},
    {.sizes = {97, 45, 71, 19}, .phase = 0.5},
    {.sizes = {1, 1, 1, 1}, .is_slight = true},
    {.sizes = {33, 65, 31, 3}, .phase = 1},
    {.sizes = {132, 68, 36, 12}, .granule = 4, .phase = 0.25},
    {.sizes = {128, 256, 32, 96}, .granule = 32, .phase = 1},
    {.sizes = {256, 64, 64, 32}, .granule = 32},
    {.sizes = {149, 13, 7, 3}, .has_special_values = true},
    {.sizes = {70, 22, 10, 6}, .granule = 2, .phase = 0.75},
    /* Whole warps along one size, with a ragged edge along another. */
    {.sizes = {64, 45, 32, 7}, .granule = 1},
    {.sizes = {45, 64, 7, 32}, .granule = 1},
};

static const struct ccl_recipe long_one = {.sizes = {37, 37, 5, 3}, .long_size = 1};

static void add(GArray *recipes, struct ccl_recipe recipe)
{
    recipe.seed = recipes->len;
    g_array_append_val(recipes, recipe);
}

struct thresholds {
    const struct ccl_site *site;
    GArray *recipes;
    unsigned limit;
};

static void add_threshold(struct thresholds *thresholds, const char *parameter, int64_t number)
{
    struct ccl_recipe recipe = {
        .sizes = {5, 3, 2, 2}, .forced_parameter = parameter, .forced_number = number, .is_slight = true};
    const struct ccl_unknown *unknown = ccl_site_argument(thresholds->site, parameter);

    for (unsigned i = 0; i < thresholds->recipes->len; i++) {
        const struct ccl_recipe *other = &g_array_index(thresholds->recipes, struct ccl_recipe, i);

        if (g_strcmp0(other->forced_parameter, parameter) == 0 && other->forced_number == number)
            return;
    }
    if (unknown && !unknown->is_pinned &&
        number >= (unknown->role == CCL_ROLE_SIZE && !(unknown->places & CCL_IN_GRID) ? 0 : 1) &&
        thresholds->recipes->len < thresholds->limit)
        add(thresholds->recipes, recipe);
}

/* Where the kernel compares a parameter with a constant, go to both sides of it. */
static void note_comparison(const struct ccl_expr *expr, void *data)
{
    for (int side = 0;
         side < 2 && expr->kind == CCL_EXPR_BINARY && expr->op >= CCL_OP_LT && expr->op <= CCL_OP_NE;
         side++) {
        const struct ccl_expr *name = ccl_expr_bare(expr->operands[side]);
        const struct ccl_expr *constant = ccl_expr_bare(expr->operands[!side]);

        if (name->kind != CCL_EXPR_VARIABLE || name->type->kind != CCL_TYPE_INT ||
            constant->kind != CCL_EXPR_INT || constant->integer > MAX_THRESHOLD)
            continue;
        add_threshold(data, name->variable->name, constant->integer);
        if (expr->op < CCL_OP_EQ)
            add_threshold(data, name->variable->name, constant->integer + 1);
    }
}

static void add_thresholds(GArray *recipes, const struct ccl_pairing *pairing)
{
    struct thresholds thresholds = {pairing->old_site, recipes, recipes->len + MAX_THRESHOLDS};

    for (unsigned i = 0; i < pairing->new_sites->len; i++)
        ccl_stmt_walk(((const struct ccl_site *)pairing->new_sites->pdata[i])->kernel->function->body,
                      note_comparison, &thresholds);
    ccl_stmt_walk(pairing->old_site->kernel->function->body, note_comparison, &thresholds);
}

static void add_sizes(GArray *recipes, const struct ccl_pairing *pairing)
{
    struct ccl_recipe recipe = long_one;

    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        add(recipes, usual[i]);
    if (pairing->n_of_role[CCL_ROLE_SIZE] == 1)
        add(recipes, (struct ccl_recipe){.long_size = 1, .has_special_values = true});
    for (; recipe.long_size <= MIN(pairing->n_of_role[CCL_ROLE_SIZE], MAX_LONG_SIZES); recipe.long_size++)
        add(recipes, recipe);
}

static bool reads_grid(const struct ccl_site *site)
{
    return site->kernel->behaviour->reads[CCL_GRID_DIM][0];
}

static void add_circuits(GArray *recipes, const struct ccl_pairing *pairing)
{
    struct ccl_recipe recipe = {.sizes = {3, 3, 3, 3}, .long_size = 1, .circles_grid = true};
    bool is_read = false;

    for (unsigned i = 0; i <= pairing->new_sites->len; i++)
        is_read |= reads_grid(ccl_pairing_site(pairing, i));
    for (; is_read && recipe.long_size <= MIN(pairing->n_of_role[CCL_ROLE_SIZE], MAX_LONG_SIZES);
         recipe.long_size++)
        add(recipes, recipe);
}

/* Equal launches are run once, so a host loop of up to N_PHASES passes is run in full. */
static void add_phases(GArray *recipes, const struct ccl_pairing *pairing)
{
    for (int i = 0; i < (pairing->n_of_role[CCL_ROLE_COUNTER] ? N_PHASES : 1); i++) {
        struct ccl_recipe recipe = {.phase = i / (N_PHASES - 1.0)};

        g_array_append_val(recipes, recipe);
    }
    add(recipes, (struct ccl_recipe){.phase = 0.5, .has_special_values = true});
}

GArray *ccl_recipes_for(const struct ccl_pairing *pairing)
{
    GArray *recipes = g_array_new(FALSE, FALSE, sizeof(struct ccl_recipe));
    struct ccl_recipe recipe = long_one;

    if (ccl_pairing_is_sized(pairing))
        add_sizes(recipes, pairing);
    else
        add_phases(recipes, pairing);
    while (pairing->n_of_role[CCL_ROLE_BLOCK] && ++recipe.block_choice < G_N_ELEMENTS(blocks))
        add(recipes, recipe);
    add_circuits(recipes, pairing);
    add_thresholds(recipes, pairing);
    return recipes;
}

GArray *ccl_recipes_unusual(const struct ccl_pairing *pairing, bool allows_rounding)
{
    GArray *recipes = g_array_new(FALSE, FALSE, sizeof(struct ccl_recipe));
    struct ccl_recipe data = {.sizes = {320, 32, 32, 32},
                              .granule = 32,
                              .n_landmarks = !allows_rounding,
                              .landmarks = {LARGE_DATUM},
                              .is_slight = true};
    struct ccl_recipe reals = {.sizes = {32, 32, 32, 32}, .granule = 32, .is_slight = true};

    ccl_recipe_find_landmarks(&data, pairing);
    if (data.n_landmarks)
        add(recipes, data);
    if (data.n_landmarks && (pairing->n_of_role[CCL_ROLE_NUMBER] || pairing->n_of_role[CCL_ROLE_FLAG]))
        add(recipes, data); /* with the next seed, for the other modes */
    while (pairing->n_of_role[CCL_ROLE_REAL] && ++reals.real_choice <= N_UNUSUAL_REALS)
        add(recipes, reals);
    return recipes;
}

GArray *ccl_recipes_spare(const struct ccl_pairing *pairing)
{
    GArray *recipes = g_array_new(FALSE, FALSE, sizeof(struct ccl_recipe));
    unsigned all = (1U << MIN(pairing->n_of_role[CCL_ROLE_SIZE], MAX_SHORT_SIZES)) - 1;

    for (unsigned sizes = 1; sizes < all; sizes++)
        for (int i = 0; i < N_SPARE_SHAPES && __builtin_popcount(sizes) <= 2; i++) {
            struct ccl_recipe recipe = usual[i];

            recipe.short_sizes = sizes;
            add(recipes, recipe);
        }
    return recipes;
}

static int64_t block_extent(const struct ccl_recipe *recipe, const struct ccl_pairing *pairing,
                            const struct ccl_unknown *unknown)
{
    const ccl_value *block = pairing->old_site->launch.block;
    unsigned n_open = 0, position = 0;
    int64_t scale = 1;

    for (int axis = 0; axis < 3; axis++) {
        if (unknown->places & 1U << axis && !(unknown->places & ((1U << axis) - 1))) {
            position = n_open;
            scale = MAX(ccl_value_coefficient(block[axis], unknown->value), 1);
        }
        n_open += !ccl_value_is_number(block[axis]) || unknown->places & 1U << axis;
    }
    return MAX(blocks[recipe->block_choice][MAX(n_open, 1) - 1][position] / scale, 1);
}

/* A long size ends part of the way through a third or later block. It is the last to be halved. */
static int64_t size_of(const struct ccl_recipe *recipe, const struct ccl_pairing *pairing, unsigned rank)
{
    const ccl_value x = pairing->old_site->launch.block[0];
    int64_t n_threads =
        ccl_value_is_number(x) ? CLAMP(x->constant, 256, 1024) : MAX(blocks[recipe->block_choice][0][0], 256);
    unsigned n_sizes = pairing->n_of_role[CCL_ROLE_SIZE];
    int64_t size = recipe->sizes[rank % CCL_N_RECIPE_SIZES];

    if (rank < MAX_SHORT_SIZES && recipe->short_sizes >> rank & 1)
        return 2;
    if (rank + 1 == recipe->long_size && recipe->long_number)
        return recipe->long_number;
    if (rank + 1 == recipe->long_size)
        return (2 * n_threads + RAGGED_REST) * (n_sizes == 1 ? 3 : 1) >>
                   (n_sizes == 1 ? recipe->n_halvings : MAX(recipe->n_halvings, 2) - 2) |
               1;
    size >>= recipe->n_halvings;
    if (!recipe->granule)
        return size | 1;
    return size >= recipe->granule ? size - size % recipe->granule : MAX(size & -4, 1);
}

static int64_t number_for(const struct ccl_recipe *recipe, const struct ccl_pairing *pairing,
                          const struct ccl_unknown *unknown)
{
    static const float unusual_reals[N_UNUSUAL_REALS] = {-2.3F, 0, 1};

    switch (unknown->role) {
    case CCL_ROLE_SIZE:
        return size_of(recipe, pairing, unknown->rank);
    case CCL_ROLE_BLOCK:
        return block_extent(recipe, pairing, unknown);
    case CCL_ROLE_SHARED:
        return DYNAMIC_SHARED_BYTES;
    case CCL_ROLE_COUNTER:
        return 0;
    case CCL_ROLE_POINTER:
        return (unknown->rank + 1) * CCL_POINTER_SPACING;
    case CCL_ROLE_REAL:
        return ccl_real_bits(recipe->real_choice
                                 ? unusual_reals[(recipe->real_choice + unknown->rank) % N_UNUSUAL_REALS]
                                 : (float)(0.7 + 0.41 * unknown->rank));
    case CCL_ROLE_GRID:
        return recipe->long_number ? 1 : 3 + unknown->rank;
    case CCL_ROLE_FACTOR:
        return recipe->is_slight ? 1 : 1 + recipe->seed % 3;
    case CCL_ROLE_FLAG:
        return (recipe->seed + 1) >> unknown->rank % 3 & 1;
    default:
        return 3 + unknown->rank + recipe->seed % 2;
    }
}

static void set(struct ccl_unknown *unknown, int64_t number)
{
    if (unknown && !unknown->is_pinned)
        unknown->number = unknown->role == CCL_ROLE_POINTER || unknown->role == CCL_ROLE_REAL
                              ? number
                              : CLAMP(number, unknown->value->range.low, unknown->value->range.high);
}

/* A pitch exceeds every size. In the other styles, it also has room for a pitch in bytes or of a plane. */
static void set_pitches(const struct ccl_recipe *recipe, const struct ccl_pairing *pairing)
{
    int64_t largest = pairing->n_of_role[CCL_ROLE_SIZE] ? 1 : 1024;

    for (unsigned i = 0; i < pairing->unknowns->len; i++)
        if (((struct ccl_unknown *)pairing->unknowns->pdata[i])->role == CCL_ROLE_SIZE)
            largest =
                MAX(largest, MIN(((struct ccl_unknown *)pairing->unknowns->pdata[i])->number, INT32_MAX));
    for (unsigned i = 0; i < pairing->unknowns->len; i++) {
        struct ccl_unknown *unknown = pairing->unknowns->pdata[i];
        int64_t pitch = largest + (unknown->rank + 1) * (recipe->granule ? recipe->granule : 2);
        unsigned n_pitches = pairing->n_of_role[CCL_ROLE_PITCH];
        bool is_plane =
            n_pitches > 1 && unknown->rank == (recipe->style == CCL_STYLE_SMALL_INTEGERS ? n_pitches - 1 : 0);

        if (unknown->role == CCL_ROLE_PITCH)
            set(unknown, !recipe->style ? pitch
                         : is_plane     ? 16 * pitch * MIN(2 * largest, 1024)
                                        : 16 * pitch);
    }
}

/* Return false if every grid just grows with the size. A thread may take four elements at a time. */
static bool set_circuit(const struct ccl_recipe *recipe, const struct ccl_pairing *pairing)
{
    struct ccl_unknown *size = NULL;
    int64_t n_threads = 0;

    for (unsigned i = 0; !size; i++) {
        struct ccl_unknown *unknown = pairing->unknowns->pdata[i];

        size = unknown->role == CCL_ROLE_SIZE && unknown->rank + 1 == recipe->long_size ? unknown : NULL;
    }
    set(size, 64 * MAX_CIRCLED_THREADS);
    for (unsigned i = 0; i <= pairing->new_sites->len; i++) {
        const struct ccl_site *site = ccl_pairing_site(pairing, i);
        int64_t n = ccl_wrapping_mul_add(ccl_site_compute(site, site->launch.grid[0]),
                                         ccl_site_compute(site, site->launch.block[0]), 0);

        n_threads = reads_grid(site) && n <= MAX_CIRCLED_THREADS ? MAX(n_threads, n) : n_threads;
    }
    set(size, (4 * n_threads + RAGGED_REST) >> recipe->n_halvings | 1);
    return n_threads > 0 && size->places & CCL_IN_GUARD;
}

bool ccl_recipe_apply(const struct ccl_recipe *recipe, struct ccl_pairing *pairing)
{
    for (unsigned i = 0; i < pairing->unknowns->len; i++)
        set(pairing->unknowns->pdata[i], number_for(recipe, pairing, pairing->unknowns->pdata[i]));
    if (recipe->circles_grid && !set_circuit(recipe, pairing))
        return false;
    set_pitches(recipe, pairing);
    ccl_recipe_fit_quotients(recipe, pairing);
    if (recipe->forced_parameter)
        set(ccl_site_argument(pairing->old_site, recipe->forced_parameter), recipe->forced_number);
    if (!ccl_pairing_solve(pairing))
        return false;
    ccl_pairing_advance(pairing, recipe->phase);
    return true;
}
