#include "report/study/documents.h"

#include <inttypes.h>

#include "base/units.h"
#include "output/terminal.h"
#include "report/machine/hosts.h"
#include "report/study/figures.h"
#include "report/study/findings.h"
#include "report/study/ratio_tables.h"
#include "report/study/search.h"
#include "report/study/sections.h"
#include "report/study/sharing.h"
#include "report/study/switchback.h"
#include "report/study/tables.h"

enum {
    MOST_BESIDE_MATRIX = 12,
    MOST_UNFOLDED = 10,
    MOST_OVERALLS = 8
};

static void add_machine_briefly(struct document *document, const struct summary *summary,
                                struct mixes mixes)
{
    struct arena *arena = document->arena;

    if (summary->results->catalogue.machine_count > 1)
        document_say(document, STYLE_BOLD, "On ", "%s", mixes.mixes->condition->machine->label);

    const bool all_matrices = add_matrices(document, summary, mixes);
    const bool in_full =
        mixes.count <= MOST_MIXES_IN_FULL && !all_matrices && !summary->ranking_count;
    add_aggressors(document, summary, mixes, MOST_OVERALLS);
    add_victims(document, summary, mixes, MOST_OVERALLS);
    if (!all_matrices || mixes.count <= MOST_BESIDE_MATRIX)
        document_add_table(document, NULL, table_by_mix(arena, mixes, in_full), false);
    if (mixes_lack_baselines(mixes))
        add_variants(document, mixes, in_full);
    if (!in_full)
        document_add_table(document, NULL, table_of_throughput(arena, mixes), false);
    add_gains(document, mixes, true);
    document_add_table(document, NULL,
                       table_of_floors(arena, summary, mixes.mixes->condition->machine), false);
    add_rankings(document, summary, mixes);
}

/* Most of its mixes have a run or two, so their slowdowns are left to the other formats. */
static void describe_search_briefly(struct document *document, const struct summary *summary)
{
    add_search_tables(document, summary);
    add_search_legend(document, summary);
    add_marks(document, summary);
    describe_troubles(document, summary, PAGE_MOST_WARNINGS);
    describe_search_step(document, summary);
}

void describe_briefly(struct document *document, const struct summary *summary)
{
    add_answers(document, summary);
    if (summary->search) {
        describe_search_briefly(document, summary);
        return;
    }
    FOR_EACH_GROUP (mixes, summary, *summary, false)
        add_machine_briefly(document, summary, mixes);
    add_closing(document, summary, PAGE_MOST_WARNINGS);
    describe_next_step(document, summary);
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
    document_say(document, STYLE_PLAIN, "", "%s", mixes_placement(arena, mixes));
    if (results_are_switched(summary->results)) {
        document_say(document, STYLE_PLAIN, "", "%s", switchback_legend(arena, mixes));
        describe_switchback(document, mixes);
    }
    figures_add(document, summary, mixes);
    add_variants(document, mixes, true);
    if (!mixes_have_baselines(mixes))
        return;
    add_aggressors(document, summary, mixes, SIZE_MAX);
    add_victims(document, summary, mixes, SIZE_MAX);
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

static void describe_rounds(struct document *document, const struct results *results, bool is_gate)
{
    struct arena *arena = document->arena;

    document_say(document, STYLE_PLAIN, "",
                 "Each round ran %s, in an order drawn from the seed %" PRIu64
                 ": %zu runs in all. Each workload was measured over %s. %s",
                 is_gate ? "each mix as it is and in its variants, back to back"
                 : results->study.search.parameter
                     ? "the mixes that the search chose, and their workloads alone"
                     : "every workload alone, alone again as a control, and in each mix",
                 results->study.seed, results->runs.timed.count,
                 results->budget.event ? arena_printf(arena, "its first %s %s",
                                                      format_grouped(arena, results->budget.target),
                                                      results->budget.event)
                                       : "whole completions",
                 is_gate ? "A ratio is its mean in the variant over its mean in the default."
                         : "A slowdown is its mean wall time in the mix over its mean wall time "
                           "alone, on the same CPUs and in the same rounds, control runs included "
                           "(or that of its first metric, turned so that above 1 is worse).");
    document_say(document, STYLE_PLAIN, "",
                 "Intervals come from the paired rounds by the delta method and a moderated t, in "
                 "which like ratios share their evidence about noise. The risk of 5%% is shared "
                 "out among all the looks that could be taken at the results.");
}

static void add_method(struct document *document, const struct summary *summary)
{
    struct arena *arena = document->arena;
    const struct results *results = summary->results;
    const bool is_gate =
        summary->count && !mixes_have_baselines((struct mixes){summary->mixes, summary->count});

    DOCUMENT_ADD(document, BLOCK_HEADING, .text = "Method");
    if (results_are_switched(results))
        describe_switchback_method(document, summary);
    else
        describe_rounds(document, results, is_gate);
    if (!is_gate)
        document_say(document, STYLE_PLAIN, "",
                     "Differences are judged by Hochberg's method, and intervals widened by "
                     "Bonferroni's, for %zu comparison%s and the rows and columns of any matrix. A "
                     "slowdown is negligible if its interval lies within %.3g%% of 1.",
                     summary->comparisons, plural(summary->comparisons),
                     100 * results_margin(results));
    document_add_table(document, NULL, table_of_commands(arena, results), false);
    DOCUMENT_ADD(document, BLOCK_HEADING, .text = "Machine");
    for (size_t i = 0; i < results->catalogue.machine_count; i++)
        hosts_describe(document, results->catalogue.machines[i]->hosts);
}

void describe_in_full(struct document *document, const struct summary *summary)
{
    add_answers(document, summary);
    if (summary->search) {
        add_search_tables(document, summary);
        add_search_legend(document, summary);
        describe_search_step(document, summary);
    } else {
        describe_next_step(document, summary);
    }
    describe_troubles(document, summary, SIZE_MAX);
    if (summary->ranking_count)
        DOCUMENT_ADD(document, BLOCK_HEADING, .text = "What protects, and at what cost");
    FOR_EACH_GROUP (mixes, summary, *summary, false)
        add_rankings(document, summary, mixes);
    FOR_EACH_GROUP (mixes, summary, *summary, false)
        add_machine_in_full(document, summary, mixes);
    add_method(document, summary);
}
