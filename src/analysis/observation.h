/* A stored run, cut down to what a study's analysis needs. */
#pragma once

#include "analysis/condition.h"
#include "base/map.h"
#include "record/record.h"

/* What a run's first completion took, and all of them on average, by one clock; or NaN. */
struct start_times {
    double first_ns, mean_ns;
};

/* The standard errors that the blocks of a switchback show of one measure. Both are relative. */
struct measure_noise {
    double of_value;
    double of_ratio; /* to the same measure alone, in the same blocks */
};

struct block_noise {
    struct measure_noise *at; /* one for each measure */
    size_t degrees_of_freedom;
};

/* The parts of a measure that differ from run to run. */
struct observed {
    double value, running, resolution, weight;
    struct measure_noise noise;
};

/* The same in two parts, since most runs need only the first. */
struct observed_value {
    double value, weight;
};

struct observed_error {
    double running, resolution;
};

/* One workload in one run. */
struct observation {
    const char *cpus, *command;
    const struct condition *alone;   /* where its baseline is measured */
    const struct measures *measures; /* shared between runs, and so without values */
    struct observed_value *values;   /* one for each of those */
    struct observed_error *errors;   /* likewise; NULL if all are exact */
    const struct block_noise *noise; /* NULL unless it is from a switchback */
    struct doubts doubts;            /* those of the run that can touch its measures */
    double absent_ns; /* the longest that a neighbour was away between its restarts */
    size_t completions;
    struct start_times wall, usage; /* usage is user and system time, and never a counter's */
    double waited_ns;               /* for a CPU, in all completions, as far as is known */
    const struct params *controls;  /* as the kernel set them; NULL if it had none */
    uint32_t slot;
};

struct observed observation_at(const struct observation *observation, size_t measure);

/* Its value of the same measure in the same modes, which is most likely at `hint`; or NaN. */
struct observed observation_like(const struct observation *observation,
                                 const struct measure *wanted, size_t hint);

/* A copy whose values and errors may be changed. */
struct observation *observation_copy(struct arena *arena, const struct observation *observation);

/* Multiplies one value of such a copy. */
void observation_scale(struct observation *observation, size_t measure, double factor);

struct trial_result {
    enum trial_kind kind;
    const struct condition *condition;
    uint32_t round;
    uint32_t source; /* which of the folders or files that were read. Each may be a repetition */
    size_t block;    /* runs are paired within a block: one round of one attempt, on one host */
    uint64_t revision;
    const char *attempt_id, *host;
    size_t circumstances; /* numbers those of its attempt; 0 for the study's own */
    uint64_t number;      /* within its attempt */
    time_t started;       /* rounded down */
    double seconds;
    double warm_up_cpu_ns; /* of a baseline, as in its tag */
    bool disturbed, lacks_baselines, confirms;
    const char *failure, *last_words;
    const char *cut_short; /* how it failed, if that befalls the slowest runs; or NULL */
    struct warnings warnings;
    struct doubts doubts;
    struct inputs inputs;
    struct function_gains gains;

    /* One for each member of the condition. In a baseline, those of the services follow. */
    struct observation *observations;
    size_t count;
    const struct switchback_result *switchback; /* or NULL */
};

/* Orders rounds, and tells those of different repetitions apart. */
static inline int trial_order(const struct trial_result *a, const struct trial_result *b)
{
    return a->source != b->source ? ORDER(a->source, b->source) : ORDER(a->round, b->round);
}

/* What recurs from run to run is kept here once. Set `arena`. */
struct catalogue {
    struct arena *arena;
    struct machine **machines;
    size_t machine_count;
    struct map texts, measures, params, machine_labels;
    struct map conditions, common_ids, blocks, circumstances;
};

/* `record` belongs to a study. The result does not refer to it. */
struct trial_result *trial_observe(struct catalogue *catalogue, const struct record *record,
                                   const struct setting *setting);

/* Puts the measures of `w` in the place of those that the observation has. */
void observation_take_measures(struct catalogue *catalogue, struct observation *observation,
                               const struct workload_record *w);

/* A copy that lasts as long as the catalogue. NULL stays NULL. */
const char *catalogue_text(struct catalogue *catalogue, const char *text);
