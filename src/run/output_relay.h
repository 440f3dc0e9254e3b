/*
 * Passes on a workload's output while watching it for the text that means "ready". Threads do the
 * passing, so that a slow destination cannot hold up the supervisor.
 */
#pragma once

#include "plan/plan.h"

struct relay;

/* Finding the text raises SIGCHLD, as a prompt to ask relay_ready. NULL on failure. */
struct relay *relay_start(const struct plan *plan, const struct workload *workload,
                          struct error *err);

/* What the workload is to have as its standard output and error. */
const int *relay_inlets(const struct relay *relay);

bool relay_ready(const struct relay *relay);

/* The same for a workload that has exited, whose last words may still be on their way. */
bool relay_await(const struct relay *relay);

/* Waits a little for the rest of the output. False if some could not be delivered. */
bool relay_end(struct relay *relay);
