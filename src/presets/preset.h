/* A preset knows the metrics of a well-known tool, and how to read them from its output. */
#pragma once

#include "metrics/extract.h"
#include "presets/tool_output.h"

struct preset {
    const char *name; /* the command's base name */
    void (*read)(struct tool_output *out);
    const char *latencies; /* the names of its metrics after the throughput */
    const char *unit;      /* of its throughput, if that is not 1/s */
    /* Expressions, or NULL. By its arguments, they tell whether a command prints a result. */
    const char *when, *except;
    const char *remedy; /* for one that is passed over, or NULL if it is no benchmark at all */
};

/* Ends with an entry whose `name` is NULL. */
extern const struct preset presets[];

/* Or NULL. */
const struct preset *preset_named(const char *name);

struct metrics preset_metrics(struct arena *arena, const struct preset *preset);

/* Its reasons are in `arena`. */
struct tool_report preset_read(struct arena *arena, const struct preset *preset,
                               struct strings arguments, const char *dir, struct sources sources);

/* `name` is that of one of a preset's metrics. */
struct extraction tool_report_metric(const struct tool_report *report, const char *name);
