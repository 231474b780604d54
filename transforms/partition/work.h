/* partition-warps: one point's work as a list of steps, and what becomes of each (docs/partitioning.md). */
#ifndef CCL_TRANSFORMS_PARTITION_WORK_H
#define CCL_TRANSFORMS_PARTITION_WORK_H
#include "transforms/steps/loop.h"

/* The bytes that an access reaches. A NULL address stands for all of its variable. */
struct ccl_bytes {
    ccl_value address;
    int64_t n_bytes;
    const struct ccl_path *path;
};

/* What a statement does to a variable that is declared outside it, or by it. A small variable has one touch
 * for the whole statement, and an array has one for each access. */
struct ccl_touch {
    const struct ccl_variable *variable;
    bool reads;                  /* what was there before the statement */
    bool writes;                 /* perhaps */
    bool replaces;               /* for certain */
    bool escapes;                /* its address is kept */
    bool keeps;                  /* a callee may leave an address in it */
    bool is_product, is_summand; /* what is written; how it is read */
    bool is_copied;              /* it is all that the statement assigns, but for the sign */
    int64_t align_bytes;         /* that its accesses need */
    struct ccl_bytes element, row;
};

struct ccl_effects {
    GPtrArray *touches, *accesses; /* struct ccl_touch, struct ccl_access */
    int cost;                      /* roughly, in instructions */
    int n_inner_words;             /* of variables that nothing outside sees */
    bool stores, has_loop;
};

/* The text of one name in a declaration. Parts that cannot be told are NULL. */
struct ccl_declarator {
    const char *type;    /* of the variable or of its elements, without a const of its own */
    const char *extents; /* "[N][3]", or empty */
    const char *value;   /* after the equals sign */
    bool is_deduced;     /* "type" is what `auto` stands for now */
};

enum ccl_step_kind {
    CCL_STEP_TASK,   /* one role runs it */
    CCL_STEP_COMMON, /* every role does */
    CCL_STEP_DEALT,  /* a loop whose iterations the roles take in turn */
    /* Every role follows these where they stand: an early return, or the bump that ends a loop's body; and
     * the two ends of an `if` or a loop around other steps. */
    CCL_STEP_EXIT,
    CCL_STEP_OPEN,
    CCL_STEP_CLOSE,
};

/* Texts have lost their margin. */
struct ccl_step {
    enum ccl_step_kind kind;
    const struct ccl_stmt *stmt;
    struct ccl_span span;
    const char *lead, *text;       /* the comments and pragmas above it, in whole lines; and itself */
    bool follows_gap;              /* an empty line */
    const struct ccl_step *parent; /* the OPEN step around it */
    const struct ccl_stmt *braces; /* around it and its neighbours, which only limit their names */
    struct ccl_effects effects;
    struct ccl_declarator declarator;
    const char *joined_text; /* of the first name in a declaration: the whole declaration */
    unsigned n_joined;
    const char *obstacle; /* why a loop is not dealt */
    struct ccl_dealing *dealing;
    bool has_last_work; /* before the return of an EXIT step, for one role to do */
    int stage;
};

struct ccl_dealing {
    struct ccl_loop loop;
    int n_trips;
    unsigned n_dealt;     /* statements of the body; the rest stay in order, in a task of their own */
    GPtrArray *handed_on; /* from the former to the latter: steps that declare scalars */
};

enum ccl_home {
    CCL_HOME_ROLE,    /* only the tasks of one stage use it, and they pass its values on */
    CCL_HOME_COMMON,  /* every role computes it */
    CCL_HOME_SCRATCH, /* no step reads what another has left in it */
    CCL_HOME_SHARED,
};

/* A parameter, or a variable that a step declares. */
struct ccl_local {
    const struct ccl_variable *variable;
    struct ccl_step *declaration; /* NULL for a parameter, or the counter of an OPEN step */
    GPtrArray *users;             /* the steps that touch it */
    const struct ccl_step *last_writer, *last_task_to_write;
    int n_writers;
    enum ccl_home home;
};

struct ccl_work {
    struct ccl_plan *plan;
    int n_roles, n_registers;
    int n_lanes;       /* that have a point */
    bool enters_loops; /* one with a constant count too, if it holds most of the kernel */
    bool lacks_memory; /* is why it was refused */
    GPtrArray *steps;
    struct ccl_local **locals; /* by the variable's index; NULL for those within a step */
    GPtrArray *assumed;        /* "NAME == VALUE" */
    GPtrArray *lists, *graphs; /* to free */
};

