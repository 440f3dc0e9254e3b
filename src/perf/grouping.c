#include "perf/grouping.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"

/* Events that go into a group together: a single one, or the contents of braces. */
struct unit {
    struct layout_group group;
    bool hardware; /* it competes for counters */
    bool apart;    /* it has flags that would spread to others */
    uint32_t bundle;
};

struct packer {
    struct arena *arena;
    struct layout *layout;
    struct perf_target target;
    struct unit *units;
    size_t unit_count;
};

/*
 * Opening proves nothing: a group with one event too many opens, and so does one that needs the
 * NMI watchdog's counter, and neither ever runs. So run it. Pinned, it takes precedence over
 * groups that merely take turns, and its read gives nothing if it did not get on the PMU.
 */
bool grouping_runs(const struct perf_event_attr *attrs, size_t count, struct perf_target target)
{
    SCOPED_ARENA(scratch);
    int *fds = NEW_ARRAY(&scratch, int, count);
    uint64_t value_and_running[2] = {0};
    size_t opened = 0;

    for (; opened < count; opened++) {
        struct perf_event_attr attr = attrs[opened];

        attr.disabled = attr.pinned = opened == 0;
        attr.exclusive = 0;
        attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
        fds[opened] = perf_open(&attr, target, opened ? fds[0] : -1);
        if (fds[opened] < 0)
            break;
    }

    const bool ran = opened == count && ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0) == 0 &&
                     read(fds[0], value_and_running, sizeof value_and_running) > 0 &&
                     value_and_running[1] > 0;
    while (opened)
        fd_close(&fds[--opened]);
    return ran;
}

uint32_t grouping_capacity(const struct perf_event_attr *attr)
{
    struct perf_event_attr copies[64];
    uint32_t count = 0;

    for (; count < COUNT_OF(copies); count++) {
        copies[count] = *attr;
        if (!grouping_runs(copies, count + 1, THREAD_TARGET(0)))
            break;
    }
    return count;
}

static bool is_software(uint32_t type)
{
    return type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT ||
           type == PERF_TYPE_BREAKPOINT;
}

/* To the kernel, some PMUs from sysfs are software too, like msr. */
static int claim_to_lead(const struct layout_entry *entry)
{
    return !is_software(entry->attr.type) + perf_is_core_event(entry->event) +
           (entry->role == TOPDOWN_SLOTS);
}

void grouping_choose_leader(const struct layout *layout, struct layout_group *group)
{
    size_t best = 0;

    for (size_t i = 1; i < group->count; i++)
        if (claim_to_lead(&layout->entries[group->members[i]]) >
            claim_to_lead(&layout->entries[group->members[best]]))
            best = i;
    if (!best)
        return;

    const size_t leader = group->members[best];
    memmove(group->members + 1, group->members, best * sizeof leader);
    group->members[0] = leader;
}

static void join(struct arena *arena, struct layout_group *group, const struct layout_group *added)
{
    for (size_t i = 0; i < added->count; i++)
        APPEND(arena, group->members, group->count, added->members[i]);
}

static bool fit_together(const struct packer *p, const struct layout_group *a,
                         const struct layout_group *b)
{
    SCOPED_ARENA(scratch);
    struct layout_group both = {0};

    join(&scratch, &both, a);
    if (b)
        join(&scratch, &both, b);
    grouping_choose_leader(p->layout, &both);

    struct perf_event_attr *attrs = NEW_ARRAY(&scratch, struct perf_event_attr, both.count);
    for (size_t i = 0; i < both.count; i++)
        attrs[i] = p->layout->entries[both.members[i]].attr;
    return grouping_runs(attrs, both.count, p->target);
}

/* Entries with the same number go together; 0 is for those that go alone. */
static uint32_t bundle_of(const struct layout *layout, const struct layout_entry *entry)
{
    const uint32_t braces = entry->event->weak ? 0 : entry->event->braces;
    bool topdown = entry->role != TOPDOWN_NONE;

    if (braces)
        for (size_t i = 0; i < layout->count; i++)
            topdown |= layout->entries[i].role != TOPDOWN_NONE &&
                       layout->entries[i].event->braces == braces;
    return topdown ? UINT32_MAX : braces;
}

static struct unit *unit_for(struct packer *p, uint32_t bundle)
{
    if (bundle)
        for (size_t i = 0; i < p->unit_count; i++)
            if (p->units[i].bundle == bundle)
                return &p->units[i];
    APPEND(p->arena, p->units, p->unit_count, {.bundle = bundle});
    return &p->units[p->unit_count - 1];
}

static void gather_units(struct packer *p)
{
    for (size_t i = 0; i < p->layout->count; i++) {
        const struct layout_entry *entry = &p->layout->entries[i];

        if (!entry->opens)
            continue;

        struct unit *unit = unit_for(p, bundle_of(p->layout, entry));
        APPEND(p->arena, unit->group.members, unit->group.count, i);
        unit->hardware |= !is_software(entry->attr.type);
        unit->group.pinned |= entry->attr.pinned;
        unit->group.exclusive |= entry->attr.exclusive;
        unit->apart = unit->group.pinned || unit->group.exclusive;
    }
}

static bool form_single_group(struct packer *p, const struct layout_request *request)
{
    struct layout_group all = {.pinned = request->pinned, .exclusive = request->exclusive};
    bool hardware = false;

    for (size_t i = 0; i < p->unit_count; i++) {
        if (p->units[i].apart)
            return false;
        hardware |= p->units[i].hardware;
        join(p->arena, &all, &p->units[i].group);
    }
    if (hardware && !fit_together(p, &all, NULL))
        return false;
    if (all.count)
        APPEND(p->arena, p->layout->groups, p->layout->group_count, all);
    return true;
}

