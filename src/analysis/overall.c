#include "analysis/overall.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/slowdown.h"

/* A row or a column, while it is gathered. */
struct line {
    const char *name;
    size_t matrix;
    struct slowdowns latest, planned;
    struct overall overall;
};

struct lines {
    struct line *at;
    size_t count;
    struct map positions; /* from 1 */
};

static void add_cell(struct arena *arena, struct lines *lines, size_t matrix, const char *name,
                     struct slowdown cell)
{
    const struct mix_summary *early = cell.mix->planned;
    size_t *position =
        map_number(arena, &lines->positions, text_key(arena_printf(arena, "%zu %s", matrix, name)));

    if (!*position) {
        APPEND(arena, lines->at, lines->count, {name, .matrix = matrix});
        *position = lines->count;
    }

    struct line *line = &lines->at[*position - 1];
    const struct change *planned = change_in(early, cell.mix, cell.member, cell.change);
    APPEND(arena, line->latest.at, line->latest.count, cell);
    if (planned && cell.change->judged.looks.planned.share > 0)
        APPEND(arena, line->planned.at, line->planned.count, {early, .change = planned});
}

/* What one round has made the cells differ from their means, in all. */
struct round_sum {
    double pull;
    uint32_t repetition;
};

/*
 * Cells share the noise of a round, and may have different rounds. So each round gives one term,
 * from the cells that it has. A cell of few rounds pulls further in each of them.
 */
static struct evidence evidence_of_cells(struct slowdowns cells)
{
    SCOPED_ARENA(scratch);
    const double count = (double)cells.count;
    struct map positions = {0};
    size_t rounds = 0, fewest = SIZE_MAX, all_terms = 0;
    double mean = 0, rounding = 0, least_variance = 0;
    struct inner_noise inner = {0};

    for (size_t i = 0; i < cells.count; i++)
        all_terms += cells.at[i].change->terms.count;

    struct round_sum *sums = NEW_ARRAY(&scratch, struct round_sum, all_terms);
    for (const struct slowdown *cell = cells.at; cell < cells.at + cells.count; cell++) {
        const struct sample terms = cell->change->terms;
        const double own_mean = log(cell->change->ratio.value);
        const double n = (double)terms.count;

        for (size_t r = 0; r < terms.count; r++) {
            const struct trial_result *run = cell->mix->trials.at[cell->change->positions[r]];
            size_t *position =
                map_number(&scratch, &positions, NUMBER_KEY(run->source, run->round));

            if (!*position) {
                sums[rounds++].repetition = terms.repetitions ? terms.repetitions[r] : 0;
                *position = rounds;
            }
            sums[*position - 1].pull += (terms.values[r] - own_mean) / sqrt(n * fmax(n - 1, 1));
        }
        mean += own_mean / count;
        rounding += terms.rounding / count;
        least_variance += cell->change->alone_variance / (count * count);
        inner = inner_noise_plus(inner, terms.inner, 0);
        inner.error = hypot(inner.error, terms.inner.error / sqrt(n) / count);
        fewest = MIN(fewest, terms.count);
    }

    const double n = (double)rounds;
    double *terms = NEW_ARRAY(&scratch, double, rounds);
    uint32_t *repetitions = NEW_ARRAY(&scratch, uint32_t, rounds);
    for (size_t r = 0; r < rounds; r++) {
        terms[r] = mean + sums[r].pull * sqrt(n * (n - 1)) / count;
        repetitions[r] = sums[r].repetition;
    }

    inner.error *= sqrt(n);

    struct evidence evidence =
        evidence_of((struct sample){terms, rounds, repetitions, rounding, inner}, least_variance);
    /* It is as well known as its cell with the fewest rounds. */
    evidence.degrees_of_freedom =
        MIN(evidence.degrees_of_freedom, fewest - 1 + inner.degrees_of_freedom);
    evidence.rounds = fewest;
    return evidence;
}

static struct overall overall_of(struct arena *arena, const struct line *line)
{
    struct overall overall = {line->name, .setting = line->latest.at->mix->condition};
    struct looks *looks = &overall.judged.looks;
    size_t most_rounds = 0;

