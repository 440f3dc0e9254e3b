/* A study's stored runs, cut down to what its analysis needs. Equal strings are the same pointer.
 */
#pragma once

#include "analysis/condition.h"
#include "analysis/input_history.h"
#include "base/pairs.h"

/* One workload in one run. */
struct observation {
    const char *cpus;
    const struct condition *alone;   /* where its baseline is measured */
    const struct measures *measures; /* shared between runs, and so without values */
    struct observed {
        double value, running;
    } * values; /* one for each of those */
};

struct trial_result {
    enum trial_kind kind;
    uint32_t round;
    uint32_t source; /* which of the folders or files that were read. Each may be a repetition */
    const struct condition *condition;
    const char *attempt_id, *host;
    const void *block;     /* the same for the runs of one attempt at a round, on one host */
    time_t started, ended; /* both rounded down */
    const char *failure, *last_words;
    const char *cut_short; /* how it failed, if that befalls the slowest runs; or NULL */
    struct doubts doubts;
    struct observation
        *observations; /* for each member of the condition; in a baseline, then for each service */
    size_t count;
    struct function_gains gains;
};

/* Orders rounds, and tells those of different repetitions apart. */
static inline uint64_t trial_turn(const struct trial_result *trial)
{
    return (uint64_t)trial->source << 32 | trial->round;
}

struct trial_results {
    const struct trial_result **at;
    size_t count;
};

struct counted_warning {
    struct warning first; /* of its kind */
    size_t runs;          /* 0 if it is not about the timed runs */
    bool varies;          /* in its text */
};

struct command_line {
    const char *name, *line;
    const struct params *params; /* of the first run that had it */
};

/* Set `arena`. */
struct results {
    struct arena *arena;
    uint32_t source;    /* of the runs that are added now */
    uint64_t own_shard; /* if not 0, the others' runs were not read, and so are not missing */

    struct study_tag study; /* of the first run, for what holds for all */
    struct budget_result budget;
    time_t started;
    uint64_t attempts; /* one more than the greatest number seen */

    struct trial_results trials; /* the timed runs */
    struct trial_results profiles;
    struct machine **machines;
    size_t machine_count;
    struct command_line *commands; /* each that a workload has had */
    size_t command_count;
    struct input_histories inputs;
    struct counted_warning *warnings;
    size_t warning_count;
    struct warnings notes; /* from reading */

    struct names known; /* for sharing what recurs */
    struct pairs runs;  /* by block, and by condition and kind */
};

/* `record` belongs to a study. One that is there already is passed over. */
bool results_add(struct results *results, const struct record *record, const struct host *host,
                 struct error *err);

/* The successful solo or control run that a member of `trial` is to be compared with, or NULL. */
const struct trial_result *results_baseline(const struct results *results,
                                            const struct trial_result *trial, size_t member,
                                            enum trial_kind kind);

/* The latest profile of a mix that succeeded, or NULL. */
const struct trial_result *results_profile(const struct results *results,
                                           const struct condition *mix);

/* Whether it is a mix that succeeded, and has all its baselines. */
bool results_is_whole(const struct results *results, const struct trial_result *trial);
