#include "analysis/search.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/search_gains.h"
#include "analysis/track.h"

/* A search, while the runs are sorted into it. */
struct survey {
    struct arena *arena;
    struct summary *summary;
    const struct search_outline *outline;
    struct search *search;
    struct trial_results runs; /* on its machine */
};

static struct trial_results runs_on(struct arena *arena, struct trial_results all,
                                    const struct machine *machine)
{
    struct trial_results some = {0};

    FOR_EACH_TRIAL (run, all)
        if (run->condition->machine == machine)
            APPEND(arena, some.at, some.count, run);
    return some;
}

static void add_track(const struct survey *s, const struct condition *mix)
{
    const struct strings texts = s->outline->values;
    struct track track = {
        mix->variant, params_without(s->arena, *mix->params, s->outline->parameter),
        NEW_ARRAY(s->arena, struct search_value, texts.count), .count = texts.count};

    for (size_t i = 0; i < texts.count; i++)
        track.values[search_position_at(s->outline, i)] =
            (struct search_value){texts.at[i], .answer = ANSWER_UNKNOWN, .room = NAN, .noise = NAN};
    APPEND(s->arena, s->search->tracks, s->search->count, track);
}

static void add_tracks(const struct survey *s)
{
    FOR_EACH_TRIAL (run, s->runs)
        if (run->kind == TRIAL_MIX &&
            !search_track_of(s->search, *run->condition->params, run->condition->variant))
            add_track(s, run->condition);
}

static bool has_value(const struct survey *s, const struct condition *condition)
{
    return search_position_of(s->outline, *condition->params) < s->outline->values.count;
}

/* No run of a mix has succeeded in the rounds before this one. */
static uint32_t first_good_round(struct trial_results runs)
{
    uint32_t first = UINT32_MAX;

    FOR_EACH_TRIAL (run, runs)
        if (run->kind == TRIAL_MIX && !run->failure)
            first = MIN(first, run->round);
    return first;
}

/*
 * A failure says nothing of the parameter where that has no bearing. Nor does one at the easiest
 * value, if it befell a workload alone, or no mix had worked yet.
 */
static bool fails_anyway(const struct survey *s, const struct trial_result *run,
                         uint32_t first_good)
{
    if (!run->failure)
        return false;
    if (!has_value(s, run->condition))
        return true;
    return search_position_of(s->outline, *run->condition->params) == 0 &&
           (run->kind != TRIAL_MIX || run->round < first_good);
}

/* A round that has such a run is lost, and no value is to blame for any failure in it. */
static void add_failures(const struct survey *s, struct track *track)
{
    SCOPED_ARENA(scratch);
    struct trial_results runs = {0};
    struct map lost = {0}; /* a set of blocks */
    size_t latest = 0;

    FOR_EACH_TRIAL (run, s->runs)
        if (track_has(track, run->condition))
            APPEND(&scratch, runs.at, runs.count, run);

    const uint32_t first_good = first_good_round(runs);
    FOR_EACH_TRIAL (run, runs)
        if (fails_anyway(s, run, first_good))
            map_add(&scratch, &lost, NUMBER_KEY(run->block));
    FOR_EACH_TRIAL (run, runs) {
        const bool is_lost = map_has(&lost, NUMBER_KEY(run->block));

        if (run->failure && !is_lost)
            track->values[search_position_of(s->outline, *run->condition->params)].failure =
                run->failure;
        if (run->kind == TRIAL_MIX && run->block != latest) {
            latest = run->block;
            track->lost_rounds = is_lost ? track->lost_rounds + 1 : 0;
        }
    }
}

static void add_mixes(const struct survey *s)
{
    FOR_EACH_MIX (mix, s->summary) {
        const struct condition *condition = mix->condition;

        if (condition->machine != s->search->machine || !has_value(s, condition))
            continue;

        const struct track *track =
            search_track_of(s->search, *condition->params, condition->variant);
        value_take_mix(s->arena, s->summary,
                       &track->values[search_position_of(s->outline, *condition->params)], mix);
    }
}

static struct evidence evidence_of_room(const struct search_value *value)
{
    const size_t runs = value_runs(value);

    return (struct evidence){runs, value->room, value->noise / sqrt((double)runs), runs - 1,
                             .share = 1};
}

