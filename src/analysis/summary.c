#include "analysis/summary.h"

#include <math.h>

/* 0 for a workload that is not judged. */
static double member_precision(const struct member_summary *member)
{
    const struct estimate slowdown = member->slowdown->ratio;

    if (!member->slowdown->judged.finding)
        return 0;
    return isnan(slowdown.high) ? INFINITY : slowdown.high / slowdown.value - 1;
}

bool member_is_imprecise(const struct member_summary *member, double precision)
{
    return precision > 0 && member_precision(member) > precision;
}

double summary_precision(const struct summary *summary)
{
    double widest = 0;

    FOR_EACH_MIX (mix, summary)
        FOR_EACH_MEASURED (member, mix)
            widest = fmax(widest, member_precision(member));
    return widest;
}

const struct change *member_change_like(const struct member_summary *member,
                                        const struct measure *measure)
{
    FOR_EACH_CHANGE (change, member)
        if (change->measure.kind == measure->kind && same(change->measure.name, measure->name))
            return change;
    return NULL;
}

const struct change *change_in(const struct mix_summary *other, const struct mix_summary *mix,
                               const struct member_summary *member, const struct change *change)
{
    return other ? member_change_like(&other->members[member - mix->members], &change->measure)
                 : NULL;
}

const struct change *member_change(const struct member_summary *member, const char *name)
{
    const struct change *metric =
        member_change_like(member, &(struct measure){name, .kind = MEASURE_METRIC});

    if (metric)
        return metric;
    FOR_EACH_CHANGE (change, member)
        if (same(change->measure.name, name))
            return change;
    return NULL;
}

/* Parts from different rounds would not add up. */
static double gain_of(const struct member_summary *member, const char *name)
{
    const struct change *change = member_change(member, name);

    return change && change->rounds == member->changes[WALL_MEASURE].rounds
               ? change->difference.value
               : NAN;
}

struct time_split member_time_split(const struct member_summary *member)
{
    return (struct time_split){gain_of(member, "wall"), gain_of(member, "cpu"),
                               gain_of(member, "cpu_wait"), gain_of(member, "blocked")};
}

struct remainder member_remainder(const struct member_summary *member)
{
    const struct change *wall = &member->changes[WALL_MEASURE];
    const struct change *cpu = &member->changes[CPU_MEASURE];
    const bool is_parallel = cpu->before > 1.1 * wall->before;
    const struct change *whole = member->client || is_parallel ? cpu : wall;
    const struct time_split split = member_time_split(member);
    double rest_ns = member->gains.count ? whole->after - whole->before : NAN;

    for (size_t i = 0; i < member->gains.count; i++)
        rest_ns -= member->gains.at[i].mixed_ns - member->gains.at[i].solo_ns;
    if (whole == wall && !isnan(split.cpu_wait_ns))
        rest_ns -= split.cpu_wait_ns;
    if (whole == wall && !isnan(split.blocked_ns))
        rest_ns -= split.blocked_ns;
    return (struct remainder){whole, rest_ns};
}

struct mix_metrics mix_metrics_shown(const struct mix_summary *mix)
{
    SCOPED_ARENA(scratch);
    struct estimate *bounds = NULL;
    size_t count = 0;

    FOR_EACH_MEASURED (member, mix)
        APPEND(&scratch, bounds, count, change_shown(member->slowdown));
    return metrics_within(mix->metrics, bounds, count);
}

bool member_is_judged_by(const struct member_summary *member, const struct change *change)
{
    return !isnan(change->ratio.value) &&
           (change == member->slowdown || change->measure.kind == MEASURE_METRIC);
}

bool summary_judges(const struct summary *summary, const struct member_summary *member,
                    const struct change *change)
{
    const char *victim = summary->results->study.victim;

    return (!victim || same(member->name, victim)) && member_is_judged_by(member, change) &&
           !change->pooled_with;
}

struct member_summary *mix_first_copy(const struct mix_summary *mix,
                                      const struct member_summary *member)
{
    struct member_summary *first = mix->members;

    while (!same(first->name, member->name))
        first++;
    return first;
}

