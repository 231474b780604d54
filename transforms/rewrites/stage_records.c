/* stage-shared for records: a struct that a thread loads or stores whole, at once or field by field, is
 * copied by its warp a word at a time. The helpers do for each thread just what a private copy would. */
#include "transforms/rewrites/row_tiles.h"
#include "transforms/steps/code.h"
#include "transforms/steps/run.h"
#include "transforms/transform.h"

enum { WORD_BYTES = 4, MIN_WORDS = 3, USUAL_BLOCK_THREADS = 256 };

struct records {
    struct ccl_plan *plan;
    int n_threads;
    int64_t spare_bytes;
    GHashTable *taken, *sizes; /* the accesses dealt with, and the sizes that have a tile */
    unsigned n_copies[2];      /* the local ones so far, by operation */
};

static const char *tile_helper(struct ccl_plan *plan)
{
    return ccl_plan_helper(
        plan, "record_line",
        "// The calling thread's line in a tile of records, or null unless its whole warp is here and has "
        "lines.\n"
        "template <int $THREADS, int $WORDS>\n"
        "static __device__ __forceinline__ unsigned *$@(int &$lane)\n"
        "{\n"
        "\t__shared__ unsigned $tile[$THREADS][$WORDS | 1]; // an odd pitch avoids bank conflicts\n"
        "\tconst int $tid = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);\n"
        "\t$lane = $tid % 32;\n"
        "\treturn __activemask() == 0xffffffff && $tid < $THREADS ? $tile[$tid] : nullptr;\n"
        "}\n");
}

/* The text of a helper, from its own three parts. */
static const char *copier(struct ccl_plan *plan, const char *head, const char *alone, const char *together)
{
    return ccl_plan_printf(plan,
                           "%s{\n"
                           "\tstatic_assert(alignof($T) >= 4, \"records move as words\");\n"
                           "\tconstexpr int $WORDS = sizeof($T) / 4;\n"
                           "\tint $lane;\n"
                           "\tunsigned *$line = %s<$THREADS, $WORDS>($lane);\n"
                           "\tif (!$line)%s// NOLINT(uncoalesced-access, interleaved-access): rare\n%s}\n",
                           head, tile_helper(plan), alone, together);
}

#define EACH_WORD(pointer)                                                                                   \
    "\t__syncwarp();\n"                                                                                      \
    "#pragma unroll\n"                                                                                       \
    "\tfor (int $i = 0; $i < $WORDS; $i++) {\n"                                                              \
    "\t\tconst int $owner = (32 * $i + $lane) / $WORDS, $word = (32 * $i + $lane) % $WORDS;\n"               \
    "\t\t" pointer "$words = (" pointer ")__shfl_sync(0xffffffff, (size_t)$record, $owner);\n"

#define STAGED "$line[($owner - $lane) * ($WORDS | 1) + $word]"

#define COPY                                                                                                 \
    "\tunion $Copy {\n"                                                                                      \
    "\t\t$T $whole;\n"                                                                                       \
    "\t\tunsigned $words[$WORDS];\n"                                                                         \
    "\t\t__device__ $Copy() {}\n"                                                                            \
    "\t} $copy;\n"

static const char *loader(struct ccl_plan *plan)
{
    return ccl_plan_helper(
        plan, "load_record",
        copier(plan,
               "// Returns *$record. A full warp reads its threads' records together, in consecutive words.\n"
               "template <int $THREADS, typename $T>\n"
               "static __device__ __forceinline__ $T $@(const $T *$record)\n",
               "\n\t\treturn *$record; ",
               EACH_WORD("const unsigned *") "\t\t" STAGED " = $words[$word];\n"
                                             "\t}\n"
                                             "\t__syncwarp();\n" COPY
                                             "\tfor (int $i = 0; $i < $WORDS; $i++)\n"
                                             "\t\t$copy.$words[$i] = $line[$i];\n"
                                             "\treturn $copy.$whole;\n"));
}

