#include "plan/finding.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/helper.h"
#include "base/quantity.h"
#include "machine/cgroup.h"

static bool has_ended(const struct process *process)
{
    return process->zombie && process->threads <= 1;
}

bool find_by_pid(struct arena *arena, const char *text, struct pids *found, struct error *err)
{
    struct process process;
    uint64_t number;

    if (!parse_unsigned(text, 10, &number) || !number || number > INT32_MAX)
        return FAIL(err, STATUS_USAGE,
                    "'%s' is not a process ID. Write 4711,4712; --match takes names", text);

    const pid_t pid = (pid_t)number;
    if (!process_read(pid, &process) || has_ended(&process) || pid == getpid())
        return FAIL(err, STATUS_FAILED, "no process %d is running. Look it up with ps", pid);

    const pid_t owner = process_of_thread(pid);
    if (owner && owner != pid)
        return FAIL(err, STATUS_USAGE, "%d is a thread. Give its process, %d", pid, owner);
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
           !(by_line && process_descends_from(getpid(), (struct pids){&pid, 1}));
}

bool find_by_name(struct arena *arena, const char *pattern, bool by_line, struct pids *found,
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

/* Those that match, but for any that descends from another, or is of perfgroup's own family. */
static bool find_roots(struct arena *arena, const char *pattern, bool by_line, struct pids *roots,
                       struct error *err)
{
    struct pids found = {0};
    struct pids apart = {0};

    if (!find_by_name(arena, pattern, by_line, &found, err))
        return false;
    for (size_t i = 0; i < found.count; i++)
        if (!process_descends_from(getpid(), (struct pids){&found.at[i], 1}) &&
            !process_descends_from(found.at[i], (struct pids){(pid_t[]){getpid()}, 1}))
            APPEND(arena, apart.at, apart.count, found.at[i]);
    for (size_t i = 0; i < apart.count; i++)
        if (!process_descends_from(apart.at[i], apart))
            APPEND(arena, roots->at, roots->count, apart.at[i]);
    return roots->count || FAIL(err, STATUS_FAILED,
                                "'%s' finds only perfgroup's own family. Name the server", pattern);
}

static bool has_file(struct arena *arena, const char *folder, const char *name)
{
    return access(path_join(arena, folder, name), F_OK) == 0;
}

/* As a folder, or as /proc/PID/cgroup has it. */
static bool find_cgroup(struct arena *arena, const char *path, struct found *found,
                        struct error *err)
{
    const char *inner = arena_concat(arena, "/", path + strspn(path, "/"));
    const char *folder = has_file(arena, path, "cgroup.procs") ? path : cgroup_folder(arena, inner);

    if (!folder && !cgroup_top(arena))
        return FAIL(
            err, STATUS_FAILED,
            "this host has no cgroup v2 mounted. Watch the processes with --pid and --tree");
    if (!folder)
        return FAIL(
            err, STATUS_FAILED,
            "there is no cgroup '%s'. Give a folder below %s, or a path as /proc/PID/cgroup "
            "has it after '0::'",
            path, cgroup_top(arena));
    if (has_file(arena, folder, "tasks"))
        return FAIL(err, STATUS_FAILED,
                    "'%s' is of cgroup v1. Give one of v2, or watch its processes with --pid and "
                    "--tree",
                    path);
    found->cgroup = folder;
    return true;
}

/* The program's answer to a question about `name`; or NULL. */
static const char *ask(struct arena *arena, char *const *environment, const char *question,
                       const char *name, struct error *err)
{
    struct strings argv = strings_split(arena, question, ' ');
    struct strings variables = {0};

    strings_add(arena, &argv, name);
    for (char *const *entry = environment; *entry; entry++)
        strings_add(arena, &variables, *entry);
    return helper_ask(arena, argv, variables, NULL, err);
}

/* The rest of the line that begins so, or "". */
static const char *property(struct arena *arena, const char *answer, const char *start)
{
    const struct strings lines = strings_split(arena, answer ? answer : "", '\n');

    for (size_t i = 0; i < lines.count; i++)
        if (after_prefix(lines.at[i], start))
            return after_prefix(lines.at[i], start);
    return "";
}

/* On a host without cgroup v2, it is its main process with the descendants. */
static bool ask_systemd(struct arena *arena, char *const *environment, const char *systemctl,
                        const char *name, struct found *found)
{
    const char *answer =
        ask(arena, environment, arena_concat(arena, systemctl, " show -p ControlGroup -p MainPID"),
            name, &(struct error){0});
    const char *path = property(arena, answer, "ControlGroup=");

    found->cgroup = *path ? cgroup_folder(arena, path) : NULL;
    return found->cgroup || find_by_pid(arena, property(arena, answer, "MainPID="), &found->roots,
                                        &(struct error){0});
}

/* systemd knows a unit's other names. Its folder's name does where systemd cannot be asked. */
static bool find_unit(struct arena *arena, char *const *environment, const char *name,
                      struct found *found, struct error *err)
{
    if (ask_systemd(arena, environment, "systemctl", name, found) ||
        ask_systemd(arena, environment, "systemctl --user", name, found))
        return true;

    const char *top = cgroup_top(arena);
    const char *service = arena_concat(arena, name, ".service");
    const struct strings all = top ? cgroup_descendants(arena, top) : (struct strings){0};
    for (size_t i = 0; i < all.count && !found->cgroup; i++)
        if (same(basename(all.at[i]), service) ||
            (strchr(name, '.') && same(basename(all.at[i]), name)))
            found->cgroup = all.at[i];
    if (!found->cgroup && access("/run/systemd/system", F_OK) != 0)
        return FAIL(err, STATUS_FAILED,
                    "no unit '%s' is running, and neither is systemd. Name its processes or its "
                    "cgroup",
                    name);
    return found->cgroup ||
           FAIL(err, STATUS_FAILED,
                "no unit '%s' is running. 'systemctl list-units --state=running' shows them", name);
}

/* A runtime names the cgroup by the container's ID, which has 64 hexadecimal digits. */
static bool has_container_id(const char *name)
{
    for (; *name; name++)
        if (strspn(name, "0123456789abcdef") >= 64)
            return true;
    return false;
}

const char *find_container_cgroup(struct arena *arena, pid_t pid)
{
    const char *own = cgroup_folder_of(arena, pid);
    const char *folder = own;

    /* The first process may have moved further down, as systemd does within a container. */
    while (folder && strlen(folder) > 1 && !has_container_id(basename(folder)))
        folder = path_dirname(arena, folder);
    if (!folder || strlen(folder) <= 1 || cgroup_holds(folder, getpid()))
        folder = own;
    return folder && !cgroup_is_root(folder) && !cgroup_holds(folder, getpid()) ? folder : NULL;
}

/* A runtime that is on another host, or in a virtual machine, gives a pid of that. */
static bool may_be_container(pid_t pid)
{
    struct process process;

    return process_read(pid, &process) && !process.kernel_thread &&
           !process_descends_from(getpid(), (struct pids){&pid, 1});
}

static bool find_container(struct arena *arena, char *const *environment, const char *name,
                           struct found *found, struct error *err)
{
    static const char *const runtimes[] = {"docker", "podman", "nerdctl"};
    struct strings complaints = {0};

    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        const char *answer =
            ask(arena, environment, arena_printf(arena, "%s " CONTAINER_PID_QUERY, runtimes[i]),
                name, err);
        const pid_t pid = answer ? (pid_t)strtol(answer, NULL, 10) : 0;

        if (pid > 0 && may_be_container(pid)) {
            APPEND(arena, found->roots.at, found->roots.count, pid);
            found->cgroup = find_container_cgroup(arena, pid);
            return true;
        }
        if (answer || err->status != STATUS_NOT_FOUND)
            strings_add(arena, &complaints,
                        arena_printf(arena, "%s: %s", runtimes[i],
                                     !answer   ? err->message
                                     : pid > 0 ? "it runs on another machine"
                                               : "it is stopped"));
    }
    if (!complaints.count)
        return FAIL(err, STATUS_FAILED,
                    "neither docker, podman nor nerdctl is there to ask for '%s'. Give its cgroup",
                    name);
    return FAIL(err, STATUS_FAILED,
                "no container '%s' is running here (%s). Check its name, or give its cgroup", name,
                strings_join(arena, complaints, "; "));
}

