/*
 * Has a signal sent however perfgroup ends, even by SIGKILL, with no helper process. That ties a
 * process group's life to perfgroup's, or lets a paused process go on.
 *
 * A pipe signals the owner of one end when the other end closes. Both ends are set to send the
 * signal, so it does not matter which the kernel closes first. The kernel holds the target itself
 * and not its number, so a number that is reused is not hit.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

struct kill_on_exit {
    int ends[2];
};

#define NO_KILL_ON_EXIT ((struct kill_on_exit){{-1, -1}})

/* As for kill(2), a `target` below 0 is a process group. Sets errno on failure. */
bool kill_on_exit_arm(struct kill_on_exit *kill_on_exit, pid_t target, int signal);

/* Closes it, and sends nothing. */
void kill_on_exit_disarm(struct kill_on_exit *kill_on_exit);

/* Sends the signal now, if it is armed. */
void kill_on_exit_fire(struct kill_on_exit *kill_on_exit);
