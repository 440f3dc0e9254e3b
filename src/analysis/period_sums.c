#include "analysis/period_sums.h"

#include <math.h>

#include "base/clock.h"
#include "base/stats.h"

static const struct workload_record *record_of(struct period_subject subject)
{
    return &subject.record->workloads[subject.workload];
}

static size_t value_count(struct period_subject subject)
{
    return record_of(subject)->counts.count + record_of(subject)->measures.count;
}

static bool adds_up(struct period_subject subject, size_t value)
{
    const struct workload_record *w = record_of(subject);

    return value < w->counts.count || measure_adds_up(&w->measures.at[value - w->counts.count]);
}

struct period_sum period_sum_zero(struct arena *arena, struct period_subject subject)
{
    return (struct period_sum){.values = NEW_ARRAY(arena, double, value_count(subject))};
}

void period_sum_add(struct period_sum *sum, struct period_subject subject,
                    const struct period_part *part, double times)
{
    const double wall_ns = (double)part_stretch(part, WASHOUT_QUARTERS).wall_ns;

    sum->wall_ns += times * wall_ns;
    sum->cpu_wait_ns += part->cpu_wait_ns != UNKNOWN ? times * (double)part->cpu_wait_ns : NAN;
    for (size_t i = 0; i < value_count(subject); i++)
        sum->values[i] += (i < part->value_count ? part->values[i] : NAN) * times *
                          (adds_up(subject, i) ? 1 : wall_ns);
}

static int64_t whole_number(double value)
{
    return fabs(value) < 0x1p62 ? llround(fmax(value, 0)) : UNKNOWN;
}

static struct measure rate_of_progress(struct arena *arena, struct period_subject subject,
                                       const struct period_sum *sum)
{
    const struct progress_record *progress =
        &subject.record->switchback->progress[subject.workload];
    const char *unit = *progress->unit ? progress->unit : progress->source;

    return progress_measure(arena_concat(arena, unit, "/s"), sum->work * SECOND / sum->wall_ns);
}

struct workload_record period_sum_record(struct arena *arena, struct period_subject subject,
                                         const struct period_sum *sum, bool has_progress)
{
    const struct workload_record *whole = record_of(subject);
    const double *value = sum->values;
    struct workload_record w = workload_record_blank(whole->index, whole->workload);

    w.cpus = whole->cpus;
    w.controls = whole->controls;
    w.wall_ns = whole_number(sum->wall_ns);
    w.cpu_wait_ns = whole_number(sum->cpu_wait_ns);
    for (size_t i = 0; i < whole->counts.count; i++, value++) {
        struct count count = whole->counts.at[i];

        if (whole_number(*value) != UNKNOWN) {
            count.value = (uint64_t)whole_number(*value);
        } else if (count_has_value(&count)) {
            count.status = COUNT_NOT_COUNTED;
            count.reason = "some periods did not count it. Count fewer events";
        }
        APPEND(arena, w.counts.at, w.counts.count, count);
    }
    if (has_progress)
        APPEND(arena, w.measures.at, w.measures.count, rate_of_progress(arena, subject, sum));
    for (size_t i = 0; i < whole->measures.count; i++, value++) {
        struct measure measure = whole->measures.at[i];

        measure.value = measure_adds_up(&measure) ? *value : *value / sum->wall_ns;
        APPEND(arena, w.measures.at, w.measures.count, measure);
    }
    return w;
}

/* The subject's part is drawn out, as the pacer's must be to take the time for the block's work. */
static void add_block(struct whole_run_sums *sums, struct period_subject subject, size_t pacer,
                      const struct weighed_block *weighed, double sign)
{
    const struct period_block *block = &subject.record->switchback->blocks[weighed->block];
    const struct period_part *alone = block_period(block, pacer)->parts;
    const struct period_part *mixed = block_period(block, ALL_TOGETHER)->parts;
    const double alone_ns = (double)part_stretch(&alone[pacer], WASHOUT_QUARTERS).wall_ns;
    const double mixed_ns = (double)part_stretch(&mixed[pacer], WASHOUT_QUARTERS).wall_ns;

    period_sum_add(&sums->alone, subject, &alone[subject.workload],
                   sign * weighed->alone_ns / alone_ns);
    period_sum_add(&sums->mixed, subject, &mixed[subject.workload],
                   sign * weighed->mixed_ns / mixed_ns);
    sums->alone.work += sign * weighed->work;
    sums->mixed.work += sign * weighed->work;
}

