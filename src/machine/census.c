#include "machine/census.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "machine/cputime.h"

/* A running thread's time grows at each tick of its CPU, of which several fit in this. */
#define SEVERAL_TICKS (3 * CPU_TIME_STEP)

/* A process's CPU time is the sum of four figures, each rounded down. */
#define ROUNDING_OF_PROCESS (4 * CPU_TIME_STEP)

static struct census_thread *find(const struct census *census, pid_t tid)
{
    const size_t position = map_find_number(&census->positions, NUMBER_KEY((uint64_t)tid));

    return position ? &census->threads[position - 1] : NULL;
}

/* The same thread in another look, and not one that has its id now. */
static struct census_thread *counterpart(const struct census *census,
                                         const struct census_thread *thread)
{
    struct census_thread *other = find(census, thread->tid);

    return other && other->status.start_ticks == thread->status.start_ticks ? other : NULL;
}

static void add_process(struct census *census, pid_t pid)
{
    SCOPED_ARENA(scratch);
    struct process process;

    if (!process_read(pid, &process))
        return;

    const struct pids tids =
        process.threads > 1 ? process_threads(&scratch, pid) : (struct pids){&pid, 1};
    for (size_t i = 0; i < tids.count; i++) {
        struct census_thread thread = {tids.at[i], pid, process, .process_ns = process.cpu_ns};
        const char *times = file_text(&scratch, "/proc/%d/task/%d/schedstat", pid, thread.tid);

        if (!times || (thread.tid != pid && !process_read_thread(pid, thread.tid, &thread.status)))
            continue;
        thread.kernels = sched_times_parse(times);
        APPEND(&census->arena, census->threads, census->count, thread);
        *map_number(&census->arena, &census->positions, NUMBER_KEY((uint64_t)thread.tid)) =
            census->count;
    }
}

/* The kernel counts a wait when it ends, so that a thread that never runs would seem not to wait.
 */
static void compare(const struct census *census, const struct census_thread *before,
                    struct census_thread *thread, struct cpuset tickless)
{
    const int64_t ran_ns = thread->kernels.ran_ns - before->kernels.ran_ns;
    const int64_t booked_ns = thread->kernels.waited_ns - before->kernels.waited_ns;
    const bool is_starved = !ran_ns && before->status.state == 'R' && thread->status.state == 'R' &&
                            census->span_ns >= SEVERAL_TICKS &&
                            !cpuset_has(tickless, thread->status.cpu);

    thread->gained.ran_ns = MAX(ran_ns, 0);
    thread->gained.waited_ns =
        is_starved ? census->span_ns : MAX(booked_ns - before->advance_ns, 0);

    /* A wait may have begun before the first look. */
    thread->room_ns = before->room_ns + census->span_ns - thread->gained.ran_ns;
    thread->gained.waited_ns =
        MIN(thread->gained.waited_ns, MAX(thread->room_ns + CPU_TIME_STEP, 0));
    thread->room_ns -= thread->gained.waited_ns;
    thread->advance_ns = ran_ns ? 0 : before->advance_ns + thread->gained.waited_ns - booked_ns;
    thread->balance_ns = before->balance_ns + thread->process_ns - before->process_ns;
}

/* One that is older has come from elsewhere, and counts from now on. */
static void take_as_newborn(const struct census *census, const struct census *before,
                            struct census_thread *thread)
{
    if (thread->status.start_ticks < before->taken_ticks)
        return;
    thread->gained = thread->kernels;
    thread->room_ns = census->span_ns;
    thread->balance_ns = thread->process_ns;
}

/* What was counted of a process that has gone comes again, in the time of whoever reaped it. */
static void forget_reaped(const struct census *census, const struct census *before)
{
    for (const struct census_thread *gone = before->threads; gone < before->threads + before->count;
         gone++) {
        if (gone->tid != gone->pid || counterpart(census, gone))
            continue;

        const struct census_thread *parent = find(before, gone->status.parent);
        while (parent && !counterpart(census, parent))
            parent = find(before, parent->status.parent);
        if (parent && !parent->status.ignores_children)
            counterpart(census, parent)->balance_ns -= gone->process_ns - gone->balance_ns;
    }
}

static void find_unseen_time(struct census *census, const struct census *before)
{
    const int64_t most_ns = census->span_ns * sysconf(_SC_NPROCESSORS_ONLN);

    forget_reaped(census, before);
    for (const struct census_thread *t = census->threads; t < census->threads + census->count; t++)
        if (find(census, t->pid))
            find(census, t->pid)->balance_ns -= t->gained.ran_ns;
    for (struct census_thread *t = census->threads; t < census->threads + census->count; t++) {
        if (t->tid == t->pid && t->balance_ns > ROUNDING_OF_PROCESS) {
            t->unseen_ns = MIN(t->balance_ns, most_ns);
            t->balance_ns = 0;
        }
    }
}

static uint64_t ticks_since_boot(void)
{
    struct timespec now = {0};

    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)((now.tv_sec * SECOND + now.tv_nsec) / (SECOND / sysconf(_SC_CLK_TCK)));
}

void census_take(struct census *census, struct pids processes)
{
    struct census before = *census;

    *census = (struct census){.taken_ns = clock_now(), .taken_ticks = ticks_since_boot()};
    for (size_t i = 0; i < processes.count; i++)
        add_process(census, processes.at[i]);
    if (before.taken_ns) {
        const struct cpuset tickless = cpuset_parse(
            &before.arena, file_text(&before.arena, "/sys/devices/system/cpu/nohz_full"));

        census->span_ns = census->taken_ns - before.taken_ns;
        for (struct census_thread *t = census->threads; t < census->threads + census->count; t++) {
            if (counterpart(&before, t))
                compare(census, counterpart(&before, t), t, tickless);
            else
                take_as_newborn(census, &before, t);
        }
        find_unseen_time(census, &before);
    }
    census_free(&before);
}

void census_free(struct census *census)
{
    arena_free(&census->arena);
    *census = (struct census){0};
}

bool census_has(const struct census *census, pid_t tid)
{
    return find(census, tid) != NULL;
}

struct sched_times census_gain(const struct census *census)
{
    struct sched_times sum = {0};

    for (const struct census_thread *t = census->threads; t < census->threads + census->count;
         t++) {
        sum.ran_ns += t->gained.ran_ns + t->unseen_ns;
        sum.waited_ns += t->gained.waited_ns;
    }
    return sum;
}
