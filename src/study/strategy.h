/*
 * A strategy chooses, from the design and the estimates so far, what a study runs beyond its plan.
 * A study follows all that its options ask for.
 */
#pragma once

#include "analysis/summary.h"
#include "study/design.h"
#include "study/selection.h"

/* Each call but the first may be NULL. */
struct strategy {
    bool (*is_wanted)(const struct study_options *options);

    /* It is called after the first round, and again after each mix that it added has run once. */
    bool (*add_mixes)(struct arena *arena, struct design *design, const struct summary *summary,
                      struct error *err);
    /* About how many mixes the design will have in the end. */
    size_t (*expected_mixes)(const struct design *design);

    /* It is called at each look, for each measured workload of each mix. */
    bool (*needs_more_rounds)(const struct study_options *options, const struct summary *summary,
                              const struct mix_summary *mix, const struct member_summary *member);

    /*
     * One that has these two chooses the mixes of every round, and no other has a say. It chooses
     * none when it is done. `is_first` is true of the first round since perfgroup was started.
     */
    void (*choose)(struct arena *arena, const struct design *design, const struct summary *summary,
                   bool is_first, struct selection *selection);
    uint64_t (*expected_runs)(const struct design *design); /* if all goes smoothly */

    uint64_t first_rounds; /* before the first look, unless --rounds says */
    const char *shortfall; /* what is still amiss if --max-rounds ends the study */
};

extern const struct strategy decide_strategy, precision_strategy, predict_strategy, search_strategy;

/* These ask all strategies that the options want. */

bool strategies_add_mixes(struct arena *arena, struct design *design, const struct results *results,
                          struct error *err);
size_t strategies_expected_mixes(const struct design *design);

/* The one that chooses the mixes of every round, or NULL. */
const struct strategy *strategy_that_steers(const struct study_options *options);

/* Whether the results decide how many rounds there are. */
bool strategies_look(const struct study_options *options);

/* How many rounds a study plans if it is not told. */
uint64_t strategies_first_rounds(const struct study_options *options);

/* The shortfall of the first that needs more rounds of this workload, or NULL. */
const char *strategies_need_more(const struct study_options *options, const struct summary *summary,
                                 const struct mix_summary *mix,
                                 const struct member_summary *member);
