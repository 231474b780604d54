/* Private: the decoded form of a PTX module, which the parser builds and the interpreter runs. */
#ifndef CCL_VERIFIER_EMULATOR_PROGRAM_H
#define CCL_VERIFIER_EMULATOR_PROGRAM_H
#include "verifier/emulator/results.h"

enum { N_LANES = 32 };
#define ALL_LANES UINT32_MAX

/* The generic address space. Host-visible memory keeps its host address, which lies below all of these. */
#define SHARED_WINDOW (UINT64_C(1) << 48)
#define LOCAL_WINDOW (UINT64_C(2) << 48)
#define PARAMETER_WINDOW (UINT64_C(3) << 48)
#define FUNCTION_WINDOW (UINT64_C(4) << 48)
#define DEVICE_WINDOW (UINT64_C(1) << 56)

/* Each shared variable sits in the middle of its own slot, so that an overrun cannot land in a neighbour.
 * Slot 0 is dynamic shared memory. */
enum { SHARED_SLOT_BYTES = 1 << 20, N_SHARED_SLOTS = 4095 };

/* Past those slots is the shared memory that the driver reserves. Cooperative groups take its address in much
 * code that never uses it, so only an access to it is unsupported. */
#define RESERVED_SHARED_ADDRESS ((uint32_t)N_SHARED_SLOTS * SHARED_SLOT_BYTES)

/* One value per lane. Bits above the width of a value's type are unspecified: readers truncate. */
struct lanes {
    uint64_t of[N_LANES];
};

enum bank { BANK_REGISTER, BANK_CONSTANT, BANK_SPECIAL, BANK_VARIABLE, N_BANKS };

enum special {
    SPECIAL_THREAD,                          /* x, y, z */
    SPECIAL_BLOCK_SIZE = SPECIAL_THREAD + 3, /* x, y, z */
    SPECIAL_BLOCK = SPECIAL_BLOCK_SIZE + 3,  /* x, y, z */
    SPECIAL_GRID_SIZE = SPECIAL_BLOCK + 3,   /* x, y, z */
    SPECIAL_LANE = SPECIAL_GRID_SIZE + 3,
    SPECIAL_LANES_EQ,
    SPECIAL_LANES_LT,
    SPECIAL_LANES_LE,
    SPECIAL_LANES_GT,
    SPECIAL_LANES_GE,
    SPECIAL_WARP,
    SPECIAL_DYNAMIC_SHARED,
    SPECIAL_CLOCK,
    SPECIAL_FRAME, /* the generic address of the running function's local memory */
    N_SPECIALS
};

/* All zeros is register 0, which every function keeps as a sink. */
struct operand {
    uint8_t bank;
    bool negated;
    uint32_t index;
    int64_t offset; /* added to an address or to the address of a symbol */
};

enum float_format {
    FORMAT_NONE,
    FORMAT_F16,
    FORMAT_BF16,
    FORMAT_F32,
    FORMAT_F64,
    FORMAT_TF32,
    FORMAT_E4M3,
    FORMAT_E5M2
};

struct type {
    uint8_t bits; /* of the whole value: 32 for f16x2 */
    bool is_signed;
    uint8_t format;
    bool is_pair;
};

/* An instruction holds one value for each group of modifiers; 0 when none was written. */
enum modifier_group {
    MOD_NEAREST, /* .rn, .approx and .full, which change nothing here */
    MOD_ROUNDING,
    MOD_INTEGRAL, /* .rni and the like */
    MOD_FTZ,
    MOD_CLAMP,
    MOD_FINITE,
    MOD_NAN,
    MOD_COMPARE,
    MOD_OPERATION,
    MOD_SPACE,
    MOD_ORDER,
    MOD_SCOPE,
    MOD_CACHE,
    MOD_VECTOR,
    MOD_ALIGNED,
    MOD_UNIFORM,
    N_MODIFIER_GROUPS
};

enum rounding { ROUND_NEAREST = 1, ROUND_ZERO, ROUND_DOWN, ROUND_UP };
enum clamp { CLAMP_SATURATE = 1, CLAMP_RELU };
enum relation { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 }; /* a comparison is a set of these */
enum operation {
    OP_AND = 1,
    OP_OR,
    OP_XOR,
    OP_ADD,
    OP_MIN,
    OP_MAX,
    OP_INC,
    OP_DEC,
    OP_EXCH,
    OP_CAS,
    OP_POPC
};
enum space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_CONSTANT, SPACE_LOCAL, SPACE_PARAMETER };
enum order { ORDER_WEAK, ORDER_VOLATILE, ORDER_RELAXED, ORDER_ACQUIRE, ORDER_RELEASE };

