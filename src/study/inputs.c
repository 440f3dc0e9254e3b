#include "study/inputs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/shell.h"
#include "base/utf8.h"

/* A larger file is known by its size, its time and some blocks, so that starting stays fast. */
#define MOST_HASHED ((off_t)64 << 20)
enum {
    BLOCK_BYTES = 64 * 1024,
    SAMPLED_BLOCKS = 64
};

struct watched_file {
    const char *typed, *path;
    struct stat info;        /* zeros unless it is a regular file */
    const char *fingerprint; /* as of `info`; NULL until it is needed */
    size_t changes;
    bool present; /* in the watch's list */
};

static struct stat look_at(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && S_ISREG(info.st_mode) ? info : (struct stat){0};
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* Whether it has changed since the last look. */
static bool refresh(struct watched_file *file)
{
    const struct stat now = look_at(file->path);

    if (same_file(&now, &file->info) && now.st_size == file->info.st_size &&
        same_time(now.st_mtim, file->info.st_mtim) && same_time(now.st_ctim, file->info.st_ctim))
        return false;
    file->info = now;
    file->fingerprint = NULL;
    return true;
}

static const char *fingerprint_of(struct arena *arena, struct watched_file *file)
{
    const off_t size = file->info.st_size;
    const off_t step = size > MOST_HASHED ? size / SAMPLED_BLOCKS : BLOCK_BYTES;
    uint64_t hash = HASH_START;
    char block[BLOCK_BYTES];

    if (file->fingerprint || !file->info.st_mode)
        return file->fingerprint ? file->fingerprint : "none";

    SCOPED_FD fd = open(file->path, O_RDONLY | O_CLOEXEC);
    for (off_t at = 0; at < size; at += step) {
        const ssize_t got = pread(fd, block, sizeof block, at);

        hash = hash_bytes(hash, block, got > 0 ? (size_t)got : 0);
    }
    if (size > MOST_HASHED)
        hash = hash_text(hash, arena_printf(arena, "%jd.%ld", (intmax_t)file->info.st_mtim.tv_sec,
                                            file->info.st_mtim.tv_nsec));
    return file->fingerprint = arena_printf(arena, "%jd-%016" PRIx64, (intmax_t)size, hash);
}

static void watch_file(struct arena *arena, struct input_watch *watch, const char *typed,
                       const char *path)
{
    void **place = names_thing(watch->arena, &watch->known, typed);

    if (!*place)
        *place = arena_copy(
            watch->arena,
            &(struct watched_file){utf8_repair(watch->arena, arena_strdup(watch->arena, typed)),
                                   .path = arena_strdup(watch->arena, path)},
            1, sizeof(struct watched_file));

    struct watched_file *file = *place;
    if (!file->present) {
        refresh(file);
        APPEND(arena, watch->present, watch->count, file);
    }
    file->present = true;
}

/* The argument itself, and its parts as those of `--in=FILE`, of a list, or of a shell's command
 * line. */
static struct strings words_in(struct arena *arena, const char *argument)
{
    static const char separators[] = " \t\n;|&<>()'\"`=,";
    struct strings words = {0};

    if (strchr(argument, '='))
        strings_add(arena, &words, strchr(argument, '=') + 1);
    if (strpbrk(argument, "'\"\\"))
        shell_split(arena, argument, &words);
    for (const char *at = argument; *(at += strspn(at, separators)); at += strcspn(at, separators))
        strings_add(arena, &words, arena_strndup(arena, at, strcspn(at, separators)));
    strings_add(arena, &words, argument);
    return words;
}

/* The kernel's own files change by themselves, and a descriptor's name differs between processes.
 */
static bool may_be_input(const char *word)
{
    return *word && strlen(word) < PATH_MAX && !after_prefix(word, "/proc/") &&
           !after_prefix(word, "/sys/") &&
           (!after_prefix(word, "/dev/") || after_prefix(word, "/dev/shm/"));
}

static void watch_workload(struct arena *arena, struct input_watch *watch,
                           const struct workload *workload)
{
    watch_file(arena, watch, workload->inherits_input ? STANDARD_INPUT : workload->written.input,
               workload->input);
    for (size_t a = 1; a < workload->argv.count; a++) {
        const struct strings words = words_in(arena, workload->argv.at[a]);

        for (size_t i = 0; i < words.count; i++)
            if (may_be_input(words.at[i]))
                watch_file(arena, watch, path_join(arena, workload->written.dir, words.at[i]),
                           path_join(arena, workload->dir, words.at[i]));
    }
}

static void watch_plan(struct arena *arena, struct input_watch *watch, const struct plan *plan)
{
    watch->present = NULL;
    watch->count = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (!plan->workloads[i].attached)
            watch_workload(arena, watch, &plan->workloads[i]);
    for (size_t i = 0; i < watch->count; i++)
        watch->present[i]->present = false;
}

void inputs_before_run(struct arena *arena, struct input_watch *watch, const struct plan *plan)
{
    watch_plan(arena, watch, plan);
    for (size_t i = 0; i < watch->count; i++)
        if (watch->present[i]->changes < CHANGES_OF_OUTPUT)
            fingerprint_of(watch->arena, watch->present[i]);
}

/* To be given no standard input is a fact about the work, unlike a word that names no file. */
static bool is_recorded(const struct watched_file *file)
{
    return file->info.st_mode || same(file->typed, STANDARD_INPUT);
}

void inputs_after_run(struct arena *arena, struct input_watch *watch, struct study_tag *tag)
{
    tag->inputs = NULL;
    tag->input_count = 0;
    for (size_t i = 0; i < watch->count; i++) {
        struct watched_file *file = watch->present[i];
        const bool changed = refresh(file);

        file->changes += changed;
        if (changed || is_recorded(file))
            APPEND(arena, tag->inputs, tag->input_count,
                   {file->typed, changed || file->changes >= CHANGES_OF_OUTPUT
                                     ? NULL
                                     : fingerprint_of(watch->arena, file)});
    }
}

const char *inputs_changed(struct input_watch *watch, const struct input_histories *histories,
                           const struct plan *plan)
{
    SCOPED_ARENA(scratch);

    watch_plan(&scratch, watch, plan);
    for (size_t i = 0; i < watch->count; i++) {
        struct watched_file *file = watch->present[i];
        const size_t position = names_find(&histories->positions, file->typed);
        const struct input_history *history = position ? &histories->at[position - 1] : NULL;

        if (history && history->fingerprint && history->changes < CHANGES_OF_OUTPUT &&
            is_recorded(file) && !same(history->fingerprint, fingerprint_of(watch->arena, file)))
            return file->typed;
    }
    return NULL;
}
