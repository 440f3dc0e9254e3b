/* Puts a run's controls in force, measures what they do, and takes them away again. */
#pragma once

#include "run/state/instrument.h"

extern const struct instrument controls_instrument;

/* Before any workload has a process: tries each control, and makes the groups. */
bool controls_begin(struct run *run, struct error *err);

/* The real-time priority that the supervisor must outrank, or 0. */
uint32_t controls_top_priority(const struct plan *plan);

/* Adds the measures that a workload with these controls may get, without values. */
void controls_list_measures(struct arena *arena, const struct controls *controls,
                            struct measures *measures);

/* After a failure too. */
void controls_end(struct run *run);
