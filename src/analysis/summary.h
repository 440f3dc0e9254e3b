/* Who slows whom, and how surely, as plain data. */
#pragma once

#include "analysis/change.h"
#include "analysis/prediction.h"

/* What a background workload used while the others ran, in the mean. Each may be NaN. */
struct background_load {
    double cpus;
    double read_rate, write_rate; /* in bytes a second */
};

struct member_summary {
    const struct condition *alone; /* in the first round: its name and CPUs */
    const char *name;
    uint32_t slot;
    enum role role; /* only a measured one has a slowdown, and one in the background no changes */
    const char *client;     /* of a service: the workload for one of whose completions they are */
    struct change *changes; /* from alone to the mix, for each of its measures */
    size_t change_count;
    const struct change *slowdown; /* the one that stands for all */
    /*
     * One in the background never runs alone. In a `versus`, these lead from the default to the
     * variant: its first metric and its CPU use, and whichever of them stands for its cost.
     */
    struct change *first_metric, *cpu_use, *cost;
    struct background_load load;
    struct doubts doubts;
    struct function_gains gains;
};

struct mix_summary {
    const struct condition *condition;
    struct trial_results runs;   /* one for each round */
    struct trial_results trials; /* those that have baselines, if any has */
    struct member_summary *members;
    size_t count;
    struct mix_metrics metrics;
    struct mix_summary *planned;     /* the same from the rounds before the planned look, or NULL */
    const struct mix_summary *plain; /* of a variant: the same mix without it, or NULL */
    struct mix_summary *versus;      /* with changes that lead from that to the variant, or NULL */
    struct doubts doubts;            /* those of all its workloads */
    struct doubts
        failures; /* `missing` if runs of it failed or are lacking; `redone` if that is made good */
};

/* The geometric mean of a row or a column of a matrix. */
struct overall {
    const char *name;
    const struct condition *setting; /* one of its mixes, for the machine, parameters and variant */
    const struct change **cells;
    size_t count;
    struct estimate slowdown;
    struct judgement judged;
    struct doubts doubts;
};

/* By matrix, and within each the greatest first. */
struct overalls {
    struct overall *at;
    size_t count;
};

/* A workload's second run alone, against its first. */
struct noise_floor {
    const char *name;
    const struct machine *machine;
    size_t pairs;
    struct estimate ratio;
    struct judgement judged;
    struct doubts doubts;
};

struct failure_summary {
    const struct condition *condition;
    const char *what, *why, *last_words;
    size_t runs;
};

/* One variant of a mix, judged by the slowdown that is to be protected. */
struct ranked_variant {
    const struct mix_summary *mix;
    const struct member_summary *member;
    const struct change *change;
    struct doubts doubts;
    size_t rank; /* from 1, and the same for those that the data cannot tell apart. 0 if in doubt */
    bool tied;
};

struct ranking {
    struct ranked_variant *at; /* the best first */
    size_t count;
};

/* One requirement, in one mix. */
struct check {
    const struct requirement *requirement;
    const struct mix_summary *mix;
    const struct member_summary *member;
    const struct change *change;
    bool is_versus; /* its mix is the `versus` of a variant */
    bool of_value;  /* the measure's own in the mix, and not its slowdown */
    struct estimate bounds;
    enum answer answer;
    const char *obstacle; /* why no number of rounds would let it pass, or NULL */
};

struct assessment {
    const struct requirement *requirement;
    struct check *checks;
    size_t count;
    const char *obstacle; /* why no number of rounds would let it pass, or NULL */
    enum answer answer;
};

struct summary {
    const struct results *results;
    struct mix_summary *mixes; /* by machine, then by number */
    size_t count;
    size_t comparisons;
    size_t findings[FINDINGS]; /* how many of those have each */
    uint64_t rounds_needed;    /* by the undecided one that needs most; 0 if that is unknown */
    struct overalls victims, aggressors;
    struct ranking *rankings; /* with --protect: one for each mix that has the workload */
    size_t ranking_count;
    struct matrix matrix; /* with --predict: all pairs, measured or predicted */
    struct prediction prediction;
    struct assessment *assessments; /* one for each requirement */
    const struct search *search;    /* or NULL */
    enum answer answer;             /* the gravest of theirs; or that of the search */
    struct noise_floor *floors;
    size_t floor_count;
    struct failure_summary *failures;
    size_t failure_count;
    const struct trial_result *redone; /* the first run that failed and was done again, or NULL */
    uint64_t planned_mixes;
    uint64_t missing; /* runs of mixes that were planned, and are not there whole */
    struct warnings warnings;
};

