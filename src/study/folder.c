#include "study/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "base/utf8.h"
#include "plan/input.h"
#include "study/inputs.h"

static bool unwritable(const char *path, struct error *err)
{
    return FAIL(err, STATUS_FAILED, "cannot write '%s': %s. %s", path, strerror(errno),
                errno == ENOSPC || errno == EDQUOT || errno == EFBIG
                    ? "Make room, and go on with --resume"
                    : errno_remedy(errno, "Choose another folder with --results"));
}

static json_t *describe(struct arena *arena, const struct design *design, const char *command)
{
    json_t *programs = json_array();

    for (size_t i = 0; i < design->programs.count; i++)
        json_array_append_new(programs, json_string(utf8_repair(arena, design->programs.at[i])));
    return memory_checked(json_pack(
        "{si si ss ss ss so sI sI sI sI}", "schema", SCHEMA, "method", design->options.method,
        "plan", design_id(arena, design), "without_programs",
        arena_printf(arena, "%016" PRIx64, design->hash), "command", utf8_repair(arena, command),
        "programs", programs, "seed", (json_int_t)design->options.seed, "rounds",
        (json_int_t)design->options.rounds, "mixes", (json_int_t)design->mix_count, "shards",
        (json_int_t)design->options.shard.count));
}

/* Shards may start at the same moment on many hosts. A link is atomic, over NFS too. */
static bool store_plan(struct arena *arena, const char *path, json_t *plan, bool *first,
                       struct error *err)
{
    const char *draft = arena_printf(arena, "%s.%016" PRIx64, path, random_seed());
    SCOPED_FD fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool ok = fd >= 0 && json_dumpfd(plan, fd, JSON_INDENT(2)) == 0 && fd_write_all(fd, "\n", 1) &&
              fsync(fd) == 0;

    *first = ok && (link(draft, path) == 0 ||
                    (errno == EPERM && access(path, F_OK) != 0 && rename(draft, path) == 0));
    ok = *first || (ok && access(path, F_OK) == 0) || unwritable(path, err);
    unlink(draft);
    return ok;
}

static const char *changed_program(const struct design *design, const json_t *programs)
{
    for (size_t i = 0; i < design->programs.count; i++) {
        const char *stored = json_string_value(json_array_get(programs, i));

        if (!stored || strncmp(stored, design->programs.at[i], strcspn(stored, " ")) != 0)
            return strchr(design->programs.at[i], ' ') + 1;
    }
    return "?";
}

static bool compare_plan(struct arena *arena, struct design *design, bool seed_given,
                         json_t *stored, struct error *err)
{
    struct study_options *options = &design->options;
    const char *id, *hash, *command;
    json_t *programs;
    json_int_t seed, shards;

    if (!stored || json_unpack(stored, "{ss ss ss so sI sI}", "plan", &id, "without_programs",
                               &hash, "command", &command, "programs", &programs, "seed", &seed,
                               "shards", &shards) != 0)
        return FAIL(err, STATUS_BAD_DATA,
                    "'%s/plan.json' cannot be understood. Choose another folder", options->folder);
    if (options->method == METHOD_FIRST &&
        same(hash, arena_printf(arena, "%016" PRIx64, design->resolved_hash)))
        design->hash = design->resolved_hash;
    if (!same(hash, arena_printf(arena, "%016" PRIx64, design->hash)) ||
        (seed_given && (uint64_t)seed != options->seed))
        return FAIL(
            err, STATUS_USAGE,
            "'%s' holds a study with another plan. Choose a new folder, or give its plan: %s",
            options->folder, command);
    if ((uint64_t)shards != options->shard.count)
        return FAIL(err, STATUS_USAGE,
                    "the study in '%s' has %lld shard%s. Go on with --slurm and no --array, or "
                    "with --shard I/%lld",
                    options->folder, (long long)shards, plural((size_t)shards), (long long)shards);
    if (!same(id, design_id(arena, design)))
        return FAIL(
            err, STATUS_USAGE,
            "the program '%s' has changed since the study in '%s' began. Choose a new folder",
            changed_program(design, programs), options->folder);
    options->seed = (uint64_t)seed;
    return true;
}

static bool in_use(const char *folder, struct error *err)
{
    return FAIL(
        err, STATUS_USAGE,
        "'%s' already holds results. Add --resume to go on with them, or choose a new folder",
        folder);
}

bool folder_claim(struct arena *arena, struct design *design, bool seed_given, const char *command,
                  struct error *err)
{
    const struct study_options *options = &design->options;
    const char *path = path_join(arena, options->folder, "plan.json");
    const struct strings names = file_list(arena, "%s", options->folder);
    bool first = false;

    if (mkdir(options->folder, 0777) != 0 && errno != EEXIST)
        return unwritable(options->folder, err);
    if (access(path, F_OK) != 0) {
        for (size_t i = 0; i < names.count; i++)
            if (has_suffix(names.at[i], ".jsonl"))
                return FAIL(err, STATUS_USAGE,
                            "'%s' holds results, but no plan.json. Choose a new folder",
                            options->folder);

        json_t *plan = describe(arena, design, command);
        const bool stored = store_plan(arena, path, plan, &first, err);
        json_decref(plan);
        if (!stored || first)
            return stored;
    }
    if (!options->resume && (options->shard.count == 1 || options->slurm.wanted))
        return in_use(options->folder, err);

