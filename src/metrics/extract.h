/* Finds a metric in what a workload has printed, by its expression or its path in JSON. */
#pragma once

#include "metrics/extraction.h"
#include "metrics/output.h"

/* Where one completion's metric may be. */
struct sources {
    const struct extent *at; /* its streams, with the one that was written last at the front */
    size_t count;
    bool (*interrupted)(void); /* is asked now and then during a long search */
};

struct extraction metric_extract(struct arena *arena, const struct metric *metric,
                                 struct sources sources);

/* Gives `found`, unless the metric's `unless` matches a line. */
struct extraction metric_check_worth(struct arena *arena, const struct metric *metric,
                                     struct sources sources, struct extraction found);
