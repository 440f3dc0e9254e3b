/* Whole searches on made-up runs, through the real strategy, schedule and analysis. All are seeded.
 */
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/summarize.h"
#include "analysis/track.h"
#include "base/random.h"
#include "study/design_file.h"
#include "study/rounds.h"

enum {
    VALUES = 32,
    LIMIT = 2
};

enum noise {
    NORMAL,
    SKEWED, /* a run is delayed far more often than it is sped up */
    SPIKES, /* one in twenty is slower by several times the noise */
    NOISES
};

/* A workload that takes a second alone, beside one in the background. */
struct world {
    double slowdowns[VALUES];
    double spread;
    enum noise noise;
    bool limits_value; /* the limit is on its time, and not on its slowdown */
    size_t failing;    /* the mix fails from this value on, unless that is 0 */
    uint64_t random;
    uint64_t runs;
};

static double uniform(struct world *world)
{
    return ((double)(random_next(&world->random) >> 11) + 0.5) * 0x1p-53;
}

/* The factor on a run's time. Its mean is 1. */
static double error_of(struct world *world)
{
    const double spread = world->spread;
    const double delay = -log(uniform(world));
    const double normal = sqrt(2 * delay) * cos(2 * M_PI * uniform(world));
    const double plain = exp(spread * normal - spread * spread / 2);
    const double spike = uniform(world) < 0.05 ? 1 + 6 * spread : 1;
    const double errors[NOISES] = {plain, (1 + spread * delay) / (1 + spread),
                                   plain * spike / (1 + 0.05 * 6 * spread)};

    return errors[world->noise];
}

static struct design design_of(struct arena *arena, struct world *world)
{
    static const struct params none[2];
    static const struct workload workloads[] = {{.name = "a"},
                                                {.name = "b", .role = ROLE_BACKGROUND}};
    struct design design = {"plan", .options = {.rounds = 3,
                                                .most_rounds = STUDY_USUAL_MOST_ROUNDS,
                                                .planned_look = STUDY_USUAL_ROUNDS,
                                                .seed = random_next(&world->random),
                                                .shard = {1, 1},
                                                .largest = "n"}};
    struct trial alone = {.is_baseline = true};

    assert_true(requirements_add(arena, &design.options.requirements,
                                 world->limits_value ? "a<2s" : "a<2", &(struct error){0}));
    trial_enrol(arena, &alone, workloads[0], 0);
    APPEND(arena, design.baselines.at, design.baselines.count, alone);
    design.search.parameter = "n";
    for (uint32_t id = 0; id < VALUES; id++) {
        struct trial mix = {id, .plain_id = id, .baseline_params = none};

        strings_add(arena, &design.search.values, arena_printf(arena, "%u", id));
        params_add(arena, &mix.params, "n", design.search.values.at[id]);
        trial_enrol(arena, &mix, workloads[0], 0);
        trial_enrol(arena, &mix, workloads[1], 1);
        APPEND(arena, mix.baselines, mix.baseline_count, 0);
        APPEND(arena, design.mixes, design.mix_count, mix);
    }
    return design;
}

static void make_run(struct world *world, struct planned_run run, uint64_t round,
                     struct results *results)
{
    const struct trial *trial = run.trial;
    const bool is_mix = run.kind == TRIAL_MIX;
    const bool fails = is_mix && world->failing && trial->id >= world->failing;
    const struct study_tag tag = {"plan",
                                  .attempt.id = "first",
                                  .round = round,
                                  .kind = run.kind,
                                  .mix = run.mix,
                                  .slots = trial->slots,
                                  .params = trial->params,
                                  .baseline_params = trial->baseline_params,
                                  .confirms = run.confirms,
                                  .failure = fails ? "it failed" : NULL};
    /* Skew on both sides of a ratio would cancel, so a run alone has only normal noise. */
    const double factor = is_mix                   ? world->slowdowns[trial->id] * error_of(world)
                          : world->noise == NORMAL ? error_of(world)
                                                   : 1;
    struct workload_record workloads[2];
    struct record record = record_blank(RECORD_FINAL);

