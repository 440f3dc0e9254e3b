#include "study/repeats.h"

enum {
    MOST_REPEATS = 2,
    FREE_REPEATS = 5,
    RUNS_FOR_A_REPEAT = 5
};

/* The evidence is what else ran, never how long the run took. A switchback leaves out blocks. */
bool repeat_is_due(const struct repeats *repeats, const struct record *record, uint64_t done)
{
    bool disturbed = false;

    for (size_t i = 0; i < record->warnings.count; i++)
        disturbed |= record->warnings.at[i].code == WARN_OTHER_LOAD;
    return disturbed && !record->switchback && repeats->of_present_run < MOST_REPEATS &&
           repeats->all < FREE_REPEATS + done / RUNS_FOR_A_REPEAT;
}

void repeats_count(struct repeats *repeats, bool is_repeated)
{
    repeats->all += is_repeated;
    repeats->of_present_run = is_repeated ? repeats->of_present_run + 1 : 0;
}
