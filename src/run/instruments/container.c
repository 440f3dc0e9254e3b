#include "run/instruments/container.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/helper.h"
#include "base/shell.h"
#include "plan/finding.h"
#include "presets/wrappers.h"
#include "run/hooks/surroundings.h"
#include "run/state/family.h"

/* A runtime makes the cgroup some milliseconds before the container's program starts. */
#define SEARCH_PERIOD (2 * MILLISECOND)

/* Where no cgroup bears its ID by then, the runtime is asked. That is slow, and costs CPU time. */
#define TIME_TO_ASK (250 * MILLISECOND)
#define LONGEST_REMOVAL (30 * SECOND)

/* Of the present life. */
struct state {
    int timer;  /* while the search is on */
    int answer; /* a file that the runtime's answer goes to, or -1 */
    int events; /* of the cgroup: it tells when that empties, which is just before it goes */
    int64_t ask_ns;
    char id[65];     /* once it is known */
    char census[64]; /* of all cgroups, when they were last searched */
};

bool container_check(const struct plan *plan, const struct workload *workload, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct client client = workload_is_foreign(workload)
                                     ? (struct client){0}
                                     : client_in_command(&scratch, workload->argv);

    if (client.name && (controls_are_set(&workload->controls) || plan->cpus.membind))
        return FAIL(err, STATUS_FAILED,
                    "%s would bind only %s, which is a client, and not its work. %s",
                    plan->cpus.membind ? "--membind" : "its controls", client.name,
                    client.runtime ? "Use the options of its 'run', like --cpus, --cpu-shares, "
                                     "--memory and --cpuset-mems"
                                   : "Limit the work where it runs");
    return !client.runtime || !(plan->counting.per_process || plan->counting.per_switch) ||
           FAIL(err, STATUS_USAGE,
                "a container cannot be followed by process or by switch. Leave out that option");
}

static const char *id_file(struct arena *arena, const struct member *member)
{
    if (!member->client.id_file)
        return arena_concat(arena, member->start.scratch, ".container");
    return path_join(arena, surroundings_path(arena, member, member->workload->dir),
                     member->client.id_file);
}

/* Without root, podman mostly lacks the cpuset controller. Its container inherits the CPUs then. */
static bool takes_cpus(struct client client)
{
    return !client.chooses_its_cpus && (geteuid() == 0 || !same_optional(client.name, "podman") ||
                                        strstr(client.runtime, "sudo "));
}

struct strings container_prepare(struct arena *arena, const struct run *run, struct member *member)
{
    const struct strings argv = member->workload->argv;
    struct strings options = {0};

    if (!member->history.lives)
        member->client = client_in_command(&member->arena, argv);
    member->cgroup = NO_CGROUP_WATCH;
    member->cgroup.is_awaited = member->client.runtime != NULL;
    if (member->client.name && !member->client.runtime)
        member_warn(member, WARN_ELSEWHERE,
                    "runs %s, a client whose work is done elsewhere. That work is not pinned, "
                    "counted or stopped, and only the wall time and metrics are known%s",
                    member->client.name,
                    is_container_runtime(member->client.name)
                        ? ". For all that, make 'run' its whole command"
                        : "");
    if (!member->client.runtime)
        return argv;
    if (!member->client.id_file) {
        unlink(id_file(arena, member));
        strings_add(arena, &options, "--cidfile");
        strings_add(arena, &options, id_file(arena, member));
    }
    if (!run->plan->cpus.no_pin && takes_cpus(member->client)) {
        strings_add(arena, &options, "--cpuset-cpus");
        strings_add(arena, &options, cpuset_format(arena, member->cpus));
    }
    return client_command_with(arena, argv, member->client, options);
}

bool container_is_starting(const struct member *member)
{
    return member->cgroup.is_awaited && !member->cgroup.flaw;
}

static bool is_wanted(IGNORED const struct run *run, const struct member *member)
{
    return member->cgroup.is_awaited;
}

