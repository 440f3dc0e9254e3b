/* Turns the state of a run into records, and hands them to the sink. */
#pragma once

#include "run/state/run.h"

/* These two read the counters first, unless the window has closed. */
void publish_snapshot(struct run *run);
void publish_interval(struct run *run);

void publish_job(struct run *run, struct member *member);
void publish_final(struct run *run);

/* For a switchback: what the workload has done since its last tick, as of the latest read. */
struct workload_record publish_stretch(struct arena *arena, struct run *run, struct member *member);

/* The parts that records of every type have. */
struct record publish_begin(const struct run *run, enum record_type type, int64_t at_ns);
struct workload_record publish_identity(const struct run *run, const struct member *member);

/* Ends the run if nothing more can be written. */
void publish_check_sink(struct run *run);
