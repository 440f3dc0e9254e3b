/* The one part of a study's report that is asked for. */
#pragma once

/* Each is NULL unless its option was given. */
struct excerpt {
    const char *figure, *table, *label;
};

#define FIGURE_HELP                                                                        \
    "Draw this figure as svg or pdf: matrix, intervals, sweep, values, copies, variants, " \
    "search, phases or rounds. "                                                           \
    "NAME:MEASURE draws another measure"
#define TABLE_HELP                                                                       \
    "Print only this table: slowdowns, matrix, victims, aggressors, variants, ranking, " \
    "search, throughput or functions"
#define LABEL_HELP "With --table, give it this label in LaTeX (default: tab:perfgroup-NAME)"
