#include "machine/schedstat.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

struct thread_schedule {
    pid_t tid;
    struct sched_times times;
};

static void add(struct sched_times *sum, struct sched_times times)
{
    sum->ran_ns += times.ran_ns;
    sum->waited_ns += times.waited_ns;
}

static int by_tid(const void *a, const void *b)
{
    return ORDER(((const struct thread_schedule *)a)->tid,
                 ((const struct thread_schedule *)b)->tid);
}

static void sort_by_tid(struct thread_schedule *threads, size_t count)
{
    if (count)
        qsort(threads, count, sizeof *threads, by_tid);
}

/* No thread can have waited for longer than the time between its two readings. */
static void note_late_wait(struct schedstat *s, struct sched_times old, struct sched_times now)
{
    if (now.waited_ns > old.waited_ns)
        s->late_ns = MAX(s->late_ns, now.waited_ns - old.waited_ns - (clock_now() - s->read_ns));
}

/* A process's folder of tasks has a link for each, and two more. */
static bool read_lone_thread(struct schedstat *s, pid_t pid)
{
    char text[96];
    struct stat info;

    snprintf(text, sizeof text, "/proc/%d/task", pid);
    if (s->count != 1 || s->threads->tid != pid || stat(text, &info) != 0 || info.st_nlink != 3)
        return false;
    snprintf(text, sizeof text, "/proc/%d/schedstat", pid);
    s->fd = s->fd < 0 ? open(text, O_RDONLY | O_CLOEXEC) : s->fd;

    const ssize_t size = pread(s->fd, text, sizeof text - 1, 0);
    if (size <= 0)
        return false;
    text[size] = '\0';

    const struct sched_times times = sched_times_parse(text);
    note_late_wait(s, s->threads->times, times);
    s->threads->times = times;
    return true;
}

static void read_all_threads(struct schedstat *s, struct pids processes)
{
    SCOPED_ARENA(scratch);
    struct thread_schedule *now = NULL;
    size_t count = 0;

    for (const pid_t *pid = processes.at; pid < processes.at + processes.count; pid++) {
        const struct pids tids = process_threads(&scratch, *pid);

        for (size_t i = 0; i < tids.count; i++) {
            const char *text = file_text(&scratch, "/proc/%d/task/%d/schedstat", *pid, tids.at[i]);

            if (text)
                APPEND(&scratch, now, count, {tids.at[i], sched_times_parse(text)});
        }
    }
    sort_by_tid(now, count);

    const size_t listed = count;
    for (const struct thread_schedule *old = s->threads; old < s->threads + s->count; old++) {
        const struct thread_schedule *same =
            listed ? bsearch(old, now, listed, sizeof *now, by_tid) : NULL;
        /* It may have lost its parent; or a list of children skipped it while a sibling ended. */
        const char *text = same ? NULL : file_text(&scratch, "/proc/%d/schedstat", old->tid);
        const struct sched_times times = same ? same->times : sched_times_parse(text ? text : "");

        note_late_wait(s, old->times, times);
        /* Less time than before means that it has ended, even if another has its number now. */
        if (times.ran_ns < old->times.ran_ns)
            add(&s->ended, old->times);
        else if (text)
            APPEND(&scratch, now, count, {old->tid, times});
    }
    sort_by_tid(now, count);
    s->count = count;
    if (count)
        s->threads = memcpy(memory_checked(reallocarray(s->threads, count, sizeof *now)), now,
                            count * sizeof *now);
}

struct sched_times schedstat_read(struct schedstat *schedstat, struct pids processes)
{
    const int64_t began_ns = clock_now();

    if (processes.count != 1 || !read_lone_thread(schedstat, *processes.at))
        read_all_threads(schedstat, processes);
    schedstat->read_ns = began_ns;

    struct sched_times sum = schedstat->ended;
    for (size_t i = 0; i < schedstat->count; i++)
        add(&sum, schedstat->threads[i].times);
    return sum;
}

void schedstat_close(struct schedstat *schedstat)
{
    fd_close(&schedstat->fd);
    free(schedstat->threads);
    *schedstat = NO_SCHEDSTAT;
}
