#include "perf/probe.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "base/clock.h"
#include "base/file.h"
#include "machine/affinity.h"
#include "machine/host.h"
#include "perf/abi.h"
#include "perf/grouping.h"
#include "perf/pmu.h"

static bool needs_core_pmu(struct events events)
{
    for (size_t i = 0; i < events.count; i++)
        if (perf_is_core_event(&events.at[i]))
            return true;
    return false;
}

bool layout_same_for(struct pmus *pmus, struct events events, struct cpuset a, struct cpuset b)
{
    return !needs_core_pmu(events) || pmus_core_of(pmus, a) == pmus_core_of(pmus, b);
}

static void refuse(struct layout_entry *entry, enum count_status status, const char *reason)
{
    entry->opens = false;
    entry->blank.status = status;
    entry->blank.reason = reason;
}

static const char *modes(const struct perf_event_attr *attr)
{
    if (event_is_clock(attr) || (!attr->exclude_user && !attr->exclude_kernel))
        return "uk";
    return !attr->exclude_user ? "u" : !attr->exclude_kernel ? "k" : "h";
}

static struct layout_entry resolve(struct arena *arena, struct pmus *pmus,
                                   const struct layout_request *request, const struct event *event)
{
    struct layout_entry entry = {event, event->attr, .opens = event->source == SOURCE_KERNEL};
    const struct pmu *core = perf_is_core_event(event) ? pmus_core_of(pmus, request->cpus) : NULL;
    const char *misfit = perf_is_core_event(event) && pmus_hybrid(pmus)
                             ? cores_bind(arena, core, event, &entry.attr)
                             : NULL;

    entry.blank = (struct count){
        .event = event->name,
        .unit = event->unit,
        .modes = modes(&event->attr),
        .group = UNKNOWN,
        .factor = event->factor,
        .factor_unit = event->factor_unit,
        .socket_wide = event->pmu && event->pmu->socket_wide,
    };
    if (event->obstacle)
        refuse(&entry, COUNT_DENIED, event->obstacle);
    else if (event->source != SOURCE_KERNEL && request->machine_wide)
        refuse(&entry, COUNT_UNSUPPORTED, "it belongs to a workload. Count it with -e");
    else if (entry.blank.socket_wide && !request->machine_wide)
        refuse(&entry, COUNT_UNSUPPORTED,
               "it counts a whole socket, and cannot tell one workload from another. Count it "
               "with --system");
    else if (misfit)
        refuse(&entry, COUNT_UNSUPPORTED, misfit);
    else
        entry.role = cores_topdown_role(core, &entry.attr);
    entry.blank.type = entry.attr.type;
    entry.blank.config = entry.attr.config;
    entry.blank.config1 = entry.attr.config1;
    entry.blank.config2 = entry.attr.config2;
    return entry;
}

static bool refused(const struct layout_entry *entry)
{
    return !count_has_value(&entry->blank);
}

static bool set_is_hopeless(const struct layout *layout, const char *set)
{
    for (size_t i = 0; i < layout->count; i++)
        if (layout->entries[i].event->set == set && !refused(&layout->entries[i]))
            return false;
    return true;
}

static bool check_refusals(const struct layout *layout, const struct layout_request *request,
                           struct error *err)
{
    if (!request->skip_unavailable) {
        for (size_t i = 0; i < layout->count; i++) {
            const struct layout_entry *entry = &layout->entries[i];
            const struct event *event = entry->event;

            if (refused(entry) && event->need != NEED_DEFAULT &&
                (event->need == NEED_NAMED || set_is_hopeless(layout, event->set)))
                return FAIL(err, STATUS_FAILED, "cannot count '%s': %s",
                            event->set ? event->set : event->name, entry->blank.reason);
        }
    }
    return true;
}

static struct layout_entry *entry_with_role(const struct layout *layout, enum topdown_role role)
{
    for (size_t i = 0; i < layout->count; i++)
        if (layout->entries[i].role == role)
            return &layout->entries[i];
    return NULL;
}

