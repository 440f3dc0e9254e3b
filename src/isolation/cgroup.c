#include "isolation/cgroup.h"

#include <errno.h>
#include <math.h>
#include <mntent.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

#define PERIOD_US 100000
#define DELEGATE                                                                                \
    "start perfgroup with: systemd-run --user --scope -p Delegate=yes perfgroup ... (as root, " \
    "without --user)"

static struct strings words_of(struct arena *arena, const char *folder, const char *file,
                               char separator)
{
    const char *text = file_text(arena, "%s/%s", folder, file);

    return text && *text ? strings_split(arena, text, separator) : (struct strings){0};
}

const char *cgroup_of(struct arena *arena, pid_t pid, const char *controller)
{
    const struct strings lines =
        words_of(arena, arena_printf(arena, "/proc/%d", pid), "cgroup", '\n');

    for (size_t i = 0; i < lines.count; i++) {
        const struct strings fields = strings_split(arena, lines.at[i], ':');

        if (fields.count >= 3 && strings_have(strings_split(arena, fields.at[1], ','), controller))
            return strings_join(arena, (struct strings){fields.at + 2, fields.count - 2}, ":");
    }
    return NULL;
}

static const char *own_folder(struct arena *arena)
{
    const char *path = cgroup_of(arena, getpid(), "");
    FILE *mounts = path ? setmntent("/proc/self/mounts", "re") : NULL;
    const char *folder = NULL;

    if (!mounts)
        return NULL;
    for (const struct mntent *m; !folder && (m = getmntent(mounts));)
        if (same(m->mnt_type, "cgroup2"))
            folder = arena_concat(arena, m->mnt_dir, same(path, "/") ? "" : path);
    endmntent(mounts);
    return folder;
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

/* A group beside it would escape them. */
static bool has_limits(struct arena *arena, const char *folder)
{
    static const char *const files[] = {"cpu.max",     "memory.max",  "memory.high",
                                        "cpuset.cpus", "cpuset.mems", "io.max"};

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct strings words = words_of(arena, folder, files[i], ' ');

        if (words.count && !same(words.at[0], "max"))
            return true;
    }
    return false;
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
    return FAIL(err, STATUS_FAILED, "cannot %s '%s': %s. %s", what, path, strerror(errno),
                errno_remedy(errno, "For a cgroup of its own by delegation, " DELEGATE));
}

/* A cgroup whose children have controllers may hold no process itself. */
static bool step_down(struct arena *arena, struct strings controllers, struct cgroup_parent *parent,
                      struct error *err)
{
    const struct strings before = words_of(arena, parent->path, "cgroup.subtree_control", ' ');
    IGNORED SCOPED_FD lock = group_lock_parent(parent->path, kill_members);

    if (!group_make(arena, parent->path, &parent->own) ||
        !group_write(parent->own.path, "cgroup.procs", "0"))
        return refuse("make a cgroup in", parent->path, err);
    for (size_t i = 0; i < controllers.count; i++) {
        if (strings_have(before, controllers.at[i]))
            continue;
        if (!group_write(parent->path, "cgroup.subtree_control", "+%s", controllers.at[i]))
            return refuse("turn on a controller in", parent->path, err);
        strings_add(arena, &parent->enabled, controllers.at[i]);
    }
    return true;
}

bool cgroup_parent_open(struct arena *arena, struct strings controllers,
                        struct cgroup_parent *parent, struct error *err)
{
    const char *own = own_folder(arena);
    const char *absent =
        own ? lacking(arena, own, "cgroup.controllers", controllers) : controllers.at[0];

    if (absent && (!own || cgroup_of(arena, getpid(), absent)))
        return FAIL(
            err, STATUS_FAILED,
            "its limits need the %s controller of cgroup v2, and this host has %s. Boot with "
            "systemd.unified_cgroup_hierarchy=1, or use 'nice' or 'sched'",
            absent,
            cgroup_of(arena, getpid(), absent) ? "that in cgroup v1" : "no cgroup v2 mounted");
    if (absent)
        return FAIL(err, STATUS_FAILED,
                    "the cgroup '%s' is not given the %s controller. For delegation, " DELEGATE,
                    own, absent);

