/* Whole studies on made-up runs, through the real schedule and analysis. All are seeded. */
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/summarize.h"
#include "base/random.h"
#include "study/design_file.h"
#include "study/rounds.h"

enum noise {
    NORMAL,
    SKEWED, /* a run is delayed far more often than it is sped up */
    SPIKES, /* one in twenty is slower by several times the noise */
    DRIFT,  /* the machine slows down steadily, and has slow phases */
    NOISY_CELL,
    NOISY_ROW, /* in these two, some noise is five times that of the rest */
    NOISES
};

enum {
    MOST_WORKLOADS = 20
};

/* Every pair of some workloads, whose runs take a second each. */
struct world {
    size_t count;
    double slowdowns[MOST_WORKLOADS][MOST_WORKLOADS]; /* by victim and aggressor */
    double spread[MOST_WORKLOADS];
    enum noise noise;
    size_t noisy_cells;
    uint64_t random;
    uint64_t runs;
};

static double uniform(struct world *world)
{
    return ((double)(random_next(&world->random) >> 11) + 0.5) * 0x1p-53;
}

/* The factor on a run's time. A noisy cell is one of the first workloads beside the next. */
static double error_of(struct world *world, size_t workload, bool beside_next)
{
    const double delay = -log(uniform(world));
    const double normal = sqrt(2 * delay) * cos(2 * M_PI * uniform(world));
    const double time = (double)world->runs;
    const double spread = world->spread[workload];
    /* More noise in a logarithm would raise the mean too. */
    const double loud = 5 * normal - (25 - 1) * spread / 2;
    const double errors[NOISES] = {normal,
                                   delay,
                                   normal +
                                       (uniform(world) < 0.05 ? 5 - 5 * log(uniform(world)) : 0),
                                   normal + time / 50 + 2 * sin(time / 17),
                                   workload < world->noisy_cells && beside_next ? loud : normal,
                                   workload == 0 ? loud : normal};

    return exp(spread * errors[world->noise]);
}

static struct trial trial_of(struct arena *arena, const size_t *members, size_t count, size_t slot)
{
    struct trial trial = {.slots = NEW_ARRAY(arena, uint32_t, count)};

    for (size_t i = 0; i < count; i++) {
        trial.slots[i] = (uint32_t)(slot + i);
        APPEND(arena, trial.plan.workloads, trial.plan.count,
               {.name = arena_printf(arena, "%c", (char)('a' + members[i]))});
    }
    return trial;
}

static struct design design_of(struct arena *arena, size_t count, struct study_options options)
{
    struct design design = {"plan", .options = options};

    design.options.shard = (struct shard){1, 1};
    for (uint32_t w = 0; w < 2 * count; w++) {
        APPEND(arena, design.baselines.at, design.baselines.count,
               trial_of(arena, (size_t[]){w / 2}, 1, w % 2));
        design.baselines.at[w].id = w;
    }
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = a; b < count; b++) {
            struct trial mix = trial_of(arena, (size_t[]){a, b}, 2, 0);

            APPEND(arena, mix.baselines, mix.baseline_count, 2 * a);
            APPEND(arena, mix.baselines, mix.baseline_count, 2 * b + 1);
            mix.id = mix.plain_id = (uint32_t)design.mix_count;
            APPEND(arena, design.mixes, design.mix_count, mix);
            *map_number(arena, &design.mixes_by_id, NUMBER_KEY(mix.id)) = design.mix_count;
        }
    }
    return design;
}

static size_t number_of(const char *name)
{
    return (size_t)(*name - 'a');
}

static void make_run(struct world *world, const struct design *design, struct planned_run run,
                     uint64_t round, struct results *results)
{
    const struct plan *plan = &run.trial->plan;
    const struct study_outline outline = design_outline(design);
    const struct study_tag tag = {
        "plan",           .attempt.id = "first", .outline = &outline,      .round = round,
        .kind = run.kind, .mix = run.mix,        .slots = run.trial->slots};
    static uint32_t cpus[] = {0, 1};
    struct workload_record workloads[2];
    struct record record = record_blank(RECORD_FINAL);
    struct error err;

    for (size_t i = 0; i < plan->count; i++) {
        const size_t victim = number_of(plan->workloads[i].name);
        const size_t aggressor = plan->count > 1 ? number_of(plan->workloads[!i].name) : SIZE_MAX;
        const double slowdown = plan->count > 1 ? world->slowdowns[victim][aggressor] : 1;

        workloads[i] = workload_record_blank(i, &plan->workloads[i]);
        workloads[i].cpus = (struct cpuset){&cpus[run.trial->slots[i]], 1};
        workloads[i].wall_ns =
            llround(1e9 * slowdown * error_of(world, victim, aggressor == victim + 1));
    }
    record.workloads = workloads;
    record.count = plan->count;
    record.study = &tag;
    record.run = world->runs;
    record.started = (time_t)world->runs++;
    record.time_ns = SECOND;
    assert_true(results_add(results, &record,
                            &(struct setting){.host = {.name = "host", .cpu = "cpu"}}, &err));
}

