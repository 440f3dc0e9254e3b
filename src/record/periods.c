#include "record/periods.h"

#include <math.h>

#include "base/clock.h"

struct measure progress_measure(const char *unit, double rate)
{
    return (struct measure){"progress",
                            unit,
                            MEASURE_METRIC,
                            rate,
                            .running = 1,
                            .status = COUNT_COUNTED,
                            .higher_is_better = true,
                            .is_progress = true};
}

const struct period *block_period(const struct period_block *block, size_t alone)
{
    const struct period *period = block->periods;

    while (period->alone != alone)
        period++;
    return period;
}

struct stretch part_stretch(const struct period_part *part, size_t first)
{
    struct stretch sum = {0};

    for (size_t q = first; q < QUARTERS; q++) {
        sum.progress += part->quarters[q].progress;
        sum.wall_ns += part->quarters[q].wall_ns;
    }
    return sum;
}

double stretch_rate(struct stretch stretch)
{
    return stretch.wall_ns > 0 ? stretch.progress * SECOND / (double)stretch.wall_ns : NAN;
}

double part_rate(const struct period_part *part)
{
    return stretch_rate(part_stretch(part, WASHOUT_QUARTERS));
}

const struct period_part *block_part(const struct period_block *block, size_t alone,
                                     size_t workload)
{
    return &block_period(block, alone)->parts[workload];
}

double block_slowdown(const struct period_block *block, size_t workload)
{
    return part_rate(block_part(block, workload, workload)) /
           part_rate(block_part(block, ALL_TOGETHER, workload));
}

/* Then its hooks have taken most of the time in which it was to be measured. */
bool block_falls_between_starts(const struct period_block *block, size_t workload)
{
    const struct period_part *both[] = {block_part(block, workload, workload),
                                        block_part(block, ALL_TOGETHER, workload)};

    for (size_t i = 0; i < COUNT_OF(both); i++)
        for (size_t q = WASHOUT_QUARTERS; q < QUARTERS; q++)
            if (both[i]->quarters[q].wall_ns < block->period_ns / QUARTERS / 4)
                return true;
    return false;
}

bool block_is_crowded(const struct period_block *block, size_t workload)
{
    return block_part(block, workload, workload)->is_crowded ||
           block_part(block, ALL_TOGETHER, workload)->is_crowded;
}

double block_progress(const struct period_block *block, size_t workload)
{
    return part_stretch(block_part(block, workload, workload), 0).progress +
           part_stretch(block_part(block, ALL_TOGETHER, workload), 0).progress;
}

int64_t switchback_period_ns(const struct switchback_record *switchback)
{
    for (size_t b = switchback->count; b--;)
        if (!switchback->blocks[b].is_long)
            return switchback->blocks[b].period_ns;
    return 0;
}

static void part_emit(struct emitter *json, const struct period_part *part)
{
    if (!part->ran) {
        emit_null(json, NULL);
        return;
    }
    emit_object(json, NULL);
    emit_real(json, "progress_before", part->progress_before);
    emit_array(json, "progress");
    for (size_t q = 0; q < QUARTERS; q++)
        emit_real(json, NULL, part->quarters[q].progress);
    emit_end(json);
    emit_array(json, "wall_ns");
    for (size_t q = 0; q < QUARTERS; q++)
        emit_integer(json, NULL, part->quarters[q].wall_ns);
    emit_end(json);
    emit_integer(json, "cpu_ns", part->cpu_ns);
    emit_known(json, "cpu_wait_ns", part->cpu_wait_ns);
    emit_array(json, "values");
    for (size_t i = 0; i < part->value_count; i++)
        emit_real(json, NULL, part->values[i]);
    emit_end(json);
    emit_real(json, "other_load", round(part->other_load * 1e4) / 1e4);
    if (part->is_crowded)
        emit_bool(json, "crowded", true);
    emit_end(json);
}

static void block_emit(struct emitter *json, const struct period_block *block, size_t workloads)
{
    emit_object(json, NULL);
    emit_integer(json, "period_ns", block->period_ns);
    if (block->is_long)
        emit_bool(json, "long", true);
    emit_array(json, "periods");
    for (const struct period *period = block->periods; period < block->periods + block->count;
         period++) {
        emit_object(json, NULL);
        emit_unsigned_if(json, "alone", period->alone != ALL_TOGETHER, period->alone);
        emit_integer(json, "start_ns", period->start_ns);
        emit_array(json, "workloads");
        for (size_t i = 0; i < workloads; i++)
            part_emit(json, &period->parts[i]);
        emit_end(json);
        emit_end(json);
    }
    emit_end(json);
    emit_end(json);
}

void switchback_emit(struct emitter *json, const struct switchback_record *switchback)
{
    emit_array(json, "progress");
    for (size_t i = 0; i < switchback->workloads; i++) {
        const struct progress_record *progress = &switchback->progress[i];

        if (!progress->source) {
            emit_null(json, NULL);
            continue;
        }
        emit_object(json, NULL);
        emit_text(json, "source", progress->source);
        emit_text(json, "unit", progress->unit);
        emit_real(json, "of_completion", progress->of_completion);
        emit_end(json);
    }
    emit_end(json);
    emit_array(json, "blocks");
    for (size_t b = 0; b < switchback->count; b++)
        block_emit(json, &switchback->blocks[b], switchback->workloads);
    emit_end(json);
}

