#include "presets/tool_output.h"

#include <math.h>

#include "metrics/output.h"

/* A client's start and end, and its own way to keep time, can cost it this much of its rate. */
#define RATE_TOLERANCE 0.05

/* The count of arrivals at random is this many deviations low in one run of a thousand. */
#define RATE_DEVIATIONS 3.1

const char *tool_find(struct tool_output *out, const char *pattern)
{
    return lines_find(out->arena, out->lines, pattern);
}

struct extraction tool_value(struct tool_output *out, const char *text, const char *unit)
{
    struct extraction one = {.result = text ? METRIC_FOUND : METRIC_ABSENT};

    if (text && !value_parse(text, unit, &one.value))
        return (struct extraction){METRIC_UNREADABLE,
                                   .reason = arena_printf(out->arena, "it printed %s for that",
                                                          output_quote(out->arena, text))};
    return one;
}

void tool_set(struct tool_output *out, enum tool_metric metric, const char *text, const char *unit)
{
    extraction_combine(&out->report.metrics[metric], tool_value(out, text, unit), COMBINE_LAST);
}

void tool_allow_for_buckets(struct tool_output *out, double share, double least_ns)
{
    for (enum tool_metric f = TOOL_P50; f < TOOL_METRICS; f++) {
        struct printed_value *value = &out->report.metrics[f].value;

        value->resolution = fmax(value->resolution, fmax(share * value->number, least_ns));
    }
}

static void take_away(struct tool_output *out, enum tool_metric first, struct extraction why)
{
    for (enum tool_metric f = first; f < TOOL_METRICS; f++)
        if (f == TOOL_THROUGHPUT || out->report.metrics[f].result != METRIC_ABSENT)
            out->report.metrics[f] = why;
}

void tool_refuse(struct tool_output *out, enum tool_metric first, const char *reason)
{
    take_away(out, first, (struct extraction){METRIC_UNREADABLE, .reason = reason});
}

void tool_condemn(struct tool_output *out, enum tool_metric first, const char *reason)
{
    take_away(out, first, (struct extraction){METRIC_WORTHLESS, .reason = reason});
}

void tool_condemn_if(struct tool_output *out, enum tool_metric first, const char *pattern)
{
    if (lines_have(out->lines, pattern))
        tool_condemn(
            out, first,
            arena_concat(out->arena, "it printed ",
                         output_quote(out->arena, lines_from_last(out->lines, pattern).at[0])));
}

void tool_expect_part(struct tool_output *out, struct extraction made, double target,
                      double arrivals)
{
    const double share = (made.value.number + made.value.resolution / 2) / target;
    const double chance = arrivals > 0 ? RATE_DEVIATIONS * sqrt(share / arrivals) : 0;

    out->report.is_paced = true;
    if (made.result == METRIC_FOUND && share < 1 - fmax(RATE_TOLERANCE, chance))
        out->report.shortfall = arena_printf(out->arena, "it reached %.6g a second, of %.6g",
                                             made.value.number, target);
}

void tool_expect_rate(struct tool_output *out, double target, double arrivals)
{
    tool_expect_part(out, out->report.metrics[TOOL_THROUGHPUT], target, arrivals);
}

json_t *tool_document(struct tool_output *out, const char *path)
{
    struct documents documents = documents_in(out->arena, out->text);
    struct documents broken = {0};
    json_t *last = NULL;

    while (documents_next(&documents)) {
        SCOPED_ARENA(scratch);

        if (!documents.json) {
            broken = documents;
        } else if (json_follow(&scratch, documents.json, path).count) {
            json_decref(last);
            last = json_incref(documents.json);
            broken.source = NULL;
        }
    }
    if (!broken.source)
        return last;
    tool_refuse(out, TOOL_THROUGHPUT, documents_complaint(out->arena, &broken));
    json_decref(last);
    return NULL;
}

const char *json_text_at(const json_t *json, const char *path)
{
    SCOPED_ARENA(scratch);
    const struct json_values values = json_follow(&scratch, json, path);

    return values.count ? json_string_value(values.at[values.count - 1]) : NULL;
}
