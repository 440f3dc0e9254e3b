/* memtier_benchmark. With several runs, its last table has their average. */
#include <math.h>

#include "base/clock.h"
#include "presets/options.h"
#include "presets/readers.h"

/* Its rate is that of each connection, and a cluster has more of those than the options say. */
static double rate_of_memtier(struct strings arguments)
{
    const double each =
        option_number(arguments, "rate-limiting", 0, option_number(arguments, "rate-limit", 0, 0));

    if (each == 0)
        return 0;
    return strings_have(arguments, "--cluster-mode")
               ? NAN
               : each * option_number(arguments, "threads", 't', 4) *
                     option_number(arguments, "clients", 'c', 50);
}

/* "Avg. Latency" and "p99.00 Latency" are one column each, and become "Latency" and "p99". */
static struct strings headings_of(struct arena *arena, const char *line)
{
    const struct strings words = words_of(arena, line, " ");
    struct strings headings = {0};

    for (size_t i = 0; i < words.count; i++) {
        const double percentile = *words.at[i] == 'p' ? number_in(words.at[i] + 1) : NAN;

        if (!isnan(percentile)) {
            strings_add(arena, &headings, arena_printf(arena, "p%.10g", percentile));
            i++;
        } else if (!same(words.at[i], "Avg.")) {
            strings_add(arena, &headings, words.at[i]);
        }
    }
    return headings;
}

void read_memtier(struct tool_output *out)
{
    const double rate = rate_of_memtier(out->arguments);
    const struct strings table = lines_from_last(out->lines, "^Type +Ops/sec");
    const struct strings headings =
        headings_of(out->arena, lines_find(out->arena, table, "^Type +Ops/sec"));
    const struct strings totals =
        words_of(out->arena, lines_find(out->arena, table, "^Totals "), " ");

    if (headings.count == totals.count) {
        tool_set(out, TOOL_THROUGHPUT, word_under(headings, totals, "Ops/sec"), NULL);
        tool_set(out, TOOL_MEAN, word_under(headings, totals, "Latency"), "ms");
        tool_set(out, TOOL_P50, word_under(headings, totals, "p50"), "ms");
        tool_set(out, TOOL_P99, word_under(headings, totals, "p99"), "ms");
    }
    tool_allow_for_buckets(out, 1.0 / 128, 8.0 * MICROSECOND);
    if (rate != 0)
        tool_expect_rate(out, rate, 0);
    tool_condemn_if(out, TOOL_THROUGHPUT,
                    "error response:|[Cc]onnection error:|connection dropped|Interrupted by user");
}
