#include "perf/tracepoint.h"

#include <fnmatch.h>
#include <linux/mount.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

/*
 * Where tracefs is not mounted, perf mounts it. This mount is attached nowhere, and ends with us.
 */
static const char *mount_privately(void)
{
    static char path[sizeof "/proc/self/fd/2147483647/events"];
    SCOPED_FD context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);

    if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
        return NULL;

    const int mount = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
    snprintf(path, sizeof path, "/proc/self/fd/%d/events", mount);
    return mount >= 0 ? path : NULL;
}

static const char *root(void)
{
    static const char *const usual[] = {"/sys/kernel/tracing/events",
                                        "/sys/kernel/debug/tracing/events"};
    static const char *found;

    for (size_t i = 0; i < COUNT_OF(usual) && !found; i++)
        if (access(usual[i], R_OK | X_OK) == 0)
            found = usual[i];
    if (!found)
        found = mount_privately();
    return found;
}

bool tracepoints_visible(void)
{
    return root() != NULL;
}

void tracepoints_find(struct arena *arena, const char *pattern, struct events *events)
{
    SCOPED_ARENA(scratch);
    const struct strings halves = strings_split(&scratch, pattern, ':');

    if (halves.count != 2 || !root())
        return;

    const struct strings subsystems = file_list(&scratch, "%s", root());
    for (size_t s = 0; s < subsystems.count; s++) {
        if (fnmatch(halves.at[0], subsystems.at[s], 0) != 0)
            continue;

        const char *dir = path_join(&scratch, root(), subsystems.at[s]);
        const struct strings names = file_list(&scratch, "%s", dir);
        for (size_t n = 0; n < names.count; n++) {
            if (fnmatch(halves.at[1], names.at[n], 0) != 0)
                continue;

            const int64_t id =
                file_number(arena_printf(&scratch, "%s/%s/id", dir, names.at[n]), -1);
            if (id >= 0)
                APPEND(arena, events->at, events->count,
                       event_make(arena_printf(arena, "%s:%s", subsystems.at[s], names.at[n]),
                                  PERF_TYPE_TRACEPOINT, (uint64_t)id));
        }
    }
}

const char *tracepoint_describe(struct arena *arena, const char *name)
{
    return root() ? file_text(arena, "%s/%s/format", root(), name) : NULL;
}

void tracepoints_list(struct arena *arena, struct listing *listing)
{
    struct events events = {0};

    tracepoints_find(arena, "*:*", &events);
    for (size_t i = 0; i < events.count; i++)
        APPEND(arena, listing->at, listing->count,
               {events.at[i].name, NULL, "tracepoint", "times that the kernel passed it"});
}
