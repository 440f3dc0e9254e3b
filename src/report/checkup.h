/* `perfgroup check`: what this machine can measure, and what will add noise. */
#pragma once

#include "machine/topology.h"
#include "perf/catalog.h"
#include "report/page.h"

struct checkup {
    struct host host;
    struct topology topology;
    const char *no_topology; /* why there is none, or NULL */
    struct cpuset allowed;
    struct catalog_entry software, kernel, hardware; /* one event that stands for each kind */
    double busy; /* the allowed CPUs' load just now, or UNKNOWN */
};

void checkup_print_table(struct page page, const struct checkup *checkup);
void checkup_print_json(FILE *out, const struct checkup *checkup);
