/* --exclusive gives a job all of a node's CPUs, but its memory has to be asked for. */
#pragma once

#include "slurm/commands.h"

/* The option of sbatch for as much as the site allows. NULL if the user has given one. */
const char *slurm_memory_option(struct arena *arena, const struct slurm *slurm);
