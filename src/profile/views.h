/* The ways to print a profile. */
#pragma once

#include <stdio.h>

#include "profile/tree.h"

struct view_limits {
    size_t depth;     /* of callers */
    double threshold; /* a share, below which a function is left out */
    size_t lines;     /* for each channel; 0: no limit */
};

/* A line after `lead`, if samples were lost: standard error does not stay with a file. */
void view_loss(FILE *out, const char *lead, const struct profile *profile);

/* For people. */
void view_flat(FILE *out, const struct profile *profile, struct view_limits limits);
void view_callers(FILE *out, const struct profile *profile, struct view_limits limits);
void view_diff(FILE *out, const struct profile *before, const struct profile *after,
               struct view_limits limits);

/* For programs. */
void view_folded(FILE *out, const struct profile *profile);
void view_pcs(FILE *out, const struct profile *profile);
void view_callgrind(FILE *out, const struct profile *profile);
bool view_gmon(const char *folder, const struct profile *profile, struct error *err);

/* A reader's `take`, whose context is a FILE. */
void view_dump(void *out, const struct perf_record *record);

struct gain {
    const char *function, *object;
    double before, after;
};

struct gains {
    struct gain *at;
    size_t count;
};

/* Each function's weight in two channels, times their factors; the greatest gain first. */
struct gains gains_between(struct arena *arena, const struct channel *before, double before_factor,
                           const struct channel *after, double after_factor);
