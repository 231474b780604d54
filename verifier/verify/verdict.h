/* Filling in a verdict. */
#ifndef CCL_VERIFIER_VERIFY_VERDICT_H
#define CCL_VERIFIER_VERIFY_VERDICT_H
#include "verifier/verify/verify.h"

/* It starts as CCL_SAME with no reason, which means that nothing has been decided. */
struct ccl_verdict *ccl_verdict_new(const char *kernel, const char *instantiation, struct ccl_span place);
void ccl_verdict_free(struct ccl_verdict *verdict);

void ccl_verdict_set(struct ccl_verdict *verdict, enum ccl_outcome outcome, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void ccl_verdict_set_fault(struct ccl_verdict *verdict, enum ccl_outcome outcome,
                           const struct ccl_emu_fault *fault, const char *launch);
/* Add a note, unless it is there already. */
void ccl_verdict_note(struct ccl_verdict *verdict, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Such as "race on line 7 and line 9: ...". The caller frees it. */
char *ccl_fault_describe(const struct ccl_emu_fault *fault);
#endif
