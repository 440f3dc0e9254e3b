/* The processes that make up a workload, and what /proc says of them all together. */
#pragma once

#include "run/state/member.h"

/* Whether it is known to be one thread that has started nothing. */
bool family_is_lone(const struct member *member);

/* Those of its cgroup; or else its first ones with all that descend, or once did, from them. */
struct pids family_processes(struct arena *arena, const struct member *member);

/* Notes how long its threads have waited, before they end and the kernel forgets that. */
void family_look(struct member *member);

/* The same, with processes of its own that lost their parents before any look. */
void family_adopt(struct member *member, struct pids orphans);

/* Its times until now are not its account's. */
void family_mark_attachment(struct member *member);

/* Adds to its meter what the scheduler knows, which is too slow to ask for at every read. */
void family_read_schedule(struct member *member);

/* At the end of a life, before it is reaped: by then a wait that outlasted the window is over. */
void family_check_late_wait(struct member *member, const struct plan *plan);

/* Of the processes that are there now, and those that they or perfgroup have reaped. */
struct process_use family_use(const struct member *member);

struct spent {
    int64_t cpu_ns, user_ns;
};

/* By all its lives as of the latest read, and by the chores between them on its CPUs. */
struct spent family_spent(const struct member *member, const struct plan *plan);
