/* What the reader of a preset is given, and what it fills in. */
#pragma once

#include "metrics/documents.h"
#include "metrics/extraction.h"
#include "presets/lines.h"

enum tool_metric {
    TOOL_THROUGHPUT,
    TOOL_MEAN, /* this and the rest are latencies */
    TOOL_P50,
    TOOL_P95,
    TOOL_P99,
    TOOL_METRICS
};

struct tool_report {
    struct extraction metrics[TOOL_METRICS];
    bool is_paced;         /* the tool set its own throughput, or may have */
    const char *shortfall; /* how it fell short of that; or NULL */
};

struct tool_output {
    struct arena *arena;
    const char *text;         /* all that one start has printed */
    struct strings lines;     /* of that */
    struct strings arguments; /* of the tool; none if a script hides them */
    const char *dir;          /* where it ran; NULL for here */
    struct tool_report report;
};

/* In `out->lines`, as lines_find. */
const char *tool_find(struct tool_output *out, const char *pattern);

/* `text` is NULL if it was not printed. `unit` is that of a bare number. */
struct extraction tool_value(struct tool_output *out, const char *text, const char *unit);
void tool_set(struct tool_output *out, enum tool_metric metric, const char *text, const char *unit);

/*
 * For percentiles that come from a histogram. Its buckets are `share` of their values wide, and at
 * least `least_ns`.
 */
void tool_allow_for_buckets(struct tool_output *out, double share, double least_ns);

/* These take away the metric `first` and those after it. */
void tool_refuse(struct tool_output *out, enum tool_metric first, const char *reason);
void tool_condemn(struct tool_output *out, enum tool_metric first, const char *reason);

/* Errors are quick to serve, and so improve the metrics. `pattern` finds a line about them. */
void tool_condemn_if(struct tool_output *out, enum tool_metric first, const char *pattern);

/*
 * The tool was told to keep to `target` a second, which is NaN if that is not known. `arrivals` is
 * the number of requests if they came at random, and otherwise 0.
 */
void tool_expect_rate(struct tool_output *out, double target, double arrivals);

/* The same for one part of the tool, which has made `made`. */
void tool_expect_part(struct tool_output *out, struct extraction made, double target,
                      double arrivals);

/*
 * The last JSON document that has `path`, for the caller to free; or NULL. If a broken one follows
 * it, the metrics are refused.
 */
json_t *tool_document(struct tool_output *out, const char *path);

/* The text of the number or string at a path; or NULL. */
const char *json_text_at(const json_t *json, const char *path);
