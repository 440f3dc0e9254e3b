#include "record/measure.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"

struct measure measure_of_known(const char *name, const char *unit, int64_t value)
{
    if (value == UNKNOWN)
        return (struct measure){name,
                                unit,
                                MEASURE_OTHER,
                                NAN,
                                1,
                                COUNT_NOT_COUNTED,
                                .reason = "it could not be measured"};
    return (struct measure){name, unit, MEASURE_OTHER, (double)value, 1, .status = COUNT_COUNTED};
}

struct measure measure_of_count(const struct count *count)
{
    const bool partial = count_has_value(count) && count->reason;

    return (struct measure){
        count->event,
        count->unit,
        MEASURE_COUNTER,
        count_has_value(count) && !partial ? (double)count->value : NAN,
        count->enabled_ns ? (double)count->running_ns / (double)count->enabled_ns : 1,
        partial ? COUNT_NOT_COUNTED : count->status,
        count->reason,
        .modes = count->modes,
        .factor = count->factor,
        .factor_unit = count->factor_unit,
    };
}

bool measure_is_rate(bool higher_is_better, const char *unit)
{
    return higher_is_better || (unit && (has_suffix(unit, "/s") || has_suffix(unit, "/sec")));
}

bool measure_adds_up(const struct measure *measure)
{
    return measure->kind != MEASURE_DERIVED &&
           !measure_is_rate(measure->higher_is_better, measure->unit) &&
           !same(measure->name, "cache_occupancy") && !same(measure->name, "oom_kills");
}

bool measure_is_of_resource(const struct measure *measure)
{
    return measure->kind == MEASURE_OTHER &&
           (same(measure->name, "throttled") || has_suffix(measure->name, "_pressure") ||
            has_suffix(measure->name, "_bytes"));
}

bool metric_changed_scale(double a, double a_resolution, double b, double b_resolution)
{
    return (a_resolution > 0) != (b_resolution > 0) && a * b > 0 && fabs(log10(a / b)) > 1.5;
}

size_t measures_primary(struct measures measures)
{
    for (size_t i = 0; i < measures.count; i++)
        if (measures.at[i].leads)
            return i;
    for (size_t i = 0; i < measures.count; i++)
        if (measures.at[i].kind == MEASURE_METRIC)
            return i;
    return 0;
}
