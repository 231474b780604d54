/* Interning, and the polynomial ring: sums and products in normal form. */
#include "analyzer/symbolic/value.h"

/* Past these a value is kept unexpanded, or given up on, so that every operation takes bounded time. */
enum { MAX_TERMS = 48, MAX_DEGREE = 8, MAX_DEPTH = 200 };

struct ccl_pool {
    struct ccl_arena *arena;
    GHashTable *interned;
    GHashTable *constants; /* NULL unless the pool is general */
    unsigned n_values;
    ccl_value anything;
};

static guint hash_of(gconstpointer value)
{
    return ((ccl_value)value)->hash;
}

static gboolean are_equal(gconstpointer left, gconstpointer right)
{
    ccl_value a = left, b = right;

    if (a->op != b->op)
        return FALSE;
    if (a->op != CCL_VALUE_SUM)
        return memcmp(a->operands, b->operands, sizeof a->operands) == 0;
    if (a->constant != b->constant || a->n_terms != b->n_terms)
        return FALSE;
    for (unsigned i = 0; i < a->n_terms; i++)
        if (a->terms[i].factor != b->terms[i].factor || a->terms[i].coefficient != b->terms[i].coefficient)
            return FALSE;
    return TRUE;
}

struct ccl_pool *ccl_pool_new(void)
{
    struct ccl_pool *pool = g_new0(struct ccl_pool, 1);

    pool->arena = ccl_arena_new();
    pool->interned = g_hash_table_new(hash_of, are_equal);
    pool->anything = ccl_value_leaf(pool, CCL_VALUE_INDEX, "thread", CCL_HAS_THREAD, CCL_RANGE_ALL);
    return pool;
}

struct ccl_pool *ccl_pool_new_general(void)
{
    struct ccl_pool *pool = ccl_pool_new();

    pool->constants = g_hash_table_new(g_str_hash, g_str_equal);
    return pool;
}

bool ccl_pool_is_general(const struct ccl_pool *pool)
{
    return pool->constants;
}

ccl_value ccl_pool_constant(struct ccl_pool *pool, const char *name, int64_t number)
{
    const char *key = ccl_arena_printf(pool->arena, "%s=%" G_GINT64_FORMAT, name, number);
    struct ccl_range range = number > 0 ? (struct ccl_range){1, MAX(number, INT32_MAX)} : CCL_RANGE_ALL;

    if (!g_hash_table_contains(pool->constants, key))
        g_hash_table_insert(pool->constants, (gpointer)key,
                            ccl_value_leaf(pool, CCL_VALUE_SYMBOL, key, CCL_HAS_SYMBOL, range));
    return g_hash_table_lookup(pool->constants, key);
}

void ccl_pool_free(struct ccl_pool *pool)
{
    if (!pool)
        return;
    g_clear_pointer(&pool->constants, g_hash_table_unref);
    g_hash_table_unref(pool->interned);
    ccl_arena_free(pool->arena);
    g_free(pool);
}

struct ccl_arena *ccl_pool_arena(struct ccl_pool *pool)
{
    return pool->arena;
}

ccl_value ccl_value_anything(struct ccl_pool *pool)
{
    return pool->anything;
}

static struct ccl_value *keep(struct ccl_pool *pool, const struct ccl_value *draft)
{
    struct ccl_value *value = ccl_arena_copy(pool->arena, draft, sizeof *draft);
    struct ccl_term itself = {1, value};

    value->id = ++pool->n_values;
    if (value->op != CCL_VALUE_SUM)
        value->n_terms = 1;
    value->terms = ccl_arena_copy(pool->arena, value->op == CCL_VALUE_SUM ? draft->terms : &itself,
                                  value->n_terms * sizeof itself);
    return value;
}

struct ccl_value *ccl_value_leaf(struct ccl_pool *pool, enum ccl_value_op op, const char *name,
                                 unsigned flags, struct ccl_range range)
{
    return keep(pool, &(struct ccl_value){.op = op, .name = name, .flags = flags, .range = range});
}

