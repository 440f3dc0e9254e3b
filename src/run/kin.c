#include "run/kin.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has_children(void)
{
    siginfo_t info;

    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void kin_adopt(struct arena *arena, struct kin *kin)
{
    *kin = (struct kin){0};
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (has_children()) {
        kin->strangers = process_children(arena, getpid());
        process_add_descendants(arena, &kin->strangers);
    }
}

void kin_forget(struct kin *kin, pid_t pid)
{
    for (size_t i = 0; i < kin->strangers.count; i++)
        if (kin->strangers.at[i] == pid)
            kin->strangers.at[i] = kin->strangers.at[--kin->strangers.count];
}

/* No workload is in perfgroup's own process group, but a stranger's orphan is. */
struct pids kin_children(struct arena *arena, const struct kin *kin)
{
    struct pids own = {0};

    if (!has_children())
        return own;

    const struct pids all = process_children(arena, getpid());
    for (size_t i = 0; i < all.count; i++)
        if (!kin->strangers.count ||
            (!pids_have(kin->strangers, all.at[i]) && getpgid(all.at[i]) != getpgrp()))
            APPEND(arena, own.at, own.count, all.at[i]);
    return own;
}

struct pids kin_list(struct arena *arena, const struct kin *kin)
{
    struct pids family = kin_children(arena, kin);

    process_add_descendants(arena, &family);
    return family;
}

bool kin_remain(const struct kin *kin)
{
    SCOPED_ARENA(scratch);

    return kin->strangers.count ? kin_children(&scratch, kin).count > 0 : has_children();
}

static void send_all(pid_t target, const int *signals)
{
    for (; *signals; signals++)
        kill(target, *signals);
}

void kin_signal(const struct kin *kin, struct pids groups, const int *signals)
{
    SCOPED_ARENA(scratch);
    /* Listed first: those that the signal kills hand their children over, out of a walk's sight. */
    const struct pids family = kin_list(&scratch, kin);

    for (size_t i = 0; i < family.count; i++)
        if (!pids_have(groups, getpgid(family.at[i])))
            send_all(family.at[i], signals);
    for (size_t i = 0; i < groups.count; i++)
        send_all(-groups.at[i], signals);
}
