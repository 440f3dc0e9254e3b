#include "analysis/mix.h"

#include <math.h>

#include "analysis/service.h"

/* The runs of a mix, and for each the run that it is set against. Without those, the runs alone. */
struct matched_runs {
    struct trial_results own, others;
};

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
        if (member->role == ROLE_MEASURED || service_compares(&first->at[i]))
            APPEND(arena, member->changes, member->change_count,
                   change_between(arena, pairing, &first->at[i], i));
    for (size_t r = 1; r < pairing.rounds; r++) {
        const struct measures *later = pairing.after[r]->measures;

        if (later != first && member->role == ROLE_MEASURED)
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

/* `client` is the member's own position, unless it is a service. */
static struct pairing pairing_with_alone(struct arena *arena, const struct results *results,
                                         struct trial_results trials, size_t index, size_t client)
{
    if (client != index)
        return service_pairing(arena, results, trials, index, client);

    const struct pairing pairing = pairing_new(arena, trials);
    for (size_t r = 0; r < trials.count; r++) {
        pairing.before[r] = baseline_of(arena, results, trials.at[r], index);
        pairing.after[r] = &trials.at[r]->observations[index];
    }
    return pairing;
}

/* As it would have been at another time. The runs alone show how the machine differed then. */
static const struct observation *carried_over(struct arena *arena,
                                              const struct observation *observation,
                                              struct baseline from, struct baseline to)
{
    struct observation *carried = observation_copy(arena, observation);

    for (size_t i = 0; i < observation->measures->count; i++) {
        const struct measure *measure = &observation->measures->at[i];
        const double factor =
            baseline_level(to, measure, i).mean.value / baseline_level(from, measure, i).mean.value;

        if (isnormal(factor))
            observation_scale(carried, i, factor);
    }
    return carried;
}

static struct pairing pairing_of(struct arena *arena, const struct results *results,
                                 struct matched_runs runs, size_t index, size_t client)
{
    const struct pairing own = pairing_with_alone(arena, results, runs.own, index, client);

    if (!runs.others.count)
        return own;

    const struct pairing others = pairing_with_alone(arena, results, runs.others, index, client);
    for (size_t r = 0; r < own.rounds; r++) {
        const struct trial_result *run = runs.own.at[r], *other = runs.others.at[r];
        const struct observation *before = others.after[r];

        if (run->block != other->block || run->switchback)
            before = carried_over(arena, before, others.before[r], own.before[r]);
        if (client != index)
            own.after[r] = service_for_like_work(arena, own.after[r], &run->observations[client],
                                                 &other->observations[client]);
        own.before[r] = baseline_from(arena, before);
        own.before[r].doubts = before->doubts;
    }
    return own;
}

static struct function_gains gains_of(struct arena *arena, const struct results *results,
                                      const struct condition *mix, uint32_t slot)
{
    const struct trial_result *profile = results_profile(results, mix);
    struct function_gains gains = {0};

    if (profile)
        for (size_t i = 0; i < profile->gains.count; i++)
            if (profile->gains.at[i].slot == slot)
                APPEND(arena, gains.at, gains.count, profile->gains.at[i]);
    return gains;
}

/* NULL unless every round has it on both sides. */
static struct change *whole_change(struct arena *arena, struct pairing pairing, size_t position)
{
    const struct change change =
        change_between(arena, pairing, &pairing.after[0]->measures->at[position], position);

    return change.rounds == pairing.rounds && !isnan(change.ratio.value)
               ? arena_copy(arena, &change, 1, sizeof change)
               : NULL;
}

/* Over all the time of those runs. */
static double rate_of(struct trial_results trials, size_t index, struct measure measure)
{
    double sum = 0, seconds = 0;

    FOR_EACH_TRIAL (trial, trials) {
        sum += observation_like(&trial->observations[index], &measure, 0).value;
        seconds += trial->seconds;
    }
    return sum / seconds;
}

static struct background_load load_of(struct trial_results trials, size_t index)
{
    return (struct background_load){
        rate_of(trials, index, (struct measure){"cpu", "ns", .kind = MEASURE_CPU}) / SECOND,
        rate_of(trials, index, (struct measure){"read_bytes", "B", .kind = MEASURE_OTHER}),
        rate_of(trials, index, (struct measure){"write_bytes", "B", .kind = MEASURE_OTHER})};
}

static void compare_background(struct arena *arena, struct matched_runs runs, size_t index,
                               struct member_summary *member)
{
    SCOPED_ARENA(scratch);
    const struct pairing pairing = pairing_new(&scratch, runs.own);
    const struct measures *measures = runs.own.at[0]->observations[index].measures;
    const size_t primary = measures_primary(*measures);

    for (size_t r = 0; r < pairing.rounds; r++) {
        pairing.before[r] = baseline_from(&scratch, &runs.others.at[r]->observations[index]);
        pairing.after[r] = &runs.own.at[r]->observations[index];
    }
    if (measures->at[primary].kind == MEASURE_METRIC)
        member->first_metric = whole_change(arena, pairing, primary);
    for (size_t i = 0; i < measures->count; i++)
        if (measures->at[i].kind == MEASURE_DERIVED && same(measures->at[i].name, "cpu_use"))
            member->cpu_use = whole_change(arena, pairing, i);
}

static struct member_summary summarize_member(struct arena *arena, const struct results *results,
                                              struct matched_runs runs, size_t index)
{
    SCOPED_ARENA(scratch);
    const struct condition *mix = runs.own.at[0]->condition;
    const struct participant *who = &mix->members[index];
    const struct observation *first = &runs.own.at[0]->observations[index];
    const size_t client =
        who->role == ROLE_SERVICE ? service_client(results, runs.own, index) : index;
    struct member_summary member = {first->alone, who->name, who->slot, .role = who->role,
                                    .gains = gains_of(arena, results, mix, who->slot)};

    if (who->role == ROLE_BACKGROUND)
        member.load = load_of(runs.own, index);
    if (who->role == ROLE_BACKGROUND && runs.others.count)
        compare_background(arena, runs, index, &member);
    if (who->role == ROLE_BACKGROUND || client == mix->count)
        return member;

    const struct pairing pairing = pairing_of(&scratch, results, runs, index, client);
    for (size_t r = 0; r < pairing.rounds; r++) {
        doubts_add(&member.doubts, pairing.before[r].doubts);
        doubts_add(&member.doubts, pairing.after[r]->doubts);
    }
    if (lacked_neighbours(runs.own, index))
        doubts_add(&member.doubts, doubt(WARN_ABSENT_NEIGHBOUR));
    add_changes(arena, pairing, &member);
    if (who->role == ROLE_SERVICE)
        member.client = mix->members[client].name;
    else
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

static struct mix_summary summarize(struct arena *arena, const struct results *results,
                                    struct matched_runs runs)
{
    struct mix_summary mix = {runs.own.at[0]->condition, .trials = runs.own};
    struct sample *terms = NEW_ARRAY(arena, struct sample, mix.condition->count);
    size_t measured = 0;

    for (size_t i = 0; i < mix.condition->count; i++)
        APPEND(arena, mix.members, mix.count, summarize_member(arena, results, runs, i));
    FOR_EACH_MEASURED (member, &mix)
        terms[measured++] = member->slowdown->terms;
    mix.metrics = metrics_of_mix(terms, measured);
    FOR_EACH_MEASURED (member, &mix)
        if (member == mix_first_copy(&mix, member))
            for (size_t c = 0; c < member->change_count; c++)
                pool_copies(arena, &mix, member, c);
    return mix;
}

static void match(struct arena *arena, struct matched_runs *runs, const struct trial_result *own,
                  const struct trial_result *other)
{
    APPEND(arena, runs->own.at, runs->own.count, own);
    if (other)
        APPEND(arena, runs->others.at, runs->others.count, other);
}

static struct mix_summary summarize_with_planned(struct arena *arena, const struct results *results,
                                                 struct matched_runs runs)
{
    struct mix_summary mix = summarize(arena, results, runs);
    struct matched_runs planned = {0};

    for (size_t r = 0; r < runs.own.count; r++)
        if (runs.own.at[r]->round < results_planned_look(results))
            match(arena, &planned, runs.own.at[r], runs.others.count ? runs.others.at[r] : NULL);
    mix.planned = planned.own.count ? NEW(arena, struct mix_summary) : NULL;
    if (mix.planned)
        *mix.planned =
            planned.own.count < runs.own.count ? summarize(arena, results, planned) : mix;
    return mix;
}

struct mix_summary mix_against_alone(struct arena *arena, const struct results *results,
                                     struct trial_results runs)
{
    struct matched_runs paired = {0};

    FOR_EACH_TRIAL (run, runs)
        if (!run->lacks_baselines)
            match(arena, &paired, run, NULL);

    struct mix_summary mix = summarize_with_planned(
        arena, results, paired.own.count ? paired : (struct matched_runs){.own = runs});
    mix.runs = runs;
    return mix;
}

/* One from another attempt will do only if both have baselines, to carry it over by. */
static const struct trial_result *counterpart_of(const struct results *results,
                                                 const struct trial_result *run,
                                                 const struct trial_result *of_its_round)
{
    const struct trial_results near =
        results_in_block(results, run, of_its_round->condition, TRIAL_MIX);

    if (near.count && !near.at[0]->failure)
        return near.at[0];
    return run->lacks_baselines || of_its_round->lacks_baselines ? NULL : of_its_round;
}

struct mix_summary *mix_against(struct arena *arena, const struct results *results,
                                const struct mix_summary *mix, const struct mix_summary *other)
{
    struct matched_runs runs = {0};

    for (size_t a = 0, b = 0; a < mix->runs.count && b < other->runs.count;) {
        const struct trial_result *run = mix->runs.at[a];
        const int order = trial_order(run, other->runs.at[b]);
        const struct trial_result *counterpart =
            order == 0 ? counterpart_of(results, run, other->runs.at[b]) : NULL;

        if (counterpart)
            match(arena, &runs, run, counterpart);
        a += order <= 0;
        b += order >= 0;
    }
    if (!runs.own.count)
        return NULL;

    struct mix_summary *against = NEW(arena, struct mix_summary);
    *against = summarize_with_planned(arena, results, runs);
    return against;
}
