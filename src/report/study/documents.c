#include "report/study/documents.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/units.h"
#include "output/terminal.h"
#include "report/machine/hosts.h"
#include "report/study/figures.h"
#include "report/study/findings.h"
#include "report/study/limits.h"
#include "report/study/tables.h"

/* With more mixes than this, measures and the mixes' own figures are left to the other formats. */
enum {
    MOST_IN_FULL = 6,
    MOST_BESIDE_MATRIX = 12,
    MOST_UNFOLDED = 10
};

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

static void add_gains(struct document *document, struct mixes mixes, bool briefly)
{
    struct arena *arena = document->arena;

    FOR_EACH_MIX (mix, &mixes) {
        FOR_EACH_COMPARED (m, mix) {
            const bool folded =
                mixes.count > MOST_IN_FULL &&
                (m->role != ROLE_MEASURED || m->slowdown->judged.verdict != EFFECT_SLOWER);

            if (!briefly || !folded)
                document_add_table(document,
                                   arena_printf(arena, "%s in %s: CPU time for %s%s, sampled once",
                                                m->name, condition_title(arena, mix->condition),
                                                m->client ? "each " : "one completion",
                                                m->client ? m->client : ""),
                                   table_of_gains(arena, m, briefly ? 3 : SIZE_MAX), folded);
        }
    }
}

