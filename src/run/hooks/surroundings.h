/* What each start of a workload has around it: a scratch folder, variables, and hooks. */
#pragma once

#include "run/hooks/chores.h"
#include "run/state/run.h"

#define SCRATCH_VARIABLE "PERFGROUP_TMP="

/* Begins a start, with an empty scratch folder. Gives the chores that come before it. */
struct chores surroundings_open(struct arena *arena, struct run *run, struct member *member);

/* The chores that come after it. An empty scratch folder is removed at once. */
struct chores surroundings_close(struct arena *arena, struct run *run, struct member *member);

/* Takes in how either kind went. False, with the error, if `prepare` failed. */
bool surroundings_take_outcome(struct run *run, struct member *member,
                               const struct chores_outcome *outcome, struct error *err);

/* NAME=VALUE, for the present start and its hooks. */
struct strings surroundings_variables(struct arena *arena, const struct run *run,
                                      const struct member *member);

/* A path that may begin with $PERFGROUP_TMP, as the present start has it. NULL stays NULL. */
const char *surroundings_path(struct arena *arena, const struct member *member, const char *path);

/* The workload, with its directory and streams as the present start has them. */
struct workload surroundings_workload(struct arena *arena, const struct member *member);

/* Of one that has failed, if its log is in the scratch folder, and goes with that; or NULL. */
const char *surroundings_last_words(struct arena *arena, const struct member *member);

/* Gives a hook the workload's directory and environment, all in `arena`. */
struct hook surroundings_hook(struct arena *arena, const struct run *run,
                              const struct member *member, struct hook hook);

/* These three wait for their hooks, and so are for outside the window. */

/* Opens and prepares the first starts, until one fails. */
bool surroundings_prepare(struct run *run, struct error *err);

/* Verifies the completions that the run has ended with. */
void surroundings_verify(struct run *run);

/* Closes the starts that are still open, last first. */
void surroundings_clean_up(struct run *run);
