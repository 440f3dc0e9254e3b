#include "study/schedule.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/baseline.h"
#include "analysis/shares.h"
#include "base/random.h"
#include "base/shell.h"
#include "base/stats.h"
#include "study/strategy.h"

struct map schedule_tried(struct arena *arena, const struct design *design,
                          const struct results *results, const struct map *earlier)
{
    struct map tried = {0};

    FOR_EACH_TRIAL (trial, results->runs.timed) {
        const bool is_recent = earlier && !map_has(earlier, text_key(trial->attempt_id));

        if (trial->lacks_baselines && !design_is_gate(design))
            continue;
        if (trial->kind == TRIAL_MIX && (is_recent || trial_is_whole(results, trial)))
            map_add(arena, &tried, NUMBER_KEY(trial->round, (uint64_t)trial->condition->mix));
    }
    return tried;
}

struct map schedule_done(struct arena *arena, const struct design *design,
                         const struct results *results)
{
    return schedule_tried(arena, design, results, NULL);
}

static struct shares shares_of(const struct design *design)
{
    return (struct shares){design->options.rounds, design->mix_count, design->options.shard.count};
}

static bool is_own(const struct design *design, struct turn turn)
{
    return shares_owner(shares_of(design), turn) == design->options.shard.index;
}

static struct schedule mixes_due(struct arena *arena, const struct design *design,
                                 const struct map *done, uint64_t round,
                                 const struct selection *selection)
{
    SCOPED_ARENA(scratch);
    const bool is_gate = design_is_gate(design);
    struct schedule mixes = {0};
    struct map due = {0};

    for (size_t m = 0; m < design->mix_count; m++) {
        const struct trial *mix = &design->mixes[m];
        const bool is_selected = selection->is_chosen
                                     ? map_has(&selection->mixes, NUMBER_KEY(mix->id))
                                     : is_own(design, (struct turn){round, m});

        if (!is_selected || map_has(done, NUMBER_KEY(round, mix->id)))
            continue;
        map_add(&scratch, &due, NUMBER_KEY(mix->id));
        /* In a gate, the default is what a variant has in place of baselines. */
        if (is_gate)
            map_add(&scratch, &due, NUMBER_KEY(mix->plain_id));
    }
    for (const struct trial *mix = design->mixes; mix < design->mixes + design->mix_count; mix++)
        if (map_has(&due, NUMBER_KEY(mix->id)))
            APPEND(arena, mixes.at, mixes.count,
                   {mix, TRIAL_MIX, mix->id,
                    .confirms = map_has(&selection->confirming, NUMBER_KEY(mix->id))});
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

/* Where a mix stands in the matrix. A strip is BLOCK_SIDE rows of it. */
struct placed_mix {
    struct planned_run run;
    size_t strip, column;
};

static int by_strip_and_column(const void *left, const void *right)
{
    const struct placed_mix *a = left;
    const struct placed_mix *b = right;

    if (a->strip != b->strip)
        return ORDER(a->strip, b->strip);
    return a->column != b->column ? ORDER(a->column, b->column) : ORDER(a->run.mix, b->run.mix);
}

/* A mix's first baseline gives its row, and its last one its column. */
static void sort_into_squares(struct schedule mixes)
{
    SCOPED_ARENA(scratch);
    struct placed_mix *placed = NEW_ARRAY(&scratch, struct placed_mix, mixes.count);
    struct map rows = {0}; /* from 1 */

    for (size_t i = 0; i < mixes.count; i++) {
        const struct trial *mix = mixes.at[i].trial;
        size_t *row = map_number(&scratch, &rows, NUMBER_KEY(mix->baselines[0]));

        if (!*row)
            *row = rows.count;
        placed[i] = (struct placed_mix){mixes.at[i], (*row - 1) / BLOCK_SIDE,
                                        mix->baselines[mix->baseline_count - 1]};
    }
    qsort(placed, mixes.count, sizeof *placed, by_strip_and_column);
    for (size_t i = 0; i < mixes.count; i++)
        mixes.at[i] = placed[i].run;
}

struct block {
    struct schedule mixes;
    uint32_t *baselines; /* each that those need, once */
    size_t baseline_count;
};

static int ascending(const void *left, const void *right)
{
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

static struct block block_of(struct arena *arena, struct schedule mixes)
{
    SCOPED_ARENA(scratch);
    struct block block = {.mixes = mixes};
    struct map listed = {0};

    for (size_t m = 0; m < mixes.count; m++) {
        const struct trial *mix = mixes.at[m].trial;

        for (size_t i = 0; i < mix->baseline_count; i++)
            if (map_add(&scratch, &listed, NUMBER_KEY(mix->baselines[i])))
                APPEND(arena, block.baselines, block.baseline_count, mix->baselines[i]);
    }
    if (block.baselines)
        qsort(block.baselines, block.baseline_count, sizeof *block.baselines, ascending);
    return block;
}

/* They come in a random order. */
static struct block *cut_into_blocks(struct arena *arena, struct schedule mixes, size_t count,
                                     uint64_t *random)
{
    struct block *blocks = NEW_ARRAY(arena, struct block, count);

    if (count > 1)
        sort_into_squares(mixes);
    for (size_t b = 0; b < count; b++) {
        const size_t first = mixes.count * b / count;
        const size_t end = mixes.count * (b + 1) / count;
        const size_t place = b ? (size_t)random_below(random, b + 1) : 0;

        blocks[b] = blocks[place];
        blocks[place] = block_of(arena, (struct schedule){mixes.at + first, end - first});
    }
    return blocks;
}

/* How a round uses one baseline. */
struct baseline_use {
    uint32_t blocks;
    bool has_run;
};

/* Its first run in a round is the solo run. One that several blocks share runs once in each. */
static void add_runs_alone(struct arena *arena, struct schedule *schedule,
                           const struct trial *baseline, struct baseline_use *use,
                           const struct selection *selection)
{
    const bool may_run_twice =
        !selection->is_chosen || map_has(&selection->twice, NUMBER_KEY(baseline->id));
    const int runs = use->blocks == 1 && may_run_twice ? 2 : 1;

    for (int i = 0; i < runs; i++) {
        APPEND(arena, schedule->at, schedule->count,
               {baseline, use->has_run ? TRIAL_CONTROL_RUN : TRIAL_SOLO, .mix = UNKNOWN});
        use->has_run = true;
    }
}

struct schedule schedule_round(struct arena *arena, const struct design *design,
                               const struct map *done, uint64_t round,
                               const struct selection *selection)
{
    const struct schedule mixes = mixes_due(arena, design, done, round, selection);
    const size_t count = (mixes.count + BLOCK_MIXES - 1) / BLOCK_MIXES;
    uint64_t seed = design->options.seed;
    uint64_t random = random_next(&seed) ^ random_next(&round) << 1;
    const struct block *blocks = cut_into_blocks(arena, mixes, count, &random);
    struct baseline_use *uses = NEW_ARRAY(arena, struct baseline_use, design->baselines.count);
    struct schedule schedule = {0};

    for (size_t b = 0; b < design->baselines.count; b++)
        if (map_has(&selection->have_run, NUMBER_KEY(b)))
            uses[b] = (struct baseline_use){1, true};
    for (const struct block *block = blocks; block < blocks + count; block++)
        for (size_t i = 0; i < block->baseline_count; i++)
            uses[block->baselines[i]].blocks++;
    for (const struct block *block = blocks; block < blocks + count; block++) {
        SCOPED_ARENA(scratch);
        struct schedule alone = {0};

        if (design_runs_alone(design))
            for (size_t i = 0; i < block->baseline_count; i++)
                add_runs_alone(&scratch, &alone, &design->baselines.at[block->baselines[i]],
                               &uses[block->baselines[i]], selection);
        schedule_append(arena, &schedule, order_block(&scratch, block->mixes, alone, &random));
    }
    return schedule;
}

/* Whether the run has a command that is not yet in the set. It adds all that it has. */
static bool has_cold_command(struct arena *arena, struct map *warmed, const struct trial *trial)
{
    /* The services of a baseline are there for every other baseline too. */
    const size_t count = trial->is_baseline ? 1 : trial->plan.count;
    bool any = false;

    for (const struct workload *w = trial->plan.workloads; w < trial->plan.workloads + count; w++)
        any |=
            map_add(arena, warmed,
                    text_key(arena_printf(arena, "%s %s %s", trial->variant ? trial->variant : "",
                                          w->name, shell_command(arena, w->argv))));
    return any;
}

struct schedule schedule_with_warm_up(struct arena *arena, const struct design *design,
                                      struct schedule round)
{
    const enum trial_kind kind = design_is_gate(design) ? TRIAL_MIX : TRIAL_SOLO;
    struct schedule schedule = {0};
    struct map warmed = {0};

    for (const struct planned_run *run = round.at; run < round.at + round.count; run++)
        if (run->kind == kind && has_cold_command(arena, &warmed, run->trial))
            for (uint64_t i = 0; i < design->options.warmup; i++)
                APPEND(arena, schedule.at, schedule.count,
                       {run->trial, kind, run->mix, .warms_up = true});
    schedule_append(arena, &schedule, round);
    return schedule;
}

struct schedule schedule_profile(struct arena *arena, const struct design *design, size_t mix)
{
    const struct trial *trial = &design->mixes[mix];
    struct schedule schedule = {0};
    size_t measured = 0;

    APPEND(arena, schedule.at, schedule.count, {trial, TRIAL_PROFILE, .mix = trial->id});
    for (uint32_t slot = 0; slot < trial->plan.count; slot++) {
        if (!workload_is_measured(&trial->plan.workloads[slot]))
            continue;

        /* Other mixes share it, and may have its workloads in other slots. */
        struct trial *baseline = arena_copy(
            arena, &design->baselines.at[trial->baselines[measured++]], 1, sizeof *baseline);
        baseline->slots = baseline_in(arena, trial, slot).slots;
        APPEND(arena, schedule.at, schedule.count, {baseline, TRIAL_PROFILE, .mix = trial->id});
    }
    return schedule;
}

/* The runs of the mixes that strategies are expected to add. */
static uint64_t runs_foreseen(const struct design *design)
{
    return (strategies_expected_mixes(design) - design->mix_count) * design->options.rounds;
}

uint64_t schedule_count(const struct design *design, const struct map *done)
{
    const struct strategy *steering = strategy_that_steers(&design->options);

    if (steering)
        return steering->expected_runs(design);

    const struct round_range own = shares_rounds(shares_of(design), design->options.shard.index);
    uint64_t count = runs_foreseen(design);

    for (uint64_t round = own.first; round < own.end; round++) {
        SCOPED_ARENA(scratch);

        count += schedule_round(&scratch, design, done, round, &(struct selection){0}).count;
    }
    return count;
}

static struct moments *durations_of(struct arena *arena, struct map *all, const char *key)
{
    void **durations = map_pointer(arena, all, text_key(key));

    if (!*durations)
        *durations = NEW(arena, struct moments);
    return *durations;
}

double schedule_seconds(const struct design *design, const struct map *done,
                        const struct results *stored)
{
    SCOPED_ARENA(arena);
    const struct round_range own = shares_rounds(shares_of(design), design->options.shard.index);
    struct map known = {0};
    struct moments any = {0}; /* for what has yet to run at all */

    if (!stored->stored.count)
        return NAN;
    FOR_EACH_TRIAL (run, stored->stored) {
        const struct condition *condition = run->condition;
        const char *key = design_key(&arena, *condition->params, condition->variant,
                                     condition_names(&arena, condition, SIZE_MAX, " + "));

        if (run->kind != TRIAL_PROFILE) {
            moments_add(durations_of(&arena, &known, key), run->seconds);
            moments_add(&any, run->seconds);
        }
    }
    if (strategy_that_steers(&design->options))
        return (double)schedule_count(design, done) * any.mean;

    double seconds = (double)runs_foreseen(design) * any.mean;
    for (uint64_t round = own.first; round < own.end; round++) {
        SCOPED_ARENA(scratch);
        const struct schedule schedule =
            schedule_round(&scratch, design, done, round, &(struct selection){0});

        for (size_t i = 0; i < schedule.count; i++) {
            const struct moments *durations =
                durations_of(&arena, &known, trial_key(&scratch, schedule.at[i].trial));

            seconds += durations->count ? durations->mean : any.mean;
        }
    }
    return seconds;
}

bool schedule_owes_profile(const struct design *design, const struct results *results, size_t mix)
{
    if (!design->options.profile || !is_own(design, (struct turn){0, mix}))
        return false;
    FOR_EACH_TRIAL (profile, results->runs.profiles)
        if (!profile->failure && (uint32_t)profile->condition->mix == design->mixes[mix].id)
            return false;
    return true;
}
