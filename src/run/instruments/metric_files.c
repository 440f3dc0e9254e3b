#include "run/instruments/metric_files.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/file.h"

enum {
    TAIL_BYTES = 4096
};

/* The bytes before some place in a file. */
struct tail {
    char bytes[TAIL_BYTES];
    size_t size;
};

struct file_watch {
    struct arena arena;
    struct file_watch *next;
    const void *owner;
    const char *path, *true_path;
    struct stat before; /* zeros if there was no file */
    struct tail tail;
    bool is_shared;
};

/* The same for every way to name a file, which need not exist yet. */
static const char *true_path(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];

    if (realpath(path, resolved))
        return arena_strdup(arena, resolved);
    return realpath(path_dirname(arena, path), resolved)
               ? path_join(arena, resolved, basename(path))
               : arena_strdup(arena, path);
}

/* Fills in `status` with zeros unless it is a regular file. */
static int open_regular(const char *path, struct stat *status)
{
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode))
        *status = (struct stat){0};
    return status->st_mode ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
}

static struct tail tail_before(int fd, off_t end)
{
    struct tail tail = {0};
    const off_t start = MAX(end - TAIL_BYTES, 0);
    const ssize_t size = pread(fd, tail.bytes, (size_t)(end - start), start);

    tail.size = (size_t)MAX(size, 0);
    return tail;
}

struct file_watch *file_watch_begin(struct file_watch **watches, const void *owner,
                                    const char *path)
{
    struct file_watch *watch = memory_checked(calloc(1, sizeof *watch));
    SCOPED_FD fd = open_regular(path, &watch->before);

    watch->owner = owner;
    watch->path = arena_strdup(&watch->arena, path);
    watch->true_path = true_path(&watch->arena, path);
    watch->tail = tail_before(fd, watch->before.st_size);
    for (struct file_watch *other = *watches; other; other = other->next)
        if (other->owner != owner && same(other->true_path, watch->true_path))
            other->is_shared = watch->is_shared = true;
    watch->next = *watches;
    return *watches = watch;
}

static bool has_old_bytes(const struct file_watch *watch, int fd)
{
    const struct tail now = tail_before(fd, watch->before.st_size);

    return now.size == watch->tail.size && memcmp(now.bytes, watch->tail.bytes, now.size) == 0;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '.';
}

static bool cuts_word(int fd, off_t place)
{
    char around[2];

    return place && pread(fd, around, 2, place - 1) == 2 && is_in_word(around[0]) &&
           is_in_word(around[1]);
}

static struct file_copy copy_new_part(const struct file_watch *watch, int copies)
{
    const struct stat *before = &watch->before;
    struct stat now;
    SCOPED_FD source = open_regular(watch->path, &now);

    if (watch->is_shared)
        return (struct file_copy){.result = COPY_SHARED};

    const bool keeps_old = source >= 0 && has_old_bytes(watch, source);
    if (source < 0 || (keeps_old && same_file(&now, before) && now.st_size == before->st_size &&
                       now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
                       now.st_mtim.tv_nsec == before->st_mtim.tv_nsec))
        return (struct file_copy){.result = COPY_NOT_WRITTEN};

    const off_t first = keeps_old && now.st_size > before->st_size ? before->st_size : 0;
    if (cuts_word(source, first))
        return (struct file_copy){.result = COPY_NO_BORDER};

    const int64_t start = lseek(copies, 0, SEEK_END);
    for (off_t next = first; sendfile(copies, source, &next, INT32_MAX / 2) > 0;)
        continue;

    const int64_t end = lseek(copies, 0, SEEK_END);
    return (struct file_copy){{copies, start, end},
                              end - start >= now.st_size - first ? COPY_MADE : COPY_INCOMPLETE};
}

struct file_copy file_watch_end(struct file_watch **watches, struct file_watch *watch, int copies)
{
    const struct file_copy copy = copy_new_part(watch, copies);

    while (*watches != watch)
        watches = &(*watches)->next;
    *watches = watch->next;
    arena_free(&watch->arena);
    free(watch);
    return copy;
}

const char *file_copy_complaint(struct arena *arena, struct file_copy copy, const char *name)
{
    if (copy.result == COPY_NOT_WRITTEN)
        return arena_printf(arena, "it did not write the file '%s'", name);
    if (copy.result == COPY_INCOMPLETE)
        return OUTPUT_LOST;
    return arena_printf(arena, "%s in '%s'. Have it write to a file in $PERFGROUP_TMP",
                        copy.result == COPY_SHARED
                            ? "another workload, or a copy of it, had a metric at the same time"
                            : "what it wrote cannot be told from what was",
                        name);
}
