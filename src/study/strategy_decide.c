/* --decide: more rounds for the mixes whose findings, or limits, are still open. */
#include "study/strategy.h"

static bool is_wanted(const struct study_options *options)
{
    return options->decide;
}

/* A variant over the default needs rounds of both. A service needs those of its client. */
static bool needs_rounds_of(const struct check *check, const struct mix_summary *mix,
                            const struct member_summary *member)
{
    if (check->is_versus)
        return check->mix == mix->versus || check->mix->plain == mix;
    return check->member == member ||
           (check->mix == mix && same_optional(check->member->client, member->name));
}

static bool keeps_open(const struct assessment *assessment, const struct mix_summary *mix,
                       const struct member_summary *member)
{
    if (assessment->answer != ANSWER_UNKNOWN || assessment->obstacle)
        return false;
    for (size_t i = 0; i < assessment->count; i++)
        if (assessment->checks[i].answer == ANSWER_UNKNOWN &&
            needs_rounds_of(&assessment->checks[i], mix, member))
            return true;
    return false;
}

static bool has_open_finding(const struct member_summary *member)
{
    FOR_EACH_CHANGE (change, member)
        if (judgement_is_open(&change->judged))
            return true;
    return false;
}

/* Requirements say what is to be decided. Without any, all findings are. */
static bool needs_more_rounds(IGNORED const struct study_options *options,
                              const struct summary *summary, const struct mix_summary *mix,
                              const struct member_summary *member)
{
    const size_t requirements = summary->results->requirements.count;

    if (!requirements)
        return has_open_finding(member);
    for (size_t i = 0; i < requirements; i++)
        if (keeps_open(&summary->assessments[i], mix, member))
            return true;
    return false;
}

const struct strategy decide_strategy = {
    .is_wanted = is_wanted,
    .needs_more_rounds = needs_more_rounds,
    .first_rounds = 3,
    .shortfall = "some slowdowns or limits are still undecided",
};
