/* Which of a region's loads can be made at its start, and what has to be checked at run time for that. */
#ifndef CCL_TRANSFORMS_HOIST_MOVES_H
#define CCL_TRANSFORMS_HOIST_MOVES_H
#include "transforms/hoist/spelling.h"

/* A list in the plan's arena. */
struct ccl_item {
    const struct ccl_item *next;
    const void *data;
};

/* What has to hold at the region's start: an expression; or that a range, given by pointers to its ends,
 * overlaps no other range, or no one element. */
struct ccl_condition {
    enum { CCL_IS_TRUE, CCL_RANGES_APART, CCL_ELEMENT_APART } kind;
    const char *text;
};

/* What it takes to evaluate an expression early. */
struct ccl_needs {
    int stage; /* the longest chain of early loads that it waits for */
    const struct ccl_item *definitions, *conditions;
    bool uses_index, uses_bump;
};

/* An address that is known only once a batch is under way, and must not lie in a range. */
struct ccl_probe {
    const struct ccl_access *access;
    struct ccl_needs needs;
    const char *range; /* pointers to its ends */
};

struct ccl_move {
    const struct ccl_access *load;
    const struct ccl_site *site;
    bool is_legal;
    struct ccl_needs needs;
    const struct ccl_item *probes;
    /* If the value is kept until its use; others are only repeated where an address needs them. */
    const char *name, *type;
    bool is_repeat; /* of an earlier move, whose name it shares */
};

/* The form that the loads take. */
struct ccl_scheme {
    int n_iterations;   /* that a load may get ahead of a store, and one more */
    const char *suffix; /* of the names */
    /* Batches are loaded in stages, with guards and probes. Other loads are one expression each. */
    bool has_stages;
    unsigned first_offset;                  /* loads whose text is before this stay */
    struct ccl_speller first, second, last; /* of the iterations that are left */
};

struct ccl_moves {
    GPtrArray *kept; /* struct ccl_move, in the order of the loads, without repeats */
    GPtrArray *probes;
    GPtrArray *conditions; /* with no two alike */
    int n_words;           /* of the values that are kept */
};

/* Refuses if no load can move. Clear "moves" in any case. */
bool ccl_moves_find(struct ccl_region *region, const struct ccl_scheme *scheme, struct ccl_moves *moves);
void ccl_moves_clear(struct ccl_moves *moves);
void ccl_moves_require(struct ccl_moves *moves, const struct ccl_condition *condition);
/* Whether a condition or a probe has that name in it. */
bool ccl_moves_mention(const struct ccl_moves *moves, const char *name);
/* Print "if (FIRST && CONDITIONS) {", unless there is nothing to test. "first" may be NULL. */
bool ccl_moves_open_check(const struct ccl_moves *moves, const char *first, struct ccl_code *code);

/* The rest is shared by moves.c, needs.c and hazards.c. */
struct ccl_mover {
    struct ccl_region *region;
    const struct ccl_scheme *scheme;
    const char *obstacle; /* the first reason why a load stays */
    GHashTable *barred;   /* load -> why it cannot pass some store */
    bool forbids_loads;
};

bool ccl_mover_give_up(struct ccl_mover *mover, const char *format, ...) G_GNUC_PRINTF(2, 3);
const struct ccl_move *ccl_mover_try(struct ccl_mover *mover, const struct ccl_access *load);
void ccl_items_add(struct ccl_plan *plan, const struct ccl_item **items, const void *data);

/* needs.c: add what it takes to evaluate, early, an expression that runs under "guard"; the address of a
 * place; and the guard itself. False if that cannot be done. */
bool ccl_needs_add(struct ccl_mover *mover, const struct ccl_expr *expr, const struct ccl_guard *guard,
                   struct ccl_needs *needs);
bool ccl_needs_add_address(struct ccl_mover *mover, const struct ccl_expr *place,
                           const struct ccl_guard *guard, struct ccl_needs *needs);
bool ccl_needs_add_guard(struct ccl_mover *mover, const struct ccl_guard *guard, struct ccl_needs *needs);

/* hazards.c: whether no store that the load would pass writes what it reads, given the conditions and the
 * probes that this adds to the move. */
bool ccl_move_passes_stores(struct ccl_mover *mover, struct ccl_move *move, bool may_probe);
/* offsets.c: a constant of the kernel's own that only one of two addresses is made from, or NULL. */
const char *ccl_plan_constant_between(const struct ccl_plan *plan, const struct ccl_access *a,
                                      const struct ccl_access *b);
/* checks.c: the name of the helper that probes call. */
const char *ccl_plan_probe_helper(struct ccl_plan *plan);
#endif
