/* A study's stored runs, cut down to what its summary needs. */
#pragma once

#include "base/names.h"
#include "base/pairs.h"
#include "record/stored.h"
#include "study/inputs.h"

/* One workload in one run. Equal strings are the same pointer. A figure that it lacks is NaN. */
struct sample {
    const char *name, *cpus;
    uint32_t slot;
    bool background;
    double wall_ns, cpu_ns;
    const struct counts *counters; /* what was counted, and how; shared, and so without values */
    struct sample_count {
        double value;
        double running;   /* the share of the time for which it was counted */
    } * counts;           /* one for each of those */
    struct doubts doubts; /* about the whole run */
};

struct trial_result {
    enum trial_kind kind;
    uint32_t round;
    int32_t mix;
    uint32_t machine; /* in results.machines */
    const char *attempt_id, *host;
    time_t started, ended; /* both rounded down */
    const struct params *params;
    const char *failure, *last_words;
    bool cut_short; /* it failed for being too slow */
    struct sample *samples;
    size_t count;
    struct blame *blames;
    size_t blame_count;
};

/* Hosts of like hardware. */
struct machine {
    const char *label;
    struct host_list hosts;
};

struct tallied_warning {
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
    uint64_t own_shard;     /* if not 0, the others' runs were not read, and so are not missing */
    struct study_tag study; /* of the first run, for what holds for all */
    struct budget_result budget;
    time_t started;
    struct trial_result **trials;
    size_t count;
    struct machine *machines;
    size_t machine_count;
    struct tallied_warning *warnings;
    size_t warning_count;
    struct warnings notes;         /* from reading */
    struct command_line *commands; /* each that a workload has had */
    size_t command_count;
    struct input_histories inputs;
    struct trial_result **failed_profiles;
    size_t failed_profile_count;
    struct pairs profiles;  /* the latest run of that kind, by machine and mix */
    uint64_t attempts;      /* one more than the greatest number seen */
    struct names known;     /* for sharing what recurs */
    struct pairs described; /* the workloads and points whose commands are known */
    struct names runs;      /* the position in `trials`, plus 1, by what identifies a run */
};

/* Task-clock, or what stands in for it; NaN if nothing does. */
double results_cpu_ns(const struct workload_record *w);

/* `record` belongs to a study. One that is there already is passed over. */
bool results_add(struct results *results, const struct stored_record *stored, struct error *err);

/* A reader that adds each record of a study, and passes over others. */
struct stored_reader results_reader(struct results *results);

/* The successful solo or control run that a sample of `trial` is to be compared with, or NULL. */
const struct sample *results_baseline(const struct results *results,
                                      const struct trial_result *trial, const struct sample *sample,
                                      enum trial_kind kind);

/* Whether it is a mix that succeeded, and has all its baselines. */
bool results_is_whole(const struct results *results, const struct trial_result *trial);
