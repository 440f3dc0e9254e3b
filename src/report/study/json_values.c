#include "report/study/json_values.h"

#include <math.h>

void put_estimate(struct emitter *json, const char *key, struct estimate estimate)
{
    if (isnan(estimate.value)) {
        emit_null(json, key);
        return;
    }
    emit_object(json, key);
    emit_real(json, "estimate", estimate.value);
    emit_real(json, "low", estimate.low);
    emit_real(json, "high", estimate.high);
    emit_end(json);
}

void put_doubts(struct emitter *json, struct doubts doubts)
{
    SCOPED_ARENA(scratch);

    emit_strings(json, "doubts", doubts_names(&scratch, doubts));
}
