/* The counters of one workload or CPU, and the account of them over restarts and intervals. */
#pragma once

#include "perf/counters.h"
#include "run/counts/totals.h"

struct meter {
    const struct layout *layout;
    struct counters **counters; /* of this life: one for each thread that was attached to */
    size_t count;
    /* If not NULL, there are counters for each CPU instead, and this clock that counts on any. */
    struct counters *anywhere;
    int64_t read_ns; /* when they were last read */
    enum flaw flaw;  /* that spoils every reading of this life */
    bool sealed;     /* the measuring is over, and `total` stands */

    struct totals life;    /* at the latest read. Its wall and scheduler times are the owner's */
    struct totals earlier; /* the lives before it */
    struct totals total;   /* both */
    struct totals opening; /* `total` when the window opened */
    struct totals ticked;  /* `total` at the end of the last interval */
};

enum span {
    SPAN_WINDOW,
    SPAN_INTERVAL,
    SPANS
};

void meter_init(struct arena *arena, struct meter *meter, const struct layout *layout);

/* Opens the layout on one more target. Sets errno too. */
bool meter_attach(struct meter *meter, struct perf_target target, struct counting counting,
                  struct error *err);

/* Opens it on a process once for each of `cpus`, with `per_task`. */
bool meter_attach_by_cpu(struct meter *meter, pid_t pid, struct cpuset cpus,
                         struct counting counting, struct error *err);
void meter_detach(struct meter *meter);

/* Renews the counts of `life`. Only READ_AT_ONCE can fail, and then changes nothing. */
bool meter_read(struct meter *meter, enum patience patience);

/* Brings `total` up to date with `life`. */
void meter_sum(struct meter *meter);

/* Moves `life` to the earlier ones. */
void meter_retire(struct meter *meter);

/* Forgets all lives. */
void meter_clear(struct meter *meter);

void meter_mark_opening(struct meter *meter);
void meter_mark_tick(struct meter *meter);
struct totals meter_span(struct arena *arena, const struct meter *meter, enum span span);
