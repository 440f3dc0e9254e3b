#include "record/measure.h"

#include <math.h>

#include "base/clock.h"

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
        count->modes,
        count->factor,
        count->factor_unit,
    };
}
