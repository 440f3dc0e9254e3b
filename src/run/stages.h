/* The stages of one run, before and after its loop. */
#pragma once

#include "run/state/instrument.h"

struct run run_new(struct supervisor *supervisor, const struct plan *plan, uint64_t number,
                   const struct sink *sink);

/* Sets it up, and lets the first workloads go. After a failure or a signal, it is over at once. */
void run_begin(struct run *run, const struct instrument *const *instruments);

/* Gives the supervisor the priority and the CPUs that it had before. */
void run_give_back_cpu(const struct run *run);

/* Leaves nothing of it running, and runs the last hooks. Its records can then be made. */
void run_end(struct run *run);

void run_free(struct run *run);