/* Over the workloads that are measured. */
#define FOR_EACH_MEASURED(member, mix)                         \
    for (struct member_summary * (member) = (mix)->members;    \
         (member) < (mix)->members + (mix)->count; (member)++) \
        if ((member)->role == ROLE_MEASURED)

/* Those, and the services. */
#define FOR_EACH_COMPARED(member, mix)                         \
    for (struct member_summary * (member) = (mix)->members;    \
         (member) < (mix)->members + (mix)->count; (member)++) \
        if ((member)->change_count)

#define FOR_EACH_CHANGE(each, member)                \
    for (struct change * (each) = (member)->changes; \
         (each) < (member)->changes + (member)->change_count; (each)++)

#define FOR_EACH_MIX(mix, summary)                      \
    for (struct mix_summary * (mix) = (summary)->mixes; \
         (mix) < (summary)->mixes + (summary)->count; (mix)++)

/* Over the slowdowns of a mix that have a finding: those of its workloads and of their metrics. */
#define FOR_EACH_JUDGED(change, member, mix) \
    FOR_EACH_MEASURED (member, mix)          \
        FOR_EACH_CHANGE (change, member)     \
            if ((change)->judged.finding)

static inline bool mix_lacks_baselines(const struct mix_summary *mix)
{
    return mix->trials.at[0]->lacks_baselines;
}

/* What the variant costs the background workload at this position; or NULL. */
static inline const struct change *mix_cost(const struct mix_summary *mix, size_t position)
{
    return mix->versus ? mix->versus->members[position].cost : NULL;
}

/* The summary that has its ratios. In a gate, the default stands in for the runs alone. */
static inline const struct mix_summary *mix_compared(const struct mix_summary *mix)
{
    return mix_lacks_baselines(mix) && mix->versus ? mix->versus : mix;
}

/* Whether the change is one of the comparisons that get a finding. Pooled copies are one. */
bool summary_judges(const struct summary *summary, const struct member_summary *member,
                    const struct change *change);

/* The same change of the same member in another summary of the mix. Each may be NULL. */
const struct change *change_in(const struct mix_summary *other, const struct mix_summary *mix,
                               const struct member_summary *member, const struct change *change);

/* Whether its slowdown's interval reaches further from the estimate than this share of it. */
bool member_is_imprecise(const struct member_summary *member, double precision);

/* The furthest that any reaches. */
double summary_precision(const struct summary *summary);

/* Whether one of its changes is a slowdown: its own, or that of a metric which has a ratio. */
bool member_is_judged_by(const struct member_summary *member, const struct change *change);

/*
 * The change of the measure with this name, or NULL. A metric comes before a counter of its name.
 */
const struct change *member_change(const struct member_summary *member, const char *name);

/* That of the measure with this name and kind, or NULL. */
const struct change *member_change_like(const struct member_summary *member,
                                        const struct measure *measure);

/* What the wall time has gained in the mix. A part that is not known is NaN. */
struct time_split {
    double wall_ns, cpu_ns, cpu_wait_ns, blocked_ns;
};

struct time_split member_time_split(const struct member_summary *member);

/* What its profile's functions, its waiting and its blocked time leave of what it has gained. */
struct remainder {
    const struct change *whole; /* its wall time; or its CPU time, if that is no part of this */
    double unexplained_ns;      /* NaN without a profile */
};

struct remainder member_remainder(const struct member_summary *member);

/* With the intervals that people see. */
struct mix_metrics mix_metrics_shown(const struct mix_summary *mix);

/* The first member of the mix that has the same name, which may be `member` itself. */
struct member_summary *mix_first_copy(const struct mix_summary *mix,
                                      const struct member_summary *member);

/* Its two measured workloads. False if it has more or fewer. */
bool mix_pair(const struct mix_summary *mix, const struct member_summary **pair);

/* Puts one change of a member of a pair into its cell. The matrix has both names. */
void matrix_put(struct matrix *matrix, const struct mix_summary *mix,
                const struct member_summary *member, const struct change *change);

/* Of those mixes that are pairs. `matrix` may have names already. False if there are too many. */
bool matrix_fill(struct arena *arena, struct matrix *matrix, const struct mix_summary *mixes,
                 size_t count);

/*
 * The same, with a row for each workload that has run alone, and the doubts of pairs that failed.
 */
bool matrix_of_study(struct arena *arena, struct matrix *matrix, const struct results *results,
                     const struct mix_summary *mixes, size_t count);
