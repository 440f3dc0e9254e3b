/* Stacks from a copy of the registers and of the top of the stack, by the programs' own tables. */
#pragma once

#include "profile/address_spaces.h"

/* Ready for use when zeroed. */
struct unwinder {
    struct unwind_session {
        const struct mapping *mappings; /* that it knows */
        size_t count;
        struct Dwfl *dwfl;
    } sessions[8];
    size_t oldest;
    const struct perf_record *sample;
    uint64_t address_mask;
};

/* Innermost first; those of callers point into the call. Returns how many there are. */
size_t unwind(struct unwinder *unwinder, const struct objects *objects, const struct space *space,
              const struct perf_record *sample, uint64_t *addresses, size_t most);
void unwinder_close(struct unwinder *unwinder);
