/* Lists of events. Nothing is opened. */
#include "fuzz.h"

#include "perf/event_list.h"
#include "perf/layout.h"
#include "perf/pmu.h"
#include "perf/probe.h"
#include "perf/tracepoint.h"

/* These three replace perf/tracepoint.c: walking the kernel's list would take all the time. */
bool tracepoints_visible(void)
{
    return true;
}

void tracepoints_list(IGNORED struct arena *arena, IGNORED struct listing *listing)
{
}

void tracepoints_find(struct arena *arena, const char *pattern, struct events *events)
{
    if (same(pattern, "sched:sched_switch"))
        APPEND(arena, events->at, events->count, event_make(pattern, PERF_TYPE_TRACEPOINT, 1));
}

/* A list means the same wherever it stands. */
static void require_repeatable(struct arena *arena, struct pmus *pmus, const char *list,
                               struct events once)
{
    struct events twice = {0};
    struct error err;

    REQUIRE(events_parse(arena, pmus, "dummy", &twice, &err));
    REQUIRE(events_parse(arena, pmus, list, &twice, &err) && twice.count == once.count + 1);
    for (size_t i = 0; i < once.count; i++)
        REQUIRE(*once.at[i].name && same(once.at[i].name, twice.at[i + 1].name) &&
                once.at[i].attr.type == twice.at[i + 1].attr.type &&
                once.at[i].attr.config == twice.at[i + 1].attr.config);
}

void fuzz_events(struct arena *arena, const char *bytes, size_t size)
{
    struct pmus pmus = {.arena = arena, .root = pmu_fixture(arena)};
    struct layout_request request = {.cpus = cpuset_of(arena, (uint32_t)size % 8),
                                     .machine_wide = size % 3 == 0};
    struct layout layout;
    struct error err = {0};

    if (!events_parse(arena, &pmus, bytes, &request.events, &err)) {
        REQUIRE(is_refusal(&err, STATUS_USAGE));
        return;
    }
    REQUIRE(request.events.count > 0);
    require_repeatable(arena, &pmus, bytes, request.events);
    REQUIRE(layout_resolve(arena, &pmus, &request, &layout, &err) ||
            is_refusal(&err, STATUS_USAGE));
}
