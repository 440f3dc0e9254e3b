#include "waits/trace.h"

#include <stdlib.h>
#include <sys/param.h>

#include "machine/affinity.h"
#include "waits/run_queues.h"

struct trace {
    struct sched_events *events;
    struct cpuset online; /* the CPUs whose events come */
    struct tasks tasks;
    struct run_queues queues;
    struct arena arena;
    int64_t blind_until_ns;
    int64_t lost_ns;
};

static void bury(struct trace *trace, struct task *task)
{
    run_queues_see_off(&trace->queues, task);
    tasks_remove(&trace->tasks, task);
}

/* Every event says who has its CPU: the task with that id, or none. */
static void confirm_holder(struct trace *trace, uint32_t cpu, pid_t id, struct task *task)
{
    const pid_t presumed = trace->queues.lanes[cpu].holder;

    /* A kernel may withhold the events of some tasks. */
    if (presumed != id && presumed != UNKNOWN) {
        struct task *gone = tasks_find(&trace->tasks, presumed);

        run_queues_forget_owed(&trace->queues, cpu);
        if (gone && gone->state == TASK_RUNNING && gone->cpu == cpu)
            run_queues_set_state(&trace->queues, gone, TASK_UNSEEN, cpu);
    }
    if (task)
        run_queues_find_running(&trace->queues, task, cpu);
    trace->queues.lanes[cpu].holder = id;
}

static void on_switch(struct trace *trace, const struct sched_event *event, struct task *leaving)
{
    static const enum task_state states[] = {[DEPARTS_RUNNABLE] = TASK_WAITING,
                                             [DEPARTS_ASLEEP] = TASK_ASLEEP,
                                             [DEPARTS_BLOCKED] = TASK_BLOCKED};

    run_queues_book_slice(&trace->queues, event->cpu, leaving);
    if (leaving && event->departure == DEPARTS_DEAD)
        bury(trace, leaving);
    else if (leaving)
        run_queues_set_state(&trace->queues, leaving, states[event->departure], event->cpu);
    if (event->subject)
        run_queues_set_state(&trace->queues, tasks_get(&trace->tasks, event->subject), TASK_RUNNING,
                             event->cpu);
    trace->queues.lanes[event->cpu].holder = event->subject;
}

/* A thread may be woken just before it would have slept, and then keeps its CPU. */
static void on_wakeup(struct trace *trace, const struct sched_event *event)
{
    struct task *task = tasks_get(&trace->tasks, event->subject);

    if (task->state != TASK_RUNNING)
        run_queues_set_state(&trace->queues, task, TASK_WAITING, event->destination);
}

static void on_migration(struct trace *trace, const struct sched_event *event)
{
    struct task *task = tasks_find(&trace->tasks, event->subject);

    if (task && task->state == TASK_WAITING)
        run_queues_set_state(&trace->queues, task, TASK_WAITING, event->destination);
}

static void on_birth(struct trace *trace, const struct sched_event *event,
                     const struct task *parent)
{
    struct task *namesake = tasks_find(&trace->tasks, event->subject);

    if (!parent || parent == namesake)
        return;
    if (namesake)
        bury(trace, namesake);
    tasks_add_child(&trace->tasks, parent, event);
}

/* Any thread may have been woken, moved or run by the events that one CPU has lost. */
static void forget_states(struct trace *trace, int64_t until_ns)
{
    for (size_t i = 0; i < TASK_BUCKETS; i++)
        for (struct task *task = trace->tasks.buckets[i]; task; task = task->next)
            run_queues_set_state(&trace->queues, task, TASK_UNSEEN, 0);
    run_queues_start_afresh(&trace->queues, until_ns);
    trace->blind_until_ns = until_ns;
}

static void on_loss(struct trace *trace, int64_t until_ns)
{
    const int64_t from_ns = MAX(trace->queues.now_ns, trace->blind_until_ns);

    trace->lost_ns += MAX(until_ns - from_ns, 0);
    forget_states(trace, MAX(until_ns, from_ns));
}

static void take(void *context, const struct sched_event *event)
{
    struct trace *trace = context;
    struct task *current = tasks_current(&trace->tasks, event);
    const bool is_death = event->kind == SCHED_EVENT_SWITCH && event->departure == DEPARTS_DEAD;

    trace->queues.now_ns = MAX(trace->queues.now_ns, event->time_ns);
    if (event->kind == SCHED_EVENT_LOSS) {
        on_loss(trace, event->until_ns);
        return;
    }
    if (event->kind == SCHED_EVENT_BIRTH)
        on_birth(trace, event, current);
    if (trace->queues.now_ns < trace->blind_until_ns) {
        if (current && is_death)
            bury(trace, current);
        return;
    }
    confirm_holder(trace, event->cpu, event->current, current);
    if (event->kind == SCHED_EVENT_SWITCH)
        on_switch(trace, event, current);
    else if (event->kind == SCHED_EVENT_WAKEUP && event->subject)
        on_wakeup(trace, event);
    else if (event->kind == SCHED_EVENT_MIGRATION)
        on_migration(trace, event);
}

