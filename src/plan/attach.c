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

static bool find_by_name(struct arena *arena, const char *pattern, struct pids *found,
                         struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct pids all = process_all(&scratch);

    regex_t regex;

    const int problem = regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB);
    if (problem || !*pattern) {
        char cause[128] = "It is empty";

        if (problem)
            regerror(problem, &regex, cause, sizeof cause);
        else
            regfree(&regex);
        return FAIL(err, STATUS_USAGE,
                    "'%s': %s. Write an extended regular expression, like '^nginx$'", pattern,
                    cause);
    }
    for (size_t i = 0; i < all.count; i++) {
        struct process process;

        if (all.at[i] != getpid() && process_read(all.at[i], &process) && !has_ended(&process) &&
            regexec(&regex, process.command, 0, NULL, 0) == 0)
            APPEND(arena, found->at, found->count, all.at[i]);
    }
    regfree(&regex);
    return found->count || FAIL(err, STATUS_FAILED,
                                "no running process has a name that matches '%s'. Names have at "
                                "most 15 characters; 'ps -eo pid,comm' shows them",
                                pattern);
}

static bool add_by_name(struct arena *arena, struct plan *plan, const char *pattern,
                        struct error *err)
{
    struct pids found = {0};
    struct process process;

    if (!find_by_name(arena, pattern, &found, err))
        return FAIL_WITHIN(err, "--match");
    for (size_t i = 0; i < found.count; i++)
        if (process_read(found.at[i], &process))
            add(arena, plan, found.at[i], &process);
    return true;
}

static bool descends_from(pid_t pid, struct pids ancestors)
{
    for (struct process process; process_read(pid, &process) && process.parent;
         pid = process.parent)
        if (pids_have(ancestors, process.parent))
            return true;
    return false;
}

bool attach_find_roots(struct arena *arena, const char *pattern, struct pids *roots,
                       struct error *err)
{
    struct pids found = {0};
    struct pids apart = {0};

    if (!find_by_name(arena, pattern, &found, err))
        return FAIL_WITHIN(err, "match");
    for (size_t i = 0; i < found.count; i++)
        if (!descends_from(getpid(), (struct pids){&found.at[i], 1}) &&
            !descends_from(found.at[i], (struct pids){(pid_t[]){getpid()}, 1}))
            APPEND(arena, apart.at, apart.count, found.at[i]);
    for (size_t i = 0; i < apart.count; i++)
        if (!descends_from(apart.at[i], apart))
            APPEND(arena, roots->at, roots->count, apart.at[i]);
    return roots->count ||
           FAIL(err, STATUS_FAILED,
                "match: '%s' finds only perfgroup's own family. Name the server", pattern);
}

/* A hook may yet start it. */
static bool look_for_service(struct arena *arena, const struct plan *plan, struct workload *service,
                             struct error *err)
{
    struct pids roots = {0};
    struct process process;

    if (service->argv.count)
        return FAIL(err, STATUS_USAGE, "'match' takes the place of a command. Keep one");
    if (!attach_find_roots(arena, service->match, &roots, err) &&
        (err->status == STATUS_USAGE || !(plan->setup || service->prepare)))
        return false;
    service->attached = roots.count ? roots.at[0] : UNKNOWN;
    strings_add(arena, &service->argv, service->match);
    if (!service->name && roots.count && process_read(roots.at[0], &process))
        service->name = arena_strdup(arena, process.command);
    process_add_descendants(arena, &roots);
    for (size_t i = 0; i < roots.count; i++)
        cpuset_merge(arena, &service->cpus, affinity_get(arena, roots.at[i]));
    return true;
}

bool attach_resolve(struct arena *arena, struct plan *plan, struct error *err)
{
    for (struct workload *w = plan->workloads; w < plan->workloads + plan->count; w++)
        if (w->match && !w->attached && !look_for_service(arena, plan, w, err))
            return workload_add_context(w, err);
    for (size_t i = 0; i < plan->attach_pids.count; i++)
        if (!add_by_pid(arena, plan, plan->attach_pids.at[i], err))
            return false;
    for (size_t i = 0; i < plan->attach_patterns.count; i++)
        if (!add_by_name(arena, plan, plan->attach_patterns.at[i], err))
            return false;
    return true;
}
