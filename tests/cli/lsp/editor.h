/* What the server's tests share: an editor's requests, and assertions on the answers. */
#ifndef CCL_TESTS_CLI_LSP_EDITOR_H
#define CCL_TESTS_CLI_LSP_EDITOR_H
#include "tests/cli/lsp/client.h"
#include "tests/support/linter.h"

/* A server whose client has all the capabilities that it asks about. */
struct client *start_editor(const char *const *options);
void finish_editor(struct client *client);

/* Compare with a pattern over lines of "LINE:CHARACTER-CHARACTER SEVERITY CODE", which count from 0. */
void assert_diagnostics(const json_t *params, const char *pattern);

json_t *at_position(const char *name, int line, int character);
json_t *over_lines(const char *name, int first, int last);
/* The hover's text, or NULL. */
const char *hover_at(struct client *client, const char *name, int line, int character);
/* The first action on that line whose title begins so, or NULL. */
json_t *find_action(struct client *client, const char *name, int line, const char *title);

/* The text after a TextEdit, found through UTF-16 and without the server's code. */
char *after_edit(const char *text, const json_t *edit);
#endif
