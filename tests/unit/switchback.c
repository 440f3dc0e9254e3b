/* The estimates of a switchback, on seeded runs of a simulated victim. */
#include "unit.h"

#include <math.h>
#include <stdio.h>

#include "analysis/summarize.h"
#include "base/clock.h"
#include "base/random.h"
#include "switchback/long_block.h"
#include "switchback/pace.h"

/* A stretch of the victim's run. */
struct phase {
    double seconds;  /* alone */
    double slowdown; /* beside the neighbour */
    double pace;     /* its progress in a second alone */
};

struct scene {
    const char *name;
    struct phase phases[3];
    double drift;      /* of the logarithm of the machine's speed, in a minute */
    double noise;      /* its deviation */
    double memory;     /* the seconds over which that noise is correlated */
    double stalls;     /* the share of the periods in the mix in which the victim nearly stands */
    double shift;      /* the neighbour works and rests in turn, for this many of its seconds */
    double lag;        /* the time constant of the slowdown, in seconds */
    double run_spread; /* the deviation of the slowdown's logarithm between runs */
    double lump;       /* progress shows only in whole multiples of this, unless it is 0 */
    double period;     /* in seconds; 0 stands for 1 */
    uint64_t rounds;   /* 0 stands for 1 */
};

struct victim {
    const struct scene *scene;
    uint64_t *random;
    double factor;    /* on this run's slowdown */
    double now, done; /* seconds by the clock, and of its work */
    double wander, exposure;
    size_t periods;                         /* that it has had */
    double unshown;                         /* progress toward the next lump */
    double neighbour_ran, neighbour_worked; /* seconds */
};

static double uniform(uint64_t *random)
{
    return ((double)(random_next(random) >> 11) + 0.5) * 0x1p-53;
}

static double normal(uint64_t *random)
{
    const double radius = sqrt(-2 * log(uniform(random)));

    return radius * cos(2 * M_PI * uniform(random));
}

/* NULL once it has finished. */
static const struct phase *phase_at(const struct scene *scene, double done)
{
    for (const struct phase *p = scene->phases; p < scene->phases + COUNT_OF(scene->phases); p++)
        if ((done -= p->seconds) < 0)
            return p;
    return NULL;
}

static double truth_of(const struct scene *scene)
{
    double alone = 0, mixed = 0;

    for (const struct phase *p = scene->phases; p < scene->phases + COUNT_OF(scene->phases); p++) {
        alone += p->seconds;
        mixed += p->seconds * p->slowdown;
    }
    if (scene->shift > 0)
        return 2 / (1 + alone / mixed);
    return mixed / alone / (1 - 0.98 * scene->stalls);
}

/* Gives its progress in that time. */
static double work_for(struct victim *v, double seconds, bool in_mix, bool is_stalled)
{
    enum {
        STEPS = 5
    };
    const struct scene *scene = v->scene;
    const double step = seconds / STEPS, kept = exp(-step / fmax(scene->memory, 1e-9));
    double progress = 0;

    for (int i = 0; i < STEPS && phase_at(scene, v->done); i++) {
        const struct phase *phase = phase_at(scene, v->done);
        const bool meets = in_mix && (scene->shift == 0 ||
                                      fmod(v->neighbour_ran, 2 * scene->shift) < scene->shift);

        v->neighbour_ran += in_mix ? step : 0;
        v->neighbour_worked += meets ? step : 0;
        v->wander = kept * v->wander + sqrt(1 - kept * kept) * scene->noise * normal(v->random);
        v->exposure = meets + (v->exposure - meets) * exp(-step / fmax(scene->lag, 1e-9));

        const double cost = 1 + (phase->slowdown * v->factor - 1) * v->exposure;
        const double speed = exp(v->wander + scene->drift * v->now / 60) * (is_stalled ? 0.02 : 1);
        v->done += step * speed / cost;
        v->now += step;
        progress += phase->pace * step * speed / cost;
    }
    if (scene->lump == 0)
        return progress;
    progress += v->unshown;
    v->unshown = fmod(progress, scene->lump);
    return progress - v->unshown;
}

