#include "run/state/member.h"

#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sampling/exit_watch.h"

/*
 * A lone thread's counters start just before the stamp of its exec, and stop after that of its end.
 * An interrupt can widen the gap, but unless it is known to be alone, more is other threads' time.
 */
#define STAMP_TOLERANCE (100 * MICROSECOND)

struct member member_for(size_t index, const struct plan *plan, struct gate_slot *slot)
{
    return (struct member){
        .index = index,
        .workload = &plan->workloads[index],
        .slot = slot,
        .cpus = plan_cpus_of(plan, &plan->workloads[index]),
        .life = {.pid = UNKNOWN, .exec_ns = UNKNOWN, .began_ns = UNKNOWN},
        .history = {.first_exec_ns = UNKNOWN,
                    .first_left_ns = UNKNOWN,
                    .exit_code = UNKNOWN,
                    .signal = UNKNOWN,
                    .usage = NO_USAGE,
                    .completions.usage = NO_USAGE},
        .family = {.schedstat = NO_SCHEDSTAT, .fork_watch = NO_RING},
        .cgroup = NO_CGROUP_WATCH,
        .due_ns = NEVER,
        .watch = {NO_RING, .pidfd = -1},
        .kill_on_exit = NO_KILL_ON_EXIT,
        .interlude.report = -1,
        .budget.overshoot = UNKNOWN,
    };
}

void member_renew(struct member *member, const struct plan *plan)
{
    struct member fresh = member_for(member->index, plan, member->slot);

    arena_free(&member->arena);
    fresh.cpus = member->cpus;

    fresh.meter = member->meter;
    meter_clear(&fresh.meter);
    *member = fresh;
}

void member_warn(struct member *member, enum warning_code code, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    warnings_add_about(&member->arena, &member->warnings, code, member->workload->name, "%s",
                       arena_vprintf(&scratch, format, args));
    va_end(args);
}

void member_on_process(struct member *member, pid_t pid)
{
    member->life = (struct member_life){PHASE_HELD, pid, UNKNOWN, .began_ns = UNKNOWN};
}

void member_on_release(struct member *member, bool inside_window)
{
    member->life.phase = PHASE_RUNNING;
    member->life.whole = inside_window;
    member->life.began_ns = !workload_is_child(member->workload) ? clock_now() : UNKNOWN;
    member->history.outcome = OUTCOME_RUNNING;
    member->history.exit_code = member->history.signal = UNKNOWN;
    member->history.lives++;
}

/* One that is on its way out by itself keeps its own outcome. */
void member_on_signal(struct member *member, bool after_grace)
{
    struct member_life *life = &member->life;

    life->outstayed |= after_grace;
    if (!life->signalled && workload_is_child(member->workload))
        life->signalled = life->phase == PHASE_HELD ||
                          (life->phase == PHASE_RUNNING && process_live_thread(life->pid));
}

void member_on_timeout(struct member *member)
{
    member->life.timed_out = member->life.signalled = true;
}

void member_on_group(struct member *member, bool remains)
{
    member->life.phase = remains ? PHASE_STOPPING : PHASE_GONE;
}

void member_on_false_start(struct member *member, const char *error)
{
    member->history.outcome = OUTCOME_NOT_STARTED;
    member->history.exit_code = UNKNOWN;
    member->history.error = error;
}

void member_on_fault(struct member *member, enum fault fault)
{
    member->history.fault = fault;
}

void member_on_detach(struct member *member, bool gone)
{
    member->history.outcome =
        gone || member->life.phase == PHASE_EXITING ? OUTCOME_EXITED : OUTCOME_DETACHED;
    if (gone) {
        member->life.phase = PHASE_GONE;
        member->history.spent_ns = member->history.spent_user_ns = member->meter.life.cpu_ns;
    }
}

void member_take_fate(struct member *member, const struct member *kept)
{
    member->history.outcome = kept->history.outcome;
    member->history.exit_code = kept->history.exit_code;
    member->history.signal = kept->history.signal;
}

