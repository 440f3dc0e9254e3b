#include "run/tally.h"

struct tally tally_zero(struct arena *arena, size_t count)
{
    return (struct tally){.readings = NEW_ARRAY(arena, struct reading, count), .count = count};
}

void tally_clear(struct tally *tally)
{
    memset(tally->readings, 0, tally->count * sizeof *tally->readings);
    *tally = (struct tally){.readings = tally->readings, .count = tally->count};
}

void tally_assign(struct tally *to, const struct tally *from)
{
    struct reading *readings = to->readings;

    *to = *from;
    to->readings = memcpy(readings, from->readings, from->count * sizeof *readings);
}

void tally_add(struct tally *sum, const struct tally *added)
{
    for (size_t i = 0; i < sum->count; i++)
        reading_add(&sum->readings[i], added->readings[i]);
    sum->wall_ns += added->wall_ns;
    sum->cpu_ns += added->cpu_ns;
    sum->others_ns += added->others_ns;
    sum->sched.ran_ns += added->sched.ran_ns;
    sum->sched.waited_ns += added->sched.waited_ns;
}

struct tally tally_since(struct arena *arena, const struct tally *after, const struct tally *before)
{
    struct tally span = tally_zero(arena, after->count);

    for (size_t i = 0; i < span.count; i++)
        span.readings[i] = reading_since(after->readings[i], before->readings[i]);
    span.wall_ns = after->wall_ns - before->wall_ns;
    span.cpu_ns = after->cpu_ns - before->cpu_ns;
    span.others_ns = after->others_ns - before->others_ns;
    span.sched.ran_ns = after->sched.ran_ns - before->sched.ran_ns;
    span.sched.waited_ns = after->sched.waited_ns - before->sched.waited_ns;
    return span;
}

void tally_spoil(struct tally *tally, enum flaw flaw)
{
    for (size_t i = 0; flaw != FLAW_NONE && i < tally->count; i++)
        reading_add(&tally->readings[i], (struct reading){.flaw = flaw});
}

static struct reading reading_of(const struct tally *tally, size_t entry, enum event_source source,
                                 struct usage usage)
{
    const enum flaw flaw = tally->readings[entry].flaw;
    const int64_t ns = source == SOURCE_WALL_TIME   ? tally->wall_ns
                       : source == SOURCE_USER_TIME ? usage.user_ns
                                                    : usage.system_ns;

    if (source == SOURCE_KERNEL || (flaw != FLAW_NONE && flaw < FLAW_UNREADABLE))
        return tally->readings[entry];
    if (ns == UNKNOWN)
        return (struct reading){.flaw = FLAW_NO_USAGE};
    return (struct reading){(uint64_t)ns, (uint64_t)ns, (uint64_t)ns, FLAW_NONE};
}

struct counts tally_counts(struct arena *arena, const struct tally *tally,
                           const struct layout *layout, struct usage usage, bool scale)
{
    const struct counts counts = {NEW_ARRAY(arena, struct count, layout->count), layout->count};

    for (size_t i = 0; i < counts.count; i++) {
        const struct layout_entry *entry = &layout->entries[i];

        counts.at[i] = entry->blank;
        count_settle(&counts.at[i], reading_of(tally, i, entry->event->source, usage), scale);
    }
    return counts;
}

int64_t tally_waited_ns(const struct tally *tally)
{
    if (tally->sched.waited_ns < 0 || tally->others_ns > tally->sched.ran_ns / 3 ||
        (!tally->sched.ran_ns && !tally->sched.waited_ns))
        return UNKNOWN;
    return tally->sched.waited_ns;
}
