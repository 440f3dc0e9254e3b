#include "run/meter.h"

#include <stdlib.h>
#include <sys/param.h>

void meter_init(struct arena *arena, struct meter *meter, const struct layout *layout)
{
    *meter = (struct meter){
        .layout = layout,
        .life = tally_zero(arena, layout->count),
        .earlier = tally_zero(arena, layout->count),
        .total = tally_zero(arena, layout->count),
        .opening = tally_zero(arena, layout->count),
        .ticked = tally_zero(arena, layout->count),
    };
}

bool meter_attach(struct meter *meter, struct target target, struct counting counting,
                  struct error *err)
{
    struct counters *counters = counters_open(meter->layout, target, counting, err);

    if (!counters)
        return false;
    meter->by_cpu = target.cpu >= 0;
    meter->counters =
        memory_checked(reallocarray(meter->counters, meter->count + 1, sizeof(struct counters *)));
    meter->counters[meter->count++] = counters;
    return true;
}

void meter_detach(struct meter *meter)
{
    while (meter->count)
        counters_close(meter->counters[--meter->count]);
    free(meter->counters);
    meter->counters = NULL;
}

bool meter_read(struct meter *meter, enum patience patience)
{
    struct tally *life = &meter->life;

    for (size_t c = 0; c < meter->count; c++)
        if (!counters_read(meter->counters[c], patience))
            return false;
    meter->read_ns = clock_now();

    memset(life->readings, 0, life->count * sizeof *life->readings);
    life->cpu_ns = 0;
    for (size_t c = 0; c < meter->count; c++) {
        const size_t copy = meter->by_cpu ? c : 0;

        for (size_t i = 0; i < life->count; i++)
            reading_add_copy(&life->readings[i], counters_readings(meter->counters[c])[i], copy);
        life->cpu_ns += copy ? 0 : MAX(counters_cpu_ns(meter->counters[c]), 0);
    }
    return true;
}

void meter_sum(struct meter *meter)
{
    tally_spoil(&meter->life, meter->flaw);
    if (meter->sealed)
        return;
    tally_assign(&meter->total, &meter->earlier);
    /* A restart that has yet to reach its exec adds nothing, and spoils nothing. */
    if (meter->life.wall_ns || !meter->earlier.wall_ns)
        tally_add(&meter->total, &meter->life);
}

void meter_retire(struct meter *meter)
{
    tally_add(&meter->earlier, &meter->life);
    tally_clear(&meter->life);
    meter->flaw = FLAW_NONE;
}

void meter_mark_opening(struct meter *meter)
{
    tally_assign(&meter->opening, &meter->total);
    meter_mark_tick(meter);
}

void meter_mark_tick(struct meter *meter)
{
    tally_assign(&meter->ticked, &meter->total);
}

struct tally meter_span(struct arena *arena, const struct meter *meter, enum span span)
{
    return tally_since(arena, &meter->total,
                       span == SPAN_WINDOW ? &meter->opening : &meter->ticked);
}
