#include "analysis/prediction.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/model.h"
#include "base/hash.h"
#include "base/random.h"
#include "base/stats.h"

#define COVERAGE 0.9
#define LEAST_GAIN 1.3 /* of the model over the mean, in standard errors: 90% sure */

enum {
    LEAST_CHECK_PAIRS = 5, /* their ten cells are the fewest that give a band of 90% */
    LEAST_CO_RUNNERS = 2
};

struct predictor {
    struct arena *arena;
    const struct matrix *matrix;
    size_t count;
    size_t *co_runners;               /* that each workload has been measured beside */
    size_t probes[PREDICTION_PROBES]; /* those with the most */
    struct prediction *result;
};

size_t prediction_check_pairs(size_t workloads)
{
    const size_t others = workloads > PREDICTION_PROBES ? workloads - PREDICTION_PROBES : 1;
    const size_t count = MIN(MIN(MAX(workloads * 7 / 10, 10), 20), others * (others - 1) / 4);

    return count < LEAST_CHECK_PAIRS ? 0 : count;
}

static void ask_for(const struct predictor *p, size_t a, size_t b)
{
    if (!matrix_has_measured(p->matrix, (struct pair){a, b}) &&
        !cell_is_barred(matrix_at(p->matrix, a, b)))
        APPEND(p->arena, p->result->next.at, p->result->next.count, {MIN(a, b), MAX(a, b)});
}

static bool is_probe(const struct predictor *p, size_t workload, size_t probes)
{
    for (size_t i = 0; i < probes; i++)
        if (p->probes[i] == workload)
            return true;
    return false;
}

/*
 * The best that is not among the first `probes`. Names settle ties, so their order does not matter.
 */
static size_t best_by(const struct predictor *p, const double *scores, size_t probes)
{
    const char **names = p->matrix->names.at;
    size_t best = SIZE_MAX;

    for (size_t w = 0; w < p->count; w++)
        if (!is_probe(p, w, probes) &&
            (best == SIZE_MAX || scores[w] > scores[best] ||
             (scores[w] == scores[best] && strcmp(names[w], names[best]) < 0)))
            best = w;
    return best;
}

static void survey(struct predictor *p)
{
    double *scores = NEW_ARRAY(p->arena, double, p->count);

    p->co_runners = NEW_ARRAY(p->arena, size_t, p->count);
    for (size_t w = 0; w < p->count; w++) {
        for (size_t other = 0; other < p->count; other++)
            p->co_runners[w] += other != w && (cell_is_known(matrix_at(p->matrix, w, other)) ||
                                               cell_is_known(matrix_at(p->matrix, other, w)));
        scores[w] = (double)p->co_runners[w];
    }
    for (size_t i = 0; i < PREDICTION_PROBES; i++)
        p->probes[i] = best_by(p, scores, i);
}

static struct model fit_without(const struct predictor *p, struct pair_list left_out)
{
    SCOPED_ARENA(scratch);
    bool *out = NEW_ARRAY(&scratch, bool, p->count * p->count);
    struct model_point *points = NULL;
    size_t count = 0;

    for (const struct pair *pair = left_out.at; pair < left_out.at + left_out.count; pair++)
        out[pair->a * p->count + pair->b] = out[pair->b * p->count + pair->a] = true;
    for (size_t i = 0; i < p->count * p->count; i++)
        if (cell_is_measured(&p->matrix->cells[i]) && !out[i])
            APPEND(&scratch, points, count,
                   {i / p->count, i % p->count, log(p->matrix->cells[i].slowdown.value)});
    return model_fit(p->arena, points, count, p->count);
}

/*
 * The first is the worst beside itself, and so both sensitive and aggressive. The second is the
 * mildest. The third is sensitive, with a pressure unlike theirs.
 */
static size_t choose_probe(const struct predictor *p, size_t probes)
{
    const struct model model = fit_without(p, (struct pair_list){0});
    double *scores = NEW_ARRAY(p->arena, double, p->count);

    for (size_t w = 0; w < p->count; w++)
        scores[w] = probes == 0 ? matrix_at(p->matrix, w, w)->slowdown.value
                    : probes == 1
                        ? -model.pressures[w]
                        : fabs(model.sensitivities[w]) *
                              fmin(fabs(model.pressures[w] - model.pressures[p->probes[0]]),
                                   fabs(model.pressures[w] - model.pressures[p->probes[1]]));
    return best_by(p, scores, probes);
}

