#include "verifier/gpu/runner/plan.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool read_variable(struct ccl_plan *plan, const char *line)
{
    struct ccl_plan_variable *variables =
        reallocarray(plan->variables, plan->n_variables + 1, sizeof *variables);

    if (!variables)
        return false;
    plan->variables = variables;
    struct ccl_plan_variable *added = &variables[plan->n_variables++];
    *added = (struct ccl_plan_variable){0};
    return sscanf(line, "variable %ms %ms %m[^\n]", &added->symbols[CCL_GPU_OLD],
                  &added->symbols[CCL_GPU_NEW], &added->name) == 3;
}

static bool read_item(struct ccl_plan *plan, const char *line)
{
    if (!plan->name)
        return sscanf(line, "name %m[^\n]", &plan->name) == 1;
    if (strcmp(line, "compare\n") == 0)
        plan->compare = true;
    else if (strcmp(line, "time\n") == 0)
        plan->time = true;
    else
        return read_variable(plan, line);
    return true;
}

/* Read up to and including the empty line that comes before the manifests. */
static bool read_heading(struct ccl_plan *plan, FILE *in)
{
    char *line = NULL;
    size_t capacity = 0;
    bool ok;

    do
        ok = getline(&line, &capacity, in) > 0;
    while (ok && *line != '\n' && (ok = read_item(plan, line)));
    free(line);
    return ok && (plan->compare || plan->time);
}

static bool read_case(struct ccl_plan *plan, FILE *in, struct ccl_outcome *outcome)
{
    char problem[CCL_OUTCOME_TEXT_BYTES] = "malformed heading";
    bool ok = read_heading(plan, in);

    for (int version = 0; ok && version < CCL_GPU_N_VERSIONS; version++)
        ok = (plan->manifests[version] = ccl_manifest_read(in, problem, sizeof problem)) != NULL;
    return ok || ccl_outcome_fail(outcome, CCL_GPU_RUNNER_ERROR, "the case file is damaged: %s", problem);
}

static bool name_ptx_files(struct ccl_plan *plan, const char *bundle, const char *id,
                           struct ccl_outcome *outcome)
{
    for (int version = 0; version < CCL_GPU_N_VERSIONS; version++) {
        if (!(plan->ptx_paths[version] = ccl_outcome_allocate(outcome, PATH_MAX, 1)))
            return false;
        snprintf(plan->ptx_paths[version], PATH_MAX, "%s/cases/%s/%s.ptx", bundle, id,
                 ccl_gpu_version_name(version));
    }
    return true;
}

static FILE *open_file(const char *bundle, const char *id, const char *name, struct ccl_outcome *outcome)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/cases/%s/%s", bundle, id, name);
    FILE *in = fopen(path, "r");
    if (!in)
        ccl_outcome_fail(outcome, CCL_GPU_RUNNER_ERROR, "cannot read %s: %s", path, strerror(errno));
    return in;
}

/* A result is filed under the case's id, so it must not come from files that have changed since. */
static bool check_unchanged(const char *bundle, const char *id, struct ccl_outcome *outcome)
{
    static const char *const names[] = {"case", "old.ptx", "new.ptx"};
    uint64_t sum = 0;
    FILE *in;

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (!(in = open_file(bundle, id, names[i], outcome)))
            return false;
        for (int byte; (byte = getc(in)) != EOF;)
            sum = ccl_gpu_checksum_add(sum, byte);
        fclose(in);
    }
    if (!(in = open_file(bundle, id, "checksum", outcome)))
        return false;
    char line[32];
    bool matches = fgets(line, sizeof line, in) && strtoull(line, NULL, 16) == sum;
    fclose(in);
    return matches || ccl_outcome_fail(outcome, CCL_GPU_RUNNER_ERROR,
                                       "the case's files have changed since they were written");
}

bool ccl_plan_read(struct ccl_plan *plan, const char *bundle, const char *id, struct ccl_outcome *outcome)
{
    FILE *in = check_unchanged(bundle, id, outcome) ? open_file(bundle, id, "case", outcome) : NULL;

    *plan = (struct ccl_plan){0};
    if (!in)
        return false;
    bool ok = read_case(plan, in, outcome) && name_ptx_files(plan, bundle, id, outcome);
    fclose(in);
    return ok;
}

void ccl_plan_clear(struct ccl_plan *plan)
{
    for (int version = 0; version < CCL_GPU_N_VERSIONS; version++) {
        for (size_t i = 0; i < plan->n_variables; i++)
            free(plan->variables[i].symbols[version]);
        ccl_manifest_free(plan->manifests[version]);
        free(plan->ptx_paths[version]);
    }
    for (size_t i = 0; i < plan->n_variables; i++)
        free(plan->variables[i].name);
    free(plan->variables);
    free(plan->name);
}
