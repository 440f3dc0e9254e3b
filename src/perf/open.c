#include "perf/open.h"

#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine/host.h"
#include "perf/abi.h"
#include "perf/pmu.h"

int perf_open(const struct perf_event_attr *attr, struct perf_target target, int leader)
{
    struct perf_event_attr sized = *attr;

    sized.size = sizeof sized;
    return (int)syscall(SYS_perf_event_open, &sized, target.tid, target.cpu, leader,
                        PERF_FLAG_FD_CLOEXEC | (target.is_cgroup ? PERF_FLAG_PID_CGROUP : 0));
}

static bool is_denial(int cause)
{
    return cause == EACCES || cause == EPERM;
}

bool perf_out_of_resources(int cause)
{
    return cause == EMFILE || cause == ENFILE || cause == ENOMEM;
}

static bool is_core_type(uint32_t type)
{
    return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW;
}

bool perf_is_core_event(const struct event *event)
{
    return event->pmu ? event->pmu->core : is_core_type(event->attr.type);
}

static bool give_way(const struct event *event, struct perf_event_attr *attr, int cause)
{
    if (is_denial(cause) && !event->modes_given && !attr->exclude_kernel) {
        attr->exclude_kernel = attr->exclude_hv = 1;
        attr->exclude_callchain_kernel = (attr->sample_type & PERF_SAMPLE_CALLCHAIN) != 0;
        return true;
    }
    if (cause != EINVAL && cause != EOPNOTSUPP)
        return false;
    if (attr->precise_ip && !attr->sample_period) { /* it has no bearing on a count */
        attr->precise_ip = 0;
        return true;
    }
    if (attr->exclude_guest && !event->guest_given) { /* msr, IBS and others refuse any */
        attr->exclude_guest = 0;
        return true;
    }
    return false;
}

int perf_open_leniently(const struct event *event, struct perf_event_attr *attr,
                        struct perf_target target, int leader)
{

    const bool is_foreign = attr->type >= PERF_TYPE_MAX && !perf_is_core_event(event);
    int denial = 0;

    for (;;) {
        struct perf_event_attr trial = *attr;

        trial.disabled = 1;

        const int fd = perf_open(&trial, target, leader);
        if (fd >= 0)
            return fd;
        if (is_denial(errno))
            denial = errno;
        if (!give_way(event, attr, errno))
            break;
    }
    /*
     * A PMU that cannot leave out the kernel is closed to a user who must. That may be one from
     * sysfs, or IBS, which takes AMD's precise events. For the others, the fault is in the event.
     */
    if (denial && (errno == EINVAL || errno == EOPNOTSUPP) &&
        (is_foreign || (attr->precise_ip && errno == EINVAL))) {
        attr->exclude_kernel = 0;
        errno = denial;
    }
    return -1;
}

static bool privileged(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};

    return syscall(SYS_capget, &header, sets) == 0 &&
           (sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN) ||
            sets[CAP_TO_INDEX(CAPABILITY_PERFMON)].effective & CAP_TO_MASK(CAPABILITY_PERFMON));
}

static const char *explain_denial(struct arena *arena, const struct perf_event_attr *attr,
                                  struct perf_target target, int cause)
{
    const int32_t level = host_paranoid();
    const int32_t needed = target.tid < 0 ? 0 : attr->exclude_kernel ? 2 : 1;
    const char *what = needed == 0 ? "machine-wide" : needed == 1 ? "in the kernel" : "at all";

    /* The paranoid level answers EACCES; seccomp filters answer EPERM. */
    if (level > needed && (cause == EACCES || (level > 2 && !privileged())))
        return arena_printf(arena,
                            "perf_event_paranoid is %d, so this user may not count %s. Allow it "
                            "with 'sudo sysctl kernel.perf_event_paranoid=%d'",
                            level, what, needed);
    if (cause == EACCES && target.tid > 0)
        return arena_printf(
            arena, "this user may not watch that process (%d). Run as its owner, or as root",
            target.tid);
    if (attr->type == PERF_TYPE_TRACEPOINT && privileged())
        return "the kernel does not let this tracepoint be counted. Choose another";
    return "a container or security policy forbids perf_event_open. Grant CAP_PERFMON (docker run "
           "--cap-add PERFMON), or allow the call in the seccomp profile";
}

static bool has_core_pmu(struct perf_target target)
{
    const struct perf_event_attr cycles = {.disabled = 1, .exclude_kernel = 1};
    const int fd = perf_open(&cycles, target, -1);

    return fd >= 0 ? close(fd) == 0 : errno != ENOENT && errno != ENODEV;
}

static const char *explain_lack(struct arena *arena, const struct perf_event_attr *attr,
                                struct perf_target target, int cause)
{
    struct rlimit files = {0};

    switch (cause) {
    case EMFILE:
        getrlimit(RLIMIT_NOFILE, &files);
        return arena_printf(arena,
                            "the limit of %llu open files is reached. Raise it (ulimit -Hn), or "
                            "use fewer events or workloads",
                            (unsigned long long)files.rlim_cur);
    case ENFILE:
    case ENOMEM:
        return arena_printf(arena, "%s. Use fewer events or workloads", strerror(cause));
    case ENOSYS:
        return "this kernel or sandbox has no perf_event_open. Use one with CONFIG_PERF_EVENTS";
    case ENOSPC:
        return "the CPU has no debug register left for it. Use fewer breakpoints";
    case EBUSY:
        return "another program has the PMU to itself. Stop that program";
    default:
        break;
    }
    if (is_core_type(attr->type) && !has_core_pmu(target))
        return "this machine has no hardware PMU (a VM?). 'perfgroup list' shows what it can count";
    if (attr->type == PERF_TYPE_BREAKPOINT)
        return "the CPU cannot watch this address, length and access. Align the address; x86 has "
               "no read-only breakpoints, and one in the kernel needs root";
    if (cause == ENOENT && attr->type != PERF_TYPE_RAW && is_core_type(attr->type) &&
        attr->config >> PMU_TYPE_SHIFT)
        return "this kind of core does not have the event; or the kernel cannot choose a kind for "
               "generic events, as on Arm before Linux 6.6. 'perfgroup list pmu' shows each kind's "
               "own";
    if (cause == ENOENT)
        return "this CPU does not have the event. 'perfgroup list' shows what it can count";
    return arena_printf(arena,
                        "the kernel refuses the event or its modifiers (%s). 'perfgroup list' "
                        "shows what it can count",
                        strerror(cause));
}

struct refusal perf_explain(struct arena *arena, const struct perf_event_attr *attr,
                            struct perf_target target, int cause)
{
    if (is_denial(cause))
        return (struct refusal){COUNT_DENIED, explain_denial(arena, attr, target, cause)};
    return (struct refusal){COUNT_UNSUPPORTED, explain_lack(arena, attr, target, cause)};
}
