/* Named barriers and slots of shared memory, both handed out like registers: one is free again for a role
 * that is sure, through the barriers it has passed, that the last use is over. */
#include "transforms/partition/graph.h"

static struct ccl_meeting *meeting_after(const struct ccl_graph *graph, int phase)
{
    return &g_array_index(graph->meetings, struct ccl_meeting, phase);
}

static const struct ccl_clocks *clocks_in(const struct ccl_graph *graph, int phase)
{
    return &g_array_index(graph->clocks, struct ccl_clocks, phase);
}

static bool has(unsigned roles, int role)
{
    return roles >> role & 1;
}

/* Those who have to meet before the phase that follows. */
static struct ccl_meeting attendance(const struct ccl_graph *graph, int phase)
{
    struct ccl_meeting meeting = {0};

    for (unsigned i = 0; i < graph->edges->len; i++) {
        const struct ccl_edge *edge = &g_array_index(graph->edges, struct ccl_edge, i);
        const struct ccl_task *from = ccl_graph_task(graph, edge->from),
                              *to = ccl_graph_task(graph, edge->to);

        if (to->phase == phase + 1 && to->role != from->role &&
            clocks_in(graph, phase)->seen[to->role][from->role] < from->phase) {
            meeting.arriving |= 1U << from->role;
            meeting.waiting |= 1U << to->role;
        }
    }
    meeting.arriving &= ~meeting.waiting;
    return meeting;
}

/* A barrier has completed once a role that waited at it is known to have gone on. */
static bool knows_complete(const struct ccl_graph *graph, int role, int now, int then)
{
    for (int other = 0; other < graph->n_roles; other++)
        if (has(meeting_after(graph, then)->waiting, other) &&
            clocks_in(graph, now)->seen[role][other] > then)
            return true;
    return false;
}

static bool is_free(const struct ccl_graph *graph, int id, unsigned roles, int phase)
{
    int last = phase - 1;

    while (last >= 0 && meeting_after(graph, last)->id != id)
        last--;
    for (int role = 0; last >= 0 && role < graph->n_roles; role++)
        if (has(roles, role) && !knows_complete(graph, role, phase, last))
            return false;
    return true;
}

static struct ccl_meeting plan_meeting(const struct ccl_graph *graph, int phase, bool all_wait)
{
    struct ccl_meeting meeting = attendance(graph, phase), full = {.waiting = (1U << graph->n_roles) - 1};

    if (phase + 1 == graph->n_phases || (!meeting.waiting && !all_wait))
        return meeting;
    for (meeting.id = 1; !all_wait && meeting.waiting != full.waiting && meeting.id < CCL_N_TEAM_BARRIERS;
         meeting.id++)
        if (is_free(graph, meeting.id, meeting.arriving | meeting.waiting, phase))
            return meeting;
    return full;
}

static struct ccl_clocks clocks_after(const struct ccl_graph *graph, int phase)
{
    const struct ccl_meeting *meeting = meeting_after(graph, phase);
    const struct ccl_clocks *before = clocks_in(graph, phase);
    struct ccl_clocks after = *before;

    for (int role = 0; role < graph->n_roles; role++) {
        for (int other = 0; has(meeting->waiting, role) && other < graph->n_roles; other++)
            for (int of = 0; has(meeting->arriving | meeting->waiting, other) && of < graph->n_roles; of++)
                after.seen[role][of] = MAX(after.seen[role][of], before->seen[other][of]);
        after.seen[role][role] = phase + 1;
    }
    return after;
}

void ccl_graph_synchronize(struct ccl_graph *graph, bool all_wait)
{
    struct ccl_clocks clocks;

    for (int role = 0; role < CCL_MAX_ROLES; role++)
        for (int other = 0; other < CCL_MAX_ROLES; other++)
            clocks.seen[role][other] = role == other ? 0 : -1;
    g_array_set_size(graph->meetings, 0);
    g_array_set_size(graph->clocks, 0);
    for (int phase = 0; phase < graph->n_phases; phase++) {
        g_array_append_val(graph->clocks, clocks);
        struct ccl_meeting meeting = plan_meeting(graph, phase, all_wait);

        g_array_append_val(graph->meetings, meeting);
        clocks = clocks_after(graph, phase);
    }
}

static bool may_replace(const struct ccl_graph *graph, const struct ccl_parcel *old,
                        const struct ccl_task *sender)
{
    const int *seen = clocks_in(graph, sender->phase)->seen[sender->role];

    for (int role = 0; role < graph->n_roles; role++)
        if (old->read_until[role] > seen[role] + (role != sender->role))
            return false;
    return true;
}

static int earliest_first(gconstpointer left, gconstpointer right, gpointer graph)
{
    const struct ccl_parcel *a = *(const struct ccl_parcel *const *)left,
                            *b = *(const struct ccl_parcel *const *)right;
    int gap = ccl_graph_task(graph, a->task)->phase - ccl_graph_task(graph, b->task)->phase;

    return gap ? gap : a->task - b->task;
}

int ccl_graph_assign_slots(const struct ccl_graph *graph, GPtrArray *parcels)
{
    g_autoptr(GPtrArray) slots = g_ptr_array_new();

    g_ptr_array_sort_with_data(parcels, earliest_first, (gpointer)graph);
    for (unsigned i = 0; i < parcels->len; i++) {
        struct ccl_parcel *parcel = parcels->pdata[i];
        unsigned slot = 0;

        while (slot < slots->len &&
               !may_replace(graph, slots->pdata[slot], ccl_graph_task(graph, parcel->task)))
            slot++;
        if (slot == slots->len)
            g_ptr_array_add(slots, NULL);
        slots->pdata[slot] = parcel;
        parcel->slot = (int)slot;
    }
    return (int)slots->len;
}
