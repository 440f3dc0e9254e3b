/* A run that other load disturbed is done again: twice at most, and for about one run in five. */
#pragma once

#include "record/record.h"

/* Ready for use when zeroed. */
struct repeats {
    uint64_t all;
    uint32_t of_present_run;
};

/* For a run that has not failed, after `done` others. */
bool repeat_is_due(const struct repeats *repeats, const struct record *record, uint64_t done);

/* After each run. */
void repeats_count(struct repeats *repeats, bool is_repeated);
