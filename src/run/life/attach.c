#include "run/life/attach.h"

#include <unistd.h>

#include "plan/finding.h"
#include "run/life/exit_signs.h"
#include "run/life/tracking.h"
#include "run/state/family.h"
#include "run/state/instrument.h"

static void warn_of_children(struct run *run, struct member *member)
{
    SCOPED_ARENA(scratch);
    struct pids attached = {0};
    const struct pids children = member->family.outsiders;

    for (size_t i = 0; i < run->plan->count; i++)
        APPEND(&scratch, attached.at, attached.count, run->plan->workloads[i].target.pid);
    for (size_t i = 0; i < children.count; i++)
        if (children.at[i] != getpid() && !pids_have(attached, children.at[i]))
            member_warn(member, WARN_UNDERCOUNTED,
                        "already has children, which are not counted. Add --tree, or name them "
                        "with --pid or --match");
}

static bool find_processes(struct run *run, struct member *member, struct error *err)
{
    const struct target target = member->workload->target;
    const struct member *kept = run_kept_member(run, member);
    struct found found = {0};

    if (kept) {
        if (kept->life.phase != PHASE_RUNNING)
            return FAIL(err, STATUS_FAILED, "it has ended since the last run. Check its output");
        found =
            (struct found){kept->cgroup.fd >= 0 ? kept->cgroup.folder : NULL, kept->family.roots};
        warnings_merge(&member->arena, &member->warnings, kept->warnings);
        member->client = kept->client;
    } else if (!target.key) {
        APPEND(&run->arena, found.roots.at, found.roots.count, target.pid);
    } else if (!find_target(&run->arena, run->plan->environment, target, &found, err)) {
        return FAIL_WITHIN(err, "%s", target.key);
    }
    member_on_process(member, found.roots.count ? found.roots.at[0] : UNKNOWN);
    member->family.roots = found.roots;
    if (target.kind == TARGET_PROCESS)
        member->family.outsiders = process_children(&run->arena, target.pid);
    if (member->client.name && !found.cgroup)
        member->meter.flaw = FLAW_ELSEWHERE;
    if (found.cgroup && cgroup_holds(found.cgroup, getpid()))
        member_warn(member, WARN_MISATTRIBUTED,
                    "has perfgroup in it, and so its figures include perfgroup and all that this "
                    "starts. Run perfgroup in another cgroup");
    return !found.cgroup || cgroup_watch_open(&member->cgroup, found.cgroup, err);
}

bool attach_start(struct run *run, struct member *member, struct error *err)
{
    if (!find_processes(run, member, err))
        return false;
    tracking_begin(run, member);
    if ((member->life.pid > 0 && !exit_signs_attach(run, member, err)) ||
        !instruments_open(run, member, err))
        return false;
    family_mark_attachment(member);
    warn_of_children(run, member);
    member_on_release(member, false);
    run->active[run->active_count++] = member;
    return true;
}
