#include "report/study/switchback.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "analysis/phases.h"
#include "analysis/switchback.h"
#include "base/clock.h"
#include "base/units.h"
#include "report/study/json_values.h"

/* Over all rounds of a mix. */
struct periods_used {
    int64_t period_ns, longest_ns; /* the greatest that any run has */
    size_t blocks, disturbed;
};

static struct periods_used periods_used_by(const struct mix_summary *mix)
{
    struct periods_used used = {0};

    FOR_EACH_TRIAL (trial, mix->trials) {
        if (!trial->switchback)
            continue;
        used.period_ns = MAX(used.period_ns, trial->switchback->period_ns);
        used.longest_ns = MAX(used.longest_ns, trial->switchback->longest_ns);
        used.blocks += trial->switchback->blocks;
        used.disturbed += trial->switchback->disturbed;
    }
    return used;
}

static const char *range_text(struct arena *arena, const char *least, const char *most)
{
    return same(least, most) ? most : arena_printf(arena, "%s to %s", least, most);
}

static const char *counts_text(struct arena *arena, const struct moments *counts, const char *noun)
{
    return arena_printf(arena, "%s %s%s",
                        range_text(arena, format_grouped(arena, (uint64_t)counts->least),
                                   format_grouped(arena, (uint64_t)counts->most)),
                        noun, plural((size_t)counts->most));
}

const char *switchback_legend(struct arena *arena, struct mixes mixes)
{
    struct moments blocks = {0}, periods = {0}, runs = {0};

    FOR_EACH_MIX (mix, &mixes) {
        const struct periods_used used = periods_used_by(mix);

        moments_add(&blocks, (double)used.blocks);
        moments_add(&periods, (double)used.period_ns);
        moments_add(&runs, (double)mix->trials.count);
    }
    return arena_printf(
        arena,
        "Ratios are in the mix / alone, for the same work, from a switchback: %s in %s, with "
        "periods of %s. %s",
        counts_text(arena, &blocks, "block"), counts_text(arena, &runs, "run"),
        range_text(arena, format_duration(arena, periods.least),
                   format_duration(arena, periods.most)),
        runs.least > 1  ? "The intervals include the variation between runs."
        : runs.most > 1 ? "The interval of a mix that ran once covers only that run."
                        : "The intervals cover this run only; --rounds adds the variation between "
                          "runs.");
}

static const char *progress_of(const struct mix_summary *mix, const struct member_summary *member)
{
    const struct switchback_result *switchback = mix->trials.at[0]->switchback;

    return switchback ? switchback->workloads[member - mix->members].progress : NULL;
}

void describe_switchback(struct document *document, struct mixes mixes)
{
    struct arena *arena = document->arena;
    struct strings sources = {0};
    int64_t shortest_ns = SECOND;
    size_t disturbed = 0;
    bool any_is_unfinished = false;

    FOR_EACH_MIX (mix, &mixes) {
        const struct periods_used used = periods_used_by(mix);

        shortest_ns = MIN(shortest_ns, used.longest_ns);
        disturbed += used.disturbed;
        FOR_EACH_MEASURED (member, mix) {
            const char *source = progress_of(mix, member);

            if (!source || !member->slowdown->rounds)
                continue;
            strings_include(arena, &sources,
                            same(source, PROGRESS_BY_IO) ? "bytes read and written" : source);
            any_is_unfinished |=
                !mix->trials.at[0]->observations[member - mix->members].completions;
        }
    }
    if (!sources.count)
        return;
    document_say(
        document, STYLE_PLAIN, "",
        "Progress is %s. %s%s A paused workload keeps its memory and its locks, so these ratios "
        "leave out what that costs the others.%s",
        strings_join(arena, sources, ", or "),
        any_is_unfinished
            ? "Where a workload never finished, times and counts are for the work that "
              "it did."
            : "Times and counts are for one completion.",
        disturbed ? arena_printf(arena, " Other load spoilt %zu block%s, which %s left out.",
                                 disturbed, plural(disturbed), disturbed == 1 ? "is" : "are")
                  : "",
        shortest_ns < SECOND
            ? " No period took 1 s, so they can miss an effect that builds up slowly, as in "
              "a large cache."
            : "");
}

