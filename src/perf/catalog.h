/* Every event that can be named here, and whether this user can count it. */
#pragma once

#include "machine/host.h"
#include "perf/count.h"
#include "perf/listing.h"
#include "perf/pmu.h"

struct catalog_entry {
    struct listed_event event;
    enum count_status status; /* COUNT_COUNTED if it can be counted */
    const char *modes;        /* then */
    const char *reason;       /* otherwise */
    bool tried;               /* false if another of its family was tried in its place */
};

struct catalog {
    struct catalog_entry *at;
    size_t count;
};

/*
 * Those whose name or kind has `pattern` in it, or matches it as a wildcard. Without a pattern,
 * all but the tracepoints.
 */
struct catalog catalog_find(struct arena *arena, struct pmus *pmus, const char *pattern);

/* Fills in what this user can count. */
void catalog_try_all(struct arena *arena, struct pmus *pmus, struct catalog catalog);

/* Tries one event. */
struct catalog_entry catalog_try(struct arena *arena, struct pmus *pmus, const char *name);

/* Fills in the host's `pmu` and `pmu_counters`. */
void catalog_probe_pmu(struct pmus *pmus, struct host *host);
