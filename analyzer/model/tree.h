/* The model: a small C-like tree for kernels, the functions they call and the host code that launches them.
 * Templates are instantiated, references are pointers, and every read of memory is an explicit LOAD. */
#ifndef CCL_MODEL_TREE_H
#define CCL_MODEL_TREE_H
#include "analyzer/model/source.h"
#include "analyzer/model/type.h"

enum ccl_space { CCL_SPACE_LOCAL, CCL_SPACE_GLOBAL, CCL_SPACE_SHARED, CCL_SPACE_CONSTANT, CCL_SPACE_HOST };

enum ccl_builtin { CCL_THREAD_INDEX, CCL_BLOCK_INDEX, CCL_BLOCK_DIM, CCL_GRID_DIM, CCL_N_BUILTINS };

enum ccl_operator {
    CCL_OP_NONE, /* plain assignment */
    CCL_OP_ADD,
    CCL_OP_SUB,
    CCL_OP_MUL,
    CCL_OP_DIV,
    CCL_OP_MOD,
    CCL_OP_SHL,
    CCL_OP_SHR,
    CCL_OP_AND,
    CCL_OP_OR,
    CCL_OP_XOR,
    CCL_OP_MIN,
    CCL_OP_MAX,
    CCL_OP_LT,
    CCL_OP_LE,
    CCL_OP_GT,
    CCL_OP_GE,
    CCL_OP_EQ,
    CCL_OP_NE,
    CCL_OP_LOGICAL_AND,
    CCL_OP_LOGICAL_OR,
    CCL_OP_COMMA,
    CCL_OP_LIBRARY, /* an overloaded operator whose body we do not read */
    CCL_OP_NEGATE,
    CCL_OP_COMPLEMENT,
    CCL_OP_NOT,
    CCL_OP_ABS,
    CCL_OP_CEIL,
    CCL_OP_FLOOR,
};

enum ccl_intrinsic {
    CCL_INTRINSIC_PURE,       /* a function of its operands alone */
    CCL_INTRINSIC_PER_THREAD, /* may give each thread anything */
    CCL_INTRINSIC_PER_WARP,   /* gives all lanes one value: votes, reductions */
    CCL_INTRINSIC_FETCH,      /* reads a texture or a surface */
    CCL_INTRINSIC_SHUFFLE,    /* (value, source lane, width); the width is not a number unless lanes ask for a
                                 lane */
    CCL_INTRINSIC_BARRIER,  /* a function's arguments; or PTX's (id, perhaps a count), if those can be read */
    CCL_INTRINSIC_ATOMIC,   /* (place, operands...) */
    CCL_INTRINSIC_COPY,     /* (to, from, bytes) */
    CCL_INTRINSIC_ALLOCATE, /* gives a fresh aligned allocation; (bytes) */
    CCL_INTRINSIC_EXIT,     /* the thread, or the program, stops */
    CCL_INTRINSIC_EXTERNAL, /* a body we cannot see; it may use any pointer it is given */
};

/* The name of an external intrinsic whose operands are a pointer to a function and its arguments. */
#define CCL_INDIRECT_CALL "a function pointer"
/* The name of a per-thread intrinsic that stands for inline PTX whose text or jumps we cannot follow. */
#define CCL_UNREAD_ASSEMBLY "unread asm"

enum ccl_expr_kind {
    /* Places, which have an address. */
    CCL_EXPR_VARIABLE,
    CCL_EXPR_DEREF,     /* (pointer); a[i] is DEREF(a + i) */
    CCL_EXPR_MEMBER,    /* (place), at "offset_bytes" */
    CCL_EXPR_TEMPORARY, /* (value), given a place */
    /* Values. */
    CCL_EXPR_INT,
    CCL_EXPR_REAL,
    CCL_EXPR_BUILTIN,
    CCL_EXPR_FUNCTION,
    CCL_EXPR_LOAD,        /* (place) */
    CCL_EXPR_ADDRESS,     /* (place) */
    CCL_EXPR_ASSIGN,      /* (place, value); "op" makes it compound */
    CCL_EXPR_UNARY,       /* (value) */
    CCL_EXPR_BINARY,      /* (value, value) */
    CCL_EXPR_CONDITIONAL, /* (condition, value, value) */
    CCL_EXPR_CAST,        /* (value) */
    CCL_EXPR_AGGREGATE,   /* (values...) at "offsets_bytes"; the rest is zero */
    CCL_EXPR_CALL,        /* (arguments...); a method's object comes first, by address */
    CCL_EXPR_CONSTRUCT,   /* (arguments...); "function" initializes a fresh object */
    CCL_EXPR_INTRINSIC,
    CCL_EXPR_LAUNCH,     /* (kernel, grid, block, shared bytes, arguments...) */
    CCL_EXPR_STATEMENTS, /* (value), after "body" has run */
};

enum { CCL_LAUNCH_KERNEL, CCL_LAUNCH_GRID, CCL_LAUNCH_BLOCK, CCL_LAUNCH_SHARED, CCL_LAUNCH_ARGUMENTS };

