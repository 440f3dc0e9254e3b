/*
 * A workload whose command is a client, like `docker run`. A container gets the workload's CPUs, is
 * counted by its cgroup, and does not outlive a client that was stopped. Of any other client's work
 * nothing is known.
 */
#pragma once

#include "run/state/instrument.h"

extern const struct instrument container_instrument;

/* Before each start: finds out if its command is a client, and gives the command to execute. */
struct strings container_prepare(struct arena *arena, const struct run *run, struct member *member);

/* Whether its container may yet be found. */
bool container_is_starting(const struct member *member);

/* Refuses what would apply to the client alone, and seem to apply to the work. */
bool container_check(const struct plan *plan, const struct workload *workload, struct error *err);
