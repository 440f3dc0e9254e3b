/* A limit that a pipeline sets: "xz<1.1", "wrk.p99<2ms". */
#pragma once

#include "analysis/inference.h"
#include "base/error.h"
#include "base/warning.h"

enum limit_unit {
    LIMIT_BARE,
    LIMIT_RATIO, /* 1.5x */
    LIMIT_TIME   /* in ns */
};

struct requirement {
    const char *text;
    const char *subject; /* as subject.h has it */
    bool is_upper, allows_equal;
    double limit;
    enum limit_unit unit;
    bool has_suffix; /* like k or G */
};

struct requirements {
    struct requirement *at;
    size_t count;
};

bool requirements_add(struct arena *arena, struct requirements *list, const char *text,
                      struct error *err);

/*
 * Refuses a limit that reads as one on a rate, and would be one on its slowdown. `names_measure` is
 * false if the subject is only the workload.
 */
bool requirement_check_direction(const struct requirement *requirement, bool names_measure,
                                 bool higher_is_better, struct error *err);

/* The same for a variant over the default. That is a ratio, whether or not it is written as one. */
bool requirement_check_versus(const struct requirement *requirement, bool higher_is_better,
                              struct error *err);

/* Why it cannot bound a measure of this unit; or NULL. */
const char *requirement_wrong_unit(const struct requirement *requirement, const char *unit);

/* The gravest comes last. */
enum answer {
    ANSWER_HOLDS,
    ANSWER_UNKNOWN,
    ANSWER_BROKEN
};

/* A figure with doubts that hide a slowdown can break a limit, but never keep it. */
enum answer requirement_answer(const struct requirement *requirement, struct estimate bounds,
                               struct doubts doubts);

const char *answer_name(enum answer answer);
enum status answer_status(enum answer answer);
