#include "transforms/rewrites/streams.h"
#include "transforms/steps/paths.h"

static const struct ccl_range empty = {CCL_UNBOUNDED, -CCL_UNBOUNDED};

static void free_stream(gpointer data)
{
    g_ptr_array_unref(((struct ccl_stream *)data)->accesses);
    g_free(data);
}

int ccl_stream_offset(const struct ccl_stream *stream, const struct ccl_access *access)
{
    return (int)((access->address->constant - stream->anchor->address->constant) / access->n_bytes);
}

static bool is_member(const struct ccl_plan *plan, const struct ccl_access *seed, int direction,
                      const struct ccl_access *access)
{
    ccl_value distance = ccl_value_sub(plan->pool, access->address, seed->address);

    return access->type == seed->type && ccl_value_is_number(distance) &&
           distance->constant % seed->n_bytes == 0 &&
           ABS(distance->constant) <= (direction ? CCL_MAX_HALO / 2 * seed->n_bytes : 0);
}

static bool is_within(struct ccl_range range, int offset)
{
    return range.low <= offset && offset <= range.high;
}

static bool is_sure(const struct ccl_plan *plan, const struct ccl_stream *stream, int offset,
                    enum ccl_access_op op, const struct ccl_path *from)
{
    g_autoptr(GPtrArray) accesses = g_ptr_array_new();

    for (unsigned i = 0; i < stream->accesses->len; i++) {
        const struct ccl_access *access = stream->accesses->pdata[i];

        if (access->op == op && ccl_stream_offset(stream, access) == offset)
            g_ptr_array_add(accesses, (gpointer)access);
    }
    return ccl_path_leads_to_one(plan->pool, from, accesses);
}

/* Each iteration has to store every element that is written back, and to load or store every one that is
 * fetched. Then the copies stay in bounds, and race with no other thread. */
static bool find_ranges(const struct ccl_plan *plan, const struct ccl_loop *loop, struct ccl_stream *stream)
{
    const struct ccl_path *top = loop->iteration->path;
    unsigned overwritten = 0; /* bit CCL_MAX_HALO + offset */

    stream->all = stream->loaded = stream->stored = empty;
    for (unsigned i = 0; i < stream->accesses->len; i++) {
        const struct ccl_access *access = stream->accesses->pdata[i];
        int offset = ccl_stream_offset(stream, access);
        unsigned bit = 1U << (CCL_MAX_HALO + offset);
        struct ccl_range *range = access->op == CCL_LOAD ? &stream->loaded : &stream->stored;

        stream->all = ccl_range_hull(stream->all, ccl_range_point(offset));
        if (access->op == CCL_STORE || !(overwritten & bit))
            *range = ccl_range_hull(*range, ccl_range_point(offset));
        overwritten |= access->op == CCL_STORE && access->path == top ? bit : 0;
    }
    for (int offset = (int)stream->all.low; offset <= stream->all.high; offset++)
        if (!is_sure(plan, stream, offset, CCL_STORE, top) &&
            (is_within(stream->stored, offset) ||
             (is_within(stream->loaded, offset) && !is_sure(plan, stream, offset, CCL_LOAD, top))))
            return false;
    /* The fetch fills a whole line, which has room for a start one element in. */
    return ccl_range_is_empty(stream->loaded) || stream->loaded.low <= stream->all.low + 1;
}

static const char *obstacle_to(struct ccl_plan *plan, const struct ccl_loop *loop, struct ccl_stream *stream)
{
    for (unsigned i = 0; i < stream->accesses->len; i++) {
        const struct ccl_access *access = stream->accesses->pdata[i];
        const struct ccl_expr *bump = ccl_loop_bump(loop, access->place);

        if (!ccl_plan_can_replace(plan, access) || !ccl_span_contains(loop->tail, access->span) ||
            (access->n_bytes > 8 && stream->direction))
            return "is reached through a call, a reference or a macro, or has elements of more than 8 bytes";
        if (!ccl_plan_is_pure(plan, access->place, bump) || (bump && access->path != loop->iteration->path))
            return "has an index that reads memory or has side effects; work that part out before the loop";
        if (!stream->anchor || (access->op == CCL_STORE && stream->anchor->op == CCL_LOAD))
            stream->anchor = access;
    }
    stream->place = ccl_loop_hoist(plan, loop, stream->anchor->place, NULL);
    stream->type = ccl_plan_element_type(plan, stream->anchor);
    if (!stream->place || !stream->type)
        return "has an address or a type that we cannot write down ahead of the iteration";
    return find_ranges(plan, loop, stream)
               ? NULL
               : "is not accessed in every iteration, so a tile could touch elements "
                 "that the kernel never does";
}

static bool is_held(const struct ccl_streams *streams, const struct ccl_access *access, unsigned *index)
{
    for (*index = 0; *index < streams->streams->len; ++*index)
        if (g_ptr_array_find(((const struct ccl_stream *)streams->streams->pdata[*index])->accesses, access,
                             NULL))
            return true;
    return false;
}

