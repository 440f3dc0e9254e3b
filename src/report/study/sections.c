#include "report/study/sections.h"

#include <sys/param.h>

#include "report/study/findings.h"
#include "report/study/lead.h"
#include "report/study/limits.h"
#include "report/study/ratio_tables.h"
#include "report/study/search.h"
#include "report/study/sharing.h"
#include "report/study/switchback.h"
#include "report/study/tables.h"

void describe_troubles(struct document *document, const struct summary *summary, size_t most)
{
    for (size_t i = 0; i < summary->failure_count && i < most; i++) {
        const struct failure_summary *f = &summary->failures[i];

        document_say(document, STYLE_BAD, "failed: ", "%s, in %zu run%s: %s", f->what, f->runs,
                     plural(f->runs), f->why);
        if (f->last_words && (!i || f->last_words != f[-1].last_words))
            DOCUMENT_ADD(document, BLOCK_VERBATIM, .text = f->last_words);
    }
    if (summary->failure_count > most)
        document_say(document, STYLE_PLAIN, "", "and %zu more failures, which --format json lists",
                     summary->failure_count - most);
    document_add_warnings(document, summary->warnings, most);
}

void add_rankings(struct document *document, const struct summary *summary, struct mixes mixes)
{
    struct arena *arena = document->arena;

    for (size_t i = 0; i < summary->ranking_count; i++) {
        struct condition plain = *summary->rankings[i].at->mix->condition;

        if (plain.machine != mixes.mixes->condition->machine)
            continue;
        plain.variant = NULL;
        document_add_table(
            document,
            arena_printf(arena, "Slowdowns in %s%s%s, best for %s first",
                         condition_title(arena, &plain),
                         summary->results->catalogue.machine_count > 1 ? " on " : "",
                         summary->results->catalogue.machine_count > 1 ? plain.machine->label : "",
                         summary->results->study.protect),
            table_of_ranking(arena, summary->rankings[i]), false);
    }
}

bool add_matrices(struct document *document, const struct summary *summary, struct mixes mixes)
{
    struct arena *arena = document->arena;
    bool all_matrices = true;

    FOR_EACH_GROUP (group, summary, mixes, true) {
        const char *setting = setting_of(arena, group.mixes->condition);
        struct matrix matrix;

        if (matrix_of(arena, summary, group, &matrix))
            document_add_table(document,
                               arena_printf(arena, "Slowdowns%s%s; = is negligible, %s",
                                            *setting ? " at " : "", setting,
                                            summary->prediction.predicted
                                                ? "( ) undecided, and ~ predicted"
                                                : "and ( ) undecided"),
                               table_of_matrix(arena, &matrix), false);
        else
            all_matrices = false;
    }
    return all_matrices;
}

static void add_overalls(struct document *document, const struct summary *summary,
                         struct mixes mixes, bool of_victims, size_t most)
{
    struct arena *arena = document->arena;
    const struct overalls all = of_victims ? summary->victims : summary->aggressors;

    FOR_EACH_GROUP (group, summary, mixes, true) {
        const char *setting = setting_of(arena, group.mixes->condition);

        if (group.count > 1)
            document_add_table(
                document,
                arena_printf(arena, "%s%s%s: the geometric mean of the slowdowns that each %s",
                             of_victims ? "The most fragile" : "The worst neighbours",
                             *setting ? " at " : "", setting, of_victims ? "suffers" : "causes"),
                table_of_overalls(arena, all, of_victims ? "victim" : "aggressor",
                                  group.mixes->condition, most),
                false);
    }
}

void add_victims(struct document *document, const struct summary *summary, struct mixes mixes,
                 size_t most)
{
    add_overalls(document, summary, mixes, true, most);
}

void add_aggressors(struct document *document, const struct summary *summary, struct mixes mixes,
                    size_t most)
{
    add_overalls(document, summary, mixes, false, most);
}

void add_gains(struct document *document, struct mixes mixes, bool briefly)
{
    struct arena *arena = document->arena;

    FOR_EACH_MIX (mix, &mixes) {
        FOR_EACH_COMPARED (m, mix) {
            const bool folded =
                mixes.count > MOST_MIXES_IN_FULL &&
                (m->role != ROLE_MEASURED || m->slowdown->judged.verdict != EFFECT_SLOWER);

            if (!briefly || !folded)
                document_add_table(document,
                                   arena_printf(arena, "%s in %s: time for %s%s, sampled once",
                                                m->name, condition_title(arena, mix->condition),
                                                m->client ? "each " : "one completion",
                                                m->client ? m->client : ""),
                                   table_of_gains(arena, m, briefly ? 3 : SIZE_MAX), folded);
        }
    }
}

