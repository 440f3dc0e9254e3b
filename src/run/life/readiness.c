#include "run/life/readiness.h"

#include <sys/param.h>

#include "base/net.h"
#include "run/hooks/surroundings.h"
#include "run/instruments/container.h"

bool readiness_check_port(const struct workload *workload, struct error *err)
{
    return !workload->ready_port || !workload_is_child(workload) ||
           !net_loopback_answers(workload->ready_port) ||
           FAIL(err, STATUS_FAILED,
                "port %u already answers, so another server would be measured. Stop that one, "
                "choose another port, or watch it with 'match'",
                workload->ready_port);
}

static bool has_printed(const struct member *member)
{
    return !member->relay || relay_ready(member->relay);
}

static bool answers(const struct workload *workload)
{
    return !workload->ready_port || net_loopback_answers(workload->ready_port);
}

bool readiness_test(struct run *run, struct member *member)
{
    const int64_t due_ns = MIN(run->due_ns[DUE_READY], run->due_ns[DUE_TIMEOUT]);
    const struct hook test = {"'ready_command'", member->workload->ready_command,
                              .limit_ns = MAX(due_ns - clock_now(), 1)};
    SCOPED_ARENA(scratch);
    struct error err = {0};

    member->ready =
        member->ready || member->workload->target.kind == TARGET_KEPT ||
        (has_printed(member) && !container_is_starting(member) && answers(member->workload) &&
         hook_run(run->supervisor->caller, surroundings_hook(&scratch, run, member, test), &err));
    if (err.status && !member->unready)
        member->unready = arena_strdup(&run->arena, err.message);
    return member->ready;
}

const char *readiness_lack(struct arena *arena, const struct member *member)
{
    const struct workload *workload = member->workload;

    if (!has_printed(member))
        return arena_printf(arena, "print '%s'", workload->ready);
    if (container_is_starting(member))
        return "start its container";
    if (!answers(workload))
        return arena_printf(arena, "answer on port %u", workload->ready_port);
    return workload->ready_command ? arena_printf(arena, "pass '%s'", workload->ready_command)
                                   : "get ready";
}
