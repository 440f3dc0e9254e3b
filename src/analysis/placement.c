#include "analysis/placement.h"

#include <math.h>

#include "base/map.h"
#include "base/random.h"

#define UNKNOWN_COST 1e12 /* above any sum of slowdowns, and finite so that fewer is better */

struct cost {
    double sum, most; /* of the slowdowns */
};

/* With an odd number of workloads, one more stands for running alone. */
struct problem {
    const struct matrix *matrix;
    size_t count;
    enum objective objective;
    const bool *barred; /* for each two of `count`; or NULL */
    double ceiling;     /* a pair with a greater slowdown is not to be used */
};

static struct cost cost_of(const struct problem *p, size_t a, size_t b)
{
    const size_t real = p->matrix->names.count;
    const double x = a < real && b < real ? matrix_at(p->matrix, a, b)->slowdown.value : 1;
    const double y = a < real && b < real ? matrix_at(p->matrix, b, a)->slowdown.value : 1;

    if (x == 0 || y == 0 || fmax(x, y) > p->ceiling || (p->barred && p->barred[a * p->count + b]))
        return (struct cost){UNKNOWN_COST, UNKNOWN_COST};
    return (struct cost){a < real && b < real ? x + y : 1, fmax(x, y)};
}

static struct cost joined(struct cost a, struct cost b)
{
    return (struct cost){a.sum + b.sum, fmax(a.most, b.most)};
}

static bool is_better(const struct problem *p, struct cost a, struct cost b)
{
    return p->objective == LEAST_MAX && a.most != b.most ? a.most < b.most
                                                         : a.sum < b.sum * (1 - 1e-14);
}

/* `order` has each workload once, with partners side by side. */
static struct cost cost_of_order(const struct problem *p, const size_t *order, size_t count)
{
    struct cost cost = {0};

    for (size_t i = 0; i < count; i += 2)
        cost = joined(cost, cost_of(p, order[i], order[i + 1]));
    return cost;
}

struct solution {
    struct cost cost;
    uint32_t partner; /* of the first that is left */
};

/* The first that is left is always paired next, so 28 workloads have only half a million sets. */
static const struct solution *solve(struct arena *arena, const struct problem *p, struct map *known,
                                    uint32_t left)
{
    static const struct solution none;
    const struct solution *found = left ? map_find_pointer(known, NUMBER_KEY(left)) : &none;

    if (found)
        return found;

    const uint32_t first = (uint32_t)__builtin_ctz(left), rest = left & (left - 1);
    struct solution *best = NEW(arena, struct solution);
    for (uint32_t others = rest; others; others &= others - 1) {
        const uint32_t partner = (uint32_t)__builtin_ctz(others);
        const struct cost cost = joined(cost_of(p, first, partner),
                                        solve(arena, p, known, rest & ~(1U << partner))->cost);

        if (others == rest || is_better(p, cost, best->cost))
            *best = (struct solution){cost, partner};
    }
    return *map_pointer(arena, known, NUMBER_KEY(left)) = best;
}

static void find_best(const struct problem *p, size_t *order)
{
    SCOPED_ARENA(scratch);
    struct map known = {0};

    for (uint32_t left = (1U << p->count) - 1; left; order += 2) {
        order[0] = (size_t)__builtin_ctz(left);
        order[1] = solve(&scratch, p, &known, left)->partner;
        left &= ~(1U << order[0] | 1U << order[1]);
    }
}

static void swap(size_t *a, size_t *b)
{
    const size_t kept = *a;

    *a = *b;
    *b = kept;
}

/*
 * Each list has two pairs.
 * For the least worst slowdown, a tie goes by the other pair's worst and not by the sum. Then each
 * trade lowers the sorted list of all pairs' worst slowdowns, and trades cannot go in a circle.
 */
static bool trade_helps(const struct problem *p, const size_t *present, const size_t *traded)
{
    const struct cost old[] = {cost_of(p, present[0], present[1]),
                               cost_of(p, present[2], present[3])};
    const struct cost new[] = {cost_of(p, traded[0], traded[1]), cost_of(p, traded[2], traded[3])};
    const struct cost before = joined(old[0], old[1]);
    const struct cost after = joined(new[0], new[1]);

    if (p->objective == LEAST_MAX && after.most == before.most)
        return fmin(new[0].most, new[1].most) < fmin(old[0].most, old[1].most);
    return is_better(p, after, before);
}

/* Two pairs trade partners, for as long as that helps. */
static void improve(const struct problem *p, size_t *order)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < p->count; i += 2) {
            for (size_t j = i + 2; j < p->count; j++) {
                if (!trade_helps(p, (size_t[]){order[i], order[i + 1], order[j], order[j ^ 1]},
                                 (size_t[]){order[i], order[j], order[i + 1], order[j ^ 1]}))
                    continue;
                swap(&order[i + 1], &order[j]);
                changed = true;
            }
        }
    }
}

