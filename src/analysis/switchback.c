#include "analysis/switchback.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/period_doubts.h"
#include "analysis/period_sums.h"
#include "base/clock.h"

struct source {
    struct catalogue *catalogue;
    const struct record *record;
    const struct trial_result *trial;
    struct switchback_result *result;
};

static enum role role_at(struct source source, size_t workload)
{
    return source.record->workloads[workload].workload->role;
}

/* The workload's own observation, with other measures. */
static struct observation observation_of(struct source source, size_t workload,
                                         const struct workload_record *w)
{
    struct observation observation = source.trial->observations[workload];

    observation_take_measures(source.catalogue, &observation, w);
    return observation;
}

static struct observation observe_sum(struct source source, size_t workload,
                                      const struct period_sum *sum)
{
    SCOPED_ARENA(scratch);
    const struct workload_record w =
        period_sum_record(&scratch, (struct period_subject){source.record, workload}, sum,
                          role_at(source, workload) == ROLE_MEASURED);

    return observation_of(source, workload, &w);
}

static void scale_work(struct observation *observation, double factor)
{
    for (size_t i = 0; i < observation->measures->count; i++) {
        if (measure_adds_up(&observation->measures->at[i]))
            observation_scale(observation, i, factor);
        else
            observation->values[i].weight *= factor;
    }
}

struct pair {
    struct observation alone, mixed;
};

/* For one completion of the workload `pacer`; or if that never finished, for all that it did. */
static struct pair observe_whole_run(struct source source, size_t workload, size_t pacer)
{
    struct arena *arena = source.catalogue->arena;
    const struct switched_workload *own = &source.result->workloads[pacer];
    const struct whole_run_sums sums = period_sums_over(
        arena, (struct period_subject){source.record, workload}, pacer, &own->whole);
    struct pair pair = {observe_sum(source, workload, &sums.alone),
                        observe_sum(source, workload, &sums.mixed)};
    struct observation *const both[] = {&pair.alone, &pair.mixed};

    pair.alone.noise = arena_copy(arena, &sums.alone_noise, 1, sizeof sums.alone_noise);
    pair.mixed.noise = arena_copy(arena, &sums.mixed_noise, 1, sizeof sums.mixed_noise);
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        if (!own->whole.count)
            for (size_t m = 0; m < both[i]->measures->count; m++)
                both[i]->values[m].value = NAN;
        else if (own->work_of_completion > 0)
            scale_work(both[i], own->work_of_completion / sums.alone.work);
        both[i]->completions = own->work_of_completion > 0;
    }
    return pair;
}

/* As if the periods in which it ran had filled the whole run. */
static struct observation observe_background(struct source source, size_t workload)
{
    SCOPED_ARENA(scratch);
    const struct switchback_record *switchback = source.record->switchback;
    const struct period_subject subject = {source.record, workload};
    struct period_sum sum = period_sum_zero(&scratch, subject);

    for (size_t b = 0; b < switchback->count; b++)
        period_sum_add(&sum, subject, block_part(&switchback->blocks[b], ALL_TOGETHER, workload),
                       1);

    struct observation observation = observe_sum(source, workload, &sum);
    scale_work(&observation, source.trial->seconds * SECOND / sum.wall_ns);
    return observation;
}

/* With no observations yet. */
static struct trial_result run_within(struct source source, size_t alone)
{
    struct trial_result run = *source.trial;

    run.kind = alone == ALL_TOGETHER ? TRIAL_MIX : TRIAL_SOLO;
    run.condition = alone == ALL_TOGETHER ? run.condition : run.observations[alone].alone;
    run.doubts = alone == ALL_TOGETHER ? run.doubts : run.observations[alone].doubts;
    run.observations = NULL;
    run.count = 0;
    return run;
}

/* A service is observed in the mix for the workload that keeps it busiest alone. */
static void add_services(struct source source, size_t client, struct observation *in_mix,
                         double *most_busy)
{
    struct trial_result *alone = &source.result->workloads[client].alone;

    for (size_t i = 0; i < source.trial->count; i++) {
        if (role_at(source, i) != ROLE_SERVICE)
            continue;

        const struct pair pair = observe_whole_run(source, i, client);
        const double busy =
            fmax(pair.alone.values[CPU_MEASURE].value / pair.alone.values[WALL_MEASURE].value, 0);
        APPEND(source.catalogue->arena, alone->observations, alone->count, pair.alone);
        if (!in_mix[i].measures || busy > most_busy[i]) {
            in_mix[i] = pair.mixed;
            most_busy[i] = busy;
        }
    }
}

