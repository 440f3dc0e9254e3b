/* A study's stored runs, cut down to what its analysis needs. Equal strings are the same pointer.
 */
#pragma once

#include "analysis/condition.h"
#include "analysis/input_history.h"
#include "analysis/requirement.h"
#include "base/map.h"

/* What a run's first completion took, and all of them on average, by one clock; or NaN. */
struct start_times {
    double first_ns, mean_ns;
};

/* One workload in one run. */
struct observation {
    const char *cpus, *command;
    const struct condition *alone;   /* where its baseline is measured */
    const struct measures *measures; /* shared between runs, and so without values */
    struct observed {
        double value, running, resolution;
    } * values;           /* one for each of those */
    struct doubts doubts; /* those of the run that can touch its figures */
    double absent_ns;     /* the longest that a neighbour was away between its restarts */
    size_t completions;
    struct start_times wall, usage; /* usage is user and system time, and never a counter's */
    double waited_ns;               /* for a CPU, in all of those together, as far as is known */
    bool is_controlled;
};

struct trial_result {
    enum trial_kind kind;
    uint32_t round;
    uint32_t source; /* which of the folders or files that were read. Each may be a repetition */
    const struct condition *condition;
    const char *attempt_id, *host;
    const char *environment; /* NULL if it inherited the same as the study's first attempt */
    const void *block;       /* the same for the runs of one attempt at a round, on one host */
    uint64_t number;         /* within its attempt */
    time_t started;          /* rounded down */
    double seconds;
    double warm_up_cpu_ns; /* of a baseline, as in its tag */
    bool disturbed;
    struct trial_result *next; /* another control of the same condition and block */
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

    /* What the stored runs do not say. Each may be left out. */
    const char *command, *folder; /* that make the study */
    struct strings programs;      /* as in its plan */
    struct strings secrets;       /* that its plan gives away, and its runs may quote */
    struct requirements requirements;

    struct study_tag study; /* what holds for all runs; of what may change, the latest */
    struct budget_result budget;
    time_t started;
    uint64_t attempts; /* one more than the greatest number seen */

    struct trial_results trials; /* the timed runs */
    struct trial_results profiles;
    struct trial_results set_aside; /* by --redo, or as disturbed. They count for nothing */
    struct map redone;              /* for each workload, the revision from which its runs count */
    bool stale; /* runs were added that a later one has set aside. Read them again */
    struct machine **machines;
    size_t machine_count;
    struct command_line *commands; /* each that a workload has had */
    size_t command_count;
    struct input_histories inputs;
    struct counted_warning *warnings;
    size_t warning_count;
    struct warnings notes; /* from reading */

    struct map known;  /* for sharing what recurs */
    struct map listed; /* the commands */
    struct map runs;   /* by block, and by condition and kind */
};

/* Over the timed runs, and then those that are set aside. */
#define FOR_EACH_STORED(trial, results)                                                          \
    for (size_t trial##_index = 0;                                                               \
         trial##_index < (results)->trials.count + (results)->set_aside.count; trial##_index++)  \
        for (const struct trial_result *(trial) = results_stored(results, trial##_index); trial; \
             (trial) = NULL)

static inline const struct trial_result *results_stored(const struct results *results, size_t index)
{
    return index < results->trials.count ? results->trials.at[index]
                                         : results->set_aside.at[index - results->trials.count];
}

/* `record` belongs to a study. One that is there already is passed over. */
bool results_add(struct results *results, const struct record *record, const struct host *host,
                 struct error *err);

/* From now on, the runs that the history has set aside are added as such. */
void results_set_aside(struct results *results, const struct study_history *history);

/* The successful solo run that a member of `trial` is to be compared with, or NULL. */
const struct trial_result *results_solo(const struct results *results,
                                        const struct trial_result *trial, size_t member);

/* The first of its controls, failed ones too; or NULL. */
const struct trial_result *results_controls(const struct results *results,
                                            const struct trial_result *trial, size_t member);

double results_margin(const struct results *results);

/* The latest profile of a mix that succeeded, or NULL. */
const struct trial_result *results_profile(const struct results *results,
                                           const struct condition *mix);

/* For a table of runs. Conditions are aligned, which leaves their lowest bits for the kind. */
static inline uint64_t run_key(const struct condition *condition, enum trial_kind kind)
{
    return (uintptr_t)condition + kind;
}
