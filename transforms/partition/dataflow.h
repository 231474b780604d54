/* The dataflow graph of one stage's tasks. */
#ifndef CCL_TRANSFORMS_PARTITION_DATAFLOW_H
#define CCL_TRANSFORMS_PARTITION_DATAFLOW_H
#include "transforms/partition/graph.h"
#include "transforms/partition/work.h"

/* A small variable, or one element of an array. Every role has its own. */
struct ccl_cell {
    const struct ccl_local *local;
    const char *name;
    const struct ccl_type *type;
    struct ccl_version *latest;
    /* While a role is being written: */
    const struct ccl_version *held;
    int fetched_in; /* the phase; -1 if the role has computed it */
    bool is_declared;
};

/* What one node leaves in a cell. */
struct ccl_version {
    struct ccl_parcel parcel; /* first, so that a parcel leads back here */
    struct ccl_cell *cell;
    struct ccl_node *node;
    bool is_product, is_sent;
};

struct ccl_node {
    const struct ccl_step *step;
    int number;
    GPtrArray *inputs, *outputs;  /* struct ccl_version */
    GPtrArray *summands, *copies; /* among the inputs */
    GPtrArray *consumers;
    GPtrArray *followers,
        *updaters; /* nodes whose accesses have to come later; those of them that continue a sum */
    int n_loaded_words;
    const struct ccl_step *sum; /* that its product may fuse with, or NULL */
    bool is_repeated;           /* by each role that needs it, and so is no task */
    GPtrArray *hosts;           /* the nodes that it runs as a part of; itself, unless it is repeated */
    int task;
};

struct ccl_dataflow {
    struct ccl_work *work;
    GPtrArray *nodes, *cells;
    GPtrArray *tasks; /* the node of each of the graph's */
    struct ccl_graph *graph;
};

/* The work owns the result. */
bool ccl_dataflow_read(struct ccl_work *work, GPtrArray *steps, struct ccl_dataflow *flow);
/* dataflow.c fills in the nodes, and tasks.c makes the graph of them. */
bool ccl_dataflow_make_tasks(struct ccl_dataflow *flow);
#endif
