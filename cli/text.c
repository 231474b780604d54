/* A finding as people read it: the source line, a picture, the cause, and what to do. */
#include "cli/output.h"

enum { TAB_WIDTH = 4, WRAP_COLUMNS = 100 };

int ccl_print(FILE *stream, enum ccl_style style, const char *format, ...)
{
    static const char *const codes[] = {NULL, "1", "1;34", "1;36", "1;33", "1;31"};
    va_list arguments;
    int width = 0;

    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = g_utf8_make_valid(raw, -1);
    g_autoptr(GString) out = g_string_new("");

    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);

        for (int i = 0; i < (character == '\t' ? TAB_WIDTH : 1); i++) {
            g_string_append_unichar(out, character == '\t'              ? ' '
                                         : g_unichar_iscntrl(character) ? '?'
                                                                        : character);
            width += g_unichar_iswide(character) ? 2 : !g_unichar_iszerowidth(character);
        }
    }
    if (codes[style])
        fprintf(stream, "\033[%sm%s\033[0m", codes[style], out->str);
    else
        fputs(out->str, stream);
    return width;
}

struct layout {
    int margin;
    enum ccl_style bold, frame, accent;
};

static void print_margin(const struct layout *layout, const char *number)
{
    ccl_print(stdout, layout->frame, "%*s |", layout->margin, number);
}

static void print_excerpt(const struct layout *layout, const json_t *finding)
{
    const json_t *parts = json_object_get(finding, "excerpt");
    const char *label = ccl_json_string(finding, "label");
    g_autofree char *number = g_strdup_printf("%d", ccl_json_int(finding, "line"));

    if (!json_is_array(parts))
        return;
    print_margin(layout, number);
    int indent = ccl_print(stdout, CCL_PLAIN, " %s", json_string_value(json_array_get(parts, 0)));
    int width = ccl_print(stdout, CCL_PLAIN, "%s", json_string_value(json_array_get(parts, 1)));
    g_autofree char *underline = g_strnfill(MAX(width, 1) - 1, '~');

    ccl_print(stdout, CCL_PLAIN, "%s", json_string_value(json_array_get(parts, 2)));
    putchar('\n');
    print_margin(layout, "");
    ccl_print(stdout, layout->accent, "%*s^%s%s%s", indent, "", underline, label ? " " : "",
              label ? label : "");
    putchar('\n');
}

static void print_picture(const struct layout *layout, const char *picture)
{
    g_auto(GStrv) lines = g_strsplit(picture ? picture : "", "\n", -1);

    for (char **line = lines; *line; line++) {
        print_margin(layout, "");
        ccl_print(stdout, CCL_PLAIN, "  %s", *line);
        putchar('\n');
    }
}

static void print_note(const struct layout *layout, const char *kind, const char *text)
{
    if (!text)
        return;
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int indent = ccl_print(stdout, layout->frame, "%*s =", layout->margin, "");

    indent += ccl_print(stdout, layout->bold, " %s:", kind);
    for (int i = 0, column = indent; words[i]; i++) {
        if (column > indent && column + 1 + (int)strlen(words[i]) > WRAP_COLUMNS)
            printf("\n%*s", column = indent, "");
        column += ccl_print(stdout, CCL_PLAIN, " %s", words[i]);
    }
    putchar('\n');
}

void ccl_text_print_finding(const json_t *finding, bool has_colour)
{
    struct layout layout = {.margin = snprintf(NULL, 0, " %3d", ccl_json_int(finding, "line"))};
    const json_t *notes = json_object_get(finding, "notes");

    if (has_colour)
        layout = (struct layout){layout.margin, CCL_BOLD, CCL_MARGIN,
                                 CCL_STYLE_NOTE + ccl_finding_severity(finding)};
    ccl_print(stdout, layout.bold, "%s:%d:%d: ", ccl_json_string(finding, "file"),
              ccl_json_int(finding, "line"), ccl_json_int(finding, "column"));
    ccl_print(stdout, layout.accent, "%s: ", ccl_json_string(finding, "severity"));
    ccl_print(stdout, layout.bold, "%s", ccl_json_string(finding, "summary"));
    printf(" [%s]\n", ccl_json_string(finding, "rule"));
    print_excerpt(&layout, finding);
    print_picture(&layout, ccl_json_string(finding, "picture"));
    print_note(&layout, "cause", ccl_json_string(finding, "cause"));
    print_note(&layout, "assuming", ccl_json_string(finding, "assumption"));
    for (size_t i = 0; i < json_array_size(notes); i++)
        print_note(&layout, "note", json_string_value(json_array_get(notes, i)));
    print_note(&layout, "help", ccl_json_string(finding, "help"));
    putchar('\n');
}
