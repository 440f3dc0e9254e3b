#include "study/order.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"

void schedule_append(struct arena *arena, struct schedule *schedule, struct schedule more)
{
    for (size_t i = 0; i < more.count; i++)
        APPEND(arena, schedule->at, schedule->count, more.at[i]);
}

static void shuffle(struct schedule schedule, uint64_t *random)
{
    for (size_t i = schedule.count; i > 1; i--) {
        const size_t other = (size_t)random_below(random, i);
        const struct planned_run planned_run = schedule.at[other];

        schedule.at[other] = schedule.at[i - 1];
        schedule.at[i - 1] = planned_run;
    }
}

/* A mix with a lot for its baselines, one for its variants, and one of its own. */
struct drawn_mix {
    struct planned_run run;
    uint64_t lots[3];
};

static int by_lots(const void *left, const void *right)
{
    const struct drawn_mix *a = left;
    const struct drawn_mix *b = right;

    for (size_t i = 0; i < COUNT_OF(a->lots); i++)
        if (a->lots[i] != b->lots[i])
            return ORDER(a->lots[i], b->lots[i]);
    return 0;
}

/* The same numbers draw the same lot. */
static uint64_t lot_of(uint64_t salt, const uint32_t *numbers, size_t count)
{
    uint64_t lot = salt;

    for (size_t i = 0; i < count; i++) {
        uint64_t state = lot + numbers[i];

        lot = random_next(&state);
    }
    return lot;
}

/* Mixes with the same baselines stay together, and among those the variants of one mix. */
static void shuffle_in_groups(struct schedule mixes, uint64_t *random)
{
    SCOPED_ARENA(scratch);
    struct drawn_mix *drawn = NEW_ARRAY(&scratch, struct drawn_mix, mixes.count);
    const uint64_t salt = random_next(random);

    for (size_t i = 0; i < mixes.count; i++) {
        const struct trial *mix = mixes.at[i].trial;

        drawn[i] = (struct drawn_mix){mixes.at[i],
                                      {lot_of(salt, mix->baselines, mix->baseline_count),
                                       lot_of(~salt, &mix->plain_id, 1), random_next(random)}};
    }
    qsort(drawn, mixes.count, sizeof *drawn, by_lots);
    for (size_t i = 0; i < mixes.count; i++)
        mixes.at[i] = drawn[i].run;
}

/* The mixes in their order, with a gap for runs alone before each and after the last. */
struct lineup {
    struct arena *arena;
    struct schedule mixes;
    struct schedule *gaps;
    uint64_t *random;
};

/* A mix that needs a baseline, and how near the runs of that have come to it so far. */
struct user {
    size_t position;
    double nearness;
};

struct users {
    struct user *at;
    size_t count;
};

static struct users users_of(const struct lineup *lineup, uint32_t baseline)
{
    struct users users = {0};

    for (size_t m = 0; m < lineup->mixes.count; m++) {
        const struct trial *mix = lineup->mixes.at[m].trial;

        for (size_t i = 0; i < mix->baseline_count; i++)
            if (mix->baselines[i] == baseline)
                APPEND(lineup->arena, users.at, users.count, {m, 0});
    }
    return users;
}

/* 1 for a run that is next to the mix. Half of those that share its gap will lie between. */
static double nearness(const struct lineup *lineup, size_t gap, size_t position)
{
    const size_t mixes_between = gap <= position ? position - gap : gap - position - 1;

    return 1 / (1 + (double)mixes_between + (double)lineup->gaps[gap].count / 2);
}

/* A mix gains most from its nearest run alone, and a little from each other. */
static double gain_of(const struct lineup *lineup, size_t gap, struct users users)
{
    double gain = 0;

    for (const struct user *user = users.at; user < users.at + users.count; user++) {
        const double near = nearness(lineup, gap, user->position);

        gain += fmax(near - user->nearness, 0) + near / 10;
    }
    return gain;
}

/* `taken` is the gap that has the baseline's other run, if it has one. */
static size_t best_gap(const struct lineup *lineup, struct users users, size_t taken)
{
    const size_t gaps = lineup->mixes.count + 1;
    const size_t first = (size_t)random_below(lineup->random, gaps);
    size_t best = first;
    double most = 0;

    for (size_t i = 0; i < gaps; i++) {
        const size_t gap = (first + i) % gaps;
        const double gain = gap == taken ? 0 : gain_of(lineup, gap, users);

        best = gain > most ? gap : best;
        most = fmax(most, gain);
    }
    return best;
}

/* `runs` are those of one baseline. Chance decides which is the control run. */
static void place_baseline(const struct lineup *lineup, struct schedule runs)
{
    const struct users users = users_of(lineup, runs.at->trial->id);
    size_t gap = SIZE_MAX;

    shuffle(runs, lineup->random);
    for (size_t r = 0; r < runs.count; r++) {
        gap = best_gap(lineup, users, gap);
        for (struct user *user = users.at; user < users.at + users.count; user++)
            user->nearness = fmax(user->nearness, nearness(lineup, gap, user->position));
        APPEND(lineup->arena, lineup->gaps[gap].at, lineup->gaps[gap].count, runs.at[r]);
    }
}

struct schedule order_block(struct arena *arena, struct schedule mixes, struct schedule alone,
                            uint64_t *random)
{
    SCOPED_ARENA(scratch);
    const struct lineup lineup = {&scratch, mixes,
                                  NEW_ARRAY(&scratch, struct schedule, mixes.count + 1), random};
    struct schedule all = {0};

    shuffle_in_groups(mixes, random);
    for (size_t first = 0, end = 0; first < alone.count; first = end) {
        while (end < alone.count && alone.at[end].trial == alone.at[first].trial)
            end++;
        place_baseline(&lineup, (struct schedule){alone.at + first, end - first});
    }
    for (size_t gap = 0; gap <= mixes.count; gap++) {
        shuffle(lineup.gaps[gap], random);
        schedule_append(arena, &all, lineup.gaps[gap]);
        if (gap < mixes.count)
            APPEND(arena, all.at, all.count, mixes.at[gap]);
    }
    return all;
}
