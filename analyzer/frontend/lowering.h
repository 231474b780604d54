/* The state of lowering one translation unit, shared by the files of this folder. */
#ifndef CCL_FRONTEND_LOWERING_H
#define CCL_FRONTEND_LOWERING_H
#include <clang-c/Index.h>
#include "analyzer/frontend/frontend.h"

typedef const struct ccl_expr *ccl_expr;

struct ccl_error {
    struct ccl_span span;
    const char *message;
};

/* What the survey of the unit found out about one function with a body in the user's files. */
struct ccl_definition {
    CXCursor cursor;
    GPtrArray *callers; /* struct ccl_definition */
    unsigned n_nodes;
    bool is_kernel, leads_to_launch;
    bool is_queued, is_device;
};

/* The function being lowered. */
struct ccl_scope {
    struct ccl_function *function;
    CXCursor cursor;
    GHashTable *locals;  /* cursor -> struct ccl_variable */
    GHashTable *by_name; /* name -> the latest of them */
    GHashTable *labels;  /* name -> struct ccl_stmt */
    const struct ccl_variable *this_pointer;
    bool is_lambda, is_device;
    unsigned depth;
};

struct ccl_lowering {
    const struct ccl_input *input;
    struct ccl_program *program;
    struct ccl_arena *arena, *scratch; /* for the model, and for what only lowering needs */
    CXTranslationUnit unit;
    GHashTable *sources, *types, *functions, *globals, *models;
    GArray *errors;             /* struct ccl_error */
    const char *missing_header; /* the first one */
    bool misses_other_headers;
    GHashTable *definitions;     /* cursor -> struct ccl_definition */
    GPtrArray *surveyed;         /* the same, in source order */
    GArray *kernel_templates;    /* CXCursor */
    GHashTable *changed_globals; /* cursors of variables that the user's code may write */
    GHashTable *constants;       /* name -> cursor of a constant outside functions */
    GQueue pending;              /* definitions whose bodies are yet to be lowered */
    GQueue pointers;             /* types whose pointee is yet to be lowered, each followed by its CXType */
    unsigned type_depth;
    struct ccl_scope *scope;
    bool is_reparse; /* of an input whose messages are already in the program */
    bool is_too_deep;
};

/* cursors.c: libclang made convenient. */
struct ccl_children {
    const CXCursor *at;
    unsigned n;
};
struct ccl_children ccl_cursor_children(struct ccl_lowering *lowering, CXCursor cursor);
struct ccl_children ccl_cursor_operands(struct ccl_lowering *lowering, CXCursor cursor);
bool ccl_cursor_has_child(CXCursor cursor, enum CXCursorKind kind);
/* The first node of a kind at or below "cursor", or the null cursor. */
CXCursor ccl_cursor_find(CXCursor cursor, enum CXCursorKind kind);
const char *ccl_string_keep(struct ccl_lowering *lowering, CXString string);
const char *ccl_cursor_name(struct ccl_lowering *lowering, CXCursor cursor);
bool ccl_cursor_is_library(CXCursor cursor);
bool ccl_cursor_is_function(CXCursor cursor);
/* Whether it is the call operator of a lambda. */
bool ccl_cursor_is_lambda(struct ccl_lowering *lowering, CXCursor function);
/* A table keyed on declarations, whichever redeclaration a cursor shows. */
GHashTable *ccl_cursor_table_new(void);
void *ccl_cursor_lookup(GHashTable *table, CXCursor cursor);
void ccl_cursor_insert(GHashTable *table, CXCursor cursor, const void *value);

/* locations.c */
const struct ccl_source *ccl_source_of(struct ccl_lowering *lowering, CXFile file);
struct ccl_span ccl_location_span(struct ccl_lowering *lowering, CXSourceLocation location);
struct ccl_span ccl_cursor_span(struct ccl_lowering *lowering, CXCursor cursor);
/* The text where a token is spelled, be that in a macro's definition. */
const char *ccl_location_text(struct ccl_lowering *lowering, CXSourceLocation location);

/* errors.c */
void ccl_errors_collect(struct ccl_lowering *lowering);
/* The first error in a range, or NULL. */
const struct ccl_error *ccl_errors_find(struct ccl_lowering *lowering, struct ccl_span span);
const char *ccl_error_describe(struct ccl_lowering *lowering, const struct ccl_error *error);
/* Words to put after an error, on the headers that may explain it; empty if none is missing. */
const char *ccl_errors_hint(struct ccl_lowering *lowering);
/* Mark the current function as not to be trusted. */
void ccl_scope_spoil(struct ccl_lowering *lowering, struct ccl_span span, const char *message);

