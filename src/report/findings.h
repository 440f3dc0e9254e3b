/* A study's summary, in each format. */
#pragma once

#include "report/format.h"
#include "report/page.h"
#include "study/design.h"
#include "study/summary.h"

void findings_print(struct page page, const struct summary *summary, enum format format);

/*
 * Puts failures and warnings on standard error, if the summary cannot hold them or goes to a file.
 */
void findings_echo_troubles(const struct summary *summary, enum format format, const char *path);

/* For a dry run: the mixes, and how many runs there will be. */
void findings_print_design(struct page page, const struct design *design, enum format format);

/* The formats, a file each. */
void findings_table(struct page page, const struct summary *summary);
void findings_json(FILE *out, const struct summary *summary);
void findings_csv(FILE *out, const struct summary *summary);
void findings_html(FILE *out, const struct summary *summary);

/* What they share. */

enum {
    MIX_METRICS = 5
};

struct named_metric {
    const char *key, *label;
    struct estimate estimate;
};

struct named_metric findings_metric(const struct mix_summary *mix, size_t index);

/* "1.07 .. 1.17", or "-". */
const char *findings_interval(struct arena *arena, struct estimate estimate);
const char *findings_ratio(struct arena *arena, double ratio);

/* What stands beside a figure with these doubts, or 0. */
char findings_mark(struct doubts doubts);

/* Their codes, with blanks between. */
const char *findings_doubts(struct arena *arena, struct doubts doubts);

/* One of a counter's means, in its unit. */
const char *findings_count(struct arena *arena, const struct count *counter, double mean);

/* "+1.200 ms". */
const char *findings_gain(struct arena *arena, const struct blame *blame);

/* Victims by aggressors, for the mixes of one machine at one point of a sweep. */
struct matrix {
    struct strings names;
    struct matrix_cell {
        double slowdown; /* 0 if that pair is missing */
        enum effect verdict;
        const struct member_summary *member;
    } * cells; /* a row for each victim */
};

/* How many mixes from `first` on have its machine. */
size_t findings_machine_size(const struct summary *summary, const struct mix_summary *first);

/* How many of those have its parameters too. */
size_t findings_group_size(const struct summary *summary, const struct mix_summary *first);

/* False unless they are several pairs. */
bool findings_matrix(struct arena *arena, const struct mix_summary *mixes, size_t count,
                     struct matrix *matrix);
