#include "study/gaps.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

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

static bool same_places(const struct trial_result *a, const struct trial_result *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (a->samples[i].cpus != b->samples[i].cpus)
            return false;
    return true;
}

static int by_host_and_time(const void *left, const void *right)
{
    const struct trial_result *a = left;
    const struct trial_result *b = right;

    return a->host != b->host ? strcmp(a->host, b->host)
                              : (a->started > b->started) - (a->started < b->started);
}

/* Shards that run on one host at once are each other's neighbours, even when they run "alone". */
static void note_overlaps(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    /* The first run of each, stretched over the others. */
    struct trial_result *attempts = NEW(&scratch, struct trial_result);
    struct names positions = {0};
    size_t count = 0;

    for (size_t t = 0; t < results->count; t++) {
        const struct trial_result *trial = results->trials[t];
        size_t *position = names_entry(&scratch, &positions, trial->attempt_id);

        if (!*position) {
            APPEND(&scratch, attempts, count, *trial);
            *position = count;
        }
        attempts[*position - 1].ended = MAX(attempts[*position - 1].ended, trial->ended);
    }
    qsort(attempts, count, sizeof *attempts, by_host_and_time);
    for (size_t i = 1; i < count; i++)
        if (attempts[i].host == attempts[i - 1].host && attempts[i].started < attempts[i - 1].ended)
            strings_add_once(arena, &summary->warnings,
                             "shards ran on '%s' at the same time, and may have slowed each other. "
                             "Give each a host to itself",
                             attempts[i].host);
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
    struct counted_trials counted = {NEW_ARRAY(arena, const struct trial_result *, results->count),
                                     0};
    struct counted_trials distinct = {
        NEW_ARRAY(&scratch, const struct trial_result *, results->count), 0};
    struct pairs models = {0}; /* by machine and mix: its first run */
    struct pairs taken = {0};  /* by that run, and round */
    struct names cells = {0};
    struct names failures = {0};
    size_t repeated = 0;

    for (size_t t = 0; t < results->count; t++) {
        struct trial_result *trial = results->trials[t];

        if (!results_is_whole(results, trial))
            continue;

        void **first = pairs_thing(&scratch, &models, trial->machine, (uint64_t)trial->mix);
        const struct trial_result *model = *first ? *first : (*first = trial);
        void **holder = pairs_thing(&scratch, &taken, (uintptr_t)model, trial->round);
        if (*holder || !same_members(trial, model)) {
            repeated++;
            continue;
        }
        *holder = trial;
        counted.at[counted.count++] = trial;
        if (!(*names_entry(&scratch, &cells,
                           cell_key(&scratch, trial->round, (uint64_t)trial->mix)))++)
            distinct.at[distinct.count++] = trial;
        if (!same_places(trial, model))
            strings_add_once(
                arena, &summary->warnings,
                "the rounds of a mix did not all run on the same CPUs, and are pooled. "
                "Fix the CPUs with -c");
    }
    note_missing(arena, summary, distinct);
    note_overlaps(arena, summary);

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
