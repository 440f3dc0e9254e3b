#include "isolation/cgroup.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "machine/cgroup.h"

#define PERIOD_US 100000

static struct strings words_of(struct arena *arena, const char *folder, const char *file,
                               char separator)
{
    const char *text = file_text(arena, "%s/%s", folder, file);

    return text && *text ? strings_split(arena, text, separator) : (struct strings){0};
}

/* The first that the file does not list, or NULL. */
static const char *lacking(struct arena *arena, const char *folder, const char *file,
                           struct strings controllers)
{
    for (size_t i = 0; i < controllers.count; i++)
        if (!strings_have(words_of(arena, folder, file, ' '), controllers.at[i]))
            return controllers.at[i];
    return NULL;
}

static bool can_have_groups(struct arena *arena, const char *folder, struct strings controllers)
{
    return !lacking(arena, folder, "cgroup.subtree_control", controllers) &&
           access(folder, W_OK) == 0;
}

/* A group beside it would escape them. A line of io.max is there only if it has a limit. */
static bool has_limits(struct arena *arena, const char *folder)
{
    static const char *const files[] = {"cpu.max",         "memory.max",  "memory.high",
                                        "memory.swap.max", "cpuset.cpus", "cpuset.mems",
                                        "io.max",          "pids.max"};
    const struct strings weight = words_of(arena, folder, "cpu.weight", ' ');

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct strings words = words_of(arena, folder, files[i], ' ');

        if (words.count && !same(words.at[0], "max"))
            return true;
    }
    return weight.count && !same(weight.at[0], "100");
}

/* What lies beside a unit is systemd's to arrange, and is not stopped or limited with the unit. */
static bool is_unit(const char *folder)
{
    return has_suffix(folder, ".service") || has_suffix(folder, ".scope");
}

/* What the user's own systemd does not have, it cannot delegate. */
static const char *remedy(struct arena *arena, struct strings controllers)
{
    const char *manager =
        cgroup_folder(arena, arena_printf(arena, "/user.slice/user-%u.slice/user@%u.service",
                                          geteuid(), geteuid()));
    const char *absent =
        manager ? lacking(arena, manager, "cgroup.controllers", controllers) : NULL;

    if (geteuid() == 0)
        return "For a cgroup of its own by delegation, start perfgroup with: systemd-run --scope "
               "-p Delegate=yes perfgroup ...";
    if (absent)
        return arena_printf(
            arena,
            "systemd gives this user no %s controller. Run as root; or have root "
            "add 'Delegate=cpu io memory pids' under [Service] with 'systemctl edit "
            "user@.service', and log in again",
            absent);
    return "For a cgroup of its own by delegation, start perfgroup with: systemd-run --user "
           "--scope -p Delegate=yes perfgroup ...";
}

static void kill_members(const char *folder)
{
    SCOPED_ARENA(scratch);
    const struct strings pids = words_of(&scratch, folder, "cgroup.procs", '\n');

    for (size_t i = 0; i < pids.count; i++) {
        const pid_t pid = (pid_t)strtol(pids.at[i], NULL, 10);

        if (pid > 0 && pid != getpid())
            kill(pid, SIGKILL);
    }

    /* A workload may have made groups within its own. */
    const struct strings names = file_list(&scratch, "%s", folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *child = path_join(&scratch, folder, names.at[i]);

        if (rmdir(child) != 0 && errno == EBUSY)
            kill_members(child);
    }
}

static bool refuse(const char *what, const char *path, struct error *err)
{
    SCOPED_ARENA(scratch);
    const int cause = errno;

    return FAIL(err, STATUS_FAILED, "cannot %s '%s': %s. %s", what, path, strerror(cause),
                errno_remedy(cause, remedy(&scratch, (struct strings){0})));
}

/* Whether it has only perfgroup, and the services that this keeps. */
static bool is_ours_alone(const char *folder)
{
    SCOPED_ARENA(scratch);
    const struct strings pids = words_of(&scratch, folder, "cgroup.procs", '\n');

    for (size_t i = 0; i < pids.count; i++) {
        const pid_t pid = (pid_t)strtol(pids.at[i], NULL, 10);

        if (pid != getpid() && !process_descends_from(pid, (struct pids){(pid_t[]){getpid()}, 1}))
            return false;
    }
    return access(folder, W_OK) == 0;
}

