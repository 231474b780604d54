/* Private: the instruction set, as tables of forms. Each ops_*.c file holds one table with its handlers.
 * An instruction takes the first form that accounts for all its words, types and operands; with none, it
 * is unsupported. */
#ifndef CCL_VERIFIER_EMULATOR_FORMS_H
#define CCL_VERIFIER_EMULATOR_FORMS_H
#include "verifier/emulator/program.h"

enum type_class {
    UNTYPED = 1 << 0,
    PRED = 1 << 1,
    INT = 1 << 2, /* b, u and s, of 8 to 64 bits */
    F32 = 1 << 3,
    F64 = 1 << 4,
    HALF = 1 << 5,   /* f16, bf16 and their pairs */
    NARROW = 1 << 6, /* tf32 and pairs of 8-bit floats, which only conversions take */
    B128 = 1 << 7,
    FLOAT = F32 | F64 | HALF,
    DATA = INT | FLOAT
};

/* A set of modifier groups, for a form's "modifiers". */
#define WITH(group) (1u << MOD_##group)

/* The parser spells out an instruction's operands, one letter each, with any braces and "|" as written:
 *   r register   p predicate   i number or special register   m address of a symbol   a [address]   _ sink
 * A form lists the spellings it takes, separated by spaces, and may also use:
 *   d = r or _   s = r or i   q = p or i   P = p or _   D, S = as many d or s as the .vN modifier says */
struct form {
    const char *name; /* the opcode, then any words that must be present; internal ones start with # */
    unsigned types;
    const char *shapes;
    unsigned modifiers;
    handler *run;
    uint8_t variant;
    enum flow flow;
};

/* Each table ends with a NULL name. */
extern const struct form ccl_forms_integer[], ccl_forms_bits[], ccl_forms_compare[], ccl_forms_float[],
    ccl_forms_convert[], ccl_forms_memory[], ccl_forms_control[], ccl_forms_output[], ccl_forms_warp[],
    ccl_forms_barrier[], ccl_forms_copy[], ccl_forms_mbarrier[];

/* The handler of hints, which change no result. */
handler ccl_ignore;

/* An integer atomic or reduction: the value that replaces "old". */
uint64_t ccl_reduction_apply(enum operation operation, struct type type, uint64_t old, uint64_t operand);

/* Return the class of the type named "word", filling "out", or 0 if it names none. */
unsigned ccl_type_parse(const char *word, struct type *out);

/* Whether any form has the opcode of "mnemonic". */
bool ccl_form_exists(const char *mnemonic);

/* Fill in the handler, types and modifiers of "in", or return false. */
bool ccl_form_decode(const char *mnemonic, const char *shape, struct instruction *in);
#endif