static struct period period_of(struct arena *arena, struct victim *v, size_t alone, double seconds)
{
    const struct period period = {alone, (int64_t)(v->now * SECOND),
                                  NEW_ARRAY(arena, struct period_part, 2)};
    const bool in_mix = alone == ALL_TOGETHER;
    const bool is_stalled = in_mix && uniform(v->random) < v->scene->stalls;
    const double worked = v->neighbour_worked;
    const int64_t period_ns = (int64_t)(seconds * SECOND);
    const int64_t jitter_ns = period_jitter_ns(v->random, period_ns, v->periods++ / 2);

    for (size_t w = 0; w < 1U + in_mix; w++) {
        period.parts[w] = (struct period_part){.ran = true, .other_load = NAN};
        for (size_t q = 0; q < QUARTERS; q++) {
            const int64_t wall_ns = period_ns / QUARTERS + (q ? 0 : jitter_ns);

            period.parts[w].quarters[q] = (struct stretch){
                w ? 0 : work_for(v, (double)wall_ns / SECOND, in_mix, is_stalled), wall_ns};
        }
    }
    period.parts[1].cpu_ns = (int64_t)((v->neighbour_worked - worked) * SECOND / 2);
    return period;
}

/* Until the victim has finished. The periods keep their length. */
static struct switchback_record run_of(struct arena *arena, const struct scene *scene,
                                       uint64_t *random)
{
    const double seconds = scene->period > 0 ? scene->period : 1;
    struct victim v = {scene, random, exp(scene->run_spread * normal(random)),
                       .wander = scene->noise * normal(random)};
    struct switchback_record run = {NEW_ARRAY(arena, struct progress_record, 2), .workloads = 2};

    /* Or every run would see one more of its working shifts than of the others. */
    if (scene->shift > 0)
        v.neighbour_ran = 2 * scene->shift * uniform(random);
    if (scene->lump > 0)
        v.unshown = scene->lump * uniform(random);
    run.progress[0] = (struct progress_record){PROGRESS_BY_IO, "B", NAN};
    for (;;) {
        const bool alone_first = random_below(random, 2);
        struct period_block block = {.period_ns = (int64_t)(seconds * SECOND)};

        for (int i = 0; i < 2; i++)
            APPEND(arena, block.periods, block.count,
                   period_of(arena, &v, (i == 0) == alone_first ? 0 : ALL_TOGETHER, seconds));
        if (!phase_at(scene, v.done))
            return run;
        APPEND(arena, run.blocks, run.count, block);
    }
}

static void store(struct results *results, const struct switchback_record *run, uint64_t round,
                  uint64_t rounds)
{
    static const char *argv[] = {"program"};
    static const struct workload workloads[] = {
        {"victim", .argv = {argv, 1}}, {"neighbour", .argv = {argv, 1}, .role = ROLE_BACKGROUND}};
    const struct study_outline outline = {"plan", .rounds = rounds, .mixes = 1, .shards = 1,
                                          .planned_look = rounds};
    const struct study_tag tag = {
        "plan",         .attempt.id = "attempt", .outline = &outline,
        .round = round, .kind = TRIAL_MIX,       .slots = (uint32_t[]){0, 1}};
    const struct setting setting = {
        .host = {.name = "host", .kernel = "", .cpu = "", .version = ""}};
    struct workload_record members[] = {workload_record_blank(0, &workloads[0]),
                                        workload_record_blank(1, &workloads[1])};
    struct record record = record_blank(RECORD_FINAL);

    record.run = round;
    record.time_ns = members[0].wall_ns = SECOND;
    record.workloads = members;
    record.count = COUNT_OF(members);
    record.study = &tag;
    record.switchback = run;
    assert_true(results_add(results, &record, &setting, &(struct error){0}));
}

/* Each is a share of the studies, but for the two means. */
struct tally {
    double covered, unsettled, negligible, without_figure;
    double bias, reach; /* of the logarithm */
};

static struct tally simulate(const struct scene *scene, size_t studies)
{
    const uint64_t rounds = scene->rounds ? scene->rounds : 1;
    const double each = 1 / (double)studies, truth = truth_of(scene);
    uint64_t random = 28;
    struct tally tally = {0};

