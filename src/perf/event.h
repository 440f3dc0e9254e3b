/* Events as users name them, resolved to what the kernel takes. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

struct pmus;

/* What happens if the event cannot be opened. */
enum event_need {
    NEED_NAMED,   /* the run does not start */
    NEED_IN_SET,  /* it is reported as null, if anything else in its set can be counted */
    NEED_DEFAULT, /* it is left out where the machine lacks it */
};

/* perf's three "tool events" come from the run itself. */
enum event_source {
    SOURCE_KERNEL,
    SOURCE_WALL_TIME,
    SOURCE_USER_TIME,
    SOURCE_SYSTEM_TIME
};

struct event {
    const char *name; /* as typed */
    struct perf_event_attr attr;
    enum event_source source;
    enum event_need need;
    const char *set;        /* with NEED_IN_SET: its name, like "@cache" */
    const struct pmu *pmu;  /* if it was found through sysfs */
    const char *core_terms; /* an alias that each kind of core encodes in its own way */
    const char *obstacle;   /* why this user cannot even look it up */
    const char *unit;       /* "ns", or "" for a plain count */
    double factor;          /* if not 0, one count is `factor` of `factor_unit` */
    const char *factor_unit;
    uint32_t braces;  /* the same for events of one {group}; 0 outside any */
    bool weak;        /* :W, the braces may be broken */
    bool modes_given; /* by u, k or h; otherwise they follow from privilege */
    bool guest_given; /* by G or H */
    bool classic;     /* spelled as for the 2011 tool */
};

struct events {
    struct event *at;
    size_t count;
};

/* An event before any modifier, with perf's defaults. */
struct event event_make(const char *name, uint32_t type, uint64_t config);

/* The position of the first event with this name, or events.count. */
size_t events_find(struct events events, const char *name);

/* Whether it is task-clock or cpu-clock, which ignore the choice of modes. */
bool event_is_clock(const struct perf_event_attr *attr);

/* Whether the same work gives about the same count of this one of the events, however slowly. */
bool event_measures_work(struct events events, const char *name);
