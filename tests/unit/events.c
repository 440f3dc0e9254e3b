/* The event syntax, on a sysfs tree with hybrid cores and socket-wide PMUs. */
#include "unit.h"

#include <stdlib.h>

#include "perf/event_list.h"
#include "perf/layout.h"
#include "perf/pmu.h"
#include "perf/probe.h"

static struct pmus fixture(struct arena *arena)
{
    return (struct pmus){.arena = arena,
                         .root = arena_printf(arena, "%s/tests/data/pmus", getenv("top_srcdir"))};
}

/* Each event as NAME=TYPE/CONFIG for a workload on `cpu`; or the error. */
static const char *resolved(struct arena *arena, const char *list, uint32_t cpu)
{
    struct pmus pmus = fixture(arena);
    struct layout_request request = {.cpus = cpuset_of(arena, cpu)};
    struct strings words = {0};
    struct layout layout;
    struct error err;

    if (!events_parse(arena, &pmus, list, &request.events, &err) ||
        !layout_resolve(arena, &pmus, &request, &layout, &err))
        return arena_strdup(arena, err.message);
    for (size_t i = 0; i < layout.count; i++)
        strings_add(arena, &words,
                    arena_printf(arena, "%s=%u/%llx", layout.entries[i].event->name,
                                 layout.entries[i].attr.type, layout.entries[i].attr.config));
    return strings_join(arena, words, " ");
}

TEST(classic_spellings)
{
    SCOPED_ARENA(arena);
    struct events events = {0};
    struct error err;

    assert_true(events_parse(
        &arena, NULL, "sw:page_faults_maj,hw:bus_cycles,hwc:ll:r:m,raw:0300,sw:cpu_migrations",
        &events, &err));
    assert_int_equal(events.at[0].attr.config, 6);
    assert_int_equal(events.at[1].attr.config, 6);
    assert_int_equal(events.at[2].attr.config, 0x10002);
    assert_int_equal(events.at[3].attr.config, 0xc0);
    assert_true(events.at[3].attr.exclude_kernel);
    assert_false(events.at[4].attr.exclude_kernel);
}

TEST(braces_and_their_modifiers)
{
    SCOPED_ARENA(arena);
    struct events events = {0};
    struct error err;

    assert_true(events_parse(&arena, NULL, "cs,{cycles,instructions}:u,{branches}", &events, &err));
    assert_int_equal(events.at[0].braces, 0);
    assert_int_equal(events.at[1].braces, events.at[2].braces);
    assert_int_not_equal(events.at[2].braces, events.at[3].braces);
    assert_true(events.at[2].attr.exclude_kernel);
    assert_false(events.at[3].attr.exclude_kernel);
}

TEST(malformed_lists)
{
    SCOPED_ARENA(arena);

    assert_contains(resolved(&arena, "cs,,cs", 0), "empty entry");
    assert_contains(resolved(&arena, "{cs", 0), "lacks a '}'");
    assert_contains(resolved(&arena, "{{cs}}", 0), "within braces");
    assert_contains(resolved(&arena, "cycles:q", 0), "cycles:q");
    assert_contains(resolved(&arena, "read", 0), "unknown event");
    assert_contains(resolved(&arena, "instrucions", 0), "Did you mean 'instructions'");
    assert_contains(resolved(&arena, "cpu_core/evnet=1/", 0), "event");
    assert_contains(resolved(&arena, "cpu_core/umask=0x100/", 0), "umask");
}

TEST(terms_fill_their_bits)
{
    SCOPED_ARENA(arena);

    assert_string_equal(resolved(&arena, "cpu_core/event=0x1c0,umask=2,edge/,cs", 0),
                        "cpu_core/event=0x1c0,umask=2,edge/=4/1000402c0 cs=1/3");
    assert_string_equal(resolved(&arena, "cpu_core/mem-stores,umask=1,name=mine/", 0),
                        "mine=4/1d0");
}

TEST(hybrid_cores_use_their_own_pmu)
{
    SCOPED_ARENA(arena);

    assert_string_equal(resolved(&arena, "cycles,r3c,mem-stores", 1),
                        "cycles=0/400000000 r3c=4/3c mem-stores=4/82d0");
    assert_string_equal(resolved(&arena, "cycles,r3c,mem-stores", 5),
                        "cycles=0/a00000000 r3c=10/3c mem-stores=10/6d0");
    assert_contains(resolved(&arena, "cpu_core/mem-stores/", 5), "these CPUs have cpu_atom");
}

TEST(socket_wide_events_are_not_a_workloads)
{
    SCOPED_ARENA(arena);
    struct pmus pmus = fixture(&arena);
    struct events events = {0};
    struct error err;

    assert_contains(resolved(&arena, "imc/cas_count_read/", 0), "--system");
    assert_true(events_parse(&arena, &pmus, "imc/cas_count_read/", &events, &err));
    assert_int_equal(events.count, 2);
    assert_string_equal(events.at[1].name, "uncore_imc_1/cas_count_read/");
    assert_string_equal(events.at[0].factor_unit, "MiB");
}

RUN_TESTS(CASE(classic_spellings), CASE(braces_and_their_modifiers), CASE(malformed_lists),
          CASE(terms_fill_their_bits), CASE(hybrid_cores_use_their_own_pmu),
          CASE(socket_wide_events_are_not_a_workloads))
