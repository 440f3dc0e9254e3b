#include "cli/recall.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/utf8.h"
#include "config/experiment_copy.h"
#include "config/overlay.h"
#include "study/design_file.h"

static bool has_workloads(const struct invocation *typed)
{
    return typed->specs.count || option_find(typed->uses, "file");
}

/* The use of --results or --like that names the folder to take the study from; or NULL. */
static const struct option_use *folder_to_recall(const struct invocation *typed)
{
    const struct option_use *results = option_find(typed->uses, "results");
    const struct option_use *like = option_find(typed->uses, "like");
    const bool goes_on = option_find(typed->uses, "resume") || option_find(typed->uses, "extend") ||
                         option_find(typed->uses, "redo");

    if (has_workloads(typed))
        return NULL;
    return like ? like : goes_on ? results : NULL;
}

static bool check_has_purpose(const struct invocation *typed, struct error *err)
{
    const struct option_use *results = option_find(typed->uses, "results");

    return has_workloads(typed) || !results || !stored_design_exists(results->value) ||
           FAIL(err, STATUS_USAGE,
                "'%s' already holds a study. Add --resume to go on with it, or --extend to add to "
                "it",
                results->value);
}

/* A folder that lists no inputs is still known by what its commands name. */
static struct strings landmarks(struct arena *arena, struct strings files,
                                const struct invocation *stored)
{
    const struct option_use *file = option_find(stored->uses, "file");
    const struct strings words = strings_split(arena, strings_join(arena, stored->specs, " "), ' ');

    if (file && file->value[0] != '/')
        strings_include(arena, &files, file->value);
    for (size_t i = 0; i < words.count; i++)
        if (words.at[i][0] != '/' && !same(words.at[i], "") && !same(words.at[i], "."))
            strings_include(arena, &files, words.at[i]);
    return files;
}

static size_t count_present(const char *directory, struct strings files)
{
    SCOPED_ARENA(scratch);
    size_t count = 0;

    for (size_t i = 0; i < files.count; i++)
        count += access(path_join(&scratch, directory, files.at[i]), F_OK) == 0;
    return count;
}

/*
 * The directory may have stayed where it was, or have moved along with the folder, or the user may
 * stand in a copy of it. The one that has most of the study's files is meant. A study that is
 * begun afresh would rather be here, as in a new checkout.
 */
static const char *find_home(struct arena *arena, const char *folder, struct home home,
                             bool is_afresh)
{
    const char *beside = path_join(arena, folder, home.from_folder);
    const char *candidates[] = {is_afresh ? "." : beside, is_afresh ? beside : ".", home.directory};
    const char *best = home.directory && access(home.directory, X_OK) == 0 ? home.directory : ".";
    size_t most = 0;

    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        const size_t count = candidates[i] ? count_present(candidates[i], home.files) : 0;

        if (count > most) {
            most = count;
            best = candidates[i];
        }
    }
    return path_resolved(arena, best);
}

static char *const *with_pwd(struct arena *arena, char *const *environment, const char *directory)
{
    struct strings variables = {0};

    for (; *environment; environment++)
        strings_add(arena, &variables,
                    after_prefix(*environment, "PWD=") ? arena_concat(arena, "PWD=", directory)
                                                       : *environment);
    return strings_for_exec(arena, variables);
}

static bool move_to(const struct command *command, const char *directory, struct invocation *typed,
                    struct error *err)
{
    const char *here = path_resolved(command->arena, ".");

    if (!directory || same_optional(here, directory))
        return true;
    for (size_t i = 0; i < typed->uses.count; i++) {
        struct option_use *use = &typed->uses.at[i];

        if (use->option->kind == OPTION_PATH && !same(use->value, "-"))
            use->value = path_join(command->arena, here, use->value);
    }
    if (chdir(directory) != 0)
        return FAIL(err, STATUS_FAILED,
                    "cannot enter '%s', where the study's workloads run: %s. Go to a copy of it",
                    directory, strerror(errno));
    typed->environment = with_pwd(command->inherited, typed->environment, directory);
    fprintf(stderr, "perfgroup: the workloads run in %s\n",
            utf8_printable(command->arena, directory));
    return true;
}

static bool parse_stored(const struct command *command, const struct syntax *syntax,
                         struct strings arguments, struct invocation *stored, struct error *err)
{
    struct command again = *command;

    again.argc = (int)arguments.count + 1;
    again.argv = NEW_ARRAY(command->arena, char *, arguments.count + 2);
    again.argv[0] = command->argv[0];
    for (size_t i = 0; i < arguments.count; i++)
        again.argv[i + 1] = arena_strdup(command->arena, arguments.at[i]);
    return invocation_parse(&again, syntax, stored, err);
}

/* Whoever has edited the file may expect that to count. */
static void tell_if_edited(const char *path, const struct experiment *copy)
{
    SCOPED_ARENA(scratch);
    struct experiment now;
    struct stat info;

    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return;
    if (!experiment_read(&scratch, path, NULL, &now, &(struct error){0}) ||
        !same(experiment_copy(&scratch, &now, &(bool){false}), copy->source))
        fprintf(
            stderr,
            "perfgroup: %s has changed, and the folder's copy is used. Add -f to use the file\n",
            utf8_printable(&scratch, path));
}

static bool read_experiment(struct arena *arena, const char *folder, const char *copy,
                            struct invocation *stored, struct error *err)
{
    const struct option_use *file = option_find(stored->uses, "file");

    if (!file)
        return true;
    if (!copy && access(file->value, F_OK) != 0)
        return FAIL(err, STATUS_USAGE,
                    "'%s' has no copy of its experiment file '%s', and that is not here. Go to the "
                    "directory in which the study was made, or give the file with -f",
                    folder, file->value);
    if (!invocation_read_file(arena, stored, copy ? path_join(arena, folder, copy) : NULL, err))
        return FAIL_WITHIN(err, "the study in '%s'", folder);
    if (copy)
        tell_if_edited(file->value, &stored->experiment);
    return true;
}

bool recall_study(const struct command *command, const struct syntax *syntax,
                  struct invocation *typed, struct invocation *whole, struct error *err)
{
    struct arena *arena = command->arena;
    const struct option_use *folder = folder_to_recall(typed);
    const bool is_afresh = option_find(typed->uses, "like");
    struct stored_design stored;

    if (is_afresh && has_workloads(typed))
        return FAIL(err, STATUS_USAGE,
                    "--like takes the workloads from its folder, and there are others too. Leave "
                    "those out, or change one with --set");
    if (!folder) {
        *whole = *typed;
        return check_has_purpose(typed, err) && invocation_read_file(arena, whole, NULL, err);
    }
    if (!stored_design_exists(folder->value))
        return FAIL(err, STATUS_USAGE, "'%s' holds no study. Check --%s%s", folder->value,
                    folder->option->name, is_afresh ? "" : ", or give the workloads to begin one");
    if (!stored_design_read(arena, folder->value, &stored, err) ||
        !parse_stored(command, syntax, stored.arguments, whole, err))
        return false;
    stored.home.files = landmarks(arena, stored.home.files, whole);
    if (!move_to(command, find_home(arena, folder->value, stored.home, is_afresh), typed, err) ||
        !read_experiment(arena, folder->value, stored.experiment_copy, whole, err))
        return false;
    whole->environment = typed->environment;

    const struct option_uses contradicted = invocation_overlay(arena, whole, typed->uses);
    FOR_EACH_USE (use, contradicted)
        fprintf(stderr,
                "perfgroup: the study's --%s is left out, since the options given rule it out\n",
                use->option->name);
    return true;
}