struct outcome_of_study {
    size_t wrong, decided;
    uint64_t runs;
};

static bool is_true(enum finding finding, double slowdown)
{
    return finding == FINDING_SLOWER       ? slowdown > 1
           : finding == FINDING_FASTER     ? slowdown < 1
           : finding == FINDING_NEGLIGIBLE ? slowdown < 1 + DEFAULT_MARGIN
                                           : true;
}

static size_t wrong_overalls(const struct world *world, struct overalls all, bool of_victims)
{
    size_t wrong = 0;

    assert_int_equal(all.count, world->count);
    for (const struct overall *each = all.at; each < all.at + all.count; each++) {
        const size_t own = number_of(each->name);
        double truth = 1;

        for (size_t other = 0; other < world->count; other++)
            truth *= of_victims ? world->slowdowns[own][other] : world->slowdowns[other][own];
        /* The root may come out just below a truth that is at the margin. */
        wrong += !is_true(each->judged.finding,
                          truth == 1 ? 1 : pow(truth, 1 / (double)world->count) + 1e-12);
    }
    return wrong;
}

static struct outcome_of_study assess(const struct world *world, const struct results *results)
{
    SCOPED_ARENA(scratch);
    const struct summary summary = summary_of(&scratch, results);
    struct outcome_of_study outcome = {
        .decided = summary.comparisons - summary.findings[FINDING_UNDECIDED], .runs = world->runs};

    assert_int_equal(summary.comparisons, world->count * world->count);
    if (world->count > 1)
        outcome.wrong = wrong_overalls(world, summary.victims, true) +
                        wrong_overalls(world, summary.aggressors, false);
    FOR_EACH_MIX (mix, &summary) {
        for (size_t i = 0; i < 2; i++) {
            const struct judgement *judged = &mix->members[i].slowdown->judged;

            outcome.wrong +=
                !is_true(judged->finding, world->slowdowns[number_of(mix->members[i].name)]
                                                          [number_of(mix->members[!i].name)]);
            /* What is printed together agrees. */
            assert_int_equal(judged->bounds.low >= 1 || judged->bounds.high <= 1,
                             judged->p <= RISK);
            assert_true(judged->finding != FINDING_UNDECIDED || judged->p > RISK);
        }
    }
    return outcome;
}

/* What the user does with a study. */
struct habit {
    struct study_options options;
    uint64_t extended_to; /* if not 0: a round at a time, with a look after each */
    size_t enough;        /* if not 0: stop at the first look that has so many cells decided */
};

/* `wrong` counts what any look has shown. */
static struct outcome_of_study study(struct world *world, struct habit habit)
{
    SCOPED_ARENA(arena);
    struct results results = results_new(&arena);
    struct outcome_of_study outcome = {0};
    size_t wrong = 0;

    habit.options.seed = random_next(&world->random);
    habit.options.planned_look =
        habit.options.decide ? habit.options.most_rounds : habit.options.rounds;
    world->runs = 0;

    struct design design = design_of(&arena, world->count, habit.options);
    do {
        struct rounds rounds = rounds_begin(&arena, &design, &results);
        struct schedule round;
        struct error err;

        while (rounds_next(&arena, &rounds, &results, &round, &err) == ROUNDS_GO_ON) {
            for (size_t i = 0; i < round.count; i++)
                make_run(world, &design, round.at[i], rounds.next - 1, &results);
            if (habit.enough && assess(world, &results).decided >= habit.enough)
                break;
        }
        outcome = assess(world, &results);
        wrong += outcome.wrong;
    } while (++design.options.rounds <= habit.extended_to);
    outcome.wrong = wrong;
    return outcome;
}

/* A false finding is most likely where the truth is 1, or just at the margin. */
static struct world hardest_world(size_t count, size_t one_in, double spread, enum noise noise)
{
    struct world world = {count, .noise = noise, .noisy_cells = 1, .random = 2026};

    for (size_t v = 0; v < count; v++) {
        world.spread[v] = spread;
        for (size_t a = 0; a < count; a++)
            world.slowdowns[v][a] = one_in && (v + a) % one_in == 0 ? 1 + DEFAULT_MARGIN : 1;
    }
    return world;
}

/* FINDINGS_STUDIES=400 gives the figures of docs/benchmarks.md. */
static size_t studies_wanted(void)
{
    const char *wanted = getenv("FINDINGS_STUDIES");

    return wanted ? strtoul(wanted, NULL, 10) : 40;
}

/* Each kind of noise by itself keeps to the risk, over the three kinds of truth. */
static void check_false_findings(size_t workloads, size_t studies, struct habit habit)
{
    static const char *const names[NOISES] = {"normal", "skewed",       "spikes",
                                              "drift",  "a noisy cell", "a noisy row"};

    for (enum noise noise = 0; noise < NOISES; noise++) {
        size_t wrong[3] = {0};

        for (size_t one_in = 0; one_in < COUNT_OF(wrong); one_in++) {
            struct world world = hardest_world(workloads, one_in, one_in ? 0.02 : 0.05, noise);

            for (size_t i = 0; i < studies; i++)
                wrong[one_in] += study(&world, habit).wrong > 0;
        }
        printf("# %zu x %zu, %s: of %zu studies, %zu wrong with no effect, %zu with all at the "
               "margin, %zu with half\n",
               workloads, workloads, names[noise], studies, wrong[0], wrong[1], wrong[2]);
        assert_in_range(wrong[0] + wrong[1] + wrong[2], 0, (size_t)(RISK * 3 * (double)studies));
    }
}

