#include "report/study/search_figure.h"

#include "report/study/search.h"

/* Each point is at the place of its value in the order given. */
static struct curve curve_of(struct arena *arena, const struct summary *summary,
                             const struct track *track, const struct requirement *requirement,
                             double factor)
{
    const struct search_outline *outline = &summary->results->study.search;
    struct curve curve = {.label = summary->search->count > 1 ? track_title(arena, track)
                                                              : requirement->subject};

    for (size_t x = 0; x < track->count; x++) {
        const struct search_value *value = &track->values[search_position_at(outline, x)];
        const struct check *check = value_check(value, requirement);

        if (!check)
            continue;
        curve.label = label_marked(arena, curve.label, check->change->doubts);
        APPEND(arena, curve.points, curve.count,
               {(double)x, check->bounds.value * factor, check->bounds.low * factor,
                check->bounds.high * factor, .is_ringed = value == track->holds});
    }
    return curve;
}

static const char *failures_text(struct arena *arena, const struct search *search)
{
    struct strings values = {0};

    FOR_EACH_TRACK (track, search)
        FOR_EACH_VALUE (value, track)
            if (value->failure)
                strings_include(arena, &values, value->text);
    return values.count
               ? arena_printf(arena, " Runs failed at %s.", strings_join(arena, values, ", "))
               : "";
}

static void draw_limit(const struct canvas *c, const struct assessment *assessment)
{
    SCOPED_ARENA(scratch);
    const struct search_outline *outline = &c->summary->results->study.search;
    const struct requirement *requirement = assessment->requirement;
    const struct check *any = assessment->checks;
    const struct scale scale = any->of_value ? scale_for(&any->change->measure, requirement->limit)
                                             : (struct scale){"slowdown", 1};
    struct plot plot = {
        outline->parameter,
        *scale.unit ? arena_printf(&scratch, "%s (%s)", requirement->subject, scale.unit)
                    : requirement->subject,
        outline->values, .limit = {requirement->text, requirement->limit * scale.factor}};

    FOR_EACH_TRACK (track, c->summary->search) {
        const struct curve curve = curve_of(&scratch, c->summary, track, requirement, scale.factor);

        if (curve.count)
            APPEND(&scratch, plot.curves, plot.count, curve);
    }
    chart_plot(c->drawing, &plot, c->width);
}

void draw_search(const struct canvas *c)
{
    SCOPED_ARENA(scratch);
    const struct summary *summary = c->summary;
    const size_t before = c->drawing->count;

    if (!summary->search || summary->search->machine != c->mixes.mixes->condition->machine)
        return;
    for (size_t i = 0; i < summary->results->requirements.count; i++)
        if (summary->assessments[i].count)
            draw_limit(c, &summary->assessments[i]);
    if (c->drawing->count == before)
        return;
    draw_note(c->drawing, c->width,
              arena_printf(
                  &scratch, "%s A ring marks the value that holds. One run gives no interval.%s",
                  search_answer_text(&scratch, summary), failures_text(&scratch, summary->search)));
    canvas_note_doubts(c);
}
