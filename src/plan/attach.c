#include "plan/attach.h"

#include <regex.h>
#include <unistd.h>

#include "base/file.h"
#include "base/quantity.h"
#include "machine/affinity.h"
#include "machine/process.h"

static bool has_ended(const struct process *process)
{
    return process->zombie && process->threads <= 1;
}

static void add(struct arena *arena, struct plan *plan, pid_t pid, const struct process *process)
{
    struct workload workload = {.attached = pid, .cpus = affinity_get(arena, pid)};

    for (size_t i = 0; i < plan->count; i++)
        if (plan->workloads[i].attached == pid)
            return;
    strings_add(arena, &workload.argv, arena_strdup(arena, process->command));
    APPEND(arena, plan->workloads, plan->count, workload);
}

static bool add_by_pid(struct arena *arena, struct plan *plan, const char *text, struct error *err)
{
    struct process process;
    uint64_t number;

    if (!parse_unsigned(text, 10, &number) || !number || number > INT32_MAX)
        return FAIL(err, STATUS_USAGE,
                    "--pid: '%s' is not a process ID. Write 4711,4712; --match takes names", text);

    const pid_t pid = (pid_t)number;
    if (!process_read(pid, &process) || has_ended(&process) || pid == getpid())
        return FAIL(err, STATUS_FAILED, "--pid: no process %d is running. Look it up with ps", pid);

    const pid_t owner = process_of_thread(pid);
    if (owner && owner != pid)
        return FAIL(err, STATUS_USAGE, "--pid: %d is a thread. Give its process, %d", pid, owner);
    add(arena, plan, pid, &process);
    return true;
}

static bool add_by_name(struct arena *arena, struct plan *plan, const char *pattern,
                        struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct pids all = process_all(&scratch);
    bool found = false;
    regex_t regex;

    const int problem = regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB);
    if (problem || !*pattern) {
        char cause[128] = "It is empty";

        if (problem)
            regerror(problem, &regex, cause, sizeof cause);
        else
            regfree(&regex);
        return FAIL(err, STATUS_USAGE,
                    "--match '%s': %s. Write an extended regular expression, like '^nginx$'",
                    pattern, cause);
    }
    for (size_t i = 0; i < all.count; i++) {
        struct process process;

        if (all.at[i] != getpid() && process_read(all.at[i], &process) && !has_ended(&process) &&
            regexec(&regex, process.command, 0, NULL, 0) == 0) {
            add(arena, plan, all.at[i], &process);
            found = true;
        }
    }
    regfree(&regex);
    return found || FAIL(err, STATUS_FAILED,
                         "--match: no running process has a name that matches '%s'. Names have at "
                         "most 15 characters; 'ps -eo pid,comm' shows them",
                         pattern);
}

bool attach_resolve(struct arena *arena, struct plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->attach_pids.count; i++)
        if (!add_by_pid(arena, plan, plan->attach_pids.at[i], err))
            return false;
    for (size_t i = 0; i < plan->attach_patterns.count; i++)
        if (!add_by_name(arena, plan, plan->attach_patterns.at[i], err))
            return false;
    return true;
}
