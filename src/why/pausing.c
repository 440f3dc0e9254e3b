#include "why/pausing.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "plan/finding.h"

/* Root of a user namespace has a map that gives it another id, or only some. */
static bool is_true_root(void)
{
    SCOPED_ARENA(scratch);
    const char *map = file_text(&scratch, "/proc/self/uid_map");

    return geteuid() == 0 && (!map || strstr(map, "4294967295"));
}

/* A signal from a pipe goes by the users' ids alone, while kill(2) also honours CAP_KILL. */
static bool may_signal(pid_t pid)
{
    SCOPED_ARENA(scratch);
    const char *status = file_text(&scratch, "/proc/%d/status", pid);
    const char *line = status ? strstr(status, "\nUid:") : NULL;

    return line && kill(pid, 0) == 0 &&
           (is_true_root() || strtoul(line + strlen("\nUid:"), NULL, 10) == geteuid());
}

static bool check(pid_t pid, const struct process *process, struct victims victims,
                  struct error *err)
{
    if (pid == 1)
        return FAIL(err, STATUS_USAGE, "pid 1 keeps the system going. Name a neighbour");
    if (process_descends_from(getpid(), (struct pids){&pid, 1}))
        return FAIL(err, STATUS_USAGE,
                    "%s (pid %d) is an ancestor of perfgroup itself. Name a neighbour",
                    process->command, pid);
    for (const struct victim *victim = victims.at; victim < victims.at + victims.count; victim++)
        if (pids_have(victim->processes, pid))
            return FAIL(err, STATUS_USAGE, "pid %d belongs to the victim, '%s'. Name a neighbour",
                        pid, victim->name);
    if (process->kernel_thread)
        return FAIL(
            err, STATUS_USAGE,
            "%s (pid %d) is a thread of the kernel, which no signal stops. Name the process "
            "that it works for",
            process->command, pid);
    return may_signal(pid) ||
           FAIL(err, STATUS_FAILED,
                "this user may not pause %s (pid %d). Run as its owner, or as root",
                process->command, pid);
}

/* Each is armed once as a trial, in which the signal is for perfgroup itself. */
static bool has_descriptors(struct pausing *pausing)
{
    bool ok = true;

    for (size_t i = 0; i < pausing->pids.count && ok; i++)
        ok = kill_on_exit_arm(&pausing->at[i].release, getpid(), SIGCONT);
    for (size_t i = 0; i < pausing->pids.count; i++)
        kill_on_exit_fire(&pausing->at[i].release);
    return ok;
}

bool pausing_open(struct arena *arena, struct pausing *pausing, struct strings named,
                  struct victims victims, struct error *err)
{
    struct sigevent wake = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT};
    struct pids found = {0};

    *pausing = (struct pausing){.at = NEW_ARRAY(arena, struct paused_process, named.count)};
    for (size_t i = 0; i < named.count; i++) {
        struct process process;

        if (!find_by_pid(arena, named.at[i], &found, err))
            return false;

        const pid_t pid = found.at[i];
        if (pids_have(pausing->pids, pid) || !process_read(pid, &process))
            continue;
        if (!check(pid, &process, victims, err))
            return false;
        pausing->at[pausing->pids.count] =
            (struct paused_process){pid, process.start_ticks, NO_KILL_ON_EXIT};
        APPEND(arena, pausing->pids.at, pausing->pids.count, pid);
    }
    pausing->has_alarm =
        has_descriptors(pausing) && timer_create(CLOCK_MONOTONIC, &wake, &pausing->alarm) == 0;
    return pausing->has_alarm ||
           FAIL(err, STATUS_FAILED, "cannot make sure that they run again: %s. %s", strerror(errno),
                errno_remedy(errno, "Name fewer"));
}

void pausing_close(struct pausing *pausing)
{
    pausing_release(pausing);
    if (pausing->has_alarm)
        timer_delete(pausing->alarm);
}

static void set_alarm(const struct pausing *pausing, int64_t ns)
{
    if (pausing->has_alarm)
        timer_settime(pausing->alarm, 0, &(struct itimerspec){.it_value = timespec_of(ns)}, NULL);
}

static bool is_held(const struct paused_process *paused)
{
    return paused->release.ends[0] >= 0;
}

/* One that somebody else has stopped is left alone, or it would be continued too. */
static void stop(struct paused_process *paused)
{
    struct process process;

    if (!process_read(paused->pid, &process) || process.start_ticks != paused->start_ticks ||
        process.state == 'T' || process.state == 't' || !process_live_thread(paused->pid))
        return;
    if (!kill_on_exit_arm(&paused->release, paused->pid, SIGCONT) ||
        kill(paused->pid, SIGSTOP) != 0)
        kill_on_exit_fire(&paused->release);
}

size_t pausing_hold(struct pausing *pausing, int64_t most_ns)
{
    size_t held = 0;

    set_alarm(pausing, most_ns);
    for (size_t i = 0; i < pausing->pids.count; i++) {
        if (!is_held(&pausing->at[i]))
            stop(&pausing->at[i]);
        held += is_held(&pausing->at[i]);
    }
    return held;
}

/* A security module may bar the pipe's signal and allow the other. */
void pausing_release(struct pausing *pausing)
{
    for (size_t i = pausing->pids.count; i--;) {
        struct paused_process *paused = &pausing->at[i];
        struct process process;

        if (is_held(paused) && process_read(paused->pid, &process) &&
            process.start_ticks == paused->start_ticks)
            kill(paused->pid, SIGCONT);
        kill_on_exit_fire(&paused->release);
    }
    set_alarm(pausing, 0);
}
