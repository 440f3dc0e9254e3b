/*
 * Takes the samples of one or more runs to their destination. A thread empties the rings, so a slow
 * reader costs samples and never time.
 */
#pragma once

#include "machine/process.h"
#include "record/record.h"

struct recorder;

/* `fd` stays the caller's. With `piped`, even a file gets perf's pipe mode. NULL on failure. */
struct recorder *recorder_open(const struct plan *plan, int fd, bool piped, struct error *err);

/* What the user should be told of the events that are sampled. */
struct warnings recorder_notes(const struct recorder *recorder);

/* Just before the first workload runs: nothing is written until then. */
bool recorder_begin(struct recorder *recorder, struct error *err);

/* Writes the rest, unless the reader has stalled. False if the recording is not whole. */
bool recorder_close(struct recorder *recorder, struct error *err);

/* The sampling of one life of a workload, or of the machine. Its window starts closed. */
struct sampler;

/* `index` is a workload's; `tids` are its threads, and `cpus` where they run. Or it is plan->count,
 * for the machine. */
struct sampler *sampler_open(struct recorder *recorder, size_t index, struct pids tids,
                             struct cpuset cpus, struct error *err);

/* Only samples between these two times are kept. The first call of each counts. All take NULL. */
void sampler_open_window(struct sampler *sampler, int64_t at_ns);
void sampler_close_window(struct sampler *sampler, int64_t at_ns);
void sampler_close(struct sampler *sampler);

/* Since the last call. Waits briefly for the rings to be emptied. */
struct sample_totals recorder_take_totals(struct recorder *recorder);
