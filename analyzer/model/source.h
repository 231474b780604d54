/* Source files and ranges of bytes in them. */
#ifndef CCL_MODEL_SOURCE_H
#define CCL_MODEL_SOURCE_H
#include <stdbool.h>
#include "analyzer/model/arena.h"

struct ccl_source {
    const char *path;
    const char *text; /* as saved, with a NUL added */
    unsigned n_bytes;
    const unsigned *line_starts;
    unsigned n_lines;
    bool is_reported; /* it is the user's to change, so findings may point into it */
};

/* A file that is built into the program. A list of them ends in a NULL name. */
struct ccl_embedded_file {
    const char *name, *text;
};

struct ccl_span {
    const struct ccl_source *source; /* NULL for code that the compiler made up */
    unsigned begin, end;
    bool is_macro_use; /* the text names a macro, so it cannot be edited piecemeal */
};

/* Both count from 1. The column is in bytes, as compilers give it, without a byte order mark. */
struct ccl_position {
    unsigned line, column;
};

struct ccl_source *ccl_source_new(struct ccl_arena *arena, const char *path, const char *text,
                                  size_t n_bytes);
struct ccl_position ccl_source_position(const struct ccl_source *source, unsigned offset);

/* The range of a line, without its line end. */
struct ccl_span ccl_source_line(const struct ccl_source *source, unsigned line);

struct ccl_position ccl_span_position(struct ccl_span span);
bool ccl_span_contains(struct ccl_span outer, struct ccl_span inner);

/* A copy of the text; the caller frees it. */
char *ccl_span_text(struct ccl_span span);
#endif
