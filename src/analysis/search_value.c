#include "analysis/search_value.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/assessment.h"
#include "analysis/mix.h"

static void add_checks(struct arena *arena, const struct summary *summary,
                       struct search_value *value)
{
    for (size_t i = 0; i < summary->results->requirements.count; i++) {
        const struct assessment *assessment = &summary->assessments[i];
        const size_t before = value->check_count;

        for (struct check *check = assessment->checks;
             check < assessment->checks + assessment->count; check++)
            if (check->mix == value->mix)
                APPEND(arena, value->checks, value->check_count, check);
        if (value->check_count == before)
            value->obstacle = assessment->obstacle ? assessment->obstacle : "it lacks the workload";
    }
}

/* A figure or a limit that is not above 0 has no logarithm, and only the side is then known. */
static double room_of(const struct check *check)
{
    const struct requirement *requirement = check->requirement;
    const double figure = check->bounds.value;

    if (figure > 0 && requirement->limit > 0)
        return log(requirement->is_upper ? requirement->limit / figure
                                         : figure / requirement->limit);
    return requirement_answer(requirement, (struct estimate){figure, figure, figure},
                              (struct doubts){0}) == ANSWER_HOLDS
               ? INFINITY
               : -INFINITY;
}

/* A value for each run: the measure itself, or the logarithm of its slowdown. */
static struct sample check_sample(const struct check *check)
{
    return check->of_value ? check->change->own_values : check->change->terms;
}

static double noise_of(const struct check *check)
{
    const struct evidence evidence = evidence_of(check_sample(check), 0);
    const double deviation = evidence.error * sqrt((double)evidence.rounds);

    return check->of_value && deviation > 0 ? deviation / fabs(evidence.mean) : deviation;
}

void value_take_mix(struct arena *arena, const struct summary *summary, struct search_value *value,
                    const struct mix_summary *mix)
{
    value->mix = mix;
    add_checks(arena, summary, value);
    for (size_t i = 0; i < value->check_count; i++) {
        const struct check *check = value->checks[i];

        if (i == 0 || room_of(check) < value->room) {
            value->room = room_of(check);
            value->noise = noise_of(check);
        }
        if (!value->obstacle)
            value->obstacle = check->obstacle;
    }
}

/*
 * Each value that is to be confirmed could pass by chance. So the first gets a third of the risk,
 * the next a sixth, then a tenth, and all of them together the whole. For normal noise that is four
 * times too careful: only one end of an interval can pass a limit wrongly, and there is no planned
 * look. But a few runs of a skewed measure mostly lack its tail, and need that reserve.
 */
static double risk_of(size_t earlier_values, uint64_t fresh_runs)
{
    const double share = 2 / (((double)earlier_values + 2) * ((double)earlier_values + 3));

    return RISK * share * look_share(fresh_runs);
}

double search_first_risk(uint64_t fresh_runs)
{
    return risk_of(0, fresh_runs);
}

static struct trial_results fresh_runs_of(struct arena *arena, const struct search_value *value)
{
    struct trial_results fresh = {0};

    if (value->mix)
        FOR_EACH_TRIAL (run, value->mix->trials)
            if (run->confirms)
                APPEND(arena, fresh.at, fresh.count, run);
    return fresh;
}

static enum answer answer_within(const struct check *check, struct estimate bounds)
{
    return requirement_answer(check->requirement, bounds, check->change->doubts);
}

/* All of a value's runs can show it to be broken. */
static void judge_by_all_runs(struct check *check)
{
    check->answer = MAX(answer_within(check, check->bounds), ANSWER_UNKNOWN);
}

/* The runs that led to a value may have been lucky, so only those that followed can pass it. */
static void confirm(const struct results *results, struct search_value *value, struct rivals rivals)
{
    SCOPED_ARENA(scratch);
    const struct trial_results fresh = fresh_runs_of(&scratch, value);

    value->fresh_runs = fresh.count;
    if (fresh.count < MAX(results->study.rounds, LEAST_FRESH_RUNS) || value->failure)
        return;

    const struct mix_summary mix = mix_against_alone(&scratch, results, fresh);
    const double risk = risk_of(rivals.earlier_values, fresh.count) / (double)rivals.tracks;
    for (size_t i = 0; i < value->check_count; i++) {
        struct check *check = value->checks[i];
        const struct estimate bounds = check_bounds_in(check, &mix, risk);

        if (check->answer == ANSWER_UNKNOWN && answer_within(check, bounds) == ANSWER_HOLDS) {
            check->bounds = bounds;
            check->answer = ANSWER_HOLDS;
        }
    }
}

void value_judge(const struct results *results, struct search_value *value, struct rivals rivals)
{
    for (size_t i = 0; i < value->check_count; i++)
        judge_by_all_runs(value->checks[i]);
    confirm(results, value, rivals);
    value->answer = value->mix && !value->obstacle ? ANSWER_HOLDS : ANSWER_UNKNOWN;
    for (size_t i = 0; i < value->check_count; i++)
        value->answer = MAX(value->answer, value->checks[i]->answer);
    if (value->failure)
        value->answer = ANSWER_BROKEN;
}

const struct trial_result *value_first_fresh_run(const struct search_value *value)
{
    SCOPED_ARENA(scratch);
    const struct trial_results fresh = fresh_runs_of(&scratch, value);

    return fresh.count ? fresh.at[0] : NULL;
}

const struct check *value_check(const struct search_value *value,
                                const struct requirement *requirement)
{
    const struct check *worst = NULL;

    for (size_t i = 0; i < value->check_count; i++) {
        const struct check *check = value->checks[i];

        if (check->requirement == requirement &&
            (!worst || (check->bounds.value > worst->bounds.value) == requirement->is_upper))
            worst = check;
    }
    return worst;
}
