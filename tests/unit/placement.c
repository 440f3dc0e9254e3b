/* --place, on machines that hwloc makes up. */
#include "unit.h"

#include <stdlib.h>

#include "machine/hwloc.h"
#include "plan/place.h"

#define TWO_SOCKETS "package:2 [numa] l3:1 core:2 pu:2"

static const char *placed(struct arena *arena, const char *machine, const char *allowed,
                          enum placement placement, size_t count)
{
    struct topology topology;
    struct strings cpus = {0};
    struct error err;

    setenv("HWLOC_SYNTHETIC", machine, 1);
    assert_true(topology_load(arena, &topology, &err));

    const uint32_t *chosen =
        place(arena, &topology, cpuset_parse(arena, allowed), placement, count, &err);
    for (size_t i = 0; chosen && i < count; i++)
        strings_add(arena, &cpus, arena_printf(arena, "%u", chosen[i]));
    return chosen ? strings_join(arena, cpus, ",") : arena_strdup(arena, err.message);
}

TEST(each_placement)
{
    SCOPED_ARENA(arena);

    assert_string_equal(placed(&arena, TWO_SOCKETS, "0-7", PLACE_SPREAD, 5), "0,4,2,6,1");
    assert_string_equal(placed(&arena, TWO_SOCKETS, "0-7", PLACE_SMT, 2), "0,1");
    assert_string_equal(placed(&arena, TWO_SOCKETS, "0-7", PLACE_CACHE, 2), "0,2");
    assert_string_equal(placed(&arena, TWO_SOCKETS, "0-7", PLACE_NUMA, 2), "0,4");
    assert_string_equal(placed(&arena, TWO_SOCKETS, "0-7", PLACE_SAME, 3), "0,0,0");
}

TEST(only_allowed_cpus_are_used)
{
    SCOPED_ARENA(arena);

    assert_string_equal(placed(&arena, TWO_SOCKETS, "1,3,6-7", PLACE_SMT, 2), "6,7");
    assert_string_equal(placed(&arena, TWO_SOCKETS, "0-1,5-6", PLACE_CACHE, 2), "5,6");
    assert_string_equal(placed(&arena, TWO_SOCKETS, "3,7", PLACE_NUMA, 2), "3,7");
}

TEST(cpu_numbers_may_be_sparse)
{
    SCOPED_ARENA(arena);

    assert_string_equal(
        placed(&arena, "core:2 pu:2(indexes=0,2000,7,2007)", "0,7,2000,2007", PLACE_SMT, 2),
        "0,2000");
}

TEST(a_refusal_says_what_there_is)
{
    SCOPED_ARENA(arena);

    assert_contains(placed(&arena, TWO_SOCKETS, "0-7", PLACE_SMT, 3), "2");
    assert_contains(placed(&arena, TWO_SOCKETS, "0-7", PLACE_NUMA, 3), "2");
    assert_contains(placed(&arena, TWO_SOCKETS, "0-7", PLACE_CACHE, 3), "cache");
    assert_contains(placed(&arena, TWO_SOCKETS, "0-7", PLACE_SPREAD, 9), "8");
}

RUN_TESTS(CASE(each_placement), CASE(only_allowed_cpus_are_used), CASE(cpu_numbers_may_be_sparse),
          CASE(a_refusal_says_what_there_is))
