#include "perf/sets.h"

#include "base/text.h"

const struct event_set event_sets[] = {
    {"@ipc", "cycles,instructions", "instructions per cycle"},
    {"@cache", "instructions,cache-references,cache-misses,L1-dcache-loads,L1-dcache-load-misses",
     "cache miss rates, and misses per thousand instructions"},
    {"@branch", "instructions,branches,branch-misses",
     "the branch miss rate, and misses per thousand instructions"},
    {"@tlb", "instructions,dTLB-loads,dTLB-load-misses,iTLB-load-misses",
     "the data TLB's miss rate, and misses per thousand instructions"},
    {"@sched", "task-clock,context-switches,cpu-migrations", "CPU use, and switches per second"},
    {"@faults", "task-clock,minor-faults,major-faults", "page faults by kind"},
    {NULL, NULL, NULL},
};

const struct event_set *event_set_find(const char *name, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};

    for (const struct event_set *set = event_sets; set->name; set++) {
        if (same(set->name, name))
            return set;
        strings_add(&scratch, &names, set->name);
    }
    error_set(err, STATUS_USAGE, "unknown event set '%s'.%s The sets are %s", name,
              strings_suggest(&scratch, names, name), strings_join(&scratch, names, ", "));
    return NULL;
}
