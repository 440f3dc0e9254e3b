/*
 * --largest and --smallest: rounds for the values next to the boundary. Estimates only steer it. It
 * is the analysis that says what holds, so a wrong turn costs time, and gives no wrong answer.
 */
#include <math.h>
#include <sys/param.h>

#include "analysis/track.h"
#include "base/stats.h"
#include "study/strategy.h"

enum {
    SCOUTING_RUNS = 2,   /* of a value, before it is confirmed */
    TELLING_RUNS = 4,    /* show a value's own noise */
    CHECKING_RUNS = 6,   /* are the most that go to a value which seems out of order */
    QUICK_RUNS = 8,      /* should confirm the first answer, so that there is one early */
    LEAST_PATIENCE = 12, /* in runs of one value */
    MOST_RETRIED = 2,    /* values */
    MOST_LOST_ROUNDS = 3
};

enum wish {
    WISH_NONE,
    WISH_RUN,
    WISH_CONFIRM
};

/* The choice of one round in one track. */
struct steering {
    const struct track *track;
    uint64_t patience; /* the most runs that are spent on settling one value */
    double noise;      /* of all its values together; 0 while that is unknown */
    enum wish *wishes; /* one for each value */
};

static bool is_wanted(const struct study_options *options)
{
    return options_search(options) != NULL;
}

static double pooled_noise(const struct track *track)
{
    double squares = 0, degrees_of_freedom = 0;

    FOR_EACH_VALUE (value, track) {
        if (value_runs(value) > 1 && isfinite(value->noise)) {
            squares += (double)(value_runs(value) - 1) * value->noise * value->noise;
            degrees_of_freedom += (double)(value_runs(value) - 1);
        }
    }
    return degrees_of_freedom > 0 ? sqrt(squares / degrees_of_freedom) : 0;
}

static double noise_at(const struct steering *s, const struct search_value *value)
{
    return value_runs(value) >= TELLING_RUNS && isfinite(value->noise) ? value->noise : s->noise;
}

/* Whether so many runs would settle a value that has this room, if it stays as it seems. */
static bool would_settle(const struct steering *s, const struct search_value *value, double room,
                         uint64_t runs)
{
    const double reach = student_critical(search_first_risk(runs), runs - 1) / sqrt((double)runs);

    return value->answer == ANSWER_UNKNOWN && room > reach * noise_at(s, value);
}

static bool seems_to_hold(const struct steering *s, const struct search_value *value, uint64_t runs)
{
    return value->answer == ANSWER_HOLDS || (!value->obstacle && value->fresh_runs < s->patience &&
                                             would_settle(s, value, value->room, runs));
}

static bool seems_broken(const struct steering *s, const struct search_value *value, uint64_t runs)
{
    return value->answer == ANSWER_BROKEN ||
           (value_runs(value) < s->patience && would_settle(s, value, -value->room, runs));
}

static void wish(const struct steering *s, const struct search_value *value, enum wish wish)
{
    enum wish *own = &s->wishes[value - s->track->values];

    *own = MAX(*own, wish);
}

/* The middle of the values that have yet to run on one side of this one; NULL if there are none. */
static const struct search_value *middle_of_gap(const struct track *track,
                                                const struct search_value *value, ptrdiff_t step)
{
    const struct search_value *end = step > 0 ? &track->values[track->count - 1] : track->values;
    const struct search_value *far = value;

    while (far != end && !value_is_tried(far + step))
        far += step;
    if (far == value)
        return NULL;

    /* Both neighbours of a gap must name the same. */
    const struct search_value *first = MIN(value + step, far);
    return first + (MAX(value + step, far) - first) / 2;
}

static const struct search_value *hardest_promising(const struct steering *s, uint64_t runs)
{
    const struct search_value *hardest = NULL;

    FOR_EACH_VALUE (value, s->track)
        if (seems_to_hold(s, value, runs))
            hardest = value;
    return hardest;
}

/* The value to recommend; or NULL. One that is being confirmed is not left for an easier one. */
static const struct search_value *candidate_of(const struct steering *s)
{
    const struct search_value *best = hardest_promising(s, s->patience);
    const struct search_value *quick = hardest_promising(s, QUICK_RUNS);

    return !best || s->track->holds || best->fresh_runs || !quick ? best : quick;
}

static void approach_answer(const struct steering *s, const struct search_value *candidate)
{
    const struct search_value *middle = middle_of_gap(s->track, candidate, 1);

    if (middle)
        wish(s, middle, WISH_RUN);
    else if (candidate->answer != ANSWER_HOLDS)
        wish(s, candidate, value_runs(candidate) < SCOUTING_RUNS ? WISH_RUN : WISH_CONFIRM);
}

/* The easiest value from `first` on that seems broken. */
static void approach_broken(const struct steering *s, const struct search_value *first)
{
    const struct search_value *end = s->track->values + s->track->count;
    const struct search_value *value = first;

    /* Unless it would make the answer exact, it is worth only half the runs. */
    while (value < end && !seems_broken(s, value, value == first ? s->patience : s->patience / 2))
        value++;
    if (value == end)
        return;

    const struct search_value *middle = middle_of_gap(s->track, value, -1);
    if (middle)
        wish(s, middle, WISH_RUN);
    else if (value->answer != ANSWER_BROKEN)
        wish(s, value, WISH_RUN);
}

