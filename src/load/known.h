/* Work whose counts are known beforehand. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct known_work {
    uint64_t turns; /* of a loop of two instructions, one of them a branch */
    uint64_t pages; /* each takes one fault */
};

/* Whether there is such a loop for this architecture. */
bool known_loop_exists(void);
bool known_work_do(struct known_work work, struct error *err);