static bool is_shown_better(const struct search_value *harder, const struct search_value *easier,
                            double risk, double margin)
{
    if (harder->answer == ANSWER_HOLDS && easier->answer == ANSWER_BROKEN)
        return true;
    if (harder->failure || !harder->mix || !easier->mix)
        return false;

    const struct evidence gap =
        evidence_of_change(evidence_of_room(easier), evidence_of_room(harder));
    return gap.mean - evidence_reach(gap, risk) > log1p(margin);
}

static void find_disorder(struct track *track, double margin)
{
    double measured = 0;

    FOR_EACH_VALUE (value, track)
        measured += value->mix != NULL;
    FOR_EACH_VALUE (harder, track) {
        for (const struct search_value *easier = track->values; easier < harder; easier++) {
            if (is_shown_better(harder, easier, RISK / (measured * measured), margin)) {
                track->better = harder;
                track->worse = easier;
            }
        }
    }
}

static size_t values_confirmed_before(const struct track *track, const struct search_value *value)
{
    const struct trial_result *own = value_first_fresh_run(value);
    size_t count = 0;

    if (!own)
        return 0;
    FOR_EACH_VALUE (other, track) {
        const struct trial_result *first = value_first_fresh_run(other);

        count += first && trial_order(first, own) < 0;
    }
    return count;
}

static void judge(const struct survey *s, struct track *track)
{
    FOR_EACH_VALUE (value, track) {
        value_judge(s->summary->results, value,
                    (struct rivals){values_confirmed_before(track, value), s->search->count});
        if (value->answer == ANSWER_HOLDS) {
            track->holds = value;
            track->broken = NULL;
        } else if (value->answer == ANSWER_BROKEN && !track->broken) {
            track->broken = value;
        }
    }
    find_disorder(track, results_margin(s->summary->results));
    track->answer = track->holds ? ANSWER_HOLDS : ANSWER_BROKEN;
    FOR_EACH_VALUE (value, track)
        if (!track->holds && track_leaves_open(track, value))
            track->answer = ANSWER_UNKNOWN;
}

static void warn_of_disorder(const struct survey *s, const struct track *track)
{
    SCOPED_ARENA(scratch);

    if (!track->better)
        return;
    warnings_add(
        s->arena, &s->summary->warnings, WARN_OUT_OF_ORDER,
        "the results do not %s with '%s'%s: they are better at %s than at %s. So each answer "
        "is for its own value alone, and says nothing of the values beside it%s",
        s->outline->seeks_smallest ? "fall" : "rise", s->outline->parameter,
        s->search->count > 1 ? arena_concat(&scratch, " in ", track_title(&scratch, track)) : "",
        track->better->text, track->worse->text,
        track->better != &track->values[track->count - 1] || track->better != track->holds ? ""
        : s->outline->seeks_smallest ? ". Did you mean --largest?"
                                     : ". Did you mean --smallest?");
}

/* Each limit then says what the search does, unless it is another one that is broken. */
static void conclude(struct summary *summary, struct search *search)
{
    const struct study_outline *study = &summary->results->study;
    const bool has_all_tracks = search->count * study->search.values.count >= study->mixes;

    search->answer = has_all_tracks ? ANSWER_BROKEN : ANSWER_UNKNOWN;
    FOR_EACH_TRACK (track, search)
        search->answer = MIN(search->answer, track->answer);
    for (size_t i = 0; i < summary->results->requirements.count; i++) {
        struct assessment *assessment = &summary->assessments[i];

        assessment->answer = MIN(search->answer, MAX(assessment->answer, ANSWER_UNKNOWN));
        if (assessment->answer != ANSWER_UNKNOWN)
            assessment->obstacle = NULL;
    }
    summary->answer = search->answer;
}

void summary_search(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    const struct trial_results all = results->runs.timed;
    struct search *search = NEW(arena, struct search);

    search->machine = all.count ? all.at[all.count - 1]->condition->machine : NULL;

    const struct survey s = {arena, summary, &results->study.search, search,
                             runs_on(&scratch, all, search->machine)};
    add_tracks(&s);
    add_mixes(&s);
    FOR_EACH_TRACK (track, search) {
        add_failures(&s, track);
        judge(&s, track);
        warn_of_disorder(&s, track);
    }
    search_rank(arena, search);
    conclude(summary, search);
    summary->search = search;
}
