#include "run/life/leftovers.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "machine/affinity.h"
#include "run/hooks/surroundings.h"
#include "run/state/family.h"

/* Processes that are still new at the last look are forking faster than they can be found. */
enum {
    MOST_LOOKS = 16
};

enum owner {
    OWNER_OTHER,
    OWNER_UNSURE,
    OWNER_THIS
};

static const char *read_scratch(struct arena *arena, pid_t pid)
{
    size_t size = 0;
    const char *variables =
        file_read(arena, arena_printf(arena, "/proc/%d/environ", pid), (size_t)16 << 20, &size);

    if (variables)
        for (size_t at = 0; at < size; at += strlen(variables + at) + 1)
            if (after_prefix(variables + at, SCRATCH_VARIABLE))
                return after_prefix(variables + at, SCRATCH_VARIABLE);
    return NULL;
}

/*
 * The scratch folder that the process has inherited, or NULL. During an exec its environment reads
 * as empty or cut short, so a miss counts only if it comes again after that.
 */
static const char *scratch_of(struct arena *arena, pid_t pid)
{
    const int64_t deadline_ns = clock_now() + SECOND / 2;
    const char *folder = read_scratch(arena, pid);
    struct process process;

    for (int misses = 0; !folder && misses < 2 && clock_now() < deadline_ns;
         folder = read_scratch(arena, pid)) {
        if (process_read(pid, &process) && process.loading)
            clock_sleep(100 * MICROSECOND);
        else
            misses++;
    }
    return folder;
}

bool leftovers_bear_mark(const struct member *member, pid_t orphan)
{
    SCOPED_ARENA(scratch);

    return getpgid(orphan) == member->life.pid ||
           same_optional(scratch_of(&scratch, orphan), member->start.scratch);
}

/* An orphan is known by its process group; or else by its scratch folder; or else by where it may
 * run. */
static enum owner owner_of(const struct run *run, const struct member *member, pid_t orphan)
{
    SCOPED_ARENA(scratch);
    const pid_t group = getpgid(orphan);

    bool has_rival = false;

    if (group == member->life.pid)
        return OWNER_THIS;

    const struct cpuset cpus = affinity_get(&scratch, orphan);
    for (const struct member *other = run->members; other < run->members + run->started_count;
         other++) {
        if (other->life.pid == group || other->life.pid == orphan)
            return OWNER_OTHER;
        has_rival |= other != member && workload_is_child(other->workload) &&
                     !other->life.childless &&
                     (!run->plan->queue || other->life.phase != PHASE_GONE) &&
                     cpuset_overlaps(other->cpus, cpus);
    }

    const char *folder = scratch_of(&scratch, orphan);
    for (size_t i = 0; folder && i < run->started_count; i++) {
        const struct member *kept = run_kept_member(run, &run->members[i]);
        const struct start *start = kept ? &kept->start : &run->members[i].start;

        if (start->is_open && same(folder, start->scratch))
            return i == member->index ? OWNER_THIS : OWNER_OTHER;
    }
    if (!has_rival)
        return OWNER_THIS;
    return cpuset_overlaps(member->cpus, cpus) ? OWNER_UNSURE : OWNER_OTHER;
}

static bool any_lives(struct pids pids)
{
    for (size_t i = 0; i < pids.count; i++)
        if (process_live_thread(pids.at[i]))
            return true;
    return false;
}

struct search {
    struct arena *arena;
    const struct run *run;
    const struct member *member;
    struct pids own, unsure;
};

/* `are_own` if their parent is; or else each is asked whose it is. */
static void add_found(struct search *search, struct pids found, bool are_own)
{
    for (const pid_t *pid = found.at; pid < found.at + found.count; pid++) {
        if (*pid == search->member->life.pid || pids_have(search->own, *pid) ||
            pids_have(search->unsure, *pid))
            continue;

        const enum owner owner = are_own ? OWNER_THIS : owner_of(search->run, search->member, *pid);
        if (owner == OWNER_THIS)
            APPEND(search->arena, search->own.at, search->own.count, *pid);
        else if (owner == OWNER_UNSURE)
            APPEND(search->arena, search->unsure.at, search->unsure.count, *pid);
    }
}

/* Children become perfgroup's late in their parent's exit, so they are looked for in this order. */
static bool find_more(struct search *search)
{
    SCOPED_ARENA(scratch);
    const size_t before = search->own.count + search->unsure.count;

    if (search->member->life.phase == PHASE_EXITING)
        add_found(search, process_children(&scratch, search->member->life.pid), true);
    for (size_t i = 0; i < search->unsure.count; i++)
        add_found(search, process_children(&scratch, search->unsure.at[i]), false);
    for (size_t i = 0; i < search->own.count; i++)
        add_found(search, process_children(&scratch, search->own.at[i]), true);
    add_found(search, descendants_children(&scratch, &search->run->supervisor->descendants), false);
    return search->own.count + search->unsure.count > before;
}

static bool may_leave_any(const struct member *member)
{
    return !member->life.childless && workload_is_child(member->workload) &&
           !member->client.runtime;
}

void leftovers_adopt(struct run *run, struct member *member)
{
    SCOPED_ARENA(scratch);
    struct search search = {.arena = &scratch, .run = run, .member = member};
    const bool lacks_cpu_time = member->life.reaped.cpu_ns < member->meter.life.cpu_ns;

    if (!may_leave_any(member) || !(lacks_cpu_time || descendants_in_group(member->life.pid)) ||
        !find_more(&search))
        return;
    family_adopt(member, search.own);
    member->life.reaped.lacks_storage |= search.unsure.count > 0;
}

void leftovers_check(struct run *run, struct member *member, bool successor)
{
    SCOPED_ARENA(scratch);
    struct search search = {.arena = &scratch, .run = run, .member = member};
    bool own_live = false, unsure_live = false;
    size_t killed = 0;

    if (!may_leave_any(member))
        return;

    /* A daemon forks and exits, so one that is found dead, or is killed, calls for another look. */
    for (int looks = 1; (successor || !own_live) && find_more(&search); looks++) {
        own_live = own_live || any_lives(search.own);
        unsure_live = unsure_live || any_lives(search.unsure) || looks == MOST_LOOKS;
        while (successor && killed < search.own.count)
            kill(search.own.at[killed++], SIGKILL);
        if (looks == MOST_LOOKS)
            break;
    }
    if (own_live && run->plan->queue && !member->life.signalled) {
        member_on_fault(member, FAULT_LEFTOVER);
        run->conclusion.status = status_worse(run->conclusion.status, STATUS_WORKLOAD_FAILED);
        member_warn(member, WARN_LEFTOVER,
                    "exited and left processes running, which were killed, so it has failed. End "
                    "its command with 'wait'");
    } else if (own_live) {
        member_warn(member, WARN_LEFTOVER,
                    "exited and left processes running, whose later work is not in its counts. "
                    "Have it wait for them");
    } else if (unsure_live) {
        member_warn(member, WARN_LEFTOVER,
                    "exited while processes ran on its CPUs that no workload waited for. If they "
                    "are its own, their later work is not in its counts");
    }
}
