/* Scopes, and what names mean inside them. */
#include "verifier/emulator/parser.h"

#include <string.h>

static void free_symbol(void *data)
{
    struct symbol *symbol = data;

    g_clear_pointer(&symbol->labels, g_ptr_array_unref);
    g_free(symbol);
}

void ccl_parser_open_scope(struct parser *parser)
{
    g_ptr_array_add(parser->scopes, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_symbol));
}

static GHashTable *innermost_scope(const struct parser *parser)
{
    return parser->scopes->pdata[parser->scopes->len - 1];
}

/* Return true once "use" needs no more attention. */
static bool resolve_label(struct parser *parser, struct label_use *use)
{
    const struct symbol *label = g_hash_table_lookup(innermost_scope(parser), use->name);

    if (parser->lexer.error || parser->function->unsupported)
        return true;
    if (label && label->kind == SYMBOL_LABEL) {
        g_array_index(parser->module->code, struct instruction, use->pc).target = label->value;
        return true;
    }
    if (--use->depth == 1)
        ccl_lexer_fail(&parser->lexer, "the label '%s' is not defined in %s", use->name,
                       parser->function->entry.name);
    return use->depth == 1;
}

void ccl_parser_close_scope(struct parser *parser)
{
    for (unsigned i = parser->label_uses->len; i-- > 0;) {
        struct label_use *use = &g_array_index(parser->label_uses, struct label_use, i);
        if (use->depth == parser->scopes->len && resolve_label(parser, use)) {
            g_free(use->name);
            g_array_remove_index_fast(parser->label_uses, i);
        }
    }
    g_ptr_array_set_size(parser->scopes, (int)parser->scopes->len - 1);
}

void ccl_parser_use_label(struct parser *parser, const char *name)
{
    struct label_use use = {g_strdup(name), parser->module->code->len, parser->scopes->len};

    g_array_append_val(parser->label_uses, use);
}

static struct symbol *insert(GHashTable *scope, const char *name, struct symbol symbol)
{
    struct symbol *copy = g_memdup2(&symbol, sizeof symbol);

    g_hash_table_insert(scope, g_strdup(name), copy);
    return copy;
}

void ccl_parser_define(struct parser *parser, const char *name, struct symbol symbol)
{
    if (g_hash_table_contains(innermost_scope(parser), name))
        ccl_lexer_fail(&parser->lexer, "'%s' is defined twice", name);
    insert(innermost_scope(parser), name, symbol);
}

static struct symbol new_register(struct parser *parser, bool is_predicate)
{
    return (struct symbol){.kind = SYMBOL_REGISTER,
                           .is_predicate = is_predicate,
                           .operand = {.bank = BANK_REGISTER, .index = parser->function->n_registers++}};
}

void ccl_parser_define_register(struct parser *parser, const char *name, bool is_predicate)
{
    ccl_parser_define(parser, name, new_register(parser, is_predicate));
}

/* A member of a range gets its register when it is first named, so unused ones cost nothing. */
static const struct symbol *find_in_range(struct parser *parser, GHashTable *scope, const char *name)
{
    int length = (int)strlen(name);

    while (length > 0 && g_ascii_isdigit(name[length - 1]))
        length--;
    if (!name[length])
        return NULL;
    g_autofree char *key = g_strdup_printf("%.*s<", length, name);
    const struct symbol *range = g_hash_table_lookup(scope, key);
    if (!range || g_ascii_strtoull(name + length, NULL, 10) >= range->value)
        return NULL;
    return insert(scope, name, new_register(parser, range->is_predicate));
}

const struct symbol *ccl_parser_find(struct parser *parser, const char *name)
{
    const struct symbol *symbol = NULL;

    for (unsigned i = parser->scopes->len; !symbol && i-- > 0;) {
        symbol = g_hash_table_lookup(parser->scopes->pdata[i], name);
        if (!symbol)
            symbol = find_in_range(parser, parser->scopes->pdata[i], name);
    }
    return symbol;
}

struct operand ccl_parser_constant(struct parser *parser, uint64_t value)
{
    void *index;

    if (!g_hash_table_lookup_extended(parser->constants, &value, NULL, &index)) {
        struct lanes lanes;
        for (int lane = 0; lane < N_LANES; lane++)
            lanes.of[lane] = value;
        index = GUINT_TO_POINTER(parser->module->constants->len);
        g_array_append_val(parser->module->constants, lanes);
        g_hash_table_insert(parser->constants, g_memdup2(&value, sizeof value), index);
    }
    return (struct operand){.bank = BANK_CONSTANT, .index = GPOINTER_TO_UINT(index)};
}

