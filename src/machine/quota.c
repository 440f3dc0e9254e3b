#include "machine/quota.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "machine/cgroup.h"

/* The root of v1 has the file for a quota, but cannot be given one. It alone has a release agent.
 */
static bool may_have_quota(struct arena *arena, struct quota quota)
{
    if (!quota.folder)
        return false;
    if (quota.is_v1)
        return access(path_join(arena, quota.folder, "release_agent"), F_OK) != 0;
    return access(path_join(arena, quota.folder, "cpu.max"), F_OK) == 0;
}

struct quotas quotas_over(struct arena *arena, struct pids processes)
{
    const bool is_v1 = cgroup_of(arena, getpid(), "cpu") != NULL;
    const char *controller = is_v1 ? "cpu" : CGROUP_V2;
    struct strings paths = {0};
    struct quotas quotas = {0};

    for (size_t i = 0; i < processes.count; i++) {
        SCOPED_ARENA(scratch);

        for (const char *path = cgroup_of(&scratch, processes.at[i], controller);
             path && !strings_have(paths, path); path = path_dirname(&scratch, path))
            strings_include(arena, &paths, path);
    }
    for (size_t i = 0; i < paths.count; i++) {
        const struct quota quota = {paths.at[i], cgroup_folder_in(arena, controller, paths.at[i]),
                                    is_v1};

        if (may_have_quota(arena, quota))
            APPEND(arena, quotas.at, quotas.count, quota);
    }
    return quotas;
}

int64_t quota_throttled_ns(struct quota quota)
{
    SCOPED_ARENA(scratch);
    const char *label = quota.is_v1 ? "throttled_time " : "throttled_usec ";
    const char *text = file_text(&scratch, "%s/cpu.stat", quota.folder);
    const char *line = text ? strstr(text, label) : NULL;

    return line ? strtoll(line + strlen(label), NULL, 10) * (quota.is_v1 ? 1 : MICROSECOND) : 0;
}

/* No limit is -1 in v1, and "max" in v2. */
struct quota_limit quota_limit_of(struct quota quota)
{
    SCOPED_ARENA(scratch);

    if (quota.is_v1)
        return (struct quota_limit){
            MAX(file_number(path_join(&scratch, quota.folder, "cpu.cfs_quota_us"), 0), 0),
            file_number(path_join(&scratch, quota.folder, "cpu.cfs_period_us"), 0)};

    const char *text = file_text(&scratch, "%s/cpu.max", quota.folder);
    const char *blank = text ? strchr(text, ' ') : NULL;
    return blank ? (struct quota_limit){strtoll(text, NULL, 10), strtoll(blank, NULL, 10)}
                 : (struct quota_limit){0};
}