void member_mark_opening(struct member *member, bool restarts)
{
    meter_mark_opening(&member->meter);
    member->history.missed_window =
        !restarts && (member->life.phase == PHASE_GONE || member->life.phase == PHASE_EXITING);
}

void member_mark_tick(struct member *member)
{
    meter_mark_tick(&member->meter);
    member->history.last_tick_done = member->meter.sealed || member->life.phase == PHASE_GONE;
}

int64_t member_last_sign(struct member *member)
{
    const bool seek_exec = member->life.exec_ns == UNKNOWN && !member->watch.moved &&
                           workload_is_child(member->workload);
    const struct thread_times life = exit_watch_read(&member->watch.exit_watch, seek_exec);

    if (workload_is_child(member->workload)) {
        const int64_t left_ns = member->slot->left_ns ? member->slot->left_ns : UNKNOWN;

        if (seek_exec)
            member->life.exec_ns = life.exec_ns;
        /* A low priority or a quota can hold up the exec, and that is part of their cost. */
        member->life.began_ns =
            member->life.exec_ns != UNKNOWN && !controls_are_set(&member->workload->controls)
                ? member->life.exec_ns
                : left_ns;
        if (member->history.lives == 1) {
            member->history.first_exec_ns = member->life.exec_ns;
            member->history.first_left_ns = left_ns;
        }
    }
    if (life.cut_at_exec && !member->client.name)
        member->meter.flaw = FLAW_DROPPED_AT_EXEC;
    return life.cut_at_exec ? UNKNOWN : life.end_ns;
}

static bool has_started(const struct member *member)
{
    const struct meter *meter = &member->meter;

    return member->life.began_ns != UNKNOWN &&
           (meter->life.cpu_ns || meter->flaw || !meter->layout->group_count ||
            member->life.exec_ns != UNKNOWN || !workload_is_child(member->workload) ||
            meter->life.readings[meter->layout->groups[0].members[0]].flaw != FLAW_NOT_STARTED);
}

static void count_wall_time(struct member *member, int64_t until_ns)
{
    struct totals *life = &member->meter.life;
    const bool alone =
        member->life.childless && workload_is_child(member->workload) && !member->client.name;

    if (has_started(member))
        life->wall_ns = MAX(life->wall_ns, until_ns - member->life.began_ns);
    else
        totals_spoil(life, FLAW_NOT_STARTED);
    if (life->wall_ns && (alone || life->cpu_ns - life->wall_ns <= STAMP_TOLERANCE))
        life->wall_ns = MAX(life->wall_ns, life->cpu_ns);
    meter_sum(&member->meter);
}

/* Gives what member_last_sign does, in `*end_ns`. */
static bool read_counters(struct member *member, enum patience patience, int64_t *end_ns)
{
    if (!meter_read(&member->meter, patience))
        return false;
    if (cgroup_watch_applies(&member->cgroup))
        cgroup_watch_account(&member->cgroup, &member->meter);
    if (member->cgroup.misses_end)
        member_warn(member, WARN_UNDERCOUNTED,
                    "had its cgroup removed before perfgroup could read it once more. Its CPU "
                    "time, stalls and bytes lack the last stretch. Make the run longer");
    *end_ns = member_last_sign(member);
    return true;
}

bool member_read(struct member *member, enum patience patience)
{
    int64_t end_ns;

    if (!read_counters(member, patience, &end_ns))
        return false;

    /* It may have exited unnoticed; long ago, if the supervisor was held up. */
    const bool ended = patience == READ_WAITING && end_ns != UNKNOWN &&
                       end_ns < member->meter.read_ns && !process_live_thread(member->life.pid);
    count_wall_time(member, ended ? end_ns : member->meter.read_ns);
    return true;
}

void member_read_at_exit(struct member *member, int64_t end_ns)
{
    read_counters(member, READ_LAST, &(int64_t){0});

    member->life.phase = PHASE_EXITING;
    member->life.childless = !member->watch.moved && !member->meter.flaw &&
                             !exit_watch_may_have_forked(&member->watch.exit_watch);
    member->life.counted_to_exit = !member->meter.sealed;
    count_wall_time(member, end_ns);
}

