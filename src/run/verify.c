#include "run/verify.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "load/known.h"
#include "machine/affinity.h"
#include "perf/event_list.h"
#include "plan/check.h"

enum setting_kind {
    ALONE,
    IN_CHILD,
    MULTIPLEXED
};

struct known_case {
    const char *event;
    enum setting_kind setting;
    struct known_work work;
    int64_t expected;
    double tolerance;
};

/*
 * An interrupt may add an instruction, a start varies by some faults, and scaling is an estimate.
 */
static const struct known_case hardware_cases[] = {
    {"instructions:u", ALONE, {200000000, 0}, 400000000, 0.001},
    {"branches:u", ALONE, {200000000, 0}, 200000000, 0.001},
    {"instructions:u", IN_CHILD, {200000000, 0}, 400000000, 0.001},
    {"branches:u", IN_CHILD, {200000000, 0}, 200000000, 0.001},
    {"instructions:u", MULTIPLEXED, {1000000000, 0}, 2000000000, 0.1},
    {"branches:u", MULTIPLEXED, {1000000000, 0}, 1000000000, 0.1},
};
static const struct known_case software_cases[] = {
    {"page-faults:u", ALONE, {0, 20000}, 20000, 0.005},
    {"page-faults:u", IN_CHILD, {0, 20000}, 20000, 0.005},
};

struct verifier {
    struct arena *arena;
    struct supervisor *supervisor;
    struct pmus *pmus;
    const struct plan *base;
    const struct host *host;
    struct conclusion conclusion;
    struct plan plan; /* of the latest run */
    struct counts counts;
};

static void take(void *context, const struct record *record)
{
    struct verifier *v = context;
    const struct counts counts = record->workloads[0].counts;

    v->counts = (struct counts){arena_copy(v->arena, counts.at, counts.count, sizeof *counts.at),
                                counts.count};
}

static bool make_plan(struct verifier *v, const struct known_case *c, struct known_work work,
                      uint32_t cpu, struct plan *plan)
{
    /* Twice as many as there are counters, fixed ones too, so that they must take turns. */
    const int32_t copies = c->setting == MULTIPLEXED ? 2 * MAX(v->host->pmu_counters, 8) + 2 : 1;
    const char *words[] = {"/bin/sh",
                           "-c",
                           "\"$@\"; exit $?",
                           "sh",
                           NULL,
                           "check",
                           arena_printf(v->arena, "--" KNOWN_WORK_OPTION "=%" PRIu64 ",%" PRIu64,
                                        work.turns, work.pages)};
    char self[PATH_MAX];
    struct workload workload = {.name = "known work", .input = NULL_DEVICE};

    words[4] = realpath("/proc/self/exe", self) ? arena_strdup(v->arena, self) : "perfgroup";
    for (size_t i = c->setting == IN_CHILD ? 0 : 4; i < COUNT_OF(words); i++)
        strings_add(v->arena, &workload.argv, words[i]);
    *plan = *v->base;
    plan->counting.skip_unavailable = true;
    APPEND(v->arena, plan->workloads, plan->count, workload);
    strings_add(v->arena, &plan->cpus.maps, arena_printf(v->arena, "%u", cpu));
    for (int32_t i = 0; i < copies; i++)
        if (!events_parse(v->arena, v->pmus, c->event, &plan->counting.events,
                          &v->conclusion.error))
            return false;
    return plan_check(v->arena, plan, &v->conclusion.error);
}

static bool next(void *context, struct next_run *run)
{
    struct verifier *v = context;

    *run = (struct next_run){&v->plan, 0, .sink = {v, .take = take}};
    return !v->counts.at;
}

static bool count_work(struct verifier *v, const struct known_case *c, struct known_work work,
                       uint32_t cpu)
{
    if (!make_plan(v, c, work, cpu, &v->plan)) {
        v->conclusion.status = v->conclusion.error.status;
        return false;
    }
    v->counts = (struct counts){0};
    v->conclusion =
        supervisor_run(v->supervisor, &(struct plan){0}, (struct series){v, next, NULL});
    if (v->conclusion.status == STATUS_WORKLOAD_FAILED) {
        v->conclusion.status = STATUS_FAILED;
        error_set(&v->conclusion.error, STATUS_FAILED,
                  "the known work failed, so nothing is verified. Check that /bin/sh works");
    }
    return v->conclusion.status == STATUS_OK && !v->conclusion.signal;
}

