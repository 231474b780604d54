/* What the text of the two kernels says about the numbers to give them. */
#ifndef CCL_VERIFIER_VERIFY_LANDMARKS_H
#define CCL_VERIFIER_VERIFY_LANDMARKS_H
#include "verifier/verify/recipe.h"

/* The expression under any conversions, or the place that it loads. */
const struct ccl_expr *ccl_expr_bare(const struct ccl_expr *expr);

/* Give the recipe the constants at which either version may change its behaviour, such as a clamp's limit. */
void ccl_recipe_find_landmarks(struct ccl_recipe *recipe, const struct ccl_pairing *pairing);

/* Change the sizes so that none is divided by a larger one, and most divisions leave no remainder. */
void ccl_recipe_fit_quotients(const struct ccl_recipe *recipe, const struct ccl_pairing *pairing);
#endif
