#include "why/odometer.h"

#include <errno.h>
#include <math.h>
#include <strings.h>
#include <sys/param.h>

#include "perf/event_list.h"
#include "perf/probe.h"

static bool count_threads(struct arena *arena, struct odometer *odometer, struct error *err)
{
    const struct pids processes = odometer->victim->processes;

    for (size_t p = 0; p < processes.count; p++) {
        const struct pids tids = process_threads(arena, processes.at[p]);

        for (size_t t = 0; t < tids.count; t++) {
            struct counters *counters = counters_open(&odometer->layout, THREAD_TARGET(tids.at[t]),
                                                      (struct counting){.descendants = true}, err);

            if (counters)
                APPEND(arena, odometer->counters, odometer->counter_count, counters);
            else if (errno != ESRCH)
                return false;
        }
    }
    return true;
}

static bool open_event(struct arena *arena, struct odometer *odometer, const char *name,
                       struct pmus *pmus, struct error *err)
{
    struct layout_request request = {.cpus = victim_allowed_cpus(arena, odometer->victim)};

    if (!events_parse(arena, pmus, name, &request.events, err))
        return false;
    if (request.events.count != 1 || request.events.at->source != SOURCE_KERNEL)
        return FAIL(err, STATUS_USAGE, "'%s' is not one event of the kernel. Give one, or io",
                    name);
    if (!layout_probe(arena, pmus, &request, &odometer->layout, err) ||
        !count_threads(arena, odometer, err))
        return false;
    odometer->sources[BY_EVENT] =
        (struct progress_record){request.events.at->name, request.events.at->unit, NAN};
    return true;
}

bool odometer_open(struct arena *arena, struct odometer *odometer, const struct victim *victim,
                   const char *named, struct pmus *pmus, struct error *err)
{
    *odometer = (struct odometer){.victim = victim};
    if (named && strcasecmp(named, PROGRESS_BY_IO) != 0)
        return open_event(arena, odometer, named, pmus, err);
    odometer->sources[BY_IO] = (struct progress_record){PROGRESS_BY_IO, "B", NAN};
    if (!named) {
        odometer->sources[BY_CPU_TIME] = (struct progress_record){"task-clock", "ns", NAN};
        open_event(arena, odometer, "instructions", pmus, &(struct error){0});
    }
    return true;
}

void odometer_close(struct odometer *odometer)
{
    while (odometer->counter_count)
        counters_close(odometer->counters[--odometer->counter_count]);
    layout_close(&odometer->layout);
    census_free(&odometer->census);
}

static double events_gained(struct odometer *odometer)
{
    struct count count = odometer->layout.entries->blank;
    struct reading now = {0};

    for (size_t i = 0; i < odometer->counter_count; i++) {
        counters_read(odometer->counters[i], READ_WAITING);
        reading_add(&now, *counters_readings(odometer->counters[i]));
    }
    count_settle(&count, reading_since(now, odometer->reading), true);
    odometer->reading = now;
    return count_has_value(&count) ? (double)count.value : 0;
}

/* A process that a stranger reaps takes its bytes with it. */
static double bytes_gained(struct odometer *odometer)
{
    const int64_t before = odometer->bytes;

    odometer->bytes = 0;
    for (size_t i = 0; i < odometer->victim->processes.count; i++)
        odometer->bytes += process_transferred(odometer->victim->processes.at[i]);
    return (double)MAX(odometer->bytes - before, 0);
}

struct odometer_gain odometer_read(struct odometer *odometer)
{
    struct odometer_gain gain = {0};

    if (odometer->sources[BY_EVENT].source)
        gain.progress[BY_EVENT] = events_gained(odometer);
    gain.progress[BY_IO] = bytes_gained(odometer);
    census_take(&odometer->census, odometer->victim->processes);
    gain.times = census_gain(&odometer->census);
    gain.progress[BY_CPU_TIME] = (double)gain.times.ran_ns;
    return gain;
}
