/* `vegeta report`, as text or as JSON. */
#include <ctype.h>
#include <math.h>

#include "base/clock.h"
#include "presets/options.h"
#include "presets/readers.h"

#define USUAL_RATE 50

/* A count, or a count in a time: 100, 100/10s, 5/ms. */
static double rate_of_vegeta(struct strings arguments)
{
    SCOPED_ARENA(scratch);
    const char *given = option_value(arguments, "rate", 0, "");

    if (!given)
        return strings_have(arguments, "attack") ? USUAL_RATE : NAN;

    const struct strings parts = strings_split(&scratch, given, '/');
    const char *period = parts.count > 1 ? parts.at[1] : "s";
    struct printed_value time;
    if (!value_parse(isdigit((unsigned char)*period) ? period : arena_concat(&scratch, "1", period),
                     "ns", &time))
        return NAN;
    return number_in(parts.at[0]) * SECOND / time.number;
}

/* From a line like "Latencies [min, mean, 50] 1ms, 2ms, 1.5ms". */
static const char *cell(struct tool_output *out, const char *row, const char *heading)
{
    const char *line = tool_find(out, arena_printf(out->arena, "^%s +\\[(.*)", row));
    const struct strings parts = words_of(out->arena, line, "]");

    return parts.count == 2 ? word_under(words_of(out->arena, parts.at[0], ", "),
                                         words_of(out->arena, parts.at[1], ", "), heading)
                            : NULL;
}

/* The rate is that of sending, and the throughput that of good answers. Old versions lack that. */
static void set_rates(struct tool_output *out, const char *sent, const char *answered)
{
    const double target = rate_of_vegeta(out->arguments);

    tool_set(out, TOOL_THROUGHPUT, answered ? answered : sent, NULL);
    if (target != 0)
        tool_expect_rate(out, isnan(target) ? number_in(sent) : target, 0);
}

static void read_json(struct tool_output *out, const json_t *json)
{
    set_rates(out, json_text_at(json, "rate"), json_text_at(json, "throughput"));
    tool_set(out, TOOL_MEAN, json_text_at(json, "latencies.mean"), "ns");
    tool_set(out, TOOL_P50, json_text_at(json, "latencies.50th"), "ns");
    tool_set(out, TOOL_P99, json_text_at(json, "latencies.99th"), "ns");
    if (number_in(json_text_at(json, "success")) < 1)
        tool_condemn(out, TOOL_THROUGHPUT, "some of its requests failed");
}

/* Go drops the zeros at the end of a time, but vegeta has rounded it to the next smaller unit. */
static void set_latency(struct tool_output *out, enum tool_metric metric, const char *heading)
{
    struct printed_value *value = &out->report.metrics[metric].value;

    tool_set(out, metric, cell(out, "Latencies", heading), "ns");
    if (value->number < 60.0 * SECOND)
        value->resolution = fmin(value->resolution, value->number / 1000);
}

void read_vegeta(struct tool_output *out)
{
    json_t *json = tool_document(out, "latencies");

    if (json) {
        read_json(out, json);
        json_decref(json);
        return;
    }
    out->lines = lines_from_last(out->lines, "^Requests +\\[");
    set_rates(out, cell(out, "Requests", "rate"), cell(out, "Requests", "throughput"));
    set_latency(out, TOOL_MEAN, "mean");
    set_latency(out, TOOL_P50, "50");
    set_latency(out, TOOL_P99, "99");

    /* A few failures among very many leave the ratio at 100.00%, but show among the codes. */
    tool_condemn_if(out, TOOL_THROUGHPUT, "^Status Codes .* (0|[145][0-9][0-9]):[1-9]");
    tool_condemn_if(out, TOOL_THROUGHPUT, "^Success .* [0-9]?[0-9]\\.[0-9]+%");
}