static void add_stream(struct ccl_plan *plan, struct ccl_streams *streams, GPtrArray *accesses,
                       const struct ccl_access *seed, int direction)
{
    struct ccl_stream *stream = g_new(struct ccl_stream, 1);
    unsigned index;

    *stream = (struct ccl_stream){g_ptr_array_new(), .direction = direction};
    for (unsigned i = 0; i < accesses->len; i++)
        if (is_member(plan, seed, direction, accesses->pdata[i]) &&
            !is_held(streams, accesses->pdata[i], &index))
            g_ptr_array_add(stream->accesses, accesses->pdata[i]);
    const char *obstacle = obstacle_to(plan, &streams->loop, stream);

    if (obstacle && direction)
        ccl_plan_refuse(plan, "`%s` on line %u %s", seed->array, ccl_span_position(seed->span).line,
                        obstacle);
    if (obstacle)
        free_stream(stream);
    else
        g_ptr_array_add(streams->streams, stream);
}

static bool is_row(struct ccl_plan *plan, const struct ccl_loop *loop, const struct ccl_access *access)
{
    int64_t step_bytes;

    return access->space == CCL_SPACE_GLOBAL && ccl_loop_step(plan, loop, access->address, &step_bytes) &&
           ABS(step_bytes) == access->n_bytes && ccl_subject_wants(plan->subject, access, NULL);
}

/* Rows that are held for a whole loop move in step, so only those with the widest elements are taken. */
static bool is_too_narrow(struct ccl_plan *plan, const struct ccl_streams *streams, GPtrArray *accesses,
                          const struct ccl_access *access)
{
    for (unsigned i = 0; streams->hold == CCL_HOLD_THE_LOOP && i < accesses->len; i++)
        if (((const struct ccl_access *)accesses->pdata[i])->n_bytes > access->n_bytes &&
            is_row(plan, &streams->loop, accesses->pdata[i]))
            return true;
    return false;
}

static void add_streams(struct ccl_plan *plan, struct ccl_streams *streams, GPtrArray *accesses,
                        bool are_rows)
{
    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *access = accesses->pdata[i];
        int64_t step_bytes;
        unsigned index;

        if (access->space != CCL_SPACE_GLOBAL || is_held(streams, access, &index) ||
            !ccl_loop_step(plan, &streams->loop, access->address, &step_bytes) ||
            ccl_loop_around(plan, access) != streams->loop.stmt)
            continue;
        if (are_rows ? is_row(plan, &streams->loop, access) && !is_too_narrow(plan, streams, accesses, access)
                     : !step_bytes && access->op == CCL_STORE)
            add_stream(plan, streams, accesses, access, (int)(step_bytes / access->n_bytes));
    }
}

/* The text of the access's address at the top of an iteration, as for ccl_loop_hoist. */
static const char *hoist_address(struct ccl_plan *plan, const struct ccl_loop *loop,
                                 const struct ccl_access *access, const char *index)
{
    bool is_atomic = access->op == CCL_ATOMIC && !access->call && access->place->kind == CCL_EXPR_DEREF &&
                     ccl_span_contains(loop->tail, access->place->operands[0]->span);
    const struct ccl_expr *pointer = is_atomic ? access->place->operands[0] : NULL;
    const char *text = is_atomic || ccl_plan_can_replace(plan, access)
                           ? ccl_loop_hoist(plan, loop, is_atomic ? pointer : access->place, index)
                           : NULL;

    if (text && is_atomic)
        return pointer->kind == CCL_EXPR_ADDRESS ? text : ccl_plan_term(plan, text);
    return text ? ccl_plan_address(plan, text) : NULL;
}

/* An address that is linear in the loop's counter stays between its first and its last. */
static bool describe_range(struct ccl_plan *plan, const struct ccl_loop *loop,
                           const struct ccl_access *access, const char *count, struct ccl_overlap *overlap)
{
    int64_t step_bytes;

    if (ccl_loop_around(plan, access) != loop->stmt || !ccl_loop_is_linear(plan, loop, access->address) ||
        !(overlap->first = overlap->last = hoist_address(plan, loop, access, NULL)))
        return false;
    if (ccl_loop_step(plan, loop, access->address, &step_bytes) && ABS(step_bytes) <= access->n_bytes &&
        step_bytes % access->n_bytes == 0) {
        if (step_bytes)
            overlap->last =
                ccl_plan_printf(plan, step_bytes > 0 ? "%s + %s - 1" : "%s - %s + 1", overlap->first, count);
        return true;
    }
    overlap->last = loop->index
                        ? hoist_address(plan, loop, access,
                                        ccl_plan_printf(plan, "(%s + %s - 1)", loop->index->name, count))
                        : NULL;
    return overlap->last;
}

