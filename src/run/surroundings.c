#include "run/surroundings.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "plan/program.h"

/* Nothing can be made or removed below this, whatever a script does with it. */
#define NO_FOLDER NULL_DEVICE "/no-folder"

static const char *make_folder(struct run *run, struct member *member)
{
    const char *parent = temporary_folder();
    char *absolute = *parent == '/' ? NULL : realpath(parent, NULL);
    const char *folder =
        mkdtemp(arena_printf(&member->arena, "%s/perfgroup-XXXXXX", absolute ? absolute : parent));

    if (!folder)
        run_warn(run, WARN_SCRATCH,
                 "PERFGROUP_TMP names no folder, since none can be made in '%s': %s. Set TMPDIR",
                 parent, strerror(errno));
    free(absolute);
    return folder ? folder : NO_FOLDER;
}

/* It follows no link, and stays on its file system. */
static bool remove_folder(const char *path)
{
    if (rmdir(path) == 0 || errno == ENOENT || same(path, NO_FOLDER))
        return true;

    /* What is mounted there is not perfgroup's to delete. */
    SCOPED_ARENA(scratch);
    const char *mounts = file_text(&scratch, "/proc/self/mounts");
    if (mounts && strstr(mounts, strrchr(path, '/')))
        return false;

    FTS *tree =
        fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_D)
            remove(entry->fts_accpath);
        else if (!entry->fts_level ||
                 entry->fts_statp->st_dev == entry->fts_parent->fts_statp->st_dev)
            chmod(entry->fts_accpath, S_IRWXU);
    }
    if (tree)
        fts_close(tree);
    return access(path, F_OK) != 0;
}

struct strings surroundings_variables(struct arena *arena, struct run *run, struct member *member)
{
    struct strings variables = {0};

    if (!member->scratch)
        member->scratch = make_folder(run, member);
    strings_add(arena, &variables, arena_concat(arena, "PERFGROUP_NAME=", member->workload->name));
    strings_add(arena, &variables, arena_concat(arena, SCRATCH_VARIABLE, member->scratch));
    for (size_t i = 0; i < run->plan->variables.count; i++)
        strings_include(arena, &variables, run->plan->variables.at[i]);
    return variables;
}

bool surroundings_hook(struct run *run, struct member *member, struct hook hook, struct error *err)
{
    SCOPED_ARENA(scratch);

    if (!hook.command)
        return true;
    hook.dir = member->workload->dir;
    hook.environment = program_environment(&scratch, run->plan, member->workload,
                                           surroundings_variables(&scratch, run, member));
    return hook_run(run->supervisor->caller, hook, err);
}

bool surroundings_prepare(struct run *run, struct error *err)
{
    while (run->prepared_count < run->plan->count) {
        struct member *member = &run->members[run->prepared_count++];

        if (!surroundings_hook(run, member,
                               (struct hook){"'prepare'", member->workload->prepare,
                                             .limit_ns = run->plan->stop.timeout_ns,
                                             .outlives = true},
                               err))
            return workload_add_context(member->workload, err);
    }
    return true;
}

void surroundings_remove_scratch(struct run *run, const struct member *member)
{
    if (member->scratch && !remove_folder(member->scratch))
        run_warn(run, WARN_SCRATCH,
                 "the scratch folder '%s' could not be removed. Remove it by hand",
                 member->scratch);
}

void surroundings_clean_up(struct run *run)
{
    struct error err;

    while (run->prepared_count) {
        struct member *member = &run->members[--run->prepared_count];

        if (surroundings_hook(run, member,
                              (struct hook){"'cleanup'", member->workload->cleanup,
                                            .cleans_up = true, .outlives = true},
                              &err))
            continue;
        member_warn(member, WARN_HOOK_FAILED, "was not cleaned up: %s", err.message);
        workload_add_context(member->workload, &err);
        verdict_add(&run->verdict, &err);
    }
    for (const struct member *m = run->members; m < run->members + run->plan->count; m++)
        surroundings_remove_scratch(run, m);
}
