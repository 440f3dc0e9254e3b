#include "run/counts/totals.h"

struct totals totals_zero(struct arena *arena, size_t count)
{
    return (struct totals){.readings = NEW_ARRAY(arena, struct reading, count), .count = count};
}

void totals_clear(struct totals *totals)
{
    memset(totals->readings, 0, totals->count * sizeof *totals->readings);
    *totals = (struct totals){.readings = totals->readings, .count = totals->count};
}

void totals_assign(struct totals *to, const struct totals *from)
{
    struct reading *readings = to->readings;

    *to = *from;
    to->readings = memcpy(readings, from->readings, from->count * sizeof *readings);
}

void totals_add(struct totals *sum, const struct totals *added)
{
    for (size_t i = 0; i < sum->count; i++)
        reading_add(&sum->readings[i], added->readings[i]);
    sum->wall_ns += added->wall_ns;
    sum->cpu_ns += added->cpu_ns;
    sum->others_ns += added->others_ns;
    sum->has_cgroup |= added->has_cgroup;
    sum->user_ns += added->user_ns;
    sum->system_ns += added->system_ns;
    sum->has_sched |= added->has_sched;
    sum->sched.ran_ns += added->sched.ran_ns;
    sum->sched.waited_ns += added->sched.waited_ns;
}

struct totals totals_since(struct arena *arena, const struct totals *after,
                           const struct totals *before)
{
    struct totals span = totals_zero(arena, after->count);

    for (size_t i = 0; i < span.count; i++)
        span.readings[i] = reading_since(after->readings[i], before->readings[i]);
    span.wall_ns = after->wall_ns - before->wall_ns;
    span.cpu_ns = after->cpu_ns - before->cpu_ns;
    span.has_cgroup = after->has_cgroup;
    span.user_ns = after->user_ns - before->user_ns;
    span.system_ns = after->system_ns - before->system_ns;
    span.has_sched = after->has_sched;
    span.others_ns = after->others_ns - before->others_ns;
    span.sched.ran_ns = after->sched.ran_ns - before->sched.ran_ns;
    span.sched.waited_ns = after->sched.waited_ns - before->sched.waited_ns;
    return span;
}

void totals_spoil(struct totals *totals, enum flaw flaw)
{
    if (flaw != FLAW_NONE)
        for (size_t i = 0; i < totals->count; i++)
            reading_add(&totals->readings[i], (struct reading){.flaw = flaw});
}

static struct reading reading_of(const struct totals *totals, size_t entry,
                                 enum event_source source, struct usage usage)
{
    const enum flaw flaw = totals->readings[entry].flaw;
    const int64_t ns = source == SOURCE_WALL_TIME   ? totals->wall_ns
                       : source == SOURCE_USER_TIME ? usage.user_ns
                                                    : usage.system_ns;

    if (source == SOURCE_KERNEL || (flaw != FLAW_NONE && flaw < FLAW_UNREADABLE))
        return totals->readings[entry];
    if (ns == UNKNOWN)
        return (struct reading){.flaw = FLAW_NO_USAGE};
    return (struct reading){(uint64_t)ns, (uint64_t)ns, (uint64_t)ns, FLAW_NONE};
}

struct counts totals_counts(struct arena *arena, const struct totals *totals,
                            const struct layout *layout, struct usage usage, bool scale)
{
    const struct counts counts = {NEW_ARRAY(arena, struct count, layout->count), layout->count};

    for (size_t i = 0; i < counts.count; i++) {
        const struct layout_entry *entry = &layout->entries[i];

        counts.at[i] = entry->blank;
        count_settle(&counts.at[i], reading_of(totals, i, entry->event->source, usage), scale);
    }
    return counts;
}

int64_t totals_waited_ns(const struct totals *totals)
{
    if (totals->sched.waited_ns < 0 || totals->others_ns > totals->sched.ran_ns / 3 ||
        !totals->has_sched)
        return UNKNOWN;
    return totals->sched.waited_ns;
}
