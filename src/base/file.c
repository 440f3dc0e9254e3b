#include "base/file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    KERNEL_FILE_LIMIT = 64 << 20
};

void fd_close(int *fd)
{
    const int cause = errno;

    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}

bool fd_write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(fd, (const char *)bytes + done, size - done);

        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

char *file_read(struct arena *arena, const char *path, size_t limit, size_t *size)
{
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    char *bytes = NULL;
    char *text = NULL;
    size_t room = 0;

    if (fd < 0)
        return NULL;
    for (*size = 0;;) {
        if (*size == room) {
            room = room ? 2 * room : 4096;
            bytes = memory_checked(realloc(bytes, room));
        }

        const ssize_t got = TEMP_FAILURE_RETRY(read(fd, bytes + *size, room - *size));
        if (got == 0)
            text = arena_strndup(arena, bytes, *size);
        if (got <= 0)
            break;
        *size += (size_t)got;
        if (*size > limit) {
            errno = EFBIG;
            break;
        }
    }
    free(bytes);
    return text;
}

/* Closes it in any case. */
static bool write_and_close(int fd, const void *bytes, size_t size)
{
    if (fd >= 0 && fd_write_all(fd, bytes, size))
        return close(fd) == 0;
    fd_close(&fd);
    return false;
}

static bool write_in_place(const char *path, const void *bytes, size_t size)
{
    return write_and_close(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), bytes, size);
}

bool file_replace(const char *path, const void *bytes, size_t size)
{
    SCOPED_ARENA(scratch);
    char target[PATH_MAX];
    struct stat old;

    if (!realpath(path, target) || stat(target, &old) != 0 || !S_ISREG(old.st_mode) ||
        access(target, W_OK) != 0 || path_is_descriptor(path))
        return write_in_place(path, bytes, size);

    char *draft = arena_concat(&scratch, path_dirname(&scratch, target), "/.perfgroup-XXXXXX");
    const int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return errno != ENOSPC && errno != EDQUOT && write_in_place(path, bytes, size);
    (void)!fchown(fd, old.st_uid, old.st_gid);
    fchmod(fd, old.st_mode & ACCESSPERMS);

    const bool is_written = write_and_close(fd, bytes, size);
    if (is_written && old.st_nlink == 1 && rename(draft, target) == 0)
        return true;

    /* The draft has shown that there is room. */
    const int cause = errno;
    unlink(draft);
    errno = cause;
    return is_written && write_in_place(path, bytes, size);
}

char *file_text(struct arena *arena, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;
    size_t size;

    va_start(args, format);
    char *text = file_read(arena, arena_vprintf(&scratch, format, args), KERNEL_FILE_LIMIT, &size);
    va_end(args);
    while (text && size && isspace((unsigned char)text[size - 1]))
        text[--size] = '\0';
    return text;
}

const char *file_tail(struct arena *arena, const char *path)
{
    enum {
        MOST_BYTES = 1000,
        MOST_LINES = 5
    };
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    const off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
    char *text = NEW_ARRAY(arena, char, MOST_BYTES + 1);
    ssize_t length =
        size > 0 ? pread(fd, text, MOST_BYTES, size > MOST_BYTES ? size - MOST_BYTES : 0) : 0;

    while (length > 0 && text[length - 1] == '\n')
        text[--length] = '\0';
    for (int lines = 0; length > 0 && (text[length - 1] != '\n' || ++lines < MOST_LINES);)
        length--;
    return length >= 0 && text[length] ? text + length : NULL;
}

int64_t file_number(const char *path, int64_t absent)
{
    SCOPED_ARENA(scratch);
    const char *text = file_text(&scratch, "%s", path);
    char *end;

    if (!text)
        return absent;

    const int64_t value = strtoll(text, &end, 10);
    return end == text ? absent : value;
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

bool file_system_is_full(const char *path)
{
    struct statvfs disk;

    return statvfs(path, &disk) == 0 && disk.f_blocks &&
           (geteuid() ? disk.f_bavail : disk.f_bfree) <= MIN(disk.f_blocks / 100, 16);
}

struct strings file_list(struct arena *arena, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};
    va_list args;

    va_start(args, format);
    DIR *dir = opendir(arena_vprintf(&scratch, format, args));
    va_end(args);
    if (!dir)
        return names;
    for (const struct dirent *entry; (entry = readdir(dir));)
        if (entry->d_name[0] != '.')
            strings_add(arena, &names, arena_strdup(arena, entry->d_name));
    closedir(dir);
    strings_sort(names);
    errno = 0;
    return names;
}

const char *path_join(struct arena *arena, const char *dir, const char *path)
{
    if (!dir || path[0] == '/' || !path[0])
        return path;
    return arena_printf(arena, "%s%s%s", dir, has_suffix(dir, "/") ? "" : "/", path);
}

const char *path_between(struct arena *arena, const char *from, const char *to)
{
    const struct strings left = strings_split(arena, same(from, "/") ? "" : from, '/');
    const struct strings entered = strings_split(arena, same(to, "/") ? "" : to, '/');
    struct strings steps = {0};
    size_t common = 0;

    while (common < MIN(left.count, entered.count) && same(left.at[common], entered.at[common]))
        common++;
    for (size_t i = common; i < left.count; i++)
        strings_add(arena, &steps, "..");
    for (size_t i = common; i < entered.count; i++)
        strings_add(arena, &steps, entered.at[i]);
    return steps.count ? strings_join(arena, steps, "/") : ".";
}

const char *path_resolved(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];

    return realpath(path, resolved) ? arena_strdup(arena, resolved) : NULL;
}

bool path_is_descriptor(const char *path)
{
    return after_prefix(path, "/dev/std") || after_prefix(path, "/dev/fd/") ||
           after_prefix(path, "/proc/self/fd/");
}

const char *path_dirname(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');

    if (!slash)
        return ".";
    return slash == path ? "/" : arena_strndup(arena, path, (size_t)(slash - path));
}

int file_unnamed(void)
{
    const char *folder = temporary_folder();
    const int fd =
        file_system_is_full(folder) ? -1 : open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);

    return fd >= 0 ? fd : memfd_create("perfgroup", MFD_CLOEXEC);
}
