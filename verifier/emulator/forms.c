#include "verifier/emulator/forms.h"

#include <string.h>

static const struct form *const tables[] = {ccl_forms_memory,  ccl_forms_integer, ccl_forms_bits,
                                            ccl_forms_compare, ccl_forms_float,   ccl_forms_convert,
                                            ccl_forms_control, ccl_forms_output,  ccl_forms_warp,
                                            ccl_forms_barrier, ccl_forms_copy,    ccl_forms_mbarrier};

static const struct {
    const char *word;
    unsigned class;
    struct type type;
} types[] = {
    {"pred", PRED, {1, false, FORMAT_NONE, false}},     {"b128", B128, {128, false, FORMAT_NONE, false}},
    {"f32", F32, {32, false, FORMAT_F32, false}},       {"f64", F64, {64, false, FORMAT_F64, false}},
    {"f16", HALF, {16, false, FORMAT_F16, false}},      {"f16x2", HALF, {32, false, FORMAT_F16, true}},
    {"bf16", HALF, {16, false, FORMAT_BF16, false}},    {"bf16x2", HALF, {32, false, FORMAT_BF16, true}},
    {"tf32", NARROW, {32, false, FORMAT_TF32, false}},  {"e4m3x2", NARROW, {16, false, FORMAT_E4M3, true}},
    {"e5m2x2", NARROW, {16, false, FORMAT_E5M2, true}},
};

/* A word may belong to several groups; the first that a form allows is taken. */
static const struct modifier {
    const char *words; /* separated by spaces */
    enum modifier_group group;
    uint8_t value;
} modifiers[] = {
    {"rn approx full noftz", MOD_NEAREST, 1},
    {"rz", MOD_ROUNDING, ROUND_ZERO},
    {"rm", MOD_ROUNDING, ROUND_DOWN},
    {"rp", MOD_ROUNDING, ROUND_UP},
    {"rni", MOD_INTEGRAL, ROUND_NEAREST},
    {"rzi", MOD_INTEGRAL, ROUND_ZERO},
    {"rmi", MOD_INTEGRAL, ROUND_DOWN},
    {"rpi", MOD_INTEGRAL, ROUND_UP},
    {"ftz", MOD_FTZ, 1},
    {"sat", MOD_CLAMP, CLAMP_SATURATE},
    {"relu", MOD_CLAMP, CLAMP_RELU},
    {"satfinite", MOD_FINITE, 1},
    {"NaN", MOD_NAN, 1},
    {"eq", MOD_COMPARE, EQUAL},
    {"ne", MOD_COMPARE, LESS | GREATER},
    {"lt lo", MOD_COMPARE, LESS},
    {"le ls", MOD_COMPARE, LESS | EQUAL},
    {"gt hi", MOD_COMPARE, GREATER},
    {"ge hs", MOD_COMPARE, GREATER | EQUAL},
    {"equ", MOD_COMPARE, UNORDERED | EQUAL},
    {"neu", MOD_COMPARE, UNORDERED | LESS | GREATER},
    {"ltu", MOD_COMPARE, UNORDERED | LESS},
    {"leu", MOD_COMPARE, UNORDERED | LESS | EQUAL},
    {"gtu", MOD_COMPARE, UNORDERED | GREATER},
    {"geu", MOD_COMPARE, UNORDERED | GREATER | EQUAL},
    {"num", MOD_COMPARE, LESS | EQUAL | GREATER},
    {"nan", MOD_COMPARE, UNORDERED},
    {"and", MOD_OPERATION, OP_AND},
    {"or", MOD_OPERATION, OP_OR},
    {"xor", MOD_OPERATION, OP_XOR},
    {"add", MOD_OPERATION, OP_ADD},
    {"min", MOD_OPERATION, OP_MIN},
    {"max", MOD_OPERATION, OP_MAX},
    {"inc", MOD_OPERATION, OP_INC},
    {"dec", MOD_OPERATION, OP_DEC},
    {"exch", MOD_OPERATION, OP_EXCH},
    {"cas", MOD_OPERATION, OP_CAS},
    {"popc", MOD_OPERATION, OP_POPC},
    {"global", MOD_SPACE, SPACE_GLOBAL},
    {"shared shared::cta shared::cluster", MOD_SPACE, SPACE_SHARED},
    {"const", MOD_SPACE, SPACE_CONSTANT},
    {"local", MOD_SPACE, SPACE_LOCAL},
    {"param param::entry param::func", MOD_SPACE, SPACE_PARAMETER},
    {"weak", MOD_ORDER, ORDER_WEAK},
    {"volatile", MOD_ORDER, ORDER_VOLATILE},
    {"relaxed", MOD_ORDER, ORDER_RELAXED},
    {"acquire", MOD_ORDER, ORDER_ACQUIRE},
    {"release acq_rel sc", MOD_ORDER, ORDER_RELEASE},
    {"cta cluster gpu gl sys", MOD_SCOPE, 1},
    {"nc ca cg cs lu cv wb wt L1 L2 L2::64B L2::128B L2::256B L2::cache_hint", MOD_CACHE, 1},
    {"L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate", MOD_CACHE, 1},
    {"L2::evict_normal L2::evict_unchanged L2::evict_first L2::evict_last", MOD_CACHE, 1},
    {"v2", MOD_VECTOR, 2},
    {"v4", MOD_VECTOR, 4},
    {"v8", MOD_VECTOR, 8},
    {"aligned", MOD_ALIGNED, 1},
    {"uni", MOD_UNIFORM, 1},
};

