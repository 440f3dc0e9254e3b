#include "base/thread.h"

#include <signal.h>
#include <string.h>

#include "base/clock.h"

bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument, struct error *err)
{
    pthread_attr_t attr;
    sigset_t all;
    sigset_t before;

    pthread_attr_init(&attr);
    if (sched_getscheduler(0) == SCHED_FIFO) {
        pthread_attr_setinheritsched(&attr, PTHREAD_EXPLICIT_SCHED);
        pthread_attr_setschedpolicy(&attr, SCHED_OTHER);
        pthread_attr_setschedparam(&attr, &(struct sched_param){0});
    }
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    const int cause = pthread_create(thread, &attr, function, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attr);
    return !cause || FAIL(err, STATUS_FAILED,
                          "cannot start a thread: %s. Raise the limit on processes (ulimit -u)",
                          strerror(cause));
}

bool thread_join_within(pthread_t thread, int64_t ns)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);

    const struct timespec deadline = timespec_of(now.tv_sec * SECOND + now.tv_nsec + ns);
    return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}