struct ccl_value *ccl_value_unknown(struct ccl_pool *pool, enum ccl_value_op op, const char *name,
                                    ccl_value operand, struct ccl_range range)
{
    unsigned flags = operand->flags & (CCL_HAS_INDEX | CCL_HAS_UNKNOWN);
    struct ccl_value *value =
        ccl_value_leaf(pool, op, name, flags | (op == CCL_VALUE_DATA ? CCL_HAS_DATA : CCL_HAS_OPAQUE), range);

    value->operands[0] = operand;
    value->depth = operand->depth + 1;
    return value;
}

static ccl_value give_up_on(struct ccl_pool *pool, const struct ccl_value *draft)
{
    ccl_value operand = draft->flags & CCL_HAS_THREAD ? pool->anything : ccl_value_number(pool, 0);
    struct ccl_value *value =
        ccl_value_unknown(pool, draft->flags & CCL_HAS_DATA ? CCL_VALUE_DATA : CCL_VALUE_OPAQUE,
                          "a very long computation", operand, draft->range);

    value->flags |= CCL_HAS_UNKNOWN_REAL;
    return value;
}

static ccl_value intern(struct ccl_pool *pool, const struct ccl_value *draft)
{
    ccl_value value = g_hash_table_lookup(pool->interned, draft);

    if (value)
        return value;
    if (draft->depth > MAX_DEPTH)
        return give_up_on(pool, draft);
    value = keep(pool, draft);
    g_hash_table_add(pool->interned, (gpointer)value);
    return value;
}

static void depend_on(struct ccl_value *draft, ccl_value part, int64_t salt)
{
    draft->flags |= part->flags;
    draft->depth = MAX(draft->depth, part->depth + 1);
    draft->hash = (draft->hash * 31 + part->id) * 2654435761U + g_int64_hash(&salt);
}