TEST(false_findings_are_rare_in_fixed_rounds)
{
    check_false_findings(3, studies_wanted(), (struct habit){.options.rounds = 5});
    check_false_findings(3, studies_wanted(), (struct habit){.options.rounds = 10});
    check_false_findings(8, studies_wanted() / 4, (struct habit){.options.rounds = 5});
}

TEST(false_findings_are_rare_when_it_stops_at_an_answer)
{
    check_false_findings(
        3, studies_wanted() / 2,
        (struct habit){.options = {.rounds = 3, .most_rounds = 20, .decide = true}});
}

TEST(false_findings_are_rare_however_often_it_is_extended)
{
    check_false_findings(3, studies_wanted() / 2,
                         (struct habit){.options.rounds = 5, .extended_to = 20});
}

/* The promise is for one. Several are a limit of the method, which must not grow worse. */
TEST(four_noisy_cells_give_few_false_findings)
{
    const size_t studies = 2 * studies_wanted();

    for (uint64_t rounds = 3; rounds <= 6; rounds++) {
        struct world world = hardest_world(8, 0, 0.05, NOISY_CELL);
        size_t wrong = 0;

        world.noisy_cells = 4;
        for (size_t i = 0; i < studies; i++)
            wrong += study(&world, (struct habit){.options.rounds = rounds}).wrong > 0;
        printf("# four noisy cells, %ju rounds: %zu of %zu studies wrong\n", (uintmax_t)rounds,
               wrong, studies);
        assert_in_range(wrong, 0, (size_t)(2.5 * RISK * (double)studies));
    }
}

TEST(deciding_takes_at_most_half_the_runs_of_fixed_rounds)
{
    struct world world = {10, .random = 7};
    uint64_t fixed = 0, deciding = 0;

    for (size_t i = 0; i < studies_wanted() / 40; i++) {
        for (size_t cell = 0; cell < 100; cell++) {
            world.spread[cell / 10] = cell < 10 ? 0.08 : 0.015;
            world.slowdowns[cell / 10][cell % 10] =
                (cell + cell / 10) % 5 == i % 5 ? 1.1 + 0.4 * uniform(&world) : 1;
        }

        const struct outcome_of_study by_plan =
            study(&world, (struct habit){.options.rounds = 200, .enough = 95});
        const struct outcome_of_study by_need =
            study(&world,
                  (struct habit){{.rounds = 3, .most_rounds = 200, .decide = true}, .enough = 95});
        assert_true(by_plan.decided >= 95 && by_need.decided >= 95);
        fixed += by_plan.runs;
        deciding += by_need.runs;
    }
    printf("# runs: %ju with fixed rounds, %ju with --decide\n", (uintmax_t)fixed,
           (uintmax_t)deciding);
    assert_true(2 * deciding <= fixed);
}

static double mean_error(struct world *world, uint64_t *runs)
{
    SCOPED_ARENA(arena);
    const struct design design =
        design_of(&arena, world->count, (struct study_options){.rounds = 1});
    const struct schedule round =
        schedule_round(&arena, &design, &(struct map){0}, 0, &(struct selection){0});
    struct results results = results_new(&arena);
    double sum = 0;

    for (size_t i = 0; i < round.count; i++)
        make_run(world, &design, round.at[i], 0, &results);
    *runs = round.count;

    const struct summary summary = summary_of(&arena, &results);
    assert_int_equal(summary.count, design.mix_count);
    FOR_EACH_MIX (mix, &summary)
        sum += fabs(log(mix->members->slowdown->ratio.value));
    return sum / (double)summary.count;
}

TEST(a_long_round_keeps_its_baselines_near_at_little_cost)
{
    struct world world = hardest_world(MOST_WORKLOADS, 0, 0.02, DRIFT);
    const size_t mixes = MOST_WORKLOADS * (MOST_WORKLOADS + 1) / 2;
    uint64_t runs;
    const double error = mean_error(&world, &runs);

    printf("# error under drift: %.3f in %ju runs\n", error, (uintmax_t)runs);
    /* In one block, with two runs of each baseline, the error is 0.05. */
    assert_true(error < 0.0375);
    assert_true((double)runs < 1.2 * ((double)mixes + 4 * MOST_WORKLOADS));
}

RUN_TESTS(CASE(false_findings_are_rare_in_fixed_rounds),
          CASE(false_findings_are_rare_when_it_stops_at_an_answer),
          CASE(false_findings_are_rare_however_often_it_is_extended),
          CASE(four_noisy_cells_give_few_false_findings),
          CASE(deciding_takes_at_most_half_the_runs_of_fixed_rounds),
          CASE(a_long_round_keeps_its_baselines_near_at_little_cost))
