#include "analysis/assessment.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/subject.h"

/* Until a workload has run, a colon in its name seems to follow the name of a variant. */
static bool names_variant(const struct results *results, const struct requirement *requirement)
{
    SCOPED_ARENA(scratch);
    const char *variant = subject_in_results(&scratch, requirement->subject, results).variant;

    if (variant)
        FOR_EACH_TRIAL (run, results->runs.timed)
            if (same_optional(run->condition->variant, variant))
                return true;
    return false;
}

bool results_are_searched(const struct results *results)
{
    if (!results->study.search.parameter)
        return false;
    for (size_t i = 0; i < results->requirements.count; i++)
        if (names_variant(results, &results->requirements.at[i]))
            return false;
    return results->requirements.count > 0;
}

static bool has_measured_all(const struct summary *summary)
{
    const size_t workloads = summary->matrix.names.count;

    return workloads && summary->count >= workloads * (workloads + 1) / 2;
}

const char *summary_obstacle(struct arena *arena, const struct summary *summary)
{
    const struct results *results = summary->results;

    if (summary->failure_count)
        return arena_printf(arena, "%s failed", summary->failures->what);
    if (summary->redone)
        return arena_printf(arena, "%s failed before it was done again. --redo sets that aside",
                            condition_title(arena, summary->redone->condition));
    if (results->study.predict && !has_measured_all(summary))
        return "some pairs are not measured, and a prediction cannot pass";
    if (summary->count < summary->planned_mixes)
        return "some mixes have not run";
    if (!results->study.rounds)
        return "the study's design is missing";
    return summary->missing ? "some planned runs are missing" : NULL;
}

/* A name alone means its slowdown, or with a time its wall time. */
static struct check check_for(const struct requirement *requirement, struct subject subject,
                              const struct mix_summary *mix, const struct member_summary *member)
{
    struct check check = {requirement, mix, member, subject_change(subject, member),
                          .is_versus = subject.variant != NULL};

    if (check.is_versus)
        return check;
    if (subject.measure) {
        check.of_value = requirement->unit != LIMIT_RATIO;
    } else if (requirement->unit == LIMIT_TIME) {
        check.change = &member->changes[WALL_MEASURE];
        check.of_value = true;
    }
    return check;
}

/* The amounts of a switchback are then for whatever work it got done. */
static bool lacks_completion(const struct check *check)
{
    FOR_EACH_TRIAL (trial, check->mix->trials)
        if (trial->switchback && measure_adds_up(&check->change->measure) &&
            !trial->observations[check->member - check->mix->members].completions)
            return true;
    return false;
}

/* Why the check cannot be made, or NULL. */
static const char *flaw_of(struct arena *arena, const struct requirement *requirement,
                           struct subject subject, const struct check *check)
{
    if (!check->is_versus && mix_lacks_baselines(check->mix))
        return "the study ran no baselines, and can only set a variant against the default";
    if (!check->change || !check->change->rounds ||
        (!check->of_value && isnan(check->change->ratio.value)))
        return arena_printf(arena, "%s has no such measure",
                            condition_title(arena, check->mix->condition));
    if (check->of_value && lacks_completion(check))
        return "that value is for a completion, and a run had none. Leave out --duration";
    if (!subject.measure && requirement->unit == LIMIT_BARE && requirement->has_suffix)
        return "a name alone means its slowdown. For a value, write NAME.METRIC";
    return check->of_value ? requirement_wrong_unit(requirement, check->change->measure.unit)
                           : NULL;
}

static void add_checks(struct arena *arena, struct assessment *assessment, struct subject subject,
                       const struct mix_summary *mix)
{
    FOR_EACH_COMPARED (member, mix) {
        if (!subject_is_about(subject, member) || !subject_may_have(subject, member->role))
            continue;

        const struct check check = check_for(assessment->requirement, subject, mix, member);
        const char *flaw = flaw_of(arena, assessment->requirement, subject, &check);
        /* Pooled copies have one slowdown, but each has its own values. */
        if (flaw)
            assessment->obstacle = flaw;
        else if (check.of_value || !check.change->pooled_with)
            APPEND(arena, assessment->checks, assessment->count, check);
    }
}

/* Whether a gate has all the mixes that bear on the subject. */
static bool gate_covers(const struct results *results, struct subject subject)
{
    SCOPED_ARENA(scratch);
    const struct requirements gate = results_own_limits(&scratch, results);

    for (size_t i = 0; i < gate.count; i++) {
        const struct subject own = subject_in_results(&scratch, gate.at[i].subject, results);

        if (same_optional(own.variant, subject.variant) &&
            same_optional(own.workload, subject.workload))
            return true;
    }
    return !results->study.leaves_out;
}