/* Some pairs may never run, so a step counts as done once a good part of it is. */
static bool ask_for_probes(const struct predictor *p)
{
    size_t diagonal = 0, thin = 0, probes = 0;

    for (size_t w = 0; w < p->count; w++) {
        diagonal += cell_is_known(matrix_at(p->matrix, w, w));
        thin += p->co_runners[w] < PREDICTION_PROBES;
        probes += p->co_runners[w] > MAX(PREDICTION_PROBES, p->count / 4);
    }
    if (2 * thin < p->count || probes >= PREDICTION_PROBES)
        return false;

    const size_t probe = 2 * diagonal < p->count ? SIZE_MAX : choose_probe(p, probes);
    for (size_t w = 0; w < p->count; w++)
        if (w != probe)
            ask_for(p, w, probe == SIZE_MAX ? w : probe);
    return true;
}

/* As one that was added later. */
static void ask_for_latecomers(const struct predictor *p)
{
    for (size_t w = 0; w < p->count; w++)
        if (p->co_runners[w] < LEAST_CO_RUNNERS && !is_probe(p, w, PREDICTION_PROBES))
            for (size_t i = 0; i < PREDICTION_PROBES; i++)
                ask_for(p, w, p->probes[i]);
}

static uint64_t lot_of(const char *name)
{
    uint64_t hash = hash_text(HASH_START, name);

    return random_next(&hash);
}

static int by_lot(const void *a, const void *b, void *names)
{
    return ORDER(lot_of(((const char **)names)[*(const size_t *)a]),
                 lot_of(((const char **)names)[*(const size_t *)b]));
}

/*
 * All pairs without a probe, in a random order that takes each workload about equally often. The
 * workloads stand in a ring by a hash of their names, so the order is the same every time.
 */
static struct pair_list draw_pairs(struct arena *arena, const struct predictor *p)
{
    size_t *ring = NEW_ARRAY(arena, size_t, p->count);
    size_t count = 0;
    struct pair_list all = {0};

    for (size_t w = 0; w < p->count; w++)
        if (!is_probe(p, w, PREDICTION_PROBES))
            ring[count++] = w;
    qsort_r(ring, count, sizeof *ring, by_lot, p->matrix->names.at);
    for (size_t distance = 1; 2 * distance <= count; distance++)
        for (size_t start = 0; start < 2; start++)
            for (size_t i = start; i < (2 * distance == count ? distance : count); i += 2)
                APPEND(arena, all.at, all.count, {ring[i], ring[(i + distance) % count]});
    return all;
}

/* Gives none while too few are measured, and asks for more. */
static struct pair_list find_check(const struct predictor *p)
{
    SCOPED_ARENA(scratch);
    const size_t wanted = prediction_check_pairs(p->count);
    struct pair_list check = {0};
    const struct pair_list all = draw_pairs(&scratch, p);

    for (size_t i = 0; i < all.count && check.count < wanted; i++)
        if (matrix_has_measured(p->matrix, all.at[i]))
            APPEND(p->arena, check.at, check.count, all.at[i]);
    if (check.count >= MAX(LEAST_CHECK_PAIRS, wanted * 7 / 10))
        return check;
    for (size_t i = 0; i < MIN(all.count, check.count ? 2 * wanted - check.count : wanted); i++)
        ask_for(p, all.at[i].a, all.at[i].b);
    return (struct pair_list){0};
}

/* Whether the model is of use. */
static bool check_model(const struct predictor *p, const struct model *model,
                        struct pair_list check)
{
    const size_t count = 2 * check.count;
    double *errors = NEW_ARRAY(p->arena, double, count);
    double *errors_of_mean = NEW_ARRAY(p->arena, double, count);
    double *gains = NEW_ARRAY(p->arena, double, count);

    for (size_t i = 0; i < count; i++) {
        const struct pair pair = check.at[i / 2];
        const size_t victim = i % 2 ? pair.a : pair.b, aggressor = i % 2 ? pair.b : pair.a;
        const double truth = log(matrix_at(p->matrix, victim, aggressor)->slowdown.value);

        errors[i] = fabs(model_log(model, victim, aggressor) - truth);
        errors_of_mean[i] = fabs(model->mean - truth);
        gains[i] = errors_of_mean[i] - errors[i];
    }
    sample_sort(errors, count);
    sample_sort(errors_of_mean, count);
    p->result->checked = count;
    p->result->median_error = expm1(sorted_quantile(errors, count, 0.5));
    p->result->median_error_of_mean = expm1(sorted_quantile(errors_of_mean, count, 0.5));
    /* One order statistic alone would swing widely. */
    p->result->band = expm1((sorted_quantile(errors, count, COVERAGE - 0.04) +
                             sorted_quantile(errors, count, COVERAGE) +
                             sorted_quantile(errors, count, COVERAGE + 0.04)) /
                            3);
    const struct evidence gain = evidence_of((struct sample){gains, .count = count}, 0);
    return gain.mean > LEAST_GAIN * gain.error + 1e-9;
}

