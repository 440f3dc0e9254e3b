/* The study's statistics: against published figures, and for coverage on seeded data. */
#include "unit.h"

#include <math.h>
#include <stdio.h>

#include "analysis/inference.h"
#include "analysis/looks.h"
#include "analysis/moderation.h"
#include "analysis/shares.h"
#include "analysis/terms.h"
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
    struct sample logs[COUNT_OF(slowdowns)];

    for (size_t i = 0; i < COUNT_OF(slowdowns); i++) {
        values[i] = log(slowdowns[i]);
        logs[i] = (struct sample){&values[i], .count = 1};
    }

    const struct mix_metrics metrics = metrics_of_mix(logs, COUNT_OF(slowdowns));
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
        SCOPED_ARENA(arena);
        struct weighted_value mixed[WORKLOADS][ROUNDS], alone[WORKLOADS][ROUNDS];
        struct sample logs[WORKLOADS];

        for (size_t r = 0; r < ROUNDS; r++) {
            const double shared = noise(&state, skewed) / 2; /* the mix is one run */

            for (size_t w = 0; w < WORKLOADS; w++) {
                mixed[w][r] = (struct weighted_value){
                    truth[w] * exp(shared + noise(&state, skewed)), .weight = 1};
                alone[w][r] = (struct weighted_value){exp(noise(&state, skewed)), .weight = 1};
            }
        }
        for (size_t w = 0; w < WORKLOADS; w++)
            logs[w] = terms_of_log_ratio(&arena, mixed[w], alone[w], ROUNDS, NULL);

        const struct mix_metrics metrics = metrics_of_mix(logs, WORKLOADS);
        hits[0] += covers(estimate_ratio(logs[1]), truth[1]);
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

static double normal(uint64_t *state)
{
    return noise(state, false) / 0.05;
}

static double mean_of_lognormals(uint64_t *state, double sigma, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += exp(sigma * normal(state));
    return sum / (double)count;
}

/* In thousandths of the simulated studies. */
static long share_of(size_t count)
{
    return lround(1000 * (double)count / STUDIES);
}

TEST(a_mean_of_many_completions_is_no_slower_than_single_ones)
{
    uint64_t random = 1;
    size_t wrong = 0;
    double sum = 0;

    for (size_t study = 0; study < STUDIES; study++) {
        SCOPED_ARENA(arena);
        struct weighted_value mixed[ROUNDS], alone[ROUNDS];
        double alone_variance = 0;

        for (size_t r = 0; r < ROUNDS; r++) {
            const double solo = normal(&random), control = normal(&random);

            mixed[r] = (struct weighted_value){mean_of_lognormals(&random, 1, 10), .weight = 1};
            alone[r] = (struct weighted_value){(exp(solo) + exp(control)) / 2, .weight = 1};
            alone_variance += pow(solo - control, 2) / 2 / ROUNDS;
        }

        const struct evidence evidence =
            evidence_of(terms_of_log_ratio(&arena, mixed, alone, ROUNDS, NULL), alone_variance);
        wrong += evidence_chance(evidence) <= RISK;
        sum += evidence.mean;
    }
    printf("# false findings: %ld in 1,000; the typical ratio is %.3f\n", share_of(wrong),
           exp(sum / STUDIES));
    assert_in_range(share_of(wrong), 0, 50);
    assert_near(exp(sum / STUDIES), 1, 0.05);
}

TEST(a_limit_on_a_skewed_value_seldom_holds_falsely)
{
    static const double sigmas[] = {0.1, 0.7, 1};
    uint64_t random = 2;

    assert_near(chi_square_below(0.025, 9), 2.7004, 1e-4);
    assert_near(chi_square_below(0.005, 100), 67.328, 1e-3);
    for (size_t s = 0; s < COUNT_OF(sigmas); s++) {
        const double truth = exp(sigmas[s] * sigmas[s] / 2);
        size_t holds = 0, broken = 0, useful = 0;

        for (size_t study = 0; study < STUDIES; study++) {
            double values[ROUNDS];

            for (size_t r = 0; r < ROUNDS; r++)
                values[r] = mean_of_lognormals(&random, sigmas[s], 1);

            const struct estimate bounds =
                bounds_of_mean((struct sample){values, .count = ROUNDS}, RISK);
            holds += bounds.high < truth;
            broken += bounds.low > truth;
            useful += bounds.high < truth * exp(1.5 * sigmas[s]);
        }
        printf("# sigma %g: %ld in 1,000 hold falsely\n", sigmas[s], share_of(holds));
        assert_in_range(share_of(holds), 0, 50);
        assert_in_range(share_of(broken), 0, 50);
        assert_in_range(share_of(useful), 500, 1000);
    }
}

