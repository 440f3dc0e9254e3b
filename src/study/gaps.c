#include "study/gaps.h"

#include <inttypes.h>

#include "study/shard.h"

/* Stored runs of one mix have the same members, unless a file was edited. */
static bool same_members(const struct trial_result *a, const struct trial_result *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (a->samples[i].name != b->samples[i].name ||
            a->samples[i].background != b->samples[i].background)
            return false;
    return a->count == b->count;
}

static void add_failure(struct arena *arena, struct summary *summary, struct names *positions,
                        const struct trial_result *trial)
{
    struct mix_summary mix = {.params = trial->params};

    for (size_t i = 0; i < trial->count; i++)
        APPEND(arena, mix.members, mix.count, {.name = trial->samples[i].name});

    const char *what = arena_printf(arena, "%s%s", mix_title(arena, &mix),
                                    trial->kind == TRIAL_MIX ? "" : " alone");
    size_t *position = names_entry(arena, positions, what);
    if (!*position) {
        APPEND(arena, summary->failures, summary->failure_count,
               {what, trial->failure, trial->last_words, 0});
        *position = summary->failure_count;
    }
    summary->failures[*position - 1].runs++;
}

static void note_missing(struct arena *arena, struct summary *summary,
                         struct counted_trials counted)
{
    SCOPED_ARENA(scratch);
    const struct study_tag *study = &summary->results->study;
    const uint64_t cells = study->planned_rounds * study->planned_mixes;
    uint64_t *present = NEW_ARRAY(&scratch, uint64_t, study->shard.count + 1);
    struct cpuset shards = {0};

    for (size_t i = 0; i < counted.count; i++)
        if (counted.at[i]->round < study->planned_rounds)
            present[shard_of_cell(counted.at[i]->round * study->planned_mixes +
                                      (uint64_t)counted.at[i]->mix,
                                  cells, study->shard.count)]++;
    for (struct shard shard = {1, study->shard.count}; shard.index <= shard.count; shard.index++) {
        const struct cells share = shard_cells(shard, cells);

        if (summary->results->own_shard && summary->results->own_shard != shard.index)
            continue;
        summary->missing += share.end - share.first - present[shard.index];
        if (present[shard.index] < share.end - share.first)
            cpuset_add(&scratch, &shards, (uint32_t)shard.index);
    }
    if (summary->missing)
        strings_add_once(
            arena, &summary->warnings,
            "%" PRIu64 " of %" PRIu64 " runs of mixes are missing%s. --resume runs them",
            summary->missing, cells,
            study->shard.count == 1
                ? ""
                : arena_printf(&scratch, ", in shard%s %s of %" PRIu64, plural(shards.count),
                               cpuset_format(&scratch, shards), study->shard.count));
}

struct counted_trials gaps_survey(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    const struct trial_result **models =
        NEW_ARRAY(&scratch, const struct trial_result *, results->study.planned_mixes);
    struct counted_trials counted = {NEW_ARRAY(arena, const struct trial_result *, results->count),
                                     0};
    struct names cells = {0};
    struct names failures = {0};
    size_t repeated = 0;

    for (size_t t = 0; t < results->count; t++) {
        const struct trial_result *trial = results->trials[t];

        if (!results_is_whole(results, trial))
            continue;
        models[trial->mix] = models[trial->mix] ? models[trial->mix] : trial;
        if (!same_members(trial, models[trial->mix]) ||
            (*names_entry(&scratch, &cells,
                          cell_key(&scratch, trial->round, (uint64_t)trial->mix)))++)
            repeated++;
        else
            counted.at[counted.count++] = trial;
    }
    note_missing(arena, summary, counted);

    /* A failure that a later attempt has made good is no longer news. */
    for (size_t t = 0; t < results->count; t++) {
        const struct trial_result *trial = results->trials[t];

        if (trial->failure &&
            (trial->kind == TRIAL_MIX
                 ? !names_find(&cells, cell_key(&scratch, trial->round, (uint64_t)trial->mix))
                 : summary->missing || trial->kind == TRIAL_CONTROL))
            add_failure(arena, summary, &failures, trial);
    }
    if (repeated)
        strings_add_once(arena, &summary->warnings,
                         "%zu run%s of a mix and round that another already gives %s left out",
                         repeated, plural(repeated), repeated == 1 ? "is" : "are");
    return counted;
}
