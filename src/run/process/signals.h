/* perfgroup's own signals. It has no handlers: all are blocked, and read from a descriptor. */
#pragma once

#include <stdbool.h>

/* Keeps an early request for a snapshot, or a write past `ulimit -f`, from killing the process. */
void signals_block_early(void);

/* Blocks all that a supervisor acts on. Returns their descriptor, or -1 with errno. */
int signals_take_over(void);

struct signal_event {
    int number;
    bool from_process; /* and not from the terminal or the kernel */
};

/* False if none is pending. */
bool signals_next(int fd, struct signal_event *event);

/* Whether it asks perfgroup to end. */
bool signal_ends(int number);

/* Takes one such signal if any is pending, and leaves the other kinds. 0 if there is none. */
int signals_take_ending(void);
bool signals_ending_pending(void);

/* Stops this process as Ctrl-Z would have, and returns when it is continued. */
void signals_suspend(struct signal_event cause);

/* For a new child: forgets what was sent to perfgroup's process group before it left that. */
void signals_discard_pending(void);

/* For a child that still has perfgroup's name, and so is hit by `pkill -USR1 perfgroup`. */
void signals_discard_snapshots(void);

/* Ends this process by the signal, without a core dump. */
void signals_die_by(int number);