bool find_target(struct arena *arena, char *const *environment, struct target target,
                 struct found *found, struct error *err)
{
    const bool is_pattern = after_prefix(target.key, "match") != NULL;

    *found = (struct found){0};
    if (is_pattern)
        return find_roots(arena, target.value, same(target.key, "match_full"), &found->roots, err);
    if (!*target.value || *target.value == '-')
        return FAIL(err, STATUS_USAGE, "'%s' is no name of one. Give the name", target.value);
    if (same(target.key, "pid"))
        return find_by_pid(arena, target.value, &found->roots, err);
    if (same(target.key, "cgroup"))
        return find_cgroup(arena, target.value, found, err);
    if (same(target.key, "unit"))
        return find_unit(arena, environment, target.value, found, err);
    return find_container(arena, environment, target.value, found, err);
}

const char *found_label(struct arena *arena, struct target target, struct found found)
{
    struct process process;

    if (same(target.key, "cgroup")) {
        const char *folder = found.cgroup ? path_resolved(arena, found.cgroup) : NULL;

        return basename(folder ? folder : target.value);
    }
    if ((same(target.key, "pid") || after_prefix(target.key, "match")) && found.roots.count &&
        process_read(found.roots.at[0], &process))
        return arena_strdup(arena, process.command);
    return target.value;
}
