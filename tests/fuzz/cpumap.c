/* The maps of -c, and the other values that users type. */
#include "fuzz.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "plan/cpumap.h"

static void require_sound(struct arena *arena, struct cpuset set,
                          const struct cpu_map_request *request)
{
    struct cpuset again = {0};
    struct error err;

    REQUIRE(set.count > 0 && cpuset_within(set, request->reachable));
    for (size_t i = 1; i < set.count; i++)
        REQUIRE(set.at[i - 1] < set.at[i]);
    REQUIRE(cpu_set_parse(arena, cpuset_format(arena, set), request, &again, &err));
    REQUIRE(again.count == set.count && cpuset_within(again, set));
}

static void try_quantities(struct arena *arena, const char *text)
{
    struct error err;
    uint64_t number;
    uint64_t again;
    int64_t ns;
    double share;

    if (parse_count(text, &number, &err))
        REQUIRE(parse_count(arena_printf(arena, "%" PRIu64, number), &again, &err) &&
                again == number);
    REQUIRE(parse_size(text, &number, &err) || is_refusal(&err, STATUS_USAGE));
    REQUIRE(!parse_duration(text, &ns, &err) || ns >= 0);
    REQUIRE(!parse_percent(text, &share, &err) || share >= 0);
}

void fuzz_cpumap(struct arena *arena, const char *bytes, size_t size)
{
    const struct cpu_map_request request = {cpuset_parse(arena, "0-3,70"),
                                            cpuset_parse(arena, "0-7,64-71"), size % 7 + 1};
    struct cpu_map map = {0};
    struct cpuset set = {0};
    struct error err = {0};

    if (!cpu_map_parse(arena, bytes, &request, &map, &err))
        REQUIRE(is_refusal(&err, STATUS_USAGE));
    for (size_t i = 0; err.status == STATUS_OK && i < map.count; i++)
        require_sound(arena, map.entries[i], &request);
    if (cpu_set_parse(arena, bytes, &request, &set, &err))
        require_sound(arena, set, &request);
    try_quantities(arena, bytes);
}
