/* The course of `perfgroup why`: watching, pausing and reporting, until the time is up. */
#pragma once

#include "report/why/printer.h"
#include "run/process/caller.h"
#include "why/pause_trial.h"

/* The kernel counts a thread's CPU time at its ticks, which shorter spans would show. */
#define SHORTEST_SPAN (100 * MILLISECOND)

struct inquiry {
    struct strings named; /* by the options of targets, which are read from their uses */
    int64_t duration_ns, interval_ns;
    struct trial_request pauses;
    struct why_printer printer;

    struct victims victims;
    struct pause_trial trial;
    int signals;
    int signal; /* that has asked it to end, or 0 */
};

/* The part of its duration in which it only watches. */
int64_t inquiry_watch_ns(const struct inquiry *q);

/* It has its victims, and its trial if it is to pause. It takes over the signals for good. */
bool inquiry_conduct(struct inquiry *q, const struct caller *caller, struct error *err);
