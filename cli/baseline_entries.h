/* What reading, matching and writing a baseline share. */
#ifndef CCL_CLI_BASELINE_ENTRIES_H
#define CCL_CLI_BASELINE_ENTRIES_H
#include "cli/baseline.h"
#include "cli/sight.h"

/* The strings are interned, and "path" is absolute. */
struct ccl_baseline_entry {
    const char *path, *rule, *kernel, *expression;
    enum ccl_severity severity, severity_found; /* the worst that is accepted, and that a result had */
    int count, n_found;                         /* likewise the most */
    const char *new_path; /* if its file is gone: the one file that has taken it over, or NULL */
};

struct ccl_baseline {
    char *shown, *folder;
    bool is_to_be_written;
    GPtrArray *entries;
    GHashTable *by_key;   /* of the entries */
    GHashTable *homeless; /* entry with no path -> GPtrArray of those like it whose file is gone */
    /* What keeps this run from judging an entry. */
    GHashTable *hidden_rules, *unseen; /* names; paths, and "PATH KERNEL" */
    struct ccl_sight *sight;
    enum ccl_severity least_shown;
    bool is_narrowed;
};

struct ccl_baseline *ccl_baseline_new(const char *path, bool is_to_be_written);
/* The entry with that path, rule, kernel and expression; a new one has a count of 0. */
struct ccl_baseline_entry *ccl_baseline_entry(struct ccl_baseline *baseline, struct ccl_baseline_entry key);
/* The key of a finding or of a stored entry, whose "file" is relative to "folder". */
struct ccl_baseline_entry ccl_baseline_key(const json_t *record, const char *kernel, const char *folder);
void ccl_baseline_find_homeless(struct ccl_baseline *baseline);
/* Whether the run is on all the code that the baseline is about, as far as its entries tell. */
bool ccl_baseline_is_spanned(const struct ccl_baseline *baseline, const struct ccl_inputs *inputs);
bool ccl_baseline_is_judged(const struct ccl_baseline *baseline, const struct ccl_baseline_entry *entry,
                            const struct ccl_inputs *inputs, bool is_spanned);
/* Takes "file". */
json_t *ccl_baseline_record(const struct ccl_baseline_entry *entry, char *file, enum ccl_severity severity,
                            int count);
#endif
