/* The start and the end of the span that is measured. */
#pragma once

#include "run/state/run.h"

/* The workloads are about to go: starts the run's clock, and opens the window unless delayed. */
void window_release(struct run *run);
void window_open(struct run *run);

/* Reads everyone who runs, and the machine. */
void window_read(struct run *run);

/*
 * Reads everyone but `except`, as fast as can be, because the window may have ended at `due_ns`.
 * If it has, window_close keeps these reads; if not, they have done no harm.
 */
void window_peek(struct run *run, const struct member *except, int64_t due_ns);

/*
 * Ends the measuring, as of `due_ns` or as soon after as is possible. Only the first call counts.
 */
void window_close(struct run *run, enum ending ending, int64_t due_ns);

/* Keeps the error and ends the run. run_abort also withholds the report. */
void run_fail(struct run *run, const struct error *err);
void run_abort(struct run *run, const struct error *err);

/* How long each has waited for a CPU, which is slower to ask for than its counters. */
void window_read_schedules(struct run *run);