// NOLINTBEGIN(bugprone-macro-parentheses): a type and a name cannot be enclosed
#define CCL_FOR_EACH(type, item, list)                                                                       \
    for (type * item, **item##_at = (type **)(list)->pdata,                                                  \
                      **item##_end = item##_at ? item##_at + (list)->len : NULL;                             \
         item##_at != item##_end && (item = *item##_at); item##_at++)
// NOLINTEND(bugprone-macro-parentheses)

/* An array that lasts as long as the work. */
GPtrArray *ccl_work_list(struct ccl_work *work);

static inline struct ccl_local *ccl_work_local(const struct ccl_work *work, const struct ccl_touch *touch)
{
    return work->locals[touch->variable->index];
}

static inline unsigned ccl_step_line(const struct ccl_step *step)
{
    return ccl_span_position(step->span).line;
}

/* The variable that it declares, or NULL. */
static inline const struct ccl_variable *ccl_step_variable(const struct ccl_step *step)
{
    return step->stmt && step->stmt->kind == CCL_STMT_DECLARE ? step->stmt->variable : NULL;
}

static inline int ccl_type_words(const struct ccl_type *type)
{
    return (int)MIN((type->size_bytes + 3) / 4, 1 << 20);
}

/* Whether it is followed element by element. */
static inline bool ccl_type_is_bulky(const struct ccl_type *type)
{
    return type->kind == CCL_TYPE_ARRAY || type->size_bytes > 32;
}

/* fitness.c: before any work, and once its variables are found. Both refuse if not. */
bool ccl_plan_suits_teams(struct ccl_plan *plan);
bool ccl_work_is_large(struct ccl_work *work);

/* variants.c */
bool ccl_plan_forbid_empty_macros(struct ccl_plan *plan);
bool ccl_plan_forbid_variants(struct ccl_plan *plan, const struct ccl_function *callee);

/* steps.c */
bool ccl_work_read_steps(struct ccl_work *work);
/* The steps of one statement, which is not entered: one for each name that it declares, or else one. */
void ccl_steps_of(struct ccl_work *work, const struct ccl_stmt *stmt, GPtrArray *steps);
/* The text, without the margin of the line that "at" begins in. */
const char *ccl_text_unindent(struct ccl_plan *plan, const char *text, struct ccl_span at);

/* declarators.c: whether it is a declaration whose names are all written out; a macro may give the type. */
bool ccl_stmt_declares_plainly(const struct ccl_stmt *stmt);
/* The steps of any declaration. */
void ccl_steps_of_declaration(struct ccl_work *work, const struct ccl_stmt *stmt, GPtrArray *steps);

/* touches.c: of statements that run one after another. "path" is that of the loop around them, or NULL. */
struct ccl_effects ccl_effects_of(struct ccl_work *work, const struct ccl_stmt *const *stmts,
                                  unsigned n_stmts, struct ccl_span span, const struct ccl_path *path);
int ccl_stmt_declared_words(const struct ccl_stmt *stmt);
bool ccl_type_holds_pointer(const struct ccl_type *type);

/* arithmetic.c */
int ccl_stmt_cost(const struct ccl_plan *plan, const struct ccl_stmt *stmt);
/* Whether the compiler could fuse the value into an addition; and whether a callee adds that parameter. */
bool ccl_expr_is_product(const struct ccl_expr *expr);
bool ccl_function_adds(const struct ccl_function *function, unsigned parameter);
bool ccl_expr_adds(const struct ccl_expr *expr);
/* Without signs and conversions that change nothing. */
const struct ccl_expr *ccl_expr_magnitude(const struct ccl_expr *expr);

/* overlap.c: these may add to the work's assumptions. With "counter", only different iterations of that loop
 * count. "within" is the innermost step around both, whose iterations do not count. */
bool ccl_touches_conflict(struct ccl_work *work, const struct ccl_touch *a, const struct ccl_touch *b,
                          const struct ccl_step *within, ccl_value counter);
bool ccl_accesses_conflict(struct ccl_work *work, const struct ccl_access *a, const struct ccl_access *b,
                           const struct ccl_step *within, ccl_value counter);
/* The offset of an element with constant subscripts; else -1. */
int64_t ccl_touch_offset(struct ccl_work *work, const struct ccl_touch *touch);
/* At the present values of the user's constants; 0 if it is not constant. */
int ccl_plan_trips(const struct ccl_plan *plan, const struct ccl_stmt *loop);

/* dealing.c: turn the loops whose iterations are independent into DEALT steps. */
void ccl_work_deal_loops(struct ccl_work *work);
/* The statements of a loop's body. */
const struct ccl_stmt *const *ccl_loop_statements(const struct ccl_stmt *loop, unsigned *n_stmts);

/* locals.c: find each variable's users; and refuse names and pointers that would not survive a move. */
void ccl_work_find_locals(struct ccl_work *work);
bool ccl_work_check_locals(struct ccl_work *work);
/* The most words that the original has live at once, in the order in which it is written. */
int ccl_work_peak_words(const struct ccl_work *work);

/* stages.c: choose the common steps and each variable's home. A stage is a dealt loop, a step that every role
 * follows, or the tasks between those; the team meets between two stages. */
bool ccl_work_form_stages(struct ccl_work *work);
/* Whether it reads what some role may be about to change. */
bool ccl_step_reads_shared_state(const struct ccl_work *work, const struct ccl_step *step);

/* products.c: before loops are dealt, join the steps from a product in an array to its addition. */
void ccl_work_join_products(struct ccl_work *work);
/* For a variable in shared memory; and for one that is known to part the two. Refuse unless the user allows
 * it. */
bool ccl_work_keeps_products_whole(struct ccl_work *work, const struct ccl_local *local);
bool ccl_work_may_part(struct ccl_work *work, const struct ccl_variable *product, const struct ccl_step *sum);
#endif
