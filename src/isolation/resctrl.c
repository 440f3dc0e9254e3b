#include "isolation/resctrl.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"

#define ROOT "/sys/fs/resctrl"

/* One line of a schemata file: "L3:0=f0;2=f0". */
struct resource {
    const char *name;
    struct params domains;
};

struct schemata {
    struct resource *at;
    size_t count;
};

static struct schemata schemata_of(struct arena *arena, const char *folder)
{
    const char *text = file_text(arena, "%s/schemata", folder);
    const struct strings lines = strings_split(
        arena, strings_join(arena, strings_split(arena, text ? text : "", ' '), ""), '\n');
    struct schemata schemata = {0};

    for (size_t i = 0; i < lines.count; i++) {
        const struct strings halves = strings_split(arena, lines.at[i], ':');
        const struct strings domains = strings_split(arena, halves.at[halves.count - 1], ';');
        struct resource resource = {.name = halves.at[0]};

        for (size_t d = 0; d < domains.count; d++) {
            const struct strings pair = strings_split(arena, domains.at[d], '=');

            if (pair.count == 2)
                params_add(arena, &resource.domains, pair.at[0], pair.at[1]);
        }
        if (resource.domains.names.count)
            APPEND(arena, schemata.at, schemata.count, resource);
    }
    return schemata;
}

/* "L3" also finds L3CODE and L3DATA. */
static const struct resource *find(struct schemata schemata, const char *prefix)
{
    for (size_t i = 0; i < schemata.count; i++)
        if (after_prefix(schemata.at[i].name, prefix))
            return &schemata.at[i];
    return NULL;
}

static uint64_t info(const char *resource, const char *file, int base, uint64_t absent)
{
    SCOPED_ARENA(scratch);
    const char *text = file_text(&scratch, ROOT "/info/%s/%s", resource, file);

    return text ? strtoull(text, NULL, base) : absent;
}

static bool check_ways(const struct resource *cache, uint64_t ways, struct error *err)
{
    if (!cache)
        return FAIL(err, STATUS_FAILED,
                    "resctrl cannot divide this machine's L3 cache. Leave out 'cache_ways'");

    const uint64_t all = info(cache->name, "cbm_mask", 16, 0);
    const uint64_t least = info(cache->name, "min_cbm_bits", 10, 1);
    const uint64_t shifted = ways >> __builtin_ctzll(ways);
    if (ways & ~all)
        return FAIL(err, STATUS_FAILED, "the L3 cache has %d ways. Choose 'cache_ways' from 0-%d",
                    __builtin_popcountll(all), __builtin_popcountll(all) - 1);
    if (shifted & (shifted + 1) && !info(cache->name, "sparse_masks", 10, 0))
        return FAIL(
            err, STATUS_FAILED,
            "this machine takes only ways that lie side by side. Give 'cache_ways' one range");
    return (uint64_t)__builtin_popcountll(shifted & ~(shifted + 1)) >= least ||
           FAIL(err, STATUS_FAILED,
                "this machine gives a group at least %ju ways. Add to 'cache_ways'",
                (uintmax_t)least);
}

/* The ids of the L3 caches that these CPUs have. Empty if that is not known. */
static struct cpuset domains_of(struct arena *arena, struct cpuset cpus)
{
    SCOPED_ARENA(scratch);
    struct cpuset domains = {0};

    for (size_t i = 0; i < cpus.count; i++) {
        const int64_t id = file_number(
            arena_printf(&scratch, "/sys/devices/system/cpu/cpu%u/cache/index3/id", cpus.at[i]),
            UNKNOWN);

        if (id == UNKNOWN)
            return (struct cpuset){0};
        cpuset_add(arena, &domains, (uint32_t)id);
    }
    return domains;
}

/* A rate holds for each domain, so the workload's must be divided among those that it can use. */
static double domains_used(const struct resource *bandwidth, struct cpuset cpus)
{
    SCOPED_ARENA(scratch);
    const size_t known = domains_of(&scratch, cpus).count;

    return (double)MIN(known ? known : cpus.count, bandwidth->domains.names.count);
}

/* With the mount option mba_MBps, the kernel approaches the rate by trial. */
static bool has_feedback(const struct resource *bandwidth)
{
    SCOPED_ARENA(scratch);
    const char *mounts = file_text(&scratch, "/proc/self/mounts");

    return strtoull(bandwidth->domains.values.at[0], NULL, 10) == UINT32_MAX ||
           (mounts && strstr(mounts, ",mba_MBps"));
}

/* It moves the throttle by one step a second, from wherever the last group of that number had it.
 */
