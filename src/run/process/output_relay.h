/*
 * Passes on a workload's output. On the way it looks for the text that means "ready", and keeps a
 * copy for the metrics in temporary files. Threads do the passing, so that a slow destination
 * cannot hold up the supervisor.
 */
#pragma once

#include "plan/plan.h"

enum {
    RELAY_STREAMS = 2
};

struct relay;

/* NULL on failure. */
struct relay *relay_start(const struct plan *plan, const struct workload *workload,
                          struct error *err);

/* What the workload is to have as its standard output and error. */
const int *relay_inlets(const struct relay *relay);

bool relay_ready(const struct relay *relay);

/* The same for a workload that has exited, whose last words may still be on their way. */
bool relay_await(const struct relay *relay);

/* How much has been printed so far, which the copies have after relay_finish. */
struct relay_position {
    int spools[RELAY_STREAMS];
    int64_t bytes[RELAY_STREAMS];
    size_t latest; /* the stream that was written last */
};

struct relay_position relay_position(struct relay *relay);

/* All that has been printed so far, as something to wait for. */
struct relay_delivery {
    const struct relay *relay; /* NULL if there is nothing */
    int64_t bytes[RELAY_STREAMS];
};

/* `relay` may be NULL. */
struct relay_delivery relay_delivery(struct relay *relay);

/* Waits a few seconds at most until that is in the logs. A forked child may call it. */
void relay_await_delivery(struct relay_delivery delivery);

/* Opens the workload's logs anew, for what is printed from now on. */
bool relay_reopen(struct relay *relay, const struct workload *workload, struct error *err);

/* One more temporary file that lasts as long as the copies; or -1. */
int relay_side_file(struct relay *relay);

/* Waits a little for the rest of the output. False if some could not be delivered. */
bool relay_finish(struct relay *relay);

/* Finishes it, and removes the copies. Both take NULL. */
void relay_free(struct relay *relay);