static void move_all(const char *from, const char *to)
{
    SCOPED_ARENA(scratch);
    const struct strings pids = words_of(&scratch, from, "cgroup.procs", '\n');

    for (size_t i = 0; i < pids.count; i++)
        group_write(to, "cgroup.procs", "%s", pids.at[i]);
}

/* A cgroup whose children have controllers may hold no process itself. */
static bool step_down(struct arena *arena, struct strings controllers, struct cgroup_parent *parent,
                      struct error *err)
{
    const struct strings before = words_of(arena, parent->path, "cgroup.subtree_control", ' ');
    IGNORED SCOPED_FD lock = group_lock_parent(parent->path, kill_members);

    if (!parent->own.path && !(group_make(arena, parent->path, &parent->own) &&
                               group_write(parent->own.path, "cgroup.procs", "0")))
        return refuse("make a cgroup in", parent->path, err);
    move_all(parent->path, parent->own.path);
    for (size_t i = 0; i < controllers.count; i++) {
        if (strings_have(before, controllers.at[i]))
            continue;
        if (!group_write(parent->path, "cgroup.subtree_control", "+%s", controllers.at[i]))
            return refuse("turn on a controller in", parent->path, err);
        strings_include(arena, &parent->enabled, controllers.at[i]);
    }
    return true;
}

static bool refuse_host(const char *controller, const char *fact, struct error *err)
{
    return FAIL(err, STATUS_FAILED,
                "its limits need the %s controller of cgroup v2, and this host has %s. Boot with "
                "systemd.unified_cgroup_hierarchy=1, or use 'nice' or 'sched'",
                controller, fact);
}

static bool check_controllers(const char *own, struct strings controllers, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *absent = lacking(&scratch, own, "cgroup.controllers", controllers);

    if (absent && cgroup_of(&scratch, getpid(), same(absent, "io") ? "blkio" : absent))
        return refuse_host(absent, "that in cgroup v1", err);
    return !absent || FAIL(err, STATUS_FAILED, "the cgroup '%s' is not given the %s controller. %s",
                           own, absent, remedy(&scratch, controllers));
}

bool cgroup_parent_open(struct arena *arena, struct strings controllers,
                        struct cgroup_parent *parent, struct error *err)
{
    SCOPED_ARENA(scratch);

    if (parent->path && can_have_groups(&scratch, parent->path, controllers))
        return true;

    const char *own = parent->own.path ? parent->path : cgroup_folder_of(arena, getpid());
    if (!own)
        return refuse_host(controllers.at[0], "no cgroup v2 mounted", err);
    if (!check_controllers(own, controllers, err))
        return false;

    const bool is_root = cgroup_is_root(own);
    const char *above = path_dirname(arena, own);
    parent->path = own;
    if (can_have_groups(&scratch, own, controllers))
        return true;
    if (!is_root && is_ours_alone(own))
        return step_down(arena, controllers, parent, err);
    if (!is_root && !is_unit(own) && !has_limits(&scratch, own) &&
        can_have_groups(&scratch, above, controllers)) {
        parent->path = above;
        return true;
    }
    if (is_root && access(own, W_OK) == 0)
        return FAIL(err, STATUS_FAILED,
                    "the root cgroup gives its children no %s controller, and perfgroup does not "
                    "change it. Run: echo +%s > %s/cgroup.subtree_control",
                    lacking(&scratch, own, "cgroup.subtree_control", controllers),
                    strings_join(&scratch, controllers, " +"), own);
    return FAIL(err, STATUS_FAILED, "the cgroup '%s' is not perfgroup's alone. %s", own,
                remedy(&scratch, controllers));
}

