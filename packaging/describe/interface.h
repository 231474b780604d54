/* The linter's commands, options and rules, as the built program tells them. */
#ifndef CCL_PACKAGING_DESCRIBE_INTERFACE_H
#define CCL_PACKAGING_DESCRIBE_INTERFACE_H
#include <glib.h>
#include <stdbool.h>

#define CCL_PROGRAM "cuda-coalesce-lint"

/* A command, an option or a rule. Lists of them end with one that has no name. */
struct ccl_item {
    const char *name, *summary;
    const char *detail;  /* a command's operands, an option's value or a rule's severity; may be empty */
    const char *letter;  /* of an option; may be empty */
    const char *choices; /* the values that an option takes, with spaces; NULL if they are not a closed set */
    bool takes_list;     /* of several choices, with commas */
};

struct ccl_interface {
    const char *version, *operands, *summary, *exit_status;
    struct ccl_item *commands, *options, *rules;
    GStringChunk *strings;
};

/* Ask "program". Return false if it cannot be run, or its answers have another layout. Clear it either way.
 */
bool ccl_interface_read(struct ccl_interface *interface, const char *program, GError **error);
void ccl_interface_clear(struct ccl_interface *interface);

/* Each appends one file's text. */
void ccl_interface_write_man(const struct ccl_interface *interface, GString *out);
void ccl_interface_write_bash(const struct ccl_interface *interface, GString *out);
void ccl_interface_write_fish(const struct ccl_interface *interface, GString *out);
void ccl_interface_write_zsh(const struct ccl_interface *interface, GString *out);
#endif
