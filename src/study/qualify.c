#include "study/qualify.h"

#include <math.h>

#define FOR_EACH_MEMBER(summary, mix, member)                   \
    for (struct mix_summary * (mix) = (summary)->mixes;         \
         (mix) < (summary)->mixes + (summary)->count; (mix)++)  \
        for (struct member_summary * (member) = (mix)->members; \
             (member) < (mix)->members + (mix)->count; (member)++)

static const char *mix_key(struct arena *arena, const struct machine *machine, size_t number)
{
    return arena_printf(arena, "mix %p %zu", (const void *)machine, number);
}

static const char *baseline_key(struct arena *arena, const struct machine *machine,
                                const struct params *params, const char *name, const char *cpus,
                                uint32_t slot)
{
    return arena_printf(arena, "solo %p %p %u %s %s", (const void *)machine, (const void *)params,
                        slot, cpus, name);
}

static const char *floor_key(struct arena *arena, const struct machine *machine, const char *name)
{
    return arena_printf(arena, "floor %p %s", (const void *)machine, name);
}

/* Gives the keys of the figures that lack such a run, and warns of each kind. */
static struct names survey_cut_short(struct arena *scratch, struct arena *arena,
                                     struct summary *summary)
{
    const struct results *results = summary->results;
    struct names keys = {0};
    struct names runs = {0};
    struct strings titles = {0};

    for (size_t t = 0; t < results->count; t++) {
        const struct trial_result *trial = results->trials[t];
        const struct machine *machine = &results->machines[trial->machine];
        const struct sample *first = trial->samples;

        if (!trial->cut_short)
            continue;
        *names_entry(scratch, &keys,
                     trial->kind == TRIAL_MIX ? mix_key(scratch, machine, (size_t)trial->mix)
                                              : floor_key(scratch, machine, first->name)) = 1;
        if (trial->kind == TRIAL_SOLO)
            *names_entry(scratch, &keys,
                         baseline_key(scratch, machine, trial->params, first->name, first->cpus,
                                      first->slot)) = 1;
        if (!(*names_entry(scratch, &runs, trial_title(scratch, trial)))++)
            strings_add(scratch, &titles, trial_title(scratch, trial));
    }
    for (size_t i = 0; i < titles.count; i++) {
        const size_t count = names_find(&runs, titles.at[i]);

        warnings_add(arena, &summary->warnings, WARN_CENSORED,
                     "%zu run%s of %s ran out of time, and %s left out. Such runs are the slowest, "
                     "so the figures without them are biased",
                     count, plural(count), titles.at[i], count == 1 ? "is" : "are");
    }
    return keys;
}

static void mark_censored(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct names keys = survey_cut_short(&scratch, arena, summary);

    if (!keys.count)
        return;
    FOR_EACH_MEMBER(summary, mix, member)
    if (names_find(&keys, mix_key(&scratch, mix->machine, mix->number)) ||
        names_find(&keys, baseline_key(&scratch, mix->machine, mix->params, member->name,
                                       member->cpus, member->slot)))
        doubts_add(&member->doubts, doubt(WARN_CENSORED));
    for (struct noise_floor *floor = summary->floors;
         floor < summary->floors + summary->floor_count; floor++)
        if (names_find(&keys, floor_key(&scratch, floor->machine, floor->name)))
            doubts_add(&floor->doubts, doubt(WARN_CENSORED));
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
    FOR_EACH_MEMBER(summary, mix, member)
    if (member_precision(member) > wanted)
        doubts_add(&member->doubts, doubt(WARN_PRECISION_MISSED));
}

static void mark_varied_inputs(struct arena *arena, struct summary *summary)
{
    const struct input_histories *inputs = &summary->results->inputs;

    for (size_t i = 0; i < inputs->count; i++) {
        if (!input_varied(&inputs->at[i]))
            continue;
        warnings_add(arena, &summary->warnings, WARN_INPUTS_DIFFER,
                     "the input '%s' was not the same in all runs, so they did different work",
                     inputs->at[i].path);
        FOR_EACH_MEMBER(summary, mix, member)
        doubts_add(&member->doubts, doubt(WARN_INPUTS_DIFFER));
    }
}

static void warn_of_counters(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct strings scaled = {0};
    struct strings partial = {0};
    double least = 1;

    FOR_EACH_MEMBER(summary, mix, member)
    {
        for (const struct change *c = member->changes; c < member->changes + member->change_count;
             c++) {
            least = fmin(least, c->least_running);
            if (c->counter.status == COUNT_SCALED)
                strings_include(&scratch, &scaled, c->counter.event);
            if (c->rounds && c->rounds < mix->rounds)
                strings_include(&scratch, &partial, c->counter.event);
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

    if (results->machine_count > 1)
        warnings_add(arena, &summary->warnings, WARN_HARDWARE_DIFFERS,
                     "the runs come from %zu kinds of machine, which are kept apart",
                     results->machine_count);
    for (size_t m = 0; m < results->machine_count; m++) {
        const struct host_list hosts = results->machines[m].hosts;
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

static void warn_of_controls(struct arena *arena, struct summary *summary)
{
    for (const struct noise_floor *floor = summary->floors;
         floor < summary->floors + summary->floor_count; floor++)
        if (floor->verdict != EFFECT_UNRESOLVED)
            warnings_add(arena, &summary->warnings, WARN_CONTROL_DIFFERS,
                         "the control of '%s' differs from its solo runs (%.3fx), so differences "
                         "of that size mean nothing here",
                         floor->name, floor->ratio.value);
}

static void pass_on_stored(struct arena *arena, struct summary *summary)
{
    const struct results *results = summary->results;

    for (const struct tallied_warning *w = results->warnings;
         w < results->warnings + results->warning_count; w++) {
        struct warning warning = w->first;

        if (w->runs)
            warning.text = arena_printf(arena, "in %zu of %zu runs%s: %s", w->runs, results->count,
                                        w->varies ? ", for example" : "", warning.text);
        APPEND(arena, summary->warnings.at, summary->warnings.count, warning);
    }
}

void qualify(struct arena *arena, struct summary *summary)
{
    mark_censored(arena, summary);
    mark_varied_inputs(arena, summary);
    FOR_EACH_MEMBER(summary, mix, member)
    for (size_t i = 0; i < member->change_count; i++)
        doubts_add(&member->changes[i].doubts, member->doubts);
    mark_imprecise(arena, summary);
    FOR_EACH_MEMBER(summary, mix, member)
    {
        if (member->background)
            member->doubts = (struct doubts){0};
        doubts_add(&mix->doubts, member->doubts);
    }
    warn_of_counters(arena, summary);
    warn_of_controls(arena, summary);
    warn_of_hosts(arena, summary);
    pass_on_stored(arena, summary);
}
