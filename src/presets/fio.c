/*
 * fio 2 and 3, as text or as JSON. A report has groups of jobs. The jobs of a group run together,
 * and the groups in turn, unless `new_group` began them.
 */
#include <math.h>

#include "base/map.h"
#include "presets/fio_options.h"
#include "presets/options.h"
#include "presets/readers.h"

/* With --client, it adds this sum of all jobs to them. */
#define ALL_CLIENTS "All clients"

/* Jobs that are meant to end together do so within this share of their time. */
#define SAME_END 0.02

static const char *const direction_names[FIO_DIRECTIONS] = {"read", "write", "trim", "mixed"};

/* What one job did in one direction. */
struct part {
    const char *group;
    double milliseconds; /* for which it ran */
    double rate;         /* the IOPS that it should reach; NaN if none, or if that is not known */
    struct extraction metrics[TOOL_METRICS];
};

struct report {
    struct part *parts;
    size_t count, jobs;
    struct strings options; /* the names of those that its JSON shows */
    bool has_error;
};

/* From 0, in the order in which the names first come. */
static size_t position_of(struct arena *arena, struct map *known, const char *name)
{
    size_t *number = map_number(arena, known, text_key(name));

    if (!*number)
        *number = known->count;
    return *number - 1;
}

static void add_part(struct tool_output *out, struct report *report, struct part part)
{
    const struct extraction iops = part.metrics[TOOL_THROUGHPUT];

    if (iops.result == METRIC_ABSENT || (iops.result == METRIC_FOUND && iops.value.number == 0))
        return;
    part.group = arena_strdup(out->arena, part.group ? part.group : "");
    APPEND(out->arena, report->parts, report->count, part);
}

/* The time to complete; or, if only that was asked for, the whole time. fio 2 has microseconds. */
static struct extraction latency_in_json(struct tool_output *out, const json_t *direction,
                                         const char *rest)
{
    static const struct {
        const char *key, *unit;
    } kinds[] = {{"clat_ns", "ns"}, {"lat_ns", "ns"}, {"clat", "us"}, {"lat", "us"}};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *text = json_text_at(json_object_get(direction, kinds[i].key), rest);

        if (number_in(text) > 0)
            return tool_value(out, text, kinds[i].unit);
    }
    return (struct extraction){.result = METRIC_ABSENT};
}

static void note_options(struct tool_output *out, struct report *report, json_t *options)
{
    const char *name;
    json_t *value;

    json_object_foreach (options, name, value)
        if (number_in(json_string_value(value)) != 0)
            strings_include(out->arena, &report->options, arena_strdup(out->arena, name));
}

/* Its own, or else the global one. */
static const char *json_option(const json_t *all, const json_t *job, const char *name)
{
    const char *own = json_text_at(json_object_get(job, "job options"), name);

    return own ? own : json_text_at(json_object_get(all, "global options"), name);
}

static void add_json_job(struct tool_output *out, struct report *report, const json_t *all,
                         const json_t *job)
{
    const enum fio_direction end = json_object_get(job, "read") ? FIO_MIXED : FIO_DIRECTIONS;
    const char *name = json_text_at(job, "jobname");
    /* Where a group is reported as one job, that has the rate of all its copies. */
    const double copies = json_option(all, job, "group_reporting")
                              ? fmax(number_in(json_option(all, job, "numjobs")), 1)
                              : 1;

    if (name && same(name, ALL_CLIENTS))
        return;
    for (enum fio_direction d = 0; d < end; d++) {
        const json_t *json = json_object_get(job, direction_names[d]);

        add_part(
            out, report,
            (struct part){json_text_at(job, "groupid"),
                          number_in(json_text_at(json, "runtime")),
                          copies * fio_rate(json_option(all, job, "rate_iops"), d),
                          {[TOOL_THROUGHPUT] = tool_value(out, json_text_at(json, "iops"), NULL),
                           [TOOL_MEAN] = latency_in_json(out, json, "mean"),
                           [TOOL_P50] = latency_in_json(out, json, "percentile.50.000000"),
                           [TOOL_P99] = latency_in_json(out, json, "percentile.99.000000")}});
    }
    report->has_error |= number_in(json_text_at(job, "error")) > 0;
    report->jobs++;
    note_options(out, report, json_object_get(job, "job options"));
}

