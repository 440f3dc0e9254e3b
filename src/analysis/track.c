#include "analysis/track.h"

#include <math.h>

size_t search_position_of(const struct search_outline *outline, struct params params)
{
    const char *text = params_find(params, outline->parameter);
    const size_t count = outline->values.count;

    for (size_t i = 0; i < count; i++)
        if (same_optional(outline->values.at[i], text))
            return search_position_at(outline, i);
    return count;
}

/* A run alone lacks the parameters that do not bear on it. */
static bool agrees_with(const struct track *track, struct params params)
{
    for (size_t i = 0; i < track->params.names.count; i++) {
        const char *value = params_find(params, track->params.names.at[i]);

        if (value && !same(value, track->params.values.at[i]))
            return false;
    }
    return true;
}

bool track_has(const struct track *track, const struct condition *condition)
{
    return agrees_with(track, *condition->params) &&
           (condition->mix == UNKNOWN || same_optional(track->variant, condition->variant));
}

const struct track *search_track_of(const struct search *search, struct params params,
                                    const char *variant)
{
    FOR_EACH_TRACK (track, search)
        if (same_optional(track->variant, variant) && agrees_with(track, params))
            return track;
    return NULL;
}

const char *track_title(struct arena *arena, const struct track *track)
{
    const char *params = params_format(arena, track->params);

    if (!track->variant)
        return *params ? params : DEFAULT_VARIANT;
    return arena_printf(arena, "%s%s%s", track->variant, *params ? ", " : "", params);
}

/* Whether it is one of a few that are spread evenly over the sweep, from end to end. */
static bool is_landmark(const struct track *track, const struct search_value *value)
{
    enum {
        LANDMARKS = 8
    };

    for (size_t i = 0; i < LANDMARKS; i++)
        if (value == &track->values[i * (track->count - 1) / (LANDMARKS - 1)])
            return true;
    return false;
}

bool track_leaves_open(const struct track *track, const struct search_value *value)
{
    if (value->answer != ANSWER_UNKNOWN || (track->holds && value < track->holds))
        return false;
    if (!track->broken || value < track->broken || !track_is_in_order(track))
        return true;
    if (track->broken != track->values)
        return false;
    /* Even the easiest is broken. To say that none holds, some others must seem worse still. */
    return value->mix ? !(value->room <= fmin(track->broken->room, 0)) : is_landmark(track, value);
}

enum status search_status(const struct search *search)
{
    FOR_EACH_TRACK (track, search)
        if (search->answer == ANSWER_UNKNOWN && track->lost_rounds)
            return STATUS_WORKLOAD_FAILED;
    return answer_status(search->answer);
}
