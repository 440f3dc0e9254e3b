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

size_t service_client(const struct results *results, struct trial_results trials, size_t service)
{
    const struct condition *mix = trials.at[0]->condition;
    size_t client = mix->count, last = mix->count, candidates = 0;
    double most = -1;

    for (size_t i = 0; i < mix->count; i++) {
        if (mix->members[i].role != ROLE_MEASURED)
            continue;

        const double busy = busyness(results, trials, i, mix->members[service].name);
        client = busy > most ? i : client;
        most = fmax(most, busy);
        last = i;
        candidates++;
    }
    /* Without baselines, nothing tells which of several it is. */
    return candidates == 1 ? last : client;
}

static const struct observation *share_of(struct arena *arena, const struct observation *service,
                                          double share)
{
    struct observation *scaled = observation_copy(arena, service);

    for (size_t i = 0; i < service->measures->count; i++)
        if (service->measures->at[i].kind != MEASURE_DERIVED)
            observation_scale(scaled, i, share);
    return scaled;
}

static const struct observation *for_one_completion(struct arena *arena,
                                                    const struct observation *service,
                                                    const struct observation *client)
{
    return share_of(arena, service,
                    client->values[WALL_MEASURE].value / service->values[WALL_MEASURE].value);
}

struct pairing service_pairing(struct arena *arena, const struct results *results,
                               struct trial_results trials, size_t service, size_t client)
{
    const char *name = trials.at[0]->condition->members[service].name;
    const struct pairing pairing = pairing_new(arena, trials);

    for (size_t r = 0; r < trials.count; r++) {
        const struct trial_result *trial = trials.at[r];
        const struct trial_result *solo = results_solo(results, trial, client);
        const struct observation *alone = solo ? observation_named(solo, name) : NULL;

        pairing.after[r] =
            for_one_completion(arena, &trial->observations[service], &trial->observations[client]);
        if (alone) {
            pairing.before[r] =
                baseline_from(arena, for_one_completion(arena, alone, solo->observations));
            pairing.before[r].doubts = solo->doubts;
        }
    }
    return pairing;
}

/* By its first throughput. A client without one is taken to do the same in each completion. */
static double work_of(const struct observation *client)
{
    for (size_t i = 0; i < client->measures->count; i++) {
        const struct measure *measure = &client->measures->at[i];

        if (measure->kind == MEASURE_METRIC && measure->higher_is_better)
            return client->values[i].value * client->values[WALL_MEASURE].value;
    }
    return 1;
}

const struct observation *service_for_like_work(struct arena *arena,
                                                const struct observation *service,
                                                const struct observation *client,
                                                const struct observation *other)
{
    const double share = work_of(other) / work_of(client);

    return share_of(arena, service, isnormal(share) ? share : NAN);
}

bool service_compares(const struct measure *measure)
{
    return measure->kind <= MEASURE_COUNTER || measure->kind == MEASURE_DERIVED ||
           same(measure->name, "cpu_wait") || measure_is_of_resource(measure);
}
