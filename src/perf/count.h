/* From what the kernel returns to a figure that can be published. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum count_status {
    COUNT_COUNTED,
    COUNT_SCALED,
    COUNT_NOT_COUNTED,
    COUNT_UNSUPPORTED,
    COUNT_DENIED,
};

/* Why a reading is short of the truth. The later ones take precedence. */
enum flaw {
    FLAW_NONE,
    FLAW_NOT_STARTED,
    FLAW_IN_WARM_UP,
    FLAW_NO_COMPLETION,
    FLAW_PAST_BUDGET,
    FLAW_NO_USAGE,
    FLAW_WHOLE_WORKLOAD,
    FLAW_MERGED,
    FLAW_CONTAINER_UNSEEN,
    FLAW_UNREADABLE,
    FLAW_STRAYED,
    FLAW_OFFLINE,
    FLAW_EVICTED,
    FLAW_CONTAINER_LATE,
    FLAW_CGROUP_UNCOUNTABLE,
    FLAW_ELSEWHERE,
    FLAW_CGROUP_DENIED, /* this and the next are refusals for lack of privilege */
    FLAW_DROPPED_AT_EXEC,
};

struct reading {
    uint64_t raw, enabled_ns, running_ns;
    enum flaw flaw;
};

struct count {
    const char *event, *unit;
    const char *modes; /* of "u", "k" and "h" */
    uint32_t type;     /* as in perf_event_attr */
    uint64_t config, config1, config2;
    double factor; /* as in struct event */
    const char *factor_unit;
    int32_t group; /* which of the workload's groups it was in, or UNKNOWN */
    bool socket_wide;

    enum count_status status;
    const char *reason; /* why there is no value, or why it is partial */
    uint64_t value, raw, enabled_ns, running_ns;
};

void reading_add(struct reading *sum, struct reading added);

/* What was gained from `before` to `after`. */
struct reading reading_since(struct reading after, struct reading before);

/* raw × enabled / running, rounded to the nearest, saturating. `running_ns` is not 0. */
uint64_t reading_scale(uint64_t raw, uint64_t enabled_ns, uint64_t running_ns);

/* Gives its value to a count that has none yet, unless it is unsupported or denied. */
void count_settle(struct count *count, struct reading reading, bool scale);

/* Turns a total over `n` completions into their mean. */
void count_divide(struct count *count, uint64_t n);

static inline bool count_has_value(const struct count *count)
{
    return count->status == COUNT_COUNTED || count->status == COUNT_SCALED;
}

const char *count_status_name(enum count_status status);
