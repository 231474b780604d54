/* What each instruction does in the model, and for how long. */
#include "verifier/emulator/forms.h"
#include "verifier/emulator/timing/listing.h"

#include <string.h>

enum { FUNCTION_ISSUE_CYCLES = 8, FUNCTION_CYCLES = 24, DIVISION_ISSUE_CYCLES = 16, DIVISION_CYCLES = 64 };

static bool is_one_of(const struct instruction *in, const char *const *opcodes)
{
    size_t length = strcspn(in->form->name, ".");

    while (*opcodes && (strlen(*opcodes) != length || strncmp(*opcodes, in->form->name, length) != 0))
        opcodes++;
    return *opcodes;
}
#define IS(in, ...) is_one_of(in, (const char *const[]){__VA_ARGS__, NULL})

static enum action action_of_copy(const char *name)
{
    if (strstr(name, "bulk_group") || strstr(name, "bulk.commit") || strstr(name, "bulk.wait"))
        return ACTION_CONTROL;
    return strstr(name, ".global")   ? ACTION_COPY
           : strstr(name, ".commit") ? ACTION_COMMIT
           : strstr(name, ".wait")   ? ACTION_AWAIT_COPIES
           : strstr(name, ".arrive") ? ACTION_SIGNAL_COPIES
                                     : ACTION_CONTROL;
}

/* Arguments are operands of the machine's instructions, and need no load. */
static enum action action_of(const struct instruction *in)
{
    if (IS(in, "ld", "ldu", "st") && in->modifiers[MOD_SPACE] == SPACE_PARAMETER)
        return ACTION_COMPUTE;
    if (IS(in, "ld", "ldu"))
        return ACTION_LOAD;
    if (IS(in, "st"))
        return ACTION_STORE;
    if (IS(in, "atom", "red"))
        return ACTION_ATOMIC;
    if (IS(in, "cp"))
        return action_of_copy(in->form->name);
    return in->flow != FLOW_NEXT || IS(in, "mbarrier", "membar", "fence", "#printf") ? ACTION_CONTROL
                                                                                     : ACTION_COMPUTE;
}

/* Register allocation leaves nothing of these. */
static bool is_free(const struct instruction *in)
{
    return IS(in, "mov", "cvta") || (IS(in, "ld", "st") && in->modifiers[MOD_SPACE] == SPACE_PARAMETER);
}

static void set_cycles(struct listed *line, const struct ccl_timing_setup *setup)
{
    const struct instruction *in = line->in;
    unsigned issue_cycles = 1, latency = ARITHMETIC_CYCLES;

    if (is_free(in))
        issue_cycles = latency = 0;
    else if (IS(in, "div", "rem", "sqrt"))
        issue_cycles = DIVISION_ISSUE_CYCLES, latency = DIVISION_CYCLES;
    else if (IS(in, "rcp", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh"))
        issue_cycles = FUNCTION_ISSUE_CYCLES, latency = FUNCTION_CYCLES;
    else if (IS(in, "shfl", "match", "redux"))
        latency = setup->l1_cycles;
    if (line->action == ACTION_COMPUTE && in->type.format == FORMAT_F64 && !IS(in, "selp"))
        issue_cycles *= setup->double_cycles, latency += issue_cycles;
    line->issue_cycles = MIN(issue_cycles, UINT16_MAX);
    line->latency = MIN(latency, UINT16_MAX);
}

/* The operands of a call are places in a frame, not registers. */
struct listed ccl_listed_describe(const struct instruction *in, const struct ccl_timing_setup *setup)
{
    struct listed line = {in, action_of(in), in->n_results,
                          *in->form->shapes ? MIN(in->n_operands, UINT8_MAX) : 0,
                          .load_distance = NO_LOAD_AHEAD};

    line.is_move = IS(in, "mov") && in->n_operands == 2 && register_of(&in->operands[1]);
    set_cycles(&line, setup);
    return line;
}
