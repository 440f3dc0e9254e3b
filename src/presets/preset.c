#include "presets/preset.h"

#include <math.h>

#include "presets/readers.h"

#define USUAL "mean p50 p99"
#define WITH_P95 "mean p50 p95 p99"

const struct preset presets[] = {
    {"ab", read_ab, USUAL, .except = " -w ", .remedy = "Leave out -w"},
    {"fio", read_fio, USUAL, .except = " --(minimal|output[= ]|output-format[= ]terse )",
     .remedy = "Have it print its normal or JSON output"},
    {"h2load", read_h2load, .latencies = USUAL},
    {"hey", read_hey, USUAL, .except = " --?o[= ]csv ", .remedy = "Leave out -o csv"},
    {"iperf3", read_iperf3, "", .unit = "bit/s", .when = " (-[A-Z46duz]*c|--client)",
     .except = " (--logfile|--bidir)", .remedy = "Have a client print one direction"},
    {"k6", read_k6, WITH_P95, .when = " run ",
     .except = " (--no-summary|--summary-mode[= ]disabled) ",
     .remedy = "Have it print its summary"},
    {"memtier_benchmark", read_memtier, USUAL, .except = " (-o|--out-file)",
     .remedy = "Leave out --out-file"},
    {"perfgroup", read_perfgroup_load, "", .when = "^ load "},
    {"pgbench", read_pgbench, "mean", .except = " (-[nq]*i[a-z]*|--initialize) "},
    {"redis-benchmark", read_redis_benchmark, .latencies = USUAL},
    {"stress-ng", read_stress_ng, "", .when = " (-[a-z]*M[a-z]*|--metrics|--metrics-brief) ",
     .remedy = "Add --metrics-brief"},
    {"sysbench", read_sysbench, WITH_P95, .when = " run ", .except = " (--test=)?(threads|mutex) "},
    {"valkey-benchmark", read_redis_benchmark, .latencies = USUAL},
    {"vegeta", read_vegeta, USUAL, .when = " report ",
     .except = " report (.* )?--?(output|type[= ]h)",
     .remedy = "Pipe its attack into 'vegeta report', with text or JSON"},
    {"wrk", read_wrk, .latencies = USUAL},
    {"wrk2", read_wrk, .latencies = USUAL},
    {0},
};

static const char *const metric_names[TOOL_METRICS] = {"throughput", "mean", "p50", "p95", "p99"};

const struct preset *preset_named(const char *name)
{
    for (const struct preset *preset = presets; preset->name; preset++)
        if (same(preset->name, name))
            return preset;
    return NULL;
}

struct metrics preset_metrics(struct arena *arena, const struct preset *preset)
{
    const struct strings latencies = words_of(arena, preset->latencies, " ");
    struct metrics metrics = {.preset = preset->name};

    APPEND(arena, metrics.at, metrics.count,
           {metric_names[TOOL_THROUGHPUT], .unit = preset->unit ? preset->unit : "1/s",
            .higher_is_better = true, .from_preset = true});
    for (size_t i = 0; i < latencies.count; i++)
        APPEND(arena, metrics.at, metrics.count,
               {latencies.at[i], .unit = "ns", .optional = true, .from_preset = true});
    return metrics;
}

/* Errors often go to the other stream than the report, and must count wherever that begins. */
static const char *text_of(struct arena *arena, struct sources sources)
{
    struct strings texts = {0};

    for (size_t i = 0; i < sources.count; i++) {
        struct extent extent = sources.at[i];
        const char *text = output_take_end(arena, &extent, OUTPUT_TAIL_BYTES).text;

        if (!text)
            return NULL;
        strings_add(arena, &texts, text);
    }
    return strings_join(arena, texts, "\n");
}

static void drop_senseless_metrics(struct tool_report *report)
{
    for (enum tool_metric f = 0; f < TOOL_METRICS; f++) {
        struct extraction *metric = &report->metrics[f];
        const double number = metric->value.number;

        if (metric->result != METRIC_FOUND)
            continue;
        if (number < 0 || !isfinite(number) || metric->value.resolution < 0)
            *metric = (struct extraction){METRIC_UNREADABLE,
                                          .reason = "its report gives an impossible value"};
        else if (number == 0 && f != TOOL_THROUGHPUT)
            *metric = (struct extraction){
                METRIC_ABSENT, .reason = "it is too short for the digits that the tool prints"};
    }
}

struct tool_report preset_read(struct arena *arena, const struct preset *preset,
                               struct strings arguments, const char *dir, struct sources sources)
{
    SCOPED_ARENA(scratch);
    struct tool_output out = {&scratch, text_of(&scratch, sources), .arguments = arguments,
                              .dir = dir};

    if (out.text) {
        lines_add(&scratch, &out.lines, out.text);
        preset->read(&out);
        drop_senseless_metrics(&out.report);
    } else {
        tool_refuse(&out, TOOL_THROUGHPUT, OUTPUT_LOST);
    }
    for (struct extraction *f = out.report.metrics; f < out.report.metrics + TOOL_METRICS; f++)
        if (f->result != METRIC_FOUND)
            f->reason = f->reason
                            ? arena_strdup(arena, f->reason)
                            : arena_printf(arena, "it printed no such number of %s", preset->name);
    if (out.report.shortfall)
        out.report.shortfall = arena_strdup(arena, out.report.shortfall);
    return out.report;
}

struct extraction tool_report_metric(const struct tool_report *report, const char *name)
{
    enum tool_metric metric = 0;

    while (!same(metric_names[metric], name))
        metric++;
    return report->metrics[metric];
}
