/* What a workload has around it in one run: a scratch folder, variables, and hooks. */
#pragma once

#include "run/hook.h"
#include "run/run.h"

#define SCRATCH_VARIABLE "PERFGROUP_TMP="

/* NAME=VALUE, for it and its hooks. The first call makes its folder. */
struct strings surroundings_variables(struct arena *arena, struct run *run, struct member *member);

/* Runs a hook in its directory, with its environment. */
bool surroundings_hook(struct run *run, struct member *member, struct hook hook, struct error *err);

/* Each workload's `prepare`, until one fails. */
bool surroundings_prepare(struct run *run, struct error *err);

/* The `cleanup` of those whose turn to prepare has come, last first; and away with the folders. */
void surroundings_clean_up(struct run *run);

void surroundings_remove_scratch(struct run *run, const struct member *member);
