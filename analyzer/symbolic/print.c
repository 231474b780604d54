/* Symbolic values in C-like notation, for messages and dumps. */
#include <inttypes.h>
#include "analyzer/symbolic/value.h"

/* A shared part is printed at each use, so the depth is cut to keep the text short. */
enum { MAX_PRINTED_DEPTH = 10, MAX_PRINTED_BYTES = 2000 };

/* "@" is the next operand, in parentheses unless it is simple; "#" is the next operand as it is. */
static const char *const notations[] = {
    [CCL_VALUE_DATA] = "load(#)",        [CCL_VALUE_OPAQUE] = "unknown(#)",
    [CCL_VALUE_PRODUCT] = "@ * @",       [CCL_VALUE_MUL] = "@ * @",
    [CCL_VALUE_FLOOR_DIV] = "@ / @",     [CCL_VALUE_FLOOR_MOD] = "@ % @",
    [CCL_VALUE_DIV] = "@ / @",           [CCL_VALUE_MOD] = "@ % @",
    [CCL_VALUE_POWER_OF_TWO] = "1 << @", [CCL_VALUE_SHIFT_RIGHT] = "@ >> @",
    [CCL_VALUE_BIT_AND] = "@ & @",       [CCL_VALUE_BIT_OR] = "@ | @",
    [CCL_VALUE_BIT_XOR] = "@ ^ @",       [CCL_VALUE_IS_NEGATIVE] = "# < 0",
    [CCL_VALUE_IS_ZERO] = "# == 0",      [CCL_VALUE_BOTH] = "@ && @",
    [CCL_VALUE_SELECT] = "@ ? @ : @",    [CCL_VALUE_MIX] = "#, #",
    [CCL_VALUE_TO_REAL] = "real(#)",     [CCL_VALUE_TO_INT] = "int(#)",
    [CCL_VALUE_TO_SINGLE] = "float(#)",  [CCL_VALUE_REAL_ADD] = "fadd(#, #)",
    [CCL_VALUE_REAL_MUL] = "fmul(#, #)", [CCL_VALUE_REAL_DIV] = "fdiv(#, #)",
    [CCL_VALUE_REAL_FLOOR] = "floor(#)", [CCL_VALUE_REAL_LESS] = "fless(#, #)",
};

struct printer {
    GString *out;
    size_t end_bytes;
};

static void print(const struct printer *printer, ccl_value value, int depth);

static void print_operand(const struct printer *printer, ccl_value value, int depth)
{
    bool is_simple = value->op == CCL_VALUE_SUM ? ccl_value_is_number(value) : value->op <= CCL_VALUE_PRODUCT;

    g_string_append(printer->out, is_simple ? "" : "(");
    print(printer, value, depth);
    g_string_append(printer->out, is_simple ? "" : ")");
}

static void print_sum(const struct printer *printer, ccl_value sum, int depth)
{
    for (unsigned i = 0; i < sum->n_terms; i++) {
        int64_t coefficient = sum->terms[i].coefficient;

        g_string_append(printer->out, coefficient < 0 ? (i ? " - " : "-") : i ? " + " : "");
        print_operand(printer, sum->terms[i].factor, depth);
        if (coefficient != 1 && coefficient != -1)
            g_string_append_printf(printer->out, " * %" PRIu64,
                                   coefficient < 0 ? -(uint64_t)coefficient : (uint64_t)coefficient);
    }
    if (!sum->n_terms)
        g_string_append_printf(printer->out, "%" PRId64, sum->constant);
    else if (sum->constant)
        g_string_append_printf(printer->out, " %c %" PRIu64, sum->constant < 0 ? '-' : '+',
                               sum->constant < 0 ? -(uint64_t)sum->constant : (uint64_t)sum->constant);
}

static void print(const struct printer *printer, ccl_value value, int depth)
{
    const ccl_value *operand = value->operands;

    if (depth > MAX_PRINTED_DEPTH || printer->out->len > printer->end_bytes)
        g_string_append(printer->out, "...");
    else if (value->op == CCL_VALUE_SUM)
        print_sum(printer, value, depth + 1);
    else if (!*operand)
        g_string_append(printer->out, value->name);
    else
        for (const char *c = ccl_value_is_wrap(value) ? "unsigned(#)" : notations[value->op]; *c; c++) {
            if (*c == '@' || *c == '#')
                (*c == '@' ? print_operand : print)(printer, *operand++, depth + 1);
            else
                g_string_append_c(printer->out, *c);
        }
}

void ccl_value_print(ccl_value value, GString *out)
{
    print(&(struct printer){out, out->len + MAX_PRINTED_BYTES}, value, 0);
}
