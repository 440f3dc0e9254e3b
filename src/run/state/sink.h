/* What is to run, where its records go, and how the run ended for perfgroup. */
#pragma once

#include "record/record.h"
#include "sampling/recorder.h"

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
    /* For a list of jobs: makes the lane's workload the next. False after the last. */
    bool (*next_job)(void *context, size_t lane);
};

/* For a plan that has kept services. */
struct kept_services {
    uint64_t start;           /* from 1. They are started anew unless the last run had the same */
    struct strings variables; /* in place of the plan's */
};

struct next_run {
    const struct plan *plan;
    uint64_t number;
    struct sink sink;
    struct kept_services services;
    bool names_other_load; /* which takes some milliseconds before it */
};

struct conclusion {
    enum status status;
    int signal;         /* that perfgroup should die of, or 0 */
    struct error error; /* the first failure of perfgroup's own, if it has a status */
};

/* Adds a failure of perfgroup's own. The first keeps its message. */
static inline void conclusion_add(struct conclusion *conclusion, const struct error *err)
{
    conclusion->status = status_worse(conclusion->status, err->status);
    if (conclusion->error.status == STATUS_OK)
        conclusion->error = *err;
}
