#include "study/schedule.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/baseline.h"
#include "analysis/prediction.h"
#include "analysis/shard.h"
#include "base/random.h"
#include "base/shell.h"
#include "base/stats.h"

struct map schedule_tried(struct arena *arena, const struct results *results,
                          const struct map *earlier)
{
    struct map cells = {0};

    for (size_t i = 0; i < results->trials.count; i++) {
        const struct trial_result *trial = results->trials.at[i];

        if (trial_is_whole(results, trial) ||
            (earlier && trial->kind == TRIAL_MIX &&
             !map_find_number(earlier, text_key(trial->attempt_id))))
            *map_number(arena, &cells,
                        text_key(cell_key(arena, trial->round, (uint64_t)trial->condition->mix))) =
                1;
    }
    return cells;
}

struct map schedule_done(struct arena *arena, const struct results *results)
{
    return schedule_tried(arena, results, NULL);
}

static struct cells own_cells(const struct design *design)
{
    return shard_cells(design->options.shard, design->options.rounds * design->mix_count);
}

static void shuffle(struct schedule schedule, uint64_t *state)
{
    for (size_t i = schedule.count; i > 1; i--) {
        const size_t other = (size_t)random_below(state, i);
        const struct planned_run planned_run = schedule.at[other];

        schedule.at[other] = schedule.at[i - 1];
        schedule.at[i - 1] = planned_run;
    }
}

static struct schedule mixes_due(struct arena *arena, const struct design *design,
                                 const struct map *done, uint64_t round, const bool *selected)
{
    const struct cells share = own_cells(design);
    struct schedule mixes = {0};

    for (size_t m = 0; m < design->mix_count; m++) {
        const uint64_t cell = round * design->mix_count + m;

        if ((selected ? selected[m] : cell >= share.first && cell < share.end) &&
            !(done->count && map_find_number(done, text_key(cell_key(arena, round, m)))))
            APPEND(arena, mixes.at, mixes.count, {&design->mixes[m], TRIAL_MIX, .mix = (int64_t)m});
    }
    return mixes;
}

/*
 * A long round is cut into blocks, each with runs alone of its own, so that no mix is far from its
 * baselines. A block of pairs is a square of the matrix, which needs the fewest.
 */
enum {
    BLOCK_SIDE = 8,
    BLOCK_MIXES = BLOCK_SIDE * BLOCK_SIDE
};

static int by_strip_and_column(const void *left, const void *right, void *rows)
{
    const struct trial *mixes[] = {((const struct planned_run *)left)->trial,
                                   ((const struct planned_run *)right)->trial};
    size_t strips[2], columns[2];

    for (size_t i = 0; i < 2; i++) {
        strips[i] = (((const size_t *)rows)[*mixes[i]->baselines] - 1) / BLOCK_SIDE;
        columns[i] = mixes[i]->baselines[mixes[i]->baseline_count - 1];
    }
    return 4 * ORDER(strips[0], strips[1]) + 2 * ORDER(columns[0], columns[1]) +
           ORDER(mixes[0], mixes[1]);
}

struct block {
    struct schedule mixes;
    struct cpuset baselines;
};

static struct block *cut_into_blocks(struct arena *arena, const struct design *design,
                                     struct schedule mixes, size_t count, uint64_t *random)
{
    struct block *blocks = NEW_ARRAY(arena, struct block, count);
    size_t *rows = NEW_ARRAY(arena, size_t, design->baseline_count); /* from 1 */

    for (size_t i = 0, known = 0; i < mixes.count; i++)
        if (!rows[*mixes.at[i].trial->baselines])
            rows[*mixes.at[i].trial->baselines] = ++known;
    if (count > 1)
        qsort_r(mixes.at, mixes.count, sizeof *mixes.at, by_strip_and_column, rows);
    for (size_t b = 0; b < count; b++) {
        const size_t first = mixes.count * b / count;
        const size_t place = b ? (size_t)random_below(random, b + 1) : 0;
        struct block block = {{mixes.at + first, mixes.count * (b + 1) / count - first}, {0}};

        for (size_t m = 0; m < block.mixes.count; m++)
            for (size_t i = 0; i < block.mixes.at[m].trial->baseline_count; i++)
                cpuset_add(arena, &block.baselines,
                           (uint32_t)block.mixes.at[m].trial->baselines[i]);
        blocks[b] = blocks[place];
        blocks[place] = block;
    }
    return blocks;
}

