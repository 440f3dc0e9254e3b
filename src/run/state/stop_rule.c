#include "run/state/stop_rule.h"

static bool has_foreground(const struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        if (workload_is_measured(&plan->workloads[i]) && workload_is_child(&plan->workloads[i]))
            return true;
    return false;
}

struct stop_rule stop_rule_for(struct arena *arena, const struct plan *plan)
{
    struct stop_rule rule = {plan, NEW_ARRAY(arena, uint64_t, plan->count), 0,
                             NEW_ARRAY(arena, bool, plan->count)};
    /* A server that is watched beside a batch job is not expected to end. */
    const bool awaits_attached =
        plan->stop.until != UNTIL_ALL || plan->stop.budget || !has_foreground(plan);

    for (size_t i = 0; i < plan->count; i++) {
        const struct workload *workload = &plan->workloads[i];

        if (!workload_is_measured(workload) || (!workload_is_child(workload) && !awaits_attached) ||
            (plan->stop.until == UNTIL_NAMED && i != plan->stop.until_index))
            continue;
        rule.owed[i] = !workload_is_child(workload) ? 1
                       : (plan->stop.budget && plan->stop.restart) || plan->jobs.path
                           ? ENDLESS
                           : plan->stop.completions;
        rule.awaited++;
    }
    return rule;
}

enum ending stop_foresee(const struct stop_rule *rule, size_t index)
{
    const struct plan *plan = rule->plan;

    if (rule->owed[index] != 1 || rule->warming[index])
        return ENDING_NONE;
    if (plan->stop.until == UNTIL_FIRST)
        return ENDING_FIRST_EXIT;
    if (rule->awaited > 1)
        return ENDING_NONE;
    return plan->stop.until == UNTIL_NAMED ? ENDING_NAMED_EXIT : ENDING_ALL_EXITED;
}

struct stop_action stop_on_exit(struct stop_rule *rule, size_t index, bool failed)
{
    const bool restarts = plan_restarts(rule->plan, &rule->plan->workloads[index]);
    const enum ending ending = stop_foresee(rule, index);

    if (failed && (restarts || rule->plan->workloads[index].role == ROLE_SERVICE))
        return (struct stop_action){ENDING_FAILURE, false};
    if (rule->owed[index] && rule->owed[index] != ENDLESS && !rule->warming[index] &&
        --rule->owed[index] == 0)
        rule->awaited--;
    return (struct stop_action){ending, restarts && ending == ENDING_NONE};
}

enum ending stop_on_budget(struct stop_rule *rule, size_t index)
{
    if (!rule->owed[index])
        return ENDING_NONE;
    rule->owed[index] = 0;
    return --rule->awaited ? ENDING_NONE : ENDING_BUDGET;
}

void stop_await(struct stop_rule *rule, size_t index)
{
    rule->awaited += !rule->owed[index]++;
}
