/* `perfgroup check`: what this machine can measure, and what will add noise. */
#pragma once

#include "machine/topology.h"
#include "output/terminal.h"
#include "perf/catalog.h"

struct machine_check {
    struct host host;
    struct topology topology;
    const char *no_topology; /* why there is none, or NULL */
    struct cpuset allowed;
    struct catalog_entry software, kernel, hardware; /* one event that stands for each kind */
    double busy; /* the allowed CPUs' load just now, or UNKNOWN */
};

void machine_check_print_table(struct page page, const struct machine_check *machine_check);
void machine_check_print_json(FILE *out, const struct machine_check *machine_check);
