#include "run/keeper.h"

#include "run/hooks/surroundings.h"
#include "run/instruments/container.h"
#include "run/instruments/controls.h"
#include "run/life/leftovers.h"
#include "run/loop.h"
#include "run/stages.h"
#include "run/window/window.h"

static const struct instrument *const instruments[] = {&controls_instrument, &container_instrument,
                                                       NULL};

/* It must outlast the run's own plan, and has no rule that would end it. */
static struct plan plan_of_services(struct arena *arena, const struct next_run *next)
{
    const struct plan *whole = next->plan;
    struct plan plan = *whole;

    plan.workloads = NULL;
    plan.count = 0;
    plan.variables = (struct strings){0};
    plan.cpus.reserved = (struct cpuset){0};
    plan.system = (struct machine_wide){0};
    plan.stop = (struct stop_rules){UNTIL_ALL, .grace_ns = whole->stop.grace_ns,
                                    .ready_timeout_ns = whole->stop.ready_timeout_ns,
                                    .timeout_ns = whole->stop.timeout_ns};
    plan.meets_weights = plan_has_weights(whole);
    for (size_t i = 0; i < next->services.variables.count; i++)
        strings_include(arena, &plan.variables, next->services.variables.at[i]);
    FOR_EACH_WORKLOAD (each, whole) {
        struct workload service = *each;

        if (service.target.kind != TARGET_KEPT)
            continue;
        service.target.kind = TARGET_CHILD;
        service.events = (struct events){0};
        service.errors = service.errors ? arena_strdup(arena, service.errors) : NULL;
        APPEND(arena, plan.workloads, plan.count, service);
    }
    return plan;
}

static void claim(struct run *run, struct member *owner, pid_t pid)
{
    descendants_add_stranger(&run->supervisor->arena, &run->supervisor->descendants, pid);
    if (!pids_have(owner->family.roots, pid))
        APPEND(&run->arena, owner->family.roots.at, owner->family.roots.count, pid);
}

/* `otherwise` gets those that bear nobody's mark. It may be NULL. */
static void claim_children(struct run *run, struct member *otherwise)
{
    SCOPED_ARENA(scratch);
    const struct pids children = descendants_children(&scratch, &run->supervisor->descendants);

    for (size_t c = 0; c < children.count; c++) {
        struct member *owner = otherwise;

        for (size_t i = 0; i < run->plan->count; i++)
            if (leftovers_bear_mark(&run->members[i], children.at[c]))
                owner = &run->members[i];
        if (owner)
            claim(run, owner, children.at[c]);
    }
}

void keeper_claim_orphans(struct keeper *keeper)
{
    if (keeper->start)
        claim_children(&keeper->run, NULL);
}

struct conclusion keeper_start(struct keeper *keeper, struct supervisor *supervisor,
                               const struct next_run *next)
{
    struct run *run = &keeper->run;
    struct error err;

    if (!supervisor_open_poller(supervisor, &keeper->poller, &err)) {
        poller_close(&keeper->poller);
        return (struct conclusion){err.status, .error = err};
    }
    keeper->start = next->services.start;
    keeper->plan = plan_of_services(&keeper->arena, next);
    keeper->sink =
        (struct sink){next->sink.context, .take = next->sink.take, .alert = next->sink.alert};
    *run = run_new(supervisor, &keeper->plan, next->number, &keeper->sink);
    run->poller = &keeper->poller;
    run_begin(run, instruments);
    while (!run->released_ns && !run_is_over(run))
        loop_step(run);
    if (run->window.ending == ENDING_TIMEOUT) {
        error_set(&err, STATUS_TIMEOUT, "it timed out before its services were ready");
        conclusion_add(&run->conclusion, &err);
    }
    if (run_is_over(run))
        return keeper_stop(keeper);

    /* No other workload has a process yet. */
    for (struct member *service = run->members; service < run->members + run->plan->count;
         service++)
        claim(run, service, service->life.pid);
    claim_children(run, run->members);
    run_give_back_cpu(run);
    supervisor->keeper = run;
    return (struct conclusion){0};
}

void keeper_tell_fates(const struct run *run)
{
    for (struct member *member = run->members; member < run->members + run->plan->count; member++) {
        const struct member *kept = run_kept_member(run, member);

        if (!kept || kept->life.phase != PHASE_GONE || !member->life.counted_to_exit)
            continue;
        member_take_fate(member, kept);
        member->start.last_words = surroundings_last_words(&member->arena, kept);
    }
}

/* No record follows that could tell of them. */
static void tell_of_remains(const struct run *run, struct warnings warnings)
{
    SCOPED_ARENA(scratch);

    for (const struct warning *w = warnings.at; w < warnings.at + warnings.count; w++)
        if ((w->code == WARN_UNKILLED || w->code == WARN_SCRATCH) && run->sink->alert)
            run->sink->alert(run->sink->context,
                             arena_concat(&scratch, "warning: ", warning_line(&scratch, *w)));
}

struct conclusion keeper_stop(struct keeper *keeper)
{
    struct run *run = &keeper->run;

    if (!keeper->start)
        return (struct conclusion){0};
    run->supervisor->keeper = NULL;
    for (const struct member *m = run->members; m < run->members + run->plan->count; m++)
        for (size_t i = 0; i < m->family.roots.count; i++)
            descendants_forget(&run->supervisor->descendants, m->family.roots.at[i]);
    window_close(run, ENDING_ALL_EXITED, clock_now());
    run_end(run);
    tell_of_remains(run, run->warnings);
    for (size_t i = 0; i < run->plan->count; i++)
        tell_of_remains(run, run->members[i].warnings);

    const struct conclusion conclusion = {run->conclusion.error.status, run->conclusion.signal,
                                          run->conclusion.error};
    run_free(run);
    poller_close(&keeper->poller);
    arena_free(&keeper->arena);
    keeper->start = 0;
    return conclusion;
}
