/* Runs checked plans. It prints nothing: all that it has to say goes to a sink. */
#pragma once

#include "record/record.h"
#include "run/process/caller.h"
#include "run/state/sink.h"
#include "sampling/recorder.h"

struct supervisor;

/* Takes over the process's signals and children for good. NULL on failure. */
struct supervisor *supervisor_start(const struct caller *caller, struct pmus *pmus,
                                    struct error *err);
void supervisor_end(struct supervisor *supervisor);

/*
 * Whether a plan's events can be counted, its controls applied and its ports had, before any run.
 */
bool supervisor_probe(struct supervisor *supervisor, const struct plan *plan, struct error *err);

/* The same for its controls and ports alone, which needs no supervisor and opens no counter. */
bool supervisor_probe_surroundings(const struct caller *caller, const struct plan *plan,
                                   struct error *err);

/* Repeats, or a study's rounds. */
struct series {
    void *context;
    bool (*next)(void *context, struct next_run *run); /* false after the last */
    /* May be NULL. It may change the conclusion on the run, to forgive a failure or to add one. */
    void (*after)(void *context, struct conclusion *conclusion);
};

/* Each run in turn, until nothing of it is left, between the `setup` and `teardown` of `whole`. A
 * signal or an error ends the series. */
struct conclusion supervisor_run(struct supervisor *supervisor, const struct plan *whole,
                                 struct series series);