static bool open_search(struct probe p, struct error *err)
{
    const struct timespec period = timespec_of(SEARCH_PERIOD);
    struct state *state = p.state;

    *state = (struct state){timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK), -1, -1,
                            .ask_ns = 0};
    if (p.run->sink->recorder)
        return FAIL(err, STATUS_FAILED,
                    "samples would be of %s, and not of its container. Start the container first, "
                    "and name it with --container",
                    p.member->client.name);
    if (state->timer < 0)
        return run_out_of_descriptors(err);
    timerfd_settime(state->timer, 0, &(struct itimerspec){period, period}, NULL);
    return run_add_source(p.run, state->timer, SOURCE_INSTRUMENTS, p.member, err);
}

static bool has_id(struct probe p)
{
    SCOPED_ARENA(scratch);
    struct state *state = p.state;
    const char *id = *state->id ? NULL : file_text(&scratch, "%s", id_file(&scratch, p.member));

    if (id)
        snprintf(state->id, sizeof state->id, "%s", id);
    return *state->id != '\0';
}

/* A shell command with this one of the runtime's, for the container. */
static const char *command_for(struct arena *arena, struct probe p, const char *verb)
{
    return arena_printf(arena, "%s %s %s", p.member->client.runtime, verb,
                        shell_quoted(arena, ((const struct state *)p.state)->id));
}

/*
 * podman leaves each container to a monitor, which has the ID among its arguments, and becomes
 * perfgroup's orphan. If that is killed, podman can no longer remove the container.
 */
static void spare_monitor(struct probe p, IGNORED int64_t at_ns)
{
    SCOPED_ARENA(scratch);
    struct supervisor *supervisor = p.run->supervisor;
    const struct pids orphans =
        has_id(p) ? descendants_children(&scratch, &supervisor->descendants) : (struct pids){0};

    for (size_t i = 0; i < orphans.count; i++) {
        const char *line = process_command_line(&scratch, orphans.at[i]);

        if (line && strstr(line, "conmon") && strstr(line, ((const struct state *)p.state)->id))
            descendants_add_stranger(&supervisor->arena, &supervisor->descendants, orphans.at[i]);
    }
}

/* The hierarchy is gone through only when its size has changed. podman's monitor has one too. */
static const char *cgroup_by_id(struct arena *arena, struct state *state)
{
    const char *top = cgroup_top(arena);
    const char *census = top ? file_text(arena, "%s/cgroup.stat", top) : NULL;

    if (!census || strncmp(census, state->census, sizeof state->census - 1) == 0)
        return NULL;
    snprintf(state->census, sizeof state->census, "%s", census);

    const struct strings all = cgroup_descendants(arena, top);
    for (size_t i = 0; i < all.count; i++)
        if (strstr(basename(all.at[i]), state->id) && !strstr(basename(all.at[i]), "conmon"))
            return all.at[i];
    return NULL;
}

/* The supervisor cannot wait for the answer. It reaps the helper as it does any orphan. */
static void ask_runtime(struct probe p)
{
    SCOPED_ARENA(scratch);
    struct state *state = p.state;
    const struct hook hook =
        surroundings_hook(&scratch, p.run, p.member,
                          (struct hook){.command = command_for(&scratch, p, CONTAINER_PID_QUERY)});
    const char *words[] = {"/bin/sh", "-c",
                           arena_printf(&scratch, "cd %s && %s || echo 0",
                                        shell_quoted(&scratch, hook.dir ? hook.dir : "."),
                                        hook.command)};
    SCOPED_FD errors = open(NULL_DEVICE, O_WRONLY | O_CLOEXEC);
    struct strings environment = {0};
    pid_t pid;

    for (char *const *entry = hook.environment; *entry; entry++)
        strings_add(&scratch, &environment, *entry);
    state->answer = file_unnamed();
    if (helper_start(&pid, (struct strings){words, COUNT_OF(words)}, environment, state->answer,
                     errors) == 0)
        descendants_add_stranger(&p.run->supervisor->arena, &p.run->supervisor->descendants, pid);
}

/* The first process of the container; or 0 for as long as that is not known. */
static pid_t pid_by_asking(struct probe p)
{
    SCOPED_ARENA(scratch);
    struct state *state = p.state;

    if (!state->ask_ns)
        state->ask_ns = clock_now() + TIME_TO_ASK;
    if (state->answer < 0 && clock_now() >= state->ask_ns)
        ask_runtime(p);

    const char *answer =
        state->answer < 0 ? NULL : file_text(&scratch, "/proc/self/fd/%d", state->answer);
    if (!answer || !*answer)
        return 0;
    fd_close(&state->answer);
    state->ask_ns = 0;
    return (pid_t)strtol(answer, NULL, 10);
}

