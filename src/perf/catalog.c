#include "perf/catalog.h"

#include <errno.h>
#include <fnmatch.h>

#include "base/file.h"
#include "machine/affinity.h"
#include "perf/event_list.h"
#include "perf/generic.h"
#include "perf/grouping.h"
#include "perf/native.h"
#include "perf/probe.h"
#include "perf/sets.h"
#include "perf/tracepoint.h"

/* Closing a tracepoint takes tens of milliseconds. */
enum {
    MOST_TRACEPOINTS_TRIED = 50
};

static bool text_matches(const char *text, const char *pattern)
{
    return text && (strcasestr(text, pattern) || fnmatch(pattern, text, FNM_CASEFOLD) == 0);
}

static bool matches(const struct listed_event *event, const char *pattern)
{
    return !pattern || text_matches(event->name, pattern) || text_matches(event->alias, pattern) ||
           strcasecmp(event->kind, pattern) == 0;
}

static void judge(struct arena *arena, const struct layout *layout, struct catalog_entry *entry)
{
    for (size_t i = 0; i < layout->count; i++) {
        const struct count *count = &layout->entries[i].blank;

        /* A set is of use if any of its events counts. */
        if (i == 0 || (count_has_value(count) && entry->reason)) {
            entry->status = count->status;
            entry->modes = count_has_value(count) ? count->modes : NULL;
            entry->reason = count->reason ? arena_strdup(arena, count->reason) : NULL;
        }
    }
}

static void try_entry(struct arena *arena, struct pmus *pmus, struct catalog_entry *entry)
{
    SCOPED_ARENA(scratch);
    struct layout_request request = {.cpus = affinity_get(&scratch, 0), .skip_unavailable = true};
    struct layout layout = {0};
    struct error err;
    bool ok = events_parse(&scratch, pmus, entry->event.name, &request.events, &err);

    request.cpus.count = request.cpus.count > 0;
    if (ok && request.events.at[0].pmu && request.events.at[0].pmu->cpus.count)
        request.cpus = cpuset_of(&scratch, request.events.at[0].pmu->cpus.at[0]);
    request.machine_wide = ok && request.events.at[0].pmu && request.events.at[0].pmu->socket_wide;
    ok = ok && layout_probe(&scratch, pmus, &request, &layout, &err);
    if (ok) {
        judge(arena, &layout, entry);
    } else {
        entry->status = COUNT_UNSUPPORTED;
        entry->reason = arena_strdup(arena, err.message);
    }
    entry->tried = true;
    layout_close(&layout);
}

struct catalog_entry catalog_try(struct arena *arena, struct pmus *pmus, const char *name)
{
    struct catalog_entry entry = {.event.name = name};

    try_entry(arena, pmus, &entry);
    return entry;
}

static struct listing list_all(struct arena *arena, struct pmus *pmus, bool tracepoints)
{
    struct listing listing = {0};

    generic_list(arena, &listing);
    for (const struct event_set *set = event_sets; set->name; set++)
        APPEND(
            arena, listing.at, listing.count,
            {set->name, NULL, "set", arena_printf(arena, "%s: %s", set->description, set->events)});
    pmus_list(arena, pmus, &listing);
    native_list(arena, &listing);
    if (tracepoints)
        tracepoints_list(arena, &listing);
    return listing;
}

struct catalog catalog_find(struct arena *arena, struct pmus *pmus, const char *pattern)
{
    const struct listing listing = list_all(arena, pmus, pattern != NULL);
    struct catalog catalog = {0};

    for (size_t i = 0; i < listing.count; i++)
        if (matches(&listing.at[i], pattern))
            APPEND(arena, catalog.at, catalog.count, {.event = listing.at[i]});
    return catalog;
}

void catalog_try_all(struct arena *arena, struct pmus *pmus, struct catalog catalog)
{
    size_t tracepoints = 0;

    for (struct catalog_entry *entry = catalog.at; entry != catalog.at + catalog.count; entry++) {
        if (same(entry->event.kind, "tracepoint") && ++tracepoints > MOST_TRACEPOINTS_TRIED)
            *entry = (struct catalog_entry){entry->event, entry[-1].status, entry[-1].modes,
                                            entry[-1].reason, .tried = false};
        else
            try_entry(arena, pmus, entry);
    }
}

void catalog_probe_pmu(struct pmus *pmus, struct host *host)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_BRANCH_MISSES, .exclude_kernel = 1};
    struct strings names = {0};

    pmus_load(pmus);
    for (size_t i = 0; i < pmus->count; i++)
        if (pmus->at[i].core)
            strings_add(pmus->arena, &names, pmus->at[i].name);
    if (!names.count)
        return;
    host->pmu = strings_join(pmus->arena, names, ",");

    /* Branch misses have no counter of their own, so their number is that of the general ones. */
    uint32_t capacity = grouping_capacity(&attr);
    attr.config = PERF_COUNT_HW_INSTRUCTIONS;
    if (!capacity)
        capacity = grouping_capacity(&attr);
    if (capacity)
        host->pmu_counters = (int32_t)capacity;
}
