/* vectorize: a thread's adjacent loads, or stores, in one run of statements become one access of 8 or 16
 * bytes. */
#include "analyzer/symbolic/substitute.h"
#include "transforms/steps/code.h"
#include "transforms/steps/run.h"
#include "transforms/transform.h"

enum { MAX_PARTS = 4, MAX_VECTOR_BYTES = 16 };

struct vector {
    struct ccl_run run; /* by address */
    const char *type;
};

static const char *vector_prefix(const char *element)
{
    static const char *const names[][2] = {
        {"float", "float"},           {"double", "double"},     {"int", "int"},
        {"unsigned", "uint"},         {"unsigned int", "uint"}, {"short", "short"},
        {"unsigned short", "ushort"}, {"long long", "longlong"}};

    for (size_t i = 0; element && i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(element, names[i][0]))
            return names[i][1];
    return NULL;
}

/* The one access like "model" that is "offset_bytes" further on and runs exactly when it does. */
static const struct ccl_access *neighbour(const struct ccl_plan *plan, const struct ccl_access *model,
                                          int64_t offset_bytes)
{
    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_access *access = plan->behaviour->accesses->pdata[i];

        if (access->op == model->op && access->path == model->path && access->type == model->type &&
            ccl_plan_can_replace(plan, access) && ccl_plan_is_pure(plan, access->place, NULL) &&
            access->address == ccl_value_offset(plan->pool, model->address, offset_bytes))
            return access;
    }
    return NULL;
}

static bool read_vector(struct ccl_plan *plan, const struct ccl_access *head, struct vector *vector)
{
    const char *prefix = vector_prefix(ccl_plan_element_type(plan, head));
    int n_bytes = head->n_bytes;
    ccl_value array = ccl_value_array(head->address);

    *vector = (struct vector){0};
    while (vector->run.n_parts < MIN(MAX_PARTS, MAX_VECTOR_BYTES / n_bytes) &&
           (vector->run.parts[vector->run.n_parts] = neighbour(plan, head, vector->run.n_parts * n_bytes)))
        vector->run.n_parts++;
    vector->run.n_parts -= vector->run.n_parts == 3;
    if (vector->run.n_parts < 2 || vector->run.n_parts * n_bytes < 8 || vector->run.parts[0] != head ||
        !array ||
        !ccl_value_is(ccl_value_floor_mod(plan->pool, ccl_value_sub(plan->pool, head->address, array),
                                          vector->run.n_parts * n_bytes),
                      0))
        return false;
    if (!prefix)
        return ccl_plan_refuse(plan, "the elements of `%s` have no vector type in every build", head->array);
    vector->type = ccl_plan_printf(plan, "%s%d", prefix, vector->run.n_parts);
    return ccl_run_can_merge(plan, &vector->run);
}

static void print_load(struct ccl_plan *plan, const struct vector *vector, const char *name,
                       const char *pointer, const char *check)
{
    struct ccl_code code = ccl_code_new(plan, vector->run.first->span);
    const char *whole = ccl_plan_printf(plan, "*reinterpret_cast<const %s *>(%s)", vector->type, pointer),
               *pieces = "";

    for (int i = 0; i < vector->run.n_parts; i++)
        pieces = ccl_plan_printf(plan, "%s%s%s[%d]", pieces, i ? ", " : "", pointer, i);
    if (check) {
        ccl_code_line(&code, "const %s %s = %s", vector->type, name, check);
        ccl_code_line(&code, "%s? %s", ccl_code_unit(plan), whole);
        ccl_code_line(&code,
                      "%s: make_%s(%s); // NOLINT(uncoalesced-access, interleaved-access): if misaligned",
                      ccl_code_unit(plan), vector->type, pieces);
    } else {
        ccl_code_line(&code, "const %s %s = %s;", vector->type, name, whole);
    }
    ccl_code_insert_before(&code, vector->run.first->span);
}