enum flow {
    FLOW_NEXT,
    FLOW_PAUSE,  /* continues at the next instruction, but may block, call or stop */
    FLOW_BRANCH, /* to "target" */
    FLOW_CASE,   /* to "target" in some lanes, whatever the guard */
    FLOW_EXIT
};

/* A .loc directive. */
struct position {
    uint32_t file, line, column;
    const struct position *inlined_at;
};

struct warp;
struct instruction;

/* Execute "in" for the lanes of "mask", which is never empty. */
typedef void handler(struct warp *warp, const struct instruction *in, uint32_t mask);

struct instruction {
    handler *run;
    struct operand *operands; /* vectors are flattened; padded with sinks to at least MIN_OPERANDS */
    struct operand guard;
    bool is_guarded, has_address;
    bool is_read_only; /* a load of memory that the kernel does not write */
    uint8_t n_results; /* the operands that it writes, which come first */
    bool ends_run;     /* the scheduler looks at the warp after this instruction */
    uint8_t flow;
    uint8_t variant; /* tells apart the forms that share a handler */
    uint8_t n_elements;
    uint8_t modifiers[N_MODIFIER_GROUPS];
    struct type type, source_type; /* the first and the last type written */
    uint32_t n_operands;
    uint32_t target;
    uint32_t join; /* where lanes that part here meet again */
    const struct position *position;
    const struct form *form;
};

enum { MIN_OPERANDS = 6 };

struct function {
    struct ccl_ptx_entry entry; /* first, so that an entry leads back to its function */
    uint32_t index;
    bool is_kernel, is_defined, is_address_taken, calls_indirectly;
    uint32_t first, end; /* its instructions; the last one leaves it */
    uint32_t n_registers, frame_bytes;
    GArray *parameters; /* of struct ccl_ptx_parameter; a device function's are in its frame, */
    uint32_t n_results; /* results first */
    char *unsupported;
    const struct position *position;
    GPtrArray *callees;
    GPtrArray *shared; /* the shared variables that it names; for a kernel, also through its callees */
};

/* Part of an initializer: "n_bytes" of an address, from bit "shift" up. */
struct relocation {
    uint64_t at_bytes;
    uint8_t n_bytes, shift;
    struct operand address;
};

struct variable {
    struct ccl_ptx_variable public;
    uint32_t index;
    uint32_t shared_address;
    GByteArray *initializer;
    GArray *relocations;
};

struct source_file {
    const char *path; /* interned */
    bool is_toolkit;
};

struct ccl_ptx_module {
    unsigned target;
    bool reads_clock;
    GArray *code;      /* of struct instruction */
    GArray *constants; /* of struct lanes */
    GPtrArray *functions, *kernels, *variables;
    GHashTable *files; /* by number */
    GPtrArray *owned;  /* names, operands and positions */
};

struct ccl_ptx_module *ccl_module_new(void);
struct function *ccl_module_add_function(struct ccl_ptx_module *module, const char *name);
struct variable *ccl_module_add_variable(struct ccl_ptx_module *module, const char *name);
void ccl_module_add_file(struct ccl_ptx_module *module, uint32_t number, const char *path);

/* Work out what each kernel inherits from its callees. */
void ccl_module_link(struct ccl_ptx_module *module);

/* The kernel and every function that it may call. The caller frees the array. */
GPtrArray *ccl_module_reachable(const struct ccl_ptx_module *module, const struct function *kernel);

/* Append the user's frames of "position" to "chain", innermost first. */
void ccl_module_locate(const struct ccl_ptx_module *module, const struct position *position,
                       struct ccl_emu_chain *chain);

/* Set "join" and "ends_run" throughout a function whose branches are resolved. */
void ccl_flow_analyze(struct instruction *code, const struct function *function);

static inline const struct instruction *instruction_at(const struct ccl_ptx_module *module, uint32_t pc)
{
    return &g_array_index(module->code, struct instruction, pc);
}
#endif
