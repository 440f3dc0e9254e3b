/* The measures that come from dividing one counter by another: IPC, miss rates and the like. */
#pragma once

#include "record/measure.h"

struct derivation {
    const char *name, *label;
    struct operand {
        uint32_t type, config; /* as in perf_event_attr */
    } above, below;
    double factor;
    bool is_share; /* people read it as a percentage */
    bool higher_is_better;
};

/* NULL if no derived measure has this name. */
const struct derivation *derivation_named(const char *name);

/* Those for which `counts` has both parts. `wall_ns` may be UNKNOWN. */
struct measures measures_derived(struct arena *arena, struct counts counts, int64_t wall_ns);
