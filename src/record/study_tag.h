/* What a record says of its place in a study. docs/results.md describes each field. */
#pragma once

#include "base/emit.h"
#include "record/fields.h"

#define DEFAULT_VARIANT "default"

static inline const char *variant_or_default(const char *variant)
{
    return variant ? variant : DEFAULT_VARIANT;
}

enum {
    STUDY_METHOD = 3, /* the version of how studies are made, stored and summarized */
    STUDY_USUAL_ROUNDS = 10,
    STUDY_USUAL_MOST_ROUNDS = 100,
    STUDY_MOST_ROUNDS = 100000,
    STUDY_MOST_MIXES = 100000,
    STUDY_MOST_SHARDS = 100000
};

/* --redo has set aside the runs that this workload took part in before this revision. */
struct redone {
    const char *name;
    uint64_t revision;
};

/* How a study has grown since it began. */
struct study_history {
    uint64_t revision;      /* how often --extend or --redo has changed it */
    const char *first_plan; /* its id before that; NULL at revision 0 */
    struct redone *redone;
    size_t redone_count;
};

/* What --largest or --smallest searches. */
struct search_outline {
    const char *parameter; /* NULL if the study is no search */
    bool seeks_smallest;
    struct strings values; /* in the order given */
    struct strings limits;
    uint64_t most_rounds;
};

/* The part of a study's design that its analysis needs. */
struct study_outline {
    const char *plan; /* the id of the design */
    uint64_t seed, rounds, mixes, shards;
    uint64_t planned_look;    /* after this many rounds; 0 until a time limit has settled it */
    const char *victim;       /* the only workload that is judged, or NULL */
    const char *protect;      /* what --protect names, or NULL */
    double precision, margin; /* each is 0 unless it was asked for */
    bool looks;               /* the results decide the number of rounds */
    bool predict;             /* the pairs that do not run are predicted */
    struct strings gate;      /* the limits of a gate; none in any other study */
    bool leaves_out;          /* the gate lacks some mixes, which those limits do not need */
    struct search_outline search;
    struct study_history history;
};

enum trial_kind {
    TRIAL_SOLO,
    TRIAL_CONTROL_RUN,
    TRIAL_MIX,
    TRIAL_PROFILE
};

static inline bool trial_is_alone(enum trial_kind kind)
{
    return kind == TRIAL_SOLO || kind == TRIAL_CONTROL_RUN;
}

/* A file that a workload's arguments or standard input name. */
struct input {
    const char *path;        /* as it was typed */
    const char *fingerprint; /* of its contents; NULL if the run wrote it */
};

struct inputs {
    struct input *at;
    size_t count;
};

/* The CPU time of one function of one workload, for the same work. */
struct function_gain {
    uint32_t slot;
    const char *function, *object;
    double solo_ns, mixed_ns;
};

struct function_gains {
    struct function_gain *at; /* the greatest gain of each slot comes first */
    size_t count;
};

/* One start of perfgroup on a study. */
struct attempt {
    uint64_t number, shard;
    const char *id;                   /* no other attempt has it, anywhere */
    struct strings changed_variables; /* inherited ones that the first attempt had otherwise */
    /* It ran in other circumstances than the study's own attempts if this is not NULL. Attempts
     * with the same text make one repetition. */
    const char *circumstances;
};

struct study_tag {
    const char *plan;
    uint64_t revision;
    struct attempt attempt;
    /* The first run that an attempt stores has this, so that its file can be read by itself. So has
     * the one with which the planned look is settled. */
    const struct study_outline *outline;

    /* The round and the condition. */
    uint64_t round;
    enum trial_kind kind;
    int64_t mix;           /* its id; UNKNOWN for a baseline */
    const uint32_t *slots; /* one for each workload */
    struct params params;
    const char *variant;          /* or NULL */
    struct strings baseline_cpus; /* in a variant: where the baseline of each workload runs */
    /* For each workload, those of `params` that its baseline has. NULL if each has all. */
    const struct params *baseline_params;
    bool lacks_baselines; /* by design: it is only set against other mixes */
    bool confirms;        /* a search had chosen its value before this run, and now tests it */

    /* How the run went. */
    struct inputs inputs;
    double warm_up_cpu_ns;       /* of its first workload's first start in its warm-up; or 0 */
    bool disturbed;              /* by other load, and so done again */
    const char *failure;         /* or NULL */
    const char *last_words;      /* the end of the failing workload's standard error, or NULL */
    struct function_gains gains; /* in a profile */
};

const char *trial_kind_name(enum trial_kind kind);

/* These write and read the fields of an object that the caller has opened, or found. */
void outline_emit(struct emitter *json, const struct study_outline *outline);
struct study_outline outline_parse(struct parser *p, const json_t *object);

/* The same, with other keys for two of its numbers. If `mixes` is NULL, their number is left open.
 */
struct study_outline outline_parse_with_keys(struct parser *p, const json_t *object,
                                             const char *rounds, const char *mixes);
struct study_history history_parse(struct parser *p, const json_t *object);

/* Fails if a later release wrote the object, by a method that this one does not know. */
bool method_check(const json_t *object, struct error *err);

/* `workloads` is the number that the record has. */
void study_tag_emit(struct emitter *json, const struct study_tag *tag, size_t workloads);
struct study_tag study_tag_parse(struct parser *p, const json_t *object, size_t workloads);

void function_gains_emit(struct emitter *json, struct function_gains gains);
