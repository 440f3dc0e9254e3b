#include "analysis/summarize.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/assessment.h"
#include "analysis/coverage.h"
#include "analysis/doubts.h"
#include "analysis/drift.h"
#include "analysis/service.h"
#include "analysis/variants.h"

/* A metric may be missing from the first round, or have no unit there for lack of a value. */
static void add_later_measure(struct arena *arena, struct pairing pairing,
                              const struct measures *measures, size_t index,
                              struct member_summary *member)
{
    const struct measure *measure = &measures->at[index];

    if (measure->kind != MEASURE_METRIC && measure->kind != MEASURE_DERIVED)
        return;

    const struct change *known = member_change_like(member, measure);
    if (!known)
        APPEND(arena, member->changes, member->change_count,
               change_between(arena, pairing, measure, index));
    else if (!known->rounds)
        member->changes[known - member->changes] = change_between(arena, pairing, measure, index);
}

static void add_changes(struct arena *arena, struct pairing pairing, struct member_summary *member)
{
    const struct measures *first = pairing.after[0]->measures;

    for (size_t i = 0; i < first->count; i++)
        APPEND(arena, member->changes, member->change_count,
               change_between(arena, pairing, &first->at[i], i));
    for (size_t r = 1; r < pairing.rounds; r++) {
        const struct measures *later = pairing.after[r]->measures;

        if (later != first)
            for (size_t i = 0; i < later->count; i++)
                add_later_measure(arena, pairing, later, i, member);
    }
}

/* One late restart is no more than noise. It is a doubt if it adds up over the rounds. */
static bool lacked_neighbours(struct trial_results trials, size_t index)
{
    double absent_ns = 0;
    double all_ns = 0;

    for (size_t r = 0; r < trials.count; r++) {
        absent_ns += trials.at[r]->observations[index].absent_ns;
        all_ns += trials.at[r]->seconds * SECOND;
    }
    return absent_ns > MOST_ABSENCE * all_ns;
}

static struct member_summary summarize_member(struct arena *arena, const struct results *results,
                                              struct trial_results trials, size_t index)
{
    SCOPED_ARENA(scratch);
    const struct participant *who = &trials.at[0]->condition->members[index];
    const struct observation *first = &trials.at[0]->observations[index];
    const struct trial_result *profile = results_profile(results, trials.at[0]->condition);
    const struct pairing pairing = pairing_new(&scratch, trials);
    struct member_summary member = {first->alone, who->name, .role = who->role};

    if (profile)
        for (size_t i = 0; i < profile->gains.count; i++)
            if (profile->gains.at[i].slot == who->slot)
                APPEND(arena, member.gains.at, member.gains.count, profile->gains.at[i]);
    if (who->role == ROLE_SERVICE)
        service_summarize(arena, results, trials, index, &member);
    if (member.role != ROLE_MEASURED)
        return member;
    for (size_t r = 0; r < trials.count; r++) {
        pairing.before[r] = baseline_of(&scratch, results, trials.at[r], index);
        pairing.after[r] = &trials.at[r]->observations[index];
        doubts_add(&member.doubts, pairing.before[r].doubts);
        doubts_add(&member.doubts, pairing.after[r]->doubts);
    }
    if (lacked_neighbours(trials, index))
        doubts_add(&member.doubts, doubt(WARN_ABSENT_NEIGHBOUR));
    add_changes(arena, pairing, &member);
    member.slowdown = &member.changes[measures_primary(*first->measures)];
    return member;
}

/* Their slowdowns and metrics, where each copy has them in every round. */
static void pool_copies(struct arena *arena, const struct mix_summary *mix,
                        const struct member_summary *first, size_t c)
{
    SCOPED_ARENA(scratch);
    const struct measure *measure = &first->changes[c].measure;
    struct change **copies = NULL;
    size_t count = 0;

    if (&first->changes[c] != first->slowdown && measure->kind != MEASURE_METRIC)
        return;
    FOR_EACH_MEASURED (copy, mix) {
        if (!same(copy->name, first->name))
            continue;
        if (c >= copy->change_count || !same(copy->changes[c].measure.name, measure->name) ||
            copy->changes[c].terms.count != mix->trials.count)
            return;
        APPEND(&scratch, copies, count, &copy->changes[c]);
    }
    if (count > 1)
        changes_pool(arena, copies, count);
}

