/* What a table shows of a workload or a CPU: labelled figures, measured or derived. */
#pragma once

#include "output/terminal.h"
#include "record/record.h"

enum figure_kind {
    FIGURE_COUNT,
    FIGURE_TIME,
    FIGURE_BYTES,
    FIGURE_PERCENT,
    FIGURE_REAL
};
enum section {
    SECTION_WINDOW,
    SECTION_DERIVED,
    SECTION_LIFE,
    SECTIONS
};

#define MARK_SCALED '~'
#define MARK_PARTIAL '*'
#define MARK_DOUBTED '!'

struct figure {
    const char *label; /* unique in its list */
    enum section section;
    enum figure_kind kind;
    double value;
    uint64_t exact; /* for a count, which a double may not hold */
    char mark;
    const char *absent; /* a word in place of the value, or NULL */
    const char *reason; /* for that, or for MARK_PARTIAL */
};

struct figures {
    struct figure *at;
    size_t count;
};

struct figure figure_of_measure(struct arena *arena, const struct measure *measure);

/* One for each count, and no more. */
struct figures figures_of_counts(struct arena *arena, struct counts counts);

/* With what can be derived from them. `wall_ns` may be UNKNOWN. */
struct figures figures_with_derived(struct arena *arena, struct counts counts, int64_t wall_ns);

struct figures figures_of_workload(struct arena *arena, const struct workload_record *workload);

const struct figure *figures_find(struct figures figures, const char *label);

/* A value of that kind. Counts are rounded to a few digits. */
const char *figure_format(struct arena *arena, enum figure_kind kind, double value);

/* A value of the measure; "-" for NaN. */
const char *measure_text(struct arena *arena, struct measure measure, double value);

/* Counts are exact here. */
struct cell figure_cell(struct arena *arena, const struct figure *figure);

/* Gathers what the marks and missing values of many figures mean, to be said once. */
struct legend {
    struct arena *arena;
    struct strings reasons;
    struct strings *labels; /* for each reason */
    bool scaled;
};

void legend_add(struct legend *legend, struct figures figures);
void legend_print(struct page page, const struct legend *legend);
