/* `perfgroup check --verify`: counts work of known size, as any run would count it. */
#pragma once

#include "run/supervisor.h"

/* The option of `check` with which perfgroup is its own workload: TURNS,PAGES. */
#define KNOWN_WORK_OPTION "known-work"

enum test_result {
    TEST_PASSED,
    TEST_FAILED,
    TEST_SKIPPED
};

struct counter_test {
    const char *event, *setting; /* "alone", "in a child" or "multiplexed" */
    const char *pmu;             /* NULL unless there are several kinds of core */
    uint32_t cpu;
    int64_t expected, counted; /* the second less the program's start; UNKNOWN if skipped */
    double tolerance;          /* a share of what is expected */
    enum test_result result;
    const char *reason; /* why it was skipped */
};

struct verification {
    struct counter_test *tests;
    size_t count;
};

/* `base` is an empty plan. A test that fails is no error here. */
struct conclusion verify_counters(struct arena *arena, struct supervisor *supervisor,
                                  struct pmus *pmus, const struct plan *base,
                                  const struct host *host, struct verification *verification);

size_t verification_count(const struct verification *verification, enum test_result result);
