#include "study/settling.h"

#include <math.h>
#include <sys/param.h>

/* The logarithms of a step that counts as a change, and of one that does if it is steady. */
#define CLEAR_CHANGE 0.1
#define STEADY_CHANGE 0.02

/* In CPUs. A service that is so busy may be compiling, in stages that a short look would miss. */
#define NOTICEABLE_BUSYNESS 0.05
#define LEAST_TIME SECOND
#define LEAST_TIME_IF_BUSY (5 * SECOND)
#define LONG_TIME (30 * SECOND) /* two runs that take this long may be enough */

/* Warming up ends at the first of two bounds, each of which takes both its runs and its time. */
static const struct {
    size_t runs;
    int64_t ns;
} bounds[] = {{60, 10 * SECOND}, {5, 60 * SECOND}};

double cpus_used_by(const struct workload_record *w)
{
    SCOPED_ARENA(scratch);
    const struct measures all = workload_record_measures(&scratch, w);

    return all.at[CPU_MEASURE].value / all.at[WALL_MEASURE].value;
}

double services_busyness(const struct record *record)
{
    double sum = 0;

    for (size_t i = 0; i < record->count; i++)
        if (record->workloads[i].workload->role == ROLE_SERVICE)
            sum += fmax(cpus_used_by(&record->workloads[i]), 0);
    return sum;
}

static void add_value(struct arena *arena, struct settling *settling, const char *name,
                      double badness, bool leads)
{
    size_t i = 0;

    if (!isnormal(badness) || badness < 0)
        return;
    while (i < settling->trend_count && !same(settling->trends[i].name, name))
        i++;
    if (i == settling->trend_count)
        APPEND(arena, settling->trends, settling->trend_count,
               {arena_strdup(arena, name), .leads = leads});
    APPEND(arena, settling->trends[i].logarithms, settling->trends[i].count, log(badness));
}

void settling_add(struct arena *arena, struct settling *settling, const struct record *record)
{
    SCOPED_ARENA(scratch);
    const double busyness = services_busyness(record);
    const struct measures all = workload_record_measures(&scratch, record->workloads);
    const size_t primary = measures_primary(all);

    for (size_t i = 0; i < all.count; i++) {
        const struct measure *m = &all.at[i];

        if (i == primary || m->kind == MEASURE_METRIC)
            add_value(arena, settling, m->name, m->higher_is_better ? 1 / m->value : m->value,
                      i == primary);
    }
    /* At a fixed rate, this shows a compiler at work when the latencies hardly do. */
    add_value(arena, settling, "", fmax(busyness, NOTICEABLE_BUSYNESS), false);
    settling->was_busy |= busyness > NOTICEABLE_BUSYNESS;
    settling->runs++;
    settling->spent_ns += record->time_ns;
}

struct extremes {
    double best, worst;
};

static struct extremes extremes_of(const double *values, size_t count)
{
    struct extremes found = {INFINITY, -INFINITY};

    for (size_t i = 0; i < count; i++)
        found = (struct extremes){fmin(found.best, values[i]), fmax(found.worst, values[i])};
    return found;
}

static bool moves_steadily(const double *values, size_t count)
{
    const double whole = values[count - 1] - values[0];

    for (size_t i = 1; i < count; i++)
        if ((values[i] - values[i - 1]) * whole <= 0)
            return false;
    return count > 2 && fabs(whole) > STEADY_CHANGE;
}

/*
 * Sets the latest runs, one `part` of all, against those before. Noise makes a run worse and seldom
 * better, so one new best is a change, but it takes all of them to show a decline.
 */
static bool is_changing(const struct trend *trend, size_t part)
{
    if (trend->count < 2)
        return trend->leads;

    const size_t latest = MIN(MAX(trend->count / part, 2), trend->count - 1);
    const size_t earlier = trend->count - latest;
    const size_t steady = MIN(trend->count, MAX(latest / 2 + 1, 3));
    const struct extremes before = extremes_of(trend->logarithms, earlier);
    const struct extremes now = extremes_of(trend->logarithms + earlier, latest);

    return now.best < before.best - CLEAR_CHANGE || now.best > before.worst + CLEAR_CHANGE ||
           (trend->leads && moves_steadily(trend->logarithms + trend->count - steady, steady));
}

static bool any_is_changing(const struct settling *settling, size_t part)
{
    for (size_t i = 0; i < settling->trend_count; i++)
        if (is_changing(&settling->trends[i], part))
            return true;
    return false;
}

enum warmth settling_judge(const struct settling *settling, uint64_t least_runs)
{
    const size_t fewest = settling->spent_ns >= LONG_TIME ? 2 : 3;
    const int64_t least_ns = settling->was_busy ? LEAST_TIME_IF_BUSY : LEAST_TIME;

    if (settling->runs < MAX(fewest, least_runs) || settling->spent_ns < least_ns)
        return WARMTH_RISING;
    if (!any_is_changing(settling, 2))
        return WARMTH_SETTLED;
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        if (settling->runs >= bounds[i].runs && settling->spent_ns >= bounds[i].ns)
            return any_is_changing(settling, 4) ? WARMTH_NEVER : WARMTH_SETTLED;
    return WARMTH_RISING;
}
