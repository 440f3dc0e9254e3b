#include "run/process/poller.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "base/clock.h"
#include "base/file.h"

#define TIMER_TAG UINT64_MAX

bool poller_open(struct poller *poller)
{
    *poller = (struct poller){epoll_create1(EPOLL_CLOEXEC),
                              timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), NEVER};
    return poller->epoll >= 0 && poller->timer >= 0 &&
           poller_add(poller, poller->timer, POLLER_INPUT, TIMER_TAG);
}

bool poller_add(const struct poller *poller, int fd, enum poller_sign sign, uint64_t tag)
{
    static const uint32_t events[] = {[POLLER_INPUT] = EPOLLIN, [POLLER_CHANGE] = EPOLLPRI};

    return epoll_ctl(poller->epoll, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){events[sign], {.u64 = tag}}) == 0;
}

void poller_remove(const struct poller *poller, int fd)
{
    if (fd >= 0)
        epoll_ctl(poller->epoll, EPOLL_CTL_DEL, fd, NULL);
}

void poller_close(struct poller *poller)
{
    fd_close(&poller->epoll);
    fd_close(&poller->timer);
}

size_t poller_wait(struct poller *poller, int64_t due_ns, uint64_t tags[POLLER_MOST_READY])
{
    const struct itimerspec setting = {.it_value = timespec_of(due_ns == NEVER ? 0 : due_ns)};
    struct epoll_event events[POLLER_MOST_READY];
    size_t count = 0;

    /* Setting it also clears an expiry, so it is never read. */
    if (due_ns != poller->due_ns)
        timerfd_settime(poller->timer, TFD_TIMER_ABSTIME, &setting, NULL);
    poller->due_ns = due_ns;

    const int ready = epoll_wait(poller->epoll, events, POLLER_MOST_READY, -1);
    for (int i = 0; i < ready; i++)
        if (events[i].data.u64 != TIMER_TAG)
            tags[count++] = events[i].data.u64;
    return count;
}
