#include "study/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "study/environment.h"
#include "study/growth.h"
#include "study/inputs.h"
#include "study/journal.h"
#include "study/masking.h"
#include "study/plan_file.h"
#include "study/reading.h"

static const char *changed_program(struct arena *arena, const struct design *design,
                                   struct strings stored)
{
    for (const struct point *p = design->points; p < design->points + design->point_count; p++) {
        for (size_t i = 0; i < p->pool->count; i++) {
            const char *path =
                programs_changed(arena, &design->programs, &p->pool->workloads[i], stored);

            if (path)
                return path;
        }
    }
    return "?";
}

static bool check_same_plan(struct arena *arena, const struct design *design,
                            const struct plan_file *plan, struct error *err)
{
    const struct study_options *options = &design->options;

    if (!same(plan->hash, hash_name(arena, design->hash)) || plan->rounds != options->rounds)
        return FAIL(err, STATUS_USAGE,
                    "'%s' holds a study with another plan. Choose a new folder, add to it with "
                    "--extend, or give its plan: %s",
                    options->folder, plan->command);
    if (plan->shards != options->shard.count)
        return FAIL(err, STATUS_USAGE,
                    "the study in '%s' has %ju shard%s. Go on with --slurm and no --array, or "
                    "with --shard I/%ju",
                    options->folder, (uintmax_t)plan->shards, plural((size_t)plan->shards),
                    (uintmax_t)plan->shards);
    return same(plan->id, design_id(arena, design)) ||
           FAIL(err, STATUS_USAGE,
                "the program '%s' has changed since the study in '%s' began. Choose a new folder, "
                "or --redo its workload",
                changed_program(arena, design, plan->programs), options->folder);
}

static bool check_inputs(const struct design *design, const struct results *stored,
                         struct error *err)
{
    SCOPED_ARENA(scratch);
    struct input_watch watch = {.arena = &scratch};

    for (size_t i = 0; stored->inputs.count && i < design->point_count; i++) {
        const char *path = inputs_changed(&watch, &stored->inputs, design->points[i].pool);

        if (path)
            return FAIL(err, STATUS_USAGE,
                        "%s has changed since the study in '%s' began. Restore it, --redo its "
                        "workload, or choose a new folder",
                        same(path, STANDARD_INPUT) ? "standard input"
                                                   : arena_printf(&scratch, "the input '%s'", path),
                        design->options.folder);
    }
    return true;
}

static bool join(struct arena *arena, struct design *design, struct results *stored, bool *revised,
                 struct error *err)
{
    struct study_options *options = &design->options;
    struct plan_file plan;

    if (!plan_file_read(arena, options->folder, &plan))
        return FAIL(err, STATUS_BAD_DATA,
                    "'%s/plan.json' cannot be understood. Choose another folder", options->folder);
    if (!masking_check_given(design, err))
        return false;
    if (plan.seed != options->seed)
        return FAIL(err, STATUS_USAGE,
                    "'%s' holds a study with another plan, whose seed is %ju. Leave out --seed, or "
                    "choose a new folder",
                    options->folder, (uintmax_t)plan.seed);
    if (options->method == METHOD_FIRST && same(plan.hash, hash_name(arena, design->resolved_hash)))
        design->hash = design->resolved_hash;
    design->history = plan.history;
    if (!options_grow(options) && !check_same_plan(arena, design, &plan, err))
        return false;
    growth_note_redo(arena, design, &plan);
    results_set_aside(stored, &design->history);

    /* In a study that has not grown, what is wrong with a shard's file is for that shard to say. */
    const bool has_grown = options_grow(options) || design->history.revision;
    if (!folder_read(options->folder, stored, err) && has_grown)
        return false;
    if (options_grow(options) && !growth_revise(arena, design, &plan, stored, err))
        return false;
    if (plan.has_environment && !environment_join(arena, design, plan.environment, err))
        return false;
    *revised = design->history.revision > plan.history.revision;
    /* Inputs that --setup may make are not there yet. If they turn out to differ, the summary
     * warns. */
    return (!design->history.revision || design_keep_mixes(arena, design, stored, err)) &&
           (design->points->pool->setup || check_inputs(design, stored, err));
}

