#include "analysis/coverage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/shares.h"
#include "base/ranges.h"

static bool same_places(const struct trial_result *a, const struct trial_result *b)
{
    for (size_t i = 0; i < a->condition->count; i++)
        if (!same(a->observations[i].cpus, b->observations[i].cpus))
            return false;
    return true;
}

struct attempt_span {
    const char *host;
    time_t started, ended; /* both rounded down */
};

static int by_host_and_time(const void *left, const void *right)
{
    const struct attempt_span *a = left;
    const struct attempt_span *b = right;

    return !same(a->host, b->host) ? strcmp(a->host, b->host)
                                   : (a->started > b->started) - (a->started < b->started);
}

/* Shards that run on one host at once are each other's neighbours, even when they run "alone". */
static void note_overlaps(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    struct attempt_span *attempts = NEW(&scratch, struct attempt_span);
    struct map positions = {0};
    size_t count = 0;

    for (size_t t = 0; t < results->runs.timed.count; t++) {
        const struct trial_result *trial = results->runs.timed.at[t];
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
        if (same(attempts[i].host, attempts[i - 1].host) &&
            attempts[i].started < attempts[i - 1].ended)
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

/* A strategy may have added mixes since the outline was stored. */
static uint64_t count_planned_mixes(const struct results *results)
{
    SCOPED_ARENA(scratch);
    struct map seen = {0};

    FOR_EACH_TRIAL (trial, results->stored)
        if (trial->kind == TRIAL_MIX)
            map_add(&scratch, &seen, NUMBER_KEY(trial->condition->common_id));
    return MAX(results->study.mixes, seen.count);
}

/* `distinct` has at most one run of each mix and round. */
static void note_missing(struct arena *arena, struct summary *summary,
                         struct trial_results distinct)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    const struct shares shares = {results->study.rounds, summary->planned_mixes,
                                  results->study.shards};
    uint64_t *present = NEW_ARRAY(&scratch, uint64_t, shares.shards + 1);
    struct number_list lacking = {0};

    FOR_EACH_TRIAL (trial, distinct) {
        /* Ids have gaps only in studies that have no shards. */
        const struct turn turn = {trial->round,
                                  MIN((uint64_t)trial->condition->mix, shares.mixes - 1)};

        if (trial->round < shares.rounds)
            present[shares_owner(shares, turn)]++;
    }
    for (uint32_t shard = 1; shard <= shares.shards; shard++) {
        const bool was_read = !results->own_shard || results->own_shard == shard;

        if (was_read && present[shard] < shares_size(shares, shard)) {
            summary->missing += shares_size(shares, shard) - present[shard];
            APPEND(&scratch, lacking.at, lacking.count, shard);
        }
    }
    if (summary->missing)
        warnings_add(arena, &summary->warnings, WARN_MISSING,
                     "%" PRIu64 " of %" PRIu64 " runs of mixes are missing%s. --resume runs them",
                     summary->missing, shares.rounds * shares.mixes,
                     shares.shards == 1
                         ? ""
                         : arena_printf(&scratch, ", in shard%s %s of %" PRIu64,
                                        plural(lacking.count), ranges_format(&scratch, lacking),
                                        shares.shards));
    if (results->stored.count && !shares.rounds)
        warnings_add(arena, &summary->warnings, WARN_MISSING,
                     "the run that holds the study's design is missing, so its options are not "
                     "applied, and other runs may be missing too. Give the study's folder");
}

/* Runs that succeeded, as sets. */
struct successes {
    struct map mixes; /* whole ones, by round and common id */
    struct map alone; /* by round, condition and kind */
};

static bool is_made_good(const struct summary *summary, const struct successes *successes,
                         const struct trial_result *trial)
{
    const struct study_outline *study = &summary->results->study;

    if (trial->kind == TRIAL_MIX)
        return map_has(&successes->mixes, NUMBER_KEY(trial->round, trial->condition->common_id));
    /* In a planned round, a solo run on any machine will do that completes the mixes. */
    if (trial->kind == TRIAL_SOLO && trial->round < study->rounds && !study->search.parameter)
        return !summary->missing;
    return map_has(&successes->alone, NUMBER_KEY(trial->round, trial->condition->id, trial->kind));
}

/* One that a later attempt has made good is no longer a failure of the study; but it did happen. */
static void note_failures(struct arena *arena, struct summary *summary,
                          const struct successes *successes)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    struct map failures = {0};
    size_t redone = 0;

    FOR_EACH_TRIAL (trial, results->runs.timed) {
        if (!trial->failure)
            continue;
        if (!is_made_good(summary, successes, trial))
            add_failure(arena, summary, &failures, trial);
        else if (!trial->cut_short && !redone++)
            summary->redone = trial;
    }
    FOR_EACH_TRIAL (profile, results->runs.profiles)
        if (!results_profile(results, profile->condition))
            add_failure(arena, summary, &failures, profile);
    if (summary->redone)
        warnings_add(arena, &summary->warnings, WARN_REDONE,
                     "%zu run%s failed, and %s done again. The first was %s: %s", redone,
                     plural(redone), redone == 1 ? "was" : "were",
                     condition_title(&scratch, summary->redone->condition),
                     summary->redone->failure);
}

