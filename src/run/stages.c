#include "run/stages.h"

#include "base/file.h"
#include "machine/affinity.h"
#include "run/hooks/surroundings.h"
#include "run/instruments/controls.h"
#include "run/life/launch.h"
#include "run/policy.h"
#include "run/process/signals.h"
#include "run/teardown.h"
#include "run/window/window.h"

struct run run_new(struct supervisor *supervisor, const struct plan *plan, uint64_t number,
                   const struct sink *sink)
{
    return (struct run){
        .arena.unforked = true,
        .supervisor = supervisor,
        .poller = &supervisor->poller,
        .plan = plan,
        .sink = sink,
        .number = number,
        .policy = policy_of(plan),
        .scratch_space = NO_SCRATCH_SPACE,
        .launched = -1,
        .started = time(NULL),
        .window.stop_lag_ns = UNKNOWN,
        .switchback.random = plan->switchback.seed,
    };
}

static bool set_up(struct run *run, const struct instrument *const *instruments, struct error *err)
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

void run_begin(struct run *run, const struct instrument *const *instruments)
{
    struct exit_log *exit_log = &run->supervisor->exit_log;
    struct error err;

    exit_log_update(exit_log);
    exit_log_forget_before(exit_log, exit_log_end(exit_log));

    const bool ready = set_up(run, instruments, &err);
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
    }
}

void run_give_back_cpu(const struct run *run)
{
    caller_restore_priority(run->supervisor->caller);
    affinity_set(run->plan->cpus.allowed);
}

void run_end(struct run *run)
{
    teardown(run);
    for (struct member *member = run->members; member < run->members + run->plan->count; member++) {
        launch_unequip(run, member);
        kill_on_exit_fire(&member->kill_on_exit);
        launch_finish_output(run, member);
    }
    sampler_close(run->system_sampler);
    system_close(&run->system);
    fd_close(&run->launched);
    run_give_back_cpu(run);
    surroundings_clean_up(run);
    controls_end(run);
}

void run_free(struct run *run)
{
    for (size_t i = 0; i < run->plan->count; i++) {
        relay_free(run->members[i].relay);
        arena_free(&run->members[i].arena);
    }
    if (run->census)
        census_free(run->census);
    gate_remove(run->gate);
    arena_free(&run->arena);
}
