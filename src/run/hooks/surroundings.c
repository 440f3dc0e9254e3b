#include "run/hooks/surroundings.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "plan/program.h"
#include "run/process/signals.h"
#include "run/window/window.h"

/* Nothing can be made or removed below this, whatever a script does with it. */
#define NO_FOLDER NULL_DEVICE "/no-folder"

const char *surroundings_path(struct arena *arena, const struct member *member, const char *path)
{
    const char *rest = path_in_scratch(path);

    return rest ? arena_concat(arena, member->start.scratch, rest) : path;
}

struct workload surroundings_workload(struct arena *arena, const struct member *member)
{
    struct workload workload = *member->workload;
    const char **paths[] = {&workload.dir, &workload.input, &workload.output, &workload.errors};

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        *paths[i] = surroundings_path(arena, member, *paths[i]);
    return workload;
}

struct strings surroundings_variables(struct arena *arena, const struct run *run,
                                      const struct member *member)
{
    const struct workload *workload = member->workload;
    struct strings variables = {0};

    strings_add_once(arena, &variables, "PERFGROUP_NAME=%s", workload->name);
    strings_add_once(arena, &variables, SCRATCH_VARIABLE "%s", member->start.scratch);
    strings_add_once(arena, &variables, "PERFGROUP_START=%" PRIu64, member->start.number);
    if (run->plan->absolute_folder)
        strings_add_once(arena, &variables, "PERFGROUP_ORIGIN=%s", run->plan->absolute_folder);
    if (path_in_scratch(workload->dir))
        strings_add_once(arena, &variables, "PWD=%s",
                         surroundings_path(arena, member, workload->dir));
    for (size_t i = 0; i < run->plan->variables.count; i++)
        strings_include(arena, &variables, run->plan->variables.at[i]);
    return variables;
}

struct hook surroundings_hook(struct arena *arena, const struct run *run,
                              const struct member *member, struct hook hook)
{
    if (!hook.command)
        return hook;

    const char *dir = surroundings_path(arena, member, member->workload->dir);
    /* A directory within the scratch folder may be for `prepare` to make. */
    if (path_in_scratch(member->workload->dir) && access(dir, F_OK) != 0)
        dir = member->start.scratch;
    hook.command = arena_strdup(arena, hook.command);
    hook.dir = dir ? arena_strdup(arena, dir) : NULL;
    hook.environment = program_environment(arena, run->plan, member->workload,
                                           surroundings_variables(arena, run, member));
    return hook;
}

/* Those of its CPUs that no other workload has; or else those that none has; or else its own. */
/* Where the chores of a workload that has a successor run. */
static struct cpuset chore_cpus(struct arena *arena, const struct run *run,
                                const struct member *member)
{
    const struct plan *plan = run->plan;
    struct cpuset taken = {0};

    for (size_t i = 0; i < plan->count; i++)
        if (i != member->index && !plan->queue)
            cpuset_merge(arena, &taken, run->members[i].cpus);

    const struct cpuset own = cpuset_without(arena, member->cpus, taken);
    const struct cpuset vacant = cpuset_without(arena, plan->cpus.allowed, taken);
    if (own.count)
        return own;
    return vacant.count ? vacant : cpuset_without(arena, member->cpus, (struct cpuset){0});
}

/* The hooks of a workload that has no successor never run within the window. */
static struct chores placed(struct arena *arena, const struct run *run, const struct member *member,
                            struct chores chores)
{
    if (chores_are_due(&chores) && plan_has_successor(run->plan, member->workload))
        chores.cpus = chore_cpus(arena, run, member);
    return chores;
}

/* A restart has the same path again, unless that folder could not be removed. */
static void make_scratch(struct run *run, struct member *member)
{
    struct start *start = &member->start;

    if (start->scratch && (same(start->scratch, NO_FOLDER) || mkdir(start->scratch, S_IRWXU) == 0))
        return;
    start->scratch = scratch_make(&member->arena, &run->scratch_space);
    if (start->scratch)
        return;
    run_warn(run, WARN_SCRATCH,
             "PERFGROUP_TMP names no folder, since none can be made in '%s': %s. Set TMPDIR",
             temporary_folder(), strerror(errno));
    start->scratch = NO_FOLDER;
}

struct chores surroundings_open(struct arena *arena, struct run *run, struct member *member)
{
    const struct hook prepare = {"'prepare'", member->workload->prepare,
                                 .limit_ns = run->plan->stop.timeout_ns, .outlives = true};

    make_scratch(run, member);
    member->start.number = member->history.lives;
    member->start.is_open = true;
    return placed(arena, run, member,
                  (struct chores){.prepare = surroundings_hook(arena, run, member, prepare)});
}

