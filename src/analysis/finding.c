#include "analysis/finding.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/quantity.h"
#include "base/stats.h"
#include "record/record.h"

void family_add(struct arena *arena, struct family *family, struct judgement *judgement)
{
    APPEND(arena, family->at, family->count, judgement);
}

static int least_chance_first(const void *left, const void *right)
{
    const double a = (*(struct judgement *const *)left)->p;
    const double b = (*(struct judgement *const *)right)->p;

    return (a > b) - (a < b);
}

/*
 * Hochberg's method. It holds for tests that are independent or tend to err together, as these do
 * through their shared runs alone. Returns how many are left unresolved.
 */
static size_t give_verdicts(struct family family)
{
    size_t unresolved = 0;
    double p = 1;

    for (size_t i = 0; i < family.count; i++)
        family.at[i]->p = looks_chance(family.at[i]->looks);
    if (family.count)
        qsort(family.at, family.count, sizeof(struct judgement *), least_chance_first);
    for (size_t i = family.count; i--;) {
        struct judgement *j = family.at[i];

        j->p = p = fmin(p, j->p * (double)(family.count - i));
        j->verdict = p > RISK                   ? EFFECT_UNRESOLVED
                     : j->looks.latest.mean > 0 ? EFFECT_SLOWER
                                                : EFFECT_FASTER;
        unresolved += j->verdict == EFFECT_UNRESOLVED;
    }
    return unresolved;
}

/*
 * Bonferroni's bounds. Hochberg's test may find an effect while they still include 1. Then the
 * bound nearer to 1 is computed at Hochberg's level, so that the interval agrees with the finding.
 */
static struct estimate bounds_of(const struct judgement *j, size_t all, size_t unresolved)
{
    struct estimate bounds = looks_bounds(j->looks, RISK / (double)all);

    if (j->verdict == EFFECT_SLOWER && bounds.low <= 1)
        bounds.low = looks_bounds(j->looks, RISK / (double)(unresolved + 1)).low;
    if (j->verdict == EFFECT_FASTER && bounds.high >= 1)
        bounds.high = looks_bounds(j->looks, RISK / (double)(unresolved + 1)).high;
    return bounds;
}

/* How far the estimate is from what would leave it undecided, even if the rounds had no noise. */
static double room_for_noise(struct evidence evidence, double margin)
{
    return fmax(fabs(evidence.mean), log1p(margin) - fabs(evidence.mean)) - evidence.rounding;
}

/* While the noise is the larger part of the bounds, more rounds may still move the estimate. */
bool evidence_is_coarse(struct evidence evidence, double room)
{
    evidence.share = PLANNED_LOOK_SHARE;
    return room <= 0 &&
           evidence_reach(evidence_beyond_rounding(evidence), RISK) <= 2 * evidence.rounding;
}

/*
 * If the estimate and the noise stay as they are. 0 if rounding takes most of the room: the least
 * move of the estimate would then change the answer many times over.
 */
static uint64_t rounds_needed(struct evidence evidence, double risk, double margin)
{
    const double distance = room_for_noise(evidence, margin);

    if (distance <= evidence.rounding || !evidence.degrees_of_freedom)
        return 0;
    for (uint64_t n = evidence.rounds; n < STUDY_MOST_ROUNDS;) {
        n = look_after(n);

        const double error =
            evidence_across_runs(evidence).error * sqrt((double)evidence.rounds / (double)n);
        const size_t degrees_of_freedom =
            evidence.degrees_of_freedom + (size_t)(n - evidence.rounds);
        if (student_tails(distance / error, degrees_of_freedom) <= risk * look_share(n))
            return MIN(n, STUDY_MOST_ROUNDS);
    }
    return 0;
}

static enum finding finding_of(const struct judgement *j, double margin)
{
    if (j->bounds.low > 1 / (1 + margin) && j->bounds.high < 1 + margin)
        return FINDING_NEGLIGIBLE;
    return j->verdict == EFFECT_SLOWER   ? FINDING_SLOWER
           : j->verdict == EFFECT_FASTER ? FINDING_FASTER
                                         : FINDING_UNDECIDED;
}

void family_judge(struct family family, double margin)
{
    const size_t unresolved = give_verdicts(family);

    for (size_t i = 0; i < family.count; i++) {
        struct judgement *j = family.at[i];

        j->bounds = bounds_of(j, family.count, unresolved);
        j->finding = finding_of(j, margin);
        if (j->finding != FINDING_UNDECIDED)
            continue;

        const struct evidence latest = j->looks.latest;
        j->rounds_needed = rounds_needed(latest, RISK / (double)family.count, margin);
        j->is_coarse = evidence_is_coarse(latest, room_for_noise(latest, margin));
    }
}

void judgement_narrow(struct judgement *j, struct estimate bounds, double margin)
{
    j->bounds = bounds_in_both(bounds, j->bounds);
    if (j->verdict == EFFECT_UNRESOLVED && (j->bounds.low > 1 || j->bounds.high < 1)) {
        j->verdict = j->bounds.low > 1 ? EFFECT_SLOWER : EFFECT_FASTER;
        j->p = RISK; /* at most */
    }
    j->finding = finding_of(j, margin);
    if (j->finding != FINDING_UNDECIDED)
        j->rounds_needed = 0;
}

void judgement_withhold(struct judgement *judgement, enum warning_code cause)
{
    judgement->withheld = cause == WARN_UNLIKE_WORK ? "unlike work" : warning_code_name(cause);
    judgement->finding = FINDING_UNDECIDED;
    judgement->verdict = EFFECT_UNRESOLVED;
    judgement->p = NAN;
    judgement->rounds_needed = 0;
}

/*
 * A ratio of unlike work is no slowdown, however sure it is. One whose rate had not settled is too
 * near to 1, so only the finding that it is further from that can stand.
 */
void judgement_heed(struct judgement *judgement, struct doubts doubts)
{
    if (doubts_have(doubts, WARN_UNLIKE_WORK))
        judgement_withhold(judgement, WARN_UNLIKE_WORK);
    else if (doubts_have(doubts, WARN_UNSETTLED) && judgement->finding != FINDING_SLOWER &&
             judgement->finding != FINDING_FASTER)
        judgement_withhold(judgement, WARN_UNSETTLED);
}

bool margin_parse(const char *text, double *margin, struct error *err)
{
    return parse_percent(text, margin, err) &&
           (*margin > 0 ||
            FAIL(err, STATUS_USAGE, "no slowdown can be shown to be exactly 1. Give more than 0"));
}

const char *effect_name(enum effect effect)
{
    static const char *const names[] = {NULL, "unresolved", "slower", "faster"};

    return names[effect];
}

const char *finding_name(enum finding finding)
{
    static const char *const names[FINDINGS] = {NULL, "undecided", "slower", "faster",
                                                "negligible"};

    return names[finding];
}
