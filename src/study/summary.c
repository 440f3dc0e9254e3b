#include "study/summary.h"

#include <math.h>
#include <stdlib.h>

#include "study/gaps.h"
#include "study/qualify.h"

const char *effect_name(enum effect effect)
{
    static const char *const names[] = {"unresolved", "slower", "faster"};

    return names[effect];
}

const char *mix_title(struct arena *arena, const struct mix_summary *mix)
{
    struct strings names = {0};

    for (size_t i = 0; i < mix->count; i++)
        strings_add(arena, &names, mix->members[i].name);
    return arena_printf(arena, "%s%s%s", strings_join(arena, names, " + "),
                        mix->params->names.count ? ", " : "", params_format(arena, *mix->params));
}

const char *trial_title(struct arena *arena, const struct trial_result *trial)
{
    struct mix_summary mix = {.params = trial->params};

    for (size_t i = 0; i < trial->count; i++)
        APPEND(arena, mix.members, mix.count, {.name = trial->samples[i].name});
    return arena_concat(arena, mix_title(arena, &mix),
                        trial->kind == TRIAL_MIX       ? ""
                        : trial->kind == TRIAL_PROFILE ? " sampled"
                                                       : " alone");
}

/* One workload's samples in a mix and alone, round by round. */
struct pairing {
    const struct sample **mixed, **solo;
    size_t rounds;
};

enum {
    WALL_TIME = -2,
    CPU_TIME = -1
};

/* Where a sample has the same event in the same modes, most likely at `hint`; or -1. */
static ptrdiff_t position_of(const struct sample *sample, const struct count *counter, size_t hint)
{
    for (size_t n = 0; n < sample->counters->count; n++) {
        const size_t i = (hint + n) % sample->counters->count;

        if (sample->counters->at[i].event == counter->event &&
            sample->counters->at[i].modes == counter->modes)
            return (ptrdiff_t)i;
    }
    return -1;
}

/* `figure` is one of those, or the position of the counter. */
static struct sample_count figure_of(const struct sample *sample, const struct count *counter,
                                     ptrdiff_t figure)
{
    if (figure < 0)
        return (struct sample_count){figure == WALL_TIME ? sample->wall_ns : sample->cpu_ns, 1};
    figure = position_of(sample, counter, (size_t)figure);
    return figure < 0 ? (struct sample_count){NAN, 1} : sample->counts[figure];
}

static void settle_status(struct change *change, size_t rounds)
{
    struct count *counter = &change->counter;

    if (change->rounds) {
        counter->status = change->least_running < 1 ? COUNT_SCALED : COUNT_COUNTED;
        counter->reason = NULL;
    } else if (count_has_value(counter)) {
        counter->status = COUNT_NOT_COUNTED;
        counter->reason =
            counter->reason ? counter->reason : "no round has it both alone and in the mix";
    }
    if (counter->status == COUNT_SCALED)
        doubts_add(&change->doubts, doubt(WARN_SCALED));
    if (change->rounds && change->rounds < rounds)
        doubts_add(&change->doubts, doubt(WARN_PARTIAL));
}

/* A round that lacks the figure is left out. Sets `logs`, which has room for every round. */
static struct change compare(struct pairing pairing, ptrdiff_t figure, double *logs)
{
    SCOPED_ARENA(scratch);

    double *differences = NEW_ARRAY(&scratch, double, pairing.rounds);
    struct change change = {figure < 0 ? (struct count){0} : pairing.mixed[0]->counters->at[figure],
                            .least_running = 1};
    bool positive = true;
    size_t count = 0;

    for (size_t r = 0; r < pairing.rounds; r++) {
        const struct sample_count in_mix = figure_of(pairing.mixed[r], &change.counter, figure);
        const struct sample_count alone = figure_of(pairing.solo[r], &change.counter, figure);
        const double mixed = in_mix.value;
        const double solo = alone.value;

        if (isnan(mixed) || isnan(solo))
            continue;
        change.least_running = fmin(change.least_running, fmin(in_mix.running, alone.running));
        change.mixed += mixed;
        change.solo += solo;
        positive &= mixed > 0 && solo > 0;
        logs[count] = positive ? log(mixed / solo) : 0;
        differences[count++] = mixed - solo;
    }
    change.mixed = count ? change.mixed / (double)count : NAN;
    change.solo = count ? change.solo / (double)count : NAN;
    change.ratio = estimate_ratio(logs, positive ? count : 0);
    change.difference = estimate_mean(differences, count);
    change.rounds = count;
    settle_status(&change, pairing.rounds);
    return change;
}

