#include "analysis/summarize.h"

#include <stdlib.h>

#include "analysis/assessment.h"
#include "analysis/coverage.h"
#include "analysis/doubts.h"
#include "analysis/drift.h"
#include "analysis/floors.h"
#include "analysis/judging.h"
#include "analysis/mix.h"
#include "analysis/search.h"
#include "analysis/variants.h"

static int by_machine_mix_and_round(const void *left, const void *right)
{
    const struct trial_result *a = *(const struct trial_result *const *)left;
    const struct trial_result *b = *(const struct trial_result *const *)right;

    if (a->condition->machine != b->condition->machine)
        return ORDER(a->condition->machine->number, b->condition->machine->number);
    if (a->condition->mix != b->condition->mix)
        return ORDER(a->condition->mix, b->condition->mix);
    /* Repetitions that chose their own mixes may give one id to different ones. */
    if (a->condition->id != b->condition->id)
        return ORDER(a->condition->id, b->condition->id);
    return trial_order(a, b);
}

/*
 * Mixes that --extend has added come after all others by number. They join those of their setting.
 */
static void gather_settings(struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct setting_mixes {
        struct mix_summary *at;
        size_t count;
    } *settings = NEW_ARRAY(&scratch, struct setting_mixes, summary->count);
    struct map positions = {0};

    FOR_EACH_MIX (mix, summary) {
        size_t *position = map_number(
            &scratch, &positions,
            text_key(params_format(&scratch, condition_factors(&scratch, mix->condition))));

        *position = *position ? *position : positions.count;
        APPEND(&scratch, settings[*position - 1].at, settings[*position - 1].count, *mix);
    }
    for (size_t s = 0, next = 0; s < positions.count; s++)
        for (size_t i = 0; i < settings[s].count; i++)
            summary->mixes[next++] = settings[s].at[i];
}

static void summarize_mixes(struct arena *arena, struct summary *summary,
                            struct trial_results counted)
{
    if (counted.count)
        qsort(counted.at, counted.count, sizeof(struct trial_result *), by_machine_mix_and_round);
    for (size_t first = 0, end = 0; first < counted.count; first = end) {
        while (end < counted.count && counted.at[end]->condition == counted.at[first]->condition)
            end++;
        APPEND(arena, summary->mixes, summary->count,
               mix_against_alone(arena, summary->results,
                                 (struct trial_results){counted.at + first, end - first}));
    }
    if (summary->results->study.history.revision)
        gather_settings(summary);
}

static void predict(struct arena *arena, struct summary *summary)
{
    if (summary->results->catalogue.machine_count > 1 ||
        !matrix_of_study(arena, &summary->matrix, summary->results, summary->mixes, summary->count))
        return;
    summary->prediction = matrix_predict(arena, &summary->matrix);
    prediction_warn(arena, &summary->prediction, &summary->warnings);
}

struct summary summary_of(struct arena *arena, const struct results *results)
{
    struct summary summary = {.results = results};

    warnings_merge(arena, &summary.warnings, results->notes);
    summarize_mixes(arena, &summary, coverage_of(arena, &summary));
    variants_compare(arena, &summary);
    summary_judge(arena, &summary);
    summary_add_floors(arena, &summary);
    summary_add_doubts(arena, &summary);
    summary_count_findings(&summary);
    summary_warn_of_drift(arena, &summary);
    if (results->study.protect)
        variants_rank(arena, &summary);
    if (results->study.predict)
        predict(arena, &summary);
    summary_assess(arena, &summary);
    if (results_are_searched(results))
        summary_search(arena, &summary);
    return summary;
}