void ccl_parser_lack(struct parser *parser, const char *what, const char *name)
{
    if (!parser->function->unsupported)
        parser->function->unsupported =
            g_strdup_printf("%s %s (PTX line %u)", what, name, parser->lexer.line);
}

/* Blocks run one at a time, on one multiprocessor, each in a cluster of its own. */
static bool resolve_fixed(struct parser *parser, const char *name, struct operand *out)
{
    static const struct {
        const char *name;
        unsigned value;
    } fixed[] = {{"WARP_SZ", N_LANES},
                 {"%smid", 0},
                 {"%nsmid", 1},
                 {"%nwarpid", 64},
                 {"%gridid", 1},
                 {"%clock_hi", 0},
                 {"%cluster_ctarank", 0},
                 {"%cluster_nctarank", 1},
                 {"%reserved_smem_offset_1", RESERVED_SHARED_ADDRESS}};

    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        if (strcmp(name, fixed[i].name) == 0) {
            *out = ccl_parser_constant(parser, fixed[i].value);
            return true;
        }
    return false;
}

static int special_named(const char *name)
{
    static const char *const names[] = {"%tid.x",       "%tid.y",       "%tid.z",       "%ntid.x",
                                        "%ntid.y",      "%ntid.z",      "%ctaid.x",     "%ctaid.y",
                                        "%ctaid.z",     "%nctaid.x",    "%nctaid.y",    "%nctaid.z",
                                        "%laneid",      "%lanemask_eq", "%lanemask_lt", "%lanemask_le",
                                        "%lanemask_gt", "%lanemask_ge", "%warpid",      "%dynamic_smem_size"};
    static const char *const clocks[] = {"%clock", "%clock64", "%globaltimer", "%globaltimer_lo", NULL};
    G_STATIC_ASSERT(G_N_ELEMENTS(names) == SPECIAL_CLOCK);

    for (int i = 0; i < SPECIAL_CLOCK; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return g_strv_contains(clocks, name) ? SPECIAL_CLOCK : -1;
}

static bool resolve_special(struct parser *parser, const char *name, struct operand *out)
{
    static const char *const lacking[] = {
        "%cluster", "%ncluster", "%is_explicit", "%envreg",        "%pm",
        "%total_",  "%aggr_",    "%reserved_",   "%current_graph", "%globaltimer_hi"};
    int special = special_named(name);

    if (special >= 0) {
        *out = (struct operand){.bank = BANK_SPECIAL, .index = special};
        parser->module->reads_clock |= special == SPECIAL_CLOCK;
        return true;
    }
    if (resolve_fixed(parser, name, out))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(lacking); i++)
        if (g_str_has_prefix(name, lacking[i]))
            ccl_parser_lack(parser, "the special register", name);
    return false;
}

static void note_variable_use(struct parser *parser, struct variable *variable)
{
    struct function *function = parser->function;

    if (!function)
        return;
    if (variable->public.space != CCL_EMU_SHARED) {
        if (variable->public.n_bytes == 0)
            ccl_parser_lack(parser, "the external variable", variable->public.name);
    } else if (!variable->shared_address)
        ccl_parser_lack(parser, "one shared variable too many,", variable->public.name);
    else if (!g_ptr_array_find(function->shared, variable, NULL))
        g_ptr_array_add(function->shared, variable);
}

char ccl_parser_resolve(struct parser *parser, const char *name, struct operand *out)
{
    const struct symbol *symbol = ccl_parser_find(parser, name);

    *out = symbol ? symbol->operand : (struct operand){0};
    if (!symbol && strcmp(name, "_") == 0)
        return '_';
    if (!symbol)
        return parser->function && resolve_special(parser, name, out) ? 'i' : '\0';
    if (symbol->kind == SYMBOL_REGISTER)
        return symbol->is_predicate ? 'p' : 'r';
    if (symbol->kind == SYMBOL_VARIABLE)
        note_variable_use(parser, parser->module->variables->pdata[symbol->value]);
    if (symbol->kind == SYMBOL_FUNCTION)
        ((struct function *)parser->module->functions->pdata[symbol->value])->is_address_taken = true;
    if (symbol->kind == SYMBOL_ADDRESS)
        return 'm';
    return symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_FUNCTION ? 'm' : '\0';
}
