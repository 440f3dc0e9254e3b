/* The summary of `k6 run`, in the layouts from before and after 1.0. */
#include <math.h>

#include "presets/options.h"
#include "presets/readers.h"

#define BLOCK "\u2588"
#define CROSS "\u2717"
#define TICK "\u2713"

/* A mark before a metric's name is that of its threshold. */
#define METRIC(name) "^ +(" TICK " |" CROSS " )?" name "\\.+: "

static const char *values_of(struct tool_output *out, const char *metric)
{
    return tool_find(out, arena_printf(out->arena, METRIC("%s") "(.*)", metric));
}

static void set_latency(struct tool_output *out, enum tool_metric metric, struct strings statistics,
                        const char *label)
{
    struct printed_value *value = &out->report.metrics[metric].value;

    for (size_t i = 0; i < statistics.count; i++) {
        const char *text = after_prefix(statistics.at[i], label);

        if (!text)
            continue;
        tool_set(out, metric, text, "ms");

        /* It cuts a time after two decimals, and may drop the zeros at the end. */
        const char *point = strchr(text, '.');
        if (value->number < 60e9)
            value->resolution /=
                pow(10, fmax(2 - (point ? (double)digits_length(point + 1) : 0), 0));
    }
}

void read_k6(struct tool_output *out)
{
    out->lines = lines_from_last(out->lines, "^ +scenarios: ");

    /* --quiet hides the scenarios. Latency is a fair measure whatever they are. */
    out->report.is_paced = !lines_have(out->lines, "^ +scenarios: ") ||
                           lines_have(out->lines, "^ +\\* .* iterations/s for ") ||
                           option_number(out->arguments, "rps", 0, 0) != 0;

    const struct strings all = out->lines;

    /* Groups and scenarios follow the totals, with the same names. */
    if (lines_have(out->lines, BLOCK " TOTAL RESULTS"))
        out->lines =
            lines_before_first(lines_after_last(out->lines, BLOCK " TOTAL RESULTS"), BLOCK);

    const struct strings requests = words_of(out->arena, values_of(out, "http_reqs"), " ");
    const struct strings iterations = words_of(out->arena, values_of(out, "iterations"), " ");

    /* A test of something else may make a few requests to set itself up. */
    const bool is_of_http =
        requests.count &&
        !(iterations.count && number_in(requests.at[0]) < number_in(iterations.at[0]) / 2);
    const struct strings count = is_of_http ? requests : iterations;
    const char *duration = is_of_http                            ? "http_req_duration"
                           : values_of(out, "grpc_req_duration") ? "grpc_req_duration"
                                                                 : "iteration_duration";
    const struct strings statistics = words_of(out->arena, values_of(out, duration), " ");
    const double dropped = number_in(tool_find(out, METRIC("dropped_iterations") "([0-9]+)"));

    tool_set(out, TOOL_THROUGHPUT, count.count > 1 ? count.at[1] : NULL, NULL);
    set_latency(out, TOOL_MEAN, statistics, "avg=");
    set_latency(out, TOOL_P50, statistics, "med=");
    set_latency(out, TOOL_P50, statistics, "p(50)=");
    set_latency(out, TOOL_P95, statistics, "p(95)=");
    set_latency(out, TOOL_P99, statistics, "p(99)=");
    if (dropped > 0)
        out->report.shortfall =
            arena_printf(out->arena, "it dropped %.0f of its iterations", dropped);

    /* A share is cut after two decimals too, so this goes by the counts. */
    tool_condemn_if(out, TOOL_THROUGHPUT,
                    METRIC("(http_req|checks)_failed") "[0-9.]+% +(" TICK " )?[1-9]");
    tool_condemn_if(out, TOOL_THROUGHPUT, METRIC("checks") "[0-9]?[0-9]\\.[0-9]+%");

    /* It takes an iteration that throws as done, and leaves out one that it had to cut off. */
    out->lines = all;
    tool_condemn_if(out, TOOL_MEAN, "complete and [1-9][0-9]* interrupted iterations");
    tool_condemn_if(out, TOOL_THROUGHPUT, "source=stacktrace");
}
