/* Tasks and their dependences, mapped to the warps of a team. Nothing here knows of source code.
 * Time passes in phases. Within one a task waits only for tasks of its own role; between two, roles may meet.
 */
#ifndef CCL_TRANSFORMS_PARTITION_GRAPH_H
#define CCL_TRANSFORMS_PARTITION_GRAPH_H
#include <glib.h>
#include <stdbool.h>

/* Id 0 is for meetings at which all wait. More ids would limit the resident blocks from sm_90 on. */
enum { CCL_MAX_ROLES = 16, CCL_N_TEAM_BARRIERS = 6 };

struct ccl_task {
    int cost;
    int n_words;        /* of its results */
    int n_loaded_words; /* that it reads from shared arrays */
    int role, phase;
};

struct ccl_edge {
    int from, to;    /* from < to */
    bool has_value;  /* else it only orders two accesses */
    bool is_carried; /* "to" updates what "from" has left, as in a sum */
};

/* What follows a phase. The roles are sets of bits; with none waiting there is no meeting. */
struct ccl_meeting {
    unsigned arriving, waiting;
    int id;
};

/* For each role, the last phase of each role that is sure to be over; -1 for none. */
struct ccl_clocks {
    int seen[CCL_MAX_ROLES][CCL_MAX_ROLES];
};

struct ccl_graph {
    GArray *tasks, *edges;
    int n_roles, n_input_words, n_phases;
    GArray *order; /* the tasks' numbers, by phase and in the order in which a role runs its own */
    GArray *meetings, *clocks; /* after each phase; and during it */
};

struct ccl_graph *ccl_graph_new(void);
void ccl_graph_free(struct ccl_graph *graph);

static inline struct ccl_task *ccl_graph_task(const struct ccl_graph *graph, int number)
{
    return &g_array_index(graph->tasks, struct ccl_task, number);
}

struct ccl_budget {
    int n_roles;
    int n_input_words; /* that a role takes from shared memory in one phase */
    int n_live_words;  /* in all roles together; a wish, which progress overrules */
};

/* mapping.c: give each task a role and a phase. Return the cost of the busiest role, summed over the phases.
 */
int64_t ccl_graph_map(struct ccl_graph *graph, struct ccl_budget budget);

/* meetings.c: choose the barriers. Every role meets in the order of the phases, so none can wait in a circle.
 * With "all_wait" each phase ends in a meeting of the whole team, which frees slots soonest. */
void ccl_graph_synchronize(struct ccl_graph *graph, bool all_wait);

/* A value that passes through shared memory. */
struct ccl_parcel {
    int task;                      /* that sends it */
    int read_until[CCL_MAX_ROLES]; /* the phase after a role's last read; 0 if it makes none */
    int slot;
};

/* Give each parcel a slot whose last readers are sure to be done. Return the number of slots. */
int ccl_graph_assign_slots(const struct ccl_graph *graph, GPtrArray *parcels);
#endif
