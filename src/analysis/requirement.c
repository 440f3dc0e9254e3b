#include "analysis/requirement.h"

#include <ctype.h>

#include "metrics/value.h"

bool requirements_add(struct arena *arena, struct requirements *list, const char *text,
                      struct error *err)
{
    const char *sign = text + strlen(text);
    struct printed_value value;

    while (sign > text && *sign != '<' && *sign != '>')
        sign--;

    const char *rest = sign > text ? sign + 1 + (sign[1] == '=') : "";
    char *number = text_trimmed(arena, rest);
    const bool is_ratio = has_suffix(number, "x");
    number[strlen(number) - is_ratio] = '\0';
    if (strpbrk(number, "%,") || !value_parse(number, NULL, &value) || (is_ratio && value.is_time))
        return FAIL(err, STATUS_USAGE,
                    "'%s' is no limit. Write one in quotes: 'xz<1.1' for a slowdown of 10%%, "
                    "'wrk.p99<2ms' for a value, 'wrk.p99<1.5x' for its slowdown, or "
                    "'xz.cpu_use>0.5' for a share of 50%%",
                    text);
    APPEND(arena, list->at, list->count,
           {text, text_trimmed(arena, arena_strndup(arena, text, (size_t)(sign - text))),
            *sign == '<', sign[1] == '=', value.number,
            is_ratio        ? LIMIT_RATIO
            : value.is_time ? LIMIT_TIME
                            : LIMIT_BARE,
            isalpha((unsigned char)number[strlen(number) - 1])});
    return true;
}

bool requirement_check_direction(const struct requirement *requirement, bool names_measure,
                                 bool higher_is_better, struct error *err)
{
    const double limit = requirement->limit;
    const bool of_slowdown = names_measure ? requirement->unit == LIMIT_RATIO
                                           : requirement->unit != LIMIT_TIME && limit <= 1;

    if (!of_slowdown || !higher_is_better || requirement->is_upper || limit <= 0)
        return true;
    return FAIL(
        err, STATUS_USAGE,
        "'%s' would hold if the rate fell, since it bounds the slowdown, where more is worse. "
        "Write '%s<%.4gx' for over %g times the rate alone, or '%s%s>N' for a rate above N",
        requirement->text, requirement->subject, 1 / limit, limit, requirement->subject,
        names_measure ? "" : ".METRIC");
}

bool requirement_check_versus(const struct requirement *requirement, bool higher_is_better,
                              struct error *err)
{
    if (requirement->has_suffix)
        return FAIL(err, STATUS_USAGE,
                    "'%s' names a variant, so it bounds a ratio to the default, which has no unit. "
                    "Write '%s<1.03' for at most 3%% worse",
                    requirement->text, requirement->subject);
    return !higher_is_better || requirement->is_upper || requirement->limit <= 0 ||
           FAIL(err, STATUS_USAGE,
                "'%s' would hold if the rate fell, since more is worse in a ratio to the default. "
                "Write '%s<%.4g' for over %g times the default's rate",
                requirement->text, requirement->subject, 1 / requirement->limit,
                requirement->limit);
}

const char *requirement_wrong_unit(const struct requirement *requirement, const char *unit)
{
    const bool is_time = same(unit, "ns");

    if (is_time && requirement->unit == LIMIT_BARE)
        return "that measure is a time. Add a unit like ms, or x for its slowdown";
    if (!is_time && requirement->unit == LIMIT_TIME)
        return "that measure is no time. Leave out the unit";
    return NULL;
}

enum answer requirement_answer(const struct requirement *requirement, struct estimate bounds,
                               struct doubts doubts)
{
    const double limit = requirement->limit;
    /* How far within the limit each end of the interval is. */
    const double best = requirement->is_upper ? limit - bounds.low : bounds.high - limit;
    const double worst = requirement->is_upper ? limit - bounds.high : bounds.low - limit;

    if (requirement->allows_equal ? best < 0 : best <= 0)
        return ANSWER_BROKEN;
    return (requirement->allows_equal ? worst >= 0 : worst > 0) && !doubt_that_bars(doubts)
               ? ANSWER_HOLDS
               : ANSWER_UNKNOWN;
}

const char *answer_name(enum answer answer)
{
    static const char *const names[] = {"holds", "unknown", "broken"};

    return names[answer];
}

enum status answer_status(enum answer answer)
{
    return answer == ANSWER_HOLDS    ? STATUS_OK
           : answer == ANSWER_BROKEN ? STATUS_LIMIT_BROKEN
                                     : STATUS_LIMIT_UNSETTLED;
}
