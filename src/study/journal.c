#include "study/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"

bool folder_unwritable(const char *path, struct error *err)
{
    return FAIL(err, STATUS_FAILED, "cannot write '%s': %s. %s", path, strerror(errno),
                errno == ENOSPC || errno == EDQUOT || errno == EFBIG
                    ? "Make room, and go on with --resume"
                    : errno_remedy(errno, "Choose another folder with --results"));
}

bool folder_check_writable(const char *folder, struct error *err)
{
    SCOPED_ARENA(scratch);

    return access(path_join(&scratch, folder, "."), W_OK) == 0 ||
           (errno == ENOENT && access(dirname(arena_strdup(&scratch, folder)), W_OK) == 0) ||
           folder_unwritable(folder, err);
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
    return size >= 0 && (end == size || ftruncate(fd, end) == 0);
}

static bool lock(const struct journal *journal, struct error *err)
{
    return flock(journal->fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           FAIL(err, STATUS_FAILED, "another perfgroup is writing '%s'. Wait for it, or stop it",
                journal->path);
}

const char *journal_path(struct arena *arena, const struct study_options *options)
{
    const struct shard shard = options->shard;

    return path_join(arena, options->folder,
                     shard.count == 1 ? "runs.jsonl"
                                      : arena_printf(arena, "runs-%" PRIu64 "-of-%" PRIu64 ".jsonl",
                                                     shard.index, shard.count));
}

static bool take(const struct journal *journal, bool resume, struct error *err)
{
    SCOPED_ARENA(scratch);
    const off_t size = journal->fd < 0 ? -1 : lseek(journal->fd, 0, SEEK_END);

    if (size < 0)
        return folder_unwritable(journal->path, err);
    if (!resume && size > 0)
        return FAIL(
            err, STATUS_USAGE,
            "'%s' already holds results. Add --resume to go on with them, or choose a new folder",
            path_dirname(&scratch, journal->path));
    return lock(journal, err);
}

bool journal_check(const char *path, bool resume, struct error *err)
{
    SCOPED_FD fd = open(path, O_RDWR | O_CLOEXEC);

    return (fd < 0 && errno == ENOENT) || take(&(struct journal){path, fd}, resume, err);
}

bool journal_open(const char *path, bool resume, struct journal *journal, struct error *err)
{
    journal->path = path;
    journal->fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    return take(journal, resume, err) &&
           (cut_torn_end(journal->fd) || folder_unwritable(path, err));
}

/* An editor saves a new file under the old name, and what goes to the old one is then lost. */
static bool check_in_place(const struct journal *journal, struct error *err)
{
    struct stat open, named;

    return (stat(journal->path, &named) == 0
                ? fstat(journal->fd, &open) != 0 || same_file(&open, &named)
                : errno != ENOENT) ||
           FAIL(err, STATUS_FAILED,
                "'%s' was moved, removed or replaced while it was being written. Leave it alone "
                "until the end, and go on with --resume",
                journal->path);
}

bool journal_append(const struct journal *journal, const char *line, size_t size, struct error *err)
{
    return (fd_write_all(journal->fd, line, size) || folder_unwritable(journal->path, err)) &&
           check_in_place(journal, err);
}

bool journal_sync(const struct journal *journal, struct error *err)
{
    return fdatasync(journal->fd) == 0 || errno == EINVAL || folder_unwritable(journal->path, err);
}

bool journals_check_idle(const char *folder, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings names = file_list(&scratch, "%s", folder);

    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(&scratch, folder, names.at[i]);
        SCOPED_FD fd = has_suffix(path, ".jsonl") ? open(path, O_RDWR | O_CLOEXEC) : -1;

        if (fd >= 0 && !lock(&(struct journal){path, fd}, err))
            return false;
    }
    return true;
}
