#include "analysis/doubts.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/metric_doubts.h"
#include "analysis/restarts.h"
#include "base/clock.h"

static void warn_of_cut_short(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct map counts = {0};
    struct strings titles = {0};

    FOR_EACH_TRIAL (trial, summary->results->runs.timed) {
        if (!trial->cut_short)
            continue;

        const char *title = arena_printf(
            &scratch, "%s %s", condition_title(&scratch, trial->condition), trial->cut_short);
        if (++*map_number(&scratch, &counts, text_key(title)) == 1)
            strings_add(&scratch, &titles, title);
    }
    for (size_t i = 0; i < titles.count; i++) {
        const size_t count = map_find_number(&counts, text_key(titles.at[i]));

        warnings_add(arena, &summary->warnings, WARN_CENSORED,
                     "%zu run%s of %s, and %s left out. Such runs are the slowest, "
                     "so the estimates without them are biased",
                     count, plural(count), titles.at[i], count == 1 ? "is" : "are");
    }
}

static void mark_censored_floor(struct summary *summary, const struct condition *alone)
{
    for (size_t i = 0; i < summary->floor_count; i++) {
        struct noise_floor *floor = &summary->floors[i];

        if (floor->machine == alone->machine && same(floor->name, alone->members->name))
            doubts_add(&floor->doubts, doubt(WARN_CENSORED));
    }
}

static void mark_censored(struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct map censored = {0};

    FOR_EACH_TRIAL (trial, summary->results->runs.timed) {
        if (!trial->cut_short)
            continue;
        map_add(&scratch, &censored, NUMBER_KEY(trial->condition->id));
        if (trial->kind != TRIAL_MIX)
            mark_censored_floor(summary, trial->condition);
    }
    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix)
            if (map_has(&censored, NUMBER_KEY(mix->condition->id)) ||
                map_has(&censored, NUMBER_KEY(member->alone->id)))
                doubts_add(&member->doubts, doubt(WARN_CENSORED));
}

/* The runs that fail, or are not there, may well be those in which the workloads hurt each other
 * most. */
static void mark_failures(struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct map ever_failed = {0};
    struct map still_failing = {0};

    FOR_EACH_TRIAL (trial, summary->results->runs.timed)
        if (trial->failure && !trial->cut_short)
            map_add(&scratch, &ever_failed, NUMBER_KEY(trial->condition->id));
    for (size_t i = 0; i < summary->failure_count; i++)
        map_add(&scratch, &still_failing, NUMBER_KEY(summary->failures[i].condition->id));
    FOR_EACH_MIX (mix, summary) {
        if (map_has(&still_failing, NUMBER_KEY(mix->condition->id)) ||
            (summary->missing && mix->trials.count < summary->results->study.rounds))
            mix->failures = doubt(WARN_MISSING);
        else if (map_has(&ever_failed, NUMBER_KEY(mix->condition->id)))
            mix->failures = doubt(WARN_REDONE);
    }
}

static void mark_imprecise(struct arena *arena, struct summary *summary)
{
    const double wanted = summary->results->study.precision;
    const double reached = summary_precision(summary);

    if (wanted <= 0 || reached <= wanted)
        return;
    warnings_add(
        arena, &summary->warnings, WARN_PRECISION_MISSED,
        "a precision of %.3g%% was asked for, and %s. --resume goes on, up to --max-rounds",
        100 * wanted,
        isinf(reached) ? "an interval needs more rounds"
                       : arena_printf(arena, "the widest interval reaches %.3g%%", 100 * reached));
    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix)
            if (member_is_imprecise(member, wanted))
                doubts_add(&member->doubts, doubt(WARN_PRECISION_MISSED));
}

static void mark_varied_inputs(struct arena *arena, struct summary *summary)
{
    const struct input_histories *inputs = &summary->results->runs.inputs;

    for (size_t i = 0; i < inputs->count; i++) {
        if (!input_varied(&inputs->at[i]))
            continue;
        warnings_add(arena, &summary->warnings, WARN_INPUTS_DIFFER,
                     "the input '%s' was not the same in all runs, so they did different work",
                     inputs->at[i].path);
        FOR_EACH_MIX (mix, summary)
            FOR_EACH_MEASURED (member, mix)
                doubts_add(&member->doubts, doubt(WARN_INPUTS_DIFFER));
    }
}

/* With no more CPU time than this, a program has done little but start, and that varies. */
#define START_UP_CPU (20.0 * MILLISECOND)

