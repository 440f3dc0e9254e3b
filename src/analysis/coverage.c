#include "analysis/coverage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/shard.h"

static bool same_places(const struct trial_result *a, const struct trial_result *b)
{
    for (size_t i = 0; i < a->condition->count; i++)
        if (a->observations[i].cpus != b->observations[i].cpus)
            return false;
    return true;
}

struct attempt {
    const char *host;
    time_t started, ended; /* both rounded down */
};

static int by_host_and_time(const void *left, const void *right)
{
    const struct attempt *a = left;
    const struct attempt *b = right;

    return a->host != b->host ? strcmp(a->host, b->host)
                              : (a->started > b->started) - (a->started < b->started);
}

/* Shards that run on one host at once are each other's neighbours, even when they run "alone". */
static void note_overlaps(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    struct attempt *attempts = NEW(&scratch, struct attempt);
    struct map positions = {0};
    size_t count = 0;

    for (size_t t = 0; t < results->trials.count; t++) {
        const struct trial_result *trial = results->trials.at[t];
        size_t *position = map_number(&scratch, &positions, text_key(trial->attempt_id));

        if (!*position) {
            APPEND(&scratch, attempts, count, {trial->host, trial->started, 0});
            *position = count;
        }
        attempts[*position - 1].ended =
            MAX(attempts[*position - 1].ended, trial->started + (time_t)trial->seconds);
    }
    qsort(attempts, count, sizeof *attempts, by_host_and_time);
    for (size_t i = 1; i < count; i++)
        if (attempts[i].host == attempts[i - 1].host && attempts[i].started < attempts[i - 1].ended)
            warnings_add(arena, &summary->warnings, WARN_OVERLAP,
                         "shards ran on '%s' at the same time, and may have slowed each other. "
                         "Give each a host to itself",
                         attempts[i].host);
}

static void add_failure(struct arena *arena, struct summary *summary, struct map *positions,
                        const struct trial_result *trial)
{
    const char *what = arena_concat(arena, condition_title(arena, trial->condition),
                                    trial->kind == TRIAL_PROFILE ? " sampled" : "");
    size_t *position = map_number(arena, positions, text_key(what));
    if (!*position) {
        APPEND(arena, summary->failures, summary->failure_count,
               {trial->condition, what, trial->failure, trial->last_words, 0});
        *position = summary->failure_count;
    }
    summary->failures[*position - 1].runs++;
}

/* With --predict, only the mixes that it has chosen are due. */
static uint64_t cells_never_chosen(const struct results *results)
{
    SCOPED_ARENA(scratch);
    bool *chosen = NEW_ARRAY(&scratch, bool, results->study.planned_mixes);
    uint64_t others = 0;

    FOR_EACH_STORED (trial, results)
        if (trial->kind == TRIAL_MIX)
            chosen[trial->condition->mix] = true;
    for (size_t i = 0; results->study.predict && i < results->study.planned_mixes; i++)
        others += !chosen[i];
    return others * results->study.planned_rounds;
}

static void note_missing(struct arena *arena, struct summary *summary, struct trial_results counted)
{
    SCOPED_ARENA(scratch);
    const struct study_tag *study = &summary->results->study;
    const uint64_t cells = study->planned_rounds * study->planned_mixes;
    uint64_t *present = NEW_ARRAY(&scratch, uint64_t, study->shard.count + 1);
    struct cpuset shards = {0};

    for (size_t i = 0; i < counted.count; i++)
        if (counted.at[i]->round < study->planned_rounds)
            present[shard_of_cell(counted.at[i]->round * study->planned_mixes +
                                      (uint64_t)counted.at[i]->condition->mix,
                                  cells, study->shard.count)]++;
    for (struct shard shard = {1, study->shard.count}; shard.index <= shard.count; shard.index++) {
        const struct cells share = shard_cells(shard, cells);

        if (summary->results->own_shard && summary->results->own_shard != shard.index)
            continue;
        summary->missing += share.end - share.first - present[shard.index];
        if (present[shard.index] < share.end - share.first)
            cpuset_add(&scratch, &shards, (uint32_t)shard.index);
    }
    const uint64_t not_due = MIN(cells_never_chosen(summary->results), summary->missing);
    summary->missing -= not_due;
    if (summary->missing)
        warnings_add(arena, &summary->warnings, WARN_MISSING,
                     "%" PRIu64 " of %" PRIu64 " runs of mixes are missing%s. --resume runs them",
                     summary->missing, cells - not_due,
                     study->shard.count == 1
                         ? ""
                         : arena_printf(&scratch, ", in shard%s %s of %" PRIu64,
                                        plural(shards.count), cpuset_format(&scratch, shards),
                                        study->shard.count));
}