    for (size_t i = 0; i < trial->plan.count; i++) {
        workloads[i] = workload_record_blank(i, &trial->plan.workloads[i]);
        workloads[i].wall_ns = llround(1e9 * factor);
    }
    record.workloads = workloads;
    record.count = trial->plan.count;
    record.study = &tag;
    record.run = world->runs;
    record.started = (time_t)world->runs++;
    record.time_ns = SECOND;
    assert_true(results_add(results, &record,
                            &(struct setting){.host = {.name = "host", .cpu = "cpu"}},
                            &(struct error){0}));
}

/* Positions are UNKNOWN where there is no such value. */
struct found {
    int64_t holds, broken;
    enum answer answer;
    bool is_in_order;
    bool was_ever_wrong; /* a look at any round would have named a value that breaks the limit */
    size_t tried;
    uint64_t rounds, runs;
    uint64_t rounds_without_answer;
};

static void look(const struct world *world, const struct results *results, struct found *found)
{
    SCOPED_ARENA(scratch);
    const struct track *track = summary_of(&scratch, results).search->tracks;

    found->holds = track->holds ? track->holds - track->values : UNKNOWN;
    found->broken = track->broken ? track->broken - track->values : UNKNOWN;
    found->answer = track->answer;
    found->is_in_order = !track->better;
    found->was_ever_wrong |= track->holds && world->slowdowns[found->holds] >= LIMIT;
    found->rounds_without_answer += !track->holds;
    found->tried = 0;
    FOR_EACH_VALUE (value, track)
        found->tried += value_is_tried(value);
}

static struct found search(struct world *world)
{
    SCOPED_ARENA(arena);
    struct design design = design_of(&arena, world);
    const struct study_outline outline = design_outline(&design);
    struct results results = results_new(&arena);
    struct found found = {0};
    struct schedule round;
    struct error err;

    world->runs = 0;
    results.requirements = design.options.requirements;
    assert_true(results_take_outline(&results, &outline, &err));

    struct rounds rounds = rounds_begin(&arena, &design, &results);
    while (rounds_next(&arena, &rounds, &results, &round, &err) == ROUNDS_GO_ON) {
        for (size_t i = 0; i < round.count; i++)
            make_run(world, round.at[i], rounds.round, &results);
        look(world, &results, &found);
    }
    found.rounds = rounds.next;
    found.runs = world->runs;
    return found;
}

/* Each value is slower than the one before by `step`, and the limit lies at `boundary`. */
static void fill_rising(struct world *world, double boundary, double step)
{
    for (size_t i = 0; i < VALUES; i++)
        world->slowdowns[i] = LIMIT * pow(1 + step, (double)i - boundary);
}

TEST(clear_results_give_the_exact_boundary_from_at_most_eight_of_32_values)
{
    for (int64_t last = -1; last < VALUES; last++) {
        struct world world = {.spread = 0.003, .limits_value = last % 2, .random = (uint64_t)last};

        fill_rising(&world, (double)last + 0.5, 0.1);

        const struct found found = search(&world);
        assert_int_equal(found.holds, last);
        assert_int_equal(found.broken, last + 1 < VALUES ? last + 1 : UNKNOWN);
        assert_int_equal(found.answer, last < 0 ? ANSWER_BROKEN : ANSWER_HOLDS);
        assert_in_range(found.tried, 3, last < 0 ? 9 : 8);
        assert_in_range(found.rounds, 3, 12);
        assert_true(found.is_in_order);
    }
}

TEST(a_failed_run_counts_against_its_value)
{
    struct world world = {.spread = 0.003, .failing = 11};

    fill_rising(&world, 20.5, 0.1);

    const struct found found = search(&world);
    assert_int_equal(found.holds, 10);
    assert_int_equal(found.broken, 11);
}

TEST(results_that_fall_or_have_a_valley_are_found_out)
{
    struct world world = {.spread = 0.003};

    fill_rising(&world, 20.5, -0.1);

    struct found found = search(&world);
    assert_int_equal(found.holds, VALUES - 1);
    assert_false(found.is_in_order);

    /* Only two values hold, and the search does not begin with either. */
    for (size_t i = 0; i < VALUES; i++)
        world.slowdowns[i] = 1.8 + 0.3 * fabs((double)i - 10.5);
    found = search(&world);
    assert_int_equal(found.holds, 11);
    assert_int_equal(found.broken, 12);
    assert_false(found.is_in_order);
}