static void note_set_aside(struct arena *arena, struct summary *summary)
{
    const struct trial_results all = summary->results->runs.set_aside;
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
            "--redo has set aside %zu run%s. The folder keeps them, and no estimate uses them",
            all.count - disturbed, plural(all.count - disturbed));
}

/* A round of a gate that was made again with baselines counts as the latter. */
static struct trial_results with_baselines_first(struct arena *arena, struct trial_results all)
{
    struct trial_results sorted = {NEW_ARRAY(arena, const struct trial_result *, all.count), 0};

    FOR_EACH_TRIAL (trial, all)
        if (!trial->lacks_baselines)
            sorted.at[sorted.count++] = trial;
    FOR_EACH_TRIAL (trial, all)
        if (trial->lacks_baselines)
            sorted.at[sorted.count++] = trial;
    return sorted;
}

struct trial_results coverage_of(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    struct trial_results counted = {0};
    struct trial_results distinct = {0};
    struct successes successes = {0};
    struct map firsts = {0}; /* for each condition, the position of its first run that counts */
    struct map taken = {0};
    size_t repeated = 0;

    const struct trial_results timed = with_baselines_first(&scratch, results->runs.timed);
    FOR_EACH_TRIAL (trial, timed) {
        const struct condition *condition = trial->condition;

        if (trial->kind != TRIAL_MIX && !trial->failure)
            map_add(&scratch, &successes.alone,
                    NUMBER_KEY(trial->round, condition->id, trial->kind));
        if (!trial_is_whole(results, trial))
            continue;
        if (!map_add(&scratch, &taken, NUMBER_KEY(condition->id, trial->source, trial->round))) {
            /* Without baselines, the default runs again beside each variant that is added. */
            repeated += !trial->lacks_baselines;
            continue;
        }
        APPEND(arena, counted.at, counted.count, trial);
        if (map_add(&scratch, &successes.mixes, NUMBER_KEY(trial->round, condition->common_id)))
            APPEND(&scratch, distinct.at, distinct.count, trial);

        size_t *first = map_number(&scratch, &firsts, NUMBER_KEY(condition->id));
        if (!*first)
            *first = counted.count;
        if (!same_places(trial, counted.at[*first - 1]))
            warnings_add(arena, &summary->warnings, WARN_CPUS_DIFFER,
                         "the rounds of a mix did not all run on the same CPUs, and are pooled. "
                         "Fix the CPUs with -c");
    }
    summary->planned_mixes = count_planned_mixes(results);
    /* A search plans no run ahead. */
    if (!results->study.search.parameter)
        note_missing(arena, summary, distinct);
    note_overlaps(arena, summary);
    note_set_aside(arena, summary);
    note_failures(arena, summary, &successes);
    if (repeated)
        warnings_add(arena, &summary->warnings, WARN_REPEATED,
                     "%zu run%s of a mix and round that another already gives %s left out",
                     repeated, plural(repeated), repeated == 1 ? "is" : "are");
    return counted;
}
