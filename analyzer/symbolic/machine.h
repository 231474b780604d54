/* The symbolic evaluator's state, shared by the files of this folder.
 * Every scalar in a local variable has a slot. An aggregate value is the address of an object holding it. */
#ifndef CCL_SYMBOLIC_MACHINE_H
#define CCL_SYMBOLIC_MACHINE_H
#include "analyzer/symbolic/behaviour.h"
#include "analyzer/symbolic/substitute.h"

struct ccl_object {
    const char *name; /* NULL for a temporary */
    const struct ccl_type *type;
    ccl_value address;
    unsigned first_slot;
};

struct ccl_slot {
    ccl_value value; /* NULL until written */
    const struct ccl_origin *inputs;
    const struct ccl_object *object;
    unsigned stamp; /* scratch, for visiting a set of slots once */
    ccl_value merged;
};

struct ccl_change {
    unsigned slot;
    ccl_value value;
};

/* One way of reaching a join, with the slots that it changed since the fork. */
struct ccl_arrival {
    const struct ccl_path *path;
    ccl_value condition;
    const char *caveat;
    GArray *changes;
};

/* A point from which control splits, and to whose join it comes back. Forks nest. */
struct ccl_fork {
    struct ccl_fork *outer;
    unsigned level, n_slots, trail_length;
    const struct ccl_path *path;
    GArray *arrivals;
    bool is_left; /* control also went somewhere past the join */
};

struct ccl_frame {
    struct ccl_frame *caller;
    const struct ccl_function *function;
    const struct ccl_object **locals, *result;
    struct ccl_fork *on_return, *on_break, *on_continue;
    GHashTable *labels; /* the names that a goto has jumped to */
    unsigned depth;
};

struct ccl_machine {
    struct ccl_pool *pool;
    struct ccl_arena *arena;
    struct ccl_behaviour *behaviour; /* NULL in host code */
    GPtrArray *launches;             /* NULL in a kernel */
    GArray *slots;
    GArray *trail; /* struct ccl_change: old values, for going back to a fork */
    GHashTable *globals, *loaded;
    GHashTable *changed_by_loop; /* statement -> the slots that its last run changed */
    struct ccl_fork *fork, *probe;
    struct ccl_frame *frame;
    const struct ccl_path *path;
    const struct ccl_call *call;
    const struct ccl_origin *reads;
    bool is_dead;     /* no thread gets here */
    unsigned n_mutes; /* while a loop is probed, nothing is recorded */
    unsigned stamp, n_steps, n_loops;
    const char *obstacle; /* applies to every access from here on */
    const char *error;
};

/* objects.c: slots, and the objects that own them. */
struct ccl_slot *ccl_slot_at(struct ccl_machine *machine, unsigned index);
void ccl_slot_write(struct ccl_machine *machine, unsigned index, ccl_value value);
const struct ccl_object *ccl_object_new(struct ccl_machine *machine, const char *name,
                                        const struct ccl_type *type);
/* Give every leaf a fresh symbol named after it. */
void ccl_object_fill_with_symbols(struct ccl_machine *machine, const struct ccl_object *object);
ccl_value ccl_object_read(struct ccl_machine *machine, const struct ccl_object *object, ccl_value offset,
                          const struct ccl_type *type);
void ccl_object_write(struct ccl_machine *machine, const struct ccl_object *object, ccl_value offset,
                      const struct ccl_type *type, ccl_value value);
/* A value of any type about which we know only what it depends on. */
ccl_value ccl_machine_unknown(struct ccl_machine *machine, const struct ccl_type *type, const char *reason,
                              ccl_value operand);
struct ccl_value *ccl_machine_scalar(struct ccl_machine *machine, enum ccl_value_op op,
                                     const struct ccl_type *type, const char *name, ccl_value operand);
struct ccl_value *ccl_machine_array(struct ccl_machine *machine, const char *name, enum ccl_space space);
/* One value that differs between threads wherever any part of "value" does. */
ccl_value ccl_machine_digest(struct ccl_machine *machine, const struct ccl_type *type, ccl_value value);

/* memory.c: reads and writes through any address. "place" is NULL for ones that the source does not spell. */
ccl_value ccl_memory_load(struct ccl_machine *machine, ccl_value address, const struct ccl_type *type,
                          const struct ccl_expr *place);
