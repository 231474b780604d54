/* Declarations of registers, parameters and variables, and their initializers. */
#include "verifier/emulator/forms.h"
#include "verifier/emulator/parser.h"

#include <string.h>

#define MAX_VARIABLE_BYTES (UINT64_C(1) << 36)
enum { MAX_FRAME_BYTES = 512 * 1024, MAX_ALIGNMENT_BYTES = 1 << 16 };

/* What the directives before a name say about it. */
struct declaration {
    struct type type;
    uint32_t element_bytes, n_vector, alignment_bytes;
    bool is_managed;
};

static void read_attribute(struct lexer *lexer, struct declaration *declaration, bool *is_pointer)
{
    if (ccl_lexer_accept(lexer, ".align")) {
        uint32_t alignment = ccl_lexer_take_count(lexer);
        if (alignment == 0 || alignment > MAX_ALIGNMENT_BYTES)
            ccl_lexer_fail(lexer, "an alignment is out of range");
        else if (!*is_pointer) /* after .ptr it describes what is pointed at */
            declaration->alignment_bytes = alignment;
    } else if (ccl_lexer_accept(lexer, ".attribute")) {
        ccl_lexer_expect(lexer, "(");
        declaration->is_managed |= ccl_lexer_at(lexer, ".managed");
        ccl_lexer_skip_past(lexer, ")");
    } else {
        const char *word = lexer->text->str + 1;
        *is_pointer |= strcmp(word, "ptr") == 0;
        if (word[0] == 'v' && word[1] && strchr("248", word[1]))
            declaration->n_vector = word[1] - '0';
        else if (g_str_has_suffix(word, "ref")) /* an opaque texture, sampler or surface */
            declaration->type = (struct type){.bits = 64};
        else
            ccl_type_parse(word, &declaration->type);
        ccl_lexer_advance(lexer);
    }
}

static struct declaration read_attributes(struct lexer *lexer)
{
    struct declaration declaration = {.n_vector = 1};
    bool is_pointer = false;

    while (lexer->kind == TOKEN_DIRECTIVE)
        read_attribute(lexer, &declaration, &is_pointer);
    if (declaration.type.bits == 0)
        ccl_lexer_fail_expecting(lexer, "a type");
    declaration.element_bytes = MAX(declaration.type.bits / 8, 1);
    if (!declaration.alignment_bytes)
        declaration.alignment_bytes = declaration.element_bytes * declaration.n_vector;
    return declaration;
}

/* Read any array dimensions and return the whole size; 0 if a dimension is left open. */
static uint64_t read_size(struct lexer *lexer, const struct declaration *declaration)
{
    uint64_t n_bytes = declaration->element_bytes * declaration->n_vector;

    while (ccl_lexer_accept(lexer, "[")) {
        uint64_t length = ccl_lexer_at(lexer, "]") ? 0 : ccl_lexer_take_number(lexer).bits;
        if (!g_uint64_checked_mul(&n_bytes, n_bytes, length) || n_bytes > MAX_VARIABLE_BYTES) {
            ccl_lexer_fail(lexer, "an array is too large");
            return 0;
        }
        ccl_lexer_expect(lexer, "]");
    }
    return n_bytes;
}

static void read_register(struct parser *parser, const struct declaration *declaration)
{
    g_autofree char *name = ccl_lexer_take_name(&parser->lexer);
    bool is_predicate = declaration->type.bits == 1;

    if (declaration->n_vector > 1)
        ccl_parser_lack(parser, "the vector register", name);
    if (!ccl_lexer_accept(&parser->lexer, "<")) {
        ccl_parser_define_register(parser, name, is_predicate);
        return;
    }
    g_autofree char *key = g_strconcat(name, "<", NULL);
    ccl_parser_define(parser, key,
                      (struct symbol){.kind = SYMBOL_REGISTER_RANGE,
                                      .is_predicate = is_predicate,
                                      .value = ccl_lexer_take_count(&parser->lexer)});
    ccl_lexer_expect(&parser->lexer, ">");
}

