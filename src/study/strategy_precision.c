/* --precision: more rounds for the mixes whose intervals are too wide. */
#include "study/strategy.h"

static bool is_wanted(const struct study_options *options)
{
    return options->precision > 0;
}

static bool needs_more_rounds(const struct study_options *options,
                              IGNORED const struct summary *summary,
                              IGNORED const struct mix_summary *mix,
                              const struct member_summary *member)
{
    return member_is_imprecise(member, options->precision);
}

const struct strategy precision_strategy = {
    .is_wanted = is_wanted,
    .needs_more_rounds = needs_more_rounds,
    .first_rounds = 5,
    .shortfall = "the widest interval is still too wide",
};
