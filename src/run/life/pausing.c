#include "run/life/pausing.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "run/life/leftovers.h"
#include "run/state/family.h"

/* Processes that are still new at the last look are forking faster than they can be stopped. */
enum {
    MOST_LOOKS = 16
};

static bool is_alive(const struct member *member)
{
    return member->life.phase == PHASE_RUNNING && workload_is_child(member->workload);
}

static bool leads_a_member(const struct run *run, pid_t pid)
{
    for (size_t i = 0; i < run->active_count; i++)
        if (run->active[i]->life.pid == pid)
            return true;
    return false;
}

/* Parents come before their children. A daemon has left the tree, and is perfgroup's child. */
static struct pids processes_of(struct arena *arena, const struct run *run, struct member *member)
{
    if (family_is_lone(member))
        return (struct pids){0};

    const struct pids known = family_processes(arena, member);
    const struct pids children = descendants_children(arena, &run->supervisor->descendants);
    struct pids daemons = {0};
    for (const pid_t *child = children.at; child < children.at + children.count; child++)
        if (!leads_a_member(run, *child) && !pids_have(known, *child) &&
            leftovers_bear_mark(member, *child))
            APPEND(arena, daemons.at, daemons.count, *child);
    if (!daemons.count)
        return known;
    family_adopt(member, daemons);
    return family_processes(arena, member);
}

static void untie_empty_groups(struct pause *pause)
{
    for (size_t i = pause->tie_count; i--;) {
        if (kill(-pause->ties[i].group, 0) == 0)
            continue;
        kill_on_exit_fire(&pause->ties[i].kill_on_exit);
        pause->ties[i] = pause->ties[--pause->tie_count];
    }
}

/* False if the group cannot be tied, and so must not be stopped. */
static bool tie(struct pause *pause, pid_t group)
{
    struct tied_group tied = {group, NO_KILL_ON_EXIT};

    for (size_t i = 0; i < pause->tie_count; i++)
        if (pause->ties[i].group == group)
            return true;
    if (group <= 1 || group == getpgrp())
        return false;
    if (!kill_on_exit_arm(&tied.kill_on_exit, -group, SIGKILL)) {
        kill_on_exit_fire(&tied.kill_on_exit);
        return false;
    }
    pause->ties = memory_checked(reallocarray(pause->ties, pause->tie_count + 1, sizeof tied));
    pause->ties[pause->tie_count++] = tied;
    return true;
}

/* Those outside its own process group, which one signal does not reach. Each is tied. */
static struct pids strays_of(struct arena *arena, const struct run *run, struct member *member)
{
    const struct pids all = processes_of(arena, run, member);
    struct pids strays = {0};

    untie_empty_groups(&member->pause);
    for (size_t i = 0; i < all.count; i++) {
        const pid_t group = getpgid(all.at[i]);

        if (group != member->life.pid && tie(&member->pause, group))
            APPEND(arena, strays.at, strays.count, all.at[i]);
    }
    return strays;
}

/* Whether it has found any that was not stopped yet. */
static bool stop_strays(const struct run *run, struct member *member)
{
    SCOPED_ARENA(scratch);
    struct pause *pause = &member->pause;
    const struct pids strays = strays_of(&scratch, run, member);
    const size_t before = pause->strays.count;

    for (size_t i = 0; i < strays.count; i++) {
        if (pids_have(pause->strays, strays.at[i]))
            continue;
        kill(strays.at[i], SIGSTOP);
        APPEND(&pause->arena, pause->strays.at, pause->strays.count, strays.at[i]);
    }
    return pause->strays.count > before;
}

/* Parents stop first and go on last, so that a shell with job control never sees a stopped job. */
void pausing_stop(struct run *run, struct member *member)
{
    if (!member->pause.since_ns)
        member->pause.since_ns = clock_now();
    if (!is_alive(member))
        return;
    kill(-member->life.pid, SIGSTOP);
    for (int looks = 0; looks < MOST_LOOKS; looks++)
        if (!stop_strays(run, member))
            break;
}

void pausing_continue(struct run *run, struct member *member)
{
    SCOPED_ARENA(scratch);
    struct pause *pause = &member->pause;

    if (is_alive(member))
        strays_of(&scratch, run, member);
    if (!pause->since_ns)
        return;
    while (pause->strays.count)
        kill(pause->strays.at[--pause->strays.count], SIGCONT);
    if (is_alive(member))
        kill(-member->life.pid, SIGCONT);
    arena_free(&pause->arena);
    pause->strays = (struct pids){0};
    pause->all_ns += clock_now() - pause->since_ns;
    pause->since_ns = 0;
}

void pausing_catch_up(const struct member *member)
{
    if (member->pause.since_ns)
        kill(-member->life.pid, SIGSTOP);
}

void pausing_end(struct member *member)
{
    struct pause *pause = &member->pause;

    while (pause->tie_count)
        kill_on_exit_fire(&pause->ties[--pause->tie_count].kill_on_exit);
    free(pause->ties);
    pause->ties = NULL;
}