static struct measures measures_of(struct arena *arena, struct period_subject subject, size_t pacer,
                                   const struct period_sum *sum)
{
    const struct workload_record w =
        period_sum_record(arena, subject, sum, subject.workload == pacer);

    return workload_record_measures(arena, &w);
}

/* For one unit of the work. A derived measure is missing where its divisor is 0. */
static double level_of(struct measures measures, const struct measure *wanted, double work)
{
    for (const struct measure *m = measures.at; m < measures.at + measures.count; m++)
        if (m->kind == wanted->kind && same(m->name, wanted->name))
            return measure_adds_up(m) ? m->value / work : m->value;
    return NAN;
}

/* What each measure of one condition comes to, as the blocks are left out in turn. */
struct leavings {
    struct measures all;
    struct jackknife *values, *log_ratios;
};

static struct leavings leavings_of(struct arena *arena, struct measures all)
{
    return (struct leavings){all, NEW_ARRAY(arena, struct jackknife, all.count),
                             NEW_ARRAY(arena, struct jackknife, all.count)};
}

/* Only the mix bears the noise of the ratios. */
static void leavings_add(struct leavings *leavings, struct measures own, struct measures alone,
                         double work)
{
    for (size_t i = 0; i < leavings->all.count; i++) {
        const double value = level_of(own, &leavings->all.at[i], work);
        const double log_ratio = log(value / level_of(alone, &leavings->all.at[i], work));

        jackknife_add(&leavings->values[i], value);
        jackknife_add(&leavings->log_ratios[i], log_ratio);
    }
}

/*
 * Each phase of the run has its blocks, so differences between phases are no error of a ratio. What
 * the machine does to it is independent from block to block, since their order is drawn by lot.
 */
static struct block_noise noise_from(struct arena *arena, const struct leavings *leavings,
                                     struct blocks_worth worth)
{
    const struct block_noise noise = {NEW_ARRAY(arena, struct measure_noise, leavings->all.count),
                                      worth.degrees_of_freedom};

    for (size_t i = 0; i < leavings->all.count; i++) {
        const struct measure *measure = &leavings->all.at[i];
        const struct jackknife *values = &leavings->values[i];
        struct blocks_worth own = worth;

        if (!measure_adds_up(measure) && !measure->is_progress)
            own.least_error = 0;
        noise.at[i] = (struct measure_noise){
            values->values.mean > 0 ? jackknife_error(values) / values->values.mean : 0,
            blocks_error(own, &leavings->log_ratios[i])};
    }
    return noise;
}

struct whole_run_sums period_sums_over(struct arena *arena, struct period_subject subject,
                                       size_t pacer, const struct whole_run *run)
{
    SCOPED_ARENA(kept);
    const struct blocks_worth worth = blocks_worth(run->at, run->count);
    struct whole_run_sums sums = {period_sum_zero(arena, subject),
                                  .mixed = period_sum_zero(arena, subject)};

    for (size_t b = 0; b < run->count; b++)
        add_block(&sums, subject, pacer, &run->at[b], 1);

    struct leavings alone = leavings_of(&kept, measures_of(&kept, subject, pacer, &sums.alone));
    struct leavings mixed = leavings_of(&kept, measures_of(&kept, subject, pacer, &sums.mixed));
    for (size_t b = 0; b < run->count; b++) {
        SCOPED_ARENA(scratch);
        struct whole_run_sums rest = sums;

        rest.alone.values =
            arena_copy(&scratch, sums.alone.values, value_count(subject), sizeof(double));
        rest.mixed.values =
            arena_copy(&scratch, sums.mixed.values, value_count(subject), sizeof(double));
        add_block(&rest, subject, pacer, &run->at[b], -1);

        const struct measures rest_alone = measures_of(&scratch, subject, pacer, &rest.alone);
        leavings_add(&alone, rest_alone, rest_alone, rest.alone.work);
        leavings_add(&mixed, measures_of(&scratch, subject, pacer, &rest.mixed), rest_alone,
                     rest.alone.work);
    }
    sums.alone_noise = noise_from(
        arena, &alone, (struct blocks_worth){.degrees_of_freedom = worth.degrees_of_freedom});
    sums.mixed_noise = noise_from(arena, &mixed, worth);
    return sums;
}
