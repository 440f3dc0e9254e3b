#include "run/process/descendants.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has_children(void)
{
    siginfo_t info;

    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void descendants_adopt_orphans(bool adopt)
{
    prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)adopt);
}

void descendants_adopt(struct arena *arena, struct descendants *descendants)
{
    *descendants = (struct descendants){0};
    descendants_adopt_orphans(true);
    if (has_children()) {
        descendants->strangers = process_children(arena, getpid());
        process_add_descendants(arena, &descendants->strangers);
        descendants->room = descendants->strangers.count;
    }
}

/* Helpers come and go with every restart, so the list keeps its room. */
void descendants_add_stranger(struct arena *arena, struct descendants *descendants, pid_t pid)
{
    struct pids *strangers = &descendants->strangers;

    if (strangers->count == descendants->room) {
        const struct pids old = *strangers;

        descendants->room = 2 * old.count + 1;
        strangers->at = NEW_ARRAY(arena, pid_t, descendants->room);
        for (size_t i = 0; i < old.count; i++)
            strangers->at[i] = old.at[i];
    }
    strangers->at[strangers->count++] = pid;
}

void descendants_forget(struct descendants *descendants, pid_t pid)
{
    for (size_t i = 0; i < descendants->strangers.count; i++)
        if (descendants->strangers.at[i] == pid)
            descendants->strangers.at[i] =
                descendants->strangers.at[--descendants->strangers.count];
}

/* No workload is in perfgroup's own process group, but a stranger's orphan is. */
struct pids descendants_children(struct arena *arena, const struct descendants *descendants)
{
    struct pids own = {0};

    if (!has_children())
        return own;

    const struct pids all = process_children(arena, getpid());
    for (size_t i = 0; i < all.count; i++)
        if (!descendants->strangers.count ||
            (!pids_have(descendants->strangers, all.at[i]) && getpgid(all.at[i]) != getpgrp()))
            APPEND(arena, own.at, own.count, all.at[i]);
    return own;
}

struct pids descendants_list(struct arena *arena, const struct descendants *descendants)
{
    struct pids family = descendants_children(arena, descendants);

    process_add_descendants(arena, &family);
    return family;
}

bool descendants_remain(const struct descendants *descendants)
{
    SCOPED_ARENA(scratch);

    return descendants->strangers.count ? descendants_children(&scratch, descendants).count > 0
                                        : has_children();
}

bool descendants_peek_usage(pid_t child, struct rusage *rusage)
{
    siginfo_t info = {0};

    /* The C library's waitid lacks the last argument. */
    return syscall(SYS_waitid, P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT, rusage) == 0 &&
           info.si_pid;
}

bool descendants_in_group(pid_t group)
{
    siginfo_t info;

    return waitid(P_PGID, (id_t)group, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void send_all(pid_t target, const int *signals)
{
    for (; *signals; signals++)
        kill(target, *signals);
}

void descendants_signal(const struct descendants *descendants, struct pids groups,
                        const int *signals)
{
    SCOPED_ARENA(scratch);
    /* Listed first: those that the signal kills hand their children over, out of a walk's sight. */
    const struct pids family = descendants_list(&scratch, descendants);

    for (size_t i = 0; i < family.count; i++)
        if (!pids_have(groups, getpgid(family.at[i])))
            send_all(family.at[i], signals);
    for (size_t i = 0; i < groups.count; i++)
        send_all(-groups.at[i], signals);
}
