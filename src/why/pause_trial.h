/*
 * A switchback of processes that already run: they are paused and continued in periods of a fixed
 * length, in random order within each block, and the victims' progress is compared between those.
 */
#pragma once

#include "why/odometer.h"
#include "why/pausing.h"

/* The positions of the two sides in the parts of a period. */
enum {
    VICTIM_PART,
    NEIGHBOURS_PART,
    PARTS
};

/* One victim's blocks, once for each way of counting its progress. */
struct trial_subject {
    struct odometer odometer;
    struct switchback_record records[PROGRESS_SOURCES];
    struct period_block present[PROGRESS_SOURCES];
    double progress[PROGRESS_SOURCES]; /* so far */
};

struct trial_request {
    struct strings pids;  /* as typed */
    const char *progress; /* or NULL */
    int64_t period_ns;
};

/* Ready for pause_trial_close when zeroed. */
struct pause_trial {
    struct arena *arena;
    struct victims victims;
    struct pausing pausing;
    struct census neighbours;
    struct trial_subject *subjects; /* one for each victim */
    size_t subject_count;
    int64_t period_ns;
    uint64_t random;

    bool in_block;
    size_t paused_period; /* which of the block's two it is */
    size_t period, quarter;
    int64_t began_ns, read_ns, due_ns;
    size_t blocks;   /* that are whole */
    bool lacks_work; /* it found none of the processes running, when it was to stop them */
};

/* Checks all that can be checked, and pauses nothing yet. Close it after a failure too. */
bool pause_trial_open(struct arena *arena, struct pause_trial *trial, struct trial_request request,
                      struct victims victims, struct pmus *pmus, struct error *err);
void pause_trial_close(struct pause_trial *trial);

/* The longest period, in whole milliseconds, of which so many blocks fit into that time. */
int64_t pause_trial_period_for(int64_t room_ns, int64_t blocks);

/*
 * Does what is due, and gives the time at which it is to be called again. That is NEVER once no
 * further block would be over by `end_ns`.
 */
int64_t pause_trial_step(struct pause_trial *trial, int64_t end_ns);

/* Lets the processes run, and forgets the present block. */
void pause_trial_break_off(struct pause_trial *trial);
