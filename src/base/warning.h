/* Warnings are values: a stable code for programs, and a sentence for people. */
#pragma once

#include <stdint.h>

#include "base/text.h"

/* docs/warnings.md says what each means. */
enum warning_code {
    WARN_OTHER, /* from a release that had no codes, or that knows more */
    /* About what was asked for. */
    WARN_DECIMAL_COMMA,
    WARN_ELSEWHERE,
    WARN_ESTIMATED,
    WARN_EVENT_DIFFERS,
    WARN_FORMAT_LACKING,
    WARN_IDLE_OPTION,
    WARN_INPUT_SHARED,
    WARN_INPUT_WITHHELD,
    WARN_MULTIPLEXED,
    WARN_NO_COUNTERS,
    WARN_PLACEMENT,
    WARN_PRESET,
    WARN_PROGRESS_MISLEADS,
    WARN_SKIPPED,
    /* About one run. */
    WARN_ABSENT_NEIGHBOUR,
    WARN_BUDGET_MISSED,
    WARN_CENSORED,
    WARN_COLD_SERVICE,
    WARN_DISK_FULL,
    WARN_HOOK_FAILED,
    WARN_IDLE_SERVICE,
    WARN_LATE_EXIT,
    WARN_LEFTOVER,
    WARN_METRIC_MISSING,
    WARN_MISATTRIBUTED,
    WARN_MOVED,
    WARN_NO_EFFECT,
    WARN_NOT_IN_FORCE,
    WARN_NOT_STARTED,
    WARN_OTHER_LOAD,
    WARN_OUT_OF_MEMORY,
    WARN_OUTPUT_LOST,
    WARN_OVERSHOOT,
    WARN_OWN_LOAD,
    WARN_RATE_MISSED,
    WARN_SCRATCH,
    WARN_SERVICE_DIED,
    WARN_SLOW_READER,
    WARN_SUSPENDED,
    WARN_TIMED_OUT,
    WARN_UNDERCOUNTED,
    WARN_UNKILLED,
    WARN_WAIT_MISSED,
    WARN_WAYS_SHARED,
    WARN_WINDOW_EDGES,
    WARN_WRONG_OUTPUT,
    /* About the periods of a switchback. */
    WARN_HELD_UP,
    WARN_NO_PROGRESS,
    WARN_UNEVEN_LOAD,
    WARN_UNSETTLED,
    /* About samples. */
    WARN_BROKEN_STACKS,
    WARN_SAMPLES_LOST,
    WARN_SYMBOLS,
    WARN_THROTTLED,
    WARN_UNKNOWN_RECORDS,
    WARN_USER_ONLY,
    /* About several runs. */
    WARN_COARSE,
    WARN_CONTROL_DIFFERS,
    WARN_CPUS_DIFFER,
    WARN_DISTURBED,
    WARN_DRIFT,
    WARN_ENVIRONMENT_DIFFERS,
    WARN_HARDWARE_DIFFERS,
    WARN_HOSTS_DIFFER,
    WARN_INPUTS_DIFFER,
    WARN_MISSING,
    WARN_OUT_OF_ORDER,
    WARN_OVERLAP,
    WARN_PARTIAL,
    WARN_PRECISION_MISSED,
    WARN_PREDICTED,
    WARN_REDONE,
    WARN_REPEATED,
    WARN_SCALED,
    WARN_SET_ASIDE,
    WARN_STARVED,
    WARN_STUDIES_DIFFER,
    WARN_TORN,
    WARN_UNLIKE_METRIC,
    WARN_UNLIKE_RUNS,
    WARN_UNLIKE_STUDIES,
    WARN_UNLIKE_WORK,
    WARN_UNPREDICTABLE,
    WARN_WARM_UP_FAILED,
    WARNING_CODES
};

struct warning {
    enum warning_code code;
    const char *subject; /* the workload that it is about, or NULL */
    const char *text;
};

struct warnings {
    struct warning *at;
    size_t count;
};

/* None of these adds what the list has already, and all copy their text. */
void warnings_include(struct arena *arena, struct warnings *list, struct warning warning);
void warnings_merge(struct arena *arena, struct warnings *list, struct warnings added);
void warnings_add(struct arena *arena, struct warnings *list, enum warning_code code,
                  const char *format, ...) PRINTF_LIKE(4, 5);

/* A sentence whose subject is a workload: its name is put in front. */
void warnings_add_about(struct arena *arena, struct warnings *list, enum warning_code code,
                        const char *name, const char *format, ...) PRINTF_LIKE(5, 6);

const char *warning_code_name(enum warning_code code);

/* WARN_OTHER if no code has this name. */
enum warning_code warning_code_named(const char *name);

/* Whether one run may have it and the next not. Otherwise it holds for a whole study. */
bool warning_is_of_run(enum warning_code code);

/* The same for warnings of several runs that differ only in their figures. */
const char *warning_kind(struct arena *arena, struct warning warning);

/* "TEXT [CODE]". */
const char *warning_line(struct arena *arena, struct warning warning);

/* The codes of the warnings that put one figure in doubt. */
struct doubts {
    uint64_t codes[(WARNING_CODES + 63) / 64];
};

static inline struct doubts doubt(enum warning_code code)
{
    struct doubts doubts = {0};

    doubts.codes[code / 64] = UINT64_C(1) << code % 64;
    return doubts;
}

static inline void doubts_add(struct doubts *doubts, struct doubts added)
{
    for (size_t i = 0; i < COUNT_OF(added.codes); i++)
        doubts->codes[i] |= added.codes[i];
}

static inline struct doubts doubts_in_both(struct doubts a, struct doubts b)
{
    for (size_t i = 0; i < COUNT_OF(a.codes); i++)
        a.codes[i] &= b.codes[i];
    return a;
}

static inline bool doubts_have(struct doubts doubts, enum warning_code code)
{
    return doubts.codes[code / 64] >> code % 64 & 1;
}

static inline size_t doubts_count(struct doubts doubts)
{
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(doubts.codes); i++)
        count += (size_t)__builtin_popcountll(doubts.codes[i]);
    return count;
}

/* Those of a run's warnings that make its figures too high or too low, and not just noisy. */
struct doubts doubts_from(struct warnings warnings);
/*
 * The name of one that can hide a slowdown, or NULL. A figure with such a doubt passes nothing: no
 * limit, no ranking and no placement.
 */
const char *doubt_that_bars(struct doubts doubts);

struct strings doubts_names(struct arena *arena, struct doubts doubts);

/* With blanks between them. */
const char *doubts_text(struct arena *arena, struct doubts doubts);
struct doubts doubts_parse(const char *text);
