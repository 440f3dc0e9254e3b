/* A workload's process, from fork to exec. */
#pragma once

#include "plan/plan.h"
#include "run/process/caller.h"
#include "run/process/start_gate.h"

struct child {
    const struct caller *caller;
    const struct plan *plan;
    const struct workload *workload;
    struct cpuset cpus;
    struct gate *gate;
    struct gate_slot *slot;
    const int *relays;        /* NULL, or what takes the place of standard output and error */
    int arrival;              /* a descriptor to close on reaching the gate, or -1 */
    struct strings variables; /* for its environment */
};

/* Forks a process that leads a group of its own and waits at the gate. -1 on failure. */
pid_t child_start(const struct child *child, struct error *err);

/* Says what went wrong, for a slot with a failed step. Always false. */
bool child_explain(const struct workload *workload, const struct gate_slot *slot,
                   struct error *err);
