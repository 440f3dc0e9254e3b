#include "analysis/summary.h"

#include <math.h>

/* 0 for a workload that is not judged. */
static double member_precision(const struct member_summary *member)
{
    const struct estimate slowdown = member->slowdown->ratio;

    if (!member->slowdown->judged.finding)
        return 0;
    return isnan(slowdown.high) ? INFINITY : slowdown.high / slowdown.value - 1;
}

bool member_is_imprecise(const struct member_summary *member, double precision)
{
    return precision > 0 && member_precision(member) > precision;
}

double summary_precision(const struct summary *summary)
{
    double widest = 0;

    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix)
            widest = fmax(widest, member_precision(member));
    return widest;
}

const struct change *member_change(const struct member_summary *member, const char *name)
{
    for (size_t i = 0; i < member->change_count; i++)
        if (same(member->changes[i].measure.name, name))
            return &member->changes[i];
    return NULL;
}

/* Parts from different rounds would not add up. */
static double gain_of(const struct member_summary *member, const char *name)
{
    const struct change *change = member_change(member, name);

    return change && change->rounds == member->changes[WALL_MEASURE].rounds
               ? change->difference.value
               : NAN;
}

struct time_split member_time_split(const struct member_summary *member)
{
    return (struct time_split){gain_of(member, "wall"), gain_of(member, "cpu"),
                               gain_of(member, "cpu_wait"), gain_of(member, "blocked")};
}

bool member_is_judged_by(const struct member_summary *member, const struct change *change)
{
    return change == member->slowdown ||
           (change->measure.kind == MEASURE_METRIC && !isnan(change->ratio.value));
}
