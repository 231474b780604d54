/* Private: a counter in the making, for one access in the source and one region during one launch. */
#ifndef CCL_VERIFIER_EMULATOR_TALLY_H
#define CCL_VERIFIER_EMULATOR_TALLY_H
#include "verifier/emulator/request.h"

/* Count the lanes of "mask", which all lie in "region", as one request. */
void ccl_tally_count(const struct request *request, uint32_t mask, const struct region *region);

/* Complete the counter, which "tally" owns. */
const struct ccl_emu_counter *ccl_tally_finish(const struct machine *machine, struct tally *tally);
void ccl_tally_free(void *tally);
#endif
