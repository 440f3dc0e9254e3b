/* All that decides what the runs of a workload measure, as text that a folder can keep. */
#pragma once

#include "plan/plan.h"

/* It is the one setting that may differ when a study grows, since its mixes may need more CPUs. */
#define SETTING_CPU_LIST "--cpu-list"

/* Its keys, and the options that bear on it. Secrets are masked, and defaults are left out. */
struct params workload_settings(struct arena *arena, const struct plan *pool,
                                const struct workload *workload);

/* The name of the first setting that is not the same in both, or NULL. `ignored` may be NULL. */
const char *settings_difference(struct params a, struct params b, const char *ignored);

/* All that bears on a run of the workload, secrets too. It is never stored. */
const char *workload_makeup(struct arena *arena, const struct plan *pool,
                            const struct workload *workload);
