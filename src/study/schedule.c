#include "study/schedule.h"

#include "analysis/shard.h"
#include "base/random.h"
#include "base/shell.h"

struct names schedule_tried(struct arena *arena, const struct results *results,
                            const struct names *earlier)
{
    struct names cells = {0};

    for (size_t i = 0; i < results->trials.count; i++) {
        const struct trial_result *trial = results->trials.at[i];

        if (results_is_whole(results, trial) ||
            (earlier && trial->kind == TRIAL_MIX && !names_find(earlier, trial->attempt_id)))
            *names_entry(arena, &cells,
                         cell_key(arena, trial->round, (uint64_t)trial->condition->mix)) = 1;
    }
    return cells;
}

struct names schedule_done(struct arena *arena, const struct results *results)
{
    return schedule_tried(arena, results, NULL);
}

static struct cells own_cells(const struct design *design)
{
    return shard_cells(design->options.shard, design->options.rounds * design->mix_count);
}

static void shuffle(struct schedule schedule, uint64_t seed, uint64_t round)
{
    uint64_t state = random_next(&seed) ^ random_next(&round) << 1;

    for (size_t i = schedule.count; i > 1; i--) {
        const size_t other = (size_t)random_below(&state, i);
        const struct planned_run planned_run = schedule.at[other];

        schedule.at[other] = schedule.at[i - 1];
        schedule.at[i - 1] = planned_run;
    }
}

struct schedule schedule_round(struct arena *arena, const struct design *design,
                               const struct names *done, uint64_t round)
{
    const struct study_options *options = &design->options;
    const struct cells share = own_cells(design);
    bool *needed = NEW_ARRAY(arena, bool, design->baseline_count);
    struct schedule schedule = {0};

    for (size_t m = 0; m < design->mix_count; m++) {
        const uint64_t cell = round * design->mix_count + m;

        /* Rounds beyond the plan are those that --precision adds. */
        if ((round < options->rounds && (cell < share.first || cell >= share.end)) ||
            (done->count && names_find(done, cell_key(arena, round, m))))
            continue;
        APPEND(arena, schedule.at, schedule.count,
               {&design->mixes[m], TRIAL_MIX, .mix = (int64_t)m});
        for (size_t b = 0; b < design->mixes[m].baseline_count; b++)
            needed[design->mixes[m].baselines[b]] = true;
    }
    for (size_t b = 0; b < design->baseline_count; b++)
        for (enum trial_kind kind = TRIAL_SOLO; needed[b] && kind <= TRIAL_CONTROL; kind++)
            APPEND(arena, schedule.at, schedule.count,
                   {&design->baselines[b], kind, .mix = UNKNOWN});
    shuffle(schedule, options->seed, round);
    return schedule;
}

struct schedule schedule_with_warm_up(struct arena *arena, const struct design *design,
                                      struct schedule round)
{
    struct schedule schedule = {0};
    struct names warmed = {0};

    for (const struct planned_run *run = round.at; run < round.at + round.count; run++) {
        const struct workload *workload = run->trial->plan.workloads;
        size_t *runs = names_entry(
            arena, &warmed,
            arena_printf(arena, "%s %s", workload->name, shell_command(arena, workload->argv)));

        for (; run->kind == TRIAL_SOLO && *runs < design->options.warmup; ++*runs)
            APPEND(arena, schedule.at, schedule.count, {run->trial, TRIAL_SOLO, UNKNOWN, true});
    }
    for (size_t i = 0; i < round.count; i++)
        APPEND(arena, schedule.at, schedule.count, round.at[i]);
    return schedule;
}

struct schedule schedule_profile(struct arena *arena, const struct design *design, size_t mix)
{
    const struct trial *trial = &design->mixes[mix];
    struct schedule schedule = {0};

    APPEND(arena, schedule.at, schedule.count, {trial, TRIAL_PROFILE, .mix = (int64_t)mix});
    for (size_t b = 0; b < trial->baseline_count; b++)
        APPEND(arena, schedule.at, schedule.count,
               {&design->baselines[trial->baselines[b]], TRIAL_PROFILE, .mix = (int64_t)mix});
    return schedule;
}

uint64_t schedule_count(const struct design *design, const struct names *done)
{
    const struct cells share = own_cells(design);
    uint64_t count = 0;

    for (uint64_t round = share.first / design->mix_count; round * design->mix_count < share.end;
         round++) {
        SCOPED_ARENA(scratch);

        count += schedule_round(&scratch, design, done, round).count;
    }
    return count;
}

bool schedule_owes_profile(const struct design *design, const struct results *results, size_t mix)
{
    const struct cells share = own_cells(design);

    for (size_t i = 0; i < results->profiles.count; i++)
        if (!results->profiles.at[i]->failure &&
            (size_t)results->profiles.at[i]->condition->mix == mix)
            return false;
    return design->options.profile && mix >= share.first && mix < share.end;
}