/* It has no command unless a completion awaits it. */
static struct hook take_verification(struct arena *arena, const struct run *run,
                                     struct member *member)
{
    const bool is_due = member->start.awaits_verify && !run->conclusion.signal;

    member->start.awaits_verify = false;
    return surroundings_hook(arena, run, member,
                             (struct hook){"'verify'", is_due ? member->workload->verify : NULL,
                                           .limit_ns = run->plan->stop.timeout_ns});
}

const char *surroundings_last_words(struct arena *arena, const struct member *member)
{
    const struct workload *workload = member->workload;
    const char *log = workload->errors ? workload->errors : workload->output;

    return member_failed(member) && path_in_scratch(log)
               ? file_tail(arena, surroundings_path(arena, member, log))
               : NULL;
}

struct chores surroundings_close(struct arena *arena, struct run *run, struct member *member)
{
    const struct workload *workload = member->workload;
    const char *scratch = member->start.scratch;
    const struct hook cleanup = {"'cleanup'", workload->cleanup, .cleans_up = true,
                                 .outlives = true};
    struct chores chores = {.verify = take_verification(arena, run, member),
                            .cleanup = surroundings_hook(arena, run, member, cleanup)};

    member->start.is_open = false;
    member->start.last_words = surroundings_last_words(&member->arena, member);
    if (!same(scratch, NO_FOLDER) && (chores_are_due(&chores) || rmdir(scratch) != 0))
        chores.scratch = arena_strdup(arena, scratch);
    return placed(arena, run, member, chores);
}

/* In a queue, the other jobs owe nothing to this one. */
static void end_unless_queued(struct run *run)
{
    if (!run->plan->queue)
        window_close(run, ENDING_FAILURE, clock_now());
}

bool surroundings_take_outcome(struct run *run, struct member *member,
                               const struct chores_outcome *outcome, struct error *err)
{
    if (outcome->verify.status) {
        member_on_fault(member, FAULT_WRONG_OUTPUT);
        member_warn(member, WARN_WRONG_OUTPUT, "gave wrong output: %s", outcome->verify.message);
        run->conclusion.status = status_worse(run->conclusion.status, STATUS_WORKLOAD_FAILED);
        end_unless_queued(run);
    }
    if (outcome->cleanup.status) {
        struct error failure = outcome->cleanup;

        member_warn(member, WARN_HOOK_FAILED, "was not cleaned up: %s", failure.message);
        workload_add_context(member->workload, &failure);
        conclusion_add(&run->conclusion, &failure);
        end_unless_queued(run);
    }
    if (outcome->scratch_remains)
        run_warn(run, WARN_SCRATCH,
                 "the scratch folder '%s' could not be removed. Remove it by hand",
                 member->start.scratch);
    *err = outcome->prepare;
    return !outcome->prepare.status;
}

static bool do_and_wait(struct run *run, struct member *member, struct chores chores,
                        struct error *err)
{
    const bool may_leave_daemon = chores.prepare.command || chores.cleanup.command;

    if (may_leave_daemon)
        descendants_adopt_orphans(false);

    const struct chores_outcome outcome = chores_do(run->supervisor->caller, &chores);
    if (may_leave_daemon)
        descendants_adopt_orphans(true);
    return surroundings_take_outcome(run, member, &outcome, err);
}

bool surroundings_prepare(struct run *run, struct error *err)
{
    for (size_t i = 0; i < run->started_count; i++) {
        SCOPED_ARENA(arena);
        struct member *member = &run->members[i];

        /* The start of a kept service is its keeper's. */
        if (member->workload->target.kind == TARGET_KEPT)
            continue;
        if (!do_and_wait(run, member, surroundings_open(&arena, run, member), err))
            return workload_add_context(member->workload, err);
    }
    return true;
}

void surroundings_verify(struct run *run)
{
    for (size_t i = 0; i < run->started_count; i++) {
        SCOPED_ARENA(arena);
        struct member *member = &run->members[i];
        const struct chores chores = {.verify = take_verification(&arena, run, member)};

        if (!chores.verify.command)
            continue;
        relay_await_delivery(relay_delivery(member->relay));
        do_and_wait(run, member, placed(&arena, run, member, chores), &(struct error){0});
        /* A run whose check was interrupted must not pass for a whole one. */
        run->conclusion.signal = signals_take_ending();
    }
}

void surroundings_clean_up(struct run *run)
{
    for (size_t i = run->started_count; i--;) {
        SCOPED_ARENA(arena);
        struct member *member = &run->members[i];

        if (member->start.is_open)
            do_and_wait(run, member, surroundings_close(&arena, run, member), &(struct error){0});
    }
    scratch_space_close(&run->scratch_space);
}
