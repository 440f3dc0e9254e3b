#include "analysis/requirement.h"

#include "metrics/value.h"

static char *trimmed(struct arena *arena, const char *text, size_t length)
{
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    return arena_strndup(arena, text, length);
}

bool requirements_add(struct arena *arena, struct requirements *list, const char *text,
                      struct error *err)
{
    const char *sign = text + strlen(text);
    struct printed_value value;

    while (sign > text && *sign != '<' && *sign != '>')
        sign--;

    const char *rest = sign > text ? sign + 1 + (sign[1] == '=') : "";
    char *number = trimmed(arena, rest, strlen(rest));
    const bool is_ratio = has_suffix(number, "x");
    number[strlen(number) - is_ratio] = '\0';
    if (strpbrk(number, "%,") || !value_parse(number, NULL, &value) || (is_ratio && value.is_time))
        return FAIL(err, STATUS_USAGE,
                    "'%s' is no limit. Write one in quotes: 'xz<1.1' for a slowdown of 10%%, "
                    "'wrk.p99<2ms' for a value, 'wrk.p99<1.5x' for its slowdown, or "
                    "'xz.cpu_use>0.5' for a share of 50%%",
                    text);
    APPEND(arena, list->at, list->count,
           {text, trimmed(arena, text, (size_t)(sign - text)), *sign == '<', sign[1] == '=',
            value.number,
            is_ratio        ? LIMIT_RATIO
            : value.is_time ? LIMIT_TIME
                            : LIMIT_BARE});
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
