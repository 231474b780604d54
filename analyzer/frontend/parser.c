#include "analyzer/frontend/parser.h"
#include "analyzer/frontend/mending.h"
#include "analyzer/frontend/header_cache.h"

/* Exists only in libclang's memory. */
#define VIRTUAL "/cuda-coalesce-lint"

struct ccl_parser {
    const struct ccl_input *input;
    CXIndex index;
    struct ccl_includes includes;
    GStringChunk *strings;
    GPtrArray *arguments; /* those that library headers depend on */
    GArray *files;        /* struct CXUnsavedFile */
    struct ccl_cache_entry cache;
};

/* Clang's wrapper includes the first two, which some toolkits lack. The last comes with the host compiler. */
static const char *const optional_headers[] = {"texture_fetch_functions.h", "curand_mtgp32_kernel.h", "omp.h",
                                               NULL};
static const char *const standalone_headers[] = {"cuda.h",
                                                 "cuda_runtime.h",
                                                 "cuda_runtime_api.h",
                                                 "vector_types.h",
                                                 "device_functions.h",
                                                 "device_launch_parameters.h",
                                                 "vector_functions.h",
                                                 "omp.h",
                                                 NULL};

static const char *G_GNUC_PRINTF(2, 3) keep(struct ccl_parser *parser, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(parser->strings, text);
}

static void add_file(GArray *files, const char *path, const char *text, size_t n_bytes)
{
    struct CXUnsavedFile file = {path, text, n_bytes};

    g_array_append_val(files, file);
}

static void add_all(GPtrArray *arguments, const char *const *words)
{
    while (*words)
        g_ptr_array_add(arguments, (gpointer)*words++);
}

#define ADD(arguments, ...) add_all(arguments, (const char *const[]){__VA_ARGS__, NULL})

static void add_virtual_files(struct ccl_parser *parser)
{
    for (const struct ccl_embedded_file *file = ccl_embedded_files; file->name; file++)
        add_file(parser->files, keep(parser, VIRTUAL "/%s", file->name), file->text, strlen(file->text));
    for (const char *const *name = parser->input->toolkit->include_folder ? optional_headers
                                                                          : standalone_headers;
         *name; name++)
        add_file(parser->files, keep(parser, VIRTUAL "/empty/%s", *name), "\n", 1);
}

/* Clang's own headers: the copy that was installed with this program, or else those that it was built with.
 */
static const char *resource_folder(struct ccl_parser *parser)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *copy =
        g_canonicalize_filename("../../lib/cuda-coalesce-lint/clang-" G_STRINGIFY(CCL_CLANG_MAJOR), program);

    return program && g_file_test(copy, G_FILE_TEST_IS_DIR) ? keep(parser, "%s", copy)
                                                            : CCL_CLANG_RESOURCE_FOLDER;
}

/* The device pass sees host code too. Only __CUDA_ARCH__ follows the target, as libclang may not know it. */
static void add_base_arguments(struct ccl_parser *parser)
{
    const struct ccl_input *input = parser->input;
    const char *toolkit = input->toolkit->include_folder;

    ADD(parser->arguments, "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_90", "-nocudainc",
        "-nocudalib", ("--cuda-path=" VIRTUAL), "-fgpu-rdc", "-resource-dir", resource_folder(parser),
        "-ferror-limit=0", "-Wno-everything", "-fno-spell-checking", "-fmodules-validate-system-headers",
        "-U__CUDA_ARCH__", keep(parser, "-D__CUDA_ARCH__=%d0", MAX(input->arch, 60)),
        keep(parser, "-std=gnu++%d", MAX(input->flags->standard, 17)), "-idirafter", (VIRTUAL "/empty"));
    for (unsigned i = 0; i < input->flags->system_folders->len; i++)
        ADD(parser->arguments, "-isystem", input->flags->system_folders->pdata[i]);
    if (toolkit && strcmp(toolkit, "/usr/include") != 0)
        ADD(parser->arguments, "-isystem", toolkit);
    if (toolkit)
        ADD(parser->arguments, "-isystem", keep(parser, "%s/cccl", toolkit));
}

/* The user's macros come after the toolkit's headers, which a name such as N would break. */
static void add_macros(struct ccl_parser *parser)
{
    GPtrArray *macros = parser->input->flags->macros;
    g_autoptr(GString) text = g_string_new("\n");

    for (unsigned i = 0; i < macros->len; i++) {
        const char *flag = macros->pdata[i], *name = flag + 2, *equals = strchrnul(name, '=');

        if (ccl_macro_configures_libraries(name))
            ADD(parser->arguments, flag);
        else if (flag[1] == 'U')
            g_string_append_printf(text, "#undef %s\n", name);
        else
            g_string_append_printf(text, "#define %.*s %s\n", (int)(equals - name), name,
                                   *equals ? equals + 1 : "1");
    }
    add_file(parser->files, VIRTUAL "/macros.cuh", g_string_chunk_insert(parser->strings, text->str),
             text->len);
}

struct ccl_parser *ccl_parser_new(const struct ccl_input *input)
{
    struct ccl_parser *parser = g_new0(struct ccl_parser, 1);

    parser->input = input;
    /* Excluding declarations of the precompiled header also makes instantiations children of the unit. */
    parser->index = clang_createIndex(1, 0);
    parser->includes =
        ccl_includes_scan(input->path, input->text, input->n_bytes, input->flags, input->overlays);
    parser->strings = g_string_chunk_new(1024);
    parser->arguments = g_ptr_array_new();
    parser->files = g_array_new(FALSE, FALSE, sizeof(struct CXUnsavedFile));
    parser->cache.lock = -1;
    add_virtual_files(parser);
    add_base_arguments(parser);
    add_macros(parser);
    return parser;
}

