/* Labels, instructions and their operands. */
#include "verifier/emulator/forms.h"
#include "verifier/emulator/parser.h"

#include <string.h>

/* An instruction being read. */
struct statement {
    struct instruction in;
    const char *mnemonic;
    GArray *operands;
    GString *shape;
};

static void add_operand(struct statement *statement, char letter, struct operand operand)
{
    g_array_append_val(statement->operands, operand);
    g_string_append_c(statement->shape, letter);
}

/* Decode "mnemonic" with the statement's operands and append it to the code. */
static void emit(struct parser *parser, const struct statement *statement, const char *mnemonic)
{
    struct instruction in = statement->in;

    if (!ccl_form_decode(mnemonic, statement->shape->str, &in))
        ccl_parser_lack(parser, "the instruction", mnemonic);
    in.position = parser->position;
    in.n_operands = statement->operands->len;
    in.operands = g_new0(struct operand, MAX(in.n_operands, MIN_OPERANDS));
    for (uint32_t i = 0; i < in.n_operands; i++)
        in.operands[i] = g_array_index(statement->operands, struct operand, i);
    g_ptr_array_add(parser->module->owned, in.operands);
    g_array_append_val(parser->module->code, in);
}

static char resolve(struct parser *parser, const char *name, struct operand *out)
{
    char letter = ccl_parser_resolve(parser, name, out);

    if (!letter && !parser->function->unsupported)
        ccl_lexer_fail(&parser->lexer, "'%s' is not declared", name);
    return letter ? letter : '?';
}

static char read_value(struct parser *parser, const char *mnemonic, struct operand *out)
{
    struct lexer *lexer = &parser->lexer;

    if (lexer->kind == TOKEN_NUMBER || ccl_lexer_at(lexer, "-")) {
        unsigned float_bits = g_str_has_suffix(mnemonic, ".f32")   ? 32
                              : g_str_has_suffix(mnemonic, ".f64") ? 64
                                                                   : 0;
        *out = ccl_parser_constant(parser, ccl_number_bits(ccl_lexer_take_number(lexer), float_bits));
        return 'i';
    }
    bool negated = ccl_lexer_accept(lexer, "!");
    g_autofree char *name = ccl_lexer_take_name(lexer);
    char letter = resolve(parser, name, out);
    out->negated = negated;
    return letter;
}

/* A value or, in brackets, an address. */
static void read_scalar(struct parser *parser, struct statement *statement)
{
    struct lexer *lexer = &parser->lexer;
    bool is_address = ccl_lexer_accept(lexer, "[");
    struct operand operand;
    char letter = read_value(parser, statement->mnemonic, &operand);

    if (is_address || letter == 'm')
        operand.offset = (int64_t)((uint64_t)operand.offset + (uint64_t)ccl_parser_read_offset(parser));
    if (is_address && ccl_lexer_at(lexer, ",")) { /* coordinates in a texture or tensor */
        ccl_parser_lack(parser, "the instruction", statement->mnemonic);
        ccl_lexer_skip_past(lexer, "]");
    } else if (is_address)
        ccl_lexer_expect(lexer, "]");
    add_operand(statement, is_address ? 'a' : letter, operand);
}

static void read_operand(struct parser *parser, struct statement *statement)
{
    struct lexer *lexer = &parser->lexer;
    bool is_vector = ccl_lexer_accept(lexer, "{");

    if (is_vector)
        g_string_append_c(statement->shape, '{');
    do
        read_scalar(parser, statement);
    while (is_vector && ccl_lexer_accept(lexer, ","));
    if (is_vector) {
        ccl_lexer_expect(lexer, "}");
        g_string_append_c(statement->shape, '}');
    }
    if (ccl_lexer_accept(lexer, "|")) {
        g_string_append_c(statement->shape, '|');
        read_scalar(parser, statement);
    }
}

static void read_plain(struct parser *parser, struct statement *statement)
{
    if (!ccl_lexer_at(&parser->lexer, ";"))
        do
            read_operand(parser, statement);
        while (ccl_lexer_accept(&parser->lexer, ","));
    emit(parser, statement, statement->mnemonic);
}

static void read_branch(struct parser *parser, struct statement *statement)
{
    g_autofree char *label = ccl_lexer_take_name(&parser->lexer);

    ccl_parser_use_label(parser, label);
    emit(parser, statement, statement->mnemonic);
}

/* An indexed branch becomes one "case" per label; "variant" is too small for the index, so it is an operand.
 */
static void read_indexed_branch(struct parser *parser, struct statement *statement)
{
    read_scalar(parser, statement);
    ccl_lexer_expect(&parser->lexer, ",");
    g_autofree char *name = ccl_lexer_take_name(&parser->lexer);
    const struct symbol *table = ccl_parser_find(parser, name);

    if (!table || table->kind != SYMBOL_BRANCH_TABLE) {
        ccl_lexer_fail(&parser->lexer, "'%s' is not a list of branch targets", name);
        return;
    }
    add_operand(statement, 'i', (struct operand){0});
    for (unsigned i = 0; i < table->labels->len; i++) {
        g_array_index(statement->operands, struct operand, 1) = ccl_parser_constant(parser, i);
        ccl_parser_use_label(parser, table->labels->pdata[i]);
        emit(parser, statement, i + 1 < table->labels->len ? "#case" : "#default");
    }
}