    for (size_t i = 0; i < line->latest.count; i++) {
        APPEND(arena, overall.cells, overall.count, line->latest.at[i].change);
        most_rounds = MAX(most_rounds, line->latest.at[i].change->rounds);
    }
    looks->latest = evidence_of_cells(line->latest);
    overall.slowdown = evidence_bounds(looks->latest, RISK);
    looks->latest.share = look_share(most_rounds);
    if (line->planned.count == line->latest.count) {
        looks->planned = evidence_of_cells(line->planned);
        looks->planned.share = PLANNED_LOOK_SHARE;
    }
    return overall;
}

static int by_matrix_and_greatest_first(const void *left, const void *right)
{
    const struct line *a = left;
    const struct line *b = right;
    const double x = a->overall.slowdown.value, y = b->overall.slowdown.value;

    if (a->matrix != b->matrix)
        return ORDER(a->matrix, b->matrix);
    return x != y ? ORDER(y, x) : strcmp(a->name, b->name);
}

static struct overalls overalls_of(struct arena *arena, struct lines lines)
{
    struct overalls all = {0};

    for (size_t i = 0; i < lines.count; i++)
        lines.at[i].overall = overall_of(arena, &lines.at[i]);
    if (lines.count)
        qsort(lines.at, lines.count, sizeof *lines.at, by_matrix_and_greatest_first);
    for (size_t i = 0; i < lines.count; i++)
        APPEND(arena, all.at, all.count, lines.at[i].overall);
    return all;
}

void overalls_find(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct lines rows = {0}, columns = {0};
    struct map matrices = {0};

    FOR_EACH_MIX (mix, summary) {
        const struct member_summary *pair[2];

        if (!mix_pair(mix, pair))
            continue;

        const char *setting = params_format(&scratch, condition_factors(&scratch, mix->condition));
        size_t *matrix = map_number(&scratch, &matrices, text_key(setting));
        *matrix = *matrix ? *matrix : matrices.count;
        for (size_t i = 0; i < 2; i++) {
            const struct slowdown cell = {mix, pair[i], pair[i]->slowdown};

            if (!summary_judges(summary, pair[i], cell.change))
                continue;
            add_cell(&scratch, &rows, *matrix, pair[i]->name, cell);
            add_cell(&scratch, &columns, *matrix, pair[!i]->name, cell);
        }
    }
    summary->victims = overalls_of(arena, rows);
    summary->aggressors = overalls_of(arena, columns);
}

void overalls_enrol(struct overalls overalls, const char *key, struct pools *pools,
                    struct family *family)
{
    for (struct overall *each = overalls.at; each < overalls.at + overalls.count; each++) {
        if (each->count < 2)
            continue;
        pools_add(pools, arena_printf(pools->arena, "%zu %s", each->setting->machine->number, key),
                  each->name, &each->judged.looks);
        family_add(pools->arena, family, &each->judged);
    }
}

/* If all the cells' bounds hold, so do their geometric means. */
static struct estimate bounds_from_cells(const struct overall *overall)
{
    struct estimate bounds = {overall->slowdown.value, 1, 1};

    for (size_t i = 0; i < overall->count; i++) {
        bounds.low *= pow(overall->cells[i]->judged.bounds.low, 1 / (double)overall->count);
        bounds.high *= pow(overall->cells[i]->judged.bounds.high, 1 / (double)overall->count);
    }
    return bounds;
}

void overalls_conclude(struct overalls overalls, double margin)
{
    for (struct overall *each = overalls.at; each < overalls.at + overalls.count; each++) {
        if (each->count == 1)
            each->judged = each->cells[0]->judged;
        else
            judgement_narrow(&each->judged, bounds_from_cells(each), margin);
        for (size_t i = 0; i < each->count; i++) {
            doubts_add(&each->doubts, each->cells[i]->doubts);
        }
        judgement_heed(&each->judged, each->doubts);
    }
}
