#include "run/counts/meter.h"

#include <stdlib.h>
#include <sys/param.h>

void meter_init(struct arena *arena, struct meter *meter, const struct layout *layout)
{
    *meter = (struct meter){
        .layout = layout,
        .life = totals_zero(arena, layout->count),
        .earlier = totals_zero(arena, layout->count),
        .total = totals_zero(arena, layout->count),
        .opening = totals_zero(arena, layout->count),
        .ticked = totals_zero(arena, layout->count),
    };
}

bool meter_attach(struct meter *meter, struct perf_target target, struct counting counting,
                  struct error *err)
{
    struct counters *counters = counters_open(meter->layout, target, counting, err);

    if (!counters)
        return false;
    meter->counters =
        memory_checked(reallocarray(meter->counters, meter->count + 1, sizeof(struct counters *)));
    meter->counters[meter->count++] = counters;
    return true;
}

bool meter_attach_by_cpu(struct meter *meter, pid_t pid, struct cpuset cpus,
                         struct counting counting, struct error *err)
{
    for (size_t i = 0; i < cpus.count; i++)
        if (!meter_attach(meter, THREAD_ON_CPU(pid, cpus.at[i]), counting, err))
            return false;
    meter->anywhere = counters_open_clock(THREAD_TARGET(pid), counting, err);
    return meter->anywhere != NULL;
}

void meter_detach(struct meter *meter)
{
    counters_close(meter->anywhere);
    meter->anywhere = NULL;
    while (meter->count)
        counters_close(meter->counters[--meter->count]);
    free(meter->counters);
    meter->counters = NULL;
}

/*
 * The clock for any CPU is read and stopped before the others, so that only time elsewhere puts it
 * ahead of them. They stop because processes that end later must report no more than the total.
 */
static void read_anywhere(struct meter *meter, enum patience patience)
{
    counters_read(meter->anywhere, patience);
    if (patience != READ_LAST)
        return;
    counters_freeze(meter->anywhere);
    for (size_t c = 0; c < meter->count; c++)
        counters_freeze(meter->counters[c]);
}

/* The kernel does not keep up the enabled time of a task that exits on another CPU. */
static void join_cpus(struct meter *meter, enum patience patience)
{
    struct totals *life = &meter->life;
    uint64_t present_ns = 0;

    for (size_t c = 0; c < meter->count; c++)
        present_ns += counters_present_ns(meter->counters[c]);
    for (size_t i = 0; i < life->count; i++)
        life->readings[i].enabled_ns = MAX(present_ns, life->readings[i].running_ns);
    life->cpu_ns = (int64_t)MAX(present_ns, counters_present_ns(meter->anywhere));
    if (counters_present_ns(meter->anywhere) > present_ns &&
        (patience == READ_LAST || counters_are_steady(meter->anywhere)))
        meter->flaw = MAX(meter->flaw, FLAW_STRAYED);
}

bool meter_read(struct meter *meter, enum patience patience)
{
    struct totals *life = &meter->life;

    if (meter->anywhere)
        read_anywhere(meter, patience);
    for (size_t c = 0; c < meter->count; c++)
        if (!counters_read(meter->counters[c], patience))
            return false;
    meter->read_ns = clock_now();

    memset(life->readings, 0, life->count * sizeof *life->readings);
    life->cpu_ns = 0;
    for (size_t c = 0; c < meter->count; c++) {
        for (size_t i = 0; i < life->count; i++)
            reading_add(&life->readings[i], counters_readings(meter->counters[c])[i]);
        life->cpu_ns += MAX(counters_cpu_ns(meter->counters[c]), 0);
    }
    if (meter->anywhere)
        join_cpus(meter, patience);
    return true;
}

void meter_sum(struct meter *meter)
{
    totals_spoil(&meter->life, meter->flaw);
    if (meter->sealed)
        return;
    totals_assign(&meter->total, &meter->earlier);
    /* A restart that has yet to reach its exec adds nothing, and spoils nothing. */
    if (meter->life.wall_ns || !meter->earlier.wall_ns)
        totals_add(&meter->total, &meter->life);
}

void meter_retire(struct meter *meter)
{
    totals_add(&meter->earlier, &meter->life);
    totals_clear(&meter->life);
    meter->flaw = FLAW_NONE;
}

void meter_clear(struct meter *meter)
{
    struct totals *all[] = {&meter->life, &meter->earlier, &meter->total, &meter->opening,
                            &meter->ticked};

    for (size_t i = 0; i < COUNT_OF(all); i++)
        totals_clear(all[i]);
    meter->flaw = FLAW_NONE;
}

void meter_mark_opening(struct meter *meter)
{
    totals_assign(&meter->opening, &meter->total);
    meter_mark_tick(meter);
}

void meter_mark_tick(struct meter *meter)
{
    totals_assign(&meter->ticked, &meter->total);
}

struct totals meter_span(struct arena *arena, const struct meter *meter, enum span span)
{
    return totals_since(arena, &meter->total,
                        span == SPAN_WINDOW ? &meter->opening : &meter->ticked);
}
