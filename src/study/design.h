/* A study as plain checked data: its workloads, its options, and its conditions. */
#pragma once

#include "analysis/subject.h"
#include "study/baselines.h"
#include "study/options.h"
#include "study/programs.h"

/* How the study was asked for, which is all that it takes to ask again. */
struct origin {
    struct strings arguments; /* those of `perfgroup study` that last, with secrets masked */
    const char *experiment;   /* the text of its experiment file, masked likewise; or NULL */
    bool has_secrets;
};

/* Set `options` before the first point is added. Mixes are only ever added. */
struct design {
    const char *id; /* from design_identify, or from the folder that holds the study */
    struct study_options options;
    struct origin origin;
    struct study_history history;
    struct point *points;
    size_t point_count;
    struct trial *mixes;
    size_t mix_count;
    struct baselines baselines;
    struct programs programs;
    struct params environment;        /* as the study's first attempt inherited it, hashed */
    struct strings changed_variables; /* those that this attempt has otherwise */
    struct warnings notes;            /* of all pools */
    struct subjects limited;          /* what each limit is on, from subjects_check */
    struct strings limit_texts;       /* likewise */
    struct search_outline search;     /* from design_settle_search */
    bool has_fresh_services; /* all of them, since a release began it that knew no others */
    bool needs_client;       /* a limit is on a service that several workloads may use */
    struct strings left_out; /* the keys of the mixes that a gate does not need */

    /* Positions in those lists, from 1. */
    struct map points_by_key, mixes_by_key, mixes_by_id;
    uint32_t next_id; /* no lower one is free */
};

#define FOR_EACH_POINT(point, design)                    \
    for (const struct point *(point) = (design)->points; \
         (point) < (design)->points + (design)->point_count; (point)++)

/* Checks the plan of one point. The variants of a point come after it. */
bool design_add_point(struct arena *arena, struct design *design, struct point point,
                      struct error *err);

/* After the last point: adds the mixes that the options choose at each. */
bool design_choose_mixes(struct arena *arena, struct design *design, struct error *err);

/*
 * A gate is only to decide limits on variants over the default. It runs no baselines, and no mix
 * that those limits do not need.
 */
bool design_is_gate(const struct design *design);

/* Whether it lacks any mix for that reason. */
bool design_leaves_out(const struct design *design);

/* Whether this is a service that outlasts a run. */
static inline bool design_keeps(const struct design *design, const struct workload *workload)
{
    return workload->role == ROLE_SERVICE && !workload_is_foreign(workload) && !workload->fresh &&
           !design->has_fresh_services && !design->options.switchback_ns;
}

/* Whether its baselines are runs of their own. A switchback has them within each mix. */
static inline bool design_runs_alone(const struct design *design)
{
    return !design_is_gate(design) && !design->options.switchback_ns;
}

struct named_mixes {
    struct named_mix *at;
    size_t count;
};

/*
 * Adds it with the next free id, unless the design has it already or lacks its point. Background
 * workloads and services join it, named or not.
 */
bool design_add_mix(struct arena *arena, struct design *design, struct named_mix mix,
                    struct error *err);

/* Adds those of a stored study that it lacks, and gives each the id that it had. */
bool design_adopt_mixes(struct arena *arena, struct design *design, struct named_mixes stored,
                        struct error *err);

/* NULL if there is none. */
const struct trial *design_mix(const struct design *design, uint64_t id);

/*
 * Gives it the id that its repetitions share. That stands for the workloads, their programs, the
 * mixes and how they are chosen, and the warm-up.
 */
void design_identify(struct arena *arena, struct design *design);