    for (size_t i = 0; i < studies; i++) {
        SCOPED_ARENA(arena);
        struct results results = results_new(&arena);

        for (uint64_t round = 0; round < rounds; round++) {
            const struct switchback_record run = run_of(&arena, scene, &random);

            store(&results, &run, round, rounds);
        }

        const struct change *slowdown = summary_of(&arena, &results).mixes->members->slowdown;
        const struct estimate ratio = slowdown->ratio;
        tally.covered += each * (ratio.low <= truth && truth <= ratio.high);
        tally.unsettled += each * doubts_have(slowdown->doubts, WARN_UNSETTLED);
        tally.negligible += each * (slowdown->judged.finding == FINDING_NEGLIGIBLE);
        tally.without_figure += each * !slowdown->rounds;
        if (slowdown->rounds) {
            tally.bias += each * log(ratio.value / truth);
            tally.reach += each * log(ratio.high / ratio.value);
        }
    }
    printf("# %s: %.1f%% covered, off by %+.1f%%, reach %.1f%%; %.1f%% unsettled, %.1f%% "
           "negligible, %.1f%% without a figure\n",
           scene->name, 100 * tally.covered, 100 * tally.bias, 100 * tally.reach,
           100 * tally.unsettled, 100 * tally.negligible, 100 * tally.without_figure);
    return tally;
}

TEST(intervals_cover_the_truth_through_drift_and_correlated_noise)
{
    static const struct scene scenes[] = {
        {"no effect", {{60, 1, 1e6}}, .noise = 0.1, .memory = 0.3},
        {"few blocks", {{11, 1.3, 1e6}}, .noise = 0.1, .memory = 1},
        {"slow noise", {{60, 1.3, 1e6}}, .noise = 0.15, .memory = 10},
        {"drift", {{60, 2, 1e6}}, .drift = 0.5, .noise = 0.1, .memory = 3},
        {"great noise", {{60, 2, 1e6}}, .drift = -0.3, .noise = 0.3, .memory = 1},
        {"two phases", {{30, 2, 1e6}, {30, 1, 1e6}}, .noise = 0.1, .memory = 2},
        {"unlike paces", {{20, 3, 1e4}, {20, 1, 1e6}, {20, 1.5, 1e5}}, .noise = 0.1, .memory = 2},
    };

    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        const struct tally tally = simulate(&scenes[i], 2000);

        assert_true(tally.covered >= 0.93);
        assert_near(tally.bias, 0, 0.025);
        assert_true(tally.unsettled < 0.01);
    }
}

/* To weigh each block by its work at its own rate would make one stall count for minutes. */
TEST(stalls_count_for_the_time_that_they_take)
{
    const struct scene scene = {"stalls", {{200, 1, 1e6}}, .noise = 0.05, .stalls = 0.03};

    assert_near(simulate(&scene, 300).bias, 0, 0.015);
}

/* A period takes just ten of these, so periods of one length would all be rounded alike. */
TEST(progress_in_lumps_does_not_pass_for_precision)
{
    const struct scene scene = {"lumps", {{10, 2, 1e6}}, .noise = 0.02, .lump = 1e5};

    assert_true(simulate(&scene, 1000).covered >= 0.93);
}

TEST(a_neighbours_phases_count_by_their_time)
{
    const struct scene scene = {"shifts", {{200, 5, 1e6}}, .noise = 0.05, .shift = 10};
    const struct tally tally = simulate(&scene, 200);

    assert_near(tally.bias, 0, 0.05);
    assert_true(tally.covered >= 0.93);
}

TEST(rounds_add_the_variation_between_runs)
{
    struct scene scene = {
        "one run", {{40, 1.5, 1e6}}, .noise = 0.1, .memory = 1, .run_spread = 0.1};

    assert_true(simulate(&scene, 500).covered < 0.7);
    scene.name = "three runs";
    scene.rounds = 3;
    assert_true(simulate(&scene, 1000).covered >= 0.93);
    scene.name = "two runs";
    scene.rounds = 2;
    assert_true(simulate(&scene, 1000).covered >= 0.85);
}