static struct member_summary summarise_member(struct arena *arena, const struct results *results,
                                              const struct trial_result *const *trials,
                                              size_t rounds, size_t index)
{
    SCOPED_ARENA(scratch);
    const struct sample *first = &trials[0]->samples[index];
    const struct trial_result *profile =
        pairs_find(&results->profiles, trials[0]->machine, (uint64_t)trials[0]->mix);
    struct member_summary member = {first->name,
                                    first->cpus,
                                    first->slot,
                                    first->background,
                                    .slowdown = NO_ESTIMATE,
                                    .cpu_slowdown = NO_ESTIMATE};
    const struct pairing pairing = {NEW_ARRAY(&scratch, const struct sample *, rounds),
                                    NEW_ARRAY(&scratch, const struct sample *, rounds), rounds};
    double *logs = NEW_ARRAY(arena, double, rounds);

    if (member.background)
        return member;
    for (size_t r = 0; r < rounds; r++) {
        pairing.mixed[r] = &trials[r]->samples[index];
        pairing.solo[r] = results_baseline(results, trials[r], pairing.mixed[r], TRIAL_SOLO);
        doubts_add(&member.doubts, pairing.mixed[r]->doubts);
        doubts_add(&member.doubts, pairing.solo[r]->doubts);
    }
    for (size_t e = 0; e < first->counters->count; e++)
        APPEND(arena, member.changes, member.change_count, compare(pairing, (ptrdiff_t)e, logs));
    for (size_t i = 0; profile && i < profile->blame_count; i++)
        if (profile->blames[i].slot == member.slot)
            APPEND(arena, member.blames, member.blame_count, profile->blames[i]);
    member.cpu_slowdown = compare(pairing, CPU_TIME, logs).ratio;

    const struct change wall = compare(pairing, WALL_TIME, logs);
    member.slowdown = wall.ratio;
    member.solo_wall_ns = wall.solo;
    member.wall_ns = wall.mixed;
    member.logs = logs;
    return member;
}