void add_variants(struct document *document, struct mixes mixes, bool in_full)
{
    document_add_table(document, "Each variant over the default",
                       table_of_variants(document->arena, mixes, in_full), false);
}

struct doubts doubts_shown(const struct summary *summary)
{
    struct doubts all = {0};

    FOR_EACH_MIX (mix, summary) {
        doubts_add(&all, mix->doubts);
        FOR_EACH_MEASURED (member, mix)
            for (size_t c = 0; c < member->change_count; c++)
                if (member->changes[c].measure.kind != MEASURE_OTHER)
                    doubts_add(&all, member->changes[c].doubts);
    }
    for (size_t i = 0; i < summary->floor_count; i++)
        doubts_add(&all, summary->floors[i].doubts);
    return all;
}

const char *legend_text(struct arena *arena, const struct summary *summary, bool of_variants)
{
    const struct mixes all = {summary->mixes, summary->count};
    const bool has_baselines = !of_variants && mixes_have_baselines(all);
    size_t least = SIZE_MAX;
    size_t most = 0;

    FOR_EACH_MIX (mix, summary) {
        const struct mix_summary *compared = has_baselines ? mix : mix->versus;

        if (compared) {
            least = MIN(least, compared->trials.count);
            most = MAX(most, compared->trials.count);
        }
    }
    if (has_baselines && results_are_switched(summary->results))
        return arena_printf(arena, "%s Findings and intervals allow for %zu comparison%s. %s",
                            switchback_legend(arena, all), summary->comparisons,
                            plural(summary->comparisons), mixes_placement(arena, all));
    return arena_printf(
        arena, "Ratios are %s, over %s%zu paired round%s. %s %s",
        has_baselines ? "in the mix / alone" : "variant / default",
        least < most ? arena_printf(arena, "%zu to ", least) : "", most, plural(most),
        has_baselines
            ? arena_printf(
                  arena,
                  "Findings and intervals allow for %zu comparison%s, and for adding rounds.",
                  summary->comparisons, plural(summary->comparisons))
            : "The intervals allow for adding rounds.",
        mixes_placement(arena, all));
}

void add_marks(struct document *document, const struct summary *summary)
{
    const struct doubts doubts = doubts_shown(summary);

    if (doubts_count(doubts))
        document_say(document, STYLE_WARNING,
                     doubts_mark(doubts) == '~'         ? "~ "
                     : doubts_have(doubts, WARN_SCALED) ? "! ~ "
                                                        : "! ",
                     "in doubt; the warnings say why: %s", doubts_text(document->arena, doubts));
}

static void add_legend(struct document *document, const struct summary *summary)
{
    bool has_metrics = false;

    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix)
            has_metrics |= member->slowdown->measure.kind == MEASURE_METRIC;
    document_say(document, STYLE_PLAIN, "", "%s%s", legend_text(document->arena, summary, false),
                 summary->count > 1 ? " JSON, CSV and HTML have every number." : "");
    if (results_are_switched(summary->results))
        describe_switchback(document, (struct mixes){summary->mixes, summary->count});
    else if (has_metrics)
        document_say(document, STYLE_PLAIN, "",
                     "A workload with metrics takes its slowdown from the first, or at a fixed "
                     "rate from its latency. For a metric, above 1 is always worse: half the "
                     "throughput is 2.");
    add_marks(document, summary);
}

void add_answers(struct document *document, const struct summary *summary)
{
    char title[64] = "perfgroup study";
    struct tm fields;

    if (summary->results->runs.timed.count && gmtime_r(&summary->results->started, &fields))
        strftime(title, sizeof title, "perfgroup study, %F %R UTC", &fields);
    document->title = arena_strdup(document->arena, title);
    if (summary->search) {
        describe_search(document, summary);
        return;
    }
    describe_assessments(document, summary);
    describe_lead(document, summary);
    describe_findings(document, summary->findings, results_margin(summary->results));
}

void add_closing(struct document *document, const struct summary *summary, size_t most_troubles)
{
    if (summary->count)
        add_legend(document, summary);
    else
        document_say(document, STYLE_PLAIN, "", "No mix has a whole round.");
    describe_troubles(document, summary, most_troubles);
}
