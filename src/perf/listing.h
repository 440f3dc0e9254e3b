/* Names that a source of events offers, for `perfgroup list` and for suggestions. */
#pragma once

#include "base/arena.h"

struct listed_event {
    const char *name;
    const char *alias; /* or NULL */
    const char *kind;
    const char *description;
};

struct listing {
    struct listed_event *at;
    size_t count;
};
