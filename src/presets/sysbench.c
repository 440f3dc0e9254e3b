/*
 * sysbench, from 0.4 to 1.1. With --report-checkpoints it prints a report for each period, and its
 * final report covers only the last.
 */
#include <math.h>

#include "base/clock.h"
#include "presets/readers.h"

#define CHECKPOINT "^\\[ *([0-9]+)s *\\] Checkpoint report:"
#define EVENTS "^ +total number of events: +([0-9]+)"
#define TOTAL_TIME "^ +(total time|time elapsed): +([^ ]+)"

static struct extraction value_at(struct tool_output *out, struct strings report,
                                  const char *pattern, const char *unit)
{
    return tool_value(out, lines_find(out->arena, report, pattern), unit);
}

/* Each test has its own line, or a pair for reads and writes. The general one may follow it. */
static struct extraction rate_in(struct tool_output *out, struct strings report)
{
    static const char *const layouts[][2] = {
        {"^ +events per second: +([^ ]+)"},
        {"^(Total operations|Operations performed): +[0-9]+ \\( *([^ ]+) "},
        {"^ +transactions: .*\\(([^ ]+) per sec"},
        {"^ +reads/s: +([^ ]+)", "^ +writes/s: +([^ ]+)"},
        {"^ +read: +IOPS=([^ ]+)", "^ +write: +IOPS=([^ ]+)"},
        {"^ *([^ ]+) Requests/sec executed"},
        {"^ +events/s \\(eps\\): +([^ ]+)"},
    };
    struct extraction rate = {.result = METRIC_ABSENT};

    for (size_t i = 0; i < COUNT_OF(layouts) && rate.result == METRIC_ABSENT; i++)
        for (size_t part = 0; part < 2 && layouts[i][part]; part++)
            extraction_combine(&rate, value_at(out, report, layouts[i][part], NULL), COMBINE_SUM);
    return rate;
}

static struct extraction mean_in(struct tool_output *out, struct strings report)
{
    return value_at(out, report, "^ +avg: +([^ ]+) *$", "ms");
}

static void read_whole(struct tool_output *out)
{
    static const struct {
        enum tool_metric metric;
        int percent;
    } percentiles[] = {{TOOL_P50, 50}, {TOOL_P95, 95}, {TOOL_P99, 99}};
    struct extraction *metrics = out->report.metrics;
    const double seconds = number_in(tool_find(out, TOTAL_TIME)) / SECOND;

    metrics[TOOL_THROUGHPUT] = rate_in(out, out->lines);
    if (metrics[TOOL_THROUGHPUT].result == METRIC_ABSENT && seconds > 0)
        metrics[TOOL_THROUGHPUT] =
            extraction_scaled(value_at(out, out->lines, EVENTS, NULL), 1 / seconds);
    metrics[TOOL_MEAN] = mean_in(out, out->lines);
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        metrics[percentiles[i].metric] =
            value_at(out, out->lines,
                     arena_printf(out->arena, "^ +(approx\\. +)?%d(th)? percentile: +([^ ]+) *$",
                                  percentiles[i].percent),
                     "ms");
}

/* Sums over the periods. */
struct totals {
    struct extraction work, latency;
    double seconds, events;
};

static void add_period(struct tool_output *out, struct totals *totals, struct strings report,
                       double seconds)
{
    const double events = number_in(lines_find(out->arena, report, EVENTS));

    totals->seconds += seconds;
    if (events == 0)
        return;
    totals->events += events;
    extraction_combine(&totals->work, extraction_scaled(rate_in(out, report), seconds),
                       COMBINE_SUM);
    extraction_combine(&totals->latency, extraction_scaled(mean_in(out, report), events),
                       COMBINE_SUM);
}

/* Each report ends with its fairness. Its total time counts from the start of the run. */
static void join_periods(struct tool_output *out)
{
    struct totals totals = {0};

    for (struct strings rest = out->lines; lines_have(rest, EVENTS);) {
        const struct strings report = lines_before_first(rest, "^Threads fairness:");
        const double end = number_in(lines_find(out->arena, report, TOTAL_TIME)) / SECOND;

        add_period(out, &totals, report, end - totals.seconds);
        rest = strings_after(rest, report.count + 1);
    }
    if (!(totals.seconds > 0 && totals.events > 0) || lines_have(out->lines, "^ +response time:")) {
        tool_refuse(out, TOOL_THROUGHPUT,
                    "its checkpoints cannot be joined. Leave out --report-checkpoints");
        return;
    }
    out->report.metrics[TOOL_THROUGHPUT] = extraction_scaled(totals.work, 1 / totals.seconds);
    out->report.metrics[TOOL_MEAN] = extraction_scaled(totals.latency, 1 / totals.events);
    tool_refuse(out, TOOL_P50, "the percentiles of its checkpoints do not give that of the run");
}

void read_sysbench(struct tool_output *out)
{
    /* Its histogram has 1,024 buckets for eight powers of ten. */
    const double bucket = pow(1e8, 1.0 / 1024) - 1;

    out->lines = lines_from_last(out->lines, "^Running the test with following options");
    read_whole(out);
    if (lines_have(out->lines, CHECKPOINT))
        join_periods(out);
    tool_allow_for_buckets(out, bucket, 0);

    const double rate = number_in(tool_find(out, "^Target transaction rate: ([0-9]+)"));
    const double seconds = number_in(tool_find(out, TOTAL_TIME)) / SECOND;
    if (rate > 0)
        tool_expect_rate(out,
                         lines_have(out->lines, "^File operations:|^ +read: +IOPS=") ? NAN : rate,
                         out->report.metrics[TOOL_THROUGHPUT].value.number * seconds);
    tool_condemn_if(out, TOOL_THROUGHPUT, "^FATAL");
}