static struct mix_summary summarize_mix(struct arena *arena, const struct results *results,
                                        struct trial_results trials)
{
    struct mix_summary mix = {trials.at[0]->condition, .trials = trials};
    struct sample *terms = NEW_ARRAY(arena, struct sample, mix.condition->count);
    size_t measured = 0;

    for (size_t i = 0; i < mix.condition->count; i++)
        APPEND(arena, mix.members, mix.count, summarize_member(arena, results, trials, i));
    FOR_EACH_MEASURED (member, &mix)
        terms[measured++] = member->slowdown->terms;
    mix.metrics = metrics_of_mix(terms, measured);
    FOR_EACH_MEASURED (member, &mix)
        if (member == mix_first_copy(&mix, member))
            for (size_t c = 0; c < member->change_count; c++)
                pool_copies(arena, &mix, member, c);
    return mix;
}

static int by_machine_mix_and_round(const void *left, const void *right)
{
    const struct trial_result *a = *(const struct trial_result *const *)left;
    const struct trial_result *b = *(const struct trial_result *const *)right;

    if (a->condition->machine != b->condition->machine)
        return ORDER(a->condition->machine->number, b->condition->machine->number);
    if (a->condition->mix != b->condition->mix)
        return ORDER(a->condition->mix, b->condition->mix);
    /* Repetitions that chose their own mixes may give one id to different ones. */
    if (a->condition->id != b->condition->id)
        return ORDER(a->condition->id, b->condition->id);
    return trial_order(a, b);
}

/*
 * Mixes that --extend has added come after all others by number. They join those of their setting.
 */
static void gather_settings(struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct setting_mixes {
        struct mix_summary *at;
        size_t count;
    } *settings = NEW_ARRAY(&scratch, struct setting_mixes, summary->count);
    struct map positions = {0};

    FOR_EACH_MIX (mix, summary) {
        size_t *position = map_number(
            &scratch, &positions,
            text_key(params_format(&scratch, condition_factors(&scratch, mix->condition))));

        *position = *position ? *position : positions.count;
        APPEND(&scratch, settings[*position - 1].at, settings[*position - 1].count, *mix);
    }
    for (size_t s = 0, next = 0; s < positions.count; s++)
        for (size_t i = 0; i < settings[s].count; i++)
            summary->mixes[next++] = settings[s].at[i];
}

static void summarize_mixes(struct arena *arena, struct summary *summary,
                            struct trial_results counted)
{
    if (counted.count)
        qsort(counted.at, counted.count, sizeof(struct trial_result *), by_machine_mix_and_round);
    for (size_t first = 0, end = 0; first < counted.count; first = end) {
        while (end < counted.count && counted.at[end]->condition == counted.at[first]->condition)
            end++;
        APPEND(arena, summary->mixes, summary->count,
               summarize_mix(arena, summary->results,
                             (struct trial_results){counted.at + first, end - first}));
    }
    if (summary->results->study.history.revision)
        gather_settings(summary);
}

static void judge_slowdowns(struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    const char *victim = results->study.victim;
    struct family family = {0};

    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix)
            FOR_EACH_CHANGE (c, member)
                if ((!victim || same(member->name, victim)) && member_is_judged_by(member, c) &&
                    !c->pooled_with)
                    family_add(&scratch, &family, &c->judged, change_evidence(results, c));
    family_judge(family, results_margin(results));
    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix)
            FOR_EACH_CHANGE (c, member)
                if (c->pooled_with)
                    c->judged = c->pooled_with->judged;
    summary->comparisons = family.count;
}

/* A ratio of unlike work is no slowdown, however sure it is. */
static void count_findings(struct summary *summary)
{
    FOR_EACH_MIX (mix, summary) {
        FOR_EACH_JUDGED (change, member, mix) {
            if (doubts_have(change->doubts, WARN_UNLIKE_WORK))
                judgement_withhold(&change->judged);
            if (!change->pooled_with)
                summary->findings[change->judged.finding]++;
            summary->rounds_needed = MAX(summary->rounds_needed, change->judged.rounds_needed);
        }
    }
}

