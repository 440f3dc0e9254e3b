/* redis-benchmark and valkey-benchmark: in full, with -q, and with --csv. */
#include <math.h>

#include "base/clock.h"
#include "base/map.h"
#include "presets/options.h"
#include "presets/readers.h"

#define PER_SECOND " requests per second"

/* Its histogram has steps of 8 microseconds at least, and takes any longer time as 3 s. */
#define LEAST_BUCKET_NS (8.0 * MICROSECOND)
#define LONGEST_NS (3.0 * SECOND)

/* What it printed for one kind of request. */
struct test {
    const char *texts[TOOL_METRICS];
};

struct tests {
    struct arena *arena;
    struct test **at;
    size_t count;
    struct map by_title;
};

/* A test that is made again, as with -l, replaces the earlier one. */
static struct test *begin_test(struct tests *tests, const char *title, size_t length)
{
    const char *name = arena_strndup(tests->arena, title, length);
    void **known = map_pointer(tests->arena, &tests->by_title, text_key(name));

    if (!*known) {
        *known = NEW(tests->arena, struct test);
        /* That one only fills a list for the tests after it. */
        if (!after_prefix(name, "LPUSH (needed to benchmark"))
            APPEND(tests->arena, tests->at, tests->count, *known);
    }
    return memset(*known, 0, sizeof(struct test));
}

/* From the right, since the title is the command, with its commas and quotes as they are. */
static void read_row(struct tests *tests, const char *line)
{
    const char *cells[7]; /* rps, avg, min, p50, p95, p99, max; before 6.2, only the first */
    const char *end = line + strlen(line) - 1;
    size_t count = 0;

    while (count < COUNT_OF(cells)) {
        const char *quote = memrchr(line, '"', (size_t)(end - line));

        if (!quote || quote - line < 3 || strncmp(quote - 2, "\",", 2) != 0 ||
            quote + 1 + strspn(quote + 1, "0123456789.-infa") != end)
            break;
        cells[COUNT_OF(cells) - ++count] =
            arena_strndup(tests->arena, quote + 1, (size_t)(end - quote) - 1);
        end = quote - 2;
    }
    if (!count)
        return;

    struct test *test = begin_test(tests, line + 1, (size_t)(end - line) - 1);
    if (count == COUNT_OF(cells))
        *test = (struct test){{[TOOL_THROUGHPUT] = cells[0],
                               [TOOL_MEAN] = cells[1],
                               [TOOL_P50] = cells[3],
                               [TOOL_P99] = cells[5]}};
    else
        test->texts[TOOL_THROUGHPUT] = cells[COUNT_OF(cells) - 1];
}

/* `test` is the one whose heading came last. A line of -q has its own title. */
static void read_rate(struct tests *tests, struct test *test, const char *line)
{
    const char *end = strstr(line, PER_SECOND);
    const char *blank = memrchr(line, ' ', (size_t)(end - line));
    const char *number = blank ? blank + 1 : line;
    const char *median = after_prefix(end, PER_SECOND ", p50=");

    if (blank > line && blank[-1] == ':' && !strstr(line, "throughput summary:"))
        test = begin_test(tests, line, (size_t)(blank - line) - 1);
    else if (!test)
        test = begin_test(tests, "", 0);
    test->texts[TOOL_THROUGHPUT] = arena_strndup(tests->arena, number, (size_t)(end - number));
    test->texts[TOOL_P50] = median;
}

/* The table of --rps has the same headings, but another title. */
static void read_latencies(struct arena *arena, struct test *test, struct strings table)
{
    const struct strings headings = words_of(arena, table.at[0], " ");
    const struct strings values = words_of(arena, table.at[1], " ");

    test->texts[TOOL_MEAN] = word_under(headings, values, "avg");
    test->texts[TOOL_P50] = word_under(headings, values, "p50");
    test->texts[TOOL_P99] = word_under(headings, values, "p99");
}

void read_redis_benchmark(struct tool_output *out)
{
    struct tests tests = {.arena = out->arena};
    struct test *test = NULL;

    for (size_t i = 0; i < out->lines.count; i++) {
        const char *line = out->lines.at[i];
        const char *title = after_prefix(line, "====== ");

        if (title)
            test = begin_test(&tests, title, strlen(title));
        else if (*line == '"' && has_suffix(line, "\""))
            read_row(&tests, line);
        else if (strstr(line, PER_SECOND))
            read_rate(&tests, test, line);
        else if (test && strstr(line, "latency summary (msec):") && i + 2 < out->lines.count)
            read_latencies(out->arena, test, strings_after(out->lines, i + 1));
    }

    const double given = option_number(out->arguments, "rps", 0, 0);
    const double rate = given != 0 ? given : number_in(tool_find(out, "^ +target RPS: +([^ ]+)"));
    bool is_clamped = false;
    for (size_t t = 0; t < tests.count; t++) {
        for (enum tool_metric f = 0; f < TOOL_METRICS; f++) {
            const struct extraction one =
                tool_value(out, tests.at[t]->texts[f], f == TOOL_THROUGHPUT ? NULL : "ms");

            if (f == TOOL_THROUGHPUT && (given != 0 || rate > 0))
                tool_expect_part(out, one, rate, 0);
            is_clamped |= one.value.is_time && one.value.number >= LONGEST_NS;
            extraction_combine(&out->report.metrics[f], one, COMBINE_GEOMEAN);
        }
    }
    tool_allow_for_buckets(out, 0, LEAST_BUCKET_NS);
    if (is_clamped)
        tool_condemn(out, TOOL_MEAN, "the tool takes any latency of over 3 s as 3 s");
    tool_condemn_if(out, TOOL_THROUGHPUT, "^Error( from server| writing to the server|:)");
}