void ccl_parser_free(struct ccl_parser *parser)
{
    ccl_header_cache_close(&parser->cache);
    g_array_unref(parser->files);
    g_ptr_array_unref(parser->arguments);
    g_string_chunk_free(parser->strings);
    ccl_includes_clear(&parser->includes);
    clang_disposeIndex(parser->index);
    g_free(parser);
}

static const char *prelude_of(const struct ccl_parser *parser)
{
    return parser->input->toolkit->include_folder ? VIRTUAL "/toolkit.cuh" : VIRTUAL "/standalone.cuh";
}

static CXTranslationUnit parse(struct ccl_parser *parser, const char *path, GPtrArray *arguments,
                               GArray *files, unsigned options)
{
    CXTranslationUnit unit = NULL;

    clang_parseTranslationUnit2(parser->index, path, (const char *const *)arguments->pdata,
                                (int)arguments->len, (struct CXUnsavedFile *)files->data, files->len,
                                options | CXTranslationUnit_KeepGoing, &unit);
    return unit;
}

/* Library functions are modelled by name, so their bodies are left out. */
static bool precompile(const char *path, void *data)
{
    struct ccl_parser *parser = data;
    g_autoptr(GPtrArray) arguments = g_ptr_array_copy(parser->arguments, NULL, NULL);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct CXUnsavedFile));

    g_array_append_vals(files, parser->files->data, parser->files->len - 1); /* all but the user's macros */
    add_file(files, VIRTUAL "/libraries.cu", parser->includes.libraries->str,
             parser->includes.libraries->len);
    ADD(arguments, "-include", prelude_of(parser));
    CXTranslationUnit unit = parse(parser, VIRTUAL "/libraries.cu", arguments, files,
                                   CXTranslationUnit_Incomplete | CXTranslationUnit_ForSerialization |
                                       CXTranslationUnit_SkipFunctionBodies);
    bool is_saved = unit && clang_saveTranslationUnit(unit, path, 0) == CXSaveError_None;

    clang_disposeTranslationUnit(unit);
    return is_saved;
}

static void open_cache(struct ccl_parser *parser, bool is_stale)
{
    g_autofree char *version = ccl_frontend_version();
    g_autoptr(GString) key = g_string_new(version);

    for (unsigned i = 0; i < parser->arguments->len; i++)
        g_string_append_printf(key, "\n%s", (const char *)parser->arguments->pdata[i]);
    for (const struct ccl_embedded_file *file = ccl_embedded_files; file->name; file++)
        g_string_append(key, file->text);
    g_string_append(key, parser->includes.libraries->str);
    ccl_header_cache_close(&parser->cache);
    parser->cache = ccl_header_cache_open(key->str, is_stale, CCL_HEADER_CACHE_BYTES, precompile, parser);
}

static CXTranslationUnit parse_input(struct ccl_parser *parser, const char *suffix, unsigned options)
{
    const struct ccl_input *input = parser->input;
    const GString *mended = g_hash_table_lookup(parser->includes.mended, input->path);
    g_autoptr(GString) text = g_string_new_len(mended ? mended->str : input->text, (gssize)input->n_bytes);
    g_autoptr(GPtrArray) arguments = g_ptr_array_copy(parser->arguments, NULL, NULL);
    g_autoptr(GArray) files = g_array_copy(parser->files);
    GHashTableIter iterator;
    gpointer path, header;

    ADD(arguments, parser->cache.path ? "-include-pch" : "-include",
        parser->cache.path ? parser->cache.path : prelude_of(parser), "-include", (VIRTUAL "/macros.cuh"));
    for (unsigned i = 0; i < input->flags->include_folders->len; i++)
        ADD(arguments, "-I", input->flags->include_folders->pdata[i]);
    for (unsigned i = 0; i < input->flags->forced_includes->len; i++)
        ADD(arguments, "-include", input->flags->forced_includes->pdata[i]);
    for (g_hash_table_iter_init(&iterator, parser->includes.mended);
         g_hash_table_iter_next(&iterator, &path, &header);)
        if (header != mended)
            add_file(files, path, ((GString *)header)->str, ((GString *)header)->len);
    g_string_append(text, suffix);
    add_file(files, input->path, text->str, text->len);
    return parse(parser, input->path, arguments, files, options);
}

CXTranslationUnit ccl_parser_parse(struct ccl_parser *parser, const char *suffix)
{
    if (parser->input->uses_cache && !parser->cache.path)
        open_cache(parser, false);
    CXTranslationUnit unit = parse_input(parser, suffix, 0);

    if (!unit && parser->cache.path) { /* libclang refuses a precompiled header whose sources have changed */
        open_cache(parser, true);
        unit = parse_input(parser, suffix, 0);
    }
    if (unit && ccl_mend_errors(unit, parser->includes.mended)) {
        clang_disposeTranslationUnit(unit);
        unit = parse_input(parser, suffix, 0);
    }
    return unit;
}

CXTranslationUnit ccl_parser_skim(struct ccl_parser *parser)
{
    return parse_input(parser, "",
                       CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_SkipFunctionBodies);
}

char *ccl_frontend_version(void)
{
    CXString version = clang_getClangVersion();
    char *copy = g_strdup(clang_getCString(version));

    clang_disposeString(version);
    return copy;
}
