/* Printing new statements in the user's indentation and style of braces. */
#ifndef CCL_TRANSFORMS_STEPS_CODE_H
#define CCL_TRANSFORMS_STEPS_CODE_H
#include "transforms/plan.h"

/* Lines that go in where "at" begins: the first is not indented, and the last has no line end. */
struct ccl_code {
    struct ccl_plan *plan;
    const char *text, *margin;
};

struct ccl_code ccl_code_new(struct ccl_plan *plan, struct ccl_span at);
void ccl_code_line(struct ccl_code *code, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* End the last line in an opening brace, and indent; and the reverse. */
void ccl_code_open(struct ccl_code *code);
void ccl_code_close(struct ccl_code *code);
void ccl_code_else(struct ccl_code *code);
void ccl_code_indent(struct ccl_code *code, int n_levels);
/* Continue the last line with text that was written at the indentation of "from". */
void ccl_code_append(struct ccl_code *code, const char *text, struct ccl_span from);

/* Put the lines in before, or after, the statement that the code was made for. */
void ccl_code_insert_before(struct ccl_code *code, struct ccl_span statement);
void ccl_code_insert_after(struct ccl_code *code, struct ccl_span statement);

/* Put the lines in place of a loop, and of any "#pragma unroll" above it. */
void ccl_code_replace_loop(struct ccl_code *code, struct ccl_span loop);

/* Lines for the top, or the bottom, of the kernel. */
struct ccl_code ccl_code_for_top(struct ccl_plan *plan);
void ccl_code_insert_at_top(struct ccl_code *code);
void ccl_code_insert_at_bottom(struct ccl_code *code);

/* One level of indentation. */
const char *ccl_code_unit(struct ccl_plan *plan);
#endif
