/* How a question about a kernel ended. */
#ifndef CCL_ANALYZER_STATUS_H
#define CCL_ANALYZER_STATUS_H

enum ccl_status {
    CCL_OK,
    CCL_UNKNOWN, /* beyond the model, or past the budget; never to be read as "no" */
};
#endif
