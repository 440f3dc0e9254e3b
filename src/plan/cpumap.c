#include "plan/cpumap.h"

static struct strings split_list(struct arena *arena, const char *text, char separator)
{
    struct strings items = strings_split(arena, text, separator);

    if (items.count > 1 && !*items.at[items.count - 1])
        items.count--;
    for (size_t i = 0; i < items.count; i++)
        items.at[i] += strspn(items.at[i], " ");
    return items;
}

/* Lists up to `most` of the CPUs of one item. Ranges may be huge, so they are never spelled out. */
static bool expand(struct arena *arena, const char *item, const struct cpu_map_request *request,
                   size_t most, struct cpuset *cpus, bool *cut, struct error *err)
{
    struct cpu_range range;

    if (same(item, "*")) {
        for (size_t i = 0; i < request->allowed.count && i < most; i++)
            cpuset_add(arena, cpus, request->allowed.at[i]);
        return true;
    }
    if (!cpu_range_parse(item, &range))
        return FAIL(err, STATUS_USAGE,
                    "'%s' is neither a CPU nor a rising range. Write 0,2 or 4-7 or '*'; or a set "
                    "for each workload, like 0-3:4-7",
                    item);
    *cut = range.last > range.first && range.last - range.first >= most;
    for (uint32_t cpu = range.first; cpu <= range.last && cpu - range.first < most; cpu++) {
        if (!cpuset_has(request->reachable, cpu))
            return FAIL(err, STATUS_FAILED,
                        "CPU %u is absent, offline or outside this job's cpuset. Choose from %s",
                        cpu, cpuset_format(arena, request->reachable));
        cpuset_add(arena, cpus, cpu);
    }
    return true;
}

static bool parse_set(struct arena *arena, const char *text, const struct cpu_map_request *request,
                      size_t most, struct cpuset *set, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings items = split_list(&scratch, text, ',');
    bool cut;

    *set = (struct cpuset){0};
    for (size_t i = 0; i < items.count; i++)
        if (!expand(arena, items.at[i], request, most, set, &cut, err))
            return false;
    return true;
}

bool cpu_set_parse(struct arena *arena, const char *text, const struct cpu_map_request *request,
                   struct cpuset *set, struct error *err)
{
    return parse_set(arena, text, request, SIZE_MAX, set, err);
}

bool cpu_map_parse(struct arena *arena, const char *text, const struct cpu_map_request *request,
                   struct cpu_map *map, struct error *err)
{
    SCOPED_ARENA(scratch);
    const bool sets = strchr(text, ':');
    const struct strings fields = split_list(&scratch, text, sets ? ':' : ',');

    for (size_t i = 0; i < fields.count; i++) {
        const size_t room = request->wanted - map->count;
        struct cpuset cpus = {0};
        bool cut = false;

        if (!(sets ? parse_set(arena, fields.at[i], request, room ? SIZE_MAX : 0, &cpus, err)
                   : expand(&scratch, fields.at[i], request, room, &cpus, &cut, err)))
            return false;
        if (sets && room)
            APPEND(arena, map->entries, map->count, cpus);
        if (!sets)
            for (size_t j = 0; j < cpus.count; j++)
                APPEND(arena, map->entries, map->count, cpuset_of(arena, cpus.at[j]));
        if (cut && !map->cut_range)
            map->cut_range = arena_strdup(arena, fields.at[i]);
    }
    return true;
}
