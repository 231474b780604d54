/* A launch of the old version beside the launch that takes its place in the new one. What the host code
 * leaves unknown is shared between them by name, so both are evaluated for the same host arguments. */
#ifndef CCL_VERIFIER_VERIFY_PAIRING_H
#define CCL_VERIFIER_VERIFY_PAIRING_H
#include "verifier/verify/numbers.h"
#include "verifier/verify/version.h"

enum ccl_role {
    CCL_ROLE_SIZE,  /* sets the grid or a guard */
    CCL_ROLE_PITCH, /* appears only in addresses */
    CCL_ROLE_BLOCK,
    CCL_ROLE_GRID, /* stands for a grid that the host code does not show */
    CCL_ROLE_SHARED,
    CCL_ROLE_COUNTER, /* of a host loop */
    CCL_ROLE_POINTER,
    CCL_ROLE_REAL,
    CCL_ROLE_FLAG,
    CCL_ROLE_FACTOR, /* of a size that is only ever used as a product */
    CCL_ROLE_NUMBER,
    CCL_N_ROLES
};

/* Where an unknown appears. The first three are the axes of the block. */
enum {
    CCL_IN_BLOCK = 7,
    CCL_IN_GRID = 1 << 3,
    CCL_IN_SHARED = 1 << 4,
    CCL_IN_ARGUMENT = 1 << 5,
    CCL_IN_GUARD = 1 << 6,
    CCL_IN_ADDRESS = 1 << 7,
    CCL_IN_OLD = 1 << 8,
};

struct ccl_unknown {
    const char *key; /* interned */
    ccl_value value; /* as first seen */
    unsigned places;
    enum ccl_role role;
    unsigned rank; /* among those of its role */
    bool is_pinned;
    int64_t number; /* for the trial at hand */
};

struct ccl_site {
    struct ccl_kernel *kernel;
    struct ccl_launch launch;
    bool derives_grid;     /* from its own guards, whatever the launch says */
    GHashTable *unknowns;  /* value -> struct ccl_unknown */
    GPtrArray *conditions; /* of the host's path, those that bear on the launch */
};

struct ccl_pairing {
    struct ccl_site *old_site;
    GPtrArray *new_sites; /* several if the host chooses among them; none if there is no counterpart */
    GPtrArray *unknowns;
    unsigned n_of_role[CCL_N_ROLES];
    bool is_outermost; /* nothing in view calls the host function that it begins in */
    bool is_invented;  /* no launch is in view */
    bool is_lent;      /* one version has no launch, and takes the other's */
};

/* Both take a copy of the launch. The old site comes first. */
struct ccl_pairing *ccl_pairing_new(struct ccl_kernel *old_kernel, const struct ccl_launch *launch);
struct ccl_site *ccl_pairing_add(struct ccl_pairing *pairing, struct ccl_kernel *new_kernel,
                                 const struct ccl_launch *launch);
/* Settle the roles and apply --param, once all sites are in. */
void ccl_pairing_finish(struct ccl_pairing *pairing);
void ccl_pairing_free(struct ccl_pairing *pairing);

/* The old site is number 0, and the new ones follow. */
static inline const struct ccl_site *ccl_pairing_site(const struct ccl_pairing *pairing, unsigned index)
{
    return index ? pairing->new_sites->pdata[index - 1] : pairing->old_site;
}

/* Whether there are sizes to vary. */
bool ccl_pairing_is_sized(const struct ccl_pairing *pairing);
/* Whether a parameter of the kernel, or an unknown of the host, has this name. */
bool ccl_pairing_has_name(const struct ccl_pairing *pairing, const char *name);

int64_t ccl_site_compute(const struct ccl_site *site, ccl_value value);
/* The unknown that "value" is, up to conversions; or NULL. */
struct ccl_unknown *ccl_site_unknown(const struct ccl_site *site, ccl_value value);
/* The same for the argument of a parameter. */
struct ccl_unknown *ccl_site_argument(const struct ccl_site *site, const char *parameter);
#endif
