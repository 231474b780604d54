#include "analyzer/analysis.h"

struct subject {
    struct ccl_analysis *analysis;
    const struct ccl_behaviour *behaviour;
    const struct ccl_hints *options;
    struct ccl_hints comment;
};

static void free_facts(gpointer data)
{
    struct ccl_kernel_facts *facts = data;

    g_ptr_array_unref(facts->launches);
    g_clear_pointer(&facts->traffic, g_array_unref);
    g_free(facts);
}

struct sighting {
    GHashTable *seen;
    bool has_unseen;
};

static void look_for_launch(const struct ccl_expr *expr, void *data)
{
    struct sighting *sighting = data;

    sighting->has_unseen |= expr->kind == CCL_EXPR_LAUNCH && !g_hash_table_contains(sighting->seen, expr);
}

/* A function that others call is run by itself only for the launches that no run through its callers reached.
 */
static void find_launches(struct ccl_analysis *analysis)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < analysis->program->host_roots->len; i++) {
        const struct ccl_function *root = analysis->program->host_roots->pdata[i];
        g_autoptr(GPtrArray) found = g_ptr_array_new();
        struct sighting sighting = {seen, !root->is_called};
        unsigned n_before = analysis->launches->len;

        ccl_stmt_walk(root->is_called ? root->body : NULL, look_for_launch, &sighting);
        if (sighting.has_unseen)
            ccl_launches_find(analysis->pool, root, found);
        for (unsigned l = 0; l < found->len; l++)
            if (!root->is_called ||
                !g_hash_table_contains(seen, ((const struct ccl_launch *)found->pdata[l])->expr))
                g_ptr_array_add(analysis->launches, found->pdata[l]);
        for (unsigned l = n_before; l < analysis->launches->len; l++)
            g_hash_table_add(seen, (gpointer)((const struct ccl_launch *)analysis->launches->pdata[l])->expr);
    }
}

static bool is_same_request(const struct ccl_access *a, const struct ccl_access *b)
{
    return a->path == b->path && a->n_bytes == b->n_bytes && a->obstacle == b->obstacle &&
           (a->op == b->op || a->space == CCL_SPACE_GLOBAL);
}

static GArray *measure_instance(struct ccl_instance *instance)
{
    GPtrArray *accesses = instance->behaviour->accesses;
    GArray *all = g_array_sized_new(FALSE, FALSE, sizeof(struct ccl_traffic), accesses->len);
    g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *access = accesses->pdata[i];
        const struct ccl_traffic *twin = g_hash_table_lookup(by_address, access->address);
        struct ccl_traffic traffic =
            twin && is_same_request(twin->access, access) ? *twin : ccl_traffic_measure(instance, access);

        traffic.access = access;
        g_array_append_val(all, traffic);
        g_hash_table_insert(by_address, (gpointer)access->address,
                            &g_array_index(all, struct ccl_traffic, i));
    }
    ccl_neighbours_count((struct ccl_traffic *)all->data, all->len);
    return all;
}

/* Orders traffic by how much it deserves the user's attention. */
static double concern(const struct ccl_traffic *traffic)
{
    double ratio = ccl_traffic_is_decided(traffic) ? traffic->actual / traffic->ideal : 0;

    if (ccl_traffic_is_wasteful(traffic) && !ccl_traffic_is_interleaved(traffic))
        return (traffic->step ? 200 : 300) + ratio;
    return ccl_traffic_is_decided(traffic) ? ratio : 100;
}

static void keep_one(struct ccl_traffic *kept, const struct ccl_traffic *other, bool wants_worst)
{
    if (other->pattern != CCL_PATTERN_NEVER &&
        (kept->pattern == CCL_PATTERN_NEVER ||
         (wants_worst ? concern(other) > concern(kept) : concern(other) < concern(kept))))
        *kept = *other;
}

/* Takes both. */
static GArray *combine(GArray *kept, GArray *other, bool wants_worst)
{
    if (!kept)
        return other;
    for (unsigned i = 0; i < kept->len; i++)
        keep_one(&g_array_index(kept, struct ccl_traffic, i), &g_array_index(other, struct ccl_traffic, i),
                 wants_worst);
    g_array_unref(other);
    return kept;
}

static GArray *measure_launch(struct subject *subject, const struct ccl_launch *launch,
                              const struct ccl_shapes *shapes)
{
    GArray *best = NULL;

    for (unsigned i = 0; i < shapes->n_blocks; i++) {
        struct ccl_instance *instance = ccl_instance_new(subject->behaviour, launch, shapes->blocks[i],
                                                         subject->options->values, subject->comment.values);

        g_ptr_array_add(subject->analysis->instances, instance);
        best = combine(best, measure_instance(instance), false);
    }
    return best;
}

static bool are_same_shapes(const struct ccl_shapes *a, const struct ccl_shapes *b)
{
    return a->source == b->source && memcmp(a->blocks, b->blocks, sizeof a->blocks) == 0;
}

/* The kernel's entries are the analysis's from "first" on. */
static struct ccl_kernel_facts *facts_for(struct subject *subject, unsigned first,
                                          const struct ccl_launch *launch)
{
    GPtrArray *kernels = subject->analysis->kernels;
    struct ccl_shapes shapes =
        ccl_shapes_choose(subject->behaviour, launch, subject->options, &subject->comment);

    for (unsigned i = first; i < kernels->len; i++)
        if (are_same_shapes(&((struct ccl_kernel_facts *)kernels->pdata[i])->shapes, &shapes))
            return kernels->pdata[i];
    struct ccl_kernel_facts facts = {subject->behaviour, shapes,
                                     g_ptr_array_new(),  NULL,
                                     subject->options,   subject->analysis->program->arch};

    g_ptr_array_add(kernels, g_memdup2(&facts, sizeof facts));
    return kernels->pdata[kernels->len - 1];
}

