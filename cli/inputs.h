/* The files that the given paths stand for, how each is read, and how paths are shown again. */
#ifndef CCL_CLI_INPUTS_H
#define CCL_CLI_INPUTS_H
#include <glib.h>
#include <stdbool.h>

enum { CCL_MAX_FILE_BYTES = 16 << 20 };

struct ccl_file {
    char *path;          /* absolute */
    char *shown;         /* as given */
    char *error;         /* why it is nothing that we can read */
    const GString *text; /* an editor's buffer, read in place of the file; or NULL */
    bool is_standard_input, is_header, is_excluded;
};

struct ccl_inputs {
    GPtrArray *files;       /* struct ccl_file, each once */
    GPtrArray *roots;       /* absolute folders: those given, then the working one; NULL-terminated */
    GPtrArray *shown_roots; /* the same as given */
    GHashTable *by_path;
    GPtrArray *folders; /* absolute: those given, which are linted whole */
};

struct ccl_inputs *ccl_inputs_new(char *const *paths);
void ccl_inputs_free(struct ccl_inputs *inputs);

/* Report on the headers under this absolute folder too. */
void ccl_inputs_add_root(struct ccl_inputs *inputs, const char *folder);

/* Whether the absolute path is in a folder that is linted whole. */
bool ccl_inputs_hold(const struct ccl_inputs *inputs, const char *path);

/* An absolute path as the user would write it. */
char *ccl_inputs_show(const struct ccl_inputs *inputs, const char *path);

/* The file's text; fails if it is unreadable, too large, or not text. */
GString *ccl_file_read(const struct ccl_file *file, GError **error);
#endif
