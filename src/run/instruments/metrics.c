#include "run/instruments/metrics.h"

#include <math.h>
#include <sys/param.h>

#include "base/file.h"
#include "metrics/unit.h"
#include "presets/command.h"
#include "run/hooks/surroundings.h"
#include "run/instruments/metric_files.h"
#include "run/process/signals.h"

/* What one life has left to read. */
struct life_output {
    struct extent streams[RELAY_STREAMS];
    size_t latest;           /* the stream that was written last */
    struct file_copy *files; /* one for each metric, used by those that name a file */
    bool completed, finished;
    int64_t wall_ns;
};

struct state {
    struct life_output *lives;
    size_t count;
    int64_t printed[RELAY_STREAMS]; /* by all earlier lives */
    struct file_watch **watches;    /* likewise one for each metric, in the present life */
    bool is_open, completed;
    bool extracted; /* a job is reported twice */
    struct measures measures;
    struct warnings warnings;
};

static bool is_wanted(IGNORED const struct run *run, const struct member *member)
{
    return member->workload->metrics.count;
}

static void complete_life(struct probe p)
{
    ((struct state *)p.state)->completed = true;
}

static const char *path_of(struct arena *arena, struct probe p, const char *file)
{
    return path_join(arena, surroundings_path(arena, p.member, p.member->workload->dir),
                     surroundings_path(arena, p.member, file));
}

static bool open_life(struct probe p, IGNORED struct error *err)
{
    SCOPED_ARENA(scratch);
    struct state *state = p.state;
    const struct metrics metrics = p.member->workload->metrics;

    state->is_open = true;
    state->completed = false;
    if (!state->watches)
        state->watches = NEW_ARRAY(&p.run->arena, struct file_watch *, metrics.count);
    for (size_t i = 0; i < metrics.count; i++)
        if (metrics.at[i].file)
            state->watches[i] = file_watch_begin(&p.run->metric_files, p.member,
                                                 path_of(&scratch, p, metrics.at[i].file));
    return true;
}

static void close_life(struct probe p)
{
    struct state *state = p.state;

    if (!state->is_open)
        return;
    state->is_open = false;

    const struct metrics metrics = p.member->workload->metrics;
    const struct relay_position position = relay_position(p.member->relay);
    struct life_output life = {.latest = position.latest,
                               .files = NEW_ARRAY(&p.run->arena, struct file_copy, metrics.count),
                               .completed = state->completed,
                               .finished = p.member->history.outcome == OUTCOME_EXITED,
                               .wall_ns = p.member->meter.life.wall_ns};

    for (size_t i = 0; i < RELAY_STREAMS; i++) {
        life.streams[i] = (struct extent){position.spools[i], state->printed[i], position.bytes[i]};
        state->printed[i] = position.bytes[i];
    }
    for (size_t i = 0; i < metrics.count; i++)
        if (metrics.at[i].file)
            life.files[i] = file_watch_end(&p.run->metric_files, state->watches[i],
                                           relay_side_file(p.member->relay));
    APPEND(&p.run->arena, state->lives, state->count, life);
}

/* The metrics of one workload, over the lives that have been read so far. */
struct tally {
    struct arena *arena;
    struct metrics metrics;
    const struct preset *preset;
    struct strings arguments; /* of the preset's tool */
    const char *dir;
    struct mean {
        struct extraction all;
        double weight;
    } * means;
    bool is_paced;
    const char *shortfall;
};

static struct tool_report read_report(struct tally *tally, struct sources sources)
{
    const struct tool_report report =
        preset_read(tally->arena, tally->preset, tally->arguments, tally->dir, sources);

    tally->is_paced |= report.is_paced;
    tally->shortfall = tally->shortfall ? tally->shortfall : report.shortfall;
    return report;
}

/* `printed` is the preset's report from the life's streams. */
static struct extraction extract(struct tally *tally, size_t index, const struct life_output *life,
                                 const struct tool_report *printed)
{
    const struct metric *metric = &tally->metrics.at[index];
    const struct file_copy *file = &life->files[index];
    const struct extent streams[] = {life->streams[life->latest], life->streams[!life->latest]};
    const struct sources sources = {metric->file ? &file->extent : streams,
                                    metric->file ? 1 : COUNT_OF(streams), signals_ending_pending};
    struct extraction found;

    if (file->result != COPY_MADE)
        return (struct extraction){
            file->result == COPY_NOT_WRITTEN ? METRIC_ABSENT : METRIC_UNREADABLE,
            .reason = file_copy_complaint(tally->arena, *file, metric->file)};
    if (metric->from_preset) {
        const struct tool_report report = metric->file ? read_report(tally, sources) : *printed;

        found = tool_report_metric(&report, metric->name);
    } else {
        found = metric_extract(tally->arena, metric, sources);
    }
    return metric_check_worth(tally->arena, metric, sources, found);
}

static void add_to_mean(struct mean *mean, struct extraction one, double weight)
{
    struct printed_value *value = &mean->all.value;

    if (one.result != METRIC_FOUND || mean->weight == 0) {
        *mean = (struct mean){one, weight};
    } else if (!values_have_same_unit(&one.value, value)) {
        mean->all = (struct extraction){METRIC_UNREADABLE, .reason = MIXED_UNITS};
    } else {
        mean->weight += weight;
        value->number += (one.value.number - value->number) * (weight / mean->weight);
        value->resolution += (one.value.resolution - value->resolution) * (weight / mean->weight);
    }
}

