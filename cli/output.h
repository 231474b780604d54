/* Printing a report: JSON with "files", "kernels", "skipped" and "findings". */
#ifndef CCL_CLI_OUTPUT_H
#define CCL_CLI_OUTPUT_H
#include <stdio.h>
#include "cli/fix.h"
#include "cli/selection.h"

/* Sort the findings, add the "summary", and print in the chosen format.
 * Return the exit status that the report calls for. */
enum ccl_exit_status ccl_output_report(const struct ccl_options *options, json_t *report);

/* For --diff: as text, the diff alone on standard output. */
enum ccl_exit_status ccl_output_diff(const struct ccl_options *options, json_t *report,
                                     const struct ccl_fix_outcome *outcome);

/* summary.c */
void ccl_summary_add(json_t *report);
void ccl_summary_print(const json_t *report, bool has_colour);
/* The caller frees both. The counts are whole lines. */
char *ccl_summary_counts(const json_t *report);
char *ccl_summary_describe_stale(const json_t *entry);
/* Return whether the baseline has any stale entries. */
bool ccl_summary_print_stale(const json_t *report, FILE *stream, const char *prefix);

/* text.c */
enum ccl_style { CCL_PLAIN, CCL_BOLD, CCL_MARGIN, CCL_STYLE_NOTE, CCL_STYLE_WARNING, CCL_STYLE_ERROR };
/* Print formatted text with tabs expanded and other control characters made harmless. Return its width. */
int ccl_print(FILE *stream, enum ccl_style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void ccl_text_print_finding(const json_t *finding, bool has_colour);
#endif
