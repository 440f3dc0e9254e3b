/* Whether a run is of use to a study. */
#pragma once

#include "record/record.h"

/* Why it is not, or NULL. Sets `last_words` if a workload is the cause. */
const char *run_failure(struct arena *arena, const struct record *record, const char **last_words);

/* For a run that has no record: those of the first workload that has any, or NULL. */
const char *run_any_last_words(struct arena *arena, const struct plan *plan);

/* The tag's failure with its last words, in which the secrets are masked. */
const char *run_failure_on_one_line(struct arena *arena, const struct study_tag *tag,
                                    struct strings secrets);

/* Fails if a workload did, and there is no room for its logs or for temporary files. */
bool run_check_room(const struct record *record, struct error *err);

/* Whether one of them has died, or may have been harmed or be hung. */
bool run_loses_services(const struct record *record);
