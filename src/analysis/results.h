/* The runs of one study, sorted into those that count and those that are set aside. */
#pragma once

#include "analysis/input_history.h"
#include "analysis/observation.h"
#include "analysis/requirement.h"
#include "base/warning_tally.h"

struct trial_results {
    const struct trial_result **at;
    size_t count;
};

struct command_line {
    const char *name, *line;
    const struct params *params; /* of the first run that had it */
};

/* All that follows from which runs count. It is made anew when --redo changes that. */
struct sorted_runs {
    struct trial_results timed, profiles;
    struct trial_results set_aside; /* by --redo, or as disturbed. They count for nothing */
    struct command_line *commands;  /* each that a workload has had */
    size_t command_count;
    struct input_histories inputs;
    struct warning_tally warnings;

    struct map by_place;   /* the timed runs, as trial_results, by block, condition and kind */
    struct map rounds_run; /* of each mix, as bits */
    struct map profile_by_condition;
    struct map known_commands;
};

struct results {
    struct catalogue catalogue;
    uint32_t source;    /* of the runs that are added now */
    uint64_t own_shard; /* if not 0, the others' runs were not read, and so are not missing */

    /* What the runs do not say. Each may be left out. */
    const char *folder;      /* that holds the design */
    bool has_secrets;        /* which that folder lacks, and needs to go on */
    struct strings programs; /* as in the design */
    struct requirements requirements;

    /*
     * Its `plan` is NULL until a run or an outline has come, and its `rounds` 0 until the latter.
     */
    struct study_outline study;
    struct planned_look {
        uint64_t rounds;   /* 0 until a run has brought an outline */
        uint64_t revision; /* of that outline */
        uint32_t source;
    } planned_look;
    struct map redone; /* for each workload's name, the revision from which its runs count */
    struct budget_result budget;
    time_t started;
    uint64_t attempts;     /* one more than the greatest number seen */
    struct warnings notes; /* from reading */

    struct trial_results stored; /* each run once, in the order in which it came */
    struct map known_runs;
    struct sorted_runs runs;
};

static inline struct results results_new(struct arena *arena)
{
    return (struct results){.catalogue.arena = arena};
}

#define FOR_EACH_TRIAL(trial, trials)                                               \
    for (size_t trial##_index = 0; trial##_index < (trials).count; trial##_index++) \
        for (const struct trial_result *(trial) = (trials).at[trial##_index]; trial; (trial) = NULL)

/* Fails if it is that of another study. The latest revision's holds. */
bool results_take_outline(struct results *results, const struct study_outline *outline,
                          struct error *err);

/* `record` belongs to a study. One that is there already is passed over. */
bool results_add(struct results *results, const struct record *record,
                 const struct setting *setting, struct error *err);

/* Sets aside the runs that the history says, both those that are there and those that follow. */
void results_set_aside(struct results *results, const struct study_history *history);

/* The successful solo run that a member of `trial` is to be compared with, or NULL. */
const struct trial_result *results_solo(const struct results *results,
                                        const struct trial_result *trial, size_t member);

/* The runs of a condition in the same block as `trial`, failed ones too. */
struct trial_results results_in_block(const struct results *results,
                                      const struct trial_result *trial,
                                      const struct condition *condition, enum trial_kind kind);

/* After how many rounds the study's planned look comes; 0 if that is still open. */
uint64_t results_planned_look(const struct results *results);

/* Whether the mix has made its rounds before that look. They may have failed. */
bool results_had_planned_look(const struct results *results, const struct condition *mix);

/* The latest profile of a mix that succeeded, or NULL. */
const struct trial_result *results_profile(const struct results *results,
                                           const struct condition *mix);

/* One more than the number of the latest round that has a run of a mix. */
uint64_t results_rounds_begun(const struct results *results);

/* The limits that a gate or a search was made for. */
struct requirements results_own_limits(struct arena *arena, const struct results *results);

/* Whether the study is a switchback. */
bool results_are_switched(const struct results *results);

double results_margin(const struct results *results);