TEST(a_slow_carry_over_is_unsettled_and_never_negligible)
{
    static const struct scene scenes[] = {
        {"lag, 1 s", {{30, 2, 1e6}}, .noise = 0.1, .memory = 1, .lag = 1.5},
        {"lag, 200 ms", {{30, 2, 1e6}}, .noise = 0.03, .memory = 1, .lag = 1.5, .period = 0.2},
        {"lag, 40 ms", {{30, 2, 1e6}}, .noise = 0.01, .memory = 1, .lag = 1.5, .period = 0.04},
        {"lag, phases", {{1, 2, 1e4}, {15, 2, 1e6}, {15, 2, 1e2}}, .noise = 0.05, .lag = 1.5},
    };
    const struct scene settled = {
        "lag, 16 s", {{150, 2, 1e6}}, .noise = 0.01, .lag = 1.5, .period = 16};

    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        const struct tally tally = simulate(&scenes[i], 100);

        assert_true(tally.unsettled >= 0.95);
        assert_true(tally.negligible <= 0.05);
    }

    const struct tally tally = simulate(&settled, 100);
    assert_true(tally.unsettled <= 0.05);
    assert_near(tally.bias, 0, 0.01);
}

/* As the supervisor does, it asks after each block until it has enough. */
static bool raises_alarm(struct switchback_record run)
{
    for (run.count = 2; run.count <= ENOUGH_BLOCKS; run.count++)
        if (pace_is_unsettled(usable_blocks_of(&run, 0).pace))
            return true;
    return false;
}

static double share_of_alarms(const struct scene *scene)
{
    enum {
        RUNS = 4000
    };
    uint64_t random = 28;
    double share = 0;

    for (size_t i = 0; i < RUNS; i++) {
        SCOPED_ARENA(arena);

        share += raises_alarm(run_of(&arena, scene, &random)) / (double)RUNS;
    }
    printf("# %s: %.1f%% get longer periods\n", scene->name, 100 * share);
    return share;
}

/* Each false alarm makes a short run take several times as long. */
TEST(noise_seldom_makes_the_periods_longer)
{
    const struct scene noisy = {"noise", {{30, 1, 1e6}}, .noise = 0.15, .memory = 0.3};
    const struct scene lagging = {"lag", {{30, 2, 1e6}}, .noise = 0.05, .memory = 1, .lag = 1.5};

    assert_true(share_of_alarms(&noisy) < 0.045);
    assert_true(share_of_alarms(&lagging) > 0.95);
}

/* Nine short blocks, of which two have a hiccup, and a long one after the sixth. */
static int deviation_among_hiccups(const struct scene *scene)
{
    SCOPED_ARENA(arena);
    uint64_t random = 28;
    struct victim v = {scene, &random, .factor = 1};
    struct switchback_record run = {.workloads = 2};

    for (size_t b = 0; b < 10; b++) {
        const double seconds = b == 6 ? 1 : 0.1;
        struct period_block block = {(int64_t)(seconds * SECOND), .is_long = b == 6};

        APPEND(&arena, block.periods, block.count, period_of(&arena, &v, 0, seconds));
        APPEND(&arena, block.periods, block.count, period_of(&arena, &v, ALL_TOGETHER, seconds));
        if (b == 2 || b == 8)
            block.periods[1].parts[0].quarters[3].progress *= 2;
        APPEND(&arena, run.blocks, run.count, block);
    }
    return long_block_deviation((struct block_range){&run, .end = run.count}, 6);
}

TEST(hiccups_around_a_long_block_do_not_hide_what_it_shows)
{
    struct scene scene = {"lag", {{30, 2, 1e6}}, .noise = 0.01, .lag = 1.5};

    assert_int_equal(deviation_among_hiccups(&scene), 1);
    scene.lag = 0;
    assert_int_equal(deviation_among_hiccups(&scene), 0);
}

RUN_TESTS(CASE(intervals_cover_the_truth_through_drift_and_correlated_noise),
          CASE(stalls_count_for_the_time_that_they_take),
          CASE(progress_in_lumps_does_not_pass_for_precision),
          CASE(a_neighbours_phases_count_by_their_time),
          CASE(rounds_add_the_variation_between_runs),
          CASE(a_slow_carry_over_is_unsettled_and_never_negligible),
          CASE(noise_seldom_makes_the_periods_longer),
          CASE(hiccups_around_a_long_block_do_not_hide_what_it_shows))