/* Read a name and its dimensions, place it after the "*used_bytes" at "base", and return where it went. */
static struct ccl_ptx_parameter read_slot(struct parser *parser, const struct declaration *declaration,
                                          struct operand base, uint32_t *used_bytes)
{
    g_autofree char *name = ccl_lexer_take_name(&parser->lexer);
    uint64_t n_bytes = read_size(&parser->lexer, declaration);
    uint32_t alignment = declaration->alignment_bytes;
    uint32_t offset = (*used_bytes + alignment - 1) / alignment * alignment;

    if (offset + n_bytes > MAX_FRAME_BYTES) {
        ccl_parser_lack(parser, "more than 512 KiB of local memory, at", name);
        offset = n_bytes = 0;
    }
    *used_bytes = MAX(*used_bytes, offset + n_bytes);
    base.offset = offset;
    ccl_parser_define(parser, name,
                      (struct symbol){.kind = SYMBOL_ADDRESS, .operand = base, .value = n_bytes});
    return (struct ccl_ptx_parameter){offset, n_bytes};
}

static struct ccl_ptx_parameter read_frame_slot(struct parser *parser, const struct declaration *declaration)
{
    struct operand frame = {.bank = BANK_SPECIAL, .index = SPECIAL_FRAME};

    return read_slot(parser, declaration, frame, &parser->function->frame_bytes);
}

static void read_parameter(struct parser *parser)
{
    struct function *function = parser->function;

    if (ccl_lexer_at(&parser->lexer, ".reg"))
        ccl_parser_lack(parser, "a register parameter of", function->entry.name);
    else
        ccl_lexer_expect(&parser->lexer, ".param");
    struct declaration declaration = read_attributes(&parser->lexer);
    struct ccl_ptx_parameter parameter =
        function->is_kernel ? read_slot(parser, &declaration, ccl_parser_constant(parser, PARAMETER_WINDOW),
                                        &function->entry.parameter_bytes)
                            : read_frame_slot(parser, &declaration);
    g_array_append_val(function->parameters, parameter);
}

void ccl_parser_read_parameters(struct parser *parser)
{
    if (!ccl_lexer_accept(&parser->lexer, "(") || ccl_lexer_accept(&parser->lexer, ")"))
        return;
    do
        read_parameter(parser);
    while (ccl_lexer_accept(&parser->lexer, ","));
    ccl_lexer_expect(&parser->lexer, ")");
}

int64_t ccl_parser_read_offset(struct parser *parser)
{
    if (ccl_lexer_accept(&parser->lexer, "+") || ccl_lexer_at(&parser->lexer, "-"))
        return (int64_t)ccl_lexer_take_number(&parser->lexer).bits;
    return 0;
}

/* name, generic(name), and either with an offset */
static struct operand read_initial_address(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    bool is_wrapped = ccl_lexer_accept(lexer, "generic") && ccl_lexer_accept(lexer, "(");
    g_autofree char *name = ccl_lexer_take_name(lexer);
    struct operand address;

    if (ccl_parser_resolve(parser, name, &address) != 'm' || address.bank == BANK_SPECIAL)
        ccl_lexer_fail(lexer, "'%s' is not a variable or function", name);
    if (is_wrapped)
        ccl_lexer_expect(lexer, ")");
    address.offset = ccl_parser_read_offset(parser);
    return address;
}

/* A number, an address, or one byte of an address: 0xff00(name). */
static void read_initial_element(struct parser *parser, const struct declaration *declaration,
                                 struct variable *variable)
{
    struct lexer *lexer = &parser->lexer;
    struct relocation relocation = {variable->initializer->len, MIN(declaration->element_bytes, 8), 0, {0}};
    bool is_address = lexer->kind == TOKEN_NAME;
    uint64_t bits[2] = {0};

