#include "run/supervisor.h"

#include <errno.h>

#include "base/file.h"
#include "machine/affinity.h"
#include "run/hooks/surroundings.h"
#include "run/instruments/controls.h"
#include "run/instruments/counting.h"
#include "run/instruments/metrics.h"
#include "run/instruments/task_records.h"
#include "run/life/launch.h"
#include "run/life/readiness.h"
#include "run/loop.h"
#include "run/policy.h"
#include "run/process/signals.h"
#include "run/teardown.h"
#include "run/window/budget.h"
#include "run/window/publish.h"
#include "run/window/window.h"

static const struct instrument *const instruments[] = {
    &controls_instrument,    &counters_instrument,
    &per_process_instrument, &samples_instrument,
    &per_switch_instrument,  &affinity_watch_instrument,
    &metrics_instrument,     NULL,
};

struct supervisor *supervisor_start(const struct caller *caller, struct pmus *pmus,
                                    struct error *err)
{
    struct arena arena = {0};
    struct supervisor *supervisor = NEW(&arena, struct supervisor);

    setrlimit(RLIMIT_NOFILE, &(struct rlimit){caller->files.rlim_max, caller->files.rlim_max});
    *supervisor = (struct supervisor){
        .arena = arena,
        .caller = caller,
        .layouts = {&supervisor->arena, pmus, NULL},
        .signals = signals_take_over(),

    };
    if (!poller_open(&supervisor->poller) || supervisor->signals < 0 ||
        !poller_add(&supervisor->poller, supervisor->signals, true, SOURCE_SIGNALS)) {
        error_set(err, STATUS_FAILED,
                  "cannot set up the supervisor: %s. Raise the limit on open files (ulimit -Hn)",
                  strerror(errno));
        supervisor_end(supervisor);
        return NULL;
    }
    supervisor->online_count = cpus_online(&supervisor->arena).count;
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
    fd_close(&supervisor->signals);
    arena_free(&arena);
}

static bool try_controls(const struct plan *plan, struct error *err)
{
    struct run run = {.plan = plan};

    run.members = NEW_ARRAY(&run.arena, struct member, plan->count);
    for (size_t i = 0; i < plan->count; i++)
        run.members[i] = member_for(i, plan, NULL);

    const bool ok = controls_begin(&run, err);
    controls_end(&run);
    for (size_t i = 0; i < plan->count; i++)
        arena_free(&run.members[i].arena);
    arena_free(&run.arena);
    return ok;
}

bool supervisor_probe_surroundings(const struct plan *plan, struct error *err)
{
    /* A hook may free the port. */
    FOR_EACH_WORKLOAD (w, plan)
        if (!plan->setup && !w->prepare && !readiness_check_port(w, err))
            return workload_add_context(w, err);
    return try_controls(plan, err);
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
    return supervisor_probe_surroundings(plan, err);
}

static bool set_up(struct run *run, struct error *err)
{
    const struct plan *plan = run->plan;

    run->gate = gate_build(plan->count);
    if (!run->gate)
        memory_checked(NULL);
    run->members = NEW_ARRAY(&run->arena, struct member, plan->count);
    run->active = NEW_ARRAY(&run->arena, struct member *, plan->count);
    run->instruments = instruments_for(run, instruments);
    run->rule = stop_rule_for(&run->arena, plan);
    run->system = system_lay_out(&run->arena, plan);
    for (size_t i = 0; i < plan->count; i++)
        run->members[i] = member_for(i, plan, gate_slot(run->gate, i));
    for (enum deadline d = 0; d < DEADLINES; d++)
        run->due_ns[d] = NEVER;
    warnings_merge(&run->arena, &run->warnings, plan->notes);
    if (run->sink->recorder)
        warnings_merge(&run->arena, &run->warnings, recorder_notes(run->sink->recorder));
    return launch_prepare(run, err);
}

static void supervise(struct run *run)
{
    struct error err;

    const bool ready = set_up(run, &err);

    run->conclusion.signal = signals_take_ending();
    if (run->conclusion.signal) {
        run->aborted = true;
        window_close(run, ENDING_SIGNAL, clock_now());
    } else if (!ready ||
               (run->sink->begin && !run->sink->begin(run->sink->context, run->warnings, &err)) ||
               (run->sink->recorder && !recorder_begin(run->sink->recorder, &err))) {
        run_abort(run, &err);
    } else {
        launch_begin(run);
        loop_until_over(run);
    }
}

static void dismantle(struct run *run)
{
    for (struct member *member = run->members; member < run->members + run->plan->count; member++) {

        launch_unequip(run, member);
        kill_on_exit_fire(&member->kill_on_exit);
        launch_finish_output(run, member);
    }
    sampler_close(run->system_sampler);
    system_close(&run->system);
    fd_close(&run->launched);
    caller_restore_priority(run->supervisor->caller);
    affinity_set(run->plan->cpus.allowed);
}

static struct conclusion run_once(struct supervisor *supervisor, const struct plan *plan,
                                  uint64_t number, const struct sink *sink)
{
    struct run run = {
        .arena.unforked = true,
        .supervisor = supervisor,
        .plan = plan,
        .sink = sink,
        .number = number,
        .policy = policy_of(plan),
        .scratch_space = NO_SCRATCH_SPACE,
        .launched = -1,
        .started = time(NULL),
        .window.stop_lag_ns = UNKNOWN,
    };

    supervise(&run);
    teardown(&run);
    dismantle(&run);
    surroundings_clean_up(&run);
    controls_end(&run);
    if (!run.aborted && plan->interval_ns && run.window.opened_ns)
        publish_interval(&run);
    if (!run.aborted)
        publish_final(&run);
    for (size_t i = 0; i < plan->count; i++) {
        relay_free(run.members[i].relay);
        arena_free(&run.members[i].arena);
    }
    gate_remove(run.gate);
    arena_free(&run.arena);
    return run.conclusion;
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

    run_outer_hook(supervisor, whole, (struct hook){"--setup", .command = whole->setup}, &all);

    for (struct next_run next;
         !all.signal && all.error.status == STATUS_OK && series.next(series.context, &next);) {
        struct conclusion conclusion = run_once(supervisor, next.plan, next.number, &next.sink);

        if (series.after)
            series.after(series.context, &conclusion);
        all = (struct conclusion){status_worse(all.status, conclusion.status), conclusion.signal,
                                  conclusion.error};
    }
    run_outer_hook(supervisor, whole,
                   (struct hook){"--teardown", whole->teardown, .cleans_up = true}, &all);
    return all;
}
