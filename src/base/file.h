/* Descriptors, whole files, and the one-line files of /proc and /sys. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#include "base/text.h"

/* Closes *fd unless it is negative, and sets it to -1. Keeps errno. */
void fd_close(int *fd);

/* A descriptor that is closed at the end of the scope. */
#define SCOPED_FD __attribute__((cleanup(fd_close))) int

/* Waits for room if `fd` does not block. Sets errno on failure. */
bool fd_write_all(int fd, const void *bytes, size_t size);

/* Up to `limit` bytes and a NUL. NULL with errno on failure; EFBIG if there is more. */
char *file_read(struct arena *arena, const char *path, size_t limit, size_t *size);

/*
 * Gives a file new contents, or leaves it as it was. Where no other file can take its place, as for
 * a device, it is written in place. Sets errno on failure.
 */
bool file_replace(const char *path, const void *bytes, size_t size);

/* The text at a formatted path, without trailing white space; or NULL, with errno. */
char *file_text(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* The last few lines of a file, or NULL. */
const char *file_tail(struct arena *arena, const char *path);

/* The number that a file starts with, or `absent`. */
int64_t file_number(const char *path, int64_t absent);

/* TMPDIR, or /tmp. */
const char *temporary_folder(void);

/* A file without a name in that folder, or in memory if there is no room. -1 with errno. */
int file_unnamed(void);

/* Whether this user has next to no room left where `path` lies. */
bool file_system_is_full(const char *path);

/* The names in a directory, sorted, without hidden ones. Empty, with errno, on failure. */
struct strings file_list(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* `path` as seen from `dir`, which may be NULL. */
const char *path_join(struct arena *arena, const char *dir, const char *path);
const char *path_dirname(struct arena *arena, const char *path);

/*
 * The way from one folder to another. Both paths are absolute, and have no links, . or .. in them.
 */
const char *path_between(struct arena *arena, const char *from, const char *to);

/* The same file by such a path; or NULL, with errno. */
const char *path_resolved(struct arena *arena, const char *path);

/*
 * Like /dev/stderr, which may lead to a file that the caller has opened, and that others write to.
 */
bool path_is_descriptor(const char *path);

static inline bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
