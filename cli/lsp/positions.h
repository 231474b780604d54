/* The protocol's positions, which count lines from 0 and characters in UTF-16 code units. */
#ifndef CCL_CLI_LSP_POSITIONS_H
#define CCL_CLI_LSP_POSITIONS_H
#include "analyzer/model/source.h"
#include "cli/json.h"

#define CCL_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A byte order mark is a character only "in_buffer": an editor that loads the file takes it off. */
json_t *ccl_range_of_span(struct ccl_span span, bool is_in_buffer);
json_t *ccl_range_of_bytes(const GString *buffer, size_t begin, size_t end);

/* A position past the end of its line, or of the text, stands for that end. */
size_t ccl_position_offset(const GString *buffer, const json_t *position);
bool ccl_position_is_valid(const json_t *position);
int ccl_position_compare(const json_t *a, const json_t *b);

/* Ranges that only touch count as overlapping, as a cursor at the end of a word is on it. */
bool ccl_range_overlaps(const json_t *a, const json_t *b);
bool ccl_range_contains(const json_t *outer, const json_t *inner);

/* One TextEdit that turns "before" into "after", and leaves their common beginning and end alone.
 * NULL if the new text is not UTF-8. */
json_t *ccl_text_edit_between(const GString *before, const GString *after);
#endif
