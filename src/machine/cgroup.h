/* Finding cgroups, and reading what their files say. Nothing here changes one. */
#pragma once

#include "base/text.h"
#include "machine/process.h"

/* Names the one hierarchy of cgroup v2, where a controller names its hierarchy in v1. */
#define CGROUP_V2 ""

/* The path of a process's cgroup in that hierarchy, like "/system.slice"; or NULL. */
const char *cgroup_of(struct arena *arena, pid_t pid, const char *controller);

/* The path that people know it by: that of the cpu controller, or a deeper one of systemd's. */
const char *cgroup_home(struct arena *arena, pid_t pid);

/* Whether one such path is the other, or lies above it. */
bool cgroup_path_holds(const char *outer, const char *inner);

/* Where such a path lies in the file system. NULL if no mount shows it. */
const char *cgroup_folder_in(struct arena *arena, const char *controller, const char *path);

/* The same for cgroup v2, as are all that follow. */
const char *cgroup_folder(struct arena *arena, const char *path);
const char *cgroup_folder_of(struct arena *arena, pid_t pid);

/* The highest folder of cgroup v2 that is mounted, or NULL. */
const char *cgroup_top(struct arena *arena);

/* Whether it is the whole machine's. The root of a cgroup namespace is not. */
bool cgroup_is_root(const char *folder);

/* Whether this process lies in the folder, or below it. */
bool cgroup_holds(const char *folder, pid_t pid);

/* Every folder below it, each level before the next. */
struct strings cgroup_descendants(struct arena *arena, const char *folder);

/* Those in it and below it, as far as this pid namespace has them. */
struct pids cgroup_processes(struct arena *arena, const char *folder);

/* Running counts of a cgroup with all that lies below it: in nanoseconds, bytes or events. */
enum cgroup_figure {
    CGROUP_READ_BYTES,
    CGROUP_WRITE_BYTES,
    CGROUP_THROTTLED,
    CGROUP_CPU_PRESSURE,
    CGROUP_IO_PRESSURE,
    CGROUP_MEMORY_PRESSURE,
    CGROUP_OOM_KILLS,
    CGROUP_USER_TIME,
    CGROUP_SYSTEM_TIME,
    CGROUP_CPU_TIME,
    CGROUP_FIGURES
};

struct cgroup_figures {
    double at[CGROUP_FIGURES]; /* NaN where its controller is off */
    bool is_populated;         /* it had processes, so those may have grown since */
};

/* False, with nothing changed, if the cgroup has gone. */
bool cgroup_read(const char *folder, struct cgroup_figures *figures);
