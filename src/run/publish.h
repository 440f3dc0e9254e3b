/* Turns the state of a run into records, and hands them to the sink. */
#pragma once

#include "run/run.h"

/* These two read the counters first, unless the window has closed. */
void publish_snapshot(struct run *run);
void publish_interval(struct run *run);

void publish_job(struct run *run, struct member *member);
void publish_final(struct run *run);

/* For --per-process: those that have ended; and, after the last read, all the rest. */
void publish_processes(struct run *run, struct member *member);
void publish_last_processes(struct run *run, struct member *member);

/* For --per-switch. publish_last_processes does this too. */
void publish_switches(struct run *run, struct member *member);

/* Ends the run if nothing more can be written. */
void publish_check_sink(struct run *run);
