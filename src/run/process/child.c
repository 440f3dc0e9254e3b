#include "run/process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "isolation/scheduling.h"
#include "machine/topology.h"
#include "plan/program.h"
#include "run/process/signals.h"
#include "run/process/streams.h"

/*
 * The supervisor may have threads, so all that needs memory is made before the fork. The plan is
 * in memory that a child does not get, so its part of that is copied.
 */
struct setup {
    struct plan plan;
    struct workload workload;
    char *const *argv;
    char *const *environment;
    struct cpu_mask cpus, nodes;
    pid_t supervisor;
};

static void require(const struct child *child, enum step step, bool done)
{
    if (done)
        return;
    child->slot->cause = errno;
    child->slot->failed = step;
    _exit(STATUS_NOT_FOUND);
}

static void connect_stream(const struct child *child, enum step step, int fd, int standard)
{
    require(child, step, fd >= 0 && (fd == standard || dup2(fd, standard) >= 0));
}

/* The streams' paths start from perfgroup's directory, so they come first. */
static void move_in(const struct child *child)
{
    const struct workload *workload = child->workload;
    const int output = child->relays ? child->relays[0] : streams_output(child->plan, workload);

    connect_stream(child, STEP_OUTPUT, output, STDOUT_FILENO);
    connect_stream(child, STEP_ERRORS,
                   child->relays ? child->relays[1] : streams_errors(child->plan, workload, output),
                   STDERR_FILENO);
    connect_stream(child, STEP_INPUT, streams_input(workload), STDIN_FILENO);
    require(child, STEP_ENTER, !workload->dir || chdir(workload->dir) == 0);
}

static void settle(const struct child *child, const struct setup *setup)
{
    const struct cpu_mask nodes = setup->nodes;

    /* Until the supervisor has armed kill_on_exit, this stands in for it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != setup->supervisor)
        _exit(STATUS_FAILED);
    setpgid(0, 0);
    signals_discard_pending();
    require(child, STEP_PIN,
            syscall(SYS_sched_setaffinity, 0, setup->cpus.bytes, setup->cpus.words) == 0);
    /* A kernel without NUMA has one node. The call takes a count of bits that is one too large. */
    require(child, STEP_BIND,
            !nodes.bytes ||
                syscall(SYS_set_mempolicy, MPOL_BIND, nodes.words, nodes.bytes * CHAR_BIT + 1) ==
                    0 ||
                errno == ENOSYS);
}

static void note_size(struct gate_slot *slot)
{
    struct rusage usage;

    if (getrusage(RUSAGE_SELF, &usage) == 0)
        slot->rss_bytes = (int64_t)usage.ru_maxrss * 1024;
}

static void note_departure(struct gate_slot *slot, int schedstat)
{
    char text[64] = {0};

    if (pread(schedstat, text, sizeof text - 1, 0) > 0)
        slot->sched = sched_times_parse(text);
    slot->left_ns = clock_now();
}

static _Noreturn void live(const struct child *child, const struct setup *setup)
{
    /* A FIFO's other end may be a workload that is itself held at the gate. */
    const bool late = streams_may_block(child->workload);
    const int schedstat = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);

    settle(child, setup);
    if (!late)
        move_in(child);
    note_size(child->slot);
    caller_restore_priority(child->caller);
    if (child->arrival >= 0)
        close(child->arrival);

    gate_wait(child->gate, child->slot);
    signals_discard_snapshots();
    caller_restore_signals(child->caller);
    if (late)
        move_in(child);
    caller_restore_limits(child->caller);
    note_departure(child->slot, schedstat);
    require(child, STEP_SCHEDULE, scheduling_apply(child->workload->controls.scheduling));
    execve(child->workload->program, setup->argv, setup->environment);
    require(child, STEP_EXEC, false);
    __builtin_unreachable();
}

static struct workload pack_workload(struct arena *arena, struct workload workload)
{
    const char **paths[] = {&workload.program, &workload.dir, &workload.input, &workload.output,
                            &workload.errors};

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        *paths[i] = *paths[i] ? arena_strdup(arena, *paths[i]) : NULL;

    return workload;
}

static struct setup pack(struct arena *arena, const struct child *child)
{
    struct setup setup = {
        .plan = *child->plan,
        .workload = pack_workload(arena, *child->workload),
        .argv = strings_for_exec(arena, child->workload->argv),
        .cpus = cpuset_mask(arena, child->cpus),
        .supervisor = getpid(),
    };

    setup.environment = program_environment(arena, child->plan, child->workload, child->variables);
    if (child->plan->cpus.membind)
        setup.nodes = cpuset_mask(
            arena, topology_units(arena, child->plan->cpus.topology, child->cpus, LEVEL_NODE));
    return setup;
}

pid_t child_start(const struct child *child, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct setup setup = pack(&scratch, child);

    memset(child->slot, 0, sizeof *child->slot);

    const pid_t pid = fork();
    if (pid == 0) {
        struct child self = *child;

        self.plan = &setup.plan;
        self.workload = &setup.workload;
        live(&self, &setup);
    }
    if (pid < 0)
        error_set(err, STATUS_FAILED,
                  "cannot start a process: %s. Raise the limit on processes (ulimit -u), or run "
                  "fewer at once",
                  strerror(errno));
    else
        setpgid(pid, pid); /* both do this, so that neither depends on who runs first */
    return pid;
}

bool child_explain(const struct workload *workload, const struct gate_slot *slot, struct error *err)
{
    const char *cause = strerror(slot->cause);

    switch ((enum step)slot->failed) {
    case STEP_PIN:
        return FAIL(err, STATUS_FAILED, "cannot pin it: %s. Check that its CPUs are online", cause);
    case STEP_BIND:
        return FAIL(err, STATUS_FAILED,
                    "cannot bind its memory to its CPUs' node: %s. Leave out --membind", cause);
    case STEP_INPUT:
        return FAIL(err, STATUS_FAILED, "cannot read the input '%s': %s. %s", workload->input,
                    cause, errno_remedy(slot->cause, "Check the path"));
    case STEP_OUTPUT:
    case STEP_ERRORS:
        return FAIL(err, STATUS_FAILED, "cannot open its standard %s: %s. %s",
                    slot->failed == STEP_OUTPUT ? "output" : "error", cause,
                    errno_remedy(slot->cause, "Choose another path"));
    case STEP_ENTER:
        return FAIL(err, STATUS_FAILED, "cannot enter the directory '%s': %s. %s", workload->dir,
                    cause, errno_remedy(slot->cause, "Check the path"));
    case STEP_SCHEDULE:
        return scheduling_refused(workload->controls.scheduling, slot->cause, err);
    case STEP_NONE:
    case STEP_EXEC:
        break;
    }
    return program_refused(workload->argv.at[0], slot->cause, err);
}
