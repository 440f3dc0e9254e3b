#include "machine/cgroup.h"

#include <dirent.h>
#include <linux/magic.h>
#include <math.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"

static struct strings lines_of(struct arena *arena, const char *text)
{
    return text && *text ? strings_split(arena, text, '\n') : (struct strings){0};
}

/* `lines` are those of /proc/PID/cgroup. */
static const char *path_in(struct arena *arena, struct strings lines, const char *controller)
{
    for (size_t i = 0; i < lines.count; i++) {
        const struct strings fields = strings_split(arena, lines.at[i], ':');

        if (fields.count >= 3 && strings_have(strings_split(arena, fields.at[1], ','), controller))
            return strings_join(arena, (struct strings){fields.at + 2, fields.count - 2}, ":");
    }
    return NULL;
}

const char *cgroup_of(struct arena *arena, pid_t pid, const char *controller)
{
    return path_in(arena, lines_of(arena, file_text(arena, "/proc/%d/cgroup", pid)), controller);
}

const char *cgroup_home(struct arena *arena, pid_t pid)
{
    static const char *const hierarchies[] = {"cpu", CGROUP_V2, "name=systemd"};
    const struct strings lines = lines_of(arena, file_text(arena, "/proc/%d/cgroup", pid));
    const char *home = NULL;

    for (size_t i = 0; i < COUNT_OF(hierarchies); i++) {
        const char *path = path_in(arena, lines, hierarchies[i]);

        if (path && (!home || cgroup_path_holds(home, path)))
            home = path;
    }
    return home;
}

/* The kernel writes blanks and backslashes in the paths of mounts as \040 and \134. */
static const char *unescaped(struct arena *arena, const char *text)
{
    char *const plain = arena_strdup(arena, text);
    char *end = plain;

    while (*text) {
        const bool is_code = *text == '\\' && strspn(text + 1, "01234567") >= 3;

        *end++ = (char)(is_code ? strtol(arena_strndup(arena, text + 1, 3), NULL, 8) : *text);
        text += is_code ? 4 : 1;
    }
    *end = '\0';
    return plain;
}

/* In a container, a mount may show only a part of the hierarchy: that below `root`. */
struct mount {
    const char *root, *folder;
};

struct mounts {
    struct mount *at;
    size_t count;
};

/* A mount of v1 has its controllers among the options, with which its line ends. */
static bool is_mount_of(struct arena *arena, const char *line, const char *controller)
{
    if (same(controller, CGROUP_V2))
        return strstr(line, " - cgroup2 ");
    return strstr(line, " - cgroup ") &&
           strings_have(strings_split(arena, strrchr(line, ' ') + 1, ','), controller);
}

static struct mounts mounts_of(struct arena *arena, const char *controller)
{
    const struct strings lines = lines_of(arena, file_text(arena, "/proc/self/mountinfo"));
    struct mounts mounts = {0};

    for (size_t i = 0; i < lines.count; i++) {
        if (!is_mount_of(arena, lines.at[i], controller))
            continue;

        const struct strings fields = strings_split(arena, lines.at[i], ' ');
        APPEND(arena, mounts.at, mounts.count,
               {unescaped(arena, fields.at[3]), unescaped(arena, fields.at[4])});
    }
    return mounts;
}

/* "/b" for "/a/b" within "/a", and "" for "/a" itself. NULL if it lies outside. */
static const char *part_below(const char *path, const char *top)
{
    const char *rest = same(path, top) ? "" : same(top, "/") ? path : after_prefix(path, top);

    return rest && (!*rest || *rest == '/') && !after_prefix(rest, "/..") ? rest : NULL;
}

bool cgroup_path_holds(const char *outer, const char *inner)
{
    return part_below(inner, outer);
}

const char *cgroup_folder_in(struct arena *arena, const char *controller, const char *path)
{
    const struct mounts mounts = mounts_of(arena, controller);

    for (size_t i = 0; i < mounts.count; i++) {
        const char *rest = part_below(path, mounts.at[i].root);
        const char *folder = rest ? arena_concat(arena, mounts.at[i].folder, rest) : NULL;

        if (folder && access(path_join(arena, folder, "cgroup.procs"), F_OK) == 0)
            return folder;
    }
    return NULL;
}

const char *cgroup_folder(struct arena *arena, const char *path)
{
    return cgroup_folder_in(arena, CGROUP_V2, path);
}

const char *cgroup_folder_of(struct arena *arena, pid_t pid)
{
    const char *path = cgroup_of(arena, pid, CGROUP_V2);

    return path ? cgroup_folder(arena, path) : NULL;
}

const char *cgroup_top(struct arena *arena)
{
    const struct mounts mounts = mounts_of(arena, CGROUP_V2);

    return mounts.count ? mounts.at->folder : NULL;
}

