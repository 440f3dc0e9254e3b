#include "metrics/extraction.h"

#include <math.h>

static struct printed_value combined(struct printed_value a, struct printed_value b, double count,
                                     enum combination how)
{
    struct printed_value both = a;

    if (how == COMBINE_MAX)
        return b.number > a.number ? b : a;
    if (how == COMBINE_SUM) {
        both.number += b.number;
        both.resolution += b.resolution;
        return both;
    }

    const double share = 1 / count;
    const double relative = (1 - share) * a.resolution / a.number + share * b.resolution / b.number;
    both.number = pow(a.number, 1 - share) * pow(b.number, share);
    both.resolution = both.number > 0 ? both.number * relative : fmax(a.resolution, b.resolution);
    return both;
}

void extraction_combine(struct extraction *whole, struct extraction one, enum combination how)
{
    if (one.result == METRIC_ABSENT || (how != COMBINE_LAST && whole->result > METRIC_FOUND))
        return;
    one.count = 1;
    if (how == COMBINE_LAST || whole->result == METRIC_ABSENT || one.result != METRIC_FOUND)
        *whole = one;
    else if (!values_have_same_unit(&one.value, &whole->value))
        *whole = (struct extraction){METRIC_UNREADABLE, .reason = MIXED_UNITS};
    else if (how == COMBINE_GEOMEAN && fmin(one.value.number, whole->value.number) < 0)
        *whole = (struct extraction){METRIC_UNREADABLE,
                                     .reason = "values below 0 have no geometric mean"};
    else
        whole->value = combined(whole->value, one.value, (double)++whole->count, how);
    if (!isfinite(whole->value.number))
        *whole = (struct extraction){METRIC_UNREADABLE, .reason = "its values are too large"};
}

struct extraction extraction_scaled(struct extraction one, double factor)
{
    one.value.number *= factor;
    one.value.resolution *= factor;
    return one;
}