/* As in perf, it shows among the counts: the metrics mean little without it. */
static void add_slots(struct arena *arena, struct pmus *pmus, const struct layout_request *request,
                      struct layout *layout)
{
    const struct layout_entry *metric = entry_with_role(layout, TOPDOWN_METRIC);

    if (!metric || entry_with_role(layout, TOPDOWN_SLOTS))
        return;

    struct event *slots = NEW(arena, struct event);
    *slots = cores_slots_for(pmus_core_of(pmus, request->cpus), metric->event);
    APPEND(arena, layout->entries, layout->count, resolve(arena, pmus, request, slots));
}

bool layout_resolve(struct arena *arena, struct pmus *pmus, const struct layout_request *request,
                    struct layout *layout, struct error *err)
{
    *layout = (struct layout){0};
    for (size_t i = 0; i < request->events.count; i++)
        APPEND(arena, layout->entries, layout->count,
               resolve(arena, pmus, request, &request->events.at[i]));
    add_slots(arena, pmus, request, layout);
    return check_refusals(layout, request, err);
}

static bool try_entry(struct arena *arena, struct layout *layout, struct layout_entry *entry,
                      struct perf_target target, struct error *err)
{
    struct layout_entry *slots =
        entry->role == TOPDOWN_METRIC ? entry_with_role(layout, TOPDOWN_SLOTS) : NULL;
    SCOPED_FD leader = slots ? perf_open_leniently(slots->event, &slots->attr, target, -1) : -1;
    int fd =
        slots && leader < 0 ? -1 : perf_open_leniently(entry->event, &entry->attr, target, leader);

    if (fd < 0) {
        const int cause = errno;
        const struct refusal refusal = perf_explain(arena, &entry->attr, target, cause);

        refuse(entry, refusal.status, refusal.reason);
        return !perf_out_of_resources(cause) || FAIL(err, STATUS_FAILED, "cannot count '%s': %s",
                                                     entry->event->name, refusal.reason);
    }
    entry->blank.modes = modes(&entry->attr);
    if (cores_caveat(&entry->attr))
        warnings_add(arena, &layout->notes, WARN_EVENT_DIFFERS, "%s", cores_caveat(&entry->attr));
    if (target.tid == 0 && entry->attr.type == PERF_TYPE_SOFTWARE)
        APPEND(arena, layout->anchors, layout->anchor_count, fd);
    else
        fd_close(&fd);
    return true;
}

static bool happens_in_kernel(const struct layout_entry *entry)
{
    const struct perf_event_attr *attr = &entry->attr;

    /* Of tracepoints, those on system calls and user probes fire in user mode. */
    if (attr->type == PERF_TYPE_TRACEPOINT)
        return !after_prefix(entry->event->name, "syscalls:") &&
               !after_prefix(entry->event->name, "probe_") &&
               !after_prefix(entry->event->name, "uprobes:") &&
               !after_prefix(entry->event->name, "sdt_");
    return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                                attr->config == SOFTWARE_CGROUP_SWITCHES);
}

/* These open without kernel mode, and then read 0 whatever happens. */
static void refuse_false_zero(struct arena *arena, struct layout_entry *entry)
{
    if (!entry->opens || !entry->attr.exclude_kernel || !happens_in_kernel(entry))
        return;
    if (entry->event->modes_given)
        refuse(entry, COUNT_UNSUPPORTED, "it happens only in the kernel. Leave out ':u'");
    else
        refuse(entry, COUNT_DENIED,
               arena_printf(arena,
                            "it happens in the kernel, which this user may not count at "
                            "perf_event_paranoid %d. Level 1 allows it",
                            host_paranoid()));
}

