#include "cli/slurm_task.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/file.h"
#include "study/design_file.h"
#include "study/folder.h"

enum {
    MOST_DEFAULT_TASKS = 100
};

/* A pipe is read once, and a descriptor's name means something else on a node. */
static bool check_lasting(const char *path, const char *what, struct error *err)
{
    struct stat info;

    return !path ||
           (!same(path, "-") && !after_prefix(path, "/dev/fd/") && !same(path, "/dev/stdin") &&
            !after_prefix(path, "/proc/self/") && stat(path, &info) == 0 &&
            !S_ISFIFO(info.st_mode)) ||
           FAIL(err, STATUS_USAGE, "Slurm's tasks could not read '%s' again. Save %s in a file",
                path, what);
}

bool task_settle(const struct invocation *invocation, struct design *design, struct error *err)
{
    struct study_options *options = &design->options;
    const struct option_use *file = option_find(invocation->uses, "file");
    SCOPED_ARENA(scratch);
    uint64_t shards = options->slurm.tasks;
    struct stored_design stored;

    if (!shards && options->resume && stored_design_exists(options->folder)) {
        if (!stored_design_read(&scratch, options->folder, &stored, err))
            return false;
        shards = stored.outline.shards;
    }
    /* Whole rounds need no more baselines than a study on one machine. */
    options->shard = (struct shard){1, shards ? shards : MIN(options->rounds, MOST_DEFAULT_TASKS)};
    for (size_t p = 0; p < design->point_count; p++)
        for (size_t i = 0; i < design->points[p].pool->count; i++)
            if (!check_lasting(design->points[p].pool->workloads[i].input, "the input", err))
                return false;
    return !file || check_lasting(file->value, "the experiment", err);
}

static bool is_the_submitters(const struct option_def *option)
{
    return (option->of_attempt && !same(option->name, "time-limit")) ||
           same(option->name, "slurm") || same(option->name, "require");
}

static struct strings task_arguments(struct arena *arena, const struct invocation *invocation,
                                     const char *folder)
{
    /* The first three silence an experiment file's own; the task's summary is thrown away. */
    struct strings words =
        strings_split(arena, "--output=- --format=table --require=none --resume", ' ');

    strings_add(arena, &words, arena_printf(arena, "--results=%s", folder));
    FOR_EACH_USE (use, invocation->uses)
        if (!is_the_submitters(use->option))
            strings_add(arena, &words, option_use_word(arena, use));
    if (invocation->specs.count)
        strings_add(arena, &words, "--");
    for (size_t i = 0; i < invocation->specs.count; i++)
        strings_add(arena, &words, invocation->specs.at[i]);
    return words;
}

static const char *absolute(struct arena *arena, const char *path, struct error *err)
{
    const char *resolved = path_resolved(arena, path);

    if (resolved)
        return resolved;
    error_set(err, STATUS_FAILED, "cannot tell Slurm's tasks where '%s' is: %s. Check the path",
              path, strerror(errno));
    return NULL;
}

bool task_write(struct arena *arena, const struct invocation *invocation,
                const struct design *design, struct slurm *slurm, struct error *err)
{
    const char *command[] = {absolute(arena, "/proc/self/exe", err), "study"};
    const char *dir = absolute(arena, ".", err);
    const char *folder = absolute(arena, design->options.folder, err);

    if (!command[0] || !dir || !folder)
        return false;
    *slurm = (struct slurm){&design->options.slurm, invocation->environment, folder,
                            .script = folder_script(arena, folder, design)};

    const struct slurm_task task = {dir,
                                    folder,
                                    {command, COUNT_OF(command)},
                                    task_arguments(arena, invocation, folder),
                                    design->options.shard.count};
    return folder_store_script(slurm->script, slurm_script(arena, &task, &slurm->secrets), err);
}