/* Each becomes an operand whose offset is its place in the caller's frame and whose index is its size. */
static void read_call_slots(struct parser *parser, struct statement *statement)
{
    struct lexer *lexer = &parser->lexer;

    if (!ccl_lexer_at(lexer, ")"))
        do {
            const struct symbol *slot = ccl_parser_find(parser, lexer->text->str);
            if (slot && slot->kind == SYMBOL_ADDRESS && slot->operand.bank == BANK_SPECIAL) {
                struct operand operand = {.index = slot->value, .offset = slot->operand.offset};
                g_array_append_val(statement->operands, operand);
            } else
                ccl_parser_lack(parser, "a call that passes", lexer->text->str);
            ccl_lexer_advance(lexer);
        } while (ccl_lexer_accept(lexer, ","));
    ccl_lexer_expect(lexer, ")");
}

/* Make the callee operand 0, and return the internal instruction that performs the call. */
static const char *read_callee(struct parser *parser, struct statement *statement)
{
    g_autofree char *name = ccl_lexer_take_name(&parser->lexer);
    const struct symbol *symbol = ccl_parser_find(parser, name);
    bool is_builtin = strcmp(name, "vprintf") == 0 || strcmp(name, "__assertfail") == 0;
    struct operand callee = symbol ? symbol->operand : (struct operand){0};

    if (!symbol || symbol->kind != SYMBOL_FUNCTION) {
        resolve(parser, name, &callee);
        parser->function->calls_indirectly = true;
    } else if (!is_builtin)
        g_ptr_array_add(parser->function->callees, parser->module->functions->pdata[symbol->value]);
    g_array_prepend_val(statement->operands, callee);
    return !is_builtin ? "#call" : name[0] == 'v' ? "#printf" : "#assert";
}

static void read_call(struct parser *parser, struct statement *statement)
{
    struct lexer *lexer = &parser->lexer;

    if (ccl_lexer_accept(lexer, "(")) {
        read_call_slots(parser, statement);
        ccl_lexer_expect(lexer, ",");
    }
    const char *mnemonic = read_callee(parser, statement);
    while (ccl_lexer_accept(lexer, ","))
        if (ccl_lexer_accept(lexer, "("))
            read_call_slots(parser, statement);
        else
            g_free(ccl_lexer_take_name(lexer)); /* a prototype or a list of targets */
    emit(parser, statement, mnemonic);
}

/* A device function returns by branching to its last instruction, where its lanes meet. */
static void read_return(struct parser *parser, struct statement *statement)
{
    if (!parser->function->is_kernel)
        ccl_parser_use_label(parser, "#end");
    emit(parser, statement, parser->function->is_kernel ? "exit" : "bra");
}

static bool has_opcode(const char *mnemonic, const char *opcode)
{
    return g_str_has_prefix(mnemonic, opcode) && strcspn(mnemonic, ".") == strlen(opcode);
}

static void read_instruction(struct parser *parser, struct instruction guarded, const char *mnemonic)
{
    g_autoptr(GArray) operands = g_array_new(false, false, sizeof(struct operand));
    g_autoptr(GString) shape = g_string_new(NULL);
    struct statement statement = {guarded, mnemonic, operands, shape};

    if (has_opcode(mnemonic, "bra"))
        read_branch(parser, &statement);
    else if (has_opcode(mnemonic, "brx"))
        read_indexed_branch(parser, &statement);
    else if (has_opcode(mnemonic, "call"))
        read_call(parser, &statement);
    else if (has_opcode(mnemonic, "ret"))
        read_return(parser, &statement);
    else if (ccl_form_exists(mnemonic))
        read_plain(parser, &statement);
    else {
        ccl_parser_lack(parser, "the instruction", mnemonic);
        ccl_lexer_skip_past(&parser->lexer, ";");
        return;
    }
    ccl_lexer_expect(&parser->lexer, ";");
}

static void read_label(struct parser *parser, const char *name)
{
    struct lexer *lexer = &parser->lexer;
    struct symbol symbol = {.kind = SYMBOL_LABEL, .value = parser->module->code->len};

    if (ccl_lexer_accept(lexer, ".callprototype") || ccl_lexer_accept(lexer, ".calltargets"))
        ccl_lexer_skip_past(lexer, ";");
    else if (ccl_lexer_accept(lexer, ".branchtargets")) {
        symbol =
            (struct symbol){.kind = SYMBOL_BRANCH_TABLE, .labels = g_ptr_array_new_with_free_func(g_free)};
        do
            g_ptr_array_add(symbol.labels, ccl_lexer_take_name(lexer));
        while (ccl_lexer_accept(lexer, ","));
        ccl_lexer_expect(lexer, ";");
    }
    ccl_parser_define(parser, name, symbol);
}

void ccl_parser_read_statement(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct instruction in = {.is_guarded = ccl_lexer_accept(lexer, "@")};

    if (in.is_guarded && read_value(parser, "", &in.guard) != 'p' && !parser->function->unsupported)
        ccl_lexer_fail(lexer, "a guard is not a predicate");
    if (lexer->kind != TOKEN_NAME)
        ccl_lexer_fail_expecting(lexer, "an instruction");
    g_autofree char *name = ccl_lexer_take_name(lexer);
    if (!in.is_guarded && ccl_lexer_accept(lexer, ":"))
        read_label(parser, name);
    else
        read_instruction(parser, in, name);
}

void ccl_parser_end_function(struct parser *parser)
{
    g_autoptr(GArray) operands = g_array_new(false, false, sizeof(struct operand));
    g_autoptr(GString) shape = g_string_new(NULL);

    ccl_parser_define(parser, "#end",
                      (struct symbol){.kind = SYMBOL_LABEL, .value = parser->module->code->len});
    emit(parser, &(struct statement){.operands = operands, .shape = shape},
         parser->function->is_kernel ? "exit" : "#leave");
    parser->function->end = parser->module->code->len;
}
