#include "waits/trace.h"

#include <stdlib.h>
#include <sys/param.h>

#include "machine/affinity.h"
#include "waits/tasks.h"

/* The threads of one victim that are in one state, and what they have been owed for it. */
struct queue {
    int64_t length;
    int64_t since_ns;
    struct delay owed;
};

/* The time from one switch of a CPU to the next is a slice. */
struct lane {
    pid_t holder;         /* of the present slice: 0 if the CPU is idle, or UNKNOWN */
    int64_t since_ns;     /* from when that has not been booked */
    struct queue *queues; /* one for each victim */
};

struct trace {
    struct arena arena;
    struct ledger *ledger;
    struct sched_events *events;
    struct tasks tasks;
    struct lane *lanes;    /* by the number of the CPU */
    struct queue *blocked; /* one for each victim */
    int64_t now_ns;        /* up to which it has gone through the events */
    int64_t blind_until_ns;
    int64_t lost_ns;
    struct cpuset online; /* the CPUs whose events come */
    uint64_t censuses;
    int64_t census_ns;            /* when the last of those began */
    struct sched_times *departed; /* for each victim, since then */
};

static void settle(struct queue *queue, int64_t now_ns)
{
    if (queue->length) {
        queue->owed.thread_ns += queue->length * (now_ns - queue->since_ns);
        queue->owed.cpu_ns += now_ns - queue->since_ns;
    }
    queue->since_ns = now_ns;
}

static struct delay take_owed(struct queue *queue, int64_t now_ns)
{
    settle(queue, now_ns);

    const struct delay owed = queue->owed;
    queue->owed = (struct delay){0};
    return owed;
}

/* `change` is 1 as the task takes its present state, and -1 as it leaves that. */
static void count(const struct trace *trace, const struct task *task, int64_t change)
{
    if (task->victim == NO_VICTIM || (task->state != TASK_WAITING && task->state != TASK_BLOCKED))
        return;

    struct queue *queue = task->state == TASK_BLOCKED
                              ? &trace->blocked[task->victim]
                              : &trace->lanes[task->cpu].queues[task->victim];
    settle(queue, trace->now_ns);
    queue->length += change;
    queue->owed.waits += change > 0;
}

/* As the kernel does, it counts a wait when that ends, and CPU time as it goes. */
static void add_recent(const struct trace *trace, struct task *task)
{
    if (task->census != trace->censuses)
        task->recent = (struct sched_times){0};
    if (task->state == TASK_RUNNING)
        task->recent.ran_ns += trace->now_ns - MAX(task->since_ns, trace->census_ns);
    if (task->state == TASK_WAITING)
        task->recent.waited_ns += trace->now_ns - task->since_ns;
    task->census = trace->censuses;
    task->since_ns = trace->now_ns;
}

static void set_state(const struct trace *trace, struct task *task, enum task_state state,
                      uint32_t cpu)
{
    count(trace, task, -1);
    add_recent(trace, task);
    task->state = cpu < trace->ledger->cpus ? state : TASK_UNSEEN;
    task->cpu = cpu;
    task->victim = task->holder.program->victim;
    count(trace, task, 1);
}

static void bury(struct trace *trace, struct task *task)
{
    set_state(trace, task, TASK_UNSEEN, 0);
    if (task->victim != NO_VICTIM) {
        trace->departed[task->victim].ran_ns += task->recent.ran_ns;
        trace->departed[task->victim].waited_ns += task->recent.waited_ns;
    }
    tasks_remove(&trace->tasks, task);
}

/* It is booked at its end, when the name of its holder is best known. `task` is NULL for none. */
static void book_slice(const struct trace *trace, uint32_t cpu, const struct task *task)
{
    struct lane *lane = &trace->lanes[cpu];
    const struct holder holder =
        task ? task->holder : (struct holder){.program = trace->ledger->nobody};

    ledger_book_run(trace->ledger, holder, cpu, trace->now_ns - lane->since_ns);
    for (size_t v = 0; v < trace->ledger->victims; v++)
        ledger_book_delay(trace->ledger, holder, v, take_owed(&lane->queues[v], trace->now_ns));
    lane->since_ns = trace->now_ns;
}

