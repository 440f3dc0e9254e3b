/* Runs checked plans. It prints nothing: all that it has to say goes to a sink. */
#pragma once

#include "record/record.h"
#include "run/caller.h"
#include "run/recorder.h"

enum sink_state {
    SINK_READY,
    SINK_CONGESTED, /* its reader is far behind: send only what cannot be left out */
    SINK_BROKEN,    /* the run is to end */
};

/* All but `take` may be NULL. None may block for long. A sink that breaks on another thread raises
 * SIGPIPE. */
struct sink {
    void *context;
    /* All is ready, and no workload has run yet. `notes` are about the plan and the events. */
    bool (*begin)(void *context, struct warnings notes, struct error *err);
    void (*take)(void *context, const struct record *record);
    /* Something that the user must hear before the report. */
    void (*alert)(void *context, const char *message);
    enum sink_state (*state)(void *context);
    struct recorder *recorder; /* where samples go, or NULL */
};

struct verdict {
    enum status status;
    int signal;         /* that perfgroup should die of, or 0 */
    struct error error; /* the first failure of perfgroup's own, if it has a status */
};

struct supervisor;

/* Takes over the process's signals and children for good. NULL on failure. */
struct supervisor *supervisor_start(const struct caller *caller, struct pmus *pmus,
                                    struct error *err);
void supervisor_end(struct supervisor *supervisor);

/* Whether the events of a plan can be counted, found out before any run of it. */
bool supervisor_probe(struct supervisor *supervisor, const struct plan *plan, struct error *err);

/* One run, from the first fork until nothing of it is left. */
struct verdict supervisor_run(struct supervisor *supervisor, const struct plan *plan,
                              uint64_t number, const struct sink *sink);

/* The record of a dry run. Opens and starts nothing. */
bool supervisor_preview(struct arena *arena, struct pmus *pmus, const struct plan *plan,
                        struct record *record, struct error *err);
