/* What each form writes, and why it refuses its near misses. Nothing is compiled here. */
#include "tests/transforms/labels.h"
#include "tests/transforms/multiplex/forms.h"

static char *outcome_for(const planned *file, const struct ccl_function *kernel)
{
    struct ccl_kernel_key key = ccl_draft_key(file->draft, kernel);
    struct ccl_candidates candidates = planned_candidates(file, key);
    const struct ccl_draft *draft =
        candidates.list->len ? g_array_index(candidates.list, struct ccl_candidate, 0).draft : NULL;

    g_ptr_array_add(candidates.reasons, NULL);
    g_autofree char *text = draft ? ccl_span_text(ccl_draft_kernel(draft, key)->span)
                                  : g_strjoinv(". ", (char **)candidates.reasons->pdata);
    char *result = g_strconcat(draft ? "becomes: " : "refused: ", text, NULL);

    ccl_candidates_clear(&candidates);
    return result;
}

static bool is_as_labelled(const planned *file, const struct ccl_function *kernel)
{
    const char *text = kernel->span.source->text,
               *becomes = g_strrstr_len(text, kernel->span.begin, "// becomes: "),
               *refused = g_strrstr_len(text, kernel->span.begin, "// refused: ");
    bool is_refused = !becomes || (refused && refused > becomes);
    g_autofree char *wanted = labelled(is_refused ? refused : becomes, ": "),
                    *found = outcome_for(file, kernel);
    g_autofree char *pattern = g_strdup_printf("%s: *%s*", is_refused ? "refused" : "becomes", wanted);
    bool is_right = g_pattern_match_simple(pattern, found);

    if (!is_right)
        print_error("`%s`: wanted \"%s\", got %.900s\n", kernel->name, pattern, found);
    return is_right;
}

static void check_form(void **state)
{
    g_autofree char *source = form_kernels(*state);
    g_autoptr(planned) file = form_planned(*state, source);
    const GPtrArray *kernels = file->draft->program->kernels;
    int n_wrong = 0;

    for (unsigned i = 0; i < kernels->len; i++)
        n_wrong += !is_as_labelled(file, kernels->pdata[i]);
    assert_true(kernels->len);
    assert_int_equal(n_wrong, 0);
}

/* With no form pinned, and in a file with a byte order mark, tabs and CRLF. */
static void corpus_is_rewritten_once(void **state)
{
    g_autofree char *plain = read_text(*state);
    g_autoptr(GString) source = g_string_new(plain);

    g_string_replace(g_string_prepend(source, "\xef\xbb\xbf"), "\n", "\r\n", 0);
    g_string_replace(source, "    ", "\t", 0);
    g_autoptr(planned) file = form_planned(&(struct form){"any", CCL_MULTIPLEX_ANY}, source->str);
    const char *once = planned_rewrite(file);
    g_autoptr(planned) again = form_planned(&(struct form){"any", CCL_MULTIPLEX_ANY}, once);

    assert_string_not_equal(once, source->str);
    assert_false(g_regex_match_simple("[^\r]\n|\n    ", once, G_REGEX_RAW, 0));
    assert_string_equal(planned_rewrite(again), once);
}

static void our_own_tiles_are_overlaid(void **state G_GNUC_UNUSED)
{
    g_autofree char *source = read_text(CCL_SOURCE_DIR "/tests/transforms/multiplex/kernels/staged.cu");
    g_autoptr(planned) file = planned_new(source);

    planned_set_options(file, "--transform stage-shared");
    planned_rewrite(file);
    planned_set_options(file, "--transform multiplex-shared");
    file->job.permissions.tuning.multiplexing = CCL_MULTIPLEX_OVERLAY;
    assert_matches(planned_rewrite(file),
                   "*union {*float tile[*double *} overlay;*return;*load_rows*changes hands*load_rows*");
}

#define TWO_TILES                                                                                            \
    "static __global__ void work(float *x)\n{\n"                                                             \
    "    __shared__ float a[64], b[64];\n"                                                                   \
    "    float v = x[blockIdx.x];\n"                                                                         \
    "    a[threadIdx.x] = v;\n"                                                                              \
    "    v += a[threadIdx.x];\n"                                                                             \
    "    b[threadIdx.x] = v;\n"                                                                              \
    "    v += b[threadIdx.x];\n"                                                                             \
    "    for (int i = 0; i < 40; i++)\n"                                                                     \
    "        v = v * v + 1;\n"                                                                               \
    "    x[blockIdx.x] = v;\n}\n"

static void overlay_with_no_gain_says_so(void **state G_GNUC_UNUSED)
{
    g_autoptr(planned) file = form_planned(&(struct form){"any", CCL_MULTIPLEX_ANY},
                                           TWO_TILES "void run(float *x) { work<<<8, 64>>>(x); }\n");
    g_autofree char *found = outcome_for(file, file->draft->program->kernels->pdata[0]);

    assert_matches(found, "refused: *would save 256 bytes but add no resident warp*");
}

static void grids_keep_their_casts(void **state G_GNUC_UNUSED)
{
    g_autoptr(planned) file = form_planned(&(struct form){"pipeline", CCL_MULTIPLEX_PIPELINE}, TWO_TILES
                                           "void run(float *x, int n, float r)\n{\n"
                                           "    work<<<(unsigned char)n, 64>>>(x);\n"
                                           "    work<<<dim3((int)(r * 2), short(n)), 64>>>(x);\n}\n");

    assert_matches(planned_rewrite(file), "*<<<((unsigned char)n + 1) / 2, *(x, (unsigned char)n);*"
                                          "<<<dim3(((int)(r * 2) + 1) / 2, short(n)), *(x, (int)(r * 2));*");
}

int main(void)
{
    g_autoptr(GPtrArray) corpus = find_files(CCL_SOURCE_DIR "/corpus/multiplexing", ".cu");
    GArray *tests = tests_new();

    add_table(tests, forms, check_form);
    add_function(tests, our_own_tiles_are_overlaid);
    add_function(tests, overlay_with_no_gain_says_so);
    add_function(tests, grids_keep_their_casts);
    for (unsigned i = 0; i < corpus->len; i++)
        add_test(tests, strrchr(corpus->pdata[i], '/') + 1, corpus_is_rewritten_once, corpus->pdata[i]);
    return run_in_scratch_folders(tests);
}
