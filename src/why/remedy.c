#include "why/remedy.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/shell.h"
#include "machine/affinity.h"
#include "machine/cgroup.h"

enum {
    MOST_PROCESSES = 8, /* that get a command each */
    LOWEST_PRIORITY = 19
};

static void advise(struct arena *arena, struct explanation *e, const char *format, ...)
    PRINTF_LIKE(3, 4);

static void advise(struct arena *arena, struct explanation *e, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    e->advice = arena_vprintf(arena, format, args);
    va_end(args);
}

static const char *listed(struct arena *arena, struct pids pids, const char *separator)
{
    struct strings words = {0};

    for (size_t i = 0; i < pids.count; i++)
        strings_add(arena, &words, arena_printf(arena, "%d", pids.at[i]));
    return strings_join(arena, words, separator);
}

static struct pids living(struct arena *arena, struct pids pids)
{
    struct pids alive = {0};

    for (size_t i = 0; i < pids.count; i++)
        if (process_live_thread(pids.at[i]))
            APPEND(arena, alive.at, alive.count, pids.at[i]);
    return alive;
}

/* Of some neighbours: those that still run, and that a user may be told to hold back. */
static struct pids restrainable(struct arena *arena, struct pids pids)
{
    const struct pids alive = living(arena, pids);
    struct pids chosen = {0};
    struct process process;

    for (const pid_t *pid = alive.at; pid < alive.at + alive.count; pid++)
        if (process_read(*pid, &process) && !process.kernel_thread && *pid != 1 && *pid != getpid())
            APPEND(arena, chosen.at, chosen.count, *pid);
    return chosen;
}

/* Those that its cpuset allows it. Isolated ones are left out, since pid 1 does not have them. */
static struct cpuset usable_cpus(struct arena *arena, pid_t pid)
{
    const char *path = file_text(arena, "/proc/%d/cpuset", pid);
    const char *v1 = path ? cgroup_folder_in(arena, "cpuset", path) : NULL;
    const char *folder = v1 || !path ? v1 : cgroup_folder(arena, path);
    const char *allowed = folder ? file_text(arena, "%s/%s", folder,
                                             v1 ? "cpuset.effective_cpus" : "cpuset.cpus.effective")
                                 : NULL;
    const struct cpuset ordinary = affinity_get(arena, 1);

    return allowed ? cpuset_without(arena, ordinary,
                                    cpuset_without(arena, ordinary, cpuset_parse(arena, allowed)))
                   : ordinary;
}

/* Those that a process could be given, and that the victim does not have. */
static struct cpuset other_cpus(struct arena *arena, const struct victim *victim, pid_t pid)
{
    return cpuset_without(arena, usable_cpus(arena, pid), victim_allowed_cpus(arena, victim));
}

static void add_for_each(struct arena *arena, struct explanation *e, const char *command,
                         struct pids pids)
{
    for (size_t i = 0; i < pids.count && i < MOST_PROCESSES; i++)
        strings_add_once(arena, &e->commands, "%s %d", command, pids.at[i]);
    if (pids.count > MOST_PROCESSES)
        advise(arena, e, "%s Do the same for the other %zu processes.", e->advice,
               pids.count - MOST_PROCESSES);
}

static void add_taskset(struct arena *arena, struct explanation *e, struct cpuset cpus,
                        struct pids pids)
{
    add_for_each(arena, e, arena_concat(arena, "taskset -a -p -c ", cpuset_format(arena, cpus)),
                 pids);
}

static void add_writing(struct arena *arena, struct explanation *e, const char *text,
                        const char *path)
{
    const char *line = arena_printf(arena, "echo %s > %s", text, shell_quoted(arena, path));

    strings_add_once(arena, &e->commands, "sh -c %s", shell_quoted(arena, line));
}

/* False, with nothing added, unless a systemd that this user can ask looks after the cgroup. */
static bool add_property(struct arena *arena, struct explanation *e, const char *path,
                         const char *property)
{
    const char *unit = basename(path);
    const bool is_of_user = strstr(path_dirname(arena, path), "/user@");

    if (access("/run/systemd/system", F_OK) != 0 ||
        (is_of_user && !strstr(path, arena_printf(arena, "/user@%u.", getuid()))) ||
        !(has_suffix(unit, ".service") || has_suffix(unit, ".scope") || has_suffix(unit, ".slice")))
        return false;
    strings_add_once(arena, &e->commands, "systemctl %sset-property --runtime %s %s",
                     is_of_user ? "--user " : "", shell_quoted(arena, unit), property);
    return true;
}