struct trace *trace_open(struct ledger *ledger, struct victims victims, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct cpuset online = cpus_online(&scratch);
    struct sched_events *events = sched_events_open(online, err);

    if (!events)
        return NULL;

    struct trace *trace = memory_checked(calloc(1, sizeof *trace));
    trace->events = events;
    cpuset_merge(&trace->arena, &trace->online, online);
    trace->tasks.ledger = ledger;
    trace->tasks.victims = victims;
    trace->tasks.ids_are_local = process_sees_all_pids();
    trace->queues = run_queues_new(&trace->arena, ledger);

    /* The tracepoints were opened one by one, so their events are whole only from now on. */
    forget_states(trace, clock_now());
    return trace;
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    sched_events_close(trace->events);
    tasks_free(&trace->tasks);
    arena_free(&trace->arena);
    free(trace);
}

void trace_keep_up(struct trace *trace)
{
    const int64_t now_ns = clock_now();

    sched_events_collect(trace->events, now_ns, take, trace);
    trace->queues.now_ns = now_ns;
}

/* A CPU has no events once it has been offline. */
static void follow_hotplug(struct trace *trace)
{
    SCOPED_ARENA(scratch);
    const struct cpuset online = cpus_online(&scratch);

    if (!cpuset_within(online, trace->online)) {
        struct sched_events *events = sched_events_open(online, &(struct error){0});

        on_loss(trace, clock_now());
        if (!events)
            return;
        sched_events_close(trace->events);
        trace->events = events;
    }
    if (!cpuset_within(online, trace->online) || !cpuset_within(trace->online, online))
        trace->online = cpuset_without(&trace->arena, online, (struct cpuset){0});
}

const struct sched_times *trace_begin_census(struct arena *arena, struct trace *trace)
{
    trace_keep_up(trace);
    follow_hotplug(trace);
    return run_queues_take_departed(arena, &trace->queues);
}

static void follow_members(struct trace *trace, size_t victim, const struct census *census)
{
    for (size_t i = 0; i < TASK_BUCKETS; i++) {
        for (struct task *task = trace->tasks.buckets[i]; task; task = task->next) {
            if (census_has(census, task->holder.pid) == (task->holder.program->victim == victim))
                continue;
            tasks_check(&trace->tasks, task);
            if (task->holder.program->victim != task->victim)
                run_queues_set_state(&trace->queues, task, task->state, task->cpu);
        }
    }
}

/*
 * The census is older than the latest events, so it counts only for a task that has had none. If
 * one that seems to wait has its CPU in truth, that shows when the CPU's holder becomes known.
 */
static void adopt_state(struct trace *trace, const struct census_thread *thread)
{
    const char state = thread->status.state;

    if (thread->status.dying || (state != 'R' && state != 'D'))
        return;

    struct task *task = tasks_get(&trace->tasks, thread->tid);
    if (task->state == TASK_UNSEEN)
        run_queues_set_state(&trace->queues, task, state == 'R' ? TASK_WAITING : TASK_BLOCKED,
                             thread->status.cpu);
}

/* What /proc said at some time still holds only if no event since then can have been missed. */
static bool takes_hints_from(const struct trace *trace, int64_t time_ns)
{
    return trace->tasks.ids_are_local && time_ns >= trace->blind_until_ns;
}

void trace_consult(struct trace *trace, size_t victim, const struct census *census)
{
    trace_keep_up(trace);
    follow_members(trace, victim, census);
    if (takes_hints_from(trace, census->taken_ns))
        for (size_t i = 0; i < census->count; i++)
            adopt_state(trace, &census->threads[i]);
}

void trace_find_holders(struct trace *trace, const struct census *census)
{
    trace_keep_up(trace);
    if (!takes_hints_from(trace, census->taken_ns - census->span_ns))
        return;
    for (const struct census_thread *t = census->threads; t < census->threads + census->count;
         t++) {
        const uint32_t cpu = t->status.cpu;

        if (t->status.state == 'R' && t->gained.ran_ns && cpu < trace->queues.ledger->cpus &&
            trace->queues.lanes[cpu].holder == UNKNOWN)
            confirm_holder(trace, cpu, t->tid, tasks_get(&trace->tasks, t->tid));
    }
}

static bool is_runnable(const struct trace *trace, const struct task *task)
{
    struct process thread;

    return !trace->tasks.ids_are_local ||
           (process_read_thread(task->holder.pid, task->id, &thread) && thread.state == 'R');
}

/* No later event says yet that the holder has kept its CPU all the time. */
static void book_open_slice(struct trace *trace, uint32_t cpu)
{
    const pid_t holder = trace->queues.lanes[cpu].holder;
    struct task *task = holder > 0 ? tasks_find(&trace->tasks, holder) : NULL;

    if (task && is_runnable(trace, task)) {
        tasks_check(&trace->tasks, task);
        run_queues_book_slice(&trace->queues, cpu, task);
        return;
    }
    if (holder)
        run_queues_forget_owed(&trace->queues, cpu);
    run_queues_book_slice(&trace->queues, cpu, NULL);
}

int64_t trace_end_span(struct trace *trace)
{
    trace_keep_up(trace);
    for (uint32_t cpu = 0; cpu < trace->queues.ledger->cpus; cpu++)
        book_open_slice(trace, cpu);
    run_queues_book_blocked(&trace->queues);

    const int64_t lost_ns = trace->lost_ns;
    trace->lost_ns = 0;
    return lost_ns;
}