int64_t resctrl_settling_ns(void)
{
    SCOPED_ARENA(scratch);
    const struct resource *bandwidth = find(schemata_of(&scratch, ROOT), "MB");
    const uint64_t step = MAX(info("MB", "bandwidth_gran", 10, 10), 1);

    return bandwidth && has_feedback(bandwidth) ? (int64_t)(100 / step) * SECOND : 0;
}

/* The bytes a second that one unit stands for; 0 if the machine counts in percent. */
static double bandwidth_unit(const struct resource *bandwidth)
{
    const uint64_t value = strtoull(bandwidth->domains.values.at[0], NULL, 10);

    if (has_feedback(bandwidth))
        return 1 << 20;
    return !info("MB", "delay_linear", 10, 1) &&
                   (value > 100 || !info("MB", "min_bandwidth", 10, 1))
               ? 1e9 / 8
               : 0;
}

static bool bandwidth_value(const struct resource *bandwidth, struct partition partition,
                            struct cpuset cpus, uint64_t *value, struct error *err)
{
    if (!bandwidth)
        return FAIL(
            err, STATUS_FAILED,
            "resctrl cannot limit this machine's memory bandwidth. Leave out 'memory_bandwidth'");

    const double unit = bandwidth_unit(bandwidth);
    const uint64_t least = info("MB", "min_bandwidth", 10, 0);
    if ((unit > 0) != (partition.bandwidth_bytes > 0))
        return FAIL(err, STATUS_FAILED,
                    "this machine limits memory bandwidth %s. Write 'memory_bandwidth' like %s",
                    unit > 0 ? "as a rate" : "in percent", unit > 0 ? "4GB/s" : "20%");
    if (unit > 0) {
        const double least_bytes = unit * domains_used(bandwidth, cpus);

        *value = (uint64_t)round(partition.bandwidth_bytes / least_bytes);
        return partition.bandwidth_bytes >= least_bytes ||
               FAIL(err, STATUS_FAILED,
                    "on its CPUs, this machine's least memory bandwidth is %gGB/s. Raise "
                    "'memory_bandwidth', or give it CPUs of fewer caches",
                    least_bytes / 1e9);
    }
    *value = (uint64_t)round(100 * partition.bandwidth_share);
    return *value >= least ||
           FAIL(err, STATUS_FAILED,
                "this machine's least memory bandwidth is %ju%%. Raise 'memory_bandwidth'",
                (uintmax_t)least);
}

static const char *line_for(struct arena *arena, const struct resource *resource, const char *value)
{
    struct strings domains = {0};

    for (size_t i = 0; i < resource->domains.names.count; i++)
        strings_add(arena, &domains,
                    arena_printf(arena, "%s=%s", resource->domains.names.at[i], value));
    return arena_printf(arena, "%s:%s\n", resource->name, strings_join(arena, domains, ";"));
}

static const char *ways_text(struct arena *arena, uint64_t mask)
{
    struct cpuset ways = {0};

    for (uint32_t way = 0; way < 64; way++)
        if (mask >> way & 1)
            cpuset_add(arena, &ways, way);
    return cpuset_format(arena, ways);
}

static bool read_back(struct arena *arena, const char *folder, struct partition partition,
                      struct cpuset cpus, const struct resource *default_bandwidth,
                      struct params *applied)
{
    const struct schemata schemata = schemata_of(arena, folder);
    const struct resource *cache = find(schemata, "L3");
    const struct resource *bandwidth = find(schemata, "MB");

    errno = EIO;
    if ((partition.ways && !cache) || (default_bandwidth && !bandwidth))
        return false;
    if (partition.ways)
        params_add(arena, applied, "cache_ways",
                   ways_text(arena, strtoull(cache->domains.values.at[0], NULL, 16)));
    if (default_bandwidth) {
        const double unit = bandwidth_unit(default_bandwidth);
        const double value = strtod(bandwidth->domains.values.at[0], NULL);

        params_add(arena, applied, "memory_bandwidth",
                   unit > 0 ? arena_printf(arena, "%gGB/s",
                                           value * unit * domains_used(bandwidth, cpus) / 1e9)
                            : arena_printf(arena, "%g%%", value));
    }
    return true;
}

/* The kernel's files go with their folder. Those of a copy of the tree do not. */
static void remove_files(const char *folder)
{
    SCOPED_ARENA(scratch);

    unlink(path_join(&scratch, folder, "schemata"));
    unlink(path_join(&scratch, folder, "tasks"));
}