unsigned ccl_type_parse(const char *word, struct type *out)
{
    static const char *const widths[] = {"8", "16", "32", "64"};

    for (size_t i = 0; *word && strchr("bus", *word) && i < G_N_ELEMENTS(widths); i++)
        if (strcmp(word + 1, widths[i]) == 0) {
            *out = (struct type){.bits = 8 << i, .is_signed = *word == 's'};
            return INT;
        }
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (strcmp(word, types[i].word) == 0) {
            *out = types[i].type;
            return types[i].class;
        }
    return 0;
}

static bool lists_word(const char *list, char separator, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = list; length > 0 && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == separator) && (at[length] == separator || at[length] == '\0'))
            return true;
    return false;
}

static bool apply_modifier(const struct form *form, const char *word, struct instruction *in)
{
    for (const struct modifier *modifier = modifiers; modifier < modifiers + G_N_ELEMENTS(modifiers);
         modifier++)
        if (form->modifiers >> modifier->group & 1 && lists_word(modifier->words, ' ', word)) {
            in->modifiers[modifier->group] = modifier->value;
            return true;
        }
    return false;
}

static bool apply_words(const struct form *form, char **words, struct instruction *in)
{
    unsigned classes = 0, n_missing = 0;

    for (const char *dot = form->name; (dot = strchr(dot + 1, '.'));)
        n_missing++;
    for (char **word = words + 1; *word; word++) {
        unsigned class = ccl_type_parse(*word, &in->source_type);
        if (class && !classes)
            in->type = in->source_type;
        classes |= class;
        if (!class && lists_word(form->name, '.', *word))
            n_missing--;
        else if (!class && !apply_modifier(form, *word, in))
            return false;
    }
    in->n_elements = MAX(in->modifiers[MOD_VECTOR], 1);
    return n_missing == 0 && ((classes ? classes : UNTYPED) & ~form->types) == 0;
}

static bool letter_fits(char wanted, char letter)
{
    const char *choices = wanted == 'd'   ? "r_"
                          : wanted == 's' ? "ri"
                          : wanted == 'q' ? "pi"
                          : wanted == 'P' ? "p_"
                                          : "";

    return letter && (letter == wanted || strchr(choices, letter));
}

/* Return what follows a vector of "n_elements" in "shape", or NULL if there is no such vector. */
static const char *skip_vector(const char *shape, char wanted, unsigned n_elements)
{
    if (*shape != '{')
        return n_elements == 1 && letter_fits(wanted, *shape) ? shape + 1 : NULL;
    for (unsigned i = 1; i <= n_elements; i++)
        if (!letter_fits(wanted, shape[i]))
            return NULL;
    return shape[n_elements + 1] == '}' ? shape + n_elements + 2 : NULL;
}

static bool shape_fits(const char *patterns, const char *shape, unsigned n_elements)
{
    const char *rest = shape;

    for (const char *wanted = patterns;; wanted++)
        if (*wanted == ' ' || *wanted == '\0') {
            if ((rest && !*rest) || !*wanted)
                return rest && !*rest;
            rest = shape;
        } else if (rest && (*wanted == 'D' || *wanted == 'S'))
            rest = skip_vector(rest, g_ascii_tolower(*wanted), n_elements);
        else if (rest)
            rest = letter_fits(*wanted, *rest) ? rest + 1 : NULL;
}

static bool same_opcode(const char *a, const char *b)
{
    size_t length = *a == *b ? strcspn(a, ".") : 0;

    return length > 0 && strncmp(a, b, length) == 0 && (b[length] == '.' || b[length] == '\0');
}

bool ccl_form_exists(const char *mnemonic)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const struct form *form = tables[i]; form->name; form++)
            if (same_opcode(form->name, mnemonic))
                return true;
    return false;
}

/* The first operand is the result, and may be a vector or two with a bar between. */
static unsigned count_results(const struct form *form, const char *shape)
{
    if (!*form->shapes || !strchr("dDP{", *form->shapes))
        return 0;
    return *shape == '{' ? strcspn(shape + 1, "}") : shape[1] == '|' ? 2 : 1;
}

static bool try_form(const struct form *form, char **words, const char *shape, struct instruction *out)
{
    struct instruction in = *out;

    if (!apply_words(form, words, &in) || !shape_fits(form->shapes, shape, in.n_elements))
        return false;
    in.form = form;
    in.run = form->run;
    in.n_results = count_results(form, shape);
    in.is_read_only = g_strv_contains((const char *const *)words, "nc");
    in.variant = form->variant;
    in.flow = form->flow;
    in.has_address = strchr(shape, 'a') != NULL;
    *out = in;
    return true;
}

bool ccl_form_decode(const char *mnemonic, const char *shape, struct instruction *in)
{
    g_auto(GStrv) words = g_strsplit(mnemonic, ".", -1);

    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const struct form *form = tables[i]; form->name; form++)
            if (same_opcode(form->name, mnemonic) && try_form(form, words, shape, in))
                return true;
    return false;
}
