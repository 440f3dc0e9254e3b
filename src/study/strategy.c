#include "study/strategy.h"

#include <sys/param.h>

#include "analysis/summarize.h"

static const struct strategy *const strategies[] = {&predict_strategy, &precision_strategy,
                                                    &decide_strategy, &search_strategy};

bool strategies_add_mixes(struct arena *arena, struct design *design, const struct results *results,
                          struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(strategies); i++) {
        if (!strategies[i]->add_mixes || !strategies[i]->is_wanted(&design->options))
            continue;

        SCOPED_ARENA(scratch);
        const struct summary summary = summary_of(&scratch, results);
        if (!strategies[i]->add_mixes(arena, design, &summary, err))
            return false;
    }
    return true;
}

size_t strategies_expected_mixes(const struct design *design)
{
    size_t count = design->mix_count;

    for (size_t i = 0; i < COUNT_OF(strategies); i++)
        if (strategies[i]->expected_mixes && strategies[i]->is_wanted(&design->options))
            count = MAX(count, strategies[i]->expected_mixes(design));
    return count;
}

const struct strategy *strategy_that_steers(const struct study_options *options)
{
    for (size_t i = 0; i < COUNT_OF(strategies); i++)
        if (strategies[i]->choose && strategies[i]->is_wanted(options))
            return strategies[i];
    return NULL;
}

bool strategies_look(const struct study_options *options)
{
    for (size_t i = 0; i < COUNT_OF(strategies); i++)
        if ((strategies[i]->needs_more_rounds || strategies[i]->choose) &&
            strategies[i]->is_wanted(options))
            return true;
    return false;
}

uint64_t strategies_first_rounds(const struct study_options *options)
{
    uint64_t rounds = 0;

    for (size_t i = 0; i < COUNT_OF(strategies); i++)
        if (strategies[i]->is_wanted(options))
            rounds = MAX(rounds, strategies[i]->first_rounds);
    return rounds ? rounds : STUDY_USUAL_ROUNDS;
}

const char *strategies_need_more(const struct study_options *options, const struct summary *summary,
                                 const struct mix_summary *mix, const struct member_summary *member)
{
    for (size_t i = 0; i < COUNT_OF(strategies); i++) {
        const struct strategy *strategy = strategies[i];

        if (strategy->needs_more_rounds && strategy->is_wanted(options) &&
            strategy->needs_more_rounds(options, summary, mix, member))
            return strategy->shortfall;
    }
    return NULL;
}