static void find_checks(struct arena *arena, const struct summary *summary,
                        struct assessment *assessment)
{
    const char *text = assessment->requirement->subject;
    const struct subject subject = subject_in_results(arena, text, summary->results);

    if (!gate_covers(summary->results, subject))
        assessment->obstacle = "the study ran only the mixes that its own limits need";
    else if (!results_are_searched(summary->results))
        assessment->obstacle = summary_obstacle(arena, summary);
    FOR_EACH_MIX (mix, summary) {
        if (!subject.variant)
            add_checks(arena, assessment, subject, mix);
        else if (!same_optional(subject.variant, mix->condition->variant))
            continue;
        else if (mix->versus)
            add_checks(arena, assessment, subject, mix->versus);
        else if (!assessment->obstacle)
            assessment->obstacle = arena_printf(arena, "no round has both %s and its default",
                                                condition_title(arena, mix->condition));
    }
    if (!assessment->count && !assessment->obstacle)
        assessment->obstacle = arena_printf(arena, "no mix has '%s'", text);
}

static struct estimate bounds_at(const struct check *check, double risk)
{
    const struct looks looks = check->change->judged.looks;

    if (!check->of_value)
        return looks_bounds(looks, risk);

    const struct change *planned =
        change_in(check->mix->planned, check->mix, check->member, check->change);
    const struct estimate latest =
        bounds_of_mean(check->change->own_values, risk * looks.latest.share);
    if (!planned || looks.planned.share <= 0)
        return latest;
    return bounds_in_both(bounds_of_mean(planned->own_values, risk * looks.planned.share), latest);
}

struct estimate check_bounds_in(const struct check *check, const struct mix_summary *some,
                                double risk)
{
    const struct change *change = change_in(some, check->mix, check->member, check->change);

    if (!change || !change->rounds)
        return NO_ESTIMATE;
    return check->of_value
               ? bounds_of_mean(change->own_values, risk)
               : evidence_bounds(evidence_of(change->terms, change->alone_variance), risk);
}

/*
 * A gate passes wrongly only if the bound of a limit that is truly broken errs, so one bound is at
 * stake however many there are. Any of them could break it wrongly, and that side allows for all.
 */
static struct estimate bounds_of(const struct check *check, size_t checks)
{
    const struct estimate one = bounds_at(check, RISK);
    const struct estimate all = bounds_at(check, RISK / (double)checks);

    return check->requirement->is_upper ? (struct estimate){one.value, all.low, one.high}
                                        : (struct estimate){one.value, one.low, all.high};
}

static bool is_coarse(const struct check *check)
{
    const double limit = check->requirement->limit;
    const struct evidence evidence = check->of_value ? evidence_of(check->change->own_values, 0)
                                                     : check->change->judged.looks.latest;
    const double distance = fabs(evidence.mean - (check->of_value ? limit : log(limit)));

    return evidence.rounding > 0 && evidence_is_coarse(evidence, distance - evidence.rounding);
}

static bool check_direction(const struct check *check, struct error *err)
{
    const struct requirement *requirement = check->requirement;
    const bool higher_is_better = check->change->measure.higher_is_better;

    return check->is_versus
               ? requirement_check_versus(requirement, higher_is_better, err)
               : requirement_check_direction(requirement,
                                             !same(requirement->subject, check->member->name),
                                             higher_is_better, err);
}

bool assessments_check_directions(const struct summary *summary, struct error *err)
{
    for (size_t g = 0; g < summary->results->requirements.count; g++) {
        const struct assessment *assessment = &summary->assessments[g];

        for (const struct check *check = assessment->checks;
             check < assessment->checks + assessment->count; check++)
            if (!check_direction(check, err))
                return FAIL_WITHIN(err, "--require");
    }
    return true;
}

/* It is one of `checks`. */
static void make_check(struct arena *arena, struct check *check, size_t checks)
{
    const char *doubt = doubt_that_bars(check->change->doubts);

    check->bounds = bounds_of(check, checks);
    if (!check->of_value && !check->change->judged.finding)
        check->member->changes[check->change - check->member->changes].judged.bounds =
            check->bounds;
    check->answer = requirement_answer(check->requirement, check->bounds, check->change->doubts);
    if (doubt)
        check->obstacle = arena_printf(arena, "a number is in doubt (%s)", doubt);
    else if (check->answer == ANSWER_UNKNOWN && is_coarse(check))
        check->obstacle = "the number is printed with too few digits to tell";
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
            make_check(arena, check, checks);
            assessment->answer = MAX(assessment->answer, check->answer);
            if (!assessment->obstacle)
                assessment->obstacle = check->obstacle;
        }
        assessment->answer =
            MAX(assessment->answer, assessment->obstacle ? ANSWER_UNKNOWN : ANSWER_HOLDS);
        summary->answer = MAX(summary->answer, assessment->answer);
    }
}
