/* What the user has asked of a study, beyond its workloads and how each is run. */
#pragma once

#include "analysis/requirement.h"
#include "study/choices.h"

struct slurm_options {
    bool wanted;
    struct strings words; /* for sbatch, but for --array */
    uint64_t tasks;       /* from --array=1-N, or 0 */
    uint64_t at_once;     /* from its %M, or 0 */
};

struct shard {
    uint64_t index, count; /* from 1 */
};

struct study_options {
    struct choice_rules choice;
    uint64_t rounds, most_rounds, warmup, seed;
    uint64_t planned_look;    /* as in an outline */
    int64_t time_limit_ns;    /* 0 if there is none */
    int64_t switchback_ns;    /* the least length of a period; 0 for whole runs */
    double precision, margin; /* each is 0 unless it was given */
    struct shard shard;
    struct slurm_options slurm;
    const char *folder; /* for the results */
    const char *like;   /* the folder of the study that this one repeats, or NULL */
    const char *protect;
    const char *largest, *smallest; /* at most one names the parameter to search */
    struct strings redo;
    struct requirements requirements;
    bool resume, extend, decide, profile;
    bool has_variants, seed_given, shard_given;
};

static inline bool options_grow(const struct study_options *options)
{
    return options->extend || options->redo.count;
}

/* The parameter that is searched, or NULL. */
static inline const char *options_search(const struct study_options *options)
{
    return options->largest ? options->largest : options->smallest;
}
