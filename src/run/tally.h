/* Everything that adds up over time for one workload or CPU. A span is a difference of two. */
#pragma once

#include "machine/process.h"
#include "perf/layout.h"
#include "record/record.h"

struct tally {
    struct reading *readings; /* one for each entry of the layout */
    size_t count;
    int64_t wall_ns, cpu_ns;
    struct sched_times sched; /* of the threads that its first process has */
    int64_t others_ns;        /* the CPU time of all its other threads and processes */
};

struct tally tally_zero(struct arena *arena, size_t count);
void tally_clear(struct tally *tally);

/* Here and below, both have the same count. */
void tally_assign(struct tally *to, const struct tally *from);
void tally_add(struct tally *sum, const struct tally *added);
struct tally tally_since(struct arena *arena, const struct tally *after,
                         const struct tally *before);

/* Marks every reading, unless it has a graver flaw. */
void tally_spoil(struct tally *tally, enum flaw flaw);

/* `wall_ns` and `usage` are for the events that do not come from the kernel. */
struct counts tally_counts(struct arena *arena, const struct tally *tally,
                           const struct layout *layout, struct usage usage, bool scale);

/* The time spent waiting for a CPU; UNKNOWN if threads that are gone did much of the work. */
int64_t tally_waited_ns(const struct tally *tally);