static void read_json(struct tool_output *out, struct report *report, const json_t *all)
{
    const json_t *local = json_object_get(all, "jobs");
    const json_t *list = local ? local : json_object_get(all, "client_stats");

    note_options(out, report, json_object_get(all, "global options"));
    for (size_t i = 0; i < json_array_size(list); i++)
        add_json_job(out, report, all, json_array_get(list, i));
}

/* Other tables have the same form: those of submitting, of each priority, and of syncs. */
static struct extraction percentile_in_text(struct tool_output *out, struct strings direction,
                                            int percent)
{
    const char *heading = lines_have(direction, "^ +clat percentiles")
                              ? "^ +clat percentiles \\((.*)\\)"
                              : "^ +lat percentiles \\((.*)\\)";
    const struct strings table =
        lines_before_first(lines_after_last(direction, heading), "^ *[^ |]");

    return tool_value(out,
                      lines_find(out->arena, table,
                                 arena_printf(out->arena, " %d\\.0+th=\\[ *([^]]+)\\]", percent)),
                      lines_find(out->arena, direction, heading));
}

static struct extraction mean_in_text(struct tool_output *out, struct strings direction)
{
    const char *kind = lines_have(direction, "^ +clat \\(") ? "clat" : "lat";
    const char *unit =
        lines_find(out->arena, direction, arena_printf(out->arena, "^ +%s \\((.*)\\): min=", kind));
    const char *mean = arena_printf(out->arena, "^ +%s \\(.*\\): min=.*avg= *([^,]+)", kind);

    return tool_value(out, lines_find(out->arena, direction, mean), unit);
}

#define JOB_HEADING ": \\(groupid=[0-9]+, jobs="
#define DIRECTION "^ +(read|write|trim|mixed) *: (IOPS=|io=.* iops=)"

/* Takes the first line of `rest`, and those after it up to the next that matches. */
static struct strings take_section(struct strings *rest, const char *pattern)
{
    const struct strings section = {rest->at,
                                    1 + lines_before_first(strings_after(*rest, 1), pattern).count};

    *rest = strings_after(*rest, section.count);
    return section;
}

static void add_text_job(struct tool_output *out, struct report *report, struct strings rest)
{
    const struct strings head = take_section(&rest, DIRECTION);
    const double copies = number_in(lines_find(out->arena, head, ", jobs=([0-9]+)"));

    for (bool is_first = true; rest.count; is_first = false) {
        const struct strings lines = take_section(&rest, DIRECTION);
        const struct strings first = {lines.at, 1};
        const char *iops = lines_find(out->arena, first, "(IOPS|iops)=([^,]+)");
        enum fio_direction d = 0;

        while (!strstr(lines.at[0], direction_names[d]))
            d++;
        if (d == FIO_MIXED && !is_first)
            continue;
        add_part(out, report,
                 (struct part){lines_find(out->arena, head, "groupid=([0-9]+)"),
                               number_in(lines_find(out->arena, first, "[/= ]([0-9]+)msec")),
                               copies * fio_rate(fio_common_rate(out->arguments), d),
                               {[TOOL_THROUGHPUT] = tool_value(out, iops, NULL),
                                [TOOL_MEAN] = mean_in_text(out, lines),
                                [TOOL_P50] = percentile_in_text(out, lines, 50),
                                [TOOL_P99] = percentile_in_text(out, lines, 99)}});
    }
    report->jobs++;
}

/* --status-interval prints each job again and again, with its metrics so far. */
static void read_text(struct tool_output *out, struct report *report)
{
    struct strings rest =
        strings_after(out->lines, lines_before_first(out->lines, JOB_HEADING).count);
    struct strings *jobs = NEW_ARRAY(out->arena, struct strings, rest.count);
    struct map known = {0};

    while (rest.count) {
        const struct strings lines = take_section(&rest, JOB_HEADING);
        const char *heading = lines.at[0];
        const char *pid = strstr(heading, " pid=");
        const char *key = arena_strndup(out->arena, heading,
                                        (size_t)(strchrnul(pid ? pid : heading, ':') - heading));

        if (!after_prefix(heading, ALL_CLIENTS ":"))
            jobs[position_of(out->arena, &known, key)] = lines;
    }
    for (size_t i = 0; i < known.count; i++)
        add_text_job(out, report, jobs[i]);
}

