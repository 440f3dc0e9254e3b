#include "analysis/moderation.h"

#include <math.h>
#include <sys/param.h>

#include "base/stats.h"

enum {
    /* However alike the others seem, they count for no more degrees of freedom than this. */
    MOST_LENT = 30,
    /* The true variances of ratios that are alike differ as estimates with this many do. */
    LIKE_SPREAD = 10
};

/* By the borrower's own degrees of freedom. These were set by simulation. */
static const size_t most_lent_to[] = {0, 2, 5, 11};

/* A variance that is less likely than this among those borrows less, in proportion. */
#define UNUSUAL 0.01

struct entry {
    struct looks *looks;
    size_t victim; /* numbered from 0 */
};

struct pool {
    struct entry *at;
    size_t count;
    struct map victims; /* their numbers, from 1 */
};

void pools_add(struct pools *pools, const char *key, const char *victim, struct looks *looks)
{
    size_t *position = map_number(pools->arena, &pools->positions, text_key(key));

    if (!*position) {
        APPEND(pools->arena, pools->at, pools->count, {0});
        *position = pools->count;
    }

    struct pool *pool = &pools->at[*position - 1];
    size_t *number = map_number(pools->arena, &pool->victims, text_key(victim));
    if (!*number)
        *number = pool->victims.count;
    APPEND(pools->arena, pool->at, pool->count, {looks, *number - 1});
}

/* Rounds that agree exactly have a number with few digits, and say nothing about noise. */
static bool shows_noise(const struct evidence *evidence)
{
    return evidence->degrees_of_freedom && evidence_beyond_rounding(*evidence).error > 1e-6;
}

static double variance_of(const struct evidence *evidence)
{
    return evidence->error * evidence->error * (double)evidence->rounds;
}

/* An unbiased estimate of the logarithm of the true variance. */
static double log_variance_of(const struct evidence *evidence)
{
    return log(variance_of(evidence)) - log_variance_with(evidence->degrees_of_freedom).mean;
}

/* Some ratios that may be alike. */
struct group {
    struct moments logs; /* of their variances */
    size_t degrees_of_freedom;
    size_t worth; /* the most degrees of freedom that they lend */
};

static void group_add(struct group *group, const struct evidence *evidence)
{
    moments_add(&group->logs, log_variance_of(evidence));
    group->degrees_of_freedom += evidence->degrees_of_freedom;
}

/*
 * True variances that differ within their groups as much as estimates with n degrees of freedom do
 * are worth n. `by_chance` is how much their logarithms would vary if they were all the same.
 */
static void settle_worth(struct group *groups, size_t count, double by_chance)
{
    double squares = 0, contrasts = 0;
    size_t worth = MOST_LENT;

    for (const struct group *group = groups; group < groups + count; group++) {
        squares += group->logs.squares;
        contrasts += fmax((double)group->logs.count - 1, 0);
    }
    while (worth && log_variance_with(worth).variance < squares / fmax(contrasts, 1) - by_chance)
        worth--;
    for (size_t i = 0; i < count; i++)
        groups[i].worth = worth;
}

/*
 * The others share runs alone with each other, so their degrees of freedom count by half. In three
 * or four rounds a noisy ratio often seems like the rest, so one with so few borrows little.
 */
static size_t offer_of(const struct group *group, const struct evidence *evidence)
{
    const size_t own = evidence->degrees_of_freedom;
    const size_t most = own < COUNT_OF(most_lent_to) ? most_lent_to[own] : MOST_LENT;

    return MIN(MIN(group->worth, most), (group->degrees_of_freedom - own) / 2);
}

static void moderate(struct evidence *evidence, const struct group *group)
{
    const double count = (double)group->logs.count;
    const size_t own_weight = evidence->degrees_of_freedom;
    const double own = variance_of(evidence);
    const double usual = exp((group->logs.mean * count - log_variance_of(evidence)) / (count - 1));
    const double below = fisher_below(own / usual, own_weight, LIKE_SPREAD);
    const double likeness = fmin(fmin(below, 1 - below) / UNUSUAL, 1);
    const size_t lent = (size_t)(likeness * (double)offer_of(group, evidence));
    const double shared =
        ((double)lent * usual + (double)own_weight * own) / (double)(lent + own_weight);

    evidence->error *= sqrt(fmax(shared / own, 1));
    evidence->degrees_of_freedom += lent;
}

static struct evidence *evidence_at(const struct entry *entry, bool of_planned)
{
    return of_planned ? &entry->looks->planned : &entry->looks->latest;
}

/* Each borrows from all the others; or from those of its victim, if they have more to offer. */
static void pool_moderate(const struct pool *pool, bool of_planned)
{
    SCOPED_ARENA(scratch);
    struct group *victims = NEW_ARRAY(&scratch, struct group, pool->victims.count);
    struct group all = {0};
    struct moments by_chance = {0};

    for (const struct entry *entry = pool->at; entry < pool->at + pool->count; entry++) {
        const struct evidence *evidence = evidence_at(entry, of_planned);

        if (!shows_noise(evidence))
            continue;
        group_add(&all, evidence);
        group_add(&victims[entry->victim], evidence);
        moments_add(&by_chance, log_variance_with(evidence->degrees_of_freedom).variance);
    }
    settle_worth(&all, 1, by_chance.mean);
    settle_worth(victims, pool->victims.count, by_chance.mean);
    for (const struct entry *entry = pool->at; entry < pool->at + pool->count; entry++) {
        struct evidence *evidence = evidence_at(entry, of_planned);
        const struct group *own = &victims[entry->victim];

        if (!shows_noise(evidence))
            continue;

        const struct group *group = offer_of(own, evidence) > offer_of(&all, evidence) ? own : &all;
        if (offer_of(group, evidence))
            moderate(evidence, group);
    }
}

void pools_moderate(const struct pools *pools)
{
    for (size_t i = 0; i < pools->count; i++) {
        pool_moderate(&pools->at[i], true);
        pool_moderate(&pools->at[i], false);
    }
}
