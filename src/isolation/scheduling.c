#include "isolation/scheduling.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "machine/cgroup.h"

enum {
    IOPRIO_WHO_PROCESS = 1,
    IOPRIO_CLASS_SHIFT = 13
};

static bool set_nice(int32_t nice)
{
    return setpriority(PRIO_PROCESS, 0, nice) == 0 && getpriority(PRIO_PROCESS, 0) == nice;
}

static bool set_class(struct scheduling wanted)
{
    static const int policies[] = {0, SCHED_OTHER, SCHED_BATCH, SCHED_IDLE, SCHED_FIFO, SCHED_RR};
    struct sched_param param = {(int)wanted.priority};

    return sched_setscheduler(0, policies[wanted.sched], &param) == 0 &&
           sched_getscheduler(0) == policies[wanted.sched] && sched_getparam(0, &param) == 0 &&
           param.sched_priority == (int)wanted.priority;
}

static bool set_io(struct scheduling wanted)
{
    const long value = (long)wanted.io << IOPRIO_CLASS_SHIFT | wanted.io_level;

    return syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, value) == 0 &&
           syscall(SYS_ioprio_get, IOPRIO_WHO_PROCESS, 0) == value;
}

bool scheduling_apply(struct scheduling wanted)
{
    errno = EINVAL; /* if a call succeeds, and sets something else */
    return (!wanted.io || set_io(wanted)) && (!wanted.has_nice || set_nice(wanted.nice)) &&
           (!wanted.sched || set_class(wanted));
}

void scheduling_describe(struct arena *arena, struct scheduling s, struct params *keys)
{
    if (s.has_nice)
        params_add(arena, keys, "nice", arena_printf(arena, "%d", s.nice));
    if (s.sched)
        params_add(arena, keys, "sched",
                   s.priority ? arena_printf(arena, "%s:%u", sched_class_name(s.sched), s.priority)
                              : sched_class_name(s.sched));
    if (s.io)
        params_add(arena, keys, "ionice",
                   s.io == IO_IDLE ? "idle" : arena_printf(arena, "best-effort:%u", s.io_level));
}

bool scheduling_refused(struct scheduling wanted, int cause, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct params keys = {0};

    scheduling_describe(&scratch, wanted, &keys);
    return FAIL(err, STATUS_FAILED, "cannot give it %s: %s. %s", params_format(&scratch, keys),
                strerror(cause),
                cause != EPERM && cause != EACCES ? errno_remedy(cause, "Leave that out")
                : wanted.priority
                    ? "It needs privilege: run as root, or raise ulimit -r above that priority"
                    : "It needs privilege: run as root, or raise ulimit -e; or lower the others in "
                      "its place");
}

const char *scheduling_group_around(struct arena *arena, const char *folder)
{
    for (; folder && access(path_join(arena, folder, "cgroup.type"), F_OK) == 0;
         folder = path_dirname(arena, folder))
        if (access(path_join(arena, folder, "cpu.weight"), F_OK) == 0)
            return folder;
    return NULL;
}

/* Autogroups, one for each session, count only in the root of the cpu controller. */
const char *scheduling_group(struct arena *arena, pid_t pid)
{
    const char *in_v1 = cgroup_of(arena, pid, "cpu");
    const char *cgroup = !in_v1 ? scheduling_group_around(arena, cgroup_folder_of(arena, pid))
                         : same(in_v1, "/") ? NULL
                                            : in_v1;
    const char *autogroup = file_text(arena, "/proc/%d/autogroup", pid);

    if (cgroup)
        return cgroup;
    if (!autogroup || !file_number("/proc/sys/kernel/sched_autogroup_enabled", 0))
        return "/";
    return arena_strndup(arena, autogroup, strcspn(autogroup, " "));
}
