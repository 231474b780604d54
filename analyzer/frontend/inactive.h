/* Kernels that the preprocessor left out, or left empty. Without a word about them, they would read as clean.
 */
#ifndef CCL_FRONTEND_INACTIVE_H
#define CCL_FRONTEND_INACTIVE_H
#include "analyzer/frontend/lowering.h"
#include "analyzer/frontend/parser.h"

/* Add a message for each inactive part of the main file that hides a kernel. */
void ccl_find_inactive_kernels(struct ccl_lowering *lowering, struct ccl_parser *parser);
#endif
