/* The outer structure of PTX: module directives, function headers and bodies. */
#include "verifier/emulator/parser.h"

#include <string.h>

enum { MAX_NESTING = 64 };

static unsigned hash_position(const void *key)
{
    const struct position *position = key;

    return (position->file * 65599 + position->line) * 257 + position->column;
}

static gboolean is_same_place(const void *first, const void *second)
{
    const struct position *a = first, *b = second;

    return a->file == b->file && a->line == b->line && a->column == b->column;
}

static struct position read_place(struct lexer *lexer)
{
    uint32_t file = ccl_lexer_take_count(lexer), line = ccl_lexer_take_count(lexer);

    return (struct position){file, line, ccl_lexer_take_count(lexer), NULL};
}

static const struct position *keep_position(struct parser *parser, struct position position)
{
    struct position *kept = g_memdup2(&position, sizeof position);

    g_ptr_array_add(parser->module->owned, kept);
    g_hash_table_add(parser->positions, kept);
    return kept;
}

/* "inlined_at" names only a place; the latest .loc at that place says where that in turn was inlined.
 * Code at line 0 was merged from several lines, and is counted with the line before it. */
static void read_loc(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct position position = read_place(lexer);

    if (ccl_lexer_accept(lexer, ",")) {
        ccl_lexer_skip_past(lexer, "inlined_at");
        struct position caller = read_place(lexer);
        position.inlined_at = g_hash_table_lookup(parser->positions, &caller);
        if (!position.inlined_at)
            position.inlined_at = keep_position(parser, caller);
    }
    if (position.line > 0)
        parser->position = keep_position(parser, position);
    if (!parser->function->position)
        parser->function->position = parser->position;
}

static void read_file(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    uint32_t number = ccl_lexer_take_count(lexer);

    if (lexer->kind != TOKEN_STRING) {
        ccl_lexer_fail_expecting(lexer, "a file name");
        return;
    }
    g_autofree char *escaped = g_strndup(lexer->text->str + 1, lexer->text->len - 2);
    g_autofree char *path = g_strcompress(escaped);
    ccl_module_add_file(parser->module, number, path);
    ccl_lexer_advance(lexer);
    while (ccl_lexer_accept(lexer, ","))
        ccl_lexer_take_number(lexer);
}

static void read_block(struct parser *parser);

static void read_block_item(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;

    if (ccl_lexer_accept(lexer, "{")) {
        ccl_parser_open_scope(parser);
        read_block(parser);
        ccl_parser_close_scope(parser);
    } else if (ccl_lexer_accept(lexer, ".loc"))
        read_loc(parser);
    else if (ccl_lexer_accept(lexer, ".pragma"))
        ccl_lexer_skip_past(lexer, ";");
    else if (!ccl_lexer_accept(lexer, ";") && !ccl_parser_read_declaration(parser))
        ccl_parser_read_statement(parser);
}

/* Read up to and including the closing brace. */
static void read_block(struct parser *parser)
{
    if (parser->scopes->len > MAX_NESTING)
        ccl_lexer_fail(&parser->lexer, "blocks are nested too deeply");
    while (parser->lexer.kind != TOKEN_END && !ccl_lexer_at(&parser->lexer, "}"))
        read_block_item(parser);
    ccl_lexer_expect(&parser->lexer, "}");
}

static struct ccl_xyz read_shape(struct lexer *lexer)
{
    uint32_t sizes[3] = {1, 1, 1};

    for (int i = 0; i < 3 && (i == 0 ? lexer->kind == TOKEN_NUMBER : ccl_lexer_accept(lexer, ",")); i++)
        sizes[i] = ccl_lexer_take_count(lexer);
    return (struct ccl_xyz){sizes[0], sizes[1], sizes[2]};
}

static void read_tuning_directive(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct ccl_ptx_entry *entry = &parser->function->entry;

    if (ccl_lexer_accept(lexer, ".maxntid")) {
        struct ccl_xyz shape = read_shape(lexer);
        entry->max_threads = (uint64_t)shape.x * shape.y * shape.z;
    } else if (ccl_lexer_accept(lexer, ".reqntid"))
        entry->required_block = read_shape(lexer);
    else if (ccl_lexer_accept(lexer, ".pragma"))
        ccl_lexer_skip_past(lexer, ";");
    else {
        if (strstr(lexer->text->str, "cluster") && !ccl_lexer_at(lexer, ".maxclusterrank"))
            ccl_parser_lack(parser, "the directive", lexer->text->str);
        ccl_lexer_advance(lexer);
        read_shape(lexer);
    }
}

/* Look past a function's results for its name, which must be known before they are declared. */
static char *peek_function_name(const struct lexer *lexer)
{
    struct lexer ahead = {lexer->next, lexer->end, lexer->line, lexer->kind, g_string_new(lexer->text->str),
                          NULL};

    if (ccl_lexer_at(&ahead, "("))
        ccl_lexer_skip_past(&ahead, ")");
    g_clear_error(&ahead.error);
    return g_string_free(ahead.text, false);
}