/* lost.c */
void ccl_find_lost_kernels(struct ccl_lowering *lowering);
/* In text that starts with a kernel's head: the name before the parameters, if a body follows them. */
const char *ccl_kernel_name_at(struct ccl_lowering *lowering, const char *text);

/* outline.c */
void ccl_outline_read(struct ccl_lowering *lowering);
const char *ccl_outline_spell_address(struct ccl_lowering *lowering, CXCursor kernel);

/* survey.c */
void ccl_survey(struct ccl_lowering *lowering);
struct ccl_definition *ccl_survey_definition(struct ccl_lowering *lowering, CXCursor function);
/* The configuration call of "kernel<<<...>>>(...)", or the null cursor. */
CXCursor ccl_launch_configuration(CXCursor call);

/* types.c */
const struct ccl_type *ccl_lower_type(struct ccl_lowering *lowering, CXType type);
const struct ccl_type *ccl_type_of(struct ccl_lowering *lowering, CXCursor cursor);
/* Where "part", a base class or an anonymous member, lies in "whole"; 0 if it does not. */
int64_t ccl_type_offset_of_part(const struct ccl_type *whole, const struct ccl_type *part);

/* build.c: making nodes. */
struct ccl_expr *ccl_build(struct ccl_lowering *lowering, enum ccl_expr_kind kind,
                           const struct ccl_type *type, struct ccl_span span, unsigned n_operands,
                           const ccl_expr *operands);
ccl_expr ccl_build_int(struct ccl_lowering *lowering, const struct ccl_type *type, int64_t number);
ccl_expr ccl_build_value(struct ccl_lowering *lowering, ccl_expr expr);
ccl_expr ccl_build_address(struct ccl_lowering *lowering, ccl_expr expr);
ccl_expr ccl_build_deref(struct ccl_lowering *lowering, ccl_expr pointer, const struct ccl_type *type,
                         struct ccl_span span);
ccl_expr ccl_build_member(struct ccl_lowering *lowering, ccl_expr object, int64_t offset_bytes,
                          const struct ccl_type *type, struct ccl_span span);
/* The variable as a place; for a reference, what it refers to. */
ccl_expr ccl_build_variable(struct ccl_lowering *lowering, const struct ccl_variable *variable,
                            struct ccl_span span);
ccl_expr ccl_build_through_reference(struct ccl_lowering *lowering, ccl_expr place);
ccl_expr ccl_build_cast(struct ccl_lowering *lowering, ccl_expr value, const struct ccl_type *type);
/* What initializes a variable or a parameter of "type" from "expr". */
ccl_expr ccl_build_initial(struct ccl_lowering *lowering, ccl_expr expr, const struct ccl_type *type);
ccl_expr ccl_build_binary(struct ccl_lowering *lowering, enum ccl_operator op, const struct ccl_type *type,
                          ccl_expr a, ccl_expr b);
struct ccl_expr *ccl_build_assign(struct ccl_lowering *lowering, enum ccl_operator op, ccl_expr place,
                                  ccl_expr value);
ccl_expr ccl_build_builtin(struct ccl_lowering *lowering, enum ccl_builtin builtin, unsigned axis);
/* The operands fill the leading fields of "type". */
ccl_expr ccl_build_record(struct ccl_lowering *lowering, const struct ccl_type *type, unsigned n_operands,
                          const ccl_expr *operands);
ccl_expr ccl_build_builtin_vector(struct ccl_lowering *lowering, const struct ccl_type *type,
                                  enum ccl_builtin builtin);
ccl_expr ccl_build_intrinsic(struct ccl_lowering *lowering, enum ccl_intrinsic intrinsic, const char *name,
                             const struct ccl_type *type, struct ccl_span span, unsigned n_operands,
                             const ccl_expr *operands);
struct ccl_stmt *ccl_build_stmt(struct ccl_lowering *lowering, enum ccl_stmt_kind kind, struct ccl_span span,
                                ccl_expr expr);
/* Takes the array. */
struct ccl_stmt *ccl_build_block(struct ccl_lowering *lowering, struct ccl_span span, GPtrArray *children);

