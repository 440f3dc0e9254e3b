/*
 * Pausing processes that perfgroup did not start. A stop outlives whoever sent it, so the kernel is
 * told beforehand to continue each of them when perfgroup ends.
 */
#pragma once

#include <time.h>

#include "run/process/kill_on_exit.h"
#include "waits/victim.h"

struct paused_process {
    pid_t pid;
    uint64_t start_ticks;        /* that tell it from a later one with its id */
    struct kill_on_exit release; /* armed while perfgroup has it stopped */
};

struct pausing {
    struct paused_process *at;
    struct pids pids;  /* of the same */
    struct pids awake; /* those of them and of their parents that were not stopped at first */
    timer_t alarm;     /* that continues perfgroup itself */
    bool has_alarm;
};

/* Checks the ids that the user has typed, and signals nothing. Close it after a failure too. */
bool pausing_open(struct arena *arena, struct pausing *pausing, struct strings named,
                  struct victims victims, struct error *err);
void pausing_close(struct pausing *pausing);

/*
 * Stops those that run; or keeps them stopped. If somebody stops perfgroup meanwhile, it is
 * continued after `most_ns`, so that it can let them go. It gives how many it has stopped.
 */
size_t pausing_hold(struct pausing *pausing, int64_t most_ns);

/* Continues those that it has stopped, unless somebody else has stopped them too meanwhile. */
void pausing_release(struct pausing *pausing);

/* After that: those, and parents that stop when their child does, as su does. */
struct pids pausing_newly_stopped(struct arena *arena, const struct pausing *pausing);