bool member_has_means(const struct member *member, const struct plan *plan)
{
    return plan->stop.restart && !plan->stop.budget && !plan->switchback.period_ns &&
           workload_is_measured(member->workload) && workload_is_child(member->workload) &&
           (plan->stop.until != UNTIL_NAMED || member->index == plan->stop.until_index ||
            member->history.completions.count);
}

bool member_is_overdue(const struct member *member, int64_t wall_ns)
{
    const struct completions *done = &member->history.completions;

    return done->count && member->life.whole && !member->life.counted_to_exit &&
           wall_ns > MIN(done->longest_ns, 2 * done->totals.wall_ns / (int64_t)done->count);
}

static void add_usage(struct usage *sum, struct usage added)
{
    if (sum->user_ns == UNKNOWN) {
        *sum = added;
        return;
    }
    sum->user_ns += added.user_ns;
    sum->system_ns += added.system_ns;
    sum->max_rss_bytes = MAX(sum->max_rss_bytes, added.max_rss_bytes);
    sum->voluntary_switches += added.voluntary_switches;
    sum->involuntary_switches += added.involuntary_switches;
}

/*
 * The kernel's peak includes the time before the exec, as a copy of the supervisor. That is less
 * than any program needs, until the plan has thousands of workloads.
 */
static int64_t peak_size(const struct gate_slot *slot, const struct rusage *rusage)
{
    const int64_t mebibyte = INT64_C(1) << 20;
    const int64_t peak = (int64_t)rusage->ru_maxrss * 1024;

    return slot->rss_bytes > 2 * mebibyte && peak < slot->rss_bytes + mebibyte ? UNKNOWN : peak;
}

static struct usage usage_of(const struct member *member, const struct rusage *rusage)
{
    return (struct usage){timeval_ns(rusage->ru_utime), timeval_ns(rusage->ru_stime),
                          peak_size(member->slot, rusage), rusage->ru_nvcsw, rusage->ru_nivcsw};
}

void member_adopt_usage(struct member *member, const struct rusage *rusage)
{
    process_use_add(&member->life.reaped, rusage);
    if (workload_is_child(member->workload))
        add_usage(&member->history.usage, usage_of(member, rusage));
}

struct usage member_reap(struct member *member, int status, const struct rusage *rusage)
{
    const struct usage usage = usage_of(member, rusage);
    const bool never_ran =
        member->life.phase == PHASE_HELD && member->life.signalled && !member->history.lives;

    member->life.phase = PHASE_GONE;
    member->history.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : UNKNOWN;
    member->history.signal = WIFSIGNALED(status) ? WTERMSIG(status) : UNKNOWN;
    member->history.outcome = never_ran                ? OUTCOME_NOT_STARTED
                              : member->life.signalled ? OUTCOME_STOPPED
                              : WIFEXITED(status)      ? OUTCOME_EXITED
                                                       : OUTCOME_SIGNALED;

    /* A container's time is not in its client's. */
    const struct totals *life = &member->meter.life;
    const int64_t used_ns = usage.user_ns + usage.system_ns;
    member->history.spent_ns +=
        life->has_cgroup ? used_ns + life->cpu_ns : MAX(used_ns, life->cpu_ns);
    member->history.spent_user_ns += usage.user_ns + life->user_ns;
    member_adopt_usage(member, rusage);
    return usage;
}

void member_add_completion(struct arena *arena, struct member *member, struct usage usage)
{
    struct completions *done = &member->history.completions;

    if (!done->count) {
        done->totals = totals_zero(arena, member->meter.life.count);
        done->first_cpu_ns = usage.user_ns + usage.system_ns;
    }
    totals_add(&done->totals, &member->meter.life);
    add_usage(&done->usage, usage);
    done->longest_ns = MAX(done->longest_ns, member->meter.life.wall_ns);
    APPEND(arena, done->wall_ns, done->count, member->meter.life.wall_ns);
}