/* variables.c */
struct ccl_variable *ccl_scope_add_local(struct ccl_lowering *lowering, const char *name,
                                         const struct ccl_type *type);
const struct ccl_variable *ccl_lower_variable(struct ccl_lowering *lowering, CXCursor declaration);
const struct ccl_stmt *ccl_lower_declaration(struct ccl_lowering *lowering, CXCursor declaration);
ccl_expr ccl_lower_reference(struct ccl_lowering *lowering, CXCursor declaration, const struct ccl_type *type,
                             struct ccl_span span);
ccl_expr ccl_lower_this(struct ccl_lowering *lowering);
ccl_expr ccl_lower_lambda(struct ccl_lowering *lowering, CXCursor lambda);

/* expressions.c: a place or a value, as the source has it; and the same as a value. */
ccl_expr ccl_lower(struct ccl_lowering *lowering, CXCursor cursor);
ccl_expr ccl_lower_value(struct ccl_lowering *lowering, CXCursor cursor);
/* The number that a cursor is known to evaluate to, or NULL. Side effects are lost. */
ccl_expr ccl_lower_constant(struct ccl_lowering *lowering, CXCursor cursor);
/* Count one level of nesting, or refuse it. Leave by decrementing scope->depth. */
bool ccl_scope_enter(struct ccl_lowering *lowering);

/* initializers.c */
ccl_expr ccl_lower_init_list(struct ccl_lowering *lowering, CXCursor cursor);
/* The expression after the "=" of a field or a parameter, or the null cursor. */
CXCursor ccl_cursor_default_value(struct ccl_lowering *lowering, CXCursor declaration);
void ccl_lower_member_initializers(struct ccl_lowering *lowering, CXCursor cursor, GPtrArray *statements);

/* calls.c, library.c, launches.c, groups.c */
struct ccl_call_site {
    CXCursor cursor, callee;
    const char *name;
    struct ccl_span span;
    const struct ccl_type *type; /* of the result; a pointer for a reference */
    ccl_expr object;             /* of a method, as written */
    const ccl_expr *arguments;   /* as written: places or values */
    const struct ccl_type *const *parameter_types;
    unsigned n_arguments;
};
ccl_expr ccl_lower_call(struct ccl_lowering *lowering, CXCursor call);
ccl_expr ccl_lower_user_call(struct ccl_lowering *lowering, const struct ccl_call_site *site);
ccl_expr ccl_lower_library_call(struct ccl_lowering *lowering, const struct ccl_call_site *site);
/* cudaLaunchKernel(kernel, grid, block, arguments, shared bytes, stream) */
ccl_expr ccl_lower_runtime_launch(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                                  int detail);
/* cudaLaunchKernelEx(&configuration, kernel, arguments...) */
ccl_expr ccl_lower_configured_launch(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                                     int is_packed);
/* For cooperative groups; NULL for any other call, and for one that may touch memory. */
ccl_expr ccl_lower_group_call(struct ccl_lowering *lowering, const struct ccl_call_site *site);
/* The thread's linear number in its block. */
ccl_expr ccl_build_thread_rank(struct ccl_lowering *lowering);

/* statements.c, loops.c, assembly.c */
const struct ccl_stmt *ccl_lower_stmt(struct ccl_lowering *lowering, CXCursor cursor);
/* "cursor" as a condition, after "variable" has been declared, unless that is the null cursor. */
ccl_expr ccl_lower_condition(struct ccl_lowering *lowering, CXCursor variable, CXCursor cursor);
const struct ccl_stmt *ccl_lower_loop(struct ccl_lowering *lowering, CXCursor cursor);
const struct ccl_stmt *ccl_lower_assembly(struct ccl_lowering *lowering, CXCursor cursor);

/* functions.c: the function now, and its body at the next ccl_lower_pending, if that is of interest. */
struct ccl_function *ccl_lower_function(struct ccl_lowering *lowering, CXCursor declaration);
void ccl_lower_pending(struct ccl_lowering *lowering);

/* lowering.c */
struct ccl_lowering *ccl_lowering_new(const struct ccl_input *input, struct ccl_program *program,
                                      CXTranslationUnit unit);
/* Disposes of the unit too. */
void ccl_lowering_free(struct ccl_lowering *lowering);
#endif