static bool has_overlap(const struct ccl_streams *streams, struct ccl_overlap overlap)
{
    for (unsigned i = 0; i < streams->overlaps->len; i++) {
        const struct ccl_overlap *known = &g_array_index(streams->overlaps, struct ccl_overlap, i);

        if ((known->stream == overlap.stream && known->other == overlap.other &&
             !g_strcmp0(known->first, overlap.first) && !g_strcmp0(known->last, overlap.last)) ||
            (overlap.other && known->stream == overlap.other && known->other == overlap.stream))
            return true;
    }
    return false;
}

/* The number of elements between two rows that move in step; 0 if it is not known. */
static int64_t distance_between(const struct ccl_plan *plan, const struct ccl_stream *a,
                                const struct ccl_stream *b)
{
    ccl_value distance = b && a->direction && a->anchor->type == b->anchor->type
                             ? ccl_value_sub(plan->pool, a->anchor->address, b->anchor->address)
                             : NULL;

    return distance && ccl_value_is_number(distance) ? ABS(distance->constant) / a->anchor->n_bytes : 0;
}

/* Return an access that might touch a held element and that no check can rule out, or NULL. */
static const struct ccl_access *find_overlaps(struct ccl_plan *plan, struct ccl_streams *streams,
                                              GPtrArray *accesses, const char *count)
{
    g_array_set_size(streams->overlaps, 0);
    for (unsigned s = 0; s < streams->streams->len; s++)
        for (unsigned i = 0; i < accesses->len; i++) {
            const struct ccl_access *access = accesses->pdata[i];
            struct ccl_overlap overlap = {.stream = streams->streams->pdata[s]};
            unsigned index;

            overlap.other = is_held(streams, access, &index) ? streams->streams->pdata[index] : NULL;
            if (overlap.other == overlap.stream || !ccl_plan_conflict(plan, overlap.stream->anchor, access))
                continue;
            int64_t distance =
                streams->hold == CCL_HOLD_A_TILE ? distance_between(plan, overlap.stream, overlap.other) : 0;

            if (distance >= CCL_WARP_SIZE + 2 * CCL_MAX_HALO) /* no run reaches that far */
                continue;
            if (distance) {
                ccl_plan_refuse(
                    plan,
                    "iterations %d apart meet in `%s`, which is too far for one tile and too near for two",
                    (int)distance, access->array);
                return access;
            }
            if (!overlap.other && !describe_range(plan, &streams->loop, access, count, &overlap))
                return access;
            if (!has_overlap(streams, overlap))
                g_array_append_val(streams->overlaps, overlap);
        }
    return NULL;
}

/* Only a whole warp copies rows together. */
static bool has_whole_warp(struct ccl_plan *plan, const struct ccl_stmt *loop)
{
    for (unsigned i = 0; i < plan->subject->findings->len; i++) {
        const struct ccl_traffic *traffic =
            ((const struct ccl_finding *)plan->subject->findings->pdata[i])->traffic;

        if (ccl_span_contains(loop->span, traffic->access->span) &&
            (traffic->has_whole_warp || !ccl_traffic_is_decided(traffic)))
            return true;
    }
    return ccl_plan_refuse(plan,
                           "no whole warp reaches the accesses of the loop on line %u, and a tile needs one",
                           ccl_span_position(loop->span).line);
}

struct ccl_streams *ccl_streams_new(struct ccl_plan *plan, const struct ccl_stmt *loop, const char *count,
                                    enum ccl_hold hold)
{
    struct ccl_streams *streams = g_new0(struct ccl_streams, 1);
    g_autoptr(GPtrArray) accesses = ccl_plan_accesses(plan, loop->span);

    streams->hold = hold;
    streams->streams = g_ptr_array_new_with_free_func(free_stream);
    streams->overlaps = g_array_new(FALSE, FALSE, sizeof(struct ccl_overlap));
    if (ccl_loop_read(plan, loop, &streams->loop) &&
        ccl_plan_forbid(plan, loop, (CCL_USES_OTHER_THREADS & ~CCL_USES_ATOMIC) | CCL_USES_JUMP))
        add_streams(plan, streams, accesses, true);
    unsigned n_rows = streams->streams->len;

    if (n_rows)
        add_streams(plan, streams, accesses, false);
    const struct ccl_access *rival = find_overlaps(plan, streams, accesses, count);

    if (rival) { /* the accumulators are only a bonus */
        g_ptr_array_set_size(streams->streams, (int)n_rows);
        rival = find_overlaps(plan, streams, accesses, count);
    }
    if (rival)
        ccl_plan_refuse(plan,
                        "`%s` on line %u may overlap the staged rows, and its range cannot be checked; if it "
                        "cannot overlap, declare the pointers `__restrict__`",
                        rival->array, ccl_span_position(rival->span).line);
    if (rival || !n_rows || !has_whole_warp(plan, loop))
        g_clear_pointer(&streams, ccl_streams_free);
    return streams;
}

void ccl_streams_free(struct ccl_streams *streams)
{
    g_ptr_array_unref(streams->streams);
    g_array_unref(streams->overlaps);
    g_free(streams);
}
