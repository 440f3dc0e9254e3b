/* Which workloads run together. */
#pragma once

#include <stdint.h>

#include "base/text.h"

enum {
    MIXES_ALL = 0,
    MIXES_PAIRS = -1,
    MIXES_LISTED = -2
};

struct choice_rules {
    int64_t mixes;      /* one of those, or a number of workloads */
    const char *list;   /* "a+b,a+c+c" */
    const char *victim; /* or NULL */
    struct strings copies;
    uint64_t random; /* how many to draw; 0 for all */
    bool predict;    /* the mixes are only those pairs that a prediction begins with */
};

/* One mix, as positions among the measured workloads, in the order of its slots. */
struct choice {
    size_t *at;
    size_t count;
};

struct choices {
    struct choice *at;
    size_t count;
};

/* `names` are those of the measured workloads. It fails if there would be more than `most`. */
bool choices_make(struct arena *arena, const struct choice_rules *rules, struct strings names,
                  uint64_t seed, size_t most, struct choices *choices, struct error *err);
