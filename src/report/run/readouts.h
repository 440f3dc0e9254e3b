/* A readout is a count or a measure as a table shows it: with a label, a kind and a mark. */
#pragma once

#include "output/document.h"
#include "record/record.h"

enum readout_kind {
    READOUT_COUNT,
    READOUT_TIME,
    READOUT_BYTES,
    READOUT_PERCENT,
    READOUT_REAL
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

struct readout {
    const char *label; /* unique in its list */
    enum section section;
    enum readout_kind kind;
    double value;
    uint64_t exact; /* for a count, which a double may not hold */
    char mark;
    const char *absent; /* a word in place of the value, or NULL */
    const char *reason; /* for that, or for MARK_PARTIAL */
};

struct readouts {
    struct readout *at;
    size_t count;
};

struct readout readout_of_measure(struct arena *arena, const struct measure *measure);

/* One for each count, and no more. */
struct readouts readouts_of_counts(struct arena *arena, struct counts counts);

/* With what can be derived from them. `wall_ns` may be UNKNOWN. */
struct readouts readouts_with_derived(struct arena *arena, struct counts counts, int64_t wall_ns);

struct readouts readouts_of_workload(struct arena *arena, const struct workload_record *workload);

const struct readout *readouts_find(struct readouts readouts, const char *label);

/* A value of that kind. Counts are rounded to a few digits. */
const char *readout_format(struct arena *arena, enum readout_kind kind, double value);

/* A value of the measure; "-" for NaN. */
const char *measure_text(struct arena *arena, struct measure measure, double value);

/* Counts are exact here. */
struct cell readout_cell(struct arena *arena, const struct readout *readout);

/* Gathers what the marks and missing values of many readouts mean, to be said once. */
struct legend {
    struct arena *arena;
    struct strings reasons;
    struct strings *labels; /* for each reason */
    bool scaled;
};

void legend_add(struct legend *legend, struct readouts readouts);
void legend_describe(struct document *document, const struct legend *legend);