/* From the best so far, with a few shuffled. The work is about the same for any number. */
static void find_good(const struct problem *p, size_t *order)
{
    enum {
        WORK = 4000000,
        SHUFFLED = 4
    };
    SCOPED_ARENA(scratch);
    size_t *trial = NEW_ARRAY(&scratch, size_t, p->count);
    uint64_t random = 0;

    for (size_t tries = WORK / (p->count * p->count); tries; tries--) {
        memcpy(trial, order, p->count * sizeof *order);
        for (size_t i = 0; i < SHUFFLED; i++) {
            size_t *one = &trial[random_below(&random, p->count)];

            swap(one, &trial[random_below(&random, p->count)]);
        }
        improve(p, trial);
        if (is_better(p, cost_of_order(p, trial, p->count), cost_of_order(p, order, p->count)))
            memcpy(order, trial, p->count * sizeof *order);
    }
}

/* Each workload is as likely to meet any other, or to be the odd one out. */
static double random_antt(const struct problem *p)
{
    double sum = 0;

    for (size_t a = 0; a < p->count; a++)
        for (size_t b = 0; b < a; b++)
            sum += cost_of(p, a, b).sum;
    return sum < UNKNOWN_COST ? sum / (double)(p->count - 1) / (double)p->matrix->names.count : NAN;
}

/* Its interval is taken for a normal one, which overstates the error of a few rounds. */
static double error_of(const struct matrix_cell *cell)
{
    const double width = cell->predicted ? 2 * 1.645 : 2 * 1.96;

    return cell->slowdown.value * log(cell->slowdown.high / cell->slowdown.low) / width;
}

/*
 * Noise alone makes the best of many pairings look good. So the interval is as wide as it must be
 * to hold for all pairings at once: a normal variable passes z with a chance below exp(-z^2 / 2).
 */
static struct estimate gain_of(const struct problem *p, const size_t *partners,
                               const struct pairing_choice *choice)
{
    const size_t real = p->matrix->names.count;
    const double gain = 1 - choice->antt / choice->random_antt;
    double log_pairings = 0;
    double variance = 0;

    for (size_t others = 1; others < p->count; others += 2)
        log_pairings += log((double)others);
    for (size_t a = 0; a < real; a++) {
        for (size_t b = 0; b < a; b++) {
            const double weight = 1 / (double)(p->count - 1) - (partners[a] == b ? 1 : 0);
            /* Both come from the same runs, and may err together. */
            const double error =
                error_of(matrix_at(p->matrix, a, b)) + error_of(matrix_at(p->matrix, b, a));

            variance += pow(weight * error / (double)real, 2);
        }
    }

    const double reach = sqrt(2 * (log_pairings - log(RISK)) * variance) / choice->random_antt;
    return (struct estimate){gain, gain - reach, gain + reach};
}

static const bool *find_barred(struct arena *arena, const struct problem *p, struct pair_list *list)
{
    bool *barred = NEW_ARRAY(arena, bool, p->count * p->count);

    for (size_t a = 0; a < p->matrix->names.count; a++) {
        for (size_t b = a + 1; b < p->matrix->names.count; b++) {
            if (cell_is_barred(matrix_at(p->matrix, a, b)) ||
                cell_is_barred(matrix_at(p->matrix, b, a))) {
                barred[a * p->count + b] = barred[b * p->count + a] = true;
                APPEND(arena, list->at, list->count, {a, b});
            }
        }
    }
    return barred;
}

struct pairing_choice pairing_choose(struct arena *arena, const struct matrix *matrix,
                                     enum objective objective)
{
    const size_t real = matrix->names.count;
    struct problem p = {matrix, real + real % 2, objective, NULL, INFINITY};
    struct pairing_choice choice = {
        .alone = SIZE_MAX, NAN, NAN, .random_antt = random_antt(&p), .gain = NO_ESTIMATE};
    size_t *order = NEW_ARRAY(arena, size_t, p.count);
    size_t *partners = NEW_ARRAY(arena, size_t, p.count);
    void (*const find)(const struct problem *, size_t *) =
        p.count <= PAIRING_MOST_EXACT ? find_best : find_good;

    p.barred = find_barred(arena, &p, &choice.barred);
    for (size_t i = 0; i < p.count; i++)
        order[i] = i;
    find(&p, order);
    /* Of those with the least worst slowdown, the one with the least ANTT. */
    if (objective == LEAST_MAX) {
        p.ceiling = cost_of_order(&p, order, p.count).most;
        p.objective = LEAST_ANTT;
        find(&p, order);
    }

    const struct cost cost = cost_of_order(&p, order, p.count);
    if (cost.sum >= UNKNOWN_COST)
        return choice;
    for (size_t i = 0; i < p.count; i++)
        partners[order[i]] = order[i ^ 1];
    for (size_t w = 0; w < real; w++) {
        if (partners[w] == real)
            choice.alone = w;
        else if (partners[w] > w)
            APPEND(arena, choice.pairs.at, choice.pairs.count, {w, partners[w]});
    }
    choice.antt = cost.sum / (double)real;
    choice.max_slowdown = cost.most;
    choice.gain = gain_of(&p, partners, &choice);
    choice.optimal = find == find_best && !isnan(choice.random_antt) && !choice.barred.count;
    return choice;
}
