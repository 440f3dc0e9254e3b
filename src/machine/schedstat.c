#include "machine/schedstat.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"

struct thread_schedule {
    pid_t tid, process;
    struct sched_times times;
    int64_t read_wait_ns; /* its waiting at the latest reading */
};

struct threads {
    struct thread_schedule *at;
    size_t count;
};

static void add(struct sched_times *sum, struct sched_times times, int64_t sign)
{
    sum->ran_ns += sign * times.ran_ns;
    sum->waited_ns += sign * times.waited_ns;
}

static int by_tid(const void *a, const void *b)
{
    return ORDER(((const struct thread_schedule *)a)->tid,
                 ((const struct thread_schedule *)b)->tid);
}

static struct thread_schedule *find(struct threads threads, pid_t tid)
{
    const struct thread_schedule key = {.tid = tid};

    return threads.count ? bsearch(&key, threads.at, threads.count, sizeof key, by_tid) : NULL;
}

/* No thread can have waited for longer than the time since the latest reading. */
static void note_late_wait(struct schedstat *s, const struct thread_schedule *thread)
{
    if (s->read_ns)
        s->late_ns = MAX(s->late_ns, thread->times.waited_ns - thread->read_wait_ns -
                                         (clock_now() - s->read_ns));
}

/* Whether it was there before the last look, and so has joined from elsewhere with its past. */
static bool is_older_than_look(const struct schedstat *s, struct sched_times times)
{
    return s->has_newcomers && s->looked_ns &&
           times.ran_ns + times.waited_ns > clock_now() - s->looked_ns + 10 * MILLISECOND;
}

/* A process's folder of tasks has a link for each, and two more. */
static bool look_at_lone_thread(struct schedstat *s, pid_t pid)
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
    s->threads->times = sched_times_parse(text);
    note_late_wait(s, s->threads);
    return true;
}

static struct threads read_threads(struct arena *arena, struct pids processes)
{
    struct threads all = {0};

    for (const pid_t *pid = processes.at; pid < processes.at + processes.count; pid++) {
        const struct pids tids = process_threads(arena, *pid);

        for (size_t i = 0; i < tids.count; i++) {
            const char *text = file_text(arena, "/proc/%d/task/%d/schedstat", *pid, tids.at[i]);

            if (text)
                APPEND(arena, all.at, all.count,
                       {tids.at[i], *pid, .times = sched_times_parse(text)});
        }
    }
    if (all.count)
        qsort(all.at, all.count, sizeof *all.at, by_tid);
    return all;
}

static void raise_to(struct sched_times *times, struct sched_times later)
{
    times->ran_ns = MAX(times->ran_ns, later.ran_ns);
    times->waited_ns = MAX(times->waited_ns, later.waited_ns);
}

/* The latest come first: a parent mostly ends after its children, and shows whose they are. */
static void take_in_exits(struct schedstat *s, struct threads now)
{
    SCOPED_ARENA(scratch);
    const struct threads before = {s->threads, s->count};
    struct map family = {0};

    if (!s->log)
        return;
    exit_log_update(s->log);
    for (size_t i = 0; i < now.count; i++)
        map_add(&scratch, &family, NUMBER_KEY((uint64_t)now.at[i].process));
    for (size_t i = 0; i < before.count; i++)
        map_add(&scratch, &family, NUMBER_KEY((uint64_t)before.at[i].process));
    for (uint64_t n = exit_log_end(s->log); n > MAX(s->log_position, s->log->first); n--) {
        const struct ended_thread *ended = &s->log->threads[n - 1 - s->log->first];

        if (!map_has(&family, NUMBER_KEY((uint64_t)ended->process)) &&
            !map_has(&family, NUMBER_KEY((uint64_t)ended->parent)))
            continue;
        map_add(&scratch, &family, NUMBER_KEY((uint64_t)ended->process));
        s->unbooked_ns += ended->unbooked_ns;

        struct thread_schedule *known = find(now, ended->tid);
        if (known || (known = find(before, ended->tid)))
            raise_to(&known->times, ended->times);
        else if (!is_older_than_look(s, ended->times))
            add(&s->ended, ended->times, 1);
    }
    s->log_position = exit_log_end(s->log);
}

static void look_at_all_threads(struct schedstat *s, struct pids processes)
{
    SCOPED_ARENA(scratch);
    const struct threads before = {s->threads, s->count};
    const struct threads now = read_threads(&scratch, processes);

    take_in_exits(s, now);
    for (struct thread_schedule *thread = now.at; thread < now.at + now.count; thread++) {
        if (find(before, thread->tid) || !is_older_than_look(s, thread->times))
            continue;
        add(&s->ended, thread->times, -1);
        thread->read_wait_ns = thread->times.waited_ns;
    }
    for (const struct thread_schedule *old = before.at; old < before.at + before.count; old++) {
        struct thread_schedule *same = find(now, old->tid);

        /* Less time than before means that it has ended, and another has its number now. */
        if (same && same->times.ran_ns >= old->times.ran_ns) {
            same->read_wait_ns = old->read_wait_ns;
            note_late_wait(s, same);
        } else {
            note_late_wait(s, old);
            add(&s->ended, old->times, 1);
            s->lost_ns = clock_now();
        }
    }
    s->count = now.count;
    if (now.count)
        s->threads = memcpy(memory_checked(reallocarray(s->threads, now.count, sizeof *now.at)),
                            now.at, now.count * sizeof *now.at);
}

void schedstat_look(struct schedstat *schedstat, struct pids processes)
{
    const int64_t began_ns = clock_now();

    if (processes.count == 1 && look_at_lone_thread(schedstat, *processes.at))
        take_in_exits(schedstat, (struct threads){0});
    else
        look_at_all_threads(schedstat, processes);
    schedstat->looked_ns = began_ns;
}

struct sched_times schedstat_read(struct schedstat *schedstat, struct pids processes)
{
    schedstat_look(schedstat, processes);
    schedstat->read_ns = schedstat->looked_ns;

    struct sched_times sum = schedstat->ended;
    for (size_t i = 0; i < schedstat->count; i++) {
        add(&sum, schedstat->threads[i].times, 1);
        schedstat->threads[i].read_wait_ns = schedstat->threads[i].times.waited_ns;
    }
    return sum;
}

struct pids schedstat_processes(struct arena *arena, const struct schedstat *schedstat)
{
    struct pids processes = {0};

    for (size_t i = 0; i < schedstat->count; i++)
        if (schedstat->threads[i].tid == schedstat->threads[i].process)
            APPEND(arena, processes.at, processes.count, schedstat->threads[i].process);
    return processes;
}

void schedstat_close(struct schedstat *schedstat)
{
    fd_close(&schedstat->fd);
    free(schedstat->threads);
    *schedstat = NO_SCHEDSTAT;
}
