/* How a list of events is counted here: which of them open, in which modes and in which groups. */
#pragma once

#include "base/cpuset.h"
#include "base/text.h"
#include "base/warning.h"
#include "perf/cores.h"
#include "perf/open.h"

struct layout_request {
    struct events events;
    struct cpuset cpus; /* where the workload runs; with `machine_wide`, the one CPU to count on */
    bool machine_wide;
    bool pinned, exclusive;
    bool skip_unavailable;

    /* What takes hardware counters on the same CPUs at the same time. */
    struct events sampled, system;
    bool twice; /* each event is opened a second time, in one group */
};

struct layout_entry {
    const struct event *event;
    struct perf_event_attr attr; /* as it will be opened */
    struct count blank;          /* its count, but for the value */
    bool opens;
    enum topdown_role role;
};

struct layout_group {
    size_t *members; /* positions in `entries`, the leader first */
    size_t count;
    bool pinned, exclusive;
};

struct layout {
    struct layout_entry *entries;
    size_t count;
    struct layout_group *groups;
    size_t group_count;
    struct warnings notes; /* what the user should be told */

    /*
     * Events that stay open, disabled, on perfgroup itself. While one exists the kernel keeps the
     * code for its kind patched in; doing that anew takes up to 20 ms.
     */
    int *anchors;
    size_t anchor_count;
};
