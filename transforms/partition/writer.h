/* The text of the partitioned body. */
#ifndef CCL_TRANSFORMS_PARTITION_WRITER_H
#define CCL_TRANSFORMS_PARTITION_WRITER_H
#include "transforms/partition/dataflow.h"

enum { CCL_MIN_SHARED_COST = 100 }; /* less is left to one role */

struct ccl_writer {
    struct ccl_work *work;
    GString *out;
    const char *margin, *unit;
    const char *team, *role, *lane; /* the kernel's names for them */
    bool names_lane;
    bool has_unmet_work;  /* some role may not have finished the last stage */
    int64_t shared_bytes; /* for a block */
    int64_t cost, span;   /* of all work; and of the busiest role's, stage by stage and phase by phase */
};

/* Each line of "text" gets the margin. */
void ccl_writer_print(struct ccl_writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ccl_writer_indent(struct ccl_writer *writer, int n_levels);
/* An empty line, unless one or an opening brace has just been written. */
void ccl_writer_skip(struct ccl_writer *writer);
/* A step's lead, and "text" in place of its own. */
void ccl_writer_step(struct ccl_writer *writer, const struct ccl_step *step, const char *text);
/* A call of one of the team's functions, as "Team::sync()". */
const char *ccl_writer_call(struct ccl_writer *writer, const char *function);
/* The comment after a step's last token, with the blanks before it. */
const char *ccl_step_remark(struct ccl_plan *plan, const struct ccl_step *step);
/* A declaration's initializer as a statement of its own. */
const char *ccl_step_assignment(struct ccl_plan *plan, const struct ccl_step *step);
/* The name of the shared storage behind a variable. */
const char *ccl_variable_storage(struct ccl_plan *plan, const struct ccl_variable *variable);

/* body_text.c */
bool ccl_writer_body(struct ccl_writer *writer);
/* loop_text.c: a DEALT step; and the text of the task that is left of it. */
void ccl_writer_dealt_loop(struct ccl_writer *writer, const struct ccl_step *step);
const char *ccl_dealing_rest(struct ccl_writer *writer, const struct ccl_dealing *dealing);
/* tasks_text.c: map one stage's tasks, and write a branch for each role. */
bool ccl_writer_tasks(struct ccl_writer *writer, GPtrArray *steps);

/* The shared slots for values of one type. */
struct ccl_mailbox {
    const char *type, *name;
    int64_t slot_bytes;
    GPtrArray *parcels;
    int n_slots;
};

/* role_text.c: one role's statements. A first pass over all roles finds what has to be sent, and adds it to
 * "mailboxes"; once the parcels have slots, a second gives the true text. */
bool ccl_writer_role(struct ccl_writer *writer, const struct ccl_dataflow *flow, int role,
                     GPtrArray *mailboxes);

/* team_launches.c: after all edits to the body. "alias" is the team's name at file scope. */
int ccl_plan_register_limit(struct ccl_plan *plan, bool *is_known);
bool ccl_work_launch_teams(const struct ccl_work *work, const char *alias);
#endif