/* A doubt that all of a workload's measured cells have is the workload's own. */
static struct doubts doubts_of_workload(const struct predictor *p, size_t workload, bool as_victim)
{
    struct doubts common = {0};
    bool is_first = true;

    for (size_t other = 0; other < p->count; other++) {
        const struct matrix_cell *cell = as_victim ? matrix_at(p->matrix, workload, other)
                                                   : matrix_at(p->matrix, other, workload);

        if (!cell_is_measured(cell))
            continue;
        common = is_first ? cell->doubts : doubts_in_both(common, cell->doubts);
        is_first = false;
    }
    return common;
}

static void fill(const struct predictor *p, const struct model *model)
{
    const double factor = 1 + p->result->band;
    struct doubts *of_rows = NEW_ARRAY(p->arena, struct doubts, p->count);
    struct doubts *of_columns = NEW_ARRAY(p->arena, struct doubts, p->count);

    for (size_t w = 0; w < p->count; w++) {
        of_rows[w] = doubts_of_workload(p, w, true);
        of_columns[w] = doubts_of_workload(p, w, false);
    }

    for (size_t i = 0; i < p->count * p->count; i++) {
        const size_t victim = i / p->count, aggressor = i % p->count;
        const double value = exp(model_log(model, victim, aggressor));

        if (cell_is_known(&p->matrix->cells[i]) || cell_is_barred(&p->matrix->cells[i]) ||
            MIN(p->co_runners[victim], p->co_runners[aggressor]) < LEAST_CO_RUNNERS)
            continue;
        p->matrix->cells[i] = (struct matrix_cell){{value, value / factor, value * factor},
                                                   NO_ESTIMATE,
                                                   .doubts = of_rows[victim],
                                                   .predicted = true};
        doubts_add(&p->matrix->cells[i].doubts, of_columns[aggressor]);
        p->result->predicted++;
    }
}

static enum prediction_state predict(struct predictor *p)
{
    if (!prediction_check_pairs(p->count)) {
        for (size_t a = 0; a < p->count; a++)
            for (size_t b = a; b < p->count; b++)
                ask_for(p, a, b);
        return PREDICTION_PENDING;
    }
    survey(p);
    if (ask_for_probes(p))
        return PREDICTION_PENDING;
    ask_for_latecomers(p);

    const struct pair_list check = find_check(p);
    if (!check.count)
        return PREDICTION_PENDING;

    const struct model model = fit_without(p, check);
    if (!check_model(p, &model, check))
        return PREDICTION_USELESS;
    fill(p, &model);
    return PREDICTION_MADE;
}

static size_t count_unknown(const struct matrix *matrix)
{
    const size_t count = matrix->names.count;
    size_t unknown = 0;

    for (size_t victim = 0; victim < count; victim++)
        for (size_t aggressor = 0; aggressor < count; aggressor++)
            unknown += victim != aggressor &&
                       !cell_is_known(matrix_at(matrix, victim, aggressor)) &&
                       !cell_is_barred(matrix_at(matrix, victim, aggressor));
    return unknown;
}

struct prediction matrix_predict(struct arena *arena, const struct matrix *matrix)
{
    struct prediction result = {.median_error = NAN, .median_error_of_mean = NAN, .band = NAN};

    if (count_unknown(matrix))
        result.state =
            predict(&(struct predictor){arena, matrix, matrix->names.count, .result = &result});
    result.unknown = count_unknown(matrix);
    return result;
}

void prediction_warn(struct arena *arena, const struct prediction *p, struct warnings *warnings)
{
    if (p->state == PREDICTION_MADE)
        warnings_add(
            arena, warnings, WARN_PREDICTED,
            "%zu slowdown%s predicted, and not measured. On %zu that were kept out of the fit, the "
            "median error is %.2g%%, and nine in ten are within %.2g%%",
            p->predicted, p->predicted == 1 ? " is" : "s are", p->checked, 100 * p->median_error,
            100 * p->band);
    if (p->state == PREDICTION_USELESS)
        warnings_add(
            arena, warnings, WARN_UNPREDICTABLE,
            "the model is no better than the mean, beyond chance, so nothing is predicted: on %zu "
            "slowdowns that were kept out of "
            "the fit, their median errors are %.2g%% and %.2g%%. Measure the other %zu",
            p->checked, 100 * p->median_error, 100 * p->median_error_of_mean, p->unknown);
    if (p->next.count)
        warnings_add(arena, warnings, WARN_MISSING,
                     "%zu slowdowns are unknown, and too little is measured to predict them. %zu "
                     "pair%s would come next",
                     p->unknown, p->next.count, plural(p->next.count));
}