static struct mix_summary summarise_mix(struct arena *arena, const struct results *results,
                                        const struct trial_result *const *trials, size_t rounds)
{
    struct mix_summary mix = {(size_t)trials[0]->mix, &results->machines[trials[0]->machine],
                              trials[0]->params, .rounds = rounds};
    const double **logs = NEW_ARRAY(arena, const double *, trials[0]->count);
    size_t measured = 0;

    for (size_t i = 0; i < trials[0]->count; i++) {
        APPEND(arena, mix.members, mix.count, summarise_member(arena, results, trials, rounds, i));
        if (!mix.members[i].background)
            logs[measured++] = mix.members[i].logs;
    }
    mix.metrics = metrics_of_mix(logs, measured, rounds);
    return mix;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_machine_mix_and_round(const void *left, const void *right)
{
    const struct trial_result *a = *(const struct trial_result *const *)left;
    const struct trial_result *b = *(const struct trial_result *const *)right;

    return 4 * ORDER(a->machine, b->machine) + 2 * ORDER(a->mix, b->mix) +
           ORDER(a->round, b->round);
}

static void summarise_mixes(struct arena *arena, struct summary *summary,
                            struct counted_trials counted)
{
    const struct trial_result **trials = counted.at;

    qsort(trials, counted.count, sizeof(struct trial_result *), by_machine_mix_and_round);
    for (size_t first = 0, end = 0; first < counted.count; first = end) {
        while (end < counted.count && trials[end]->machine == trials[first]->machine &&
               trials[end]->mix == trials[first]->mix)
            end++;
        APPEND(arena, summary->mixes, summary->count,
               summarise_mix(arena, summary->results, trials + first, end - first));
    }
}

/* Comparisons that are judged together. */
struct family {
    double *chances;
    struct judged {
        enum effect *verdict;
        double ratio;
    } * judged;
    size_t count;
};

static void enlist(struct arena *arena, struct family *family, double chance, struct judged judged)
{
    size_t count = family->count;

    APPEND(arena, family->chances, count, chance);
    APPEND(arena, family->judged, family->count, judged);
}

static void judge(struct arena *arena, struct family family)
{
    bool *real = NEW_ARRAY(arena, bool, family.count);

    mark_real_effects(family.chances, family.count, real);
    for (size_t i = 0; i < family.count; i++)
        if (real[i])
            *family.judged[i].verdict = family.judged[i].ratio > 1 ? EFFECT_SLOWER : EFFECT_FASTER;
}

static void judge_slowdowns(struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct family family = {0};

    for (size_t m = 0; m < summary->count; m++) {
        for (size_t i = 0; i < summary->mixes[m].count; i++) {
            struct member_summary *member = &summary->mixes[m].members[i];

            if (!member->background)
                enlist(&scratch, &family,
                       chance_of_no_effect(member->logs, summary->mixes[m].rounds),
                       (struct judged){&member->verdict, member->slowdown.value});
        }
    }
    judge(&scratch, family);
    summary->comparisons = family.count;
}

static void find_noise_floors(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    double **logs = NEW_ARRAY(&scratch, double *, results->count);
    struct names positions = {0};
    struct family family = {0};

    for (size_t t = 0; t < results->count; t++) {
        const struct trial_result *trial = results->trials[t];
        const struct sample *control = trial->samples;
        const struct sample *solo =
            trial->kind == TRIAL_CONTROL && !trial->failure && !control->background
                ? results_baseline(results, trial, control, TRIAL_SOLO)
                : NULL;
        if (!solo)
            continue;

        size_t *position = names_entry(
            &scratch, &positions, arena_printf(&scratch, "%u %s", trial->machine, control->name));
        if (!*position) {
            APPEND(arena, summary->floors, summary->floor_count,
                   {control->name, &results->machines[trial->machine], .pairs = 0});
            *position = summary->floor_count;
        }
        APPEND(&scratch, logs[*position - 1], summary->floors[*position - 1].pairs,
               log(control->wall_ns / solo->wall_ns));
        doubts_add(&summary->floors[*position - 1].doubts, control->doubts);
        doubts_add(&summary->floors[*position - 1].doubts, solo->doubts);
    }
    for (size_t i = 0; i < summary->floor_count; i++) {
        struct noise_floor *floor = &summary->floors[i];

        floor->ratio = estimate_ratio(logs[i], floor->pairs);
        enlist(&scratch, &family, chance_of_no_effect(logs[i], floor->pairs),
               (struct judged){&floor->verdict, floor->ratio.value});
    }
    judge(&scratch, family);
}

static int by_machine_and_name(const void *left, const void *right)
{
    const struct noise_floor *a = left;
    const struct noise_floor *b = right;

    return a->machine != b->machine ? ORDER(a->machine, b->machine) : strcmp(a->name, b->name);
}

struct summary summary_of(struct arena *arena, const struct results *results)
{
    struct summary summary = {.results = results};

    warnings_merge(arena, &summary.warnings, results->notes);
    summarise_mixes(arena, &summary, gaps_survey(arena, &summary));
    judge_slowdowns(&summary);
    find_noise_floors(arena, &summary);
    if (summary.floor_count)
        qsort(summary.floors, summary.floor_count, sizeof *summary.floors, by_machine_and_name);
    qualify(arena, &summary);
    return summary;
}

double member_precision(const struct member_summary *member)
{
    const struct estimate slowdown = member->slowdown;

    return member->background     ? 0
           : isnan(slowdown.high) ? INFINITY
                                  : slowdown.high / slowdown.value - 1;
}

double summary_precision(const struct summary *summary)
{
    double widest = 0;

    for (size_t m = 0; m < summary->count; m++)
        for (size_t i = 0; i < summary->mixes[m].count; i++)
            widest = fmax(widest, member_precision(&summary->mixes[m].members[i]));
    return widest;
}