struct schedule schedule_round(struct arena *arena, const struct design *design,
                               const struct map *done, uint64_t round, struct selection selection)
{
    const struct schedule mixes = mixes_due(arena, design, done, round, selection.mixes);
    const size_t count =
        design->options.method == METHOD_FIRST ? 1 : (mixes.count + BLOCK_MIXES - 1) / BLOCK_MIXES;
    uint64_t seed = design->options.seed;
    uint64_t random = random_next(&seed) ^ random_next(&round) << 1;
    const struct block *blocks = cut_into_blocks(arena, design, mixes, count, &random);
    struct {
        uint32_t blocks, runs;
    } *uses = arena_alloc(arena, design->baseline_count, sizeof *uses);
    struct schedule schedule = {0};

    for (size_t b = 0; selection.have_solo && b < design->baseline_count; b++)
        uses[b].blocks = uses[b].runs = selection.have_solo[b];
    for (const struct block *block = blocks; block < blocks + count; block++)
        for (size_t i = 0; i < block->baselines.count; i++)
            uses[block->baselines.at[i]].blocks++;
    for (const struct block *block = blocks; block < blocks + count; block++) {
        const size_t first = schedule.count;

        for (size_t i = 0; i < block->mixes.count; i++)
            APPEND(arena, schedule.at, schedule.count, block->mixes.at[i]);
        for (size_t i = 0; i < block->baselines.count; i++) {
            const size_t b = block->baselines.at[i];
            const bool twice =
                uses[b].blocks == 1 && (!selection.controls || selection.controls[b]);

            for (int times = 1 + twice; times--;)
                APPEND(arena, schedule.at, schedule.count,
                       {&design->baselines[b], uses[b].runs++ ? TRIAL_CONTROL : TRIAL_SOLO,
                        .mix = UNKNOWN});
        }
        shuffle((struct schedule){schedule.at + first, schedule.count - first}, &random);
    }
    return schedule;
}

struct schedule schedule_with_warm_up(struct arena *arena, const struct design *design,
                                      struct schedule round)
{
    struct schedule schedule = {0};
    struct map warmed = {0};

    for (const struct planned_run *run = round.at; run < round.at + round.count; run++) {
        const struct workload *workload = run->trial->plan.workloads;
        size_t *runs = map_number(arena, &warmed,
                                  text_key(arena_printf(arena, "%s %s", workload->name,
                                                        shell_command(arena, workload->argv))));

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

/* With --predict: those that have run, and about as many others as it will choose. */
static struct selection likely_mixes(struct arena *arena, const struct design *design,
                                     const struct map *done)
{
    const size_t count = design->baseline_count / 2;
    const size_t checks = prediction_check_pairs(count);
    struct selection selection = {0};
    size_t chosen = 0;

    if (!design->options.choice.predict || !checks)
        return selection;
    selection.mixes = NEW_ARRAY(arena, bool, design->mix_count);
    for (size_t m = 0; m < design->mix_count; m++)
        chosen += selection.mixes[m] =
            design->mixes[m].wanted || map_find_number(done, text_key(cell_key(arena, 0, m)));
    for (size_t m = 0;
         m < design->mix_count && chosen < count + PREDICTION_PROBES * (count - 2) + checks; m++) {
        chosen += !selection.mixes[m];
        selection.mixes[m] = true;
    }
    return selection;
}

uint64_t schedule_count(const struct design *design, const struct map *done)
{
    SCOPED_ARENA(arena);
    const struct selection selection = likely_mixes(&arena, design, done);
    const struct cells share = own_cells(design);
    uint64_t count = 0;

    for (uint64_t round = share.first / design->mix_count; round * design->mix_count < share.end;
         round++) {
        SCOPED_ARENA(scratch);

        count += schedule_round(&scratch, design, done, round, selection).count;
    }
    return count;
}

static struct moments *durations_of(struct arena *arena, struct map *all, const char *key)
{
    void **durations = map_pointer(arena, all, text_key(key));

    return *durations ? *durations : (*durations = NEW(arena, struct moments));
}

double schedule_seconds(const struct design *design, const struct map *done,
                        const struct results *stored)
{
    SCOPED_ARENA(arena);
    const struct cells share = own_cells(design);
    const struct selection selection = likely_mixes(&arena, design, done);
    struct map known = {0};
    struct moments any = {0}; /* for what has yet to run at all */
    double seconds = 0;

    if (!stored->trials.count && !stored->set_aside.count)
        return NAN;
    FOR_EACH_STORED (run, stored) {
        moments_add(durations_of(&arena, &known, condition_key(&arena, run->condition)),
                    run->seconds);
        moments_add(&any, run->seconds);
    }
    for (uint64_t round = share.first / design->mix_count; round * design->mix_count < share.end;
         round++) {
        SCOPED_ARENA(scratch);
        const struct schedule schedule = schedule_round(&scratch, design, done, round, selection);

        for (size_t i = 0; i < schedule.count; i++) {
            const struct moments *own =
                durations_of(&arena, &known, trial_key(&scratch, schedule.at[i].trial));

            seconds += own->count ? own->mean : any.mean;
        }
    }
    return seconds;
}

bool schedule_owes_profile(const struct design *design, const struct results *results, size_t mix)
{
    const struct cells share = own_cells(design);
    bool is_due = !design->options.choice.predict;

    for (size_t t = 0; design->options.profile && !is_due && t < results->trials.count; t++)
        is_due = (size_t)results->trials.at[t]->condition->mix == mix;
    for (size_t i = 0; i < results->profiles.count; i++)
        if (!results->profiles.at[i]->failure &&
            (size_t)results->profiles.at[i]->condition->mix == mix)
            return false;
    return design->options.profile && is_due && mix >= share.first && mix < share.end;
}
