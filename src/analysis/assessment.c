#include "analysis/assessment.h"

#include <ctype.h>
#include <math.h>
#include <sys/param.h>

const char *summary_obstacle(struct arena *arena, const struct summary *summary)
{
    const struct results *results = summary->results;

    if (summary->failure_count)
        return arena_printf(arena, "%s failed", summary->failures->what);
    if (summary->redone)
        return arena_printf(arena, "%s failed before it was done again. --redo sets that aside",
                            condition_title(arena, summary->redone->condition));
    if (summary->count < results->study.planned_mixes)
        return results->study.predict ? "some pairs are not measured, and a prediction cannot pass"
                                      : "some mixes have not run";
    return summary->missing ? "some planned runs are missing" : NULL;
}

/* "a.b" may be a workload beside "a". */
static bool names_another(const struct summary *summary, const char *subject, const char *name)
{
    const struct results *results = summary->results;

    for (size_t i = 0; i < results->command_count; i++)
        if (strlen(results->commands[i].name) > strlen(name) &&
            after_prefix(subject, results->commands[i].name))
            return true;
    return false;
}

/* A name alone means its slowdown, or with a time its wall time. False if it is about another. */
static bool aim(struct arena *arena, const struct summary *summary, struct assessment *assessment,
                struct check *check)
{
    const struct requirement *requirement = assessment->requirement;
    const struct member_summary *member = check->member;
    const char *rest = after_prefix(requirement->subject, member->name);

    if (!rest || (*rest && *rest != '.'))
        return false;
    check->change = *rest                             ? member_change(member, rest + 1)
                    : requirement->unit == LIMIT_TIME ? &member->changes[WALL_MEASURE]
                                                      : member->slowdown;
    check->of_value = *rest ? requirement->unit != LIMIT_RATIO : requirement->unit == LIMIT_TIME;
    if (!check->change && names_another(summary, requirement->subject, member->name))
        return false;
    if (!check->change || !check->change->rounds ||
        (!check->of_value && isnan(check->change->ratio.value)))
        assessment->obstacle = arena_printf(arena, "%s has no such figure",
                                            condition_title(arena, check->mix->condition));
    else if (!*rest && requirement->unit == LIMIT_BARE &&
             isalpha((unsigned char)requirement->text[strlen(requirement->text) - 1]))
        assessment->obstacle = "a name alone means its slowdown. For a value, write NAME.METRIC";
    else if (check->of_value &&
             same(check->change->measure.unit, "ns") != (requirement->unit == LIMIT_TIME))
        assessment->obstacle =
            requirement->unit == LIMIT_TIME
                ? "that measure is no time. Leave out the unit"
                : "that measure is a time. Add a unit like ms, or x for its slowdown";
    else
        return true;
    return false;
}

static void find_checks(struct arena *arena, const struct summary *summary,
                        struct assessment *assessment)
{
    assessment->obstacle = summary_obstacle(arena, summary);
    FOR_EACH_MIX (mix, summary) {
        FOR_EACH_MEASURED (member, mix) {
            struct check check = {mix, .member = member};
            const struct check *last =
                assessment->count ? &assessment->checks[assessment->count - 1] : NULL;

            /* Pooled copies have one slowdown. */
            if (aim(arena, summary, assessment, &check) &&
                (check.of_value || !last || last->change->logs != check.change->logs))
                APPEND(arena, assessment->checks, assessment->count, check);
        }
    }
    if (!assessment->count && !assessment->obstacle)
        assessment->obstacle =
            arena_printf(arena, "no mix has '%s'", assessment->requirement->subject);
}

static struct estimate bounds_of(const struct results *results, const struct check *check,
                                 double risk)
{
    const struct evidence ratio = change_evidence(results, check->change);
    return check->of_value ? bounds_of_mean(check->change->own_values, risk * ratio.share)
                           : evidence_bounds(ratio, risk);
}

static bool is_coarse(const struct results *results, const struct check *check, double limit)
{
    const struct evidence evidence = check->of_value ? evidence_of(check->change->own_values, 0)
                                                     : change_evidence(results, check->change);
    const double distance = fabs(evidence.mean - (check->of_value ? limit : log(limit)));

    return evidence.rounding > 0 && evidence_is_coarse(evidence, distance - evidence.rounding);
}

bool assessments_check_directions(const struct summary *summary, struct error *err)
{
    for (size_t g = 0; g < summary->results->requirements.count; g++) {
        const struct assessment *assessment = &summary->assessments[g];

        for (const struct check *check = assessment->checks;
             check < assessment->checks + assessment->count; check++)
            if (!requirement_check_direction(
                    assessment->requirement,
                    !same(assessment->requirement->subject, check->member->name),
                    check->change->measure.higher_is_better, err))
                return FAIL_WITHIN(err, "--require");
    }
    return true;
}

void summary_assess(struct arena *arena, struct summary *summary)
{
    const struct requirements requirements = summary->results->requirements;
    size_t checks = 0;

    summary->assessments = NEW_ARRAY(arena, struct assessment, requirements.count);
    for (size_t i = 0; i < requirements.count; i++) {
        summary->assessments[i].requirement = &requirements.at[i];
        find_checks(arena, summary, &summary->assessments[i]);
        checks += summary->assessments[i].count;
    }
    for (struct assessment *assessment = summary->assessments;
         assessment < summary->assessments + requirements.count; assessment++) {
        for (struct check *check = assessment->checks;
             check < assessment->checks + assessment->count; check++) {
            const char *doubt = doubt_that_bars(check->change->doubts);

            check->bounds = bounds_of(summary->results, check, RISK / (double)checks);
            check->answer =
                requirement_answer(assessment->requirement, check->bounds, check->change->doubts);
            assessment->answer = MAX(assessment->answer, check->answer);
            if (doubt && !assessment->obstacle)
                assessment->obstacle = arena_printf(arena, "a figure is in doubt (%s)", doubt);
            if (check->answer == ANSWER_UNKNOWN && !assessment->obstacle &&
                is_coarse(summary->results, check, assessment->requirement->limit))
                assessment->obstacle = "the number is printed with too few digits to tell";
        }
        assessment->answer =
            MAX(assessment->answer, assessment->obstacle ? ANSWER_UNKNOWN : ANSWER_HOLDS);
        summary->answer = MAX(summary->answer, assessment->answer);
    }
}