/* The measure that gives its slowdown, turned so that more is worse. */
static double cost_of(const struct observation *observation)
{
    const size_t primary = measures_primary(*observation->measures);
    const double value = observation->values[primary].value;

    return observation->measures->at[primary].higher_is_better ? 1 / value : value;
}

static double rounding_of_cost(const struct observation *observation)
{
    const struct observed primary =
        observation_at(observation, measures_primary(*observation->measures));

    return rounding_of_log(primary.value, primary.resolution);
}

/* The solo run that a control run is set against; NULL if `trial` is not the first of its block. */
static const struct trial_result *solo_for(const struct results *results,
                                           const struct trial_result *trial)
{
    if (trial->kind != TRIAL_CONTROL_RUN || trial->failure)
        return NULL;

    const struct trial_results all = results_control_runs(results, trial, 0);
    return all.count && all.at[0] == trial ? results_solo(results, trial, 0) : NULL;
}

static void find_noise_floors(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct trial_results trials = summary->results->runs.timed;
    double **logs = NEW_ARRAY(&scratch, double *, trials.count);
    double *roundings = NEW_ARRAY(&scratch, double, trials.count);
    struct map positions = {0};
    struct family family = {0};

    for (size_t t = 0; t < trials.count; t++) {
        const struct trial_result *again = trials.at[t];
        const struct trial_result *solo = solo_for(summary->results, again);
        const struct condition *alone = again->condition;

        if (!solo)
            continue;

        size_t *position =
            map_number(&scratch, &positions,
                       text_key(arena_printf(&scratch, "%zu %s", alone->machine->number,
                                             alone->members->name)));
        if (!*position) {
            APPEND(arena, summary->floors, summary->floor_count,
                   {alone->members->name, .machine = alone->machine});
            *position = summary->floor_count;
        }

        struct noise_floor *floor = &summary->floors[*position - 1];
        APPEND(&scratch, logs[*position - 1], floor->pairs,
               log(cost_of(again->observations) / cost_of(solo->observations)));
        roundings[*position - 1] +=
            rounding_of_cost(again->observations) + rounding_of_cost(solo->observations);
        doubts_add(&floor->doubts, again->doubts);
        doubts_add(&floor->doubts, solo->doubts);
    }
    for (size_t i = 0; i < summary->floor_count; i++) {
        struct noise_floor *floor = &summary->floors[i];
        const struct sample pairs = {logs[i], floor->pairs, NULL,
                                     roundings[i] / (double)floor->pairs};

        floor->ratio = estimate_ratio(pairs);
        family_add(&scratch, &family, &floor->judged, evidence_of(pairs, 0));
    }
    family_judge(family, results_margin(summary->results));
}

static int by_machine_and_name(const void *left, const void *right)
{
    const struct noise_floor *a = left;
    const struct noise_floor *b = right;

    return a->machine != b->machine ? ORDER(a->machine->number, b->machine->number)
                                    : strcmp(a->name, b->name);
}

static void predict(struct arena *arena, struct summary *summary)
{
    if (summary->results->catalogue.machine_count > 1 ||
        !matrix_of_study(arena, &summary->matrix, summary->results, summary->mixes, summary->count))
        return;
    summary->prediction = matrix_predict(arena, &summary->matrix);
    prediction_warn(arena, &summary->prediction, &summary->warnings);
}

struct summary summary_of(struct arena *arena, const struct results *results)
{
    struct summary summary = {.results = results};

    warnings_merge(arena, &summary.warnings, results->notes);
    summarize_mixes(arena, &summary, coverage_of(arena, &summary));
    judge_slowdowns(&summary);
    find_noise_floors(arena, &summary);
    if (summary.floor_count)
        qsort(summary.floors, summary.floor_count, sizeof *summary.floors, by_machine_and_name);
    summary_add_doubts(arena, &summary);
    count_findings(&summary);
    summary_warn_of_drift(arena, &summary);
    variants_compare(arena, &summary);
    if (results->study.predict)
        predict(arena, &summary);
    summary_assess(arena, &summary);
    return summary;
}