static bool differs(const struct change *change, double low, double high)
{
    return change && (change->ratio.value < low || change->ratio.value > high) &&
           !(change->ratio.low <= 1 && change->ratio.high >= 1);
}

/*
 * More CPU time may be the same work done more slowly. Less, or other instructions, cannot be;
 * unless a variant runs another build.
 */
static void mark_unlike_work(struct arena *arena, struct summary *summary,
                             const struct mix_summary *mix, struct member_summary *member)
{
    const struct member_summary *compared = &mix_compared(mix)->members[member - mix->members];
    const struct change *wall = &compared->changes[WALL_MEASURE];
    const struct change *cpu = &compared->changes[CPU_MEASURE];
    const struct change *instructions =
        mix->condition->variant
            ? NULL
            : member_change_like(member,
                                 &(struct measure){"instructions", .kind = MEASURE_COUNTER});

    if (!measure_is_of_time(&compared->slowdown->measure) ||
        fabs(log(wall->ratio.value)) > log(1.15) ||
        !(cpu->before > fmax(wall->before / 20, START_UP_CPU)) ||
        !(differs(instructions, 0.9, 1.1) ||
          differs(cpu, 0.85 * fmin(wall->ratio.value, 1), INFINITY)))
        return;
    doubts_add(&member->doubts, doubt(WARN_UNLIKE_WORK));
    warnings_add_about(
        arena, &summary->warnings, WARN_UNLIKE_WORK, member->name,
        member->slowdown->measure.is_progress
            ? "did other work in the mix for the same progress, so that "
              "follows the clock. Name an event that counts its work as its "
              "'progress', or leave out --switchback"
            : "did other work in the mix, in the same time. If it runs for a fixed time, "
              "the clock cannot show its slowdown: name what it prints with --throughput");
}

/* A paused neighbour keeps its locks, and feeds no pipe. */
static void mark_held_up(struct arena *arena, struct summary *summary,
                         struct member_summary *member)
{
    const struct change *wall = &member->changes[WALL_MEASURE];

    if (!member->slowdown->measure.is_progress || !(wall->ratio.value < 1 / (1 + DEFAULT_MARGIN)) ||
        !(member_time_split(member).blocked_ns < -DEFAULT_MARGIN * wall->before))
        return;
    doubts_add(&member->doubts, doubt(WARN_HELD_UP));
    warnings_add_about(arena, &summary->warnings, WARN_HELD_UP, member->name,
                       "was blocked for longer while its neighbours were paused than while they "
                       "ran. If it waits for their locks or their data, leave out --switchback");
}

static void mark_disagreement(struct arena *arena, struct warnings *found,
                              const struct mix_summary *mix, struct member_summary *member,
                              const struct change *change)
{
    SCOPED_ARENA(scratch);
    struct estimate lowest = NO_ESTIMATE;
    struct estimate highest = NO_ESTIMATE;
    uint32_t count = 0;

    if (!change->terms.repetitions || doubts_have(member->doubts, WARN_STUDIES_DIFFER))
        return;
    for (size_t r = 0; r < change->terms.count; r++)
        count = MAX(count, change->terms.repetitions[r] + 1);
    for (uint32_t repetition = 0; repetition < count; repetition++) {
        const struct estimate one = change_in_repetition(change, repetition);

        lowest = isnan(one.high) || one.high > lowest.high ? lowest : one;
        highest = isnan(one.low) || one.low < highest.low ? highest : one;
    }
    if (!(highest.low > lowest.high))
        return;
    doubts_add(&member->doubts, doubt(WARN_STUDIES_DIFFER));
    warnings_add_about(
        arena, found, WARN_STUDIES_DIFFER, member->name,
        "in %s has a slowdown of %.3g in one repetition and %.3g in another, beyond "
        "their intervals. Something differed between them, which the pooled estimate hides",
        condition_title(&scratch, mix->condition), lowest.value, highest.value);
}

/* Whatever differed between the repetitions is one cause, so it gets one warning. */
static void mark_disagreements(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct warnings found = {0};

    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix)
            FOR_EACH_CHANGE (change, member)
                if (member_is_judged_by(member, change))
                    mark_disagreement(&scratch, &found, mix, member, change);
    if (found.count > 1)
        found.at->text = arena_printf(&scratch, "%s. It shows in %zu slowdowns, which are marked",
                                      found.at->text, found.count);
    if (found.count)
        warnings_include(arena, &summary->warnings, *found.at);
}

