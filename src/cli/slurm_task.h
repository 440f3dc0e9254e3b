/* `study --slurm`: the typed command line again, as the script of one task. */
#pragma once

#include "config/request.h"
#include "slurm/commands.h"

/*
 * Before the folder is claimed: chooses the number of shards, and checks that tasks can repeat us.
 */
bool task_settle(const struct invocation *invocation, struct design *design, struct error *err);

/* After that: writes the script into the folder. */
bool task_write(struct arena *arena, const struct invocation *invocation,
                const struct design *design, struct slurm *slurm, struct error *err);
