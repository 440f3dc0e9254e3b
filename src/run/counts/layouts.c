#include "run/counts/layouts.h"

#include "perf/probe.h"

struct known_layout {
    struct known_layout *next;
    struct layout_request request;
    struct layout layout;
};

struct layout_request layouts_request(const struct plan *plan, struct events events,
                                      struct cpuset cpus)
{
    return (struct layout_request){
        .events = events,
        .cpus = cpus,
        .pinned = plan->counting.pinned,
        .exclusive = plan->counting.exclusive,
        .skip_unavailable = plan->counting.skip_unavailable,
        .sampled = sampling_events(&plan->sampling),
        .system = plan->system.events,
        .twice = plan->counting.per_switch,
    };
}

static bool same_event(const struct event *a, const struct event *b)
{
    return same(a->name, b->name) && a->braces == b->braces && a->need == b->need &&
           a->weak == b->weak &&
           memcmp(&a->attr, &b->attr, sizeof a->attr) == 0; /* NOLINT: no padding */
}

static bool same_events(struct events a, struct events b)
{
    if (a.at != b.at)
        for (size_t i = 0; i < a.count && i < b.count; i++)
            if (!same_event(&a.at[i], &b.at[i]))
                return false;
    return a.count == b.count;
}

const struct layout *layouts_find(struct layouts *layouts, const struct layout_request *request,
                                  struct error *err)
{
    struct known_layout *known;

    for (known = layouts->known; known; known = known->next)
        if (known->request.machine_wide == request->machine_wide &&
            known->request.sampled.count == request->sampled.count &&
            same_events(known->request.events, request->events) &&
            layout_same_for(layouts->pmus, request->events, known->request.cpus, request->cpus))
            return &known->layout;

    known = NEW(layouts->arena, struct known_layout);
    *known = (struct known_layout){.next = layouts->known, .request = *request};
    known->request.events.at =
        arena_copy(layouts->arena, request->events.at, request->events.count, sizeof(struct event));
    known->request.cpus.at =
        arena_copy(layouts->arena, request->cpus.at, request->cpus.count, sizeof(uint32_t));
    if (!layout_probe(layouts->arena, layouts->pmus, &known->request, &known->layout, err)) {
        layout_close(&known->layout);
        return NULL;
    }
    layouts->known = known;
    return &known->layout;
}

void layouts_close(struct layouts *layouts)
{
    for (; layouts->known; layouts->known = layouts->known->next)
        layout_close(&layouts->known->layout);
}
