/* The conditions of a design, and their names. */
#pragma once

#include "record/record.h"

/* The workloads at one point of a sweep, as they are or in one variant. */
struct point {
    struct plan *pool;
    struct params params;
    const char *variant;            /* or NULL */
    struct params *baseline_params; /* for each workload, those that bear on its runs alone */
};

/* A condition of the design, a mix or a baseline, with the plan of one run of it. */
struct trial {
    uint32_t id; /* a mix keeps its id for good. That of a baseline is its position */
    bool is_baseline;
    struct plan plan;
    struct params params;
    struct setting setting;       /* but for the host */
    const char *variant;          /* or NULL */
    struct strings baseline_cpus; /* in a variant: each workload's CPUs without it */
    uint32_t plain_id;            /* of the same mix without a variant, which may be itself */
    const struct params *baseline_params; /* as in a study's tag */
    uint32_t *slots;
    uint32_t *baselines; /* of a mix: one for each measured workload */
    size_t baseline_count;
};

/* A mix by the names of its workloads, as a folder or a strategy gives it. */
struct named_mix {
    uint32_t id;
    struct params params;
    const char *variant;      /* or NULL */
    struct strings workloads; /* in the order of their slots */
};

/* Names workloads or a mix within a study: "xz + sort, size=8M, idle". */
const char *design_key(struct arena *arena, struct params params, const char *variant,
                       const char *names);

void trial_enrol(struct arena *arena, struct trial *trial, struct workload workload, uint32_t slot);

struct named_mix trial_named(struct arena *arena, const struct trial *trial);
const char *named_mix_key(struct arena *arena, struct named_mix mix);
const char *trial_key(struct arena *arena, const struct trial *trial);
