#include "base/stats.h"

#include <math.h>

/* Welford's way, which does not lose a small spread around a large mean. */
void moments_add(struct moments *moments, double value)
{
    const double distance = value - moments->mean;

    moments->count++;
    moments->mean += distance / (double)moments->count;
    moments->squares += distance * (value - moments->mean);
    if (moments->count == 1 || value < moments->least)
        moments->least = value;
    if (moments->count == 1 || value > moments->most)
        moments->most = value;
}

double moments_deviation(const struct moments *moments)
{
    return sqrt(moments->squares / (double)(moments->count - 1));
}