bool mix_pair(const struct mix_summary *mix, const struct member_summary **pair)
{
    size_t count = 0;

    FOR_EACH_MEASURED (member, mix)
        if (count++ < 2)
            pair[count - 1] = member;
    return count == 2;
}

/* Those beside themselves come first, since they are in the user's order. */
static void add_names(struct arena *arena, struct matrix *matrix, const struct mix_summary *mixes,
                      size_t count)
{
    const struct member_summary *pair[2];

    for (const struct mix_summary *mix = mixes; mix < mixes + count; mix++)
        if (mix_pair(mix, pair) && same(pair[0]->name, pair[1]->name))
            matrix_position(arena, matrix, pair[0]->name);
    for (const struct mix_summary *mix = mixes; mix < mixes + count; mix++) {
        if (mix_pair(mix, pair)) {
            matrix_position(arena, matrix, pair[0]->name);
            matrix_position(arena, matrix, pair[1]->name);
        }
    }
}

static size_t position_in(const struct matrix *matrix, const struct member_summary *member)
{
    return map_find_number(&matrix->positions, text_key(member->name)) - 1;
}

void matrix_put(struct matrix *matrix, const struct mix_summary *mix,
                const struct member_summary *member, const struct change *change)
{
    const struct member_summary *pair[2];

    if (!mix_pair(mix, pair))
        return;

    struct matrix_cell *cell = matrix_at(matrix, position_in(matrix, member),
                                         position_in(matrix, pair[member == pair[0]]));
    /* A pair may have run in both orders. */
    if (change->ratio.value > cell->slowdown.value)
        *cell = (struct matrix_cell){change->ratio, change_shown(change), change->judged.finding,
                                     cell->doubts, false};
    doubts_add(&cell->doubts, change == member->slowdown ? member->doubts : change->doubts);
    doubts_add(&cell->doubts, mix->failures);
}

bool matrix_fill(struct arena *arena, struct matrix *matrix, const struct mix_summary *mixes,
                 size_t count)
{
    add_names(arena, matrix, mixes, count);
    if (matrix->names.count > MATRIX_MOST_NAMES)
        return false;
    matrix_make_cells(arena, matrix);
    for (const struct mix_summary *mix = mixes; mix < mixes + count; mix++)
        FOR_EACH_MEASURED (member, mix)
            matrix_put(matrix, mix, member, member->slowdown);
    return true;
}

/* A pair that never gave a figure is not one that has yet to be measured. */
static void mark_failed_pair(struct matrix *matrix, const struct condition *mix)
{
    size_t positions[2] = {0}; /* from 1 */
    size_t count = 0;

    for (const struct participant *m = mix->members; m < mix->members + mix->count; m++)
        if (m->role == ROLE_MEASURED && count++ < 2)
            positions[count - 1] = map_find_number(&matrix->positions, text_key(m->name));
    if (count != 2 || !positions[0] || !positions[1] || mix->variant)
        return;
    for (size_t i = 0; i < 2; i++) {
        struct matrix_cell *cell = matrix_at(matrix, positions[i] - 1, positions[!i] - 1);

        if (!cell_is_known(cell))
            doubts_add(&cell->doubts, doubt(WARN_MISSING));
    }
}

bool matrix_of_study(struct arena *arena, struct matrix *matrix, const struct results *results,
                     const struct mix_summary *mixes, size_t count)
{
    *matrix = (struct matrix){0};
    add_names(arena, matrix, mixes, count);
    for (size_t t = 0; t < results->runs.timed.count; t++)
        if (results->runs.timed.at[t]->kind == TRIAL_SOLO && !results->runs.timed.at[t]->failure)
            matrix_position(arena, matrix, results->runs.timed.at[t]->condition->members->name);
    if (!matrix_fill(arena, matrix, mixes, count))
        return false;
    for (size_t t = 0; t < results->runs.timed.count; t++)
        if (results->runs.timed.at[t]->kind == TRIAL_MIX && results->runs.timed.at[t]->failure)
            mark_failed_pair(matrix, results->runs.timed.at[t]->condition);
    return true;
}
