#include "report/study/limits.h"

#include <math.h>

#include "analysis/slowdown.h"
#include "report/run/readouts.h"
#include "report/study/json_values.h"

enum style answer_style(enum answer answer)
{
    return answer == ANSWER_HOLDS    ? STYLE_GOOD
           : answer == ANSWER_BROKEN ? STYLE_BAD
                                     : STYLE_WARNING;
}

void describe_answer(struct document *document, const char *limit, enum answer answer,
                     const char *obstacle)
{
    document_say(document, answer_style(answer), "Limit: ", "%s %s%s.", limit,
                 answer == ANSWER_HOLDS    ? "holds"
                 : answer == ANSWER_BROKEN ? "is broken"
                                           : "is not settled: ",
                 answer != ANSWER_UNKNOWN ? ""
                 : obstacle               ? obstacle
                                          : "it needs more rounds");
}

const char *check_text(struct arena *arena, const struct check *check, double value)
{
    return check->of_value
               ? measure_text(arena, check->change->measure,
                              fmax(value, isnan(value) || check->bounds.value < 0 ? value : 0))
               : cell_text(arena, NUMBER_CELL(CELL_RATIO, value));
}

/*
 * A limit may be settled by a sharper bound than the interval that stands beside the slowdown's
 * finding. Then that bound is given, and no second interval.
 */
static bool needs_sharper_bound(const struct check *check)
{
    return !check->of_value && requirement_answer(check->requirement, change_shown(check->change),
                                                  check->change->doubts) != check->answer;
}

struct cell check_bounds_cell(struct arena *arena, const struct check *check)
{
    const struct estimate bounds = check->bounds;

    if (!check->of_value)
        return ESTIMATE_CELL(CELL_INTERVAL, bounds);
    if (isnan(bounds.low))
        return TEXT_CELL("-");
    if (check->answer == ANSWER_UNKNOWN && bounds.value > 0 &&
        !interval_is_readable((struct estimate){bounds.value, bounds.value, bounds.high}))
        return TEXT_CELL("too wide");
    return TEXT_CELL(arena_printf(arena, "%s .. %s", check_text(arena, check, bounds.low),
                                  check_text(arena, check, bounds.high)));
}

static struct cell interval_cell(struct arena *arena, const struct check *check)
{
    const struct requirement *requirement = check->requirement;
    const struct estimate bounds = check->bounds;

    if (check->of_value)
        return check_bounds_cell(arena, check);
    if (!needs_sharper_bound(check))
        return ESTIMATE_CELL(CELL_INTERVAL, change_shown(check->change));

    const bool is_high = requirement->is_upper == (check->answer == ANSWER_HOLDS);
    return TEXT_CELL(arena_concat(arena, is_high ? "below " : "above ",
                                  check_text(arena, check, is_high ? bounds.high : bounds.low)));
}

/* Of many mixes, only those that do not keep the limit. */
static struct table table_of_assessment(struct arena *arena, const struct assessment *assessment)
{
    enum {
        MOST_IN_FULL = 8
    };
    struct table table = {.arena = arena};

    table_add_heading(&table, assessment->requirement->text, "answer|estimate|95% interval");
    for (const struct check *c = assessment->checks; c < assessment->checks + assessment->count;
         c++)
        if (assessment->count <= MOST_IN_FULL || c->answer != ANSWER_HOLDS)
            TABLE_ADD(
                &table,
                TEXT_CELL(arena_concat(
                    arena, slowdown_label(arena, (struct slowdown){c->mix, c->member, c->change}),
                    c->is_versus ? " over the default" : "")),
                {answer_name(c->answer), .style = answer_style(c->answer)},
                TEXT_CELL(check_text(arena, c, c->bounds.value)), interval_cell(arena, c));
    return table;
}

void describe_assessments(struct document *document, const struct summary *summary)
{
    bool any_is_sharper = false;

    for (size_t i = 0; i < summary->results->requirements.count; i++) {
        const struct assessment *assessment = &summary->assessments[i];

        describe_answer(document, assessment->requirement->text, assessment->answer,
                        assessment->obstacle);
        document_add_table(document, NULL, table_of_assessment(document->arena, assessment), false);
        for (size_t c = 0; c < assessment->count; c++)
            any_is_sharper |= needs_sharper_bound(&assessment->checks[c]);
    }
    if (any_is_sharper)
        document_say(document, STYLE_PLAIN, "",
                     "A limit need not allow for all the study's comparisons, so its bound is "
                     "sharper than the interval of the same slowdown below.");
}

void describe_unmet(struct document *document, const struct summary *summary)
{
    for (const struct assessment *assessment = summary->assessments;
         assessment < summary->assessments + summary->results->requirements.count; assessment++)
        if (assessment->answer != ANSWER_HOLDS)
            describe_answer(document, assessment->requirement->text, assessment->answer,
                            assessment->obstacle);
}

void put_assessments(struct emitter *json, const struct summary *summary)
{
    emit_array(json, "requirements");
    for (const struct assessment *assessment = summary->assessments;
         assessment < summary->assessments + summary->results->requirements.count; assessment++) {
        emit_object(json, NULL);
        emit_text(json, "limit", assessment->requirement->text);
        emit_text(json, "answer", answer_name(assessment->answer));
        emit_text(json, "reason", assessment->obstacle);
        emit_array(json, "checks");
        for (const struct check *check = assessment->checks;
             check < assessment->checks + assessment->count; check++) {
            emit_object(json, NULL);
            emit_integer(json, "mix", check->mix->condition->mix);
            emit_text(json, "name", check->member->name);
            emit_text(json, "measure", check->change->measure.name);
            put_estimate(json,
                         check->of_value    ? "value"
                         : check->is_versus ? "versus_default"
                                            : "slowdown",
                         check->bounds);
            emit_text(json, "answer", answer_name(check->answer));
            emit_end(json);
        }
        emit_end(json);
        emit_end(json);
    }
    emit_end(json);
}