static void end_search(struct probe p)
{
    struct state *state = p.state;

    run_remove_source(p.run, state->timer);
    fd_close(&state->timer);
    fd_close(&state->answer);
}

static bool watch_cgroup(struct probe p, const char *folder)
{
    struct state *state = p.state;
    struct cgroup_watch *watch = &p.member->cgroup;
    struct error err;

    if (!cgroup_watch_open(watch, folder, &err))
        return false;
    if (!cgroup_watch_count(watch, &p.member->meter, &err))
        p.member->meter.flaw = FLAW_UNREADABLE;
    watch->uncounted_ns = (int64_t)cgroup_watch_gain(watch, CGROUP_CPU_TIME);
    state->events = openat(watch->fd, "cgroup.events", O_RDONLY | O_CLOEXEC);
    if (state->events >= 0)
        run_add_source(p.run, state->events, SOURCE_KERNEL_FILE, p.member, &err);
    return true;
}

/* A runtime on another host, or in a virtual machine, gives a pid that means another here. */
static bool is_new_cgroup(const char *folder, const struct member *member)
{
    SCOPED_ARENA(scratch);
    const struct pids processes = cgroup_processes(&scratch, folder);
    struct process client, each;

    for (size_t i = 0; i < processes.count && process_read(member->life.pid, &client); i++)
        if (process_read(processes.at[i], &each) && each.start_ticks < client.start_ticks)
            return false;
    return true;
}

static void search(struct probe p)
{
    SCOPED_ARENA(scratch);

    if (!has_id(p))
        return;

    const char *folder = cgroup_by_id(&scratch, p.state);
    const pid_t pid = folder ? 0 : pid_by_asking(p);
    if (!folder && pid <= 0)
        return;
    if (!folder)
        folder = find_container_cgroup(&scratch, pid);
    if (!folder || !is_new_cgroup(folder, p.member) || !watch_cgroup(p, folder))
        p.member->cgroup.flaw = FLAW_CONTAINER_UNSEEN;
    end_search(p);
    spare_monitor(p, 0);
}

static void on_event(struct probe p)
{
    struct state *state = p.state;
    char text[64];

    if (state->timer >= 0 && read(state->timer, text, sizeof(uint64_t)) > 0)
        search(p);
    if (state->events < 0)
        return;
    cgroup_watch_read(&p.member->cgroup);
    family_look(p.member);
    if (pread(state->events, text, sizeof text, 0) < 0) {
        run_remove_source(p.run, state->events);
        fd_close(&state->events);
    }
}

/* As after `docker run` was killed, or when the container's first process ignores SIGTERM. */
static void remove_container(struct probe p)
{
    SCOPED_ARENA(scratch);
    const char *command = arena_printf(&scratch, "%s; %s", command_for(&scratch, p, "kill"),
                                       command_for(&scratch, p, "rm -f"));
    const struct hook removal = {"the removal of its container", command,
                                 .limit_ns = LONGEST_REMOVAL, .cleans_up = true, .outlives = true};

    /* With --rm the runtime is removing it too, and one of the two then fails. */
    hook_run(p.run->supervisor->caller, surroundings_hook(&scratch, p.run, p.member, removal),
             &(struct error){0});
    if (family_processes(&scratch, p.member).count)
        member_warn(p.member, WARN_UNKILLED, "has a container that still runs. End it with: %s",
                    command_for(&scratch, p, "rm -f"));
}

static void close_container(struct probe p)
{
    SCOPED_ARENA(scratch);
    struct state *state = p.state;
    struct member *member = p.member;

    end_search(p);
    run_remove_source(p.run, state->events);
    fd_close(&state->events);
    if (has_id(p) &&
        (member->history.outcome != OUTCOME_EXITED || family_processes(&scratch, member).count))
        remove_container(p);
    if (!member->client.id_file)
        unlink(id_file(&scratch, member));
}

const struct instrument container_instrument = {sizeof(struct state), is_wanted,
                                                open_search,          .stop = spare_monitor,
                                                .read = on_event,     .close = close_container};
