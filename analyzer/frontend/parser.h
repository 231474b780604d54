/* Running libclang on one input, over our prelude and a precompiled header. */
#ifndef CCL_FRONTEND_PARSER_H
#define CCL_FRONTEND_PARSER_H
#include <clang-c/Index.h>
#include "analyzer/frontend/frontend.h"
#include "analyzer/frontend/includes.h"

/* The files of include/, built into the program. */
extern const struct ccl_embedded_file ccl_embedded_files[];

struct ccl_parser;

struct ccl_parser *ccl_parser_new(const struct ccl_input *input);
void ccl_parser_free(struct ccl_parser *parser);

/* Parse the input with "suffix" appended. The caller disposes of the unit; NULL if libclang gave none. */
CXTranslationUnit ccl_parser_parse(struct ccl_parser *parser, const char *suffix);
/* After ccl_parser_parse: a unit without function bodies, which knows what the preprocessor skipped. */
CXTranslationUnit ccl_parser_skim(struct ccl_parser *parser);
#endif
