/* The study's statistics: against published figures, and for coverage on seeded data. */
#include "unit.h"

#include <math.h>

#include "analysis/inference.h"
#include "analysis/looks.h"
#include "analysis/shard.h"
#include "base/random.h"
#include "base/stats.h"

TEST(student_matches_its_tables)
{
    assert_near(student_critical(0.05, 1), 12.7062, 1e-4);
    assert_near(student_critical(0.05, 9), 2.2622, 1e-4);
    assert_near(student_critical(0.001, 30), 3.6460, 1e-4);
    assert_near(student_critical(0.05, 100000), 1.9600, 1e-4);
    assert_near(student_tails(0, 5), 1, 1e-12);
}

/* From the README of pbbcache/cachesim. */
TEST(metrics_match_a_published_row)
{
    static const double slowdowns[] = {1.09653, 1.04493, 1.23916, 1.11914, 1.22186, 1.13067};
    double values[COUNT_OF(slowdowns)];
    const double *logs[COUNT_OF(slowdowns)];

    for (size_t i = 0; i < COUNT_OF(slowdowns); i++) {
        values[i] = log(slowdowns[i]);
        logs[i] = &values[i];
    }

    const struct mix_metrics metrics = metrics_of_mix(logs, COUNT_OF(slowdowns), 1);
    assert_near(metrics.antt.value, 1.14205, 1e-5);
    assert_near(metrics.stp.value, 5.27237, 2e-5);
    assert_near(1 / metrics.fairness.value, 1.18588, 1e-5);
    assert_near(metrics.harmonic_speedup.value, 1 / 1.14205, 1e-5);
    assert_near(metrics.max_slowdown.value, 1.23916, 1e-9);
    assert_true(isnan(metrics.stp.low) && isnan(metrics.fairness.high));
}

static double uniform(uint64_t *state)
{
    return ((double)(random_next(state) >> 11) + 0.5) * 0x1p-53;
}

/* A run's error in the logarithm of its time, with mean 0. Skewed, it is mostly a delay. */
static double noise(uint64_t *state, bool skewed)
{
    const double radius = -log(uniform(state));

    return 0.05 * (skewed ? radius - 1 : sqrt(2 * radius) * cos(2 * M_PI * uniform(state)));
}

static bool covers(struct estimate estimate, double truth)
{
    return estimate.low <= truth + 1e-12 && truth - 1e-12 <= estimate.high;
}

enum {
    WORKLOADS = 4,
    ROUNDS = 10,
    STUDIES = 4000
};

static void check_coverage(const double *truth, bool skewed)
{
    uint64_t state = 2026;
    double stp = 0, antt = 0;
    double hits[6] = {0};

    for (size_t w = 0; w < WORKLOADS; w++) {
        stp += 1 / truth[w];
        antt += truth[w] / WORKLOADS;
    }
    for (size_t study = 0; study < STUDIES; study++) {
        double values[WORKLOADS][ROUNDS];
        const double *logs[] = {values[0], values[1], values[2], values[3]};

        for (size_t r = 0; r < ROUNDS; r++) {
            const double shared = noise(&state, skewed) / 2; /* the mix is one run */

            for (size_t w = 0; w < WORKLOADS; w++)
                values[w][r] =
                    log(truth[w]) + shared + noise(&state, skewed) - noise(&state, skewed);
        }

        const struct mix_metrics metrics = metrics_of_mix(logs, WORKLOADS, ROUNDS);
        hits[0] += covers(estimate_ratio(logs[1], ROUNDS), truth[1]);
        hits[1] += covers(metrics.stp, stp);
        hits[2] += covers(metrics.antt, antt);
        hits[3] += covers(metrics.harmonic_speedup, 1 / antt);
        hits[4] += covers(metrics.fairness, truth[0] / truth[WORKLOADS - 1]);
        hits[5] += covers(metrics.max_slowdown, truth[WORKLOADS - 1]);
    }
    for (size_t i = 0; i < COUNT_OF(hits); i++)
        assert_in_range(lround(1000 * hits[i] / STUDIES), 930, i < 4 ? 970 : 1000);
}

TEST(intervals_cover_the_truth)
{
    static const double unequal[] = {1.02, 1.1, 1.4, 2.1};
    static const double equal[] = {1.2, 1.2, 1.2, 1.2};

    for (int skewed = 0; skewed < 2; skewed++) {
        check_coverage(unequal, skewed);
        check_coverage(equal, skewed);
    }
}

TEST(the_looks_spend_the_whole_risk_and_no_more)
{
    double spent = 0;

    for (uint64_t rounds = 2; rounds < UINT32_MAX; rounds = look_after(rounds))
        spent += look_share(rounds);
    assert_true(spent > 0.99 && spent <= 1);
    assert_int_equal(look_after(5), 8);
    assert_int_equal(look_after(10), 18);
}

TEST(shards_share_out_every_cell_once)
{
    for (uint64_t cells = 1; cells < 40; cells++)
        for (struct shard shard = {1, 7}; shard.index <= shard.count; shard.index++)
            for (uint64_t cell = 0; cell < cells; cell++)
                assert_int_equal(shard_of_cell(cell, cells, shard.count) == shard.index,
                                 cell >= shard_cells(shard, cells).first &&
                                     cell < shard_cells(shard, cells).end);
}

RUN_TESTS(CASE(student_matches_its_tables), CASE(metrics_match_a_published_row),
          CASE(intervals_cover_the_truth), CASE(the_looks_spend_the_whole_risk_and_no_more),
          CASE(shards_share_out_every_cell_once))
