/* Named sets of events for the usual questions. */
#pragma once

#include "base/error.h"

struct event_set {
    const char *name, *events, *description;
};

/* Ends with a NULL name. */
extern const struct event_set event_sets[];

const struct event_set *event_set_find(const char *name, struct error *err);
