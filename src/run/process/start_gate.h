/*
 * Where children wait between fork and exec. It is memory shared with the supervisor, so a child
 * also leaves word here of when it set off, or of why it could not.
 */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "base/error.h"
#include "machine/process.h"

enum step {
    STEP_NONE,
    STEP_PIN,
    STEP_BIND,
    STEP_INPUT,
    STEP_OUTPUT,
    STEP_ERRORS,
    STEP_ENTER,
    STEP_SCHEDULE,
    STEP_EXEC
};

/* One child's place. */
struct gate_slot {
    atomic_bool open;
    bool meets; /* once awake, it waits for the others that meet */

    int64_t rss_bytes;        /* its size as a copy of the supervisor */
    struct sched_times sched; /* what it had used when it left */
    _Atomic int64_t left_ns;  /* 0 until then */
    int cause;                /* an errno */
    _Atomic enum step failed;
};

struct gate;

/* NULL on failure, with errno. */
struct gate *gate_build(size_t slots);
void gate_remove(struct gate *gate);

struct gate_slot *gate_slot(struct gate *gate, size_t index);

/* Marks a child to go at the next release. Those that meet must each have a CPU to spin on. */
void gate_admit(struct gate *gate, struct gate_slot *slot, bool meets);

/* Wakes all that were admitted, with one system call. */
void gate_release(struct gate *gate);

/* In the child: returns when it is time to exec. */
void gate_wait(struct gate *gate, struct gate_slot *slot);
