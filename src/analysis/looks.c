#include "analysis/looks.h"

#include <math.h>
#include <sys/param.h>

#include "record/study_tag.h"

/*
 * These shares add up to more than a half. But looks that follow each other have nearly the same
 * rounds, and mostly err together. tests/unit/inference.c checks the risk of all of them.
 */
double look_share(uint64_t rounds)
{
    return sqrt(STUDY_USUAL_ROUNDS / fmax((double)rounds, STUDY_USUAL_ROUNDS)) / 30;
}

/* A summary takes time, and one more round changes ever less. */
uint64_t look_after(uint64_t rounds)
{
    return rounds + MAX(rounds / 20, 1);
}

/*
 * Later rounds overrule the planned look if they move the estimate out of its interval. They always
 * do if it saw one run of a switchback, which says nothing of how runs differ.
 */
static bool planned_stands(struct looks looks)
{
    return looks.planned.share > 0 && (looks.planned.rounds > 1 || looks.latest.rounds == 1) &&
           fabs(looks.latest.mean - looks.planned.mean) <= evidence_reach(looks.planned, RISK);
}

double looks_chance(struct looks looks)
{
    return fmin(evidence_chance(looks.latest),
                planned_stands(looks) ? evidence_chance(looks.planned) : 1);
}

struct estimate bounds_in_both(struct estimate other, struct estimate own)
{
    if (other.low <= own.value && own.value <= other.high)
        return (struct estimate){own.value, fmax(other.low, own.low), fmin(other.high, own.high)};
    return own;
}

struct estimate looks_bounds(struct looks looks, double risk)
{
    const struct estimate latest = evidence_bounds(looks.latest, risk);

    return planned_stands(looks) ? bounds_in_both(evidence_bounds(looks.planned, risk), latest)
                                 : latest;
}
