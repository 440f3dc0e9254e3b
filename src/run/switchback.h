/*
 * A switchback: the workloads of a run are paused and resumed in periods, so that each runs now
 * alone and now beside the others. Without one in the plan, none of these does anything.
 */
#pragma once

#include "run/state/run.h"

/* At DUE_QUARTER: takes the readings of the quarter that has ended, and begins the next. */
void switchback_step(struct run *run);

/* As the run's time is up: keeps the present block, if hardly any of it is left. */
void switchback_use_remainder(struct run *run);

/* Lets all workloads run, and forgets the present block. Another follows, if the run goes on. */
void switchback_break_off(struct run *run);

/* Once the workloads have been reaped: completes the record. */
void switchback_conclude(struct run *run);