static void warn_of_counters(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct strings scaled = {0};
    struct strings partial = {0};
    double least = 1;

    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix) {
            for (const struct change *c = member->changes;
                 c < member->changes + member->change_count; c++) {
                least = fmin(least, c->measure.running);
                if (c->measure.status == COUNT_SCALED)
                    strings_include(&scratch, &scaled, c->measure.name);
                if (c->rounds && c->rounds < mix->trials.count && c->measure.kind != MEASURE_OTHER)
                    strings_include(&scratch, &partial, c->measure.name);
            }
        }
    if (scaled.count)
        warnings_add(arena, &summary->warnings, WARN_SCALED,
                     "estimates, counted for as little as %.3g%% of the time and scaled up: %s. "
                     "Count fewer events",
                     100 * least, strings_join(&scratch, scaled, ", "));
    if (partial.count)
        warnings_add(arena, &summary->warnings, WARN_PARTIAL,
                     "from fewer rounds than the slowdowns, since the others did not count them, "
                     "or in other modes: %s",
                     strings_join(&scratch, partial, ", "));
}

static void warn_of_hosts(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;

    if (results->catalogue.machine_count > 1)
        warnings_add(arena, &summary->warnings, WARN_HARDWARE_DIFFERS,
                     "the runs come from %zu kinds of machine, which are kept apart",
                     results->catalogue.machine_count);
    for (size_t m = 0; m < results->catalogue.machine_count; m++) {
        const struct host_list hosts = results->catalogue.machines[m]->hosts;
        struct strings all = {0};

        for (size_t h = 1; h < hosts.count; h++) {
            const struct strings some =
                host_differences(&scratch, &hosts.at[0].host, &hosts.at[h].host);

            for (size_t i = 0; i < some.count; i++)
                strings_include(&scratch, &all, some.at[i]);
        }
        if (all.count)
            warnings_add(arena, &summary->warnings, WARN_HOSTS_DIFFER,
                         "runs are pooled whose hosts differ in: %s. JSON and HTML describe each",
                         strings_join(&scratch, all, ", "));
    }
}

static void warn_of_control_runs(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct strings parts = {0};

    for (const struct noise_floor *floor = summary->floors;
         floor < summary->floors + summary->floor_count; floor++)
        if (floor->judged.verdict != EFFECT_UNRESOLVED)
            strings_add(&scratch, &parts,
                        arena_printf(&scratch, "'%s' (%.3fx)", floor->name, floor->ratio.value));
    if (parts.count)
        warnings_add(arena, &summary->warnings, WARN_CONTROL_DIFFERS,
                     "the control runs differ from the solo runs of %s, so differences of that "
                     "size mean nothing here",
                     strings_join(&scratch, parts, ", "));
}

static void pass_to_changes(const struct mix_summary *mix)
{
    FOR_EACH_COMPARED (member, mix)
        FOR_EACH_CHANGE (change, member)
            doubts_add(&change->doubts, member->doubts);
}

static void pass_to_versus(const struct mix_summary *mix)
{
    for (size_t i = 0; i < mix->count; i++) {
        struct doubts *doubts = &mix->versus->members[i].doubts;

        doubts_add(doubts, mix->members[i].doubts);
        doubts_add(doubts, mix->plain->members[i].doubts);
        doubts_add(&mix->versus->doubts, *doubts);
    }
    pass_to_changes(mix->versus);
}

void summary_add_doubts(struct arena *arena, struct summary *summary)
{
    const struct sorted_runs *runs = &summary->results->runs;

    warn_of_cut_short(arena, summary);
    mark_censored(summary);
    mark_varied_inputs(arena, summary);
    mark_failures(summary);
    summary_judge_restarts(arena, summary);
    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix) {
            mark_unlike_work(arena, summary, mix, member);
            mark_held_up(arena, summary, member);
            mark_unlike_metrics(arena, summary, mix, member);
        }
    mark_disagreements(arena, summary);
    FOR_EACH_MIX (mix, summary) {
        pass_to_changes(mix);
        if (mix->versus)
            pass_to_versus(mix);
    }
    mark_imprecise(arena, summary);
    /* A search is after no findings, and says so itself if a limit has too few digits. */
    if (!summary->results->study.search.parameter)
        warn_of_coarseness(arena, summary);
    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix)
            doubts_add(&mix->doubts, member->doubts);
    warn_of_counters(arena, summary);
    warn_of_control_runs(arena, summary);
    warn_of_units(arena, summary);
    warn_of_hosts(arena, summary);
    tally_report(arena, &runs->warnings, "run", &summary->warnings);
}