struct ccl_variable {
    const char *name;
    const struct ccl_type *type;
    struct ccl_span span;
    enum ccl_space space;
    unsigned index; /* among its function's locals */
    bool is_restrict;
    const struct ccl_expr *fixed_value; /* of a variable outside functions that nothing changes */
};

struct ccl_expr {
    enum ccl_expr_kind kind;
    const struct ccl_type *type;
    struct ccl_span span;
    const struct ccl_expr *const *operands;
    unsigned n_operands;
    bool is_volatile; /* a place of a volatile type, however that is spelled; or one that __ldcv reads */
    bool is_implied;  /* a place that a library function reaches by a pointer, so its text is no lvalue */
    union {
        int64_t integer;
        double real;
        int64_t offset_bytes;
        const int64_t *offsets_bytes;
        const struct ccl_variable *variable;
        const struct ccl_function *function;
        const struct ccl_stmt *body;
        bool has_packed_arguments; /* a launch whose one argument is an array of addresses */
        struct {
            enum ccl_operator op;
            bool is_postfix;
        };
        struct {
            enum ccl_builtin builtin;
            unsigned axis;
            bool is_in_rank; /* a part of a linear number, such as the lane's, which suits any shape */
        };
        struct {
            enum ccl_intrinsic intrinsic;
            const char *name;
        };
    };
};

enum ccl_stmt_kind {
    CCL_STMT_BLOCK,   /* children */
    CCL_STMT_DECLARE, /* variable = expr, if any */
    CCL_STMT_EXPR,
    CCL_STMT_IF,     /* expr, body, otherwise */
    CCL_STMT_LOOP,   /* expr (NULL is true), body, step */
    CCL_STMT_SWITCH, /* expr, children, among them the cases */
    CCL_STMT_CASE,   /* expr, or NULL for the default */
    CCL_STMT_BREAK,
    CCL_STMT_CONTINUE,
    CCL_STMT_RETURN,
    CCL_STMT_GOTO,
    CCL_STMT_LABEL,
};

struct ccl_stmt {
    enum ccl_stmt_kind kind;
    struct ccl_span span;
    const struct ccl_expr *expr, *step;
    const struct ccl_stmt *body, *otherwise;
    const struct ccl_stmt *const *children;
    unsigned n_children;
    const struct ccl_variable *variable;
    const char *label;
    bool runs_body_first;   /* do ... while */
    bool is_jumped_back_to; /* a label above one of its gotos */
};

struct ccl_function {
    const char *name;         /* as written */
    const char *display_name; /* with template arguments */
    struct ccl_span span, name_span;
    const struct ccl_type *result;
    const struct ccl_variable *const *parameters; /* "this" first */
    unsigned n_parameters, n_locals;
    const struct ccl_stmt *body; /* NULL if out of view, or for host code of no interest */
    const char *error;           /* why the body cannot be trusted */
    unsigned index;              /* among the program's functions */
    bool is_kernel, leads_to_launch, is_called;
    int max_threads; /* from __launch_bounds__, or 0 */
    /* For a template that nothing instantiates: the instantiations we made up share one "guess_group". */
    const char *guess_group;
    const char *address; /* with an outline: C++ for a pointer to this kernel, valid at the end of the file */
};

/* A kernel that could not be lowered at all. */
struct ccl_skipped_kernel {
    const char *name, *reason;
    struct ccl_span span;
};

struct ccl_program {
    struct ccl_arena *arena;
    int arch;              /* the NN of the sm_NN that it was read for */
    GPtrArray *sources;    /* the user's files, the main one first */
    GPtrArray *functions;  /* struct ccl_function */
    GPtrArray *kernels;    /* those of "functions" that are kernels defined in the user's files */
    GPtrArray *host_roots; /* host functions that lead to a launch: first those that nothing in view calls */
    GPtrArray *skipped;    /* struct ccl_skipped_kernel */
    GPtrArray *errors;     /* strings: every error that libclang found, with its place */
    GPtrArray *messages;   /* strings: missing headers and what to do about them */
    GPtrArray *outline;    /* struct ccl_declaration, if the input asked for them */
};

struct ccl_program *ccl_program_new(void);
void ccl_program_free(struct ccl_program *program);

static inline bool ccl_expr_is_place(const struct ccl_expr *expr)
{
    return expr->kind <= CCL_EXPR_TEMPORARY;
}

/* Call "visit" on every expression below, parents first. Either root may be NULL. */
typedef void ccl_expr_visitor(const struct ccl_expr *expr, void *data);
void ccl_expr_walk(const struct ccl_expr *expr, ccl_expr_visitor *visit, void *data);
void ccl_stmt_walk(const struct ccl_stmt *stmt, ccl_expr_visitor *visit, void *data);

const char *ccl_space_name(enum ccl_space space);
const char *ccl_builtin_name(enum ccl_builtin builtin, unsigned axis);

/* Append the program as indented text, for --dump model. */
void ccl_program_dump(const struct ccl_program *program, GString *out);
#endif
