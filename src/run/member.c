#include "run/member.h"

#include <sys/param.h>
#include <sys/wait.h>

#include "machine/affinity.h"
#include "machine/cputime.h"
#include "perf/lifeline.h"

/*
 * A lone thread's counters start just before the stamp of its exec, and stop after that of its end.
 */
#define STAMP_TOLERANCE (100 * MICROSECOND)

struct member member_for(size_t index, const struct plan *plan, struct berth *berth)
{
    return (struct member){
        .index = index,
        .workload = &plan->workloads[index],
        .cpus = plan->queue ? plan->lanes[0] : plan_cpus_of(plan, &plan->workloads[index]),
        .pid = UNKNOWN,
        .exec_ns = UNKNOWN,
        .began_ns = UNKNOWN,
        .berth = berth,
        .tether = NO_TETHER,
        .lifeline = NO_RING,
        .pidfd = -1,
        .first_exec_ns = UNKNOWN,
        .first_left_ns = UNKNOWN,
        .exit_code = UNKNOWN,
        .signal = UNKNOWN,
        .usage = NO_USAGE,
        .completions.usage = NO_USAGE,
        .budget.overshoot = UNKNOWN,
    };
}

int64_t member_last_sign(struct member *member)
{
    const bool seek_exec =
        member->exec_ns == UNKNOWN && !member->lifeline_moved && !member->workload->attached;
    const struct life life = lifeline_read(&member->lifeline, seek_exec);

    if (!member->workload->attached) {
        const int64_t left_ns = member->berth->left_ns ? member->berth->left_ns : UNKNOWN;

        if (seek_exec)
            member->exec_ns = life.exec_ns;
        member->began_ns = member->exec_ns != UNKNOWN ? member->exec_ns : left_ns;
        if (member->lives == 1) {
            member->first_exec_ns = member->exec_ns;
            member->first_left_ns = left_ns;
        }
    }
    if (life.cut_at_exec)
        member->meter.flaw = FLAW_DROPPED_AT_EXEC;
    return life.cut_at_exec ? UNKNOWN : life.end_ns;
}

static bool has_started(const struct member *member)
{
    const struct meter *meter = &member->meter;

    return member->began_ns != UNKNOWN &&
           (meter->life.cpu_ns || meter->flaw || !meter->layout->group_count ||
            member->exec_ns != UNKNOWN || member->workload->attached ||
            meter->life.readings[meter->layout->groups[0].members[0]].flaw != FLAW_NOT_STARTED);
}

static void count_wall_time(struct member *member, int64_t until_ns)
{
    struct tally *life = &member->meter.life;

    if (has_started(member))
        life->wall_ns = MAX(life->wall_ns, until_ns - member->began_ns);
    else
        tally_spoil(life, FLAW_NOT_STARTED);
    if (life->wall_ns && life->cpu_ns - life->wall_ns <= STAMP_TOLERANCE)
        life->wall_ns = MAX(life->wall_ns, life->cpu_ns);
    meter_sum(&member->meter);
}

/* Gives what member_last_sign does, in `*end_ns`. */
static bool read_counters(struct member *member, enum patience patience, int64_t *end_ns)
{
    if (!meter_read(&member->meter, patience))
        return false;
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
                       end_ns < member->meter.read_ns && !process_live_thread(member->pid);
    count_wall_time(member, ended ? end_ns : member->meter.read_ns);
    return true;
}

void member_read_at_exit(struct member *member, int64_t end_ns)
{
    read_counters(member, READ_LAST, &(int64_t){0});
    sampler_close_window(member->sampler, member->meter.read_ns);
    member->phase = PHASE_EXITING;
    member->childless = !member->lifeline_moved && !member->meter.flaw &&
                        !lifeline_may_have_forked(&member->lifeline);
    member->counted_to_exit = !member->meter.sealed;
    count_wall_time(member, end_ns);
}