void cgroup_parent_close(struct cgroup_parent *parent)
{
    while (parent->enabled.count)
        group_write(parent->path, "cgroup.subtree_control", "-%s",
                    parent->enabled.at[--parent->enabled.count]);
    /* perfgroup, and whatever its hooks have left running. */
    if (parent->own.path)
        move_all(parent->own.path, parent->path);
    cgroup_remove(&parent->own);
    *parent = (struct cgroup_parent){0};
}

/* Each of these sets one limit, and adds to `applied` what the kernel has made of it. */
struct limiter {
    struct arena *arena;
    const char *folder;
    struct params *applied;
};

static bool limit_number(struct limiter l, const char *key, const char *file, uint64_t value)
{
    if (!value)
        return true;

    const char *set = group_write(l.folder, file, "%ju", (uintmax_t)value)
                          ? file_text(l.arena, "%s/%s", l.folder, file)
                          : NULL;
    if (set)
        params_add(l.arena, l.applied, key, set);
    return set != NULL;
}

static bool limit_cpu_time(struct limiter l, double cpus)
{
    if (cpus <= 0)
        return true;
    if (!group_write(l.folder, "cpu.max", "%.0f %d", cpus * PERIOD_US, PERIOD_US))
        return false;

    const struct strings quota = words_of(l.arena, l.folder, "cpu.max", ' ');
    if (quota.count == 2)
        params_add(l.arena, l.applied, "cpu_max",
                   arena_printf(l.arena, "%g%%",
                                100 * strtod(quota.at[0], NULL) / strtod(quota.at[1], NULL)));
    return quota.count == 2;
}

/* The paths of a multipath disk are hidden, and have no number. */
static bool limit_disks(struct limiter l, uint64_t rate)
{
    if (!rate)
        return true;

    const struct strings disks = file_list(l.arena, "/sys/block");
    for (size_t i = 0; i < disks.count; i++) {
        const char *device = file_text(l.arena, "/sys/block/%s/dev", disks.at[i]);

        if (device &&
            !group_write(l.folder, "io.max", "%s rbps=%ju wbps=%ju", device, (uintmax_t)rate,
                         (uintmax_t)rate) &&
            errno != ENODEV)
            return false;
    }

    const char *lines = file_text(l.arena, "%s/io.max", l.folder);
    const char *set = lines ? strstr(lines, "wbps=") : NULL;
    errno = ENODEV;
    if (set)
        params_add(l.arena, l.applied, "io_max",
                   arena_printf(l.arena, "%gMB/s", strtod(set + strlen("wbps="), NULL) / 1e6));
    return set != NULL;
}

void cgroup_add_controllers(struct arena *arena, struct limits limits, struct strings *controllers)
{
    if (limits_bind_cpu(limits))
        strings_include(arena, controllers, "cpu");
    if (limits.io_max)
        strings_include(arena, controllers, "io");
    /* It is the memory controller that knows whose pages the kernel writes back. */
    if (limits_bind_memory(limits) || limits.io_max)
        strings_include(arena, controllers, "memory");
}

bool cgroup_make(struct arena *arena, const struct cgroup_parent *parent, struct limits limits,
                 struct group *group, struct params *applied, struct error *err)
{
    IGNORED SCOPED_FD lock = group_lock_parent(parent->path, kill_members);

    if (!group_make(arena, parent->path, group))
        return refuse("make a cgroup in", parent->path, err);

    const struct limiter l = {arena, group->path, applied};
    if (!limit_number(l, "cpu_weight", "cpu.weight", limits.cpu_weight) ||
        !limit_cpu_time(l, limits.cpu_max) ||
        !limit_number(l, "memory_max", "memory.max", limits.memory_max) ||
        !limit_number(l, "memory_high", "memory.high", limits.memory_high))
        return refuse("set the limits of", group->path, err);
    return limit_disks(l, limits.io_max) ||
           FAIL(err, STATUS_FAILED, "cannot limit the disks for '%s': %s. Leave out 'io_max'",
                group->path, strerror(errno));
}

bool cgroup_join(const struct group *group, pid_t pid, struct error *err)
{
    return group_write(group->path, "cgroup.procs", "%d", pid) ||
           refuse("move it into", group->path, err);
}

bool cgroup_remove(struct group *group)
{
    return group_remove(group, kill_members);
}
