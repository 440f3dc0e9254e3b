#include "study/inputs.h"

#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/utf8.h"
#include "plan/input.h"

/* A larger file is known by its size, its time and some blocks, so that starting stays fast. */
#define MOST_HASHED ((off_t)64 << 20)
enum {
    BLOCK_BYTES = 64 * 1024,
    SAMPLED_BLOCKS = 64
};

struct watched_file {
    const char *typed, *path;
    bool is_declared;        /* then it may be a folder, and is never taken for output */
    uint64_t stamp;          /* of its sizes and times; 0 if there is no such file */
    const char *fingerprint; /* as of `stamp`; NULL until it is needed */
    size_t changes;
    bool present; /* in the watch's list */
};

typedef uint64_t file_hasher(uint64_t hash, const char *path, const struct stat *info);

static uint64_t hash_stamp(uint64_t hash, IGNORED const char *path, const struct stat *info)
{
    const int64_t facts[] = {(int64_t)info->st_dev, (int64_t)info->st_ino, info->st_size,
                             info->st_mtim.tv_sec,  info->st_mtim.tv_nsec, info->st_ctim.tv_sec,
                             info->st_ctim.tv_nsec};

    return hash_bytes(hash, facts, sizeof facts);
}

static uint64_t hash_contents(uint64_t hash, const char *path, const struct stat *info)
{
    SCOPED_ARENA(scratch);
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    const off_t step = info->st_size > MOST_HASHED ? info->st_size / SAMPLED_BLOCKS : BLOCK_BYTES;
    char block[BLOCK_BYTES];

    for (off_t at = 0; at < info->st_size; at += step) {
        const ssize_t got = pread(fd, block, sizeof block, at);

        hash = hash_bytes(hash, block, got > 0 ? (size_t)got : 0);
    }
    if (info->st_size > MOST_HASHED)
        hash = hash_text(hash, arena_printf(&scratch, "%jd.%ld", (intmax_t)info->st_mtim.tv_sec,
                                            info->st_mtim.tv_nsec));
    return hash;
}

static int by_name(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

struct digest {
    uint64_t hash;
    int64_t bytes;
};

/* All files below it, each with its name. Links are followed. */
static struct digest digest_folder(const char *path, file_hasher *hasher)
{
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    struct digest digest = {HASH_START, 0};

    if (!tree)
        return digest;
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_F)
            continue;
        digest.hash = hash_text(digest.hash, entry->fts_path + strlen(path));
        digest.hash = hasher(digest.hash, entry->fts_path, entry->fts_statp);
        digest.bytes += entry->fts_statp->st_size;
    }
    fts_close(tree);
    return digest;
}

static struct digest digest_of(const struct watched_file *file, file_hasher *hasher)
{
    struct stat info;

    if (stat(file->path, &info) != 0)
        return (struct digest){0};
    if (S_ISREG(info.st_mode))
        return (struct digest){hasher(HASH_START, file->path, &info), info.st_size};
    return S_ISDIR(info.st_mode) && file->is_declared ? digest_folder(file->path, hasher)
                                                      : (struct digest){0};
}

/* Whether it has changed since the last look. */
static bool refresh(struct watched_file *file)
{
    const uint64_t stamp = digest_of(file, hash_stamp).hash;

    if (stamp == file->stamp)
        return false;
    file->stamp = stamp;
    file->fingerprint = NULL;
    return true;
}

static const char *fingerprint_of(struct arena *arena, struct watched_file *file)
{
    if (!file->stamp)
        return "none";
    if (!file->fingerprint) {
        const struct digest digest = digest_of(file, hash_contents);

        file->fingerprint =
            arena_printf(arena, "%" PRId64 "-%016" PRIx64, digest.bytes, digest.hash);
    }
    return file->fingerprint;
}

static void watch_file(struct arena *arena, struct input_watch *watch, const char *typed,
                       const char *path, bool is_declared)
{
    void **place = map_pointer(watch->arena, &watch->known, text_key(typed));

    if (!*place)
        *place = arena_copy(
            watch->arena,
            &(struct watched_file){utf8_repair(watch->arena, arena_strdup(watch->arena, typed)),
                                   .path = arena_strdup(watch->arena, path)},
            1, sizeof(struct watched_file));

    struct watched_file *file = *place;
    file->is_declared |= is_declared;
    if (!file->present || is_declared)
        refresh(file);
    if (!file->present)
        APPEND(arena, watch->present, watch->count, file);
    file->present = true;
}

static void watch_workload(struct arena *arena, struct input_watch *watch,
                           const struct workload *workload)
{
    watch_file(arena, watch, workload->inherits_input ? STANDARD_INPUT : workload->written.input,
               workload->input, false);

    const struct strings words = input_candidates(arena, workload);
    for (size_t i = 0; i < words.count; i++)
        watch_file(arena, watch, path_join(arena, workload->written.dir, words.at[i]),
                   path_join(arena, workload->dir, words.at[i]), false);
}

static void watch_plan(struct arena *arena, struct input_watch *watch, const struct plan *plan)
{
    watch->present = NULL;
    watch->count = 0;
    FOR_EACH_WORKLOAD (w, plan) {
        for (size_t i = 0; i < w->input_count; i++)
            watch_file(arena, watch, w->inputs[i].typed, w->inputs[i].path, true);
        if (workload_is_child(w))
            watch_workload(arena, watch, w);
    }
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

static const struct input_history *history_of(const struct input_watch *watch,
                                              const struct watched_file *file)
{
    const size_t position = map_find_number(&watch->histories->positions, text_key(file->typed));

    return position ? &watch->histories->at[position - 1] : NULL;
}

/*
 * Most words name no file. But it is a fact about the work if there is no standard input, or if a
 * file has gone that earlier runs had and left alone.
 */
static bool is_recorded(const struct input_watch *watch, const struct watched_file *file)
{
    const struct input_history *history = history_of(watch, file);

    return file->stamp || file->is_declared || same(file->typed, STANDARD_INPUT) ||
           (history && !history->changes);
}

struct inputs inputs_after_run(struct arena *arena, struct input_watch *watch)
{
    struct inputs inputs = {0};

    for (size_t i = 0; i < watch->count; i++) {
        struct watched_file *file = watch->present[i];
        const bool changed = refresh(file) && !file->is_declared;

        file->changes += changed;
        if (changed || is_recorded(watch, file))
            APPEND(arena, inputs.at, inputs.count,
                   {file->typed, changed || file->changes >= CHANGES_OF_OUTPUT
                                     ? NULL
                                     : fingerprint_of(watch->arena, file)});
    }
    return inputs;
}

void inputs_list_relative(struct input_watch *watch, const struct plan *plan, struct strings *paths)
{
    SCOPED_ARENA(scratch);

    watch_plan(&scratch, watch, plan);
    for (size_t i = 0; i < watch->count; i++)
        if (watch->present[i]->stamp && watch->present[i]->path[0] != '/')
            strings_include(watch->arena, paths, watch->present[i]->path);
}

const char *inputs_changed(struct input_watch *watch, const struct plan *plan)
{
    SCOPED_ARENA(scratch);

    watch_plan(&scratch, watch, plan);
    for (size_t i = 0; i < watch->count; i++) {
        struct watched_file *file = watch->present[i];
        const struct input_history *history = history_of(watch, file);

        if (history && history->fingerprint && history->changes < CHANGES_OF_OUTPUT &&
            is_recorded(watch, file) &&
            !same(history->fingerprint, fingerprint_of(watch->arena, file)))
            return file->typed;
    }
    return NULL;
}
