/* Private: state shared by the parts of the PTX parser. */
#ifndef CCL_VERIFIER_EMULATOR_PARSER_H
#define CCL_VERIFIER_EMULATOR_PARSER_H
#include "verifier/emulator/lexer.h"
#include "verifier/emulator/program.h"

enum symbol_kind {
    SYMBOL_REGISTER,
    SYMBOL_REGISTER_RANGE, /* %r<8>, entered as "%r<" */
    SYMBOL_ADDRESS,        /* a parameter or local variable */
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    SYMBOL_LABEL,
    SYMBOL_BRANCH_TABLE
};

struct symbol {
    enum symbol_kind kind;
    bool is_predicate;
    uint32_t value; /* a range's length, a label's instruction, or the index of a variable or function */
    struct operand operand;
    GPtrArray *labels; /* of a branch table */
};

struct label_use {
    char *name;
    uint32_t pc;
    unsigned depth; /* of the innermost open scope that may still define it */
};

struct parser {
    struct lexer lexer;
    struct ccl_ptx_module *module;
    GPtrArray *scopes;     /* of tables from name to struct symbol; the module's is first */
    GHashTable *constants; /* value to index */
    GHashTable *positions; /* the latest struct position at each file, line and column */
    GArray *label_uses;
    uint32_t n_shared_slots;
    struct function *function; /* being parsed, or NULL */
    const struct position *position;
};

/* parse_symbols.c */
void ccl_parser_open_scope(struct parser *parser);
void ccl_parser_close_scope(struct parser *parser); /* resolves the branches to its labels */
void ccl_parser_define(struct parser *parser, const char *name, struct symbol symbol);
void ccl_parser_define_register(struct parser *parser, const char *name, bool is_predicate);
const struct symbol *ccl_parser_find(struct parser *parser, const char *name);
void ccl_parser_use_label(struct parser *parser, const char *name); /* by the next instruction emitted */
struct operand ccl_parser_constant(struct parser *parser, uint64_t value);

/* Give the value of a register, special register, variable or function, and return its shape letter
 * (see forms.h); '\0' if the name is none of these. */
char ccl_parser_resolve(struct parser *parser, const char *name, struct operand *out);

/* Mark the current function as unsupported. */
void ccl_parser_lack(struct parser *parser, const char *what, const char *name);

/* parse_data.c */
bool ccl_parser_read_declaration(struct parser *parser); /* false if none starts here */
void ccl_parser_read_parameters(struct parser *parser);  /* a list in parentheses */
int64_t ccl_parser_read_offset(struct parser *parser);   /* "+ 8", or nothing */

/* parse_instruction.c */
void ccl_parser_read_statement(struct parser *parser); /* a label or an instruction */
void ccl_parser_end_function(struct parser *parser);
#endif