/* Of several copies, the one that is furthest off stands for all. */
static void judge(struct counter_test *test, enum setting_kind setting, struct counts counts,
                  int64_t start)
{
    bool scaled = false;

    for (size_t i = 0; i < counts.count; i++) {
        const int64_t counted = MAX((int64_t)counts.at[i].value - start, 0);

        if (!count_has_value(&counts.at[i]))
            test->reason = counts.at[i].reason;
        scaled |= counts.at[i].status == COUNT_SCALED;
        if (!i || llabs(counted - test->expected) > llabs(test->counted - test->expected))
            test->counted = counted;
    }
    if (!test->reason && setting == MULTIPLEXED && !scaled)
        test->reason = "all the copies found a counter, so none took turns";
    if (test->reason)
        test->counted = UNKNOWN;
    else
        test->result = (double)llabs(test->counted - test->expected) <=
                               test->tolerance * (double)test->expected
                           ? TEST_PASSED
                           : TEST_FAILED;
}

static bool try_case(struct verifier *v, const struct known_case *c, struct counter_test test,
                     struct verification *verification)
{
    static const char *const settings[] = {"alone", "in a child", "multiplexed"};
    /* What the program counts with no work to do. It is too short to be multiplexed. */
    const struct known_case idle = {c->event, .setting = c->setting == IN_CHILD ? IN_CHILD : ALONE};

    test =
        (struct counter_test){c->event, settings[c->setting], test.pmu,     test.cpu,   c->expected,
                              UNKNOWN,  c->tolerance,         TEST_SKIPPED, test.reason};
    if (!test.reason && c->work.turns && !known_loop_exists())
        test.reason = "perfgroup has no loop of known length for this architecture";
    if (!test.reason) {
        if (!count_work(v, &idle, idle.work, test.cpu))
            return false;

        const struct count start = v->counts.at[0];
        if (count_has_value(&start) && !count_work(v, c, c->work, test.cpu))
            return false;
        judge(&test, c->setting, v->counts, (int64_t)start.value);
    }
    APPEND(v->arena, verification->tests, verification->count, test);
    return true;
}

static bool try_cases(struct verifier *v, const struct known_case *cases, size_t count,
                      struct counter_test where, struct verification *verification)
{
    for (size_t i = 0; i < count; i++)
        if (!try_case(v, &cases[i], where, verification))
            return false;
    return true;
}

static struct counter_test place_on(const struct pmu *core, struct cpuset allowed)
{
    for (size_t i = 0; i < allowed.count; i++)
        if (cpuset_has(core->cpus, allowed.at[i]))
            return (struct counter_test){.pmu = core->name, .cpu = allowed.at[i]};
    return (struct counter_test){.pmu = core->name,
                                 .cpu = core->cpus.count ? core->cpus.at[0] : 0,
                                 .reason = "no allowed CPU is of this kind"};
}

struct conclusion verify_counters(struct arena *arena, struct supervisor *supervisor,
                                  struct pmus *pmus, const struct plan *base,
                                  const struct host *host, struct verification *verification)
{
    struct verifier v = {arena, supervisor, pmus, base, .host = host};
    const struct cpuset allowed = affinity_get(arena, 0);
    const struct counter_test anywhere = {.cpu = allowed.count ? allowed.at[0] : 0};

    if (!try_cases(&v, software_cases, COUNT_OF(software_cases), anywhere, verification))
        return v.conclusion;
    if (!pmus_hybrid(pmus)) {
        try_cases(&v, hardware_cases, COUNT_OF(hardware_cases), anywhere, verification);
        return v.conclusion;
    }
    for (size_t i = 0; i < pmus->count; i++)
        if (pmus->at[i].core && !try_cases(&v, hardware_cases, COUNT_OF(hardware_cases),
                                           place_on(&pmus->at[i], allowed), verification))
            break;
    return v.conclusion;
}

size_t verification_count(const struct verification *verification, enum test_result result)
{
    size_t count = 0;

    for (size_t i = 0; i < verification->count; i++)
        count += verification->tests[i].result == result;
    return count;
}
