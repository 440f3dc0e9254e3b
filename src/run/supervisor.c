#include "run/supervisor.h"

#include "base/file.h"
#include "machine/affinity.h"
#include "run/hooks/hook.h"
#include "run/instruments/container.h"
#include "run/instruments/controls.h"
#include "run/instruments/counting.h"
#include "run/instruments/effect.h"
#include "run/instruments/metrics.h"
#include "run/instruments/progress.h"
#include "run/instruments/resources.h"
#include "run/instruments/task_records.h"
#include "run/keeper.h"
#include "run/life/readiness.h"
#include "run/loop.h"
#include "run/process/signals.h"
#include "run/stages.h"
#include "run/switchback.h"
#include "run/window/budget.h"
#include "run/window/intruder.h"
#include "run/window/publish.h"

static const struct instrument *const instruments[] = {
    &controls_instrument,       &effect_instrument,    &container_instrument,
    &counters_instrument,       &resources_instrument, &progress_instrument,
    &per_process_instrument,    &samples_instrument,   &per_switch_instrument,
    &affinity_watch_instrument, &metrics_instrument,   NULL,
};

struct supervisor *supervisor_start(const struct caller *caller, struct pmus *pmus,
                                    struct error *err)
{
    struct arena arena = {0};
    struct supervisor *supervisor = NEW(&arena, struct supervisor);

    caller_raise_limits(caller);
    *supervisor = (struct supervisor){
        .arena = arena,
        .caller = caller,
        .layouts = {&supervisor->arena, pmus, NULL},
        .signals = signals_take_over(),
        .exit_log.socket = -1,
    };
    if (!supervisor_open_poller(supervisor, &supervisor->poller, err)) {
        supervisor_end(supervisor);
        return NULL;
    }

    const struct cpuset online = cpus_online(&supervisor->arena);
    supervisor->online_count = online.count;
    supervisor->exit_log = exit_log_open(online);
    descendants_adopt(&supervisor->arena, &supervisor->descendants);
    scratch_remove_abandoned();
    return supervisor;
}

void supervisor_end(struct supervisor *supervisor)
{
    if (!supervisor)
        return;

    struct arena arena = supervisor->arena;
    layouts_close(&supervisor->layouts);
    poller_close(&supervisor->poller);
    exit_log_close(&supervisor->exit_log);
    fd_close(&supervisor->signals);
    arena_free(&arena);
}

static bool try_controls(const struct caller *caller, const struct plan *plan, struct error *err)
{
    struct supervisor supervisor = {.caller = caller};
    struct run run = {.supervisor = &supervisor, .plan = plan};

    run.members = NEW_ARRAY(&run.arena, struct member, plan->count);
    for (size_t i = 0; i < plan->count; i++)
        run.members[i] = member_for(i, plan, NULL);

    const bool ok = controls_begin(&run, err);
    controls_end(&run);
    cgroup_parent_close(&supervisor.cgroups);
    arena_free(&supervisor.arena);
    for (size_t i = 0; i < plan->count; i++)
        arena_free(&run.members[i].arena);
    arena_free(&run.arena);
    return ok;
}

bool supervisor_probe_surroundings(const struct caller *caller, const struct plan *plan,
                                   struct error *err)
{
    /* A hook may free the port. */
    FOR_EACH_WORKLOAD (w, plan)
        if (!plan->setup && !w->prepare && !readiness_check_port(w, err))
            return workload_add_context(w, err);
    return try_controls(caller, plan, err);
}

bool supervisor_probe(struct supervisor *supervisor, const struct plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->count; i++) {
        struct member member = member_for(i, plan, NULL);
        const struct layout_request request =
            layouts_request(plan, member.workload->events, member.cpus);

        member.meter.layout = layouts_find(&supervisor->layouts, &request, err);
        if (!member.meter.layout || !budget_prepare(plan, &member, err))
            return false;
    }
    return supervisor_probe_surroundings(supervisor->caller, plan, err);
}

static struct conclusion run_once(struct supervisor *supervisor, struct keeper *keeper,
                                  const struct next_run *next)
{
    const struct conclusion of_services = next->services.start == keeper->start
                                              ? (struct conclusion){0}
                                              : keeper_start(keeper, supervisor, next);

    if (next->services.start != keeper->start)
        return of_services;

    struct run run = run_new(supervisor, next->plan, next->number, &next->sink);
    if (next->names_other_load)
        intruder_look_before(&run);
    run_begin(&run, instruments);
    while (!run_is_over(&run))
        loop_step(&run);
    keeper_claim_orphans(keeper);
    switchback_break_off(&run);
    run_end(&run);
    switchback_conclude(&run);
    keeper_tell_fates(&run);
    if (!run.aborted && run.plan->interval_ns && run.window.opened_ns)
        publish_interval(&run);
    if (!run.aborted)
        publish_final(&run);
    run_free(&run);
    return run.conclusion;
}

static void conclude(struct conclusion *all, struct conclusion part)
{
    all->status = status_worse(all->status, part.status);
    all->signal = all->signal ? all->signal : part.signal;
    if (all->error.status == STATUS_OK)
        all->error = part.error;
}

static bool goes_on(const struct conclusion *all)
{
    return !all->signal && all->error.status == STATUS_OK;
}

static void run_outer_hook(const struct supervisor *supervisor, const struct plan *whole,
                           struct hook hook, struct conclusion *conclusion)
{
    struct error err;

    if (!hook.command)
        return;
    hook.dir = whole->folder;
    hook.environment = whole->environment;
    hook.outlives = true;
    descendants_adopt_orphans(false);
    if (!hook_run(supervisor->caller, hook, &err) && (hook.cleans_up || !signals_ending_pending()))
        conclusion_add(conclusion, &err);
    descendants_adopt_orphans(true);
    if (!conclusion->signal)
        conclusion->signal = signals_take_ending();
}

struct conclusion supervisor_run(struct supervisor *supervisor, const struct plan *whole,
                                 struct series series)
{
    struct conclusion all = {0};
    struct keeper keeper = {0};

    run_outer_hook(supervisor, whole, (struct hook){"--setup", .command = whole->setup}, &all);
    for (struct next_run next = {0}; goes_on(&all) && series.next(series.context, &next);) {
        if (next.services.start != keeper.start)
            conclude(&all, keeper_stop(&keeper));
        if (!goes_on(&all))
            break;

        struct conclusion conclusion = run_once(supervisor, &keeper, &next);
        if (series.after)
            series.after(series.context, &conclusion);
        conclude(&all, conclusion);
    }
    conclude(&all, keeper_stop(&keeper));
    cgroup_parent_close(&supervisor->cgroups);
    run_outer_hook(supervisor, whole,
                   (struct hook){"--teardown", whole->teardown, .cleans_up = true}, &all);
    return all;
}