static bool refuse_braces(struct packer *p, const struct unit *unit, bool skip, struct error *err)
{
    static const char reason[] = "these events do not fit the hardware counters together. Split "
                                 "the braces, or leave them out and let perfgroup do it";
    struct strings names = {0};

    for (size_t i = 0; i < unit->group.count; i++) {
        struct layout_entry *entry = &p->layout->entries[unit->group.members[i]];

        strings_add(p->arena, &names, entry->event->name);
        entry->opens = false;
        entry->blank.status = COUNT_UNSUPPORTED;
        entry->blank.reason = reason;
    }
    return skip || FAIL(err, STATUS_FAILED, "cannot count '{%s}': %s",
                        strings_join(p->arena, names, ","), reason);
}

static int larger_first(const void *a, const void *b)
{
    const struct layout_group *left = &((const struct unit *)a)->group;
    const struct layout_group *right = &((const struct unit *)b)->group;

    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return left->members[0] < right->members[0] ? -1 : 1;
}

static bool may_take(const struct packer *p, const struct unit *bin, const struct unit *unit)
{
    return !bin->apart && !unit->apart && bin->hardware == unit->hardware &&
           (!unit->hardware || fit_together(p, &bin->group, &unit->group));
}

/* First fit, largest first. Software events get a group of their own, which always counts. */
static void form_several_groups(struct packer *p, const struct layout_request *request,
                                bool crowded)
{
    struct unit *bins = NEW_ARRAY(p->arena, struct unit, p->unit_count);
    size_t bin_count = 0;
    size_t hardware_groups = 0;
    bool starved = false;

    qsort(p->units, p->unit_count, sizeof *p->units, larger_first);
    for (const struct unit *unit = p->units; unit < p->units + p->unit_count; unit++) {
        size_t bin = 0;

        starved |= crowded && unit->hardware && !fit_together(p, &unit->group, NULL);
        while (bin < bin_count && !may_take(p, &bins[bin], unit))
            bin++;
        if (bin == bin_count)
            bins[bin_count++] = *unit;
        else
            join(p->arena, &bins[bin].group, &unit->group);
    }
    for (struct unit *bin = bins; bin < bins + bin_count; bin++) {
        bin->group.pinned |= bin->hardware && request->pinned;
        bin->group.exclusive |= bin->hardware && request->exclusive;
        hardware_groups += bin->hardware && !bin->apart &&
                           !p->layout->entries[bin->group.members[0]].blank.socket_wide;
        APPEND(p->arena, p->layout->groups, p->layout->group_count, bin->group);
    }
    if (hardware_groups > 1)
        warnings_add(p->arena, &p->layout->notes, WARN_MULTIPLEXED,
                     "the hardware events do not fit the counters at once%s, so they are split "
                     "into %zu groups%s. Braces keep events together",
                     crowded ? " beside those of sampling and --system" : "", hardware_groups,
                     request->pinned ? "" : " that take turns");
    if (starved)
        warnings_add(p->arena, &p->layout->notes, WARN_MULTIPLEXED,
                     "sampling and --system leave too few counters for some events, which may "
                     "never be counted. Use fewer events");
}

bool grouping_check_braces(struct arena *arena, struct layout *layout,
                           const struct layout_request *request, struct perf_target target,
                           struct error *err)
{
    struct packer p = {.arena = arena, .layout = layout, .target = target};

    gather_units(&p);
    for (const struct unit *unit = p.units; unit < p.units + p.unit_count; unit++)
        if (unit->hardware && unit->group.count > 1 && !fit_together(&p, &unit->group, NULL) &&
            !refuse_braces(&p, unit, request->skip_unavailable, err))
            return false;
    return true;
}

/* With the first copy on the PMU, a second of all the events has to run too. */
static bool fits_twice(const struct packer *p)
{
    SCOPED_ARENA(scratch);
    struct layout_group all = {0};
    int *fds = NEW_ARRAY(&scratch, int, p->layout->count);
    bool hardware = false;

    for (size_t i = 0; i < p->unit_count; i++) {
        hardware |= p->units[i].hardware;
        join(&scratch, &all, &p->units[i].group);
    }
    if (!hardware)
        return true;
    grouping_choose_leader(p->layout, &all);
    for (size_t i = 0; i < all.count; i++) {
        struct perf_event_attr attr = p->layout->entries[all.members[i]].attr;

        attr.disabled = attr.pinned = i == 0;
        fds[i] = i && fds[0] < 0 ? -1 : perf_open(&attr, p->target, i ? fds[0] : -1);
    }
    ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0);

    const bool fits = fit_together(p, &all, NULL);
    for (size_t i = all.count; i--;)
        fd_close(&fds[i]);
    return fits;
}

bool grouping_form(struct arena *arena, struct layout *layout, const struct layout_request *request,
                   struct perf_target target, bool crowded, struct error *err)
{
    struct packer p = {.arena = arena, .layout = layout, .target = target};

    gather_units(&p);
    if (request->twice && !fits_twice(&p))
        return FAIL(err, STATUS_FAILED,
                    "--per-switch needs a second hardware counter for each event, and there are "
                    "too few. Name fewer events with -e");
    if (!form_single_group(&p, request))
        form_several_groups(&p, request, crowded);
    for (size_t g = 0; g < layout->group_count; g++)
        grouping_choose_leader(layout, &layout->groups[g]);
    for (size_t g = 0; g < layout->group_count; g++)
        for (size_t i = 0; i < layout->groups[g].count; i++)
            layout->entries[layout->groups[g].members[i]].blank.group = (int32_t)g;
    return true;
}
