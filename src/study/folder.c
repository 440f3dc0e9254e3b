#include "study/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "study/design_file.h"
#include "study/joining.h"
#include "study/reading.h"

static bool check_vacant(const struct study_options *options, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *folder = options->folder;
    const struct strings names = file_list(&scratch, "%s", folder);

    if (stored_design_exists(folder))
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

/* Shards that are started together each bring the same new design, and the first stores it. */
static bool check_may_revise(const struct design *design, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct study_options *options = &design->options;
    struct stored_design stored;

    if (journals_check_idle(options->folder, err))
        return true;
    return options->shard.count > 1 &&
           stored_design_read(&scratch, options->folder, &stored, &(struct error){0}) &&
           stored.outline.history.revision == design->history.revision &&
           stored.outline.rounds == options->rounds && same(stored.outline.plan, design->id);
}

static bool go_on(struct arena *arena, struct design *design, struct results *runs, bool *revised,
                  struct error *err)
{
    struct study_options *options = &design->options;
    struct stored_design stored;

    if (!options->resume && (options->shard.count == 1 || options->slurm.wanted))
        return FAIL(err, STATUS_USAGE,
                    "'%s' already holds results. Add --resume to go on with them or --extend to "
                    "add to them, or choose a new folder",
                    options->folder);
    if (!stored_design_read(arena, options->folder, &stored, err))
        return false;
    /* Another shard may have begun the study since this one drew its seed. */
    if (!options->seed_given)
        options->seed = stored.outline.seed;

    /* In a study that has not grown, what is wrong with a shard's file is for that shard to say. */
    const bool has_grown = options_grow(options) || stored.outline.history.revision;
    if (!folder_read_runs(options->folder, &stored, runs, err) && has_grown)
        return false;
    if (!design_join(arena, design, &stored, runs, err))
        return false;
    *revised = design->history.revision > stored.outline.history.revision;
    return !*revised || check_may_revise(design, err);
}

bool folder_check(struct arena *arena, struct design *design, struct results *runs,
                  struct error *err)
{
    return check_vacant(&design->options, err) && (!stored_design_exists(design->options.folder) ||
                                                   go_on(arena, design, runs, &(bool){false}, err));
}

static bool store_or_join(struct arena *arena, struct design *design, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct study_options *options = &design->options;
    struct results runs = results_new(&scratch);
    bool first = false;
    bool revised = false;

    if (!stored_design_exists(options->folder) && !design_store_first(design, &first, err))
        return false;
    if (first)
        return true;
    if (!go_on(arena, design, &runs, &revised, err))
        return false;

    /* The folder keeps the latest options. But a shard's are its own, and others may be at work. */
    const bool speaks_for_all =
        !options->shard_given && journals_check_idle(options->folder, &(struct error){0});
    return !(revised || speaks_for_all) || design_store(design, err);
}

bool folder_claim(struct arena *arena, struct design *design, struct journal *journal,
                  struct error *err)
{
    const struct study_options *options = &design->options;

    if (!check_vacant(options, err))
        return false;
    if (mkdir(options->folder, 0777) != 0 && errno != EEXIST)
        return folder_unwritable(options->folder, err);

    /* Until the journal is locked, another could change the design. NFS may refuse this lock. */
    SCOPED_FD guard = open(options->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(guard, LOCK_EX);
    return store_or_join(arena, design, err) &&
           (!journal || journal_open(journal_path(arena, options), options->resume, journal, err));
}

const char *folder_script(struct arena *arena, const char *folder, const struct design *design)
{
    return path_join(arena, folder, arena_printf(arena, "slurm-%s.sh", design->id));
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
    design_unstore(design);
    if (!keep_empty)
        rmdir(folder);
}

bool folder_owns(const char *folder, const char *path)
{
    SCOPED_ARENA(scratch);
    struct stat given;
    struct stat parent;

    if (!has_suffix(path, ".jsonl") && !is_file_of_design(basename(path)))
        return false;
    if (stat(folder, &given) != 0)
        return same(path_join(&scratch, folder, basename(path)), path);
    return stat(path_dirname(&scratch, path), &parent) == 0 && same_file(&given, &parent);
}
