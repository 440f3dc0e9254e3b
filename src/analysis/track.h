/* What a search has found, as plain data. */
#pragma once

#include "analysis/search_value.h"

/* What one workload gets done in a mix, with all its copies. */
struct work_done {
    const char *name;
    struct measure measure; /* a rate, or its use of CPUs */
    struct estimate amount;
};

/* All values of the parameter in one variant, and with one value of each other parameter. */
struct track {
    const char *variant;         /* NULL for the default */
    struct params params;        /* the others */
    struct search_value *values; /* from the easiest to the hardest */
    size_t count;

    const struct search_value *holds;  /* the hardest that is confirmed, or NULL */
    const struct search_value *broken; /* the next after it that is broken, or NULL */
    /* The hardest value that is shown to do better than an easier one, and that one; or NULL. */
    const struct search_value *better, *worse;
    enum answer answer;
    uint64_t lost_rounds; /* its latest in a row with a failure that no value is to blame for */

    struct work_done *gains; /* at the value that holds */
    size_t gain_count;
    struct evidence gain; /* of the logarithm of their geometric mean */
    size_t rank;          /* from 1, as in a ranking of variants. 0 if no value holds */
    bool tied;
};

struct search {
    const struct machine *machine; /* that made the latest run. Runs on another kind do not count */
    struct track *tracks;          /* those that have a run, the best first */
    size_t count;
    enum answer answer;
};

#define FOR_EACH_TRACK(each, search)                                                            \
    for (struct track * (each) = (search)->tracks; (each) < (search)->tracks + (search)->count; \
         (each)++)

#define FOR_EACH_VALUE(each, track)                      \
    for (struct search_value * (each) = (track)->values; \
         (each) < (track)->values + (track)->count; (each)++)

/* The track of a mix with these parameters, in this variant; NULL if it has no run. */
const struct track *search_track_of(const struct search *search, struct params params,
                                    const char *variant);

/* Whether it is a mix of the track, or a run alone that the track needs. */
bool track_has(const struct track *track, const struct condition *condition);

/* Where the value with this index in the order given stands in each track. */
static inline size_t search_position_at(const struct search_outline *outline, size_t index)
{
    return outline->seeks_smallest ? outline->values.count - 1 - index : index;
}

/* Where the parameter's value among these stands in each track; their number if it is none. */
size_t search_position_of(const struct search_outline *outline, struct params params);

/* Whether the values beyond the answer may be judged by their neighbours. */
static inline bool track_is_in_order(const struct track *track)
{
    return !track->better || (track->holds && track->better <= track->holds);
}

/* Whether the value is beyond the answer, and neither it nor its place shows it to be broken. */
bool track_leaves_open(const struct track *track, const struct search_value *value);

/* "idle, size=8M"; or "default". */
const char *track_title(struct arena *arena, const struct track *track);

/* A failed run is a result here, unless no value is to blame for it. */
enum status search_status(const struct search *search);
