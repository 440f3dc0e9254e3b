/* The parts for single scripts repeat its labels, but not at the start of a line. */
#include <math.h>

#include "presets/options.h"
#include "presets/readers.h"

static double rate_of_pgbench(struct strings arguments)
{
    const char *rate = option_value(arguments, "rate", 'R', "CNSlnqrv");

    return rate ? number_in(rate) : 0;
}

/*
 * The report lacks the rate that was asked for. But a client that falls behind by some share of the
 * time starts its transactions late by half of that, on average.
 */
static double rate_from_lag(double rate, double transactions, double lag_ms)
{
    const double behind = 2 * (lag_ms / 1000) / (transactions / rate);

    return rate / fmax(1 - behind, 0.01);
}

void read_pgbench(struct tool_output *out)
{
    const double given = rate_of_pgbench(out->arguments);

    out->lines = lines_from_last(out->lines, "^transaction type: ");

    /* Before version 14 it gives two rates, and the last leaves out the time to connect. */
    const char *rate = tool_find(out, "^tps = ([^ ]+)");
    const double lag_ms = number_in(tool_find(out, "^rate limit schedule lag: avg ([^ ]+)"));
    const double count =
        number_in(tool_find(out, "^number of transactions actually processed: ([0-9]+)"));
    const double skipped = number_in(tool_find(out, "^number of transactions skipped: ([0-9]+)"));

    tool_set(out, TOOL_THROUGHPUT, rate, NULL);
    tool_set(out, TOOL_MEAN, tool_find(out, "^latency average(:| =) ([^ ]+) ms"), "ms");
    if (given != 0 || !isnan(lag_ms))
        tool_expect_rate(out, given > 0 ? given : rate_from_lag(number_in(rate), count, lag_ms),
                         count);
    if (skipped > 0)
        out->report.shortfall = arena_printf(out->arena, "it skipped %.0f transactions", skipped);
    tool_condemn_if(out, TOOL_MEAN, "^number of transactions skipped: [1-9]");
    tool_condemn_if(
        out, TOOL_THROUGHPUT,
        "^number of failed transactions: [1-9]|Run was aborted|[Cc]lient [0-9]+ aborted");
}