static bool has_option(const struct tool_output *out, const struct report *report, const char *name)
{
    const char *given = option_value(out->arguments, name, 0, "");

    return strings_have(report->options, name) || (given && !same(given, "0"));
}

/* A group's rate is all that its parts did, over its time. Of their latencies, the worst counts. */
static void add_to_group(struct part *group, const struct part *part)
{
    const double share = fmin(part->milliseconds / group->milliseconds / (1 - SAME_END), 1);

    extraction_combine(&group->metrics[TOOL_THROUGHPUT],
                       extraction_scaled(part->metrics[TOOL_THROUGHPUT], share), COMBINE_SUM);
    for (enum tool_metric f = TOOL_MEAN; f < TOOL_METRICS; f++)
        extraction_combine(&group->metrics[f], part->metrics[f], COMBINE_MAX);
}

/* Groups in turn are separate tests, whose slowdowns count alike. */
static void join_groups(struct tool_output *out, const struct report *report, bool together)
{
    struct part *groups = NEW_ARRAY(out->arena, struct part, report->count);
    size_t *positions = NEW_ARRAY(out->arena, size_t, report->count);
    struct map known = {0};

    for (size_t i = 0; i < report->count; i++) {
        positions[i] = position_of(out->arena, &known, together ? "" : report->parts[i].group);

        struct part *group = &groups[positions[i]];
        group->milliseconds = fmax(group->milliseconds, report->parts[i].milliseconds);
    }
    for (size_t i = 0; i < report->count; i++)
        add_to_group(&groups[positions[i]], &report->parts[i]);
    for (size_t g = 0; g < known.count; g++)
        for (enum tool_metric f = 0; f < TOOL_METRICS; f++)
            extraction_combine(&out->report.metrics[f], groups[g].metrics[f],
                               f == TOOL_THROUGHPUT ? COMBINE_GEOMEAN : COMBINE_MAX);
}

/* A run that prints text begins with its version. One that prints only JSON does not. */
static void read_last_report(struct tool_output *out, struct report *report)
{
    for (const char *at = out->text; (at = strstr(at, "\nfio-")); at++)
        if (digits_length(at + strlen("\nfio-")))
            out->text = at;
    out->lines = lines_from_last(out->lines, "^fio-[0-9]");

    json_t *json = tool_document(out, "fio version");
    if (json)
        read_json(out, report, json);
    else if (out->report.metrics[TOOL_THROUGHPUT].result == METRIC_ABSENT)
        read_text(out, report);
    json_decref(json);
}

void read_fio(struct tool_output *out)
{
    struct report report = {0};

    out->arguments = fio_options(out->arena, out->arguments, out->dir);
    read_last_report(out, &report);

    const bool together = has_option(out, &report, "new_group");
    const bool in_turn =
        has_option(out, &report, "stonewall") || has_option(out, &report, "wait_for_previous");
    join_groups(out, &report, together);
    tool_allow_for_buckets(out, 1.0 / 64, 0);
    if (report.jobs > 1 && ((together && in_turn) || has_option(out, &report, "wait_for") ||
                            has_option(out, &report, "startdelay")))
        tool_refuse(out, TOOL_THROUGHPUT,
                    "its report does not say which jobs ran together. Make each a workload");

    out->report.is_paced =
        has_option(out, &report, "rate_iops") || has_option(out, &report, "rate");
    for (const struct part *part = report.parts; part < report.parts + report.count; part++)
        if (part->rate > 0)
            tool_expect_part(out, part->metrics[TOOL_THROUGHPUT], part->rate, 0);
    if (report.has_error)
        tool_condemn(out, TOOL_THROUGHPUT, "a job had an error");
    tool_condemn_if(out, TOOL_THROUGHPUT, "err= *[1-9]");
}
