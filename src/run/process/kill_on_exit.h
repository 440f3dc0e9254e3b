/*
 * Ties a process group's life to perfgroup's, even against SIGKILL, with no helper process.
 *
 * A pipe signals the owner of one end when the other end closes. Both ends are set to send SIGKILL
 * to the group, so whichever the kernel closes first kills it. The kernel holds the group itself
 * and not its number, so a number that is reused is not hit.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct kill_on_exit {
    int ends[2];
};

#define NO_KILL_ON_EXIT ((struct kill_on_exit){{-1, -1}})

/* Sets errno on failure. */
bool kill_on_exit_arm(struct kill_on_exit *kill_on_exit, pid_t group);

/* Kills whatever is left in the group. */
void kill_on_exit_fire(struct kill_on_exit *kill_on_exit);
