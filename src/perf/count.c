#include "perf/count.h"

#include <sys/param.h>

void reading_add(struct reading *sum, struct reading added)
{
    sum->raw += added.raw;
    sum->enabled_ns += added.enabled_ns;
    sum->running_ns += added.running_ns;
    if (added.flaw > sum->flaw)
        sum->flaw = added.flaw;
}

struct reading reading_since(struct reading after, struct reading before)
{
    if (after.flaw != FLAW_NONE)
        return (struct reading){.flaw = after.flaw};
    if (before.flaw >= FLAW_UNREADABLE)
        return (struct reading){.flaw = before.flaw};
    return (struct reading){after.raw - before.raw, after.enabled_ns - before.enabled_ns,
                            after.running_ns - before.running_ns, FLAW_NONE};
}

uint64_t reading_scale(uint64_t raw, uint64_t enabled_ns, uint64_t running_ns)
{
    __extension__ typedef unsigned __int128 wide;
    const wide scaled = ((wide)raw * enabled_ns + running_ns / 2) / running_ns;

    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

static const char *flaw_reason(enum flaw flaw)
{
    switch (flaw) {
    case FLAW_NONE:
        break;
    case FLAW_NOT_STARTED:
        return "the workload had not started";
    case FLAW_IN_WARM_UP:
        return "the warm-up was not over. Shorten --delay";
    case FLAW_NO_COMPLETION:
        return "the workload had no whole completion inside the window";
    case FLAW_PAST_BUDGET:
        return "the workload had reached its budget, and ran on only as load";
    case FLAW_NO_USAGE:
        return "it comes from rusage, which covers a whole life and not this span. Use task-clock";
    case FLAW_WHOLE_WORKLOAD:
        return "it is known only for a whole workload";
    case FLAW_MERGED:
        return "it outlived the first process, or ended too fast to follow, and is counted in that "
               "one's record";
    case FLAW_CONTAINER_UNSEEN:
        return "its container had no cgroup of its own on this machine: it had not started, ended "
               "at once, runs on another host, or there is no cgroup v2";
    case FLAW_UNREADABLE:
        return "the kernel did not let the group be read";
    case FLAW_STRAYED:
        return "a process left the workload's CPUs, and --per-process counts only on those. Give "
               "it all that it uses (-c 0-3:), or --no-pin";
    case FLAW_OFFLINE:
        return "the CPU went offline, which ends its counters";
    case FLAW_EVICTED:
        return "its pinned group lost the hardware counters. Count fewer events, or do not pin "
               "them";
    case FLAW_CONTAINER_LATE:
        return "its container had done a part of its work before perfgroup found it. Give it more";
    case FLAW_CGROUP_UNCOUNTABLE:
        return "the kernel cannot count this cgroup: it is the root, for which there is --system; "
               "or the perf_event controller is in cgroup v1; or some CPUs lack an event";
    case FLAW_ELSEWHERE:
        return "its command is a client, and the work is done by another process or host";
    case FLAW_CGROUP_DENIED:
        return "to count a cgroup takes root, CAP_PERFMON or 'sudo sysctl "
               "kernel.perf_event_paranoid=0'";
    case FLAW_DROPPED_AT_EXEC:
        return "the kernel drops the counters when a setuid, setgid, capability-raising or "
               "unreadable program starts. Run perfgroup as its owner and group";
    }
    return NULL;
}

void count_settle(struct count *count, struct reading reading, bool scale)
{
    if (count->status == COUNT_UNSUPPORTED || count->status == COUNT_DENIED)
        return;
    if (reading.flaw != FLAW_NONE) {
        count->status = reading.flaw >= FLAW_CGROUP_DENIED ? COUNT_DENIED : COUNT_NOT_COUNTED;
        count->reason = flaw_reason(reading.flaw);
        return;
    }
    count->status = COUNT_COUNTED;
    count->value = count->raw = reading.raw;
    count->enabled_ns = MAX(reading.enabled_ns, reading.running_ns);
    count->running_ns = reading.running_ns;

    /* Enabled time passes only on a CPU, so a span in which it slept has a true count of 0. */
    if (reading.running_ns >= reading.enabled_ns)
        return;
    if (reading.running_ns == 0) {
        count->status = COUNT_NOT_COUNTED;
        count->reason = "its group never got the hardware counters. Run for longer, or count "
                        "fewer events";
    } else if (scale) {
        count->status = COUNT_SCALED;
        count->value = reading_scale(reading.raw, reading.enabled_ns, reading.running_ns);
    } else {
        count->reason = "multiplexed and not scaled: it covers only part of the time. -s scales it";
    }
}

void count_divide(struct count *count, uint64_t n)
{
    count->value = reading_scale(count->value, 1, n);
    count->raw = reading_scale(count->raw, 1, n);
    count->enabled_ns = reading_scale(count->enabled_ns, 1, n);
    count->running_ns = reading_scale(count->running_ns, 1, n);
}

const char *count_status_name(enum count_status status)
{
    static const char *const names[] = {"counted", "scaled", "not-counted", "unsupported",
                                        "denied"};

    return names[status];
}