    const bool is_root = access(path_join(arena, own, "cgroup.type"), F_OK) != 0;
    *parent = (struct cgroup_parent){.path = own};
    if (can_have_groups(arena, own, controllers))
        return true;
    if (!is_root && words_of(arena, own, "cgroup.procs", '\n').count == 1 && access(own, W_OK) == 0)
        return step_down(arena, controllers, parent, err);
    parent->path = path_dirname(arena, own);
    if (!is_root && !has_limits(arena, own) && can_have_groups(arena, parent->path, controllers))
        return true;
    if (is_root && access(own, W_OK) == 0)
        return FAIL(err, STATUS_FAILED,
                    "the root cgroup gives its children no %s controller, and perfgroup does not "
                    "change it. Run: echo +%s > %s/cgroup.subtree_control",
                    lacking(arena, own, "cgroup.subtree_control", controllers),
                    strings_join(arena, controllers, " +"), own);
    return FAIL(err, STATUS_FAILED,
                "the cgroup '%s' is not perfgroup's alone. For delegation, " DELEGATE, own);
}

bool cgroup_parent_close(struct cgroup_parent *parent)
{
    SCOPED_ARENA(scratch);

    while (parent->enabled.count)
        group_write(parent->path, "cgroup.subtree_control", "-%s",
                    parent->enabled.at[--parent->enabled.count]);

    /* perfgroup, and whatever its hooks have left running. */
    const struct strings pids = parent->own.path
                                    ? words_of(&scratch, parent->own.path, "cgroup.procs", '\n')
                                    : (struct strings){0};
    for (size_t i = 0; i < pids.count; i++)
        group_write(parent->path, "cgroup.procs", "%s", pids.at[i]);
    return cgroup_remove(&parent->own);
}

static bool read_back(struct arena *arena, const char *folder, struct limits limits,
                      struct params *applied)
{
    const struct strings weight = words_of(arena, folder, "cpu.weight", ' ');
    const struct strings quota = words_of(arena, folder, "cpu.max", ' ');
    const struct strings memory = words_of(arena, folder, "memory.max", ' ');

    if (limits.cpu_weight && weight.count)
        params_add(arena, applied, "cpu_weight", weight.at[0]);
    if (limits.cpu_max > 0 && quota.count == 2)
        params_add(arena, applied, "cpu_max",
                   arena_printf(arena, "%g%%",
                                100 * strtod(quota.at[0], NULL) / strtod(quota.at[1], NULL)));
    if (limits.memory_max && memory.count)
        params_add(arena, applied, "memory_max", memory.at[0]);
    return (!limits.cpu_weight || weight.count) && (limits.cpu_max <= 0 || quota.count == 2) &&
           (!limits.memory_max || memory.count);
}

bool cgroup_make(struct arena *arena, const struct cgroup_parent *parent, struct limits limits,
                 struct group *group, struct params *applied, struct error *err)
{
    IGNORED SCOPED_FD lock = group_lock_parent(parent->path, kill_members);

    if (!group_make(arena, parent->path, group))
        return refuse("make a cgroup in", parent->path, err);
    return ((!limits.cpu_weight ||
             group_write(group->path, "cpu.weight", "%ju", (uintmax_t)limits.cpu_weight)) &&
            (limits.cpu_max <= 0 || group_write(group->path, "cpu.max", "%.0f %d",
                                                limits.cpu_max * PERIOD_US, PERIOD_US)) &&
            (!limits.memory_max ||
             group_write(group->path, "memory.max", "%ju", (uintmax_t)limits.memory_max)) &&
            read_back(arena, group->path, limits, applied)) ||
           refuse("set the limits of", group->path, err);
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

double cgroup_statistic(const struct group *group, const char *file, const char *label)
{
    SCOPED_ARENA(scratch);
    const char *text = group->path ? file_text(&scratch, "%s/%s", group->path, file) : NULL;
    const char *found = text ? strstr(text, label) : NULL;

    return found ? strtod(found + strlen(label), NULL) : NAN;
}
