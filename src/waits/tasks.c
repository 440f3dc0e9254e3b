#include "waits/tasks.h"

#include <stdlib.h>
#include <sys/param.h>

#include "machine/cgroup.h"

/* A process mostly changes its cgroup when it is young, so the checks get rarer with its age. */
#define LEAST_TIME_TO_CHECK (10 * MILLISECOND)
#define MOST_TIME_TO_CHECK (10 * SECOND)

static struct task **place_of(struct tasks *tasks, pid_t id)
{
    struct task **place = &tasks->buckets[(size_t)id % TASK_BUCKETS];

    while (*place && (*place)->id != id)
        place = &(*place)->next;
    return place;
}

/* A process that is on its way out has lost its cgroups. The kernel adorns its own threads' names.
 */
void tasks_check(struct tasks *tasks, struct task *task)
{
    SCOPED_ARENA(scratch);
    const pid_t pid = task->holder.pid;
    const int64_t now_ns = clock_now();
    struct program now = *task->holder.program;
    struct process process;

    if (task->is_leader && *task->name)
        now.command = task->name;
    if (pid) {
        const char *cgroup = cgroup_home(&scratch, pid);
        const size_t victim = victims_owner(tasks->victims, pid, now.victim);

        if (process_read_thread(pid, pid, &process) && (!process.dying || process.threads > 1)) {
            now.command = process.kernel_thread && *task->name ? task->name : process.command;
            now.cgroup = cgroup;
            now.victim = victim;
        }
    }
    task->holder.program = ledger_program(tasks->ledger, now.command, now.cgroup, now.victim);
    task->check_ns =
        now_ns + MIN(MAX(now_ns - task->born_ns, LEAST_TIME_TO_CHECK), MOST_TIME_TO_CHECK);
}

static struct task *add(struct tasks *tasks, pid_t id)
{
    struct task *task = memory_checked(malloc(sizeof *task));

    *task = (struct task){id, .is_leader = true, .victim = NO_VICTIM};
    task->holder.program = ledger_program(tasks->ledger, "?", NULL, NO_VICTIM);
    return *place_of(tasks, id) = task;
}

struct task *tasks_get(struct tasks *tasks, pid_t id)
{
    struct task *task = *place_of(tasks, id);

    if (task)
        return task;
    task = add(tasks, id);
    if (tasks->ids_are_local && (task->holder.pid = process_of_thread(id))) {
        task->is_leader = task->holder.pid == id;
        tasks_check(tasks, task);
    }
    return task;
}

struct task *tasks_current(struct tasks *tasks, const struct sched_event *event)
{
    if (!event->current)
        return NULL;

    struct task *task = tasks_get(tasks, event->current);
    bool has_changed = false;
    if (event->local_pid > 0 && event->local_tid > 0 && event->local_pid != task->holder.pid) {
        task->holder.pid = event->local_pid;
        task->is_leader = event->local_pid == event->local_tid;
        has_changed = true;
    }
    if (event->kind == SCHED_EVENT_SWITCH && !same(task->name, event->name)) {
        memcpy(task->name, event->name, sizeof task->name);
        has_changed |= task->is_leader;
    }
    if (has_changed || event->time_ns >= task->check_ns)
        tasks_check(tasks, task);
    return task;
}

struct task *tasks_add_child(struct tasks *tasks, const struct task *parent,
                             const struct sched_event *birth)
{
    struct task *child = add(tasks, birth->subject);

    child->holder = parent->holder;
    child->is_leader = !birth->is_thread;
    memcpy(child->name, parent->name, sizeof child->name);
    if (birth->is_thread) {
        child->born_ns = parent->born_ns;
        child->check_ns = parent->check_ns;
        return child;
    }
    child->born_ns = birth->time_ns;
    child->holder.pid = tasks->ids_are_local ? child->id : 0;
    if (birth->time_ns - parent->born_ns >= AGE_OF_FOUNDER)
        child->holder.founder = parent->holder.pid;
    return child;
}

struct task *tasks_find(struct tasks *tasks, pid_t id)
{
    return *place_of(tasks, id);
}

void tasks_remove(struct tasks *tasks, struct task *task)
{
    *place_of(tasks, task->id) = task->next;
    free(task);
}

void tasks_free(struct tasks *tasks)
{
    for (size_t i = 0; i < TASK_BUCKETS; i++) {
        for (struct task *task = tasks->buckets[i], *next; task; task = next) {
            next = task->next;
            free(task);
        }
    }
}
