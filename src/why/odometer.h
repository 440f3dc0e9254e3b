/* How far a running victim has got, by each way of counting its progress. */
#pragma once

#include "machine/census.h"
#include "perf/counters.h"
#include "record/periods.h"
#include "waits/victim.h"

/* In the order of preference. */
enum progress_source {
    BY_EVENT,
    BY_IO,
    BY_CPU_TIME,
    PROGRESS_SOURCES
};

struct odometer {
    const struct victim *victim;
    struct progress_record sources[PROGRESS_SOURCES]; /* one that is not used has no name */

    struct layout layout;
    struct counters **counters; /* one for each thread that it had at first */
    size_t counter_count;
    struct reading reading;
    int64_t bytes;
    struct census census;
};

/* What it has gained from one reading to the next. */
struct odometer_gain {
    double progress[PROGRESS_SOURCES];
    struct sched_times times;
};

/*
 * `named` is "io" or an event, and is then the only source. With NULL, the event is instructions
 * where those can be counted. Close it after a failure too.
 */
bool odometer_open(struct arena *arena, struct odometer *odometer, const struct victim *victim,
                   const char *named, struct pmus *pmus, struct error *err);
void odometer_close(struct odometer *odometer);

struct odometer_gain odometer_read(struct odometer *odometer);