static void print_store(struct ccl_plan *plan, const struct vector *vector, const char *name,
                        const char *pointer, const char *check)
{
    struct ccl_code before = ccl_code_new(plan, vector->run.first->span), after = before;
    const char *indent = check ? ccl_code_unit(plan) : "", *pieces = "";

    ccl_code_line(&before, "%s %s;", vector->type, name);
    for (int i = 0; i < vector->run.n_parts; i++)
        pieces =
            ccl_plan_printf(plan, "%s%s%s[%d] = %s.%c", pieces, i ? ", " : "", pointer, i, name, "xyzw"[i]);
    if (check)
        ccl_code_line(&after, "if (%s)", check);
    ccl_code_line(&after, "%s*reinterpret_cast<%s *>(%s) = %s;", indent, vector->type, pointer, name);
    if (check) {
        ccl_code_line(&after, "else");
        ccl_code_line(&after, "%s%s; // NOLINT(uncoalesced-access, interleaved-access): if misaligned",
                      indent, pieces);
    }
    ccl_code_insert_before(&before, vector->run.first->span);
    ccl_code_insert_after(&after, vector->run.last->span);
}

static void print_vector(struct ccl_plan *plan, const struct vector *vector, unsigned number)
{
    const struct ccl_access *head = vector->run.parts[0];
    const char *stem = ccl_plan_printf(plan, "%s%s%.0u", ccl_plan_stem(plan, head),
                                       head->op == CCL_LOAD ? "" : "_out", number);
    const char *name =
        ccl_plan_name(plan, ccl_plan_printf(plan, head->op == CCL_LOAD ? "%s_in" : "%s", stem));
    const char *pointer = ccl_plan_address(plan, ccl_plan_text(plan, head->span)), *check = NULL;

    if (!ccl_subject_is_aligned(plan->subject, plan->behaviour, ccl_value_array(head->address),
                                vector->run.n_parts * head->n_bytes)) {
        struct ccl_code code = ccl_code_new(plan, vector->run.first->span);
        const char *start = ccl_plan_name(plan, ccl_plan_printf(plan, "%s_start", stem));

        ccl_code_line(&code, "%s%s *%s = %s;", head->op == CCL_LOAD ? "const " : "",
                      ccl_plan_element_type(plan, head), start, pointer);
        ccl_code_insert_before(&code, vector->run.first->span);
        pointer = start;
        check = ccl_plan_printf(plan, "(size_t)%s %% sizeof(%s) == 0", start, vector->type);
        plan->checks_alignment = true;
    }
    for (int i = 0; i < vector->run.n_parts; i++)
        ccl_edits_replace(plan->edits, vector->run.parts[i]->span,
                          ccl_plan_printf(plan, "%s.%c", name, "xyzw"[i]));
    (head->op == CCL_LOAD ? print_load : print_store)(plan, vector, name, pointer, check);
}

static bool is_free(GHashTable *taken, const struct vector *vector)
{
    for (int p = 0; p < vector->run.n_parts; p++)
        if (g_hash_table_contains(taken, vector->run.parts[p]))
            return false;
    return true;
}

bool ccl_plan_vectorize(struct ccl_plan *plan)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);

    GPtrArray *accesses = plan->behaviour->accesses;

    /* Two rounds, so that a pair does not take parts from a wider vector. */
    for (unsigned i = 0; i < 2 * accesses->len; i++) {
        const struct ccl_access *access = accesses->pdata[i % accesses->len];
        const char *key = ccl_plan_printf(plan, "%s %d", access->array, access->op);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
        struct vector vector;

        if (access->space != CCL_SPACE_GLOBAL || g_hash_table_contains(taken, access) ||
            !ccl_subject_wants(plan->subject, access, NULL) || !read_vector(plan, access, &vector) ||
            !is_free(taken, &vector) || (i < accesses->len && vector.run.n_parts < MAX_PARTS))
            continue;
        for (int p = 0; p < vector.run.n_parts; p++)
            g_hash_table_add(taken, (gpointer)vector.run.parts[p]);
        print_vector(plan, &vector, count ? count + 1 : 0);
        g_hash_table_insert(counts, (gpointer)key, GUINT_TO_POINTER(count + 1));
    }
    return g_hash_table_size(taken) &&
           ccl_plan_forbid(plan, plan->body, CCL_USES_OTHER_THREADS | CCL_USES_JUMP);
}
