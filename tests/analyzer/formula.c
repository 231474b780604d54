#include "tests/analyzer/formula.h"

const char *const variable_names[N_VARIABLES] = {"bx", "by", "bz", "tx", "ty", "tz", "i", "j"};

enum operation {
    VARIABLE,
    ADD,
    SUBTRACT,
    SCALE,
    OFFSET,
    DIVIDE,
    REMAINDER,
    SHIFT,
    LOW_BITS,
    LEAST,
    GREATEST,
    SELECT,
    MASK,
    XOR,
    PRODUCT,
    LESS,
    AT_LEAST,
    BELOW,
    DIFFERS,
    DIVISIBLE,
    WITHIN,
    BOTH,
    EITHER,
    NOT,
};

/* "A" and "B" stand for numbers, "P" and "Q" for conditions, and "#" for the constant. */
static const char *const spellings[] = {
    [ADD] = "(A + B)",
    [SUBTRACT] = "(A - B)",
    [SCALE] = "A * #",
    [OFFSET] = "(A + #)",
    [DIVIDE] = "(A / #)",
    [REMAINDER] = "(A % #)",
    [SHIFT] = "(A >> #)",
    [LOW_BITS] = "(A & #)",
    [LEAST] = "min(A, B)",
    [GREATEST] = "max(A, B)",
    [SELECT] = "(P ? A : B)",
    [MASK] = "(A & #)",
    [XOR] = "(A ^ B)",
    [PRODUCT] = "(A % 16 * (B % 16))",
    [LESS] = "A < B + #",
    [AT_LEAST] = "A >= #",
    [BELOW] = "A < #",
    [DIFFERS] = "A != B",
    [DIVISIBLE] = "A % # == 0",
    [WITHIN] = "(unsigned)(A - 2) < #",
    [BOTH] = "(P && Q)",
    [EITHER] = "(P || Q)",
    [NOT] = "!(P)",
};

static const char operand_letters[] = "ABPQ";

struct formula {
    enum operation operation;
    int constant;
    const struct formula *operands[4]; /* in the order of operand_letters */
};

static int random_constant(struct formula_source *source, enum operation operation)
{
    GRand *random = source->random;

    switch (operation) {
    case VARIABLE:
        return g_rand_int_range(random, 0, 3) ? g_rand_int_range(random, 0, source->n_variables) : TX;
    case SCALE:
        return RANDOM_CHOICE(random, -2, 2, 3, 4, 8, 17, 32, 33);
    case DIVIDE:
    case REMAINDER:
    case DIVISIBLE:
        return RANDOM_CHOICE(random, 2, 3, 4, 5, 8, 16, 32);
    case SHIFT:
        return g_rand_int_range(random, 1, 6);
    case LOW_BITS:
        return RANDOM_CHOICE(random, 1, 3, 7, 31, ~3, ~31);
    case AT_LEAST:
        return g_rand_int_range(random, -2, 6);
    default:
        return g_rand_int_range(random, 1, 60);
    }
}

static const struct formula *random_node(struct formula_source *source, enum operation operation, int depth)
{
    struct formula *formula = g_new0(struct formula, 1);

    g_ptr_array_add(source->nodes, formula);
    formula->operation = operation;
    formula->constant = random_constant(source, operation);
    for (int i = 0; operation != VARIABLE && operand_letters[i]; i++)
        if (strchr(spellings[operation], operand_letters[i]))
            formula->operands[i] =
                (i < 2 ? formula_random_number : formula_random_condition)(source, depth - 1);
    return formula;
}

const struct formula *formula_random_number(struct formula_source *source, int depth)
{
    int any = g_rand_int_range(source->random, VARIABLE, (source->is_affine ? SELECT : PRODUCT) + 1);
    int operation = RANDOM_CHOICE(source->random, ADD, SCALE, any, any, any);

    return random_node(source, depth > 0 ? operation : VARIABLE, depth);
}

const struct formula *formula_random_condition(struct formula_source *source, int depth)
{
    return random_node(source, g_rand_int_range(source->random, LESS, (depth > 1 ? NOT : WITHIN) + 1), depth);
}

int formula_evaluate(const struct formula *formula, const int values[N_VARIABLES])
{
    if (!formula)
        return 0;
    int a = formula_evaluate(formula->operands[0], values),
        b = formula_evaluate(formula->operands[1], values);
    int p = formula_evaluate(formula->operands[2], values),
        q = formula_evaluate(formula->operands[3], values);
    int c = formula->constant;

    /* clang-format off */
    switch (formula->operation) {
    case VARIABLE:  return values[c];
    case ADD:       return a + b;
    case SUBTRACT:  return a - b;
    case SCALE:     return a * c;
    case OFFSET:    return a + c;
    case DIVIDE:    return a / c;
    case REMAINDER: return a % c;
    case SHIFT:     return a >> c;
    case LOW_BITS:
    case MASK:      return a & c;
    case LEAST:     return MIN(a, b);
    case GREATEST:  return MAX(a, b);
    case SELECT:    return p ? a : b;
    case XOR:       return a ^ b;
    case PRODUCT:   return a % 16 * (b % 16);
    case LESS:      return a < b + c;
    case AT_LEAST:  return a >= c;
    case BELOW:     return a < c;
    case DIFFERS:   return a != b;
    case DIVISIBLE: return a % c == 0;
    case WITHIN:    return (unsigned)(a - 2) < (unsigned)c;
    case BOTH:      return p && q;
    case EITHER:    return p || q;
    default:        return !p;
    }
    /* clang-format on */
}

void formula_print(const struct formula *formula, GString *out)
{
    if (formula->operation == VARIABLE) {
        g_string_append(out, variable_names[formula->constant]);
        return;
    }
    for (const char *c = spellings[formula->operation]; *c; c++) {
        const char *letter = strchr(operand_letters, *c);

        if (letter)
            formula_print(formula->operands[letter - operand_letters], out);
        else if (*c == '#')
            g_string_append_printf(out, "%d", formula->constant);
        else
            g_string_append_c(out, *c);
    }
}
