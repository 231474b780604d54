#include "analyzer/symbolic/substitute.h"

struct ccl_substitution ccl_substitution_new(struct ccl_pool *pool, unsigned flags)
{
    return (struct ccl_substitution){.pool = pool, .results = g_hash_table_new(NULL, NULL), .flags = flags};
}

void ccl_substitution_clear(struct ccl_substitution *substitution)
{
    g_clear_pointer(&substitution->results, g_hash_table_unref);
}

void ccl_substitution_bind(struct ccl_substitution *substitution, ccl_value from, ccl_value to)
{
    g_hash_table_insert(substitution->results, (gpointer)from, (gpointer)to);
}

static ccl_value rebuild_unknown(struct ccl_substitution *substitution, ccl_value value)
{
    ccl_value operand = ccl_substitute(substitution, value->operands[0]);

    if (operand == value->operands[0])
        return value;
    struct ccl_value *copy =
        ccl_value_unknown(substitution->pool, value->op, value->name, operand, value->range);

    copy->flags |= value->flags & CCL_HAS_UNKNOWN_REAL;
    return copy;
}

static ccl_value rebuild(struct ccl_substitution *substitution, ccl_value value)
{
    struct ccl_pool *pool = substitution->pool;
    ccl_value operands[3] = {NULL};

    if (value->op == CCL_VALUE_SUM) {
        ccl_value sum = ccl_value_number(pool, value->constant);

        for (const struct ccl_term *term = value->terms; term < value->terms + value->n_terms; term++)
            sum = ccl_value_add_scaled(pool, sum, term->coefficient,
                                       ccl_substitute(substitution, term->factor));
        return sum;
    }
    if (!value->operands[0])
        return value;
    if (ccl_value_is_uncomputable(value))
        return rebuild_unknown(substitution, value);
    for (int i = 0; i < 3 && value->operands[i]; i++)
        operands[i] = ccl_substitute(substitution, value->operands[i]);
    if (substitution->drops_wraps && ccl_value_is_wrap(value))
        return operands[0];
    return ccl_value_make(pool, value->op, operands[0], operands[1], operands[2]);
}

ccl_value ccl_substitute(struct ccl_substitution *substitution, ccl_value value)
{
    if (!(value->flags & substitution->flags))
        return value;
    ccl_value result = g_hash_table_lookup(substitution->results, value);

    if (!result) {
        result = rebuild(substitution, value);
        ccl_substitution_bind(substitution, value, result);
    }
    return result;
}

ccl_value ccl_substitute_one(struct ccl_pool *pool, ccl_value value, ccl_value from, ccl_value to)
{
    struct ccl_substitution substitution = ccl_substitution_new(pool, from->flags);

    ccl_substitution_bind(&substitution, from, to);
    value = ccl_substitute(&substitution, value);
    ccl_substitution_clear(&substitution);
    return value;
}

static void walk(ccl_value value, unsigned flags, ccl_value_visitor *visit, void *data, GHashTable *seen)
{
    if (!(value->flags & flags) || !g_hash_table_add(seen, (gpointer)value) || !visit(value, data))
        return;
    for (unsigned i = 0; value->op == CCL_VALUE_SUM && i < value->n_terms; i++)
        walk(value->terms[i].factor, flags, visit, data, seen);
    for (int i = 0; i < 3 && value->operands[i]; i++)
        walk(value->operands[i], flags, visit, data, seen);
}

void ccl_value_walk(ccl_value value, unsigned flags, ccl_value_visitor *visit, void *data)
{
    if (!(value->flags & flags))
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    walk(value, flags, visit, data, seen);
}

static bool cross_off(ccl_value value, void *data)
{
    ccl_value *wanted = data;

    if (value == *wanted)
        *wanted = NULL;
    return *wanted && value->id > (*wanted)->id; /* a value is younger than its parts */
}

bool ccl_value_contains(ccl_value value, ccl_value part)
{
    ccl_value_walk(value, part->flags, cross_off, (void *)&part);
    return !part;
}

ccl_value ccl_value_array(ccl_value address)
{
    if (!(address->flags & CCL_HAS_ARRAY))
        return NULL;
    if (address->op == CCL_VALUE_SYMBOL)
        return address;
    if (address->op == CCL_VALUE_SELECT)
        return ccl_value_array(address->operands[address->operands[1]->flags & CCL_HAS_ARRAY ? 1 : 2]);
    if (address->op != CCL_VALUE_SUM)
        return NULL;
    for (unsigned i = 0; i < address->n_terms; i++) {
        ccl_value array =
            address->terms[i].coefficient == 1 ? ccl_value_array(address->terms[i].factor) : NULL;

        if (array)
            return array;
    }
    return NULL;
}
