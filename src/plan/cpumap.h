/* The syntax of -c: an ordered map from workloads to CPUs, or to sets of them. */
#pragma once

#include "base/cpuset.h"
#include "base/text.h"

struct cpu_map_request {
    struct cpuset allowed;   /* what '*' stands for */
    struct cpuset reachable; /* what may be asked for by number */
    size_t wanted;           /* entries after this many are checked for syntax alone */
};

struct cpu_map {
    struct cpuset *entries;
    size_t count;
    const char *cut_range; /* a range that was not used to its end, or NULL */
};

/* Appends the entries of `text`. A CPU out of reach is STATUS_FAILED. */
bool cpu_map_parse(struct arena *arena, const char *text, const struct cpu_map_request *request,
                   struct cpu_map *map, struct error *err);

/* The whole of `text` as one set. */
bool cpu_set_parse(struct arena *arena, const char *text, const struct cpu_map_request *request,
                   struct cpuset *set, struct error *err);
