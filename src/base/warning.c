#include "base/warning.h"

#include <stdarg.h>

enum {
    OF_RUN = 1, /* one run may have it and the next not */
    VARIES = 2, /* its text has figures of that run */
    BIASES = 4, /* the figures are too high or too low, which can hide a slowdown */
};

static const struct {
    const char *name;
    uint8_t traits;
} codes[WARNING_CODES] = {
    [WARN_OTHER] = {"other", OF_RUN | VARIES},
    [WARN_DECIMAL_COMMA] = {"decimal-comma", 0},
    [WARN_ELSEWHERE] = {"elsewhere", 0},
    [WARN_ESTIMATED] = {"estimated", 0},
    [WARN_EVENT_DIFFERS] = {"event-differs", 0},
    [WARN_FORMAT_LACKING] = {"format-lacking", 0},
    [WARN_IDLE_OPTION] = {"idle-option", 0},
    [WARN_INPUT_SHARED] = {"input-shared", BIASES},
    [WARN_INPUT_WITHHELD] = {"input-withheld", BIASES},
    [WARN_MULTIPLEXED] = {"multiplexed", 0},
    [WARN_NO_COUNTERS] = {"no-counters", 0},
    [WARN_PLACEMENT] = {"placement", 0},
    [WARN_PRESET] = {"preset", 0},
    [WARN_PROGRESS_MISLEADS] = {"progress-misleads", 0},
    [WARN_SKIPPED] = {"skipped", 0},
    [WARN_ABSENT_NEIGHBOUR] = {"absent-neighbour", OF_RUN | VARIES | BIASES},
    [WARN_BUDGET_MISSED] = {"budget-missed", OF_RUN | BIASES},
    [WARN_CENSORED] = {"censored", OF_RUN | VARIES | BIASES},
    [WARN_COLD_SERVICE] = {"cold-service", OF_RUN | VARIES | BIASES},
    [WARN_DISK_FULL] = {"disk-full", OF_RUN | BIASES},
    [WARN_HOOK_FAILED] = {"hook-failed", OF_RUN | VARIES},
    [WARN_IDLE_SERVICE] = {"idle-service", OF_RUN | VARIES},
    [WARN_LATE_EXIT] = {"late-exit", OF_RUN},
    [WARN_LEFTOVER] = {"leftover", OF_RUN | BIASES},
    [WARN_METRIC_MISSING] = {"metric-missing", OF_RUN | VARIES},
    [WARN_MISATTRIBUTED] = {"misattributed", OF_RUN},
    [WARN_MOVED] = {"moved", OF_RUN | VARIES | BIASES},
    [WARN_NO_EFFECT] = {"no-effect", OF_RUN},
    [WARN_NOT_IN_FORCE] = {"not-in-force", OF_RUN | BIASES},
    [WARN_NOT_STARTED] = {"not-started", OF_RUN},
    [WARN_OTHER_LOAD] = {"other-load", OF_RUN | VARIES},
    [WARN_OUT_OF_MEMORY] = {"out-of-memory", OF_RUN | BIASES},
    [WARN_OUTPUT_LOST] = {"output-lost", OF_RUN},
    [WARN_OVERSHOOT] = {"overshoot", OF_RUN | VARIES},
    [WARN_OWN_LOAD] = {"own-load", OF_RUN | VARIES},
    [WARN_RATE_MISSED] = {"rate-missed", OF_RUN | VARIES | BIASES},
    [WARN_SCRATCH] = {"scratch", OF_RUN | VARIES},
    [WARN_SERVICE_DIED] = {"service-died", OF_RUN},
    [WARN_SLOW_READER] = {"slow-reader", OF_RUN},
    [WARN_SUSPENDED] = {"suspended", OF_RUN | VARIES},
    [WARN_TIMED_OUT] = {"timed-out", OF_RUN},
    [WARN_UNDERCOUNTED] = {"undercounted", OF_RUN | BIASES},
    [WARN_UNKILLED] = {"unkilled", OF_RUN | VARIES},
    [WARN_WAIT_MISSED] = {"wait-missed", OF_RUN},
    [WARN_WAYS_SHARED] = {"ways-shared", OF_RUN},
    [WARN_WINDOW_EDGES] = {"window-edges", OF_RUN | VARIES},
    [WARN_WRONG_OUTPUT] = {"wrong-output", OF_RUN | VARIES | BIASES},
    [WARN_HELD_UP] = {"held-up", BIASES},
    [WARN_NO_PROGRESS] = {"no-progress", OF_RUN | VARIES | BIASES},
    [WARN_UNEVEN_LOAD] = {"uneven-load", OF_RUN | VARIES | BIASES},
    [WARN_UNSETTLED] = {"unsettled", OF_RUN | VARIES | BIASES},
    [WARN_BROKEN_STACKS] = {"broken-stacks", OF_RUN},
    [WARN_SAMPLES_LOST] = {"samples-lost", OF_RUN | VARIES},
    [WARN_SYMBOLS] = {"symbols", 0},
    [WARN_THROTTLED] = {"throttled", OF_RUN | VARIES},
    [WARN_UNKNOWN_RECORDS] = {"unknown-records", 0},
    [WARN_USER_ONLY] = {"user-only", 0},
    [WARN_COARSE] = {"coarse", 0},
    [WARN_CONTROL_DIFFERS] = {"control-differs", 0},
    [WARN_CPUS_DIFFER] = {"cpus-differ", 0},
    [WARN_DISTURBED] = {"disturbed", 0},
    [WARN_DRIFT] = {"drift", 0},
    [WARN_ENVIRONMENT_DIFFERS] = {"environment-differs", 0},
    [WARN_HARDWARE_DIFFERS] = {"hardware-differs", 0},
    [WARN_HOSTS_DIFFER] = {"hosts-differ", 0},
    [WARN_INPUTS_DIFFER] = {"inputs-differ", BIASES},
    [WARN_MISSING] = {"missing", BIASES},
    [WARN_OUT_OF_ORDER] = {"out-of-order", 0},
    [WARN_OVERLAP] = {"overlap", 0},
    [WARN_PARTIAL] = {"partial", BIASES},
    [WARN_PRECISION_MISSED] = {"precision-missed", 0},
    [WARN_PREDICTED] = {"predicted", 0},
    [WARN_REDONE] = {"redone", BIASES},
    [WARN_REPEATED] = {"repeated", 0},
    [WARN_SCALED] = {"scaled", 0},
    [WARN_SET_ASIDE] = {"set-aside", 0},
    [WARN_STARVED] = {"starved", BIASES},
    [WARN_STUDIES_DIFFER] = {"studies-differ", BIASES},
    [WARN_TORN] = {"torn", 0},
    [WARN_UNLIKE_METRIC] = {"unlike-metric", BIASES},
    [WARN_UNLIKE_RUNS] = {"unlike-runs", 0},
    [WARN_UNLIKE_STUDIES] = {"unlike-studies", 0},
    [WARN_UNLIKE_WORK] = {"unlike-work", BIASES},
    [WARN_UNPREDICTABLE] = {"unpredictable", 0},
    [WARN_WARM_UP_FAILED] = {"warm-up-failed", 0},
};

