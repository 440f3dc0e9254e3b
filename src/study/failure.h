/* Whether a run is of use to a study. */
#pragma once

#include "record/record.h"

/* Why it is not, or NULL. Sets `last_words` if a workload is the cause. */
const char *run_failure(struct arena *arena, const struct record *record, const char **last_words);

/* Fails if a workload did, and there is no room for its logs or for temporary files. */
bool run_check_room(const struct record *record, struct error *err);

/* Whether one of them has died, or may have been harmed or be hung. */
bool run_loses_services(const struct record *record);