static void add_life(struct tally *tally, const struct life_output *life)
{
    const struct tool_report printed =
        tally->preset ? read_report(tally, (struct sources){life->streams, RELAY_STREAMS, NULL})
                      : (struct tool_report){0};

    for (size_t i = 0; i < tally->metrics.count; i++) {
        const struct metric *metric = &tally->metrics.at[i];
        const bool is_rate = measure_is_rate(metric->higher_is_better, metric->unit);
        struct mean *mean = &tally->means[i];

        if (mean->weight == 0 || mean->all.result == METRIC_FOUND)
            add_to_mean(mean, extract(tally, i, life, &printed),
                        is_rate ? (double)MAX(life->wall_ns, 1) : 1);
    }
}

/* Whole completions where the record has means; else those that finished; else the only one. */
static bool counts(const struct state *state, const struct life_output *life, bool means)
{
    return means ? life->completed : life->finished || state->count == 1;
}

static struct tally tally_of(struct arena *arena, const struct state *state,
                             const struct workload_record *w)
{
    const struct metrics metrics = w->workload->metrics;
    const bool failed = workload_record_failed(w) || w->error;
    struct tally tally = {arena, metrics, .means = NEW_ARRAY(arena, struct mean, metrics.count)};

    if (metrics.preset) {
        tally.preset = preset_named(metrics.preset);
        tally.arguments = tool_arguments(arena, tally.preset, w->workload->argv);
        tally.dir = w->workload->dir;
    }
    for (size_t i = 0; i < metrics.count; i++)
        tally.means[i].all =
            (struct extraction){METRIC_UNREADABLE, .reason = failed ? "the workload failed"
                                                                    : "it has no whole completion"};
    for (size_t i = 0; !failed && i < state->count; i++)
        if (counts(state, &state->lives[i], w->means))
            add_life(&tally, &state->lives[i]);
    return tally;
}

/*
 * A fixed throughput cannot show a slowdown, so the first latency that was printed leads. If none
 * was, the first of all does, and has no value.
 */
static size_t leader_of(const struct tally *tally)
{
    if (!tally->is_paced || !tally->metrics.at->from_preset)
        return 0;
    for (size_t i = 1; i < tally->metrics.count; i++)
        if (tally->metrics.at[i].from_preset && tally->means[i].all.result != METRIC_ABSENT)
            return i;
    return 1;
}

static void add_metric(struct arena *arena, struct state *state, const struct workload_record *w,
                       const struct metric *metric, struct extraction mean, bool leads)
{
    const bool found = mean.result == METRIC_FOUND;

    if (mean.result == METRIC_ABSENT && metric->optional && !leads)
        return;
    APPEND(arena, state->measures.at, state->measures.count,
           {metric->name,
            mean.value.is_time || unit_is_time(metric->unit) ? "ns"
            : metric->unit && *metric->unit                  ? metric->unit
                                                             : arena_strdup(arena, mean.value.unit),
            MEASURE_METRIC, found ? mean.value.number : NAN, 1,
            found ? COUNT_COUNTED : COUNT_NOT_COUNTED, mean.reason,
            .higher_is_better = metric->higher_is_better, .leads = leads,
            .resolution = found && !metric->is_exact ? mean.value.resolution : 0});
    if (!found && !workload_record_failed(w))
        warnings_add_about(arena, &state->warnings,
                           mean.result == METRIC_WORTHLESS ? WARN_CENSORED : WARN_METRIC_MISSING,
                           w->workload->name, "has no valid '%s': %s", metric->name, mean.reason);
    else if (found && !w->counted_to_exit && workload_is_measured(w->workload))
        warnings_add_about(arena, &state->warnings, WARN_CENSORED, w->workload->name,
                           "ran past the end of the window, so its metrics do not cover the same "
                           "time. --until all waits for it");
}

static void add_metrics(struct arena *arena, struct state *state, const struct workload_record *w)
{
    const struct tally tally = tally_of(arena, state, w);
    const size_t leader = leader_of(&tally);

    for (size_t i = 0; i < tally.metrics.count; i++)
        add_metric(arena, state, w, &tally.metrics.at[i], tally.means[i].all, i && i == leader);
    if (tally.shortfall)
        warnings_add_about(arena, &state->warnings, WARN_RATE_MISSED, w->workload->name,
                           "fell short of its rate: %s. Its latencies are not those of that load. "
                           "Lower the rate, or give it more connections",
                           tally.shortfall);
}

static void report(struct probe p, struct arena *arena, struct workload_record *w,
                   struct warnings *warnings)
{
    struct state *state = p.state;

    close_life(p); /* --per-process keeps the instruments of a queue's last job open */
    if (!state->extracted)
        add_metrics(&p.run->arena, state, w);
    state->extracted = true;
    for (size_t i = 0; i < state->measures.count; i++)
        APPEND(arena, w->measures.at, w->measures.count, state->measures.at[i]);
    warnings_merge(arena, warnings, state->warnings);
}

const struct instrument metrics_instrument = {
    sizeof(struct state),      is_wanted,           open_life,
    .complete = complete_life, .close = close_life, .report = report};
