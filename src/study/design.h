/* A study as plain checked data: its mixes, and the baselines that each needs. */
#pragma once

#include "base/names.h"
#include "record/record.h"
#include "study/choices.h"

/*
 * A stored study goes on by the method that began it. Since the first, a workload's second copy has
 * CPUs of its own, workloads get standard input, and options that would void a study are refused;
 * presets are applied, and copies are pooled.
 */
enum method {
    METHOD_FIRST = 1,
    METHOD_LATEST = 2
};

struct slurm_options {
    bool wanted;
    struct strings words; /* for sbatch, but for --array */
    uint64_t tasks;       /* from --array=1-N, or 0 */
    uint64_t at_once;     /* from its %M, or 0 */
};

struct study_options {
    struct choice_rules choice;
    uint64_t rounds, most_rounds, warmup, seed;
    int64_t time_limit_ns; /* 0: none */
    double precision;      /* 0: none */
    struct shard shard;
    struct slurm_options slurm;
    const char *folder, *protect;
    bool resume, profile, has_variants;
    enum method method;
};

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
};

/* Set `options`. */
struct design {
    struct study_options options;
    struct plan **pools; /* one for each point of the sweep, and each variant of that */
    size_t pool_count;
    struct trial *mixes, *baselines;
    size_t mix_count, baseline_count;
    size_t first_default, default_count; /* the mixes of the latest point, without variants */
    struct names baseline_keys;
    uint64_t hash;           /* of all that makes it this study, but for its programs */
    uint64_t resolved_hash;  /* the same, with paths as the first method had them: not as typed */
    struct strings programs; /* "HASH PATH" for each program */
    struct names program_paths;
    struct warnings notes; /* of all pools */
};

/* Checks the plan of one point, and adds its mixes. Those of a `variant` follow the point's own. */
bool design_add_point(struct arena *arena, struct design *design, struct plan *pool,
                      struct params params, const char *variant, struct error *err);

/* Identifies the study with its programs. */
const char *design_id(struct arena *arena, const struct design *design);
