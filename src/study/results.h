/* A study's stored runs, cut down to what its summary needs. */
#pragma once

#include "base/names.h"
#include "base/pairs.h"
#include "record/stored.h"

/* One workload in one run. Equal strings are the same pointer. A figure that it lacks is NaN. */
struct sample {
    const char *name, *cpus;
    uint32_t slot;
    bool background;
    double wall_ns, cpu_ns;
    const struct strings *events;
    double *counts; /* one for each of those */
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
    struct sample *samples;
    size_t count;
    struct blame *blames;
    size_t blame_count;
};

/* Hosts of like hardware. */
struct machine {
    const char *label;
    struct host host; /* the first that was seen */
    struct strings names;
};

struct tallied_warning {
    const char *text; /* the first of its kind */
    size_t runs;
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
    struct strings notes;    /* from reading */
    struct strings commands; /* a workload's name, then its command line, and so on */
    struct pairs profiles;   /* the latest run of that kind, by machine and mix */
    uint64_t attempts;       /* one more than the greatest number seen */
    struct names known;      /* for sharing what recurs */
    struct names runs;       /* the position in `trials`, plus 1, by what identifies a run */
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
