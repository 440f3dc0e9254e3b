/* How long a switchback's periods are to be, and when it has had enough of them. */
#pragma once

#include "run/state/run.h"

struct next_block {
    int64_t period_ns;
    bool is_long;
    bool has_enough; /* more blocks would give no workload a figure that it lacks */
};

/* After a block has been recorded. It tells the user if the periods get longer for a workload. */
struct next_block period_length_choose(const struct run *run);