/* Each repetition is off by half a round's deviation. */
static size_t findings_in_repetitions(size_t repetitions, double effect)
{
    uint64_t state = 3;
    size_t found = 0;

    for (size_t study = 0; study < STUDIES; study++) {
        double values[3 * ROUNDS];
        uint32_t numbers[3 * ROUNDS];
        double offset = 0;

        for (size_t r = 0; r < repetitions * ROUNDS; r++) {
            offset = r % ROUNDS ? offset : normal(&state) / 2;
            numbers[r] = (uint32_t)(r / ROUNDS);
            values[r] = effect + offset + normal(&state);
        }
        found +=
            evidence_chance(evidence_of(
                (struct sample){values, repetitions * ROUNDS, .repetitions = numbers}, 0)) <= RISK;
    }
    return found;
}

TEST(repetitions_that_differ_give_few_false_findings)
{
    for (size_t repetitions = 2; repetitions <= 3; repetitions++) {
        const long wrong = share_of(findings_in_repetitions(repetitions, 0));

        printf("# %zu repetitions: %ld false findings in 1,000\n", repetitions, wrong);
        assert_in_range(wrong, 0, 50);
        assert_in_range(share_of(findings_in_repetitions(repetitions, 3)), 850, 1000);
    }
}

static struct evidence study_on_another_day(uint64_t *state, double effect)
{
    const double offset = normal(state) / 2;
    double values[ROUNDS];

    for (size_t r = 0; r < ROUNDS; r++)
        values[r] = effect + offset + normal(state);
    return evidence_across_studies((struct sample){values, .count = ROUNDS}, 0);
}

static size_t changes_between_days(double effect)
{
    uint64_t state = 4;
    size_t found = 0;

    for (size_t study = 0; study < STUDIES; study++) {
        const struct evidence before = study_on_another_day(&state, 0);
        const struct evidence after = study_on_another_day(&state, effect);

        found += evidence_chance(evidence_of_change(before, after)) <= RISK;
    }
    return found;
}

TEST(figures_of_two_days_give_few_false_changes)
{
    const long wrong = share_of(changes_between_days(0));

    printf("# two days: %ld false changes in 1,000\n", wrong);
    assert_in_range(wrong, 0, 50);
    assert_in_range(share_of(changes_between_days(3)), 850, 1000);
}

/* How many of 10,000 studies of one ratio without an effect find one, with a look at every round.
 */
static size_t false_findings_of_all_looks(uint64_t planned, double risk)
{
    enum {
        LAST_ROUND = 200
    };
    double critical[LAST_ROUND + 1];
    uint64_t state = planned;
    size_t wrong = 0;

    for (uint64_t n = 2; n <= LAST_ROUND; n++)
        critical[n] = student_critical(risk * (n == planned ? PLANNED_LOOK_SHARE : look_share(n)),
                                       (size_t)n - 1);
    for (size_t study = 0; study < 10000; study++) {
        struct moments rounds = {0};
        bool found = false;

        while (rounds.count < LAST_ROUND && !found) {
            moments_add(&rounds, normal(&state));
            found = rounds.count > 1 && fabs(rounds.mean) * sqrt((double)rounds.count) >
                                            critical[rounds.count] * moments_deviation(&rounds);
        }
        wrong += found;
    }
    return wrong;
}

TEST(all_looks_together_keep_to_the_risk)
{
    static const uint64_t planned[] = {3, 10, 40};

    for (size_t i = 0; i < COUNT_OF(planned); i++) {
        const size_t wrong = false_findings_of_all_looks(planned[i], RISK);

        printf("# planned look at %ju: %zu of 10,000\n", (uintmax_t)planned[i], wrong);
        assert_in_range(wrong, 300, 500);
    }
}

TEST(fisher_and_the_log_of_a_variance_match_their_tables)
{
    assert_near(fisher_below(3.4780, 4, 10), 0.95, 1e-5);
    /* Minus Euler's constant, and a sixth of the square of pi. */
    assert_near(log_variance_with(2).mean, -0.577216, 1e-5);
    assert_near(log_variance_with(2).variance, M_PI * M_PI / 6, 1e-5);
}

static struct looks looks_with(double deviation)
{
    return (struct looks){.latest = {5, 0, deviation / sqrt(5), 4, 1, 0}};
}

