/* Summing up the trials that passed, with all that limits what they prove. */
#include "verifier/verify/check.h"

enum { DEFAULT_SHARED_BYTES = 48 << 10 };

static void add_cost(struct ccl_verify_cost *sum, struct ccl_verify_cost cost)
{
    sum->n_sectors += cost.n_sectors;
    sum->n_wavefronts += cost.n_wavefronts;
}

/* Sampled blocks of two grids may do different amounts of work, so they count only where there is nothing
 * else. */
static void add_costs(struct ccl_check *check, bool are_sampled)
{
    for (unsigned i = 0; i < check->passed->len; i++) {
        const struct ccl_trial *trial = check->passed->pdata[i];

        if (trial->is_sampled == are_sampled && trial->recipe.pointers.kind == CCL_POINTERS_AS_GIVEN) {
            add_cost(&check->verdict->before, trial->costs[CCL_OLD]);
            add_cost(&check->verdict->after, trial->costs[CCL_NEW]);
        }
    }
}

static bool needs_opt_in(const struct ccl_trial *trial, int side)
{
    return trial->manifests[side]->dynamic_shared_bytes +
               ccl_trial_build(trial, side, CCL_BUILD_EXACT)->entry->static_shared_bytes >
           DEFAULT_SHARED_BYTES;
}

static void note_trial(struct ccl_verdict *verdict, const struct ccl_trial *trial)
{
    if (trial->is_sampled && !verdict->is_sampled)
        ccl_verdict_note(verdict, "only sampled blocks (first, last, edges) were emulated with %s",
                         trial->description->str);
    if (trial->pairing->is_invented && trial->pairing->is_outermost)
        ccl_verdict_note(verdict, "no launch in view applies, so launches were made up from its parameters");
    if (trial->pairing->is_lent)
        ccl_verdict_note(verdict, "one version has no launch in view, so it was given the other's arguments");
    if (needs_opt_in(trial, CCL_NEW) && !needs_opt_in(trial, CCL_OLD))
        ccl_verdict_note(
            verdict,
            "the new launch needs over 48 KiB of shared memory; that the host opts in to it was not checked");
    verdict->is_sampled |= trial->is_sampled;
    verdict->is_rounded |= trial->is_rounded;
}

/* The calls that set or copy memory in the function that makes a launch, by name. */
static char *transfers_of(const struct ccl_site *site)
{
    const struct ccl_function *host = site->launch.call ? site->launch.call->function : site->launch.root;
    g_autoptr(GRegex) other = g_regex_new("(?s)\\G.*?(\\bcudaMem(?:set|cpy)\\w*|\\z)", G_REGEX_RAW, 0, NULL);
    g_autofree char *text = ccl_span_text(host->span);

    return g_regex_replace(other, text, -1, 0, "\\1", 0, NULL);
}

/* What neither run can show. It may explain a difference as well as hide one. */
static void note_blind_spots(struct ccl_check *check, const struct ccl_pairing *pairing)
{
    const struct ccl_site *site = pairing->new_sites->pdata[0];
    g_autofree char *old = transfers_of(pairing->old_site), *new = transfers_of(site);
    g_autofree char *kernel = ccl_span_text(site->kernel->function->span);

    if (g_strcmp0(old, new) != 0)
        ccl_verdict_note(
            check->verdict,
            "the host's calls of cudaMemset or cudaMemcpy have changed, and only the launch was compared");
    if (strstr(kernel, "__CUDA_ARCH__"))
        ccl_verdict_note(
            check->verdict,
            "it tests __CUDA_ARCH__, and only the code for sm_%d was run; --arch chooses another",
            site->kernel->version->setup->arch);
}

static void add_notes(struct ccl_check *check)
{
    struct ccl_verdict *verdict = check->verdict;
    bool is_always_derived = check->passed->len;

    for (unsigned i = 0; i < check->passed->len; i++) {
        note_trial(verdict, check->passed->pdata[i]);
        is_always_derived &= ((const struct ccl_trial *)check->passed->pdata[i])->has_derived_grid;
    }
    if (is_always_derived)
        ccl_verdict_note(verdict, "the grid was derived from the kernel's guards");
    if (check->kernel->function->guess_group)
        ccl_verdict_note(verdict, "nothing in view instantiates the template, so its arguments were made up");
    if (check->n_too_large || check->doubtful->len)
        ccl_verdict_note(verdict, "some launches were too large to compare");
    if (check->unsupported)
        ccl_verdict_note(
            verdict,
            "races were not checked, nor whether the changed code was reached: the emulator lacks %s",
            check->unsupported);
}

void ccl_check_conclude(struct ccl_check *check)
{
    struct ccl_verdict *verdict = check->verdict;

    if (ccl_check_is_open(check) && check->unsupported && !verdict->is_on_gpu)
        ccl_verdict_set(verdict, CCL_UNSUPPORTED, "the emulator lacks %s, and no GPU ran it",
                        check->unsupported);
    for (unsigned i = 0; i < check->pairings->len && verdict->outcome <= CCL_DIFFERS; i++)
        if (((const struct ccl_pairing *)check->pairings->pdata[i])->new_sites->len)
            note_blind_spots(check, check->pairings->pdata[i]);
    if (!ccl_check_is_open(check))
        return;
    verdict->n_launches = check->passed->len;
    add_costs(check, false);
    if (!verdict->before.n_sectors)
        add_costs(check, true);
    add_notes(check);
    ccl_verdict_set(verdict, CCL_SAME, "the results are equal %s in %u launch%s%s, %s",
                    verdict->is_rounded ? "up to rounding" : "bit for bit", verdict->n_launches,
                    verdict->n_launches == 1 ? "" : "es",
                    verdict->is_sampled ? " (some on sampled blocks)" : "",
                    !verdict->is_on_gpu    ? "emulated"
                    : verdict->is_emulated ? "emulated and on a GPU"
                                           : "on a GPU alone");
}