    json_t *stored = json_load_file(path, 0, NULL);
    const bool ok = compare_plan(arena, design, seed_given, stored, err);
    json_decref(stored);
    return ok;
}

const char *folder_script(struct arena *arena, const char *folder, const struct design *design)
{
    return path_join(arena, folder, arena_printf(arena, "slurm-%s.sh", design_id(arena, design)));
}

void folder_release(const struct design *design, bool keep_empty)
{
    SCOPED_ARENA(scratch);
    const char *folder = design->options.folder;

    unlink(folder_script(&scratch, folder, design));
    unlink(path_join(&scratch, folder, "plan.json"));
    if (!keep_empty)
        rmdir(folder);
}

/* NULL if there is no folder, or no plan in it that can be read. */
static json_t *load_plan(const char *folder)
{
    SCOPED_ARENA(scratch);

    return folder ? json_load_file(path_join(&scratch, folder, "plan.json"), 0, NULL) : NULL;
}

uint64_t folder_shards(const char *folder)
{
    json_t *plan = load_plan(folder);
    const json_int_t shards = json_integer_value(json_object_get(plan, "shards"));

    json_decref(plan);
    return shards > 0 && shards <= STUDY_MOST_SHARDS ? (uint64_t)shards : 0;
}

enum method folder_method(const char *folder)
{
    json_t *plan = load_plan(folder);
    const enum method method =
        plan && !json_object_get(plan, "method") ? METHOD_FIRST : METHOD_LATEST;

    json_decref(plan);
    return method;
}

bool folder_check_inputs(const struct design *design, const struct results *stored,
                         struct error *err)
{
    SCOPED_ARENA(scratch);
    struct input_watch watch = {.arena = &scratch};

    for (size_t i = 0; stored->inputs.count && i < design->pool_count; i++) {
        const char *path = inputs_changed(&watch, &stored->inputs, design->pools[i]);

        if (path)
            return FAIL(
                err, STATUS_USAGE,
                "%s has changed since the study in '%s' began. Restore it, or choose a new folder",
                same(path, STANDARD_INPUT) ? "standard input"
                                           : arena_printf(&scratch, "the input '%s'", path),
                design->options.folder);
    }
    return true;
}

bool folder_store_script(const char *path, const char *text, struct error *err)
{
    SCOPED_FD fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0777);

    return (fd >= 0 && fd_write_all(fd, text, strlen(text))) || unwritable(path, err);
}

static bool take(void *results, const struct stored_record *stored, struct error *err)
{
    return !stored->record.study ||
           results_add(results, &stored->record, &stored->setting.host, err);
}

struct stored_reader results_reader(struct results *results)
{
    return (struct stored_reader){results->arena, &results->notes, results, take};
}

bool folder_read(const char *folder, struct results *results, struct error *err)
{
    const struct stored_reader reader = results_reader(results);

    return stored_read(folder, &reader, err);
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

static bool cut_torn_end(int fd)
{
    char block[4096];
    const off_t size = lseek(fd, 0, SEEK_END);
    off_t end = size;

    for (const char *newline = NULL; end > 0 && !newline;) {
        const off_t start = end > (off_t)sizeof block ? end - (off_t)sizeof block : 0;

        if (pread(fd, block, (size_t)(end - start), start) != end - start)
            return false;
        newline = memrchr(block, '\n', (size_t)(end - start));
        end = newline ? start + (newline - block) + 1 : start;
    }
    return end == size || ftruncate(fd, end) == 0;
}

const char *journal_path(struct arena *arena, const struct study_options *options)
{
    const struct shard shard = options->shard;

    return path_join(arena, options->folder,
                     shard.count == 1 ? "runs.jsonl"
                                      : arena_printf(arena, "runs-%" PRIu64 "-of-%" PRIu64 ".jsonl",
                                                     shard.index, shard.count));
}

bool journal_open(struct arena *arena, const struct study_options *options, struct journal *journal,
                  struct error *err)
{
    journal->path = journal_path(arena, options);
    journal->fd =
        open(journal->path,
             O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | (options->resume ? 0 : O_EXCL), 0666);
    if (journal->fd < 0)
        return errno == EEXIST ? in_use(options->folder, err) : unwritable(journal->path, err);
    if (flock(journal->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FAIL(err, STATUS_FAILED,
                    "another perfgroup is writing '%s'. Wait for it, or stop it", journal->path);
    return cut_torn_end(journal->fd) || unwritable(journal->path, err);
}

bool journal_append(const struct journal *journal, const char *line, size_t size, struct error *err)
{
    return fd_write_all(journal->fd, line, size) || unwritable(journal->path, err);
}

bool journal_sync(const struct journal *journal, struct error *err)
{
    return fdatasync(journal->fd) == 0 || errno == EINVAL || unwritable(journal->path, err);
}

uint64_t folder_seed(const char *folder, uint64_t otherwise)
{
    json_t *plan = load_plan(folder);
    const json_t *seed = json_object_get(plan, "seed");
    const uint64_t found = json_is_integer(seed) ? (uint64_t)json_integer_value(seed) : otherwise;

    json_decref(plan);
    return found;
}
