#include "run/metrics.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/file.h"
#include "metrics/extract.h"
#include "run/signals.h"
#include "run/surroundings.h"

/* What one life has left to read. */
struct life_output {
    struct extent streams[RELAY_STREAMS];
    struct extent *files; /* copies, one for each metric; a negative `fd` if it was not written */
    bool completed, finished;
    int64_t wall_ns;
};

struct state {
    struct life_output *lives;
    size_t count;
    int64_t printed[RELAY_STREAMS]; /* by all earlier lives */
    struct stat *before;            /* each metric's file, as the present life found it */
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
    if (!state->before)
        state->before = NEW_ARRAY(&p.run->arena, struct stat, metrics.count);
    for (size_t i = 0; i < metrics.count; i++)
        if (metrics.at[i].file &&
            stat(path_of(&scratch, p, metrics.at[i].file), &state->before[i]) != 0)
            state->before[i] = (struct stat){0};
    return true;
}

/* The next life may write over it. What an earlier one has left is not this one's result. */
static struct extent copy_file(struct probe p, const char *file, const struct stat *before)
{
    SCOPED_ARENA(scratch);
    SCOPED_FD source =
        open(path_of(&scratch, p, file), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    const int copies = relay_side_file(p.member->relay);
    const int64_t start = lseek(copies, 0, SEEK_END);
    struct stat now;

    if (fstat(source, &now) != 0 || !S_ISREG(now.st_mode) ||
        (same_file(&now, before) && now.st_size == before->st_size &&
         now.st_ctim.tv_sec == before->st_ctim.tv_sec &&
         now.st_ctim.tv_nsec == before->st_ctim.tv_nsec))
        return (struct extent){.fd = -1};
    while (sendfile(copies, source, NULL, INT32_MAX / 2) > 0)
        continue;

    /* Where the copy is short, nothing can be read. */
    const int64_t end = lseek(copies, 0, SEEK_END);
    return end - start >= now.st_size ? (struct extent){copies, start, end}
                                      : (struct extent){copies, INT64_MAX - 1, INT64_MAX};
}

static void close_life(struct probe p)
{
    struct state *state = p.state;

    if (!state->is_open)
        return;
    state->is_open = false;

    const struct metrics metrics = p.member->workload->metrics;
    const struct relay_position position = relay_position(p.member->relay);
    struct life_output life = {.files = NEW_ARRAY(&p.run->arena, struct extent, metrics.count),
                               .completed = state->completed,
                               .finished = p.member->history.outcome == OUTCOME_EXITED,
                               .wall_ns = p.member->meter.life.wall_ns};

    for (size_t i = 0; i < RELAY_STREAMS; i++) {
        life.streams[i != position.latest] =
            (struct extent){position.spools[i], state->printed[i], position.bytes[i]};
        state->printed[i] = position.bytes[i];
    }
    for (size_t i = 0; i < metrics.count; i++)
        if (metrics.at[i].file)
            life.files[i] = copy_file(p, metrics.at[i].file, &state->before[i]);
    APPEND(&p.run->arena, state->lives, state->count, life);
}

static struct extraction extract(struct arena *arena, const struct metric *metric, size_t index,
                                 const struct life_output *life)
{
    if (!metric->file)
        return metric_extract(arena, metric, life->streams, RELAY_STREAMS, signals_ending_pending);
    if (life->files[index].fd >= 0)
        return metric_extract(arena, metric, &life->files[index], 1, signals_ending_pending);
    return (struct extraction){
        .reason = arena_printf(arena, "it did not write the file '%s'", metric->file)};
}

/* Whole completions where the record has means; else those that finished; else the only one. */
static bool counts(const struct state *state, const struct life_output *life, bool means)
{
    return means ? life->completed : life->finished || state->count == 1;
}

static struct extraction mean_of(struct probe p, size_t index, const struct workload_record *w)
{
    const struct state *state = p.state;
    struct extraction mean = {METRIC_UNREADABLE, .reason = "it has no whole completion"};
    const struct metric *metric = &w->workload->metrics.at[index];
    const bool is_rate = measure_is_rate(metric->higher_is_better, metric->unit);
    double weights = 0;

    if (workload_record_failed(w) || w->error)
        return (struct extraction){METRIC_UNREADABLE, .reason = "the workload failed"};
    for (const struct life_output *life = state->lives; life < state->lives + state->count;
         life++) {
        if (!counts(state, life, w->means))
            continue;

        const struct extraction one = extract(&p.run->arena, metric, index, life);
        const double weight = is_rate ? (double)MAX(life->wall_ns, 1) : 1;
        if (one.result != METRIC_FOUND)
            return one;
        if (weights > 0 && one.value.is_time != mean.value.is_time)
            return (struct extraction){
                METRIC_UNREADABLE,
                .reason = "only some of its values have a unit of time. Give it a 'unit'"};
        weights += weight;
        mean = (struct extraction){
            METRIC_FOUND,
            {mean.value.number + (one.value.number - mean.value.number) * (weight / weights),
             one.value.is_time},
            NULL};
    }
    return mean;
}

static void add_metric(struct probe p, size_t index, const struct workload_record *w)
{
    struct state *state = p.state;
    struct arena *arena = &p.run->arena;
    const struct metric *metric = &w->workload->metrics.at[index];
    const struct extraction mean = mean_of(p, index, w);
    const bool found = mean.result == METRIC_FOUND;

    if (mean.result == METRIC_ABSENT && metric->optional)
        return;
    APPEND(arena, state->measures.at, state->measures.count,
           {metric->name,
            mean.value.is_time || unit_is_time(metric->unit) ? "ns"
            : metric->unit                                   ? metric->unit
                                                             : "",
            MEASURE_METRIC, found ? mean.value.number : NAN, 1,
            found ? COUNT_COUNTED : COUNT_NOT_COUNTED, mean.reason,
            .higher_is_better = metric->higher_is_better});
    if (!found && !workload_record_failed(w))
        warnings_add_about(arena, &state->warnings,
                           mean.result == METRIC_WORTHLESS ? WARN_CENSORED : WARN_METRIC_MISSING,
                           w->workload->name, "has no valid '%s': %s", metric->name, mean.reason);
    else if (found && !w->counted_to_exit && !w->workload->background)
        warnings_add_about(arena, &state->warnings, WARN_CENSORED, w->workload->name,
                           "ran past the end of the window, so its metrics do not cover the same "
                           "time. --until all waits for it");
}

static void report(struct probe p, struct arena *arena, struct workload_record *w,
                   struct warnings *warnings)
{
    struct state *state = p.state;

    close_life(p); /* --per-process keeps the instruments of a queue's last job open */
    for (size_t i = 0; !state->extracted && i < w->workload->metrics.count; i++)
        add_metric(p, i, w);
    state->extracted = true;
    for (size_t i = 0; i < state->measures.count; i++)
        APPEND(arena, w->measures.at, w->measures.count, state->measures.at[i]);
    warnings_merge(arena, warnings, state->warnings);
}

const struct instrument metrics_instrument = {
    sizeof(struct state),      is_wanted,           open_life,
    .complete = complete_life, .close = close_life, .report = report};