static bool check_vacant(const struct study_options *options, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *folder = options->folder;
    const struct strings names = file_list(&scratch, "%s", folder);

    if (plan_file_exists(folder))
        return true;
    if (options_grow(options))
        return FAIL(err, STATUS_USAGE,
                    "'%s' holds no study to add to. Check --results, or leave out --%s", folder,
                    options->extend ? "extend" : "redo");
    for (size_t i = 0; i < names.count; i++)
        if (has_suffix(names.at[i], ".jsonl"))
            return FAIL(err, STATUS_USAGE,
                        "'%s' holds results, but no plan.json. Choose a new folder", folder);
    return folder_check_writable(folder, err);
}

/* Shards that are started together each bring the same new plan, and the first stores it. */
static bool check_may_revise(const struct design *design, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct plan_file plan;

    return journals_check_idle(design->options.folder, err) ||
           (design->options.shard.count > 1 &&
            plan_file_read(&scratch, design->options.folder, &plan) &&
            plan.history.revision == design->history.revision &&
            plan.rounds == design->options.rounds && same(plan.id, design_id(&scratch, design)));
}

static bool go_on(struct arena *arena, struct design *design, struct results *stored, bool *revised,
                  struct error *err)
{
    SCOPED_ARENA(scratch);
    struct study_options *options = &design->options;
    struct plan_file plan;

    if (!options->resume && (options->shard.count == 1 || options->slurm.wanted))
        return FAIL(err, STATUS_USAGE,
                    "'%s' already holds results. Add --resume to go on with them or --extend to "
                    "add to them, or choose a new folder",
                    options->folder);
    /* Another shard may have begun the study since this one drew its seed. */
    if (!options->seed_given && plan_file_read(&scratch, options->folder, &plan))
        options->seed = plan.seed;
    return join(arena, design, stored, revised, err) &&
           (!*revised || check_may_revise(design, err));
}

bool folder_check(struct arena *arena, struct design *design, struct results *stored,
                  struct error *err)
{
    return check_vacant(&design->options, err) &&
           (!plan_file_exists(design->options.folder) ||
            go_on(arena, design, stored, &(bool){false}, err));
}

bool folder_claim(struct arena *arena, struct design *design, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *folder = design->options.folder;
    struct results stored = {.arena = &scratch};
    bool first = false;
    bool revised = false;

    if (!check_vacant(&design->options, err))
        return false;
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return folder_unwritable(folder, err);
    if (!plan_file_exists(folder) && !plan_file_create(design, &first, err))
        return false;
    return first || (go_on(arena, design, &stored, &revised, err) &&
                     (!revised || plan_file_replace(design, err)));
}

const char *folder_script(struct arena *arena, const char *folder, const struct design *design)
{
    return path_join(arena, folder, arena_printf(arena, "slurm-%s.sh", design_id(arena, design)));
}

bool folder_store_script(const char *path, const char *text, struct error *err)
{
    SCOPED_FD fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0777);

    return (fd >= 0 && fd_write_all(fd, text, strlen(text))) || folder_unwritable(path, err);
}

void folder_release(const struct design *design, bool keep_empty)
{
    SCOPED_ARENA(scratch);
    const char *folder = design->options.folder;

    unlink(folder_script(&scratch, folder, design));
    unlink(plan_file_path(&scratch, folder));
    if (!keep_empty)
        rmdir(folder);
}

bool folder_owns(const char *folder, const char *path)
{
    SCOPED_ARENA(scratch);
    struct stat given;
    struct stat parent;

    if (!has_suffix(path, ".jsonl") && !same(basename(path), "plan.json"))
        return false;
    if (stat(folder, &given) != 0)
        return same(path_join(&scratch, folder, basename(path)), path);
    return stat(path_dirname(&scratch, path), &parent) == 0 && same_file(&given, &parent);
}
