#include "run/teardown.h"

#include <poll.h>
#include <sys/param.h>

#include "run/hooks/surroundings.h"
#include "run/life/exits.h"
#include "run/life/interlude.h"
#include "run/life/leftovers.h"
#include "run/loop.h"
#include "run/state/family.h"

/* How long SIGKILL gets, and how often it is sent again to catch those forked meanwhile. */
#define LONGEST_KILL (30 * SECOND)
#define KILL_PERIOD (20 * MILLISECOND)

static void dismiss_held(struct run *run)
{
    for (size_t i = 0; i < run->active_count; i++) {
        if (run->active[i]->life.phase == PHASE_HELD) {
            member_on_signal(run->active[i], false);
            kill(run->active[i]->life.pid, SIGKILL);
        }
    }
}

/* A signal could hide that an exec fails. */
static void await_execs(const struct run *run)
{
    if (run->launched >= 0)
        poll(&(struct pollfd){.fd = run->launched}, 1, 200);
}

static void signal_all(struct run *run, const int *signals)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < run->active_count; i++)
        member_on_signal(run->active[i], signals[0] == SIGKILL);
    descendants_signal(&run->supervisor->descendants, run_groups(&scratch, run), signals);
}

static bool anyone_remains(const struct run *run)
{
    for (size_t i = 0; i < run->active_count; i++)
        if (workload_is_child(run->active[i]->workload))
            return true;
    return descendants_remain(&run->supervisor->descendants);
}

static bool only_exiting(const struct run *run)
{
    for (size_t i = 0; i < run->active_count; i++)
        if (run->active[i]->life.phase != PHASE_EXITING &&
            workload_is_child(run->active[i]->workload))
            return false;
    return true;
}

static bool has_exiting(const struct run *run)
{
    for (size_t i = 0; i < run->active_count; i++)
        if (run->active[i]->life.phase == PHASE_EXITING &&
            workload_is_child(run->active[i]->workload))
            return true;
    return false;
}

/* Whether any that is left could still be killed: a setuid program may refuse our signals. */
static bool anyone_mortal(const struct run *run, pid_t *example)
{
    SCOPED_ARENA(scratch);
    const struct pids family = descendants_list(&scratch, &run->supervisor->descendants);

    for (size_t i = 0; i < family.count; i++) {
        *example = family.at[i];
        if (kill(family.at[i], 0) == 0)
            return true;
    }
    return !family.count;
}

static void kill_all(struct run *run)
{
    const int64_t deadline_ns = clock_now() + LONGEST_KILL;
    pid_t survivor = 0;

    while (anyone_remains(run)) {
        if (!anyone_mortal(run, &survivor) || clock_now() > deadline_ns) {
            run_warn(run, WARN_UNKILLED,
                     "process %d could not be killed, and still runs. End it as its owner",
                     survivor);
            return;
        }
        signal_all(run, (const int[]){SIGKILL, 0});
        for (const int64_t due_ns = clock_now() + KILL_PERIOD;
             anyone_remains(run) && clock_now() < due_ns;)
            loop_once(run, due_ns);
    }
}

static struct pids client_groups(struct arena *arena, const struct run *run)
{
    struct pids groups = {0};

    for (size_t i = 0; i < run->active_count; i++)
        if (run->active[i]->workload->role != ROLE_SERVICE &&
            workload_is_child(run->active[i]->workload))
            APPEND(arena, groups.at, groups.count, run->active[i]->life.pid);
    return groups;
}

static void finish_chores(struct run *run)
{
    while (interludes_remain(run))
        loop_once(run, NEVER);
    surroundings_verify(run);
}

/* So that none of them, and none of their checks, sees its service go. */
static void stop_clients(struct run *run)
{
    SCOPED_ARENA(scratch);
    const struct pids groups = client_groups(&scratch, run);
    const int64_t due_ns = clock_now() + run->plan->stop.grace_ns;
    bool has_service = false;

    for (size_t i = 0; i < run->active_count; i++)
        has_service |= run->active[i]->workload->role == ROLE_SERVICE &&
                       workload_is_child(run->active[i]->workload);
    if (!has_service)
        return;
    for (size_t i = 0; i < run->active_count; i++)
        if (run->active[i]->workload->role != ROLE_SERVICE)
            member_on_signal(run->active[i], false);
    for (size_t i = 0; i < groups.count; i++) {
        kill(-groups.at[i], SIGTERM);
        kill(-groups.at[i], SIGCONT);
    }
    while (client_groups(&scratch, run).count && !run->out_of_patience && clock_now() < due_ns)
        loop_once(run, due_ns);
    finish_chores(run);
}

void teardown(struct run *run)
{
    dismiss_held(run);
    await_execs(run);
    exits_reap(run);

    /* Most often nobody is left once these are reaped, which saves a search for descendants. */
    for (const int64_t due_ns = clock_now() + KILL_PERIOD;
         only_exiting(run) && has_exiting(run) && clock_now() < due_ns;)
        loop_once(run, due_ns);

    if (anyone_remains(run)) {
        for (size_t i = 0; i < run->active_count; i++)
            if (run->active[i]->life.phase == PHASE_EXITING && !run->active[i]->life.timed_out)
                leftovers_check(run, run->active[i], false);
        run->signalling = true;
        stop_clients(run);
        signal_all(run, (const int[]){SIGTERM, SIGCONT, 0});

        const int64_t due_ns = clock_now() + run->plan->stop.grace_ns;
        while (anyone_remains(run) && !run->out_of_patience && clock_now() < due_ns)
            loop_once(run, due_ns);
        kill_all(run);
    }
    finish_chores(run);
    for (size_t i = 0; i < run->active_count; i++) {
        if (!workload_is_child(run->active[i]->workload)) {
            family_check_late_wait(run->active[i], run->plan);
            member_on_detach(run->active[i], false);
        }
    }
}