/* Times are bounded so that a record's may all be added, and amounts so that they fit a count. */
#define LONGEST_TIME (INT64_MAX >> 16)
#define MOST_AMOUNT 1e18

static double amount_of(struct parser *p, const json_t *value, const char *key)
{
    if (json_typeof(value) == JSON_NULL)
        return NAN;
    if ((json_typeof(value) != JSON_INTEGER && json_typeof(value) != JSON_REAL) ||
        json_number_value(value) < 0 || json_number_value(value) > MOST_AMOUNT) {
        field_reject(p, key);
        return NAN;
    }
    return json_number_value(value);
}

static struct period_part part_parse(struct parser *p, const json_t *object)
{
    const json_t *progress = field_optional(p, object, "progress", JSON_ARRAY);
    const json_t *times = field_optional(p, object, "wall_ns", JSON_ARRAY);
    struct period_part part = {.ran = true,
                               .progress_before = field_real(p, object, "progress_before", 0),
                               .cpu_ns =
                                   (int64_t)field_at_most(p, object, "cpu_ns", INT64_MAX >> 1),
                               .cpu_wait_ns = field_known(p, object, "cpu_wait_ns"),
                               .other_load = field_real(p, object, "other_load", NAN),
                               .is_crowded = field_truth(object, "crowded")};

    if (json_array_size(progress) != QUARTERS || json_array_size(times) != QUARTERS) {
        field_reject(p, "progress");
        return part;
    }
    for (size_t q = 0; q < QUARTERS; q++)
        part.quarters[q] = (struct stretch){
            fmax(amount_of(p, json_array_get(progress, q), "progress"), 0),
            (int64_t)field_bounded(p, json_array_get(times, q), "wall_ns", LONGEST_TIME)};
    FOR_EACH_ITEM (item, p, object, "values")
        APPEND(p->arena, part.values, part.value_count, amount_of(p, item, "values"));
    return part;
}

static struct period period_parse(struct parser *p, const json_t *object, size_t workloads)
{
    struct period period = {ALL_TOGETHER,
                            .start_ns = (int64_t)field_at_most(p, object, "start_ns", INT64_MAX)};
    size_t count = 0;

    if (field_optional(p, object, "alone", JSON_REAL))
        period.alone = (size_t)field_at_most(p, object, "alone", workloads - 1);
    FOR_EACH_ITEM (item, p, object, "workloads")
        APPEND(p->arena, period.parts, count,
               json_typeof(item) == JSON_NULL ? (struct period_part){0} : part_parse(p, item));
    if (count != workloads)
        field_reject(p, "workloads");
    return period;
}

/* Whether each period that it must have is there, and no other. */
static bool block_is_whole(const struct period_block *block,
                           const struct switchback_record *switchback)
{
    SCOPED_ARENA(scratch);
    bool *seen = NEW_ARRAY(&scratch, bool, switchback->workloads + 1);
    size_t expected = 1;

    for (size_t i = 0; i < switchback->workloads; i++)
        expected += switchback->progress[i].source != NULL;
    for (size_t i = 0; i < block->count; i++) {
        const size_t alone = block->periods[i].alone;
        const size_t place = alone == ALL_TOGETHER ? switchback->workloads : alone;

        if (seen[place] || (alone != ALL_TOGETHER && !switchback->progress[alone].source))
            return false;
        seen[place] = true;
    }
    return block->count == expected;
}

static struct progress_record progress_parse(struct parser *p, const json_t *object)
{
    if (json_typeof(object) == JSON_NULL)
        return (struct progress_record){.of_completion = NAN};
    return (struct progress_record){field_text(p, object, "source"), field_text(p, object, "unit"),
                                    field_real(p, object, "of_completion", NAN)};
}

struct switchback_record switchback_parse(struct parser *p, const json_t *object, size_t workloads)
{
    struct switchback_record switchback = {0};

    FOR_EACH_ITEM (item, p, object, "progress")
        APPEND(p->arena, switchback.progress, switchback.workloads, progress_parse(p, item));
    if (switchback.workloads != workloads || !workloads) {
        field_reject(p, "progress");
        return (struct switchback_record){0};
    }
    FOR_EACH_ITEM (item, p, object, "blocks") {
        struct period_block block = {.period_ns =
                                         (int64_t)field_at_most(p, item, "period_ns", LONGEST_TIME),
                                     .is_long = field_truth(item, "long")};

        FOR_EACH_ITEM (period, p, item, "periods")
            APPEND(p->arena, block.periods, block.count, period_parse(p, period, workloads));
        if (!p->bad_key && !block_is_whole(&block, &switchback))
            field_reject(p, "periods");
        APPEND(p->arena, switchback.blocks, switchback.count, block);
    }
    return switchback;
}
