/* Has Slurm run the shares that a study still lacks, and waits for them. */
#pragma once

#include "slurm/commands.h"
#include "study/runner.h"

/*
 * The folder has been claimed, and holds the script. `*began` is set once a task may have started:
 * until then, nothing has changed. SIGHUP leaves the tasks running, and other signals cancel them.
 */
struct conclusion cluster_study(struct arena *arena, const struct design *design,
                                struct slurm *slurm, const struct study_observer *observer,
                                bool *began);
