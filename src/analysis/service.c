#include "analysis/service.h"

#include <math.h>

static const struct observation *observation_named(const struct trial_result *trial,
                                                   const char *name)
{
    for (size_t i = 0; i < trial->count; i++)
        if (same(trial->observations[i].alone->members->name, name))
            return &trial->observations[i];
    return NULL;
}

/* Its shares of a CPU in the baselines of one workload, summed. Negative if one lacks it. */
static double busyness(const struct results *results, struct trial_results trials, size_t client,
                       const char *name)
{
    double sum = 0;

    for (size_t r = 0; r < trials.count; r++) {
        const struct trial_result *solo = results_solo(results, trials.at[r], client);
        const struct observation *service = solo ? observation_named(solo, name) : NULL;

        if (!service)
            return -1;
        sum += fmax(service->values[CPU_MEASURE].value / service->values[WALL_MEASURE].value, 0);
    }
    return sum;
}

static const struct observation *for_one_completion(struct arena *arena,
                                                    const struct observation *service,
                                                    const struct observation *client)
{
    struct observation *scaled = arena_copy(arena, service, 1, sizeof *service);
    const double share = client->values[WALL_MEASURE].value / service->values[WALL_MEASURE].value;

    scaled->values =
        arena_copy(arena, service->values, service->measures->count, sizeof *service->values);
    for (size_t i = 0; i < service->measures->count; i++)
        if (service->measures->at[i].kind != MEASURE_DERIVED)
            scaled->values[i].value *= share;
    return scaled;
}

void service_summarize(struct arena *arena, const struct results *results,
                       struct trial_results trials, size_t index, struct member_summary *service)
{
    SCOPED_ARENA(scratch);
    const struct condition *mix = trials.at[0]->condition;
    const struct measures *measures = trials.at[0]->observations[index].measures;
    const struct pairing pairing = pairing_new(&scratch, trials);
    size_t client = mix->count;
    double most = -1;

    for (size_t i = 0; i < mix->count; i++) {
        const double busy = busyness(results, trials, i, service->name);

        client = busy > most ? i : client;
        most = fmax(most, busy);
    }
    if (client == mix->count)
        return;
    service->client = mix->members[client].name;
    for (size_t r = 0; r < trials.count; r++) {
        const struct trial_result *trial = trials.at[r];
        const struct trial_result *solo = results_solo(results, trial, client);

        pairing.before[r] = baseline_from(
            &scratch, for_one_completion(&scratch, observation_named(solo, service->name),
                                         solo->observations));
        pairing.after[r] =
            for_one_completion(&scratch, &trial->observations[index], &trial->observations[client]);
        doubts_add(&service->doubts, solo->doubts);
        doubts_add(&service->doubts, trial->doubts);
    }
    /* Its rusage and metrics cover its start and its end too, and so are left out. */
    for (size_t i = 0; i < measures->count; i++)
        if (measures->at[i].kind <= MEASURE_COUNTER || measures->at[i].kind == MEASURE_DERIVED ||
            same(measures->at[i].name, "cpu_wait"))
            APPEND(arena, service->changes, service->change_count,
                   change_between(arena, pairing, &measures->at[i], i));
}