void describe_switchback_method(struct document *document, const struct summary *summary)
{
    document_say(document, STYLE_PLAIN, "",
                 "Each round ran each mix once: %zu run%s in all. In each block of a run, every "
                 "workload that is measured had a period alone, and all had one together, in an "
                 "order drawn from the seed %" PRIu64
                 ". The first half of each period was left out. A slowdown is the time that the "
                 "work of all blocks takes at the rates in the mix, over that at the rates alone.",
                 summary->results->runs.timed.count, plural(summary->results->runs.timed.count),
                 summary->results->study.seed);
    document_say(document, STYLE_PLAIN, "",
                 "Intervals come from the blocks by the jackknife, and from the rounds if there "
                 "are several. The risk of 5%% is shared out among all the looks that could be "
                 "taken at the results.");
}

void draw_phases(const struct canvas *c)
{
    SCOPED_ARENA(scratch);
    const struct slowdowns all = slowdowns_judged(&scratch, c->mixes.mixes, c->mixes.count);
    struct plot plot = {"seconds into its run, as it goes alone", "slowdown",
                        .margin = results_margin(c->summary->results), .x_is_linear = true};

    for (const struct slowdown *s = all.at; s < all.at + all.count; s++) {
        const struct phase_summaries phases = phases_of(&scratch, s->mix, s->member);
        struct curve curve = {
            .label = label_marked(&scratch, slowdown_label(&scratch, *s), slowdown_doubts(*s))};

        if (phases.count < 2 || (c->subject.workload && !subject_is_about(c->subject, s->member)))
            continue;
        for (const struct phase_summary *p = phases.at; p < phases.at + phases.count; p++)
            APPEND(&scratch, curve.points, curve.count,
                   {(p->from_ns + p->to_ns) / 2 / SECOND, p->slowdown.value, p->slowdown.low,
                    p->slowdown.high, .left = p->from_ns / SECOND, .right = p->to_ns / SECOND});
        APPEND(&scratch, plot.curves, plot.count, curve);
    }
    if (!plot.count)
        return;
    chart_plot(c->drawing, &plot, c->width);
    draw_note(c->drawing, c->width,
              arena_printf(&scratch,
                           "Each point pools the blocks of one stretch, and has a 95%% interval of "
                           "its own. The band is the margin, %.3g%%.",
                           100 * plot.margin));
    canvas_note_doubts(c);
}

void put_switchback(struct emitter *json, const struct mix_summary *mix)
{
    const struct periods_used used = periods_used_by(mix);

    if (!mix->trials.at[0]->switchback)
        return;
    emit_object(json, "switchback");
    emit_integer(json, "period_ns", used.period_ns);
    emit_integer(json, "washout_ns", washout_of(used.period_ns));
    emit_unsigned(json, "blocks", used.blocks);
    emit_unsigned(json, "disturbed", used.disturbed);
    emit_end(json);
}

void put_phases(struct emitter *json, const struct mix_summary *mix,
                const struct member_summary *member)
{
    SCOPED_ARENA(scratch);

    if (!progress_of(mix, member))
        return;

    const struct phase_summaries phases = phases_of(&scratch, mix, member);
    emit_text(json, "progress", progress_of(mix, member));
    emit_array(json, "phases");
    for (const struct phase_summary *p = phases.at; p < phases.at + phases.count; p++) {
        emit_object(json, NULL);
        emit_real(json, "from_ns", round(p->from_ns));
        emit_real(json, "to_ns", round(p->to_ns));
        put_estimate(json, "slowdown", p->slowdown);
        emit_end(json);
    }
    emit_end(json);
}