/* The usual weight is 100; in cgroup v1, where it is called shares, about ten times that. */
static bool add_weight(struct arena *arena, struct explanation *e, const char *path, int32_t weight)
{
    const char *v1 = cgroup_folder_in(arena, "cpu", path);
    const char *folder = v1 ? v1 : cgroup_folder(arena, path);
    const char *file = path_join(arena, folder, v1 ? "cpu.shares" : "cpu.weight");

    if (add_property(arena, e, path, arena_printf(arena, "CPUWeight=%d", weight)))
        return true;
    if (!folder || access(file, F_OK) != 0)
        return false;
    add_writing(arena, e, arena_printf(arena, "%d", v1 ? 10 * weight : weight), file);
    return true;
}

/* The highest cgroup that holds the one path and not the other; or NULL. */
static const char *branch_to(struct arena *arena, const char *path, const char *other)
{
    if (!path || !other || cgroup_path_holds(path, other))
        return NULL;
    while (strlen(path) > 1 && !cgroup_path_holds(path_dirname(arena, path), other))
        path = path_dirname(arena, path);
    return path;
}

/*
 * A weight counts only among siblings, so it goes where the paths of the two part. If the
 * neighbour's side has others too, it does less harm to raise the victim's.
 */
static bool shift_weight(struct arena *arena, struct explanation *e, pid_t victim, pid_t neighbour)
{
    const char *own = cgroup_home(arena, victim);
    const char *theirs = cgroup_home(arena, neighbour);
    const char *own_branch = branch_to(arena, own, theirs);
    const char *their_branch = branch_to(arena, theirs, own);

    if (!their_branch)
        return false;

    const bool raises = own_branch && !same(their_branch, theirs);
    advise(arena, e, "%s the weight of %s, with all that runs there.", raises ? "Raise" : "Lower",
           raises ? own_branch : their_branch);
    return raises ? add_weight(arena, e, own_branch, 1000) : add_weight(arena, e, their_branch, 10);
}

/* Outside any cgroup of the cpu controller, nice orders only the processes of one session. */
static bool lower_session(struct arena *arena, struct explanation *e, pid_t victim, pid_t neighbour)
{
    const char *autogroup = file_text(arena, "/proc/%d/autogroup", neighbour);

    if (!file_number("/proc/sys/kernel/sched_autogroup_enabled", 0) ||
        getsid(victim) == getsid(neighbour) ||
        quotas_over(arena, (struct pids){&neighbour, 1}).count || !autogroup || !*autogroup)
        return false;
    advise(arena, e, "Lower the priority of its whole session, since renice acts only within one.");
    add_writing(arena, e, "19", arena_printf(arena, "/proc/%d/autogroup", neighbour));
    return true;
}

/* Linux keeps a nice value for each thread. */
static void lower_threads(struct arena *arena, struct explanation *e, struct pids pids)
{
    struct strings threads = {0};

    for (size_t i = 0; i < pids.count; i++)
        strings_add(arena, &threads, listed(arena, process_threads(arena, pids.at[i]), " "));
    advise(arena, e, "Lower its priority.");
    strings_add_once(arena, &e->commands, "renice %d -p %s", LOWEST_PRIORITY,
                     strings_join(arena, threads, " "));
}

static void lower_priority(struct arena *arena, struct explanation *e, pid_t victim,
                           struct pids pids)
{
    struct process first = {0};

    process_read(pids.at[0], &first);
    if (first.real_time) {
        advise(arena, e, "Take away its real-time priority.");
        add_for_each(arena, e, "chrt -a --other -p 0", pids);
    } else if (shift_weight(arena, e, victim, pids.at[0]) ||
               lower_session(arena, e, victim, pids.at[0])) {
        return;
    } else if (first.nice < LOWEST_PRIORITY) {
        lower_threads(arena, e, pids);
    } else {
        advise(arena, e, "It has the lowest priority already, so give the two separate CPUs.");
    }
}

