/* The clients for HTTP whose reports are plain lists: wrk and wrk2, ab, hey and h2load. */
#include <ctype.h>
#include <math.h>

#include "presets/options.h"
#include "presets/readers.h"

/* wrk2 takes k, M and G in either case. */
static double rate_of_wrk(struct strings arguments)
{
    SCOPED_ARENA(scratch);
    const char *given = option_value(arguments, "rate", 'R', "LUB");
    char *rate = arena_strdup(&scratch, given ? given : "0");

    for (char *c = rate; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return number_in(rate);
}

void read_wrk(struct tool_output *out)
{
    const double rate = rate_of_wrk(out->arguments);

    out->lines = lines_from_last(out->lines, "^Running .* test @ ");

    /* Tables may follow: with wrk2 -U, what a client without a fixed rate would have seen; and a
     * script's own. */
    const struct strings first =
        lines_before_first(out->lines, "Uncorrected Latency|^ +[0-9]+ requests in ");
    tool_set(out, TOOL_THROUGHPUT, tool_find(out, "^Requests/sec: +([^ ]+)"), NULL);
    tool_set(out, TOOL_MEAN, lines_find(out->arena, first, "^ +Latency +([-0-9n][^ ]*) "), "ns");
    tool_set(out, TOOL_P50, lines_find(out->arena, first, "^ +50(\\.0+)?% +([^ ]+) *$"), "ns");
    tool_set(out, TOOL_P99, lines_find(out->arena, first, "^ +99(\\.0+)?% +([^ ]+) *$"), "ns");
    if (rate != 0 || lines_have(out->lines, "HdrHistogram|^ +Thread calibration:"))
        tool_expect_rate(out, rate != 0 ? rate : NAN, 0);

    /* Its percentiles fail with pipelined requests. Those that time out are left out of all
     * latencies. */
    tool_condemn_if(out, TOOL_P50, "^ +99% +0\\.00us");
    tool_condemn_if(out, TOOL_MEAN, "^ +Socket errors|^ +Latency +(0\\.00|-?nan)us");
    tool_condemn_if(out, TOOL_THROUGHPUT, "^ +Non-2xx or 3xx");
}

void read_ab(struct tool_output *out)
{
    out->lines = lines_from_last(out->lines, "^This is ApacheBench");
    tool_set(out, TOOL_THROUGHPUT, tool_find(out, "^Requests per second: +([^ ]+)"), NULL);
    tool_set(out, TOOL_MEAN, tool_find(out, "^Time per request: +([^ ]+) .ms. .mean. *$"), "ms");
    tool_set(out, TOOL_P50, tool_find(out, "^ +50% +([0-9]+) *$"), "ms");
    tool_set(out, TOOL_P99, tool_find(out, "^ +99% +([0-9]+) *$"), "ms");
    tool_condemn_if(out, TOOL_THROUGHPUT, "^Failed requests: +[1-9]");
    if (lines_have(out->lines, "^ +.Connect: 0,( Receive: 0,)? Length: [1-9][0-9]*, Exceptions: 0"))
        tool_condemn(
            out, TOOL_THROUGHPUT,
            "ab counts a response as failed if its length differs from the first. If "
            "the page is meant to vary, and no connection was dropped, give ab the option -l");
    tool_condemn_if(out, TOOL_THROUGHPUT,
                    "^(Non-2xx responses|Write errors): +[1-9]|^Total transferred: +0 bytes|"
                    "^SSL (handshake|read) failed");
}

/* -q is the rate of each worker. */
static double rate_of_hey(struct strings arguments)
{
    const double each = option_number(arguments, "q", 0, 0);

    return each != 0 ? each * option_number(arguments, "c", 0, 50) : 0;
}

void read_hey(struct tool_output *out)
{
    enum {
        MOST_KEPT = 1000000
    };
    const double rate = rate_of_hey(out->arguments);

    out->lines = lines_from_last(out->lines, "^Summary:");
    tool_set(out, TOOL_THROUGHPUT, tool_find(out, "^ +Requests/sec: +([^ ]+)"), NULL);
    tool_set(out, TOOL_MEAN, tool_find(out, "^ +Average: +(.+)"), "s");
    tool_set(out, TOOL_P50, tool_find(out, "^ +50%+ in (.+)"), "s");
    tool_set(out, TOOL_P99, tool_find(out, "^ +99%+ in (.+)"), "s");
    if (rate != 0)
        tool_expect_rate(out, rate, 0);
    if (number_in(tool_find(out, "^ +.2[0-9][0-9]. +([0-9]{7,}) responses")) >= MOST_KEPT)
        tool_refuse(out, TOOL_MEAN, "hey keeps only a million latencies. Make the run shorter");
    tool_condemn_if(out, TOOL_THROUGHPUT,
                    "^Error distribution:|^ +.[45][0-9][0-9]. +[0-9]+ responses");
}

/* --rps is the rate of each client. --rate is one of new connections. */
static double rate_of_h2load(struct strings arguments)
{
    const double each = option_number(arguments, "rps", 0, 0);

    if (option_value(arguments, "timing-script-file", 0, ""))
        return NAN;
    return each != 0 ? each * option_number(arguments, "clients", 'c', 1) : 0;
}

void read_h2load(struct tool_output *out)
{
    const double rate = rate_of_h2load(out->arguments);

    out->lines = lines_from_last(out->lines, "^starting benchmark");

    const struct strings headings = words_of(out->arena, tool_find(out, "^ +min +max .*"), " ");
    const struct strings times =
        words_of(out->arena, tool_find(out, "^(time for )?request *:(.*)"), " ");
    tool_set(out, TOOL_THROUGHPUT, tool_find(out, "^finished in .*, ([^ ]+) req/s"), NULL);
    tool_set(out, TOOL_MEAN, word_under(headings, times, "mean"), "ns");
    tool_set(out, TOOL_P50, word_under(headings, times, "median"), "ns");
    tool_set(out, TOOL_P99, word_under(headings, times, "p99"), "ns");
    if (rate != 0)
        tool_expect_rate(out, rate, 0);
    tool_condemn_if(out, TOOL_THROUGHPUT,
                    "^requests: .* [1-9][0-9]* failed|^status codes: .* [1-9][0-9]* [45]xx");
}
