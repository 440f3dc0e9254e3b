#include "run/life/attach.h"

#include <unistd.h>

#include "plan/attach.h"
#include "run/life/exit_signs.h"
#include "run/state/instrument.h"

static void warn_of_children(struct run *run, struct member *member)
{
    SCOPED_ARENA(scratch);
    struct pids attached = {0};
    const struct pids children = process_children(&scratch, member->life.pid);

    for (size_t i = 0; i < run->plan->count; i++)
        APPEND(&scratch, attached.at, attached.count, run->plan->workloads[i].target.pid);
    for (size_t i = 0; i < children.count; i++)
        if (children.at[i] != getpid() && !pids_have(attached, children.at[i]))
            member_warn(member, WARN_UNDERCOUNTED,
                        "already has children, which are not counted. Add --tree, or name them "
                        "with --pid or --match");
}

bool attach_start(struct run *run, struct member *member, struct error *err)
{
    const char *match = member->workload->target.match;

    if (match && !attach_find_roots(&run->arena, match, &member->roots, err))
        return false;
    member_on_process(member, match ? member->roots.at[0] : member->workload->target.pid);
    if (!exit_signs_attach(run, member, err) || !instruments_open(run, member, err))
        return false;
    member_mark_attachment(member);
    if (member->workload->target.kind == TARGET_PROCESS)
        warn_of_children(run, member);
    member_on_release(member, false);
    run->active[run->active_count++] = member;
    return true;
}
