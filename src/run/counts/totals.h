/* Everything that adds up over time for one workload or CPU. A span is a difference of two. */
#pragma once

#include "machine/process.h"
#include "perf/layout.h"
#include "record/record.h"

struct totals {
    struct reading *readings; /* one for each entry of the layout */
    size_t count;
    int64_t wall_ns, cpu_ns;
    bool has_sched;
    struct sched_times sched; /* of its threads, as far as they were seen */
    int64_t others_ns;        /* the CPU time that was not */
    bool has_cgroup;
    int64_t user_ns, system_ns; /* as its cgroup has them */
};

struct totals totals_zero(struct arena *arena, size_t count);
void totals_clear(struct totals *totals);

/* Here and below, both have the same count. */
void totals_assign(struct totals *to, const struct totals *from);
void totals_add(struct totals *sum, const struct totals *added);
struct totals totals_since(struct arena *arena, const struct totals *after,
                           const struct totals *before);

/* Marks every reading, unless it has a graver flaw. */
void totals_spoil(struct totals *totals, enum flaw flaw);

/* `wall_ns` and `usage` are for the events that do not come from the kernel. */
struct counts totals_counts(struct arena *arena, const struct totals *totals,
                            const struct layout *layout, struct usage usage, bool scale);

/* The time spent waiting for a CPU; UNKNOWN if much of the work was not seen. */
int64_t totals_waited_ns(const struct totals *totals);
