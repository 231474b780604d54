/* Random expressions of type int, which can be both printed as C and evaluated. None overflows. */
#ifndef CCL_TESTS_ANALYZER_FORMULA_H
#define CCL_TESTS_ANALYZER_FORMULA_H
#include <glib.h>
#include <stdbool.h>

enum variable { BX, BY, BZ, TX, TY, TZ, LOOP_0, LOOP_1, N_VARIABLES };
extern const char *const variable_names[N_VARIABLES];

struct formula;

/* Where formulas come from. They live as long as "nodes" does. */
struct formula_source {
    GRand *random;
    GPtrArray *nodes;
    int n_variables; /* the first so many may occur */
    bool is_affine;  /* keep to what isl can express */
};

const struct formula *formula_random_number(struct formula_source *source, int depth);
const struct formula *formula_random_condition(struct formula_source *source, int depth);

int formula_evaluate(const struct formula *formula, const int values[N_VARIABLES]);
void formula_print(const struct formula *formula, GString *out);

#define RANDOM_CHOICE(random, ...)                                                                           \
    (const int[]){__VA_ARGS__}[g_rand_int_range(random, 0, G_N_ELEMENTS(((const int[]){__VA_ARGS__})))]
#endif
