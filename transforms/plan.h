/* One attempt at one rewrite of one instantiation: its edits, or why it is refused. */
#ifndef CCL_TRANSFORMS_PLAN_H
#define CCL_TRANSFORMS_PLAN_H
#include "transforms/steps/edits.h"
#include "transforms/steps/effects.h"
#include "transforms/subject.h"

struct ccl_plan {
    const struct ccl_subject *subject;
    const struct ccl_behaviour *behaviour;
    const struct ccl_stmt *body; /* the kernel's braces */
    struct ccl_pool *pool;
    struct ccl_arena *arena;
    struct ccl_edits *edits;
    GHashTable *names; /* those handed out: wanted -> given */
    const char *refusal;
    bool is_needless; /* the refusal is only that the kernel has no use for the rewrite */
    bool checks_overlap, checks_alignment; /* at run time */
    bool changes_rounding;
    double modelled_gain;  /* over plain staging, for a rewrite that competes with it */
    const char *copy_name; /* of the kernel that the edits put beside the original, or NULL */
};

struct ccl_plan *ccl_plan_new(const struct ccl_subject *subject, const struct ccl_behaviour *behaviour);
void ccl_plan_free(struct ccl_plan *plan);

/* Keep the first reason given, and return false. */
bool ccl_plan_refuse(struct ccl_plan *plan, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Refuse if the statement uses any of those CCL_USES kinds, or has code that another build would switch on.
 */
bool ccl_plan_forbid(struct ccl_plan *plan, const struct ccl_stmt *stmt, unsigned kinds);

const char *ccl_plan_printf(struct ccl_plan *plan, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *ccl_plan_text(struct ccl_plan *plan, struct ccl_span span);
/* The comments in a range, each after a space. */
const char *ccl_plan_comments(struct ccl_plan *plan, struct ccl_span span);
/* Refuse if the edits would drop one of the kernel's comments. */
bool ccl_plan_keeps_comments(struct ccl_plan *plan);
/* operands.c: in parentheses if it has, or a macro in it has, an operator that starts with one of "signs". */
const char *ccl_plan_enclose(struct ccl_plan *plan, const char *text, const char *signs);
/* In parentheses, unless it is one name, number, call or element. */
const char *ccl_plan_operand(struct ccl_plan *plan, const char *text);
/* In parentheses, unless it can stand before a plus or a minus. */
const char *ccl_plan_term(struct ccl_plan *plan, const char *text);
/* A pointer to the place that "text" spells. */
const char *ccl_plan_address(struct ccl_plan *plan, const char *text);

/* NULL if no thread evaluates it. */
ccl_value ccl_plan_value(const struct ccl_plan *plan, const struct ccl_expr *expr);
/* The accesses made within a range of the kernel's text, callees included. The caller frees the array. */
GPtrArray *ccl_plan_accesses(const struct ccl_plan *plan, struct ccl_span span);
/* Whether it can be evaluated again, or elsewhere: it changes nothing and reads no memory.
 * "allowed" is an assignment to overlook, or NULL. */
bool ccl_plan_is_pure(const struct ccl_plan *plan, const struct ccl_expr *expr,
                      const struct ccl_expr *allowed);
/* Whether the access is a place, in the kernel's own text, of one scalar or vector. */
bool ccl_plan_can_replace(const struct ccl_plan *plan, const struct ccl_access *access);
/* The first access with a finding of that rule, or NULL. */
const struct ccl_access *ccl_plan_first_wanted(const struct ccl_plan *plan, const char *rule);
/* blockIdx.x * blockDim.x + threadIdx.x */
ccl_value ccl_plan_global_id(const struct ccl_plan *plan);
bool ccl_plan_is_assigned(const struct ccl_plan *plan, const struct ccl_expr *place);
bool ccl_plan_changes_within(const struct ccl_plan *plan, struct ccl_span span,
                             const struct ccl_variable *variable);
/* Whether their order matters. */
bool ccl_plan_conflict(const struct ccl_plan *plan, const struct ccl_access *a, const struct ccl_access *b);
/* element_types.c: the element type in words that follow the user's, or NULL. */
const char *ccl_plan_element_type(struct ccl_plan *plan, const struct ccl_access *access);
/* Static shared memory that the kernel can still declare; 0 if it uses the dynamic kind. */
int64_t ccl_plan_spare_shared_bytes(const struct ccl_plan *plan);

/* names.c: a name like "wanted" that collides with no name in the kernel and no macro. Asking again gives the
 * same one. */
const char *ccl_plan_name(struct ccl_plan *plan, const char *wanted);
/* The same for file scope; and for a name inside a helper, which only a macro can upset. */
const char *ccl_plan_global_name(struct ccl_plan *plan, const char *wanted);
const char *ccl_plan_word(struct ccl_plan *plan, const char *wanted);
/* Whether something at the earlier "offset" is in a scope and a branch of #if that "place" is in too. */
bool ccl_span_sees(struct ccl_span place, unsigned offset);
/* The same for the branch of #if alone. */
bool ccl_span_is_built_with(struct ccl_span place, unsigned offset);
/* Put whole lines, and an empty one, above a function and its comment. */
void ccl_plan_insert_above(struct ccl_plan *plan, struct ccl_span function, const char *lines);
/* The access's array as a word to make names from. */
const char *ccl_plan_stem(struct ccl_plan *plan, const struct ccl_access *access);
/* Whether the kernel has a variable or a parameter of that name. */
bool ccl_plan_declares(const struct ccl_plan *plan, const char *name);
/* The same for any function. A template's parameters count too. */
bool ccl_function_declares(const struct ccl_function *function, const char *name);
/* Whether the program has an #undef of that name. */
bool ccl_plan_undefines(const struct ccl_plan *plan, const char *name);
/* Put a function above the kernel, unless it is there already, and return its name. In "text", "$@" is that
 * name, any other "$word" is a local name, and a tab is one level of indentation. */
const char *ccl_plan_helper(struct ccl_plan *plan, const char *wanted, const char *text);
#endif