/*
 * A kernel may withhold the events of some tasks. Then nobody knows when the CPU changed hands, nor
 * who waited for how long.
 */
static void forget_owed(const struct trace *trace, uint32_t cpu)
{
    for (size_t v = 0; v < trace->ledger->victims; v++)
        trace->ledger->forgotten_ns[v] +=
            take_owed(&trace->lanes[cpu].queues[v], trace->now_ns).thread_ns;
}

/* Every event says who has its CPU. */
static void confirm_holder(struct trace *trace, const struct sched_event *event,
                           struct task *current)
{
    struct lane *lane = &trace->lanes[event->cpu];

    if (lane->holder != event->current && lane->holder != UNKNOWN) {
        struct task *gone = tasks_find(&trace->tasks, lane->holder);

        forget_owed(trace, event->cpu);
        if (gone && gone->state == TASK_RUNNING && gone->cpu == event->cpu)
            set_state(trace, gone, TASK_UNSEEN, event->cpu);
    }
    if (current && current->state == TASK_WAITING) {
        forget_owed(trace, current->cpu);
        current->since_ns = trace->now_ns;
    }
    if (current)
        set_state(trace, current, TASK_RUNNING, event->cpu);
    lane->holder = event->current;
}

static void on_switch(struct trace *trace, const struct sched_event *event, struct task *leaving)
{
    static const enum task_state states[] = {[DEPARTS_RUNNABLE] = TASK_WAITING,
                                             [DEPARTS_ASLEEP] = TASK_ASLEEP,
                                             [DEPARTS_BLOCKED] = TASK_BLOCKED};

    book_slice(trace, event->cpu, leaving);
    if (leaving && event->departure == DEPARTS_DEAD)
        bury(trace, leaving);
    else if (leaving)
        set_state(trace, leaving, states[event->departure], event->cpu);
    if (event->subject)
        set_state(trace, tasks_get(&trace->tasks, event->subject), TASK_RUNNING, event->cpu);
    trace->lanes[event->cpu].holder = event->subject;
}

/* A thread may be woken just before it would have slept, and then keeps its CPU. */
static void on_wakeup(struct trace *trace, const struct sched_event *event)
{
    struct task *task = tasks_get(&trace->tasks, event->subject);

    if (task->state != TASK_RUNNING)
        set_state(trace, task, TASK_WAITING, event->destination);
}

static void on_migration(struct trace *trace, const struct sched_event *event)
{
    struct task *task = tasks_find(&trace->tasks, event->subject);

    if (task && task->state == TASK_WAITING)
        set_state(trace, task, TASK_WAITING, event->destination);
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
            set_state(trace, task, TASK_UNSEEN, 0);
    for (struct lane *lane = trace->lanes; lane < trace->lanes + trace->ledger->cpus; lane++) {
        lane->holder = UNKNOWN;
        lane->since_ns = until_ns;
        for (size_t v = 0; v < trace->ledger->victims; v++)
            lane->queues[v] = (struct queue){0};
    }
    trace->blind_until_ns = until_ns;
}

static void on_loss(struct trace *trace, const struct sched_event *event)
{
    const int64_t from_ns = MAX(trace->now_ns, trace->blind_until_ns);
    const int64_t until_ns = MAX(event->until_ns, from_ns);

    trace->lost_ns += until_ns - from_ns;
    forget_states(trace, until_ns);
}

