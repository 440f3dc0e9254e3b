#include "plan/attach.h"

#include <errno.h>
#include <regex.h>
#include <unistd.h>

#include "base/file.h"
#include "base/quantity.h"
#include "machine/affinity.h"
#include "machine/process.h"
#include "perf/open.h"

static bool has_ended(const struct process *process)
{
    return process->zombie && process->threads <= 1;
}

static bool descends_from(pid_t pid, struct pids ancestors)
{
    for (struct process process; process_read(pid, &process) && process.parent;
         pid = process.parent)
        if (pids_have(ancestors, process.parent))
            return true;
    return false;
}

static void add(struct arena *arena, struct plan *plan, pid_t pid)
{
    struct workload workload = {
        .target = {plan->attach_trees ? TARGET_TREE : TARGET_PROCESS, .pid = pid}};
    struct pids family = {0};
    struct process process;

    for (size_t i = 0; i < plan->count; i++)
        if (plan->workloads[i].target.pid == pid)
            return;
    APPEND(arena, family.at, family.count, pid);
    if (plan->attach_trees)
        process_add_descendants(arena, &family);
    for (size_t i = 0; i < family.count; i++)
        cpuset_merge(arena, &workload.cpus, affinity_get(arena, family.at[i]));
    strings_add(arena, &workload.argv,
                process_read(pid, &process) ? arena_strdup(arena, process.command) : "?");
    APPEND(arena, plan->workloads, plan->count, workload);
}

static bool find_by_pid(struct arena *arena, const char *text, struct pids *found,
                        struct error *err)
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
    APPEND(arena, found->at, found->count, pid);
    return true;
}

/* The command lines of perfgroup's own ancestors often have the pattern in them. */
static bool matches(const regex_t *regex, pid_t pid, bool by_line)
{
    SCOPED_ARENA(scratch);
    struct process process;

    if (pid == getpid() || !process_read(pid, &process) || has_ended(&process))
        return false;

    const char *text = by_line ? process_command_line(&scratch, pid) : process.command;
    return text && regexec(regex, text, 0, NULL, 0) == 0 &&
           !(by_line && descends_from(getpid(), (struct pids){&pid, 1}));
}

static bool find_by_name(struct arena *arena, const char *pattern, bool by_line, struct pids *found,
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
    for (size_t i = 0; i < all.count; i++)
        if (matches(&regex, all.at[i], by_line))
            APPEND(arena, found->at, found->count, all.at[i]);
    regfree(&regex);
    if (by_line && !found->count)
        return FAIL(
            err, STATUS_FAILED,
            "no running process has a command line that matches '%s'. 'ps -eo pid,args' shows them",
            pattern);
    return found->count || FAIL(err, STATUS_FAILED,
                                "no running process has a name that matches '%s'. Names have at "
                                "most 15 characters; 'ps -eo pid,comm' shows them, and "
                                "--match-full reads whole command lines",
                                pattern);
}

/* Where nothing can be counted at all, its times can still be read. */
static bool may_watch(pid_t pid)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attr,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .disabled = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    SCOPED_FD theirs = perf_open(&attr, THREAD_TARGET(pid), -1);

    if (theirs >= 0 || (errno != EACCES && errno != EPERM))
        return true;

    SCOPED_FD own = perf_open(&attr, THREAD_TARGET(0), -1);
    return own < 0;
}

static bool find_watchable(struct arena *arena, struct plan *plan, const char *pattern,
                           bool by_line, struct pids *found, struct error *err)
{
    struct pids all = {0};
    struct strings skipped = {0};

    if (!find_by_name(arena, pattern, by_line, &all, err))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        if (may_watch(all.at[i]))
            APPEND(arena, found->at, found->count, all.at[i]);
        else
            strings_add(arena, &skipped, arena_printf(arena, "%d", all.at[i]));
    }
    if (skipped.count == all.count)
        return FAIL(err, STATUS_FAILED,
                    "this user may not watch what '%s' matches: process %s. Run it as their owner, "
                    "or as root",
                    pattern, strings_join(arena, skipped, ", "));
    if (skipped.count)
        warnings_add(
            arena, &plan->notes, WARN_SKIPPED,
            "this user may not watch all that '%s' matches, so process %s is left out. Root may",
            pattern, strings_join(arena, skipped, ", "));
    return true;
}

bool attach_find_roots(struct arena *arena, const char *pattern, struct pids *roots,
                       struct error *err)
{
    struct pids found = {0};
    struct pids apart = {0};

    if (!find_by_name(arena, pattern, false, &found, err))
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
    if (!attach_find_roots(arena, service->target.match, &roots, err) &&
        (err->status == STATUS_USAGE || !(plan->setup || service->prepare)))
        return false;
    service->target.kind = TARGET_MATCHES;
    service->target.pid = roots.count ? roots.at[0] : UNKNOWN;
    strings_add(arena, &service->argv, service->target.match);
    if (!service->name && roots.count && process_read(roots.at[0], &process))
        service->name = arena_strdup(arena, process.command);
    process_add_descendants(arena, &roots);
    for (size_t i = 0; i < roots.count; i++)
        cpuset_merge(arena, &service->cpus, affinity_get(arena, roots.at[i]));
    return true;
}

bool attach_resolve(struct arena *arena, struct plan *plan, struct error *err)
{
    struct pids found = {0};

    for (struct workload *w = plan->workloads; w < plan->workloads + plan->count; w++)
        if (w->target.match && workload_is_child(w) && !look_for_service(arena, plan, w, err))
            return workload_add_context(w, err);

    for (size_t i = 0; i < plan->attach_pids.count; i++)
        if (!find_by_pid(arena, plan->attach_pids.at[i], &found, err))
            return false;
    for (size_t i = 0; i < plan->attach_patterns.count; i++)
        if (!find_watchable(arena, plan, plan->attach_patterns.at[i], false, &found, err))
            return FAIL_WITHIN(err, "--match");
    for (size_t i = 0; i < plan->attach_lines.count; i++)
        if (!find_watchable(arena, plan, plan->attach_lines.at[i], true, &found, err))
            return FAIL_WITHIN(err, "--match-full");
    for (size_t i = 0; i < found.count; i++)
        if (!plan->attach_trees || !descends_from(found.at[i], found))
            add(arena, plan, found.at[i]);
    return true;
}
