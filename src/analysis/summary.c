#include "analysis/summary.h"

#include <math.h>

const char *effect_name(enum effect effect)
{
    static const char *const names[] = {"unresolved", "slower", "faster"};

    return names[effect];
}

double member_precision(const struct member_summary *member)
{
    const struct estimate slowdown = member->slowdown->ratio;

    return isnan(slowdown.high) ? INFINITY : slowdown.high / slowdown.value - 1;
}

double summary_precision(const struct summary *summary)
{
    double widest = 0;

    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix)
            widest = fmax(widest, member_precision(member));
    return widest;
}