/* If the results are out of order, or may be so, no value is judged by its neighbours. */
static void look_beyond(const struct steering *s)
{
    const struct track *track = s->track;

    FOR_EACH_VALUE (value, track)
        if (track_leaves_open(track, value) &&
            (!value_is_tried(value) || seems_broken(s, value, s->patience)))
            wish(s, value, WISH_RUN);
}

/* A few more runs show whether a harder value truly does better than an easier one. */
static void check_order(const struct steering *s, double margin)
{
    const struct track *track = s->track;

    FOR_EACH_VALUE (harder, track) {
        if (!harder->mix || harder->failure || (track->better && harder <= track->better))
            continue;
        for (const struct search_value *easier = track->values; easier < harder; easier++) {
            const double error = hypot(noise_at(s, easier) / sqrt((double)value_runs(easier)),
                                       noise_at(s, harder) / sqrt((double)value_runs(harder)));

            if (easier->failure || !(harder->room - easier->room > log1p(margin) + 2 * error))
                continue;
            if (value_runs(easier) < CHECKING_RUNS)
                wish(s, easier, WISH_RUN);
            if (value_runs(harder) < CHECKING_RUNS)
                wish(s, harder, WISH_RUN);
        }
    }
}

/*
 * A few unlucky runs must not end the search. So the value after the answer gets enough to show its
 * own noise. If only one or two stand in the way of an exact answer, those get some more.
 */
static void retry_undecided(const struct steering *s)
{
    const struct track *track = s->track;
    size_t undecided = 0;

    FOR_EACH_VALUE (value, track)
        undecided += track_leaves_open(track, value);
    FOR_EACH_VALUE (value, track) {
        const bool follows_answer = track->holds && value == track->holds + 1;
        const size_t least = undecided <= MOST_RETRIED ? QUICK_RUNS
                             : follows_answer          ? TELLING_RUNS
                                                       : 0;

        if (track_leaves_open(track, value) && !value->obstacle && value_runs(value) < least)
            wish(s, value, WISH_RUN);
    }
}

static bool knows_noise(const struct track *track)
{
    FOR_EACH_VALUE (value, track)
        if (value_runs(value) > 1)
            return true;
    return false;
}

static void steer(const struct steering *s, double margin)
{
    const struct track *track = s->track;
    const struct search_value *candidate = candidate_of(s);
    const bool none_holds = !candidate && track->broken == track->values;

    if (candidate)
        approach_answer(s, candidate);
    approach_broken(s, candidate ? candidate + 1 : track->values);
    if (none_holds || (!track_is_in_order(track) && candidate == track->holds))
        look_beyond(s);
    if (!candidate || candidate == track->holds)
        retry_undecided(s);
    if (knows_noise(track))
        check_order(s, margin);
}

/* Both ends come first, with the middle, to show which way the results go. `track` may be NULL. */
static enum wish *wishes_for(struct arena *arena, const struct design *design,
                             const struct track *track, double margin)
{
    const size_t last = design->search.values.count - 1;
    const size_t opening[] = {0, last / 2, last};
    enum wish *wishes = NEW_ARRAY(arena, enum wish, last + 1);

    if (track && value_is_tried(track->values) && value_is_tried(&track->values[last])) {
        const uint64_t patience =
            MAX(MAX(design->options.most_rounds / 4, LEAST_PATIENCE), design->options.rounds);

        steer(&(struct steering){track, patience, pooled_noise(track), wishes}, margin);
        return wishes;
    }
    for (size_t i = 0; i < COUNT_OF(opening); i++)
        if (!track || !value_is_tried(&track->values[opening[i]]))
            wishes[opening[i]] = WISH_RUN;
    return wishes;
}

static void choose(struct arena *arena, const struct design *design, const struct summary *summary,
                   bool is_first, struct selection *selection)
{
    SCOPED_ARENA(scratch);
    struct map by_track = {0};

    for (const struct trial *mix = design->mixes; mix < design->mixes + design->mix_count; mix++) {
        const struct track *track = search_track_of(summary->search, mix->params, mix->variant);
        void **known = map_pointer(&scratch, &by_track, NUMBER_KEY((uintptr_t)track));

        /* Whoever starts it again may have mended the cause. */
        if (!is_first && track && track->lost_rounds >= MOST_LOST_ROUNDS)
            continue;
        if (!*known)
            *known = wishes_for(&scratch, design, track, results_margin(summary->results));

        const enum wish *wishes = *known;
        const enum wish wish = wishes[search_position_of(&design->search, mix->params)];
        if (wish != WISH_NONE)
            map_add(arena, &selection->mixes, NUMBER_KEY(mix->id));
        if (wish == WISH_CONFIRM)
            map_add(arena, &selection->confirming, NUMBER_KEY(mix->id));
    }
}

/* One value in each round that halves the range, and then the two at the boundary. */
static uint64_t expected_runs(const struct design *design)
{
    const size_t values = design->search.values.count;
    const size_t tracks = design->mix_count / values;
    const uint64_t halvings = (uint64_t)ceil(log2((double)values));
    const uint64_t settling = SCOUTING_RUNS - 1 + MAX(design->options.rounds, LEAST_FRESH_RUNS);
    const size_t alone = design_runs_alone(design) ? design->mixes->baseline_count : 0;

    return tracks * (2 + halvings + 2 * settling) + alone * (halvings + settling);
}

const struct strategy search_strategy = {
    .is_wanted = is_wanted,
    .choose = choose,
    .expected_runs = expected_runs,
    .first_rounds = LEAST_FRESH_RUNS,
    .shortfall = "the search is not over",
};