static struct function *declare_function(struct parser *parser, const char *name)
{
    const struct symbol *symbol = ccl_parser_find(parser, name);

    if (symbol && symbol->kind == SYMBOL_FUNCTION)
        return parser->module->functions->pdata[symbol->value];
    struct function *function = ccl_module_add_function(parser->module, name);
    ccl_parser_define(
        parser, name,
        (struct symbol){.kind = SYMBOL_FUNCTION,
                        .value = function->index,
                        .operand = ccl_parser_constant(parser, FUNCTION_WINDOW + function->index)});
    return function;
}

static void read_header(struct parser *parser, bool is_kernel)
{
    struct function *function = parser->function;

    if (function->is_defined)
        ccl_lexer_fail(&parser->lexer, "'%s' is defined twice", function->entry.name);
    function->is_kernel = is_kernel;
    function->n_registers = 1;
    function->frame_bytes = function->entry.parameter_bytes = 0;
    g_array_set_size(function->parameters, 0);
    if (!is_kernel)
        ccl_parser_read_parameters(parser);
    function->n_results = function->parameters->len;
    g_free(ccl_lexer_take_name(&parser->lexer));
    ccl_parser_read_parameters(parser);
    while (parser->lexer.kind == TOKEN_DIRECTIVE)
        read_tuning_directive(parser);
}

static void read_body(struct parser *parser)
{
    struct function *function = parser->function;

    function->first = parser->module->code->len;
    function->is_defined = true;
    parser->position = NULL;
    ccl_lexer_expect(&parser->lexer, "{");
    read_block(parser);
    ccl_parser_end_function(parser);
    if (function->is_kernel)
        g_ptr_array_add(parser->module->kernels, function);
}

static void read_function(struct parser *parser, bool is_kernel)
{
    g_autofree char *name = peek_function_name(&parser->lexer);
    struct function *function = parser->function = declare_function(parser, name);

    ccl_parser_open_scope(parser);
    read_header(parser, is_kernel);
    if (!ccl_lexer_accept(&parser->lexer, ";"))
        read_body(parser);
    ccl_parser_close_scope(parser);
    if (function->is_defined && !function->unsupported && !parser->lexer.error)
        ccl_flow_analyze((struct instruction *)parser->module->code->data, function);
    parser->function = NULL;
}

static void read_preamble(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;

    ccl_lexer_expect(lexer, ".version");
    ccl_lexer_take_number(lexer);
    ccl_lexer_expect(lexer, ".target");
    do {
        g_autofree char *name = ccl_lexer_take_name(lexer);
        if (g_str_has_prefix(name, "sm_"))
            parser->module->target = g_ascii_strtoull(name + strlen("sm_"), NULL, 10);
    } while (ccl_lexer_accept(lexer, ","));
    ccl_lexer_expect(lexer, ".address_size");
    ccl_lexer_expect(lexer, "64");
}

static void read_module_item(struct parser *parser)
{
    static const char *const linkages[] = {".visible", ".extern", ".weak", ".common", NULL};
    struct lexer *lexer = &parser->lexer;

    if (g_strv_contains(linkages, lexer->text->str))
        ccl_lexer_advance(lexer);
    if (ccl_lexer_accept(lexer, ".entry"))
        read_function(parser, true);
    else if (ccl_lexer_accept(lexer, ".func"))
        read_function(parser, false);
    else if (ccl_lexer_accept(lexer, ".file"))
        read_file(parser);
    else if (ccl_lexer_accept(lexer, ".section"))
        ccl_lexer_skip_past(lexer, "}");
    else if (ccl_lexer_accept(lexer, ".pragma") || ccl_lexer_accept(lexer, ".alias"))
        ccl_lexer_skip_past(lexer, ";");
    else if (!ccl_parser_read_declaration(parser))
        ccl_lexer_fail_expecting(lexer, "a function or variable");
}

static void clear_parser(struct parser *parser)
{
    g_string_free(parser->lexer.text, true);
    g_ptr_array_unref(parser->scopes);
    g_hash_table_unref(parser->constants);
    g_hash_table_unref(parser->positions);
    g_array_unref(parser->label_uses);
}

struct ccl_ptx_module *ccl_ptx_parse(const char *text, size_t n_bytes, GError **error)
{
    struct parser parser = {
        .lexer = {.next = text, .end = text + n_bytes, .line = 1, .text = g_string_new(NULL)},
        .module = ccl_module_new(),
        .scopes = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
        .constants = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .positions = g_hash_table_new(hash_position, is_same_place),
        .label_uses = g_array_new(false, false, sizeof(struct label_use)),
    };

    ccl_parser_open_scope(&parser);
    ccl_lexer_advance(&parser.lexer);
    read_preamble(&parser);
    while (parser.lexer.kind != TOKEN_END)
        read_module_item(&parser);
    clear_parser(&parser);
    if (parser.lexer.error) {
        g_propagate_error(error, parser.lexer.error);
        ccl_ptx_free(parser.module);
        return NULL;
    }
    ccl_module_link(parser.module);
    return parser.module;
}
