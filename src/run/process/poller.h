/* Waits for descriptors and for a time, and does nothing else. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct poller {
    int epoll, timer;
    int64_t due_ns;
};

/* What is awaited of a descriptor. A hang-up is always reported. */
enum poller_sign {
    POLLER_HANG_UP,
    POLLER_INPUT,
    POLLER_CHANGE, /* of a file of the kernel's, until it is read again */
};

/* These two set errno on failure. Close it in any case. */
bool poller_open(struct poller *poller);
bool poller_add(const struct poller *poller, int fd, enum poller_sign sign, uint64_t tag);

/* Closing is not enough while a child that has yet to exec holds a copy. */
void poller_remove(const struct poller *poller, int fd);
void poller_close(struct poller *poller);

enum {
    POLLER_MOST_READY = 64
};

/* Until `due_ns`, or until some are ready. Gives how many of their tags it has stored. */
size_t poller_wait(struct poller *poller, int64_t due_ns, uint64_t tags[POLLER_MOST_READY]);