static const char *storer(struct ccl_plan *plan)
{
    return ccl_plan_helper(
        plan, "store_record",
        copier(
            plan,
            "// Sets *$record. A full warp writes its threads' records together, in consecutive words.\n"
            "// Only the pointer decides the type, so the value may be one that converts to it.\n"
            "template <int $THREADS, typename $T>\n"
            "static __device__ __forceinline__ void $@($T *$record, decltype($T(*$record)) const $value)\n",
            "\n\t\treturn (void)(*$record = $value); ",
            COPY "\t$copy.$whole = $value;\n"
                 "\tfor (int $i = 0; $i < $WORDS; $i++)\n"
                 "\t\t$line[$i] = $copy.$words[$i];\n" EACH_WORD("unsigned *") "\t\t$words[$word] = " STAGED
                                                                               ";\n"
                                                                               "\t}\n"
                                                                               "\t__syncwarp();\n"));
}

/* The "a[i]" of an access to it or to a part of it, if that is a struct which the kernel spells so. */
static const struct ccl_expr *record_of(const struct ccl_plan *plan, const struct ccl_access *access)
{
    const struct ccl_expr *place = access->place;

    while (place->kind == CCL_EXPR_MEMBER)
        place = place->operands[0];
    return access->space == CCL_SPACE_GLOBAL && !access->call && !access->obstacle &&
                   access->op != CCL_ATOMIC && place->kind == CCL_EXPR_DEREF &&
                   place->type->kind == CCL_TYPE_RECORD && !place->span.is_macro_use &&
                   ccl_span_contains(plan->body->span, place->span) &&
                   place->span.source->text[place->span.end - 1] == ']' && ccl_plan_is_pure(plan, place, NULL)
               ? place
               : NULL;
}

static ccl_value address_of(const struct ccl_plan *plan, const struct ccl_expr *record)
{
    return ccl_plan_value(plan, record->operands[0]);
}

/* Gather the accesses like "seed" to its record. Return whether they cover every byte. */
static bool gather_fields(const struct records *records, const struct ccl_access *seed, struct ccl_run *run)
{
    const struct ccl_plan *plan = records->plan;
    const struct ccl_expr *record = record_of(plan, seed);
    g_autoptr(GHashTable) bytes = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < plan->behaviour->accesses->len && run->n_parts < CCL_MAX_RUN_PARTS; i++) {
        const struct ccl_access *access = plan->behaviour->accesses->pdata[i];
        const struct ccl_expr *other = record_of(plan, access);

        if (!other || access->op != seed->op || access->path != seed->path || other->type != record->type ||
            address_of(plan, other) != address_of(plan, record) || ccl_type_is_aggregate(access->type))
            continue;
        run->parts[run->n_parts++] = access;
        for (int b = 0; b < access->n_bytes; b++)
            g_hash_table_add(bytes, (gpointer)ccl_value_offset(plan->pool, access->address, b));
    }
    return g_hash_table_size(bytes) == record->type->size_bytes && address_of(plan, record);
}

static bool reserve_tile(struct records *records, const struct ccl_access *access,
                         const struct ccl_type *type)
{
    int64_t n_words = type->size_bytes / WORD_BYTES,
            n_bytes = (n_words | 1) * WORD_BYTES * records->n_threads;

    if (n_words < MIN_WORDS || type->align_bytes < WORD_BYTES || access->n_bytes >= type->size_bytes)
        return false;
    if (g_hash_table_contains(records->sizes, GINT_TO_POINTER(n_words)))
        return true;
    if (n_bytes > records->spare_bytes)
        return ccl_plan_refuse(records->plan,
                               "a record of `%s` for each of %d threads does not fit in shared memory",
                               access->array, records->n_threads);
    records->spare_bytes -= n_bytes;
    return g_hash_table_add(records->sizes, GINT_TO_POINTER(n_words));
}

static const char *call(const struct records *records, const char *helper, const struct ccl_expr *record)
{
    return ccl_plan_printf(records->plan, "%s<%d>(&%s", helper, records->n_threads,
                           ccl_plan_text(records->plan, record->span));
}

