/* The tables of a study's reports. Each is about the mixes of one machine. */
#pragma once

#include "output/table.h"
#include "report/study/matrix.h"

struct table table_of_matrix(struct arena *arena, const struct matrix *matrix);

/* At most `most` rows or columns of the matrix that has this setting. */
struct table table_of_overalls(struct arena *arena, struct overalls overalls, const char *title,
                               const struct condition *setting, size_t most);

/* For a wide page. */
struct table table_of_slowdowns(struct arena *arena, struct mixes mixes);
struct table table_of_metrics(struct arena *arena, struct mixes mixes);
struct table table_of_measures(struct arena *arena, struct mixes mixes);

struct table table_of_predictions(struct arena *arena, const struct matrix *matrix);

/* STP and ANTT alone. */
struct table table_of_throughput(struct arena *arena, struct mixes mixes);

/* A row for each slowdown that has a finding. */
struct table table_for_paper(struct arena *arena, struct mixes mixes);

/* At most `most` functions of one workload. */
struct table table_of_gains(struct arena *arena, const struct member_summary *member, size_t most);

const char *rank_text(struct arena *arena, size_t rank, bool tied);

/* The protected slowdown, and then those of the workloads. */
struct table table_of_ranking(struct arena *arena, struct ranking ranking);

/* What each workload's wall time has gained, and where that went. */
struct table table_of_time_splits(struct arena *arena, struct mixes mixes);

struct table table_of_commands(struct arena *arena, const struct results *results);

/* What stands beside a figure with these doubts, or 0. */
char doubts_mark(struct doubts doubts);

struct cell marked_cell(enum cell_type type, struct estimate estimate, struct doubts doubts);