static ccl_value make_sum(struct ccl_pool *pool, int64_t constant, const struct ccl_term *terms,
                          unsigned n_terms)
{
    struct ccl_value draft = {.op = CCL_VALUE_SUM, .constant = constant, .terms = terms, .n_terms = n_terms};

    if (n_terms == 1 && constant == 0 && terms[0].coefficient == 1)
        return terms[0].factor;
    draft.range = ccl_range_point(constant);
    draft.hash = (unsigned)((uint64_t)constant * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (unsigned i = 0; i < n_terms; i++) {
        depend_on(&draft, terms[i].factor, terms[i].coefficient);
        draft.range =
            ccl_range_add(draft.range, ccl_range_scale(terms[i].factor->range, terms[i].coefficient));
    }
    return intern(pool, &draft);
}

ccl_value ccl_value_number(struct ccl_pool *pool, int64_t number)
{
    return make_sum(pool, number, NULL, 0);
}

ccl_value ccl_value_node(struct ccl_pool *pool, enum ccl_value_op op, ccl_value a, ccl_value b, ccl_value c)
{
    struct ccl_value draft = {.op = op, .hash = op, .operands = {a, b, c}};
    struct ccl_range ranges[3] = {0};
    int64_t numbers[3] = {0};
    bool are_numbers = true;

    for (int i = 0; i < 3 && draft.operands[i]; i++) {
        depend_on(&draft, draft.operands[i], i);
        ranges[i] = draft.operands[i]->range;
        numbers[i] = draft.operands[i]->constant;
        are_numbers &= ccl_value_is_number(draft.operands[i]);
    }
    if (are_numbers)
        return ccl_value_number(pool, ccl_operation_apply(op, numbers[0], numbers[1], numbers[2]));
    if (op == CCL_VALUE_SELECT) /* a choice between addresses is an address; a choice by an address is not */
        draft.flags &= ~(CCL_HAS_ARRAY | CCL_HAS_LOCAL) | b->flags | c->flags;
    draft.range = ccl_operation_range(op, ranges);
    return ccl_range_is_point(draft.range) ? ccl_value_number(pool, draft.range.low) : intern(pool, &draft);
}

static ccl_value as_one_factor(struct ccl_pool *pool, ccl_value value)
{
    return value->n_terms < MAX_TERMS
               ? value
               : ccl_value_node(pool, CCL_VALUE_MUL, value, ccl_value_number(pool, 1), NULL);
}

ccl_value ccl_value_add_scaled(struct ccl_pool *pool, ccl_value a, int64_t factor, ccl_value b)
{
    struct ccl_term terms[2 * MAX_TERMS];
    unsigned n_terms = 0, i = 0, j = 0;

    a = as_one_factor(pool, a);
    b = as_one_factor(pool, b);
    while (i < a->n_terms || j < b->n_terms) {
        unsigned id_a = i < a->n_terms ? a->terms[i].factor->id : UINT_MAX;
        unsigned id_b = j < b->n_terms ? b->terms[j].factor->id : UINT_MAX;
        struct ccl_term term = id_a <= id_b ? a->terms[i++] : (struct ccl_term){0, b->terms[j].factor};

        if (id_b <= id_a)
            term.coefficient = ccl_wrapping_mul_add(factor, b->terms[j++].coefficient, term.coefficient);
        if (term.coefficient)
            terms[n_terms++] = term;
    }
    return make_sum(pool, ccl_wrapping_mul_add(factor, b->constant, a->constant), terms, n_terms);
}

ccl_value ccl_value_add(struct ccl_pool *pool, ccl_value a, ccl_value b)
{
    return ccl_value_add_scaled(pool, a, 1, b);
}

ccl_value ccl_value_sub(struct ccl_pool *pool, ccl_value a, ccl_value b)
{
    return ccl_value_add_scaled(pool, a, -1, b);
}

ccl_value ccl_value_offset(struct ccl_pool *pool, ccl_value a, int64_t number)
{
    return make_sum(pool, ccl_wrapping_mul_add(1, number, a->constant), a->terms, a->n_terms);
}

ccl_value ccl_value_scale(struct ccl_pool *pool, ccl_value a, int64_t factor)
{
    return ccl_value_add_scaled(pool, ccl_value_number(pool, 0), factor, a);
}

static unsigned degree_of(ccl_value monomial)
{
    return monomial->op == CCL_VALUE_PRODUCT ? 1 + degree_of(monomial->operands[1]) : 1;
}

static ccl_value first_factor(ccl_value monomial)
{
    return monomial->op == CCL_VALUE_PRODUCT ? monomial->operands[0] : monomial;
}

static ccl_value merge_monomials(struct ccl_pool *pool, ccl_value a, ccl_value b)
{
    if (first_factor(b)->id < first_factor(a)->id)
        return merge_monomials(pool, b, a);
    if (a->op == CCL_VALUE_PRODUCT)
        b = merge_monomials(pool, a->operands[1], b);
    return ccl_value_node(pool, CCL_VALUE_PRODUCT, first_factor(a), b, NULL);
}

ccl_value ccl_value_mul(struct ccl_pool *pool, ccl_value a, ccl_value b)
{
    if (ccl_value_is_number(a))
        return ccl_value_scale(pool, b, a->constant);
    if (ccl_value_is_number(b))
        return ccl_value_scale(pool, a, b->constant);
    if (a->n_terms * b->n_terms > MAX_TERMS)
        return ccl_value_node(pool, CCL_VALUE_MUL, a, b, NULL);
    ccl_value result = ccl_value_scale(pool, b, a->constant);

    for (const struct ccl_term *x = a->terms; x < a->terms + a->n_terms; x++) {
        result = ccl_value_add_scaled(pool, result, ccl_wrapping_mul_add(x->coefficient, b->constant, 0),
                                      x->factor);
        for (const struct ccl_term *y = b->terms; y < b->terms + b->n_terms; y++) {
            if (degree_of(x->factor) + degree_of(y->factor) > MAX_DEGREE)
                return ccl_value_node(pool, CCL_VALUE_MUL, a, b, NULL);
            result =
                ccl_value_add_scaled(pool, result, ccl_wrapping_mul_add(x->coefficient, y->coefficient, 0),
                                     merge_monomials(pool, x->factor, y->factor));
        }
    }
    return result;
}

int64_t ccl_value_coefficient(ccl_value value, ccl_value factor)
{
    for (unsigned i = 0; i < value->n_terms; i++)
        if (value->terms[i].factor == factor)
            return value->terms[i].coefficient;
    return 0;
}
