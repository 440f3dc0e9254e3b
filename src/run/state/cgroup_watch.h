/* A workload that is a cgroup: all that runs there, and only that. The cgroup is never changed. */
#pragma once

#include "machine/cgroup.h"
#include "run/counts/meter.h"

struct cgroup_watch {
    int fd; /* of its folder, or -1 */
    /* By that descriptor, so that a new cgroup of the same name is not taken for it. */
    char folder[sizeof "/proc/self/fd/2147483647"];
    bool is_awaited; /* it is that of a container, and has not been found */
    bool was_found, is_gone;
    enum flaw flaw;                       /* why it has no counters */
    int64_t uncounted_ns;                 /* its CPU time before they were opened */
    struct cgroup_figures before, latest; /* when the life began, and at the latest reading */
    int64_t opened_ns, read_ns;           /* the times of its first reading and of that */
    int64_t unread_ns; /* how long its processes may have run from then until it went */
    bool misses_end;   /* they did much in that time */
};

#define NO_CGROUP_WATCH ((struct cgroup_watch){.fd = -1})

/* If it was awaited, all that it has counted is this life's. */
bool cgroup_watch_open(struct cgroup_watch *watch, const char *folder, struct error *err);
void cgroup_watch_close(struct cgroup_watch *watch);

/* Gives the meter counters on every CPU, if the kernel allows. Fails only for want of resources. */
bool cgroup_watch_count(struct cgroup_watch *watch, struct meter *meter, struct error *err);

/* Takes a new reading, unless the cgroup has gone. */
void cgroup_watch_read(struct cgroup_watch *watch);

/* What this life had gained at the latest reading; or NaN. */
double cgroup_watch_gain(const struct cgroup_watch *watch, enum cgroup_figure figure);

/* After a read of the meter: adds what the files say, and marks the counts that are lacking. */
void cgroup_watch_account(struct cgroup_watch *watch, struct meter *meter);

static inline bool cgroup_watch_applies(const struct cgroup_watch *watch)
{
    return watch->is_awaited || watch->was_found;
}
