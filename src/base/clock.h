/* Time, as signed nanoseconds on the monotonic clock. */
#pragma once

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

/* A deadline that does not come. */
#define NEVER INT64_MAX

/* In place of any figure that cannot be negative and was not measured. */
#define UNKNOWN (-1)

static inline int64_t clock_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* By this process, in all its threads. */
static inline int64_t clock_cpu_used(void)
{
    struct timespec used = {0};

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * SECOND + used.tv_nsec;
}

static inline struct timespec timespec_of(int64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / SECOND), .tv_nsec = (long)(ns % SECOND)};
}

static inline int64_t timeval_ns(struct timeval time)
{
    return time.tv_sec * SECOND + time.tv_usec * MICROSECOND;
}

static inline void clock_sleep(int64_t ns)
{
    const struct timespec time = timespec_of(ns);

    nanosleep(&time, NULL);
}
