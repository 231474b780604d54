#include "analyzer/shapes.h"

enum { MAX_THREADS = 1024, MAX_THREADS_IN_Z = 64 };

#define HINT_ERROR g_quark_from_static_string("ccl-hint")
#define MARKER "cuda-coalesce-lint:"

/* By the highest axis of threadIdx that the kernel reads. */
static const struct ccl_shapes plausible[3] = {
    {{{256, 1, 1}}, 1, CCL_BLOCK_INFERRED},
    {{{16, 16, 1}, {32, 8, 1}}, 2, CCL_BLOCK_INFERRED},
    {{{8, 8, 4}, {32, 4, 2}}, 2, CCL_BLOCK_INFERRED},
};

struct ccl_hints ccl_hints_new(void)
{
    return (struct ccl_hints){.values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

void ccl_hints_clear(struct ccl_hints *hints)
{
    g_clear_pointer(&hints->values, g_hash_table_unref);
}

static bool is_launchable(const int block[3])
{
    return block[0] > 0 && block[1] > 0 && block[2] > 0 && block[2] <= MAX_THREADS_IN_Z &&
           (int64_t)block[0] * block[1] * block[2] <= MAX_THREADS;
}

bool ccl_hints_set_block(struct ccl_hints *hints, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text, ",x", 3);
    int block[3] = {0, 1, 1};

    for (int axis = 0; parts[axis]; axis++) {
        gint64 extent = 0;

        g_ascii_string_to_signed(g_strstrip(parts[axis]), 10, 1, MAX_THREADS, &extent, NULL);
        block[axis] = (int)extent;
    }
    if (!is_launchable(block)) {
        g_set_error(error, HINT_ERROR, 0,
                    "`%s` is not a block shape: give X[,Y[,Z]] with at most %d threads, and Z at most %d",
                    text, MAX_THREADS, MAX_THREADS_IN_Z);
        return false;
    }
    memcpy(hints->block, block, sizeof block);
    hints->source = CCL_BLOCK_COMMENT;
    return true;
}

bool ccl_hints_set_value(struct ccl_hints *hints, const char *text, GError **error)
{
    const char *equals = strchr(text, '=');
    gint64 value = equals && g_str_equal(equals, "=true");
    bool is_flag = value || (equals && g_str_equal(equals, "=false"));

    if (!equals || equals == text ||
        !(is_flag || g_ascii_string_to_signed(equals + 1, 10, -G_MAXINT64, G_MAXINT64, &value, NULL))) {
        g_set_error(error, HINT_ERROR, 0, "`%s` is not an argument's value: give NAME=INTEGER", text);
        return false;
    }
    g_hash_table_insert(hints->values, g_strndup(text, equals - text), g_memdup2(&value, sizeof value));
    return true;
}

static bool read_settings(struct ccl_hints *hints, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "*/", 2);
    g_autoptr(GString) joined = g_string_new(parts[0]);

    g_string_replace(joined, ", ", ",", 0);
    g_auto(GStrv) words = g_strsplit_set(joined->str, " \t", -1);

    for (char **word = words; *word; word++)
        if (**word &&
            !(g_str_has_prefix(*word, "block=") ? ccl_hints_set_block(hints, *word + strlen("block="), error)
                                                : ccl_hints_set_value(hints, *word, error)))
            return false;
    return true;
}

static void copy_value(gpointer name, gpointer value, gpointer values)
{
    g_hash_table_insert(values, g_strdup(name), g_memdup2(value, sizeof(gint64)));
}

static void take_configured(struct ccl_hints *hints, const struct ccl_hints *options, const char *name)
{
    const struct ccl_hints *given = options->by_kernel ? g_hash_table_lookup(options->by_kernel, name) : NULL;

    if (given)
        g_hash_table_foreach(given->values, copy_value, hints->values);
    if (given && given->block[0]) {
        memcpy(hints->block, given->block, sizeof hints->block);
        hints->source = CCL_BLOCK_CONFIGURATION;
    }
}

bool ccl_hints_read_kernel(struct ccl_hints *hints, const struct ccl_hints *options,
                           const struct ccl_function *kernel, GError **error)
{
    take_configured(hints, options, kernel->name);
    take_configured(hints, options, kernel->display_name);
    unsigned first = ccl_span_position(kernel->span).line;

    for (unsigned line = ccl_span_position(kernel->name_span).line;
         line > 0 && kernel->span.source == kernel->name_span.source; line--) {
        g_autofree char *text = g_strstrip(ccl_span_text(ccl_source_line(kernel->span.source, line)));
        const char *marker = strstr(text, MARKER);

        if (line < first && *text && !strchr("/*", *text) && !g_str_has_prefix(text, "extern"))
            break;
        if (marker && !read_settings(hints, marker + strlen(MARKER), error)) {
            g_prefix_error(error, "the comment on line %u is ignored from here on: ", line);
            return false;
        }
    }
    return true;
}

static struct ccl_shapes one_shape(const int block[3], enum ccl_block_source source)
{
    return (struct ccl_shapes){{{block[0], block[1], block[2]}}, 1, source};
}

/* Put in what the launch does fix, and shrink the other extents until the block fits. */
static void fit(int block[3], const int known[3], int max_threads)
{
    for (int axis = 0; axis < 3; axis++)
        block[axis] = known[axis] ? known[axis] : block[axis];
    for (int axis = 2; axis >= 0; axis--)
        while (!known[axis] && block[axis] > 1 && block[0] * block[1] * block[2] > max_threads)
            block[axis] /= 2;
}

static struct ccl_shapes infer(const struct ccl_behaviour *behaviour, const int known[3])
{
    const bool *reads = behaviour->names_thread_axis;
    int axis = reads[2] && known[2] != 1 ? 2 : reads[1] && known[1] != 1,
        max_threads = behaviour->kernel->max_threads;
    struct ccl_shapes shapes = plausible[axis];

    if (max_threads && axis == 0) {
        shapes.blocks[0][0] = max_threads;
        shapes.source = CCL_BLOCK_BOUNDS;
    }
    for (unsigned i = 0; i < shapes.n_blocks; i++)
        fit(shapes.blocks[i], known, max_threads ? max_threads : MAX_THREADS);
    return shapes;
}

struct ccl_shapes ccl_shapes_choose(const struct ccl_behaviour *behaviour, const struct ccl_launch *launch,
                                    const struct ccl_hints *options, const struct ccl_hints *comment)
{
    int known[3] = {0};

    for (int axis = 0; launch && axis < 3; axis++)
        if (ccl_value_is_number(launch->block[axis]))
            known[axis] = (int)CLAMP(launch->block[axis]->constant, 0, MAX_THREADS + 1);
    if (is_launchable(known))
        return one_shape(known, CCL_BLOCK_LAUNCH);
    if (options->block[0] || comment->block[0])
        return options->block[0] ? one_shape(options->block, CCL_BLOCK_OPTION)
                                 : one_shape(comment->block, comment->source);
    if (!is_launchable((int[]){MAX(known[0], 1), MAX(known[1], 1), MAX(known[2], 1)}))
        memset(known, 0, sizeof known);
    return infer(behaviour, known);
}

const char *ccl_block_source_name(enum ccl_block_source source)
{
    static const char *const names[] = {"launch",        "option",        "comment",
                                        "launch-bounds", "configuration", "inferred"};

    return names[source];
}