static bool refuse(const char *what, struct error *err)
{
    SCOPED_ARENA(scratch);
    const int cause = errno;
    const bool denied = cause == EACCES || cause == EPERM || cause == EROFS;
    const char *status = denied ? NULL : file_text(&scratch, ROOT "/info/last_cmd_status");

    return FAIL(err, STATUS_FAILED, "cannot %s a resctrl group: %s. %s", what,
                status && !same(status, "ok") ? status : strerror(cause),
                denied            ? "It needs privilege: run as root"
                : cause == ENOSPC ? "Give fewer workloads a group, or remove one from " ROOT
                                  : "Check its values, and try again");
}

/* A group that was just removed keeps its number for as long as its lines are in the cache. */
static bool make_group(struct arena *arena, struct group *group)
{
    for (int turn = 0; !group_make(arena, ROOT, group); turn++) {
        if (errno != EBUSY || turn == 50)
            return false;
        usleep(100 * 1000);
    }
    return true;
}

bool resctrl_make(struct arena *arena, struct partition partition, struct cpuset cpus,
                  struct group *group, struct params *applied, struct error *err)
{
    if (access(ROOT "/info", F_OK) != 0)
        return FAIL(
            err, STATUS_FAILED,
            "there is no resctrl here, which 'cache_ways' and 'memory_bandwidth' need. If the "
            "CPU has it, run: mount -t resctrl resctrl " ROOT);

    IGNORED SCOPED_FD lock = group_lock_parent(ROOT, remove_files);
    const struct schemata defaults = schemata_of(arena, ROOT);
    const bool limits_bandwidth = partition.bandwidth_share > 0 || partition.bandwidth_bytes > 0;
    const struct resource *bandwidth = limits_bandwidth ? find(defaults, "MB") : NULL;
    struct strings lines = {0};
    uint64_t value = 0;

    if ((partition.ways && !check_ways(find(defaults, "L3"), partition.ways, err)) ||
        (limits_bandwidth && !bandwidth_value(bandwidth, partition, cpus, &value, err)))
        return false;
    if (partition.ways)
        for (size_t i = 0; i < defaults.count; i++)
            if (after_prefix(defaults.at[i].name, "L3"))
                strings_add(arena, &lines,
                            line_for(arena, &defaults.at[i],
                                     arena_printf(arena, "%jx", (uintmax_t)partition.ways)));
    if (bandwidth)
        strings_add(arena, &lines,
                    line_for(arena, bandwidth, arena_printf(arena, "%ju", (uintmax_t)value)));
    if (!make_group(arena, group))
        return refuse("make", err);
    return (group_write(group->path, "schemata", "%s", strings_join(arena, lines, "")) &&
            read_back(arena, group->path, partition, cpus, bandwidth, applied)) ||
           refuse("set", err);
}

bool resctrl_join(const struct group *group, pid_t pid, struct error *err)
{
    return group_write(group->path, "tasks", "%d", pid) || refuse("join", err);
}

bool resctrl_remove(struct group *group)
{
    return group_remove(group, remove_files);
}

bool resctrl_default_overlaps(uint64_t ways)
{
    SCOPED_ARENA(scratch);
    const struct schemata defaults = schemata_of(&scratch, ROOT);

    for (const struct resource *r = defaults.at; r < defaults.at + defaults.count; r++)
        if (after_prefix(r->name, "L3"))
            for (size_t d = 0; d < r->domains.values.count; d++)
                if (strtoull(r->domains.values.at[d], NULL, 16) & ways)
                    return true;
    return false;
}

double resctrl_statistic(const struct group *group, const char *event, struct cpuset cpus,
                         bool is_unused)
{
    SCOPED_ARENA(scratch);
    const struct strings folders =
        group->path ? file_list(&scratch, "%s/mon_data", group->path) : (struct strings){0};
    const struct cpuset own = folders.count ? domains_of(&scratch, cpus) : (struct cpuset){0};
    double sum = NAN;

    for (size_t i = 0; i < folders.count; i++) {
        const char *domain = after_prefix(folders.at[i], "mon_L3_");
        const char *text =
            file_text(&scratch, "%s/mon_data/%s/%s", group->path, folders.at[i], event);
        uint64_t value = 0;

        if (!domain)
            continue;

        /* AMD gives a group a counter in a domain only once it has run there. */
        const bool is_idle =
            is_unused || (own.count && !cpuset_has(own, (uint32_t)strtoul(domain, NULL, 10)));
        if (!text || !((is_idle && same(text, "Unavailable")) || parse_unsigned(text, 10, &value)))
            return NAN;
        sum = fmax(sum, 0) + (double)value;
    }
    return sum;
}
