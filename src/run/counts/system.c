#include "run/counts/system.h"

#include <sys/param.h>

#include "base/file.h"
#include "perf/pmu.h"

static int64_t package_of(struct arena *arena, uint32_t cpu)
{
    return file_number(
        arena_printf(arena, "/sys/devices/system/cpu/cpu%u/topology/physical_package_id", cpu), 0);
}

static struct cpuset cpus_for(struct arena *arena, const struct event *event, struct cpuset chosen)
{
    SCOPED_ARENA(scratch);
    struct cpuset found = {0};

    if (!event->pmu || !event->pmu->socket_wide || !event->pmu->cpus.count)
        return chosen;
    for (size_t i = 0; i < event->pmu->cpus.count; i++) {
        const uint32_t agent = event->pmu->cpus.at[i];
        const int64_t package = package_of(&scratch, agent);
        bool wanted = cpuset_has(chosen, agent);

        for (size_t j = 0; !wanted && j < chosen.count; j++)
            wanted = package_of(&scratch, chosen.at[j]) == package;
        if (wanted)
            cpuset_add(arena, &found, agent);
    }
    /* Some PMUs serve the whole machine from one CPU. */
    return found.count ? found : event->pmu->cpus;
}

struct system system_lay_out(struct arena *arena, const struct plan *plan)
{
    const struct events events = plan->system.events;
    struct cpuset *where = NEW_ARRAY(arena, struct cpuset, events.count);
    struct cpuset all = {0};

    for (size_t e = 0; e < events.count; e++) {
        where[e] = cpus_for(arena, &events.at[e], plan->system.cpus);
        cpuset_merge(arena, &all, where[e]);
    }

    const struct system system = {NEW_ARRAY(arena, struct system_row, all.count), all.count,
                                  events.count};
    for (size_t i = 0; i < all.count; i++) {
        struct system_row *row = &system.rows[i];
        struct events own = {0};

        row->cpu = all.at[i];
        row->origins = NEW_ARRAY(arena, size_t, events.count);

        for (size_t e = 0; e < events.count; e++) {
            if (cpuset_has(where[e], row->cpu)) {
                row->origins[own.count] = e;
                APPEND(arena, own.at, own.count, events.at[e]);
            }
        }
        row->request = layouts_request(plan, own, cpuset_of(arena, row->cpu));
        row->request.machine_wide = true;
        row->request.twice = false;
    }
    return system;
}

bool system_open(struct arena *arena, struct system *system, struct layouts *layouts,
                 struct error *err)
{
    for (struct system_row *row = system->rows; row < system->rows + system->count; row++) {
        const struct layout *layout = layouts_find(layouts, &row->request, err);

        if (layout)
            meter_init(arena, &row->meter, layout);
        if (!layout || !meter_attach(&row->meter, CPU_TARGET(row->cpu), (struct counting){0}, err))
            return FAIL_WITHIN(err, "--system");
        row->enabled_ns = clock_now();
    }
    return true;
}

void system_close(struct system *system)
{
    for (size_t i = 0; i < system->count; i++)
        meter_detach(&system->rows[i].meter);
}

void system_read(struct system *system)
{
    for (struct system_row *row = system->rows; row < system->rows + system->count; row++) {
        const int64_t elapsed_ns = clock_now() - row->enabled_ns;

        meter_read(&row->meter, READ_WAITING);
        /* Nothing shows that the counters have ended, but that their time stands still. */
        if (row->meter.life.cpu_ns < elapsed_ns - elapsed_ns / 200 - MILLISECOND)
            row->meter.flaw = FLAW_OFFLINE;
        meter_sum(&row->meter);
    }
}

/* Each CPU is scaled by its own times first. A sum with a part missing has no value. */
static void add_count(struct count *sum, const struct count *part)
{
    if (!sum->event || (count_has_value(sum) && !count_has_value(part))) {
        *sum = *part;
    } else if (count_has_value(sum)) {
        sum->status = MAX(sum->status, part->status);
        sum->reason = sum->reason ? sum->reason : part->reason;
        sum->value += part->value;
        sum->raw += part->raw;
        sum->enabled_ns += part->enabled_ns;
        sum->running_ns += part->running_ns;
    }
}

void system_report(struct arena *arena, const struct system *system, enum span span, enum flaw flaw,
                   bool scale, struct record *record)
{
    record->system.cpus = NEW_ARRAY(arena, struct cpu_record, system->count);
    record->system.count = system->count;
    record->system.total =
        (struct counts){NEW_ARRAY(arena, struct count, system->event_count), system->event_count};

    for (size_t i = 0; i < system->count; i++) {
        const struct system_row *row = &system->rows[i];
        struct totals totals = meter_span(arena, &row->meter, span);

        totals_spoil(&totals, flaw);

        const struct counts counts =
            totals_counts(arena, &totals, row->meter.layout, NO_USAGE, scale);
        record->system.cpus[i] = (struct cpu_record){row->cpu, counts};
        /* One that the layout has added of itself is in no total. */
        for (size_t e = 0; e < row->request.events.count; e++)
            add_count(&record->system.total.at[row->origins[e]], &counts.at[e]);
    }
}
