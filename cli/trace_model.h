/* What the source says about a traced program: its kernels, the names and places of their accesses, and the
 * text for excerpts. Where it says nothing, stand-ins are made, so that no measurement is lost. */
#ifndef CCL_CLI_TRACE_MODEL_H
#define CCL_CLI_TRACE_MODEL_H
#include "cli/lint_file.h"
#include "verifier/emulator/results.h"

struct ccl_trace_model {
    const struct ccl_inputs *inputs;
    struct ccl_pool *pool;
    struct ccl_arena *arena;
    GPtrArray *analyses;              /* one for each source that could be parsed */
    GPtrArray *stand_ins, *instances; /* the behaviours and instances made here */
    GHashTable *sources;              /* by real path */
};

/* One profile, tied to the source. */
struct ccl_traced_kernel {
    const struct ccl_emu_profile *profile;
    const struct ccl_function *written;      /* NULL if it was not parsed */
    const struct ccl_kernel_facts *modelled; /* NULL if it was not analyzed */
    struct ccl_instance *instance;           /* under the profile's block shape */
    struct ccl_kernel_facts facts;           /* as measured */
    GArray *counters;                        /* struct ccl_emu_counter: the totals behind each traffic */
};

struct ccl_trace_model *ccl_trace_model_new(const struct ccl_inputs *inputs);
void ccl_trace_model_free(struct ccl_trace_model *model);
/* Parse and analyze one more source. One that cannot be parsed adds nothing. */
void ccl_trace_model_add(struct ccl_trace_model *model, const struct ccl_lint_task *task);

/* From a location to the end of its statement or condition. It has no source if the file is unreadable. */
struct ccl_span ccl_trace_model_span(struct ccl_trace_model *model, struct ccl_emu_location location);
/* Whether "span" lies in a file that findings may point into. */
bool ccl_trace_span_is_reported(struct ccl_span span);
/* Whether "inner" overlaps the lines of "outer". Two analyses may each have their own copy of a header. */
bool ccl_trace_span_meets(struct ccl_span outer, struct ccl_span inner);

/* The kernel has no traffic yet. */
struct ccl_traced_kernel *ccl_traced_kernel_new(struct ccl_trace_model *model,
                                                const struct ccl_emu_profile *profile);
void ccl_traced_kernel_free(struct ccl_traced_kernel *kernel);
/* The parameter's name for a buffer called "argument N"; any other name stays as it is. */
const char *ccl_traced_kernel_buffer_name(const struct ccl_traced_kernel *kernel, const char *buffer);

/* trace_match.c: the access in the source that each of the profile's counters belongs to, or NULL. */
GPtrArray *ccl_trace_match(struct ccl_trace_model *model, const struct ccl_traced_kernel *kernel);

/* trace_traffic.c: fill in the kernel's traffic and counters. */
void ccl_trace_measure(struct ccl_trace_model *model, struct ccl_traced_kernel *kernel);
enum ccl_space ccl_counter_space(const struct ccl_emu_counter *counter);
enum ccl_access_op ccl_counter_op(const struct ccl_emu_counter *counter);
/* Sectors, wavefronts or addresses per request. */
double ccl_counter_cost(const struct ccl_emu_counter *counter);
#endif