void warnings_include(struct arena *arena, struct warnings *list, struct warning warning)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i].code == warning.code && same(list->at[i].text, warning.text))
            return;
    warning.subject = warning.subject ? arena_strdup(arena, warning.subject) : NULL;
    warning.text = arena_strdup(arena, warning.text);
    APPEND(arena, list->at, list->count, warning);
}

void warnings_merge(struct arena *arena, struct warnings *list, struct warnings added)
{
    for (size_t i = 0; i < added.count; i++)
        warnings_include(arena, list, added.at[i]);
}

void warnings_add(struct arena *arena, struct warnings *list, enum warning_code code,
                  const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    warnings_include(arena, list,
                     (struct warning){code, NULL, arena_vprintf(&scratch, format, args)});
    va_end(args);
}

void warnings_add_about(struct arena *arena, struct warnings *list, enum warning_code code,
                        const char *name, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    const char *rest = arena_vprintf(&scratch, format, args);
    va_end(args);
    warnings_include(arena, list,
                     (struct warning){code, name, arena_printf(&scratch, "'%s' %s", name, rest)});
}

const char *warning_code_name(enum warning_code code)
{
    return codes[code].name;
}

enum warning_code warning_code_named(const char *name)
{
    for (enum warning_code code = 0; code < WARNING_CODES; code++)
        if (same(name, codes[code].name))
            return code;
    return WARN_OTHER;
}

bool warning_is_of_run(enum warning_code code)
{
    return codes[code].traits & OF_RUN;
}

const char *warning_kind(struct arena *arena, struct warning warning)
{
    const char *subject = warning.subject ? warning.subject : "";

    return arena_printf(arena, "%s %s", codes[warning.code].name,
                        codes[warning.code].traits & VARIES ? subject : warning.text);
}

const char *warning_line(struct arena *arena, struct warning warning)
{
    return arena_printf(arena, "%s [%s]", warning.text, codes[warning.code].name);
}

struct doubts doubts_from(struct warnings warnings)
{
    struct doubts doubts = {0};

    for (size_t i = 0; i < warnings.count; i++)
        if (codes[warnings.at[i].code].traits & BIASES)
            doubts_add(&doubts, doubt(warnings.at[i].code));
    return doubts;
}

const char *doubt_that_bars(struct doubts doubts)
{
    if (doubts_count(doubts))
        for (enum warning_code code = 0; code < WARNING_CODES; code++)
            if (doubts_have(doubts, code) && codes[code].traits & BIASES)
                return codes[code].name;
    return NULL;
}

struct strings doubts_names(struct arena *arena, struct doubts doubts)
{
    struct strings names = {0};

    for (enum warning_code code = 0; code < WARNING_CODES; code++)
        if (doubts_have(doubts, code))
            strings_add(arena, &names, codes[code].name);
    return names;
}

struct doubts doubts_parse(const char *text)
{
    SCOPED_ARENA(scratch);
    const struct strings names = strings_split(&scratch, text, ' ');
    struct doubts doubts = {0};

    for (size_t i = 0; i < names.count; i++)
        if (*names.at[i])
            doubts_add(&doubts, doubt(warning_code_named(names.at[i])));
    return doubts;
}

const char *doubts_text(struct arena *arena, struct doubts doubts)
{
    return strings_join(arena, doubts_names(arena, doubts), " ");
}