static void add_rankings(struct document *document, const struct summary *summary)
{
    struct arena *arena = document->arena;

    for (size_t i = 0; i < summary->ranking_count; i++) {
        struct condition plain = *summary->rankings[i].at->mix->condition;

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

/* Gives whether all the mixes are in one. */
static bool add_matrices(struct document *document, const struct summary *summary,
                         struct mixes mixes)
{
    struct arena *arena = document->arena;
    bool all_matrices = true;

    if (summary->results->catalogue.machine_count > 1)
        document_say(document, STYLE_BOLD, "On ", "%s", mixes.mixes->condition->machine->label);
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

static void add_machine_briefly(struct document *document, const struct summary *summary,
                                struct mixes mixes)
{
    struct arena *arena = document->arena;
    const bool all_matrices = add_matrices(document, summary, mixes);
    const bool in_full = mixes.count <= MOST_IN_FULL && !all_matrices && !summary->ranking_count;

    if (!all_matrices || mixes.count <= MOST_BESIDE_MATRIX)
        document_add_table(document, NULL, table_by_mix(arena, mixes, in_full), false);
    if (!in_full)
        document_add_table(document, NULL, table_of_throughput(arena, mixes), false);
    add_gains(document, mixes, true);
    document_add_table(document, NULL,
                       table_of_floors(arena, summary, mixes.mixes->condition->machine), false);
}

static struct doubts all_doubts(const struct summary *summary)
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

static void add_legend(struct document *document, const struct summary *summary)
{
    const struct doubts doubts = all_doubts(summary);
    size_t least = SIZE_MAX;
    size_t most = 0;

    bool has_metrics = false;

    FOR_EACH_MIX (mix, summary) {
        least = MIN(least, mix->trials.count);
        most = MAX(most, mix->trials.count);
        FOR_EACH_MEASURED (member, mix)
            has_metrics |= member->slowdown->measure.kind == MEASURE_METRIC;
    }
    document_say(document, STYLE_PLAIN, "",
                 "Ratios are in the mix / alone, over %s%zu paired round%s. Findings, and the "
                 "intervals beside them, allow for %zu comparison%s%s.%s",
                 least < most ? arena_printf(document->arena, "%zu to ", least) : "", most,
                 plural(most), summary->comparisons, plural(summary->comparisons),
                 summary->results->study.looks ? " and for stopping early" : "",
                 summary->count > 1 ? " JSON, CSV and HTML have every number." : "");
    if (has_metrics)
        document_say(document, STYLE_PLAIN, "",
                     "A workload with metrics takes its slowdown from the first, or at a fixed "
                     "rate from its latency. For a metric, above 1 is always worse: half the "
                     "throughput is 2.");
    if (doubts_count(doubts))
        document_say(document, STYLE_WARNING,
                     doubts_mark(doubts) == '~'         ? "~ "
                     : doubts_have(doubts, WARN_SCALED) ? "! ~ "
                                                        : "! ",
                     "in doubt; the warnings say why: %s", doubts_text(document->arena, doubts));
}

static void add_answers(struct document *document, const struct summary *summary)
{
    char title[64] = "perfgroup study";
    struct tm fields;

    if (summary->results->runs.timed.count && gmtime_r(&summary->results->started, &fields))
        strftime(title, sizeof title, "perfgroup study, %F %R UTC", &fields);
    document->title = arena_strdup(document->arena, title);
    describe_findings(document, summary->findings, results_margin(summary->results));
    describe_assessments(document, summary);
}

static void add_closing(struct document *document, const struct summary *summary,
                        size_t most_troubles)
{
    add_rankings(document, summary);
    if (summary->count)
        add_legend(document, summary);
    else
        document_say(document, STYLE_PLAIN, "", "No mix has a whole round.");
    describe_troubles(document, summary, most_troubles);
}

void describe_briefly(struct document *document, const struct summary *summary)
{
    add_answers(document, summary);
    FOR_EACH_GROUP (mixes, summary, *summary, false)
        add_machine_briefly(document, summary, mixes);
    add_closing(document, summary, PAGE_MOST_WARNINGS);
    describe_next_step(document, summary);
}

void describe_for_paper(struct document *document, const struct summary *summary)
{
    add_answers(document, summary);
    FOR_EACH_GROUP (mixes, summary, *summary, false) {
        add_matrices(document, summary, mixes);
        document_add_table(document, "Slowdowns", table_for_paper(document->arena, mixes), false);
        document_add_table(document, "Throughput and mean slowdown, with 95% intervals",
                           table_of_throughput(document->arena, mixes), false);
    }
    add_closing(document, summary, SIZE_MAX);
}

static void add_machine_in_full(struct document *document, const struct summary *summary,
                                struct mixes mixes)
{
    struct arena *arena = document->arena;
    const struct machine *machine = mixes.mixes->condition->machine;
    const bool folded = mixes.count > MOST_UNFOLDED;

    DOCUMENT_ADD(document, BLOCK_HEADING,
                 .text = summary->results->catalogue.machine_count > 1 ? machine->label
                                                                       : "Who slows whom");
    figures_add(document, summary, mixes);
    document_add_table(document, "Slowdowns, with 95% intervals that hold all at once",
                       table_of_slowdowns(arena, mixes), folded);
    document_add_table(document, "Predicted slowdowns, with 90% bands",
                       table_of_predictions(arena, &summary->matrix), true);
    document_add_table(document, "Where the added time went", table_of_time_splits(arena, mixes),
                       folded);
    document_add_table(document, "Throughput and fairness", table_of_metrics(arena, mixes), folded);
    document_add_table(document, "Counters and other measures", table_of_measures(arena, mixes),
                       true);
    document_add_table(document, "Noise floor: a second run alone, over the first",
                       table_of_floors(arena, summary, machine), folded);
    if (summary->results->runs.profiles.count)
        DOCUMENT_ADD(document, BLOCK_HEADING, .text = "Which functions pay");
    add_gains(document, mixes, false);
}

static void add_method(struct document *document, const struct summary *summary)
{
    struct arena *arena = document->arena;
    const struct results *results = summary->results;

    DOCUMENT_ADD(document, BLOCK_HEADING, .text = "Method");
    document_say(
        document, STYLE_PLAIN, "",
        "Each round ran every workload alone, alone again as a control, and in each mix, "
        "in an order shuffled from the seed %" PRIu64
        ": %zu runs in all. Each workload was measured over %s. A slowdown is its "
        "mean wall time in the mix over its mean wall time alone, on the same CPUs and in the same "
        "rounds, control runs included (or that of its first metric, turned so that above 1 is "
        "worse). Its 95%% t "
        "interval comes from the paired rounds by the delta method. Differences are judged by "
        "Holm's "
        "method, and intervals widened by Bonferroni's, for %zu comparisons%s. A slowdown is "
        "negligible if that interval lies within %.3g%% of 1.",
        results->study.seed, results->runs.timed.count,
        results->budget.event
            ? arena_printf(arena, "its first %s %s", format_grouped(arena, results->budget.target),
                           results->budget.event)
            : "whole completions",
        summary->comparisons, results->study.looks ? " and for planned looks at the results" : "",
        100 * results_margin(results));
    document_add_table(document, NULL, table_of_commands(arena, results), false);
    DOCUMENT_ADD(document, BLOCK_HEADING, .text = "Machine");
    for (size_t i = 0; i < results->catalogue.machine_count; i++)
        hosts_describe(document, results->catalogue.machines[i]->hosts);
}

void describe_in_full(struct document *document, const struct summary *summary)
{
    add_answers(document, summary);
    describe_next_step(document, summary);
    describe_troubles(document, summary, SIZE_MAX);
    if (summary->ranking_count)
        DOCUMENT_ADD(document, BLOCK_HEADING, .text = "What protects, and at what cost");
    add_rankings(document, summary);
    FOR_EACH_GROUP (mixes, summary, *summary, false)
        add_machine_in_full(document, summary, mixes);
    add_method(document, summary);
}
