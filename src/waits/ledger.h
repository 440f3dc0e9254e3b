/*
 * Who has run on each CPU in a span of time, and how long each victim has waited behind whom. The
 * trace and the estimate from /proc both book into this.
 */
#pragma once

#include "base/map.h"
#include "waits/victim.h"

/* All the processes that have one command, one cgroup and one owner. It outlasts the spans. */
struct program {
    const char *command;
    const char *cgroup;      /* NULL if it is unknown */
    size_t victim;           /* the position of the one that it is a part of, or NO_VICTIM */
    struct account *account; /* NULL until something is booked to it in the present span */
};

/* So that memory stays flat where processes come and go, no list grows beyond this. */
enum {
    MOST_LISTED_PIDS = 10000
};

/* A process that forks at this age is taken to go on doing so, and is its offspring's founder. */
#define AGE_OF_FOUNDER SECOND

/* Those of a program's processes that something was booked to. */
struct culprits {
    struct pids pids;
    pid_t founder; /* the lasting process that the latest of them stems from; or 0 */
    struct map known;
};

struct delay {
    int64_t thread_ns; /* summed over the threads that waited */
    int64_t cpu_ns;    /* for which a CPU had any such thread, summed over the CPUs */
    int64_t waits;     /* that began in it, if the trace has seen that */
};

struct charge {
    struct delay delay;
    struct culprits culprits;
};

struct account {
    struct program *program;
    int64_t *ran_ns; /* by the number of the CPU */
    struct culprits runners;
    struct charge *charges; /* one for each victim */
};

struct ledger {
    size_t cpus; /* one more than the highest number of a CPU */
    size_t victims;
    struct program *nobody; /* for waits while no process was seen to have the CPU */
    struct arena lasting;
    struct map programs;

    /* Of the present span. */
    struct arena span;
    struct account **accounts;
    size_t count;

    /* For each victim. */
    int64_t *blocked_ns;   /* its threads' time in uninterruptible sleep */
    int64_t *forgotten_ns; /* at most so much of their waits could be booked to no one */
};

/* The process that has a CPU. Either id may be 0, if it is unknown. */
struct holder {
    struct program *program;
    pid_t pid, founder;
};

void ledger_open(struct ledger *ledger, size_t victims);
void ledger_close(struct ledger *ledger);

/* Forgets all that was booked. */
void ledger_begin_span(struct ledger *ledger);

struct program *ledger_program(struct ledger *ledger, const char *command, const char *cgroup,
                               size_t victim);

void ledger_book_run(struct ledger *ledger, struct holder holder, uint32_t cpu, int64_t ns);
void ledger_book_delay(struct ledger *ledger, struct holder holder, size_t victim,
                       struct delay delay);

/* All that is booked of a victim's waits. */
struct delay ledger_charged(const struct ledger *ledger, size_t victim);

/*
 * Adds to a victim's charges up to `ns` in all, which may be below 0, and the same to each wait.
 * The kernel reads its clock at other moments than its tracepoints are passed, so that its total
 * differs from the trace's by some microseconds for each wait. No more than that is ever made up
 * for.
 */
void ledger_fit_edges(struct ledger *ledger, size_t victim, int64_t ns);

/* The time that it had on any of these CPUs. */
int64_t account_ran_on(const struct ledger *ledger, const struct account *account,
                       struct cpuset cpus);

/* "ffmpeg (pid 4711)", or "cc1 (12 processes)". */
const char *culprits_title(struct arena *arena, const char *command, struct pids pids);
