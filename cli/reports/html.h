/* What the parts of the HTML page share. */
#ifndef CCL_CLI_REPORTS_HTML_H
#define CCL_CLI_REPORTS_HTML_H
#include "cli/json.h"

struct ccl_page {
    GString *body, *symbols;
    json_t *drawings; /* what a drawing shows -> its number; equal requests share one */
    json_t *files;    /* shown path -> line number -> "accesses" and "findings" */
    json_t *numbers;  /* shown path -> its number in anchors */
};

/* Append markup. Every argument is escaped, so only the format can hold a tag. */
void ccl_html_add(GString *html, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Append a message, with what stands in backquotes as code. */
void ccl_html_add_prose(GString *html, const char *text);

/* html_drawing.c: the lanes of an access's example against its sectors, banks or addresses. */
void ccl_html_add_drawing(struct ccl_page *page, const json_t *access);

/* html_source.c */
void ccl_html_index_lines(struct ccl_page *page, const json_t *report);
void ccl_html_add_sources(struct ccl_page *page);
/* A link to a record's line. */
void ccl_html_add_link(struct ccl_page *page, const json_t *record);

/* html_style.c */
extern const char ccl_html_style[];
#endif