/* The "= value" of a statement "record = value;" whose value changes nothing; else an empty span. */
static struct ccl_span value_for(const struct ccl_plan *plan, const struct ccl_expr *record)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];

        if (stmt->kind != CCL_STMT_EXPR || stmt->span.begin != record->span.begin ||
            ccl_expr_strip(stmt->expr)->kind != CCL_EXPR_ASSIGN)
            continue;
        g_autoptr(GPtrArray) parts = ccl_expr_parts(stmt->expr);
        struct ccl_span rest = ccl_span_between(stmt->span.source, record->span.end, stmt->span.end);
        unsigned n_assignments = 0;

        for (unsigned p = 0; p < parts->len; p++)
            n_assignments += ((const struct ccl_expr *)parts->pdata[p])->kind == CCL_EXPR_ASSIGN;
        if (n_assignments == 1 && ccl_span_find(rest, "=").source && !ccl_span_find(rest, "{").source)
            return rest;
    }
    return (struct ccl_span){0};
}

static bool stage_whole(struct records *records, const struct ccl_access *access)
{
    struct ccl_plan *plan = records->plan;
    const struct ccl_expr *record = access->place;
    struct ccl_span value = value_for(plan, record);

    if (ccl_plan_is_assigned(plan, record) != (value.source != NULL) ||
        !reserve_tile(records, access, record->type))
        return false;
    if (!value.source) {
        ccl_edits_replace(plan->edits, record->span,
                          ccl_plan_printf(plan, "%s)", call(records, loader(plan), record)));
        return true;
    }
    ccl_edits_replace(plan->edits,
                      ccl_span_between(value.source, record->span.begin, ccl_span_find(value, "=").end),
                      ccl_plan_printf(plan, "%s,", call(records, storer(plan), record)));
    ccl_edits_insert(plan->edits, value.source, value.end, ")");
    return true;
}

static bool stage_fields(struct records *records, const struct ccl_access *seed)
{
    struct ccl_plan *plan = records->plan;
    const struct ccl_expr *record = record_of(plan, seed);
    struct ccl_run run = {0};
    bool is_whole = gather_fields(records, seed, &run);

    for (int i = 0; i < run.n_parts; i++)
        g_hash_table_add(records->taken, (gpointer)run.parts[i]);
    const char *type =
        ccl_plan_element_type(plan, &(struct ccl_access){.address = seed->address, .type = record->type});

    if (!is_whole || !type || !ccl_run_can_merge(plan, &run) || !reserve_tile(records, seed, record->type))
        return false;
    struct ccl_code before = ccl_code_new(plan, run.first->span), after = before;
    const char *name = ccl_plan_name(plan, ccl_plan_printf(plan, "%s_%s%.0u", ccl_plan_stem(plan, seed),
                                                           seed->op == CCL_LOAD ? "record" : "result",
                                                           records->n_copies[seed->op]++));

    for (int i = 0; i < run.n_parts; i++)
        ccl_edits_replace(plan->edits, record_of(plan, run.parts[i])->span, name);
    if (seed->op == CCL_LOAD) {
        ccl_code_line(&before, "const %s %s = %s);", type, name, call(records, loader(plan), record));
    } else {
        ccl_code_line(&before, "%s %s;", type, name);
        ccl_code_line(&after, "%s, %s);", call(records, storer(plan), record), name);
        ccl_code_insert_after(&after, run.last->span);
    }
    ccl_code_insert_before(&before, run.first->span);
    return true;
}

bool ccl_plan_stage_records(struct ccl_plan *plan)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    int seen = ccl_row_tiles_largest_block(plan);
    struct records records = {plan,
                              seen ? (seen + CCL_WARP_SIZE - 1) / CCL_WARP_SIZE * CCL_WARP_SIZE
                                   : USUAL_BLOCK_THREADS,
                              ccl_plan_spare_shared_bytes(plan),
                              taken,
                              sizes,
                              {0}};
    bool is_staged = false;

    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_access *access = plan->behaviour->accesses->pdata[i];
        const struct ccl_expr *record = record_of(plan, access);

        if (record && ccl_subject_wants(plan->subject, access, NULL) && !g_hash_table_contains(taken, access))
            is_staged |=
                record == access->place ? stage_whole(&records, access) : stage_fields(&records, access);
    }
    return is_staged && ccl_plan_forbid(plan, plan->body, CCL_USES_OTHER_THREADS | CCL_USES_JUMP);
}
