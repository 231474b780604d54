#include "cli/yaml_nodes.h"
#include "cli/options.h"
#include "rules/spelling.h"

enum { MAX_YAML_BYTES = 1 << 20 };

static void fail_at(struct ccl_yaml *yaml, yaml_mark_t mark, const char *message)
{
    if (!yaml->error)
        g_set_error(&yaml->error, CCL_USAGE_ERROR, 0, "%s:%zu:%zu: %s", yaml->path, mark.line + 1,
                    mark.column + 1, message);
}

void ccl_yaml_fail(struct ccl_yaml *yaml, const yaml_node_t *node, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail_at(yaml, node->start_mark, message);
}

/* The reader, which checks the encoding, gives an offset where the parser gives a mark. */
static void fail_to_parse(struct ccl_yaml *yaml, const yaml_parser_t *parser, const char *text)
{
    bool is_encoding = parser->error == YAML_READER_ERROR;
    yaml_mark_t mark = is_encoding ? (yaml_mark_t){0} : parser->problem_mark;
    g_autofree char *message =
        g_strdup_printf("this is not valid YAML: %s%s", parser->problem ? parser->problem : "out of memory",
                        is_encoding ? "; save the file as UTF-8"
                        : parser->context && strstr(parser->context, "alias")
                            ? "; put quotes round a pattern that starts with *"
                        : parser->mark.index == mark.index && *parser->buffer.pointer == '\t'
                            ? "; indent with spaces, not tabs"
                            : "");

    for (size_t i = 0; is_encoding && i < parser->problem_offset; i++)
        mark = text[i] == '\n' ? (yaml_mark_t){.line = mark.line + 1}
                               : (yaml_mark_t){.line = mark.line, .column = mark.column + 1};
    fail_at(yaml, mark, message);
}

static bool is_empty(const yaml_node_t *node)
{
    return !node || (node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                     g_strv_contains((const char *const[]){"", "~", "null", NULL},
                                     (const char *)node->data.scalar.value));
}

static void parse(struct ccl_yaml *yaml, const char *text, size_t n_bytes)
{
    yaml_document_t second = {0};
    yaml_parser_t parser;

    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, n_bytes);
    if (!yaml_parser_load(&parser, &yaml->document) || !yaml_parser_load(&parser, &second))
        fail_to_parse(yaml, &parser, text);
    else if (!is_empty(yaml_document_get_root_node(&second)))
        fail_at(yaml, second.start_mark, "a second document starts here, and only one is read");
    yaml_document_delete(&second);
    yaml_parser_delete(&parser);
}

const yaml_node_t *ccl_yaml_open(struct ccl_yaml *yaml, const char *path)
{
    g_autofree char *text = NULL;
    size_t n_bytes = 0;

    *yaml = (struct ccl_yaml){.path = path};
    if (!g_file_get_contents(path, &text, &n_bytes, &yaml->error))
        return NULL;
    if (n_bytes > MAX_YAML_BYTES)
        fail_at(yaml, (yaml_mark_t){0}, "the file is larger than the limit of 1 MiB");
    else
        parse(yaml, text, n_bytes);
    const yaml_node_t *root = yaml->error ? NULL : yaml_document_get_root_node(&yaml->document);

    return is_empty(root) ? NULL : root;
}

bool ccl_yaml_close(struct ccl_yaml *yaml, GError **error)
{
    yaml_document_delete(&yaml->document);
    if (yaml->error)
        g_propagate_error(error, yaml->error);
    return !yaml->error;
}

const char *ccl_yaml_text(struct ccl_yaml *yaml, const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE)
        ccl_yaml_fail(yaml, node, "one value is expected here, not a %s",
                      node->type == YAML_MAPPING_NODE ? "mapping" : "list");
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

int ccl_yaml_choice(struct ccl_yaml *yaml, const yaml_node_t *node, const char *noun,
                    const char *const *choices)
{
    const char *text = ccl_yaml_text(yaml, node);

    for (int i = 0; choices[i]; i++)
        if (g_str_equal(text, choices[i]))
            return i;
    ccl_yaml_fail(yaml, node, "unknown %s `%s`; the nearest is `%s`", noun, text,
                  ccl_spelling_nearest(text, choices));
    return 0;
}

bool ccl_yaml_flag(struct ccl_yaml *yaml, const yaml_node_t *node)
{
    g_autofree char *text = g_ascii_strdown(ccl_yaml_text(yaml, node), -1);
    bool is_true = g_strv_contains((const char *const[]){"true", "yes", "on", NULL}, text);

    if (!is_true && !g_strv_contains((const char *const[]){"false", "no", "off", NULL}, text))
        ccl_yaml_fail(yaml, node, "`%s` is neither true nor false", text);
    return is_true;
}

GPtrArray *ccl_yaml_items(struct ccl_yaml *yaml, const yaml_node_t *node)
{
    GPtrArray *items = g_ptr_array_new();

    if (node->type != YAML_SEQUENCE_NODE)
        g_ptr_array_add(items, (gpointer)node);
    else
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            g_ptr_array_add(items, yaml_document_get_node(&yaml->document, *item));
    return items;
}

void ccl_yaml_walk(struct ccl_yaml *yaml, const yaml_node_t *node, ccl_yaml_visitor *visit, void *data)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    if (node->type != YAML_MAPPING_NODE) {
        ccl_yaml_fail(yaml, node, "lines of `key: value` are expected here");
        return;
    }
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         !yaml->error && pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&yaml->document, pair->key),
                          *value = yaml_document_get_node(&yaml->document, pair->value);

        if (!g_hash_table_add(seen, (gpointer)ccl_yaml_text(yaml, key)))
            ccl_yaml_fail(yaml, key, "`%s` is given twice", ccl_yaml_text(yaml, key));
        visit(yaml, key, is_empty(value) ? NULL : value, data);
    }
}
