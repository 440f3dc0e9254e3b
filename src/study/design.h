/* A study as plain checked data: its mixes, and the baselines that each needs. */
#pragma once

#include "analysis/results.h"
#include "study/choices.h"
#include "study/fingerprint.h"
#include "study/programs.h"

struct slurm_options {
    bool wanted;
    struct strings words; /* for sbatch, but for --array */
    uint64_t tasks;       /* from --array=1-N, or 0 */
    uint64_t at_once;     /* from its %M, or 0 */
};

struct study_options {
    struct choice_rules choice;
    uint64_t rounds, most_rounds, warmup, seed;
    int64_t time_limit_ns;    /* 0: none */
    double precision, margin; /* 0: none was given */
    struct shard shard;
    struct slurm_options slurm;
    const char *folder, *protect;
    struct strings redo;
    struct requirements requirements;
    bool resume, extend, decide, profile, has_variants, seed_given;
    enum method method;
};

static inline bool options_grow(const struct study_options *options)
{
    return options->extend || options->redo.count;
}

/* Whether the results decide how many rounds there are. */
static inline bool options_adapt(const struct study_options *options)
{
    return options->decide || options->precision > 0;
}

/* What one run of the study is. */
struct trial {
    struct plan plan;
    struct params params;
    struct setting setting;       /* but for the host */
    const char *variant;          /* or NULL */
    struct strings baseline_cpus; /* of a variant: each workload's CPUs without it */
    uint32_t *slots;
    size_t *baselines; /* of a mix: positions in the design's */
    size_t baseline_count;
    bool wanted; /* with --predict: it runs, whatever else is chosen */
};

/* Set `options`, and `command` before it is stored. */
struct design {
    struct study_options options;
    const char *command; /* that makes the study, for whoever comes to go on with it */
    struct study_history history;
    struct point *points; /* each of the sweep, and each variant of that */
    size_t point_count;
    struct trial *mixes, *baselines;
    size_t mix_count, baseline_count;
    struct map point_keys, mix_keys, baseline_keys; /* their positions, from 1 */
    uint64_t hash;          /* of all that makes it this study, but for its programs */
    uint64_t resolved_hash; /* the same, with paths as the first method had them: not as typed */
    struct programs programs;
    struct params environment;        /* as the study's first attempt inherited it, hashed */
    struct strings changed_variables; /* those that this attempt has otherwise */
    struct warnings notes;            /* of all pools */
};

/* Checks the plan of one point, and adds its mixes. Those of a `variant` follow the point's own. */
bool design_add_point(struct arena *arena, struct design *design, struct plan *pool,
                      struct params params, const char *variant, struct error *err);

/* Identifies the study with its programs. */
const char *design_id(struct arena *arena, const struct design *design);

/* Names workloads or a mix within a study: "xz + sort, size=8M, idle". */
const char *design_key(struct arena *arena, struct params params, const char *variant,
                       const char *names);

/* The fingerprint of each workload at each point, by its key. */
struct params design_fingerprints(struct arena *arena, const struct design *design);

/* Adds the stored mixes that it lacks, and gives each stored mix the number that it had. */
bool design_keep_mixes(struct arena *arena, struct design *design, const struct results *stored,
                       struct error *err);

const char *trial_key(struct arena *arena, const struct trial *trial);
const char *condition_key(struct arena *arena, const struct condition *condition);
