#include "waits/run_queues.h"

#include <sys/param.h>

struct run_queues run_queues_new(struct arena *arena, struct ledger *ledger)
{
    const struct run_queues queues = {ledger, NEW_ARRAY(arena, struct lane, ledger->cpus),
                                      NEW_ARRAY(arena, struct queue, ledger->victims),
                                      .departed =
                                          NEW_ARRAY(arena, struct sched_times, ledger->victims)};

    for (size_t cpu = 0; cpu < ledger->cpus; cpu++)
        queues.lanes[cpu].queues = NEW_ARRAY(arena, struct queue, ledger->victims);
    return queues;
}

void run_queues_start_afresh(struct run_queues *queues, int64_t from_ns)
{
    for (struct lane *lane = queues->lanes; lane < queues->lanes + queues->ledger->cpus; lane++) {
        lane->holder = UNKNOWN;
        lane->since_ns = from_ns;
        for (size_t v = 0; v < queues->ledger->victims; v++)
            lane->queues[v] = (struct queue){0};
    }
}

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
static void count(const struct run_queues *queues, const struct task *task, int64_t change)
{
    if (task->victim == NO_VICTIM || (task->state != TASK_WAITING && task->state != TASK_BLOCKED))
        return;

    struct queue *queue = task->state == TASK_BLOCKED
                              ? &queues->blocked[task->victim]
                              : &queues->lanes[task->cpu].queues[task->victim];
    settle(queue, queues->now_ns);
    queue->length += change;
    queue->owed.waits += change > 0;
}

/* As the kernel does, it counts a wait when that ends, and CPU time as it goes. */
static void add_recent(const struct run_queues *queues, struct task *task)
{
    if (task->census != queues->censuses)
        task->recent = (struct sched_times){0};
    if (task->state == TASK_RUNNING)
        task->recent.ran_ns += queues->now_ns - MAX(task->since_ns, queues->census_ns);
    if (task->state == TASK_WAITING)
        task->recent.waited_ns += queues->now_ns - task->since_ns;
    task->census = queues->censuses;
    task->since_ns = queues->now_ns;
}

void run_queues_set_state(const struct run_queues *queues, struct task *task, enum task_state state,
                          uint32_t cpu)
{
    count(queues, task, -1);
    add_recent(queues, task);
    task->state = cpu < queues->ledger->cpus ? state : TASK_UNSEEN;
    task->cpu = cpu;
    task->victim = task->holder.program->victim;
    count(queues, task, 1);
}

void run_queues_see_off(const struct run_queues *queues, struct task *task)
{
    run_queues_set_state(queues, task, TASK_UNSEEN, 0);
    if (task->victim != NO_VICTIM) {
        queues->departed[task->victim].ran_ns += task->recent.ran_ns;
        queues->departed[task->victim].waited_ns += task->recent.waited_ns;
    }
}

void run_queues_book_slice(const struct run_queues *queues, uint32_t cpu, const struct task *task)
{
    struct lane *lane = &queues->lanes[cpu];
    const struct holder holder =
        task ? task->holder : (struct holder){.program = queues->ledger->nobody};

    ledger_book_run(queues->ledger, holder, cpu, queues->now_ns - lane->since_ns);
    for (size_t v = 0; v < queues->ledger->victims; v++)
        ledger_book_delay(queues->ledger, holder, v, take_owed(&lane->queues[v], queues->now_ns));
    lane->since_ns = queues->now_ns;
}

void run_queues_forget_owed(const struct run_queues *queues, uint32_t cpu)
{
    for (size_t v = 0; v < queues->ledger->victims; v++)
        queues->ledger->forgotten_ns[v] +=
            take_owed(&queues->lanes[cpu].queues[v], queues->now_ns).thread_ns;
}

void run_queues_find_running(const struct run_queues *queues, struct task *task, uint32_t cpu)
{
    if (task->state == TASK_WAITING) {
        run_queues_forget_owed(queues, task->cpu);
        task->since_ns = queues->now_ns;
    }
    run_queues_set_state(queues, task, TASK_RUNNING, cpu);
    if (queues->lanes[cpu].holder == UNKNOWN)
        task->since_ns = queues->lanes[cpu].since_ns;
}

void run_queues_book_blocked(const struct run_queues *queues)
{
    for (size_t v = 0; v < queues->ledger->victims; v++)
        queues->ledger->blocked_ns[v] += take_owed(&queues->blocked[v], queues->now_ns).thread_ns;
}

const struct sched_times *run_queues_take_departed(struct arena *arena, struct run_queues *queues)
{
    const size_t count = queues->ledger->victims;
    const struct sched_times *departed =
        arena_copy(arena, queues->departed, count, sizeof *departed);

    memset(queues->departed, 0, count * sizeof *departed);
    queues->censuses++;
    queues->census_ns = queues->now_ns;
    return departed;
}