static struct observation *observe_mix(struct source source)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = source.catalogue->arena;
    struct observation *in_mix = NEW_ARRAY(arena, struct observation, source.trial->count);
    double *most_busy = NEW_ARRAY(&scratch, double, source.trial->count);

    for (size_t i = 0; i < source.trial->count; i++) {
        struct trial_result *alone = &source.result->workloads[i].alone;

        if (role_at(source, i) == ROLE_BACKGROUND)
            in_mix[i] = observe_background(source, i);
        if (role_at(source, i) != ROLE_MEASURED)
            continue;

        const struct pair pair = observe_whole_run(source, i, i);
        in_mix[i] = pair.mixed;
        *alone = run_within(source, i);
        APPEND(arena, alone->observations, alone->count, pair.alone);
        add_services(source, i, in_mix, most_busy);
    }
    return in_mix;
}

static void add_part(struct source source, const struct period *period, size_t workload,
                     struct period_result *result)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = source.catalogue->arena;
    const struct period_part *part = &period->parts[workload];
    const struct period_subject subject = {source.record, workload};
    const bool is_measured = role_at(source, workload) == ROLE_MEASURED;
    struct period_sum sum = period_sum_zero(&scratch, subject);
    size_t count = result->run.count;

    period_sum_add(&sum, subject, part, 1);
    sum.work = part_stretch(part, WASHOUT_QUARTERS).progress;

    struct workload_record w = period_sum_record(&scratch, subject, &sum, is_measured);
    APPEND(&scratch, w.measures.at, w.measures.count,
           {"other_load", "", MEASURE_OTHER, part->other_load, 1, .status = COUNT_COUNTED});
    APPEND(arena, result->uses, count,
           is_measured ? source.result->workloads[workload].whole.uses[result->block]
                       : BLOCK_COUNTED);
    APPEND(arena, result->run.observations, result->run.count,
           observation_of(source, workload, &w));
}

/* As in a run alone, the workload comes before its services. */
static struct period_result observe_period(struct source source, const struct period *period,
                                           size_t block)
{
    struct period_result result = {run_within(source, period->alone), source.trial->condition->mix,
                                   block, .start_ns = period->start_ns};

    if (period->alone != ALL_TOGETHER)
        add_part(source, period, period->alone, &result);
    for (size_t i = 0; i < source.trial->count; i++)
        if (period->alone == ALL_TOGETHER || role_at(source, i) == ROLE_SERVICE)
            add_part(source, period, i, &result);
    return result;
}

static void add_block(struct source source, size_t position)
{
    const struct period_block *block = &source.record->switchback->blocks[position];
    struct switchback_result *result = source.result;
    bool counts = false, is_disturbed = false;

    for (size_t i = 0; i < block->count; i++) {
        const size_t alone = block->periods[i].alone;
        const enum block_use *uses =
            alone != ALL_TOGETHER ? result->workloads[alone].whole.uses : NULL;
        const enum block_use use = uses ? uses[position] : BLOCK_SET_ASIDE;

        counts |= use == BLOCK_COUNTED;
        is_disturbed |= use == BLOCK_DISTURBED;
        APPEND(source.catalogue->arena, result->periods, result->period_count,
               observe_period(source, &block->periods[i], position));
    }
    result->longest_ns = MAX(result->longest_ns, block->period_ns);
    result->blocks += counts;
    result->disturbed += is_disturbed;
}

void switchback_observe(struct catalogue *catalogue, const struct record *record,
                        struct trial_result *trial)
{
    struct arena *arena = catalogue->arena;
    const struct switchback_record *switchback = record->switchback;
    struct switchback_result *result = NEW(arena, struct switchback_result);
    const struct source source = {catalogue, record, trial, result};

    result->workloads = NEW_ARRAY(arena, struct switched_workload, trial->count);
    for (size_t i = 0; i < trial->count; i++) {
        if (role_at(source, i) != ROLE_MEASURED)
            continue;
        result->workloads[i] = (struct switched_workload){
            .whole = whole_run_of(arena, record, i),
            .progress = catalogue_text(catalogue, switchback->progress[i].source),
            .work_of_completion = switchback->progress[i].of_completion};
        if (!trial->failure)
            periods_add_doubts(arena, record, i, &result->workloads[i].whole, trial);
    }
    for (size_t b = 0; b < switchback->count; b++)
        add_block(source, b);
    result->period_ns = switchback_period_ns(switchback);
    trial->observations = observe_mix(source);
    trial->switchback = result;
}