static void measure_kernel(struct subject *subject, GPtrArray *launches)
{
    g_autoptr(GHashTable) signatures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    unsigned first = subject->analysis->kernels->len;

    for (unsigned i = 0; i < (launches ? launches->len : 1); i++) {
        const struct ccl_launch *launch = launches ? launches->pdata[i] : NULL;
        struct ccl_kernel_facts *facts = facts_for(subject, first, launch);

        if (launch)
            g_ptr_array_add(facts->launches, (gpointer)launch);
        if (!launch || g_hash_table_add(signatures, ccl_launch_signature(launch)))
            facts->traffic = combine(facts->traffic, measure_launch(subject, launch, &facts->shapes), true);
    }
}

static void analyze_kernel(struct ccl_analysis *analysis, const struct ccl_function *kernel,
                           const struct ccl_hints *options, GPtrArray *launches)
{
    struct ccl_program *program = analysis->program;
    struct ccl_behaviour *behaviour = ccl_behaviour_new(analysis->pool, kernel);
    struct subject subject = {analysis, behaviour, options, ccl_hints_new()};
    g_autoptr(GError) error = NULL;

    g_ptr_array_add(analysis->behaviours, behaviour);
    if (!ccl_hints_read_kernel(&subject.comment, options, kernel, &error))
        g_ptr_array_add(program->messages, (gpointer)ccl_arena_printf(program->arena, "%s", error->message));
    if (behaviour->error) {
        struct ccl_skipped_kernel skipped = {
            kernel->name, ccl_arena_printf(program->arena, "%s", behaviour->error), kernel->name_span};

        g_ptr_array_add(program->skipped, ccl_arena_copy(program->arena, &skipped, sizeof skipped));
    } else {
        measure_kernel(&subject, launches);
    }
    ccl_hints_clear(&subject.comment);
}

/* Fold a made-up instantiation into the first of its template, so that a warning has to hold for both. */
static void fold_guess(struct ccl_kernel_facts *first, const struct ccl_kernel_facts *other)
{
    g_autoptr(GHashTable) by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *lists[] = {other->traffic, first->traffic};

    for (int pass = 0; pass < 2; pass++)
        for (unsigned i = 0; i < lists[pass]->len; i++) {
            struct ccl_traffic *traffic = &g_array_index(lists[pass], struct ccl_traffic, i);
            g_autofree char *place = g_strdup_printf("%u %u %d", traffic->access->span.begin,
                                                     traffic->access->span.end, traffic->access->op);
            const struct ccl_traffic *twin = g_hash_table_lookup(by_place, place);

            if (pass == 0)
                g_hash_table_insert(by_place, g_steal_pointer(&place), traffic);
            else if (twin && ccl_traffic_is_wasteful(traffic))
                keep_one(traffic, twin, false);
        }
}

static void fold_guesses(struct ccl_analysis *analysis)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < analysis->kernels->len; i++) {
        struct ccl_kernel_facts *facts = analysis->kernels->pdata[i];
        const char *group = facts->behaviour->kernel->guess_group;
        struct ccl_kernel_facts *first = group ? g_hash_table_lookup(firsts, group) : NULL;

        if (first) {
            fold_guess(first, facts);
            g_ptr_array_remove_index(analysis->kernels, i--);
        } else if (group) {
            g_hash_table_insert(firsts, (gpointer)group, facts);
        }
    }
}

static GHashTable *launches_by_kernel(GPtrArray *launches)
{
    GHashTable *table = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

    for (unsigned i = 0; i < launches->len; i++) {
        const struct ccl_launch *launch = launches->pdata[i];

        if (!g_hash_table_contains(table, launch->kernel))
            g_hash_table_insert(table, (gpointer)launch->kernel, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(table, launch->kernel), (gpointer)launch);
    }
    return table;
}

struct ccl_analysis *ccl_analysis_new(struct ccl_program *program, const struct ccl_hints *options,
                                      const char *const *names)
{
    struct ccl_analysis *analysis = g_new(struct ccl_analysis, 1);

    *analysis = (struct ccl_analysis){program,
                                      ccl_pool_new(),
                                      g_ptr_array_new(),
                                      g_ptr_array_new_with_free_func((GDestroyNotify)ccl_behaviour_free),
                                      g_ptr_array_new_with_free_func((GDestroyNotify)ccl_instance_free),
                                      g_ptr_array_new_with_free_func(free_facts)};
    find_launches(analysis);
    g_autoptr(GHashTable) launches = launches_by_kernel(analysis->launches);

    for (unsigned i = program->skipped->len; names && i-- > 0;)
        if (!g_strv_contains(names, ((const struct ccl_skipped_kernel *)program->skipped->pdata[i])->name))
            g_ptr_array_remove_index(program->skipped, i);
    for (unsigned i = 0; i < program->kernels->len; i++) {
        const struct ccl_function *kernel = program->kernels->pdata[i];

        if (!names || g_strv_contains(names, kernel->name) || g_strv_contains(names, kernel->display_name))
            analyze_kernel(analysis, kernel, options, g_hash_table_lookup(launches, kernel));
    }
    fold_guesses(analysis);
    return analysis;
}

void ccl_analysis_free(struct ccl_analysis *analysis)
{
    if (!analysis)
        return;
    g_ptr_array_unref(analysis->kernels);
    g_ptr_array_unref(analysis->instances);
    g_ptr_array_unref(analysis->behaviours);
    g_ptr_array_unref(analysis->launches);
    ccl_pool_free(analysis->pool);
    g_free(analysis);
}