void member_read_schedule(struct member *member)
{
    const struct sched_times now = process_sched_times(member->pid);
    const struct sched_times before = member->berth->sched;
    struct tally *life = &member->meter.life;

    if (now.ran_ns || now.waited_ns)
        life->sched =
            (struct sched_times){now.ran_ns - before.ran_ns, now.waited_ns - before.waited_ns};
    /* Counters include what the hypervisor took, so a gap to them is only a reason to look. */
    if (!life->cpu_ns || life->cpu_ns > life->sched.ran_ns + CPU_TIME_STEP)
        life->others_ns = MAX(process_family_cpu_ns(member->pid) - now.ran_ns - CPU_TIME_STEP, 0);
    meter_sum(&member->meter);
}

/* The presence is read after the counters, so only time elsewhere puts those ahead of it. */
void member_read_whereabouts(struct member *member)
{
    SCOPED_ARENA(scratch);
    const int64_t present_ns = presence_ns(&member->presence);

    if (member->located)
        return;
    member->located = true;
    if (present_ns != UNKNOWN)
        member->elsewhere_ns += MAX(member->meter.life.cpu_ns - present_ns, 0);
    else if (!member->census)
        member->moved |= !cpuset_within(affinity_get(&scratch, member->pid), member->cpus);
}

bool member_is_overdue(const struct member *member, int64_t wall_ns)
{
    const struct completions *done = &member->completions;

    return done->count && member->whole && !member->counted_to_exit &&
           wall_ns > MIN(done->longest_ns, 2 * done->tally.wall_ns / (int64_t)done->count);
}

int64_t member_spent_ns(const struct member *member, const struct plan *plan)
{
    const struct meter *meter = &member->meter;

    if (member->phase != PHASE_RUNNING && member->phase != PHASE_EXITING)
        return member->spent_ns;
    if (meter->layout->group_count && !meter->flaw && !plan->no_descendants)
        return member->spent_ns + meter->life.cpu_ns;
    return member->spent_ns + process_family_cpu_ns(member->pid);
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
static int64_t peak_size(const struct berth *berth, const struct rusage *rusage)
{
    const int64_t mebibyte = INT64_C(1) << 20;
    const int64_t peak = (int64_t)rusage->ru_maxrss * 1024;

    return berth->rss_bytes > 2 * mebibyte && peak < berth->rss_bytes + mebibyte ? UNKNOWN : peak;
}

static struct usage usage_of(const struct member *member, const struct rusage *rusage)
{
    return (struct usage){timeval_ns(rusage->ru_utime), timeval_ns(rusage->ru_stime),
                          peak_size(member->berth, rusage), rusage->ru_nvcsw, rusage->ru_nivcsw};
}

void member_adopt_usage(struct member *member, const struct rusage *rusage)
{
    add_usage(&member->usage, usage_of(member, rusage));
}

struct usage member_bury(struct member *member, int status, const struct rusage *rusage)
{
    const struct usage usage = usage_of(member, rusage);

    member->phase = PHASE_GONE;
    member->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : UNKNOWN;
    member->signal = WIFSIGNALED(status) ? WTERMSIG(status) : UNKNOWN;
    member->outcome = member->signalled   ? OUTCOME_STOPPED
                      : WIFEXITED(status) ? OUTCOME_EXITED
                                          : OUTCOME_SIGNALED;
    member->spent_ns += MAX(usage.user_ns + usage.system_ns, member->meter.life.cpu_ns);
    add_usage(&member->usage, usage);
    return usage;
}

void member_add_completion(struct arena *arena, struct member *member, struct usage usage)
{
    struct completions *done = &member->completions;

    if (!done->count)
        done->tally = tally_zero(arena, member->meter.life.count);
    tally_add(&done->tally, &member->meter.life);
    add_usage(&done->usage, usage);
    done->longest_ns = MAX(done->longest_ns, member->meter.life.wall_ns);
    APPEND(arena, done->wall_ns, done->count, member->meter.life.wall_ns);
}
