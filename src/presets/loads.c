/* The tools that print only a throughput: iperf3, stress-ng and perfgroup load. */
#include <math.h>

#include "metrics/output.h"
#include "presets/readers.h"

#define BOTH_WAYS "it sent in both directions. Make each a workload"

/* What arrived. With several streams, their sum comes last. */
static void read_iperf3_text(struct tool_output *out)
{
    /* --get-server-output adds the server's view of the same test. */
    out->lines = lines_before_first(lines_from_last(out->lines, "Connecting to host"),
                                    "Server (JSON )?output:");

    const char *bytes = tool_find(out, "sec .* ([^ ]+ [KMGT]?)Bytes/sec.* receiver *$");
    struct printed_value *value = &out->report.metrics[TOOL_THROUGHPUT].value;
    if (bytes) {
        /* Its prefixes are binary for bytes, and decimal for bits. */
        tool_set(out, TOOL_THROUGHPUT,
                 has_suffix(bytes, " ") ? bytes : arena_concat(out->arena, bytes, "i"), NULL);
        *value = (struct printed_value){8 * value->number, .resolution = 8 * value->resolution};
    }
    tool_set(out, TOOL_THROUGHPUT, tool_find(out, "sec .* ([^ ]+ [KMGT]?)bits/sec.* receiver *$"),
             NULL);
    if (lines_have(out->lines, "\\]\\[RX-C\\]"))
        tool_refuse(out, TOOL_THROUGHPUT, BOTH_WAYS);
}

void read_iperf3(struct tool_output *out)
{
    /* --json-stream has a document for each event, and that of the end has the sums as its data. */
    const bool is_stream = lines_have(out->lines, "^\\{\"event\":");
    json_t *json = tool_document(out, is_stream ? "data.sum_received" : "end");
    const json_t *end = json_object_get(json, is_stream ? "data" : "end");
    const char *error = json_text_at(json, "error");

    if (json)
        tool_set(out, TOOL_THROUGHPUT, json_text_at(end, "sum_received.bits_per_second"), NULL);
    else
        read_iperf3_text(out);
    if (json_object_get(end, "sum_received_bidir_reverse"))
        tool_refuse(out, TOOL_THROUGHPUT, BOTH_WAYS);
    if (error)
        tool_condemn(out, TOOL_THROUGHPUT,
                     arena_concat(out->arena, "it printed ", output_quote(out->arena, error)));
    json_decref(json);
    tool_condemn_if(out, TOOL_THROUGHPUT, "iperf3: (error|interrupt)|^\\{\"event\":\"error\"");
}

/* A name, and then only numbers: operations, three times, two rates, and in some versions more. */
static const char *rate_of_stressor(struct arena *arena, const char *line)
{
    enum {
        RATE = 5,
        LEAST_COLUMNS = 7
    };
    const char *prefix_end = strstr(line, "] ");
    const struct strings words = words_of(arena, prefix_end ? prefix_end + 2 : line, " ");

    for (size_t i = 1; i < words.count; i++)
        if (isnan(number_in(words.at[i])))
            return NULL;
    return words.count >= LEAST_COLUMNS ? words.at[RATE] : NULL;
}

/* Bogo operations a second of real time. Stressors differ in what one is. */
void read_stress_ng(struct tool_output *out)
{
    const struct strings table = lines_after_last(out->lines, "stressor +bogo ops");

    for (size_t i = 0; i < table.count; i++)
        extraction_combine(&out->report.metrics[TOOL_THROUGHPUT],
                           tool_value(out, rate_of_stressor(out->arena, table.at[i]), NULL),
                           COMBINE_GEOMEAN);
    tool_condemn_if(out, TOOL_THROUGHPUT,
                    "unsuccessful run|untrustworthy: [1-9]|metrics corrupted|finished prematurely|"
                    "counters are zero");
}

void read_perfgroup_load(struct tool_output *out)
{
    tool_set(out, TOOL_THROUGHPUT, tool_find(out, "^[a-z]+: ([0-9]+) [a-zA-Z]+/s "), NULL);
}