    if (!is_address)
        bits[0] = ccl_number_bits(ccl_lexer_take_number(lexer),
                                  declaration->type.format ? declaration->type.bits : 0);
    if (is_address || (bits[0] && ccl_lexer_accept(lexer, "("))) {
        relocation.shift = is_address ? 0 : __builtin_ctzll(bits[0]);
        relocation.address = read_initial_address(parser);
        g_array_append_val(variable->relocations, relocation);
        if (!is_address)
            ccl_lexer_expect(lexer, ")");
    }
    g_byte_array_append(variable->initializer, (const uint8_t *)bits, declaration->element_bytes);
}

static void read_initializer(struct parser *parser, const struct declaration *declaration,
                             struct variable *variable)
{
    struct lexer *lexer = &parser->lexer;
    unsigned depth = 0;

    do {
        while (ccl_lexer_accept(lexer, "{"))
            depth++;
        if (!ccl_lexer_at(lexer, "}"))
            read_initial_element(parser, declaration, variable);
        while (depth > 0 && ccl_lexer_accept(lexer, "}"))
            depth--;
    } while (depth > 0 && ccl_lexer_accept(lexer, ","));
    if (depth > 0)
        ccl_lexer_expect(lexer, "}");
    variable->public.has_initializer = true;
    if (variable->public.n_bytes == 0)
        variable->public.n_bytes = variable->initializer->len;
    if (variable->initializer->len > variable->public.n_bytes)
        ccl_lexer_fail(lexer, "the initializer of '%s' is too long", variable->public.name);
}

static struct operand place_variable(struct parser *parser, struct variable *variable)
{
    if (variable->public.space != CCL_EMU_SHARED)
        return (struct operand){.bank = BANK_VARIABLE, .index = variable->index};
    uint32_t slot = variable->public.n_bytes ? ++parser->n_shared_slots : 0;
    if (slot < N_SHARED_SLOTS)
        variable->shared_address = slot * SHARED_SLOT_BYTES + SHARED_SLOT_BYTES / 2;
    return ccl_parser_constant(parser, variable->shared_address);
}

static void read_variable(struct parser *parser, const struct declaration *declaration,
                          enum ccl_emu_space space)
{
    g_autofree char *name = ccl_lexer_take_name(&parser->lexer);
    const struct symbol *earlier = parser->function ? NULL : ccl_parser_find(parser, name);
    bool is_redeclared = earlier && earlier->kind == SYMBOL_VARIABLE &&
                         earlier->operand.bank == BANK_VARIABLE && space != CCL_EMU_SHARED;
    struct variable *variable = is_redeclared ? parser->module->variables->pdata[earlier->value]
                                              : ccl_module_add_variable(parser->module, name);

    variable->public.space = space;
    variable->public.is_managed = declaration->is_managed;
    variable->public.n_bytes = read_size(&parser->lexer, declaration);
    if (variable->public.has_initializer)
        ccl_lexer_fail(&parser->lexer, "'%s' is defined twice", name);
    if (!is_redeclared)
        ccl_parser_define(parser, name,
                          (struct symbol){.kind = SYMBOL_VARIABLE,
                                          .value = variable->index,
                                          .operand = place_variable(parser, variable)});
    if (space != CCL_EMU_SHARED && ccl_lexer_accept(&parser->lexer, "="))
        read_initializer(parser, declaration, variable);
}

bool ccl_parser_read_declaration(struct parser *parser)
{
    enum { REGISTER = CCL_EMU_CONSTANT + 1, LOCAL, PARAMETER, N_KINDS };
    static const char *const directives[N_KINDS] = {".global", ".shared", ".const",
                                                    ".reg",    ".local",  ".param"};
    int kind = 0, n_kinds = parser->function ? N_KINDS : REGISTER;

    while (kind < n_kinds && !ccl_lexer_accept(&parser->lexer, directives[kind]))
        kind++;
    if (kind == n_kinds)
        return false;
    struct declaration declaration = read_attributes(&parser->lexer);
    do
        if (kind < REGISTER)
            read_variable(parser, &declaration, kind);
        else if (kind == REGISTER)
            read_register(parser, &declaration);
        else
            read_frame_slot(parser, &declaration);
    while (ccl_lexer_accept(&parser->lexer, ","));
    ccl_lexer_expect(&parser->lexer, ";");
    return true;
}