TEST(like_ratios_share_their_noise_and_an_unlike_one_keeps_its_own)
{
    SCOPED_ARENA(arena);
    struct pools pools = {.arena = &arena};
    struct looks all[64];

    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i] = looks_with(i == 0 ? 0.5 : i == 1 ? 0.001 : i % 2 ? 0.08 : 0.12);
        pools_add(&pools, i == 1 ? "another measure" : "wall", "a", &all[i]);
    }
    pools_moderate(&pools);
    for (size_t i = 0; i < 2; i++) {
        assert_near(all[i].latest.error * sqrt(5), i ? 0.001 : 0.5, 1e-12);
        assert_int_equal(all[i].latest.degrees_of_freedom, 4);
    }
    assert_near(all[2].latest.error * sqrt(5), 0.12, 1e-12);
    assert_near(all[3].latest.error * sqrt(5), 0.11, 0.01);
    assert_in_range(all[3].latest.degrees_of_freedom, 14, 34);
}

TEST(a_quiet_victim_borrows_from_its_own_row)
{
    SCOPED_ARENA(arena);
    struct pools pools = {.arena = &arena};
    struct looks all[16];

    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i] = looks_with(i % 2 ? 0.5 : 0.01);
        pools_add(&pools, "wall", i % 2 ? "noisy" : "quiet", &all[i]);
    }
    pools_moderate(&pools);
    assert_near(all[0].latest.error * sqrt(5), 0.011, 0.001);
    assert_int_equal(all[0].latest.degrees_of_freedom, 4 + 7 * 4 / 2);
}

TEST(only_the_data_take_back_what_the_planned_look_found)
{
    const struct evidence planned = {10, 0.1, 0.03, 9, PLANNED_LOOK_SHARE, 0};
    const struct looks like = {planned, {11, 0.09, 0.03, 10, look_share(11), 0}};
    const struct looks unlike = {planned, {90, 0.001, 0.01, 89, look_share(90), 0}};

    assert_true(evidence_chance(like.latest) > RISK);
    assert_near(looks_chance(like), evidence_chance(planned), 1e-12);
    assert_true(looks_bounds(like, RISK).low > 1);
    assert_true(looks_chance(unlike) > RISK && looks_bounds(unlike, RISK).low < 1);
}

TEST(shards_share_out_every_run_once)
{
    for (struct shares shares = {3, 1, 7}; shares.mixes < 14; shares.mixes++) {
        uint64_t sizes[8] = {0};

        for (uint64_t round = 0; round < shares.rounds; round++) {
            for (uint64_t mix = 0; mix < shares.mixes; mix++) {
                const uint64_t owner = shares_owner(shares, (struct turn){round, mix});

                assert_in_range(owner, 1, shares.shards);
                assert_in_range(round, shares_rounds(shares, owner).first,
                                shares_rounds(shares, owner).end - 1);
                sizes[owner]++;
            }
        }
        for (uint64_t shard = 1; shard <= shares.shards; shard++)
            assert_int_equal(sizes[shard], shares_size(shares, shard));
    }
}

/* The truth lies halfway between two printed numbers, so each is printed as often as the other. */
TEST(a_few_rounds_that_print_the_same_number_pass_no_limit_by_luck)
{
    const double truth = 20.51;
    uint64_t random = 1;

    for (size_t rounds = 2; rounds <= 5; rounds++) {
        size_t passed = 0;

        for (size_t study = 0; study < STUDIES; study++) {
            double printed[5];

            for (size_t r = 0; r < rounds; r++)
                printed[r] = round(truth + 0.3 * normal(&random));
            passed += bounds_of_mean((struct sample){printed, rounds, .rounding = 0.5}, RISK).high <
                      truth;
        }
        printf("# %zu rounds: %ld in 1000 pass\n", rounds, share_of(passed));
        assert_in_range(share_of(passed), 0, 25);
    }
}

RUN_TESTS(CASE(student_matches_its_tables), CASE(metrics_match_a_published_row),
          CASE(intervals_cover_the_truth),
          CASE(a_mean_of_many_completions_is_no_slower_than_single_ones),
          CASE(a_limit_on_a_skewed_value_seldom_holds_falsely),
          CASE(repetitions_that_differ_give_few_false_findings),
          CASE(figures_of_two_days_give_few_false_changes),
          CASE(all_looks_together_keep_to_the_risk),
          CASE(fisher_and_the_log_of_a_variance_match_their_tables),
          CASE(like_ratios_share_their_noise_and_an_unlike_one_keeps_its_own),
          CASE(a_quiet_victim_borrows_from_its_own_row),
          CASE(only_the_data_take_back_what_the_planned_look_found),
          CASE(shards_share_out_every_run_once),
          CASE(a_few_rounds_that_print_the_same_number_pass_no_limit_by_luck))