/* SEARCHES=200 gives the figures of docs/benchmarks.md. */
static size_t searches_wanted(void)
{
    const char *wanted = getenv("SEARCHES");

    return wanted ? strtoul(wanted, NULL, 10) : 20;
}

struct totals {
    size_t searches, wrong, answered, out_of_order;
    double tried, rounds, first_answer, runs, short_by;
};

static struct totals simulate(double step, double spread, enum noise noise)
{
    struct totals totals = {.searches = searches_wanted()};

    for (size_t i = 0; i < totals.searches; i++) {
        struct world world = {.spread = spread, .noise = noise, .limits_value = i % 2, .random = i};
        const double boundary = 8 + 20 * uniform(&world);

        fill_rising(&world, boundary, step);

        const struct found found = search(&world);
        totals.wrong += found.was_ever_wrong;
        totals.answered += found.answer == ANSWER_HOLDS;
        totals.out_of_order += !found.is_in_order;
        totals.short_by += found.answer == ANSWER_HOLDS ? floor(boundary) - (double)found.holds : 0;
        totals.tried += (double)found.tried / (double)totals.searches;
        totals.rounds += (double)found.rounds / (double)totals.searches;
        totals.first_answer += (double)(found.rounds_without_answer + 1) / (double)totals.searches;
        totals.runs += (double)found.runs / (double)totals.searches;
    }
    printf("# step %g, noise %g of kind %d: of %zu, %zu answered, %zu wrong, %zu out of order; "
           "%.1f values, %.1f rounds (an answer after %.1f), %.1f runs, %.2f values short\n",
           step, spread, noise, totals.searches, totals.answered, totals.wrong, totals.out_of_order,
           totals.tried, totals.rounds, totals.first_answer, totals.runs,
           totals.answered ? totals.short_by / (double)totals.answered : 0);
    return totals;
}

/* Every value breaks the limit by a hair, and a few runs mostly lack the tail that makes it so. */
TEST(skewed_runs_right_at_the_limit_rarely_pass_it)
{
    const size_t searches = 15 * searches_wanted();

    for (size_t kind = 0; kind < 2; kind++) {
        size_t wrong = 0;

        for (size_t i = 0; i < searches; i++) {
            struct world world = {
                .spread = 0.4, .noise = SKEWED, .limits_value = kind, .random = i};

            fill_rising(&world, 0, 0);
            wrong += search(&world).was_ever_wrong;
        }
        printf("# a limit on the %s: %zu of %zu wrong\n", kind ? "value" : "slowdown", wrong,
               searches);
        assert_in_range(wrong, 0, searches / 20);
    }
}

TEST(at_most_one_answer_in_twenty_breaks_the_limit)
{
    static const struct {
        double step, spread;
        size_t least_answered; /* of a hundred */
    } cases[] = {{0.1, 0.01, 100}, {0.1, 0.1, 95}, {0.03, 0.1, 90}, {0.05, 0.3, 80}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t searches = 0, wrong = 0, answered = 0, out_of_order = 0;

        for (enum noise noise = NORMAL; noise < NOISES; noise++) {
            const struct totals totals = simulate(cases[i].step, cases[i].spread, noise);

            searches += totals.searches;
            wrong += totals.wrong;
            answered += totals.answered;
            out_of_order += totals.out_of_order;
        }
        assert_in_range(wrong, 0, searches / 20);
        assert_in_range(out_of_order, 0, searches / 20);
        assert_in_range(answered, searches * cases[i].least_answered / 100, searches);
    }
}

RUN_TESTS(CASE(clear_results_give_the_exact_boundary_from_at_most_eight_of_32_values),
          CASE(a_failed_run_counts_against_its_value),
          CASE(results_that_fall_or_have_a_valley_are_found_out),
          CASE(skewed_runs_right_at_the_limit_rarely_pass_it),
          CASE(at_most_one_answer_in_twenty_breaks_the_limit))
