#include "plan/attach.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "machine/affinity.h"
#include "machine/cgroup.h"
#include "perf/open.h"
#include "plan/finding.h"

static void add(struct arena *arena, struct plan *plan, pid_t pid)
{
    struct workload workload = {
        .target = {plan->attach_trees ? TARGET_TREE : TARGET_PROCESS, .pid = pid}};
    struct pids family = {0};

    for (size_t i = 0; i < plan->count; i++)
        if (plan->workloads[i].target.pid == pid)
            return;
    APPEND(arena, family.at, family.count, pid);
    if (plan->attach_trees)
        process_add_descendants(arena, &family);
    for (size_t i = 0; i < family.count; i++)
        cpuset_merge(arena, &workload.cpus, affinity_get(arena, family.at[i]));
    strings_add(arena, &workload.argv, process_command(arena, pid));
    APPEND(arena, plan->workloads, plan->count, workload);
}

/* Where nothing can be counted at all, its times can still be read. */
static bool may_watch(pid_t pid)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attr,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .disabled = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    SCOPED_FD theirs = perf_open(&attr, THREAD_TARGET(pid), -1);

    if (theirs >= 0 || (errno != EACCES && errno != EPERM))
        return true;

    SCOPED_FD own = perf_open(&attr, THREAD_TARGET(0), -1);
    return own < 0;
}

static bool find_watchable(struct arena *arena, struct plan *plan, const char *pattern,
                           bool by_line, struct pids *found, struct error *err)
{
    struct pids all = {0};
    struct strings skipped = {0};

    if (!find_by_name(arena, pattern, by_line, &all, err))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        if (may_watch(all.at[i]))
            APPEND(arena, found->at, found->count, all.at[i]);
        else
            strings_add(arena, &skipped, arena_printf(arena, "%d", all.at[i]));
    }
    if (skipped.count == all.count)
        return FAIL(err, STATUS_FAILED,
                    "this user may not watch what '%s' matches: process %s. Run it as their owner, "
                    "or as root",
                    pattern, strings_join(arena, skipped, ", "));
    if (skipped.count)
        warnings_add(
            arena, &plan->notes, WARN_SKIPPED,
            "this user may not watch all that '%s' matches, so process %s is left out. Root may",
            pattern, strings_join(arena, skipped, ", "));
    return true;
}

/* A hook may yet start it. */
static bool look_for(struct arena *arena, const struct plan *plan, struct workload *workload,
                     struct error *err)
{
    struct target *target = &workload->target;
    struct found found;

    if (workload->argv.count)
        return FAIL(err, STATUS_USAGE, "'%s' takes the place of a command. Keep one", target->key);
    if (!find_target(arena, plan->environment, *target, &found, err) &&
        (err->status == STATUS_USAGE || !(plan->setup || workload->prepare)))
        return FAIL_WITHIN(err, "%s%s", workload->origin ? "" : "--", target->key);
    target->kind = TARGET_NAMED;
    target->pid = found.roots.count ? found.roots.at[0] : UNKNOWN;
    target->label = found_label(arena, *target, found);
    strings_add(arena, &workload->argv, target->value);

    struct pids processes = found.roots;
    if (found.cgroup)
        processes = cgroup_processes(arena, found.cgroup);
    else
        process_add_descendants(arena, &processes);
    for (size_t i = 0; i < processes.count; i++)
        cpuset_merge(arena, &workload->cpus, affinity_get(arena, processes.at[i]));
    return true;
}

bool attach_resolve(struct arena *arena, struct plan *plan, struct error *err)
{
    struct pids found = {0};

    for (struct workload *w = plan->workloads; w < plan->workloads + plan->count; w++)
        if (w->target.key && workload_is_child(w) && !look_for(arena, plan, w, err))
            return workload_add_context(w, err);

    for (size_t i = 0; i < plan->attach_pids.count; i++)
        if (!find_by_pid(arena, plan->attach_pids.at[i], &found, err))
            return FAIL_WITHIN(err, "--pid");
    for (size_t i = 0; i < plan->attach_patterns.count; i++)
        if (!find_watchable(arena, plan, plan->attach_patterns.at[i], false, &found, err))
            return FAIL_WITHIN(err, "--match");
    for (size_t i = 0; i < plan->attach_lines.count; i++)
        if (!find_watchable(arena, plan, plan->attach_lines.at[i], true, &found, err))
            return FAIL_WITHIN(err, "--match-full");
    for (size_t i = 0; i < found.count; i++)
        if (!plan->attach_trees || !process_descends_from(found.at[i], found))
            add(arena, plan, found.at[i]);
    return true;
}
