#include "analyzer/frontend/mending.h"

/* nvcc only warns of a __shared__ object with a constructor, such as cuda::barrier. Clang accepts one that is
 * extern, which the prelude's macro of the same length makes it. */
static bool mend_shared_object(GString *text, unsigned offset)
{
    const char *keyword = g_strrstr_len(text->str, offset, "__shared__");

    if (!keyword || memchr(keyword, ';', text->str + offset - keyword))
        return false;
    g_string_overwrite(text, keyword - text->str, "__ccl_sh__");
    return true;
}

/* nvcc lets inline PTX write "%laneid" for "%%laneid". */
static bool mend_register_names(GString *text, unsigned offset)
{
    const char *end = strstr(text->str + offset, ");");
    bool is_mended = false;

    for (char *c = text->str + MAX(offset, 3) - 2; end && c < end; c++)
        if (*c == '%' && c[-1] != '%' && g_ascii_isalpha(c[1])) {
            *c = '$';
            is_mended = true;
        }
    return is_mended;
}

/* nvcc needs no comma between the operands of inline PTX. */
static bool mend_operand_list(GString *text, unsigned offset)
{
    if (offset < 2 || !g_str_has_prefix(text->str + offset - 2, ") \""))
        return false;
    text->str[offset - 1] = ',';
    return true;
}

/* Older clangs take no "alignas" after __shared__, but do take C's "_Alignas", which a macro of the prelude
 * is. */
static bool mend_alignment(GString *text, unsigned offset)
{
    if (!g_str_has_prefix(text->str + offset, "alignas"))
        return false;
    g_string_overwrite(text, offset, "__ccl_a");
    return true;
}

static const struct remedy {
    const char *message;
    bool (*mend)(GString *text, unsigned offset);
} remedies[] = {
    {"initialization is not supported for __shared__", mend_shared_object},
    {"invalid % escape in inline assembly", mend_register_names},
    {"expected ')'", mend_operand_list},
    {"an attribute list cannot appear here", mend_alignment},
};

static bool mend(CXTranslationUnit unit, CXDiagnostic diagnostic, const struct remedy *remedy,
                 GHashTable *mended)
{
    CXFile file;
    unsigned offset;
    size_t n_bytes = 0;

    clang_getSpellingLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, &offset);
    const char *contents = file ? clang_getFileContents(unit, file, &n_bytes) : NULL;

    if (!contents || clang_Location_isInSystemHeader(clang_getDiagnosticLocation(diagnostic)))
        return false;
    CXString name = clang_getFileName(file);
    g_autofree char *path = g_canonicalize_filename(clang_getCString(name), NULL);

    clang_disposeString(name);
    if (!g_hash_table_contains(mended, path))
        g_hash_table_insert(mended, g_strdup(path), g_string_new_len(contents, (gssize)n_bytes));
    GString *text = g_hash_table_lookup(mended, path);

    return offset < text->len && remedy->mend(text, offset);
}

bool ccl_mend_errors(CXTranslationUnit unit, GHashTable *mended)
{
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(unit);
    bool is_mended = false;

    for (unsigned i = 0, n = clang_getNumDiagnosticsInSet(diagnostics); i < n; i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
        CXString message = clang_getDiagnosticSpelling(diagnostic);

        for (const struct remedy *remedy = remedies; remedy < remedies + G_N_ELEMENTS(remedies); remedy++)
            if (g_str_has_prefix(clang_getCString(message), remedy->message))
                is_mended |= mend(unit, diagnostic, remedy, mended);
        clang_disposeString(message);
    }
    return is_mended;
}
