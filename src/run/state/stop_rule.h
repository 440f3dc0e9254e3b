/* When a run ends, and who starts again: a state machine that knows nothing of processes. */
#pragma once

#include "record/record.h"

struct stop_rule {
    const struct plan *plan;
    uint64_t *owed; /* for each workload: the completions that the end waits for */
    size_t awaited; /* how many workloads owe any */
    bool *warming;  /* for each: its present life began before the window, and is no completion */
};

struct stop_action {
    enum ending ending; /* or ENDING_NONE */
    bool restart;
};

struct stop_rule stop_rule_for(struct arena *arena, const struct plan *plan);

/* What this workload's exit will end the run with, whatever its status; or ENDING_NONE. */
enum ending stop_foresee(const struct stop_rule *rule, size_t index);

struct stop_action stop_on_exit(struct stop_rule *rule, size_t index, bool failed);
enum ending stop_on_budget(struct stop_rule *rule, size_t index);

/* Makes the end wait for one more completion of this workload. */
void stop_await(struct stop_rule *rule, size_t index);