/* `alone` has the solo runs and controls that succeeded, by round, condition and kind. */
static bool is_made_good(const struct summary *summary, const struct map *cells,
                         const struct map *alone, const struct trial_result *trial)
{
    SCOPED_ARENA(scratch);

    if (trial->kind == TRIAL_MIX)
        return map_find_number(
            cells, text_key(cell_key(&scratch, trial->round, (uint64_t)trial->condition->mix)));
    /* In a planned round, a solo run on any machine will do that completes the mixes. */
    if (trial->kind == TRIAL_SOLO && trial->round < summary->results->study.planned_rounds)
        return !summary->missing;
    return map_find_pointer(alone,
                            NUMBER_KEY(trial->round, run_key(trial->condition, trial->kind)));
}

/* One that a later attempt has made good is no longer a failure of the study; but it did happen. */
static void note_failures(struct arena *arena, struct summary *summary, const struct map *cells)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    struct map failures = {0};
    struct map alone = {0};
    size_t redone = 0;

    for (size_t t = 0; t < results->trials.count; t++) {
        const struct trial_result *trial = results->trials.at[t];

        if (trial->kind != TRIAL_MIX && !trial->failure)
            *map_pointer(&scratch, &alone,
                         NUMBER_KEY(trial->round, run_key(trial->condition, trial->kind))) =
                summary;
    }

    for (size_t t = 0; t < results->trials.count; t++) {
        const struct trial_result *trial = results->trials.at[t];

        if (!trial->failure)
            continue;
        if (!is_made_good(summary, cells, &alone, trial))
            add_failure(arena, summary, &failures, trial);
        else if (!trial->cut_short && !redone++)
            summary->redone = trial;
    }
    for (size_t i = 0; i < results->profiles.count; i++)
        if (!results_profile(results, results->profiles.at[i]->condition))
            add_failure(arena, summary, &failures, results->profiles.at[i]);
    if (summary->redone)
        warnings_add(arena, &summary->warnings, WARN_REDONE,
                     "%zu run%s failed, and %s done again. The first was %s: %s", redone,
                     plural(redone), redone == 1 ? "was" : "were",
                     condition_title(&scratch, summary->redone->condition),
                     summary->redone->failure);
}

static void note_set_aside(struct arena *arena, struct summary *summary)
{
    const struct trial_results all = summary->results->set_aside;
    size_t disturbed = 0;

    for (size_t i = 0; i < all.count; i++)
        disturbed += all.at[i]->disturbed;
    if (disturbed)
        warnings_add(arena, &summary->warnings, WARN_DISTURBED,
                     "other load disturbed %zu run%s, which %s done again. The folder keeps both",
                     disturbed, plural(disturbed), disturbed == 1 ? "was" : "were");
    if (disturbed < all.count)
        warnings_add(
            arena, &summary->warnings, WARN_SET_ASIDE,
            "--redo has set aside %zu run%s. The folder keeps them, and no figure uses them",
            all.count - disturbed, plural(all.count - disturbed));
}

struct trial_results coverage_of(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    struct trial_results counted = {
        NEW_ARRAY(arena, const struct trial_result *, results->trials.count), 0};
    struct trial_results distinct = {
        NEW_ARRAY(&scratch, const struct trial_result *, results->trials.count), 0};
    struct map models = {0}; /* by machine and mix: its first run */
    struct map taken = {0};  /* by that run, and round */
    struct map cells = {0};
    size_t repeated = 0;

    for (size_t t = 0; t < results->trials.count; t++) {
        const struct trial_result *trial = results->trials.at[t];

        if (!trial_is_whole(results, trial))
            continue;

        void **first = map_pointer(
            &scratch, &models,
            NUMBER_KEY(trial->condition->machine->number, (uint64_t)trial->condition->mix));
        const struct trial_result *model = *first ? *first : (*first = (void *)trial);
        void **holder =
            map_pointer(&scratch, &taken, NUMBER_KEY((uintptr_t)model, trial_turn(trial)));
        if (*holder || trial->condition != model->condition /* a file was edited */) {
            repeated++;
            continue;
        }
        *holder = summary;
        counted.at[counted.count++] = trial;
        if (map_add(&scratch, &cells,
                    text_key(cell_key(&scratch, trial->round, (uint64_t)trial->condition->mix))))
            distinct.at[distinct.count++] = trial;
        if (!same_places(trial, model))
            warnings_add(arena, &summary->warnings, WARN_CPUS_DIFFER,
                         "the rounds of a mix did not all run on the same CPUs, and are pooled. "
                         "Fix the CPUs with -c");
    }
    note_missing(arena, summary, distinct);
    note_overlaps(arena, summary);
    note_set_aside(arena, summary);

    note_failures(arena, summary, &cells);
    if (repeated)
        warnings_add(arena, &summary->warnings, WARN_REPEATED,
                     "%zu run%s of a mix and round that another already gives %s left out",
                     repeated, plural(repeated), repeated == 1 ? "is" : "are");
    return counted;
}
