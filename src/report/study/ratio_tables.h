/* The tables of a study's text, which are outlines with one ratio and its interval on a line. */
#pragma once

#include "report/study/tables.h"

/* For a narrow page: each mix, its workloads under it, and with `in_full` their measures. */
struct table table_by_mix(struct arena *arena, struct mixes mixes, bool in_full);

/* The same for each variant over the default. */
struct table table_of_variants(struct arena *arena, struct mixes mixes, bool in_full);

struct table table_of_floors(struct arena *arena, const struct summary *summary,
                             const struct machine *machine);
