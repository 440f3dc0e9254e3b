
#include "perf/event.h"

#include "base/text.h"

bool event_is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

struct event event_make(const char *name, uint32_t type, uint64_t config)
{
    struct event event = {.name = name,
                          .attr = {.type = type, .config = config, .exclude_guest = 1}};

    event.unit = event_is_clock(&event.attr) ? "ns" : "";
    return event;
}

size_t events_find(struct events events, const char *name)
{
    size_t i = 0;

    while (i < events.count && !same(events.at[i].name, name))
        i++;
    return i;
}

bool event_measures_work(struct events events, const char *name)
{
    static const char *const signs[] = {"clock", "clk",   "cycle", "time",   "tsc",
                                        "slots", "stall", "miss",  "switch", "migration"};

    const size_t position = events_find(events, name);
    const struct perf_event_attr *attr = position < events.count ? &events.at[position].attr : NULL;

    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(name, signs[i]))
            return false;
    if (attr && attr->type == PERF_TYPE_HARDWARE)
        return attr->config == PERF_COUNT_HW_INSTRUCTIONS ||
               attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
    return !attr || attr->type != PERF_TYPE_SOFTWARE || attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
           attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN;
}
