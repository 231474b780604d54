/* A file's edit as SARIF's replacements. */
#include "cli/fix.h"
#include "cli/reports/reports.h"

/* The lines that one run of "-" and "+" in a diff covers, in both texts. Lines count from 0. */
struct change {
    unsigned begin[2], end[2];
};

enum { OLD, NEW };

/* The offsets of lines as diff counts them, and then of the end. */
struct version {
    GString *text;
    GArray *offsets;
};

static struct version version_of(const json_t *edit, const char *part)
{
    struct version version = {ccl_edit_part(edit, part), g_array_new(FALSE, FALSE, sizeof(unsigned))};

    for (unsigned at = 0; at <= version.text->len; at++)
        if (!at || at == version.text->len || version.text->str[at - 1] == '\n')
            g_array_append_val(version.offsets, at);
    return version;
}

static unsigned offset_of(const struct version *version, unsigned line)
{
    return g_array_index(version->offsets, unsigned, MIN(line, version->offsets->len - 1));
}

/* Lines and text are what viewers show. Only bytes can express other encodings, a byte order mark, or a last
 * line with no end. */
static json_t *replacement_of(const struct version versions[2], const struct change *change)
{
    unsigned begin = offset_of(&versions[OLD], change->begin[OLD]),
             end = offset_of(&versions[OLD], change->end[OLD]);
    const char *text = versions[NEW].text->str + offset_of(&versions[NEW], change->begin[NEW]);
    size_t n_bytes = versions[NEW].text->str + offset_of(&versions[NEW], change->end[NEW]) - text;

    if (g_utf8_validate_len(text, n_bytes, NULL) && !g_str_has_prefix(text, "\xef\xbb\xbf") &&
        (!end || versions[OLD].text->str[end - 1] == '\n'))
        return json_pack("{s{si si si si} s{ss%}}", "deletedRegion", "startLine", change->begin[OLD] + 1,
                         "startColumn", 1, "endLine", change->end[OLD] + 1, "endColumn", 1, "insertedContent",
                         "text", text, n_bytes);
    return json_pack("{s{si si} s{so}}", "deletedRegion", "byteOffset", begin, "byteLength", end - begin,
                     "insertedContent", "binary",
                     ccl_json_take_text(g_base64_encode((const guchar *)text, n_bytes)));
}

/* "@@ -LINE,COUNT +LINE,COUNT @@" */
static struct change start_hunk(const char *header)
{
    unsigned old = strtoul(strchr(header, '-') + 1, NULL, 10) - 1,
             new = strtoul(strchr(header, '+') + 1, NULL, 10) - 1;

    return (struct change){{old, new}, {old, new}};
}

static json_t *replacements_in(const GString *diff, const struct version versions[2])
{
    g_auto(GStrv) lines = g_strsplit(strstr(diff->str, "\n@@") + 1, "\n", -1);
    json_t *replacements = json_array();
    struct change change = {0};

    for (char **line = lines; *line; line++) {
        if (**line == '-' || **line == '+')
            change.end[**line == '+']++;
        if (**line && strchr("-+\\", **line))
            continue;
        if (memcmp(change.begin, change.end, sizeof change.begin) != 0)
            json_array_append_new(replacements, replacement_of(versions, &change));
        unsigned old = change.end[OLD] + 1, new = change.end[NEW] + 1;

        change = **line == '@' ? start_hunk(*line) : (struct change){{old, new}, {old, new}};
    }
    return replacements;
}

json_t *ccl_sarif_replacements(const json_t *edit)
{
    struct version versions[] = {version_of(edit, "before"), version_of(edit, "after")};
    g_autoptr(GString) diff = ccl_patch_describe("/file", versions[OLD].text, versions[NEW].text, NULL);
    json_t *replacements = diff && diff->len ? replacements_in(diff, versions) : NULL;

    for (int i = OLD; i <= NEW; i++) {
        g_string_free(versions[i].text, TRUE);
        g_array_unref(versions[i].offsets);
    }
    return replacements;
}
