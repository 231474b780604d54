/* Typed values from a YAML file. The first fault is kept with its place, and later calls do no harm. */
#ifndef CCL_CLI_YAML_NODES_H
#define CCL_CLI_YAML_NODES_H
#include <glib.h>
#include <stdbool.h>
#include <yaml.h>

struct ccl_yaml {
    const char *path;
    yaml_document_t document;
    GError *error;
};

/* Return the root, or NULL if the file is empty or faulty. Either way, close it, which gives up the fault. */
const yaml_node_t *ccl_yaml_open(struct ccl_yaml *yaml, const char *path);
bool ccl_yaml_close(struct ccl_yaml *yaml, GError **error);

void ccl_yaml_fail(struct ccl_yaml *yaml, const yaml_node_t *node, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* "" after a fault. */
const char *ccl_yaml_text(struct ccl_yaml *yaml, const yaml_node_t *node);
bool ccl_yaml_flag(struct ccl_yaml *yaml, const yaml_node_t *node);
/* The position of the node's text among "choices"; 0 after a fault, which names the nearest. */
int ccl_yaml_choice(struct ccl_yaml *yaml, const yaml_node_t *node, const char *noun,
                    const char *const *choices);

/* The nodes of a list, or the node itself if it is no list. The caller frees the array. */
GPtrArray *ccl_yaml_items(struct ccl_yaml *yaml, const yaml_node_t *node);

/* Visit the pairs of a mapping. A key may stand only once, and one with no value is passed with NULL. */
typedef void ccl_yaml_visitor(struct ccl_yaml *yaml, const yaml_node_t *key, const yaml_node_t *value,
                              void *data);
void ccl_yaml_walk(struct ccl_yaml *yaml, const yaml_node_t *node, ccl_yaml_visitor *visit, void *data);
#endif
