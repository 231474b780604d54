/* What the tests of partition-warps share. */
#ifndef CCL_TESTS_TRANSFORMS_PARTITION_TEAMS_H
#define CCL_TESTS_TRANSFORMS_PARTITION_TEAMS_H
#include "tests/transforms/planned.h"

#define PARTITION_FOLDER CCL_SOURCE_DIR "/tests/transforms/partition"

/* As with --transform partition-warps, and with --partitions unless that is 0. */
planned *planned_for_teams(const char *source, int n_partitions);

/* The kernels that have become teams. */
unsigned count_teams(const char *text);

/* A file of kernels that mix scalars, arrays, loops, branches and stores at random. */
char *random_kernels(guint32 seed, int n_kernels);
#endif
