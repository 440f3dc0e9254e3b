/* Who slows whom, and how surely. It is derived from the stored runs alone. */
#pragma once

#include "study/inference.h"
#include "study/results.h"

enum effect {
    EFFECT_UNRESOLVED,
    EFFECT_SLOWER,
    EFFECT_FASTER
};

struct change {
    struct count
        counter; /* without a value. Its status is the worst of the counts that were used */
    double least_running; /* the share of the time for which it was counted, in the worst run */
    size_t rounds;        /* that have it */
    struct doubts doubts;
    double solo, mixed;         /* means */
    struct estimate ratio;      /* unless a count was 0 */
    struct estimate difference; /* mixed - solo */
};

struct member_summary {
    const char *name, *cpus;
    uint32_t slot;
    bool background; /* then there is nothing more */
    struct doubts doubts;
    struct estimate slowdown, cpu_slowdown;
    enum effect verdict;
    const double *logs; /* of the slowdown, in each round */
    double solo_wall_ns, wall_ns;
    struct change *changes;
    size_t change_count;
    struct blame *blames; /* the greatest gain first */
    size_t blame_count;
};

struct mix_summary {
    size_t number;
    const struct machine *machine;
    const struct params *params;
    struct member_summary *members;
    size_t count;
    size_t rounds;
    struct mix_metrics metrics;
    struct doubts doubts; /* those of all its workloads */
};

/* A workload's second run alone, against its first. */
struct noise_floor {
    const char *name;
    const struct machine *machine;
    size_t pairs;
    struct estimate ratio;
    enum effect verdict;
    struct doubts doubts;
};

struct failure_summary {
    const char *what, *why, *last_words;
    size_t runs;
};

struct summary {
    const struct results *results;
    struct mix_summary *mixes; /* by machine, then by number */
    size_t count;
    size_t comparisons;
    struct noise_floor *floors;
    size_t floor_count;
    struct failure_summary *failures;
    size_t failure_count;
    uint64_t missing; /* runs of mixes that were planned, and are not there whole */
    struct warnings warnings;
};

struct summary summary_of(struct arena *arena, const struct results *results);

/* The furthest that any slowdown's interval reaches from its estimate, as a share of that. */
double summary_precision(const struct summary *summary);

double member_precision(const struct member_summary *member);

/* "xz alone", "xz + sort, size=8M". */
const char *trial_title(struct arena *arena, const struct trial_result *trial);

/* "xz + sort size=8M". */
const char *mix_title(struct arena *arena, const struct mix_summary *mix);

const char *effect_name(enum effect effect);