bool cgroup_is_root(const char *folder)
{
    SCOPED_ARENA(scratch);
    struct statfs system;

    return statfs(folder, &system) == 0 && system.f_type == CGROUP2_SUPER_MAGIC &&
           access(path_join(&scratch, folder, "cgroup.type"), F_OK) != 0;
}

bool cgroup_holds(const char *folder, pid_t pid)
{
    SCOPED_ARENA(scratch);
    const char *own = cgroup_folder_of(&scratch, pid);
    const char *resolved = path_resolved(&scratch, folder);

    return own && resolved && part_below(own, resolved);
}

static void add_subgroups(struct arena *arena, const char *folder, struct strings *all)
{
    DIR *listing = opendir(folder);

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_type == DT_DIR && !same(entry->d_name, ".") && !same(entry->d_name, ".."))
            strings_add(arena, all, arena_printf(arena, "%s/%s", folder, entry->d_name));
    closedir(listing);
}

struct strings cgroup_descendants(struct arena *arena, const char *folder)
{
    struct strings all = {0};

    add_subgroups(arena, folder, &all);
    for (size_t i = 0; i < all.count; i++)
        add_subgroups(arena, all.at[i], &all);
    return all;
}

struct pids cgroup_processes(struct arena *arena, const char *folder)
{
    SCOPED_ARENA(scratch);
    struct strings folders = cgroup_descendants(&scratch, folder);
    struct pids all = {0};

    strings_add(&scratch, &folders, folder);
    for (size_t f = 0; f < folders.count; f++) {
        const struct strings lines =
            lines_of(&scratch, file_text(&scratch, "%s/cgroup.procs", folders.at[f]));

        for (size_t i = 0; i < lines.count; i++) {
            const pid_t pid = (pid_t)strtol(lines.at[i], NULL, 10);

            if (pid > 0)
                APPEND(arena, all.at, all.count, pid);
        }
    }
    return all;
}

static double number_after(const char *text, const char *label)
{
    const char *found = text ? strstr(text, label) : NULL;

    return found ? strtod(found + strlen(label), NULL) : NAN;
}

/* A device that is built on others, as by LVM or RAID, passes its bytes on to them. */
static double bytes_of_disks(const char *io_stat, const char *label)
{
    SCOPED_ARENA(scratch);
    const struct strings lines = lines_of(&scratch, io_stat);
    double sum = io_stat ? 0 : NAN;

    for (size_t i = 0; i < lines.count; i++) {
        const char *device = arena_strndup(&scratch, lines.at[i], strcspn(lines.at[i], " "));

        if (!file_list(&scratch, "/sys/dev/block/%s/slaves", device).count)
            sum += fmax(number_after(lines.at[i], label), 0);
    }
    return sum;
}

/* The first line of the file is for the time in which some of its tasks were stalled. */
static double pressure_ns(struct arena *arena, const char *folder, const char *resource)
{
    return 1e3 * number_after(file_text(arena, "%s/%s.pressure", folder, resource), "total=");
}

bool cgroup_read(const char *folder, struct cgroup_figures *figures)
{
    SCOPED_ARENA(scratch);
    const char *events = file_text(&scratch, "%s/cgroup.events", folder);
    const char *io = file_text(&scratch, "%s/io.stat", folder);
    /* Since Linux 6.6, it also has the time for which the quota of an ancestor held it back. */
    const char *local = file_text(&scratch, "%s/cpu.stat.local", folder);
    struct cgroup_figures now = {
        .at =
            {
                [CGROUP_READ_BYTES] = bytes_of_disks(io, "rbytes="),
                [CGROUP_WRITE_BYTES] = bytes_of_disks(io, "wbytes="),
                [CGROUP_CPU_PRESSURE] = pressure_ns(&scratch, folder, "cpu"),
                [CGROUP_IO_PRESSURE] = pressure_ns(&scratch, folder, "io"),
                [CGROUP_MEMORY_PRESSURE] = pressure_ns(&scratch, folder, "memory"),
                [CGROUP_OOM_KILLS] =
                    number_after(file_text(&scratch, "%s/memory.events", folder), "oom_kill "),
            },
        .is_populated = number_after(events, "populated ") > 0,
    };
    /* Last, since it shows that the cgroup was still there for all the others. */
    const char *cpu = file_text(&scratch, "%s/cpu.stat", folder);

    if (!cpu)
        return false;
    now.at[CGROUP_THROTTLED] =
        1e3 * fmax(number_after(cpu, "throttled_usec "), number_after(local, "throttled_usec "));
    now.at[CGROUP_USER_TIME] = 1e3 * number_after(cpu, "user_usec ");
    now.at[CGROUP_SYSTEM_TIME] = 1e3 * number_after(cpu, "system_usec ");
    now.at[CGROUP_CPU_TIME] = 1e3 * number_after(cpu, "usage_usec ");
    *figures = now;
    return true;
}
