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

/* A variance that is less likely than this among those borrows less, in proportion. */
#define UNUSUAL 0.01

struct pool {
    struct evidence **at;
    size_t count;
};

void pools_add(struct pools *pools, const char *key, struct looks *looks)
{
    size_t *position = map_number(pools->arena, &pools->positions, text_key(key));

    if (!*position) {
        *position = pools->count + 1;
        APPEND(pools->arena, pools->at, pools->count, {0});
        APPEND(pools->arena, pools->at, pools->count, {0});
    }

    struct pool *planned = &pools->at[*position - 1], *latest = planned + 1;
    APPEND(pools->arena, planned->at, planned->count, &looks->planned);
    APPEND(pools->arena, latest->at, latest->count, &looks->latest);
}

/* Rounds that agree exactly have a number with few digits, and say nothing about noise. */
static bool shows_noise(const struct evidence *evidence)
{
    return evidence->degrees_of_freedom && evidence->error > 1e-9;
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

struct survey {
    struct moments logs;     /* of the variances */
    double spread_by_chance; /* the variance of those, if the true ones were all the same */
    size_t degrees_of_freedom;
};

static struct survey survey_of(struct pool pool)
{
    struct survey survey = {0};
    struct moments by_chance = {0};

    for (size_t i = 0; i < pool.count; i++) {
        if (!shows_noise(pool.at[i]))
            continue;
        moments_add(&survey.logs, log_variance_of(pool.at[i]));
        moments_add(&by_chance, log_variance_with(pool.at[i]->degrees_of_freedom).variance);
        survey.degrees_of_freedom += pool.at[i]->degrees_of_freedom;
    }
    survey.spread_by_chance = by_chance.mean;
    return survey;
}

/* True variances that differ as much as estimates with n degrees of freedom do are worth n. */
static size_t worth_of(const struct survey *survey)
{
    const double excess = pow(moments_deviation(&survey->logs), 2) - survey->spread_by_chance;
    size_t worth = MOST_LENT;

    while (worth && log_variance_with(worth).variance < excess)
        worth--;
    return worth;
}

static void moderate(struct evidence *evidence, const struct survey *survey, size_t worth)
{
    const double count = (double)survey->logs.count;
    const size_t own_weight = evidence->degrees_of_freedom;
    const double own = variance_of(evidence);
    const double usual = exp((survey->logs.mean * count - log_variance_of(evidence)) / (count - 1));
    const double below = fisher_below(own / usual, own_weight, LIKE_SPREAD);
    const double likeness = fmin(fmin(below, 1 - below) / UNUSUAL, 1);
    /* The others share runs alone with each other, so their degrees of freedom count by half. */
    const size_t offered = MIN(worth, (survey->degrees_of_freedom - own_weight) / 2);
    const size_t lent = (size_t)(likeness * (double)offered);
    const double shared =
        ((double)lent * usual + (double)own_weight * own) / (double)(lent + own_weight);

    evidence->error *= sqrt(fmax(shared / own, 1));
    evidence->degrees_of_freedom += lent;
}

static void pool_moderate(struct pool pool)
{
    const struct survey survey = survey_of(pool);

    if (survey.logs.count < 2)
        return;

    const size_t worth = worth_of(&survey);
    for (size_t i = 0; i < pool.count; i++)
        if (shows_noise(pool.at[i]))
            moderate(pool.at[i], &survey, worth);
}

void pools_moderate(const struct pools *pools)
{
    for (size_t i = 0; i < pools->count; i++)
        pool_moderate(pools->at[i]);
}
