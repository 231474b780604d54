#include "analyzer/frontend/includes.h"

enum { MAX_SCANNED_FILES = 2000, MAX_SEARCHED_FOLDERS = 2000 };

struct scan {
    const struct ccl_flags *flags;
    struct ccl_includes result;
    GHashTable *seen, *overlays;
};

struct file {
    const char *folder;
    int depth; /* of #if, not counting an include guard */
    int n_directives;
    char *guard;
};

static void scan_text(struct scan *scan, const char *path, const char *text, size_t n_bytes, int depth);

static bool has_any_prefix(const char *text, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes;
}

bool ccl_macro_configures_libraries(const char *name)
{
    static const char *const prefixes[] = {
        "__CUDA",     "CUDA_NO_",    "CUDA_API_", "_CG_",    "CUB_",   "THRUST_", "CCCL_",    "_CCCL",
        "LIBCUDACXX", "_LIBCUDACXX", "_GLIBCXX",  "__STDC_", "EIGEN_", "BOOST_",  "GL_GLEXT", NULL};

    return has_any_prefix(name, prefixes);
}

/* These declare only names of their own, so they do no harm where an #if would have left them out. */
static bool is_harmless(const char *header)
{
    static const char *const prefixes[] = {"cuda_fp", "cuda_bf", "cooperative_groups",
                                           "cublas",  "mma.h",   NULL};

    return has_any_prefix(header, prefixes);
}

static char *existing(const char *folder, const char *header)
{
    g_autofree char *path = g_canonicalize_filename(header, folder);

    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

static void scan_header(struct scan *scan, const char *folder, const char *header, int depth)
{
    GPtrArray *folders = scan->flags->include_folders;
    g_autofree char *path = folder ? existing(folder, header) : NULL;
    g_autofree char *text = NULL;
    size_t n_bytes;

    for (unsigned i = 0; !path && i < folders->len; i++)
        path = existing(folders->pdata[i], header);
    if ((!path && depth && !is_harmless(header)) || g_hash_table_size(scan->seen) >= MAX_SCANNED_FILES ||
        !g_hash_table_add(scan->seen, g_strdup(path ? path : header)))
        return;
    const GString *overlay = path && scan->overlays ? g_hash_table_lookup(scan->overlays, path) : NULL;

    if (overlay)
        scan_text(scan, path, overlay->str, overlay->len, depth);
    else if (!path)
        g_string_append_printf(scan->result.libraries, "#if __has_include(<%s>)\n#include <%s>\n#endif\n",
                               header, header);
    else if (g_file_get_contents(path, &text, &n_bytes, NULL))
        scan_text(scan, path, text, n_bytes, depth);
}

static void scan_directive(struct scan *scan, struct file *file, const char *text)
{
    size_t n_letters = strspn(text, "abcdefghijklmnopqrstuvwxyz");
    const char *rest = text + n_letters + strspn(text + n_letters, " \t");
    g_autofree char *name = g_strndup(text, n_letters);
    g_autofree char *word = g_strndup(rest, strcspn(rest, " \t\r\n"));

    if (strcmp(name, "ifndef") == 0 && file->n_directives == 0) {
        file->guard = g_steal_pointer(&word);
    } else if (g_str_has_prefix(name, "if")) {
        file->depth++;
    } else if (strcmp(name, "endif") == 0) {
        file->depth = MAX(file->depth - 1, 0);
    } else if (strcmp(name, "include") == 0 && (*rest == '"' || *rest == '<')) {
        g_autofree char *header = g_strndup(rest + 1, strcspn(rest + 1, "\">\r\n"));

        scan_header(scan, *rest == '"' ? file->folder : NULL, header, file->depth);
    } else if (strcmp(name, "define") == 0 && !file->depth && g_strcmp0(word, file->guard) != 0 &&
               ccl_macro_configures_libraries(word)) {
        g_string_append_printf(scan->result.libraries, "#define %.*s\n", (int)strcspn(rest, "\\/\r\n"), rest);
    }
    file->n_directives += strcmp(name, "pragma") != 0;
}

/* Close up "<< <" or ">> >" at "at", keeping the length. Return whether it was there. */
static bool close_up(char *at, char chevron)
{
    char *end = at;

    for (int i = 0; i < 3; i++, end++) {
        end += i ? strspn(end, " \t") : 0;
        if (*end != chevron)
            return false;
    }
    memset(at, ' ', end - at);
    memset(at, chevron, 3);
    return true;
}

/* As in "operator<< <T>". */
static bool is_operator_name(const char *text, const char *at)
{
    while (at > text && (at[-1] == ' ' || at[-1] == '<'))
        at--;
    return at - text >= 8 && strncmp(at - 8, "operator", 8) == 0;
}

static void mend_launches(struct scan *scan, const char *path, const char *text, size_t n_bytes)
{
    GString *copy = g_string_new_len(text, (gssize)n_bytes);

    for (char *at = copy->str; (at = strchr(at, '<')); at++) {
        if ((at[1] != '<' && at[1] != ' ') || is_operator_name(copy->str, at) || !close_up(at, '<'))
            continue;
        while (at[1] && at[1] != ';' && !close_up(at, '>'))
            at++;
    }
    if (memcmp(copy->str, text, n_bytes) != 0)
        g_hash_table_insert(scan->result.mended, g_strdup(path), copy);
    else
        g_string_free(copy, TRUE);
}

static void scan_text(struct scan *scan, const char *path, const char *text, size_t n_bytes, int depth)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct file file = {.folder = folder, .depth = depth};

    for (const char *line = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0); *line;
         line += strcspn(line, "\r\n")) {
        line += strspn(line, " \t\r\n");
        if (*line == '#')
            scan_directive(scan, &file, line + 1 + strspn(line + 1, " \t"));
        file.depth = MAX(file.depth, depth);
    }
    g_free(file.guard);
    mend_launches(scan, path, text, n_bytes);
}

