/* Kernel templates that nothing in view instantiates. They are parsed again with plausible arguments. */
#ifndef CCL_FRONTEND_GUESSES_H
#define CCL_FRONTEND_GUESSES_H
#include "analyzer/frontend/lowering.h"
#include "analyzer/frontend/parser.h"

/* Add each to the program: as kernels that share a guess group, or as a skipped kernel. */
void ccl_guess_instantiations(struct ccl_lowering *lowering, struct ccl_parser *parser);
#endif