void remedy_neighbours(struct arena *arena, const struct victim *victim, struct pids neighbours,
                       pid_t founder, struct explanation *e)
{
    const struct pids own = living(arena, victim->processes);
    struct pids pids = restrainable(arena, neighbours);
    struct process process;

    if (!own.count)
        return;

    /* New processes inherit their CPUs and their priority. */
    const bool are_fleeting = 2 * pids.count < neighbours.count;
    const bool goes_to_founder = are_fleeting &&
                                 restrainable(arena, (struct pids){&founder, 1}).count &&
                                 !process_descends_from(own.at[0], (struct pids){&founder, 1}) &&
                                 process_read(founder, &process);
    if (goes_to_founder)
        pids = (struct pids){&founder, 1};
    if (!pids.count) {
        advise(arena, e,
               "No such process is left that a command could act on, so give %s CPUs of its own.",
               e->name);
        return;
    }

    const struct cpuset elsewhere = other_cpus(arena, victim, pids.at[0]);
    if (cpuset_overlaps(elsewhere, e->spare_cpus)) {
        advise(arena, e, "Move it to other CPUs.");
        add_taskset(arena, e, elsewhere, pids);
    } else {
        lower_priority(arena, e, own.at[0], pids);
    }
    if (goes_to_founder)
        advise(arena, e, "It is %s (pid %d) that keeps starting those. %s", process.command,
               founder, e->advice);
}

void remedy_distant_neighbours(struct arena *arena, const struct victim *victim,
                               struct pids neighbours, struct explanation *e)
{
    const struct pids pids = restrainable(arena, neighbours);
    const char *path = pids.count ? cgroup_home(arena, pids.at[0]) : NULL;
    const char *own = victim->processes.count ? cgroup_home(arena, victim->processes.at[0]) : NULL;

    advise(arena, e,
           "It hardly takes its CPUs, but something else that they share, like a cache or a disk. "
           "Hold it back, or run it elsewhere.");
    if (path && own && !cgroup_path_holds(path, own))
        add_property(arena, e, path, "CPUQuota=25%");
}

void remedy_own_threads(struct arena *arena, const struct victim *victim, struct explanation *e)
{
    const struct pids own = living(arena, victim->processes);
    struct cpuset cpus = own.count ? other_cpus(arena, victim, own.at[0]) : (struct cpuset){0};

    if (!cpuset_overlaps(cpus, e->spare_cpus)) {
        advise(arena, e, "Give it fewer threads, spread them more evenly, or find it more CPUs.");
        return;
    }
    cpuset_merge(arena, &cpus, victim_allowed_cpus(arena, victim));
    advise(arena, e, "Give it more CPUs.");
    add_taskset(arena, e, cpus, own);
}

void remedy_quota(struct arena *arena, struct explanation *e)
{
    const struct quota_limit limit = quota_limit_of(e->quota);

    if (!limit.runtime_us || !limit.period_us)
        return;

    const int64_t percent = (100 * limit.runtime_us + limit.period_us - 1) / limit.period_us;
    advise(arena, e, "Raise the quota of %s, which is %" PRId64 "%% of a CPU.", e->quota.path,
           percent);
    if (!add_property(arena, e, e->quota.path,
                      arena_printf(arena, "CPUQuota=%" PRId64 "%%", 2 * percent)))
        add_writing(
            arena, e, arena_printf(arena, "%" PRId64, 2 * limit.runtime_us),
            path_join(arena, e->quota.folder, e->quota.is_v1 ? "cpu.cfs_quota_us" : "cpu.max"));
}

void remedy_suspect(struct arena *arena, const struct victim *victim, struct explanation *e)
{
    const char *target = victim->cgroup
                             ? arena_concat(arena, "--cgroup ", shell_quoted(arena, victim->cgroup))
                             : arena_concat(arena, "-p ", listed(arena, victim->roots, ","));

    for (const struct suspect *s = e->suspects; s < e->suspects + e->suspect_count; s++) {
        const struct pids pids = restrainable(arena, s->pids);

        if (!pids.count || process_descends_from(getpid(), pids))
            continue;
        advise(arena, e, "To see whether %s slows it in another way, pause that now and then.",
               s->name);
        strings_add_once(arena, &e->commands, "perfgroup why %s --pause %s", target,
                         listed(arena, pids, ","));
        return;
    }
}