/* Drops the default events that the machine lacks; with a note, if it should have had them. */
static void tidy_defaults(struct arena *arena, struct pmus *pmus, struct layout *layout)
{
    const char *dropped = NULL;
    bool any_opens = false;
    bool hardware_opens = false;
    size_t kept = 0;

    for (size_t i = 0; i < layout->count; i++) {
        const struct layout_entry entry = layout->entries[i];
        const bool hardware = perf_is_core_event(entry.event);

        any_opens |= entry.opens;
        hardware_opens |= entry.opens && hardware;
        if (entry.opens || entry.event->need != NEED_DEFAULT || !hardware)
            layout->entries[kept++] = entry;
        else if (!dropped)
            dropped = entry.blank.reason;
    }
    layout->count = kept;
    if (!any_opens && kept && layout->entries[0].event->need == NEED_DEFAULT)
        warnings_add(arena, &layout->notes, WARN_NO_COUNTERS, "no counters: %s",
                     layout->entries[0].blank.reason);
    else if (dropped && !hardware_opens && pmus_have_core(pmus))
        warnings_add(arena, &layout->notes, WARN_NO_COUNTERS, "no hardware counters: %s", dropped);
}

struct rivals {
    int *fds;
    size_t count;
};

/* Takes the counters that `events` will take in the run, so that the trials of groups find them
 * gone. */
static void hold_counters(struct arena *arena, struct pmus *pmus,
                          const struct layout_request *request, struct events events,
                          struct perf_target target, struct rivals *rivals)
{
    for (size_t i = 0; i < events.count; i++) {
        struct layout_entry entry = resolve(arena, pmus, request, &events.at[i]);

        entry.attr.pinned = 1;

        const int fd = entry.opens && perf_is_core_event(entry.event)
                           ? perf_open_leniently(entry.event, &entry.attr, target, -1)
                           : -1;
        if (fd >= 0) {
            ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
            APPEND(arena, rivals->fds, rivals->count, fd);
        }
    }
}

static bool probe(struct arena *arena, struct pmus *pmus, const struct layout_request *request,
                  struct layout *layout, struct error *err)
{
    const struct perf_target target =
        request->machine_wide ? CPU_TARGET(request->cpus.at[0]) : THREAD_TARGET(0);
    struct rivals rivals = {0};

    for (size_t i = 0; i < layout->count; i++)
        if (layout->entries[i].opens && !try_entry(arena, layout, &layout->entries[i], target, err))
            return false;
    if (!check_refusals(layout, request, err))
        return false;
    for (size_t i = 0; i < layout->count; i++)
        refuse_false_zero(arena, &layout->entries[i]);
    tidy_defaults(arena, pmus, layout);
    if (!grouping_check_braces(arena, layout, request, target, err))
        return false;

    /* With --system, the machine is sampled as well as the workload. */
    hold_counters(arena, pmus, request, request->sampled, target, &rivals);
    if (request->system.count)
        hold_counters(arena, pmus, request, request->sampled, target, &rivals);
    if (!request->machine_wide)
        hold_counters(arena, pmus, request, request->system, target, &rivals);

    const bool ok = grouping_form(arena, layout, request, target, rivals.count > 0, err);
    while (rivals.count)
        fd_close(&rivals.fds[--rivals.count]);
    return ok;
}

bool layout_probe(struct arena *arena, struct pmus *pmus, const struct layout_request *request,
                  struct layout *layout, struct error *err)
{
    if (!layout_resolve(arena, pmus, request, layout, err))
        return false;
    if (request->machine_wide || !needs_core_pmu(request->events) || !pmus_hybrid(pmus))
        return probe(arena, pmus, request, layout, err);

    /* A trial on this thread means something only on the workload's kind of core. */
    const struct cpuset home = affinity_get(arena, 0);
    affinity_set(request->cpus);

    const bool ok = probe(arena, pmus, request, layout, err);
    affinity_set(home);
    return ok;
}

void layout_close(struct layout *layout)
{
    for (size_t i = 0; i < layout->anchor_count; i++)
        fd_close(&layout->anchors[i]);
}
