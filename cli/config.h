/* .cuda-coalesce-lint.yaml: what a team has decided for the files under a folder. */
#ifndef CCL_CLI_CONFIG_H
#define CCL_CLI_CONFIG_H
#include "cli/options.h"

#define CCL_CONFIG_NAME ".cuda-coalesce-lint.yaml"

/* Zeros are settings that the file leaves out. Paths are absolute. */
struct ccl_config {
    char *folder;
    struct ccl_rule_choice rules;
    GHashTable *severities; /* rule's name -> enum ccl_severity */
    GRegex *excluded;       /* matches absolute paths */
    char **flags;           /* with paths relative to "folder" */
    char *database_folder, *baseline;
    int arch;
    bool is_strict;
    GHashTable *kernels; /* name -> struct ccl_hints */
};

/* The message of a fault starts with "PATH:LINE:COLUMN: ". */
struct ccl_config *ccl_config_read(const char *path, GError **error);
void ccl_config_free(struct ccl_config *config);
#endif