static void take(void *context, const struct sched_event *event)
{
    struct trace *trace = context;
    struct task *current = tasks_current(&trace->tasks, event);
    const bool is_death = event->kind == SCHED_EVENT_SWITCH && event->departure == DEPARTS_DEAD;

    trace->now_ns = MAX(trace->now_ns, event->time_ns);
    if (event->kind == SCHED_EVENT_LOSS) {
        on_loss(trace, event);
        return;
    }
    if (event->kind == SCHED_EVENT_BIRTH)
        on_birth(trace, event, current);
    if (trace->now_ns < trace->blind_until_ns) {
        if (current && is_death)
            bury(trace, current);
        return;
    }
    confirm_holder(trace, event, current);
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
    trace->ledger = ledger;
    trace->events = events;
    trace->tasks.ledger = ledger;
    trace->tasks.victims = victims;
    trace->tasks.ids_are_local = process_sees_all_pids();
    trace->blocked = NEW_ARRAY(&trace->arena, struct queue, victims.count);
    trace->departed = NEW_ARRAY(&trace->arena, struct sched_times, victims.count);
    cpuset_merge(&trace->arena, &trace->online, online);
    trace->lanes = NEW_ARRAY(&trace->arena, struct lane, ledger->cpus);
    for (size_t cpu = 0; cpu < ledger->cpus; cpu++)
        trace->lanes[cpu].queues = NEW_ARRAY(&trace->arena, struct queue, victims.count);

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
    trace->now_ns = now_ns;
}

/* A CPU has no events once it has been offline. */
static void follow_hotplug(struct trace *trace)
{
    SCOPED_ARENA(scratch);
    const struct cpuset online = cpus_online(&scratch);

    if (!cpuset_within(online, trace->online)) {
        struct sched_events *events = sched_events_open(online, &(struct error){0});

        on_loss(trace, &(struct sched_event){.until_ns = clock_now()});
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
    const size_t count = trace->ledger->victims;

    trace_keep_up(trace);
    follow_hotplug(trace);

    const struct sched_times *departed =
        arena_copy(arena, trace->departed, count, sizeof *departed);
    memset(trace->departed, 0, count * sizeof *departed);
    trace->censuses++;
    trace->census_ns = trace->now_ns;
    return departed;
}

static void follow_members(struct trace *trace, size_t victim, const struct census *census)
{
    for (size_t i = 0; i < TASK_BUCKETS; i++) {
        for (struct task *task = trace->tasks.buckets[i]; task; task = task->next) {
            if (census_has(census, task->holder.pid) == (task->holder.program->victim == victim))
                continue;
            tasks_check(&trace->tasks, task);
            if (task->holder.program->victim != task->victim)
                set_state(trace, task, task->state, task->cpu);
        }
    }
}

/*
 * The census is older than the latest events, so it counts only for a task that has had none. If
 * one that seems to wait has its CPU in truth, the next event there shows that.
 */
static void adopt_state(struct trace *trace, const struct census_thread *thread)
{
    const char state = thread->status.state;

    if (thread->status.dying || (state != 'R' && state != 'D'))
        return;

    struct task *task = tasks_get(&trace->tasks, thread->tid);
    if (task->state == TASK_UNSEEN)
        set_state(trace, task, state == 'R' ? TASK_WAITING : TASK_BLOCKED, thread->status.cpu);
}

void trace_consult(struct trace *trace, size_t victim, const struct census *census)
{
    trace_keep_up(trace);
    follow_members(trace, victim, census);
    if (trace->tasks.ids_are_local && trace->now_ns >= trace->blind_until_ns)
        for (size_t i = 0; i < census->count; i++)
            adopt_state(trace, &census->threads[i]);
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
    const pid_t holder = trace->lanes[cpu].holder;
    struct task *task = holder > 0 ? tasks_find(&trace->tasks, holder) : NULL;

    if (task && is_runnable(trace, task)) {
        tasks_check(&trace->tasks, task);
        book_slice(trace, cpu, task);
        return;
    }
    if (holder)
        forget_owed(trace, cpu);
    book_slice(trace, cpu, NULL);
}

int64_t trace_end_span(struct trace *trace)
{
    trace_keep_up(trace);
    for (uint32_t cpu = 0; cpu < trace->ledger->cpus; cpu++)
        book_open_slice(trace, cpu);
    for (size_t v = 0; v < trace->ledger->victims; v++)
        trace->ledger->blocked_ns[v] += take_owed(&trace->blocked[v], trace->now_ns).thread_ns;

    const int64_t lost_ns = trace->lost_ns;
    trace->lost_ns = 0;
    return lost_ns;
}