void ccl_memory_store(struct ccl_machine *machine, ccl_value address, const struct ccl_type *type,
                      ccl_value value, const struct ccl_expr *place);
/* Record an access unless it is to a thread's own variable; return it, or NULL. */
struct ccl_access *ccl_memory_record(struct ccl_machine *machine, enum ccl_access_op op, ccl_value address,
                                     const struct ccl_type *type, const struct ccl_expr *place);
/* Unseen code may have written anything that depends on "operand" to the local object at "address". */
void ccl_memory_clobber(struct ccl_machine *machine, ccl_value address, const char *reason,
                        ccl_value operand);
const struct ccl_object *ccl_memory_object(ccl_value address);

/* paths.c: conditions, forks and joins. */
void ccl_path_assume(struct ccl_machine *machine, ccl_value condition);
void ccl_path_push(struct ccl_machine *machine, struct ccl_path step);
void ccl_fork_open(struct ccl_machine *machine, struct ccl_fork *fork);
/* Send the current threads to the fork's join. */
void ccl_fork_jump(struct ccl_machine *machine, struct ccl_fork *fork);
/* Undo everything since the innermost fork, to try another way. */
void ccl_fork_rewind(struct ccl_machine *machine);
/* Continue with the merge of all that arrived at "fork", and of the current threads. It stays open. */
void ccl_fork_merge(struct ccl_machine *machine, struct ccl_fork *fork);
/* Close the innermost fork: with the merge of its arrivals, or with the state it was opened in. */
void ccl_fork_join(struct ccl_machine *machine);
void ccl_fork_discard(struct ccl_machine *machine);

/* arithmetic.c: C's operators and conversions on scalars. */
ccl_value ccl_arithmetic_convert(struct ccl_machine *machine, ccl_value value, const struct ccl_type *from,
                                 const struct ccl_type *to);
ccl_value ccl_arithmetic_unary(struct ccl_machine *machine, enum ccl_operator op, const struct ccl_type *type,
                               ccl_value a);
ccl_value ccl_arithmetic_binary(struct ccl_machine *machine, enum ccl_operator op,
                                const struct ccl_type *type_a, ccl_value a, const struct ccl_type *type_b,
                                ccl_value b);

/* expressions.c, calls.c, intrinsics.c, statements.c, loops.c */
ccl_value ccl_evaluate(struct ccl_machine *machine, const struct ccl_expr *expr);
ccl_value ccl_evaluate_address(struct ccl_machine *machine, const struct ccl_expr *place);
ccl_value ccl_evaluate_condition(struct ccl_machine *machine, const struct ccl_expr *expr);
ccl_value ccl_evaluate_call(struct ccl_machine *machine, const struct ccl_expr *call);
ccl_value ccl_evaluate_intrinsic(struct ccl_machine *machine, const struct ccl_expr *call);
ccl_value ccl_evaluate_external(struct ccl_machine *machine, const struct ccl_expr *call, const char *reason);
void ccl_evaluate_launch(struct ccl_machine *machine, const struct ccl_expr *expr);
void ccl_run(struct ccl_machine *machine, const struct ccl_stmt *stmt);
void ccl_run_loop(struct ccl_machine *machine, const struct ccl_stmt *stmt);
/* Run a function whose parameters are the given objects. Return the object holding its result. */
const struct ccl_object *ccl_run_function(struct ccl_machine *machine, const struct ccl_function *function,
                                          const struct ccl_object *const *parameters);
/* Make the reads since "machine->reads" was cleared one input of what was being read before. */
void ccl_reads_resume(struct ccl_machine *machine, const struct ccl_origin *before);

/* The function that a value is the address of, or NULL. */
static inline const struct ccl_function *ccl_value_function(ccl_value value)
{
    return value->op == CCL_VALUE_SYMBOL && !(value->flags & (CCL_HAS_LOCAL | CCL_HAS_ARRAY)) ? value->owner
                                                                                              : NULL;
}

static inline ccl_value ccl_number(struct ccl_machine *machine, int64_t number)
{
    return ccl_value_number(machine->pool, number);
}
#endif
