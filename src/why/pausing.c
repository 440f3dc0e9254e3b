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

/* The first number on a line of /proc/PID/status. */
static uint64_t status_field(pid_t pid, const char *label, int base, uint64_t absent)
{
    SCOPED_ARENA(scratch);
    const char *status = file_text(&scratch, "/proc/%d/status", pid);
    const char *line = status ? strstr(status, label) : NULL;

    return line ? strtoull(line + strlen(label), NULL, base) : absent;
}

/* A signal from a pipe goes by the users' ids alone, while kill(2) also honours CAP_KILL. */
static bool may_signal(pid_t pid)
{
    return kill(pid, 0) == 0 &&
           (is_true_root() || status_field(pid, "\nUid:", 10, UINT64_MAX) == geteuid());
}

/* Its first thread may have ended. */
static bool is_stopped(pid_t pid)
{
    struct process thread;

    return process_read_thread(pid, process_live_thread(pid), &thread) &&
           (thread.state == 'T' || thread.state == 't');
}

/* It has yet to act on a SIGSTOP: since it cannot run, or since it is stopped already. */
static bool has_stop_pending(pid_t pid)
{
    return status_field(pid, "\nShdPnd:", 16, 0) >> (SIGSTOP - 1) & 1;
}

/* Its shell would take the terminal back, and it would then stop again when it reads from that. */
static bool is_foreground_job(const struct process *process)
{
    struct process parent;

    return process->in_foreground && process->group != getpgrp() &&
           process_read(process->parent, &parent) && parent.group != process->group &&
           getsid(process->parent) == getsid(process->group);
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
    if (is_foreground_job(process))
        return FAIL(err, STATUS_USAGE,
                    "%s (pid %d) has a terminal, which its shell would take away at the first "
                    "pause. Put it in the background, with Ctrl-Z and bg",
                    process->command, pid);
    return may_signal(pid) ||
           FAIL(err, STATUS_FAILED,
                "this user may not pause %s (pid %d). Run as its owner, or as root",
                process->command, pid);
}

/* Each is armed once as a trial, with perfgroup itself in its place. */
static bool has_descriptors(struct pausing *pausing)
{
    bool ok = true;

    for (size_t i = 0; i < pausing->pids.count && ok; i++)
        ok = kill_on_exit_arm(&pausing->at[i].release, getpid(), SIGCONT);
    for (size_t i = 0; i < pausing->pids.count; i++)
        kill_on_exit_disarm(&pausing->at[i].release);
    return ok;
}

static void note_if_awake(struct arena *arena, struct pausing *pausing, pid_t pid)
{
    if (!is_stopped(pid) && !pids_have(pausing->awake, pid))
        APPEND(arena, pausing->awake.at, pausing->awake.count, pid);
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
        note_if_awake(arena, pausing, pid);
        note_if_awake(arena, pausing, process.parent);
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

static bool is_still_there(const struct paused_process *paused)
{
    struct process process;

    return process_read_thread(paused->pid, paused->pid, &process) &&
           process.start_ticks == paused->start_ticks && process_live_thread(paused->pid);
}

/* One that somebody else has stopped is left alone, or it would be continued too. */
static void stop(struct paused_process *paused)
{
    if (!is_still_there(paused) || has_stop_pending(paused->pid) || is_stopped(paused->pid))
        return;
    if (!kill_on_exit_arm(&paused->release, paused->pid, SIGCONT) ||
        kill(paused->pid, SIGSTOP) != 0)
        kill_on_exit_disarm(&paused->release);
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

/* The order matters: once it has stopped, a signal that is pending is not perfgroup's. */
static void release(struct paused_process *paused)
{
    if (!is_still_there(paused)) {
        kill_on_exit_fire(&paused->release);
        return;
    }
    if (!(is_stopped(paused->pid) && has_stop_pending(paused->pid)))
        kill(paused->pid, SIGCONT);
    kill_on_exit_disarm(&paused->release);
}

void pausing_release(struct pausing *pausing)
{
    for (size_t i = pausing->pids.count; i--;)
        if (is_held(&pausing->at[i]))
            release(&pausing->at[i]);
    set_alarm(pausing, 0);
}

struct pids pausing_newly_stopped(struct arena *arena, const struct pausing *pausing)
{
    struct pids stopped = {0};

    for (size_t i = 0; i < pausing->awake.count; i++)
        if (is_stopped(pausing->awake.at[i]))
            APPEND(arena, stopped.at, stopped.count, pausing->awake.at[i]);
    return stopped;
}
