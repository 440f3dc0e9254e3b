/* What would help a victim: a sentence, and the commands that do it. Nothing here runs one. */
#pragma once

#include "waits/victim.h"
#include "why/explanation.h"

/* Each fills `advice` and `commands`, from the state that the machine is in now. */

/* `founder` is the process that keeps starting those, or 0. */
void remedy_neighbours(struct arena *arena, const struct victim *victim, struct pids neighbours,
                       pid_t founder, struct explanation *explanation);

/* The same where they harm it from other CPUs, so that no priority on a CPU would help. */
void remedy_distant_neighbours(struct arena *arena, const struct victim *victim,
                               struct pids neighbours, struct explanation *explanation);

void remedy_own_threads(struct arena *arena, const struct victim *victim,
                        struct explanation *explanation);
void remedy_quota(struct arena *arena, struct explanation *explanation);

/* The `perfgroup why` that would prove or clear the busiest suspect. */
void remedy_suspect(struct arena *arena, const struct victim *victim,
                    struct explanation *explanation);