static void free_string(gpointer string)
{
    g_string_free(string, TRUE);
}

static void copy_overlay(gpointer path, gpointer text, gpointer table)
{
    g_hash_table_insert(table, g_strdup(path),
                        g_string_new_len(((GString *)text)->str, (gssize)((GString *)text)->len));
}

struct ccl_includes ccl_includes_scan(const char *path, const char *text, size_t n_bytes,
                                      const struct ccl_flags *flags, GHashTable *overlays)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct scan scan = {
        flags,
        {g_string_new(""), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_string)},
        seen,
        overlays};

    if (overlays)
        g_hash_table_foreach(overlays, copy_overlay, scan.result.mended);
    g_hash_table_remove(scan.result.mended, path);
    g_hash_table_add(seen, g_strdup(path));
    for (unsigned i = 0; i < flags->forced_includes->len; i++)
        scan_header(&scan, "/", flags->forced_includes->pdata[i], 0);
    scan_text(&scan, path, text, n_bytes, 0);
    return scan.result;
}

void ccl_includes_clear(struct ccl_includes *includes)
{
    g_string_free(includes->libraries, TRUE);
    g_hash_table_unref(includes->mended);
}

static void queue_subfolders(GQueue *queue, const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name;
         listing && queue->length < MAX_SEARCHED_FOLDERS && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (!strchr(name, '.') && g_file_test(path, G_FILE_TEST_IS_DIR))
            g_queue_push_tail(queue, g_steal_pointer(&path));
    }
}

char *ccl_header_search(const char *root, const char *header)
{
    GQueue queue = G_QUEUE_INIT;
    char *found = NULL;

    g_queue_push_tail(&queue, g_strdup(root));
    for (GList *entry = queue.head; entry && !found; entry = entry->next) {
        g_autofree char *path = existing(entry->data, header);

        if (path)
            found = g_strdup(entry->data);
        else
            queue_subfolders(&queue, entry->data);
    }
    g_queue_clear_full(&queue, g_free);
    return found;
}
